"""Taylor series whose coefficients are balls. About a wide ball they hold at each of its points."""

import operator
from collections.abc import Mapping, Sequence
from functools import reduce

from flint import arb, arb_series, fmpq

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS, Function, Value
from boundcalc._formula.tree import Formula
from boundcalc._numeric import point, ranges
from boundcalc._numeric.binders.identities import unrolled
from boundcalc._numeric.interval import Interval
from boundcalc._numeric.node import Env, Moving, node_in
from boundcalc._numeric.ranges import Unsure

MOST_TERMS = 64


class Taylor:
    """Series of nodes, given those of their variables. Raises `Unsure` unless they are smooth."""

    def __init__(self, env: Env, known: Mapping[Formula, arb_series]) -> None:
        self._env = env
        self._length = max(series.prec for series in known.values())
        self._known = dict(known)

    def series(self, node: Formula) -> arb_series:
        if node not in self._known:
            self._known[node] = self._series(node)
        return self._known[node]

    def _series(self, node: Formula) -> arb_series:
        if not node.names:
            return constant(point.value(node, self._env), self._length)
        if isinstance(node, Moving):
            terms = unrolled(node, self._env, self._length)
            return self.series(terms) if terms else self._integral(node)
        if not isinstance(node, tree.Add | tree.Mul | tree.Power | tree.Call):
            raise Unsure
        parts = [self.series(part) for part in node.args]
        if isinstance(node, tree.Call):
            return applied(node.op, parts)
        if not isinstance(node, tree.Power):
            return reduce(operator.add if node.op == "add" else operator.mul, parts)
        if node.exponent.names:
            return applied("exp", [parts[1] * applied("log", parts[:1])])
        return power(parts[0], point.value(node.exponent, self._env))

    def _integral(self, node: Moving) -> arb_series:
        """Where only the ends move, the body at those ends gives the derivative."""
        binder, (name,) = node.binder, node.unknowns
        if (
            binder.kind != "integral"
            or self._length < 2
            or name in binder.body.names - {binder.index}
        ):
            raise Unsure
        rate = constant(fmpq(0), self._length)
        for way, end in ((-1, binder.low), (1, binder.high)):
            if name in end.names:
                there = tree.substitute(binder.body, {binder.index: end})
                body, place = (self.series(node_in(part, name)) for part in (there, end))
                rate += way * body * place.derivative()
        x = self._known[tree.Variable(name)][0]
        middle = point.value(binder, self._env | {name: x.mid().fmpq()})
        return rate.integral() + (middle + rate[0] * (x - x.mid()))


def constant(number: Value, length: int) -> arb_series:
    return arb_series([arb(number)], prec=length)


def variable(centre: Value, length: int) -> arb_series:
    return arb_series([arb(centre), arb(1)][:length], prec=length)


def power(base: arb_series, exponent: Value) -> arb_series:
    if isinstance(exponent, fmpq) and exponent.q == 1 and abs(exponent) <= 8:
        if exponent < 0 and not (base[0] > 0 or base[0] < 0):
            raise Unsure
        factors = [base.inv() if exponent < 0 else base] * abs(int(exponent.p))
        return reduce(operator.mul, factors) if factors else constant(fmpq(1), base.prec)
    if base[0] < 0 and isinstance(exponent, fmpq) and exponent.q == 1:
        return power(-base, exponent) * (-1 if exponent.p % 2 else 1)
    if not base[0] > 0:
        raise Unsure
    return base ** arb(exponent)


def applied(name: str, arguments: Sequence[arb_series]) -> arb_series:
    """A function of the table."""
    sizes = [Interval.around(argument[0]) for argument in arguments]
    image, _ = ranges.image(name, sizes, [False] * len(sizes))
    record, length = FUNCTIONS[name], min(argument.prec for argument in arguments)
    if name in ("abs", "min", "max"):
        return _branch([*arguments, -arguments[0]] if name == "abs" else arguments, name != "min")
    if not image.is_bounded or (record.whole and image.lo != image.hi):
        raise Unsure
    if record.whole or length == 1:
        return constant(image.ball, length)
    if record.series:
        series = record.series(*arguments)
    elif record.derivatives:
        series = _by_derivatives(record, arguments, constant(image.ball, 1))
    elif record.definition:
        series = Taylor({}, dict(zip(record.parameters, arguments, strict=True))).series(
            record.definition
        )
    else:
        raise Unsure
    rest = series.coeffs()[1:]
    if not all(coefficient.is_finite() for coefficient in rest):
        raise Unsure
    return arb_series([image.ball, *rest], prec=length)


def _by_derivatives(
    record: Function, arguments: Sequence[arb_series], series: arb_series
) -> arb_series:
    """Where a derivative names the function itself, each round gains one term."""
    itself, derivatives = record(*record.parameters), record.derivatives or ()
    last = min(argument.prec for argument in arguments) - 1
    is_circular = any(itself in tree.walk(derivative) for derivative in derivatives)
    for length in range(1 if is_circular else last, last + 1):
        shorter = (arb_series(argument.coeffs()[:length], prec=length) for argument in arguments)
        inner = Taylor({}, {itself: series} | dict(zip(record.parameters, shorter, strict=True)))
        rates = (
            inner.series(derivative) * argument.derivative()
            for derivative, argument in zip(derivatives, arguments, strict=True)
            if argument.length() > 1
        )
        series = sum(rates, constant(fmpq(0), length)).integral() + series[0]
    return series


def _branch(options: Sequence[arb_series], is_greatest: bool) -> arb_series:
    for best in options:
        gaps = (best[0] - other[0] for other in options if other is not best)
        if all(gap > 0 if is_greatest else gap < 0 for gap in gaps):
            return best
    raise Unsure
