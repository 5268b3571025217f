"""Ranges, slopes and growth of a binder while a variable outside it moves."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from flint import arb, fmpq

from boundcalc._formula import tree
from boundcalc._formula.tree import Binder, Formula, Variable
from boundcalc._numeric import point, ranges
from boundcalc._numeric.binders import values
from boundcalc._numeric.binders.charts import Chart, Piece, number_of, real_charts, whole_charts
from boundcalc._numeric.binders.identities import has_fixed_ends, identities, unrolled, whole_range
from boundcalc._numeric.binders.totals import beyond
from boundcalc._numeric.interval import (
    EVERYTHING,
    INFINITY,
    MINUS_INFINITY,
    NOT_NEGATIVE,
    ONE,
    ZERO,
    Interval,
)
from boundcalc._numeric.node import Env, Moving, difference, node_in
from boundcalc._numeric.ranges import Unsure
from boundcalc._numeric.slopes import NO_ENCLOSURE, Jet, Slopes, Span
from boundcalc._numeric.tails import LEAST_START, Growth, Tail
from boundcalc.errors import LimitError, UndecidedError

_MOST_PIECES = 48
_WAYS = {"inf": -1, "min_over": -1, "sup": 1, "max_over": 1}
"""How an extremum moves as its range widens."""

_0, _1 = fmpq(0), fmpq(1)


class _Part(NamedTuple):
    """The body over a part of the index's range, and how long that is or how many terms it has."""

    length: Interval
    jet: Jet


def _equal_forms(node: Moving, env: Env, size: Callable[[Formula], Interval]) -> Iterator[Formula]:
    """`size` gives an interval with the sign of a node."""

    def holds(condition: tree.Relation) -> bool:
        with suppress(*NO_ENCLOSURE):
            gap = size(node_in(difference(condition), *node.unknowns))
            return bool(ranges.meets(gap, condition.op))
        return False

    binder = node.binder
    for equal, conditions in identities(binder):
        if all(map(holds, conditions)):
            yield node_in(equal, *node.unknowns)
    if binder.kind == "product" and not unrolled(node, env):
        logs = Binder("sum", tree.log(binder.body), binder.index, binder.low, binder.high)
        yield node_in(tree.exp(logs), *node.unknowns)


def jet(slopes: Slopes, node: Moving) -> Jet:
    for form in _equal_forms(node, slopes.env, lambda gap: slopes.jet(gap).value):
        with suppress(*NO_ENCLOSURE):
            return slopes.jet(form)
    if terms := unrolled(node, slopes.env):
        return slopes.jet(terms)
    if span := slopes.span:
        if node.unknowns[0] in node.names or not span.interval.is_positive:
            raise Unsure
        alone = Slopes(slopes.env, span.interval, span.is_whole)
        return Jet(alone.jet(node_in(node.binder, span.variable.name)).value, ZERO, ZERO)
    try:
        return (_vanished if node.binder.kind == "product" else _jet)(slopes, node)
    except NO_ENCLOSURE:
        # That the body has no value somewhere does not show that the binder has none anywhere.
        raise Unsure from None


def _jet(slopes: Slopes, node: Moving) -> Jet:
    binder, way = node.binder, _WAYS.get(node.binder.kind)
    slope, is_proper = ZERO, binder.is_discrete
    if has_fixed_ends(node):
        parts = _covered(slopes, node)
    else:
        try:
            (parts, slope), is_proper = _swept(slopes, node, is_open=False), True
        except Unsure:
            parts, slope = _swept(slopes, node, is_open=not binder.is_discrete)
    body = reduce(Interval.hull, (part.jet.value for part in parts))
    if way:
        size = body.closed()
        slope += reduce(Interval.hull, (part.jet.slope for part in parts)).closed()
    else:
        size = reduce(Interval.__add__, (part.length * part.jet.value for part in parts))
        slope = reduce(Interval.__add__, (part.length * part.jet.slope for part in parts), slope)
    # A total or an extremum of terms of one sign stretches no faster than they do.
    elasticity = EVERYTHING
    keeps_sign = has_fixed_ends(node) and (body.is_positive or body.is_negative)
    if keeps_sign:
        elasticity = reduce(Interval.hull, (part.jet.elasticity for part in parts)).closed()
    anchors = _anchors(slopes, node)
    for x, there, _ in anchors:
        low, high = (fmpq(1) if end == x else end / x for end in (slopes.x.lo, slopes.x.hi))
        stretch = Interval.between(low, high).log()
        size = size.meet(there + slope * stretch)
        if keeps_sign and there.nonzero:
            scaled = there * (elasticity * stretch).exp()
            size = size.meet(scaled if elasticity.is_bounded else scaled.closed())
    is_tied = bool(anchors) and (slope.is_bounded or elasticity.is_bounded)
    is_finite = is_proper and not tree.is_endless(binder)
    if is_proper and anchors and (binder.body.names - {binder.index}).isdisjoint(node.unknowns):
        is_finite = True  # it differs from its value at an anchor by a finite range
    is_held = (size.hi if way > 0 else size.lo).is_finite() if way else size.is_bounded
    if not (is_tied or is_finite or is_held):
        raise Unsure
    if not size.nonzero or not elasticity.is_bounded:
        return Jet(size, slope)
    return Jet(size, slope.meet(size * elasticity), elasticity)


def _vanished(slopes: Slopes, node: Moving) -> Jet:
    """A product that has met a factor of 0 stays there as it takes in more."""
    binder = node.binder
    if tree.is_endless(binder) or not _only_top_moves(node):
        raise Unsure
    _swept(slopes, node, is_open=False)
    top = slopes.jet(node_in(binder.high, *node.unknowns)).value.lo
    least = ranges.as_rational(Interval(top, top))
    if least is None or point.sign(_up_to(binder, number_of(least)), slopes.env):
        raise Unsure
    return Jet(ZERO, ZERO)


def _only_top_moves(node: Moving) -> bool:
    binder = node.binder
    return (binder.body.names - {binder.index} | binder.low.names).isdisjoint(node.unknowns)


def _up_to(binder: Binder, top: Formula) -> Binder:
    return Binder(binder.kind, binder.body, binder.index, binder.low, top)


def _anchors(slopes: Slopes, node: Moving) -> list[tuple[fmpq, Interval, Formula | None]]:
    """The binder's value, and its best index, at the ends of the interval that are numbers."""
    x = ranges.whole_part(slopes.x) if slopes.is_whole else slopes.x
    found = []
    for end in (ranges.as_rational(Interval(end, end)) for end in (x.lo, x.hi)):
        if end and (end.q == 1 or not slopes.is_whole):
            with suppress(LimitError, UndecidedError):
                size, place = values.solved(node.binder, slopes.env | {node.unknowns[0]: end})
                found.append((end, Interval.around(size), place))
    return found


def _covered(slopes: Slopes, node: Moving) -> list[_Part]:
    """Parts that cover a fixed range, or all of it that can hold an extremum."""
    binder, way = node.binder, _WAYS.get(node.binder.kind, 0)
    numbers = {name: slopes.env[name] for name in binder.names - set(node.unknowns)}
    if binder.is_discrete:
        charts = list(whole_charts(binder, numbers, *whole_range(binder, numbers)))
    else:
        charts = list(real_charts(binder, numbers))
    if not charts or any(point.sign(chart.stretch, numbers) <= 0 for chart, _ in charts):
        raise Unsure
    places = (place for _, _, place in _anchors(slopes, node) if place) if way else ()
    reached = [slopes.jet(_instance(slopes, node, place)).value for place in places]

    def part(chart: Chart, piece: Piece) -> _Part | None:
        span = Span(Variable(chart.name), piece.interval, chart.is_whole)
        body = node_in(chart.body, *node.unknowns, chart.name)
        try:
            found = Slopes(chart.env, slopes.x, slopes.is_whole, span).jet(body)
        except Unsure:
            return None
        if piece.b is None:
            return _Part(Interval(arb(1), INFINITY), found)
        width = (piece.b - piece.a + chart.is_whole) * point.value(chart.stretch, numbers)
        return _Part(Interval.around(width), found)

    def is_beaten(size: Interval) -> bool:
        return any(size.hi < best.lo if way > 0 else size.lo > best.hi for best in reached)

    waiting = [(chart, piece) for chart, pieces in charts for piece in pieces]
    parts = []
    for looked, (chart, piece) in enumerate(waiting):
        found = part(chart, piece)
        if found and is_beaten(found.jet.value):
            continue
        is_plain = found and (found.jet.slope.lo >= 0 or found.jet.slope.hi <= 0)
        if not is_plain and looked < _MOST_PIECES and piece.a != piece.b and not piece.is_spent:
            waiting += [(chart, half) for half in piece.halves(chart.is_whole)]
        elif found:
            parts.append(found)
        else:
            raise Unsure
    return parts


def _instance(slopes: Slopes, node: Moving, place: Formula) -> Formula:
    body = node_in(tree.substitute(node.binder.body, {node.binder.index: place}), *node.unknowns)
    slopes.jet(body)
    return body


def _swept(slopes: Slopes, node: Moving, is_open: bool) -> tuple[list[_Part], Interval]:
    """The body wherever moving ends can take its index, and the slope that those ends add.

    With `is_open`, the body need have no value where the range ends at 0.
    """
    binder, way = node.binder, _WAYS.get(node.binder.kind)
    far = {tree.INFINITY: INFINITY, tree.MINUS_INFINITY: MINUS_INFINITY}
    low, high = (
        Jet(Interval(far[end], far[end]), ZERO)
        if end in far
        else slopes.jet(node_in(end, *node.unknowns))
        for end in binder.args[1:]
    )
    width = Interval(arb(1), INFINITY)
    if not tree.is_endless(binder):
        width = slopes.jet(node_in(binder.high - binder.low, *node.unknowns)).value
    index = Variable(tree.fresh_name(binder.index, binder.names))
    body = node_in(tree.substitute(binder.body, {binder.index: index}), *node.unknowns, index.name)

    def over(span: Interval) -> Jet:
        numbers = {name: slopes.env[name] for name in binder.names - set(node.unknowns)}
        inside = Span(index, span, binder.is_discrete)
        return Slopes(numbers, slopes.x, slopes.is_whole, inside).jet(body)

    span = low.value.hull(high.value)
    skips_zero = (is_open or span.nonzero) and (span.lo >= 0 or span.hi <= 0) and not span.is_zero
    inside = over(Interval(span.lo, span.hi, skips_zero))
    if way:
        has_whole_start = slopes.takes_whole_values(node_in(binder.low, *node.unknowns))
        least = 0 if has_whole_start else 1
        if not (width.lo >= least if binder.is_discrete else width.is_positive):
            raise Unsure
        gain = NOT_NEGATIVE if way > 0 else -NOT_NEGATIVE
        return [_Part(ONE, inside)], gain * high.slope - gain * low.slope
    slope = ZERO
    for end, outwards in ((low, -low.slope), (high, high.slope)):
        if not outwards.is_zero:
            jumps = NOT_NEGATIVE if binder.is_discrete else ONE
            slope += jumps * over(end.value).value * outwards
    if binder.is_discrete:
        count = width + Interval.between(fmpq(-1), fmpq(1))
        width = Interval(max(count.lo, arb(0)), max(count.hi, arb(0)))
    return [_Part(width, inside)], slope


def growth(tail: Tail, node: Moving) -> Growth:
    slopes, binder = tail.slopes, node.binder
    for form in _equal_forms(node, slopes.env, lambda gap: tail.growth(gap).factor):
        with suppress(*NO_ENCLOSURE):
            return tail.growth(form)
    if terms := unrolled(node, slopes.env):
        return tail.growth(terms)
    with suppress(*NO_ENCLOSURE):
        if binder.kind in ("sum", "integral") and not has_fixed_ends(node):
            return _partial_total(tail, node)
    whole = slopes.jet(node)
    if whole.value.is_bounded and whole.value.inverse().is_bounded:
        return Growth(whole.value)
    for x, there, place in _anchors(slopes, node) if has_fixed_ends(node) else ():
        if whole.elasticity.is_bounded:
            rate = -whole.elasticity if tail.towards_zero else whole.elasticity
            factor = there * (-whole.elasticity * Interval.around(x).log()).exp()
            power = ranges.as_rational(rate)
            if power is not None:
                return Growth(factor, (power, _0, _0))
            return Growth(factor, exponent=Growth(rate, (_0, _1, _0)))
        if place and _WAYS[binder.kind] < 0 and whole.value.lo >= 0:
            upper = tail.growth(_instance(slopes, node, place))
            return upper._replace(factor=upper.factor.hull(ZERO))
    return Growth(whole.value)


def _partial_total(tail: Tail, node: Moving) -> Growth:
    """A sum or an integral in which only the upper limit moves, towards infinity."""
    binder, env = node.binder, tail.slopes.env
    if not _only_top_moves(node):
        raise Unsure
    top = tree.call("floor", binder.high) if binder.is_discrete else binder.high
    least = min(tail.range(tail.growth(node_in(top, *node.unknowns))).lo, arb(2) ** 64)
    if not least >= LEAST_START**2:
        raise Unsure
    cut = tree.Number(int(least.sqrt().lower().fmpq().floor()))
    if binder.low != tree.MINUS_INFINITY and point.sign(cut - binder.low, env) < 0:
        raise Unsure
    head = point.value(_up_to(binder, cut), env)
    numbers = {name: env[name] for name in binder.body.names - {binder.index}}
    inner = Tail(numbers, arb(cut.p), binder.is_discrete)
    body = inner.growth(node_in(binder.body, binder.index))
    rest = beyond(inner, body, binder.is_discrete)
    if rest.is_bounded:
        return Growth(Interval.around(head) + rest.hull(ZERO))
    p, q, r = map(number_of, body.powers)
    elasticity, factor = inner.elasticity(body.powers), body.factor
    if binder.is_discrete:
        # Each term, against the body over the unit interval before it.
        factor *= (elasticity * Interval.between(_1, 1 + fmpq(1, cut.p)).log()).exp()
    rate = elasticity + ONE
    if body.exponent is None and rate.is_zero:
        shape = tree.log(top / cut)
    elif body.exponent is None and rate.lo > 0:
        # Below the top, the body keeps between two powers of its distance from 0.
        shape = top ** (p + 1) * tree.log(top) ** q * tree.log(tree.log(top)) ** r
        skipped = (rate * Interval.around(cut.p / least).log()).exp().hull(ZERO)
        factor *= (ONE - skipped) * rate.inverse()
    else:
        raise Unsure
    grown = tail.multiply(Growth(factor), tail.growth(node_in(shape, *node.unknowns)))
    return tail.add(Growth(Interval.around(head)), grown)
