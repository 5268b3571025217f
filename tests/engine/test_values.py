"""The checks on plain numbers, with values as other libraries hand them over."""

import itertools
import math
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy

from boundcalc._values import exact, items, positive, probability, seconds, several, whole
from boundcalc.errors import LimitError, RangeError


@pytest.mark.parametrize(
    "tenth",
    [
        *(0.1, "1/10", " .1", "1E-1", Decimal("0.1"), np.float32(0.1), mpmath.mpf("0.1")),
        *(sympy.Rational(1, 10), sympy.Float(0.1), Fraction(np.int8(1), np.int8(10))),
    ],
)
def test_a_tenth_is_exact_and_cannot_overflow(tenth):
    assert exact(tenth, "x") ** 30 == Fraction(1, 10**30)


@pytest.mark.parametrize("three", [3, 3.0, np.int64(3), np.array(3), Fraction(np.int8(6), 2)])
def test_whole_numbers_become_python_integers(three):
    (value,) = several(three, "n")
    assert whole(value, "n") ** 100 == 3**100


def test_truth_values_are_labels():
    assert [exact(np.True_, "y"), exact(False, "y")] == [1, 0]


def test_an_endless_timeout_is_finite():
    assert 3600 < seconds(math.inf) == seconds(10**400) < math.inf


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: exact(math.nan, "x"), RangeError, "x must be a number.*got nan"),
        (lambda: exact("1/0", "x"), RangeError, "got '1/0'"),
        (lambda: exact(Decimal("1e999999999"), "x"), RangeError, "must be a number"),
        (lambda: whole(np.True_, "n"), RangeError, "got True"),
        (lambda: whole(2.5, "n"), RangeError, "whole number from 1; got 2.5"),
        (lambda: whole(-(10**5000), "n", 0), RangeError, r"from 0; got -1\.0*e\+5000"),
        (lambda: whole(1001, "n", most=1000), LimitError, "limit of 1,000"),
        (lambda: positive(0, "eps"), RangeError, "must be positive"),
        (lambda: positive(5, "delta", 1), RangeError, r"\(0, 1\); got 5. For 5%, write 0.05"),
        (lambda: probability("4/3", "p"), RangeError, r"\[0, 1\]; got 4/3"),
        (lambda: seconds(math.nan), RangeError, "positive number of seconds"),
        (lambda: seconds("5"), RangeError, "positive number of seconds"),
        (lambda: items("12", "rows"), RangeError, "must be a list"),
        (lambda: several([], "n"), RangeError, "n is empty"),
        (lambda: several(itertools.count(), "n", 200), LimitError, "more than 200"),
    ],
)
def test_bad_values_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
