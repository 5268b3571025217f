"""The range of each function of the language over intervals, and which way it moves there."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import product

from flint import arb, fmpq

from boundcalc._formula.functions import binomial_values as binomial
from boundcalc._numeric import point
from boundcalc._numeric.interval import (
    EVERYTHING,
    INFINITY,
    MINUS_INFINITY,
    NOT_NEGATIVE,
    ONE,
    ZERO,
    Interval,
    above,
    below,
)
from boundcalc._numeric.node import Node, Number
from boundcalc.errors import LimitError

_ZERO, _ONE = arb(0), arb(1)
_UNIT = Interval(_ZERO, _ONE)
# The factorial falls to 0.8856 at 0.4616, and rises from there.
_FACTORIAL_TURN = Interval.between(fmpq(46, 100), fmpq(47, 100))
_LEAST_FACTORIAL = below(arb(fmpq(88, 100)))

Directions = Sequence[int]
"""For each argument: 1 if the function never falls in it, -1 if it never rises, 0 if unknown."""


class Unsure(Exception):
    """The formula may be undefined somewhere on the interval."""


class Nowhere(Unsure):
    """The formula is undefined on all of the interval."""


def enclose(node: Node, ranges: Mapping[str, Interval], where_defined: bool = False) -> Interval:
    """An interval that holds every value of the node, for real variables in `ranges`.

    With `where_defined`, points outside the domain of a logarithm or a power are passed over.
    """
    if not node.names:
        return Interval.around(point.value(node, {}))
    if node.op == "name":
        return ranges[node.value]
    parts = [enclose(argument, ranges, where_defined) for argument in node.args]
    if where_defined:
        parts[0] = _within_domain(node, parts[0])
    if node.op in ("add", "mul"):
        return reduce(Interval.__add__ if node.op == "add" else Interval.__mul__, parts)
    if node.op == "pow":
        exponent = node.args[1]
        return power(parts[0], parts[1], exponent.value if exponent.op == "number" else None)
    return image(node.op, parts, [False] * len(parts))[0]


def _within_domain(node: Node, first: Interval) -> Interval:
    """The values of a node's first argument that the node accepts."""
    exponent = node.args[1].value if node.op == "pow" and node.args[1].op == "number" else None
    if (node.op != "log" and exponent is None) or first.is_zero:
        return first
    if (exponent is None or exponent.q != 1) and first.hi >= _ZERO:
        first = first.meet(NOT_NEGATIVE)
    is_pole = exponent is None or exponent < 0
    return Interval(first.lo, first.hi, first.nonzero or (is_pole and not first.is_zero))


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


def image(op: str, args: Sequence[Interval], whole: Sequence[bool]) -> tuple[Interval, Directions]:
    """A function's range and directions. `whole` marks arguments that take only whole values."""
    if op in _UNARY:
        return _UNARY[op](args[0])
    if op in ("min", "max"):
        pick = min if op == "min" else max
        result = Interval(pick(a.lo for a in args), pick(a.hi for a in args))
        signs = [a.is_positive if op == "max" else a.is_negative for a in args]
        nonzero = any(signs) or all(a.nonzero for a in args)
        return Interval(result.lo, result.hi, nonzero), [1] * len(args)
    return _SEVERAL[op](args, whole)


def _direction_of_size(x: Interval) -> int:
    return 1 if x.lo >= _ZERO else -1 if x.hi <= _ZERO else 0


def _odd(
    function: Callable[[arb], arb], most: arb
) -> Callable[[Interval], tuple[Interval, Directions]]:
    def rule(x: Interval) -> tuple[Interval, Directions]:
        result = x.rising(function, most.neg(True), most)
        return Interval(result.lo, result.hi, x.nonzero), [1]

    return rule


def _log(x: Interval) -> tuple[Interval, Directions]:
    require_positive(x)
    return x.log(), [1]


def _erfc(x: Interval) -> tuple[Interval, Directions]:
    result = (-x).rising(lambda end: end.neg(True).erfc(), _ZERO, arb(2))
    return Interval(result.lo, result.hi, True), [-1]


def _factorial(x: Interval) -> tuple[Interval, Directions]:
    require_not_negative(x)
    result = x.rising(lambda end: (end + 1).gamma(), _LEAST_FACTORIAL)
    if x.lo >= _FACTORIAL_TURN.hi:
        return result, [1]
    return Interval(_LEAST_FACTORIAL, max(result.hi, _ONE)), [-(x.hi <= _FACTORIAL_TURN.lo)]


_UNARY: dict[str, Callable[[Interval], tuple[Interval, Directions]]] = {
    "log": _log,
    "exp": lambda x: (x.exp(), [1]),
    "abs": lambda x: (abs(x), [_direction_of_size(x)]),
    "cosh": lambda x: (abs(x).rising(arb.cosh, least=_ONE), [_direction_of_size(x)]),
    "sinh": _odd(arb.sinh, INFINITY),
    "tanh": _odd(arb.tanh, _ONE),
    "erf": _odd(arb.erf, _ONE),
    "erfc": _erfc,
    "floor": lambda x: (x.rising(arb.floor), [1]),
    "ceil": lambda x: (x.rising(arb.ceil), [1]),
    "factorial": _factorial,
}


def _by_corners(
    function: Callable[..., Number], args: Sequence[Interval], ways: Directions, within: Interval
) -> tuple[Interval, Directions]:
    """The range of a function that is monotone in each argument that varies."""
    if any(not way and a.lo < a.hi for a, way in zip(args, ways, strict=True)):
        return within, ways

    def corner(side: int) -> arb:
        ends = [a.hi if way == side else a.lo for a, way in zip(args, ways, strict=True)]
        try:
            is_finite = all(end.is_finite() and abs(end) < _LARGEST_CORNER for end in ends)
            return arb(function(*ends)) if is_finite else arb.nan()
        except LimitError:
            return arb.nan()

    return Interval(below(corner(-1)), above(corner(1))).meet(within), ways


_LARGEST_CORNER = arb(2) ** 4096


def _floor(end: arb) -> Number:
    # A tiny end has a denominator too long to write out, and FLINT would abort on it.
    return (fmpq(0) if _ZERO <= end < _ONE else end.fmpq()).floor()


def as_rational(x: Interval) -> fmpq | None:
    """The one point of the interval, if it has only one and that is short enough to write out."""
    is_short = x.is_zero or 1 / _LARGEST_CORNER < abs(x.lo) < _LARGEST_CORNER
    return x.lo.fmpq() if x.lo == x.hi and is_short else None


def _binomial(args: Sequence[Interval], whole: Sequence[bool]) -> tuple[Interval, Directions]:
    n, k = args
    require_not_negative(n)
    require_not_negative(k)
    if all(whole) and n.hi < k.lo:
        return ZERO, [1, 1]
    if not (n.lo >= k.hi or all(whole)):
        return EVERYTHING, [0, 0]
    ways = [1, 1 if 2 * k.hi <= n.lo else -1 if 2 * k.lo >= n.hi else 0]
    if all(whole):
        args = [Interval(below(a.lo.ceil()), above(a.hi.floor())) for a in args]
    return _by_corners(binomial.choose, args, ways, NOT_NEGATIVE)


def _require_counts(total: Interval, most: Interval, is_whole: bool) -> None:
    require_not_negative(total)
    require_not_negative(most)
    if not is_whole:
        raise Unsure


def _require_probability(p: Interval) -> None:
    require_not_negative(p)
    require_not_negative(ONE - p)


def _binomial_sum(args: Sequence[Interval], whole: Sequence[bool]) -> tuple[Interval, Directions]:
    _require_counts(args[0], args[1], whole[0])
    return _by_corners(
        lambda m, d: binomial.partial_sum(_floor(m), _floor(d)),
        args,
        [1, 1],
        Interval(_ONE, INFINITY),
    )


def _binomial_cdf(args: Sequence[Interval], whole: Sequence[bool]) -> tuple[Interval, Directions]:
    _require_counts(args[1], args[0], whole[1])
    _require_probability(args[2])
    return _by_corners(
        lambda k, m, p: binomial.tail(_floor(k), _floor(m), p), args, [1, -1, -1], _UNIT
    )


def _kl(args: Sequence[Interval], whole: Sequence[bool]) -> tuple[Interval, Directions]:
    p, q = args
    _require_probability(p)
    require_positive(q)
    require_positive(ONE - q)
    # kl is convex, so it is largest at a corner.
    corners = product((p.lo, p.hi), (q.lo, q.hi))
    most = max(above(arb(point.relative_entropy(*corner))) for corner in corners)
    in_q = _direction_of_size(q - p)
    return _by_corners(point.relative_entropy, args, [-in_q, in_q], Interval(_ZERO, most))


def _lambertw(args: Sequence[Interval], whole: Sequence[bool]) -> tuple[Interval, Directions]:
    x = args[0]
    require_positive(x + (-ONE).exp())
    if args[1:] and not args[1].is_zero:
        require_positive(-x)
        lower = (-x).rising(lambda end: end.neg(True).lambertw(-1), MINUS_INFINITY, -_ONE)
        return lower, [-1, 1]
    return x.rising(arb.lambertw, least=-_ONE), [1] * len(args)


_SEVERAL = {
    "binomial": _binomial,
    "binomial_sum": _binomial_sum,
    "binomial_cdf": _binomial_cdf,
    "kl": _kl,
    "lambertw": _lambertw,
}
