"""Checks on what users pass in, and the limit on work."""

import numbers
import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from boundcalc._words import clipped
from boundcalc.errors import InputError, LimitError, RangeError

Number = int | float | str | Fraction
Numbers = Iterable[Number]
Vector = tuple[Fraction, ...]

MAX_STEPS = 3_000_000
MAX_TASKS = 1000

_NUMERAL = re.compile(
    r"[-+]?(\d{1,99}/\d{1,99}|(\d{1,99}\.?\d{0,99}|\.\d{1,99})([eE][-+]?\d{1,3})?)"
)


def exact(value: object, name: str) -> Fraction:
    """A number as a fraction. The float 0.1 is 1/10."""
    if isinstance(value, Fraction):
        return value
    if isinstance(value, numbers.Integral):
        return Fraction(int(value))
    text = str(value).strip()
    if text in ("True", "False") and not isinstance(value, str):  # NumPy's Booleans
        return Fraction(text == "True")
    if not _NUMERAL.fullmatch(text) or re.search(r"/0+$", text):
        raise InputError(f"{name} must be a number such as 0.25 or '1/3'; got {clipped(text)!r}.")
    return Fraction(text)


def positive(value: object, name: str) -> Fraction:
    number = exact(value, name)
    if number <= 0:
        raise RangeError(f"{name} must be positive; got {number}.")
    return number


def whole(value: object, name: str, most: int = MAX_STEPS) -> int:
    number = exact(value, name)
    if number.denominator != 1 or number < 1:
        raise RangeError(f"{name} must be a whole number from 1; got {number}.")
    if number > most:
        raise LimitError(f"{name} is past the limit of {most:,} for finite models.")
    return int(number)


def items(value: object, name: str) -> list[Any]:
    """The entries of a list that must not be empty."""
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise InputError(f"{name} must be a list; got {clipped(repr(value), 40)}.")
    entries = list(value)
    if not entries:
        raise InputError(f"{name} is empty. Give at least one entry.")
    return entries


def vector(values: object, name: str) -> Vector:
    return tuple(exact(value, f"each entry of {name}") for value in items(values, name))


def distribution(weights: object, points: int, name: str = "a task") -> Vector:
    masses = vector(weights, name)
    if len(masses) != points:
        raise InputError(f"{name} needs {points} probabilities, one a point; got {len(masses)}.")
    if min(masses) < 0 or sum(masses) != 1:
        raise RangeError(
            f"the probabilities of {name} must be nonnegative and sum to 1; got "
            f"{clipped(', '.join(map(str, masses)))}. Write thirds as '1/3'."
        )
    return masses


def distributions(tasks: object, points: int) -> list[Vector]:
    entries = items(tasks, "the list of tasks")
    whole(len(entries), "the number of tasks", MAX_TASKS)
    return [distribution(task, points) for task in entries]


class Budget:
    """Counts steps, so that a model too large to enumerate is refused and does not hang."""

    def __init__(self, job: str) -> None:
        self._job, self._left = job, MAX_STEPS

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise LimitError(
                f"{self._job} takes more than the limit of {MAX_STEPS:,} steps. "
                "Use fewer points, hypotheses, tasks or examples."
            )
