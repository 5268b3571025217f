"""Enclosures on a tail t >= T that keep track of how fast each part grows.

Plain intervals give n/(n + 87) the range [0, inf) on any tail. Here it is t^0 times an interval
just under 1, because the powers of t are carried along exactly and cancel.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from typing import ClassVar, NamedTuple

from flint import arb, fmpq

from boundcalc._formula.functions import FUNCTIONS
from boundcalc._formula.functions.record import Estimate, c
from boundcalc._formula.tree import Call, Formula, Relation, Variable, substitute
from boundcalc._numeric import point, ranges
from boundcalc._numeric.interval import EVERYTHING, INFINITY, ONE, ZERO, Interval
from boundcalc._numeric.node import Env, Moving, difference, fact_for
from boundcalc._numeric.slopes import NO_ENCLOSURE, Slopes

_Powers = tuple[fmpq, ...]
_FLAT: _Powers = (fmpq(0),) * 3
_SCALES: list[_Powers] = [tuple(fmpq(int(i == j)) for j in range(3)) for i in range(3)]
_POSITIVE = Interval(arb(0), INFINITY, True)

LEAST_START = 16
"""From here on t, log t and log log t all exceed 1."""


class Growth(NamedTuple):
    """c t^p (log t)^q (log log t)^r exp(s): c lies in `factor`, and s is a `Growth` or absent."""

    factor: Interval
    powers: _Powers = _FLAT
    exponent: "Growth | None" = None


class Tail:
    """Growths of nodes from `node_in`, where x is t, or 1/t when `towards_zero`."""

    of_binder: ClassVar[Callable[["Tail", Moving], Growth]]
    """Set by the `binders` package."""

    def __init__(self, env: Env, start: arb, is_whole: bool, towards_zero: bool = False) -> None:
        self._env = env
        self.start, self.towards_zero = start, towards_zero
        self._x = Growth(ONE, _scaled(_SCALES[0], fmpq(-1 if towards_zero else 1)))
        t = Interval(start, INFINITY)
        self._scales = [t, t.log(), t.log().log()]
        first = Interval(start, start)
        self._starts = [first, first.log(), first.log().log()]
        self.slopes = Slopes(env, t.inverse() if towards_zero else t, is_whole)
        self._known: dict[Formula, Growth] = {}

    def growth(self, node: Formula) -> Growth:
        """Raises `Unsure` or `Nowhere` if the node may be undefined on the tail."""
        op = node.op
        if node in self._known:
            return self._known[node]
        if not node.names:
            return Growth(Interval.around(point.value(node, self._env)))
        if op == "name":
            return self._x
        if isinstance(node, Moving):
            return self.of_binder(node)
        if op not in ("add", "mul", "pow") and not isinstance(node, Call):
            raise ranges.Unsure
        parts = [self.growth(argument) for argument in node.args]
        if op in ("add", "mul"):
            return reduce(self.add if op == "add" else self.multiply, parts)
        if op == "pow":
            return self._power(parts[0], parts[1], self.slopes.rational(node.args[1]))
        if op in ("log", "exp"):
            return self._log(parts[0]) if op == "log" else self._exp(parts[0])
        if op == "abs":
            return parts[0]._replace(factor=abs(parts[0].factor))
        whole = [self.slopes.takes_whole_values(argument) for argument in node.args]
        sizes = [self.range(part) for part in parts]
        if op in ("min", "max"):
            return self._extreme(op, parts)
        # The record's formulas name each argument many times.
        self._known.update(zip(node.args, parts, strict=True))
        try:
            plain, _ = ranges.image(op, sizes, whole)
        except ranges.Unsure:
            if not self._meets(node, FUNCTIONS[op].domain):
                raise
            plain = EVERYTHING
        if all(size.is_bounded for size in [*sizes, plain]):
            return Growth(plain)
        for estimate in FUNCTIONS[op].estimates:
            with suppress(*NO_ENCLOSURE):
                return self._estimated(node, estimate)
        if not (plain.is_bounded and plain.inverse().is_bounded):
            for equal in self.equal_forms(node):
                with suppress(*NO_ENCLOSURE):
                    return self.growth(equal)
        return Growth(plain)

    def equal_forms(self, call: Formula) -> Iterator[Formula]:
        """What its record turns a call into on this tail, if it is defined there."""
        record = FUNCTIONS[call.op]
        if record.definition:
            yield fact_for(call, record.definition)
        for equal, conditions in record.identities:
            if self._meets(call, conditions):
                yield fact_for(call, equal)

    def _meets(self, call: Formula, conditions: Sequence[Relation]) -> bool:
        with suppress(*NO_ENCLOSURE):
            return all(
                ranges.meets(self.growth(fact_for(call, difference(each))).factor, each.op)
                for each in conditions
            )
        return False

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
        if self.elasticity(powers, first).hi > 0:
            return _POSITIVE
        at_start = (end.power(power) for end, power in zip(self._starts, powers, strict=True))
        return Interval(arb(0), reduce(Interval.__mul__, at_start).hi, True)

    def elasticity(self, powers: _Powers, first: int = 0) -> Interval:
        """That of a product of the scales' powers, against the scale at `first`."""
        total, weight = Interval.around(powers[first]), ONE
        for power, scale in zip(powers[first + 1 :], self._scales[first + 1 :], strict=True):
            weight *= scale.inverse()
            total += Interval.around(power) * weight
        return total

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

    def _estimated(self, call: Formula, estimate: Estimate) -> Growth:
        if not self._meets(call, estimate.when):
            raise ranges.Unsure
        low, high = (self.range(self.growth(fact_for(call, end))) for end in estimate[1:3])
        # No formula can hold this name, so it is told apart from the unknown.
        spread = Variable(f"#{len(self._known)}")
        self._known[spread] = Growth(Interval(low.lo, high.hi, low.is_positive))
        return self.growth(fact_for(call, substitute(estimate.form, {c.name: spread})))

    def _extreme(self, op: str, parts: list[Growth]) -> Growth:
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
