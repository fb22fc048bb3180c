"""Formats whose columns always have names and whose cells have types: JSON, and a DataFrame."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

import pandas as pd

from signrec.graph import InputError

from .columns import check_width
from .layout import HEAD_ROWS, Layout, named_layout
from .rows import Rows, in_chunks
from .sources import Source
from .text import NOT_TEXT, decoded, lines

JSON_START = re.compile(r'\ufeff?(?:\s|(?:#|//).*\n)*(?:(?P<array>\[\s*[{\]])|\{\s*["}])')
DECODER = json.JSONDecoder(parse_int=lambda digits: int(digits) if len(digits) < 300 else digits)  # beyond any float

Record = dict[str, Any]


def frame_rows(name: str, frame: pd.DataFrame, kind: str, columns: Sequence[str] | None) -> Rows:
    layout = frame_layout(name, frame, kind, columns)
    rows = enumerate(frame.itertuples(index=False, name=None), 1)
    return Rows(name, "row", layout, in_chunks(rows, layout), typed=True)


def frame_layout(name: str, frame: pd.DataFrame, kind: str, columns: Sequence[str] | None) -> Layout:
    """The layout, as shown by the first rows and by the first value of each column."""
    filled = frame.notna().to_numpy()
    telling = sorted({*range(min(len(frame), HEAD_ROWS)), *(filled.argmax(axis=0) if len(frame) else ())})
    cells = frame.iloc[telling].astype(object).where(filled[telling], "").to_numpy()
    return named_layout(name, [[str(cell).strip() for cell in row] for row in (frame.columns, *cells)], kind, columns)


def json_rows(source: Source, kind: str, columns: Sequence[str] | None, encoding: str) -> Rows | None:
    """The objects of JSON Lines or of a JSON array, or None for any other text."""
    with decoded(source, encoding) as text:
        text.reconfigure(errors="replace")  # the reader names the line
        start = JSON_START.match(text.read(1000))
    if not start:
        return None
    read, unit = (_array, "row") if start["array"] else (_lines, "line")

    # A key may first come in the last object, so all are read once for their keys.
    head, keys, filled = list[Record](), dict[str, None](), set[str]()
    for _, record in read(source, encoding):
        given = {key for key, value in record.items() if value is not None}
        if len(head) < HEAD_ROWS or not given <= filled:
            head.append(record)
        keys |= dict.fromkeys(record)
        filled |= given
        check_width(source.name, len(keys))
    texts = [["" if (cell := record.get(key)) is None else str(cell) for key in keys] for record in head[:200]]
    layout = named_layout(source.name, [[key.strip() for key in keys], *texts], kind, columns)
    rows = ((number, [record.get(key) for key in keys]) for number, record in read(source, encoding))
    return Rows(source.name, unit, layout, in_chunks(rows, layout), typed=True)


def _lines(source: Source, encoding: str) -> Iterator[tuple[int, Record]]:
    with closing(lines(source, encoding)) as text:
        for number, line in enumerate(text, 1):
            if line.strip() and not line.startswith(("#", "//")):
                yield number, _record(_parsed(line.rstrip(), source, number), f"{source.name}, line {number}")


def _array(source: Source, encoding: str) -> Iterator[tuple[int, Record]]:
    with decoded(source, encoding) as text:
        try:
            whole = text.read().removeprefix("\ufeff")
        except UnicodeError:
            raise InputError(f"{source.name}: {NOT_TEXT.format(encoding)}") from None
    for number, value in enumerate(_parsed(whole, source, 1), 1):
        yield number, _record(value, f"{source.name}, row {number}")


def _parsed(text: str, source: Source, line: int) -> Any:
    try:
        return DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        line, cause = line + getattr(error, "lineno", 1) - 1, getattr(error, "msg", "it is nested too deeply")
        raise InputError(
            f"{source.name}, line {line}: this is not JSON ({cause}). Give one object on each line, or one array."
        ) from None


def _record(value: object, where: str) -> Record:
    """An object with those inside it spread out: {"user": {"id": 7}} has the column user.id."""
    if not isinstance(value, dict):
        raise InputError(f"{where}: {value!r:.60} is not a JSON object.")
    record: Record = {}
    for key, inner in value.items():
        if isinstance(inner, dict):
            record |= {f"{key}.{name}": cell for name, cell in inner.items()}
        else:
            record[key] = inner
    return record
