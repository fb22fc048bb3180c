"""One training run of LTRW, an epoch at a time."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from signrec.graph import InputError, SignedGraph

from ..likes import known_items, likes, relevant
from ..linear import Parameter, Sparse
from ..parallel import Floats
from . import ranking
from .serving import Learned, link_shares
from .social import SocialTerm
from .start import spectral
from .weights import Weights

MEMORY = 0.7  # the result is a running mean of the epochs, which keeps this much of itself each time
DIVERGED = 20.0  # a mean hinge loss that only runaway values reach


@dataclass(eq=False)
class Settings:
    """See docs/methods.md."""

    factors: int = 60
    trust_factors: int = 50
    distrust_factors: int = 30
    trust_sparsity: float = 1e-3
    distrust_sparsity: float = 1e-2
    learning_rate: float = 0.3
    regularisation: float | None = None
    epochs: int | None = None
    social: float = 0.1
    printed: bool = False
    seed: int = 0


class Training:
    def __init__(self, graph: SignedGraph, settings: Settings, learn_weights: bool) -> None:
        self.settings, self._rng = settings, np.random.default_rng(settings.seed)
        printed, known, liked = settings.printed, known_items(graph), likes(graph, relevant(graph.edges["ratings"]))
        self.pairs = ranking.training_pairs(graph, known, liked, printed)
        self._known_items = known.sum(axis=0) > 0
        self._pool = np.flatnonzero(self._known_items & (not printed))
        self._relevant = Sparse.of(sp.csr_array(liked > 0).astype(np.float32))
        self._relevant = replace(self._relevant, values=np.float32(1) / self._relevant.row_sizes().astype(np.float32))

        links = scaled_links(graph, printed)
        self._links, shapes = Sparse.of(links), (settings.trust_factors, settings.distrust_factors)
        self._signs = [Sparse.of(sp.csr_array(sign * links).maximum(0)) for sign in (1, -1)]
        self._weights = [
            Weights(part, trust, (settings.factors, size), sparsity, self._rng)
            if learn_weights and len(part.values)
            else None
            for part, trust, size, sparsity in zip(
                self._signs, (True, False), shapes, (settings.trust_sparsity, settings.distrust_sparsity), strict=True
            )
        ]

        users, items = (self._noise(rows) for rows in known.shape)
        if not printed and known.nnz:
            leading = spectral(sp.csr_array(0.5 * (known + liked.sign())), links, users)
            users, items = users + leading[0], items + leading[1]
        self._users, self._items = Parameter.of(users), Parameter.of(items * self._known_items[:, None])
        self._bias = np.zeros(len(items), np.float32)
        self._means: list[Floats] = []

    def epoch(self, regularisation: float) -> None:
        """A pass over the ranking objective with W fixed, then a step on Eq. 12 and on Eq. 20."""
        users, items, rate, printed = self._users, self._items, self.settings.learning_rate, self.settings.printed
        weight = 1 if printed else self.settings.social
        social, a, b = None, np.zeros(0, np.float32), np.zeros((0, 0), np.float32)
        if len(self._links.values):
            social = SocialTerm(self.influence(weight), self._relevant, users.values, items.values)
            a, b = social.a, social.b
        learned = users.values, users.squares, items.values, items.squares, self._bias
        rates = np.float32(rate), np.float32(0 if printed else rate), np.float32(regularisation)
        state = ranking.State(*learned, a, b, np.zeros_like(a), np.zeros_like(b), *rates)
        loss = ranking.epoch(self.pairs, state, self._pool, self._rng)

        if social:
            for parameter, gradient in zip((users, items), social.gradients(state.by_a, state.by_b), strict=True):
                parameter.descend(gradient, rate)
        for weights in filter(None, self._weights):
            weights.step(users, rate, weight)

        now = [users.values, items.values, self._bias]
        if not (loss < DIVERGED and all(np.isfinite(values.sum()) for values in now)):
            raise InputError(
                f"LTRW diverged with learning_rate={rate:g} and regularisation={regularisation:g}. "
                f"Set a lower learning_rate (the default is {Settings.learning_rate}), or else a lower social."
            )
        if printed or not self._means:
            self._means = [values.copy() for values in now]
        else:
            for mean, values in zip(self._means, now, strict=True):
                mean += (1 - MEMORY) * (values - mean)

    def result(self) -> Learned:
        """What has been learned so far."""
        users, items, bias = (values.copy() for values in self._means)
        neutral = float(np.median(bias[self._known_items])) if self._known_items.any() else 0.0
        bias = np.append(np.where(self._known_items, bias.astype(float), neutral), neutral)
        return Learned(users, items, bias, self.link_weights().values)

    def link_weights(self) -> Sparse:
        """W⁺ - W⁻."""
        values, users = np.empty_like(self._links.values), self._users.values
        for sign, links, weights in zip((1, -1), self._signs, self._weights, strict=True):
            learned = links.values
            if weights:
                learned = weights.printed(users) if self.settings.printed else weights.positive(users)
            values[np.sign(self._links.values) == sign] = sign * learned
        return replace(self._links, values=values)

    def influence(self, scale: float) -> Sparse:
        """C, times `scale`: each weight over the user's number of friends, or of foes."""
        shares = link_shares(self._links.rows, self._links.values)
        return replace(self._links, values=self.link_weights().values * np.float32(scale) * shares)

    def _noise(self, rows: int) -> Floats:
        size = self.settings.factors
        return self._rng.standard_normal((rows, size), np.float32) * np.float32(0.1 / size**0.5)


def scaled_links(graph: SignedGraph, printed: bool) -> sp.csr_array:
    """A⁺ - A⁻. Unless printed, the unit of the weights does not matter: they are scaled to a mean size of 1."""
    rows = graph.edges["links"]
    weights = rows["weight"].to_numpy()
    if len(rows) and not printed:
        weights = np.sign(weights) * (abs(weights) / abs(weights).max()).clip(1e-12)
        weights /= abs(weights).mean()
    return sp.csr_array((weights.astype(np.float32), (rows["source"], rows["target"])), shape=(len(graph.users),) * 2)
