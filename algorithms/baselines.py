"""The plain baselines: one list for everyone. A model that cannot beat them has learned nothing."""

from dataclasses import dataclass

import numpy as np

from signrec.graph import SignedGraph
from signrec.graph.progress import counted

from .model import Model
from .parallel import Ints, Mask
from .scorers import Factors, Scorer
from .settings import require_number


@dataclass(eq=False)
class Popular(Model):
    """Ranks items by how many people like them."""

    name = "popular"

    def _fit(self, graph: SignedGraph) -> tuple[Scorer, Mask]:
        return self._overall, np.diff(self._known.indptr) > 0

    def _reasons(self, users: Ints, items: Ints) -> list[str]:
        return self._liked(items)


@dataclass(eq=False)
class ItemMean(Model):
    """Ranks items by their mean rating, as if each had `shrinkage` more ratings at the mean of all.

    Where there is no rating at all, a stated choice counts as 1 for its winner and 0 for its loser.
    """

    name = "item-mean"
    shrinkage: float = 5.0

    def __post_init__(self) -> None:
        require_number("shrinkage", self.shrinkage, 0.001)

    def _fit(self, graph: SignedGraph) -> tuple[Scorer, Mask]:
        rated, choices = graph.edges["ratings"].dropna(subset="rating"), graph.edges["choices"]
        items, values, self._unit = rated["item"].to_numpy(), rated["rating"].to_numpy(), "rating"
        if rated.empty:
            items, self._unit = np.concatenate([choices["first"], choices["second"]]), "comparison"
            values = np.concatenate([choices["sign"] > 0, choices["sign"] < 0]).astype(float)
        prior = float(values.mean()) if len(values) else 0.0
        self._counts, self._sums = (np.bincount(items, weights, len(graph.items)) for weights in (None, values))
        means = (self._sums + self.shrinkage * prior) / (self._counts + self.shrinkage)
        return Factors.same_for_all(len(graph.users), means, prior), np.diff(self._known.indptr) > 0

    def _reasons(self, users: Ints, items: Ints) -> list[str]:
        return [
            f"averages {total / count:.3g} in {counted(count, self._unit)}" if count else f"has no {self._unit} yet"
            for total, count in zip(self._sums[items].tolist(), self._counts[items].tolist(), strict=True)
        ]
