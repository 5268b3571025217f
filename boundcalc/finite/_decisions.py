"""Exact error probabilities of decisions between coins."""

import math
from collections.abc import Iterator
from fractions import Fraction

from boundcalc._values import exact, probability, whole
from boundcalc.finite._inputs import Budget, Number

MAX_TOSSES = 5000


def binomial_tail(m: int, p: Number, at_least: Number) -> Fraction:
    """The probability of `at_least` heads or more in m tosses, each a head with probability p."""
    m, bias, level = (
        whole(m, "m", most=MAX_TOSSES),
        probability(p, "p"),
        exact(at_least, "the level"),
    )
    ways = _weighted_counts(m, bias, bias.denominator)
    return Fraction(sum(w for heads, w in enumerate(ways) if heads >= level), bias.denominator**m)


def bayes_error(m: int, p: Number, q: Number) -> Fraction:
    """The least error of any guess from m tosses of a coin that is p or q with equal odds."""
    m, first, second = whole(m, "m", most=MAX_TOSSES), probability(p, "p"), probability(q, "q")
    unit = math.lcm(first.denominator, second.denominator)
    overlap = sum(map(min, _weighted_counts(m, first, unit), _weighted_counts(m, second, unit)))
    return Fraction(overlap, 2 * unit**m)


def _weighted_counts(m: int, bias: Fraction, unit: int) -> Iterator[int]:
    """The probabilities of 0, 1, ..., m heads, times unit^m."""
    Budget("the binomial sum").spend(m * m * unit.bit_length() // 1000)
    head = int(bias * unit)
    tail = unit - head
    term = tail**m
    for heads in range(m):
        yield term
        term = term * (m - heads) * head // ((heads + 1) * tail) if tail else 0
    yield head**m
