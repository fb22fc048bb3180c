"""The crowd's side of the evidence: the sources that are fitted, and what is worked out once to serve anyone."""

import numpy as np

from signrec.graph.saved import Arrays, nested, within

from ..facts import Facts
from ..ltrw import LTRW
from ..ltrw.serving import Learned
from ..parallel import Floats
from ..products import in_order, positions, rows_of, scaled, single
from ..sibrank import nearness
from ..sibrank.network import preference_network
from ..sibrank.similarity import SignedMass
from .als import ALS, learn_als
from .ease import learn_ease
from .profiles import Cosine, Profiles, capped, per_row, sizes

LTRW_EPOCHS = 12
SRANK_USERS, SRANK_PAIRS, SRANK_NEIGHBOURS = 2500, 30_000_000, 300


def learn_sources(facts: Facts, seed: int) -> Arrays:
    crowd = Profiles(facts)
    ltrw = LTRW(epochs=LTRW_EPOCHS, seed=seed)._learn(facts)
    learned = nested("als", learn_als(crowd, seed)) | nested("ease", learn_ease(crowd)) | nested("ltrw", ltrw)
    if np.count_nonzero(facts.sizes) <= SRANK_USERS and (facts.sizes.astype(float) ** 2).sum() / 2 <= SRANK_PAIRS:
        learned |= nested("srank", nearness.search(SignedMass(preference_network(facts.graph)), SRANK_NEIGHBOURS))
    return learned


class Crowd:
    def __init__(self, facts: Facts, learned: Arrays) -> None:
        self.facts, self.learned, self.profiles = facts, learned, (profiles := Profiles(facts))
        self.als = ALS(within("als", learned), len(facts.holders))
        self.alike, self.circle = Cosine(profiles.everything, 0.35), Cosine(profiles.circle, 0.5)
        self.followed, self.closeness = Cosine(profiles.followers, 0.25), 1 / (1 + sizes(profiles.ties))
        self.holders, self.rarity = capped(per_row(single(profiles.interest.T))), facts.holders.clip(1) ** -0.5
        self.rare_items = scaled(profiles.known, columns=self.rarity)
        self.rare_holders = capped(self.rare_items.T)
        self.interest, self.shares = per_row(profiles.interest, 0.5), per_row(profiles.interest)
        self.dislikes = scaled((-profiles.verdicts).maximum(0), facts.sizes.clip(1) ** -0.5)

        fans, holders = facts.liked.sum(axis=0), facts.holders
        #: Likes that count for more, the fewer their giver has: what newcomers pick
        self.newcomers: Floats = per_row(facts.liked).sum(axis=0)
        self.by_newcomers = np.argsort(-self.newcomers, kind="stable")
        self.about_items = {
            "fans": np.log1p(fans),
            "holders": np.log1p(holders),
            "share of fans": (fans + 2.5) / (holders + 5),
            "mean rating": _mean_ratings(facts),
            "newcomers": np.log1p(10 * self.newcomers),
            "holders' items": (np.log1p(facts.sizes) @ facts.known + 3) / (holders + 1),
            "als length": np.linalg.norm(self.als.items, axis=1)[self.als.place],
        }

        self.ease_columns = learned["ease.columns"]
        self.ease_head = self.ease_columns[: learned["ease.weights"].shape[1]]
        self.ease_place = positions(self.ease_head, len(holders))
        self.ltrw = Learned(*(learned[f"ltrw.{name}"] for name in Learned._fields))
        self.ltrw_place = positions(facts.by_popularity, len(holders))
        with_bias = np.column_stack([self.ltrw.items, self.ltrw.bias[:-1].astype(np.float32)])
        self.ltrw_items = with_bias[facts.by_popularity]
        found, shape = within("srank", learned), profiles.own.shape
        self.srank = single(in_order(found["user"], found["neighbour"], found["similarity"], shape) if found else shape)


def _mean_ratings(facts: Facts) -> Floats:
    """How far above their own mean people rate each item, in standard deviations, as if five more were at 0."""
    grades, rows = facts.grades, rows_of(facts.grades)
    values = grades.data - (np.bincount(rows, grades.data) / (np.bincount(rows) + 3))[rows]
    return np.bincount(grades.indices, values, len(facts.holders)) / (facts.holders + 5)
