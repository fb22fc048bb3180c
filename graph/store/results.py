"""A model's results in the graph: RECOMMENDED and NEIGHBOUR edges, and the Run that made them."""

import json
import time
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..signed_graph import SignedGraph
from .database import Database, Transaction
from .edges import BATCH_ROWS, FIND, Edge
from .writer import Writer, rows_between_commits

RECOMMENDED, NEIGHBOUR = Edge("RECOMMENDED", "Item"), Edge("NEIGHBOUR", "User")
OVERALL = Edge("RECOMMENDED", "Item", start="Dataset")

_FIELDS = {
    RECOMMENDED: {"item": "b.id", "rank": "r.rank", "score": "r.score", "title": "b.title", "reason": "r.reason"},
    NEIGHBOUR: {"neighbour": "b.id", "rank": "r.rank", "similarity": "r.similarity", "name": "b.name"},
}
_FIELDS[OVERALL] = _FIELDS[RECOMMENDED]


class Run:
    """A run in progress: the graph to fit on, and where its results go.

    Its node is made with the first result, so a fit that fails leaves nothing, and a run that is cut short
    while it writes leaves a Run without `finished`.
    """

    def __init__(
        self, writer: Writer, graph: SignedGraph, model: str, settings: Mapping[str, Any], facts: Mapping[str, Any]
    ) -> None:
        self.graph, self._writer, self._model, self._start = graph, writer, model, time.monotonic()
        self._facts = {**facts, "settings": json.dumps(dict(settings), default=np.generic.item)}

    def write(self, users: "pd.Index[str]", recommendations: pd.DataFrame, neighbours: pd.DataFrame) -> None:
        """Replace these users' edges with the rows of a model's `recommend` and `neighbours`."""
        self._record()
        write_lists(self._writer, self._model, users, recommendations, neighbours)

    def write_overall(self, overall: pd.DataFrame) -> None:
        self._record()
        rows = {OVERALL: overall.rename(columns={"item": "end"}).assign(start=(dataset := self._writer.dataset))}
        self._writer.write(lambda tx: _replace(tx, dataset, self._model, [dataset], rows))

    def finish(self) -> None:
        """Only now does the node replace that of the model's last run."""
        self._record("""SET run.finished = datetime()
            WITH run MATCH (old:Run {dataset: $dataset, model: $model}) WHERE old <> run AND COUNT { (old)--() } = 0
            DELETE old""")

    def _record(self, then: str = "") -> None:
        self._writer.run(
            f"""MERGE (run:Run {{dataset: $dataset, model: $model, id: $id}})
            ON CREATE SET run += $facts, run.started = datetime() - duration({{seconds: $seconds}}) {then}""",
            model=self._model,
            id=self._writer.claim["token"],
            facts=self._facts,
            seconds=time.monotonic() - self._start,
        )


def last_run(database: Database, dataset: str, model: str | None) -> dict[str, Any] | None:
    """The properties of the last finished Run, of one model or of any."""
    rows = database.rows(
        """MATCH (run:Run {dataset: $dataset})
        WHERE run.finished IS NOT NULL AND run.model = coalesce($model, run.model)
        RETURN properties(run) AS run ORDER BY run.finished DESC LIMIT 1""",
        dataset=dataset,
        model=model,
    )
    return {**rows[0]["run"], "settings": json.loads(rows[0]["run"]["settings"])} if rows else None


def write_lists(
    writer: Writer, model: str, users: "pd.Index[str]", lists: pd.DataFrame, neighbours: pd.DataFrame
) -> None:
    """Replace these users' edges. A user's old edges go and the new ones come in one transaction."""
    size = max(1, min(BATCH_ROWS * len(users) // max(len(lists) + len(neighbours), 1), -(-len(users) // 2)))
    tables = {
        RECOMMENDED: lists.rename(columns={"item": "end"}),
        NEIGHBOUR: neighbours.rename(columns={"neighbour": "end"}),
    }

    def replace(ids: "pd.Index[str]") -> None:
        rows = {
            edge: table[table["user"].isin(ids)].rename(columns={"user": "start"}) for edge, table in tables.items()
        }
        writer.write(lambda tx: _replace(tx, writer.dataset, model, ids.tolist(), rows))

    writer.each(replace, (users[start : start + size] for start in range(0, len(users), size)))


def _replace(tx: Transaction, dataset: str, model: str, keys: list[str], rows: dict[Edge, pd.DataFrame]) -> None:
    for edge, table in rows.items():
        old = f"(n)-[r:{edge.type} {{model: $model}}]->(:{edge.end} {{dataset: $dataset}})"
        tx.run(
            f"UNWIND $keys AS key {FIND[edge.start]} MATCH {old} DELETE r", keys=keys, dataset=dataset, model=model
        ).consume()
        edge.create(tx, dataset, table.assign(model=model))


def read_lists(database: Database, dataset: str, edge: Edge, model: str, key: str | None) -> pd.DataFrame:
    """The stored edges from the node with this key, or from every user, in order of id and rank."""
    fields = _FIELDS[edge]
    nodes = "MATCH (n:User {dataset: $dataset})" if key is None else f"WITH $key AS key {FIND[edge.start]}"
    query = f"""{nodes} RETURN n.id AS user, COLLECT {{
        MATCH (n)-[r:{edge.type} {{model: $model}}]->(b)
        RETURN [{", ".join(fields.values())}] ORDER BY r.rank }} AS edges"""
    found = rows_between_commits(database, dataset, query, model=model, key=key)
    if key is not None and not found:
        raise InputError(
            f"There is no user {key!r} in the dataset {dataset!r}. For someone unknown, `signrec recommend` "
            "with no user gives the overall list."
        )
    rows = [
        [node["user"], *values]
        for node in sorted(found, key=lambda node: str(node["user"]))
        for values in node["edges"]
    ]
    return pd.DataFrame(rows, columns=["user", *fields])
