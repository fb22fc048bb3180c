"""Where training starts: the leading singular vectors of who knows what and who links to whom.

From random values, the structure of sparse data takes dozens of epochs to appear.
"""

import numpy as np
import scipy.sparse as sp

from ..linear import Sparse
from ..parallel import Floats
from ..spectrum import subspace


def spectral(user_items: sp.csr_array, links: sp.csr_array, noise: Floats) -> tuple[Floats, Floats]:
    """Return user and item vectors whose typical length is 1, by subspace iteration from `noise` (users by k)."""
    # Someone who is linked to also links to themself, which sets them beside their followers and against their foes.
    people = links + sp.diags_array((abs(links).sum(axis=0) > 0).astype(float))
    matrix = Sparse.of(sp.hstack([_damped(user_items), _damped(sp.csr_array(people))], "csr", np.float32))
    columns = matrix.transposed_times(subspace(matrix, noise))
    users, items = matrix.times(columns), columns[: user_items.shape[1]]
    return _unit(users, np.diff(user_items.indptr)), _unit(items, user_items.sign().sum(axis=0))


def _damped(matrix: sp.csr_array) -> sp.csr_array:
    """Keep the busiest users and the best-known items from taking every dimension."""
    rows, columns = (abs(matrix).sum(axis=axis).clip(1) for axis in (1, 0))
    return sp.csr_array(sp.diags_array(rows**-0.5) @ matrix @ sp.diags_array(columns**-0.25))


def _unit(vectors: Floats, counts: Floats) -> Floats:
    typical = np.sqrt(np.einsum("nf,nf->n", vectors, vectors) @ counts / max(counts.sum(), 1))
    return vectors / np.float32(typical or 1)
