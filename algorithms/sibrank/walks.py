"""SRank past the size at which it can be solved: short pruned walks, and the long ones by their leading directions.

Each system's inverse is a sum over walks. Those that stay near the user are followed, the fullest first, within a
budget. Those that go far, or through a preference that very many hold, soon forget where they began, and so lie along
the system's few leading eigenvectors, where the whole sum is known: 1 / (1 - λ).
"""

import numpy as np
import scipy.sparse as sp

from ..parallel import Floats, Ints, blas_threads, kernel, spread
from .network import Network
from .shared import Shared
from .similarity import Similarity

DIRECTIONS = 16
FIRST_STEPS = 2e10  # edges that everyone's first step may take; the most widely held preferences are left out to fit
LATER_STEPS, MOST_LATER = 1.5e10, 1e6  # and the further steps: everyone's, and one user's
ROUNDS, HALVES = 24, 2

Signs = tuple[Ints, Ints, Ints]  # a CSR matrix's row starts, columns and signs


class WalkedSRank(Similarity):
    """An estimate of `SRank`, in time and memory that have a bound."""

    def __init__(self, network: Network, shared: Shared) -> None:
        super().__init__(network, shared.users, shared.degree)
        self._scale, holders = shared.own**-0.5, shared.holders
        self._leading = [_leading(shared, unsigned) for unsigned in (False, True)]
        steps = np.bincount(holders, minlength=3) * np.arange(max(holders.max(initial=0) + 1, 3)) ** 2.0
        narrow = holders < np.searchsorted(steps.cumsum(), FIRST_STEPS, "right")
        signs = shared.signs if narrow.all() else shared.signs[narrow]
        self._holders, self._held, self._weights = _parts(signs), _parts(signs.tocsc()), shared.weights[narrow]
        self._costs = _costs(self._holders, len(shared.users))
        self._budget = min(LATER_STEPS / len(shared.users), MOST_LATER)

    def _walks(self, slots: Ints) -> tuple[Floats, Floats]:
        arrived = np.zeros((len(slots), len(self._users), 2))
        _walk(self._held, self._holders, self._weights, self._scale, self._costs, self._budget, slots, arrived)
        sums = []
        for side, (gains, vectors) in enumerate(self._leading):
            near = arrived[:, :, side] * self._scale
            sums.append((near + (vectors[slots] * gains - near @ vectors) @ vectors.T) * self._scale)
        signed, unsigned = sums
        unsigned[abs(signed) > unsigned * (1 + 1e-6)] = 0  # no walk gives this, so the estimate there is all error
        return signed, unsigned


def _leading(shared: Shared, unsigned: bool) -> tuple[Floats, Floats]:
    """1 / (1 - λ) and the eigenvectors, for the highest λ of a system's step, scaled to be symmetric."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    scale, size, (start, users, signs) = shared.own**-0.5, len(shared.users), _parts(shared.signs)
    signs, cuts = abs(signs) if unsigned else signs, np.searchsorted(start, np.linspace(0, start[-1], HALVES + 1))

    def step(vector: Floats) -> Floats:
        def part(n: int) -> Floats:
            rows = slice(cuts[n], cuts[n + 1] + 1)
            return _step((start[rows], users, signs), shared.weights[rows], scale * vector.ravel())

        return np.asarray(scale * sum(spread(part, range(HALVES))))

    with blas_threads(1):
        first = np.random.default_rng(0).standard_normal(size)
        operator = LinearOperator((size, size), step, dtype=float)
        values, vectors = eigsh(operator, min(DIRECTIONS, size - 1), which="LA", v0=first, tol=1e-3)
    return 1 / (1 - values), np.ascontiguousarray(vectors)


def _parts(matrix: sp.csr_array | sp.csc_array) -> Signs:
    return (
        matrix.indptr.view(f"u{matrix.indptr.itemsize}"),
        matrix.indices.view(f"u{matrix.indices.itemsize}"),
        matrix.data,
    )


@kernel
def _step(holders: Signs, weights: Floats, vector: Floats) -> Floats:
    """A @ vector, for some of the preferences."""
    (start, users, signs), out = holders, np.zeros(len(vector))
    for pair in range(len(start) - 1):
        total = 0.0
        for edge in range(start[pair], start[pair + 1]):
            total += signs[edge] * vector[users[edge]]
        for edge in range(start[pair], start[pair + 1]):
            out[users[edge]] += weights[pair] * (signs[edge] * total - vector[users[edge]])
    return out


@kernel
def _costs(holders: Signs, size: int) -> Floats:
    """How many edges a step from each user takes."""
    (start, users, _), costs = holders, np.ones(size)
    for pair in range(len(start) - 1):
        for edge in range(start[pair], start[pair + 1]):
            costs[users[edge]] += start[pair + 1] - start[pair]
    return costs


@kernel
def _walk(
    held: Signs, holders: Signs, weights: Floats, scale: Floats, costs: Floats, budget: float, slots: Ints, out: Floats
) -> None:
    """Add up in `out` the signed and unsigned walk that arrives at each user. What has arrived is passed on in rounds,
    from those who have the most for what their step costs, with a threshold that falls until the budget is spent.
    """
    passed = np.empty((len(scale), 2))
    for row in range(len(slots)):
        arrived, first = out[row], slots[row]
        passed[:] = 0
        arrived[first] = 1 / scale[first]
        left, threshold = budget + costs[first], 0.9 * arrived[first, 1] / costs[first]
        for _ in range(ROUNDS):
            for user in range(len(scale)):
                if arrived[user, 1] - passed[user, 1] <= threshold * costs[user] or costs[user] > left:
                    continue
                signed = (arrived[user, 0] - passed[user, 0]) * scale[user] ** 2
                unsigned = (arrived[user, 1] - passed[user, 1]) * scale[user] ** 2
                passed[user, 0], passed[user, 1], left = arrived[user, 0], arrived[user, 1], left - costs[user]
                for own in range(held[0][user], held[0][user + 1]):
                    pair = held[1][own]
                    one, other = weights[pair] * held[2][own] * signed, weights[pair] * unsigned
                    for edge in range(holders[0][pair], holders[0][pair + 1]):
                        arrived[holders[1][edge], 0] += one * holders[2][edge]
                        arrived[holders[1][edge], 1] += other
                arrived[user, 0], arrived[user, 1] = passed[user, 0], passed[user, 1]  # what came back is in `own`
            if left < 0.02 * budget:
                break
            threshold /= 4
