import datetime
import decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from neo4j.time import DateTime

from signrec.graph import InputError
from signrec.graph.cookbook import QUERIES
from signrec.graph.store import edges as bulk
from signrec.graph.store import loading
from signrec.graph.store.loading import Tally

from strategies import tables
from support import assert_same_graph, graph, table

STATED = "RATED", "TRUSTS", "DISTRUSTS", "AGREES", "DISAGREES"
EVERYTHING = {
    "ratings": "a,x,5,100 a,y,3.5, a,z,, b,x,1, b,y,2,",
    "links": "a,b,2,200 b,a,-0.5,",
    "choices": "a,z,x,300 b,x,z,",
    "items": pd.DataFrame({"item": ["x"], "title": "Ex", "genres": "A|B", "available": "yes", "year": 1995}),
    "users": pd.DataFrame({"user": ["a"], "name": "Ann"}),
}


def at(seconds):
    return DateTime.from_native(datetime.datetime.fromtimestamp(seconds, datetime.UTC))


def test_the_stored_graph_is_exactly_the_documented_schema(store, cypher):
    store.load("d", graph(**EVERYTHING))

    def nodes(label):
        found = cypher(f"MATCH (n:{label}) RETURN n ORDER BY n.id, n.loser")
        return [{key: value for key, value in row["n"].items() if key != "signrecFingerprint"} for row in found]

    assert nodes("Dataset") == [{"name": "d", "format": 1, "state": "ready", "preferenceBudget": 1_000_000}]
    assert nodes("User") == [{"dataset": "d", "id": "a", "name": "Ann"}, {"dataset": "d", "id": "b"}]
    assert nodes("Item") == [
        {"dataset": "d", "id": "x", "title": "Ex", "genres": ["A", "B"], "available": True, "year": 1995},
        {"dataset": "d", "id": "y"},
        {"dataset": "d", "id": "z"},
    ]
    assert nodes("Preference") == [
        {"dataset": "d", "winner": "x", "loser": "y", "caption": "Ex > y"},
        {"dataset": "d", "winner": "x", "loser": "z", "caption": "Ex > z"},
    ]
    assert cypher("MATCH (n) RETURN count(n) AS nodes, max(size(labels(n))) AS labels") == [{"nodes": 8, "labels": 1}]
    found = cypher(
        """MATCH (a)-[r]->(b) RETURN coalesce(a.id, a.caption) AS a, type(r) AS type, coalesce(b.id, b.caption) AS b,
        properties(r) AS properties ORDER BY type, a, b"""
    )
    assert [tuple(row.values()) for row in found] == [
        ("b", "AGREES", "Ex > z", {}),
        ("a", "DISAGREES", "Ex > z", {"at": at(300)}),
        ("b", "DISTRUSTS", "a", {"weight": 0.5}),
        ("Ex > y", "LOSER", "y", {}),
        ("Ex > z", "LOSER", "z", {}),
        ("a", "RATED", "x", {"rating": 5, "at": at(100)}),
        ("a", "RATED", "y", {"rating": 3.5}),
        ("a", "RATED", "z", {"count": 1}),
        ("b", "RATED", "x", {"rating": 1}),
        ("b", "RATED", "y", {"rating": 2}),
        ("b", "RATES_AGAINST", "Ex > y", {}),
        ("a", "RATES_FOR", "Ex > y", {}),
        ("a", "TRUSTS", "b", {"weight": 2, "at": at(200)}),
        ("Ex > y", "WINNER", "x", {}),
        ("Ex > z", "WINNER", "x", {}),
    ]


@settings(max_examples=4)
@given(tables(), tables())
def test_two_loads_read_back_as_the_graph_of_both(store, cypher, first, second):
    cypher("MATCH (n) DETACH DELETE n")
    store.load("d", graph(**first))
    assert_same_graph(store.read("d"), graph(**first))

    store.load("d", graph(**second))
    both, read = graph(**{kind: pd.concat([first[kind], second[kind]]) for kind in first}), store.read("d")
    both.edges["ratings"]["count"] = both.edges["ratings"]["count"].clip(upper=1)  # a reload never adds to it
    assert_same_graph(read, both)


def test_loading_twice_changes_nothing(store, snapshot):
    store.load("d", graph(**EVERYTHING))
    before = snapshot()
    report = store.load("d", graph(**EVERYTHING))
    assert snapshot() == before
    assert report.tallies == {
        kind: Tally(0, 0, kept)
        for kind, kept in {"users": 2, "items": 3, "ratings": 5, "links": 2, "choices": 2}.items()
    }


def test_a_load_in_many_batches_is_whole(store, monkeypatch):
    monkeypatch.setattr(bulk.batches, "__defaults__", (7,))
    monkeypatch.setattr(loading, "NODE_ROWS", 3)
    for shift in (0, 1):
        signed = graph(ratings=" ".join(f"u{u},i{i},{(u * i + shift) % 5}" for u in range(6) for i in range(5)))
        report = store.load("d", signed)
        assert_same_graph(store.read("d"), signed)
        assert store.datasets()[["ratings", "derived"]].to_numpy().tolist() == [[30, report.derived_total]]


def test_changed_rows_replace_the_stored_ones(store, edges):
    store.load("d", graph(ratings="a,x,5 a,y,1", links="a,b,1 b,a,-1", choices="a,x,y b,y,x"))
    after = graph(ratings="a,x,2 a,y,1 b,x,3", links="a,b,-2 b,a,1", choices="a,y,x b,x,y")
    tallies = store.load("d", after).tallies
    assert [tallies[kind] for kind in ("ratings", "links", "choices")] == [Tally(1, 1, 1), *[Tally(0, 2, 0)] * 2]
    assert_same_graph(store.read("d"), after)
    assert edges(*STATED) == [
        "a DISAGREES x>y",
        "a DISTRUSTS b",
        "a RATED x",
        "a RATED y",
        "b AGREES x>y",
        "b RATED x",
        "b TRUSTS a",
    ]


def test_the_later_time_wins_against_the_store(store):
    store.load("d", graph(ratings="a,x,5,200 a,y,5,200", links="a,b,1,200 b,a,1,200", choices="a,x,y,200 b,x,y,200"))
    store.load("d", graph(ratings="a,x,1,100 a,y,1,300", links="a,b,-1,100 b,a,-1,300", choices="a,y,x,100 b,y,x,300"))
    expected = graph(ratings="a,x,5,200 a,y,1,300", links="a,b,1,200 b,a,-1,300", choices="a,x,y,200 b,y,x,300")
    assert_same_graph(store.read("d"), expected)


def test_times_far_from_today_come_back_unchanged(store):
    signed = graph(ratings="a,w,1,1969-07-20T20:17 a,x,1,0 a,y,1,1706725800123 a,z,1,9999-12-31")
    store.load("d", signed)
    assert_same_graph(store.read("d"), signed)


def test_a_row_with_no_rating_never_removes_one(store):
    store.load("d", graph(ratings="a,x,5,100"))
    store.load("d", graph(ratings="a,x,,200"))
    assert store.read("d").ratings[["rating", "count"]].to_numpy().tolist() == [[5, 1]]


def test_a_reload_sets_the_count(store, cypher):
    for count in (3, 3, 2, 0.5, 1e30):
        store.load("d", graph(ratings=table("ratings", "a,x").assign(count=count)))
        assert repr(cypher("MATCH ()-[r:RATED]->() RETURN r.count AS n")) == repr([{"n": count}])


def test_a_new_title_reaches_the_item_and_its_captions(store, cypher):
    store.load("d", graph(ratings="a,x,5 a,y,3", items=pd.DataFrame({"item": ["y"], "title": "Old", "year": 1995})))
    report = store.load("d", graph(items=pd.DataFrame({"item": ["y"], "title": "New", "year": None})))
    assert report.tallies["items"] == Tally(0, 1, 0)
    assert cypher("MATCH (p)-[:LOSER]->(i) RETURN p.caption AS caption, i.year AS year") == [
        {"caption": "x > New", "year": 1995}
    ]


def test_an_items_own_columns_become_properties_once(store, cypher):
    values = {"vector": np.array([0.5, 1]), "tags": ("a", "b"), "stock": np.int64(3), "price": decimal.Decimal("1.5")}
    values |= {"added": pd.Timestamp("2024-01-31", tz="UTC"), "day": datetime.date(2024, 1, 31)}
    signed = graph(items=pd.DataFrame([{"item": "x", **values}], dtype=object))
    store.load("d", signed)
    assert store.load("d", signed).tallies["items"] == Tally(0, 0, 1)
    assert cypher("MATCH (i:Item) RETURN [i.vector, i.tags, i.stock, i.price, i.added.day, i.day.day] AS all") == [
        {"all": [[0.5, 1], ["a", "b"], 3, 1.5, 31, 31]}
    ]


@pytest.mark.parametrize("value", [{"a": 1}, [1, "a"], [1, None], [[1]], 2**70, "\udcff"], ids=ascii)
def test_a_property_that_neo4j_cannot_hold_is_refused_before_the_first_write(store, snapshot, value):
    with pytest.raises(InputError, match=r"item 'x'.*'extra'|row 0: the extra"):
        store.load("d", graph(items=pd.DataFrame([{"item": "x", "extra": value}], dtype=object)))
    assert snapshot() == {}


def test_hostile_text_stays_text(store, cypher):
    texts = ["'}) DETACH DELETE n //", '"`\\u0060 $dataset {0} %s', "line\nbreak\x00\x1b[2J", "😀" * 1000, "🙂" * 1000]
    name = "`x'}) MATCH (n) DETACH DELETE n // {} $id"
    signed = graph(
        ratings=pd.DataFrame({"user": texts[0], "item": texts, "rating": range(5)}),
        links=pd.DataFrame({"source": texts, "target": "b"}),
        choices=pd.DataFrame({"user": texts, "winner": texts[0], "loser": texts[1]}),
        items=pd.DataFrame({"item": texts, "title": texts, texts[0]: texts, texts[1]: 1}),
    )
    cypher("CREATE (:Bystander)")
    store.load(name, signed, command=texts[1])
    assert_same_graph(read := store.read(name), signed)
    pd.testing.assert_frame_equal(read.items, signed.items, check_like=True)
    assert store.default_dataset() == name
    store.drop(name)
    assert cypher("MATCH (n) RETURN labels(n) AS labels") == [{"labels": ["Bystander"]}]


def test_a_reload_keeps_what_an_application_added(store, cypher):
    store.load("d", graph(ratings="a,x,5 a,y,3"))
    cypher(
        """MATCH (u:User)-[r:RATED]->(i:Item {id: 'x'}) SET u:Customer, u.email = 'a@x', i.stock = 2, r.review = 'fine'
        CREATE (u)-[:VIEWED]->(i)"""
    )
    store.load("d", graph(ratings="a,x,1", items=pd.DataFrame({"item": ["x"], "title": "Ex"})))
    query = """MATCH (u:Customer)-[r:RATED]->(i)<-[:VIEWED]-(u)
        RETURN [u.email, i.stock, r.review, r.rating, i.title] AS all"""
    assert cypher(query) == [{"all": ["a@x", 2, "fine", 1, "Ex"]}]


def test_a_changed_row_leaves_one_edge_where_an_application_made_several(store, cypher, edges):
    store.load("d", graph(ratings="a,x,5 b,y,1"))
    cypher(
        """MATCH (a:User {id: 'a'}), (b:User {id: 'b'}), (x:Item {id: 'x'})
        CREATE (a)-[:RATED {rating: 4}]->(x), (a)-[:TRUSTS]->(b), (a)-[:DISTRUSTS]->(b),
            (a)-[:AGREES]->(:Preference {dataset: 'd', winner: 'y', loser: 'x'})"""
    )
    store.load("d", graph(ratings="a,x,2", links="a,b,1", choices="a,x,y"))
    assert edges(*STATED) == ["a AGREES x>y", "a RATED x", "a TRUSTS b", "b RATED y"]


def test_a_reload_restores_a_deleted_item_without_doubling_its_choices(store, cypher, edges):
    signed = graph(ratings="b,x,1 b,z,2", choices="a,x,y")
    store.load("d", signed)
    cypher("MATCH (i:Item {id: 'x'}) DETACH DELETE i")
    store.load("d", signed)
    assert edges("AGREES", "RATES_AGAINST") == ["a AGREES x>y", "b RATES_AGAINST x>z"]
    assert cypher("MATCH ()-[r:WINNER]->() RETURN count(r) AS n") == [{"n": 2}]


def test_nodes_that_an_application_makes_during_a_load_are_joined_not_doubled(store, cypher, monkeypatch):
    def slip_in(*arguments):
        monkeypatch.undo()
        cypher(QUERIES["choose"], dataset="d", user="a", winner="y", loser="z")
        loading.mark_loading(*arguments)

    monkeypatch.setattr(loading, "mark_loading", slip_in)
    store.load("d", graph(choices="a,x,y b,y,z"))
    assert store.read("d").choices[["user", "winner", "loser"]].sum(axis=1).tolist() == ["axy", "ayz", "byz"]
    assert store.query("MATCH (n:User|Item|Preference) RETURN count(n) AS nodes")["nodes"].tolist() == [7]
    assert store.query("MATCH ()-[r:WINNER|LOSER]->() RETURN count(r) AS ends")["ends"].tolist() == [4]
