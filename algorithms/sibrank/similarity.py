"""How alike every two users are: by SRank, and by Kendall's correlation."""

from abc import ABC, abstractmethod

import numpy as np

from signrec.graph.progress import progress

from ..cholesky import invert
from ..parallel import Floats, Ints, blas_threads, blocks, joined, kernel, spread
from ..top import top
from .network import Network
from .overlap import Overlap, overlap

SIMILARITY_DECIMALS = 5  # sparse data gives many values that are ±1 up to rounding
NOISE_DECIMALS = 12  # so that an exact 0 stays 0, and Eq. 11 never divides noise by noise


class Similarity(ABC):
    """One matrix divided by another, element by element. Their rows and columns, the *slots*, are `users`."""

    def __init__(self, network: Network, users: Ints, degree: Floats) -> None:
        self._users, self._degree = users, degree
        self._slot = np.full(len(network.user_start) - 1, -1)
        self._slot[self._users] = np.arange(len(self._users))

    def between(self, users: Ints) -> Floats:
        """From each of `users` to every user, with NaN for oneself and for anyone unreachable."""
        values, slots = np.full((len(users), len(self._slot)), np.nan), self._slot[users]

        def of_block(rows: Ints) -> None:
            values[rows] = np.append(self._rows(slots[rows])[0], np.full((len(rows), 1), np.nan), 1).take(self._slot, 1)

        list(spread(of_block, blocks(np.flatnonzero(slots >= 0), len(self._users))))
        return values

    def nearest(self, k: int) -> tuple[Ints, Ints, Floats]:
        """Return (user, neighbour, similarity) for each user's k nearest, ordered by user and then nearest first."""

        def of_block(slots: Ints) -> tuple[Ints, Ints, Floats]:
            values, ties = self._rows(slots)
            rows, columns, _ = top(values.round(SIMILARITY_DECIMALS), ties, k)
            advance(len(slots))
            return self._users[slots[rows]], self._users[columns], values[rows, columns].round(NOISE_DECIMALS)

        with progress("Finding neighbours", len(self._users)) as advance, blas_threads(1):
            return joined(list(spread(of_block, blocks(np.arange(len(self._users)), len(self._users)))))

    def _rows(self, slots: Ints) -> tuple[Floats, Floats]:
        """Some users' similarities, and what decides between equal ones."""
        values, mass = self._walks(slots)
        _divide(self._degree, slots, values, mass)
        return values, mass

    @abstractmethod
    def _walks(self, slots: Ints) -> tuple[Floats, Floats]:
        """Some rows of the signed matrix and of the unsigned one, each up to a constant that the two share."""


class Dense(Similarity):
    """Both matrices are held whole."""

    def __init__(self, network: Network, matrices: Overlap) -> None:
        super().__init__(network, matrices.users, matrices.degree)
        self._matrices = matrices

    def _walks(self, slots: Ints) -> tuple[Floats, Floats]:
        signed, unsigned = np.empty((2, len(slots), len(self._users)))
        _unfold(self._matrices.signed, self._matrices.unsigned, slots, signed, unsigned)
        return signed, unsigned


class SRank(Dense):
    """SRank (SibRank, Eq. 1-7) between all users at once, exactly.

    The sum and the difference of Eq. 4 and 5 are two linear systems, and the preference nodes drop out of both.
    With B the users-by-preferences signs, and Du and Dp the degrees of users and preferences:

        SRank = (Du - α² B Dp⁻¹ Bᵀ)⁻¹ ⊘ (Du - α² |B| Dp⁻¹ |B|ᵀ)⁻¹        (⊘ divides element by element)

    Of two equally alike, the nearer is the one whom more of the user's walk reaches, S⁺ + S⁻; then the first by id.
    """

    def __init__(self, network: Network, damping: float = 0.85) -> None:
        matrices = overlap(network, damping**2 / np.arange(len(network.user_start)).clip(1))
        if len(matrices.users):
            invert(matrices.signed.T, b"L")
            invert(matrices.unsigned.T, b"U")
        super().__init__(network, matrices)


class SignedMass(SRank):
    """S⁺ - S⁻ up to a constant: SRank times how much of the walk arrives, so one shared choice counts for little."""

    def _rows(self, slots: Ints) -> tuple[Floats, Floats]:
        values, mass = super()._rows(slots)
        values *= mass
        return values / np.nansum(abs(values), axis=1, keepdims=True).clip(1e-300) * len(self._users), mass


class Kendall(Dense):
    """Agreements less disagreements, over the pairs of items that both users order: B Bᵀ ⊘ |B| |B|ᵀ.

    As in EigenRank, users with no such pair have the similarity 0, and how many pairs there are counts for nothing.
    """

    def __init__(self, network: Network) -> None:
        super().__init__(network, overlap(network, np.ones(len(network.user_start))))

    def between(self, users: Ints) -> Floats:
        values = np.nan_to_num(super().between(users), copy=False)
        values[np.arange(len(users)), users] = np.nan
        return values

    def _rows(self, slots: Ints) -> tuple[Floats, Floats]:
        values = np.nan_to_num(super()._rows(slots)[0], copy=False)
        values[np.arange(len(slots)), slots] = np.nan
        return values, np.zeros(len(self._users))


@kernel
def _unfold(upper: Floats, lower: Floats, slots: Ints, signed: Floats, unsigned: Floats) -> None:
    for other in range(signed.shape[1]):
        for row in range(len(slots)):
            low, high = min(slots[row], other), max(slots[row], other)
            signed[row, other], unsigned[row, other] = upper[low, high], lower[high, low]


@kernel
def _divide(degree: Floats, slots: Ints, signed: Floats, unsigned: Floats) -> None:
    """In place, Eq. 7 and S⁺ + S⁻ up to a constant. Between components, the inverses are exactly 0."""
    for row in range(len(slots)):
        for other in range(len(degree)):
            reach = unsigned[row, other]
            signed[row, other] = signed[row, other] / reach if reach != 0 and other != slots[row] else np.nan
            unsigned[row, other] = np.float32(reach * degree[other])  # rounded, so that equal users tie
