"""What a load with `replace` takes away: the rows that its source lacks, and the nodes that this leaves empty."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ..errors import InputError
from ..progress import progress
from ..repeats import KEYS, matched
from ..signed_graph import SignedGraph
from ..tables import KINDS
from .edges import FIND, batches, delete_all
from .fetching import TABLES
from .preferences import NODE_ROWS, delete_unheld
from .writer import Writer

_USERS = "MATCH (n:User {dataset: $dataset})"
_HAS_ITEM = "EXISTS {{ MATCH (i:Item {{dataset: $dataset, id: p.{}}}) USING INDEX i:Item(dataset, id) }}"
# Relationships that a read passes over, and so are never among the rows that a source lacks.
_UNREAD = {
    "links": "(n)-[r:TRUSTS|DISTRUSTS]->(n)",
    "choices": f"""(n)-[r:AGREES|DISAGREES]->(p:Preference {{dataset: $dataset}})
        WHERE NOT ({_HAS_ITEM.format("winner")} AND {_HAS_ITEM.format("loser")})""",
}
_EMPTY = """
    size(labels(n)) = 1 AND all(name IN keys(n) WHERE name IN ['dataset', 'id', 'signrecFingerprint'] + $columns
        OR (name IN ['available', 'signrecWithdrawn'] AND n.signrecWithdrawn IS NOT NULL))
    AND NOT EXISTS { (n)-[r]-(m) WHERE NOT coalesce(r:RECOMMENDED|NEIGHBOUR AND r.model IS NOT NULL
        AND CASE WHEN m:Dataset THEN m.name ELSE m.dataset END = $dataset, false) }"""


def replaced_kinds(graph: SignedGraph, replace: bool | Collection[str]) -> list[str]:
    """The kinds of table that `replace` means. An empty one is more often a fault of its source than a wish."""
    sizes = {kind: len(rows) for kind, rows in graph.edges.items()} | {"items": len(graph.items)}
    if replace is True:
        kinds = [kind for kind in KEYS if sizes[kind]] + ["items"] * (len(graph.items.columns) > 1)
        if not kinds:
            raise InputError("The graph has no ratings, links, choices or properties of items to replace any with.")
    else:
        kinds = [replace] if isinstance(replace, str) else list(replace or [])
    for kind in kinds:
        if kind not in sizes:
            raise InputError(f"There is no kind of table {kind!r} to replace. The kinds are: {', '.join(sizes)}.")
        if not sizes[kind]:
            raise InputError(f"The source has no {kind}, and replacing would delete every one, so nothing was changed.")
    return kinds


def compare(kind: str, rows: pd.DataFrame, stored: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, "pd.Index[int]"]:
    """The rows that are new, those that differ from the stored ones, and the labels of the stored ones that stay."""
    new, repeated, old = matched(kind, rows, stored)
    same = np.isclose(old.to_numpy(float), repeated.to_numpy(float), rtol=0, atol=0, equal_nan=True).all(axis=1)
    return new, repeated.iloc[np.flatnonzero(~same)], old.index


def remove_edges(writer: Writer, kind: str, stored: SignedGraph, gone: pd.DataFrame, graph: SignedGraph) -> None:
    """Delete the relationships of `gone`, which are rows of `stored.edges[kind]`."""
    ids = {key: (stored.user_ids if key in KINDS[kind].users else stored.item_ids)[gone[key]] for key in KEYS[kind]}
    for label, listed in (("User", graph.user_ids), ("Item", graph.item_ids)):
        ends = [column for key, column in ids.items() if (key in KINDS[kind].users) == (label == "User")]
        _mark(writer, label, sorted({id_ for column in ends for id_ in column.unique()} - set(listed)))

    table = TABLES[kind]
    query = f"""UNWIND $rows AS row WITH row[0] AS key, row[1] AS ends {FIND["User"]}
        MATCH (n){table.pattern} WHERE [{", ".join(f"b.{name}" for name in table.ends.values())}] IN ends DELETE r"""

    def delete(batch: pd.DataFrame) -> None:
        ends: dict[str, list[list[str]]] = {}
        for user, *end in batch.to_numpy(object).tolist():
            ends.setdefault(user, []).extend([end, end[::-1]][: len(end)])  # a Preference may face either way
        writer.run(query, rows=list(ends.items()))
        advance(len(batch))

    with progress(f"Removing {kind}", len(gone)) as advance:
        writer.each(delete, batches(pd.DataFrame(ids), NODE_ROWS))


def remove_unread(writer: Writer, kinds: list[str]) -> None:
    for kind in _UNREAD.keys() & kinds:
        query = f"{_USERS} WHERE EXISTS {{ {_UNREAD[kind]} }} RETURN collect(n.id) AS ids"
        if ids := writer.database.rows(query, dataset=writer.dataset)[0]["ids"]:
            _mark(writer, "User", ids)
            delete_all(writer, _USERS, _UNREAD[kind])


def withdraw_items(writer: Writer, stored: SignedGraph, graph: SignedGraph) -> None:
    """Make the items that `graph` lacks unavailable, as their ratings may keep them, and undo that for those it has."""
    gone = ~stored.item_ids.isin(graph.item_ids)
    query = "MATCH (n:Item {dataset: $dataset}) WHERE n.signrecWithdrawn RETURN collect(n.id) AS ids"
    back = graph.item_ids.intersection(writer.database.rows(query, dataset=writer.dataset)[0]["ids"]).tolist()
    _each(writer, "Item", back, "REMOVE n.signrecWithdrawn" + ("" if "available" in graph.items else ", n.available"))
    withdraw = "SET n.available = false, n.signrecWithdrawn = true"
    _each(writer, "Item", stored.item_ids[gone & stored.available].tolist(), withdraw)
    _mark(writer, "Item", stored.item_ids[gone].tolist())


def remove_empty_nodes(writer: Writer, item_columns: list[str]) -> dict[str, int]:
    """Delete and count the marked nodes that hold nothing but signrec's results, and these properties of items."""
    delete_unheld(writer)
    removed = {}
    for label, columns in (("User", []), ("Item", item_columns)):
        marked = f"MATCH (n:{label} {{dataset: $dataset}}) WHERE n.signrecLeaving RETURN collect(n.id) AS ids"
        ids = writer.database.rows(marked, dataset=writer.dataset)[0]["ids"]
        # Removing the mark locks the node, which keeps an edge that an application is adding from going with it.
        action = f"REMOVE n.signrecLeaving WITH n WHERE {_EMPTY} DETACH DELETE n"
        _each(writer, label, ids, action, columns=columns)
        left = writer.database.rows(f"UNWIND $ids AS key {FIND[label]} RETURN key", dataset=writer.dataset, ids=ids)
        removed[f"{label.lower()}s"] = len(ids) - len(left)
    return removed


def _mark(writer: Writer, label: str, ids: list[str]) -> None:
    """Note the nodes that may be left empty, so that a load which is cut short and repeated still knows them."""
    _each(writer, label, ids, "SET n.signrecLeaving = true")


def _each(writer: Writer, label: str, ids: list[str], action: str, **parameters: object) -> None:
    for batch in batches(ids, NODE_ROWS // 10):  # each may take its lists along
        writer.run(f"UNWIND $ids AS key {FIND[label]} {action}", ids=batch, **parameters)
