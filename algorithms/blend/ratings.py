"""How someone will rate an item: Bayesian matrix factorisation, by variational inference.

A rating is a user's bias plus an item's, plus the product of their vectors. The prior of each is centred on a
regression on who rated what, which says much about taste while there are still few ratings to go by.
"""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from signrec.graph.saved import Arrays

from ..facts import Facts
from ..linear import Sparse, dots
from ..parallel import Floats, Ints
from ..products import scaled
from ..scorers import SCORE_DECIMALS
from ..spectrum import singular
from .profiles import per_row

FACTORS, ITERATIONS, FIXED_PRIOR_UNTIL = 8, 14, 4
MOST_CELLS = 20_000_000  # of everyone's covariances together
NOISE, PRIOR = 0.7, 0.2  # variances, as shares of that of all ratings
ENOUGH = 0.1  # of what people know must be graded, for grades to be the better guide


def learn_ratings(crowd: Facts, seed: int) -> Arrays:
    """Nothing, where there are too few ratings and choices, or where they are all alike."""
    grades, pattern = crowd.grades, _pattern(crowd)
    if np.count_nonzero(abs(grades.data) > 1e-9) <= ENOUGH * crowd.known.nnz:
        return {}

    # Sparse data cannot support many factors, and they would be most of the time.
    nodes = np.count_nonzero(crowd.sizes) + np.count_nonzero(crowd.holders)
    factors = int(np.clip(min(grades.nnz / nodes, (MOST_CELLS / nodes) ** 0.5 - 1), 2, FACTORS))
    axes = singular(pattern, 4 * FACTORS, seed)[2][:, : FACTORS + 1]
    axes = axes / _sizes(pattern @ axes)
    by_holders = (crowd.known.T @ (pattern @ axes)) / crowd.holders.clip(1)[:, None] ** 0.5
    about = [_about(pattern @ axes, crowd.sizes), _about(by_holders / _sizes(by_holders), crowd.holders)]
    sides = [Sparse.of(grades), Sparse.of(sp.csr_array(grades.T))]

    start = np.column_stack(
        [np.zeros(len(crowd.holders)), 0.3 * (about[1] - about[1].mean(axis=0))[:, 3 : 3 + factors]]
    )
    means = [start, start]
    doubts: list[Floats] = [np.zeros((len(start), factors + 1, factors + 1))] * 2
    priors, slopes = [PRIOR * np.eye(factors + 1)] * 2, [np.zeros((FACTORS + 3, factors + 1))] * 2
    for iteration in range(ITERATIONS):
        for own, other in ((0, 1), (1, 0)):
            centres = about[own] @ slopes[own]
            means[own], doubts[own] = _posterior(sides[own], means[other], doubts[other], centres, priors[own])
            counts = np.diff(sides[own].start)
            weighted = about[own].T * (weights := counts / (counts + 5))
            slopes[own] = np.linalg.solve(weighted @ about[own] + 10 * np.eye(FACTORS + 3), weighted @ means[own])
            if iteration >= FIXED_PRIOR_UNTIL:
                gaps = means[own] - about[own] @ slopes[own]
                scatter = (gaps.T * weights) @ gaps + np.tensordot(weights, doubts[own], 1)
                priors[own] = (scatter + 5 * PRIOR * np.eye(factors + 1)) / (weights.sum() + 5)
    learned = {"items": means[1], "doubts": doubts[1], "axes": axes, "slopes": slopes[0], "prior": priors[0]}
    return {name: values.astype(np.float32) for name, values in learned.items()}


def predict(learned: Arrays, facts: Facts, users: Ints, items: Ints) -> Floats:
    """The expected rating of each pair, on the data's own scale. The item -1 is an unknown one."""
    people, users = np.unique(users, return_inverse=True)
    centres = _about(_pattern(facts)[people] @ learned["axes"], facts.sizes[people]) @ learned["slopes"]
    grades = Sparse.of(facts.grades[people])
    vectors = np.vstack([learned["items"], np.zeros(learned["items"].shape[1])])
    means, _ = _posterior(grades, vectors[:-1], learned["doubts"].astype(float), centres, learned["prior"])
    products = dots(means[:, 1:].copy(), users, vectors[:, 1:].copy(), items % len(vectors))
    mean, deviation = facts.crowd.scale
    expected = mean + deviation * (means[users, 0] + vectors[items, 0] + products)
    return np.asarray(expected).round(SCORE_DECIMALS)


def _posterior(grades: Sparse, means: Floats, doubts: Floats, centres: Floats, prior: Floats) -> tuple[Floats, Floats]:
    """The mean and covariance of each row's bias and vector, given those of the columns."""
    size, ones = means.shape[1], replace(grades, values=np.ones(len(grades.values)))
    x = np.column_stack([np.ones(len(means)), means[:, 1:]])
    moments = x[:, :, None] * x[:, None]
    moments[:, 1:, 1:] += doubts[:, 1:, 1:]
    explained = x * means[:, :1]  # by the columns' biases
    explained[:, 1:] += doubts[:, 0, 1:]
    firmness = np.linalg.inv(prior)
    covariances = np.linalg.inv(ones.times(moments.reshape(len(x), size**2)).reshape(-1, size, size) / NOISE + firmness)
    pull = (grades.times(x) - ones.times(explained)) / NOISE + centres @ firmness
    return np.einsum("nab,nb->na", covariances, pull), covariances


def _pattern(facts: Facts) -> sp.csr_array:
    return scaled(per_row(facts.known, 0.5), columns=facts.crowd.holders.clip(1) ** -0.25)


def _sizes(columns: Floats) -> Floats:
    return np.asarray(np.sqrt((columns**2).mean(axis=0)).clip(1e-6))


def _about(positions: Floats, counts: Ints) -> Floats:
    return np.column_stack([np.ones(len(counts)), np.log1p(counts), positions])
