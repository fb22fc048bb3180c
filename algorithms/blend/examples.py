"""What the ranker learns from: hold back some of what people know, and see where their likes stand in the rest."""

from typing import NamedTuple

import numpy as np

from ..facts import Facts
from ..parallel import Floats, Ints, Mask, spread
from ..products import rows_of
from .crowd import Crowd, learn_sources
from .evidence import Evidence

HELD_BACK = 0.25
MOST_USERS = 40_000  # who give up some items
BLOCK = 256  # users who are described at once


class Examples(NamedTuple):
    """Candidates in lists, each of one user and with at least one like."""

    names: tuple[str, ...]  # of the features
    size: Ints  # of each list
    weight: Floats  # of each like in a list
    liked: Mask  # of each candidate
    features: Floats  # by candidates


def hold_back(whole: Facts, rng: np.random.Generator) -> list[Examples]:
    graph, items = whole.graph, len(whole.holders)
    chosen = np.zeros(len(whole.sizes), bool)
    chosen[rng.permutation(np.flatnonzero(whole.sizes))[:MOST_USERS]] = True
    held = whole.known.copy()
    held.data *= chosen[rows_of(held)] & (rng.random(held.nnz) < HELD_BACK)
    held.eliminate_zeros()
    keys, wanted = rows_of(held) * items + held.indices, whole.liked.multiply(held).tocsr()

    def out(kind: str, item: str) -> Mask:
        return np.isin(graph.edges[kind]["user"].to_numpy(np.int64) * items + graph.edges[kind][item].to_numpy(), keys)

    ratings, choices = graph.edges["ratings"], graph.edges["choices"]
    kept = ratings[~out("ratings", "item")], choices[~out("choices", "first") & ~out("choices", "second")]
    rest = Facts(graph.with_edges(ratings=kept[0], choices=kept[1]))
    evidence = Evidence(Crowd(rest, learn_sources(rest, int(rng.integers(1 << 31)))), rest)
    likes = np.diff(wanted.indptr)

    def of_block(users: Ints) -> Examples:
        rows, items, names, features = evidence.describe(users)
        liked = wanted[users[rows], items] > 0 if len(rows) else np.zeros(0, bool)
        useful = np.bincount(rows, liked, len(users)) > 0
        size, users = np.bincount(rows, minlength=len(users))[useful], users[useful]
        return Examples(names, size, likes[users] ** -0.5, liked[useful[rows]], features[:, useful[rows]])

    # Products round by the shape of a block, and training would magnify that, so the threads have no say in it.
    users = np.flatnonzero(likes)
    return list(spread(of_block, np.array_split(users, len(users) // BLOCK + 1)))


def together(parts: list[Examples]) -> Examples:
    """Move the parts into one, and empty their list."""
    names, *rest = zip(*parts, strict=True)
    parts.clear()
    return Examples(names[0], *(np.concatenate(columns, axis=-1) for columns in rest))
