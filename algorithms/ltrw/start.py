"""Where training starts: the leading singular vectors of who knows what and who links to whom.

From random values, the structure of sparse data takes dozens of epochs to appear.
"""

import numpy as np
import scipy.sparse as sp

from ..parallel import Floats
from .linear import Sparse

ITERATIONS = 3


def spectral(user_items: sp.csr_array, links: sp.csr_array, noise: Floats) -> tuple[Floats, Floats]:
    """Return user and item vectors whose typical length is 1, by subspace iteration from `noise` (users by k)."""
    # Someone who is linked to also links to themself, which sets them beside their followers and against their foes.
    people = links + sp.diags_array((abs(links).sum(axis=0) > 0).astype(float))
    matrix = Sparse.of(sp.hstack([_damped(user_items), _damped(sp.csr_array(people))], "csr", np.float32))
    users = noise
    for _ in range(ITERATIONS):
        users = _orthonormal(matrix.times(matrix.transposed_times(users)))
    columns = matrix.transposed_times(users)
    users, items = matrix.times(columns), columns[: user_items.shape[1]]
    return _unit(users, np.diff(user_items.indptr)), _unit(items, user_items.sign().sum(axis=0))


def _damped(matrix: sp.csr_array) -> sp.csr_array:
    """Keep the busiest users and the best-known items from taking every dimension."""
    rows, columns = (abs(matrix).sum(axis=axis).clip(1) for axis in (1, 0))
    return sp.csr_array(sp.diags_array(rows**-0.5) @ matrix @ sp.diags_array(columns**-0.25))


def _orthonormal(vectors: Floats) -> Floats:
    """A basis of the columns' span, with zero columns where the data has fewer dimensions."""
    values, axes = np.linalg.eigh((vectors.T @ vectors).astype(float))
    kept = values > 1e-6 * values.max()
    return np.asarray(vectors @ (axes * kept / np.sqrt(np.where(kept, values, 1))).astype(np.float32))


def _unit(vectors: Floats, counts: Floats) -> Floats:
    typical = np.sqrt(np.einsum("nf,nf->n", vectors, vectors) @ counts / max(counts.sum(), 1))
    return vectors / np.float32(typical or 1)
