"""The signed bipartite preference network (SibRank, Algorithm 1), held without listing its edges.

A user with n ratings has up to n²/2 preferences, so the network keeps the n ratings and derives the
signs when they are needed. Each pair of items belongs to its less popular item.
"""

from typing import NamedTuple

import numpy as np

from signrec.graph import SignedGraph

from ..likes import by_popularity, known_items
from ..parallel import Floats, Ints, bare_kernel
from ..products import positions, rows_of, starts


class Network(NamedTuple):
    """One *entry* for each item that a user rated or compared, ordered by user and then by the item's place."""

    item_at: Ints  # the item at each place, most popular first; items that nobody knows have no place
    user_start: Ints  # user u has the entries user_start[u] to user_start[u + 1]
    user: Ints  # of each entry
    place: Ints  # of each entry's item
    rating: Floats  # of each entry; NaN for none, which is neither above nor below any other
    stated_start: Ints  # entry e has the stated choices stated_start[e] to stated_start[e + 1]
    stated_rival: Ints  # of each stated choice: which of the user's entries, from 0, has the other item
    stated_sign: Ints  # of each stated choice: +1 if the entry's own item won


def preference_network(graph: SignedGraph, longest: int | None = None) -> Network:
    """With `longest`, each user keeps only that many items, the most popular, and the choices among them."""
    known = known_items(graph)
    item_at = by_popularity(known)[: np.count_nonzero(known.sum(axis=0))]
    entries = known[:, item_at].sorted_indices()
    user, place_of = rows_of(entries), positions(item_at, len(graph.items))
    keys = user * len(item_at) + entries.indices

    def entry(kind: str, item: str) -> Ints:
        rows = graph.edges[kind]
        wanted: Ints = rows["user"].to_numpy(np.int64) * len(item_at) + place_of[rows[item]]
        return np.searchsorted(keys, wanted)

    rating = np.full(len(keys), np.nan)
    rating[entry("ratings", "item")] = graph.edges["ratings"]["rating"]
    kept = np.arange(len(keys)) - entries.indptr[user] < (longest or len(keys))
    first, second = entry("choices", "first"), entry("choices", "second")
    owner, rival = np.maximum(first, second), np.minimum(first, second)
    sign = graph.edges["choices"]["sign"].to_numpy() * np.sign(first - second)
    order = np.flatnonzero(kept[owner])[np.argsort(owner[kept[owner]], kind="stable")]
    return Network(
        item_at=item_at.astype(np.int64),
        user_start=starts(user[kept], len(graph.users)),
        user=user[kept].astype(np.uint32),
        place=entries.indices[kept].astype(np.uint32),
        rating=rating[kept],
        stated_start=starts((kept.cumsum() - 1)[owner[order]], int(kept.sum())),
        stated_rival=(rival - entries.indptr[user[rival]])[order].astype(np.uint32),
        stated_sign=sign[order].astype(np.int8),
    )


def longest_within(sizes: Ints, pairs: float, times: Ints | None = None) -> int:
    """The most items that each user can keep, for everyone's pairs, each counted `times`, to be within `pairs`."""
    longer = np.bincount(sizes, times, minlength=1)[:0:-1].cumsum()[::-1]  # how many users have more than n items
    return int(np.searchsorted((longer * np.arange(len(longer))).cumsum(), pairs, "right"))


@bare_kernel
def preferences(network: Network, entry: int, signs: Ints) -> int:
    """Write how the entry's item fares against each of the user's more popular ones, and return their first entry.

    A sign is +1 where the entry's item is preferred, -1 where the other is, and 0 where there is no edge.
    """
    start = network.user_start[network.user[entry]]
    own, others = network.rating[entry], network.rating[start:entry]
    for j in range(len(others)):
        signs[j] = np.int8(own > others[j]) - np.int8(own < others[j])
    for choice in range(network.stated_start[entry], network.stated_start[entry + 1]):
        signs[network.stated_rival[choice]] = network.stated_sign[choice]
    return int(start)
