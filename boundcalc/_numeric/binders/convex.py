"""The least value of a body whose form shows it to be convex, as Chernoff's exponents are.

If a convex f is lower at y than at y - h and y + h, its infimum lies between them, above the two
chords carried on past y. So three values enclose it, and no search of the whole range is needed.
"""

import math
from enum import Flag
from fractions import Fraction
from functools import reduce
from operator import and_

from flint import arb, fmpq

from boundcalc._formula import tree
from boundcalc._formula.functions import Value
from boundcalc._formula.tree import Binder, Formula
from boundcalc._numeric import point
from boundcalc._numeric.binders.charts import GREATEST, number_of
from boundcalc._numeric.node import Env, node_in
from boundcalc._numeric.precision import precision
from boundcalc._numeric.rough import NO_FLOAT, rough
from boundcalc._numeric.slopes import NO_ENCLOSURE

_MOST_STEPS = 8
_GOLDEN = (3 - math.sqrt(5)) / 2
_REACH = 40.0
"""How far the rough search looks, in the logarithm of the distance to an end."""


class _Shape(Flag):
    """On the whole open range. Any but `UNKNOWN` also says that it has a value there."""

    UNKNOWN = 0
    CONVEX = 1
    CONCAVE = 2
    AFFINE = 3
    LOG_CONVEX = 5
    """Positive, with a convex logarithm."""

    @property
    def negated(self) -> "_Shape":
        return _Shape((self.value & 1) << 1 | (self.value & 2) >> 1)


class _Body:
    def __init__(self, binder: Binder, numbers: Env) -> None:
        self.index, self.env = binder.index, dict(numbers)
        self.node = node_in(-binder.body if binder.kind in GREATEST else binder.body, self.index)
        self.low, self.high = (
            None if end in (tree.INFINITY, tree.MINUS_INFINITY) else point.value(end, numbers)
            for end in binder.args[1:]
        )

    def at(self, y: Value, node: Formula | None = None) -> Value:
        self.env[self.index] = y
        return point.value(self.node if node is None else node, self.env)

    def shape(self, node: Formula) -> _Shape:
        if not node.names:
            is_positive = point.value(node, self.env) > 0
            return _Shape.AFFINE | _Shape.LOG_CONVEX if is_positive else _Shape.AFFINE
        if node.op == "name":
            return _Shape.AFFINE
        if not isinstance(node, tree.Add | tree.Mul | tree.Power | tree.Call):
            return _Shape.UNKNOWN
        first, *rest = shapes = [self.shape(part) for part in node.args]
        if node.op == "add":
            return reduce(and_, shapes)
        if node.op == "mul":
            if all(_Shape.LOG_CONVEX in shape for shape in shapes):
                return _Shape.LOG_CONVEX
            if len(rest) > 1 or node.args[0].names:
                return _Shape.UNKNOWN
            factor = point.value(node.args[0], self.env)
            return rest[0] if factor > 0 else rest[0].negated if factor < 0 else _Shape.UNKNOWN
        if node.op == "pow":
            return self._of_power(*node.args, *shapes)
        if (node.op == "exp" and _Shape.CONVEX in first) or (
            node.op == "cosh" and _Shape.AFFINE in first
        ):
            return _Shape.LOG_CONVEX
        if node.op == "log" and _Shape.LOG_CONVEX in first:
            return _Shape.CONVEX
        if node.op == "log" and self._is_positive_line(node.args[0], first):
            return _Shape.CONCAVE
        return _Shape.UNKNOWN

    def _of_power(
        self, base: Formula, exponent: Formula, of_base: _Shape, of_exponent: _Shape
    ) -> _Shape:
        if exponent.names:
            is_exponential = not base.names and _Shape.LOG_CONVEX in of_base
            is_log_convex = is_exponential and _Shape.AFFINE in of_exponent
            return _Shape.LOG_CONVEX if is_log_convex else _Shape.UNKNOWN
        power = point.value(exponent, self.env)
        if _Shape.LOG_CONVEX in of_base and power > 0:
            return _Shape.LOG_CONVEX
        if _Shape.AFFINE in of_base and power == 2:
            return _Shape.CONVEX
        if not self._is_positive_line(base, of_base):
            return _Shape.UNKNOWN
        if power < 0 or power > 1:
            return _Shape.LOG_CONVEX if power < 0 else _Shape.CONVEX
        return _Shape.CONCAVE if 0 < power < 1 else _Shape.UNKNOWN

    def _is_positive_line(self, node: Formula, shape: _Shape) -> bool:
        if _Shape.AFFINE not in shape:
            return False
        slope = self.at(fmpq(1), node) - self.at(fmpq(0), node)
        end = self.low if slope > 0 else self.high if slope < 0 else None
        return end is not None and bool(self.at(end, node) >= 0)

    def roughly_lowest(self) -> float | None:
        """By golden sections, along a scale that stretches the range to the whole line."""
        values = rough((self.node,), self.env)
        if values is None:
            return None
        low, high = (end if end is None else float(end) for end in (self.low, self.high))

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


def least(binder: Binder, numbers: Env, bits: int) -> tuple[Value, Formula] | None:
    """The infimum to so many bits, and an index close to it. A supremum's body is negated."""
    try:
        with precision(2 * bits):
            body = _Body(binder, numbers)
            start = body.roughly_lowest() if _Shape.CONVEX in body.shape(body.node) else None
            return _by_newton(body, arb(start), bits) if start else None
    except (*NO_ENCLOSURE, *NO_FLOAT):
        return None


def _by_newton(body: _Body, y: arb, bits: int) -> tuple[Value, Formula] | None:
    h = abs(y) * arb((1, -bits // 2 - 4))
    for _ in range(_MOST_STEPS):
        before, after = y - h, y + h
        if not (
            (body.low is None or before > body.low) and (body.high is None or after < body.high)
        ):
            return None
        here = arb(body.at(y))
        left, right = body.at(before) - here, body.at(after) - here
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
