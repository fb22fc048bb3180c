"""Exact SRank on sparse data: eliminate the users with few ties, and invert the dense core that is left."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from ..cholesky import invert
from ..parallel import Floats, Ints, Mask, kernel, require_memory
from .network import Network
from .shared import Shared
from .similarity import Similarity

MOST_TIES = 100  # of a user who is eliminated; it joins each two of them
FEWEST = 0.01  # of the users must go in a round, for it to be worth taking


class Round(NamedTuple):
    """Some users, no two of them tied, are written in terms of the rest: x[gone] = b[gone] / own - gainsᵀ x[rest]."""

    gone: Ints
    rest: Ints
    own: Floats
    gains: sp.csr_array  # rest by gone


class System:
    """A sparse positive definite matrix, as rounds of elimination and a core."""

    def __init__(self, matrix: sp.csr_array) -> None:
        self.rounds: list[Round] = []
        self.core = matrix

    def eliminate(self, chosen: Mask) -> None:
        gone, rest = np.flatnonzero(chosen), np.flatnonzero(~chosen)
        own, rows = self.core.diagonal()[gone], self.core[rest]
        gains = rows[:, gone] @ sp.diags_array(1 / own)
        self.rounds.append(Round(gone, rest, own, gains))
        self.core = rows[:, rest] - gains @ rows[:, gone].T

    def invert(self) -> None:
        self._inverse = inverse = self.core.toarray(order="C")
        if len(inverse):
            invert(inverse.T, b"L")
            _mirror(inverse)

    def solve(self, sides: sp.csr_array) -> Floats:
        """The solution for each column of `sides`."""
        parts = []
        for gone, rest, _, gains in self.rounds:
            parts.append(sides[gone])
            sides = sides[rest] - gains @ parts[-1]
        solved = np.ascontiguousarray((sides.T @ self._inverse).T)
        for gone, rest, own, gains in reversed(self.rounds):
            whole = np.empty((len(gone) + len(rest), solved.shape[1]))
            whole[rest], whole[gone] = solved, parts.pop().toarray() / own[:, None] - gains.T @ solved
            solved = whole
        return np.asarray(solved)


def reduced(shared: Shared) -> tuple[System, System]:
    """The signed and the unsigned system, with the same users eliminated from both."""

    def system(signs: sp.csr_array) -> System:
        ties = signs.T @ (sp.diags_array(shared.weights) @ signs)
        return System(sp.csr_array(sp.diags_array(shared.own) - (ties - sp.diags_array(ties.diagonal()))))

    signed, unsigned = system(shared.signs), system(abs(shared.signs))
    while size := (core := unsigned.core).shape[0]:
        chosen = _apart(core.indptr, core.indices, np.argsort(np.diff(core.indptr), kind="stable"), MOST_TIES)
        if chosen.sum() < FEWEST * size:
            break
        signed.eliminate(chosen)
        unsigned.eliminate(chosen)
    return signed, unsigned


class SparseSRank(Similarity):
    """The values of `SRank`, from systems that were `reduced`."""

    def __init__(self, network: Network, shared: Shared, systems: tuple[System, System]) -> None:
        super().__init__(network, shared.users, shared.degree)
        self._systems, core = systems, systems[0].core.shape[0]
        require_memory(16 * core**2, f"Comparing the {core:,} users who share the most preferences")
        for system in systems:
            system.invert()

    def _walks(self, slots: Ints) -> tuple[Floats, Floats]:
        sides = sp.csr_array((np.ones(len(slots)), (slots, np.arange(len(slots)))), (len(self._users), len(slots)))
        signed, unsigned = (np.ascontiguousarray(system.solve(sides).T) for system in self._systems)
        return signed, unsigned


@kernel
def _apart(start: Ints, columns: Ints, order: Ints, most: int) -> Mask:
    """Take users in this order, each unless they have too many ties, or one to someone who was taken."""
    chosen, barred = np.zeros(len(order), np.bool_), np.zeros(len(order), np.bool_)
    for user in order:
        if not barred[user] and start[user + 1] - start[user] <= most:
            chosen[user] = True
            for other in columns[start[user] : start[user + 1]]:
                barred[other] = True
    return chosen


@kernel
def _mirror(matrix: Floats) -> None:
    """Copy the upper triangle to the lower, a band of rows at a time so that it stays in the cache."""
    for first in range(0, len(matrix), 32):
        for column in range(min(first + 32, len(matrix))):
            for row in range(max(first, column), min(first + 32, len(matrix))):
                matrix[row, column] = matrix[column, row]
