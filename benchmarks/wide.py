"""Time each feature by the CLI, Python and Cypher, on generated data of several shapes, beside its peer or floor."""

import argparse
import itertools
import sys
import tempfile
from functools import partial
from pathlib import Path

import neo4j
import numpy as np
import pandas as pd

from signrec import algorithms
from signrec.algorithms.scorers import Request
from signrec.algorithms.sibrank.network import preference_network
from signrec.algorithms.sibrank.shared import shared_preferences
from signrec.graph import SignedGraph, Store
from signrec.graph.cookbook import QUERIES
from signrec.loaders import read_table, sample

import floors
from generate import generate
from timing import own_server, timed

SIZES = {"tiny": 500, "usual": 50_000, "ten-times": 500_000}  # edges


def choices_only(n):
    rows = generate(n // 40, n // 60 + 20, n * 3 // 2, busiest=0.5)[0].sample(frac=1, random_state=0)
    pairs = (
        rows.join(rows.groupby("user").shift(), suffixes=("", "2")).dropna().query("rating != rating2")[:n].astype(int)
    )
    ends = np.where(pairs["rating"] > pairs["rating2"], pairs[["item", "item2"]].T, pairs[["item2", "item"]].T)
    return {"choices": pd.DataFrame({"user": pairs["user"], "winner": ends[0], "loser": ends[1]})}


SHAPES = {
    "dense": lambda n: {"ratings": generate(int(2 * n**0.5), int(1.6 * n**0.5), n, busiest=0.6)[0]},
    "sparse": lambda n: {"ratings": generate(n // 15, n // 3, n, busiest=min(0.2, 3000 / n))[0]},
    "choices": choices_only,
    "links": lambda n: dict(
        zip(("ratings", "links"), generate(n // 20 + 30, n // 40 + 20, n // 4, n * 6 // 10, n // 7), strict=True)
    ),
}


class Bench:
    def __init__(self, driver):
        self.driver, self.store, self.rows, self.case = driver, Store(driver), [], {}
        self.rates = floors.neo4j_rates(driver)
        self.light, self.heavy = map(floors.importing, ("pandas, neo4j", "pandas, neo4j, scipy.sparse, numba.cpython"))

    def note(self, feature, way, seconds, beside=np.nan, megabytes=np.nan):
        row = {"feature": feature, "way": way, "seconds": seconds, "beside": beside, "ratio": seconds / beside}
        self.rows.append({**self.case, **row, "MB": megabytes})
        print(*(f"{value:.3g}" if isinstance(value, float) else value for value in self.rows[-1].values()), sep="\t")

    def cli(self, feature, words, beside=np.nan, **variables):
        seconds, megabytes = floors.process("-m", "signrec.cli", *words, **variables)
        self.note(feature, "CLI", seconds, beside, megabytes)

    def both(self, feature, words, work, floor=np.nan, start=None, repeats=1):
        """Python is set beside the floor, and the CLI beside Python plus the import of the libraries."""
        self.note(feature, "Python", seconds := median(repeats, work), floor)
        self.cli(feature, [*words, "--dataset", "cli"], seconds + (start or self.heavy))

    def query(self, name, **parameters):
        with self.driver.session(notifications_min_severity="OFF") as session:
            given = {"dataset": "python", "model": "blend", "n": 20, **parameters}
            self.note(name, "Cypher", seconds := median(60, lambda: session.run(QUERIES[name], given).data()))
        return seconds

    def edges(self):
        return self.driver.execute_query("MATCH ()-[r]->() RETURN count(r)").records[0][0]

    def load(self, kind, file):
        graph = SignedGraph.from_frames(**{kind: read_table(file, kind)})
        self.store.load("python", graph, "none" if kind == "ratings" else None)

    def features(self, tables, folder):
        store, rates, graph = self.store, self.rates, SignedGraph.from_frames(**tables)
        for kind, table in {**tables, "items": graph.items.assign(title=graph.items["item"] + "!")}.items():
            table.to_csv(file := folder / f"{kind}.csv", index=False)
            before, seconds = self.edges(), timed(partial(self.load, kind, file))[0]
            self.note(f"load {kind}", "Python", seconds, (self.edges() - before or np.nan) * rates["create"])
            words = ["load", kind, file, "--dataset", "cli", *["--preferences", "none"] * (kind == "ratings")]
            self.cli(f"load {kind}", words, seconds + self.light)
        if "ratings" in tables:
            store.load("view", graph_of_some := SignedGraph.from_frames(tables["ratings"][:20_000]), "none")
            before, seconds = self.edges(), timed(lambda: store.load("view", graph_of_some, 100_000))[0]
            self.note("derived choices", "Python", seconds, (self.edges() - before or np.nan) * rates["create"])
            store.drop("view")

        before, fit = self.edges(), timed(lambda: algorithms.Blend().fit(graph).recommend(n=20))[0]
        seconds, report = timed(lambda: algorithms.run(store, "python"))
        self.note("run", "Python", seconds, fit + (self.edges() - before) * rates["create"])
        self.cli("run", ["run", "--dataset", "cli"], seconds + self.heavy)

        user, other, item = *graph.user_ids[[len(graph.users) // 2, 0]], graph.item_ids[0]
        for name in ("neighbours", "unseen", "why", "group", "rate", "link"):
            self.query(name, user=user, item=item, users=[user, other], rating=4, other=other, trusts=True)
        top = self.query("top", user=user)
        self.both("recommend", ["recommend", user], lambda: store.recommendations("python", user), top, self.light, 30)
        self.both("update", ["run", "--user", user], lambda: algorithms.update(store, "python", user), repeats=9)
        self.both(
            "explain", ["explain", user, item], lambda: algorithms.explain(store, "python", user, item), repeats=9
        )
        pairs = store.recommendations("python")[["user", "item"]][:100_000]
        pairs.to_csv(file := folder / "pairs.csv", index=False)
        self.both("score", ["score", file], lambda: algorithms.score(store, "python", pairs))
        floor = report.recommendations * 2 * rates["read"]  # five properties, to the floor's two
        self.both(
            "export lists", ["export", "recommendations"], lambda: store.recommendations("python"), floor, self.light
        )
        kind, table = next(iter(tables.items()))
        floor = len(table) * rates["read"]
        self.both(
            f"export {kind}", ["export", kind], lambda: getattr(store.read("python", [kind]), kind), floor, self.light
        )
        words, model = ["evaluate", "--model", "ltrw", "--set", "ltrw.epochs=6"], algorithms.LTRW(epochs=6)
        self.both("evaluate", words, lambda: algorithms.evaluate(store.read("python"), {"ltrw": model}))

        before, seconds = self.edges(), timed(lambda: store.drop("python"))[0]
        self.note("drop", "Python", seconds, (before - self.edges()) * rates["delete"])
        self.cli("drop", ["drop", "cli", "--yes"], seconds + self.light)
        self.beside_peers(graph)

    def beside_peers(self, graph):
        model = algorithms.LTRW(epochs=12).fit(graph)
        factors, facts, users = model._service.scorer, model._facts, np.arange(len(graph.users))
        request = Request(20, ~graph.available, facts.known, facts.precedence)
        theirs = min(floors.implicit_lists(factors, facts.known) for _ in range(2))
        self.note("top-N scoring", "Python", median(3, lambda: factors.best(users, request)), theirs)
        if (signs := shared_preferences(preference_network(graph), 0.85).signs).nnz:
            self.note("SRank", "Python", timed(lambda: algorithms.SibRank().fit(graph))[0], floors.pageranks(signs))


def median(repeats, work):
    return float(np.median([timed(work)[0] for _ in range(repeats)]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="*", default=list(SHAPES), choices=SHAPES)
    parser.add_argument("--sizes", nargs="*", default=list(SIZES), choices=SIZES)
    given = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with (
        own_server() as at,
        neo4j.GraphDatabase.driver(at.uri, auth=(at.username, at.password)) as driver,
        tempfile.TemporaryDirectory() as folder,
    ):
        bench = Bench(driver)
        bench.cli("start-up", ["--help"], floors.importing("typer"))
        bench.cli("demo, compiling", ["demo"], NUMBA_CACHE_DIR=folder)
        bench.cli("demo, again", ["demo"], NUMBA_CACHE_DIR=folder)
        algorithms.SibRank().fit(sample())
        for size, shape in itertools.product(given.sizes, given.shapes):
            bench.case = {"shape": shape, "size": size}
            bench.features(SHAPES[shape](SIZES[size]), Path(folder))
    worst = pd.DataFrame(bench.rows).groupby(["feature", "way", "size"], sort=False)[["seconds", "ratio", "MB"]].max()
    print(
        "\nThe worst of the shapes:",
        worst.unstack("size", sort=False).to_string(float_format="{:.3g}".format),
        sep="\n",
    )
