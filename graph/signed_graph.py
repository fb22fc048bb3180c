"""The signed graph as a value in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .errors import InputError
from .repeats import KEYS, settle
from .tables import KINDS, check, from_milliseconds, to_milliseconds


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
        tables = {
            kind: check(kind, pd.DataFrame(columns=list(KINDS[kind].ids)) if table is None else table)
            for kind, table in given.items()
        }
        _require_value("ratings", ratings, "rating", "count")
        _require_value("links", links, "weight")

        user_ids = _number([(tables[kind], name) for kind in tables for name in KINDS[kind].users])
        item_ids = _number([(tables[kind], name) for kind in tables for name in KINDS[kind].items])
        edges, set_aside = {}, dict[str, int]()
        for kind in KEYS:
            rows, unusable = _edges(kind, tables[kind])
            edges[kind] = settle(kind, rows)
            set_aside |= {**unusable, f"repeated {kind}": len(rows) - len(edges[kind])}
        set_aside["repeated items"] = int(tables["items"]["item"].duplicated().sum())
        return cls(
            _nodes(tables["users"], "user", user_ids),
            _nodes(tables["items"], "item", item_ids),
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
        rows = self.edges["choices"]
        winner, loser = np.where(rows["sign"] > 0, [rows["first"], rows["second"]], [rows["second"], rows["first"]])
        return self._with_ids("choices", rows.assign(winner=winner, loser=loser))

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


def _number(columns: list[tuple[pd.DataFrame, str]]) -> "pd.Index[Any]":
    """Replace the ids in these columns by their positions among all of them, and return the ids in order."""
    ids = _index(sorted({id_ for table, name in columns for id_ in table[name].cat.categories}))
    for table, name in columns:
        table[name] = ids.get_indexer(table[name].cat.categories).astype(np.int32)[table[name].cat.codes]
    return ids


def _nodes(table: pd.DataFrame, key: str, ids: "pd.Index[Any]") -> pd.DataFrame:
    properties = table.groupby(key).last().reindex(range(len(ids)))
    return properties.set_axis(ids.rename(key)).reset_index()


def _edges(kind: str, table: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, int]]:
    """Give a table the columns of `SignedGraph.edges`, and count the rows that can make no edge."""
    if "at" in table:
        table = table.assign(at=to_milliseconds(table["at"]))
    rows = table.reindex(columns=list(KINDS[kind].columns)).reset_index(drop=True)
    if kind == "ratings":
        rows.loc[rows["rating"].isna() & rows["count"].isna(), "count"] = 1.0
        return rows, {}
    if kind == "links":
        rows["weight"] = rows["weight"].fillna(1.0)
        own = rows["source"] == rows["target"]
        neutral = (rows["weight"] == 0) & ~own
        return rows[~own & ~neutral], {"self-links": int(own.sum()), "links of weight 0": int(neutral.sum())}
    winner, loser = rows["winner"], rows["loser"]
    ends = {"first": np.minimum(winner, loser), "second": np.maximum(winner, loser), "sign": np.sign(loser - winner)}
    rows = pd.DataFrame({"user": rows["user"], **ends, "at": rows["at"]})
    return rows[winner != loser], {"choices of an item over itself": int((winner == loser).sum())}
