"""Find a table's separator, its header, and which column is which."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from signrec.graph import InputError
from signrec.graph.tables import KINDS, RESERVED

SEPARATORS = "\t", ",", ";", "|", "::", " "
SKIP = "-", "_", ""  # in --columns, a column to leave out
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?")

# The usual names of each column, in lower case and without punctuation. An id's name may also end in "id".
USUAL = {
    "user": "user customer member reviewer rater assessor respondent person account visitor client uid username",
    "item": "item product movie film book article song track game sku asin isbn iid",
    "source": "source trustor truster from fromnode fromuser follower user user1",
    "target": "target trustee to tonode touser followee followed friend user2",
    "winner": "winner preferred better chosen topitem winneritem preferreditem",
    "loser": "loser worse rejected notpreferred bottomitem loseritem",
    "rating": "rating ratings stars star score starrating",
    "weight": "weight sign trust value rating",
    "count": "count quantity qty plays playcount clicks",
    "at": "at timestamp time date datetime created createdat ratedat ts",
    "title": "title name productname itemname movietitle",
    "genres": "genres genre",
    "available": "available",
}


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
        return ("" if self.header else "no header; ") + taken + (f"; not used: {unused}" if unused else "")


def find_layout(name: str, head: list[str], kind: str, columns: Sequence[str] | None) -> Layout:
    """Work out the layout of a file from its first lines, or raise InputError where a guess could be wrong.

    `columns` is either the header's names in the order of the kind's columns, or our names in the file's order.
    """
    spec = KINDS[kind]
    splits = {separator: [_cells(line, separator) for line in head] for separator in SEPARATORS}
    roles = None if columns is None else [column.strip().lower() for column in columns]
    ours = roles is not None and all(role in (*spec.columns, *SKIP) for role in roles)

    def stop(cause: str) -> InputError:
        shown = "".join(f"\n  {line.rstrip():.120}" for line in [line for line in head if line.strip()][:3])
        example = ",".join(spec.columns[: max(len(spec.ids), 3)])
        return InputError(
            f"{name}: {cause}. It starts:{shown}\nAdd --columns with the header's names for {example} in that order, "
            f"or with what each column holds ({', '.join(spec.columns)}, or - to leave it out)."
        )

    if not any(line.strip() for line in head):
        raise InputError(f"{name} is empty.")
    if roles is None or not ours or roles == list(spec.columns[: len(roles)]):
        for number, separator in ((n, s) for n in range(len(head)) for s in SEPARATORS):
            header = splits[separator][number]
            found = _by_usual_names(header, kind) if columns is None else _by_given_names(header, kind, columns)
            if all(role in found for role in spec.ids) and not _is_title(number, separator, splits):
                if twice := [role for role, positions in found.items() if len(positions) > 1]:
                    raise stop(f"{' and '.join(repr(header[n]) for n in found[twice[0]])} could each be the {twice[0]}")
                layout = _layout(kind, separator, header, {role: at[0] for role, at in found.items()}, number + 1)
                if columns is None and (numeric := _unused_number(kind, layout, splits[separator][number + 1 :])):
                    raise stop(f"no column is named as the {spec.values[0]}, and {numeric!r} holds numbers")
                return layout
    if roles is not None and not ours:
        raise stop(f"no header has the columns {', '.join(roles)}")

    separator, first = _separator_and_first_row(splits)
    row, below = splits[separator][first], [cells for cells in splits[separator][first + 1 :] if any(cells)]
    headed = _looks_like_header(row, below)
    if roles is None:
        if headed or kind not in ("ratings", "links", "pairs") or len(row) > 3 or not NUMBER.fullmatch(row[-1]):
            raise stop(f"cannot tell which columns are the {' and the '.join(spec.ids)}")
        roles = list(spec.columns[: len(row)])
    found = {role: [n for n, other in enumerate(roles) if other == role] for role in roles if role not in SKIP}
    if len(roles) > len(row) or any(len(found.get(role, ())) != 1 for role in (*spec.ids, *found)):
        raise stop(f"the columns must include {' and '.join(spec.ids)} once each, and the file has {len(row)}")
    positions = {role: at[0] for role, at in found.items()}
    return (
        _layout(kind, separator, row, positions, first + 1) if headed else Layout(separator, len(row), positions, first)
    )


def _layout(kind: str, separator: str, header: list[str], positions: dict[str, int], skip: int) -> Layout:
    if KINDS[kind].open:
        taken = {*KINDS[kind].columns, *RESERVED, ""}
        others = {name: n for n, name in enumerate(header) if n not in positions.values() and name not in taken}
        positions = positions | others
    return Layout(separator, len(header), positions, skip, header)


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
        for tier in [*tiers, [role], usual, ["id"] if (kind, role) == ("items", "item") else []]:
            if positions := [n for n, name in enumerate(names) if name in tier]:
                found[role] = positions
                break
    return found


def _by_given_names(header: list[str], kind: str, columns: Sequence[str]) -> dict[str, list[int]]:
    given = {role: name.strip() for role, name in zip(KINDS[kind].columns, columns, strict=False)}
    found = {
        role: [n for n, cell in enumerate(header) if cell.casefold() == name.casefold()]
        for role, name in given.items()
        if name not in SKIP
    }
    return found if all(found.values()) and len(columns) <= len(KINDS[kind].columns) else {}


def _separator_and_first_row(splits: dict[str, list[list[str]]]) -> tuple[str, int]:
    """The separator that gives the most lines the same number of cells, and the first line that is no title."""
    widths = {s: Counter(len(row) for row in rows if len(row) > 1 and any(row)) for s, rows in splits.items()}
    lines = {separator: max(counts.values(), default=0) for separator, counts in widths.items()}
    lines[" "] //= 2  # a space is more often part of a value
    separator = max(SEPARATORS, key=lambda separator: (lines[separator], bool(widths[separator])))
    width = max(widths[separator], key=widths[separator].__getitem__, default=1)
    rows = splits[separator]
    for number, row in enumerate(rows):
        filled = sum(map(bool, row))
        if filled >= min(width, 2) and not is_comment(row, width) and (separator != " " or len(row) == width):
            return separator, number
    return separator, 0


def _is_title(number: int, separator: str, splits: dict[str, list[list[str]]]) -> bool:
    """Whether a line with the right words, such as "User and item ratings", is unlike the rows below it."""
    width = len(splits[separator][number])
    below = {s: [row for row in rows[number + 1 :] if any(row)] for s, rows in splits.items()}
    if width == 1:
        return any(2 * sum(len(row) > 1 for row in below[s]) > len(below[s]) for s in SEPARATORS if s != " ")
    return separator == " " and 2 * sum(len(row) == width for row in below[" "]) < len(below[" "])


def is_comment(row: Sequence[str], width: int) -> bool:
    """An id may start with #, so a comment must also have a space after it, or be unlike a row."""
    return row[0].startswith("# ") or (row[0].startswith("#") and len(row) != width)


def _holds_numbers(rows: list[list[str]], position: int) -> bool:
    cells = [row[position] for row in rows if len(row) > position and row[position]]
    return 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in cells) > len(cells)


def _looks_like_header(row: list[str], below: list[list[str]]) -> bool:
    usual = {name for names in USUAL.values() for name in names.split()}
    named = sum(_plain(cell).removesuffix("id") in usual for cell in row)
    words = not any(NUMBER.fullmatch(cell) for cell in row)
    return words and (2 * named >= len(row) or any(_holds_numbers(below, n) for n in range(len(row))))


def _unused_number(kind: str, layout: Layout, rows: list[list[str]]) -> str | None:
    """Without its ratings a file would load as purchases, and without its weights as all trust."""
    if kind not in ("ratings", "links") or KINDS[kind].values[0] in layout.columns:
        return None
    unused = (n for n in range(layout.width) if n not in layout.columns.values())
    return next((layout.header[n] for n in unused if _holds_numbers(rows, n)), None)
