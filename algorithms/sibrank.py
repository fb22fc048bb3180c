"""SibRank (Shams and Haratizadeh, 2016, Algorithm 3): neighbours by SRank, then ranking inference."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from signrec.graph import InputError, SignedGraph
from signrec.graph.progress import counted, progress

from .inference import infer
from .model import Model, require_count
from .network import preference_network
from .parallel import Floats, Ints, Mask, blocks
from .srank import SRank


@dataclass(eq=False)
class SibRank(Model):
    """Ranks items by the preferences of the people whom a signed random walk finds most alike.

    `neighbourhood` is how many people vote on a user's list. `damping` is the chance that the walk goes on
    at each step: the higher it is, the more that indirect agreement counts.
    """

    name = "sibrank"
    neighbourhood: int = 100
    damping: float = 0.85

    def __post_init__(self) -> None:
        require_count("neighbourhood", self.neighbourhood)
        if not (isinstance(self.damping, float | np.floating) and 0.001 <= self.damping <= 0.999):
            raise InputError(f"damping must be from 0.001 to 0.999, not {self.damping!r}.")

    def _fit(self, graph: SignedGraph) -> Mask:
        with progress("Computing SRank"):
            self._network = preference_network(graph)
            self._found = user, neighbour, similarity = SRank(self._network, self.damping).nearest(self.neighbourhood)
        self._similarities = sp.csr_array((similarity, (user, neighbour)), shape=(len(graph.users),) * 2)
        self._similarities.eliminate_zeros()
        return np.diff(self._similarities.indptr) > 0

    def _scores(self, users: Ints) -> Floats:
        return infer(self._network, self._similarities[users], len(self.graph.items))

    def _reasons(self, users: Ints, items: Ints) -> list[str]:
        alike, liked = self._similarities.sign().maximum(0), self._likes.sign()
        fans = np.zeros(len(users), int)
        for rows in blocks(np.arange(len(users)), 100):
            if len(rows):
                distinct, row = np.unique(users[rows], return_inverse=True)
                fans[rows] = (alike[distinct] @ liked)[row, items[rows]]
        return [
            f"liked by {counted(count, 'person', 'people')} with similar taste"
            if count
            else "next best by your neighbours' preferences"
            for count in fans.tolist()
        ]

    def _nearest(self, k: int) -> tuple[Ints, Ints, Floats]:
        return self._found if k <= self.neighbourhood else SRank(self._network, self.damping).nearest(k)
