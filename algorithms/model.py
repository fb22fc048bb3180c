"""The verbs that every model has. A model supplies scores by position; ids, lists and fallbacks are here."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from signrec.graph import InputError, SignedGraph, SignrecError
from signrec.graph.progress import counted, progress
from signrec.graph.tables import as_id, check

from .evidence import by_popularity, known_items, likes
from .parallel import Floats, Ints, Mask, blocks, spread
from .top import top

Ids = Iterable[object] | str | int
SCORE_DECIMALS = 9  # what differs only beyond this is a tie, and ties go by popularity, then id


@dataclass(eq=False)
class Model(ABC):
    """Subclasses are dataclasses whose fields are their settings."""

    name: ClassVar[str]

    def fit(self, graph: SignedGraph) -> Self:
        """Learn from the graph, and return the model."""
        self._graph, self._known, self._likes = graph, known_items(graph), likes(graph)
        self._fans = self._likes.sign().sum(axis=0).astype(int)
        self._overall_scores = np.append(self._likes.sum(axis=0), 0) / max(len(graph.users), 1)
        self._precedence = -np.argsort(by_popularity(self._known)).astype(float)
        self._informed = self._fit(graph)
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
        positions, barred = self._users(users), self._barred(allow, deny)

        def of_block(block: Ints) -> tuple[Ints, Ints, Ints, Floats]:
            scores = self._all_scores(block)[:, :-1]
            scores[:, barred] = np.nan
            if not include_known:
                scores[self._known[block].nonzero()] = np.nan
            rows, items, ranks = top(scores, self._precedence, n)
            advance(len(block))
            return block[rows], items, ranks, scores[rows, items]

        with progress("Ranking items", len(positions)) as advance:
            found = spread(of_block, blocks(positions, len(barred)))
            user, item, rank, score = map(np.concatenate, zip(*found, strict=True))
        informed, reason = self._informed[user], np.empty(len(user), object)
        reason[informed] = self._reasons(user[informed], item[informed])
        reason[~informed] = [
            f"overall list, as your taste is not known yet: {why}" for why in self._liked(item[~informed])
        ]
        ids = {"user": self.graph.user_ids[user], "item": self.graph.item_ids[item]}
        return pd.DataFrame({**ids, "rank": rank, "score": score, "reason": reason})

    def overall(self, n: int = 10, allow: Ids | None = None, deny: Ids | None = None) -> pd.DataFrame:
        """Return the list for someone unknown, the most liked items, as item, rank, score, reason."""
        require_count("n", n)
        scores = np.where(self._barred(allow, deny), np.nan, self._overall_scores[:-1].round(SCORE_DECIMALS))
        _, item, rank = top(scores[None], self._precedence, n)
        columns = {"item": self.graph.item_ids[item], "rank": rank, "score": scores[item], "reason": self._liked(item)}
        return pd.DataFrame(columns)

    def score(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """Return user, item, score for each row of `pairs`, in its order. An unknown item gets a neutral score."""
        pairs = check("pairs", pairs)[["user", "item"]].astype(str)
        items = self.graph.item_ids.get_indexer(pd.Index(pairs["item"]))  # -1 picks the neutral score
        codes, distinct = pd.factorize(pairs["user"])
        users, order = self._users(distinct), np.argsort(codes, kind="stable")
        sorted_codes, scores = codes[order], np.empty(len(pairs))

        def of_block(block: Ints) -> None:
            if len(block):
                start, end = np.searchsorted(sorted_codes, [block[0], block[-1] + 1])
                rows = order[start:end]
                scores[rows] = self._all_scores(users[block])[codes[rows] - block[0], items[rows]]

        list(spread(of_block, blocks(np.arange(len(users)), len(self.graph.items))))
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
    def _fit(self, graph: SignedGraph) -> Mask:
        """Learn, and flag the users about whom there is evidence. The others get the overall list."""

    @abstractmethod
    def _scores(self, users: Ints) -> Floats:
        """Users by items, with one more column for an unknown item. Called from several threads."""

    @abstractmethod
    def _reasons(self, users: Ints, items: Ints) -> list[str]:
        """Why each item is recommended to each user. A reason names no person."""

    @abstractmethod
    def _nearest(self, k: int) -> tuple[Ints, Ints, Floats]:
        """(user, neighbour, similarity), nearest first for each user. More than k for a user may be returned."""

    def _all_scores(self, users: Ints) -> Floats:
        informed = self._informed[users]
        scores = np.empty((len(users), len(self._overall_scores)))
        scores[informed], scores[~informed] = self._scores(users[informed]), self._overall_scores
        return scores.round(SCORE_DECIMALS, out=scores)

    def _liked(self, items: Ints) -> list[str]:
        return [f"liked by {counted(fans, 'person', 'people')}" for fans in self._fans[items].tolist()]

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


def require_count(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < 1:
        raise InputError(f"{name} must be a whole number of 1 or more, not {value!r}.")


def _as_ids(ids: Ids) -> "pd.Index[Any]":
    several = ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
    return pd.Index(list(dict.fromkeys(map(as_id, several))), dtype=str)
