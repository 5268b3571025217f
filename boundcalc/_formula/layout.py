"""The shapes that both printers look for in a formula."""

from typing import NamedTuple

import sympy
from flint import fmpz
from sympy import Integer

from boundcalc._formula import old_tree as tree
from boundcalc._formula.old_tree import Formula

_LONGEST_PLAIN_NUMBER = 20
_MOST_LEADING_ZEROS = 4


class BasedLog(NamedTuple):
    """log(argument)/log(base), which is how log2 and log10 are held."""

    argument: Formula
    base: int


def digits(number: int) -> str:
    """str(number), without Python's limit of 4300 digits."""
    return str(fmpz(number))


def factors_with_logs(formula: Formula) -> list[Formula | BasedLog]:
    factors: list[Formula | BasedLog] = []
    divisors = {tree.reciprocal(tree.log(Integer(base))): base for base in (2, 10)}
    for factor in tree.factors_of(formula):
        if factor in divisors and factors and isinstance(factors[-1], sympy.log):
            factors[-1] = BasedLog(factors[-1].args[0], divisors[factor])
        else:
            factors.append(factor)
    return factors


def chains(condition: Formula) -> list[list[Formula]]:
    """Relations grouped into chains, in which each starts with the side that ends the last."""
    grouped: list[list[Formula]] = []
    for relation in tree.relations(condition):
        if grouped and grouped[-1][-1].rhs == relation.lhs:
            grouped[-1].append(relation)
        else:
            grouped.append([relation])
    return grouped


def decimal_form(number: Formula, prefer: bool) -> str | None:
    """A positive rational as 0.05 or 1e-400, where that is exact and reads better."""
    numerator, denominator = digits(number.p), digits(number.q)
    is_long = len(numerator) + len(denominator) > _LONGEST_PLAIN_NUMBER
    if not (is_long or (prefer and number.q % 5 == 0)):
        return None
    places = int(number.q).bit_length()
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
