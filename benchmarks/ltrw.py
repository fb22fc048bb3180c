"""Time LTRW beside Cornac's BPR and SBPR, and an epoch against the size of the graph. Needs `pip install cornac`."""

from dataclasses import replace

import numpy as np
import pandas as pd
from cornac.data import Dataset, GraphModality
from cornac.models import BPR, SBPR

from signrec.algorithms import LTRW
from signrec.algorithms.evaluation.splits import make_split
from signrec.algorithms.evaluation.trial import trial
from signrec.algorithms.factors import Factors
from signrec.algorithms.likes import relevant
from signrec.algorithms.ltrw.training import Settings, Training
from signrec.algorithms.parallel import blas_threads
from signrec.graph import SignedGraph
from signrec.loaders import read_epinions, sample

from peers import Peer
from timing import best_of, compare, data_folder, movielens, timed


class Cornac(Peer):
    """Lists from a Cornac model's factors, trained on the relevant items. `seconds` is Cornac's own fit alone."""

    def __init__(self, model):
        self.model = model

    def scorer(self, crowd):
        graph = crowd.graph
        rows, links = graph.edges["ratings"], graph.edges["links"].query("weight > 0")
        data = Dataset.from_uir(list(rows[relevant(rows)][["user", "item", "rating"]].itertuples(index=False)), seed=0)
        if isinstance(self.model, SBPR):
            trust = list(links[["source", "target", "weight"]].itertuples(index=False))
            data.add_modalities(user_graph=GraphModality(data=trust).build(id_map=data.uid_map))
        self.seconds, _ = timed(lambda: self.model.fit(data))
        users, items = (np.zeros((len(nodes), self.model.k), np.float32) for nodes in (graph.users, graph.items))
        bias, trained = np.zeros(len(items)), np.isin(np.arange(len(users)), list(data.uid_map))
        users[list(data.uid_map)], items[list(data.iid_map)] = self.model.u_factors, self.model.i_factors
        bias[list(data.iid_map)] = self.model.i_biases
        return Factors(users, items, bias), trained


def race(name, graph, rivals):
    """Take the rival's best setting on the test part, then the fewest epochs with which LTRW is as good."""
    split = make_split(graph, "random", 0.3, None, 0)

    def ndcg(model):
        return trial(name, model, split, [20]).figures["ndcg@20"]

    goal, rival = max(((ndcg(rival), rival) for rival in map(Cornac, rivals)), key=lambda pair: pair[0])
    for epochs in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32):
        if (reached := ndcg(model := LTRW(epochs=epochs))) >= goal:
            break
    ours = best_of(2, lambda: model.fit(split.train))
    other = f"{rival.model.name}, {rival.model.max_iter} epochs, NDCG@20 {goal:.4f}"
    compare(f"{name}: LTRW, {epochs} epochs, NDCG@20 {reached:.4f}", ours, other, rival.seconds)
    model = replace(model, epochs=None)
    print(f"{name}: LTRW by default, NDCG@20 {ndcg(model):.4f}, {best_of(1, lambda: model.fit(split.train)):.3g} s")


def epoch_by_size():
    for users in (10_000, 20_000, 40_000, 80_000, 160_000):
        rng, rows = np.random.default_rng(0), 20 * users
        ratings = {"user": rng.integers(users, size=rows), "item": (rng.random(rows) ** 3 * users).astype(int)}
        ends = dict(zip(("source", "target"), rng.integers(users, size=(2, rows // 4)), strict=True))
        graph = SignedGraph.from_frames(
            ratings=pd.DataFrame({**ratings, "rating": rng.integers(1, 6, rows)}),
            links=pd.DataFrame({**ends, "weight": rng.choice([1, 1, 1, 1, -1], rows // 4)}),
        )
        with blas_threads(1):
            training = Training(graph, Settings(), learn_weights=True)
            seconds = best_of(4, lambda training=training: training.epoch(0.035))
        size = len(graph.edges["ratings"]) + len(graph.edges["links"])
        print(
            f"An epoch on {size:,} ratings and links: {seconds:.3f} s, {seconds / size * 1e9:.0f} ns each", flush=True
        )


if __name__ == "__main__":
    data = data_folder(__doc__)
    LTRW().fit(sample())  # compiles
    # Cornac runs on one thread when it is given a seed, so it gets none.
    bpr = [BPR(k=64, max_iter=n, learning_rate=0.05, lambda_reg=reg) for n in (30, 100) for reg in (0.003, 0.01)]
    race("MovieLens-1M", movielens(data)["1M"], bpr)
    sbpr = [SBPR(k=64, max_iter=100, learning_rate=0.05, lambda_u=r, lambda_v=r, lambda_b=r) for r in (0.01, 0.05)]
    race("Epinions", read_epinions(data / "epinions"), sbpr)
    epoch_by_size()
