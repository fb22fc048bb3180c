"""Each user's nearest people by a similarity: solved for the whole crowd once, and in a part of it for newcomers."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy.sparse as sp

from signrec.graph.saved import Arrays

from ..facts import Facts
from ..parallel import Floats, Ints, joined
from ..products import in_order, places
from .network import Network, preference_network
from .similarity import Similarity

AROUND = 1000  # of the crowd, among whom a changed user's similarities are solved
Measure = Callable[[Network], Similarity]


def search(measured: Similarity, k: int) -> Arrays:
    """Everyone's k nearest, less those whose similarity is 0: they have no say."""
    user, neighbour, similarity = measured.nearest(k)
    kept = similarity != 0
    return {"user": user[kept], "neighbour": neighbour[kept], "similarity": similarity[kept]}


def nearest(facts: Facts, found: Arrays, measure: Measure, k: int) -> sp.csr_array:
    """Users by the crowd, nearest first in each row. `found` is the crowd's `search`, which holds for the unchanged."""
    size, everyone = len(facts.among), len(facts.crowd.among)
    matrix = in_order(found["user"], found["neighbour"], found["similarity"], (everyone + 1, everyone))
    matrix = matrix[np.where(facts.same_taste, facts.among, everyone)]
    if not len(changed := np.flatnonzero(~facts.same_taste & (facts.sizes > 0))):
        return matrix
    kept, solved = matrix.tocoo(), _solve_around(facts, changed, measure, k, int(found["longest"]))
    return in_order(*joined([(kept.row, kept.col, kept.data), solved]), (size, everyone))


def _solve_around(facts: Facts, users: Ints, measure: Measure, k: int, longest: int) -> tuple[Ints, Ints, Floats]:
    """Solve the network of these users and of the people who share the most items with them, then with those."""
    crowd, reached, people = facts.crowd, facts.known[users].sum(axis=0), np.zeros(0, int)
    for _ in range(2):
        shared = crowd.known @ reached
        shared[people] = shared[facts.among[users][facts.among[users] >= 0]] = 0
        closest = np.argsort(-shared, kind="stable")[: min(np.count_nonzero(shared), max(AROUND, k) - len(people))]
        people = np.sort(np.concatenate([people, closest]))
        reached = crowd.known[people].sum(axis=0)

    edges = {
        kind: pd.concat([_of(crowd.graph.edges[kind], people, 0), _of(facts.graph.edges[kind], users, len(people))])
        for kind in ("ratings", "choices")
    }
    part = replace(crowd.graph, users=pd.DataFrame(index=range(len(people) + len(users))), edges=edges)
    user, neighbour, similarity = search(measure(preference_network(part, longest)), k + len(users) - 1).values()
    neighbour = np.append(people, np.full(len(users), -1))[neighbour]
    kept = (user >= len(people)) & (neighbour >= 0)
    user, neighbour, similarity = users[user[kept] - len(people)], neighbour[kept], similarity[kept]
    first = places(user) < k
    return user[first], neighbour[first], similarity[first]


def _of(rows: pd.DataFrame, users: Ints, first: int) -> pd.DataFrame:
    """The rows of these users, who are in order, numbered from `first`."""
    theirs = rows[np.isin(rows["user"], users)]
    return theirs.assign(user=first + np.searchsorted(users, theirs["user"]))
