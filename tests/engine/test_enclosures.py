"""Intervals, ranges, slopes, tails and series hold what mpmath finds at points inside them."""

import operator
import random
from collections import Counter
from contextlib import suppress
from fractions import Fraction

import by_mpmath
import pytest
from by_mpmath import NoValue, end, number, random_formula, within
from flint import arb, ctx, fmpq
from mpmath import mp, mpf

from boundcalc._formula import tree
from boundcalc._formula.reading import read
from boundcalc._numeric import ranges
from boundcalc._numeric.binders import taylor
from boundcalc._numeric.binders.germs import Germs
from boundcalc._numeric.binders.remainders import SharpTail
from boundcalc._numeric.interval import INFINITY, Interval
from boundcalc._numeric.node import node_in
from boundcalc._numeric.precision import precision
from boundcalc._numeric.slopes import NO_ENCLOSURE, Slopes
from boundcalc._numeric.tails import Tail


@pytest.fixture(autouse=True)
def enough_digits():
    # Few bits make an end that is rounded the wrong way plain to see.
    with mp.workdps(by_mpmath.DIGITS), precision(30):
        yield


def exact(fraction):
    return fmpq(fraction.numerator, fraction.denominator)


def holds(interval, true):
    return within(end(interval.lo), true, end(interval.hi)) and not (interval.nonzero and true == 0)


def random_range(rng, is_positive=False):
    """An interval, and some of its points."""
    low = Fraction(rng.randint(1 if is_positive else -60, 60), rng.choice([1, 3, 16, 70]))
    width = Fraction(rng.choice([0, 1, 1, 5, 40]), rng.choice([1, 7, 300]))
    width += -2 * low if low < 0 and rng.random() < 0.4 else 0
    points = [low, low + width / 3, low + width * 5 / 7, low + width]
    points += [Fraction(0)] if low < 0 < low + width else []
    if rng.random() < 0.15:
        return Interval.between(exact(low), INFINITY), [*points, low + 90]
    return Interval.between(exact(low), exact(low + width)), points


def values_at(formula, points):
    """Without those that mpmath cannot give. Raises `NoValue`."""
    found = {}
    for x in points:
        with suppress(OverflowError):
            found[x] = by_mpmath.value(formula, {"x": number(x)})
    return found


def test_each_operation_holds_the_results_for_its_points():
    rng = random.Random(1)
    for _ in range(1500):
        (a, xs), (b, ys) = random_range(rng), random_range(rng)
        x, y = number(rng.choice(xs)), number(rng.choice(ys))
        for combine in (operator.add, operator.sub, operator.mul):
            assert holds(combine(a, b), combine(x, y))
        assert holds(abs(a), abs(x))
        assert holds(a.hull(b), x)
        assert holds(a.hull(b), y)
        assert holds(a.exp(), mp.exp(x))
        assert x == 0 or holds(a.inverse(), 1 / x)
        assert not a.is_positive or holds(a.log(), mp.log(x))
        for power in (2, 3, -2, Fraction(1, 3)):
            if (power > 0 or a.nonzero) and (power == int(power) or a.lo >= 0):
                assert holds(a.power(exact(Fraction(power))), x ** number(Fraction(power)))


def test_a_range_holds_every_value_and_knows_where_there_is_none():
    rng, seen = random.Random(2), Counter()
    for _ in range(1200):
        formula, (x, points) = random_formula(rng, 3), random_range(rng)
        try:
            image = ranges.enclose(formula, {"x": x})
        except ranges.Nowhere:
            for point in points:
                with pytest.raises((NoValue, OverflowError)):
                    by_mpmath.value(formula, {"x": number(point)})
            seen["nowhere"] += 1
        except NO_ENCLOSURE:
            continue
        else:
            assert all(holds(image, true) for true in values_at(formula, points).values()), formula
            seen["held"] += 1
    assert seen["held"] > 500
    assert seen["nowhere"] > 50


def check_jet(jet, values, what):
    (first, a), *others = sorted(values.items())
    assert all(holds(jet.value, true) for true in values.values()), what
    for x, b in others:
        run = mp.log(number(x / first))
        assert within(end(jet.slope.lo), (b - a) / run, end(jet.slope.hi)) or close(a, b), what
        if a * b > 0 and jet.value.nonzero and not close(a, b):
            assert holds(jet.elasticity.closed(), mp.log(b / a) / run), what


def close(a, b):
    return abs(a - b) <= abs(a) * mpf(10) ** -15


def test_a_slope_holds_every_chord():
    rng, checked = random.Random(3), 0
    for _ in range(1200):
        formula, (x, points) = random_formula(rng, 3), random_range(rng, is_positive=True)
        with suppress(*NO_ENCLOSURE):
            jet = Slopes({}, x, False).jet(node_in(formula, "x"))
            if values := values_at(formula, points):
                check_jet(jet, values, formula)
                checked += 1
    assert checked > 600


def grown(growth, t):
    """The least and the greatest value that a growth allows at t."""
    scales = (t, mp.log(t), mp.log(mp.log(t)))
    size = mp.fprod(s ** number(power) for s, power in zip(scales, growth.powers, strict=True))
    spread = [1] if growth.exponent is None else map(mp.exp, grown(growth.exponent, t))
    ends = [end(growth.factor.lo), end(growth.factor.hi)]
    corners = [c * size * s if c and s else mpf(0) for s in spread for c in ends]
    corners += [c for c in ends if mp.isinf(c)]
    return min(corners), max(corners)


def check_growth(tail, growth, t, true, what):
    low, high = grown(growth, t)
    assert low - abs(low) * 1e-15 - 1e-45 <= true <= high + abs(high) * 1e-15 + 1e-45, what
    assert holds(tail.range(growth).closed(), true), what


@pytest.mark.parametrize("is_sharp", [False, True])
def test_a_growth_holds_the_whole_tail(is_sharp):
    rng, checked = random.Random(4), 0
    late_peaks = ["log(x)^6/x", "log(log(x))^9/log(x)", "x^40*exp(-x)", "log(1/x)^8*x"] * 4
    for formula in [*map(read, late_peaks), *(random_formula(rng, 3) for _ in range(500))]:
        start, is_far = rng.choice([16, 64]), rng.random() < 0.6
        if is_sharp:
            tail = SharpTail(Germs({}, "x", fmpq(1, start), is_far, 6), False)
        else:
            tail = Tail({}, arb(start), False, towards_zero=not is_far)
        with suppress(*NO_ENCLOSURE):
            growth = tail.growth(node_in(formula, "x"))
            for t in (Fraction(start), start + Fraction(2, 3), Fraction(200), Fraction(10**5)):
                for true in values_at(formula, [t if is_far else 1 / t]).values():
                    with suppress(OverflowError):
                        check_growth(tail, growth, number(t), true, (formula, t, is_far))
                        checked += 1
    assert checked > 800


def test_taylors_theorem_holds_for_series_and_germs():
    rng, seen = random.Random(5), Counter()
    assert ctx.cap >= 5
    for _ in range(500):
        formula, centre = random_formula(rng, 3), Fraction(rng.randint(1, 99), 32)
        node, step = node_in(formula, "x"), Fraction(1, 64)
        with suppress(*NO_ENCLOSURE):
            near, wide = (
                taylor.Taylor({}, {tree.Variable("x"): taylor.variable(at, 5)}).series(node)
                for at in (exact(centre), arb(exact(centre)).union(exact(centre + step)))
            )
            ball = sum((near if k < 4 else wide)[k] * exact(step**k) for k in range(5))
            for true in values_at(formula, [centre + step]).values():
                assert holds(Interval.around(ball), true), formula
                seen["series"] += 1
        with suppress(*NO_ENCLOSURE):
            is_far = rng.random() < 0.5
            germ = Germs({}, "x", exact(step), is_far, 5).germ(node)
            last, y = germ.near.prec - 1, arb(exact(step / 2))
            terms = ((germ.near if k < last else germ.over)[k] * y**k for k in range(last + 1))
            ball = sum(terms) * y**germ.power
            for true in values_at(formula, [2 / step if is_far else step / 2]).values():
                assert holds(Interval.around(ball), true), formula
                seen["germs"] += 1
    assert min(seen["series"], seen["germs"]) > 150


def chernoff(x):
    return mp.exp(-x * (mpf("0.55") * mp.log(mpf("1.1")) + mpf("0.45") * mp.log(mpf("0.9"))))


MOVING = {
    "sum(1/sqrt(t), t, 1, x)": lambda x: mp.zeta(0.5) - mp.zeta(0.5, int(x) + 1),
    "sum(1/t, t, 1, 2*x)": lambda x: mp.harmonic(int(2 * x)),
    "sum(log(t), t, 1, x)": lambda x: mp.loggamma(int(x) + 1),
    "sum(1/t^2, t, 1, x)": lambda x: mp.zeta(2) - mp.zeta(2, int(x) + 1),
    "sum(1/t^2, t, x, oo)": lambda x: mp.zeta(2, mp.ceil(x)),
    "sum(t^(-x), t, 1, oo)": lambda x: mp.zeta(x),
    "sum(x/(t + x), t, 1, 5)": lambda x: sum(x / (t + x) for t in range(1, 6)),
    "sum(exp(-t*x), t, 1, oo)": lambda x: 1 / mp.expm1(x),
    "product(1 + 1/t, t, 1, x)": lambda x: mp.floor(x) + 1,
    "integral(sqrt(x*log(3/r)), r, 0, 1)": lambda x: 3 * mp.sqrt(x) * mp.gammainc(1.5, mp.log(3)),
    "integral(exp(-t^2), t, 0, x)": lambda x: mp.sqrt(mp.pi) * mp.erf(x) / 2,
    "integral(sqrt(t), t, 1, x)": lambda x: (x**1.5 - 1) * 2 / 3,
    "integral(1/t, t, 1/x, 1)": lambda x: mp.log(x),
    "integral(x/(1 + t^2), t, x, oo)": lambda x: x * mp.acot(x),
    "integral(1/(x + t), t, 0, 1)": lambda x: mp.log1p(1 / x),
    "inf(a*x + 3/(a - 1), a, 1, oo)": lambda x: x + 2 * mp.sqrt(3 * x),
    "inf(a/x + 3/(a - 1), a, 1, oo)": lambda x: 1 / x + 2 * mp.sqrt(3 / x),
    "inf(exp(-t*x + t^2/2), t, 0, oo)": lambda x: mp.exp(-x * x / 2),
    "inf(exp(-t*x/10)*cosh(t)^x, t, 0, oo)": chernoff,
    "sup(t*x - exp(t), t, -oo, oo)": lambda x: x * mp.log(x) - x,
    "sup(t - t^2/9, t, 0, x)": lambda x: min(x, 4.5) - mpf(min(x, 4.5)) ** 2 / 9,
}


@pytest.mark.parametrize("text", MOVING)
def test_a_binder_is_held_while_a_variable_moves(text):
    node, checked = node_in(read(text), "x"), 0
    for low, high in [(2, 3), (Fraction(33, 8), Fraction(17, 4)), (5, None)]:
        points = [Fraction(low), *(low + ((high or 99) - low) * Fraction(k, 3) for k in (1, 2, 3))]
        x = Interval.between(exact(Fraction(low)), exact(Fraction(high)) if high else INFINITY)
        with suppress(*NO_ENCLOSURE):
            jet = Slopes({}, x, False).jet(node)
            check_jet(jet, {at: MOVING[text](number(at)) for at in points}, low)
            checked += 1
    with suppress(*NO_ENCLOSURE):
        tail = Tail({}, arb(400), False)
        growth = tail.growth(node)
        for t in map(mpf, (400, 400.5, 1234, 10**7)):
            check_growth(tail, growth, t, MOVING[text](t), t)
        checked += 1
    assert checked == 4 or (checked >= 2 and text.startswith("sup"))


def test_a_range_whose_ends_lie_on_both_sides_of_zero_holds_zero():
    x = Interval.between(exact(Fraction(1, 4)), exact(Fraction(3, 4)))
    jet = Slopes({}, x, False).jet(node_in(read("sum(abs(i), i, -x, x)"), "x"))
    assert holds(jet.value, mpf(0))
    assert not jet.value.nonzero
