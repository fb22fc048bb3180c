"""Blend's lists: gather candidates, describe them, and rank them."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from signrec.graph.saved import Arrays

from ..parallel import BLOCK_CELLS, Floats, Ints, blas_threads, blocks, joined, spread
from ..products import in_order, places, product_at
from ..scorers import Lists, Request, by_user
from ..top import top
from . import ranker
from .evidence import POPULAR, Evidence, Kind, More
from .examples import BLOCK

BLOCK_WIDTH = BLOCK_CELLS // BLOCK
DECIMALS = 5  # the networks' sums round by the shape of a block
OWN_VERDICT, OWN_GRADE = 10.0, 10.0  # where a user knows an item, what they said of it outweighs all else


@dataclass(frozen=True)
class Ranking:
    evidence: Evidence
    learned: Arrays  # by the ranker

    def best(self, users: Ints, request: Request) -> Lists:
        def of_block(block: Ints) -> Lists:
            skip, known = request.known[block], self.evidence.facts.known[block]

            def more(kinds: list[Kind]) -> sp.csr_array:
                """The usual candidates may be too few, or barred, and they hold nothing that the user knows."""
                if request.barred.any() or request.n > POPULAR:
                    wanted = request.n + (10 * POPULAR if request.barred.mean() > 0.5 else 0)
                    return sp.csr_array(self.evidence.propose(kinds, wanted, known, request.barred) + known - skip)
                return sp.csr_array(known - skip)

            rows, items, scores = self._scored(block, more)
            order = np.flatnonzero(~request.barred[items])
            order = order[_highest(rows[order], scores[order], request.precedence[items[order]], request.n)]
            request.advance(len(block))
            return block[rows[order]], items[order], scores[order]

        with blas_threads(1):
            return joined(list(spread(of_block, blocks(users, max(BLOCK_WIDTH, request.n)))))

    def pairs(self, users: Ints, items: Ints) -> Floats:
        """An unknown item scores 0, as does one with no evidence either way."""

        def of_block(block: Ints, rows: Ints, items: Ints) -> Floats:
            scores, there, shape = np.zeros(len(rows)), items >= 0, (len(block), self.evidence.facts.known.shape[1])
            cells = sp.csr_array((np.ones(there.sum()), (rows[there], items[there])), shape)
            row, item, values = self._scored(block, lambda _: cells)
            scores[there] = sp.csr_array((values, (row, item)), shape)[rows[there], items[there]]
            return scores

        with blas_threads(1):
            return by_user(of_block, users, items, BLOCK_WIDTH)

    def _scored(self, users: Ints, more: More) -> Lists:
        rows, items, names, features = self.evidence.describe(users, more)
        scores, facts = ranker.scores(self.learned, names, features).astype(float), self.evidence.facts
        own = OWN_VERDICT * (2 * facts.liked[users] - facts.known[users]) + OWN_GRADE * facts.grades[users].tanh()
        cells = in_order(rows, items, scores, own.shape)
        scores += product_at(sp.csr_array(sp.eye_array(len(users))), own, cells)
        return rows, items, scores.round(DECIMALS)


def _highest(rows: Ints, scores: Floats, ties: Floats, n: int) -> Ints:
    """The positions of each row's n highest scores, best first."""
    columns = places(rows)
    table = np.full((2, rows.max(initial=0) + 1, columns.max(initial=0) + 1), np.nan)
    table[:, rows, columns] = scores, ties
    row, column, _ = top(table[0], table[1], n)
    return np.searchsorted(rows, row) + column
