"""The highest few of each row of a dense block."""

import numpy as np

from .parallel import Floats, Ints, bare_kernel

RUN = 64  # cells that one vectorised test passes over when none of them can enter


def top(values: Floats, ties: Floats, k: int) -> tuple[Ints, Ints, Ints]:
    """Return the row, column and rank (from 1) of the k highest values of each row, best first.

    Equal values go by the higher of `ties`, which broadcasts against `values`, and then by the lower column.
    NaN marks a cell that is never taken, so a row may give fewer than k.
    """
    columns = np.full((len(values), min(k, values.shape[1])), -1)
    if columns.size:
        _select(np.ascontiguousarray(values), np.broadcast_to(ties, values.shape), columns)
    rows, places = np.nonzero(columns >= 0)
    return rows, columns[rows, places], places + 1


@bare_kernel
def _select(values: Floats, ties: Floats, columns: Ints) -> None:
    """Keep each row's best columns in a heap with the worst on top, then sort the heap in place."""
    for row in range(len(values)):
        value, tie, heap = values[row], ties[row], columns[row]
        size = column = 0
        while size < len(heap) and column < len(value):
            if not np.isnan(value[column]):
                heap[size] = column
                size += 1
            column += 1
        for slot in range(size // 2 - 1, -1, -1):
            _sink(value, tie, heap, size, slot, heap[slot])
        for start in range(column, len(value), RUN):
            run, lowest, entering = value[start : start + RUN], value[heap[0]], False
            for cell in range(len(run)):
                entering |= run[cell] >= lowest
            for later in range(start, start + entering * len(run)):
                if value[later] >= value[heap[0]] and _worse(value, tie, heap[0], later):
                    _sink(value, tie, heap, size, np.int64(0), later)
        for end in range(size - 1, 0, -1):
            moved, heap[end] = heap[end], heap[0]
            _sink(value, tie, heap, end, np.int64(0), moved)


@bare_kernel
def _sink(value: Floats, tie: Floats, heap: Ints, size: int, slot: int | np.int64, column: int) -> None:
    while 2 * slot + 1 < size:
        child = 2 * slot + 1
        if child + 1 < size and _worse(value, tie, heap[child + 1], heap[child]):
            child += 1
        if not _worse(value, tie, heap[child], column):
            break
        heap[slot], slot = heap[child], child
    heap[slot] = column


@bare_kernel
def _worse(value: Floats, tie: Floats, a: int, b: int) -> bool:
    if value[a] != value[b]:
        return bool(value[a] < value[b])
    return bool(tie[a] < tie[b]) if tie[a] != tie[b] else a > b
