"""Who knows which items and who likes them, as users-by-items matrices."""

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.typing import ArrayLike

from signrec.graph import SignedGraph

from .parallel import Ints, Mask

FEW_RATINGS = 5


def user_items(graph: SignedGraph, users: ArrayLike, items: ArrayLike, values: ArrayLike) -> sp.csr_array:
    """A users-by-items matrix. Values given for the same cell add up."""
    cells = np.asarray(users), np.asarray(items)
    return sp.csr_array((np.asarray(values, float), cells), shape=(len(graph.users), len(graph.items)))


def known_items(graph: SignedGraph) -> sp.csr_array:
    """1 where the user has rated, bought or compared the item."""
    ratings, choices = graph.edges["ratings"], graph.edges["choices"]
    users = np.concatenate([ratings["user"], choices["user"], choices["user"]])
    items = np.concatenate([ratings["item"], choices["first"], choices["second"]])
    return user_items(graph, users, items, np.ones(len(users))).sign()


def by_popularity(known: sp.csr_array) -> Ints:
    """The items in order of how many users know them, then of id."""
    return np.argsort(-known.sum(axis=0), kind="stable")


def net_wins(graph: SignedGraph) -> sp.csr_array:
    """How many more of the user's stated choices the item won than lost."""
    choices = graph.edges["choices"]
    first, second = (user_items(graph, choices["user"], choices[end], choices["sign"]) for end in ("first", "second"))
    return sp.csr_array(first - second)


def relevant(ratings: pd.DataFrame) -> Mask:
    """The papers' rule for which rows are relevant: above the user's mean; with few, or all equal, the top-rated.

    An event, which has no rating, is relevant.
    """
    return liked_rows(ratings, None)


def midpoint(graph: SignedGraph) -> float:
    """The middle of the scale on which people rate."""
    rating = graph.edges["ratings"]["rating"]
    return float(rating.min() / 2 + rating.max() / 2)


def liked_rows(ratings: pd.DataFrame, middle: float | None) -> Mask:
    """Which rows are likes: events, and ratings above the user's mean.

    With few ratings, or all equal, the mean says little. A like then starts at `middle`, or else at the user's best.
    """
    rating = ratings["rating"].to_numpy(float)
    liked = np.isnan(rating)
    (user, users), rating = pd.factorize(ratings["user"].to_numpy()[~liked]), rating[~liked]
    low, high, count = np.full(len(users), np.inf), np.full(len(users), -np.inf), np.bincount(user)
    np.minimum.at(low, user, rating)
    np.maximum.at(high, user, rating)
    mean, telling = np.bincount(user, rating) / count, (count >= FEW_RATINGS) & (low < high)
    floor = np.where(telling, np.nextafter(mean + 1e-12 * abs(mean), np.inf), high if middle is None else middle)
    liked[~liked] = ~(rating < floor[user])
    return np.asarray(liked)


def likes(graph: SignedGraph, liked: Mask | None = None) -> sp.csr_array:
    """How much the user likes the item: 0 for not at all, 1 for a like, and more for a repeated event.

    `liked` flags the rows of ratings that are likes: by default `liked_rows` from the midpoint of the scale.
    An unrated item is liked if it won more stated choices than it lost.
    """
    rows = graph.edges["ratings"]
    liked = liked_rows(rows, midpoint(graph)) if liked is None else liked
    weight = np.where(rows["rating"].isna(), np.log2(1 + rows["count"].to_numpy()), liked)
    matrix = user_items(graph, rows["user"], rows["item"], weight)
    if len(graph.edges["choices"]):
        winners = (net_wins(graph) > 0).astype(float)
        rated = user_items(graph, rows["user"], rows["item"], np.ones(len(rows)))
        matrix = sp.csr_array(matrix + winners - winners.multiply(rated))
    matrix.eliminate_zeros()
    return matrix
