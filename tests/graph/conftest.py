import pytest

from signrec.graph.store import writer


@pytest.fixture
def snapshot(cypher):
    """Every node and relationship with its identity, so that one which was written anew counts as changed."""

    def take():
        rows = cypher(
            """MATCH (n) RETURN 'node' + elementId(n) AS id, [labels(n), properties(n)] AS value
            UNION ALL MATCH (a)-[r]->(b)
            RETURN 'edge' + elementId(r) AS id, [elementId(a), type(r), elementId(b), properties(r)] AS value"""
        )
        return {row["id"]: row["value"] for row in rows}

    return take


@pytest.fixture
def edges(cypher):
    """The relationships of these types from users, as sorted text such as `a RATED x` or `a AGREES x>y`."""

    def find(*types):
        rows = cypher(
            """MATCH (a:User)-[r]->(b) WHERE type(r) IN $types
            RETURN a.id + ' ' + type(r) + ' ' + coalesce(b.id, b.winner + '>' + b.loser) AS edge""",
            types=list(types),
        )
        return sorted(row["edge"] for row in rows)

    return find


@pytest.fixture
def short_claim(monkeypatch):
    monkeypatch.setattr(writer, "CLAIM_SECONDS", 2.0)
