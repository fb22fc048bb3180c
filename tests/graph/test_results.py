import os
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from signrec.algorithms import Popular
from signrec.graph import InputError
from signrec.graph.store.writer import lock

from support import graph


def lists(**items):
    rows = [(user, item, rank, 1 / rank, "why") for user in items for rank, item in enumerate(items[user], 1)]
    return pd.DataFrame(rows, columns=["user", "item", "rank", "score", "reason"])


def near(**others):
    table = lists(**others).drop(columns="reason")
    return table.rename(columns={"item": "neighbour", "score": "similarity"})


def write(store, model, recommendations, neighbours=None, settings=None, **facts):
    with store.run("d", model, settings or {}, **facts) as run:
        run.write(run.graph.user_ids, recommendations, near() if neighbours is None else neighbours)


@pytest.fixture
def store(store):
    items, users = pd.DataFrame({"item": ["x"], "title": "Ex"}), pd.DataFrame({"user": ["b"], "name": "Bo"})
    store.load("d", graph(ratings="a,x,5 b,y,3 7,z,1", items=items, users=users))
    return store


def test_results_are_edges_with_the_documented_properties(store, cypher):
    with store.run("d", "m", {}) as run:
        run.write(run.graph.user_ids, lists(a="y"), near(a="b"))
        run.write_overall(lists(anyone="x").drop(columns="user"))
    found = cypher(
        """MATCH (a)-[r {model: 'm'}]->(b)
        RETURN coalesce(a.id, a.name) AS a, type(r) AS type, b.id AS b, properties(r) AS properties ORDER BY a, type"""
    )
    assert [tuple(row.values()) for row in found] == [
        ("a", "NEIGHBOUR", "b", {"model": "m", "rank": 1, "similarity": 1}),
        ("a", "RECOMMENDED", "y", {"model": "m", "rank": 1, "score": 1, "reason": "why"}),
        ("d", "RECOMMENDED", "x", {"model": "m", "rank": 1, "score": 1, "reason": "why"}),
    ]
    assert store.overall("d").to_dict("records") == [
        {"item": "x", "rank": 1, "score": 1, "title": "Ex", "reason": "why"}
    ]
    assert store.neighbours("d", "a").to_dict("records") == [
        {"user": "a", "neighbour": "b", "rank": 1, "similarity": 1, "name": "Bo"}
    ]


def test_lists_are_read_in_order_of_user_and_rank(store):
    written = lists(**{"7": "yx", "a": "zyx"})
    write(store, "m", written[::-1])
    pd.testing.assert_frame_equal(store.recommendations("d").drop(columns="title"), written)
    assert store.recommendations("d", 7)["item"].tolist() == ["y", "x"]
    assert store.recommendations("d", "b").empty


def test_a_run_replaces_its_own_models_edges_and_no_others(store, edges):
    write(store, "m", lists(a="yz", b="x"), near(a="b", b="a"))
    write(store, "other", lists(b="z"))
    assert store.recommendations("d")["item"].tolist() == ["z"]
    write(store, "m", lists(a="z"), near(a="7"))
    assert edges("RECOMMENDED", "NEIGHBOUR") == ["a NEIGHBOUR 7", "a RECOMMENDED z", "b RECOMMENDED z"]
    assert store.recommendations("d", model="other")["user"].tolist() == ["b"]


def test_nodes_deleted_during_a_run_are_skipped(store, cypher, edges):
    with store.run("d", "m", {}) as run:
        cypher("MATCH (n) WHERE n.id IN ['7', 'x'] DETACH DELETE n")
        run.write(run.graph.user_ids, lists(**{"7": "y", "a": "xz", "b": "z"}), near(a="7b"))
    assert edges("RECOMMENDED", "NEIGHBOUR") == ["a NEIGHBOUR b", "a RECOMMENDED z", "b RECOMMENDED z"]


def test_one_run_node_records_a_models_last_finished_run(store, cypher):
    write(store, "m", lists(), settings={"damping": 0.5})
    with pytest.raises(ZeroDivisionError), store.run("d", "m", {"damping": 0.0}):
        raise ZeroDivisionError
    assert store.last_run("d")["settings"] == {"damping": 0.5}
    write(store, "m", lists(), settings={"damping": 0.9}, top=20)
    query = "MATCH (r:Run) RETURN [r.dataset, r.model, r.settings, r.top, r.started <= r.finished] AS all"
    assert cypher(query) == [{"all": ["d", "m", '{"damping": 0.9}', 20, True]}]


def test_a_setting_may_be_a_numpy_number(store):
    write(store, "m", lists(), settings={"neighbourhood": pd.Series([50])[0]})
    assert store.last_run("d")["settings"] == {"neighbourhood": 50}


def test_reading_what_is_not_there_says_what_to_do(store):
    with pytest.raises(InputError, match=r"no finished run\. Make one with `signrec run`"):
        store.recommendations("d")
    write(store, "m", lists())
    with pytest.raises(InputError, match="no finished run of 'other', only of m"):
        store.neighbours("d", model="other")
    with pytest.raises(InputError, match="no user '007' in the dataset 'd'"):
        store.recommendations("d", "007")


def test_a_reader_never_sees_an_empty_or_mixed_list(store):
    versions = [[f"{version}{n}" for n in range(300)] for version in "pqr"]
    store.load("d", graph(items=pd.DataFrame({"item": [item for items in versions for item in items]})))
    write(store, "m", lists(a=versions[0]))

    def run():
        with store.run("d", "m", {}) as run:
            for turn in range(1, 8):
                run.write(pd.Index(["a"]), lists(a=versions[turn % 2]), near())

    def one_user(items):
        for _ in range(6):
            store.write_lists("d", "m", ["a"], lists(a=items), near())

    seen = set()
    with ThreadPoolExecutor(3) as pool:
        writers = [pool.submit(run), *(pool.submit(one_user, items) for items in versions[1:])]
        while not all(writer.done() for writer in writers):
            seen.add(tuple(store.recommendations("d", "a")["item"]))
        for writer in writers:
            writer.result()
    assert seen
    assert seen <= set(map(tuple, versions))


def test_a_reader_waits_for_a_commit_that_is_under_way(store, driver, cypher):
    write(store, "m", lists(a="y"))
    with ThreadPoolExecutor(1) as pool, driver.session() as session, session.begin_transaction() as committing:
        committing.run("MATCH (d:Dataset) SET d.format = d.format").consume()
        committing.run("MATCH ()-[r:RECOMMENDED]->() SET r.reason = 'new'").consume()
        reading = pool.submit(store.recommendations, "d", "a")
        while not reading.done() and not cypher("SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked'"):
            pass
    assert reading.result()["reason"].tolist() == ["new"]


def test_lists_are_written_without_a_claim_but_not_during_a_drop(store, cypher, edges):
    with store.run("d", "m", {}) as run:
        run.write(run.graph.user_ids, lists(a="yz", b="x"), near(a="b"))
        store.write_lists("d", "m", ["a", 7], lists(**{"a": "z", "7": "x"}), near(**{"7": "a"}))
    expected = ["7 NEIGHBOUR a", "7 RECOMMENDED x", "a RECOMMENDED z", "b RECOMMENDED x"]
    assert edges("RECOMMENDED", "NEIGHBOUR") == expected
    cypher("MATCH (d:Dataset) DETACH DELETE d")
    store.write_lists("d", "m", ["b"], lists(), near())
    cypher("MATCH (d:Dataset) SET d.state = 'dropping'")
    for dataset, message in (("d", "partly dropped"), ("other", "no dataset 'other'")):
        with pytest.raises(InputError, match=message):
            store.write_lists(dataset, "m", ["a"], lists(a="x"), near())
    assert edges("RECOMMENDED", "NEIGHBOUR") == expected[:-1]


def test_a_run_replaces_a_list_that_slipped_in_before_its_commit(store, edges, monkeypatch):
    def slip_in(tx, dataset):
        monkeypatch.undo()
        store.write_lists("d", "m", ["a"], lists(a="y"), near())
        return lock(tx, dataset)

    with store.run("d", "m", {}) as run:
        monkeypatch.setattr("signrec.graph.store.lists.lock", slip_in)
        run.write(pd.Index(["a"]), lists(a="z"), near())
    assert edges("RECOMMENDED") == ["a RECOMMENDED z"]


def test_saved_models_last_as_long_as_their_runs(store, cypher, home):
    def save(dataset, model):
        with store.run(dataset, model, {}) as run:
            Popular().fit(run.graph).save(run.model_file)
        assert store.model_file(dataset, store.last_run(dataset)["id"]) == run.model_file
        return run.model_file

    store.load("../D", graph(ratings="a,x,5"))
    old, other, elsewhere = save("d", "m"), save("d", "other"), save("../D", "m")
    old.with_name(".leftover").touch()
    cypher("MATCH (r:Run {dataset: 'd', model: 'm'}) CREATE (:Audit)-[:SAW]->(r)")
    new = save("d", "m")
    assert set(new.parent.iterdir()) == {new, other}
    assert elsewhere.parent.parent == home / "models"
    assert os.name == "nt" or new.parent.stat().st_mode & 0o077 == 0
    store.drop("d")
    assert not new.parent.exists()
    assert elsewhere.exists()
