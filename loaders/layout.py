"""Find a table's separator, its header, and which column is which."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

from signrec.graph import InputError
from signrec.graph.tables import KINDS, RESERVED

from .numbers import SIGNS

SEPARATORS = "\t", ",", ";", "|", "::", " "
SKIP = "-", "_", ""  # in --columns, a column to leave out
NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?")
VALUE = re.compile("|".join([NUMBER.pattern, *map(re.escape, SIGNS)]), re.IGNORECASE)  # a rating or a weight
TIME = re.compile(r"\d{9,13}(\.\d+)?|\d{1,4}([-/.])\d\d?\2\d{1,4}([ T].*)?")

# The usual names of each column, in lower case and without punctuation. An id's name may also end in "id".
USUAL = {
    "user": "user customer member reviewer rater assessor respondent person account visitor client uid username",
    "item": "item product movie film book article song track game sku asin isbn iid",
    "source": "source src trustor truster from fromnode fromuser follower rater user user1",
    "target": "target dst tgt trustee to tonode touser followee followed ratee friend user2",
    "winner": "winner preferred better chosen topitem winneritem preferreditem",
    "loser": "loser worse rejected notpreferred bottomitem loseritem",
    "rating": "rating ratings stars star score starrating",
    "weight": "weight sign trust trustvalue value rating",
    "count": "count quantity qty plays playcount clicks",
    "at": "at timestamp time date datetime created createdat ratedat ts",
    "title": "title name productname itemname movietitle",
    "genres": "genres genre",
    "available": "available",
}

Splits = dict[str, list[list[str]]]  # the first lines as cells, by each separator


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int
    columns: dict[str, int]  # our name -> position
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
    """Work out the layout of a file from its first lines, or raise InputError where a guess could be wrong.

    `columns` is either the header's names in the order of the kind's columns, or our names in the file's order.
    """
    if not any(line.strip() for line in head):
        raise InputError(f"{name} is empty.")
    spec, splits = KINDS[kind], {separator: [_cells(line, separator) for line in head] for separator in SEPARATORS}
    roles = None if columns is None else [column.strip().lower() for column in columns]
    try:
        if roles is None:
            return _by_header(kind, splits, None) or _by_position(kind, splits, None)
        if all(role in (*spec.columns, *SKIP) for role in roles):
            in_order = roles == list(spec.columns[: len(roles)])  # so they may be the header's names too
            return (_by_header(kind, splits, roles) if in_order else None) or _by_position(kind, splits, roles)
        if layout := _by_header(kind, splits, roles):
            return layout
        raise InputError(f"no header has the columns {', '.join(roles)}")
    except InputError as cause:
        shown = "".join(f"\n  {line.rstrip():.120}" for line in [line for line in head if line.strip()][:3])
        example = ",".join(spec.columns[:3])
        raise InputError(
            f"{name}: {cause}. It starts:{shown}\nAdd --columns with the header's names for {example} in that order, "
            f"or with what each column holds ({', '.join(spec.columns)}, or - to leave it out)."
        ) from None


def _by_header(kind: str, splits: Splits, given: list[str] | None) -> Layout | None:
    """The layout of the first line that names every id, by the given names or else by the usual ones."""
    spec = KINDS[kind]
    for number, separator in product(range(len(splits[" "])), SEPARATORS):
        rows = splits[separator]
        header = rows[number][1:] if separator == " " and rows[number][:1] in (["#"], ["%"]) else rows[number]
        found = _by_usual_names(header, kind) if given is None else _by_given_names(header, kind, given)
        if not all(role in found for role in spec.ids) or _is_title(number, separator, len(header), splits):
            continue
        if given is None and _is_data(number, separator, rows, kind):
            continue
        if twice := [role for role, positions in found.items() if len(positions) > 1]:
            raise InputError(f"{' and '.join(repr(header[n]) for n in found[twice[0]])} could each be the {twice[0]}")
        positions = {role: at[0] for role, at in found.items()}
        if given is None and (unused := _unused_values(kind, header, positions, rows[number + 1 :])) is not None:
            raise InputError(f"no column is named as the {spec.values[0]}, and {unused!r} could be it")
        left_out = [role for role, name in zip(spec.columns, given or (), strict=False) if name in SKIP]
        others = {name: n for name, n in _properties(kind, header, positions).items() if name not in left_out}
        return Layout(separator, len(header), positions | others, number + 1, header)
    return None


def _by_position(kind: str, splits: Splits, roles: list[str] | None) -> Layout:
    """The layout in which each column has the given role, or in a file with no header, its usual one."""
    ids = KINDS[kind].ids
    separator, first = _separator_and_first_row(splits)
    row, below = splits[separator][first], [cells for cells in splits[separator][first + 1 :] if any(cells)]
    header = row if _looks_like_header(kind, row, below) else []
    if not (roles := roles or ([] if header else _usual_order(kind, row))):
        raise InputError(f"cannot tell which columns hold the {' and the '.join(ids)}")
    positions = {role: n for n, role in enumerate(roles) if role not in SKIP}
    if len(roles) > len(row):
        raise InputError(f"{len(roles)} columns were named, and the file has {len(row)}")
    if any(roles.count(role) != 1 for role in (*ids, *positions)):
        raise InputError(f"the columns must include {' and '.join(ids)}, and none may come twice")
    others = {name: n for name, n in _properties(kind, header, positions).items() if n >= len(roles)}
    return Layout(separator, len(row), positions | others, first + bool(header), header)


def _usual_order(kind: str, row: list[str]) -> list[str]:
    """The roles in a row of two ids, then a rating or weight, then a time; none for any other row."""
    spec = KINDS[kind]
    rest = ["at" if TIME.fullmatch(cell) else "value" if VALUE.fullmatch(cell) else "" for cell in row[2:] if cell]
    if len(spec.ids) != 2 or len(row) < 2 or not (rest or NUMBER.fullmatch(row[1])):
        return []
    if rest not in ([], ["value"], ["at"], ["value", "at"]) or not all(row[: 2 + len(rest)]):
        return []
    return [*spec.ids, *(spec.values[0] if role == "value" else role for role in rest if spec.values)]


def _properties(kind: str, header: list[str], positions: dict[str, int]) -> dict[str, int]:
    """The columns of a table of nodes that have no role yet: ours by their usual names, the rest by their own."""
    if not KINDS[kind].open:
        return {}
    free = ["" if n in positions.values() else name for n, name in enumerate(header)]
    ours = {role: at[0] for role, at in _by_usual_names(free, kind).items() if role not in positions}
    taken = {*KINDS[kind].columns, *RESERVED, ""}
    return ours | {name: n for n, name in enumerate(free) if n not in ours.values() and name not in taken}


def _cells(line: str, separator: str) -> list[str]:
    try:
        return [
            cell.strip() for cell in next(Layout(separator, 0, {}).split([line.rstrip() if separator == " " else line]))
        ]
    except csv.Error:
        return []


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


def _by_usual_names(header: list[str], kind: str) -> dict[str, list[int]]:
    """For each of our columns, the positions of the names that fit it best."""
    names, found = [_plain(name) for name in header], dict[str, list[int]]()
    for role in KINDS[kind].columns:
        usual = USUAL[role].split()
        tiers = [[f"{name}id" for name in usual]] if role in KINDS[kind].ids else []
        for tier in [*tiers, [role], [*usual, "id"] if (kind, role) == ("items", "item") else usual]:
            if positions := [n for n, name in enumerate(names) if name in tier]:
                found[role] = positions
                break
    return found


def _by_given_names(header: list[str], kind: str, columns: Sequence[str]) -> dict[str, list[int]]:
    found = {
        role: [n for n, cell in enumerate(header) if cell.lower() == name]
        for role, name in zip(KINDS[kind].columns, columns, strict=False)
        if name not in SKIP
    }
    return found if all(found.values()) and len(columns) <= len(KINDS[kind].columns) else {}


def _separator_and_first_row(splits: Splits) -> tuple[str, int]:
    """The separator that gives the most lines the same number of cells, and the first line that is no title."""
    widths = {
        separator: Counter(
            len(row) for row in rows if len(row) > 1 and any(row) and not is_comment(row, separator, len(row))
        )
        for separator, rows in splits.items()
    }
    lines = {separator: max(counts.values(), default=0) for separator, counts in widths.items()}
    lines[" "] //= 2  # a space is more often part of a value
    separator = max(SEPARATORS, key=lambda separator: (lines[separator], bool(widths[separator])))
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
        return any(2 * sum(len(row) > 1 for row in below[s]) > len(below[s]) for s in SEPARATORS if s != " ")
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


def _mostly(form: re.Pattern[str], rows: list[list[str]], position: int) -> bool:
    cells = [row[position] for row in rows if len(row) > position and row[position]]
    return 2 * sum(bool(form.fullmatch(cell)) for cell in cells) > len(cells)


def _looks_like_header(kind: str, row: list[str], below: list[list[str]]) -> bool:
    """Words that no row repeats, with a usual name among them, or with numbers or times below."""
    if any(VALUE.fullmatch(cell) or TIME.fullmatch(cell) for cell in row):
        return False
    named = bool(_by_usual_names(row, kind)) and not {cell for other in below for cell in other if cell} & set(row)
    return named or any(cell and _mostly(form, below, n) for n, cell in enumerate(row) for form in (VALUE, TIME))


def _unused_values(kind: str, header: list[str], positions: dict[str, int], rows: list[list[str]]) -> str | None:
    """Without its ratings a file would load as purchases, and without its weights as all trust."""
    if kind not in ("ratings", "links") or KINDS[kind].values[0] in positions:
        return None
    unused = (n for n, name in enumerate(header) if n not in positions.values() and not _plain(name).endswith("id"))
    return next((header[n] for n in unused if _mostly(VALUE, rows, n)), None)
