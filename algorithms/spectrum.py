"""The leading singular vectors of a sparse matrix, roughly and quickly."""

import numpy as np
import scipy.sparse as sp

from .linear import Sparse
from .parallel import Floats

ITERATIONS = 3


def subspace(matrix: Sparse, noise: Floats) -> Floats:
    """An orthonormal basis near the leading left singular vectors, by iteration from `noise` (rows by k)."""
    basis = noise
    for _ in range(ITERATIONS):
        basis = _orthonormal(matrix.times(matrix.transposed_times(basis)))
    return basis


def singular(matrix: sp.csr_array, k: int, seed: int) -> tuple[Floats, Floats, Floats]:
    """Left vectors, values and right vectors, largest first. Past the matrix's rank they are zeros."""
    sparse = Sparse.of(matrix.astype(np.float32))
    left = subspace(sparse, np.random.default_rng(seed).standard_normal((matrix.shape[0], k), np.float32))
    right = sparse.transposed_times(left)
    squares, axes = np.linalg.eigh((right.T @ right).astype(float))
    values, axes = np.sqrt(squares[::-1].clip(0)).astype(np.float32), axes[:, ::-1].astype(np.float32)
    return left @ axes, values, right @ axes / values.clip(1e-6)


def _orthonormal(vectors: Floats) -> Floats:
    """A basis of the columns' span, with zero columns where the data has fewer dimensions."""
    values, axes = np.linalg.eigh((vectors.T @ vectors).astype(float))
    kept = values > 1e-6 * values.max()
    return np.asarray(vectors @ (axes * kept / np.sqrt(np.where(kept, values, 1))).astype(np.float32))
