"""Convexity that the form of a formula shows, given the signs of its constant parts."""

from flint import fmpq

from boundcalc._formula.functions import Value
from boundcalc._formula.tree import Formula
from boundcalc._numeric import point
from boundcalc._numeric.node import Env

# A shape is a set of bits. Any but _UNKNOWN also says that there is a value on the whole range.
_UNKNOWN, _CONVEX, _CONCAVE = 0, 1, 2
_AFFINE = _CONVEX | _CONCAVE
_LOG_CONVEX = _CONVEX | 4
"""Positive, with a convex logarithm."""

_OF_NEGATIVE = {_CONVEX: _CONCAVE, _CONCAVE: _CONVEX, _AFFINE: _AFFINE, _UNKNOWN: _UNKNOWN}
_ZERO, _ONE = fmpq(0), fmpq(1)


def _is(shape: int, kind: int) -> bool:
    return shape & kind == kind


class Shapes:
    """For nodes from `node_in`, strictly between two ends, of which None is an infinite one."""

    def __init__(self, env: Env, name: str, low: Value | None, high: Value | None) -> None:
        self.env, self.name, self.low, self.high = env, name, low, high

    def at(self, node: Formula, x: Value) -> Value:
        self.env[self.name] = x
        return point.value(node, self.env)

    def is_convex(self, node: Formula) -> bool:
        return _is(self._shape(node), _CONVEX)

    def _shape(self, node: Formula) -> int:
        if not node.names:
            return _AFFINE | _LOG_CONVEX if point.value(node, self.env) > _ZERO else _AFFINE
        op = node.op
        if op == "name":
            return _AFFINE
        if op == "add":
            shape = _AFFINE | _LOG_CONVEX
            for term in node.args:
                shape &= shape and self._shape(term)
            return shape
        if op == "mul":
            return self._of_product(*node.args)
        if op == "pow":
            return self._of_power(*node.args)
        inner = self._shape(node.args[0]) if op in ("exp", "cosh", "log") else _UNKNOWN
        if op != "log":
            return _LOG_CONVEX if _is(inner, _CONVEX if op == "exp" else _AFFINE) else _UNKNOWN
        if _is(inner, _LOG_CONVEX):
            return _CONVEX
        return _CONCAVE if self._is_positive_line(node.args[0], inner) else _UNKNOWN

    def _of_product(self, first: Formula, *rest: Formula) -> int:
        if first.names or len(rest) > 1:
            is_log_convex = all(_is(self._shape(part), _LOG_CONVEX) for part in (first, *rest))
            return _LOG_CONVEX if is_log_convex else _UNKNOWN
        factor, shape = point.value(first, self.env), self._shape(rest[0])
        if factor > _ZERO:
            return shape
        return _OF_NEGATIVE[shape & _AFFINE] if factor < _ZERO else _UNKNOWN

    def _of_power(self, base: Formula, exponent: Formula) -> int:
        shape = self._shape(base)
        if exponent.names:
            is_exponential = not base.names and _is(shape, _LOG_CONVEX)
            return (
                _LOG_CONVEX if is_exponential and _is(self._shape(exponent), _AFFINE) else _UNKNOWN
            )
        power = point.value(exponent, self.env)
        if _is(shape, _LOG_CONVEX) and power > 0:
            return _LOG_CONVEX
        if _is(shape, _AFFINE) and power == 2:
            return _CONVEX
        if not self._is_positive_line(base, shape):
            return _UNKNOWN
        if power < 0 or power > 1:
            return _LOG_CONVEX if power < 0 else _CONVEX
        return _CONCAVE if 0 < power < 1 else _UNKNOWN

    def _is_positive_line(self, node: Formula, shape: int) -> bool:
        if not _is(shape, _AFFINE):
            return False
        slope = self.at(node, _ONE) - self.at(node, _ZERO)
        end = self.low if slope > _ZERO else self.high if slope < _ZERO else None
        return end is not None and bool(self.at(node, end) >= _ZERO)
