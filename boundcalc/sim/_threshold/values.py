"""Checks on the numbers that callers pass."""

import decimal
import math
import numbers
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from boundcalc._words import clipped
from boundcalc.errors import InputError, RangeError

Number = int | float | Fraction

_LARGEST_IN_FULL = 10**12
_T = TypeVar("_T")


def exact(value: Any, name: str) -> Fraction:
    """A finite number as a fraction. A float means the decimal that it prints as."""
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, np.bool_):
        return Fraction(int(value))
    if isinstance(value, numbers.Real | Decimal) and math.isfinite(value):
        return Fraction(str(value))
    raise InputError(f"{name} must be a finite number; got {clipped(repr(value), 40)}.")


def whole(value: Any, name: str, least: int = 1, most: int = 10**6) -> int:
    number = exact(value, name)
    if number.denominator != 1 or not least <= number <= most:
        raise RangeError(
            f"{name} must be a whole number from {least} to {most:,}; got {shown(number)}."
        )
    return int(number)


def between_0_and_1(value: Any, name: str) -> Fraction:
    number = exact(value, name)
    if not 0 < number < 1:
        hint = f" For {shown(number)}%, write {shown(number / 100)}." if 1 < number < 100 else ""
        raise RangeError(f"{name} must lie in (0, 1); got {shown(number)}.{hint}")
    return number


def several(values: _T | Iterable[_T], name: str) -> list[_T]:
    """One value or many, as a list without repeats."""
    many = isinstance(values, Iterable) and not isinstance(values, str)
    items = list(dict.fromkeys(values)) if many else [values]  # type: ignore[arg-type]
    if not items:
        raise InputError(f"{name} needs at least one value.")
    return items  # type: ignore[return-value]


def generator(seed: int, *stream: int) -> np.random.Generator:
    """Random numbers that depend only on the seed and on what they are drawn for."""
    return np.random.default_rng([whole(seed, "the seed", 0, 2**64 - 1), *stream])


def shown(number: Number, up: bool = False) -> str:
    """A number of any size in a few characters, rounded down unless `up`."""
    value = Fraction(number)
    if value.denominator == 1 and abs(value) < _LARGEST_IN_FULL:
        return f"{value.numerator:,}"
    if 10**5 <= value < _LARGEST_IN_FULL:
        return f"{math.ceil(value) if up else math.floor(value):,}"
    if 1e-4 <= abs(value) < 10**5:
        return f"{rounded(value, 5, up).normalize():,f}"
    return f"{rounded(value, 3, up):.2e}"


def rounded(value: Fraction | int, figures: int, up: bool) -> Decimal:
    rounding = decimal.ROUND_CEILING if up else decimal.ROUND_FLOOR
    context = decimal.Context(prec=figures, rounding=rounding, Emax=decimal.MAX_EMAX)
    return context.divide(value.numerator, value.denominator)


def as_labels(labels: Any, n: int, m: int) -> NDArray[np.int8]:
    """An n x m matrix of -1 and +1."""
    array = np.array(labels, dtype=object)
    if array.shape != (n, m) or not all(label in (-1, 1) for label in array.flat):
        raise InputError(f"labels must be {n} x {m}, a row for each task, and each be +1 or -1.")
    return array.astype(np.int8)
