"""The two ways in which a fitted model scores items, by position: a function of users, or factors."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import scipy.sparse as sp

from .parallel import Floats, Ints, Mask, blas_threads, blocks, in_parts, joined, kernel, spread
from .products import places, rows_of
from .top import top

SCORE_DECIMALS = 9  # what differs only beyond this is a tie
FIRST_WIDTH, SLAB = 1024, 2048  # items that are scored at first, and at once

Lists = tuple[Ints, Ints, Floats]  # user, item and score; each user's rows together, best first


@dataclass(frozen=True)
class Request:
    """What lists are wanted."""

    n: int
    barred: Mask  # items that nobody may get
    known: sp.csr_array  # users by items that they may not get
    precedence: Floats  # of each item: the higher wins a tie
    advance: Callable[[float], None] = lambda _: None  # is told how many more users are done


class Scorer(Protocol):
    def best(self, users: Ints, request: Request) -> Lists:
        """These users' lists."""

    def pairs(self, users: Ints, items: Ints) -> Floats:
        """The score of each pair. The item -1 is an unknown one."""


@dataclass(frozen=True)
class Rows:
    """Scores that come a whole row at a time."""

    of: Callable[[Ints], Floats]  # users by items, with one more column for an unknown item; called from threads
    items: int

    def best(self, users: Ints, request: Request) -> Lists:
        def of_block(block: Ints) -> Lists:
            scores = self.of(block).round(SCORE_DECIMALS)[:, :-1]
            scores[:, request.barred] = scores[request.known[block].nonzero()] = np.nan
            rows, items, _ = top(scores, request.precedence, request.n)
            request.advance(len(block))
            return block[rows], items, scores[rows, items]

        return joined(list(spread(of_block, blocks(users, self.items))))

    def pairs(self, users: Ints, items: Ints) -> Floats:
        order, scores = np.argsort(users, kind="stable"), np.empty(len(users))
        in_order = users[order]

        def of_block(block: Ints) -> None:
            if len(block):
                rows = order[slice(*np.searchsorted(in_order, [block[0], block[-1] + 1]))]
                scores[rows] = self.of(block)[np.searchsorted(block, users[rows]), items[rows]]

        list(spread(of_block, blocks(np.unique(users), self.items)))
        return scores.round(SCORE_DECIMALS)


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
        """Score the most promising items first, and stop for a user once no other item could enter their list."""
        user_length, length = np.linalg.norm(self.users[users], axis=1), np.linalg.norm(self.items, axis=1)
        free, bias = np.flatnonzero(~request.barred), self.bias.round(SCORE_DECIMALS).astype(np.float32)
        order = free[np.argsort(-(bias + length * (user_length.mean() if len(users) else 0))[free], kind="stable")]
        place = np.full(len(bias), len(order))
        place[order] = np.arange(len(order))
        items, ties, n = np.column_stack([self.items[order], bias[order]]), request.precedence[order], request.n
        longest, highest = (np.maximum.accumulate(values[order][::-1])[::-1] for values in (length, bias))

        def entering(people: Ints, floor: Floats, start: int, end: int) -> Iterator[Lists]:
            """The row, place and score of what reaches these people's floors, a slab at a time to stay in the cache."""
            vectors = np.column_stack([self.users[people], np.ones(len(people), np.float32)])
            known = request.known[people]
            row, at = rows_of(known), place[known.indices]
            for first in range(start, end, SLAB):
                last = min(first + SLAB, end)
                scores, among = vectors @ items[first:last].T, (first <= at) & (at < last)
                scores[row[among], at[among] - first] = np.nan
                few = len(cells := np.flatnonzero(scores >= floor[:, None])) <= n * len(people)
                rows, columns = np.divmod(cells, last - first) if few else top(scores, ties[first:last], n)[:2]
                yield rows, first + columns, scores[rows, columns]

        def of_block(block: Ints) -> Lists:
            rows, at, scores = np.zeros(0, int), np.zeros(0, int), np.zeros(0, np.float32)
            floor, start = np.full(len(block), -np.inf, np.float32), 0
            while start < len(order):
                if not len(open_ := np.flatnonzero(floor <= user_length[block] * longest[start] + highest[start])):
                    break
                end = min(4 * start or FIRST_WIDTH + n, len(order))
                new = joined(list(entering(users[block[open_]], floor[open_], start, end)))
                rows, at, scores = joined([(rows, at, scores), (open_[new[0]], *new[1:])])
                kept = np.lexsort((-ties[at], -scores, rows))
                kept = kept[places(rows[kept]) < n]
                rows, at, scores, start = rows[kept], at[kept], scores[kept], end
                full = places(rows) == n - 1
                floor[rows[full]] = scores[full]
            request.advance(len(block))
            # A matrix product rounds by its shape, so the lists take their scores and order from `pairs`.
            user, item = users[block[rows]], order[at]
            score = self.pairs(user, item)
            by_rank = np.lexsort((-request.precedence[item], -score, rows))
            return user[by_rank], item[by_rank], score[by_rank]

        with blas_threads(1):
            return joined(list(spread(of_block, blocks(np.arange(len(users)), SLAB))))

    def pairs(self, users: Ints, items: Ints) -> Floats:
        scores, there = np.full(len(users), self.neutral), items >= 0
        users, items = users[there].astype(np.int64), items[there].astype(np.int64)
        scores[there] = dots(self.users, users, self.items, items) + self.bias[items]
        return scores.round(SCORE_DECIMALS)


def dots(left: Floats, rows: Ints, right: Floats, columns: Ints) -> Floats:
    """left[rows[n]] · right[columns[n]] for each n."""
    out = np.zeros(len(rows), left.dtype)
    if left.shape[1]:
        in_parts(lambda a, b: _dots(left, rows[a:b], right, columns[a:b], out[a:b]), len(rows), len(rows))
    return out


@kernel
def _dots(left: Floats, rows: Ints, right: Floats, columns: Ints, out: Floats) -> None:
    for n in range(len(rows)):
        total = out[n]
        for f in range(left.shape[1]):
            total += left[rows[n], f] * right[columns[n], f]
        out[n] = total
