"""Create, find and delete relationships in bulk.

Looking up both ends for each row is what makes the usual UNWIND slow. Here a batch looks up each distinct
node once, and its rows then refer to the nodes by position.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .database import Database, Transaction
from .writer import Writer

Rows = pd.DataFrame | Mapping[str, pd.Series]

BATCH_ROWS = 25_000
TIME = "datetime({{epochMillis: toInteger({})}})"

# The hints keep a plan that was made while the database was nearly empty from scanning the label.
FIND = {
    "User": "MATCH (n:User {dataset: $dataset, id: key}) USING INDEX n:User(dataset, id)",
    "Item": "MATCH (n:Item {dataset: $dataset, id: key}) USING INDEX n:Item(dataset, id)",
    "Preference": """MATCH (n:Preference {dataset: $dataset, winner: key[0], loser: key[1]})
        USING INDEX n:Preference(dataset, winner, loser)""",
    "Dataset": "MATCH (n:Dataset {name: key})",
}


@dataclass(frozen=True)
class Edge:
    """A type of relationship. These names are ours, never a user's, so they may stand in a query's text."""

    type: str
    end: str
    start: str = "User"

    def create(self, tx: Transaction, dataset: str, rows: Rows) -> int:
        """Create one edge for each row of `start`, `end` and properties, and count them. A gone node's are skipped."""
        return self._write(tx, dataset, rows, lambda values: f"CREATE (a)-[:{self.type} {{{values}}}]->(b)")

    def merge(self, tx: Transaction, dataset: str, rows: pd.DataFrame, first: str = "") -> None:
        """Leave exactly one edge for each row, with the row's values and gaps, and any other properties it had.

        `first` is a clause to run beforehand on the two ends, `a` and `b`.
        """
        self._write(
            tx,
            dataset,
            rows,
            lambda values: (
                f"""CALL (a, b, row) {{ {first}
                MERGE (a)-[r:{self.type}]->(b) SET r += {{{values}}}
                WITH collect(r) AS edges FOREACH (extra IN tail(edges) | DELETE extra) }}"""
            ),
        )

    def _write(self, tx: Transaction, dataset: str, rows: Rows, action: Callable[[str], str]) -> int:
        if not len(rows["start"]):
            return 0
        parameters: dict[str, Any] = {"dataset": dataset}
        for side in ("start", "end"):
            positions, keys = pd.factorize(rows[side])
            parameters |= {side: positions.tolist(), f"{side}Keys": keys.tolist()}
        values = []
        for name, column in rows.items():
            if name in ("start", "end"):
                continue
            if (gaps := pd.isna(column.array)).all():
                values.append(f"{name}: null")
                continue
            parameters[f"_{name}"] = (column.astype(object).where(~gaps, None) if gaps.any() else column).tolist()
            value = f"$_{name}[row]"
            if name == "at":
                value = f"CASE WHEN {value} IS NOT NULL THEN {TIME.format(value)} END"
            values.append(f"{name}: {value}")
        query = f"""
            WITH [key IN $startKeys | head(COLLECT {{ {FIND[self.start]} RETURN n }})] AS starts,
                 [key IN $endKeys | head(COLLECT {{ {FIND[self.end]} RETURN n }})] AS ends
            UNWIND range(0, size($start) - 1) AS row
            WITH row, starts[$start[row]] AS a, ends[$end[row]] AS b WHERE a IS NOT NULL AND b IS NOT NULL
            {action(", ".join(values))}"""
        return tx.run(query, parameters).consume().counters.relationships_created


def named(positions: Any, keys: "pd.Index[Any]") -> pd.Categorical:
    """A column of node keys, made without copying a key for each row."""
    return pd.Categorical.from_codes(np.asarray(positions), keys)


def batches[T: (pd.DataFrame, list[Any])](rows: T, size: int = BATCH_ROWS) -> Iterator[T]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def create_all(writer: Writer, edge: Edge, rows: pd.DataFrame, advance: Callable[[float], None]) -> None:
    def create(batch: pd.DataFrame) -> None:
        writer.write(lambda tx: edge.create(tx, writer.dataset, batch))
        advance(len(batch))

    writer.each(create, batches(rows))


class Batch(NamedTuple):
    nodes: list[str]  # element ids. One can pass to a new node, so whoever uses them checks the dataset again
    edges: int


def in_batches(database: Database, nodes: str, edges: str, **parameters: Any) -> list[Batch]:
    """The nodes `n` that the clause `nodes` finds and that have the pattern `edges`, about BATCH_ROWS edges at a time.

    The work is cut up here, since a transaction that is too large for the server's heap never succeeds.
    """
    query = f"""
        {nodes} WITH n, COUNT {{ {edges} }} AS size WHERE size > 0
        RETURN collect(elementId(n)) AS ids, collect(size) AS sizes"""
    ids, sizes = database.rows(query, **parameters)[0].values()
    ends = [0, *np.flatnonzero(np.diff(np.cumsum(sizes) // BATCH_ROWS)) + 1, len(ids)]
    return [Batch(ids[start:end], sum(sizes[start:end])) for start, end in pairwise(ends) if start < end]


def delete_all(
    writer: Writer,
    nodes: str,
    edges: str,
    advance: Callable[[float], None] = lambda _: None,
    **parameters: Sequence[Any],
) -> None:
    """Delete the relationships `r` that the directed pattern `edges` finds at the nodes `n` of the clause `nodes`."""
    query = f"""
        UNWIND $ids AS id MATCH (n) WHERE elementId(n) = id AND n.dataset = $dataset
        MATCH {edges} WITH r LIMIT {2 * BATCH_ROWS} DELETE r"""

    def delete(batch: Batch) -> None:
        for _ in range(0, batch.edges, 2 * BATCH_ROWS):
            writer.run(query, ids=batch.nodes)
        advance(batch.edges)

    writer.each(delete, in_batches(writer.database, nodes, edges, dataset=writer.dataset, **parameters))
