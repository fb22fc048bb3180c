"""SibRank (Shams and Haratizadeh, 2016, Algorithm 3), and its baseline EigenRank (Liu and Yang, 2008).

Both find each user's neighbours and infer a ranking from their preferences. They differ in the similarity.
"""

from abc import abstractmethod
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy.sparse as sp

from signrec.graph import SignedGraph
from signrec.graph.progress import counted, progress

from .evidence import fans_among
from .inference import infer
from .model import Model
from .network import Network, preference_network
from .parallel import Floats, Ints, Mask
from .scorers import Rows, Scorer
from .settings import require_count, require_number
from .similarity import Kendall, Similarity, SRank


@dataclass(eq=False)
class Neighbourhood(Model):
    neighbourhood: int = 100

    def __post_init__(self) -> None:
        require_count("neighbourhood", self.neighbourhood)

    @abstractmethod
    def similarity(self, network: Network) -> Similarity: ...

    def _fit(self, graph: SignedGraph) -> tuple[Scorer, Mask]:
        with progress("Finding neighbours"):
            self._network = network = preference_network(graph)
            self._found = user, neighbour, similarity = self._search(self.neighbourhood)
        self._similarities = votes = sp.csr_array((similarity, (user, neighbour)), shape=(len(graph.users),) * 2)
        return Rows(partial(_scores, network, votes, len(graph.items)), len(graph.items)), np.diff(votes.indptr) > 0

    def _reasons(self, users: Ints, items: Ints) -> list[str]:
        return [
            f"liked by {counted(count, 'person', 'people')} with similar taste"
            if count
            else "next best by your neighbours' preferences"
            for count in fans_among(self._similarities, self._likes, users, items).tolist()
        ]

    def _nearest(self, k: int) -> tuple[Ints, Ints, Floats]:
        return self._found if k <= self.neighbourhood else self._search(k)

    def _search(self, k: int) -> tuple[Ints, Ints, Floats]:
        """The k nearest, less those whose similarity is 0: they have no say."""
        user, neighbour, similarity = self.similarity(self._network).nearest(k)
        return user[similarity != 0], neighbour[similarity != 0], similarity[similarity != 0]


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


def _scores(network: Network, similarities: sp.csr_array, items: int, users: Ints) -> Floats:
    return infer(network, similarities[users], items)
