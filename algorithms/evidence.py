"""Plain facts about a graph that every model needs, as users-by-items matrices."""

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike

from signrec.graph import SignedGraph

from .parallel import Ints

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


def likes(graph: SignedGraph) -> sp.csr_array:
    """How much the user likes the item: 0 for not at all, 1 for a like, and more for a repeated event.

    A rating is a like above the user's mean. With few ratings, or all equal, the mean says little, and a like
    starts at the midpoint of the scale. An unrated item is liked if it won more stated choices than it lost.
    """
    rows = graph.edges["ratings"]
    rating, own = rows["rating"], rows.groupby("user")["rating"]
    telling = (own.transform("count") >= FEW_RATINGS) & (own.transform("min") < own.transform("max"))
    mean = own.transform("mean")
    above_mean = (rating > mean) & ~np.isclose(rating, mean, rtol=1e-12, atol=0)
    liked = np.where(telling, above_mean, rating >= (rating.min() + rating.max()) / 2)
    weight = np.where(rating.isna(), np.log2(1 + rows["count"]), liked)

    winners = (net_wins(graph) > 0).astype(float)
    rated = user_items(graph, rows["user"], rows["item"], np.ones(len(rows)))
    return sp.csr_array(user_items(graph, rows["user"], rows["item"], weight) + winners - winners.multiply(rated))
