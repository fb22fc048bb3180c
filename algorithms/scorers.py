"""What a fitted model's scorer is asked, by position, and the plainest one: a function from users to rows of scores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import scipy.sparse as sp

from .parallel import Floats, Ints, Mask, blocks, joined, spread
from .top import top

SCORE_DECIMALS = 9  # what differs only beyond this is a tie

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
        scores = by_user(lambda block, rows, items: self.of(block)[rows, items], users, items, self.items)
        return scores.round(SCORE_DECIMALS)


def by_user(of_block: Callable[[Ints, Ints, Ints], Floats], users: Ints, items: Ints, width: int) -> Floats:
    """Score pairs in blocks of users. `of_block` is given those users, and each pair's place among them and item."""
    order, scores = np.argsort(users, kind="stable"), np.empty(len(users))

    def fill(block: Ints) -> None:
        asked = order[slice(*np.searchsorted(users, [block[0], block[-1] + 1], sorter=order))]
        scores[asked] = of_block(block, np.searchsorted(block, users[asked]), items[asked])

    list(spread(fill, filter(len, blocks(np.unique(users), width))))
    return scores
