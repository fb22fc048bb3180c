"""Linear algebra for training, on every core. Each row is one thread's work, so no digit depends on their number."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from .parallel import Floats, Ints, in_parts, kernel
from .products import rows_of


@dataclass(frozen=True)
class Sparse:
    """A sparse matrix whose cells stay and whose values change, to multiply by as it is or transposed."""

    shape: tuple[int, int]
    start: Ints  # of each row's cells
    rows: Ints
    columns: Ints
    values: Floats
    by_column: Ints  # the cells in order of column
    column_start: Ints
    column_rows: Ints  # rows[by_column]

    @classmethod
    def of(cls, matrix: sp.csr_array) -> Self:
        start, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)
        turned = sp.csr_array((np.arange(len(columns)), columns, start), matrix.shape).tocsc()
        ordered = turned.data, turned.indptr.astype(np.int64), turned.indices.astype(np.int64)
        return cls(matrix.shape, start, rows_of(matrix), columns, matrix.data, *ordered)

    def times(self, dense: Floats, values: Floats | None = None, out: Floats | None = None) -> Floats:
        """self @ dense, with other `values` in the cells if they are given, and added to `out` if that is."""
        return _product(self.start, self.columns, self.values if values is None else values, dense, out)

    def transposed_times(self, dense: Floats, values: Floats | None = None, out: Floats | None = None) -> Floats:
        values = (self.values if values is None else values)[self.by_column]
        return _product(self.column_start, self.column_rows, values, dense, out)

    def dots(self, left: Floats, right: Floats) -> Floats:
        """left @ rightᵀ, in the matrix's own cells only."""
        return dots(left, self.rows, right, self.columns)

    def row_sizes(self) -> Ints:
        """For each cell, the number of cells in its row."""
        return np.diff(self.start)[self.rows]


def dots(left: Floats, rows: Ints, right: Floats, columns: Ints) -> Floats:
    """left[rows[n]] · right[columns[n]] for each n."""
    out = np.zeros(len(rows), left.dtype)
    if left.shape[1]:
        in_parts(lambda a, b: _dots(left, rows[a:b], right, columns[a:b], out[a:b]), len(rows), len(rows))
    return out


@kernel
def _dots(left: Floats, rows: Ints, right: Floats, columns: Ints, out: Floats) -> None:
    for n in range(len(rows)):
        total = out[n]
        for f in range(left.shape[1]):
            total += left[rows[n], f] * right[columns[n], f]
        out[n] = total


def _product(start: Ints, columns: Ints, values: Floats, dense: Floats, out: Floats | None) -> Floats:
    total = np.zeros((len(start) - 1, dense.shape[1]), dense.dtype) if out is None else out
    values = values.astype(dense.dtype, copy=False)
    in_parts(lambda a, b: _add_product(start[a : b + 1], columns, values, dense, total[a:b]), len(total), len(values))
    return total


@kernel
def _add_product(start: Ints, columns: Ints, values: Floats, dense: Floats, out: Floats) -> None:
    for row in range(len(out)):
        for cell in range(start[row], start[row + 1]):
            value, column = values[cell], columns[cell]
            for f in range(out.shape[1]):
                out[row, f] += value * dense[column, f]


@dataclass(frozen=True)
class Parameter:
    """A matrix that is learned, with AdaGrad's record for each row: the more a row has moved, the smaller its steps.

    One fixed step for all cannot work: a row's gradient is a sum over its ratings or links, from one to thousands.
    """

    values: Floats
    squares: Floats

    @classmethod
    def of(cls, values: Floats) -> Self:
        return cls(values, np.full(len(values), 1, values.dtype))

    def descend(self, gradient: Floats, rate: float, weight: float = 1) -> None:
        """Take a step against weight × gradient."""
        values, squares, size = self.values, self.squares, len(self.values)
        in_parts(lambda a, b: _descend(values[a:b], squares[a:b], gradient[a:b], rate, float(weight)), size, size)


@kernel
def _descend(values: Floats, squares: Floats, gradient: Floats, rate: float, weight: float) -> None:
    for row in range(len(values)):
        length = np.float32(0)
        for f in range(values.shape[1]):
            length += gradient[row, f] * gradient[row, f]
        squares[row] += weight * weight * length
        step = np.float32(rate * weight / np.sqrt(squares[row]))
        for f in range(values.shape[1]):
            values[row, f] -= step * gradient[row, f]
