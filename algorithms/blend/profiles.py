"""Each user as a row of what they know and whom they are tied to, in the forms that the sources compare."""

from functools import cached_property

import numpy as np
import scipy.sparse as sp

from ..facts import Facts
from ..parallel import Floats
from ..products import scaled, single, strongest

KNOWN = 0.3  # of a like: to have rated or compared an item at all shows interest in it
MOST_ITEMS = 1500  # of one user, the best known, that stand for them
MOST_HOLDERS = 2500  # of one item or tie, through whom a walk goes on; this keeps the work linear in the edges


class Profiles:
    """Rows are the users of `facts`. Columns are the crowd's items, or the crowd's people."""

    def __init__(self, facts: Facts, crowd: Profiles | None = None) -> None:
        self.facts, self._crowd = facts, crowd
        self.known, self.likes = facts.known, facts.likes
        if facts.sizes.max(initial=0) > MOST_ITEMS:
            self.known = capped(scaled(facts.known, columns=facts.crowd.holders + 1.0), MOST_ITEMS).sign()
            self.likes = single(facts.likes.multiply(self.known))
        self.interest = single(KNOWN * self.known + (1 - KNOWN) * self.likes)

        # Links count by their weight, whatever its unit, but no one link drowns the rest.
        links = facts.links.copy()
        self.unit: float = crowd.unit if crowd else float(np.median(abs(links.data))) if links.nnz else np.nan
        links.data = np.sign(links.data) * np.nan_to_num(abs(links.data) / self.unit, nan=1).clip(0.1, 10) ** 0.5
        #: Among the users of `facts` themselves, so that a new friend counts at once
        self.trust, self.distrust = single(links.maximum(0)), single((-links).maximum(0))

        self.own = single(facts.to_crowd(sp.csr_array(sp.eye_array(len(facts.among)))))
        self.trusted = single(facts.to_crowd(self.trust))
        self.followers = single(facts.to_crowd(sp.csr_array(self.trust.T)))
        self.ties = self.trusted.maximum(self.followers)

    @property
    def crowd(self) -> Profiles:
        return self._crowd or self

    @cached_property
    def columns(self) -> sp.csr_array:
        """Items, then the people whom the user trusts, then those who trust the user: what ALS and EASE learn from."""
        trusted = self.trusted + self._own_if(self.followers)
        return single(sp.hstack([self.interest, 0.4 * trusted, 0.2 * self.followers], "csr"))

    @cached_property
    def circle(self) -> sp.csr_array:
        """The user's ties in either direction, and the user among them, so that two friends overlap."""
        return single(self.ties + self._own_if(self.ties))

    @cached_property
    def everything(self) -> sp.csr_array:
        return single(sp.hstack([self.interest, 0.5 * self.circle], "csr"))

    @cached_property
    def verdicts(self) -> sp.csr_array:
        """Above zero for a like, and below for a dislike."""
        return single(2 * self.likes.sign() - self.known)

    def _own_if(self, people: sp.csr_array) -> sp.csr_array:
        return single(sp.diags_array((np.diff(people.indptr) > 0).astype(float)) @ self.own)


class Cosine:
    """Finds the people whose rows are most like a user's. A column that many share counts for less."""

    def __init__(self, crowd: sp.csr_array, damping: float) -> None:
        self._weights = abs(crowd).sum(axis=0).clip(1) ** -damping
        self.by_column = capped(self.unit(crowd).T)

    def unit(self, rows: sp.csr_array) -> sp.csr_array:
        rows = scaled(rows, columns=self._weights)
        return scaled(rows, rows.power(2).sum(axis=1).clip(1e-12) ** -0.5)

    def nearest(self, rows: sp.csr_array, k: int, skip: sp.csr_array) -> sp.csr_array:
        return strongest(self.unit(rows), self.by_column, k, skip)


def per_row(matrix: sp.csr_array, power: float = 1.0) -> sp.csr_array:
    """Each row over a power of its sum."""
    return scaled(matrix, sizes(matrix).clip(1) ** -power)


def sizes(matrix: sp.csr_array) -> Floats:
    return np.asarray(matrix.sum(axis=1))


def capped(rows: sp.sparray, most: int = MOST_HOLDERS) -> sp.csr_array:
    """Keep only the largest values of each overfull row."""
    matrix = single(rows).copy()
    for row in np.flatnonzero(np.diff(matrix.indptr) > most):
        values = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        values[np.argsort(-abs(values), kind="stable")[most:]] = 0
    matrix.eliminate_zeros()
    return matrix
