"""Ranges and slopes of a function of one positive variable x, over an interval of x.

Slopes are taken against log x. Bounds are mostly products of powers and logarithms, whose
elasticity x f'/f stays within a narrow interval even when x runs to infinity.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from typing import ClassVar, NamedTuple

from flint import fmpq

from boundcalc._formula.functions import FUNCTIONS
from boundcalc._formula.tree import Call, Formula, Variable
from boundcalc._numeric import point, ranges
from boundcalc._numeric.interval import EVERYTHING, NOT_NEGATIVE, ONE, ZERO, Interval
from boundcalc._numeric.node import Env, Moving, difference, fact_for
from boundcalc._numeric.precision import Imprecise
from boundcalc.errors import LimitError, UndecidedError, UndefinedError

_SLOPE_OF_DIRECTION = {1: NOT_NEGATIVE, -1: -NOT_NEGATIVE, 0: EVERYTHING}
NO_ENCLOSURE = (ranges.Unsure, Imprecise, LimitError, UndefinedError, UndecidedError)


class Jet:
    """`value` encloses f, `slope` x f', and `elasticity` x f'/f. A jump is an infinite slope.

    The last two are worked out on demand, as most arguments need only one of them.
    """

    __slots__ = ("_elasticity", "_slope", "value")

    def __init__(
        self,
        value: Interval,
        slope: Interval | Callable[[], Interval],
        elasticity: Interval | Callable[[], Interval] | None = None,
    ) -> None:
        self.value = value
        self._slope = slope
        self._elasticity = elasticity

    @property
    def is_constant(self) -> bool:
        return self._slope is ZERO

    @property
    def slope(self) -> Interval:
        if not isinstance(self._slope, Interval):
            self._slope = self._slope()
        return self._slope

    @property
    def elasticity(self) -> Interval:
        if not isinstance(self._elasticity, Interval):
            if not self.value.nonzero:
                self._elasticity = EVERYTHING
            elif self._elasticity is None:
                self._elasticity = self.slope * self.value.inverse()
            else:
                self._elasticity = self._elasticity()
        return self._elasticity


class Span(NamedTuple):
    variable: Variable
    interval: Interval
    is_whole: bool


class Slopes:
    """Jets over one interval of x, for nodes from `node_in`. Raises `Unsure` or `Nowhere`.

    With `span`, one more variable lies anywhere in an interval, and does not move with x.
    """

    of_binder: ClassVar[Callable[["Slopes", Moving], Jet]]
    """Set by the `binders` package."""

    def __init__(self, env: Env, x: Interval, is_whole: bool, span: Span | None = None) -> None:
        self.env = env
        self.x = x
        self.is_whole = is_whole
        self.span = span
        self._arguments: dict[Formula, Jet] = {}
        if span:
            self._arguments[span.variable] = Jet(span.interval, ZERO, ZERO)

    def jet(self, node: Formula) -> Jet:
        op = node.op
        if not node.names:
            return Jet(Interval.around(point.value(node, self.env)), ZERO, ZERO)
        if self._arguments and node in self._arguments:
            return self._arguments[node]
        if op == "name":
            return Jet(self.x, self.x, ONE)
        if isinstance(node, Moving):
            return self.of_binder(node)
        if op not in ("add", "mul", "pow") and not isinstance(node, Call):
            raise ranges.Unsure
        jets = [self.jet(argument) for argument in node.args]
        if op == "add":
            return sum_of(jets)
        if op == "mul":
            return reduce(_product, jets)
        if op == "pow":
            return _power(jets[0], jets[1], self.rational(node.args[1]))
        if op in ("log", "exp"):
            return _log(jets[0]) if op == "log" else _exp(jets[0])
        whole = [self.takes_whole_values(argument) for argument in node.args]
        value, ways = ranges.image(op, [jet.value for jet in jets], whole)
        if op in ("min", "max"):
            return _extreme(value, jets)
        if op == "abs":
            slope = jets[0].slope
            signed = {1: slope, -1: -slope}.get(ways[0], slope.hull(-slope))
            return Jet(value, signed, lambda: jets[0].elasticity)
        # The record's formulas name each argument many times.
        self._arguments.update(zip(node.args, jets, strict=True))
        if (rate := self._elasticity(node, jets)) is not None:
            return Jet(value, lambda: value * rate, rate)
        return Jet(value, lambda: self._slope(node, jets, ways))

    def _elasticity(self, call: Formula, jets: list[Jet]) -> Interval | None:
        """Between whole values, such a function is taken to be straight on log-log paper."""
        record = FUNCTIONS[call.op]
        known = record.elasticity
        if not (known and known.least and known.most and all(j.is_constant for j in jets[1:])):
            return None
        box = {p.name: jet.value for p, jet in zip(record.parameters, jets, strict=True)}
        if not all(ranges.meets(ranges.enclose(difference(c), box), c.op) for c in known.when):
            return None
        least, most = (ranges.enclose(end, box) for end in (known.least, known.most))
        return Interval(least.lo, most.hi) * jets[0].elasticity

    def _slope(self, call: Formula, jets: list[Jet], ways: ranges.Directions) -> Interval:
        record = FUNCTIONS[call.op]
        rates = [_SLOPE_OF_DIRECTION[way] for way in ways]
        for position, derivative in enumerate(record.derivatives or ()):
            if not jets[position].is_constant:
                with suppress(*NO_ENCLOSURE):
                    rates[position] = rates[position].meet(
                        self.jet(fact_for(call, derivative)).value
                    )
        slope = reduce(Interval.__add__, (r * j.slope for r, j in zip(rates, jets, strict=True)))
        if record.definition and not record.derivatives:
            with suppress(*NO_ENCLOSURE):
                return slope.meet(self.jet(fact_for(call, record.definition)).slope)
        return slope

    def rational(self, node: Formula) -> fmpq | None:
        """The node's value, if it is a rational constant."""
        number = None if node.names else point.value(node, self.env)
        return number if isinstance(number, fmpq) else None

    def takes_whole_values(self, node: Formula) -> bool:
        def is_whole(part: Formula) -> bool:
            if self.span and part == self.span.variable:
                return self.span.is_whole
            number = self.rational(part)
            return self.is_whole if part.op == "name" else number is not None and number.q == 1

        return ranges.takes_whole_values(node, is_whole)


def sum_of(jets: list[Jet]) -> Jet:
    if len(jets) == 1:
        return jets[0]
    value = reduce(Interval.__add__, (jet.value for jet in jets))

    def elasticity() -> Interval:
        if jets[0].is_constant and (rest := sum_of(jets[1:])).value.nonzero:
            # Each interval appears once in this form, so nothing is overestimated.
            share = ONE + jets[0].value * rest.value.inverse()
            return rest.elasticity * share.inverse()
        direct = total.slope * value.inverse()
        if all(j.value.is_positive for j in jets) or all(j.value.is_negative for j in jets):
            # Then it is a weighted mean of the terms' elasticities.
            return direct.meet(reduce(Interval.hull, (jet.elasticity for jet in jets)))
        return direct

    total = Jet(value, lambda: reduce(Interval.__add__, (jet.slope for jet in jets)), elasticity)
    return total


def _product(a: Jet, b: Jet) -> Jet:
    value = a.value * b.value
    if a.is_constant:
        return Jet(value, lambda: a.value * b.slope, lambda: b.elasticity)

    def slope() -> Interval:
        direct = a.slope * b.value + a.value * b.slope
        return direct.meet(value * result.elasticity) if value.nonzero else direct

    result = Jet(value, slope, lambda: a.elasticity + b.elasticity)
    return result


def _power(base: Jet, exponent: Jet, exact: fmpq | None) -> Jet:
    value = ranges.power(base.value, exponent.value, exact)
    if exact is None:
        if base.value.is_positive:
            return _exp(_product(exponent, _log(base)))
        return Jet(value, EVERYTHING)

    def slope() -> Interval:
        chained = exponent.value * base.value.power(exact - 1) * base.slope
        return chained.meet(value * result.elasticity) if base.value.nonzero else chained

    result = Jet(value, slope, lambda: exponent.value * base.elasticity)
    return result


def _log(argument: Jet) -> Jet:
    ranges.require_positive(argument.value)
    return Jet(argument.value.log(), lambda: argument.elasticity)


def _exp(argument: Jet) -> Jet:
    value = argument.value.exp()
    return Jet(value, lambda: value * argument.slope, lambda: argument.slope)


def _extreme(value: Interval, jets: list[Jet]) -> Jet:
    live = [jet for jet in jets if jet.value.hi >= value.lo and jet.value.lo <= value.hi]
    return Jet(
        value,
        lambda: reduce(Interval.hull, (jet.slope for jet in live)),
        lambda: reduce(Interval.hull, (jet.elasticity for jet in live)),
    )
