"""The kinds of table, and the check that every table passes, whether from a file, a DataFrame or Neo4j."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .errors import InputError
from .times import TwoReadings, read_times

Ids = Iterable[object] | str | int
Where = Callable[[Any], str]  # from a row's label to the words that locate it

MAX_ID_LENGTH = 1000  # a Preference's index entry holds two ids, and Neo4j allows it about 8 kB
RESERVED = "dataset", "id"  # the properties that identify a node
FLAGS = dict.fromkeys(["true", "yes", "y", "1", "1.0"], True) | dict.fromkeys(["false", "no", "n", "0", "0.0"], False)


@dataclass(frozen=True)
class Kind:
    """The columns of one kind of table. Those of ids are required, those of values optional."""

    users: tuple[str, ...] = ()
    items: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    open: bool = False  # whether any further column is kept, as a property of the node

    @property
    def ids(self) -> tuple[str, ...]:
        return self.users + self.items

    @property
    def columns(self) -> tuple[str, ...]:
        return self.ids + self.values


KINDS = {
    "ratings": Kind(("user",), ("item",), ("rating", "at", "count")),
    "links": Kind(("source", "target"), (), ("weight", "at")),
    "choices": Kind(("user",), ("winner", "loser"), ("at",)),
    "items": Kind((), ("item",), ("title", "genres", "available"), open=True),
    "users": Kind(("user",), (), ("name",)),
    "pairs": Kind(("user",), ("item",)),
    # Two more shapes of choices, which loaders turn into winners and losers.
    "picks": Kind(("user",), ("first", "second"), ("picked", "at")),
    "rankings": Kind(("user",), ("item",), ("rank", "at", "list")),
}


def check(kind: str, table: pd.DataFrame, where: Where | None = None) -> pd.DataFrame:
    """Return the table with ids as categories of text, numbers as floats and times in UTC.

    A bad value raises InputError, which locates it by `where(label of its row)`.
    """
    spec = KINDS[kind]
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"{kind} must be a pandas DataFrame, not {type(table).__name__}.")
    if missing := [column for column in spec.ids if column not in table]:
        raise InputError(f"The {kind} table has no column {missing[0]!r}. Its columns are: {', '.join(spec.columns)}.")
    if table.columns.has_duplicates:
        raise InputError(f"The {kind} table has two columns named {table.columns[table.columns.duplicated()][0]!r}.")
    if spec.open and (taken := [name for name in table if name in RESERVED or not isinstance(name, str) or not name]):
        raise InputError(f"The {kind} table cannot have a column named {taken[0]!r}. Rename it.")

    def locate(row: int) -> str:
        return where(table.index[row]) if where else f"The {kind} table, row {table.index[row]}"

    checked, faults = {}, []
    for name in [name for name in table if spec.open or name in spec.columns]:
        convert, wanted = _ID if name in spec.ids else _VALUES[name] if name in spec.values else _PROPERTY
        column = table[name]
        try:
            checked[name] = converted = convert(column)
        except TwoReadings as doubt:
            raise InputError(
                f"{locate(doubt.args[0])}: the time {column.iloc[doubt.args[0]]!r} could have its day or its month "
                "first, and no other row shows which. Write dates as 2024-01-31."
            ) from None
        lost = np.flatnonzero(pd.isna(converted.array))
        if name not in spec.ids:
            lost = lost[pd.notna(column.array[lost])]
        faults += [(row, name, wanted) for row in lost[:1]]
    if faults:
        row, name, wanted = min(faults)
        value = table[name].iloc[[row]].tolist()[0]
        fault = "is empty" if pd.isna(value) is True or value == "" else f"{value!r:.60} is not {wanted}"
        raise InputError(f"{locate(row)}: the {name} {fault}.")
    return pd.DataFrame(checked, table.index, copy=False)


def as_id(value: object) -> str:
    """The text of an id. The numbers 7 and 7.0 are both "7"."""
    if isinstance(value, (float, np.floating)) and float(value).is_integer():
        return str(int(value))
    return str(value)


def as_ids(ids: Ids) -> "pd.Index[str]":
    """Distinct ids as text. One id may stand for a list of one."""
    several = ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
    return pd.Index(list(dict.fromkeys(map(as_id, several))), dtype=str)


def is_unicode(text: str) -> bool:
    """False for text that holds the stand-ins that Python makes for undecodable bytes."""
    return text.isascii() or not any("\ud800" <= character <= "\udfff" for character in text)


# Each converter leaves a gap where it cannot read a value.


def _ids(column: "pd.Series[Any]") -> "pd.Series[Any]":
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:
        codes, distinct = pd.factorize(column.where(column.map(pd.api.types.is_hashable)))
    texts = [*map(_id, distinct.tolist()), None]  # the last one answers for the code -1
    merged, ids = pd.factorize(np.array(texts, object))
    return pd.Series(pd.Categorical.from_codes(merged[codes], pd.Index(ids, dtype=object)), column.index)


def _id(value: object) -> str | None:
    if type(value) is not str:
        # A long float may have been rounded to another's id.
        value = "" if isinstance(value, bytes) or (isinstance(value, float) and abs(value) >= 2**53) else as_id(value)
    return value if 0 < len(value) <= MAX_ID_LENGTH and is_unicode(value) else None


def _numbers(column: "pd.Series[Any]", above: float = -np.inf) -> "pd.Series[float]":
    try:
        numbers = column.astype(float).to_numpy()
    except TypeError, ValueError:
        numbers = pd.to_numeric(column.astype(object), errors="coerce").astype(float).to_numpy()
    return pd.Series(np.where((above < numbers) & (numbers < np.inf), numbers, np.nan), column.index, copy=False)


def _each(convert: Callable[[Any], object]) -> Callable[["pd.Series[Any]"], "pd.Series[Any]"]:
    def convert_all(column: "pd.Series[Any]") -> "pd.Series[Any]":
        values, there = np.full(len(column), None), pd.notna(column.array)
        converted = map(convert, column.array[there].tolist())
        values[there] = np.fromiter((value if _is_sound(value) else None for value in converted), object)
        return pd.Series(values, column.index, object)

    return convert_all


def _is_sound(value: object) -> bool:
    return is_unicode(value) if isinstance(value, str) else not isinstance(value, list) or all(map(_is_sound, value))


def _genres(value: object) -> list[str]:
    parts = value if isinstance(value, list | tuple | np.ndarray) else str(value).split("|")
    return [name for part in parts if (name := str(part).strip())]


def _plain(value: object) -> object:
    """A value as Neo4j would give it back, so that a reload finds it unchanged."""
    if isinstance(value, (np.ndarray, np.number, np.bool_)):
        return value.tolist()
    if type(value) is tuple:  # not its subclasses, which are the driver's points and durations
        return list(value)
    return float(value) if isinstance(value, Decimal) else value


_ID = _ids, f"an id of at most {MAX_ID_LENGTH:,} characters (give a long number as text)"
_PROPERTY = _each(_plain), "a value"
_VALUES: dict[str, tuple[Callable[["pd.Series[Any]"], "pd.Series[Any]"], str]] = {
    "rating": (_numbers, "a finite number"),
    "weight": (_numbers, "a finite number"),
    "rank": (_numbers, "a finite number"),
    "count": (partial(_numbers, above=0), "a number above zero"),
    "at": (read_times, "a time: give Unix seconds or milliseconds, or ISO 8601 such as 2024-01-31 18:30"),
    "title": (_each(as_id), "text"),
    "name": (_each(as_id), "text"),
    "picked": (_ids, "an item"),
    "list": (_ids, "the name of a list"),
    "genres": (_each(_genres), "a list"),
    "available": (_each(lambda value: FLAGS.get(str(value).lower())), "true or false"),
}
