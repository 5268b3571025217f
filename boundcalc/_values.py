"""Checks on the plain numbers and lists that callers pass. Each takes the value, then its name."""

import math
import numbers
import re
from collections.abc import Iterable, Mapping
from decimal import Context, Decimal
from fractions import Fraction
from itertools import islice
from typing import Any, TypeGuard, cast

from boundcalc._words import clipped
from boundcalc.errors import LimitError, RangeError

# The exponent is short, so that no numeral is slow to write out.
_NUMERAL = re.compile(r"[-+]?(\d{1,99}/0*[1-9]\d{0,98}|(\d{1,99}\.?|\.\d)\d{0,99}(e[-+]?\d{1,4})?)")
_MOST_SECONDS = 1e6


def exact(value: object, name: str) -> Fraction:
    """A number of Python, NumPy, SymPy or mpmath, or a numeral. The float 0.1 is 1/10."""
    if isinstance(value, numbers.Rational):
        return as_fraction(value)
    if _is_truth_value(value):
        return Fraction(bool(value))
    text = str(value).strip().lower()
    if not _NUMERAL.fullmatch(text):
        raise RangeError(f"{name} must be a number, such as 0.25 or 1/3; got {quoted(value)}.")
    return Fraction(text)


def as_fraction(ratio: Any) -> Fraction:
    """Any library's rational number, flint's too."""
    return Fraction(int(ratio.numerator), int(ratio.denominator))


def whole(value: object, name: str, least: int = 1, most: int | None = None) -> int:
    """`most` is a limit of this program, and `least` one of sense."""
    number = _quantity(value, name)
    if number.denominator != 1 or number < least:
        raise RangeError(f"{name} must be a whole number from {least}; got {quoted(number)}.")
    if most is not None and number > most:
        raise LimitError(f"{name} is past the limit of {most:,}. Use a smaller value.")
    return int(number)


def positive(value: object, name: str, below: float = math.inf, *, zero: bool = False) -> Fraction:
    """A number above 0 and under `below`. With `zero`, 0 will do too."""
    number = _quantity(value, name)
    if 0 < number < below or (zero and number == 0):
        return number
    span = f"{'[' if zero else '('}0, {below:g})"
    rule = f"lie in {span}" if below < math.inf else "be at least 0" if zero else "be positive"
    hint = _as_percentage(number) if below == 1 else ""
    raise RangeError(f"{name} must {rule}; got {quoted(number)}.{hint}")


def probability(value: object, name: str) -> Fraction:
    number = exact(value, name)
    if not 0 <= number <= 1:
        hint = _as_percentage(number)
        raise RangeError(f"{name} must lie in [0, 1]; got {quoted(number)}.{hint}")
    return number


def seconds(timeout: object) -> float:
    """A time limit. An endless one becomes one that clocks and waits can hold."""
    if isinstance(timeout, numbers.Real) and not _is_truth_value(timeout):
        limit = float(min(cast(float, timeout), _MOST_SECONDS))
        if limit > 0:
            return limit
    raise RangeError(f"timeout must be a positive number of seconds; got {quoted(timeout)}.")


def items(values: object, name: str, most: int | None = None) -> list[Any]:
    """The entries of a list that must not be empty."""
    if not _is_list(values):
        raise RangeError(f"{name} must be a list; got {quoted(values)}.")
    entries = list(islice(values, None if most is None else most + 1))
    if not entries:
        raise RangeError(f"{name} is empty. Give at least one value.")
    if most is not None and len(entries) > most:
        raise LimitError(f"{name} has more than {most:,} values. Use fewer.")
    return entries


def several(values: object, name: str, most: int | None = None) -> list[Any]:
    """One value or a list of them, without repeats."""
    if isinstance(values, str) and ("," in values or ".." in values):
        raise RangeError(f"{name} must be a number or a list, as in [1, 5]; got {quoted(values)}.")
    return list(dict.fromkeys(items(values, name, most))) if _is_list(values) else [values]


def quoted(value: object) -> str:
    """A value of any kind and size, in a few characters for a message."""
    if not isinstance(value, numbers.Rational) or isinstance(value, bool):
        return clipped(repr(value) if isinstance(value, str) else str(value), 40)
    p, q = int(value.numerator), int(value.denominator)
    if abs(p) < 10**12 and q < 10**12 and 10**12 % q:
        return f"{p}/{q}"
    return f"{Context(prec=15, Emax=10**9, Emin=-(10**9)).divide(Decimal(p), Decimal(q)):g}"


def _quantity(value: object, name: str) -> Fraction:
    """True and False serve as labels, but never as a count or a size."""
    if _is_truth_value(value):
        raise RangeError(f"{name} must be a number; got {value}.")
    return exact(value, name)


def _is_truth_value(value: object) -> bool:
    return type(value).__name__ == "bool"  # NumPy's too, without importing it


def _is_list(values: object) -> TypeGuard[Iterable[Any]]:
    is_scalar = isinstance(values, str | bytes | Mapping) or getattr(values, "ndim", 1) == 0
    return isinstance(values, Iterable) and not is_scalar


def _as_percentage(number: Fraction) -> str:
    return f" For {quoted(number)}%, write {quoted(number / 100)}." if 1 < number < 100 else ""
