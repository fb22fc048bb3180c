"""What each source says about some users and every item. None of it is computed until it is asked for."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import scipy.sparse as sp

from ..linear import dots
from ..parallel import Floats, Ints, Mask
from ..products import in_order, product_at, rows_of, strongest
from ..top import top


class Source(Protocol):
    def best(self, k: int, skip: sp.csr_array, barred: Mask) -> sp.csr_array:
        """Up to k cells for each user: those of the highest items, but for `skip` and `barred`."""

    def at(self, cells: sp.csr_array) -> Floats:
        """The value of each stored cell."""


@dataclass(frozen=True)
class Votes:
    """Some people's weights, times what those people like."""

    people: sp.csr_array
    likes: sp.csr_array

    def best(self, k: int, skip: sp.csr_array, barred: Mask) -> sp.csr_array:
        return strongest(self.people, self.likes, k, skip, barred)

    def at(self, cells: sp.csr_array) -> Floats:
        return product_at(self.people, self.likes, cells)


@dataclass(frozen=True)
class Vectors:
    """users[u] · items[place[i]]. Only the items of `head`, which have the first places, are searched."""

    users: Floats
    items: Floats
    head: Ints
    place: Ints

    def best(self, k: int, skip: sp.csr_array, barred: Mask) -> sp.csr_array:
        return _highest(self.users @ self.items[: len(self.head)].T, self.head, self.place, k, skip, barred)

    def at(self, cells: sp.csr_array) -> Floats:
        return dots(self.users, rows_of(cells), self.items, self.place[cells.indices])


@dataclass(frozen=True)
class Table:
    """values[u, place[i]] for the items of `head`, and 0 for the rest."""

    values: Floats
    head: Ints
    place: Ints

    def best(self, k: int, skip: sp.csr_array, barred: Mask) -> sp.csr_array:
        return _highest(self.values.copy(), self.head, self.place, k, skip, barred)

    def at(self, cells: sp.csr_array) -> Floats:
        values, columns = np.zeros(cells.nnz, np.float32), self.place[cells.indices]
        there = columns < len(self.head)
        values[there] = self.values[rows_of(cells)[there], columns[there]]
        return values


def _highest(values: Floats, head: Ints, place: Ints, k: int, skip: sp.csr_array, barred: Mask) -> sp.csr_array:
    rows, columns = rows_of(skip), place[skip.indices]
    values[rows[columns < len(head)], columns[columns < len(head)]] = values[:, barred[head]] = np.nan
    rows, columns, _ = top(values, np.zeros(len(head)), k)
    return in_order(rows, head[columns], np.ones(len(rows), np.float32), skip.shape)
