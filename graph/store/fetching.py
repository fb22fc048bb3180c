"""Fetch relationships as columns. One record for each user, of parallel lists, is many times faster than one each."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..tables import MILLISECONDS_FROM
from .database import Transaction

Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Table:
    """Where one kind of table is in the graph. Each row is a relationship `r` between a user and a node `b`."""

    start: str  # the column of the user's id
    pattern: str
    label: str  # of b
    ends: Mapping[str, str]  # column -> the property of b that it comes from
    values: Mapping[str, str]  # column -> expression

    def fetch(self, tx: Transaction, dataset: str, users: list[str]) -> list[Any]:
        """A record for each of the users with these element ids who has such relationships."""
        return [tuple(record) for record in tx.run(self._query, dataset=dataset, users=users)] if users else []

    def columns(self, records: Sequence[Any]) -> Columns:
        """The values as they are stored, with None for a gap. A property that no row has is left out."""
        sizes = [len(record[1]) for record in records]
        columns = {self.start: np.fromiter((record[0] for record in records), object).repeat(sizes)}
        for position, name in enumerate([*self.ends, *self.values], 1):
            if name in (*self.ends, "type") or any(record[position] for record in records):
                cells = chain.from_iterable(record[position] or [None] * len(record[1]) for record in records)
                columns[name] = np.fromiter(cells, object, sum(sizes))
        return columns

    @cached_property
    def _query(self) -> str:
        # `collect` would drop a missing value and shift the rest. A list comprehension keeps its place.
        # Looking for a property costs as much when it is absent, so a list is made only if one of the edges has it.
        ends = ", ".join(f"collect(coalesce(b.{key}, '')) AS {column}" for column, key in self.ends.items())
        lists = {name: f"[r IN edges | {value}]" for name, value in self.values.items()}
        values = ", ".join(
            values if name == "type" else f"CASE WHEN any(names IN keys WHERE '{name}' IN names) THEN {values} END"
            for name, values in lists.items()
        )
        return f"""
            UNWIND $users AS id MATCH (a) WHERE elementId(a) = id AND a:User AND a.dataset = $dataset
            CALL (a) {{ MATCH (a){self.pattern} RETURN {ends}, collect(r) AS edges, collect(DISTINCT keys(r)) AS keys }}
            WITH * WHERE size(edges) > 0 RETURN a.id, {", ".join(self.ends)}, {values}"""


def compact(columns: Columns) -> Columns:
    """The same values in a tenth of the memory: numbers as an array, and each text only once."""

    def of(values: NDArray[Any]) -> NDArray[Any]:
        types = set(map(type, values))
        if types == {str}:
            return np.fromiter(map(sys.intern, values), object, len(values))
        return values.astype(float) if types == {float} else values

    return {name: of(values) for name, values in columns.items()}


def joined(*parts: Columns) -> Columns:
    """One table after another, with gaps for a column that one lacks."""
    sized = [(part, size) for part in parts if (size := len(next(iter(part.values()))))] or [(parts[0], 0)]
    return {
        name: np.concatenate([part[name] if name in part else np.full(size, None) for part, size in sized])
        for name in dict.fromkeys(chain(*parts))
    }


# Times travel as Unix time, in the unit that `check` will assume, which is far quicker than as objects.
# Other forms are left for `check`.
_AT = f"""CASE WHEN r.at IS :: ZONED DATETIME NOT NULL
    THEN r.at.epochMillis / CASE WHEN abs(r.at.epochSeconds) < {MILLISECONDS_FROM:.0f} THEN 1000.0 ELSE 1.0 END
    ELSE r.at END"""
TABLES = {
    "ratings": Table(
        "user",
        "-[r:RATED]->(b:Item {dataset: $dataset})",
        "Item",
        {"item": "id"},
        {"rating": "r.rating", "count": "r.count", "at": _AT},
    ),
    "links": Table(
        "source",
        "-[r:TRUSTS|DISTRUSTS]->(b:User {dataset: $dataset})",
        "User",
        {"target": "id"},
        {"weight": "r.weight", "type": "type(r)", "at": _AT},
    ),
    "choices": Table(
        "user",
        "-[r:AGREES|DISAGREES]->(b:Preference {dataset: $dataset})",
        "Preference",
        {"winner": "winner", "loser": "loser"},
        {"type": "type(r)", "at": _AT},
    ),
}
