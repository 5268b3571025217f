"""Simple bounds on a binder that hold wherever it has a value, however hard that is to tell."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from boundcalc._formula import tree
from boundcalc._formula.tree import Binder, Formula, Relation
from boundcalc._model.variable import as_tree
from boundcalc._numeric import point
from boundcalc._numeric.binders.values import solved
from boundcalc._numeric.interval import INFINITY, MINUS_INFINITY, Interval
from boundcalc._numeric.node import Env, node_in
from boundcalc._numeric.slopes import NO_ENCLOSURE, Slopes, Span
from boundcalc._solve.polynomials import degree, replaced
from boundcalc.errors import UndecidedError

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
            with suppress(*NO_ENCLOSURE, UndecidedError):
                for bound, is_lower in _bounds(part, unknown, numbers, start, x):
                    weaker = Relation(replaced(margin, part, bound), sign, 0)
                    yield weight >= 0 if is_lower else weight <= 0, weaker


def _bounds(
    binder: Binder, unknown: str, numbers: Env, start: fmpq, x: Interval
) -> Iterator[tuple[Formula, bool]]:
    """An extremum's body at one place; and its value at the start, if the body moves one way."""
    if binder.kind in ("inf", "sup") and (place := solved(binder, numbers | {unknown: start})[1]):
        yield tree.substitute(binder.body, {binder.index: place}), binder.kind == "sup"
    low, high = (
        Interval(_FAR_ENDS[end], _FAR_ENDS[end])
        if end in _FAR_ENDS
        else Interval.around(point.value(end, dict(numbers)))
        for end in (binder.low, binder.high)
    )
    if binder.kind == "product" or not low.hi <= high.lo:
        return
    index = tree.Variable(tree.fresh_name(binder.index, binder.names))
    body = node_in(tree.substitute(binder.body, {binder.index: index}), unknown, index.name)
    is_open = not binder.is_discrete and (low.lo >= 0 or high.hi <= 0)
    span = Span(index, Interval(low.lo, high.hi, is_open), binder.is_discrete)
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
