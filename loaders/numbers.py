"""Numbers as people and spreadsheets write them, respelled as Python does."""

import re
from collections.abc import Sequence

NO_VALUE = {"", "na", "n/a", "#n/a", "nan", "null", "none", r"\n"}
TRUST = "+ trust trusts trusted follow follows followed friend positive"
DISTRUST = "- distrust distrusts distrusted block blocks blocked foe enemy negative"
SIGNS = dict.fromkeys(TRUST.split(), "1") | dict.fromkeys(DISTRUST.split(), "-1")

NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")
VALUE = re.compile("|".join([NUMBER.pattern, *map(re.escape, SIGNS)]), re.IGNORECASE)  # a rating or a weight

_TYPESET = str.maketrans({"\N{MINUS SIGN}": "-", "\N{NO-BREAK SPACE}": None, "\N{NARROW NO-BREAK SPACE}": None})
_WITH_POINT = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?")
_WITH_COMMA = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?")


def unexplained(column: Sequence[str], marks: str) -> str | None:
    """A number such as 1,250 with one of these marks, if no other in its column shows what the mark means."""
    fitting = [_marks(cell) for cell in column]
    if len({mark for found in fitting if len(found) == 1 for mark in found}) == 1:
        return None
    return next((c for c, found in zip(column, fitting, strict=True) if len(found) == 2 and set(c) & set(marks)), None)


def _marks(cell: str) -> set[str]:
    """The decimal marks with which a cell is a number."""
    return {mark for mark, form in ((".", _WITH_POINT), (",", _WITH_COMMA)) if form.fullmatch(cell)}


def respell(column: Sequence[str]) -> list[str]:
    """Give the cells of one column a decimal point and no thousands marks, and blank those such as NA.

    1,250 and 1.250 mean what the rest of the column shows. Where it shows nothing, they are left as they are.
    """
    cells = ["" if cell.lower() in NO_VALUE else cell.translate(_TYPESET) for cell in column]
    fitting = [_marks(cell) for cell in cells]
    shown = {mark for marks in fitting if len(marks) == 1 for mark in marks}

    def plain(cell: str, marks: set[str]) -> str:
        marks = shown if len(marks) == 2 else marks
        if marks == {","}:
            return cell.replace(".", "").replace(",", ".")
        return cell.replace(",", "") if marks == {"."} else cell

    return list(map(plain, cells, fitting, strict=True))
