"""Write a table as CSV. No text in it runs as a formula in a spreadsheet, and a load gives the text back."""

import re
from typing import Any, TextIO

import numpy as np
import pandas as pd

from .progress import printable

# Where a cell may start: a spreadsheet that expects semicolons splits there and at line ends, whatever the quotes.
_START = r"(?:\A|(?<=[;\r\n]))"
_FORMULA = r"""'*(?![-+]\d+(?:\.\d+)?\Z)(?:[^\S\r\n]|")*[-=+@]"""
_RISK = rf"(?={_FORMULA}|'*[#%] )"  # the second would be read back as a comment
_UNGUARDED, _GUARDED = re.compile(_START + _RISK), re.compile(f"{_START}'{_RISK}")


def guard(text: str) -> str:
    return _UNGUARDED.sub("'", text)


def unguard(text: str) -> str:
    return _GUARDED.sub("", text) if "'" in text else text


def write_csv(rows: pd.DataFrame, file: TextIO) -> None:
    def safe(value: object) -> str:
        return printable(guard(str(value))) if file.isatty() else guard(str(value))

    def all_safe(column: "pd.Series[Any]") -> "pd.Series[str]":
        texts = column.map(str, na_action="ignore") if column.dtype == object else column  # a list has no hash
        return texts.map({value: safe(value) for value in texts.dropna().unique()})

    texts = {str(name): all_safe(column) for name, column in rows.select_dtypes(exclude="number").items()}
    # With this line ending, a carriage return inside a value gets quoted.
    ending = "\r\n" if any("\r" in "".join(column.dropna().unique()) for column in texts.values()) else "\n"
    rows.assign(**texts).to_csv(file, header=list(map(safe, rows.columns)), index=False, lineterminator=ending)


def with_iso_times(rows: pd.DataFrame) -> pd.DataFrame:
    times = rows.select_dtypes("datetimetz")
    return rows.assign(**{str(name): _iso(times[name]) for name in times})


def _iso(times: "pd.Series[pd.Timestamp]") -> "pd.Series[str]":
    instants = times.to_numpy("datetime64[ms]")
    text = np.datetime_as_string(instants, "ms" if times.dt.microsecond.any() else "s", "UTC")
    return pd.Series(text, times.index, object).where(times.notna())
