"""The quick ways to a value. Expected values are from mpmath, or from algebra."""

import math
import random
from fractions import Fraction

import mpmath
import pytest
from flint import fmpq

import boundcalc as bc
from boundcalc._formula.reading import read
from boundcalc._numeric.binders import convex
from boundcalc._numeric.node import node_in
from boundcalc._numeric.precision import precision
from boundcalc._numeric.shapes import Shapes
from boundcalc._numeric.sweep import approximate
from boundcalc.errors import InputError, RangeError, UndefinedError

POINT = {"m": 10**6, "d_H": 67, "eps": 0.05, "delta": 1e-6}


def test_a_loop_over_one_value_is_rounded_to_the_safe_side():
    with mpmath.workdps(60):
        for n in range(1, 200):
            found = bc.evaluate("eq49", POINT, n=n, printed=True).value
            true = 25600 * (67 * mpmath.log(2 * mpmath.e * 10**6 / 67) + mpmath.log(4 * 10**6) / n)
            assert 0 < mpmath.mpf(str(found)) - true < 1e-12
            assert len(str(found)) == 21


def test_a_loop_still_refuses_bad_values_and_sees_every_change():
    def after_a_loop(target, values, name, **changed):
        for step in (100, 101, 102):
            bc.evaluate(target, values | {name: step}, printed=True)
        return bc.evaluate(target, values | {name: 103} | changed, printed=True)

    for n in (0, 2.5):
        with pytest.raises(RangeError, match=r"^n "):
            after_a_loop("eq49", POINT, "n", n=n)
    with pytest.raises(RangeError, match="needs"):
        after_a_loop("eq49", POINT | {"n": 3}, "m", m=5)
    with pytest.raises(UndefinedError):
        after_a_loop("log(x - a)", {"a": 1}, "x", x=1)
    with pytest.raises(InputError, match="does not use 'b'"):
        after_a_loop("log(x - a)", {"a": 1}, "x", b=1)
    assert repr(after_a_loop("log2(x) + a", {"a": 1}, "x", x=8).value) == "4"
    assert after_a_loop("x*a", {"a": 1}, "x", a=2).value == 206
    assert after_a_loop("x*a", {"a": "x + 1"}, "x").value == 103 * 104
    assert "x = 103" in str(after_a_loop("x*a", {"a": 1}, "x"))
    # These two are equal in Python, but the float stands for 1/10.
    assert after_a_loop("x*a", {"a": 0.1}, "x", a=Fraction(0.1)).value > Fraction(103, 10)


def test_a_value_just_under_a_power_of_ten_keeps_its_last_digit():
    assert str(bc.evaluate("exp(-7e-21)").value) == "0.99999999999999999999"


def test_what_is_called_convex_is_so_and_has_values():
    draw, shown = random.Random(0), 0
    forms = ["({} + {})", "({} - {})", "({}*{})", "({}/{})", "({})^({})", "({})^2", "sqrt({})"]
    forms += ["exp({})", "log({})", "cosh({})", "-({})"]

    def formula(depth):
        if depth == 0 or draw.random() < 0.15:
            return draw.choice(["x", "x", "x", "2", "(1/2)", "3", "(-1)"])
        return draw.choice(forms).format(formula(depth - 1), formula(depth - 1))

    for _ in range(600):
        body, low = read(text := formula(3)), draw.choice([-2, 0, 1])
        try:
            with precision(128):
                is_convex = Shapes({}, "x", fmpq(low), fmpq(low + 2)).is_convex(node_in(body, "x"))
        except (UndefinedError, bc.errors.LimitError):
            continue
        if is_convex and body.names:
            shown += 1
            f = approximate(body, {"x": [low + k / 10 for k in range(1, 20)]})
            assert not any(map(math.isnan, f)), (text, low)
            chords = (f[:-2] + f[2:]) / 2
            assert (f[1:-1] <= chords + 1e-9 * (1 + abs(chords))).all(), (text, low)
    assert shown > 80


@pytest.mark.parametrize(
    ("binder", "value"),
    [
        ("inf(-5*t + 2*(exp(t) - 1), t, 0, oo)", "3 - 5*log(5/2)"),
        ("sup(7*t - 10*log(0.7 + 0.3*exp(t)), t, -oo, oo)", "4*log(7/3)"),
        ("inf(log(10)/t + 50*t/8, t, 0, oo)", "5*sqrt(log(10))"),
        ("inf(-pi*t - log(1 - 2*t)/2, t, 0, 1/2)", "(1 - pi + log(pi))/2"),
        ("inf(exp(t) + 3*exp(-t) - 9, t, -oo, 4)", "2*sqrt(3) - 9"),
    ],
)
def test_the_least_value_of_a_convex_body(binder, value):
    with precision(192):
        ball, _ = convex.least(read(binder), {}, 116)
    assert ball.rel_accuracy_bits() >= 116
    assert str(bc.evaluate(binder, digits=30).value) == str(bc.evaluate(value, digits=30).value)


@pytest.mark.parametrize(
    ("binder", "value"), [("inf(t + 1/t, t, 0, oo)", 2), ("inf(exp(t) - t/2, t, 0, 1)", 1)]
)
def test_a_convex_minimum_at_a_fraction_or_an_end_is_exact(binder, value):
    assert repr(bc.evaluate(binder).value) == str(value)


def test_floats_that_cancel_do_not_spoil_an_answer():
    with mpmath.workdps(60):
        true = mpmath.ceil(mpmath.log(0.5) / mpmath.log(1 - mpmath.mpf(10) ** -15))
    assert bc.solve("(1 - 1e-15)^m <= 1/2", "m")["m"] == true
    assert bc.solve("(m + 10^15)^2 - 10^30 >= 2*10^15*77 + 77^2 + 1", "m")["m"] == 78
