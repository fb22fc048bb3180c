"""How work reaches every core: compiled kernels that release the GIL, called on blocks from threads."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from itertools import pairwise
from typing import Any, cast

import numba
import numpy as np
import psutil
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from signrec.graph import SignrecError

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


THREADS: int = numba.config.NUMBA_NUM_THREADS  # the cores that this process may use, unless that variable is set
PARALLEL_FROM = 20_000  # operations on a row; for fewer, threads cost more than they save
BLOCK_CELLS = 1 << 19  # 4 MB of floats, which stays in the cache between the steps that pass over a block
_OPTIONS = {
    **dict.fromkeys(["nogil", "cache", "no_cfunc_wrapper"], True),
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
}


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function on first use, and keep the machine code on disk.

    Sums may be reordered so that they vectorise; NaN and infinity keep their meaning. The cache notices
    edits to the kernel's own file only: after changing a kernel that another file calls, delete `__pycache__`.
    """
    return cast(F, numba.njit(function, **_OPTIONS))


def bare_kernel[F: Callable[..., Any]](function: F) -> F:
    """A kernel that makes no array, and so need not count references to them at every call that it makes."""
    return cast(F, numba.njit(function, _nrt=False, forceinline=True, **_OPTIONS))


def spread[T, R](function: Callable[[T], R], parts: Iterable[T]) -> Iterator[R]:
    """`map`, on threads."""
    if THREADS == 1 or len(parts := list(parts)) == 1:
        yield from map(function, parts)
        return
    with ThreadPoolExecutor(THREADS) as pool:
        yield from pool.map(function, parts)


def in_parts(work: Callable[[int, int], object], size: int, cost: int) -> None:
    """Call `work(start, end)` on ranges that cover `size` rows: on threads, if `cost` row operations repay them."""
    if cost < PARALLEL_FROM:
        work(0, size)
    else:
        list(spread(lambda ends: work(*ends), pairwise(np.linspace(0, size, 4 * THREADS + 1).astype(int).tolist())))


def blas_threads(count: int) -> AbstractContextManager[object]:
    """Limit the threads of the linear algebra libraries, whose idle ones spin and would starve ours."""
    return cast(AbstractContextManager[object], _libraries().limit(limits=count, user_api="blas"))


@cache
def _libraries() -> Any:
    return ThreadpoolController()


def require_memory(needed: int, job: str) -> None:
    """Refuse at once what would end in the process being killed."""
    if needed > (free := psutil.virtual_memory().available):
        raise SignrecError(
            f"{job} needs {needed / 1e9:.1f} GB, and {free / 1e9:.1f} GB is free. "
            "Use a machine with more memory, or the model ltrw."
        )


def joined(parts: list[tuple[Ints, Ints, Floats]]) -> tuple[Ints, Ints, Floats]:
    """Put together the rows, columns and values that several blocks gave."""
    rows, columns, values = map(np.concatenate, zip(*parts, strict=True))
    return rows, columns, values


def blocks(rows: Ints, width: int) -> list[Ints]:
    """Cut rows into at least one block, each small enough to hold as a dense array this wide."""
    size = max(1, min(BLOCK_CELLS // max(width, 1), -(-len(rows) // (4 * THREADS))))
    return [rows[start : start + size] for start in range(0, len(rows) or 1, size)]
