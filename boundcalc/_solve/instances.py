"""Simple bounds on a binder that hold wherever it has a value, however hard that is to tell."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from flint import fmpq

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS
from boundcalc._formula.tree import Binder, Formula, Relation
from boundcalc._kernel.logic import replaced
from boundcalc._model.variable import as_tree
from boundcalc._numeric.binders.values import solved
from boundcalc._numeric.interval import INFINITY, MINUS_INFINITY, Interval
from boundcalc._numeric.node import Env, node_in
from boundcalc._numeric.ranges import Unsure, enclose
from boundcalc._numeric.slopes import NO_ENCLOSURE, Slopes, Span
from boundcalc._solve.polynomials import degree

_Box = Mapping[str, Interval]
_FAR_ENDS = {tree.INFINITY: INFINITY, tree.MINUS_INFINITY: MINUS_INFINITY}


def implying(
    relation: Relation, unknown: str, numbers: Env, start: fmpq, x: Interval
) -> Iterator[tuple[Relation, Relation]]:
    """Pairs of relations that imply this one, from `start` on, wherever it has a value."""
    margin = tree.sub(*tree.ordered_sides(relation))
    for part in dict.fromkeys(tree.walk(margin, into_binders=False)):
        if (
            not isinstance(part, Binder)
            or unknown not in part.names - part.low.names - part.high.names
        ):
            continue
        if degree(margin, part) == 1:
            weight, sign = _weight(margin, part), ">=" if "=" in relation.op else ">"
            with suppress(*NO_ENCLOSURE):
                for bound, is_lower in _bounds(part, unknown, numbers, start, x):
                    weaker = Relation(replaced(margin, {part: bound}), sign, 0)
                    yield weight >= 0 if is_lower else weight <= 0, weaker


def _bounds(
    binder: Binder, unknown: str, numbers: Env, start: fmpq, x: Interval
) -> Iterator[tuple[Formula, bool]]:
    """An extremum's body at one place; and its value at the start, if the body moves one way."""
    if binder.kind in ("inf", "sup") and (place := solved(binder, numbers | {unknown: start})[1]):
        yield tree.substitute(binder.body, {binder.index: place}), binder.kind == "sup"
    if binder.kind == "product":
        return
    box = {name: Interval.around(number) for name, number in numbers.items()}
    index = tree.Variable(tree.fresh_name(binder.index, binder.names))
    body = node_in(tree.substitute(binder.body, {binder.index: index}), unknown, index.name)
    span = Span(index, _index_range(binder, box), binder.is_discrete)
    slope = Slopes(dict(numbers), x, False, span).jet(body).slope
    if slope.lo >= 0 or slope.hi <= 0:
        yield tree.substitute(binder, {unknown: as_tree(start)}), bool(slope.lo >= 0)


def _weight(formula: Formula, part: Formula) -> Formula:
    """The coefficient of a part in which the formula is linear."""
    if formula == part:
        return tree.ONE
    if formula.op == "add":
        return tree.add(*(_weight(term, part) for term in formula.args if degree(term, part)))
    return tree.mul(*(_weight(f, part) if degree(f, part) else f for f in formula.args))


def direction(relation: Relation, unknown: str, numbers: Env, x: Interval) -> int:
    """1 or -1 if its form shows that it can only turn true, or only false, as the unknown grows."""
    box = {name: Interval.around(number) for name, number in numbers.items()} | {unknown: x}
    with suppress(*NO_ENCLOSURE):
        return _way(tree.sub(*tree.ordered_sides(relation)), unknown, box)
    return 0


def _index_range(binder: Binder, box: _Box) -> Interval:
    """Raises `Unsure` unless the binder runs upwards."""
    low, high = (
        Interval(_FAR_ENDS[end], _FAR_ENDS[end]) if end in _FAR_ENDS else enclose(end, box)
        for end in (binder.low, binder.high)
    )
    if not low.hi <= high.lo:
        raise Unsure
    is_open = not binder.is_discrete and (low.lo >= 0 or high.hi <= 0)
    return Interval(low.lo, high.hi, is_open)


def _way(part: Formula, name: str, box: _Box) -> int:
    """1 if it never falls as the variable grows, -1 if it never rises, 0 if it is free of it."""

    def ways(parts: Iterable[Formula]) -> int:
        found = {_way(each, name, box) for each in parts} - {0}
        if len(found) > 1:
            raise Unsure
        return sum(found)

    if name not in part.names or part.op == "name":
        return int(name in part.names)
    if isinstance(part, Binder):
        if part.kind == "product" or name in part.low.names | part.high.names:
            raise Unsure
        return _way(part.body, name, {**box, part.index: _index_range(part, box)})
    if part.op in ("add", "min", "max", "log"):
        return ways(part.args)
    if part.op == "mul":
        moving = [factor for factor in part.args if name in factor.names]
        if len(moving) == 1 or all(_sign(factor, box) > 0 for factor in moving):
            return _sign(tree.mul(*(f for f in part.args if f not in moving)), box) * ways(moving)
    elif isinstance(part, tree.Power):
        if name not in part.exponent.names and _sign(part.base, box) > 0:
            return _sign(part.exponent, box) * ways([part.base])
    elif isinstance(part, tree.Call) and len(part.args) == 1 and not FUNCTIONS[part.op].domain:
        for trend in FUNCTIONS[part.op].trends:
            if not trend.when:
                return trend.way * ways(part.args)
    raise Unsure


def _sign(part: Formula, box: _Box) -> int:
    """1 if it is never negative, and -1 if it is never positive."""
    size = enclose(part, box, where_defined=True)
    if not (size.lo >= 0 or size.hi <= 0):
        raise Unsure
    return 1 if size.lo >= 0 else -1
