"""Checks of the numbers that users set."""

from numbers import Real

import numpy as np

from signrec.graph import InputError


def require_count(name: str, value: object, low: int = 1, high: float = np.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not low <= value <= high:
        raise InputError(f"{name} must be a whole number {_span(low, high)}, not {value!r}.")


def require_number(name: str, value: object, low: float, high: float = np.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high or value == np.inf:
        raise InputError(f"{name} must be a number {_span(low, high)}, not {value!r}.")


def _span(low: float, high: float) -> str:
    return f"from {low:,} to {high:,}" if high < np.inf else f"of {low} or more"
