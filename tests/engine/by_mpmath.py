"""Formulas by mpmath, which shares no code with Arb, and random ones to try."""

import math
import operator
import random
from fractions import Fraction

import mpmath
from mpmath import mp, mpf

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS

DIGITS = 60
SLACK = mpf(10) ** -40


class NoValue(Exception):
    pass


def need(is_met):
    if not is_met:
        raise NoValue


def real(function):
    def checked(*arguments):
        try:
            result = function(*arguments)
        except (ZeroDivisionError, ValueError):
            raise NoValue from None
        need(mpmath.im(result) == 0 and mpmath.isfinite(result))
        return mpmath.re(result)

    return checked


def kl(p, q):
    need(0 <= p <= 1 and 0 < q < 1)
    return sum(a * mp.log(a / b) for a, b in ((p, q), (1 - p, 1 - q)) if a)


def kl_inv(q, budget):
    need(0 <= q <= 1 and budget >= 0)
    if q == 1 or budget == 0:
        return q
    if budget / (1 - q) > 60:
        raise OverflowError
    low, high = q, mpf(1)
    for _ in range(mp.prec - 8):
        middle = (low + high) / 2
        low, high = (middle, high) if kl(q, middle) <= budget else (low, middle)
    return low


def cube_patterns(u):
    """OEIS A000609, and then Cover's count on all the vertices."""
    if u < 0:
        raise NoValue
    if u > 100:
        raise OverflowError
    known = (2, 4, 14, 104, 1882, 94572, 15028134, 8378070864)
    p = int(u)
    return mpf(known[p] if p < 8 else 2 * sum(math.comb(2**p - 1, i) for i in range(p + 1)))


def counts(n, k):
    need(n >= 0 and n == int(n) and k >= 0)
    if min(n, k) > 300:
        raise OverflowError
    return range(int(min(n, k)) + 1)


def binomial_cdf(k, n, p):
    need(0 <= p <= 1)
    return sum(math.comb(int(n), i) * p**i * (1 - p) ** (n - i) for i in counts(n, k))


def normal_quantile(p):
    need(0 < p < 1)
    if min(p, 1 - p) < 1e-15:
        raise OverflowError
    return mp.sqrt(2) * mp.erfinv(2 * p - 1)


OWN = {
    "abs": abs,
    "min": min,
    "max": max,
    "factorial": lambda x: need(x >= 0) or mp.factorial(x),
    "gamma_fn": lambda x: need(x > 0) or mp.gamma(x),
    "binomial": lambda n, k: need(n >= 0 and k >= 0) or mp.binomial(n, k),
    "cube_patterns": cube_patterns,
    "binomial_sum": lambda n, k: mpf(sum(math.comb(int(n), i) for i in counts(n, k))),
    "binomial_cdf": binomial_cdf,
    "lambertw_lower": lambda x: mp.lambertw(x, -1),
    "kl": kl,
    "kl_inv": kl_inv,
    "Phi": mp.ncdf,
    "Phi_inv": normal_quantile,
}
RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def function(name):
    return real(OWN.get(name) or getattr(mp, name))


def number(exact):
    return mpf(int(exact.numerator)) / int(exact.denominator)


def end(ball):
    """An exact Arb number."""
    return mpf(tuple(map(int, ball.man_exp()))) if ball.is_finite() else mpf(float(ball))


def value(formula, at):
    """Raises `NoValue`, or `OverflowError` where mpmath would be slow or inexact."""
    if isinstance(formula, tree.Number):
        return number(formula.value)
    if isinstance(formula, tree.Variable):
        return at[formula.name]
    if isinstance(formula, tree.Constant):
        return +getattr(mp, formula.op)
    parts = [value(part, at) for part in formula.args]
    if formula.op in ("add", "mul"):
        return (mp.fsum if formula.op == "add" else mp.fprod)(parts)
    if formula.op in RELATIONS:
        return RELATIONS[formula.op](*parts)
    if formula.op != "log" and abs(parts[-1]) > 1e15:
        raise OverflowError
    return real(mp.power)(*parts) if formula.op == "pow" else function(formula.op)(*parts)


def within(low, true, high):
    slack = SLACK * (1 + abs(true))
    return low - slack <= true <= high + slack


def random_number(rng):
    top = rng.choice([rng.randint(-3, 9), rng.randint(0, 2), rng.randint(-40, 90)])
    return Fraction(top, rng.choice([1, 1, 1, 2, 8, 64]))


def random_formula(rng: random.Random, depth, names=None):
    """In x, with every function of the table unless `names` are given."""
    x = tree.Variable("x")
    if depth == 0:
        return rng.choice([x, x, x, 1 / x, tree.Number(random_number(rng))])

    def part():
        return random_formula(rng, rng.randrange(depth), names)

    kind = rng.random()
    if kind < 0.4:
        return rng.choice([tree.add, tree.sub, tree.mul, tree.div])(part(), part())
    if kind < 0.52:
        return tree.power(part(), rng.choice([2, 3, -1, -2, tree.HALF, Fraction(-1, 3), x]))
    if kind < 0.64:
        return rng.choice([tree.log, tree.exp])(part())
    name = rng.choice(names or sorted(FUNCTIONS))
    return tree.call(name, *(part() for _ in FUNCTIONS[name].parameters))
