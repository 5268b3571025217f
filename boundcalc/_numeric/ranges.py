"""The range of a formula over intervals, and which way each function moves there."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from itertools import compress, product

from flint import arb, fmpq

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS, Function
from boundcalc._formula.tree import SIGNS_THAT_SATISFY, Formula, Relation
from boundcalc._numeric import point
from boundcalc._numeric.interval import (
    EVERYTHING,
    INFINITY,
    MINUS_INFINITY,
    NOT_NEGATIVE,
    ZERO,
    Interval,
    above,
    below,
)
from boundcalc._numeric.node import difference
from boundcalc.errors import LimitError

_ZERO, _ONE = arb(0), arb(1)
_LONGEST_END = arb(2) ** 4096

Directions = Sequence[int]
"""For each argument: 1 if the function never falls in it, -1 if it never rises, 0 if unknown."""


class Unsure(Exception):
    """The formula may be undefined somewhere on the interval."""


class Nowhere(Unsure):
    """The formula is undefined on all of the interval."""


def enclose(node: Formula, ranges: Mapping[str, Interval], where_defined: bool = False) -> Interval:
    """An interval that holds every value of the node, for real variables in `ranges`.

    With `where_defined`, points outside a function's domain are passed over.
    """
    if not node.names:
        return Interval.around(point.value(node, {}))
    if isinstance(node, tree.Variable):
        return ranges[node.name]
    if not isinstance(node, tree.Add | tree.Mul | tree.Power | tree.Call):
        raise Unsure
    parts = [enclose(argument, ranges, where_defined) for argument in node.args]
    if isinstance(node, tree.Call):
        whole = [takes_whole_values(argument) for argument in node.args]
        return image(node.op, parts, whole, where_defined)[0]
    if not isinstance(node, tree.Power):
        return reduce(Interval.__add__ if node.op == "add" else Interval.__mul__, parts)
    base, exponent = parts[0], node.exponent
    exact = fmpq(exponent.p, exponent.q) if isinstance(exponent, tree.Number) else None
    if where_defined and exact is not None and not base.is_zero:
        base = base.meet(NOT_NEGATIVE) if exact.q != 1 and base.hi >= _ZERO else base
        base = Interval(base.lo, base.hi, base.nonzero or (exact < 0 and not base.is_zero))
    return power(base, parts[1], exact)


def takes_whole_values(
    node: Formula, is_whole: Callable[[Formula], bool] = lambda part: False
) -> bool:
    """Whether its form shows it, given the variables and constants that `is_whole` accepts."""
    if node.op in ("add", "mul", "min", "max", "abs"):
        return all(takes_whole_values(argument, is_whole) for argument in node.args)
    if isinstance(node, tree.Number):
        return node.q == 1
    return (isinstance(node, tree.Call) and FUNCTIONS[node.op].whole) or is_whole(node)


def power(base: Interval, exponent: Interval, exact: fmpq | None) -> Interval:
    """base^exponent, where `exact` is the exponent if that is a rational constant."""
    if exact is not None:
        if exact.q != 1:
            require_not_negative(base)
        if exact < 0 and not base.nonzero:
            raise Nowhere if base.is_zero else Unsure
        return base.power(exact)
    if base.is_positive:
        return (exponent * base.log()).exp()
    if base.lo >= _ZERO and exponent.is_positive:
        return power(Interval(_ZERO, max(base.hi, _ONE), True), exponent, None).hull(ZERO)
    raise Unsure


def require_positive(argument: Interval) -> None:
    if not argument.is_positive:
        raise Nowhere if argument.hi <= _ZERO else Unsure


def require_not_negative(argument: Interval) -> None:
    if argument.lo < _ZERO:
        raise Nowhere if argument.is_negative else Unsure


def meets(gap: Interval, sign: str) -> bool | None:
    """Whether `gap` stands in that relation to 0 everywhere, or nowhere. None if it is open."""
    signs = ((-1, gap.lo < _ZERO), (0, not gap.nonzero), (1, gap.hi > _ZERO))
    outcomes = {each in SIGNS_THAT_SATISFY[sign] for each, is_possible in signs if is_possible}
    return outcomes.pop() if len(outcomes) == 1 else None


def as_rational(x: Interval) -> fmpq | None:
    """The one point of the interval, if it has only one and that is short enough to write out."""
    is_short = x.is_zero or 1 / _LONGEST_END < abs(x.lo) < _LONGEST_END
    return x.lo.fmpq() if x.lo == x.hi and is_short else None


def image(
    name: str, args: Sequence[Interval], whole: Sequence[bool], where_defined: bool = False
) -> tuple[Interval, Directions]:
    """A function's range and directions. `whole` marks arguments that take only whole values."""
    if name in ("min", "max"):
        pick = min if name == "min" else max
        signs = [a.is_positive if name == "max" else a.is_negative for a in args]
        nonzero = any(signs) or all(a.nonzero for a in args)
        return Interval(pick(a.lo for a in args), pick(a.hi for a in args), nonzero), [1] * len(
            args
        )
    box = Box(FUNCTIONS[name], args, whole, where_defined)
    ways = box.directions()
    # These keep signs and far ends that a ball would lose.
    sharp = {"log": Interval.log, "exp": Interval.exp, "abs": Interval.__abs__}.get(name)
    return sharp(*box.ranges.values()) if sharp else box.image(ways), ways


class Box:
    """Ranges for a function's parameters, inside its domain. Raises `Unsure` or `Nowhere`."""

    def __init__(
        self, record: Function, args: Sequence[Interval], whole: Sequence[bool], clip: bool = False
    ) -> None:
        self._record = record
        self._whole = {tree.whole(parameter) for parameter in compress(record.parameters, whole)}
        self.ranges = {
            parameter.name: whole_part(x) if is_whole else x
            for parameter, x, is_whole in zip(record.parameters, args, whole, strict=True)
        }
        outcomes = [self._truth(condition) for condition in record.domain]
        if False in outcomes:
            raise Nowhere
        for condition, outcome in zip(record.domain, outcomes, strict=True):
            if outcome is None:
                self._clip(condition, clip)

    def _truth(self, condition: Relation) -> bool | None:
        if condition in self._whole:
            return True
        try:
            return meets(enclose(difference(condition), self.ranges), condition.op)
        except Unsure:
            return None

    def _clip(self, condition: Relation, is_allowed: bool) -> None:
        """Cut a parameter's range to where a condition on it holds."""
        subject = condition.lhs
        is_simple = isinstance(subject, tree.Variable) and not condition.rhs.names
        if not (is_allowed and is_simple and condition.op in ("<", "<=", ">", ">=")):
            raise Unsure
        (name,), end = subject.names, enclose(condition.rhs, {})
        nonzero = end.is_zero and "=" not in condition.op
        ends = (end.lo, INFINITY) if ">" in condition.op else (MINUS_INFINITY, end.hi)
        self.ranges[name] = self.ranges[name].meet(Interval(*ends, nonzero))

    def _all(self, conditions: Sequence[Relation]) -> bool:
        return all(self._truth(condition) for condition in conditions)

    def directions(self) -> Directions:
        trends = self._record.trends
        return [
            next((t.way for t in trends if t.parameter == parameter and self._all(t.when)), 0)
            for parameter in self._record.parameters
        ]

    def image(self, ways: Directions) -> Interval:
        record, args = self._record, list(self.ranges.values())
        found = EVERYTHING
        for least, most, is_open, when in record.values:
            if self._all(when):
                lo = MINUS_INFINITY if least is None else enclose(least, self.ranges).lo
                hi = INFINITY if most is None else enclose(most, self.ranges).hi
                found = found.meet(Interval(lo, hi, is_open and tree.ZERO in (least, most)))
        if all(way or x.lo == x.hi for x, way in zip(args, ways, strict=True)):
            pairs = list(zip(args, ways, strict=True))
            low, high = ([x.hi if way == side else x.lo for x, way in pairs] for side in (-1, 1))
            return found.meet(Interval(below(self._at(low)), above(self._at(high))))
        if record.convex:
            corners = product(*((x.lo, x.hi) for x in args))
            return found.meet(Interval(MINUS_INFINITY, max(above(self._at(c)) for c in corners)))
        if record.definition:
            with suppress(Unsure):
                found = found.meet(enclose(record.definition, self.ranges))
        return found.meet(Interval.around(self._at([x.lo.union(x.hi) for x in args])))

    def _at(self, balls: Sequence[arb]) -> arb:
        """The function's ball, which is not finite where it cannot be had."""
        is_dear = len(balls) > 1 and not all(abs(ball) < _LONGEST_END for ball in balls)
        if self._record.ball and all(ball.is_finite() for ball in balls) and not is_dear:
            with suppress(LimitError):
                return arb(self._record.ball(*balls))
        return arb.nan()


def whole_part(x: Interval) -> Interval:
    lo, hi = max(x.lo, below(x.lo.ceil())), min(x.hi, above(x.hi.floor()))
    return Interval(lo, hi, x.nonzero) if lo <= hi else x
