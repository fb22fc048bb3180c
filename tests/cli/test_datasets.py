"""Listing, choosing and dropping datasets."""

import io
import json

import pytest

from support import graph


def test_an_empty_database_points_to_the_demo(signrec, mistake, store):
    outcome = signrec("datasets")
    assert (outcome.out, "signrec demo" in outcome.err) == ("", True)
    assert json.loads(signrec("datasets", "--format", "json").out) == []
    assert "signrec demo" in mistake("run")


def test_datasets_are_listed_with_their_counts_and_last_run(signrec, shop):
    signrec("run", "--model", "sibrank")
    (row,) = json.loads(signrec("datasets", "--format", "json").out)
    counts = {"users": 3, "items": 4, "ratings": 8, "choices": 2, "trust": 1, "distrust": 1}
    assert row.items() >= {"dataset": "default", "state": "ready", "model": "sibrank", **counts}.items()
    values = [str(value) for value in row.values()]
    assert [line.split() for line in signrec("datasets").out.splitlines()] == [list(row), values]
    assert signrec("datasets", "--format", "CSV").out.splitlines() == [",".join(row), ",".join(values)]


def test_the_default_dataset_is_the_only_one_other_than_demo(signrec, mistake, store, write):
    store.load("demo", graph(ratings="ann,x,1"))
    assert signrec("export", "ratings").err == "Using the dataset demo.\n"
    signrec("load", "ratings", write("r.txt", "bob y 2\n"))
    outcome = signrec("export", "ratings")
    assert (outcome.out, outcome.err) == ("user,item,rating\nbob,y,2.0\n", "Using the dataset default.\n")
    signrec("load", "ratings", "r.txt", "--dataset", "shop")
    assert "--dataset: default, demo, shop" in mistake("export", "ratings")
    assert signrec("export", "ratings", "--dataset", "demo").out == "user,item,rating\nann,x,1.0\n"
    assert "no dataset 'shops'" in mistake("run", "--dataset", "shops")


@pytest.mark.parametrize("answer", ["n\n", "\n", ""])
def test_drop_does_nothing_without_a_yes(signrec, store, monkeypatch, answer):
    store.load("shop", graph(ratings="ann,x,1"))
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    assert "--yes" in signrec("drop", "shop", fails=True).err
    assert len(store.read("shop").ratings) == 1


def test_drop_warns_of_other_relationships_and_removes_only_its_dataset(signrec, mistake, store, cypher, monkeypatch):
    for name in ("shop", "other"):
        store.load(name, graph(ratings="ann,x,1"))
    cypher("MATCH (u:User {dataset: 'shop'}) CREATE (u)-[:LIVES_IN]->(:Town)")
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    err = signrec("drop", "shop").err
    assert err.index("1 LIVES_IN") < err.index("Delete 'shop'") < err.index("Dropped shop.")
    assert store.datasets()["dataset"].tolist() == ["other"]
    assert "no dataset 'shop'" in mistake("drop", "shop", "--yes")
    signrec("drop", "other", "--yes")
    assert cypher("MATCH (n) RETURN labels(n) AS labels") == [{"labels": ["Town"]}]
