"""The shop of docs/application.md, with that page's own script and query."""

import re
import shlex
from pathlib import Path

import pytest

from support import assert_same_graph, graph

PAGE = (Path(__file__).parents[2] / "docs" / "application.md").read_text("utf-8")
SCRIPT, LIST = (re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1] for language in ("sh", "Cypher"))
NIGHT = [shlex.split(command) for command in SCRIPT.split("\nsignrec ")[1:]]
NIGHT[-1] += ["--model", "popular"]
SHOP = """
    UNWIND range(1, 5) AS n CREATE (c:Customer {id: n}), (p:Product {sku: n * 10, name: 'Product ' + n})
    WITH collect(c) AS c, collect(p) AS p
    FOREACH (r IN [[0, 0, 5], [0, 1, 2], [1, 0, 4], [1, 2, 5], [2, 1, 1], [2, 3, 4]] |
        FOREACH (a IN [c[r[0]]] | FOREACH (b IN [p[r[1]]] |
            CREATE (a)-[:REVIEWED {stars: r[2], at: datetime({epochSeconds: 1700000000})}]->(b))))
    WITH c[0] AS ann, c[1] AS bo, c[2] AS cy, c[3] AS di
    CREATE (ann)-[:FOLLOWS]->(bo)-[:FOLLOWS]->(cy)-[:FOLLOWS]->(ann)-[:BLOCKED]->(di)-[:FOLLOWS]->(bo)"""
OWN = "MATCH (n:Customer|Product) RETURN n, COLLECT { MATCH (n)-[r]-(m) RETURN [type(r), properties(r), m] } AS edges"


def test_each_night_brings_the_shops_changes_and_nobody_is_without_a_list(signrec, store, cypher):
    def products(customer):
        return [row["product"] for row in cypher(LIST, customer=customer, model="popular")]

    cypher(SHOP)
    for command in NIGHT:
        signrec(*command)
    assert sorted(products(1)) == ["Product 3", "Product 4", "Product 5"]
    assert len(products(5)) == 5  # a customer who has done nothing

    cypher("MATCH (:Customer {id: 1})-[r:REVIEWED {stars: 2}]->() DELETE r")
    cypher("MATCH ()-[r:BLOCKED]->() DELETE r")
    cypher("MATCH (c:Customer {id: 3}) DETACH DELETE c")
    own, said = cypher(OWN), ""
    for command in NIGHT:
        said += signrec(*command).err
        assert all(len(store.recommendations("shop", user)) for user in (1, 2, 4))
    assert "Removed: 3 ratings." in said
    assert "Removed: 1 user, 3 links." in said
    read = store.read("shop")
    expected = graph(
        ratings="1,10,5,1700000000 2,10,4,1700000000 2,30,5,1700000000", links="1,2,1 4,2,1", items=read.items
    )
    assert_same_graph(read, expected)
    assert "Product 2" in products(1)
    assert cypher(OWN) == own


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("CREATE (c:Customer) RETURN 1 AS user, 2 AS item", "would write, and may only read"),
        ("MATCH (c:Customer) RETURN c AS user, 2 AS item", "'user' holds nodes"),
        ("CREATE USER eve SET PASSWORD 'long enough'", "would write, and may only read"),
        ("RETURN 1 AS user, 2 AS item, null AS rating", "The query has no ratings, so nothing was replaced"),
        ("RETURN 1 AS user, 2 AS item, 'five' AS rating", "the rating 'five' is not a finite number"),
    ],
)
def test_a_query_that_writes_or_gives_no_usable_rows_changes_nothing(mistake, store, cypher, query, cause):
    cypher("CREATE (:Customer {id: 1})")
    assert cause in mistake("load", "ratings", "--replace", "--query", query)
    assert cypher("MATCH (n) RETURN n") == [{"n": {"id": 1}}]


def test_a_misspelt_name_in_a_query_is_pointed_out(signrec, cypher):
    err = signrec("load", "links", "--query", "MATCH (a:Custmer) RETURN a AS source, a AS target", fails=True).err
    assert "`Custmer` does not exist" in err
    assert "The query has no links" in err
