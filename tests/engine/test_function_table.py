"""Every field of every record, against mpmath. A new function is tested by being listed."""

import dataclasses
import math
import random
from fractions import Fraction
from itertools import combinations

import by_mpmath as by
import pytest
from flint import arb, arb_series, fmpq
from mpmath import mp

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS, Function
from boundcalc._formula.latex import to_latex
from boundcalc._formula.reading import read, to_sympy
from boundcalc._formula.text import to_text
from boundcalc._kernel.atoms import Translator
from boundcalc._kernel.balls import Point
from boundcalc._numeric import evaluate
from boundcalc._numeric.precision import precision
from boundcalc._numeric.sweep import approximate
from boundcalc.errors import FormulaError, UndefinedError

NUMBERS = [
    *(Fraction(n) for n in (-7, -2, -1, 0, 1, 2, 3, 4, 5, 9, 20)),
    *(
        Fraction(n, 64)
        for n in (-300, -90, -48, -20, -9, -3, 1, 5, 16, 29, 31, 32, 45, 60, 93, 95, 170)
    ),
]


class Sample:
    """A function's points inside and outside its domain, as mpmath sees it."""

    def __init__(self, record):
        self.record, self.true = record, by.function(record.name)
        self.names = [parameter.name for parameter in record.parameters]
        self.inside, self.outside = {}, []
        rng = random.Random(record.name)
        tries = [tuple(rng.choices(NUMBERS, k=len(self.names))) for _ in range(1500)]
        for point in dict.fromkeys(tries):
            try:
                if len(self.inside) < 60:
                    self.inside[point] = self.at(point)
            except by.NoValue:
                self.outside.append(point)
            except OverflowError:
                pass

    def at(self, point):
        return self.true(*map(by.number, point))

    def fact(self, formula, point, **more):
        return by.value(formula, dict(zip(self.names, map(by.number, point), strict=True)) | more)

    def where(self, conditions):
        return [p for p in self.inside if self.meets(conditions, p)]

    def meets(self, conditions, point):
        return all(self.fact(condition, point) for condition in conditions)

    def call(self, point):
        return self.record(*map(tree.Number, point))


def close(a, b, tolerance=1e-18):
    return abs(a - b) <= tolerance * abs(b) + by.SLACK


def check_domain(f):
    assert f.where(f.record.domain) == list(f.inside)
    for point in f.outside[:30]:
        assert not f.meets(f.record.domain, point)
        with pytest.raises(UndefinedError):
            evaluate(f.call(point))


def check_definition(f):
    assert all(close(f.fact(f.record.definition, p), true) for p, true in f.inside.items())


def check_ball(f):
    for point, true in f.inside.items():
        with precision(96):
            ball = arb(f.record.ball(*(fmpq(x.numerator, x.denominator) for x in point)))
            assert by.within(by.end(ball.lower()), true, by.end(ball.upper())), point
        assert ball.rad() <= 1e-22 * abs(ball.mid()), point


def smooth_points(f):
    step = Fraction(1, 1000)
    inner = [p for p in f.inside if all(x.denominator > 1 for x in p)]
    return [
        p for p in inner if all(f.meets(f.record.domain, [x + d for x in p]) for d in (step, -step))
    ][:4]


def partial(f, point, position):
    orders = [int(i == position) for i in range(len(point))]
    return mp.diff(f.true, list(map(by.number, point)), orders, h=mp.mpf(10) ** -15)


def check_series(f):
    assert smooth_points(f)
    for point in smooth_points(f):
        with precision(96):
            lines = [arb_series([fmpq(x.numerator, x.denominator), 1], prec=2) for x in point]
            series = f.record.series(*lines)
        assert close(by.end(series[0].mid()), f.inside[point])
        assert close(by.end(series[1].mid()), sum(partial(f, point, i) for i in range(len(point))))


def check_derivatives(f):
    assert smooth_points(f)
    for point in smooth_points(f):
        for position, derivative in enumerate(f.record.derivatives):
            assert close(f.fact(derivative, point), partial(f, point, position)), point


def check_floats(f):
    for point in [*f.inside, *f.outside[:30]]:
        given = dict(zip(f.names, map(float, point), strict=True))
        found = float(approximate(f.record(*f.record.parameters), given))
        assert close(found, f.inside[point], 1e-11) if point in f.inside else math.isnan(found)


def check_trends(f):
    for way, parameter, when, strict in f.record.trends:
        position, tried = f.record.parameters.index(parameter), 0
        for point in f.where(when)[:20]:
            for step in (Fraction(1, 128), Fraction(1)):
                path = [list(point) for _ in range(4)]
                for share, stop in enumerate(path, start=1):
                    stop[position] += step * share / 4
                is_whole = any(tree.whole(parameter) == c for c in (*when, *f.record.domain))
                if all(f.meets((*when, *f.record.domain), stop) for stop in path[3 * is_whole :]):
                    if f.record.name == "tan" and step == 1:
                        continue  # four stops can step over a pole
                    gain, tried = way * (f.at(path[-1]) - f.inside[point]), tried + 1
                    assert gain > 0 if strict and gain else gain >= -by.SLACK, (point, parameter)
                    assert gain or not strict or abs(f.inside[point]) in (1, 2)  # lost in rounding
        assert tried


def check_values(f):
    for least, most, is_open, when in f.record.values:
        assert f.where(when)
        for point in f.where(when):
            low, high = (f.fact(e, point) if e else s * mp.inf for e, s in ((least, -1), (most, 1)))
            assert by.within(low, f.inside[point], high), point
            assert not is_open or f.inside[point] not in (low, high) or max(map(abs, point)) > 8


def check_convex(f):
    for a, b in list(combinations(f.inside, 2))[::7]:
        middle = [(x + y) / 2 for x, y in zip(a, b, strict=True)]
        assert 2 * f.at(middle) <= f.inside[a] + f.inside[b] + by.SLACK


def check_identities(f):
    for equal, when in f.record.identities:
        if f.where(when):
            assert all(close(f.fact(equal, p), f.inside[p]) for p in f.where(when))
        else:  # it speaks of one irrational point
            x = by.value(when[0].rhs, {})
            at = {"u": x + by.SLACK}
            assert close(by.value(equal, at), f.true(at["u"]), 1e-15)


def check_estimates(f):
    for form, low, high, when in f.record.estimates:
        assert f.where(when)
        for point in f.where(when):
            ends = sorted(f.fact(form, point, c=f.fact(end, point)) for end in (low, high))
            assert ends[0] - by.SLACK <= f.inside[point] <= ends[1] + by.SLACK, point


def check_elasticity(f):
    least, most, _, when = f.record.elasticity
    assert f.where(when)
    for first, *rest in f.where(when):
        point = (first, *rest)
        for other in (first - 1, first + 1):
            rate = mp.log(f.at((other, *rest)) / f.inside[point]) / mp.log(by.number(other / first))
            assert f.fact(least, point) - by.SLACK <= rate <= f.fact(most, point) + by.SLACK, point


def check_inverse(f):
    tried = 0
    for point, true in f.inside.items():
        try:
            undone = f.fact(f.record.inverse, point, u=true)
        except (by.NoValue, OverflowError):
            continue
        tried += 1
        assert close(undone, by.number(point[-1]), 1e-12) or abs(point[-1]) > 5
    assert tried > 2


def check_unfolded(f):
    for point, true in f.inside.items():
        at = dict(zip(f.names, map(tree.Number, point), strict=True))
        with precision(200):
            term = Translator({}).term(tree.substitute(f.record.unfolded, at))
            assert close(by.end(Point({})(term).mid()), true)


def check_reflection(f):
    for (x,) in f.inside:
        assert close(f.fact(f.record.reflection, [x]), f.at([-x]))


def check_at_infinity(f):
    for length in (1, 3):
        factor, series, power = f.record.at_infinity(length)
        for x in (10, 30):
            error = f.at([x]) / f.fact(factor, [x]) - f.fact(series, [x])
            assert abs(error) * x**power < 3


def check_as_sum(f):
    body, _, high = f.record.as_sum.args
    for point, true in f.inside.items():
        indices = range(int(f.fact(high, point)) + 1)
        assert close(sum(f.fact(body, point, i=mp.mpf(i)) for i in indices), true)


def check_turn(f):
    step, turned = f.record.turn
    for point, true in f.inside.items():
        x, size = by.number(point[0]), by.value(step, {})
        assert close(f.fact(turned, point), f.true(x + size))
        assert close(f.true(x + 4 * size), true)


def check_whole(f):
    assert all(true == mp.floor(true) for true in f.inside.values())


def check_steps(f):
    for point, true in f.inside.items():
        pairs = zip(f.record.parameters, point, strict=True)
        assert f.at([math.floor(x) if p in f.record.steps else x for p, x in pairs]) == true


def check_variadic(f):
    assert evaluate(f.call([3, 1, 2])) == evaluate(f.call([2, 3, 1])) == f.at([1, 2, 3])


def check_sympy(f):
    for point, true in list(f.inside.items())[:5]:
        assert close(mp.mpf(str(to_sympy(f.call(point)).doit().evalf(30))), true)


def check_name(f):
    call = f.record(*map(tree.Variable, "xyz"[: len(f.names)]))
    assert read(to_text(call)) == read(to_sympy(call)) == call


def check_latex(f):
    latex = to_latex(f.record(*map(tree.Variable, "xyz"[: len(f.names)])))
    assert "#" not in latex
    assert all(letter in latex for letter in "xyz"[: len(f.names)])


check_parameters = check_variant_of = check_name


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_field_is_true(name):
    record = FUNCTIONS[name]
    with mp.workdps(by.DIGITS):
        sample = Sample(record)
        for field in dataclasses.fields(Function):
            if field.name == "domain" or getattr(record, field.name):
                globals()[f"check_{field.name}"](sample)


def test_a_record_without_a_field_is_refused(monkeypatch):
    monkeypatch.setitem(FUNCTIONS, "bare", Function(name="bare", domain=()))
    with pytest.raises(FormulaError, match="cannot be evaluated"):
        evaluate(tree.call("bare", 1))
