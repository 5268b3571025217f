"""The value of a term in Arb's ball arithmetic; not finite where it may have none."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TypeAlias

from flint import arb, fmpq

from boundcalc._formula.functions import Function
from boundcalc._kernel.atoms import Fact, conditions, record_of
from boundcalc._kernel.terms import Atom, Base, Exponent, Factors, Term, variable
from boundcalc.errors import LimitError

Ball: TypeAlias = arb

BITS = 160
NO_VALUE = arb.nan()
_ZERO, _ONE = arb(0), arb(1)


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


def ball_of(record: Function, args: Sequence[Ball]) -> Ball:
    """A function of the table, if the balls lie in its domain."""
    if inside := _domain(record):
        at = Point({p.name: arg for p, arg in zip(record.parameters, args, strict=True)})
        if not all(at(fact.term) > 0 if fact.strict else at(fact.term) >= 0 for fact in inside):
            return NO_VALUE
    try:
        return arb(record.ball(*args)) if record.ball else NO_VALUE
    except LimitError:
        return NO_VALUE


@cache
def _domain(record: Function) -> list[Fact]:
    return conditions(record, record.domain, [variable(p.name) for p in record.parameters])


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
    falling = (n + 1).lgamma() - (k + 1).lgamma()
    if not n - k > -1:
        return falling.exp() * (n - k + 1).rgamma()
    return (falling - (n - k + 1).lgamma()).exp()


_BUILT_IN: dict[str, Callable[..., Ball]] = {
    "pi": arb.pi,
    "log": lambda x: abs(x).log(),
    "exp": arb.exp,
    "abs": abs,
    "floor": arb.floor,
    "max": arb.max,
    "pow": _pow,
    "binomial": _binomial,
}


class Point:
    """Values for the variables, each an exact number or a ball. It remembers what it computes."""

    def __init__(self, values: Mapping[str, Ball | fmpq]) -> None:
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
                first = self._base(base) if exponent == 1 else self._product(_ONE, ((base, 1),))
                power = known[factor] = first if exponent == 1 else ball_power(first, exponent)
            value = power * value
        return value

    def _base(self, base: Base) -> Ball:
        if not isinstance(base, Atom):
            return sum((self._product(arb(c), monomial) for monomial, c in base.monomials), _ZERO)
        if base.kind == "var":
            return arb(self.values[str(base.label)])
        args = [self(arg) for arg in base.args]
        if not all(arg.is_finite() for arg in args):
            return NO_VALUE
        if base.kind in _BUILT_IN:
            return _BUILT_IN[base.kind](*args)
        return ball_of(record_of(base.kind, base.label), args)
