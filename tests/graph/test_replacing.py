import pandas as pd
import pytest

from signrec.graph import InputError
from signrec.graph.store import replacing

from support import assert_same_graph, graph


def items(**titles):
    return graph(items=pd.DataFrame({"item": list(titles), "title": list(titles.values())}))


def test_replaced_tables_equal_their_source_and_a_repeat_changes_nothing(store, cypher, edges, snapshot):
    old = graph(ratings="a,x,5,200 a,y,3, b,x,1, gone,v,1, gone,x,2,", links="a,b,1 b,gone,1", choices="a,x,y b,x,y")
    store.load("d", old)
    cypher(
        """MATCH (a:User {id: 'a'})-[r:RATED]->(:Item {id: 'x'}), (gone:User {id: 'gone'})
        SET r.note = 'mine'
        CREATE (gone)-[:TRUSTS]->(gone)-[:AGREES]->(:Preference {dataset: 'd', winner: 'x', loser: 'deleted'}),
            (gone)-[:AGREES]->(:Preference {dataset: 'd', winner: 'x', loser: 'v'}),
            (a)-[:NEIGHBOUR {model: 'm'}]->(gone)-[:RECOMMENDED {model: 'm'}]->(:Item {dataset: 'd', id: 'new'})"""
    )
    new = {"ratings": "a,x,2,100 a,y,, b,y,4,", "links": "a,b,-1", "choices": "b,y,x"}
    report = store.load("d", graph(**new), replace=True)
    removed = {kind: tally.removed for kind, tally in report.tallies.items()}
    assert removed == {"users": 1, "items": 1, "ratings": 3, "links": 1, "choices": 2}
    assert_same_graph(store.read("d"), graph(**new, items=pd.DataFrame({"item": ["new"]})))
    assert edges("RATES_FOR", "RATES_AGAINST", "AGREES", "NEIGHBOUR") == []
    assert cypher("MATCH ()-[r {note: 'mine'}]->() RETURN r.rating AS rating") == [{"rating": 2}]
    before = snapshot()
    store.load("d", graph(**new), replace=True)
    assert snapshot() == before


def test_a_node_that_holds_something_of_the_users_own_stays_even_across_a_cut(store, cypher, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    store.load("d", graph(ratings="a,x,5 bare,x,1 label,x,1 property,x,1 edge,x,1 linked,x,1", links="a,linked,1"))
    cypher(
        """MATCH (l:User {id: 'label'}), (p:User {id: 'property'}), (e:User {id: 'edge'})
        SET l:Staff, p.email = 'p@example.com'
        CREATE (e)<-[:RECOMMENDED {model: 'theirs'}]-(:Shop), (:User {dataset: 'd', id: 'new'})"""
    )
    with monkeypatch.context() as patch:
        patch.setattr(replacing, "remove_empty_nodes", interrupt)
        with pytest.raises(KeyboardInterrupt):
            store.load("d", graph(ratings="a,x,5"), replace=["ratings"])
    store.load("d", graph(ratings="a,x,5"), replace=["ratings"])
    assert list(store.read("d").user_ids) == ["a", "edge", "label", "linked", "new", "property"]
    assert not cypher("MATCH (n) WHERE n.signrecLeaving RETURN n")


def test_an_item_that_its_table_lacks_goes_or_is_unavailable_until_it_is_back(store, cypher):
    def stored():
        return {
            row["id"]: row["rest"] for row in cypher("MATCH (i:Item) RETURN i.id AS id, [i.title, i.available] AS rest")
        }

    store.load("d", graph(ratings="a,rated,5", items=items(rated="R", bare="B", noted="N", kept="K", off="O").items))
    cypher("MATCH (n:Item {id: 'noted'}), (o:Item {id: 'off'}) SET n.note = 'mine', o.available = false")
    report = store.load("d", items(kept=None, off="O"), replace=True)
    assert (report.tallies["items"].removed, report.withdrawn) == (1, 2)
    assert stored() == {"rated": ["R", False], "noted": ["N", False], "kept": [None, None], "off": ["O", False]}
    assert list(store.read("d").items) == ["item", "available", "note", "title"]
    store.load("d", items(rated="R", off="O"), replace=True)
    assert stored() == {"rated": ["R", None], "noted": ["N", False], "off": ["O", False]}


@pytest.mark.parametrize(
    ("replace", "cause"), [(True, "has no ratings"), (["links"], "no links"), ("users", "no kind")]
)
def test_an_empty_or_unknown_table_replaces_nothing(store, snapshot, replace, cause):
    with pytest.raises(InputError, match=cause):
        store.load("d", graph(links="a,a,1"), replace=replace)
    assert snapshot() == {}
