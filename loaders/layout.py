"""Find a table's separator and its header."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

from signrec.graph import InputError
from signrec.graph.tables import KINDS

from .columns import Positions, asking_for_columns, by_name, by_position, check_width, mostly, usual_names
from .limits import MAX_COLUMNS
from .numbers import NUMBER, VALUE

HEAD_ROWS = 50  # how many are looked at
BLANK = [""]
SEPARATORS = "\t", ",", ";", "|", "::", " "
# A first row such as a,x,five is a bad row, and must not pass for a header.
MEANT_AS_VALUE = re.compile(
    rf"{VALUE.pattern}|[-+]?inf(inity)?|nan?|n/a|null|#.*!|one|two|three|four|five", re.IGNORECASE
)
TIME = re.compile(r"\d{9,13}(\.\d+)?|\d{1,4}([-/.])\d\d?\2\d{1,4}([ T].*)?")

Splits = dict[str, list[list[str]]]  # the first lines as cells, by each separator


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int
    columns: Positions
    skip: int = 0  # lines before the first row
    header: Sequence[str] = field(default=())
    quoted: bool = True

    def split(self, lines: Iterable[str]) -> Iterator[list[str]]:
        if not self.quoted or len(self.separator) > 1:
            return (line.rstrip("\r\n").split(self.separator) for line in lines)
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)

    def __str__(self) -> str:
        names = [repr(name) for name in self.header] or [f"column {n + 1}" for n in range(self.width)]
        taken = ", ".join(f"{role} from {names[position]}" for role, position in self.columns.items())
        unused = ", ".join(name for n, name in enumerate(names) if n not in self.columns.values() and name != "''")
        start = f"rows start on line {self.skip + 1}; " if self.skip > bool(self.header) else ""
        return ("" if self.header else "no header; ") + start + taken + (f"; not used: {unused}" if unused else "")


def find_layout(name: str, head: list[str], kind: str, columns: Sequence[str] | None = None) -> Layout:
    """Work out the layout of a text from its first lines, or raise InputError where a guess could be wrong."""
    splits = {separator: _split(head, separator) for separator in SEPARATORS}
    return _find(name, head, splits, kind, columns)


def sheet_layout(name: str, head: list[list[str]], kind: str, columns: Sequence[str] | None) -> Layout:
    """`find_layout` for rows that are already cells."""
    return _find(name, [",".join(row) if any(row) else "" for row in head], {",": head}, kind, columns)


def named_layout(name: str, head: list[list[str]], kind: str, columns: Sequence[str] | None) -> Layout:
    """`find_layout` for cells whose first row is known to be the header."""
    header, *below = head
    if not header:
        raise InputError(f"{name} is empty.")
    check_width(name, len(header))
    with asking_for_columns(name, kind, map(",".join, head)):
        positions = by_name(kind, header, below, columns) or by_position(kind, header, len(header), columns)
    return Layout(",", len(header), positions, header=header)


def _find(name: str, lines: list[str], splits: Splits, kind: str, columns: Sequence[str] | None) -> Layout:
    if not any(line.strip() for line in lines):
        raise InputError(f"{name} is empty.")
    check_width(name, max(len(row) for separator, rows in splits.items() if separator != " " for row in rows))
    with asking_for_columns(name, kind, lines):
        return _by_header(kind, splits, columns) or _by_position(kind, splits, columns)


def _by_header(kind: str, splits: Splits, columns: Sequence[str] | None) -> Layout | None:
    """The layout of the first line that names every id, by the given names or else by the usual ones."""
    for number, (separator, rows) in product(range(len(splits[","])), splits.items()):
        header = rows[number][1:] if separator == " " and rows[number][:1] in (["#"], ["%"]) else rows[number]
        if _is_title(number, separator, len(header), splits):
            continue
        if columns is None and _is_data(number, separator, rows, kind):
            continue
        if positions := by_name(kind, header, rows[number + 1 :], columns):
            return Layout(separator, len(header), positions, _line_after(number, rows), header)
    return None


def _by_position(kind: str, splits: Splits, columns: Sequence[str] | None) -> Layout:
    """The layout in which each column has the given role, or in a file with no header, its usual one."""
    separator, first = _separator_and_first_row(splits)
    row, below = splits[separator][first], [cells for cells in splits[separator][first + 1 :] if any(cells)]
    header = row if _looks_like_header(kind, row, below) else []
    positions = by_position(kind, header, len(row), columns or ([] if header else _usual_order(kind, [row, *below])))
    return Layout(separator, len(row), positions, _line_after(first, splits[separator]) if header else first, header)


def _usual_order(kind: str, rows: list[list[str]]) -> list[str]:
    """The roles in rows of two ids, then a rating or weight, then a time; none for any other rows."""
    spec, first = KINDS[kind], rows[0]
    rest = [
        "at" if mostly(TIME, rows, n) else "value" if mostly(MEANT_AS_VALUE, rows, n) else ""
        for n in range(2, max((n + 1 for row in rows for n, cell in enumerate(row[: len(first)]) if cell), default=0))
    ]
    if len(spec.ids) != 2 or len(first) < 2 or not (rest or NUMBER.fullmatch(first[1])):
        return []
    if rest not in ([], ["value"], ["at"], ["value", "at"]) or not all(first[:2]):
        return []
    return [*spec.ids, *(spec.values[0] if role == "value" else role for role in rest if spec.values)]


def _split(head: list[str], separator: str) -> list[list[str]]:
    """The cells that start on each line: none where the quotes are wrong, and BLANK where a quoted field goes on."""
    lines, rows = [line.rstrip() + "\n" if separator == " " else line for line in head], list[list[str]]()
    while len(rows) < len(lines):
        rest = iter(lines[len(rows) :])
        try:
            cells = next(Layout(separator, 0, {}).split(rest))
        except csv.Error:
            rows.append([])
        else:
            rows.append([cell.strip() for cell in cells[: MAX_COLUMNS + 1]])
            rows += [BLANK] * (len(lines) - len(list(rest)) - len(rows))
    return rows


def _line_after(number: int, rows: list[list[str]]) -> int:
    return next((later for later in range(number + 1, len(rows)) if rows[later] is not BLANK), len(rows))


def _separator_and_first_row(splits: Splits) -> tuple[str, int]:
    """The separator that gives the most lines the same number of cells, and the first line that is no title."""
    widths = {
        separator: Counter(
            len(row) for row in rows if len(row) > 1 and any(row) and not is_comment(row, separator, len(row))
        )
        for separator, rows in splits.items()
    }
    lines = {separator: max(counts.values(), default=0) for separator, counts in widths.items()}
    lines[" "] = lines.get(" ", 0) // 2  # a space is more often part of a value
    separator = max(splits, key=lambda separator: (lines[separator], bool(widths[separator])))
    width = max(widths[separator], key=widths[separator].__getitem__, default=1)
    rows = splits[separator]
    for number, row in enumerate(rows):
        filled = [cell for cell in row if cell]
        fits = len(filled) >= min(width, 2) and (separator != " " or len(row) == width)
        # Numbers alone are a damaged row, never a title.
        if filled and (fits or all(map(NUMBER.fullmatch, filled))) and not is_comment(row, separator, width):
            return separator, number
    return separator, 0


def _is_title(number: int, separator: str, width: int, splits: Splits) -> bool:
    """Whether a line with the right words, such as "User and item ratings", is unlike the rows below it."""
    below = {s: [row for row in rows[number + 1 :] if any(row)] for s, rows in splits.items()}
    if width == 1:
        return any(2 * sum(len(row) > 1 for row in below[s]) > len(below[s]) for s in splits if s != " ")
    return separator == " " and 2 * sum(len(row) == width for row in below[" "]) < len(below[" "])


def _is_data(number: int, separator: str, rows: list[list[str]], kind: str) -> bool:
    """Whether a line with the right words, such as "7,Book" or "user1,user2,-1", is a row of the table."""
    row = rows[number]
    above = rows[number - 1] if number and separator != " " else []
    follows_a_row = len(above) == len(row) > 1 and all(above) and not is_comment(above, separator, len(row))
    return follows_a_row or (kind != "items" and any(NUMBER.fullmatch(cell) for cell in row[:3]))


def is_comment(row: Sequence[str], separator: str, width: int) -> bool:
    """An id may start with # or %, so a comment must also have a space after it, or be unlike a row."""
    start = separator.join(row[:2])
    return start.startswith(("#", "%")) and (start[1:2] == " " or len(row) != width)


def _looks_like_header(kind: str, row: list[str], below: list[list[str]]) -> bool:
    """Words that no row repeats, with a usual name among them, or with numbers or times below."""
    if any(MEANT_AS_VALUE.fullmatch(cell) or TIME.fullmatch(cell) for cell in row):
        return False
    others = [other for other in below if other != row]  # the header of a second file may come again whole
    if any(cell and cell == under for other in others for cell, under in zip(row, other, strict=False)):
        return False
    numbered = any(cell and mostly(form, others, n) for n, cell in enumerate(row) for form in (VALUE, TIME))
    return numbered or (bool(usual_names(row, kind)) and not set(row) & {cell for r in others for cell in r if cell})
