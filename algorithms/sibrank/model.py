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
from signrec.graph.saved import Arrays

from ..facts import Facts
from ..model import Model, Service
from ..parallel import Ints
from ..products import fans_among
from ..scorers import Rows
from ..settings import require_count, require_number
from .elimination import SparseSRank, reduced
from .inference import infer
from .nearness import nearest, search
from .network import Network, longest_within, preference_network
from .shared import shared_preferences
from .similarity import Kendall, Similarity, SRank
from .walks import WalkedSRank

LONGEST = 5000  # items of one user: inference holds a neighbour's pairs in memory
FEW_USERS = 7000  # are always solved densely
MOST_DENSE, MOST_CORE = 20_000, 14_000  # users, in a dense solve or in a sparse one's core: 3.2 GB
SPARSE = 5e7  # steps from one user to another, up to which they are held as a matrix
FEW_USERS_PAIRS, MANY_USERS_PAIRS = 1e9, 2e8  # of items, over all users. The second is the most that can be listed
VOTES, VOTES_EACH = 2.5e8, 2000  # pairs that everyone's n-th neighbours may vote on: in all, or else for each user


@dataclass(eq=False)
class Neighbourhood(Model):
    neighbourhood: int = 100

    def __post_init__(self) -> None:
        require_count("neighbourhood", self.neighbourhood)

    @abstractmethod
    def similarity(self, network: Network) -> Similarity: ...

    def _learn(self, crowd: Facts) -> Arrays:
        users, k = int(np.count_nonzero(crowd.sizes > 1)), self.neighbourhood
        longest = _cut(crowd.sizes, FEW_USERS_PAIRS if users <= MOST_DENSE else MANY_USERS_PAIRS)
        with progress("Comparing users"):
            similarity = self.similarity(preference_network(crowd.graph, longest))
        found = search(similarity, k)
        asked = np.bincount(found["neighbour"], minlength=len(crowd.sizes))
        voting = min(longest, _cut(crowd.sizes, k * max(VOTES, VOTES_EACH * users), asked))
        method = {"longest": longest, "voting": voting, "walked": isinstance(similarity, WalkedSRank)}
        return found | {name: np.array(value) for name, value in method.items()}

    @property
    def approximation(self) -> str | None:
        learned, sizes = self._learned, self._facts.crowd.sizes
        departures = {
            f"users are compared by their {learned['longest']:,} best-known items": sizes > learned["longest"],
            f"neighbours vote on their {learned['voting']:,} best-known items": sizes > learned["voting"],
            "SRank is estimated by short walks": learned["walked"],
        }
        return "; ".join(text for text, made in departures.items() if made.any()) or None

    def _prepare(self, crowd: Facts, learned: Arrays) -> Callable[[Facts], Service]:
        return partial(self._serve, preference_network(crowd.graph, int(learned["voting"])), learned)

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
            measured = self.similarity(preference_network(facts.crowd.graph, int(found["longest"])))
            return nearest(facts, found | search(measured, k), self.similarity, k)[users]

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
        """The quickest exact way that fits, or else an estimate. The machine has no say, so results repeat on any."""
        sizes = np.diff(network.user_start)
        if np.count_nonzero(sizes > 1) > FEW_USERS and sizes @ (sizes - 1) / 2 <= MANY_USERS_PAIRS:
            shared = shared_preferences(network, self.damping)
            if shared.holders @ shared.holders <= SPARSE and (systems := reduced(shared))[0].core.shape[0] <= MOST_CORE:
                return SparseSRank(network, shared, systems)
            if len(shared.users) > MOST_DENSE:
                return WalkedSRank(network, shared)
        return SRank(network, self.damping)


@dataclass(eq=False)
class EigenRank(Neighbourhood):
    """Ranks items by the preferences of the `neighbourhood` people with the highest Kendall correlation."""

    name = "eigenrank"

    def similarity(self, network: Network) -> Similarity:
        return Kendall(network)


def _cut(sizes: Ints, pairs: float, times: Ints | None = None) -> int:
    """How many items a user may keep. Where the budget cuts nobody short, a newcomer need not be either."""
    longest = longest_within(sizes, pairs, times)
    return min(max(longest, 2), LONGEST) if longest < sizes.max(initial=0) else LONGEST
