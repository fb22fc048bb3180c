"""Write a table as CSV. No text in it runs as a formula in a spreadsheet, and a load gives the text back."""

import re
from typing import TextIO

import numpy as np
import pandas as pd

from .progress import printable

_FORMULA = re.compile(r"'*(?![-+]\d+(\.\d+)?\Z)\s*[-=+@]")


def guard(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def write_csv(rows: pd.DataFrame, file: TextIO) -> None:
    def safe(value: object) -> str:
        return printable(guard(str(value))) if file.isatty() else guard(str(value))

    texts = {
        str(name): column.map({value: safe(value) for value in column.dropna().unique()})
        for name, column in rows.select_dtypes(exclude="number").items()
    }
    # With this line ending, a carriage return inside a value gets quoted.
    ending = "\r\n" if any("\r" in "".join(column.dropna().unique()) for column in texts.values()) else "\n"
    rows.assign(**texts).to_csv(file, index=False, lineterminator=ending)


def with_iso_times(rows: pd.DataFrame) -> pd.DataFrame:
    times = rows.select_dtypes("datetimetz")
    return rows.assign(**{str(name): _iso(times[name]) for name in times})


def _iso(times: "pd.Series[pd.Timestamp]") -> "pd.Series[str]":
    instants = times.to_numpy("datetime64[ms]")
    text = np.datetime_as_string(instants, "ms" if times.dt.microsecond.any() else "s", "UTC")
    return pd.Series(text, times.index, object).where(times.notna())
