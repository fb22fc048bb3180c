"""Parts of a product of sparse matrices that would be too full to hold whole."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from .parallel import Floats, Ints, Mask, kernel

Parts = tuple[NDArray[Any], Ints, Floats]  # a CSR matrix's row starts, columns and values


def single(matrix: Any) -> sp.csr_array:
    """The matrix in the types that the kernels take, so that no call has to convert it."""
    matrix = sp.csr_array(matrix)
    return sp.csr_array(_parts(matrix)[::-1], shape=matrix.shape)


def scaled(matrix: sp.csr_array, rows: Floats | None = None, columns: Floats | None = None) -> sp.csr_array:
    """Each cell times the factor of its row and that of its column."""
    start, indices, values = _parts(matrix)
    if rows is not None:
        values = values * np.repeat(rows.astype(np.float32), np.diff(start))
    if columns is not None:
        values = values * columns[indices].astype(np.float32)
    return sp.csr_array((values, indices, start), shape=matrix.shape)


def rows_of(matrix: sp.csr_array) -> Ints:
    """The row of each stored cell."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def starts(groups: Ints, count: int) -> Ints:
    """Where each of `count` groups starts once the rows are sorted by group, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(np.bincount(groups, minlength=count))]).astype(np.int64)


def places(users: Ints) -> Ints:
    """The place of each row in its user's list, from 0."""
    rows = np.arange(len(users))
    return rows - np.maximum.accumulate(np.where(np.diff(users, prepend=-1) != 0, rows, 0))


def positions(members: Ints, size: int) -> Ints:
    """Where each of `size` things is among `members`. One that is not there comes after the last."""
    found = np.full(size, len(members))
    found[members] = np.arange(len(members))
    return found


def in_order(rows: Ints, columns: Ints, values: Floats, shape: tuple[int, int]) -> sp.csr_array:
    """A matrix that keeps the given order of each row's cells, which SciPy's own constructor would sort."""
    order = np.argsort(rows, kind="stable")
    return sp.csr_array((values[order], columns[order], starts(rows, shape[0])), shape=shape)


def strongest(
    left: sp.csr_array, right: sp.csr_array, k: int, skip: sp.csr_array, barred: Mask | None = None
) -> sp.csr_array:
    """The k highest positive values in each row of left @ right, but for the cells of `skip` and `barred` columns."""
    rows, width = left.shape[0], right.shape[1]
    start, barred = np.zeros(rows + 1, np.int32), np.zeros(width, bool) if barred is None else barred
    columns, values = np.empty(rows * min(k, width), np.int32), np.empty(rows * min(k, width), np.float32)
    _strongest(_parts(left), _parts(right), k, _parts(skip), barred, (start, columns, values))
    return sp.csr_array((values[: start[-1]], columns[: start[-1]], start), shape=(rows, width))


def product_at(left: sp.csr_array, right: sp.csr_array, cells: sp.csr_array) -> Floats:
    """The value of left @ right at each stored cell of `cells`."""
    values = np.zeros(cells.nnz, np.float32)
    if left.nnz:
        _product_at(_parts(left), _parts(right), _parts(cells), np.zeros(right.shape[1], np.float32), values)
    return values


def fans_among(people: sp.csr_array, likes: sp.csr_array, users: Ints, items: Ints) -> Ints:
    """For each user and item, how many of those with a positive value in the user's row of `people` like it.

    `likes` holds 1 for a like.
    """
    first = np.flatnonzero(np.diff(users, prepend=-1))
    cells = sp.csr_array((np.ones(len(items)), items, np.append(first, len(items))), shape=(len(first), likes.shape[1]))
    return product_at(sp.csr_array(people[users[first]] > 0), likes, cells).astype(int)


def _parts(matrix: sp.csr_array) -> Parts:
    start, columns = (part.astype(np.int32, copy=False) for part in (matrix.indptr, matrix.indices))
    return start, columns, matrix.data.astype(np.float32, copy=False)


@kernel
def _strongest(left: Parts, right: Parts, k: int, skip: Parts, barred: Mask, out: Parts) -> None:
    width, (start, columns, values) = len(barred), out
    sums = np.zeros(width, np.float32)
    touched, found, counts = np.empty(width + 1, np.uint32), np.empty(width + 1, np.float32), np.empty(256, np.int64)
    bits, end = found.view(np.uint32), 0
    for row in range(len(start) - 1):
        # Find the columns that are added to by the shorter way: all of them, or each as it leaves 0.
        size, terms = np.uint64(0), 0
        for via in left[1][left[0][row] : left[0][row + 1]]:
            terms += right[0][via + 1] - right[0][via]
        if terms > width:
            _add_row(left, right, row, sums)
            size = np.uint64(width)
            for n in range(width):
                touched[n] = n
        else:
            for cell in range(left[0][row], left[0][row + 1]):
                via, weight = left[1][cell], left[2][cell]
                for other in range(np.uint64(right[0][via]), np.uint64(right[0][via + 1])):
                    column = touched[size] = np.uint32(right[1][other])
                    size += np.uint64(sums[column] == 0)
                    sums[column] += weight * right[2][other]
        for cell in range(skip[0][row], skip[0][row + 1]):
            sums[skip[1][cell]] = 0
        left_over = 0
        for n in range(size):
            column = touched[n]
            touched[left_over], found[left_over] = column, sums[column]
            left_over += (sums[column] > 0) & (not barred[column])
            sums[column] = 0

        # Positive floats are in the order of their bits. Byte by byte, take those above the k-th, and keep its equals.
        wanted = k
        for shift in range(23, -2, -8):
            if left_over <= wanted:
                break
            counts[:] = 0
            for n in range(left_over):
                counts[bits[n] >> max(shift, 0) & 255] += 1
            byte, equal = 255, 0
            while counts[byte] < wanted:
                wanted, byte = wanted - counts[byte], byte - 1
            for n in range(left_over):
                own = bits[n] >> max(shift, 0) & 255
                if own > byte:
                    columns[end], values[end], end = touched[n], found[n], end + 1
                touched[equal], found[equal] = touched[n], found[n]
                equal += own == byte
            left_over = equal
        for n in range(min(left_over, wanted)):
            columns[end], values[end], end = touched[n], found[n], end + 1
        start[row + 1] = end


@kernel
def _product_at(left: Parts, right: Parts, cells: Parts, sums: Floats, values: Floats) -> None:
    for row in range(len(cells[0]) - 1):
        for cell in range(cells[0][row], cells[0][row + 1]):
            sums[cells[1][cell]] = 0
        _add_row(left, right, row, sums)
        for cell in range(cells[0][row], cells[0][row + 1]):
            values[cell] = sums[cells[1][cell]]


@kernel
def _add_row(left: Parts, right: Parts, row: int, sums: Floats) -> None:
    """Add one row of left @ right to `sums`."""
    for cell in range(left[0][row], left[0][row + 1]):
        via, weight = left[1][cell], left[2][cell]
        for other in range(np.uint64(right[0][via]), np.uint64(right[0][via + 1])):
            sums[np.uint32(right[1][other])] += weight * right[2][other]
