"""What every format is read into: chunks of cells under our names for the columns, with the number of each row."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from signrec.graph import InputError
from signrec.graph.progress import counted, log
from signrec.graph.tables import KINDS

from .doubts import TOTALS
from .layout import Layout, is_comment

CHUNK_CELLS = 400_000
IDS = {name for kind in KINDS.values() for name in kind.ids}

Numbered = tuple[int, Sequence[Any]]  # a row's number and its cells


@dataclass(frozen=True)
class Rows:
    name: str
    unit: str  # what the numbers count: "line" or "row"
    layout: Layout
    chunks: Generator[pd.DataFrame]
    typed: bool = False  # whether the format has types, so that "12" is meant as text

    def where(self, number: int) -> str:
        return f"{self.name}, {self.unit} {number}"

    def set_aside(self, table: pd.DataFrame, unusable: "pd.Series[bool]", cause: str) -> pd.DataFrame:
        """The table without these rows, which are counted aloud."""
        if not unusable.any():
            return table
        rows = counted(unusable.sum(), "row")
        log.info("Set aside %s %s, the first on %s %d.", rows, cause, self.unit, unusable.idxmax())
        return table[~unusable]


def in_chunks(rows: Iterable[Numbered], layout: Layout) -> Generator[pd.DataFrame]:
    """Gather rows of the full width into tables of the columns that are used. There is always at least one."""
    rows, size, full = iter(rows), max(1, CHUNK_CELLS // layout.width), True
    while full:
        numbers: list[int] = []
        cells: list[Any] = []
        for number, row in islice(rows, size):
            numbers.append(number)
            cells += row
        grid = np.fromiter(cells, object, len(cells)).reshape(len(numbers), layout.width)
        yield pd.DataFrame(
            {name: grid[:, at] for name, at in layout.columns.items()}, np.array(numbers, int), dtype=object
        )
        full = len(numbers) == size


def without_filler(name: str, unit: str, rows: Iterable[Numbered], layout: Layout) -> Iterator[Numbered]:
    """Give rows of the full width, leaving out what people put between them: blanks, comments, headers, totals."""
    comments: list[int] = []
    width, header = layout.width, list(layout.header)
    ids = [n for role, n in layout.columns.items() if role in IDS]
    for number, row in rows:
        if len(row) != width or str(row[0])[:1] in "#% \t" or row == header or row[0] in TOTALS:
            texts = list(map(str, row))
            if not "".join(texts).strip() or [text.strip() for text in texts] == header:
                continue
            if is_comment(texts, layout.separator, width):
                comments.append(number)
                continue
            if row[0] in TOTALS and any(n >= len(row) or not texts[n].strip() for n in ids):
                log.info("Left out the totals on %s %d.", unit, number)
                continue
            if len(row) < width or "".join(texts[width:]).strip():
                shown = layout.separator.join(texts)
                raise InputError(
                    f"{name}, {unit} {number}: expected {width} fields but found {len(row)}: {shown!r:.100}"
                )
            row = row[:width]
        yield number, row
    if comments:
        log.info(
            "Left out %s among the rows, the first on %s %d.", counted(len(comments), "comment"), unit, comments[0]
        )
