"""LTRW and LTRW* as models."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import scipy.sparse as sp

from signrec.graph import InputError, SignedGraph
from signrec.graph.progress import counted, progress

from ..evidence import fans_among
from ..model import Model
from ..parallel import Floats, Ints, Mask, blas_threads
from ..scorers import Scorer
from ..settings import require_count, require_number
from .stopping import choose_plan
from .training import Settings, Training

MOST_FACTORS = 1024


@dataclass(eq=False)
class LTRW(Settings, Model):
    """Learns factors that rank a user's and their friends' relevant items high, and their foes' low.

    `factors`, `trust_factors` and `distrust_factors` are the paper's k, k⁺ and k⁻, and the two sparsities its δ⁺
    and δ⁻. `social` weighs the friends' and foes' terms against the user's own. `epochs` and `regularisation` are
    chosen on a held-back tenth unless they are given. `printed` turns off every departure from the paper.
    """

    name = "ltrw"
    learns_weights: ClassVar[bool] = True

    def __post_init__(self) -> None:
        for name in ("factors", "trust_factors", "distrust_factors"):
            require_count(name, getattr(self, name), high=MOST_FACTORS)
        for name in ("trust_sparsity", "distrust_sparsity", "social"):
            require_number(name, getattr(self, name), 0)
        require_number("learning_rate", self.learning_rate, 1e-9)
        require_number("regularisation", self.regularisation or 0, 0, 1)
        require_count("epochs", 1 if self.epochs is None else self.epochs, high=100_000)
        require_count("seed", self.seed, low=0)
        if not isinstance(self.printed, bool | np.bool_):
            raise InputError(f"printed must be True or False, not {self.printed!r}.")

    def _fit(self, graph: SignedGraph) -> tuple[Scorer, Mask]:
        # On one thread, the libraries' sums have one order. Overflow is reported as divergence.
        with blas_threads(1), np.errstate(over="ignore", invalid="ignore"):
            #: The epochs, regularisation and lean on links that were chosen
            self.plan = choose_plan(graph, self, self.learns_weights)
            training = Training(graph, self, self.learns_weights)
            with progress("Training LTRW", len(self.plan.schedule)) as advance:
                for regularisation in self.plan.schedule:
                    training.epoch(regularisation)
                    advance(1)
            self._weights, scorer = training.link_weights(), training.scorer(self.plan.lean)

        rows, shape = graph.edges["links"], (len(graph.users),) * 2
        self._links = sp.csr_array((np.sign(rows["weight"]), (rows["source"], rows["target"])), shape=shape)
        rated = np.diff(self._known.indptr) > 0
        return scorer, rated | (abs(self._links) @ rated > 0)

    def _reasons(self, users: Ints, items: Ints) -> list[str]:
        trusted = fans_among(self._links, self._likes, users, items).tolist()
        return [
            f"liked by {counted(count, 'person', 'people')} you trust" if count else f"ranked by your profile; {liked}"
            for count, liked in zip(trusted, self._liked(items), strict=True)
        ]

    def _nearest(self, k: int) -> tuple[Ints, Ints, Floats]:
        """The people whom a user links to, by learned weight. Foes are negative, so they come last."""
        order = np.lexsort((-self._weights.values, self._weights.rows))
        return self._weights.rows[order], self._weights.columns[order], self._weights.values[order].astype(float)


@dataclass(eq=False)
class LTRWStar(LTRW):
    """LTRW without the weighting strategy: each link counts by its own weight."""

    name = "ltrw-star"
    learns_weights = False
