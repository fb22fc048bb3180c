"""The papers' methods, word for word and with no thought of speed. The tuned code must agree with these."""

from itertools import combinations

import numpy as np
import scipy.sparse as sp


def preferences(graph):
    """SibRank's Algorithm 1: {(user, i, j): +1 if i is preferred to j, else -1} for i < j, by position."""
    signs = {}
    for user, rows in graph.edges["ratings"].dropna(subset="rating").groupby("user"):
        for (i, rating_i), (j, rating_j) in combinations(zip(rows["item"], rows["rating"], strict=True), 2):
            if rating_i != rating_j:
                signs[user, i, j] = 1 if rating_i > rating_j else -1
    for user, i, j, sign in graph.edges["choices"][["user", "first", "second", "sign"]].itertuples(index=False):
        signs[user, i, j] = sign
    return signs


def adjacency(signs, users):
    """Eq. 1: the signed matrix over the users, followed by the preference nodes."""
    nodes = {}
    rows = [user for user, _, _ in signs]
    columns = [users + nodes.setdefault((i, j), len(nodes)) for _, i, j in signs]
    matrix = sp.csr_array((list(signs.values()), (rows, columns)), shape=(users + len(nodes),) * 2, dtype=float)
    return matrix + matrix.T


def transitions(matrix):
    """Eq. 2 and 3: T⁺ and T⁻, transposed so that they multiply a column."""
    scaled = sp.csr_array(matrix @ sp.diags_array(1 / np.maximum(abs(matrix).sum(axis=0), 1)))
    return scaled.maximum(0), (-scaled).maximum(0)


def algorithm_2(positive, negative, user, damping=0.85, tolerance=1e-13):
    """SRank (Eq. 7) of every node from one user, with NaN where no walk arrives.

    The paper starts from random values. Starting from the user gives the same limit, and keeps an exact 0/0 there.
    """
    restart = np.zeros(positive.shape[0])
    restart[user] = 1
    plus, minus, change = restart, np.zeros_like(restart), 1
    while change > tolerance:
        new_plus = damping * (positive @ plus + negative @ minus) + (1 - damping) * restart
        new_minus = damping * (negative @ plus + positive @ minus)
        change = abs(new_plus - plus).sum() + abs(new_minus - minus).sum()
        plus, minus = new_plus, new_minus
    with np.errstate(invalid="ignore"):
        return (plus - minus) / (plus + minus)


def srank(signs, users, damping=0.85):
    """Users by users, with NaN on the diagonal and for anyone unreachable."""
    walk = transitions(adjacency(signs, users))
    matrix = np.array([algorithm_2(*walk, user, damping)[:users] for user in range(users)])
    np.fill_diagonal(matrix, np.nan)
    return matrix


def psi(signs, users, items):
    """Eq. 12: for each user, items by items, +1 where the column's item is preferred to the row's."""
    tables = np.zeros((users, items, items))
    for (user, i, j), sign in signs.items():
        tables[user, i, j], tables[user, j, i] = -sign, sign
    return tables


def walk_ranks(estimate, damping=0.85, tolerance=1e-13):
    """Eq. 13 and its PageRank, from the dense estimate of Eq. 11."""
    steps = np.exp(estimate)
    steps /= steps.sum(axis=1, keepdims=True)
    ranks, change = np.full(len(steps), 1 / len(steps)), 1
    while change > tolerance:
        new = damping * ranks @ steps + (1 - damping) / len(steps)
        change, ranks = abs(new - ranks).sum(), new
    return ranks


def inference(graph, similarities):
    """Eq. 11-13 for one user, given a similarity to each user (0 for no neighbour).

    Returns the items that someone has rated or compared, and their PageRank times their number.
    """
    choices = graph.edges["choices"]
    items = np.unique(np.concatenate([graph.edges["ratings"]["item"], choices["first"], choices["second"]]))
    tables = psi(preferences(graph), len(graph.users), len(graph.items))[:, items][:, :, items]
    return items, walk_ranks(np.tensordot(similarities, tables, 1) / abs(similarities).sum()) * len(items)


def surrogate(users, items, relevant, friends, foes, i, x, y):
    """LTRW's Eq. 3, as the user's own term and the social term P of Eq. 7.

    `relevant[j]` lists j's relevant items. `friends[i]` and `foes[i]` map a person to their weight.
    """

    def influence(people):
        terms = [
            w * np.mean([users[j] @ (items[v] - items[y]) for v in relevant[j]])
            for j, w in people.items()
            if relevant[j]
        ]
        return sum(terms) / len(people) if people else 0.0

    return users[i] @ (items[x] - items[y]), influence(friends[i]) - influence(foes[i])


def weighting_loss(links, trust, users, own, bridge, sparsity, l2=1e-4):
    """LTRW's Eq. 12 for trust and Eq. 20 for distrust. `links` is rows of source, target, weight."""

    def s(product):
        return 1 / (1 + np.exp(-product))

    loss = l2 * (users**2).sum() + l2 * (own**2).sum() + sparsity * abs(bridge).sum()
    for i, j, weight in links:
        alike, across = s(users[i] @ users[j]), s(users[i] @ bridge @ own[j])
        loss += weight * (-np.log(alike) - np.log(across) if trust else alike + across)
        loss += weight * -np.log(s(own[i] @ own[j]))
    return loss


def finite_differences(loss, values, step=1e-6):
    """The gradient of `loss()` by the array `values`, which it reads."""
    gradient = np.zeros_like(values)
    for cell in np.ndindex(values.shape):
        kept = values[cell]
        values[cell] = kept + step
        above = loss()
        values[cell] = kept - step
        gradient[cell] = (above - loss()) / (2 * step)
        values[cell] = kept
    return gradient
