"""A model's results in the graph, RECOMMENDED and NEIGHBOUR edges: replacing them, and reading them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain

import pandas as pd

from ..errors import InputError
from . import datasets
from .database import Database, Transaction
from .edges import BATCH_ROWS, FIND, Edge, Rows
from .writer import lock, rows_between_commits

RECOMMENDED, NEIGHBOUR = Edge("RECOMMENDED", "Item"), Edge("NEIGHBOUR", "User")
OVERALL = Edge("RECOMMENDED", "Item", start="Dataset")

LAST_RUN = f"""
    MATCH (run:Run {{dataset: $dataset}})
    WHERE run.finished IS NOT NULL AND toLower(run.model) = toLower(coalesce($model, run.model))
        AND NOT EXISTS {{ MATCH (d:Dataset {{name: $dataset}}) WHERE d.format <> {datasets.FORMAT} }}
    WITH run ORDER BY run.partial IS NULL DESC, run.finished DESC LIMIT 1"""

_ENDS = {"user": "start", "item": "end", "neighbour": "end"}
_COLUMNS = {"Item": ["item", "rank", "score", "title", "reason"], "User": ["neighbour", "rank", "similarity", "name"]}
_OF_END = {"item": "id", "neighbour": "id", "title": "title", "name": "name"}  # the others are the edge's own


def write_lists(
    database: Database, dataset: str, model: str, users: list[str], lists: pd.DataFrame, neighbours: pd.DataFrame
) -> None:
    """Replace these users' edges without a claim, by holding the Dataset's lock throughout."""

    def replace(tx: Transaction, batch: Lists) -> bool:
        node = lock(tx, dataset)
        datasets.require_not_dropping(dataset, node)
        if usable := node.get("format") == datasets.FORMAT:
            batch.replace(tx)
        return usable

    for batch in batches_of(dataset, model, users, lists, neighbours):
        while not database.write(partial(replace, batch=batch)):  # a dataset made in Cypher has no node to lock yet
            datasets.require(database, dataset)
            datasets.create(database, dataset)


@dataclass(frozen=True)
class Lists:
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


def batches_of(
    dataset: str, model: str, users: list[str], lists: pd.DataFrame, neighbours: pd.DataFrame, at_least: int = 1
) -> Iterator[Lists]:
    size = max(1, min(BATCH_ROWS * len(users) // max(len(lists) + len(neighbours), 1), -(-len(users) // at_least)))
    for start in range(0, len(users), size):
        keys, rows = users[start : start + size], {}
        for edge, table in ((RECOMMENDED, lists), (NEIGHBOUR, neighbours)):
            theirs = table["user"].isin(keys).to_numpy()
            part = table if theirs.all() else table[theirs]
            rows[edge] = {_ENDS.get(str(name), str(name)): column for name, column in part.items()}
        yield Lists(dataset, model, keys, rows)


def read_lists(database: Database, dataset: str, edge: Edge, model: str | None, key: str | None) -> pd.DataFrame:
    """The last run's edges from the node with this key, or from every user, in order of id and rank."""
    names = _COLUMNS[edge.end]
    lists = (f"[b IN ends | b.{_OF_END[name]}]" if name in _OF_END else f"[r IN edges | r.{name}]" for name in names)
    nodes = "MATCH (n:User {dataset: $dataset})" if key is None else f"WITH $key AS key {FIND[edge.start]}"
    # A record costs the driver as much as a hundred values, so each holds the columns of many users.
    query = f"""{LAST_RUN} WITH run.model AS model, COLLECT {{ {nodes} RETURN n ORDER BY n.id }} AS nodes
        UNWIND range(0, size(nodes), 100) AS first
        CALL (model, nodes, first) {{
            UNWIND nodes[first..first + 100] AS n
            CALL (n, model) {{ MATCH (n)-[r:{edge.type} {{model: model}}]->(b) RETURN r, b ORDER BY r.rank }}
            RETURN collect(coalesce(n.id, '')) AS user, collect(r) AS edges, collect(b) AS ends }}
        RETURN size(nodes) AS nodes, user, {", ".join(map("{} AS {}".format, lists, names, strict=True))}"""
    found = rows_between_commits(database, dataset, query, model=model, key=key)
    if not found:
        datasets.require(database, dataset)
        query = "MATCH (run:Run {dataset: $dataset}) WHERE run.finished IS NOT NULL RETURN DISTINCT run.model AS name"
        others = ", ".join(sorted(str(run["name"]) for run in database.rows(query, dataset=dataset)))
        what = f"run of {model!r}, only of {others}" if others else "run"
        raise InputError(f"The dataset {dataset!r} has no finished {what}. Make one with `signrec run`.")
    if key is not None and not found[0]["nodes"]:
        raise InputError(
            f"There is no user {key!r} in the dataset {dataset!r}. For someone unknown, `signrec recommend` "
            "with no user gives the overall list."
        )
    columns = {name: list(chain.from_iterable(part[name] for part in found)) for name in ("user", *names)}
    return pd.DataFrame(columns, dtype=None if columns["user"] else object)
