import itertools
import os
import subprocess
import sys

import pytest

from signrec.graph import DatabaseError, InputError
from signrec.graph.store.database import Database
from signrec.graph.store.writer import Writer, claim

from support import assert_same_graph, graph

SMALL = {"ratings": "a,x,5 a,y,3 b,x,1 b,y,2", "links": "a,b,1", "choices": "b,z,x"}
ALL_TYPES = "RATED", "TRUSTS", "DISAGREES", "RATES_FOR", "RATES_AGAINST"

# Stops for good once the ratings are in, as a load does at the moment of a kill.
HALTED_LOAD = """
import sys, pandas as pd
from signrec.graph import SignedGraph, Store
from signrec.graph.store import loading, writer
writer.CLAIM_SECONDS = 1.0
loading.refresh_view = lambda *_: (print("halfway", flush=True), sys.stdin.read())
ratings = pd.DataFrame({"user": "a", "item": ["x", "y"], "rating": [5, 3]})
Store.connect().load("d", SignedGraph.from_frames(ratings), command="signrec load ratings r.csv")
"""


def test_after_a_kill_a_run_names_the_load_and_that_load_completes_it(store, edges):
    with subprocess.Popen([sys.executable, "-c", HALTED_LOAD], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as load:
        said = load.stdout.readline()
        load.kill()
    assert said.strip() == b"halfway"
    assert store.datasets()["state"].tolist() == ["loading ratings"]

    store.load("d", graph(links="a,b,1"))  # another kind of table does not complete it
    with pytest.raises(InputError, match=r"Complete it with: signrec load ratings r\.csv"), store.run("d", "m", {}):
        pass
    store.load("d", graph(ratings="a,x,5 a,y,3"))
    assert store.datasets()["state"].tolist() == ["ready"]
    assert edges(*ALL_TYPES) == ["a RATED x", "a RATED y", "a RATES_FOR x>y", "a TRUSTS b"]


def test_a_load_cut_short_at_any_write_is_completed_by_the_same_load(store, cypher, edges, monkeypatch):
    def stored():
        return edges(*ALL_TYPES), cypher("MATCH (p)-[r:WINNER|LOSER]->() RETURN count(r) AS n")

    def write_until_cut(writer, work):
        if next(writes) >= cut:
            raise KeyboardInterrupt
        write(writer, work)

    write, writes, cut, signed = Writer.write, itertools.count(), float("inf"), graph(**SMALL)
    monkeypatch.setattr(Writer, "write", write_until_cut)
    store.load("d", signed)
    whole = stored()
    for place in range(1, next(writes)):
        cypher("MATCH (n) DETACH DELETE n")
        writes, cut = itertools.count(), place
        with pytest.raises(KeyboardInterrupt):
            store.load("d", signed)
        with pytest.raises(InputError, match="has not finished"):
            store.read("d")
        cut = float("inf")
        store.load("d", signed)
        assert stored() == whole, place
    assert_same_graph(store.read("d"), signed)


def test_a_second_writer_waits_out_a_renewed_claim_then_names_its_holder(store, short_claim, caplog):
    caplog.set_level("INFO", "signrec")
    store.load("d", graph(ratings="a,x,5"))
    with store.run("d", "m", {}):
        store.load("another", graph())
        with pytest.raises(DatabaseError, match=f"being written by process {os.getpid()} on "):
            store.load("d", graph(ratings="a,x,1"))
    assert "Waiting up to 2 s" in caplog.text
    assert store.read("d").ratings["rating"].tolist() == [5]


def test_an_expired_claim_is_taken_over_and_its_holder_can_write_no_more(store, driver, cypher):
    store.load("d", graph())
    database = Database(driver, None)
    with claim(database, "d") as old:
        cypher("MATCH (d:Dataset) SET d.writerExpires = datetime() - duration('PT1S')")
        with claim(database, "d") as new:
            with pytest.raises(DatabaseError, match="Another writer took over"):
                old.run("CREATE (:Mark {by: 'old'})")
            new.run("CREATE (:Mark {by: 'new'})")
    assert cypher("MATCH (m:Mark) RETURN m.by AS by") == [{"by": "new"}]


def test_a_claim_that_lapsed_but_was_not_taken_still_writes(store, driver, cypher):
    store.load("d", graph())
    with claim(Database(driver, None), "d") as writer:
        cypher("MATCH (d:Dataset) SET d.writerExpires = datetime() - duration('PT1S')")
        writer.run("CREATE (:Mark)")
    assert cypher("MATCH (m:Mark) RETURN count(m) AS n") == [{"n": 1}]


def test_a_transaction_repeated_after_a_lost_reply_commits_once(store, driver, cypher):
    class Repeating(Database):
        def write(self, work):
            super().write(work)
            return super().write(work)

    store.load("d", graph())
    with claim(Repeating(driver, None), "d") as writer:
        writer.run("CREATE (:Mark)")
    assert cypher("MATCH (m:Mark) RETURN count(m) AS n") == [{"n": 1}]
