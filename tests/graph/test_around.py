import pandas as pd
import pytest

from signrec.graph import InputError

from support import assert_same_graph, graph

NEAR = {
    "ratings": "7,x,5,1700000000.123 7,y,, friend,y,3, foe,z,1,",
    "links": "7,friend,2, 7,foe,-1,1700000001 fan,7,1, friend,7,1,",
    "choices": "7,y,x,1700000002 friend,w,x,",
}
FAR = {"ratings": "fan,x,2, far,v,4,", "links": "friend,far,1, fan,foe,1,", "choices": "fan,x,v,"}


@pytest.fixture
def store(store):
    users = pd.DataFrame({"user": ["fan", "far"], "name": ["Fay", "Farah"]})
    items = pd.DataFrame(
        {
            "item": ["v", "w", "x", "y"],
            "genres": ["Comedy", "Comedy|Drama", "Drama", "Comedy|Film-Noir"],
            "available": [False, None, True, None],
            "year": [1995, 1995, 1995, 2001],
        }
    )
    store.load("d", graph(**{kind: f"{NEAR[kind]} {FAR[kind]}" for kind in NEAR}, users=users, items=items), "none")
    return store


def test_the_part_around_a_user_is_theirs_and_that_of_those_they_link_to(store):
    part = store.read_around("d", [7])
    assert_same_graph(part, graph(**NEAR))
    assert part.users.dropna().to_numpy().tolist() == [["fan", "Fay"]]
    with pytest.raises(InputError, match="no user '007' in the dataset 'd'"):
        store.read_around("d", ["7", "007"])


def test_the_part_around_nobody_is_empty_and_around_everybody_has_every_edge(store):
    assert repr(store.read_around("d", [])) == "SignedGraph(users=0, items=0, ratings=0, links=0, choices=0)"
    whole = store.read("d")
    assert_same_graph(store.read_around("d", whole.user_ids), whole)


def test_a_friends_numeric_id_and_an_unready_dataset_are_refused(store, cypher):
    cypher("MATCH (u:User {id: 'friend'}) SET u.id = 8")
    with pytest.raises(InputError, match=r"id: 8}\) has an id that is not text"):
        store.read_around("d", ["7"])
    cypher("MATCH (d:Dataset) SET d.state = 'dropping'")
    with pytest.raises(InputError, match="partly dropped"):
        store.read_around("d", ["7"])


def test_only_what_exists_and_is_available_is_listable(store, cypher):
    cypher("MATCH (i:Item {id: 'y'}) SET i.available = 'no'")
    assert store.listable("d", ["v", "w", "x", "y", "gone"], [7, "gone"]) == ({"w", "x"}, {"7"})
    assert store.listable("other", ["w"], []) == (set(), set())


def test_items_are_found_by_their_properties(store, cypher):
    cypher("MATCH (i:Item {id: 'z'}) SET i.genres = 'Horror|Comedy', i.`on sale` = true, i.year = 1995.0")
    assert store.items_where("d", {"genres": "comedy"}) == ["w", "y", "z"]
    assert store.items_where("d", {"genres": "COMEDY", "year": "1995"}) == ["w", "z"]
    assert store.items_where("d", {"genres": "horror|comedy", "on sale": "true"}) == ["z"]
    assert store.items_where("d", {"genres": "Film"}) == []
    with pytest.raises(InputError, match=r"has 'genre'\. Its items have: available, genres, id, on sale, year\."):
        store.items_where("d", {"genre": "Comedy"})
