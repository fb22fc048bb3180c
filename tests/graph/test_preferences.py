import pandas as pd
import pytest

from signrec.graph import InputError

from support import assert_same_graph, graph

DERIVED = "RATES_FOR", "RATES_AGAINST"
RATINGS = "a,x,5 a,y,3 a,z,4 b,x,1 b,y,2"
WHOLE = ["a RATES_AGAINST y>z", "a RATES_FOR x>y", "a RATES_FOR x>z", "b RATES_AGAINST x>y"]


def run(store):
    with store.run("d", "m", {}):
        pass


def test_a_budget_keeps_the_pairs_among_the_most_rated_items(store, cypher, edges):
    report = store.load("d", graph(ratings=RATINGS), preferences=3)
    assert (report.derived_stored, report.derived_total, report.derived_items) == (2, 4, 2)
    assert edges(*DERIVED) == ["a RATES_FOR x>y", "b RATES_AGAINST x>y"]
    assert cypher("MATCH (d:Dataset) RETURN d.preferenceItems AS n") == [{"n": 2}]
    assert_same_graph(store.read("d"), graph(ratings=RATINGS))


def test_a_budget_holds_until_another_is_given(store, cypher, edges):
    store.load("d", graph(ratings=RATINGS), preferences="none")
    store.load("d", graph(ratings=RATINGS))
    run(store)
    assert edges(*DERIVED) == []
    store.load("d", graph(ratings=RATINGS), preferences="all")
    assert edges(*DERIVED) == WHOLE
    store.load("d", graph(ratings=RATINGS), preferences="0")
    assert cypher("MATCH (p:Preference) RETURN p") == []


def test_the_view_follows_which_items_are_most_rated(store, edges):
    store.load("d", graph(ratings="a,x,5 a,y,3 a,z,4"), preferences=1)
    store.load("d", graph(ratings="b,z,1"))
    assert edges(*DERIVED) == ["a RATES_FOR x>z"]


@pytest.mark.parametrize("budget", ["some", -1, 1.5, ""])
def test_a_bad_budget_is_refused_before_the_first_write(store, snapshot, budget):
    with pytest.raises(InputError, match="all, none or a number of edges"):
        store.load("d", graph(ratings=RATINGS), preferences=budget)
    assert snapshot() == {}


def test_a_stated_choice_overrides_the_derived_one_while_it_stands(store, cypher, edges):
    store.load("d", graph(ratings=RATINGS))
    store.load("d", graph(choices="a,y,x"))
    assert edges("DISAGREES", *DERIVED) == ["a DISAGREES x>y", *(edge for edge in WHOLE if edge != "a RATES_FOR x>y")]
    cypher("MATCH ()-[r:DISAGREES]->() DELETE r")
    run(store)
    assert edges(*DERIVED) == WHOLE


def test_a_run_rewrites_only_the_users_whose_ratings_changed(store, cypher, edges):
    store.load("d", graph(ratings=RATINGS))
    cypher("MATCH ()-[r:RATES_FOR|RATES_AGAINST]->() SET r.old = true")
    cypher("MATCH (:User {id: 'b'})-[r:RATED]->(:Item {id: 'x'}) SET r.rating = 5")
    run(store)
    assert edges(*DERIVED) == [*WHOLE[:3], "b RATES_FOR x>y"]
    assert cypher("MATCH (u)-[r {old: true}]->() RETURN u.id AS id, count(r) AS n") == [{"id": "a", "n": 3}]


def test_a_preference_that_nobody_holds_goes_unless_someone_added_to_it(store, cypher):
    store.load("d", graph(ratings="a,w,1 a,x,2 a,y,3 a,z,4"))
    cypher("MATCH (p:Preference {winner: 'w', loser: 'x'}) SET p.note = 'keep'")
    cypher("MATCH (p:Preference {winner: 'w', loser: 'y'}) SET p:Debated")
    cypher("MATCH (p:Preference {winner: 'w', loser: 'z'}) CREATE (:Comment)-[:ABOUT]->(p)")
    cypher("MATCH ()-[r:RATED]->() DELETE r")
    run(store)
    kept = cypher("MATCH (p:Preference) RETURN p.caption AS caption ORDER BY caption")
    assert [row["caption"] for row in kept] == ["w > x", "w > y", "w > z"]


@pytest.mark.parametrize("titled", ["x", "z", "xyz"])
def test_captions_follow_new_titles_on_either_side(store, titled):
    store.load("d", graph(choices="a,x,y a,x,z a,y,z"))
    store.load("d", graph(items=pd.DataFrame({"item": list(titled), "title": list(titled.upper())})))
    captions = store.query("MATCH (p:Preference) RETURN p.caption AS caption ORDER BY p.winner, p.loser")["caption"]
    assert " ".join(captions) == "x > y x > z y > z".translate(str.maketrans(titled, titled.upper()))
