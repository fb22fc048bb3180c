"""Find what Neo4j would refuse, before the first write: a value, or a breach of an application's constraint."""

import datetime
from collections.abc import Mapping
from typing import Any

import pandas as pd
from neo4j import spatial, time, vector

from ..errors import InputError
from ..signed_graph import SignedGraph
from ..tables import is_unicode
from .database import Database

_TEXT, _FLOAT, _INTEGER, _TIME = "STRING", "FLOAT", "INTEGER", "ZONED DATETIME"
_LISTED = {"model": _TEXT, "rank": _INTEGER}
# For each label and type: the properties that signrec always writes, and those that it may.
WRITTEN: dict[str, tuple[dict[str, str], dict[str, str]]] = {
    "Dataset": ({"name": _TEXT, "format": _INTEGER, "state": _TEXT}, {}),
    "User": ({"dataset": _TEXT, "id": _TEXT}, {"name": _TEXT}),
    "Item": ({"dataset": _TEXT, "id": _TEXT}, {"title": _TEXT}),
    "Preference": (dict.fromkeys(["dataset", "winner", "loser", "caption"], _TEXT), {}),
    "Run": (dict.fromkeys(["dataset", "model", "id", "settings"], _TEXT) | {"started": _TIME}, {"finished": _TIME}),
    "RATED": ({}, {"rating": _FLOAT, "count": _INTEGER, "at": _TIME}),
    **{name: ({"weight": _FLOAT}, {"at": _TIME}) for name in ("TRUSTS", "DISTRUSTS")},
    **{name: ({}, {"at": _TIME}) for name in ("AGREES", "DISAGREES")},
    **{name: ({}, {}) for name in ("WINNER", "LOSER", "RATES_FOR", "RATES_AGAINST")},
    "RECOMMENDED": (_LISTED | {"score": _FLOAT, "reason": _TEXT}, {}),
    "NEIGHBOUR": (_LISTED | {"similarity": _FLOAT}, {}),
}
_NEVER_REPEATED = {"Dataset": {"name"}, "Preference": {"dataset", "winner", "loser"}, "Run": {"id"}}
_SCALARS = float, bytes, datetime.date, datetime.time, datetime.timedelta
_DRIVER_SCALARS = time.Date, time.Time, time.DateTime, time.Duration, spatial.Point, vector.Vector


def require_storable(graph: SignedGraph) -> None:
    """Refuse a property that Neo4j would refuse only once the load is under way."""
    for noun, nodes in (("user", graph.users), ("item", graph.items)):
        for name, column in nodes.drop(columns=noun).items():
            given = column.dropna()
            if not all(sound := list(map(_is_storable, given.tolist()))):
                row = given.index[sound.index(False)]
                raise InputError(
                    f"The {noun} {nodes[noun][row]!r} has {given[row]!a:.60} as its {name!r}, which Neo4j cannot "
                    "store. Give text, a number, a flag, a time, or a list of one of these kinds."
                )


def _is_storable(value: object) -> bool:
    if isinstance(value, str):
        return is_unicode(value)
    if isinstance(value, list):
        types = {float if type(part) is int else type(part) for part in value}
        return len(types) <= 1 and list not in types and all(map(_is_storable, value))
    return -(2**63) <= value < 2**63 if isinstance(value, int) else isinstance(value, _SCALARS + _DRIVER_SCALARS)


def require_no_conflict(database: Database, dataset: str, graph: SignedGraph | None = None) -> None:
    """Check the schema against the constraints, and the nodes of a graph that is about to be loaded."""
    nodes = {"User": graph.users, "Item": graph.items} if graph else {}
    for constraint in database.rows("SHOW CONSTRAINTS YIELD name, type, labelsOrTypes, properties, propertyType"):
        name, label, properties = constraint["name"], constraint["labelsOrTypes"][0], constraint["properties"]
        if label not in WRITTEN:
            continue
        fault = broken_rule(constraint)
        if not fault and label in nodes and _is_unique(constraint):
            table = nodes[label].rename(columns={label.lower(): "id"}).assign(dataset=dataset)
            fault = _repeated_value(database, dataset, label, table, properties)
        if fault:
            raise InputError(
                f"The constraint {name!r} on :{label}({', '.join(properties)}) would stop signrec, as {fault}. "
                "Nothing was written. Drop or change the constraint, or choose another database with NEO4J_DATABASE."
            )


def broken_rule(constraint: Mapping[str, Any]) -> str | None:
    """Why a row of SHOW CONSTRAINTS is at odds with the schema itself, if it is."""
    label, properties, kind = constraint["labelsOrTypes"][0], set(constraint["properties"]), constraint["type"]
    always, sometimes = WRITTEN[label]
    written = always | sometimes
    if kind.endswith(("EXISTENCE", "KEY")) and (missing := sorted(properties - set(always))):
        return f"it does not always write {missing[0]}"
    for name in properties & set(written):
        if kind.endswith("TYPE") and written[name] not in constraint["propertyType"].split(" | "):
            return f"it writes {name} as {written[name]}"
    distinct = label in ("User", "Item") or (label in _NEVER_REPEATED and properties >= _NEVER_REPEATED[label])
    if _is_unique(constraint) and properties <= set(written) and not distinct:
        return "it writes the same value more than once"
    return None


def _is_unique(constraint: Mapping[str, Any]) -> bool:
    return str(constraint["type"]).endswith(("UNIQUENESS", "KEY"))


def _repeated_value(database: Database, dataset: str, label: str, nodes: pd.DataFrame, names: list[str]) -> str | None:
    """Users and items have their own values, so those decide."""
    if {"dataset", "id"} <= set(names) or not set(names) <= set(nodes):
        return None
    given = nodes.dropna(subset=names)
    rows = given[names].to_numpy(object).tolist()
    repeated = [row for row, again in zip(rows, given[names].map(repr).duplicated(), strict=True) if again]
    if not repeated:
        # The names are the user's, so they cannot stand in the query's text, and their index cannot be used.
        query = f"""MATCH (n:{label}) WITH n, [name IN $names | n[name]] AS values WHERE values IN $rows
            RETURN values, CASE WHEN n.dataset = $dataset THEN n.id END AS id"""
        ours = dict(zip(given["id"], rows, strict=True))
        found = database.rows(query, names=names, rows=rows, dataset=dataset)
        repeated = [node["values"] for node in found if ours.get(node["id"]) != node["values"]]
    return f"two nodes would have {', '.join(f'{value!r:.60}' for value in repeated[0])}" if repeated else None
