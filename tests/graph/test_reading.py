import re

import pandas as pd
import pytest

from signrec.graph import InputError

from support import assert_same_graph, graph

NODES = "MATCH (a:User {id: 'a'})-[r:RATED]->(x:Item {id: 'x'}), (b:User {id: 'b'}), (y:Item {id: 'y'})"


@pytest.fixture
def edit(store, cypher):
    """Change a small dataset in Cypher, and read it."""
    cypher(
        """UNWIND [['a', 'x', 5.0], ['b', 'y', 3.0]] AS row
        CREATE (:User {dataset: 'd', id: row[0]})-[:RATED {rating: row[2]}]->(:Item {dataset: 'd', id: row[1]})"""
    )

    def apply(clause):
        cypher(f"{NODES} {clause}")
        return store.read("d")

    return apply


@pytest.mark.parametrize(
    ("clause", "expected"),
    [
        ("CREATE (a)-[:RATED {rating: 2}]->(y)", {"ratings": "a,x,5 a,y,2 b,y,3"}),
        ("SET r.rating = 1", {"ratings": "a,x,1 b,y,3"}),
        ("REMOVE r.rating", {"ratings": "a,x, b,y,3"}),
        (
            "DELETE r CREATE (b)-[:RATED]->(x), (b)-[:RATED]->(x), (a)-[:RATED]->(y)",
            {"ratings": "a,y, b,x, b,x, b,y,3"},
        ),
        ("DETACH DELETE a, x", {"ratings": "b,y,3"}),
        ("SET r.at = 100 CREATE (a)-[:RATED {rating: 1, at: 50}]->(x)", {"ratings": "a,x,5,100 b,y,3,"}),
        ("SET r.at = 100 CREATE (a)-[:RATED {rating: 6}]->(x)", {"ratings": "a,x,6,100 b,y,3,"}),
        ("CREATE (a)-[:TRUSTS]->(b)-[:DISTRUSTS {weight: 2}]->(a)", {"links": "a,b,1 b,a,-2"}),
        ("CREATE (a)-[:DISTRUSTS]->(b), (a)-[:TRUSTS]->(b)", {"links": "a,b,-1"}),
        (
            "CREATE (a)-[:AGREES]->(:Preference {dataset: 'd', winner: 'y', loser: 'x'})<-[:DISAGREES]-(b)",
            {"choices": "a,y,x b,x,y"},
        ),
        ("CREATE (a)-[:AGREES]->(:Preference {dataset: 'd', winner: 'x', loser: 'deleted'})", {}),
        ("CREATE (a)-[:RATED {rating: 1}]->(:Item {dataset: 'other', id: 'y'}), (a)-[:TRUSTS]->(:User {id: 1})", {}),
    ],
)
def test_an_edit_in_cypher_counts(edit, store, clause, expected):
    expected = graph(**{"ratings": "a,x,5 b,y,3", **expected})
    assert_same_graph(edit(clause), expected)
    assert_same_graph(store.read_around("d", expected.user_ids), expected)


def test_a_time_may_have_any_of_cyphers_forms(edit):
    for value in [
        "datetime('2024-01-31T01:00+01:00')",
        "localdatetime('2024-01-31T00:00')",
        "date('2024-01-31')",
        "'2024-01-31'",
        "1706659200000",
    ]:
        assert edit(f"SET r.at = {value}").ratings["at"][0] == pd.Timestamp("2024-01-31", tz="UTC"), value


def test_an_unavailable_item_is_still_evidence(edit):
    read = edit("SET x.available = false, y.place = point({x: 1, y: 2}), y.lasts = duration('P1D'), y.sizes = [1, 2]")
    assert read.available.tolist() == [False, True]
    assert read.ratings["item"].tolist() == ["x", "y"]


def test_a_dataset_made_in_cypher_alone_is_listed_read_and_run(store, cypher, edges):
    cypher(
        """CREATE (a:User {dataset: 'own', id: 'a'})-[:RATED {rating: 5}]->(:Item {dataset: 'own', id: 'x'}),
            (a)-[:RATED {rating: 3}]->(:Item {dataset: 'own', id: 'y'})"""
    )
    assert store.datasets()[["dataset", "state", "ratings"]].to_numpy().tolist() == [["own", "ready", 2]]
    assert_same_graph(store.read("own"), graph(ratings="a,x,5 a,y,3"))
    with store.run("own", "m", {}) as run:
        assert_same_graph(run.graph, graph(ratings="a,x,5 a,y,3"))
    assert edges("RATES_FOR") == ["a RATES_FOR x>y"]


RATING = "(:User {dataset: 'd', id: 'a'})-[:RATED]->(:Item {id: 'x'}): "


@pytest.mark.parametrize(
    ("clause", "fault"),
    [
        ("SET r.rating = '5'", RATING + "the rating '5' is not a number"),
        ("SET r.rating = [4, 5]", RATING + "the rating [4, 5] is not a number"),
        ("SET r.rating = 1.0 / 0", RATING + "the rating inf is not a finite number"),
        ("SET r.count = -1", RATING + "the count -1 is not a number above zero"),
        ("SET r.at = 'last week'", RATING + "the at 'last week' is not a time"),
        ("SET r.at = true", RATING + "the at True is not a time"),
        ("SET r.at = duration('P1D')", RATING + "the at "),
        (
            "CREATE (a)-[:DISTRUSTS {weight: -1}]->(b)",
            "-[:DISTRUSTS]->(:User {id: 'b'}): the weight must be above zero",
        ),
        ("SET x.available = 'soon'", "(:Item {dataset: 'd', id: 'x'}): the available 'soon' is not true or false"),
        ("SET a.id = ''", "(:User {dataset: 'd', id: ''}): the user is empty"),
        ("CREATE (a)-[:AGREES]->(:Preference {dataset: 'd', winner: 1, loser: 'x'})", "the winner 1 is not text"),
        ("CREATE (a)-[:AGREES]->(:Preference {dataset: 'd', winner: 'x'})", "the loser is empty"),
    ],
)
def test_an_edit_that_breaks_the_schema_is_named_with_its_remedy(edit, store, clause, fault):
    message = f"{re.escape(fault)}.*Correct .*with Cypher"
    with pytest.raises(InputError, match=message):
        edit(clause)
    if "available" not in clause:
        with pytest.raises(InputError, match=message):
            store.read_around("d", ["" if "a.id" in clause else "a"])


@pytest.mark.parametrize(
    ("clause", "fault", "items"),
    [("SET x.id = 7", "id: 7}) has an id that is not text", ["7", "y"]), ("REMOVE x.id", "has no id", ["...", "y"])],
)
def test_the_query_offered_for_a_bad_id_corrects_it(edit, store, cypher, clause, fault, items):
    with pytest.raises(InputError, match=re.escape(fault)) as refusal:
        edit(clause)
    cypher(str(refusal.value).splitlines()[-1])
    assert list(store.read("d").item_ids) == items


def test_only_the_named_kinds_are_read_and_a_misspelt_one_is_refused(store):
    store.load("d", graph(ratings="a,x,5", links="a,b,1"))
    assert repr(store.read("d", ["links"])) == "SignedGraph(users=2, items=1, ratings=0, links=1, choices=0)"
    with pytest.raises(InputError, match="no kind of edges 'link'"):
        store.read("d", ["link"])
