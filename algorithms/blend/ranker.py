"""From evidence to one score: fixed weights, and what small networks learn to add to them."""

from typing import NamedTuple

import numpy as np

from signrec.graph.saved import Arrays

from ..parallel import Floats, Ints, spread
from .examples import Examples

# Where there is too little to learn from, and where learning starts. Trust counts for, and distrust against.
FIXED = {
    "als, relative": 1.0,
    "own items, relative": 0.5,
    "ltrw, relative": 1.0,
    "ease, relative": 0.5,
    "alike, relative": 0.5,
    "walk, relative": 0.5,
    "srank, relative": 0.25,
    "ties' als, relative": 0.25,
    "trusted": 0.5,
    "trusted, for a newcomer": 5.0,
    "ties' als, for a newcomer": 2.0,
    "distrusted": -0.5,
    "fans": 0.2,
    "mean rating": 0.5,
}
NETWORKS, HIDDEN = 2, 32
BATCH, EPOCHS, FEWEST_STEPS, RATE = 48, 8, 300, 0.01
DECAY = 0.002  # towards the fixed weights
FEW_LISTS = 10_000  # with this many lists to learn from, the decay is doubled


class Network(NamedTuple):
    """relu(x @ inner + offset) @ outer + x @ direct"""

    inner: Floats
    offset: Floats
    outer: Floats
    direct: Floats


def fixed_weights(names: tuple[str, ...]) -> Floats:
    return np.array([FIXED.get(name, 0) for name in names], np.float32)


def scores(learned: Arrays, names: tuple[str, ...], features: Floats) -> Floats:
    """`features` is names by candidates."""
    total = fixed_weights(names) @ features
    if learned:
        x = _standard(features, learned["centre"], learned["scale"])
        total += _forward(Network(*(learned[name] for name in Network._fields)), x)[0]
    return np.asarray(total)


def learn_ranker(examples: Examples, seed: int) -> Arrays:
    """Maximise the likelihood of the held-back likes, as picks from their lists."""
    centre, deviation = examples.features.mean(axis=1), examples.features.std(axis=1)
    scale = np.where(deviation > 1e-4, 1 / deviation.clip(1e-4), 0).astype(np.float32)  # a constant keeps its weight
    base, x = fixed_weights(examples.names) @ examples.features, _standard(examples.features, centre, scale)
    networks = spread(lambda n: _train(examples, base, x, np.random.default_rng([seed, n])), range(NETWORKS))
    inner, offset, outer, direct = zip(*networks, strict=True)
    # The mean of several networks is one wider network.
    mean = Network(np.hstack(inner), np.hstack(offset), np.hstack(outer) / NETWORKS, np.mean(direct, axis=0))
    return {"centre": centre, "scale": scale, **mean._asdict()}


def _train(examples: Examples, base: Floats, x: Floats, rng: np.random.Generator) -> Network:
    """Adam, with a rate that falls to zero."""
    lists, size = len(examples.size), x.shape[1]
    inner = rng.standard_normal((size, HIDDEN), np.float32) / np.float32(size**0.5)
    network = Network(inner, *(np.zeros(n, np.float32) for n in (HIDDEN, HIDDEN, size)))
    means, squares = ([np.zeros_like(part) for part in network] for _ in range(2))
    first, picks = np.cumsum(examples.size) - examples.size, examples.liked * np.repeat(examples.weight, examples.size)
    picks = (picks * lists / picks.sum() / BATCH).astype(np.float32)
    steps, decay = max(FEWEST_STEPS, EPOCHS * lists // BATCH), DECAY * (1 + FEW_LISTS / lists)
    for step in range(1, steps + 1):
        batch = rng.integers(lists, size=BATCH)
        sizes = examples.size[batch]
        rows = np.repeat(first[batch] - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
        gradient = gradients(network, x[rows], base[rows], picks[rows], sizes)
        for part, slope, mean, square in zip(network, gradient, means, squares, strict=True):
            slope += decay * part
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            part -= RATE * (1 - step / steps) * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return network


def gradients(network: Network, x: Floats, base: Floats, picks: Floats, sizes: Ints) -> Network:
    """Of -Σ picks × log softmax(base + network(x)), with the softmax taken within each list of these sizes."""
    first, (added, hidden) = np.cumsum(sizes) - sizes, _forward(network, x)
    logits = base + added
    chances = np.exp(logits - np.repeat(np.maximum.reduceat(logits, first), sizes))
    slope = chances * np.repeat(np.add.reduceat(picks, first) / np.add.reduceat(chances, first), sizes) - picks
    by_hidden = (hidden > 0) * slope[:, None]
    return Network((x.T @ by_hidden) * network.outer, (slope @ (hidden > 0)) * network.outer, slope @ hidden, slope @ x)


def _forward(network: Network, x: Floats) -> tuple[Floats, Floats]:
    hidden = x @ network.inner
    hidden += network.offset
    np.maximum(hidden, 0, out=hidden)
    return hidden @ network.outer + x @ network.direct, hidden


def _standard(features: Floats, centre: Floats, scale: Floats) -> Floats:
    """Candidates by features, in standard deviations. The clip keeps the networks near what they have seen."""
    x = np.subtract(features.T, centre, order="C")
    x *= scale
    return x.clip(-6, 6, out=x)
