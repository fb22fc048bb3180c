"""A short cut for a small graph in which there is nothing to refuse, convert or settle.

`checked_graph` spends some 60 ms in pandas however few the rows are. This gives the same graph in 2 ms, and leaves
every doubtful case to it.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..repeats import KEYS
from ..signed_graph import SignedGraph
from ..tables import MAX_ID_LENGTH, MILLISECONDS_FROM
from .fetching import Columns


class _NotPlain(Exception):
    pass


def plain_graph(names: Mapping[str, Any], items: Iterable[str], tables: Mapping[str, Columns]) -> SignedGraph | None:
    """The graph of these users (id -> name), items and stored relationships, or None if they need checking."""
    try:
        user_places, item_places = _places(names), _places(items)
        edges = {
            "ratings": _ratings(tables["ratings"], user_places, item_places),
            "links": _links(tables["links"], user_places),
            "choices": _choices(tables["choices"], user_places, item_places),
        }
        users = {"user": pd.Series(list(user_places), dtype=str)}
        if given := {type(name) for name in names.values() if name is not None}:
            _require(given == {str})
            users["name"] = pd.Series([names[id_] for id_ in user_places], dtype=object)
        return SignedGraph(
            pd.DataFrame(users),
            pd.DataFrame({"item": pd.Series(list(item_places), dtype=str)}),
            {kind: _in_key_order(kind, columns) for kind, columns in edges.items()},
        )
    except _NotPlain:
        return None


def _ratings(table: Columns, users: Mapping[str, int], items: Mapping[str, int]) -> Columns:
    rating, count = _numbers(table, "rating", -np.inf), _numbers(table, "count", 0)
    count[np.isnan(rating) & np.isnan(count)] = 1
    ends = {"user": _positions(table["user"], users), "item": _positions(table["item"], items)}
    return {**ends, "rating": rating, "at": _times(table), "count": count}


def _links(table: Columns, users: Mapping[str, int]) -> Columns:
    source, target = _positions(table["source"], users), _positions(table["target"], users)
    _require((source != target).all())
    weight = np.nan_to_num(_numbers(table, "weight", 0), nan=1) * np.where(table["type"] == "TRUSTS", 1, -1)
    return {"source": source, "target": target, "weight": weight, "at": _times(table)}


def _choices(table: Columns, users: Mapping[str, int], items: Mapping[str, int]) -> Columns:
    winner, loser = _positions(table["winner"], items), _positions(table["loser"], items)
    _require((winner != loser).all())
    sign = np.sign(np.where(table["type"] == "AGREES", loser - winner, winner - loser))
    pair = {"first": np.minimum(winner, loser), "second": np.maximum(winner, loser)}
    return {"user": _positions(table["user"], users), **pair, "sign": sign, "at": _times(table)}


def _in_key_order(kind: str, columns: Columns) -> pd.DataFrame:
    keys = np.array([columns[key] for key in KEYS[kind]])
    order = np.lexsort(keys[::-1])
    _require(np.diff(keys[:, order]).any(axis=0).all())  # no parallel edges
    return pd.DataFrame({name: column[order] for name, column in columns.items()}, copy=False)


def _places(ids: Iterable[str]) -> dict[str, int]:
    places = {id_: place for place, id_ in enumerate(sorted(set(ids)))}
    _require("" not in places and max(map(len, places), default=0) <= MAX_ID_LENGTH)
    return places


def _positions(ids: NDArray[Any], places: Mapping[str, int]) -> NDArray[np.int32]:
    try:
        return np.fromiter(map(places.__getitem__, ids), np.int32, len(ids))
    except KeyError, TypeError:
        raise _NotPlain from None


def _numbers(table: Columns, name: str, above: float, below: float = np.inf) -> NDArray[np.float64]:
    """A column of numbers between these bounds, with NaN for a gap."""
    if name not in table:
        return np.full(len(next(iter(table.values()))), np.nan)
    _require(set(map(type, table[name])) <= {int, float, type(None)})
    numbers = table[name].astype(np.float64)
    _require(not ((numbers <= above) | (numbers >= below)).any())
    return numbers


def _times(table: Columns) -> NDArray[np.float64]:
    return np.round(_numbers(table, "at", -MILLISECONDS_FROM / 10, MILLISECONDS_FROM) * 1000)


def _require(condition: object) -> None:
    if not condition:
        raise _NotPlain
