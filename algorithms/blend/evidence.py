"""Every kind of evidence that Blend weighs, and the candidates that it describes by them."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from ..facts import Facts
from ..ltrw import LTRW
from ..parallel import Floats, Ints, Mask
from ..products import rows_of, scaled, single, strongest
from .als import unit
from .crowd import Crowd
from .profiles import Profiles, per_row, sizes
from .sources import Source, Table, Vectors, Votes

STAND_INS = 30  # people whose SRank stands in for that of someone who has changed
POPULAR = 30  # candidates that need no evidence
# Data may hold no newcomer to learn from. These then keep their fixed weights, which give them their friends' taste.
NEWCOMERS_GO_BY, NEW_UNTIL = ("trusted", "ties' als"), 3


class Kind(NamedTuple):
    """One kind of evidence, and the forms in which the ranker sees it."""

    name: str
    source: Source
    proposes: int = 0  # candidates for each user
    unit: float | None = None  # of log(1 + value / unit); None for the value as it is
    relative: bool = True  # whether it is also given as a share of the user's best


More = Callable[[list[Kind]], sp.csr_array]


class Evidence:
    """The evidence about the users of some facts."""

    def __init__(self, crowd: Crowd, facts: Facts) -> None:
        self.crowd, self.facts = crowd, facts
        self.profiles = crowd.profiles if facts is crowd.facts else Profiles(facts, crowd.profiles)
        self._columns = self.profiles.columns[:, crowd.ease_columns]
        ltrw = crowd.ltrw.folded(facts, LTRW.learning_rate, float(crowd.learned["ltrw.schedule"][-1]))
        self.ltrw = ltrw.scorer(facts.graph.edges["links"], float(crowd.learned["ltrw.lean"]))

    def kinds(self, users: Ints) -> Iterator[Kind]:
        crowd, profiles, als = self.crowd, self.profiles, self.crowd.als
        own, interest = profiles.own[users], profiles.interest[users]

        taste = als.of(profiles, users)
        yield Kind("als", Vectors(taste, als.items, als.head, als.place), 200)
        yield Kind("als angle", Vectors(unit(taste), als.directions, als.head, als.place), relative=False)
        items = per_row(interest, 0.5)
        items = sp.csr_array((items.data, als.place[items.indices], items.indptr), (len(users), len(als.items)))
        yield Kind("own items", Vectors(items @ als.directions, als.directions, als.head, als.place))
        yield Kind("ties' als", Vectors(per_row(profiles.ties[users]) @ als.users, als.items, als.head, als.place))
        head, ltrw = crowd.facts.by_popularity[: len(als.head)], self.ltrw.users[users]
        ltrw = np.column_stack([ltrw, np.ones(len(users), np.float32)])  # times the bias
        yield Kind("ltrw", Vectors(ltrw, crowd.ltrw_items, head, crowd.ltrw_place), 50)
        ease = self._columns[users] @ crowd.learned["ease.weights"]
        yield Kind("ease", Table(ease, crowd.ease_head, crowd.ease_place), 50)

        alike = crowd.alike.nearest(profiles.everything[users], 300, own)
        yield Kind("alike", Votes(alike * alike.sqrt(), crowd.interest), 100, 0.01)
        yield Kind("most alike", Votes(alike.power(4), crowd.interest), 0, 1e-4)
        yield Kind("alike dislike", Votes(alike.power(2), crowd.dislikes), 0, 0.003, False)
        yield Kind("walk", Votes(strongest(per_row(interest), crowd.holders, 600, own), crowd.shares), 60, 1e-4)
        sharing = strongest(scaled(profiles.known[users], columns=crowd.rarity), crowd.rare_holders, 1000, own)
        yield Kind("item cosine", Votes(sharing, crowd.rare_items), 0, 0.02)
        yield Kind("srank", Votes(self._srank(users), crowd.profiles.verdicts))

        yield Kind("trusted", Votes(profiles.trust[users], self.facts.liked), 40, 1.0)
        yield Kind("distrusted", Votes(profiles.distrust[users], self.facts.liked), 20, 1.0, False)
        yield Kind("followers", Votes(profiles.followers[users], crowd.facts.liked), 0, 1.0, False)
        yield Kind("close ties", Votes(scaled(profiles.ties[users], columns=crowd.closeness), crowd.shares), 0, 0.001)
        yield Kind("circle", Votes(crowd.circle.nearest(profiles.circle[users], 150, own), crowd.interest), 0, 0.02)
        followed = crowd.followed.nearest(profiles.followers[users], 150, own)
        yield Kind("followed alike", Votes(followed, crowd.interest), 0, 0.02)

    def describe(self, users: Ints, more: More | None = None) -> Candidates:
        """Describe each user's usual candidates, and the cells that `more` gives.

        A user's best is taken among the usual ones, so an item's description does not depend on what else is asked.
        """
        kinds, known = list(self.kinds(users)), self.facts.known[users]
        usual = self.propose(kinds, POPULAR, known, np.zeros(known.shape[1], bool))
        cells = sp.csr_array(usual + 2 * more(kinds).sign()) if more else usual
        rows, items, among_usual = rows_of(cells), cells.indices, cells.data != 2

        features: dict[str, Floats] = {}
        for name, source, _, size, relative in kinds:
            values = source.at(cells)
            features[name] = values if size is None else np.log1p(values / np.float32(size))
            if relative:
                best = np.zeros(len(users), np.float32)
                np.maximum.at(best, rows, values * among_usual)
                features[f"{name}, relative"] = np.sqrt((values / best.clip(1e-12)[rows]).clip(0, 1))
        newness = (1 - self.facts.sizes[users] / NEW_UNTIL).clip(0)[rows]
        features |= {f"{name}, for a newcomer": newness * features[f"{name}, relative"] for name in NEWCOMERS_GO_BY}
        features |= {name: values[items] for name, values in self.crowd.about_items.items()}
        features |= {name: values[users][rows] for name, values in self._about_users.items()}
        return Candidates(rows, items, tuple(features), np.array(list(features.values()), np.float32))

    def propose(self, kinds: list[Kind], n: int, skip: sp.csr_array, barred: Mask) -> sp.csr_array:
        """1 for each source's best items and for n popular ones, so that there are n unless items run out."""
        free = self.crowd.by_newcomers[~barred[self.crowd.by_newcomers]][: n + np.diff(skip.indptr).max(initial=0)]
        order = sp.csr_array((np.arange(len(free), 0, -1.0), free, [0, len(free)]), (1, len(barred)))
        found = [strongest(sp.csr_array(np.ones((skip.shape[0], 1))), order, n, skip)]
        found += [kind.source.best(kind.proposes, skip, barred) for kind in kinds if kind.proposes]
        cells = np.concatenate([rows_of(part) for part in found]), np.concatenate([part.indices for part in found])
        return sp.csr_array((np.ones(len(cells[0]), np.float32), cells), skip.shape).sign()

    def _srank(self, users: Ints) -> sp.csr_array:
        """Each user's people by SRank. Solving it anew would be most of an update, and is no more accurate."""
        crowd, own = self.crowd, self.profiles.own[users]
        if crowd.srank.nnz and not (same := self.facts.same_taste[users]).all():
            alike = single(crowd.alike.nearest(self.profiles.everything[users], STAND_INS, single(own.shape)).power(4))
            changed = ~same & (self.facts.sizes[users] > 0)
            own = scaled(own, same * 1.0) + scaled(alike, changed / sizes(alike).clip(1e-30))
        return sp.csr_array(own @ crowd.srank).sorted_indices()

    @cached_property
    def _about_users(self) -> dict[str, Floats]:
        facts, count = self.facts, self.facts.sizes.clip(1)
        return {
            "user's items": np.log1p(facts.sizes),
            "user's share of likes": sizes(facts.liked) / count,
            "user's items' holders": facts.known @ self.crowd.about_items["holders"] / count,
            "user's trusted": np.log1p(sizes(self.profiles.trust)),
            "user's followers": np.log1p(sizes(self.profiles.followers)),
        }


class Candidates(NamedTuple):
    rows: Ints  # which of the users, in order
    items: Ints
    names: tuple[str, ...]
    features: Floats  # names by candidates
