"""Word of what a table may mean, but more often holds by mistake. The table is read as it stands."""

import re
import unicodedata
from collections.abc import Iterator

import pandas as pd

from signrec.graph.progress import counted
from signrec.graph.tables import KINDS

FLOAT = re.compile(r"\d+\.0|\d(\.\d+)?[eE]\+\d+")
ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!)")
TOTALS = {
    case(word) + end
    for word in ("total", "totals", "grand total", "sum")
    for case in (str.lower, str.upper, str.title, str.capitalize)
    for end in ("", ":")
}


def doubts(kind: str, table: pd.DataFrame, unit: str) -> Iterator[str]:
    """Messages about a checked table whose index numbers its lines or rows, as `unit` says."""
    spec = KINDS[kind]
    for noun, names in (("user", spec.users), ("item", spec.items)):
        ids = dict.fromkeys(id_ for name in names for id_ in table[name].cat.categories)
        if twins := _twins(list(ids)):
            yield f"{twins[0]!r} and {twins[1]!r} differ only in case or in how they are encoded, and are two {noun}s."
        if id_ := next(filter(FLOAT.fullmatch, ids), None):
            yield f"The {noun} {id_!r} looks like a number that a program has reformatted. An id is text, as written."
        if id_ := next(filter(ERROR.fullmatch, ids), None):
            yield f"The {noun} {id_!r} looks like a spreadsheet's error, and all rows that have it are one {noun}."
    if table.empty:
        return
    if (last := table[spec.ids[0]].iloc[-1]) in TOTALS:
        yield f"{unit.capitalize()} {table.index[-1]}, {last!r}, is read as a row like any other."
    if "at" in spec.values and "at" in table and table["at"].min().year == table["at"].max().year == 1970:
        yield "Every time falls in 1970, because a number is read as Unix seconds."
    if kind == "links" and "weight" in table and (blank := table["weight"].isna()).any():
        yield f"Read {counted(blank.sum(), 'link')} with no weight as trust, the first on {unit} {blank.idxmax()}."


def _twins(ids: list[str]) -> tuple[str, str] | None:
    first: dict[str, str] = {}
    for id_ in ids:
        if (twin := first.setdefault(unicodedata.normalize("NFKC", id_).casefold(), id_)) != id_:
            return twin, id_
    return None
