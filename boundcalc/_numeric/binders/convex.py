"""The least value of a body whose form shows it to be convex, as Chernoff's exponents are.

If a convex f is lower at y than at y - h and y + h, its infimum lies between them, above the two
chords carried on past y. So three values enclose it, and no search of the whole range is needed.
"""

import math
from contextlib import suppress
from fractions import Fraction

from flint import arb, fmpq

from boundcalc._formula import tree
from boundcalc._formula.functions import Value
from boundcalc._formula.tree import Binder, Formula
from boundcalc._numeric import point
from boundcalc._numeric.binders.charts import GREATEST, number_of
from boundcalc._numeric.node import Env, node_in
from boundcalc._numeric.precision import precision
from boundcalc._numeric.rough import NO_FLOAT, rough
from boundcalc._numeric.shapes import Shapes
from boundcalc._numeric.slopes import NO_ENCLOSURE

_MOST_STEPS = 8
_GOLDEN = (3 - math.sqrt(5)) / 2
_REACH = 40.0
"""How far the rough search looks, in the logarithm of the distance to an end."""


def least(binder: Binder, numbers: Env, bits: int) -> tuple[Value, Formula] | None:
    """The infimum to so many bits, and an index close to it. A supremum's body is negated."""
    body = node_in(-binder.body if binder.kind in GREATEST else binder.body, binder.index)
    with precision(2 * bits), suppress(*NO_ENCLOSURE, *NO_FLOAT):
        low, high = (
            None if end in (tree.INFINITY, tree.MINUS_INFINITY) else point.value(end, dict(numbers))
            for end in binder.args[1:]
        )
        shapes = Shapes(dict(numbers), binder.index, low, high)
        if shapes.is_convex(body) and (start := _roughly_lowest(body, shapes)):
            return _by_newton(body, shapes, arb(start), bits)
    return None


def _roughly_lowest(body: Formula, shapes: Shapes) -> float | None:
    """By golden sections, along a scale that stretches the range to the whole line."""
    values = rough((body,), shapes.env)
    if values is None:
        return None
    low, high = (end if end is None else float(end) for end in (shapes.low, shapes.high))

    def place(s: float) -> float:
        if low is None:
            return math.sinh(s) if high is None else high - math.exp(s)
        return low + (math.exp(s) if high is None else (high - low) / (1 + math.exp(s)))

    def size(s: float) -> float:
        try:
            return values(place(s))[0]
        except NO_FLOAT:
            return math.inf

    a, best, b, least = -_REACH, 0.0, _REACH, size(0.0)
    while b - a > 1e-4:
        s = best + _GOLDEN * (b - best if b - best > best - a else a - best)
        if (there := size(s)) < least:
            a, b = (best, b) if s > best else (a, best)
            best, least = s, there
        else:
            a, b = (a, s) if s > best else (s, b)
    return place(best) if abs(best) < _REACH - 1 else None


def _by_newton(body: Formula, shapes: Shapes, y: arb, bits: int) -> tuple[Value, Formula] | None:
    low, high = shapes.low, shapes.high
    h = abs(y) * arb((1, -bits // 2 - 4))
    for _ in range(_MOST_STEPS):
        before, after = y - h, y + h
        if not ((low is None or before > low) and (high is None or after < high)):
            return None
        here = arb(shapes.at(body, y))
        left, right = shapes.at(body, before) - here, shapes.at(body, after) - here
        if left > 0 and right > 0:
            ball = here.union(here - left - right)
            is_close = ball.rel_accuracy_bits() >= bits
            return (ball, number_of(y.fmpq())) if is_close and not _may_be_simple(y, h) else None
        if not left + right > 0:
            return None
        y = (y + h * (left - right) / (2 * (left + right))).mid()
    return None


def _may_be_simple(y: arb, h: arb) -> bool:
    """At a simple fraction the full search may find the value exactly."""
    simple = Fraction(float(y)).limit_denominator(2**22)
    return not abs(y - fmpq(simple.numerator, simple.denominator)) > h
