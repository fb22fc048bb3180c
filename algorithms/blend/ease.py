"""EASE (Steck, 2019): each of the best-known items as a ridge regression on the others, and on links."""

import numpy as np

from signrec.graph.saved import Arrays

from ..cholesky import invert
from .als import fullest
from .profiles import Profiles, per_row

MOST_ITEMS, MOST_PEOPLE = 3000, 1000


def learn_ease(crowd: Profiles) -> Arrays:
    """`weights` is `columns` by the items among them, which come first."""
    columns = fullest(crowd, MOST_ITEMS, MOST_PEOPLE)
    items = np.count_nonzero(columns < crowd.interest.shape[1])
    rows = crowd.columns[:, columns]
    even = per_row(rows, 0.25)  # so that the busiest users do not speak for all
    gram = (even.T @ even).toarray(order="C").astype(float)
    if len(gram):
        gram *= rows.power(2).sum() / gram.trace()
        gram[np.diag_indices_from(gram)] += 40 * gram.diagonal().mean() ** 0.5
        invert(gram.T, b"L")
    upper = np.triu(gram.astype(np.float32), 1)
    weights = (upper[:, :items] + upper[:items].T) / -gram.diagonal()[:items].astype(np.float32)
    return {"weights": np.ascontiguousarray(weights), "columns": columns}
