"""Enclosures on a tail t >= T that keep track of how fast each part grows.

Plain intervals give n/(n + 87) the range [0, inf) on any tail. Here it is t^0 times an interval
just under 1, because the powers of t are carried along exactly and cancel.
"""

from functools import reduce
from typing import NamedTuple

from flint import arb, fmpq

from boundcalc._numeric import point, ranges
from boundcalc._numeric.interval import INFINITY, ONE, ZERO, Interval
from boundcalc._numeric.node import Env, Node
from boundcalc._numeric.slopes import Slopes

_Powers = tuple[fmpq, ...]
_FLAT: _Powers = (fmpq(0),) * 3
_SCALES: list[_Powers] = [tuple(fmpq(int(i == j)) for j in range(3)) for i in range(3)]
_POSITIVE = Interval(arb(0), INFINITY, True)
_UNIT = Interval(arb(0), arb(1))

LEAST_START = 16
"""From here on t, log t and log log t all exceed 1."""


class Growth(NamedTuple):
    """c t^p (log t)^q (log log t)^r exp(s): c lies in `factor`, and s is a `Growth` or absent."""

    factor: Interval
    powers: _Powers = _FLAT
    exponent: "Growth | None" = None


class Tail:
    """Growths of nodes from `node_in`, where x is t, or 1/t when `towards_zero`."""

    def __init__(self, env: Env, start: arb, is_whole: bool, towards_zero: bool = False) -> None:
        self._env = env
        self._x = Growth(ONE, _scaled(_SCALES[0], fmpq(-1 if towards_zero else 1)))
        t = Interval(start, INFINITY)
        self._scales = [t, t.log(), t.log().log()]
        first = Interval(start, start)
        self._starts = [first, first.log(), first.log().log()]
        self._facts = Slopes(env, t, is_whole)

    def growth(self, node: Node) -> Growth:
        """Raises `Unsure` or `Nowhere` if the node may be undefined on the tail."""
        op = node.op
        if op == "fixed":
            return Growth(Interval.around(point.value(node, self._env)))
        if op == "name":
            return self._x
        parts = [self.growth(argument) for argument in node.args]
        if op in ("add", "mul"):
            return reduce(self.add if op == "add" else self.multiply, parts)
        if op == "pow":
            return self._power(parts[0], parts[1], self._facts.rational(node.args[1]))
        if op in ("log", "exp"):
            return self._log(parts[0]) if op == "log" else self._exp(parts[0])
        if op == "abs":
            return parts[0]._replace(factor=abs(parts[0].factor))
        whole = [self._facts.takes_whole_values(argument) for argument in node.args]
        plain, _ = ranges.image(op, [self.range(part) for part in parts], whole)
        return self._sharper(op, parts) or Growth(plain)

    def range(self, growth: Growth) -> Interval:
        if growth.exponent is None:
            return growth.factor * self._monomial(growth.powers)
        return growth.factor * self.range(self._log(growth._replace(factor=ONE))).exp()

    def add(self, a: Growth, b: Growth) -> Growth:
        if a.factor.is_zero or b.factor.is_zero:
            return b if a.factor.is_zero else a
        if a.powers < b.powers:
            a, b = b, a
        share = self._relative(b, a)
        if not share.is_bounded and (a.exponent or b.exponent):
            a, b = b, a
            share = self._relative(b, a)
        return a._replace(factor=a.factor + share)

    def multiply(self, a: Growth, b: Growth) -> Growth:
        powers = tuple(p + q for p, q in zip(a.powers, b.powers, strict=True))
        both = a.exponent and b.exponent and self.add(a.exponent, b.exponent)
        return Growth(a.factor * b.factor, powers, both or a.exponent or b.exponent)

    def _relative(self, part: Growth, leader: Growth) -> Interval:
        """The range of `part`, in units of the leader without its factor."""
        unit = self._power(leader._replace(factor=ONE), Growth(-ONE), fmpq(-1))
        return self.range(self.multiply(part, unit))

    def _monomial(self, powers: _Powers) -> Interval:
        if powers == _FLAT:
            return ONE
        if powers > _FLAT:
            return self._monomial(_scaled(powers, fmpq(-1))).inverse()
        # It tends to 0, and is largest at the start if its elasticity is never positive. The
        # elasticity is taken in the first scale that is present.
        first = next(index for index, power in enumerate(powers) if power)
        elasticity, weight = Interval.around(powers[first]), ONE
        for power, scale in zip(powers[first + 1 :], self._scales[first + 1 :], strict=True):
            weight *= scale.inverse()
            elasticity += Interval.around(power) * weight
        if elasticity.hi > 0:
            return _POSITIVE
        at_start = (end.power(power) for end, power in zip(self._starts, powers, strict=True))
        return Interval(arb(0), reduce(Interval.__mul__, at_start).hi, True)

    def _power(self, base: Growth, exponent: Growth, exact: fmpq | None) -> Growth:
        if exact is not None:
            factor = ranges.power(base.factor, exponent.factor, exact)
            inner = base.exponent and self.multiply(base.exponent, exponent)
            return Growth(factor, _scaled(base.powers, exact), inner)
        if not base.factor.is_positive:
            raise ranges.Unsure
        return self._exp(self.multiply(exponent, self._log(base)))

    def _log(self, argument: Growth) -> Growth:
        ranges.require_positive(argument.factor)
        p, q, r = map(Interval.around, argument.powers)
        rest = Growth(argument.factor.log() + r * self._scales[2].log())
        terms = [Growth(p, _SCALES[1]), Growth(q, _SCALES[2]), rest]
        return reduce(self.add, terms, argument.exponent or Growth(ZERO))

    def _exp(self, argument: Growth) -> Growth:
        size = self.range(argument)
        return Growth(size.exp()) if size.is_bounded else Growth(ONE, _FLAT, argument)

    def _sharper(self, op: str, parts: list[Growth]) -> Growth | None:
        """Growth rates for the functions whose plain range would lose them."""
        first = parts[0]
        size = self.range(first)
        if op in ("min", "max"):
            return self._extreme(op, parts)
        if op == "binomial_cdf":
            return self._binomial_tail(*parts)
        if size.is_bounded:
            return None
        if op in ("floor", "ceil"):
            return self.add(first, Growth(_UNIT if op == "ceil" else -_UNIT))
        if size.lo < 1:
            return None
        if op in ("cosh", "sinh"):
            # Both lie between 0.43 and 0.57 times exp(u) once u >= 1.
            return Growth(_hundredths(43, 57), _FLAT, first)
        if op == "erfc":
            # u exp(u^2) erfc(u) rises from 0.427 at u = 1 to 1/sqrt(pi).
            decay = Growth(_hundredths(42, 57), _FLAT, _negated(self.multiply(first, first)))
            return self.multiply(decay, self._power(first, Growth(-ONE), fmpq(-1)))
        if op == "factorial":
            # Stirling: log u! = (u + 1/2) log u - u + c, with c in [0.91, 1.01] once u >= 1.
            leading = self.multiply(self.add(first, Growth(_hundredths(50, 50))), self._log(first))
            return self._exp(
                reduce(self.add, [leading, _negated(first), Growth(_hundredths(91, 101))])
            )
        if op == "binomial" and (k := self.range(parts[1])).is_bounded and size.lo > k.hi:
            # n!/(n - k)! is (n + s)^k for some s in [-k, 1], as log(x - 1) < digamma(x) < log x.
            shifted = self.add(first, Growth(Interval((-k).lo, arb(1))))
            exact = ranges.as_rational(k)
            divisor = ranges.image("factorial", [k], [False])[0].inverse()
            return self.multiply(self._power(shifted, parts[1], exact), Growth(divisor))
        if op == "binomial_sum" and (k := self.range(parts[1])).is_bounded and size.lo > k.hi:
            # With j = floor(k), it lies between (n/j)^j and 2 n^j.
            j = k.rising(arb.floor)
            if (exact := ranges.as_rational(j)) is not None:
                spread = Interval((ONE + j).power(-exact).lo, arb(2), True)
                return self.multiply(self._power(first, Growth(j), exact), Growth(spread))
        return None

    def _binomial_tail(self, most: Growth, total: Growth, bias: Growth) -> Growth | None:
        """By Hoeffding's inequality, where the share most/total keeps away from the bias."""
        if not total.factor.is_positive:
            return None
        share = self.multiply(most, self._power(total, Growth(-ONE), fmpq(-1)))
        gap = self.range(share) - self.range(bias)
        if not (gap.lo > 0 or gap.hi < 0):
            return None
        decay = (-self.range(total) * gap.power(fmpq(2)) * (ONE + ONE)).exp()
        tail = Interval(arb(0), decay.hi)
        return Growth(tail if gap.hi < 0 else ONE - tail)

    def _extreme(self, op: str, parts: list[Growth]) -> Growth | None:
        for best in parts:
            gaps = [self.add(best, _negated(part)).factor for part in parts if part is not best]
            if all(gap.lo >= 0 if op == "max" else gap.hi <= 0 for gap in gaps):
                return best
        leader = max(parts, key=lambda part: part.powers)
        shares = [self._relative(part, leader) for part in parts]
        return leader._replace(factor=ranges.image(op, shares, [])[0])


def _scaled(powers: _Powers, by: fmpq) -> _Powers:
    return tuple(power * by for power in powers)


def _negated(growth: Growth) -> Growth:
    return growth._replace(factor=-growth.factor)


def _hundredths(lo: int, hi: int) -> Interval:
    return Interval.between(fmpq(lo, 100), fmpq(hi, 100))
