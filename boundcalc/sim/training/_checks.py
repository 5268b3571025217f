"""Checks on the numbers that users pass in."""

import math
from collections.abc import Iterable
from itertools import islice
from numbers import Integral, Real

from boundcalc._words import clipped
from boundcalc.errors import LimitError, RangeError

MAX_TASKS = 1000
MAX_EXAMPLES = 100_000
MAX_UNITS = 1000
MAX_GRID_VALUES = 200
MAX_SEED = 2**32


def whole(name: str, value: object, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise RangeError(f"{name} must be a whole number; got {_quoted(value)}.")
    if int(value) < least:
        raise RangeError(f"{name} must be at least {least}; got {_quoted(value)}.")
    if int(value) > most:
        raise LimitError(f"{name} is past the limit of {most:,}. Use a smaller value.")
    return int(value)


def real(name: str, value: object, below: float = 1e6, *, zero: bool = False) -> float:
    """A positive number under `below`; with `zero`, 0 will do too."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise RangeError(f"{name} must be a number; got {_quoted(value)}.")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not (0 < number < below or (zero and number == 0)):
        span = f"{'[' if zero else '('}0, {below:g})"
        raise RangeError(f"{name} must lie in {span}; got {_quoted(value)}.")
    return number


def _quoted(value: object) -> str:
    try:
        return clipped(repr(value) if isinstance(value, str) else str(value))
    except ValueError:
        return "a number of thousands of digits"


def axis(name: str, values: int | Iterable[int], most: int) -> tuple[int, ...]:
    """One side of a grid: distinct whole numbers from 1, in rising order."""
    if isinstance(values, str):
        raise RangeError(f"{name} takes a whole number or a list of them; got {_quoted(values)}.")
    given = [*islice(values, MAX_GRID_VALUES + 1)] if isinstance(values, Iterable) else [values]
    if not given:
        raise RangeError(f"{name} needs at least one value.")
    if len(given) > MAX_GRID_VALUES:
        raise LimitError(f"{name} has more than {MAX_GRID_VALUES} values. Use a coarser grid.")
    return tuple(sorted({whole(name, value, 1, most) for value in given}))
