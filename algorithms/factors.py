"""Scores that are products of vectors, and exact lists from them without scoring every item."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from .linear import dots
from .parallel import Floats, Ints, blas_threads, joined, spread
from .products import places, positions, rows_of
from .scorers import SCORE_DECIMALS, Lists, Request
from .top import top

FIRST_WIDTH = 1024  # items that are scored at first
BLOCK, SLAB = 256, 2048  # users and items that are scored at once, which stays in the cache


@dataclass(frozen=True)
class Factors:
    """The score is users[u] · items[i] + bias[i]."""

    users: Floats
    items: Floats
    bias: Floats
    neutral: float = 0.0  # the score of an unknown item

    @classmethod
    def same_for_all(cls, users: int, scores: Floats, neutral: float = 0.0) -> Factors:
        return cls(np.zeros((users, 0), np.float32), np.zeros((len(scores), 0), np.float32), scores, neutral)

    def best(self, users: Ints, request: Request) -> Lists:
        typical = float(np.linalg.norm(self.users[users], axis=1).mean()) if len(users) else 0.0
        catalogue = _Catalogue(self, request, typical)

        def of_block(block: Ints) -> Lists:
            rows, items = catalogue.search(self.users[block], request.known[block])
            request.advance(len(block))
            # A matrix product rounds by its shape, so the lists take their scores and order from `pairs`.
            scores = self.pairs(block[rows], items)
            order = np.lexsort((-request.precedence[items], -scores, rows))
            return block[rows[order]], items[order], scores[order]

        with blas_threads(1):
            return joined(list(spread(of_block, np.array_split(users, len(users) // BLOCK + 1))))

    def pairs(self, users: Ints, items: Ints) -> Floats:
        scores, there = np.full(len(users), self.neutral), items >= 0
        users, items = users[there].astype(np.int64), items[there].astype(np.int64)
        scores[there] = dots(self.users, users, self.items, items) + self.bias[items]
        return scores.round(SCORE_DECIMALS)


class _Catalogue:
    """The items that may be listed, at *places* in order of promise for a user whose vector has the typical length."""

    def __init__(self, factors: Factors, request: Request, typical: float) -> None:
        length, bias = np.linalg.norm(factors.items, axis=1), factors.bias.round(SCORE_DECIMALS).astype(np.float32)
        free = np.flatnonzero(~request.barred)
        self._order = order = free[np.argsort(-(bias + length * typical)[free], kind="stable")]
        self._n, self._place, self._ties = request.n, positions(order, len(bias)), request.precedence[order]
        self._vectors = np.column_stack([factors.items[order], bias[order]])
        # From each place on. They bound what any later item can score.
        self._longest, self._highest = (np.maximum.accumulate(values[order][::-1])[::-1] for values in (length, bias))

    def search(self, users: Floats, known: sp.csr_array) -> tuple[Ints, Ints]:
        """The row and item of these vectors' best. A row's search stops once no further item could enter its list."""
        length, users = np.linalg.norm(users, axis=1), np.column_stack([users, np.ones(len(users), np.float32)])
        rows, at, scores = np.zeros(0, int), np.zeros(0, int), np.zeros(0, np.float32)
        floor, start = np.full(len(users), -np.inf, np.float32), 0
        while start < len(self._order):
            if not len(open_ := np.flatnonzero(floor <= length * self._longest[start] + self._highest[start])):
                break
            end = min(4 * start or FIRST_WIDTH + self._n, len(self._order))
            new = joined(list(self._entering(users[open_], known[open_], floor[open_], start, end)))
            rows, at, scores = joined([(rows, at, scores), (open_[new[0]], *new[1:])])
            kept = np.lexsort((-self._ties[at], -scores, rows))
            kept = kept[places(rows[kept]) < self._n]
            rows, at, scores, start = rows[kept], at[kept], scores[kept], end
            full = places(rows) == self._n - 1
            floor[rows[full]] = scores[full]
        return rows, self._order[at]

    def _entering(self, users: Floats, known: sp.csr_array, floor: Floats, start: int, end: int) -> Iterator[Lists]:
        """The row, place and score of what reaches each row's floor, among the places from `start` to `end`."""
        row, at = rows_of(known), self._place[known.indices]
        for first in range(start, end, SLAB):
            last = min(first + SLAB, end)
            scores, among = users @ self._vectors[first:last].T, (first <= at) & (at < last)
            scores[row[among], at[among] - first] = np.nan
            if len(cells := np.flatnonzero(scores >= floor[:, None])) <= self._n * len(users):
                rows, columns = np.divmod(cells, last - first)
            else:
                rows, columns, _ = top(scores, self._ties[first:last], self._n)
            yield rows, first + columns, scores[rows, columns]
