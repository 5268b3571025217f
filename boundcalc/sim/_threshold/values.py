"""Seeded random numbers, and numbers of any size as text."""

import decimal
import math
from fractions import Fraction

import numpy as np

from boundcalc._values import whole

MAX_COUNT = 10**6
"""The limit on a number of tasks, points or tries."""

_LARGEST_SHOWN_IN_FULL = 10**12
_LARGEST_STORED_IN_FULL = 10**4000


def generator(seed: int, *stream: int) -> np.random.Generator:
    """Random numbers that depend only on the seed and on what they are drawn for."""
    return np.random.default_rng([whole(seed, "the seed", 0, 2**64 - 1), *stream])


def shown(number: Fraction | int | None, up: bool = False) -> str:
    """A number in a few characters, rounded down unless `up`. None is a dash."""
    if number is None:
        return "-"
    if number < _LARGEST_SHOWN_IN_FULL and (number.denominator == 1 or number >= 10**5):
        return f"{math.ceil(number) if up else math.floor(number):,}"
    if 1e-4 <= number < 10**5:
        return f"{_rounded(number, 5, up).normalize():,f}"
    return f"{_rounded(number, 3, up):.2e}"


def upper_text(value: Fraction | int | None) -> str | None:
    """An upper bound for JSON: a whole number in full, any other rounded up to 17 digits."""
    if value is None:
        return None
    if value.denominator == 1 and value < _LARGEST_STORED_IN_FULL:
        return str(value)
    return str(_rounded(value, 17, up=True)).lower()


def _rounded(value: Fraction | int, figures: int, up: bool) -> decimal.Decimal:
    rounding = decimal.ROUND_CEILING if up else decimal.ROUND_FLOOR
    context = decimal.Context(prec=figures, rounding=rounding, Emax=decimal.MAX_EMAX)
    return context.divide(value.numerator, value.denominator)
