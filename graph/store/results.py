"""A model's results in the graph: RECOMMENDED and NEIGHBOUR edges, and the Run that made them."""

import json
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..signed_graph import SignedGraph
from . import datasets
from .database import Database, Transaction
from .edges import BATCH_ROWS, FIND, Edge, Rows
from .model_files import ModelFiles
from .writer import LANES, Writer, lock, rows_between_commits

RECOMMENDED, NEIGHBOUR = Edge("RECOMMENDED", "Item"), Edge("NEIGHBOUR", "User")
OVERALL = Edge("RECOMMENDED", "Item", start="Dataset")

_ENDS = {"user": "start", "item": "end", "neighbour": "end"}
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
        self.id: str = writer.claim["token"]
        #: The node's further properties, as they are at the first result
        self.facts = {**facts, "settings": json.dumps(dict(settings), default=np.generic.item)}
        self._files = ModelFiles(writer.database, writer.dataset)

    @property
    def model_file(self) -> Path:
        """Where to save the fitted model, before the run finishes."""
        return self._files.path(self.id)

    def write(self, users: "pd.Index[str]", recommendations: pd.DataFrame, neighbours: pd.DataFrame) -> None:
        """Replace these users' edges with the rows of a model's `recommend` and `neighbours`."""
        self._record()
        batches = _batches(self._writer.dataset, self._model, users.tolist(), recommendations, neighbours, LANES)
        self._writer.each(lambda lists: self._writer.write(lists.replace_then_lock), batches)

    def write_overall(self, overall: pd.DataFrame) -> None:
        self._record()
        rows = {OVERALL: overall.rename(columns={"item": "end"}).assign(start=(dataset := self._writer.dataset))}
        self._writer.write(_Lists(dataset, self._model, [dataset], rows).replace)

    def finish(self) -> None:
        """Only now do the node and the saved model replace those of the model's last run.

        Another model's file goes too if it holds a user who has been deleted. It is fitted again when it is needed.
        """
        self._record("""SET run.finished = datetime()
            WITH run MATCH (old:Run {dataset: $dataset, model: $model}) WHERE old <> run AND COUNT { (old)--() } = 0
            DELETE old""")
        query = "MATCH (run:Run {dataset: $dataset}) WHERE run.model <> $model RETURN run.id AS id"
        others = self._writer.database.rows(query, dataset=self._writer.dataset, model=self._model)
        kept = [str(run["id"]) for run in others if self._files.holds_only(str(run["id"]), self.graph.user_ids)]
        self._files.keep_only([self.id, *kept])

    def _record(self, then: str = "") -> None:
        self._writer.run(
            f"""MERGE (run:Run {{dataset: $dataset, model: $model, id: $id}})
            ON CREATE SET run += $facts, run.started = datetime() - duration({{seconds: $seconds}}) {then}""",
            model=self._model,
            id=self.id,
            facts=self.facts,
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
    database: Database, dataset: str, model: str, users: list[str], lists: pd.DataFrame, neighbours: pd.DataFrame
) -> None:
    """Replace these users' edges without a claim, by holding the Dataset's lock throughout."""

    def replace(tx: Transaction, batch: _Lists) -> bool:
        node = lock(tx, dataset)
        datasets.require_not_dropping(dataset, node)
        if usable := node.get("format") == datasets.FORMAT:
            batch.replace(tx)
        return usable

    for batch in _batches(dataset, model, users, lists, neighbours):
        while not database.write(partial(replace, batch=batch)):  # a dataset made in Cypher has no node to lock yet
            datasets.require(database, dataset)
            datasets.create(database, dataset)


@dataclass(frozen=True)
class _Lists:
    """All of a model's edges from some nodes. The old ones go and these come in one transaction."""

    dataset: str
    model: str
    keys: list[str]
    rows: Mapping[Edge, Rows]

    def replace(self, tx: Transaction) -> int:
        self._stored(tx, "DELETE r")
        return sum(
            edge.create(tx, self.dataset, {**rows, "model": pd.Series([self.model] * len(rows["start"]), dtype=object)})
            for edge, rows in self.rows.items()
        )

    def replace_then_lock(self, tx: Transaction) -> None:
        """Hold the lock only at the end, so that large batches overlap. `write_lists` may slip in until then."""
        created = self.replace(tx)
        lock(tx, self.dataset)
        if self._stored(tx) != created:
            self.replace(tx)

    def _stored(self, tx: Transaction, action: str = "") -> int:
        """Count the edges `r` that are there now, and act on them."""
        either = " UNION ALL ".join(
            f"""MATCH (n)-[r:{edge.type} {{model: $model}}]->(:{edge.end} {{dataset: $dataset}}) RETURN r"""
            for edge in self.rows
        )
        nodes = FIND[next(iter(self.rows)).start]
        query = f"UNWIND $keys AS key {nodes} CALL (n) {{ {either} }} {action} RETURN count(*)"
        return int(tx.run(query, keys=self.keys, dataset=self.dataset, model=self.model).value()[0])


def _batches(
    dataset: str, model: str, users: list[str], lists: pd.DataFrame, neighbours: pd.DataFrame, at_least: int = 1
) -> Iterator[_Lists]:
    size = max(1, min(BATCH_ROWS * len(users) // max(len(lists) + len(neighbours), 1), -(-len(users) // at_least)))
    for start in range(0, len(users), size):
        keys, rows = users[start : start + size], {}
        for edge, table in ((RECOMMENDED, lists), (NEIGHBOUR, neighbours)):
            theirs = table["user"].isin(keys).to_numpy()
            part = table if theirs.all() else table[theirs]
            rows[edge] = {_ENDS.get(str(name), str(name)): column for name, column in part.items()}
        yield _Lists(dataset, model, keys, rows)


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
