"""SibRank (Shams and Haratizadeh, 2016, Algorithm 3), and its baseline EigenRank (Liu and Yang, 2008).

Both find each user's neighbours and infer a ranking from their preferences. They differ in the similarity.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy.sparse as sp

from signrec.graph.progress import counted, progress

from .facts import Facts
from .inference import infer
from .model import Model, Service
from .nearness import nearest, search
from .network import Network, preference_network
from .parallel import Arrays, Ints
from .products import fans_among
from .scorers import Rows
from .settings import require_count, require_number
from .similarity import Kendall, Similarity, SRank


@dataclass(eq=False)
class Neighbourhood(Model):
    neighbourhood: int = 100

    def __post_init__(self) -> None:
        require_count("neighbourhood", self.neighbourhood)

    @abstractmethod
    def similarity(self, network: Network) -> Similarity: ...

    def _learn(self, crowd: Facts) -> Arrays:
        with progress("Finding neighbours"):
            return search(preference_network(crowd.graph), self.similarity, self.neighbourhood)

    def _prepare(self, crowd: Facts, learned: Arrays) -> Callable[[Facts], Service]:
        return partial(self._serve, preference_network(crowd.graph), learned)

    def _serve(self, network: Network, found: Arrays, facts: Facts) -> Service:
        votes, items = nearest(facts, found, self.similarity, self.neighbourhood), len(facts.graph.items)

        def reasons(users: Ints, items: Ints) -> list[str]:
            return [
                f"liked by {counted(count, 'person', 'people')} with similar taste"
                if count
                else "next best by your neighbours' preferences"
                for count in fans_among(votes, facts.crowd.liked, users, items).tolist()
            ]

        def near(users: Ints, k: int) -> sp.csr_array:
            if k <= self.neighbourhood:
                return votes[users]
            return nearest(facts, search(network, self.similarity, k), self.similarity, k)[users]

        scorer = Rows(lambda users: infer(network, votes[users].sorted_indices(), items), items)
        return Service(scorer, np.diff(votes.indptr) > 0, reasons, near)


@dataclass(eq=False)
class SibRank(Neighbourhood):
    """Ranks items by the preferences of the people whom a signed random walk finds most alike.

    `neighbourhood` is how many people vote on a user's list. `damping` is the chance that the walk goes on
    at each step: the higher it is, the more that indirect agreement counts.
    """

    name = "sibrank"
    damping: float = 0.85

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("damping", self.damping, 0.001, 0.999)

    def similarity(self, network: Network) -> Similarity:
        return SRank(network, self.damping)


@dataclass(eq=False)
class EigenRank(Neighbourhood):
    """Ranks items by the preferences of the `neighbourhood` people with the highest Kendall correlation."""

    name = "eigenrank"

    def similarity(self, network: Network) -> Similarity:
        return Kendall(network)
