"""From what LTRW learned to scores: for the users that it was trained on, and for new or changed ones."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from ..factors import Factors
from ..facts import Facts
from ..likes import likes, relevant
from ..parallel import Floats, Ints
from ..products import rows_of
from . import ranking

PASSES = 12  # over the items of a user who is folded in


class Learned(NamedTuple):
    users: Floats
    items: Floats
    bias: Floats  # of each item, and last that of an unknown one
    weights: Floats  # W⁺ - W⁻, for each link of the graph

    def scorer(self, links: pd.DataFrame, lean: float) -> Factors:
        """Scores by uᵢ + lean × bᵢ: the user's own taste, plus their friends' and less their foes'."""
        users, source, target = self.users, links["source"].to_numpy(), links["target"].to_numpy()
        if lean and len(links):
            values = np.float32(lean) * self.weights * link_shares(source, links["weight"].to_numpy())
            users = users + sp.csr_array((values, (source, target)), shape=(len(users),) * 2) @ users
        return Factors(users, self.items, self.bias[:-1], float(self.bias[-1]))

    def folded(self, facts: Facts, rate: float, regularisation: float) -> Learned:
        """The same for the users of `facts`. Those who have changed are trained anew, with the items held still."""
        if facts is facts.crowd:
            return self
        users = np.zeros((len(facts.among), self.users.shape[1]), np.float32)
        users[facts.same_taste] = self.users[facts.among[facts.same_taste]]
        if len(changed := np.flatnonzero(~facts.same_taste & (facts.sizes > 0))):
            graph, still = facts.graph, np.full(len(self.items), np.inf, np.float32)  # AdaGrad's steps are then 0
            pairs = ranking.training_pairs(graph, facts.known, likes(graph, relevant(graph.edges["ratings"])), False)
            a, b = np.zeros(0, np.float32), np.zeros((0, 0), np.float32)
            learned = users, np.ones(len(users), np.float32), self.items, still, self.bias[:-1].astype(np.float32)
            state = ranking.State(*learned, a, b, a, b, np.float32(rate), np.float32(0), np.float32(regularisation))
            ranking.passes(pairs, state, np.flatnonzero(facts.crowd.holders), changed, PASSES)

        # A changed user's links weigh alike. With no taste of their own, they take their friends' as that too.
        links, source = facts.links, rows_of(facts.links)
        weights, same = np.sign(links.data).astype(np.float32), facts.same_links[source]
        first = facts.crowd.links.indptr[facts.among[source[same]]]
        weights[same] = self.weights[first + np.flatnonzero(same) - links.indptr[source[same]]]
        blank = np.flatnonzero((facts.sizes == 0) & (~facts.same_taste | facts.gained_links))
        shares = np.sign(links.data) * link_shares(source, links.data)
        users[blank] = sp.csr_array((shares, links.indices, links.indptr), links.shape)[blank] @ users
        return self._replace(users=users, weights=weights)


def link_shares(source: Ints, weights: Floats) -> Floats:
    """For each link, 1 over the number of its source's friends, or of their foes."""
    groups = 2 * source + (weights > 0)
    return np.float32(1) / np.bincount(groups).astype(np.float32)[groups]
