"""A sheet of an Excel or OpenDocument workbook."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import islice

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from signrec.graph import InputError
from signrec.graph.progress import log

from .layout import HEAD_ROWS, Layout, sheet_layout
from .rows import IDS, Numbered, Rows, in_chunks, without_filler
from .sources import ZIP, Source

STARTS = ZIP, b"\xd0\xcf\x11\xe0"  # the second is that of .xls
DIGITS = 15  # as many as a spreadsheet keeps of a number


def sheet_rows(source: Source, kind: str, columns: Sequence[str] | None, wanted: str | None) -> Rows:
    """The rows of the wanted sheet. By default, of the only one that could be meant."""
    _check_expansion(source)
    try:
        with source.open() as stream, CalamineWorkbook.from_filelike(stream) as book:
            title = _named(source, book, wanted) if wanted is not None else _meant(source, book, kind, columns)
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
    except CalamineError as error:
        raise InputError(f"Cannot read {source.name} as a workbook: {error}.") from error
    name = f"{source.name}, sheet {title!r}"
    layout = _layout(name, sheet, kind, columns)
    rows = without_filler(name, "row", islice(enumerate(_cells(sheet), 1), layout.skip, None), layout)
    return Rows(name, "row", layout, in_chunks(_with_whole_ids(name, rows, layout), layout))


def _with_whole_ids(name: str, rows: Iterator[Numbered], layout: Layout) -> Iterator[Numbered]:
    """A spreadsheet turns the id 1-2 into a date, and rounds one of 16 digits. What was typed is then lost."""
    ids = {role: n for role, n in layout.columns.items() if role in IDS}
    for number, row in rows:
        for role, n in ids.items():
            if isinstance(cell := row[n], date) or (isinstance(cell, float) and abs(cell) >= 10**DIGITS):
                raise InputError(
                    f"{name}, row {number}: the {role} {cell} is stored as a date or as a rounded number. "
                    "Format the column as text, and fill it again."
                )
        yield number, row


def _check_expansion(source: Source) -> None:
    if source.start().startswith(ZIP):
        with source.open() as stream, zipfile.ZipFile(stream) as archive:
            source.unpacked_size(entry.file_size for entry in archive.infolist())
            if damaged := archive.testzip():  # it also finds a part that is larger than it claims
                raise InputError(f"Cannot read {source.name}: its part {damaged} is damaged.")


def _named(source: Source, book: CalamineWorkbook, wanted: str) -> str:
    for title in book.sheet_names:
        if title.strip().casefold() == wanted.strip().casefold():
            return title
    raise InputError(f"{source.name} has no sheet {wanted!r}. Its sheets are {_listed(book.sheet_names)}.")


def _meant(source: Source, book: CalamineWorkbook, kind: str, columns: Sequence[str] | None) -> str:
    """The only sheet with anything on it, or the only one that reads as this kind of table, or that has its name."""
    filled, fitting = [], []
    shown = [
        about.name
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    if len(shown) == 1:
        return shown[0]
    for title in shown:
        if (sheet := book.get_sheet_by_name(title, load_merged_cells=False)).height:
            filled.append(title)
            with suppress(InputError):
                _layout(title, sheet, kind, columns)
                fitting.append(title)
    if not filled:
        raise InputError(f"{source.name} is empty.")
    for titles in (filled, [title for title in filled if title.strip().lower() == kind], fitting):
        if len(titles) == 1:
            if others := [title for title in filled if title not in titles]:
                log.info("%s: sheets not read: %s. --sheet picks another.", source.name, _listed(others))
            return titles[0]
    raise InputError(f"{source.name} has the sheets {_listed(filled)}. Add --sheet with the one that holds the {kind}.")


def _listed(titles: list[str]) -> str:
    return ", ".join(map(repr, titles))


def _layout(name: str, sheet: CalamineSheet, kind: str, columns: Sequence[str] | None) -> Layout:
    head = [[str(cell).strip() for cell in row] for row in islice(_cells(sheet), HEAD_ROWS)]
    return sheet_layout(name, head, kind, columns)


def _cells(sheet: CalamineSheet) -> Iterator[list[object]]:
    return ([_cell(cell) for cell in row] for row in sheet.iter_rows(preserve_errors=True))


def _cell(value: object) -> object:
    """A cell as the text that a CSV would have, unless text would hide what it is: 1.125 is never a thousand."""
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, float) and value.is_integer() and abs(value) < 10**DIGITS:
        return str(int(value))
    return str(value) if isinstance(value, int) else value
