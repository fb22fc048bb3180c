"""The plain baselines: one list for everyone. A model that cannot beat them has learned nothing."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from signrec.graph.progress import counted
from signrec.graph.saved import Arrays

from .factors import Factors
from .facts import Facts
from .model import Model, Service, liked_by
from .parallel import Floats, Ints
from .settings import require_number


@dataclass(eq=False)
class Popular(Model):
    """Ranks items by how many people like them."""

    name = "popular"

    def _learn(self, crowd: Facts) -> Arrays:
        return {}

    def _prepare(self, crowd: Facts, learned: Arrays) -> Callable[[Facts], Service]:
        return _one_list(self._liking, 0.0, lambda _, items: liked_by(crowd, items))


@dataclass(eq=False)
class ItemMean(Model):
    """Ranks items by their mean rating, as if each had `shrinkage` more ratings at the mean of all.

    Where there is no rating at all, a stated choice counts as 1 for its winner and 0 for its loser.
    """

    name = "item-mean"
    shrinkage: float = 5.0

    def __post_init__(self) -> None:
        require_number("shrinkage", self.shrinkage, 0.001)

    def _learn(self, crowd: Facts) -> Arrays:
        return {}

    def _prepare(self, crowd: Facts, learned: Arrays) -> Callable[[Facts], Service]:
        items: Ints
        items, values, unit = crowd.ratings.indices, crowd.ratings.data, "rating"
        if not len(items):
            items, values, unit = crowd.choices[:, 1:].ravel(), np.tile([1.0, 0.0], len(crowd.choices)), "comparison"
        prior = float(values.mean()) if len(values) else 0.0
        counts, sums = (np.bincount(items, weights, len(crowd.graph.items)) for weights in (None, values))

        def reasons(_: Ints, items: Ints) -> list[str]:
            return [
                f"averages {total / count:.3g} in {counted(count, unit)}" if count else f"has no {unit} yet"
                for total, count in zip(sums[items].tolist(), counts[items].tolist(), strict=True)
            ]

        return _one_list((sums + self.shrinkage * prior) / (counts + self.shrinkage), prior, reasons)


def _one_list(scores: Floats, neutral: float, reasons: Callable[[Ints, Ints], list[str]]) -> Callable[[Facts], Service]:
    return lambda facts: Service(Factors.same_for_all(len(facts.among), scores, neutral), facts.sizes > 0, reasons)
