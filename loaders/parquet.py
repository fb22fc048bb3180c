"""Parquet."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import UUID

import pandas as pd
from arro3.core import Array, DataType, RecordBatchReader
from arro3.io import read_parquet

from signrec.graph import InputError, SignrecError
from signrec.graph.progress import progress

from .layout import Layout
from .records import frame_layout
from .rows import Rows
from .sources import Source

MARK = b"PAR1"  # at both ends of the file
START = MARK + b"\x15"  # with the first byte of a header, since a text may start with the id PAR1
BATCH_ROWS = 20_000


def parquet_rows(source: Source, kind: str, columns: Sequence[str] | None) -> Rows:
    with _batches(source, 256) as batches:  # small ones, since nothing is known yet of how large a row is
        size = source.unpacked_size(batch.nbytes + batch.num_rows for batch in batches)
    with _batches(source, 1000) as batches:
        names, first = batches.schema.names, next(iter(batches), None)
        head = {n: _cells(column) for n, column in enumerate(first.columns)} if first else {}
    frame = pd.DataFrame(head, columns=range(len(names)), dtype=object).set_axis(names, axis="columns")
    layout = frame_layout(source.name, frame, kind, columns)
    return Rows(source.name, "row", layout, _chunks(source, layout, size), typed=True)


def _chunks(source: Source, layout: Layout, size: int) -> Generator[pd.DataFrame]:
    start = 1
    with _batches(source, BATCH_ROWS) as batches, progress(f"Reading {Path(source.name).name}", size) as advance:
        for batch in batches:
            cells = {name: _cells(batch.column(at)) for name, at in layout.columns.items()}
            yield pd.DataFrame(cells, range(start, start + batch.num_rows), dtype=object)
            start += batch.num_rows
            advance(batch.nbytes)
    if start == 1:
        yield pd.DataFrame(columns=list(layout.columns), dtype=object)


@contextmanager
def _batches(source: Source, rows: int) -> Iterator[RecordBatchReader]:
    with source.open() as stream:
        stream.seek(max(0, source.size - len(MARK)))
        if stream.read() != MARK:
            raise InputError(f"Cannot read {source.name}: the Parquet file is cut short, or encrypted.")
        try:
            yield read_parquet(stream, batch_size=rows)
        except SignrecError, KeyboardInterrupt, GeneratorExit, SystemExit:
            raise
        except BaseException as error:  # arro3 has no error class, and its panics are no Exception
            raise InputError(f"Cannot read {source.name} as Parquet: {error!s:.200}.") from error


def _cells(column: Array) -> list[Any]:
    form = column.type
    if DataType.is_float32(form) or DataType.is_decimal(form):  # by way of text, 4.1 stays 4.1 and long ids stay whole
        texts = column.cast(DataType.string()).to_pylist()
        return [text and (int(text) if text.isdigit() else float(text)) for text in texts]
    if DataType.is_temporal(form):
        return column.cast(DataType.string()).to_pylist()
    cells = column.to_pylist()
    if DataType.is_fixed_size_binary(form):
        return [cell and (str(UUID(bytes=cell)) if len(cell) == 16 else cell) for cell in cells]
    return cells
