"""How work reaches every core: compiled kernels that release the GIL, called on blocks from threads."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R")

THREADS: int = numba.config.NUMBA_NUM_THREADS  # the cores that this process may use, unless that variable is set
BLOCK_CELLS = 1 << 19  # 4 MB of floats, which stays in the cache between the steps that pass over a block


def kernel(function: F) -> F:
    """Compile a function on first use, and keep the machine code on disk.

    Sums may be reordered so that they vectorise; NaN and infinity keep their meaning. The cache notices
    edits to the kernel's own file only: after changing a kernel that another file calls, delete `__pycache__`.
    """
    options = {"nogil": True, "cache": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}
    return cast(F, numba.njit(function, no_cfunc_wrapper=True, **options))


def spread(function: Callable[[T], R], parts: Iterable[T]) -> Iterator[R]:
    """`map`, on threads."""
    with ThreadPoolExecutor(THREADS) as pool:
        yield from pool.map(function, parts)


def blocks(rows: Ints, width: int) -> list[Ints]:
    """Cut rows into at least one block, each small enough to hold as a dense array this wide."""
    size = max(1, min(BLOCK_CELLS // max(width, 1), -(-len(rows) // (4 * THREADS))))
    return [rows[start : start + size] for start in range(0, len(rows) or 1, size)]
