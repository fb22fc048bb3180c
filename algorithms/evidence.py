"""Plain facts about a graph that every model needs, as users-by-items matrices."""

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.typing import ArrayLike

from signrec.graph import SignedGraph

from .parallel import Ints, Mask, kernel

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
    return _above_mean_or(ratings, ratings["rating"] == ratings.groupby("user")["rating"].transform("max"))


def _above_mean_or(ratings: pd.DataFrame, otherwise: "pd.Series[bool]") -> Mask:
    rating, own = ratings["rating"], ratings.groupby("user")["rating"]
    telling = (own.transform("count") >= FEW_RATINGS) & (own.transform("min") < own.transform("max"))
    mean = own.transform("mean")
    above_mean = (rating > mean) & ~np.isclose(rating, mean, rtol=1e-12, atol=0)
    return np.asarray(np.where(telling, above_mean, otherwise) | rating.isna().to_numpy())


def likes(graph: SignedGraph, liked: Mask | None = None) -> sp.csr_array:
    """How much the user likes the item: 0 for not at all, 1 for a like, and more for a repeated event.

    A rating is a like above the user's mean. With few ratings, or all equal, the mean says little, and a like
    starts at the midpoint of the scale. An unrated item is liked if it won more stated choices than it lost.
    `liked` replaces the rule for ratings.
    """
    rows, rating = graph.edges["ratings"], graph.edges["ratings"]["rating"]
    liked = _above_mean_or(rows, rating >= (rating.min() + rating.max()) / 2) if liked is None else liked
    weight = np.where(rating.isna(), np.log2(1 + rows["count"]), liked)

    winners = (net_wins(graph) > 0).astype(float)
    rated = user_items(graph, rows["user"], rows["item"], np.ones(len(rows)))
    return sp.csr_array(user_items(graph, rows["user"], rows["item"], weight) + winners - winners.multiply(rated))


def fans_among(people: sp.csr_array, liked: sp.csr_array, users: Ints, items: Ints) -> Ints:
    """For each user and item, how many of those with a positive value in the user's row of `people` like it."""
    chosen, by_item, counts = people.sign().maximum(0), sp.csr_array(liked.sign().T), np.zeros(len(users), np.int64)
    chosen.eliminate_zeros()
    by_item.eliminate_zeros()
    parts = chosen.indptr, chosen.indices, by_item.indptr, by_item.indices, np.argsort(items), users, items, counts
    _count_shared(*(part.astype(np.int64, copy=False) for part in parts))
    return counts


@kernel
def _count_shared(
    start: Ints, people: Ints, fan_start: Ints, fans: Ints, order: Ints, users: Ints, items: Ints, counts: Ints
) -> None:
    """Take the pairs item by item, so that each item's fans are marked once."""
    marked, item = np.zeros(len(start), np.int64), -1
    for pair in order:
        if items[pair] != item:
            item = items[pair]
            for fan in fans[fan_start[item] : fan_start[item + 1]]:
                marked[fan] = item + 1
        for person in people[start[users[pair]] : start[users[pair] + 1]]:
            counts[pair] += marked[person] == item + 1
