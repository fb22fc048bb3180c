"""Blend beside SibRank, LTRW and outside recommenders on every data set, and Blend without each kind of evidence."""

import argparse
import zipfile
from pathlib import Path
from unittest.mock import patch

import pandas as pd

from signrec.algorithms import LTRW, Blend, Popular, SibRank
from signrec.algorithms.blend.evidence import Evidence
from signrec.algorithms.evaluation.metrics import catalogue_metrics
from signrec.algorithms.evaluation.splits import make_split
from signrec.algorithms.likes import FEW_RATINGS, relevant
from signrec.graph import SignedGraph
from signrec.loaders import read_epinions, read_movielens, read_table, sample

from peers import ALS, EASE
from timing import timed

NAMES = "ml-100k", "ml-1m", "filmtrust", "epinions-signed", "epinions"


def own_split(data, name, seed):
    """The training graph, and the held-out relevant items."""
    if name == "ml-1m":
        graph = SignedGraph.from_frames(read_table(data / "ml-1m-ratings.csv.gz", "ratings"))
    elif name == "filmtrust":
        with zipfile.ZipFile(data / name / "filmtrust.zip") as archive:
            columns = {"ratings.txt": ["user", "item", "rating"], "trust.txt": ["source", "target", "weight"]}
            graph = SignedGraph.from_frames(*(pd.read_csv(archive.open(f), sep=" ", names=columns[f]) for f in columns))
    else:
        graph = (read_movielens if name == "ml-100k" else read_epinions)(data / name)
    split = make_split(graph, "random", 0.3, None, seed)
    return split.train, split.ratings[split.ratings["relevant"]]


def saved_split(folder):
    train, test = (
        read_table(folder / f"{part}.csv", "ratings").astype({"user": str, "item": str}) for part in ("train", "test")
    )
    links = read_table(folder / "links.csv", "links") if (folder / "links.csv").exists() else None
    graph = SignedGraph.from_frames(train, links, users=test[["user"]].drop_duplicates())
    return graph, test[relevant(pd.concat([train, test]))[len(train) :]]


def measure(model, graph, wanted):
    """NDCG@20 for everyone and for users with few ratings, and the seconds to fit and to list for everyone."""
    seconds, lists = timed(lambda: model.fit(graph).recommend(n=20))
    ndcg = catalogue_metrics(lists[["user", "item", "score"]], wanted, [20])["ndcg@20"]
    cold = graph.ratings["user"].value_counts().reindex(ndcg.index, fill_value=0) < FEW_RATINGS
    return ndcg.mean(), ndcg[cold].mean(), seconds


def models(graph, wanted):
    for model in (Blend(), LTRW(), SibRank(), Popular()):
        yield model.name, measure(model, graph, wanted)
    for peer in (ALS, EASE):
        results = [measure(model, graph, wanted) for model in peer.grid(graph)]
        yield f"{peer.__name__}, best of {len(results)}", max(results)
        yield f"{peer.__name__}, the whole grid", (*max(results)[:2], sum(result[2] for result in results))


def ablation(graph, wanted):
    links, every_kind, used = graph.edges["links"], Evidence.kinds, {"ltrw": True, "srank": len(graph.users) < 2500}
    for name, gone in (("trust", links["weight"] > 0), ("distrust", links["weight"] < 0)):
        if gone.any():
            yield f"blend without {name}", measure(Blend(), graph.with_edges(links=links[~gone]), wanted)
    for name in filter(used.get, used):
        with patch.object(Evidence, "kinds", lambda *args, name=name: (k for k in every_kind(*args) if k.name != name)):
            yield f"blend without {name}", measure(Blend(), graph, wanted)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets: see docs/contributing.md")
    parser.add_argument("names", nargs="*", default=NAMES, help="default: all")
    parser.add_argument("--seed", type=int, default=0, help="of the splits")
    parser.add_argument("--splits", action="store_true", help="DATA/NAME holds train.csv, test.csv and links.csv")
    parser.add_argument("--only", choices=["models", "ablation"])
    given = parser.parse_args()
    for warm in (Blend(), SibRank()):
        warm.fit(sample()).recommend()  # compiles
    for name in given.names:
        split = saved_split(given.data / name) if given.splits else own_split(given.data, name, given.seed)
        for part in (models, ablation):
            for label, (ndcg, cold, seconds) in part(*split) if given.only in (None, part.__name__) else ():
                print(
                    f"{name:16} {label:24} NDCG@20 {ndcg:.4f}  under five ratings {cold:.4f}  {seconds:6.1f} s",
                    flush=True,
                )
