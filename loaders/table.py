"""Read delimited text into a checked table, in chunks. Every loader reads through here."""

import csv
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from signrec.graph import InputError
from signrec.graph.csv_text import unguard
from signrec.graph.progress import counted, log, progress
from signrec.graph.tables import KINDS, as_id, check

from .doubts import doubts
from .layout import Layout, find_layout, is_comment
from .numbers import NO_VALUE, SIGNS, respell
from .sources import Source, file_source, held

CHUNK_ROWS = 100_000
HEAD_LINES = 50
PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]\d\d?)?")
YEAR_LAST = re.compile(r"\b\d\d?[-/]\d\d?[-/]\d{4}\b")


def read_table(
    path: str | Path,
    kind: str,
    columns: Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a file of `ratings`, `links`, `choices`, `items` or `pairs`, ready for `SignedGraph.from_frames`.

    The separator and header are found, and columns are known by their usual names. Where that is not enough,
    `columns` gives either the header's names in the order of the kind's columns, or what each column holds.
    A bad row raises InputError with the file, line and cause.
    """
    if sheet is not None:
        raise InputError(f"{path} is no workbook, so it has no sheet {sheet!r}.")
    source = held("standard input", sys.stdin.buffer.read()) if str(path) == "-" else file_source(Path(path))
    return _read(source, kind, columns, encoding)


def from_rows(
    frame: pd.DataFrame, kind: str, columns: Sequence[str] | None = None, source: str = "the query"
) -> pd.DataFrame:
    """Give a table with named columns, such as a query's result, the column matching and the checks of a file."""
    cells = frame.astype(object).map(lambda c: "|".join(c) if isinstance(c, list) else as_id(c), na_action="ignore")
    return _read(held(source, cells.to_csv(index=False).encode()), kind, columns, None)


def _read(source: Source, kind: str, columns: Sequence[str] | None, encoding: str | None) -> pd.DataFrame:
    if kind not in KINDS:
        raise InputError(f"There is no kind of table {kind!r}. The kinds are: {', '.join(KINDS)}.")

    def find(head: list[str]) -> Layout:
        layout = find_layout(source.name, head, kind, columns)
        log.info("%s: %s.", source.name, layout)
        return layout

    table = read_source(source, kind, find, encoding or "utf-8")
    for name in table.columns.difference(list(KINDS[kind].columns)):
        table[name] = _numbers_if_all_are(table[name])
    if "rating" in table and (blank := table.filter(["rating", "count"]).isna().all(axis="columns")).any():
        log.info("Set aside %s with no rating, the first on line %d.", counted(blank.sum(), "row"), blank.idxmax())
        table = table[~blank]
    return table.reset_index(drop=True)


def read_source(source: Source, kind: str, find: Callable[[list[str]], Layout], encoding: str) -> pd.DataFrame:
    """Read a table whose layout `find` gives from its first lines. The index is the line number."""
    chunks, done = [], 0

    def where(line: int) -> str:
        return f"{source.name}, line {line}"

    with (
        source.open(encoding) as (text, position),
        progress(f"Reading {Path(source.name).name}", source.size) as advance,
    ):
        lines = _Lines(source.name, text)
        layout = find(lines.head)
        # Any row may be the one that shows whether 01/02/2024 starts with a day, so such dates wait for the last.
        waiting = ["at"] if "at" in layout.columns and YEAR_LAST.search("".join(lines.head)) else []
        for numbers, rows in _chunks(source.name, lines, layout):
            cells = np.array(rows, object).reshape(len(rows), layout.width)
            columns = {name: _column(cells[:, at], name) for name, at in layout.columns.items()}
            chunk = pd.DataFrame(columns, numbers, dtype=object)
            chunks.append(check(kind, chunk.drop(columns=waiting), where).join(chunk[waiting]))
            advance(position() - done)
            done = position()
    ids = {name: union_categoricals([chunk[name] for chunk in chunks]) for name in KINDS[kind].ids}
    table = pd.concat([chunk.drop(columns=list(ids)) for chunk in chunks]).assign(**ids)[list(layout.columns)]
    if waiting:
        table = check(kind, table, where)
    for doubt in doubts(kind, table):
        log.info("%s: %s", source.name, doubt)
    return table


class _Lines:
    """The lines of a file, counted as they are taken, with the first few to look at beforehand."""

    def __init__(self, name: str, text: TextIO) -> None:
        self.taken = 0
        self._rest = self._decoded(name, text)
        self.head = list(islice(self._rest, HEAD_LINES))

    def __iter__(self) -> Iterator[str]:
        for line in chain(self.head, self._rest):
            self.taken += 1
            yield line

    @staticmethod
    def _decoded(name: str, text: TextIO) -> Iterator[str]:
        number, remedy = 0, "Name its encoding, for instance --encoding cp1252 or --encoding utf-16."
        try:
            for number, line in enumerate(text, 1):
                if "\0" in line:
                    raise InputError(f"{name}, line {number}: this is not {text.encoding} text. {remedy}")
                yield line.removeprefix("\ufeff")  # files that were joined end to end have one mark each
        except UnicodeError as error:
            number += error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
            raise InputError(f"{name}, line {number + 1}: this is not {text.encoding} text. {remedy}") from None


def _chunks(name: str, lines: _Lines, layout: Layout) -> Iterator[tuple[list[int], list[list[str]]]]:
    """Give rows of the full width with their line numbers, leaving out blank lines, comments and repeated headers."""
    numbers: list[int] = []
    comments: list[int] = []
    rows: list[list[str]] = []
    width, header, number = layout.width, list(layout.header), layout.skip + 1
    try:
        for row in layout.split(islice(lines, layout.skip, None)):
            line, number = number, lines.taken + 1
            if len(row) != width or row[0][:1] in "#% \t" or row == header:
                if not "".join(row).strip() or row == header:
                    continue
                if is_comment(row, layout.separator, width):
                    comments.append(line)
                    continue
                if len(row) < width or "".join(row[width:]).strip():
                    shown = layout.separator.join(row)
                    raise InputError(
                        f"{name}, line {line}: expected {width} fields but found {len(row)}: {shown!r:.100}"
                    )
                del row[width:]
            if len(rows) == CHUNK_ROWS:
                yield numbers, rows
                numbers, rows = [], []
            numbers.append(line)
            rows.append(row)
    except csv.Error as error:
        raise InputError(f"{name}, line {number}: a quotation mark is misplaced or never closed ({error}).") from None
    if comments:
        log.info("Left out %s among the rows, the first on line %d.", counted(len(comments), "comment"), comments[0])
    yield numbers, rows


def _column(cells: Any, name: str) -> Any:
    """Tidy each distinct cell once. A blank becomes None."""
    codes, distinct = pd.factorize(cells)
    values = [unguard(cell.strip()) for cell in distinct]
    if name == "weight" and all(value.lower() in SIGNS for value in values if value):
        values = [SIGNS.get(value.lower(), "") for value in values]
    elif name in ("rating", "weight", "count"):
        values = respell(values)
    elif name == "at":
        values = ["" if value.lower() in NO_VALUE else value for value in values]
    return np.array([value or None for value in values], object)[codes]


def _numbers_if_all_are(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """A price should compare as a number in Cypher, and a postcode like 01234 should stay text."""
    texts = column.dropna().unique().tolist()
    spelled = {text: number for text, number in zip(texts, respell(texts), strict=True) if number}
    words = [text for text, number in spelled.items() if not PLAIN_NUMBER.fullmatch(number)]
    if words and 2 * len(words) < len(spelled):
        line = (column == words[0]).idxmax()
        log.info("The column %r is kept as text, because of %r on line %d.", column.name, words[0], line)
    if words or not spelled:
        return column
    convert = int if all(number.lstrip("-").isdigit() for number in spelled.values()) else float
    return pd.Series([convert(spelled[text]) if text in spelled else None for text in column], column.index, object)
