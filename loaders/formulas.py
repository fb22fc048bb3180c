"""Keep text from running as a formula when a CSV is opened in a spreadsheet, in a way that a load undoes."""

import re

_FORMULA = re.compile(r"'*(?![-+]\d+(\.\d+)?\Z)\s*[-=+@]")


def guard(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text
