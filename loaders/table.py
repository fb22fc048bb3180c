"""The one reader: from the rows of any format to a checked table."""

import re
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from signrec.graph import InputError
from signrec.graph.progress import log
from signrec.graph.tables import KINDS, check

from . import cells, parquet, workbook
from .choices import from_picks, from_rankings
from .columns import MARKS, shape_of
from .doubts import doubts
from .layout import find_layout
from .records import frame_rows, json_rows
from .rows import Rows
from .sources import Source, table_source
from .text import text_rows

DAY_OR_MONTH = re.compile(r"\n\d\d?[-/]")
NUMBERS = {"rating", "weight", "count", "rank"}


def read_table(
    path: str | Path,
    kind: str,
    columns: Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a file of `ratings`, `links`, `choices`, `items` or `pairs`, ready for `SignedGraph.from_frames`.

    It may be delimited text, JSON Lines, a workbook or Parquet, packed or not. The path "-" is standard input.
    The header is found, and columns are known by their usual names. Where that is not enough, `columns` gives the
    header's names in the order of the kind's columns, or what each column holds, or pairs such as "user=buyer".
    A bad row raises InputError with the file, line and cause.
    """
    _check_kind(kind)
    with table_source(path) as source:
        return _table(_rows(source, kind, columns, encoding or "utf-8", sheet), kind)


def from_rows(
    frame: pd.DataFrame, kind: str, columns: Sequence[str] | None = None, source: str = "the query"
) -> pd.DataFrame:
    """Give a table with named columns, such as a query's result, the column matching and the checks of a file."""
    _check_kind(kind)
    return _table(frame_rows(source, frame, kind, columns), kind)


def checked(rows: Rows, kind: str) -> pd.DataFrame:
    """All the rows as one checked table, whose index is their numbers."""
    spec = KINDS[kind]
    with closing(rows.chunks):
        chunks = [_compact(chunk, rows, kind) for chunk in rows.chunks]
    ids = {name: _united([chunk[name] for chunk in chunks]) for name in spec.ids}
    chunks = [chunk.drop(columns=list(ids)) for chunk in chunks if len(chunk) or len(chunks) == 1]
    table = pd.concat(chunks).assign(**ids)[list(rows.layout.columns)]
    for name in NUMBERS.intersection(spec.values, table):
        table[name] = cells.numbers(table[name], rows)
    if kind == "ratings" and "count" in table:
        none = pd.to_numeric(table["count"], errors="coerce") <= 0  # such as a return
        table["count"] = table["count"].mask(none)
        unrated = table["rating"].isna() if "rating" in table else True
        table = rows.set_aside(table, none & unrated, "with a count of 0 or less")
    table = check(kind, table, rows.where)
    if "at" in spec.values and "at" in table:
        cells.require_no_day_numbers(table["at"], rows)
    for doubt in doubts(kind, table, rows.unit):
        log.info("%s: %s", rows.name, doubt)
    return table


def _united(columns: list["pd.Series[str]"]) -> pd.Categorical:
    """Categorical chunks as one. pandas' `union_categoricals` takes time by the chunks times all the ids."""
    ids = [column.cat.categories.to_numpy(object) for column in columns]
    codes, distinct = pd.factorize(np.concatenate(ids))
    parts = zip(np.split(codes, np.cumsum([*map(len, ids)])[:-1]), columns, strict=True)
    codes = np.concatenate([part[column.cat.codes] for part, column in parts])
    return pd.Categorical.from_codes(codes, pd.Index(distinct, dtype=object))


def _check_kind(kind: str) -> None:
    if kind not in (kinds := [name for name in KINDS if name not in MARKS.values()]):
        raise InputError(f"There is no kind of table {kind!r}. The kinds are: {', '.join(kinds)}.")


def _rows(source: Source, kind: str, columns: Sequence[str] | None, encoding: str, sheet: str | None) -> Rows:
    start = source.start()
    if start.startswith(workbook.STARTS):
        return workbook.sheet_rows(source, kind, columns, sheet)
    if sheet is not None:
        raise InputError(f"{source.name} is no workbook, so it has no sheet {sheet!r}.")
    if start.startswith(parquet.START):
        return parquet.parquet_rows(source, kind, columns)
    return json_rows(source, kind, columns, encoding) or text_rows(
        source, lambda head: find_layout(source.name, head, kind, columns), encoding
    )


def _table(rows: Rows, kind: str) -> pd.DataFrame:
    log.info("%s: %s.", rows.name, rows.layout)
    shape = shape_of(kind, rows.layout.columns)
    table = checked(rows, shape)
    if shape == "picks":
        table = from_picks(table, rows)
    elif shape == "rankings":
        table = from_rankings(table, rows)
    elif shape == "ratings" and "rating" in table:
        table = rows.set_aside(table, table.filter(["rating", "count"]).isna().all(axis="columns"), "with no rating")
    elif KINDS[shape].open:
        for name in table.columns.difference(list(KINDS[shape].columns)):
            table[name] = cells.properties(table[name], rows)
    return table.reset_index(drop=True)


def _compact(chunk: pd.DataFrame, rows: Rows, kind: str) -> pd.DataFrame:
    """Check the ids and times of a chunk, which as text would fill the memory.

    Numbers wait for the whole table, since any row may be the one that shows what 1,250 means. So does 01/02/2024.
    """
    chunk = pd.DataFrame({name: cells.trimmed(column, rows.typed) for name, column in chunk.items()})
    ready = list(KINDS[kind].ids)
    if "at" in chunk and "at" in KINDS[kind].values:
        chunk["at"] = cells.times(chunk["at"])
        if not DAY_OR_MONTH.search("\n".join(["", *map(str, chunk["at"].tolist())])):
            ready.append("at")
    return check(kind, chunk[ready], rows.where).join(chunk.drop(columns=ready))
