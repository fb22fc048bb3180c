"""The verbs that every model has. A model supplies scores by position; ids, lists and fallbacks are here."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from signrec.graph import InputError, SignedGraph, SignrecError
from signrec.graph.progress import counted, progress
from signrec.graph.tables import as_id, check

from .evidence import by_popularity, known_items, likes
from .parallel import Floats, Ints, Mask, joined
from .scorers import Factors, Request, Scorer, places
from .settings import require_count

Ids = Iterable[object] | str | int


@dataclass(eq=False)
class Model(ABC):
    """Subclasses are dataclasses whose fields are their settings."""

    name: ClassVar[str]

    def fit(self, graph: SignedGraph) -> Self:
        """Learn from the graph, and return the model."""
        self._graph, self._known, self._likes = graph, known_items(graph), likes(graph)
        self._fans = self._likes.sign().sum(axis=0).astype(int)
        self._overall = Factors.same_for_all(len(graph.users), self._likes.sum(axis=0) / max(len(graph.users), 1))
        self._precedence = -np.argsort(by_popularity(self._known)).astype(float)  # ties go by popularity, then id
        self._scorer, self._informed = self._fit(graph)
        return self

    @property
    def graph(self) -> SignedGraph:
        """The graph that the model was fitted on."""
        if not hasattr(self, "_informed"):
            raise SignrecError("The model is not fitted yet. Call fit(graph) first.")
        return self._graph

    def recommend(
        self,
        users: Ids | None = None,
        n: int = 10,
        allow: Ids | None = None,
        deny: Ids | None = None,
        include_known: bool = False,
    ) -> pd.DataFrame:
        """Return the n best items for each user (default: all) as user, item, rank, score, reason.

        Only available items that are in `allow` and not in `deny` are listed, and without `include_known`,
        none that the user has rated or compared. A list is short only when items run out.
        """
        require_count("n", n)
        asked, known = self._users(users), sp.csr_array(self._known.shape) if include_known else self._known
        with progress("Ranking items", len(asked)) as advance:
            request = Request(min(n, known.shape[1]), self._barred(allow, deny), known, self._precedence, advance)
            user, item, score = joined([scorer.best(asked[rows], request) for scorer, rows in self._scorers(asked)])
        order = np.argsort(pd.Index(asked).get_indexer(pd.Index(user)), kind="stable")
        user, item, score = user[order], item[order], score[order]

        informed, reason = self._informed[user], np.empty(len(user), object)
        reason[informed] = self._reasons(user[informed], item[informed])
        reason[~informed] = [
            f"overall list, as your taste is not known yet: {why}" for why in self._liked(item[~informed])
        ]
        ids = {"user": self.graph.user_ids[user], "item": self.graph.item_ids[item]}
        return pd.DataFrame({**ids, "rank": places(user) + 1, "score": score, "reason": reason})

    def overall(self, n: int = 10, allow: Ids | None = None, deny: Ids | None = None) -> pd.DataFrame:
        """Return the list for someone unknown, the most liked items, as item, rank, score, reason."""
        require_count("n", n)
        request = Request(
            min(n, len(self._fans)), self._barred(allow, deny), sp.csr_array((1, len(self._fans))), self._precedence
        )
        _, item, score = Factors.same_for_all(1, self._overall.bias).best(np.arange(1), request)
        rank = np.arange(len(item)) + 1
        columns = {"item": self.graph.item_ids[item], "rank": rank, "score": score, "reason": self._liked(item)}
        return pd.DataFrame(columns)

    def score(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """Return user, item, score for each row of `pairs`, in its order. An unknown item gets a neutral score."""
        pairs = check("pairs", pairs)[["user", "item"]].astype(str)
        items = self.graph.item_ids.get_indexer(pd.Index(pairs["item"]))  # -1 picks the neutral score
        codes, distinct = pd.factorize(pairs["user"])
        users, scores = self._users(distinct)[codes], np.empty(len(pairs))
        for scorer, rows in self._scorers(users):
            scores[rows] = scorer.pairs(users[rows], items[rows])
        return pairs.assign(score=scores)

    def neighbours(self, users: Ids | None = None, k: int = 10) -> pd.DataFrame:
        """Return up to k nearest people for each user (default: all) as user, neighbour, rank, similarity."""
        require_count("k", k)
        asked = pd.DataFrame({"user": self._users(users)})
        rows = asked.merge(pd.DataFrame(dict(zip(("user", "neighbour", "similarity"), self._nearest(k), strict=True))))
        rows.insert(2, "rank", rows.groupby("user").cumcount() + 1)
        rows = rows[rows["rank"] <= k].reset_index(drop=True)
        return rows.assign(**{name: self.graph.user_ids[rows[name].to_numpy()] for name in ("user", "neighbour")})

    @abstractmethod
    def _fit(self, graph: SignedGraph) -> tuple[Scorer, Mask]:
        """Learn. Return the scorer, and flags for the users about whom there is evidence."""

    @abstractmethod
    def _reasons(self, users: Ints, items: Ints) -> list[str]:
        """Why each item is recommended to each user. A reason names no person."""

    def _nearest(self, k: int) -> tuple[Ints, Ints, Floats]:
        """(user, neighbour, similarity), nearest first for each user. More than k for a user may be returned."""
        return np.zeros(0, int), np.zeros(0, int), np.zeros(0)

    def _scorers(self, users: Ints) -> list[tuple[Scorer, Mask]]:
        """Who scores which of these users: those with no evidence get the overall list."""
        return [(self._scorer, self._informed[users]), (self._overall, ~self._informed[users])]

    def _liked(self, items: Ints) -> list[str]:
        return [
            f"liked by {counted(fans, 'person', 'people') if fans else 'nobody yet'}"
            for fans in self._fans[items].tolist()
        ]

    def _users(self, users: Ids | None) -> Ints:
        if users is None:
            return np.arange(len(self.graph.users))
        ids = _as_ids(users)
        positions = self.graph.user_ids.get_indexer(ids)
        if (positions < 0).any():
            raise InputError(f"There is no user {ids[positions < 0][0]!r} in the graph.")
        return positions

    def _barred(self, allow: Ids | None, deny: Ids | None) -> Mask:
        barred = ~self.graph.available
        if allow is not None:
            barred |= ~self.graph.item_ids.isin(_as_ids(allow))
        if deny is not None:
            barred |= self.graph.item_ids.isin(_as_ids(deny))
        return barred


def _as_ids(ids: Ids) -> "pd.Index[Any]":
    several = ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
    return pd.Index(list(dict.fromkeys(map(as_id, several))), dtype=str)
