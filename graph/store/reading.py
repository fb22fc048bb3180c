"""Read a dataset from Neo4j, whoever wrote it."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from neo4j.time import Date, DateTime

from ..errors import InputError
from ..progress import progress
from ..signed_graph import SignedGraph
from ..tables import KINDS, Where, check
from .database import Database
from .edges import Batch, in_batches
from .fetching import TABLES, Columns, compact, joined

Nodes = list[dict[str, Any]]

MARKS = "signrecLeaving", "signrecWithdrawn"  # signrec's own properties of items
LANES = 4  # queries in flight, which keep the server busy while we decode

_TYPES: dict[str, tuple[tuple[type, ...], str, str]] = {
    **dict.fromkeys(["rating", "count", "weight"], ((int, float), "a number", "toFloat")),
    "at": ((int, float, str, Date, DateTime), "a time", "datetime"),
    **dict.fromkeys(["winner", "loser"], ((str,), "text", "toString")),
}
_REMEDY = "Correct or delete it with Cypher, then repeat the command."


def read_graph(database: Database, dataset: str, kinds: tuple[str, ...] = tuple(TABLES)) -> SignedGraph:
    """Read every node of a dataset, and these kinds of edges."""
    users = _fetch_nodes(database, dataset, "User", "n {.id, .name}")
    items = _fetch_nodes(database, dataset, "Item", "properties(n)")
    return checked_graph(dataset, users, items, {kind: _fetch_edges(database, dataset, kind) for kind in kinds})


def checked_graph(dataset: str, users: Nodes, items: Nodes, edges: Mapping[str, Columns]) -> SignedGraph:
    """The graph of what was fetched. Whatever breaks the schema is refused by name."""
    nodes = {"users": _nodes(dataset, "User", users), "items": _nodes(dataset, "Item", items)}
    tables = {kind: _edges(dataset, kind, columns) for kind, columns in edges.items()}
    if (choices := tables.get("choices")) is not None and len(choices):
        ids = [item["id"] for item in items]  # deleting an item withdraws the choices about it
        tables["choices"] = choices[choices["winner"].isin(ids) & choices["loser"].isin(ids)]
    return replace(SignedGraph.from_checked(tables | nodes), set_aside={})


def require_text_ids(database: Database, dataset: str, label: str, ids: Iterable[object]) -> None:
    if all(isinstance(id_, str) and id_ for id_ in ids):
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


def _fetch_edges(database: Database, dataset: str, kind: str) -> Columns:
    def fetch(batch: Batch) -> Columns:
        columns = database.read(lambda tx: table.fetch(tx, dataset, batch.nodes))
        advance(batch.edges)
        return compact(columns)

    table = TABLES[kind]
    batches = in_batches(database, "MATCH (n:User {dataset: $dataset})", f"(n){table.edge}()", dataset=dataset)
    with progress(f"Reading {kind}", sum(b.edges for b in batches)) as advance, ThreadPoolExecutor(LANES) as pool:
        return joined(*pool.map(fetch, batches or [Batch([], 0)]))


def _nodes(dataset: str, label: str, nodes: Nodes) -> pd.DataFrame:
    key = label.lower()
    names = {name for node in nodes for name, value in node.items() if value is not None}
    columns = {key: "id"} | {name: name for name in sorted(names - {"dataset", "id", key, *MARKS})}
    cells = {column: np.fromiter((node.get(name) for node in nodes), object) for column, name in columns.items()}
    return _checked(f"{key}s", cells, lambda row: _node(label, dataset=dataset, id=nodes[row].get("id")))


def _edges(dataset: str, kind: str, columns: Columns) -> pd.DataFrame:
    spec = TABLES[kind]

    def where(row: int) -> str:
        end = _node(spec.label, **{key: columns[column][row] for column, key in spec.ends.items()})
        type_ = columns["type"][row] if "type" in columns else "RATED"
        return f"{_node('User', dataset=dataset, id=columns[spec.start][row])}-[:{type_}]->{end}"

    _require_types(columns, where)
    rows = _checked(kind, columns, where)
    if kind == "links":
        weights = rows["weight"].to_numpy() if "weight" in rows else np.ones(len(rows))
        for row in np.flatnonzero(weights <= 0)[:1]:
            raise InputError(f"{where(row)}: the weight must be above zero. {_REMEDY}")
        rows["weight"] = np.nan_to_num(weights, nan=1) * np.where(columns["type"] == "TRUSTS", 1, -1)
    if kind == "choices":
        ends = np.array([columns["winner"], columns["loser"]])
        rows["winner"], rows["loser"] = np.where(columns["type"] == "AGREES", ends, ends[::-1])
    return _in_order(kind, rows)


def _require_types(columns: Columns, where: Where) -> None:
    """A file's "5" may be a number, but Neo4j has types, and other queries would not read it as one."""
    for name in [name for name in columns if name in _TYPES]:
        types, word, function = _TYPES[name]
        values, allowed = columns[name], {*types, type(None)}
        if values.dtype == object and set(map(type, values)) - allowed:
            row = next(row for row, value in enumerate(values) if type(value) not in allowed)
            raise InputError(
                f"{where(row)}: the {name} {values[row]!r:.60} is not {word}. "
                f"Correct it with Cypher, for instance with {function}(), then repeat the command."
            )


def _checked(kind: str, columns: Columns, where: Where) -> pd.DataFrame:
    table = pd.DataFrame(
        {name: pd.Series(cells, dtype=cells.dtype, copy=False) for name, cells in columns.items()}, copy=False
    )
    try:
        return check(kind, table, where)
    except InputError as error:
        raise InputError(f"{error} {_REMEDY}") from None


def _in_order(kind: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Parallel relationships have no order, so give them one in which the last should win.

    One without a time was added by an application after the load. Among the rest, the lower value wins.
    """
    if rows.empty or (kind != "choices" and not rows.duplicated(list(KINDS[kind].ids)).any()):
        return rows
    if (value := {"ratings": "rating", "links": "weight", "choices": "winner"}[kind]) in rows:
        rows = rows.sort_values(value, ascending=False)
    return rows.sort_values("at", kind="stable") if "at" in rows else rows


def _node(label: str, **properties: object) -> str:
    return f"(:{label} {{{', '.join(f'{key}: {value!r:.80}' for key, value in properties.items())}}})"
