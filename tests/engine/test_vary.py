"""Expected values are worked by hand, or come from numpy's geomspace and linspace."""

import itertools
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boundcalc._formula.text import to_text
from boundcalc._report.vary import read_vary, whole_in
from boundcalc.errors import InputError, LimitError
from boundcalc.theorems import CATALOG


def values(vary, points=None):
    (varied,) = read_vary(vary, whole_in([]), points)
    return list(varied.values)


@pytest.mark.parametrize(
    ("vary", "expected"),
    [
        ("n=1,5,21", [1, 5, 21]),
        ("n=[1, 5, 5, 21,]", [1, 5, 21]),
        ("ε=0.1,1/3,1e-400", [F(1, 10), F(1, 3), F(1, 10**400)]),
        ("n=max(1,2),2^10", [2, 1024]),
        ("n=1..4,10", [1, 2, 3, 4, 10]),
        ("n=3..1", [3, 2, 1]),
        ("n=1..22:step=10", [1, 11, 21]),
        ("eps=0.1..0.3:step=0.1", [F(1, 10), F(2, 10), F(3, 10)]),
        ("eps=0.1..0.2:lin=4", [F("0.1"), F("0.133"), F("0.167"), F("0.2")]),
        ("x=-1..1:lin=7", [-1, F("-0.667"), F("-0.333"), 0, F("0.333"), F("0.667"), 1]),
        ("eps=0.1..0.001:log=3", [F(1, 10), F(1, 100), F(1, 1000)]),
        ("x=1..100:log=5", [1, F("3.16"), 10, F("31.6"), 100]),
        ("n=1..100:log=5", [1, 3, 10, 32, 100]),
        ("n=1..3:log=50", [1, 2, 3]),
        ("m=1..1e60:log=3", [1, 10**30, 10**60]),
        ({"n": range(1, 4)}, [1, 2, 3]),
        ({"eps": np.array([0.1, 0.2])}, [F(1, 10), F(1, 5)]),
        ({"n": np.arange(1, 3)}, [1, 2]),
        ({"n": 7}, [7]),
    ],
)
def test_values_are_exact(vary, expected):
    assert values(vary) == expected


def test_an_irrational_value_stays_a_formula():
    assert [to_text(value) for value in values("logC=log(2),9*log(3/r)")] == [
        "log(2)",
        "9*log(3/r)",
    ]


def test_a_curve_chooses_its_own_points():
    assert values("eps=0.001..0.1", points=3) == [F(1, 1000), F(1, 100), F(1, 10)]
    assert values("x=0..1", points=3) == [0, F(1, 2), 1]


def test_a_statement_says_which_variables_are_whole():
    is_whole = whole_in([CATALOG["thm4"]], CATALOG.family("finite"), ["T"])
    assert [is_whole(name) for name in ("spaces", "T", "eps", "x")] == [True, True, False, False]


@given(st.integers(1, 999), st.integers(1000, 10**6), st.integers(2, 200), st.booleans())
def test_ranges_follow_numpy_and_keep_their_points_apart(start, stop, count, is_log):
    got = values(f"x={start}..{stop}:{'log' if is_log else 'lin'}={count}")
    expected = (np.geomspace if is_log else np.linspace)(start, stop, count)
    assert [float(value) for value in got] == pytest.approx(expected, rel=0.006)
    assert got == sorted(got)


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ("n", "cannot vary 'n'"),
        ("n=", "no values"),
        ("m=1,000", "without commas"),
        ("n=1:10", "n=1..10"),
        ("n=1,2,...,9", "n=1..10"),
        ("eps=0.1..0.5", "how eps=0.1..0.5 is spaced"),
        ("n=1..9:2", "is spaced"),
        ("n=1..9:log", "is spaced"),
        ("n=1..9:step=0", "is 0"),
        ("n=0..9:log=3", "positive ends"),
        ("n=1..9:lin=2.5", "whole number of points"),
        ("x=1..pi:lin=3", "got 'pi'"),
        ("n=1,2+", "in the value of n"),
        (["eps=0.1", "ε=0.2"], "varied twice"),
    ],
)
def test_bad_values_are_explained(vary, message):
    with pytest.raises(InputError, match=message):
        values(vary)


@pytest.mark.parametrize(
    "vary", ["n=1..1e12", "x=1..2:log=1e9", "n=1..1e999", {"n": itertools.count(1)}]
)
def test_too_many_values_are_refused(vary):
    with pytest.raises(LimitError):
        values(vary)
