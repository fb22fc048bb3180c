"""A graph as the matrices that models read, each made when it is first needed."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
import scipy.sparse as sp

from signrec.graph import SignedGraph

from .likes import by_popularity, known_items, liked_rows, likes, midpoint, net_wins, user_items
from .parallel import Floats, Ints, Mask
from .products import rows_of, single

_ITEM_COLUMNS = {"ratings": ["item"], "choices": ["first", "second"]}


class Facts:
    """What some users did, beside the `crowd`: the facts that a model was fitted on.

    Rows are the graph's own users. Items are the crowd's, and edges to any other item are left out, though an item
    that was compared with one is still known, and liked if it won. Without a crowd, the graph is its own.
    """

    def __init__(self, graph: SignedGraph, crowd: Facts | None = None) -> None:
        self.user_ids, self._crowd = graph.user_ids, crowd
        self.middle: float = crowd.middle if crowd else midpoint(graph)
        #: Where each user is in the crowd, or -1
        self.among: Ints = crowd.user_ids.get_indexer(self.user_ids) if crowd else np.arange(len(graph.users))
        self._whole = self.graph = graph
        if crowd:
            self._place, edges = crowd.graph.item_ids.get_indexer(graph.item_ids), dict(graph.edges)
            for kind, names in _ITEM_COLUMNS.items():
                ends = {name: self._place[edges[kind][name].to_numpy()] for name in names}
                kept = np.min(list(ends.values()), axis=0) >= 0
                columns = {name: column.to_numpy() for name, column in edges[kind].items()} | ends
                edges[kind] = pd.DataFrame({name: column[kept] for name, column in columns.items()})
            self.graph = replace(graph, items=crowd.graph.items, edges=edges)

    @property
    def crowd(self) -> Facts:
        return self._crowd or self

    @cached_property
    def known(self) -> sp.csr_array:
        """1 where the user has rated, bought or compared the item."""
        return self._of_crowd_items(known_items(self._whole))

    @cached_property
    def sizes(self) -> Ints:
        """How many items each user knows."""
        return np.diff(self.known.indptr)

    @cached_property
    def likes(self) -> sp.csr_array:
        """1 for a like, and more for a repeated event."""
        return self._of_crowd_items(likes(self._whole, liked_rows(self._whole.edges["ratings"], self.middle)))

    @cached_property
    def liked(self) -> sp.csr_array:
        """1 for any like."""
        return single(self.likes.sign())

    @cached_property
    def dislikes(self) -> sp.csr_array:
        """1 where the user knows the item and does not like it."""
        return sp.csr_array(self.known - self.liked)

    @cached_property
    def ratings(self) -> sp.csr_array:
        """The ratings, without events. A rating of 0 is a stored cell."""
        user, item, rating = (self.graph.edges["ratings"][name].to_numpy() for name in ("user", "item", "rating"))
        rated = ~np.isnan(rating)
        return user_items(self.graph, user[rated], item[rated], rating[rated])

    @cached_property
    def wins(self) -> sp.csr_array:
        return net_wins(self.graph)

    @property
    def choices(self) -> Ints:
        """Rows of user, winner, loser."""
        return self.graph.choice_rows

    @cached_property
    def scale(self) -> tuple[float, float]:
        """The mean and the standard deviation of the ratings. Where they do not vary, the deviation is 1."""
        if not len(ratings := self.ratings.data):
            return 0.0, 1.0
        unit = abs(ratings).max() or 1  # so that no square overflows
        deviation = (ratings / unit).std()
        return float((ratings / unit).mean() * unit), float(deviation * unit if deviation > 1e-9 else 1)

    @cached_property
    def grades(self) -> sp.csr_array:
        """Ratings in standard deviations. An item that was only compared gets up to ±1.5, by its share of wins."""
        (mean, deviation), ratings, (user, *ends) = self.crowd.scale, self.ratings, self.choices.T
        values = ratings.data / deviation - mean / deviation
        if not len(user):
            return sp.csr_array((values, ratings.indices, ratings.indptr), ratings.shape)
        rows, items = np.concatenate([rows_of(ratings), user, user]), np.concatenate([ratings.indices, *ends])
        values = np.concatenate([values, np.repeat([1.5, -1.5], len(user))])
        _, first, cell, counts = np.unique(rows * ratings.shape[1] + items, True, True, True)
        values = np.where(first < ratings.nnz, values[first], np.bincount(cell, values) / (counts + 0.5))
        return user_items(self.graph, rows[first], items[first], values)

    @cached_property
    def links(self) -> sp.csr_array:
        """Users by users: the weight of each link, which is negative for distrust."""
        source, target, weight = (self.graph.edges["links"][name].to_numpy() for name in ("source", "target", "weight"))
        return sp.csr_array((weight, (source, target)), shape=(len(self.among),) * 2)

    @cached_property
    def holders(self) -> Ints:
        """How many know each item."""
        return np.bincount(self.known.indices, minlength=self.known.shape[1])

    @cached_property
    def fans(self) -> sp.csr_array:
        """Items by users: who likes the item."""
        return sp.csr_array(self.liked.T)

    @cached_property
    def by_popularity(self) -> Ints:
        return by_popularity(self.known)

    @cached_property
    def precedence(self) -> Floats:
        """Of each item: the higher wins a tie. It goes by popularity, then id."""
        precedence = np.empty(len(self.by_popularity))
        precedence[self.by_popularity] = -np.arange(len(precedence))
        return precedence

    @cached_property
    def titles(self) -> list[str]:
        """What to call each item: its title, or else its id."""
        items = self.graph.items
        titles = items["title"].astype(object).fillna(items["item"]) if "title" in items else items["item"]
        return list(map(str, titles.tolist()))

    def to_crowd(self, people: sp.csr_array) -> sp.csr_array:
        """Renumber the columns, which are these users, as the crowd's. Newcomers drop out."""
        return _renumbered(people, self.among, len(self._crowd.among)) if self._crowd else people

    def _of_crowd_items(self, matrix: sp.csr_array) -> sp.csr_array:
        return _renumbered(matrix, self._place, len(self.graph.items)) if self._crowd else matrix

    @cached_property
    def shares_item(self) -> Mask:
        """Who knows an item that someone else in the crowd knows too."""
        there = self.among >= 0
        own = np.zeros(len(there))
        own[there] = self.known[there].multiply(self.crowd.known[self.among[there]]).sum(axis=1)
        return np.asarray(self.known @ self.crowd.holders > own)

    @cached_property
    def same_taste(self) -> Mask:
        """Who is in the crowd with the same ratings, events and choices."""
        names = "known", "likes", "ratings", "wins"
        return self._same([(getattr(self, name), getattr(self.crowd, name)) for name in names] if self._crowd else [])

    @cached_property
    def same_links(self) -> Mask:
        """Who is in the crowd with the same outgoing links."""
        if not self._crowd:
            return self._same([])
        links = self.to_crowd(self.links)
        no_newcomer: Mask = np.diff(links.indptr) == np.diff(self.links.indptr)
        return no_newcomer & self._same([(links, self._crowd.links)])

    @cached_property
    def gained_links(self) -> Mask:
        """Who has a link that they lack in the crowd. Unlike `same_links`, it holds if only some links were read."""
        there, old = self.among >= 0, np.zeros(len(self.among))
        both = self.to_crowd(self.links)[there].sign().multiply(self.crowd.links[self.among[there]].sign())
        old[there] = (both > 0).sum(axis=1)
        return np.diff(self.links.indptr) > old

    def _same(self, pairs: list[tuple[sp.csr_array, sp.csr_array]]) -> Mask:
        same: Mask = self.among >= 0
        rows = np.flatnonzero(same)
        for now, then in pairs:
            same[rows] &= np.diff(sp.csr_array(now[rows] - then[self.among[rows]]).indptr) == 0
        return same


def _renumbered(matrix: sp.csr_array, columns: Ints, width: int) -> sp.csr_array:
    """Move each column to its new position, or for -1, drop it."""
    there = (moved := columns[matrix.indices]) >= 0
    return sp.csr_array((matrix.data[there], (rows_of(matrix)[there], moved[there])), (matrix.shape[0], width))
