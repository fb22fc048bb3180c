"""Blend as a model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from signrec.graph.progress import progress
from signrec.graph.saved import Arrays, nested, within

from ..claims import holdings
from ..facts import Facts
from ..model import Model, Service
from ..parallel import Floats, Ints, Mask, blas_threads
from ..settings import require_count
from .crowd import Crowd, learn_sources
from .evidence import Evidence
from .examples import Examples, hold_back, together
from .lists import Ranking
from .neighbours import Neighbours
from .profiles import Profiles
from .ranker import learn_ranker
from .ratings import learn_ratings, predict
from .reasons import reasons

FEWEST_LIKES, FEWEST_LISTS = 500, 50  # to learn from; with fewer, the fixed weights stand
MOST_ROUNDS, ROUND_EDGES = 3, 600_000  # small data is held back several times, until about this many edges are seen


@dataclass(eq=False)
class Blend(Model):
    """Weighs every kind of evidence in the graph by what it is worth on the data at hand. There is nothing to tune.

    `recommend` answers "what will they pick?", and `score` "how will they rate these?".
    """

    name = "blend"
    seed: int = 0

    def __post_init__(self) -> None:
        require_count("seed", self.seed, low=0)

    def _learn(self, crowd: Facts) -> Arrays:
        rounds = int(np.clip(ROUND_EDGES // crowd.known.nnz, 1, MOST_ROUNDS)) if crowd.liked.nnz >= FEWEST_LIKES else 0
        rng, examples, ranker = np.random.default_rng(self.seed), list[Examples](), {}
        with progress("Weighing the evidence", 2 * rounds + 3) as advance, blas_threads(1):
            for _ in range(rounds):
                examples += hold_back(crowd, rng)
                advance(2)
            if sum(len(part.size) for part in examples) >= FEWEST_LISTS:
                ranker = learn_ranker(together(examples), self.seed)
            advance(1)
            ratings = learn_ratings(crowd, self.seed)
            sources = learn_sources(crowd, self.seed)
            advance(2)
            return sources | nested("ranker", ranker) | nested("ratings", ratings)

    def _prepare(self, crowd: Facts, learned: Arrays) -> Callable[[Facts], Service]:
        prepared, held = Crowd(crowd, learned), cache(partial(holdings, crowd))
        neighbours = Neighbours(prepared.profiles)
        ranker, ratings = within("ranker", learned), within("ratings", learned)

        def serve(facts: Facts) -> Service:
            profiles = (evidence := Evidence(prepared, facts)).profiles
            return Service(
                Ranking(evidence, ranker),
                _informed(profiles),
                lambda users, items: reasons(profiles, held(), users, items),
                partial(neighbours.nearest, profiles),
                partial(_rate, ratings, evidence) if ratings else None,
            )

        return serve


def _rate(learned: Arrays, evidence: Evidence, users: Ints, items: Ints) -> Floats:
    """A share of wins ignores how strong the rivals were, so where most evidence is choices, LTRW has its say too."""
    crowd, expected = evidence.crowd.facts, predict(learned, evidence.facts, users, items)
    if len(crowd.choices) <= crowd.ratings.nnz:
        return expected
    return expected + 0.5 * crowd.scale[1] * evidence.ltrw.pairs(users, items)


def _informed(profiles: Profiles) -> Mask:
    """Who shares an item with someone else, or is within two ties of someone who knows an item."""
    facts, crowd = profiles.facts, profiles.crowd
    tied = profiles.ties @ ((crowd.facts.sizes > 0) | (crowd.ties @ crowd.facts.sizes > 0))
    return np.asarray(facts.shares_item | (tied > 0) | (abs(facts.links) @ facts.sizes > 0))
