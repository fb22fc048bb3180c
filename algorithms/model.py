"""The verbs that every model has. A model supplies scores by position; ids, lists and fallbacks are here."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from signrec.graph import InputError, SignedGraph, SignrecError, saved
from signrec.graph.progress import counted, progress
from signrec.graph.saved import Arrays
from signrec.graph.tables import Ids, as_id, as_ids, check

from .explanation import Explanation, explain
from .factors import Factors
from .facts import Facts
from .parallel import Floats, Ints, Mask, joined
from .products import places, rows_of
from .scorers import Request, Scorer
from .settings import require_count

EXPLAINING_NEIGHBOURS = 10


@dataclass(frozen=True)
class Service:
    """What a fitted model can tell about the users of some facts, by position."""

    scorer: Scorer
    informed: Mask  # the users about whom there is evidence; the others get the overall list
    reasons: Callable[[Ints, Ints], list[str]]  # why each user gets each item, naming no person
    nearest: Callable[[Ints, int], sp.csr_array] | None = None  # k or more of the crowd for each, nearest first
    rater: Callable[[Ints, Ints], Floats] | None = None  # answers `score`, where that is not the scorer's job


@dataclass(eq=False)
class Model(ABC):
    """Subclasses are dataclasses whose fields are their settings."""

    name: ClassVar[str]

    def fit(self, graph: SignedGraph) -> Self:
        """Learn from the graph, and return the model."""
        crowd = Facts(graph)
        return self.adopt(crowd, self._learn(crowd))

    def adopt(self, crowd: Facts, learned: Arrays) -> Self:
        """Become the model that learned this from that crowd."""
        self._liking = crowd.likes.sum(axis=0) / max(len(crowd.among), 1)
        self._learned = learned
        self._serving = self._prepare(crowd, learned)
        self._turn_to(crowd, np.arange(len(crowd.among)))
        return self

    def fold_in(self, graph: SignedGraph, users: Ids | None = None) -> Self:
        """A model for these users (default: all of the graph's) as they are in `graph`, without fitting again.

        The graph must hold their edges, the links to them, and the ratings and choices of those whom they link to.
        Items that the fitted model has not seen are ignored.
        """
        folded, facts = copy.copy(self), Facts(graph, self._facts.crowd)
        folded._turn_to(facts, np.arange(len(facts.among)))
        folded._turn_to(facts, folded._users(users))
        return folded

    def save(self, path: str | Path) -> None:
        """Write the fitted model, with the ratings, links and choices that it was fitted on. `load` reads it."""
        saved.write(Path(path), saved.Saved(self.name, asdict(self), self.graph, self._learned))

    @property
    def graph(self) -> SignedGraph:
        """The graph that the model was fitted on."""
        return self._facts.crowd.graph

    @property
    def approximation(self) -> str | None:
        """How the fit departed from the model's exact method, where the data was too large for that."""
        return None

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
        asked, facts = self._users(users), self._facts
        known = sp.csr_array(facts.known.shape) if include_known else facts.known
        with progress("Ranking items", len(asked)) as advance:
            request = Request(min(n, known.shape[1]), self._barred(allow, deny), known, facts.crowd.precedence, advance)
            user, item, score = joined([scorer.best(asked[rows], request) for scorer, rows in self._scorers(asked)])
        order = np.argsort(pd.Index(asked).get_indexer(pd.Index(user)), kind="stable")
        user, item, score = user[order], item[order], score[order]
        ids = {"user": facts.user_ids[user], "item": self.graph.item_ids[item]}
        return pd.DataFrame({**ids, "rank": places(user) + 1, "score": score, "reason": self._reasons(user, item)})

    def overall(self, n: int = 10, allow: Ids | None = None, deny: Ids | None = None) -> pd.DataFrame:
        """Return the list for someone unknown, the most liked items, as item, rank, score, reason."""
        require_count("n", n)
        crowd, size = self._facts.crowd, len(self.graph.items)
        request = Request(min(n, size), self._barred(allow, deny), sp.csr_array((1, size)), crowd.precedence)
        _, item, score = Factors.same_for_all(1, self._liking).best(np.arange(1), request)
        rank = np.arange(len(item)) + 1
        columns = {"item": self.graph.item_ids[item], "rank": rank, "score": score, "reason": liked_by(crowd, item)}
        return pd.DataFrame(columns)

    def score(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """Return user, item, score for each row of `pairs`, in its order. An unknown item gets a neutral score."""
        pairs = check("pairs", pairs)[["user", "item"]].astype(str)
        items = self.graph.item_ids.get_indexer(pd.Index(pairs["item"]))  # -1 picks the neutral score
        codes, distinct = pd.factorize(pairs["user"])
        return pairs.assign(score=(self._service.rater or self._pairs)(self._users(distinct)[codes], items))

    def neighbours(self, users: Ids | None = None, k: int = 10) -> pd.DataFrame:
        """Return up to k nearest people for each user (default: all) as user, neighbour, rank, similarity."""
        require_count("k", k)
        user, neighbour, similarity = self._nearest(self._users(users), k)
        ids = {"user": self._facts.user_ids[user], "neighbour": self.graph.user_ids[neighbour]}
        return pd.DataFrame({**ids, "rank": places(user) + 1, "similarity": similarity})

    def explain(self, user: object, item: object) -> Explanation:
        """The evidence for and against any item: people, shared choices, and a Cypher query that draws them."""
        users, items = self._users([user]), self.graph.item_ids.get_indexer(as_ids([item]))
        if items[0] < 0:
            raise InputError(f"There is no item {as_id(item)!r} in the graph that the model was fitted on.")
        _, neighbours, similarity = self._nearest(users, EXPLAINING_NEIGHBOURS)
        alike = neighbours[(similarity > 0) & (self._facts.sizes[users] > 0)]
        score = float(self._pairs(users, items)[0])
        return explain(self._facts, int(users[0]), int(items[0]), score, alike)

    @abstractmethod
    def _learn(self, crowd: Facts) -> Arrays:
        """Everything that fitting finds. These arrays and the graph are what `save` writes."""

    @abstractmethod
    def _prepare(self, crowd: Facts, learned: Arrays) -> Callable[[Facts], Service]:
        """Return the function that serves the crowd itself, or users who are folded in."""

    def _turn_to(self, facts: Facts, users: Ints) -> None:
        self._fitted: tuple[Facts, Ints] = facts, users
        self._served: Service | None = None

    @property
    def _facts(self) -> Facts:
        if not hasattr(self, "_fitted"):
            raise SignrecError("The model is not fitted yet. Call fit(graph) first.")
        return self._fitted[0]

    @property
    def _service(self) -> Service:
        facts = self._facts
        self._served = self._served or self._serving(facts)
        return self._served

    def _scorers(self, users: Ints) -> list[tuple[Scorer, Mask]]:
        """Who scores which of these users: those with no evidence get the overall list."""
        informed, overall = self._service.informed[users], Factors.same_for_all(len(self._facts.among), self._liking)
        both: list[tuple[Scorer, Mask]] = [(self._service.scorer, informed), (overall, ~informed)]
        return [(scorer, rows) for scorer, rows in both if rows.any()] or both[1:]

    def _pairs(self, users: Ints, items: Ints) -> Floats:
        scores = np.empty(len(users))
        for scorer, rows in self._scorers(users):
            scores[rows] = scorer.pairs(users[rows], items[rows])
        return scores

    def _reasons(self, users: Ints, items: Ints) -> Any:
        informed, reasons = self._service.informed[users], np.empty(len(users), object)
        reasons[informed] = self._service.reasons(users[informed], items[informed])
        overall = liked_by(self._facts.crowd, items[~informed])
        reasons[~informed] = [f"overall list, as no preference ties you to others yet: {why}" for why in overall]
        return reasons

    def _nearest(self, users: Ints, k: int) -> tuple[Ints, Ints, Floats]:
        found = self._service.nearest(users, k) if self._service.nearest else sp.csr_array((len(users), 1))
        user = users[rows_of(found)]
        kept = places(user) < k
        return user[kept], found.indices[kept], found.data[kept].astype(float)

    def _users(self, users: Ids | None) -> Ints:
        known, served = self._facts.user_ids, self._fitted[1]
        if users is None:
            return served
        ids = as_ids(users)
        positions = known.get_indexer(ids)
        if (missing := ~np.isin(positions, served)).any():
            raise InputError(f"There is no user {ids[missing][0]!r} in the graph.")
        return positions

    def _barred(self, allow: Ids | None, deny: Ids | None) -> Mask:
        def flags(ids: Ids) -> Mask:
            named = np.zeros(len(self.graph.items) + 1, bool)
            named[self.graph.item_ids.get_indexer(as_ids(ids))] = True
            return named[:-1]

        barred = ~self.graph.available
        if allow is not None:
            barred |= ~flags(allow)
        if deny is not None:
            barred |= flags(deny)
        return barred


class Portable:
    """A fitted model for another process. Only what `save` writes travels, and the rest is prepared once there."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._parts = replace(model), model.graph, model._learned

    def __getstate__(self) -> dict[str, Any]:
        return {"_parts": self._parts}

    @cached_property
    def model(self) -> Model:
        unfitted, graph, learned = self._parts
        return replace(unfitted).adopt(Facts(graph), learned)


def liked_by(crowd: Facts, items: Ints) -> list[str]:
    fans = crowd.fans.indptr[items + 1] - crowd.fans.indptr[items]
    return [f"liked by {counted(count, 'person', 'people') if count else 'nobody yet'}" for count in fans.tolist()]
