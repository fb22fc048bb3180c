"""What the published data sets share: the name of a source, and files in which nothing may be missing."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from signrec.graph import InputError

from .layout import Layout, find_layout
from .sources import Source
from .table import checked
from .text import text_rows

SUFFIXES = re.compile(r"(\.(txt|tar|tgz|zip|gz|bz2|xz))+$", re.IGNORECASE)
REQUIRED = {"ratings": "rating", "links": "weight"}


def bare_name(path: str | Path) -> str:
    """The name of a file or folder without the suffixes of its packing."""
    return SUFFIXES.sub("", Path(path).name)


def part_layout(name: str, kind: str, columns: list[str] | None, head: list[str]) -> Layout:
    """`find_layout`, without its advice on --columns, which a release does not take."""
    try:
        return find_layout(name, head, kind, columns)
    except InputError as error:
        start = next((line.strip() for line in head if line.strip()), "")
        raise InputError(f"{name} is not in the format of its release. It starts with {start!r:.100}.") from error


def read_part(source: Source, kind: str, find: Callable[[list[str]], Layout], encoding: str) -> pd.DataFrame:
    """Read one file of a release. A gap that a user's table could have means here that the file is damaged."""
    table = checked(text_rows(source, find, encoding), kind)
    if table.empty:
        raise InputError(f"{source.name} has no rows.")
    if (value := REQUIRED.get(kind)) and (gaps := table.reindex(columns=[value])[value].isna()).any():
        raise InputError(f"{source.name}, line {gaps.idxmax()}: the {value} is empty.")
    return table
