"""Which column is which: by the usual names, or as `--columns` says. A guess that could be wrong is an InputError."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from signrec.graph import InputError
from signrec.graph.csv_text import unguard
from signrec.graph.tables import KINDS, RESERVED

from .limits import MAX_COLUMNS
from .numbers import NO_VALUE, SIGNS, VALUE

SKIP = "-", "_", ""  # in --columns, a column to leave out
MARKS = {"picked": "picks", "rank": "rankings"}  # the column that shows each other shape of choices
OPINION = re.compile(rf"({VALUE.pattern})( ?(/ ?\d+|stars?|%))?|[★☆*]+|(dis)?liked?|yes|no|true|false", re.IGNORECASE)
BOOKKEEPING = re.compile(r"|.*id|unnamed\d+|index(level\d+)?")  # names of columns whose numbers are no opinions
RELATION = "type", "kind", "relation", "relationship", "linktype", "edgetype"

# The usual names of each column, in lower case and without punctuation. An id's name may also end in "id".
USUAL = {
    "user": "user customer member reviewer rater assessor respondent person account visitor client uid username",
    "item": "item product movie film book article song track game sku asin isbn iid",
    "source": "source src trustor truster from fromnode fromuser follower rater user user1",
    "target": "target dst tgt trustee to tonode touser followee followed ratee friend user2",
    "winner": "winner preferred better chosen topitem winneritem preferreditem",
    "loser": "loser worse rejected notpreferred bottomitem loseritem",
    "first": "first a left item1 itema leftitem firstitem option1 optiona product1 producta",
    "second": "second b right item2 itemb rightitem seconditem option2 optionb product2 productb",
    "picked": "picked pick chosen choice selected preferred preference winner answer",
    "rank": "rank ranking position place",
    "list": "list listid question questionid session sessionid round",
    "rating": "rating ratings stars star score starrating overall",
    "weight": "weight sign trust trustvalue value rating",
    "count": "count quantity qty units purchases views plays playcount clicks",
    "at": "at timestamp time date datetime created createdat ratedat ts orderdate purchasedate reviewdate",
    "title": "title name productname itemname movietitle",
    "genres": "genres genre",
    "available": "available",
}

Positions = dict[str, int]  # our name for a column -> its position


def shape_of(kind: str, roles: Iterable[str]) -> str:
    """The kind of table that has these columns: for choices, it may be `picks` or `rankings`."""
    return next((MARKS[role] for role in roles if kind == "choices" and role in MARKS), kind)


def by_name(kind: str, header: list[str], below: list[list[str]], columns: Sequence[str] | None) -> Positions | None:
    """The columns under a header, or None if it does not name all that are needed. `below` are its first rows."""
    if columns is None:
        shapes = [kind, *MARKS.values()] if kind == "choices" else [kind]
        matches = ((shape, usual_names(header, shape)) for shape in shapes)
        found = next((found for shape, found in matches if found.keys() >= set(_needed(shape))), {})
        given = {}
    else:
        given = _given_names(kind, columns)
        cells = [cell.lower() for cell in header]
        found = {role: _where(cells, [name]) for role, name in given.items() if name not in SKIP}
    if not all(found.values()) or not found.keys() >= set(_needed(shape_of(kind, found))):
        return None
    if twice := [role for role, positions in found.items() if len(positions) > 1]:
        raise InputError(f"{' and '.join(repr(header[n]) for n in found[twice[0]])} could each be the {twice[0]}")
    positions = {role: at[0] for role, at in found.items()}
    if len(set(positions.values())) < len(positions):
        raise InputError("one column was named twice")
    if columns is None:
        positions |= _unnamed_value(kind, header, positions, below)
    return positions | {name: n for name, n in _properties(kind, header, positions).items() if name not in given}


def by_position(kind: str, header: list[str], width: int, columns: Sequence[str] | None) -> Positions:
    """The columns of a table, with or without a header, when `columns` says what each holds."""
    if not columns:
        raise InputError(f"cannot tell which columns hold the {' and the '.join(KINDS[kind].ids)}")
    if not (roles := _roles(kind, columns)):
        raise InputError(f"no header has the columns {', '.join(columns)}")
    positions, needed = {role: n for n, role in enumerate(roles) if role not in SKIP}, _needed(shape_of(kind, roles))
    if len(roles) > width:
        raise InputError(f"{len(roles)} columns were named, and the file has {width}")
    if any(roles.count(role) != 1 for role in (*needed, *positions)):
        raise InputError(f"the columns must include {' and '.join(needed)}, and none may come twice")
    return positions | {name: n for name, n in _properties(kind, header, positions).items() if n >= len(roles)}


@contextmanager
def asking_for_columns(name: str, kind: str, lines: Iterable[str]) -> Iterator[None]:
    """Give an error from this module the table's name, its first lines, and the option to add."""
    try:
        yield
    except InputError as cause:
        shown = "".join(f"\n  {line.rstrip():.120}" for line in [line for line in lines if line.strip()][:3])
        ours = KINDS[kind].columns
        advice = {
            "ratings": " Without a rating, rows are events such as purchases.",
            "choices": " Choices may also be user,first,second,picked or user,item,rank.",
        }
        raise InputError(
            f"{name}: {cause}. It starts:{shown}\nAdd --columns with the header's names for {','.join(ours[:3])} in "
            f"that order, or with what each column holds ({', '.join(ours)}, or - to leave it out)."
            + advice.get(kind, "")
        ) from None


def check_width(name: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(f"{name} has more than {MAX_COLUMNS:,} columns, which is the limit.")


def usual_names(header: list[str], kind: str) -> dict[str, list[int]]:
    """For each of our columns, the positions of the names that fit it best."""
    names, found = [plain_name(name) for name in header], dict[str, list[int]]()
    for role in KINDS[kind].columns:
        usual = USUAL[role].split()
        tiers = [[f"{name}id" for name in usual]] if role in _needed(kind) else []
        for tier in [*tiers, [role], [*usual, "id"] if (kind, role) == ("items", "item") else usual]:
            if positions := _where(names, tier):
                found[role] = positions
                break
    return found


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


def mostly(form: re.Pattern[str], rows: list[list[str]], position: int) -> bool:
    cells = _filled(rows, position)
    return 2 * sum(bool(form.fullmatch(cell)) for cell in cells) > len(cells)


def _filled(rows: list[list[str]], position: int) -> list[str]:
    return [row[position] for row in rows if len(row) > position and row[position].lower() not in NO_VALUE]


def _where(names: list[str], wanted: Sequence[str]) -> list[int]:
    return [n for n, name in enumerate(names) if name in wanted]


def _needed(shape: str) -> list[str]:
    return [role for role in KINDS[shape].columns if role in KINDS[shape].ids or role in MARKS]


def _roles(kind: str, columns: Sequence[str]) -> list[str]:
    """`columns`, if they are all our own names."""
    roles = [column.strip().lower() for column in columns]
    return roles if set(roles) <= {*KINDS[shape_of(kind, roles)].columns, *SKIP} else []


def _given_names(kind: str, columns: Sequence[str]) -> dict[str, str]:
    """The header's name for each of ours, as far as `columns` can mean that."""
    names = [column.strip().lower() for column in columns]
    if all("=" in name for name in names):
        given = {role.strip(): name.strip() for role, _, name in (pair.partition("=") for pair in names)}
        return given if _roles(kind, list(given)) else {}
    # The name in the place of a rank or of a pick shows the shape: respondent,product,position is no user,winner,loser.
    places = zip(("rank", "picked"), names[2:], strict=False)
    ours = KINDS[shape_of(kind, (role for role, name in places if plain_name(name) in USUAL[role].split()))].columns
    in_file_order = _roles(kind, names) and names != list(ours[: len(names)])
    return {} if in_file_order or len(names) > len(ours) else dict(zip(ours, names, strict=False))


def _properties(kind: str, header: list[str], positions: Positions) -> Positions:
    """The columns of a table of nodes that have no role yet: ours by their usual names, the rest by their own."""
    if not KINDS[kind].open:
        return {}
    free = ["" if n in positions.values() else unguard(name) for n, name in enumerate(header)]
    ours = {role: at[0] for role, at in usual_names(free, kind).items() if role not in positions}
    taken = {*KINDS[kind].columns, *RESERVED, ""}
    if twice := [name for name, count in Counter(free).items() if count > 1 and name]:
        raise InputError(f"two columns are named {twice[0]!r}")
    return ours | {name: n for n, name in enumerate(free) if n not in ours.values() and name not in taken}


def _unnamed_value(kind: str, header: list[str], positions: Positions, rows: list[list[str]]) -> Positions:
    """Without its ratings a file would load as purchases, and without its weights as all trust.

    A column that says trust and distrust in words needs no name. Any other that could be the value is a guess.
    """
    if kind not in ("ratings", "links") or (value := KINDS[kind].values[0]) in positions:
        return {}
    unused = [n for n, name in enumerate(header) if not BOOKKEEPING.fullmatch(plain_name(name))]
    words = {n: {cell.lower() for cell in _filled(rows, n)} for n in unused if n not in positions.values()}
    signed = [n for n in words if kind == "links" and (words[n] & SIGNS.keys() or plain_name(header[n]) in RELATION)]
    rivals = [n for n in words if n in signed or mostly(OPINION, rows, n)]
    if rivals == signed[:1] and all(words[n] <= SIGNS.keys() for n in rivals):
        return {value: rivals[0]} if rivals else {}
    raise InputError(f"no column is named as the {value}, and {header[rivals[0]]!r} could be it")
