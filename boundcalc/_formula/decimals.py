"""Exact numbers to and from decimal figures, of any length."""

import re

from flint import fmpz

from boundcalc._formula.tree import Formula, Number, mul, power
from boundcalc.errors import FormulaError

NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")

# Past this exponent a literal such as 1e-1000000 stays a power of ten, and is never multiplied out.
_MAX_EXPANDED_EXPONENT = 5_000
_LONGEST_PLAIN_NUMBER = 20
_MOST_LEADING_ZEROS = 4


def digits(number: int) -> str:
    """str(number), without Python's limit of 4300 digits."""
    return str(fmpz(number))


def decimal_number(literal: str) -> Formula:
    """The exact value of a decimal, which may have a sign."""
    size = literal.lstrip("+-")
    if not NUMBER.fullmatch(size):
        raise FormulaError(f"a value must be a finite number; got {literal}.")
    figures, _, exponent_digits = size.lower().partition("e")
    whole, _, fraction = figures.partition(".")
    # fmpz reads any number of digits; int stops at 4300.
    mantissa = int(fmpz(whole + fraction)) * (-1 if literal.startswith("-") else 1)
    exponent = int(fmpz(exponent_digits.lstrip("+") or "0")) - len(fraction)
    if abs(exponent) > _MAX_EXPANDED_EXPONENT + len(literal):
        return mul(mantissa, power(10, exponent))
    return Number(mantissa * 10 ** max(exponent, 0), 10 ** max(-exponent, 0))


def decimal_form(number: Number, prefer: bool) -> str | None:
    """A positive rational as 0.05 or 1e-400, where that is exact and reads better."""
    numerator, denominator = digits(number.p), digits(number.q)
    is_long = len(numerator) + len(denominator) > _LONGEST_PLAIN_NUMBER
    if not (is_long or (prefer and number.q % 5 == 0)):
        return None
    places = number.q.bit_length()
    scaled, remainder = divmod(number.p * 10**places, number.q)
    if remainder:
        return None
    figures = digits(scaled).rstrip("0")
    if is_long and not prefer and len(figures) > _LONGEST_PLAIN_NUMBER // 2:
        return None
    exponent = len(digits(scaled)) - 1 - places
    return place_point(figures, exponent)


def place_point(figures: str, exponent: int) -> str:
    """The number whose figures are given, the first of them worth 10^exponent."""
    if -_MOST_LEADING_ZEROS <= exponent < 0:
        return "0." + "0" * (-exponent - 1) + figures
    if 0 <= exponent < max(len(figures), _LONGEST_PLAIN_NUMBER):
        whole, fraction = figures[: exponent + 1], figures[exponent + 1 :]
        return f"{whole.ljust(exponent + 1, '0')}.{fraction}".rstrip(".")
    return f"{figures[0]}.{figures[1:]}".rstrip(".") + f"e{digits(exponent)}"
