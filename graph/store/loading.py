"""Add a graph to a dataset, writing only what differs from what is stored."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..progress import progress
from ..repeats import KEYS, against
from ..signed_graph import SignedGraph
from ..tables import KINDS
from . import replacing
from .datasets import mark_loading
from .edges import Edge, batches, create_all, named
from .preferences import NODE_ROWS, Budget, refresh_view, rejoin, renew_captions, to_preferences
from .reading import read_graph
from .writer import Writer

# For each kind of table, the relationship that a row of each sign becomes.
EDGES = {
    "ratings": {1: Edge("RATED", "Item")},
    "links": {1: Edge("TRUSTS", "User"), -1: Edge("DISTRUSTS", "User")},
    "choices": {1: Edge("AGREES", "Preference"), -1: Edge("DISAGREES", "Preference")},
}
# An application may have stated the same choice on a Preference that it made the other way round.
_DELETE_REVERSED = """CALL (a, b) {
    MATCH (a)-[old:AGREES|DISAGREES]->(:Preference {dataset: b.dataset, winner: b.loser, loser: b.winner})
    DELETE old }"""


@dataclass(frozen=True)
class Tally:
    """What became of the rows of one kind of table."""

    new: int
    changed: int
    kept: int  # the store had the same, or something later
    removed: int = 0  # stored rows that the source lacks, by `replace`


@dataclass(frozen=True)
class LoadReport:
    tallies: dict[str, Tally]
    derived_stored: int  # these three are 0 if the load had no bearing on them
    derived_total: int
    derived_items: int  # the view holds each user's pairs among this many of their items
    withdrawn: int = 0  # items that a replacing source lacks, and that stay as unavailable since they hold something


def load(writer: Writer, graph: SignedGraph, budget: Budget | None, command: str, replaced: list[str]) -> LoadReport:
    kinds = tuple(kind for kind in KEYS if len(graph.edges[kind]))
    stored = read_graph(writer.database, writer.dataset, kinds)
    marks = [*kinds, *(["items"] if len(graph.items.columns) > 1 or "items" in replaced or not kinds else [])]
    mark_loading(writer, marks, command)

    replacing.remove_unread(writer, replaced)  # first, or a choice would count again when its item comes back
    item_columns = list(graph.items.columns[1:]) if "items" in replaced else []
    tallies = {
        "users": _load_nodes(writer, "User", graph.users, stored.users, []),
        "items": _load_nodes(writer, "Item", graph.items, stored.items, item_columns),
    }
    if "items" in replaced:
        replacing.withdraw_items(writer, stored, graph)
    if len(stored.users):
        rejoin(writer, graph)
    if "title" in graph.items:
        titled = graph.item_ids if item_columns else graph.item_ids[graph.items["title"].notna()]
        renew_captions(writer, titled, stored.item_ids)
    tallies |= {kind: _load_edges(writer, kind, graph, stored, kind in replaced) for kind in kinds}

    derived = 0, 0, 0
    if {"ratings", "choices"} & {*kinds} or replaced or budget is not None:  # nothing else bears on the view
        whole = read_graph(writer.database, writer.dataset, ("ratings", "choices")) if len(stored.users) else graph
        view = refresh_view(writer, whole, budget)
        derived = view.stored, view.total, view.items
    if replaced:
        removed = replacing.remove_empty_nodes(writer, item_columns)
        tallies |= {kind: replace(tallies[kind], removed=nodes) for kind, nodes in removed.items()}
    mark_loading(writer, marks, None)
    withdrawn = len(stored.item_ids.difference(graph.item_ids)) - tallies["items"].removed if "items" in replaced else 0
    return LoadReport(tallies, *derived, withdrawn)


def _load_nodes(writer: Writer, label: str, nodes: pd.DataFrame, stored: pd.DataFrame, exact: list[str]) -> Tally:
    """In the columns `exact`, a gap removes the property."""
    old, new, gaps = _properties(stored), _properties(nodes), dict.fromkeys(exact)
    added = [(id_, values) for id_, values in new.items() if id_ not in old]
    again = ((id_, gaps | values) for id_, values in new.items() if id_ in old)
    changed = [(id_, values) for id_, values in again if list(map(old[id_].get, values)) != list(values.values())]
    query = f"UNWIND $rows AS row MERGE (n:{label} {{dataset: $dataset, id: row[0]}}) SET n += row[1]"

    def store(write: Callable[..., None], rows: list[tuple[str, dict[str, Any]]]) -> None:
        write(query, rows=rows)
        advance(len(rows))

    with progress(f"Storing {label.lower()}s", len(added) + len(changed)) as advance:
        writer.each(partial(store, writer.add), batches(added, NODE_ROWS))
        writer.each(partial(store, writer.run), batches(changed, NODE_ROWS))
    return Tally(len(added), len(changed), len(new) - len(added) - len(changed))


def _properties(nodes: pd.DataFrame) -> dict[str, dict[str, Any]]:
    (_, ids), *columns = nodes.items()
    properties: dict[str, dict[str, Any]] = {id_: {} for id_ in ids.tolist()}
    for name, column in columns:
        for id_, value in zip(ids[there := column.notna()].tolist(), column[there].tolist(), strict=True):
            properties[id_][str(name)] = value
    return properties


def _load_edges(writer: Writer, kind: str, graph: SignedGraph, stored: SignedGraph, exact: bool) -> Tally:
    rows, old, removed = graph.edges[kind], _renumbered(kind, stored, graph), 0
    if exact:
        new, changed, staying = replacing.compare(kind, rows, old)
        gone = stored.edges[kind].drop(staying)
        replacing.remove_edges(writer, kind, stored, gone, graph)
        removed = len(gone)
    else:
        new, changed = against(kind, rows, old)
    tally = Tally(len(new), len(changed), len(rows) - len(new) - len(changed), removed)
    if kind == "choices":  # one about a deleted item is not read, but its edge may still be there
        known, restored = graph.user_ids.isin(stored.user_ids), ~graph.item_ids.isin(stored.item_ids)
        unsure = known[new["user"]] & (restored[new["first"]] | restored[new["second"]])
        new, changed = new[~unsure], pd.concat([changed, new[unsure]])
    if kind == "ratings" and len(graph.items) > len(graph.users):  # a batch costs by the nodes that it touches
        new = new.sort_values("item", kind="stable")
    with progress(f"Storing {kind}", len(new) + len(changed)) as advance:
        for sign, part in _by_sign(writer, kind, graph, new):
            create_all(writer, EDGES[kind][sign], part, advance)
        for sign, part in _by_sign(writer, kind, graph, changed):
            _change_all(writer, kind, sign, part, advance)
    return tally


def _change_all(writer: Writer, kind: str, sign: int, rows: pd.DataFrame, advance: Callable[[float], None]) -> None:
    first = _DELETE_REVERSED if kind == "choices" else ""
    if opposite := EDGES[kind].get(-sign):
        first += f"CALL (a, b) {{ MATCH (a)-[old:{opposite.type}]->(b) DELETE old }}"

    def change(batch: pd.DataFrame) -> None:
        writer.write(lambda tx: EDGES[kind][sign].merge(tx, writer.dataset, batch, first))
        advance(len(batch))

    writer.each(change, batches(rows, NODE_ROWS))


def _renumbered(kind: str, stored: SignedGraph, graph: SignedGraph) -> pd.DataFrame:
    """The stored edges among the nodes of `graph`, by their positions there."""
    users, items = graph.user_ids.get_indexer(stored.user_ids), graph.item_ids.get_indexer(stored.item_ids)
    rows = stored.edges[kind]
    ends = {key: (users if key in KINDS[kind].users else items)[rows[key]].astype(np.int32) for key in KEYS[kind]}
    rows = rows.assign(**ends)
    return rows[(rows[KEYS[kind]] >= 0).all(axis="columns")]


def _by_sign(writer: Writer, kind: str, graph: SignedGraph, rows: pd.DataFrame) -> list[tuple[int, pd.DataFrame]]:
    """Turn edges by position into the rows that `Edge` writes."""
    table = rows.drop(columns=KEYS[kind]).assign(start=named(rows[KEYS[kind][0]], graph.user_ids))
    if kind == "ratings":
        given = table["count"].dropna()
        counts = table["count"].astype("Int64" if ((given % 1 == 0) & (given < 2**53)).all() else "float64")
        return [(1, table.assign(end=named(rows["item"], graph.item_ids), count=counts))]
    if kind == "links":
        signs = np.sign(rows["weight"])
        table = table.assign(end=named(rows["target"], graph.user_ids), weight=rows["weight"].abs())
    else:
        signs = table.pop("sign")
        table = table.assign(end=to_preferences(writer, graph, rows))
    return [(sign, table[signs == sign]) for sign in EDGES[kind]]
