"""Times: as people write them, as instants in UTC, and as the Unix milliseconds that a graph holds."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MILLISECONDS_FROM = 1e11  # as seconds this is the year 5138, as milliseconds 1973
YEAR_10000 = 253_402_300_800_000

_CLOCK = r"(?:[ ,T]+\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?(?: ?(?:Z|UTC|GMT|[-+]\d\d:?\d\d))?)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_NAMED = rf"(?:[a-z]{{3,9}}, )?(?:\d\d?[ -]{_MONTH}[ -]|{_MONTH} \d\d?,? )[12]\d{{3}}"
_YEAR_FIRST = r"\d{4}[-/.](?:0?[1-9]|1[0-2])[-/.]\d\d?"


class TwoReadings(Exception):
    """The date at this position could have its day or its month first."""


def to_milliseconds(times: "pd.Series[Any]") -> NDArray[np.float64]:
    """Times as Unix milliseconds, with NaN for none."""
    instants = times.to_numpy("datetime64[ms]")
    return np.where(np.isnat(instants), np.nan, instants.astype(np.int64))


def from_milliseconds(numbers: "pd.Series[float]") -> "pd.Series[Any]":
    known = abs(values := numbers.to_numpy()) < YEAR_10000
    instants = np.where(known, values, 0).round().astype(np.int64).astype("datetime64[ms]")
    instants[~known] = np.datetime64("NaT", "ms")
    return pd.Series(pd.DatetimeIndex(instants, tz="UTC"), numbers.index)


def read_times(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Unix time, or a whole date with an optional clock. What is neither becomes a gap."""
    if pd.api.types.is_datetime64_any_dtype(column):
        return pd.to_datetime(column, utc=True).dt.as_unit("ms")
    try:
        return from_milliseconds(_unix(column))
    except TypeError, ValueError:
        texts = column.reset_index(drop=True).astype(str)
    distinct = texts.dropna().drop_duplicates()
    times = _unix(pd.to_numeric(distinct, errors="coerce"))
    times = times.fillna(_dates(distinct[times.isna()]))
    return from_milliseconds(texts.map(times.set_axis(distinct)).astype(float).set_axis(column.index))


def _unix(column: "pd.Series[Any]") -> "pd.Series[float]":
    numbers = column.astype(float).to_numpy()
    return pd.Series(numbers * np.where(abs(numbers) < MILLISECONDS_FROM, 1000, 1), column.index)


def _dates(text: "pd.Series[str]") -> "pd.Series[float]":
    """The column as a whole must show whether 01/02/2024 starts with a day."""
    unnamed = text.str.replace(r"([-+]\d\d:\d\d|Z)\[.+\]$", r"\1", regex=True)  # Neo4j adds the zone's name
    times = _parsed(unnamed, r"\d{4}.*", "ISO8601")
    if (text := text[times.isna()]).empty:
        return times
    text = _with_centuries(text)
    dotted = text.str.replace(r"^(\d\d?)\.(\d\d?)\.(\d{4})", r"\3-\2-\1", regex=True)  # always day first
    times = times.fillna(_parsed(dotted, f"(?:{_NAMED}|{_YEAR_FIRST}){_CLOCK}"))

    text = text[times[text.index].isna()]
    day_first, month_first = (
        _parsed(text.str.replace(r"^(\d\d?)[-/](\d\d?)[-/](\d{4})", order, regex=True), _YEAR_FIRST + _CLOCK)
        for order in (r"\3-\2-\1", r"\3-\1-\2")
    )
    differ = (day_first - month_first).abs() > 0
    if differ.any() and day_first.isna().equals(month_first.isna()):
        raise TwoReadings(differ.idxmax())
    return times.fillna(max(day_first, month_first, key=lambda reading: reading.count()))


def _parsed(texts: "pd.Series[str]", pattern: str, style: str = "mixed") -> "pd.Series[float]":
    fitting = texts.where(texts.str.fullmatch(pattern, case=False))  # pandas would make up the missing parts
    return pd.Series(to_milliseconds(pd.to_datetime(fitting, utc=True, format=style, errors="coerce")), texts.index)


def _with_centuries(text: "pd.Series[str]") -> "pd.Series[str]":
    """Spell out the year of 31-Jan-24, 31.01.24 and 1/31/24. That of 31/01/24 may be 2031, unless other rows differ."""
    starts = [rf"\d\d?[ -]{_MONTH}[ -]", r"\d\d?\.\d\d?\."]
    slashed = text[text.str.match(r"\d\d?[-/]\d\d?[-/]\d\d\b")]
    if not slashed.str.match(r"\d\d[-/](0[1-9]|1[0-2])[-/]([0-2]\d|3[01])").all():
        starts.append(r"\d\d?[-/]\d\d?[-/]")
    short = rf"(?i)^({'|'.join(starts)})(\d\d)\b"
    return text.str.replace(short, lambda date: f"{date[1]}{19 if date[2] >= '69' else 20}{date[2]}", regex=True)
