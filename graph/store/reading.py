"""Read a dataset from Neo4j, whoever wrote it."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..progress import progress
from ..signed_graph import SignedGraph
from ..tables import KINDS, Where, check
from .database import Database
from .fetching import TABLES, Columns, compact, joined

Nodes = list[dict[str, Any]]

MARKS = "signrecLeaving", "signrecWithdrawn"  # signrec's own properties of items
LANES, USERS = 4, 400  # queries in flight, which keep the server busy while we decode; and users in each

_TYPES: dict[str, tuple[tuple[type, ...], str, str]] = {
    **dict.fromkeys(["rating", "count", "weight"], ((int, float), "a number", "toFloat")),
    **dict.fromkeys(["winner", "loser"], ((str,), "text", "toString")),
}
_REMEDY = "Correct or delete it with Cypher, then repeat the command."


def read_graph(database: Database, dataset: str, kinds: tuple[str, ...] = tuple(TABLES)) -> SignedGraph:
    """Read every node of a dataset, and these kinds of edges."""
    users = _fetch_nodes(database, dataset, "User", "n {.id, .name}")
    items = _fetch_nodes(database, dataset, "Item", "properties(n)")
    with progress(f"Reading {dataset}", len(users) * len(kinds)) as advance:
        tables = {kind: _fetch_edges(database, dataset, kind, advance) for kind in kinds}
    return checked_graph(dataset, users, items, tables)


def checked_graph(dataset: str, users: Nodes, items: Nodes, edges: Mapping[str, Columns]) -> SignedGraph:
    """The graph of what was fetched. Whatever breaks the schema is refused by name."""
    nodes = {"users": _nodes(dataset, "User", users), "items": _nodes(dataset, "Item", items)}
    tables = {kind: _edges(dataset, kind, columns) for kind, columns in edges.items()}
    if (choices := tables.get("choices")) is not None:  # deleting an item withdraws the choices about it
        tables["choices"] = choices[choices[["winner", "loser"]].isin([n["id"] for n in items]).all(axis="columns")]
    return replace(SignedGraph.from_frames(**tables, **nodes), set_aside={})


def require_text_ids(database: Database, dataset: str, label: str, ids: Iterable[object]) -> None:
    if all(isinstance(id_, str) for id_ in ids):
        return
    # With `NOT n.id IS :: STRING NOT NULL`, Neo4j 5.26 misses the nodes that have no id.
    query = f"""MATCH (n:{label} {{dataset: $dataset}}) WHERE valueType(n.id) <> 'STRING NOT NULL'
        RETURN n.id AS id, elementId(n) AS element LIMIT 1"""
    for node in database.rows(query, dataset=dataset):
        fault, value = ("no id", "'...'") if node["id"] is None else ("an id that is not text", "toString(n.id)")
        raise InputError(
            f"{_node(label, dataset=dataset, id=node['id'])} has {fault}. Correct it with:\n"
            f"MATCH (n) WHERE elementId(n) = {node['element']!r} SET n.id = {value}"
        )


def _fetch_nodes(database: Database, dataset: str, label: str, properties: str) -> Nodes:
    query = f"MATCH (n:{label} {{dataset: $dataset}}) RETURN collect({properties}) AS nodes"
    nodes: Nodes = database.rows(query, dataset=dataset)[0]["nodes"]
    require_text_ids(database, dataset, label, (node.get("id") for node in nodes))
    return nodes


def _fetch_edges(database: Database, dataset: str, kind: str, advance: Callable[[float], None]) -> Columns:
    def fetch(users: list[str]) -> Columns:
        records = database.read(lambda tx: TABLES[kind].fetch(tx, dataset, users))
        advance(len(users))
        return compact(TABLES[kind].columns(records))

    everyone = "MATCH (a:User {dataset: $dataset}) RETURN collect(elementId(a)) AS ids"
    users = database.rows(everyone, dataset=dataset)[0]["ids"]
    with ThreadPoolExecutor(LANES) as pool:
        return joined(*pool.map(fetch, [users[n : n + USERS] for n in range(0, len(users) or 1, USERS)]))


def _nodes(dataset: str, label: str, nodes: Nodes) -> pd.DataFrame:
    key = label.lower()
    table = pd.DataFrame(nodes, dtype=object).drop(columns=["dataset", "id", key, *MARKS], errors="ignore")
    table = table.dropna(axis="columns", how="all").sort_index(axis="columns")
    table.insert(0, key, pd.Series([node.get("id") for node in nodes], dtype=object))
    return _checked(f"{key}s", table, lambda row: _node(label, dataset=dataset, id=nodes[row].get("id")))


def _edges(dataset: str, kind: str, columns: Columns) -> pd.DataFrame:
    spec = TABLES[kind]
    table = pd.DataFrame({name: pd.Series(cells, dtype=cells.dtype) for name, cells in columns.items()}, copy=False)
    table = table.assign(**{name: np.nan for name in spec.values if name not in (*columns, "at")})

    def where(row: int) -> str:
        edge = table.iloc[row]
        end = _node(spec.label, **{key: edge[column] for column, key in spec.ends.items()})
        return f"{_node('User', dataset=dataset, id=edge[spec.start])}-[:{edge.get('type', 'RATED')}]->{end}"

    _require_types(table, where)
    rows = _checked(kind, table, where)
    if kind == "links":
        for row in np.flatnonzero(rows["weight"] <= 0)[:1]:
            raise InputError(f"{where(row)}: the weight must be above zero. {_REMEDY}")
        rows["weight"] = rows["weight"].fillna(1) * np.where(table["type"] == "TRUSTS", 1, -1)
    if kind == "choices":
        agrees = table["type"] == "AGREES"
        rows["winner"] = table["winner"].where(agrees, table["loser"])
        rows["loser"] = table["loser"].where(agrees, table["winner"])
    return _in_order(kind, rows)


def _require_types(table: pd.DataFrame, where: Where) -> None:
    """A file's "5" may be a number, but Neo4j has types, and other queries would not read it as one."""
    for name in table.columns.intersection(list(_TYPES)):
        types, word, function = _TYPES[name]
        values, allowed = table[name].to_numpy(), {*types, type(None)}
        if values.dtype == object and set(map(type, values)) - allowed:
            row = next(row for row, value in enumerate(values) if type(value) not in allowed)
            raise InputError(
                f"{where(row)}: the {name} {values[row]!r:.60} is not {word}. "
                f"Correct it with Cypher, for instance with {function}(), then repeat the command."
            )


def _checked(kind: str, table: pd.DataFrame, where: Where) -> pd.DataFrame:
    try:
        return check(kind, table, where)
    except InputError as error:
        raise InputError(f"{error} {_REMEDY}") from None


def _in_order(kind: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Parallel relationships have no order, so give them one in which the last should win.

    One without a time was added by an application after the load. Among the rest, the lower value wins.
    """
    if kind != "choices" and not rows.duplicated(list(KINDS[kind].ids)).any():
        return rows
    value = {"ratings": "rating", "links": "weight", "choices": "winner"}[kind]
    rows = rows.sort_values(value, ascending=False)
    return rows.sort_values("at", kind="stable") if "at" in rows else rows


def _node(label: str, **properties: object) -> str:
    return f"(:{label} {{{', '.join(f'{key}: {value!r:.80}' for key, value in properties.items())}}})"
