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
from signrec.loaders import read_epinions, read_movielens, read_table, sample

import floors
from generate import generate
from timing import own_server, timed

SIZES = {"tiny": 500, "usual": 50_000, "ten-times": 500_000}  # edges
COOKBOOK = "top", "neighbours", "unseen", "why", "group", "rate", "link"
LIBRARIES = "import pandas, neo4j"
KERNELS = "import scipy.sparse, numba.core.registry as r; r.cpu_target.target_context.refresh()"  # as any kernel does


def choices_only(n):
    rows = generate(n // 40, n // 60 + 20, n * 3 // 2, busiest=0.5)[0].sample(frac=1, random_state=0)
    pairs = rows.join(rows.groupby("user").shift(), suffixes=("", "2")).dropna()
    pairs = pairs.query("rating != rating2")[:n].astype(int)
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


def write_movielens(folder, ratings, items):
    ratings[["user", "item", "rating"]].to_csv(folder / "ratings.csv", index=False)
    items[["item", "title"]].to_csv(folder / "movies.csv", index=False)


def write_epinions(folder, ratings, links, items):
    for name, table in (("ratings_data", ratings), ("trust_data", links)):
        table.iloc[:, :3].to_csv(folder / f"{name}.txt", sep=" ", header=False, index=False)


RELEASES = {
    "dense": ("movielens", read_movielens, write_movielens),
    "links": ("epinions", read_epinions, write_epinions),
}


class Bench:
    """Python is set beside the floor. The CLI is set beside Python's time plus that of starting the libraries."""

    def __init__(self, driver, folder):
        self.driver, self.store, self.folder, self.rows, self.case = driver, Store(driver), folder, [], {}
        self.rates = floors.neo4j_rates(driver)
        self.light, self.heavy = floors.starting(LIBRARIES), floors.starting(f"{LIBRARIES}; {KERNELS}")

    def note(self, feature, way, seconds, beside=np.nan, megabytes=np.nan):
        row = {"feature": feature, "way": way, "seconds": seconds, "beside": beside, "ratio": seconds / beside}
        self.rows.append({**self.case, **row, "MB": megabytes})
        print(*(f"{value:.3g}" if isinstance(value, float) else value for value in self.rows[-1].values()), sep="\t")

    def cli(self, feature, words, beside=np.nan, **variables):
        seconds, megabytes = floors.process("-m", "signrec.cli", *words, **variables)
        self.note(feature, "CLI", seconds, beside, megabytes)

    def both(self, feature, words, work, floor, start, repeats=1):
        self.note(feature, "Python", seconds := median(repeats, work), floor)
        self.cli(feature, [*words, "--dataset", "cli"], seconds + start)

    def writing(self, feature, words, work, start, more=0.0):
        """The floor is the raw rate of the relationships and nodes that came or went, and `more`."""
        before, seconds = self.counts(), timed(work)[0]
        edges, nodes = self.counts() - before
        verb = "delete" if nodes < 0 else "create"
        floor = abs(edges) * self.rates[verb] + abs(nodes) * self.rates[f"{verb} node"] + more
        self.note(feature, "Python", seconds, floor or np.nan)
        self.cli(feature, words, seconds + start)

    def counts(self):
        return np.array(self.store.query("RETURN COUNT { ()-[r]->() } AS edges, COUNT { (n) } AS nodes").iloc[0], int)

    def query(self, name, **parameters):
        with self.driver.session(notifications_min_severity="OFF") as session:
            given = {"dataset": "python", "model": "blend", "n": 20, **parameters}
            self.note(name, "Cypher", seconds := median(60, lambda: session.run(QUERIES[name], given).data()))
        return seconds

    def load(self, what, source, read, budget=None, more=0.0, feature=None):
        words = ["load", what, source, "--dataset", "cli", *(["--preferences", budget] if budget else [])]
        feature = feature or f"load {what}"
        self.writing(feature, words, lambda: self.store.load("python", read(source), budget), self.light, more)

    def load_table(self, kind, table, *options, **named):
        table.to_csv(file := self.folder / f"{kind}.csv", index=False)
        self.load(kind, file, lambda path: SignedGraph.from_frames(**{kind: read_table(path, kind)}), *options, **named)

    def drop(self, feature="drop"):
        self.writing(feature, ["drop", "cli", "--yes"], partial(self.store.drop, "python"), self.light)

    def features(self, tables):
        graph = SignedGraph.from_frames(**tables)
        items = graph.items.assign(title=graph.items["item"] + "!", year=np.arange(len(graph.items)) % 10)
        for kind, table in tables.items():
            self.load_table(kind, table, "none" if kind == "ratings" else None)
        captions = len(graph.edges["choices"][["first", "second"]].drop_duplicates())
        self.load_table("items", items, more=(len(items) + captions) * self.rates["set"])

        fit = timed(lambda: algorithms.Blend().fit(graph).recommend(n=20))[0]
        self.writing("run", ["run", "--dataset", "cli"], partial(algorithms.run, self.store, "python"), self.heavy, fit)
        self.one_user(graph)
        self.everyone(graph, next(iter(tables)))
        self.drop()
        self.beside_peers(graph)
        if "ratings" in tables:
            self.load_table("ratings", tables["ratings"][:20_000], "100000", feature="load, with derived choices")
            self.drop("drop, with derived choices")
        if self.case["shape"] in RELEASES:
            what, read, write = RELEASES[self.case["shape"]]
            (folder := self.folder / what).mkdir(exist_ok=True)
            write(folder, items=items, **tables)
            self.load(what, folder, read, "none")
            for dataset in ("python", "cli"):
                self.store.drop(dataset)

    def one_user(self, graph):
        """The floor of what needs a model is the model's own work in memory, plus the cookbook's queries."""
        store, (user, other), item = self.store, graph.user_ids[[len(graph.users) // 2, 0]], graph.item_ids[0]
        given = {"user": user, "item": item, "users": [user, other], "rating": 4, "other": other, "trusts": True}
        took = {name: self.query(name, **given) for name in COOKBOOK}
        for verb, read in (("recommend", store.recommendations), ("neighbours", store.neighbours)):
            self.both(verb, [verb, user], partial(read, "python", user), took.get(verb, took["top"]), self.light, 60)

        fold = partial(algorithms.saved_model(store, "python").fold_in, store.read_around("python", [user]), user)
        listing = median(9, lambda: fold().recommend(n=20)) + took["why"]
        work = partial(algorithms.update, store, "python", user)
        self.both("update", ["run", "--user", user], work, listing + took["rate"], self.heavy, 9)
        floor = median(9, lambda: fold().explain(user, item)) + took["why"]
        work = partial(algorithms.explain, store, "python", user, item)
        self.both("explain", ["explain", user, item], work, floor, self.heavy, 9)

        def where():
            return algorithms.recommend_among(store, "python", user, store.items_where("python", {"year": "3"}))

        floor = listing + len(graph.items) * self.rates["read node"]
        self.both("recommend --where", ["recommend", user, "--where", "year=3"], where, floor, self.heavy, 5)

    def everyone(self, graph, kind):
        store, rates, lists = self.store, self.rates, self.store.recommendations("python")
        (pairs := lists[["user", "item"]][:100_000]).to_csv(file := self.folder / "pairs.csv", index=False)
        floor = median(3, partial(algorithms.saved_model(store, "python").score, pairs))
        self.both("score", ["score", file], partial(algorithms.score, store, "python", pairs), floor, self.heavy, 3)

        floor = len(lists) * 2 * rates["read"]  # five properties, to the floor's two
        work = partial(store.recommendations, "python")
        self.both("export lists", ["export", "recommendations"], work, floor, self.light)
        nodes = (len(graph.users) + len(graph.items)) * rates["read node"]
        floor, read = nodes + len(graph.edges[kind]) * rates["read"], partial(store.read, "python", [kind])
        self.both(f"export {kind}", ["export", kind], lambda: getattr(read(), kind), floor, self.light)

        words, models = ["evaluate", "--model", "ltrw", "--set", "ltrw.epochs=6"], {"ltrw": algorithms.LTRW(epochs=6)}
        floor = nodes + sum(map(len, graph.edges.values())) * rates["read"]
        floor += timed(partial(algorithms.evaluate, graph, models))[0]
        self.both("evaluate", words, lambda: algorithms.evaluate(store.read("python"), models), floor, self.heavy)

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
        bench = Bench(driver, Path(folder))
        bench.cli("start-up", ["--help"], floors.starting("import typer"))
        bench.cli("demo, compiling", ["demo"], NUMBA_CACHE_DIR=folder)
        bench.cli("demo, again", ["demo"], NUMBA_CACHE_DIR=folder)
        algorithms.SibRank().fit(sample())
        for size, shape in itertools.product(given.sizes, given.shapes):
            bench.case = {"shape": shape, "size": size}
            bench.features(SHAPES[shape](SIZES[size]))
    worst = pd.DataFrame(bench.rows).groupby(["feature", "way", "size"], sort=False)[["seconds", "ratio", "MB"]].max()
    print("\nThe worst of the shapes:")
    print(worst.unstack("size", sort=False).to_string(float_format="{:.3g}".format))
