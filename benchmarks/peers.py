"""Outside recommenders as models, so that they get the same lists and measures. Each has a grid of settings."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import scipy.sparse as sp
from implicit.cpu.als import AlternatingLeastSquares

from signrec.algorithms.factors import Factors
from signrec.algorithms.likes import likes, relevant
from signrec.algorithms.model import Model, Service
from signrec.algorithms.parallel import blas_threads, blocks, joined, spread
from signrec.algorithms.top import top


class Peer(Model):
    """`scorer(crowd)` gives the scorer, and flags for the users whom it can serve. The others get popularity."""

    name = "peer"

    def _learn(self, crowd):
        return {}

    def _prepare(self, crowd, learned):
        service = Service(*self.scorer(crowd), lambda users, _: [""] * len(users))
        return lambda _: service


def interest(crowd):
    """1 for a relevant item, and 0.3 for another that the user rated."""
    liked = likes(crowd.graph, relevant(crowd.graph.edges["ratings"]))
    return sp.csr_matrix(0.3 * crowd.known + 0.7 * liked, dtype=np.float32)


@dataclass(eq=False)
class ALS(Peer):
    factors: int
    regularisation: float
    alpha: float

    def scorer(self, crowd):
        with blas_threads(1):
            model = AlternatingLeastSquares(self.factors, self.regularisation, self.alpha, random_state=0)
            model.fit(interest(crowd), show_progress=False)
        return Factors(model.user_factors, model.item_factors, np.zeros(len(crowd.holders))), crowd.sizes > 0

    @classmethod
    def grid(cls, graph):
        if len(graph.users) > 20_000:
            return [cls(128, 200, 30), cls(128, 400, 60)]
        return [cls(*point) for point in product((16, 64), (10, 20, 40, 80), (2, 4))]


@dataclass(eq=False)
class EASE(Peer):
    """On the 8,000 most liked items."""

    ridge: float

    def scorer(self, crowd):
        self.head = np.argsort(-crowd.liked.sum(axis=0), kind="stable")[:8000]
        self.rows = interest(crowd)[:, self.head]
        inverse = np.linalg.inv((self.rows.T @ self.rows).toarray() + self.ridge * np.eye(len(self.head), dtype="f4"))
        self.weights = np.ascontiguousarray(-inverse / inverse.diagonal())
        return self, np.diff(self.rows.indptr) > 0

    def best(self, users, request):
        def of_block(block):
            scores = self.rows[block] @ self.weights
            scores[request.known[block][:, self.head].nonzero()] = np.nan
            rows, columns, _ = top(scores, request.precedence[self.head], request.n)
            return block[rows], self.head[columns], scores[rows, columns]

        return joined(list(spread(of_block, blocks(users, 2048))))

    @classmethod
    def grid(cls, graph):
        return [cls(ridge) for ridge in (50, 100, 300, 1000)]
