"""Alternating least squares (Hu, Koren and Volinsky, 2008), with links as further columns."""

import warnings
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from signrec.graph import SignrecError
from signrec.graph.saved import Arrays

from ..parallel import PARALLEL_FROM, THREADS, Floats, Ints
from ..products import positions, scaled, single
from ..spectrum import singular
from .profiles import Profiles, per_row

MOST_ITEMS, MOST_PEOPLE = 25_000, 16_000  # the columns that get a vector: the fullest ones
ITERATIONS = 9


def fullest(crowd: Profiles, items: int, people: int) -> Ints:
    """The fullest of `crowd.columns`: so many of its items, then so many of its people."""
    counts, split = np.bincount(crowd.columns.indices, minlength=crowd.columns.shape[1]), crowd.interest.shape[1]
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return np.concatenate([order[order < split][:items], order[order >= split][:people]])


def learn_als(crowd: Profiles, seed: int) -> Arrays:
    try:
        with warnings.catch_warnings(action="ignore"):  # about a graphics card that it need not use
            from implicit.cpu.als import AlternatingLeastSquares
    except ImportError as error:
        raise SignrecError(f"Blend cannot load implicit: {error}. On a minimal Linux, install libgomp1.") from error

    columns = fullest(crowd, MOST_ITEMS, MOST_PEOPLE)
    rows, items = crowd.columns[:, columns], columns[columns < crowd.interest.shape[1]]
    # The sparser the data, the more each entry must weigh against the empty cells. Busy users and items weigh less.
    density = crowd.facts.holders[items].sum() / (np.count_nonzero(crowd.facts.sizes) * len(items) or 1)
    weights = rows.sum(axis=0).clip(1) ** -0.2
    weights *= np.clip(0.9 / max(density, 1e-9) ** 0.5, 8, 100) * rows.sum() / (_extra(rows, weights).sum() or 1)
    confidence = sp.csr_array(_extra(rows, weights) + rows.sign())

    # The ridge removes the directions whose singular value is below it, so the spectrum says what it should be.
    users, values, vectors = singular(confidence, 64 * int(np.clip(len(columns) // 12_000 + 1, 1, 3)), seed)
    ridge = float(values[min(31, min(rows.shape) // 4)]) * (0.48 + 0.25 * min(1, 15_000 / max(rows.nnz, 1))) + 0.1
    if rows.nnz:
        lengths, threads = np.sqrt(values / confidence.data.mean()), THREADS if rows.nnz > 5 * PARALLEL_FROM else 1
        model = AlternatingLeastSquares(len(values), ridge, iterations=ITERATIONS, num_threads=threads)
        model.user_factors, model.item_factors = users * lengths, vectors * lengths
        model.fit(sp.csr_matrix(single(confidence)), show_progress=False)
        users, vectors = model.user_factors, model.item_factors
    return {"users": users, "vectors": vectors, "columns": columns, "weights": weights, "ridge": np.array(ridge)}


def _extra(rows: sp.csr_array, weights: Floats) -> sp.csr_array:
    """How much more each entry weighs than an empty cell."""
    return scaled(per_row(rows, 0.35), columns=weights)


class ALS:
    def __init__(self, learned: Arrays, items: int) -> None:
        self.users, self._vectors, self._columns = learned["users"], learned["vectors"], learned["columns"]
        self._weights, self._ridge = learned["weights"], float(learned["ridge"])
        #: The items that have a vector. For the others, `place` points to a last row of zeros
        self.head: Ints = self._columns[self._columns < items]
        self.place = positions(self.head, items)
        self.items = np.vstack([self._vectors[: len(self.head)], np.zeros((1, self._vectors.shape[1]), np.float32)])
        self.directions = unit(self.items)

    def of(self, profiles: Profiles, users: Ints) -> Floats:
        """These users' vectors. That of someone who has changed is one more least-squares step."""
        facts = profiles.facts
        same = (facts.same_taste & facts.same_links)[users]
        vectors = np.empty((len(users), self.users.shape[1]), np.float32)
        vectors[same] = self.users[facts.among[users[same]]]
        for n in np.flatnonzero(~same):
            row = _extra(profiles.columns[[users[n]]][:, self._columns], self._weights)
            known, extra = self._vectors[row.indices], row.data
            vectors[n] = np.linalg.solve(self._gram + (known.T * extra) @ known, (1 + extra) @ known)
        return vectors

    @cached_property
    def _gram(self) -> Floats:
        return np.asarray(self._vectors.T @ self._vectors + self._ridge * np.eye(self._vectors.shape[1]))


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.sqrt(np.einsum("nf,nf->n", vectors, vectors)).clip(1e-9)[:, None])
