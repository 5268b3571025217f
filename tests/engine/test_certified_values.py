"""Certified evaluation. Expected values are identities, or come from mpmath and SciPy."""

import pickle
import sys
from decimal import Decimal
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

import boundcalc as bc
from boundcalc._formula.reading import read as parse
from boundcalc._numeric import evaluate, holds
from boundcalc.errors import UndecidedError, UndefinedError

BY_MPMATH = {
    "log(x)*exp(-y)": lambda x, y: mpmath.log(x) * mpmath.exp(-y),
    "x^y + sqrt(x/y)": lambda x, y: x**y + mpmath.sqrt(x / y),
    "erf(x) + y*erfc(x)": lambda x, y: mpmath.erf(x) + y * mpmath.erfc(x),
    "cosh(x)/sinh(y) + tanh(x)": lambda x, y: mpmath.cosh(x) / mpmath.sinh(y) + mpmath.tanh(x),
    "factorial(x)*binomial(x + y, y)": lambda x, y: mpmath.gamma(x + 1) * mpmath.binomial(x + y, y),
    "max(log2(x), y) + abs(log10(y))": lambda x, y: max(mpmath.log(x, 2), y) + abs(mpmath.log10(y)),
    "lambertw(x) + pi*y": lambda x, y: mpmath.lambertw(x) + mpmath.pi * y,
}
POSITIVE = st.fractions(Fraction(1, 100), 20, max_denominator=1000)


@given(st.sampled_from(sorted(BY_MPMATH)), POSITIVE, POSITIVE)
def test_arb_and_mpmath_agree(text, x, y):
    values = {"x": parse(str(x)), "y": parse(str(y))}
    below, above = (str(evaluate(parse(text), values, way)) for way in ("down", "up"))
    with mpmath.workdps(60):
        true = BY_MPMATH[text](*(mpmath.mpf(v.numerator) / v.denominator for v in (x, y)))
        slack = abs(true) * 1e-50
        assert mpmath.mpf(below) - slack <= true <= mpmath.mpf(above) + slack
        assert mpmath.mpf(above) - mpmath.mpf(below) <= abs(true) * 3e-19


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("ceil(log2(2^33))", 33),
        ("ceil(log2(2^33 + 1))", 34),
        ("floor(log2(2^200 - 1))", 199),
        ("sqrt(2)*sqrt(8)", 4),
        ("log(6) - log(2) - log(3)", 0),
        ("exp(log(5)/2)^2", 5),
        ("cosh(1)^2 - sinh(1)^2", 1),
        ("erf(1) + erfc(1)", 1),
        ("sqrt(1 + sqrt(2))^2 - sqrt(2)", 1),
        ("max(log(4), 2*log(2))/log(2)", 2),
        ("log10(1e-400)", -400),
        ("log10(10^(10^9))", 10**9),
        ("(-2)^3 + 0^0", -7),
        ("binomial(5, 7) + binomial_sum(12, 3)", 1 + 12 + 66 + 220),
        ("8*binomial_cdf(1, 3, 1/2)", 4),
        ("kl(1/3, 1/3)", 0),
    ],
)
def test_ties_are_settled_exactly(text, value):
    result = bc.evaluate(text).value
    assert (type(result), result) == (int, value)


@pytest.mark.parametrize(
    "text",
    ["log(6) > log(2) + log(3)", "sqrt(2)*sqrt(8) >= 4 + 1e-3000", "exp(1e-3000) <= 1"],
)
def test_near_ties_are_not_taken_for_ties(text):
    assert not holds(parse(text))


def test_a_tie_without_a_known_identity_is_left_undecided():
    with pytest.raises(UndecidedError):
        holds(parse("sqrt(3 + 2*sqrt(2)) >= 1 + sqrt(2)"))


@pytest.mark.parametrize(
    "text",
    ["1/(log(4) - 2*log(2))", "0*log(0)", "(-8)^(1/3)", "sqrt(-1)^2", "factorial(-1)", "kl(1, 1)"],
)
def test_undefined_values_are_refused(text):
    with pytest.raises(UndefinedError):
        bc.evaluate(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("9^9^9", lambda: mpmath.mpf(9) ** 9**9),
        ("factorial(10^30)", lambda: mpmath.factorial(10**30)),
        ("erfc(1e9)", lambda: mpmath.erfc(10**9)),
        ("exp(-1e30)", lambda: mpmath.exp(-(10**30))),
    ],
)
def test_any_magnitude(text, expected):
    with mpmath.workdps(80):
        assert abs(mpmath.mpf(str(bc.evaluate(text).value)) / expected() - 1) < 1e-19


@pytest.mark.parametrize(
    ("k", "m", "p"), [(38, 100, 0.46675), (90, 100, 0.5), (3000, 10**6, 0.003)]
)
def test_binomial_tails_match_scipy(k, m, p):
    found = bc.evaluate("binomial_cdf(k, m, p)", k=k, m=m, p=p)
    assert float(found) == pytest.approx(scipy.stats.binom.cdf(k, m, p), rel=1e-9)


def test_a_real_stays_on_its_side_when_shortened_or_made_a_float():
    up, down = (evaluate(parse("1/3"), rounding=way) for way in ("up", "down"))
    assert (str(down.shortened(3)), str(up.shortened(3))) == ("0.333", "0.334")
    assert Fraction(float(down)) < Fraction(1, 3) < Fraction(float(up))
    assert Fraction(repr(float(down))) < Fraction(1, 3) < Fraction(repr(float(up)))
    assert pickle.loads(pickle.dumps(up)) == up != down
    assert bc.evaluate("0.1 + 0.2").value == 0.3


def test_an_exact_bound_keeps_its_safe_side():
    least = bc.solve("x >= 0.1234", "x")["x"]
    assert (least.rounding, float(least)) == ("exact", 0.1234)
    assert (str(least.shortened(2)), f"{least:.2f}") == ("0.13", "0.13")
    assert float(bc.solve("x >= 1.0000000000000000001", "x")["x"]) > 1


def test_a_real_beyond_any_float_stays_on_its_side():
    assert float(evaluate(parse("exp(1000)"), rounding="down")) == sys.float_info.max
    assert float(evaluate(parse("exp(1000)"), rounding="up")) == float("inf")
    assert float(evaluate(parse("exp(-10^9)"), rounding="up")) == 5e-324
    assert float(evaluate(parse("exp(-10^9)"), rounding="down")) == 0


@pytest.mark.parametrize("tenth", [0.1, Fraction(1, 10), Decimal("0.1"), evaluate(parse("0.1"))])
def test_order_agrees_with_equality(tenth):
    value = evaluate(parse("0.1"), rounding="up")
    assert (value < tenth, value <= tenth, value >= tenth, value > tenth) == (0, 1, 1, 0)


@pytest.mark.parametrize(("sign", "text"), [("+", "0.13"), ("-", "0.12")])
def test_nearest_is_nearest_beside_a_half(sign, text):
    assert str(bc.evaluate(f"0.125 {sign} exp(-100)", digits=2).value) == text


@pytest.mark.parametrize(
    "identity",
    [
        "10^log10(6) = 6",
        "10^(10^9)/10^(10^9 - 1) = 10",
        "(-2)^(10^9 + 1) = -4^(5*10^8 + 1/2)",
        "log(2 + 2*e) = log(1 + e) + log(2)",
        "sqrt(4 + 4*log(2)) = 2*sqrt(1 + log(2))",
        "kl(1/2, 1/4) = log(4/3)/2",
        "kl(0, 1/2) = log(2)",
        "erf(-1) = erfc(1) - 1",
    ],
)
def test_identities_are_recognised(identity):
    assert holds(parse(identity))


def test_numpy_scalars_serve_as_values_and_as_digits():
    assert bc.evaluate("x/3", x=np.array(0.1), digits=np.int64(2)).value == 0.033


def test_requirements_round_up_and_lower_bounds_down():
    assert bc.evaluate("thm3", eps=0.3, delta=0.1, logC=1).value.rounding == "up"
    assert bc.evaluate("thm14", eps=0.01, delta=0.01, n=1, d_H=5).value.rounding == "down"
    assert bc.evaluate("thm15", d=3, l=2, k=2, n=1).value.rounding == "up"


def test_precision_is_restored():
    before = flint.ctx.prec
    with pytest.raises(UndefinedError):
        bc.evaluate("log(log(4) - 2*log(2))")
    assert flint.ctx.prec == before


def test_a_sweep_is_labelled_and_matches_the_formula():
    m = np.array([1, 100, 10**6])
    swept = bc.sweep("thm1", m=m, d=10, delta="1e-400")
    assert not swept.certified
    assert "Uncertified" in repr(swept)
    # (5), typed by hand; m = 1 breaks the side condition 2m >= d.
    expected = np.sqrt(32 / m[1:] * (10 * np.log(np.e * m[1:] / 5) + np.log(4) + 400 * np.log(10)))
    np.testing.assert_allclose(swept, [np.nan, *expected], rtol=1e-12)


def test_a_sweep_survives_an_overflow_in_a_sum_or_a_product():
    """By hand: 1000 log 1000, and 10^400 times 10^-399."""
    np.testing.assert_allclose(bc.sweep("log(m^1000 + 5)", m=[1000.0]), [1000 * np.log(1000)])
    np.testing.assert_allclose(bc.sweep("m^400*exp(-399*log(m))", m=[10.0]), [10])


def test_a_sweep_takes_logarithms_before_they_overflow():
    swept = bc.sweep("log(4*m^1000*factorial(m)/2)", m=[1000.0])
    expected = np.log(2) + 1000 * np.log(1000) + float(mpmath.loggamma(1001))
    np.testing.assert_allclose(swept, [expected], rtol=1e-12)
