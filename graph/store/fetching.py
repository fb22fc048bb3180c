"""Fetch relationships as columns. One record of parallel lists is many times faster than a record for each."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..times import MILLISECONDS_FROM
from .database import Transaction

Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Table:
    """Where one kind of table is in the graph. Each row is a relationship `r` between a user and a node `b`."""

    start: str  # the column of the user's id
    edge: str
    label: str  # of b
    ends: Mapping[str, str]  # column -> the property of b that it comes from
    values: Mapping[str, str]  # column -> expression
    condition: str = ""

    @property
    def pattern(self) -> str:
        return f"{self.edge}(b:{self.label} {{dataset: $dataset}}) {self.condition}"

    def fetch(self, tx: Transaction, dataset: str, users: list[str]) -> Columns:
        """The rows of the users with these element ids, with None for a gap. A value that no row has is left out."""
        # `collect` would drop a missing value and shift the rest. A list comprehension keeps its place.
        ids = {self.start: "a.id"} | {column: f"b.{key}" for column, key in self.ends.items()}
        query = f"""
            UNWIND $users AS id MATCH (a) WHERE elementId(a) = id AND a:User AND a.dataset = $dataset
            MATCH (a){self.pattern}
            WITH collect(r) AS edges, {", ".join(f"collect(coalesce({id_}, '')) AS {n}" for n, id_ in ids.items())}
            RETURN {", ".join([*ids, *(f"[r IN edges | {value}] AS {n}" for n, value in self.values.items())])}"""
        return {
            name: np.fromiter(cells, object, len(cells))
            for name, cells in dict(tx.run(query, dataset=dataset, users=users).single(strict=True)).items()
            if name in (*ids, "type") or any(cell is not None for cell in cells)
        }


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
        "user", "-[r:RATED]->", "Item", {"item": "id"}, {"rating": "r.rating", "count": "r.count", "at": _AT}
    ),
    "links": Table(
        "source",
        "-[r:TRUSTS|DISTRUSTS]->",
        "User",
        {"target": "id"},
        {"weight": "r.weight", "type": "type(r)", "at": _AT},
    ),
    "choices": Table(
        "user",
        "-[r:AGREES|DISAGREES]->",
        "Preference",
        {"winner": "winner", "loser": "loser"},
        {"type": "type(r)", "at": _AT},
    ),
}
