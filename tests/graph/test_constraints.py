import pandas as pd
import pytest

from signrec.graph import InputError
from signrec.graph.store.constraints import broken_rule

from support import graph


@pytest.fixture
def constrain(cypher):
    def create(rule):
        cypher("DROP CONSTRAINT theirs IF EXISTS")
        cypher(f"CREATE CONSTRAINT theirs FOR {rule} IS UNIQUE")

    yield create
    cypher("DROP CONSTRAINT theirs IF EXISTS")


def test_a_constraint_that_a_load_would_break_is_named_before_the_first_write(store, cypher, constrain, snapshot):
    cypher("CREATE (:User {id: 'a'})")
    before = snapshot()
    signed = graph(ratings="a,x,5 a,y,5", items=pd.DataFrame({"item": ["x", "y"], "sku": 7}))
    for rule, cause in [
        ("(n:User) REQUIRE n.id", r":User\(id\) .* two nodes would have 'a'"),
        ("(n:Item) REQUIRE (n.dataset, n.sku)", "two nodes would have 'd', 7"),
        ("()-[r:RATED]-() REQUIRE r.rating", "the same value more than once"),
    ]:
        constrain(rule)
        with pytest.raises(InputError, match=f"constraint 'theirs' .*{cause}"):
            store.load("d", signed, share_labels=True)
    assert snapshot() == before


def test_a_constraint_that_holds_stops_nothing_and_stays(store, cypher, constrain, snapshot):
    cypher("CREATE (:User {id: 1})-[:BOUGHT]->(:Item {id: 'x'})")
    constrain("(n:User) REQUIRE n.id")
    before = snapshot()
    for _ in range(2):
        store.load("d", graph(ratings="1,x,5"), share_labels=True, replace=True)
    with store.run("d", "m", {}):
        pass
    store.drop("d")
    assert snapshot() == before
    assert cypher("SHOW CONSTRAINTS YIELD name WHERE name = 'theirs'")


@pytest.mark.parametrize(
    ("kind", "label", "name", "wanted", "fault"),
    [
        ("NODE_PROPERTY_EXISTENCE", "User", "email", None, "it does not always write email"),
        ("NODE_PROPERTY_EXISTENCE", "User", "id", None, None),
        ("NODE_KEY", "Item", "sku", None, "it does not always write sku"),
        ("NODE_PROPERTY_TYPE", "User", "id", "INTEGER", "it writes id as STRING"),
        ("NODE_PROPERTY_TYPE", "User", "id", "STRING | INTEGER", None),
        ("NODE_PROPERTY_UNIQUENESS", "Run", "model", None, "it writes the same value more than once"),
        ("UNIQUENESS", "Run", "id", None, None),
    ],
)
def test_constraints_that_only_enterprise_has_are_judged_too(kind, label, name, wanted, fault):
    assert broken_rule({"type": kind, "labelsOrTypes": [label], "properties": [name], "propertyType": wanted}) == fault
