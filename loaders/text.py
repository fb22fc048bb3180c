"""Delimited text, such as CSV."""

import csv
import io
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from signrec.graph import InputError
from signrec.graph.progress import log, progress

from .layout import HEAD_ROWS, Layout
from .limits import MAX_LINE
from .rows import Numbered, Rows, in_chunks, without_filler
from .sources import Source

NOT_TEXT = "this is not {} text. Name its encoding, for instance --encoding cp1252 or --encoding utf-16."


def text_rows(source: Source, find: Callable[[list[str]], Layout], encoding: str) -> Rows:
    """The rows of a text whose layout `find` gives from its first lines."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    with closing(lines(source, encoding)) as start:
        head = list(islice(start, HEAD_ROWS))
    layout = find(head)
    if layout.separator == "\t" and layout.quoted and _has_plain_quotes(source, layout, head, encoding):
        log.info("%s: its fields are not quoted, so quotation marks are read as text.", source.name)
        layout = replace(layout, quoted=False)
    rows = without_filler(source.name, "line", _split(source, layout, encoding), layout)
    return Rows(source.name, "line", layout, in_chunks(rows, layout))


@contextmanager
def decoded(source: Source, encoding: str) -> Iterator[io.TextIOWrapper]:
    with source.open() as stream:
        try:
            text = io.TextIOWrapper(stream, encoding, newline="")
        except LookupError:
            raise InputError(f"There is no encoding {encoding!r}.") from None
        with text:
            yield text


def lines(source: Source, encoding: str) -> Generator[str]:
    number, not_text = 0, NOT_TEXT.format(encoding)
    with decoded(source, encoding) as text:
        try:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE + 2), ""), 1):
                if "\0" in line:
                    raise InputError(f"{source.name}, line {number}: with a NUL character, {not_text}")
                if len(line) > MAX_LINE and len(line.rstrip("\r\n")) > MAX_LINE:
                    raise InputError(f"{source.name}, line {number}: longer than the limit of {MAX_LINE:,} characters.")
                yield line.removeprefix("\ufeff")  # files that were joined end to end have one mark each
        except UnicodeError as error:
            number += error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
            raise InputError(f"{source.name}, line {number + 1}: {not_text}") from None


def _has_plain_quotes(source: Source, layout: Layout, head: list[str], encoding: str) -> bool:
    """Many programs write tabs with no quoting at all, so that a field may be `"Heroes" by Bowie`."""
    with source.open() as stream:
        if not any(b'"' in block for block in iter(partial(stream.read, 2**20), b"")):
            return False
    if all('"' in line for line in head[layout.skip :] if line.strip()):  # the writer may quote all text
        return False
    try:
        with closing(lines(source, encoding)) as text:
            deque(layout.split(islice(text, layout.skip, None)), 0)
    except csv.Error:
        return True
    return False


def _split(source: Source, layout: Layout, encoding: str) -> Iterator[Numbered]:
    """Give each row with the line on which it starts. A quoted field may span lines."""
    taken, number = 0, layout.skip + 1

    def counting(advance: Callable[[float], None]) -> Iterator[str]:
        nonlocal taken
        characters = 0
        for line in lines(source, encoding):
            taken, characters = taken + 1, characters + len(line)
            if characters > 100_000:
                advance(characters)
                characters = 0
            yield line

    with progress(f"Reading {Path(source.name).name}", source.size) as advance:
        try:
            for row in layout.split(islice(counting(advance), layout.skip, None)):
                yield number, row
                number = taken + 1
        except csv.Error as error:
            cause = f"a quotation mark is misplaced or never closed ({error})"
            raise InputError(f"{source.name}, line {number}: {cause}.") from None
