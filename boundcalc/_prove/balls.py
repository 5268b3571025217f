"""Trusted. The value of a term in Arb's ball arithmetic; not finite where it may have none."""

import math
from collections.abc import Mapping
from typing import Any

from flint import arb, fmpq

from boundcalc._prove.terms import Atom, Base, Exponent, Factors, Term

Ball = Any  # flint's arb

BITS = 160
NO_VALUE = arb.nan()
_ERFC_TAIL = 1000


def ball_power(value: Ball, exponent: Exponent) -> Ball:
    """A power. With a fractional exponent, the true value is known not to be negative."""
    if exponent.denominator == 1:
        if exponent > 0 and value.is_finite() and value.contains(0):
            top = value.abs_upper() ** int(exponent)
            return top.union(-top if exponent % 2 else 0)
        return value ** int(exponent)
    power = fmpq(exponent.numerator, exponent.denominator)
    if value > 0:
        return value.sqrt() ** exponent.numerator if exponent.denominator == 2 else value**power
    if exponent < 0 or not value.is_finite():
        return NO_VALUE
    return value if value.is_zero() else (value.abs_upper() ** power).union(0)


def ball_erfc(x: Ball) -> Ball:
    if x < -_ERFC_TAIL:
        return 2 - ball_erfc(-x)
    if not x > _ERFC_TAIL:
        return x.erfc()
    # The asymptotic series alternates around the value, so its next term bounds the error.
    total, step = arb(0), arb(1)
    for k in range(12):
        total += step
        step *= -(2 * k + 1) / (2 * x * x)
    return total.union(total + step) * (-x * x).exp() / (x * arb.const_sqrt_pi())


def ball_gamma(z: Ball, order: int) -> Ball:
    if not z > -1:
        return NO_VALUE
    if order < 2:
        return (z + 1).digamma() if order else (z + 1).lgamma()
    return (-1) ** order * math.factorial(order - 1) * arb(order).zeta(z + 1)


def _pow(a: Ball, b: Ball) -> Ball:
    if a > 0 or (a < 0 and b.is_integer()):
        return a**b
    if a.is_zero() and (b > 0 or b.is_zero()):
        return arb(int(b.is_zero()))
    return NO_VALUE


def _binomial(n: Ball, k: Ball) -> Ball:
    if n >= 0 and k > n and n.is_integer() and k.is_integer():
        return arb(0)
    if not (n >= 0 and k >= 0):
        return NO_VALUE
    if not n - k > -1:
        return (ball_gamma(n, 0) - ball_gamma(k, 0)).exp() * (n - k + 1).rgamma()
    return (ball_gamma(n, 0) - ball_gamma(k, 0) - ball_gamma(n - k, 0)).exp()


_FUNCTIONS = {
    "pi": arb.pi,
    "log": lambda x: abs(x).log(),
    "exp": arb.exp,
    "abs": abs,
    "erfc": ball_erfc,
    "floor": arb.floor,
    "max": arb.max,
    "pow": _pow,
    "binomial": _binomial,
}


class Point:
    """Values for the variables, each an exact number or a ball. It remembers what it computes."""

    def __init__(self, values: Mapping[str, Ball]) -> None:
        self.values = values
        self._known: dict[tuple[Base, Exponent], Ball] = {}

    def __call__(self, term: Term) -> Ball:
        return self._product(arb(term.coefficient), term.factors)

    def _product(self, value: Ball, factors: Factors) -> Ball:
        known = self._known
        for factor in factors:
            power = known.get(factor)
            if power is None:
                base, exponent = factor
                first = self._base(base) if exponent == 1 else self._product(1, ((base, 1),))
                power = known[factor] = first if exponent == 1 else ball_power(first, exponent)
            value = power * value
        return value

    def _base(self, base: Base) -> Ball:
        if not isinstance(base, Atom):
            return sum(self._product(c, monomial) for monomial, c in base.monomials)
        if base.kind == "var":
            return arb(self.values[str(base.label)])
        args = [self(arg) for arg in base.args]
        if not all(arg.is_finite() for arg in args):
            return NO_VALUE
        if base.kind == "gamma":
            return ball_gamma(args[0], int(base.label))
        return _FUNCTIONS[base.kind](*args)
