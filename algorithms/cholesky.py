"""The inverse of a large dense matrix, in place."""

import ctypes

import scipy.linalg.cython_lapack  # noqa: F401 (loaded now, so that `blas_threads` finds its library)
from numba.extending import get_cython_function_address

from signrec.graph import SignrecError

from .parallel import THREADS, Floats, blas_threads

ONE_THREAD = 4000  # rows, up to which no digit of an inverse depends on the threads: Blend learns from them
_LAPACK_ROUTINE = ctypes.CFUNCTYPE(None, ctypes.c_char_p, *[ctypes.c_void_p] * 4)


def invert(matrix: Floats, triangle: bytes) -> None:
    """Invert a positive definite matrix, in Fortran order, in place. Only the triangle b"L" or b"U" is touched.

    SciPy's own wrappers hold the GIL throughout, which for minutes would keep the writer's claim from being renewed.
    """
    size, failed = ctypes.c_int(len(matrix)), ctypes.c_int()
    for name in ("dpotrf", "dpotri"):
        routine = _LAPACK_ROUTINE(get_cython_function_address("scipy.linalg.cython_lapack", name))
        with blas_threads(THREADS if len(matrix) > ONE_THREAD else 1):
            routine(triangle, ctypes.byref(size), matrix.ctypes.data, ctypes.byref(size), ctypes.byref(failed))
        if failed.value:
            raise SignrecError("A matrix is too near singular to invert. With SibRank, set a lower damping.")
