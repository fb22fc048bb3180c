"""Numbers as people and spreadsheets write them, respelled as Python does."""

import re
from collections.abc import Sequence

NO_VALUE = {"", "na", "n/a", "#n/a", "null", "none", r"\n"}
SIGNS = {"+": "1", "trust": "1", "-": "-1", "distrust": "-1"}

_TYPESET = str.maketrans({"\N{MINUS SIGN}": "-", "\N{NO-BREAK SPACE}": None, "\N{NARROW NO-BREAK SPACE}": None})
_WITH_POINT = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?")
_WITH_COMMA = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?")


def respell(column: Sequence[str]) -> list[str]:
    """Give the cells of one column a decimal point and no thousands marks, and blank those such as NA.

    1,250 and 1.250 mean what the rest of the column shows. Where it shows nothing, they are left as they are.
    """
    cells = ["" if cell.lower() in NO_VALUE else cell.translate(_TYPESET) for cell in column]
    fitting = [
        {mark for mark, form in ((".", _WITH_POINT), (",", _WITH_COMMA)) if form.fullmatch(cell)} for cell in cells
    ]
    shown = {mark for marks in fitting if len(marks) == 1 for mark in marks}

    def plain(cell: str, marks: set[str]) -> str:
        marks = shown if len(marks) == 2 else marks
        if marks == {","}:
            return cell.replace(".", "").replace(",", ".")
        return cell.replace(",", "") if marks == {"."} else cell

    return list(map(plain, cells, fitting))
