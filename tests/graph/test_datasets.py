import re

import pytest

from signrec.graph import DatabaseError, InputError
from signrec.graph.store import dropping
from signrec.graph.store import edges as bulk

from support import assert_same_graph, graph

SMALL = {"ratings": "a,x,5 a,y,3 b,x,1", "links": "a,b,1 b,a,-1", "choices": "b,y,x"}


def test_datasets_with_the_same_ids_stay_apart(store, snapshot):
    store.load("one", graph(**SMALL))
    before, other = snapshot(), graph(ratings="a,x,1 a,y,2", links="a,b,-1", choices="b,x,y")
    store.load("two", other)
    assert_same_graph(store.read("one"), graph(**SMALL))
    assert_same_graph(store.read("two"), other)
    store.drop("two")
    assert snapshot() == before


def test_the_list_gives_counts_and_the_last_run(store):
    store.load("d", graph(**SMALL))
    store.load("empty", graph())
    with store.run("d", "m", {}):
        pass
    first, second = store.datasets().to_dict("records")
    assert re.match(r"\d{4}-\d\d-\d\dT\d\d:\d\d", first.pop("last_run"))
    counts = {"users": 2, "items": 2, "ratings": 3, "choices": 1, "trust": 1, "distrust": 1, "derived": 1}
    assert first == {"dataset": "d", "state": "ready", **counts, "model": "m"}
    assert [second[name] for name in counts] == [0] * 7


def test_the_default_is_the_only_dataset_other_than_demo(store):
    with pytest.raises(InputError, match="no dataset yet"):
        store.default_dataset()
    for name in ("demo", "shop"):
        store.load(name, graph())
        assert store.default_dataset() == name
    store.load("films", graph())
    with pytest.raises(InputError, match="--dataset: demo, films, shop"):
        store.default_dataset()


USES = {
    "read": lambda store, name: store.read(name),
    "run": lambda store, name: store.run(name, "m", {}).__enter__(),
    "drop": lambda store, name: store.drop(name),
    "recommendations": lambda store, name: store.recommendations(name),
}


def test_an_unknown_dataset_is_refused_with_the_known_ones(store, snapshot):
    store.load("shop", graph())
    before = snapshot()
    for use in USES.values():
        with pytest.raises(InputError, match=r"no dataset 'shpo'\. The database has: shop"):
            use(store, "shpo")
    assert snapshot() == before


def test_an_unknown_format_is_refused(store, cypher, snapshot):
    store.load("d", graph(ratings="a,x,5"))
    cypher("MATCH (d:Dataset) SET d.format = 2")
    before = snapshot()
    for use in (*USES.values(), lambda store, name: store.load(name, graph())):
        with pytest.raises(InputError, match=r"format 2.*Upgrade signrec"):
            use(store, "d")
    assert snapshot() == before


@pytest.mark.parametrize("name", ["", " ", "d" * 201], ids=["empty", "blank", "long"])
def test_a_bad_name_is_refused(store, name):
    with pytest.raises(InputError, match="A dataset's name must"):
        store.load(name, graph())


def test_a_name_from_undecodable_bytes_is_refused(store):
    with pytest.raises(InputError, match="not UTF-8"):
        store.read("\udcff")


@pytest.mark.parametrize("label", ["User", "Item", "Preference", "Run", "Dataset"])
def test_labels_that_others_use_stop_the_first_load(store, cypher, snapshot, label):
    cypher(f"CREATE (:{label} {{id: 'a', name: 'theirs'}})")
    before = snapshot()
    with pytest.raises(InputError, match=f"already uses :{label} .*--share-labels"):
        store.load("d", graph(**SMALL))
    assert snapshot() == before


def test_shared_labels_are_allowed_once_and_others_nodes_never_change(store, cypher, snapshot):
    cypher(
        """CREATE (a:User {id: 'a'})-[:RATED {rating: 'top'}]->(x:Item {id: 'x'}), (a)-[:RECOMMENDED {model: 'm'}]->(x),
            (:Preference {winner: 'x', loser: 'y'}), (:Run {model: 'm'}), (:Dataset {name: 'theirs', format: 'csv'})"""
    )
    before = snapshot()
    store.load("d", graph(**SMALL), share_labels=True)
    store.load("e", graph())
    with store.run("d", "m", {}) as run:
        assert_same_graph(run.graph, graph(**SMALL))
    assert store.datasets()["dataset"].tolist() == ["d", "e"]
    store.drop("d")
    store.drop("e")
    assert snapshot() == before


@pytest.mark.parametrize("properties", ["state: 'draft'", "format: 'csv'"])
def test_a_dataset_node_of_other_software_is_never_adopted(store, cypher, snapshot, properties):
    cypher(f"CREATE (:Dataset {{name: 'd', {properties}}})")
    before = snapshot()
    with pytest.raises(InputError, match=r"not signrec's.*another name"):
        store.load("d", graph(**SMALL), share_labels=True)
    with pytest.raises(InputError, match="There is no dataset 'd'"):
        store.drop("d")
    assert snapshot() == before


def test_twin_nodes_made_before_the_constraint_are_refused_with_a_remedy(store, cypher):
    cypher("DROP CONSTRAINT signrec_user IF EXISTS")
    cypher("CREATE (:User {dataset: 'own', id: 'twin'}), (:User {dataset: 'own', id: 'twin'})")
    with pytest.raises(DatabaseError, match=r"(?s)twin.*Merge or delete"):
        USES["run"](store, "own")


def test_others_edges_are_those_that_a_drop_would_take_along(store, cypher):
    store.load("d", graph(**SMALL))
    with store.run("d", "m", {}) as run:
        run.write_overall(run.graph.items.assign(rank=[1, 2]))
    assert store.others_edges("d") == {}
    cypher(
        """MATCH (a:User {id: 'a'}), (x:Item {id: 'x'}), (d:Dataset)
        CREATE (a)-[:VIEWED]->(x), (o:Order)-[:HAS]->(x), (o)-[:HAS]->(d), (a)-[:TRUSTS]->(:User {id: 'theirs'})"""
    )
    assert store.others_edges("d") == {"HAS": 2, "TRUSTS": 1, "VIEWED": 1}
    store.drop("d")
    assert cypher("MATCH (n) RETURN labels(n)[0] AS label ORDER BY label") == [{"label": "Order"}, {"label": "User"}]


def test_a_drop_in_many_batches_leaves_nothing(store, snapshot, monkeypatch):
    store.load("d", graph(ratings=" ".join(f"u{u},i{i},{i}" for u in range(3) for i in range(5))))
    monkeypatch.setattr(bulk, "BATCH_ROWS", 4)
    monkeypatch.setattr(dropping, "BATCH_ROWS", 4)
    store.drop("d")
    assert snapshot() == {}


def test_a_drop_that_was_cut_short_shows_and_can_be_repeated(store, snapshot, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    store.load("my shop", graph(**SMALL))
    with monkeypatch.context() as patch:
        patch.setattr(dropping, "delete_all", interrupt)
        with pytest.raises(KeyboardInterrupt):
            store.drop("my shop")
    for use in (USES["run"], lambda store, name: store.load(name, graph())):
        with pytest.raises(InputError, match="Finish with: signrec drop 'my shop'"):
            use(store, "my shop")
    store.drop("my shop")
    assert snapshot() == {}
