"""Subdivision in one variable with Taylor polynomials, for sides that agree to many digits."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from operator import add

from flint import arb, arb_series, ctx, fmpq

from boundcalc._kernel.atoms import BUILT_IN, Fact, record_of
from boundcalc._kernel.balls import Point
from boundcalc._kernel.boxes import Box, Subdivide, holds_on, is_smooth
from boundcalc._kernel.context import Context
from boundcalc._kernel.rules import insist
from boundcalc._kernel.terms import Base, Factors, Poly, Term, Unworkable

MAX_DEGREE = 40


@dataclass(frozen=True)
class Taylor(Subdivide):
    """On each box, f is its Taylor polynomial of degree below `order`, and Lagrange's remainder."""

    def holds(self, box: Box, known: Context, fact: Fact) -> bool:
        insist(0 < self.order <= MAX_DEGREE and len(box) == 1)
        ((name, side),) = box.items()
        if side.low is not None and side.high is not None:
            ball = arb(side.low).union(side.high)
            over = Point({name: ball})
            if is_smooth(fact.term, over) and _least(fact.term, ball, self.order) > 0:
                return True
        return holds_on(box, known, fact, 0)


def _least(term: Term, ball: arb, length: int) -> arb:
    try:
        with _series_of_length(length + 1):
            near, over = (_Series(x)(term) for x in (ball.mid(), ball))
    except (ValueError, ZeroDivisionError, Unworkable):
        return arb.nan()
    if min(near.prec, over.prec) <= length:
        return arb.nan()
    coefficients = [*(near[k] for k in range(1, length)), over[length]]
    return near[0] - sum(abs(c) * ball.rad() ** k for k, c in enumerate(coefficients, 1))


@contextmanager
def _series_of_length(length: int) -> Iterator[None]:
    before, ctx.cap = ctx.cap, length
    try:
        yield
    finally:
        ctx.cap = before


def _power(series: arb_series, count: int) -> arb_series:
    half = series if count < 2 else _power(series * series, count // 2)
    return half * series if count > 1 and count % 2 else half


class _Series:
    """The Taylor series of smooth terms in their one variable, about any point of a ball."""

    def __init__(self, centre: arb) -> None:
        self._centre = centre
        self._known: dict[Base, arb_series] = {}

    def __call__(self, term: Term) -> arb_series:
        return self._product(term.coefficient, term.factors)

    def _product(self, coefficient: fmpq | int, factors: Factors) -> arb_series:
        value = arb_series([arb(coefficient)])
        for base, exponent in factors:
            if base not in self._known:
                self._known[base] = self._base(base)
            factor = self._known[base]
            if exponent.denominator > 1:
                factor = (factor.log() * arb(fmpq(exponent.numerator, exponent.denominator))).exp()
            else:
                factor = _power(factor if exponent > 0 else factor.inv(), abs(int(exponent)))
            value *= factor
        return value

    def _base(self, base: Base) -> arb_series:
        if not base.variables:
            return arb_series([Point({})(base.term)])
        if isinstance(base, Poly):
            return reduce(add, (self._product(c, monomial) for monomial, c in base.monomials))
        if base.kind == "var":
            return arb_series([self._centre, 1])
        args = [self(arg) for arg in base.args]
        if base.kind in ("abs", "log"):
            insist(args[0][0] > 0 or args[0][0] < 0)
            size = args[0] if args[0][0] > 0 else -args[0]
            return size if base.kind == "abs" else size.log()
        if base.kind == "exp":
            return args[0].exp()
        series = None if base.kind in BUILT_IN else record_of(base.kind, base.label).series
        if series is None:
            raise Unworkable(f"the prover has no series for {base.kind}")
        return series(*args)
