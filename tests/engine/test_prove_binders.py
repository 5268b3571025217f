"""Sums, integrals, extrema, orders and limits, as users ask about them.

True claims are textbook facts. Best constants come from calculus.
"""

import pytest

import boundcalc as bc
from boundcalc.errors import VacuousError


@pytest.mark.parametrize(
    ("claim", "where", "limit", "message"),
    [
        ("k < log(n)", ["k = n^2", "n >= 2"], "n -> oo", "with k fixed"),
        ("k <~ 1", ["k >= m", "m >= n"], "n -> oo", "m >= n fails in the end"),
        ("k <~ 1", ["k >= log(log(n))", "n > 3"], "n -> oo", "with k fixed"),
        ("x < 1", ["x < 5"], "x -> oo", "do not let x -> oo"),
        ("x > 1", ["x > 0"], "x -> 0-", "do not let x -> 0-"),
    ],
)
def test_a_limit_that_the_hypotheses_cut_off_proves_nothing(claim, where, limit, message):
    with pytest.raises(VacuousError, match=message):
        bc.check(claim, where, limit=limit, timeout=60)


def test_the_end_of_a_sum_is_whole_unless_it_is_rounded():
    result = bc.check("sum(i, i, 1, n) = n*(n+1)/2", ["n >= 1"], timeout=60)
    assert (result.verdict, result.integers) == ("proved", ("n",))
    result = bc.check("sum(i, i, 1, floor(x)) = x*(x+1)/2", ["x >= 1"], timeout=60)
    assert (result.verdict, result.integers) == ("refuted", ())


def test_a_fraction_in_a_factorial_gets_a_hint():
    assert "--integer n" in bc.check("n! >= 2^(n-1)", ["n >= 1"], timeout=60).notes[0]
    assert not bc.check("n! >= 2^n", ["n >= 1"], ["n"], timeout=60).notes
