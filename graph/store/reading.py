"""Read a dataset from Neo4j, whoever wrote it."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..progress import progress
from ..signed_graph import SignedGraph
from ..tables import KINDS, MILLISECONDS_FROM, Where, check
from .database import Database

LANES, USERS = 4, 400  # queries in flight, which keep the server busy while we decode; and users in each


@dataclass(frozen=True)
class _Table:
    """Where one kind of table is in the graph. Each row is a relationship `r` from a user to a node `b`."""

    pattern: str
    label: str  # of b
    ends: Mapping[str, str]  # column -> the property of b that it comes from
    values: Mapping[str, str]  # column -> expression


# Times travel as Unix time, in the unit that `check` will assume, which is far quicker than as objects.
# Other forms are left for `check`.
_AT = f"""CASE WHEN r.at IS :: ZONED DATETIME NOT NULL
    THEN r.at.epochMillis / CASE WHEN abs(r.at.epochSeconds) < {MILLISECONDS_FROM:.0f} THEN 1000.0 ELSE 1.0 END
    ELSE r.at END"""
_TABLES = {
    "ratings": _Table(
        "[r:RATED]->(b:Item {dataset: $dataset})",
        "Item",
        {"item": "id"},
        {"rating": "r.rating", "count": "r.count", "at": _AT},
    ),
    "links": _Table(
        "[r:TRUSTS|DISTRUSTS]->(b:User {dataset: $dataset})",
        "User",
        {"target": "id"},
        {"weight": "r.weight", "type": "type(r)", "at": _AT},
    ),
    "choices": _Table(
        "[r:AGREES|DISAGREES]->(b:Preference {dataset: $dataset})",
        "Preference",
        {"winner": "winner", "loser": "loser"},
        {"type": "type(r)", "at": _AT},
    ),
}
_TYPES: dict[str, tuple[tuple[type, ...], str, str]] = {
    **dict.fromkeys(["rating", "count", "weight"], ((int, float), "a number", "toFloat")),
    **dict.fromkeys(["winner", "loser"], ((str,), "text", "toString")),
}
_REMEDY = "Correct or delete it with Cypher, then repeat the command."


def read_graph(database: Database, dataset: str, kinds: tuple[str, ...] = tuple(_TABLES)) -> SignedGraph:
    """Read every node of a dataset, and these kinds of edges."""
    users = _nodes(database, dataset, "User", "n {.id, .name}")
    items = _nodes(database, dataset, "Item", "properties(n)")
    with progress(f"Reading {dataset}", len(users) * len(kinds)) as advance:
        tables = {kind: _edges(database, dataset, kind, advance) for kind in kinds}
    if (choices := tables.get("choices")) is not None:  # deleting an item withdraws the choices about it
        tables["choices"] = choices[choices[["winner", "loser"]].isin(list(items["item"])).all(axis="columns")]
    return replace(SignedGraph.from_frames(**tables, items=items, users=users), set_aside={})


def _nodes(database: Database, dataset: str, label: str, properties: str) -> pd.DataFrame:
    query = f"MATCH (n:{label} {{dataset: $dataset}}) RETURN collect({properties}) AS nodes"
    nodes, key = database.rows(query, dataset=dataset)[0]["nodes"], label.lower()
    if any(not isinstance(node.get("id"), str) for node in nodes):
        _refuse_id(database, dataset, label)
    table = pd.DataFrame(nodes, dtype=object).drop(columns=["dataset", "id", key], errors="ignore")
    table = table.dropna(axis="columns", how="all").sort_index(axis="columns")
    table.insert(0, key, pd.Series([node.get("id") for node in nodes], dtype=object))
    return _checked(f"{key}s", table, lambda row: _node(label, dataset=dataset, id=nodes[row].get("id")))


def _refuse_id(database: Database, dataset: str, label: str) -> None:
    # With `NOT n.id IS :: STRING NOT NULL`, Neo4j 5.26 misses the nodes that have no id.
    query = f"""MATCH (n:{label} {{dataset: $dataset}}) WHERE valueType(n.id) <> 'STRING NOT NULL'
        RETURN n.id AS id, elementId(n) AS element LIMIT 1"""
    for node in database.rows(query, dataset=dataset):
        fault, value = ("no id", "'...'") if node["id"] is None else ("an id that is not text", "toString(n.id)")
        raise InputError(
            f"{_node(label, dataset=dataset, id=node['id'])} has {fault}. Correct it with:\n"
            f"MATCH (n) WHERE elementId(n) = {node['element']!r} SET n.id = {value}"
        )


def _edges(database: Database, dataset: str, kind: str, advance: Callable[[float], None]) -> pd.DataFrame:
    spec, start = _TABLES[kind], KINDS[kind].ids[0]
    table = _fetch(database, dataset, spec, start, advance)

    def where(row: int) -> str:
        edge = table.iloc[row]
        end = _node(spec.label, **{key: edge[column] for column, key in spec.ends.items()})
        return f"{_node('User', dataset=dataset, id=edge[start])}-[:{edge.get('type', 'RATED')}]->{end}"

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


def _fetch(
    database: Database, dataset: str, spec: _Table, start: str, advance: Callable[[float], None]
) -> pd.DataFrame:
    """One record for each user, of parallel lists, is many times faster than one for each relationship."""
    # `collect` would drop a missing value and shift the rest. A list comprehension keeps its place.
    # Looking for a property costs as much when it is absent, so a list is made only if one of the edges has it.
    ends = ", ".join(f"collect(coalesce(b.{key}, '')) AS {column}" for column, key in spec.ends.items())
    lists = {name: f"[r IN edges | {value}]" for name, value in spec.values.items()}
    values = ", ".join(
        values if name == "type" else f"CASE WHEN any(names IN keys WHERE '{name}' IN names) THEN {values} END"
        for name, values in lists.items()
    )
    query = f"""
        UNWIND $users AS id MATCH (a) WHERE elementId(a) = id AND a:User AND a.dataset = $dataset
        CALL (a) {{ MATCH (a)-{spec.pattern} RETURN {ends}, collect(r) AS edges, collect(DISTINCT keys(r)) AS keys }}
        WITH * WHERE size(edges) > 0 RETURN a.id, {", ".join(spec.ends)}, {values}"""

    def fetch(users: list[str]) -> list[Any]:
        records = database.read(lambda tx: [tuple(record) for record in tx.run(query, dataset=dataset, users=users)])
        advance(len(users))
        return records

    everyone = "MATCH (a:User {dataset: $dataset}) RETURN collect(elementId(a)) AS ids"
    users = database.rows(everyone, dataset=dataset)[0]["ids"]
    with ThreadPoolExecutor(LANES) as pool:
        records = list(
            chain.from_iterable(pool.map(fetch, [users[n : n + USERS] for n in range(0, len(users), USERS)]))
        )

    sizes, ids = [len(record[1]) for record in records], pd.Categorical(np.array([r[0] for r in records], object))
    table = pd.DataFrame({start: ids.repeat(sizes)})
    for position, name in enumerate([*spec.ends, *spec.values], 1):
        if name in (*spec.ends, "type") or any(record[position] for record in records):
            cells = chain.from_iterable(record[position] or [None] * len(record[1]) for record in records)
            table[name] = pd.Series(np.fromiter(cells, object, len(table)), dtype=object, copy=False)
        elif name != "at":
            table[name] = np.nan
    return table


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
