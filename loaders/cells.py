"""From cells as people write them to the values that `check` takes."""

import json
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from signrec.graph import InputError
from signrec.graph.csv_text import unguard
from signrec.graph.progress import log

from .numbers import NO_VALUE, NUMBER, SIGNS, respell, unexplained
from .rows import Rows

PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]\d\d?)?")
# As Unix time, these would be in August 1970, in 1976 and in the 27th century.
COMPACT_TIME = re.compile(r"^(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?(\.0)?$", re.MULTILINE)
SPREADSHEET_DAYS = 32_874, 54_789  # 1990 and 2050


def trimmed(column: "pd.Series[Any]", typed: bool) -> "pd.Series[Any]":
    """Text without the spaces around it, and a gap for a blank. Only a format without types has guarded formulas."""
    return _respelled(column, lambda texts: [text.strip() if typed else unguard(text.strip()) for text in texts])


def numbers(column: "pd.Series[Any]", rows: Rows) -> "pd.Series[Any]":
    """Ratings, weights, counts or ranks as Python writes numbers. A weight may be a word for trust or distrust."""
    # A rating of 3.667 is plain. A count of 1.250 is not, in a file that may be from where that is a thousand.
    doubtful = ",." if column.name == "count" and rows.layout.separator != "," else ","

    def change(texts: list[str]) -> list[str]:
        if number := unexplained(texts, doubtful):
            raise InputError(
                f"{rows.where(column.index[column == number][0])}: the {column.name} {number!r} could have a decimal "
                "mark or a thousands mark, and no other row shows which. Save the numbers without thousands marks."
            )
        if column.name == "weight":  # among numbers, a lone - is more likely a gap, and is refused
            among_numbers = any(map(NUMBER.fullmatch, texts))
            texts = [text if among_numbers and len(text) == 1 else SIGNS.get(text.lower(), text) for text in texts]
        return respell(texts)

    return _respelled(column, change)


def times(column: "pd.Series[Any]") -> "pd.Series[Any]":
    column = _respelled(column, lambda texts: ["" if text.lower() in NO_VALUE else text for text in texts])
    if not COMPACT_TIME.search("\n".join(map(str, column.tolist()))):
        return column
    # Numbers of one length are all dates or all not, so that a mistyped one is refused, and a counter stays one.
    digits = column.dropna().astype(str).str.extract(r"^(\d+)(?:\.0)?$", expand=False).dropna()
    dates = digits[digits.str.match(COMPACT_TIME.pattern).groupby(digits.str.len()).transform("mean") >= 0.5]
    clocks = dates.str[8:].str.replace(r"(\d\d)(?=\d)", r"\1:", regex=True)
    spelled = (dates.str[:4] + "-" + dates.str[4:6] + "-" + dates.str[6:8] + " " + clocks).str.rstrip()
    return column.mask(column.index.isin(spelled.index), spelled)


def require_no_day_numbers(column: "pd.Series[Any]", rows: Rows) -> None:
    """Checked times must not be a spreadsheet's day numbers, which as Unix seconds all fall on one day of 1970."""
    first, last = (pd.Timestamp(day, unit="s", tz="UTC") for day in SPREADSHEET_DAYS)
    if column.min() >= first and column.max() <= last:
        raise InputError(
            f"{rows.where(column.dropna().index[0])}: the times look like a spreadsheet's day numbers, such as 45322. "
            "Format the column as dates, or write them as 2024-01-31."
        )


def properties(column: "pd.Series[Any]", rows: Rows) -> "pd.Series[Any]":
    """A price should compare as a number in Cypher, and a postcode like 01234 should stay text."""
    if rows.typed:
        return pd.Series([_storable(cell) for cell in column], column.index, object)
    texts = column.map(str, na_action="ignore").astype(object)
    spelled = _respelled(column, respell).dropna().map(str)
    words = spelled.loc[[not PLAIN_NUMBER.fullmatch(cell) for cell in spelled]]
    if 0 < 2 * words.nunique() < spelled.nunique():
        at = words.index[0]
        log.info("The column %r is kept as text, because of %r on %s %d.", column.name, texts[at], rows.unit, at)
    if len(words) or spelled.empty:
        return texts
    convert = int if all(cell.lstrip("-").isdigit() for cell in spelled) else float
    return pd.Series(list(map(convert, spelled)), spelled.index, object).reindex(column.index)


def _storable(value: object) -> object:
    """Neo4j has no property for a map, a list of mixed types or a number beyond 64 bits, so those become text."""
    if isinstance(value, list):
        types = {float if type(part) is int and abs(part) < 2**63 else type(part) for part in value}
        nested = len(types) > 1 or bool(types & {list, tuple, dict, int, Decimal, type(None)})
    else:
        nested = isinstance(value, dict) or (isinstance(value, int) and abs(value) >= 2**63)
    return json.dumps(value, ensure_ascii=False, default=str) if nested else value


def _respelled(column: "pd.Series[Any]", change: Callable[[list[str]], list[str]]) -> "pd.Series[Any]":
    """Change the distinct texts of a column all at once, and leave its other cells. An empty text becomes a gap."""
    cells = column.to_numpy(object, copy=True)
    all_text = pd.api.types.infer_dtype(cells, skipna=False) == "string"
    text = slice(None) if all_text else np.array([isinstance(cell, str) for cell in cells], bool)
    codes, distinct = pd.factorize(cells[text])
    cells[text] = np.array([new or None for new in change(distinct.tolist())], object)[codes]
    return pd.Series(cells, column.index, object, column.name)
