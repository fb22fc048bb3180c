"""The ranking objective (Eq. 3-7): stochastic descent on pairs of a relevant and an irrelevant item.

Users and items are each dealt into a few strata. Cells that share neither kind of stratum touch no common row,
so they run at once without a lock, and the result is the same for any number of threads.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from signrec.graph import SignedGraph

from ..parallel import PARALLEL_FROM, Floats, Ints, Mask, bare_kernel, spread
from ..products import starts

STRATA = 4
MARGIN = 1.0  # an item that scores within this of the relevant one is a rival worth pushing down
DRAWS = 24  # the most items that are tried to find such a rival
KNOWN_SHARE = 0.05  # of pairs: the paper's own, against an item that the user rated low
MOST_VISITS = 2000  # of one user in an epoch; a busier one leads a random share of their pairs each time
LOW_VISITS = 0.4  # a low rating still shows interest, so it is ranked above unknown items this often


class Pairs(NamedTuple):
    """What training pairs are made from. A user has one *entry* for each item that they know."""

    start: Ints  # of each user's entries
    item: Ints  # of each entry
    relevant: Mask  # of each entry
    visits: Floats  # of each entry: how many pairs it leads in an epoch, on average
    known_share: float  # of a relevant item's pairs: how many are against an irrelevant item that the user knows
    choices: Ints  # rows of user, winner, loser


class State(NamedTuple):
    """What a step reads and changes."""

    users: Floats
    user_squares: Floats
    items: Floats
    item_squares: Floats
    bias: Floats
    a: Floats  # of the social term; empty where there are no links
    b: Floats
    by_a: Floats  # the loss's gradients by `a` and `b`, summed over the steps
    by_b: Floats
    rate: np.float32
    bias_rate: np.float32
    regularisation: np.float32


def training_pairs(graph: SignedGraph, known: sp.csr_array, liked: sp.csr_array, printed: bool) -> Pairs:
    entries = sp.csr_array(known + liked).sorted_indices()
    weight, sizes = entries.data - 1, np.diff(entries.indptr)
    share = 1 if printed else np.repeat(MOST_VISITS / sizes.clip(MOST_VISITS), sizes)
    return Pairs(
        start=entries.indptr.astype(np.int64),
        item=entries.indices.astype(np.int64),
        relevant=weight > 0,
        visits=share * np.where(weight > 0, weight, 0 if printed else LOW_VISITS),
        known_share=1.0 if printed else KNOWN_SHARE,
        choices=graph.choice_rows,
    )


def epoch(pairs: Pairs, state: State, pool: Ints, rng: np.random.Generator) -> float:
    """Take a step for every visit and every stated choice, and return the mean loss. Rivals come from `pool`."""
    strata = STRATA if len(pairs.item) >= PARALLEL_FROM else 1
    stratum = rng.integers(strata, size=len(state.items), dtype=np.int8)
    users = np.array_split(rng.permutation(len(state.users)), strata)
    pools = [pool[stratum[pool] == n] for n in range(strata)]

    def cell(shift: int, seeds: list[int], n: int) -> tuple[float, float]:
        own, scratch = (n + shift) % strata, np.zeros((3, len(stratum)), np.int32)
        return _cell(pairs, state, stratum, pools[own], users[n], own, seeds[n], scratch)

    total = np.array(_choices(pairs.choices[rng.permutation(len(pairs.choices))], state))
    for shift in range(strata):
        seeds = rng.integers(1 << 62, size=strata).tolist()
        total += np.sum(list(spread(partial(cell, shift, seeds), range(strata))), axis=0)
    return float(total[0] / max(total[1], 1))


def passes(pairs: Pairs, state: State, pool: Ints, users: Ints, count: int) -> None:
    """Several epochs for a few users. Each draws the same numbers, so no one's result depends on their company."""
    stratum, scratch = np.zeros(len(state.items), np.int8), np.zeros((3, len(state.items)), np.int32)
    seeds = np.random.default_rng(0).integers(1 << 62, size=count).tolist()
    first = starts(pairs.choices[:, 0], len(state.users))
    for user in users:
        for seed in seeds:
            _choices(pairs.choices[first[user] : first[user + 1]], state)
            _cell(pairs, state, stratum, pool, np.array([user]), 0, seed, scratch)


@bare_kernel
def step(state: State, i: int, x: int, y: int) -> float:
    """One step on log(1 + exp(-g)), where g = uᵢ·(v_x - v_y) + h Pᵢ(y), and h is 1 where Pᵢ(y) ≥ 0. Returns g."""
    users, items, b = state.users, state.items, state.b
    g, social = _score(users, items, state.bias, i, x) - _score(users, items, state.bias, i, y), np.float32(-1)
    if len(b):
        social = state.a[i]
        for f in range(b.shape[1]):
            social -= b[i, f] * items[y, f]
    g += max(social, np.float32(0))
    slope = np.float32(1) / (np.float32(1) + np.exp(g))

    moved = np.float32(0.5) * slope * slope
    state.user_squares[i] += moved
    state.item_squares[x] += moved
    state.item_squares[y] += moved
    decay, rate = state.regularisation, state.rate / np.sqrt(state.user_squares[i])
    scale_x, scale_y = np.float32(1) / np.sqrt(state.item_squares[x]), np.float32(1) / np.sqrt(state.item_squares[y])
    rate_x, rate_y = state.rate * scale_x, state.rate * scale_y
    if social >= 0:
        state.by_a[i] -= slope
        for f in range(b.shape[1]):
            state.by_b[i, f] += slope * items[y, f]
    for f in range(users.shape[1]):
        u, v_x, v_y = users[i, f], items[x, f], items[y, f]
        users[i, f] = u + rate * (slope * (v_x - v_y) - decay * u)
        items[x, f] = v_x + rate_x * (slope * u - decay * v_x)
        items[y, f] = v_y - rate_y * (slope * u + decay * v_y)
    if social >= 0:
        for f in range(b.shape[1]):
            items[y, f] -= rate_y * slope * b[i, f]
    state.bias[x] += state.bias_rate * scale_x * (slope - decay / 4 * state.bias[x])
    state.bias[y] -= state.bias_rate * scale_y * (slope + decay / 4 * state.bias[y])
    return float(g)


@bare_kernel
def _choices(choices: Ints, state: State) -> tuple[float, float]:
    """Returns the sum of the hinge max(-g, 0), which follows the loss where it is large, and the number of steps."""
    loss = 0.0
    for row in range(len(choices)):
        loss += max(-step(state, choices[row, 0], choices[row, 1], choices[row, 2]), 0.0)
    return loss, float(len(choices))


@bare_kernel
def _cell(
    pairs: Pairs, state: State, stratum: Ints, pool: Ints, members: Ints, own: int, seed: int, scratch: Ints
) -> tuple[float, float]:
    """The steps of these users on the items of one stratum. Returns what `_choices` does."""
    users, items, bias = state.users, state.items, state.bias
    standing = scratch[0]  # of each item, for the current user: 0 unknown, 1 irrelevant, 2 relevant
    entries, irrelevant = scratch[1], scratch[2]
    random, loss, steps = np.uint64(seed), 0.0, 0.0
    for i in members:
        count = low = 0
        for entry in range(pairs.start[i], pairs.start[i + 1]):
            entries[count] = entry
            count += stratum[pairs.item[entry]] == own
        for entry in entries[:count]:
            standing[pairs.item[entry]], irrelevant[low] = 1 + pairs.relevant[entry], pairs.item[entry]
            low += not pairs.relevant[entry]

        for entry in entries[:count]:
            x = pairs.item[entry]
            random, chance = _uniform(random)
            for _ in range(int(pairs.visits[entry] + chance)):
                random, chance = _uniform(random)
                y = -1
                if pairs.relevant[entry] and low and chance < pairs.known_share:
                    y = irrelevant[int(chance / pairs.known_share * low)]
                elif len(pool):
                    # The push at the top: take the first draw that ranks near or above x, or else the highest.
                    enough, highest = _score(users, items, bias, i, x) - MARGIN, np.float32(-np.inf)
                    for _ in range(DRAWS):
                        random, chance = _uniform(random)
                        rival = pool[int(chance * len(pool))]
                        score = _score(users, items, bias, i, rival)
                        if score > highest and standing[rival] < standing[x]:
                            y, highest = rival, score
                            if score > enough:
                                break
                if y >= 0:
                    loss, steps = loss + max(-step(state, i, x, y), 0.0), steps + 1

        for entry in entries[:count]:
            standing[pairs.item[entry]] = 0
    return loss, steps


@bare_kernel
def _score(users: Floats, items: Floats, bias: Floats, i: int, x: int) -> np.float32:
    total: np.float32 = bias[x]
    for f in range(users.shape[1]):
        total += users[i, f] * items[x, f]
    return total


@bare_kernel
def _uniform(random: np.uint64) -> tuple[np.uint64, float]:
    """The next state of Knuth's 64-bit linear congruential generator, and a number in [0, 1) from its top bits."""
    random = random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return random, float(np.int64(random >> np.uint64(32))) / (1 << 32)
