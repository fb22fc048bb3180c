"""The signed graph as a value in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .errors import InputError
from .repeats import KEYS, settle
from .tables import KINDS, check
from .times import from_milliseconds, to_milliseconds

Positions = NDArray[np.int32]


@dataclass(frozen=True, eq=False, repr=False)
class SignedGraph:
    """Users and items, with the ratings, links and stated choices among them.

    `ratings`, `links` and `choices` are tables of the user's own ids. Models read `edges`, where an id is
    its position in `user_ids` or `item_ids`, and a time is Unix milliseconds:

    - `edges["ratings"]`: user, item, rating (NaN for an event), at, count
    - `edges["links"]`: source, target, weight (negative is distrust), at
    - `edges["choices"]`: user, first, second, sign (+1 if the first item won), at; with first < second

    Ids are in code-point order and edges in the order of their ends, so the order of the input leaves no trace.
    """

    users: pd.DataFrame
    items: pd.DataFrame
    edges: Mapping[str, pd.DataFrame]
    set_aside: Mapping[str, int] = field(default_factory=dict)  # rows of the input that made no edge, by cause

    @classmethod
    def from_frames(
        cls,
        ratings: pd.DataFrame | None = None,
        links: pd.DataFrame | None = None,
        choices: pd.DataFrame | None = None,
        items: pd.DataFrame | None = None,
        users: pd.DataFrame | None = None,
    ) -> Self:
        """Build a graph from any of these tables. Columns in brackets are optional.

        - ratings: user, item, [rating, at, count]. A row with no rating is an event, such as a purchase.
        - links: source, target, [weight, at]. A negative weight is distrust; none means 1.
        - choices: user, winner, loser, [at]
        - items: item, [title, genres, available, and any other]
        - users: user, [name]
        """
        given = {"ratings": ratings, "links": links, "choices": choices, "items": items, "users": users}
        tables = {kind: check(kind, table) for kind, table in given.items() if table is not None}
        _require_value("ratings", ratings, "rating", "count")
        _require_value("links", links, "weight")
        return cls.from_checked(tables)

    @classmethod
    def from_checked(cls, tables: Mapping[str, pd.DataFrame]) -> Self:
        """`from_frames` for tables, by kind, that have passed `tables.check`."""
        tables = {kind: tables[kind] if kind in tables else _empty(kind) for kind in (*KEYS, "items", "users")}
        user_ids, users = _number({(kind, name): tables[kind][name] for kind in tables for name in KINDS[kind].users})
        item_ids, items = _number({(kind, name): tables[kind][name] for kind in tables for name in KINDS[kind].items})
        edges, set_aside = {}, dict[str, int]()
        for kind in KEYS:
            ends = {name: (users | items)[kind, name] for name in KINDS[kind].ids}
            rows, unusable = _edges(kind, ends, tables[kind])
            edges[kind] = settle(kind, rows)
            set_aside |= {**unusable, f"repeated {kind}": len(rows) - len(edges[kind])}
        set_aside["repeated items"] = len(tables["items"]) - len(np.unique(items["items", "item"]))
        return cls(
            _nodes(tables["users"], users["users", "user"], user_ids.rename("user")),
            _nodes(tables["items"], items["items", "item"], item_ids.rename("item")),
            edges,
            {cause: rows for cause, rows in set_aside.items() if rows},
        )

    @cached_property
    def user_ids(self) -> "pd.Index[str]":
        return _index(self.users["user"].tolist())

    @cached_property
    def item_ids(self) -> "pd.Index[str]":
        return _index(self.items["item"].tolist())

    @property
    def ratings(self) -> pd.DataFrame:
        return self._with_ids("ratings", self.edges["ratings"])

    @property
    def links(self) -> pd.DataFrame:
        return self._with_ids("links", self.edges["links"])

    @property
    def choices(self) -> pd.DataFrame:
        _, winner, loser = self.choice_rows.T
        return self._with_ids("choices", self.edges["choices"].assign(winner=winner, loser=loser))

    @cached_property
    def choice_rows(self) -> NDArray[np.int64]:
        """`edges["choices"]` as rows of user, winner, loser."""
        user, first, second, sign = (self.edges["choices"][name].to_numpy() for name in (*KEYS["choices"], "sign"))
        return np.column_stack([user, *np.where(sign > 0, [first, second], [second, first])]).astype(np.int64, "C")

    @cached_property
    def available(self) -> NDArray[np.bool_]:
        """For each item, whether it may be recommended."""
        flags = self.items.get("available", [None] * len(self.items))
        return np.array([flag is not False for flag in flags], bool)

    def with_edges(self, **tables: pd.DataFrame) -> Self:
        """The same users and items, with these tables of `edges` in place of the graph's own."""
        return replace(self, edges={**self.edges, **tables})

    def __repr__(self) -> str:
        sizes = {"users": self.users, "items": self.items, **self.edges}
        return f"SignedGraph({', '.join(f'{name}={len(table)}' for name, table in sizes.items())})"

    def _with_ids(self, kind: str, rows: pd.DataFrame) -> pd.DataFrame:
        spec = KINDS[kind]
        table = rows[list(spec.columns)].assign(
            **{name: self.user_ids[rows[name].to_numpy()] for name in spec.users},
            **{name: self.item_ids[rows[name].to_numpy()] for name in spec.items},
            at=from_milliseconds(rows["at"]),
        )
        return table.drop(columns=[name for name in ("at", "count") if name in table and table[name].isna().all()])


def _require_value(kind: str, table: pd.DataFrame | None, *names: str) -> None:
    """A value under another name would go unread: low ratings would count as likes, and distrust as trust."""
    if table is None or any(name in table for name in names):
        return
    if unread := [str(name) for name in table if name not in KINDS[kind].columns]:
        raise InputError(
            f"The {kind} table has {', '.join(unread)}, which would be ignored. "
            f"Name one `{names[0]}`, or pass only {' and '.join(KINDS[kind].ids)} to count every row in favour."
        )


def _index(ids: list[str]) -> "pd.Index[str]":
    index: "pd.Index[str]" = pd.Index(ids, dtype=str)
    return index


@cache
def _empty(kind: str) -> pd.DataFrame:
    return check(kind, pd.DataFrame(columns=list(KINDS[kind].ids)))


def _number[K](columns: Mapping[K, "pd.Series[Any]"]) -> tuple["pd.Index[str]", dict[K, Positions]]:
    """All the ids of these columns in order, and each column as positions among them."""
    coded = {key: pd.factorize(column.array) for key, column in columns.items()}
    ids = sorted({id_ for _, distinct in coded.values() for id_ in distinct.tolist()})
    place = {id_: position for position, id_ in enumerate(ids)}
    return _index(ids), {
        key: np.array([place[id_] for id_ in distinct.tolist()], np.int32)[codes]
        for key, (codes, distinct) in coded.items()
    }


def _nodes(table: pd.DataFrame, positions: Positions, ids: "pd.Index[str]") -> pd.DataFrame:
    """A row for each id, with the last value that the table has for each property."""
    if len(table.columns) == 1:
        return ids.to_frame(index=False)
    properties = table.drop(columns=ids.name).groupby(positions).last().reindex(range(len(ids)))
    return properties.set_axis(ids).reset_index()


def _edges(kind: str, ends: Mapping[str, Positions], table: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, int]]:
    """A table with the columns of `SignedGraph.edges`, and the number of rows that can make no edge, by cause."""
    rows: dict[str, NDArray[Any]] = {**ends, **dict.fromkeys(KINDS[kind].values, np.full(len(table), np.nan))}
    for name in set(KINDS[kind].values).intersection(table):
        rows[name] = to_milliseconds(table[name]) if name == "at" else table[name].to_numpy()
    unusable = {}
    if kind == "ratings":
        rows["count"] = np.where(np.isnan(rows["rating"]) & np.isnan(rows["count"]), 1.0, rows["count"])
    elif kind == "links":
        rows["weight"], own = np.nan_to_num(rows["weight"], nan=1), rows["source"] == rows["target"]
        unusable = {"self-links": own, "links of weight 0": (rows["weight"] == 0) & ~own}
    else:
        user, winner, loser, at = rows.values()
        first, second, sign = np.minimum(winner, loser), np.maximum(winner, loser), np.sign(loser - winner)
        rows = {"user": user, "first": first, "second": second, "sign": sign, "at": at}
        unusable = {"choices of an item over itself": sign == 0}
    kept = ~np.any(list(unusable.values()), axis=0) if unusable else slice(None)
    edges = pd.DataFrame({name: column[kept] for name, column in rows.items()}, copy=False)
    return edges, {cause: int(flags.sum()) for cause, flags in unusable.items()}
