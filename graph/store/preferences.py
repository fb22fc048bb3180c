"""Preference nodes, and the stored view of the choices that follow from ratings."""

from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from ..derived import DerivedChoices
from ..errors import InputError
from ..progress import progress
from ..signed_graph import SignedGraph
from .datasets import describe
from .edges import BATCH_ROWS, FIND, Edge, batches, create_all, delete_all, named
from .writer import Writer

Budget = int | Literal["all", "none"]
DEFAULT_BUDGET = 1_000_000
NODE_ROWS = BATCH_ROWS // 5  # a Preference is a node, an index entry and two relationships
DERIVED = {1: Edge("RATES_FOR", "Preference"), -1: Edge("RATES_AGAINST", "Preference")}

_CAPTION = "toStringOrNull(coalesce(w.title, w.id)) + ' > ' + toStringOrNull(coalesce(l.title, l.id))"
_FINGERPRINT = f"UNWIND $rows AS row WITH row, row[0] AS key {FIND['User']} SET n.signrecFingerprint = row[1]"


def parse_budget(budget: object) -> Budget:
    word = str(budget).lower().replace(",", "").replace("_", "")
    if word in ("all", "none"):
        return "all" if word == "all" else "none"
    if not word.isdecimal() or len(word) > 18:
        raise InputError(f"preferences must be all, none or a number of edges, not {budget!r}.")
    return int(word)


def to_preferences(writer: Writer, graph: SignedGraph, rows: pd.DataFrame) -> pd.Categorical:
    """Return the key of each row's Preference, having made the nodes that are missing."""
    size, ids = len(graph.items), graph.item_ids
    codes, pairs = pd.factorize(rows["first"].to_numpy(np.int64) * size + rows["second"].to_numpy(), sort=True)
    query = f"""
        WITH [key IN $ids | head(COLLECT {{ {FIND["Item"]} RETURN n }})] AS items
        UNWIND $pairs AS pair WITH items[pair[0]] AS w, items[pair[1]] AS l WHERE w IS NOT NULL AND l IS NOT NULL
        MERGE (p:Preference {{dataset: $dataset, winner: w.id, loser: l.id}})
        SET p.caption = coalesce(p.caption, {_CAPTION})
        FOREACH (_ IN CASE WHEN COUNT {{ (p)-[:WINNER]->() }} = 0 THEN [1] END | CREATE (p)-[:WINNER]->(w))
        FOREACH (_ IN CASE WHEN COUNT {{ (p)-[:LOSER]->() }} = 0 THEN [1] END | CREATE (p)-[:LOSER]->(l))"""

    def merge(batch: pd.DataFrame) -> None:
        items, positions = np.unique(batch.to_numpy(), return_inverse=True)
        writer.add(query, ids=ids[items].tolist(), pairs=positions.reshape(-1, 2).tolist())

    first, second = np.divmod(pairs, max(size, 1))
    writer.each(merge, batches(pd.DataFrame({"first": first, "second": second}), NODE_ROWS))
    keys = list(zip(ids[first].tolist(), ids[second].tolist(), strict=True))
    return named(codes, pd.Index(keys, dtype=object, tupleize_cols=False))


def rejoin(writer: Writer, graph: SignedGraph) -> None:
    """Give Preferences the WINNER or LOSER that went with an item that was deleted, and that `graph` has again."""
    query = """MATCH (p:Preference {dataset: $dataset}) WHERE COUNT { (p)-[:WINNER|LOSER]->() } < 2
        RETURN p.winner AS first, p.loser AS second"""
    pairs = pd.DataFrame(writer.database.rows(query, dataset=writer.dataset), columns=["first", "second"])
    rows = pd.DataFrame({side: graph.item_ids.get_indexer(pd.Index(ids, dtype=str)) for side, ids in pairs.items()})
    to_preferences(writer, graph, rows[(rows >= 0).all(axis="columns")])


def renew_captions(writer: Writer, titled: "pd.Index[str]", stored: "pd.Index[str]") -> None:
    """Bring the captions of the Preferences of some `titled` items up to date, among the items that were `stored`."""
    if not writer.database.rows("MATCH (p:Preference {dataset: $dataset}) RETURN 1 LIMIT 1", dataset=writer.dataset):
        return

    def renew(side: str, items: list[str]) -> None:
        query = f"""
            UNWIND $items AS key {FIND["Item"]} MATCH (n)<-[:{side}]-(p:Preference {{dataset: $dataset}})
            MATCH (w:Item)<-[:WINNER]-(p)-[:LOSER]->(l:Item)
            WITH p, {_CAPTION} AS caption WHERE p.caption <> caption SET p.caption = caption"""
        writer.run(query, items=items)

    # A side at a time, so that no two batches share a Preference. Every item's one side reaches them all.
    items = titled.intersection(stored).tolist()
    for side in ["WINNER"] if len(items) == len(stored) else ["WINNER", "LOSER"]:
        writer.each(partial(renew, side), batches(items, 100))


def refresh_view(writer: Writer, graph: SignedGraph, budget: Budget | None = None) -> DerivedChoices:
    """Rewrite the derived choices of the users whose fingerprint has changed. A budget is kept for next time.

    A user is marked before their edges are touched and gets the new fingerprint after, so a refresh that is
    cut short is finished by the next.
    """
    database, dataset = writer.database, writer.dataset
    if budget is None:
        budget = parse_budget(describe(database, dataset).get("preferenceBudget", DEFAULT_BUDGET))
    view = DerivedChoices(graph, None if budget == "all" else 0 if budget == "none" else budget)
    writer.run(
        "MATCH (d:Dataset {name: $dataset}) SET d.preferenceBudget = $budget, d.preferenceItems = $items",
        budget=budget,
        items=view.items if view.stored < view.total else None,
    )

    query = "MATCH (u:User {dataset: $dataset}) RETURN collect([u.id, u.signrecFingerprint]) AS users"
    stored = dict(database.rows(query, dataset=dataset)[0]["users"])
    users = pd.DataFrame({"id": graph.user_ids, "fingerprint": pd.Series(view.fingerprints(), dtype=object)})
    stale = users[np.array([stored.get(id_) != new for id_, new in users.itertuples(index=False)], bool)]
    if stale.empty:
        return view

    def mark(rows: pd.DataFrame) -> None:
        writer.each(lambda batch: writer.run(_FINGERPRINT, rows=batch.to_numpy(object).tolist()), batches(rows))

    mark(stale.assign(fingerprint="rewriting"))
    with progress("Storing derived choices", view.stored * len(stale) / len(users)) as advance:
        nodes = f"UNWIND $ids AS key {FIND['User']}"
        delete_all(writer, nodes, "(n)-[r:RATES_FOR|RATES_AGAINST]->()", ids=stale["id"].tolist())
        for rows in view.edges(stale.index.to_numpy()):
            # In order of pair, a batch has few distinct Preferences to look up.
            rows = rows.sort_values(["first", "second"])
            ends = pd.DataFrame(
                {"start": named(rows["user"], graph.user_ids), "end": to_preferences(writer, graph, rows)}
            )
            for sign, edge in DERIVED.items():
                create_all(writer, edge, ends[rows["sign"].to_numpy() == sign], advance)
        if any(stored.values()):
            delete_unheld(writer)
    mark(stale)
    return view


def delete_unheld(writer: Writer) -> None:
    """Delete the Preferences that nobody holds any more, unless someone has added to them."""
    unheld = """
        COUNT { (p)<--() } = 0 AND COUNT { (p)-->() } = COUNT { (p)-[:WINNER|LOSER]->() } AND size(labels(p)) = 1
        AND all(key IN keys(p) WHERE key IN ['dataset', 'winner', 'loser', 'caption'])"""
    query = f"MATCH (p:Preference {{dataset: $dataset}}) WHERE {unheld} RETURN p.winner AS winner, p.loser AS loser"
    pairs = pd.DataFrame(writer.database.rows(query, dataset=writer.dataset), dtype=object)
    # Locking first keeps a choice that an application is stating right now from going with the node.
    query = (
        f"UNWIND $pairs AS key {FIND['Preference']} SET n.loser = n.loser WITH n AS p WHERE {unheld} DETACH DELETE p"
    )
    writer.each(lambda batch: writer.run(query, pairs=batch.to_numpy().tolist()), batches(pairs, NODE_ROWS))
