"""The value of a formula at a point, at the current precision.

Each node is compiled once into a closure. A closure raises `UndefinedError` only where the formula
certainly has no value, and `Imprecise` where this precision cannot tell.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

from flint import arb, fmpq, fmpz

from boundcalc._formula.functions import binomial_values as binomial
from boundcalc._formula.functions.record import EXACT_BITS
from boundcalc._numeric.node import Env, Node, Number
from boundcalc._numeric.precision import Imprecise
from boundcalc._numeric.ties import Ties
from boundcalc.errors import LimitError, UndefinedError

MAX_LOG_BITS = 20_000
"""exp(x) is refused once x itself passes 2 to this power."""

_Run = Callable[[Env], Number]
_ZERO, _ONE = fmpq(0), fmpq(1)
_MAX_LOG = arb(2) ** MAX_LOG_BITS
_MAX_EXACT_FACTORIAL = 10_000


def value(node: Node, env: Env) -> Number:
    return (node.run or _compiled(node))(env)


def settle(node: Node, env: Env, ball: Number) -> Number:
    """The node's value as a rational if it can be shown to be one, and otherwise `ball`."""
    if type(ball) is fmpq:
        return ball
    exact = Ties(env, value).rational(node)
    return ball if exact is None else exact


def signed(node: Node, env: Env) -> Number:
    """The node's value, as a rational or as a ball that is clear of zero."""
    result = value(node, env)
    if type(result) is fmpq or result > 0 or result < 0:
        return result
    result = settle(node, env, result)
    if type(result) is not fmpq:
        raise Imprecise
    return result


def sign(node: Node, env: Env) -> int:
    result = signed(node, env)
    return 1 if result > 0 else -1 if result < 0 else 0


def _compiled(node: Node) -> _Run:
    if node.run is None:
        node.run = _COMPILERS.get(node.op, _function)(node)
    return node.run


def _fixed(node: Node) -> _Run:
    inner = _compiled(node.args[0])

    def run(env: Env) -> Number:
        result = env.get(node)
        if result is None:
            result = inner(env)
            if type(result) is arb and result.contains(0):
                result = settle(node.args[0], env, result)
            env[node] = result
        return result

    return run


def _add(node: Node) -> _Run:
    first, *rest = map(_compiled, node.args)

    def run(env: Env) -> Number:
        total = first(env)
        for term in rest:
            total += term(env)
            if type(total) is fmpq and total.height_bits() > 2 * EXACT_BITS:
                total = arb(total)
        return total

    return run


def _mul(node: Node) -> _Run:
    first, *rest = map(_compiled, node.args)

    def run(env: Env) -> Number:
        product = first(env)
        for factor in rest:
            product *= factor(env)
            if type(product) is fmpq and product.height_bits() > 2 * EXACT_BITS:
                product = arb(product)
        return product

    return run


def _pow(node: Node) -> _Run:
    base, exponent = node.args
    constant = exponent.args[0] if exponent.op == "fixed" else exponent
    if constant.op != "number" or constant.value.q != 1 or abs(constant.value) > 16:
        return lambda env: _power(node, env)
    whole, inner = int(constant.value.p), _compiled(base)

    def run(env: Env) -> Number:
        number = inner(env)
        if type(number) is fmpq:
            if number.height_bits() < EXACT_BITS // 16 and (whole >= 0 or number != 0):
                return number**whole
        elif number > 0 or number < 0:
            return number**whole
        elif whole > 0:
            return reduce(arb.__mul__, [number] * whole)
        return _power(node, env)

    return run


def _power(node: Node, env: Env) -> Number:
    base = signed(node.args[0], env)
    if base == 0:
        exponent_sign = sign(node.args[1], env)
        if exponent_sign < 0:
            raise _undefined(node, "it divides by zero")
        return _ZERO if exponent_sign else _ONE
    exponent = value(node.args[1], env)
    if base > 0:
        return _positive_power(node, base, exponent)
    exponent = _whole(node.args[1], env)
    if exponent is None:
        raise _undefined(node, "it takes a root or a fractional power of a negative number")
    size = _positive_power(node, -base, fmpq(exponent))
    return -size if exponent % 2 else size


def _positive_power(node: Node, base: Number, exponent: Number) -> Number:
    if exponent == 0 or base == 1:
        return _ONE
    if type(exponent) is fmpq and type(base) is fmpq:
        bits = base.height_bits()
        if exponent.q <= bits and abs(exponent) * (bits - 1 or 1) <= EXACT_BITS:
            degree = int(exponent.q)
            root = fmpq(base.p.root(degree), base.q.root(degree))
            if root**degree == base:
                return root**exponent.p
    return _exp(node, exponent * arb(base).log())


def _exp(node: Node, exponent: Number) -> Number:
    if type(exponent) is fmpq:
        if exponent == 0:
            return _ONE
        exponent = arb(exponent)
    result = exponent.exp()
    if not result.is_finite():
        raise _too_large(node) if exponent > _MAX_LOG else Imprecise
    return result


def _log(node: Node) -> _Run:
    (argument,) = node.args
    inner = _compiled(argument)

    def run(env: Env) -> Number:
        number = inner(env)
        if not number > 0:
            number = signed(argument, env)
            if not number > 0:
                what = "zero" if number == 0 else "a negative number"
                raise _undefined(node, f"it takes the logarithm of {what}")
        if type(number) is fmpq:
            return _ZERO if number == 1 else arb(number).log()
        return number.log()

    return run


def _function(node: Node) -> _Run:
    function = _FUNCTIONS[node.op]
    return lambda env: function(node, env)


def _smooth(node: Node, env: Env) -> Number:
    number = value(node.args[0], env)
    if number == 0:
        return _ONE if node.op in ("erfc", "cosh") else _ZERO
    result = getattr(arb(number), node.op)()
    if not result.is_finite():
        raise _too_large(node) if abs(number) > _MAX_LOG else Imprecise
    return result


def _extreme(node: Node, env: Env) -> Number:
    best, *others = (value(argument, env) for argument in node.args)
    for other in others:
        larger, smaller = (best, other) if node.op == "max" else (other, best)
        if larger <= smaller:
            best = other
        elif not larger >= smaller:
            best = getattr(arb(best), node.op)(other)
    return best


def _rounded(node: Node, env: Env) -> Number:
    return _round(node.args[0], env, node.op)


def _round(argument: Node, env: Env, op: str) -> Number:
    number = value(argument, env)
    if type(number) is arb:
        if number.is_finite() and number.abs_lower() > _MAX_LOG:
            return number + arb(0, 1)
        nearest = getattr(number, op)().unique_fmpz() if number.rad() < 1 else None
        if nearest is not None:
            return fmpq(nearest)
        number = settle(argument, env, number)
        if type(number) is arb:
            raise Imprecise
    return fmpq(getattr(number, op)())


def _whole(argument: Node, env: Env) -> fmpz | None:
    """The argument's value if it is a whole number, and None if it is not."""
    number = value(argument, env)
    if type(number) is arb and not number.contains_integer():
        return None
    number = settle(argument, env, number)
    if type(number) is arb:
        raise Imprecise
    return number.p if number.q == 1 else None


def _nonnegative(node: Node, env: Env, position: int) -> Number:
    argument = node.args[position]
    number = signed(argument, env)
    if number < 0:
        raise _undefined(node, f"{argument} is negative")
    return (
        settle(argument, env, number)
        if type(number) is arb and number.contains_integer()
        else number
    )


def _probability(node: Node, env: Env, position: int) -> Number:
    number = _nonnegative(node, env, position)
    if number > 1:
        raise _undefined(node, f"{node.args[position]} is above 1")
    if not number <= 1:
        raise Imprecise
    return number


def _counts(node: Node, env: Env, total_at: int, most_at: int) -> tuple[fmpz, fmpz]:
    _nonnegative(node, env, total_at)
    _nonnegative(node, env, most_at)
    total = _whole(node.args[total_at], env)
    if total is None:
        raise _undefined(node, f"{node.args[total_at]} is not a whole number")
    most = _round(node.args[most_at], env, "floor")
    if type(most) is arb:
        raise _too_large(node)
    return total, most.p


def _factorial(node: Node, env: Env) -> Number:
    number = _nonnegative(node, env, 0)
    if type(number) is fmpq and number.q == 1 and number <= _MAX_EXACT_FACTORIAL:
        return fmpq(fmpz.fac_ui(int(number.p)))
    if number > _MAX_LOG:
        raise _too_large(node)
    return _exp(node, arb(number + 1).lgamma())


def _binomial(node: Node, env: Env) -> Number:
    n, k = _nonnegative(node, env, 0), _nonnegative(node, env, 1)
    result = binomial.choose(n, k)
    if type(result) is arb and not result.is_finite():
        raise _too_large(node) if n > _MAX_LOG or k > _MAX_LOG else Imprecise
    return result


def _binomial_cdf(node: Node, env: Env) -> Number:
    total, most = _counts(node, env, total_at=1, most_at=0)
    return binomial.tail(most, total, _probability(node, env, 2))


def _kl(node: Node, env: Env) -> Number:
    p, q = _probability(node, env, 0), _probability(node, env, 1)
    if q == 0 or q == 1:
        raise _undefined(node, "its second argument must lie strictly between 0 and 1")
    return relative_entropy(p, q)


def relative_entropy(p: Number, q: Number) -> Number:
    if p == q:
        return _ZERO
    return sum(_ZERO if a == 0 else a * arb(a / b).log() for a, b in ((p, q), (1 - p, 1 - q)))


def _lambertw(node: Node, env: Env) -> Number:
    number = signed(node.args[0], env)
    branch = int(value(node.args[1], env).p) if node.args[1:] else 0
    if number < -arb(-1).exp() or (branch and number >= 0):
        raise _undefined(node, "that branch of Lambert's W has no real value there")
    return _ZERO if number == 0 else arb(number).lambertw(branch)


def _undefined(node: Node, cause: str) -> UndefinedError:
    return UndefinedError(f"{node} is undefined: {cause}.")


def _too_large(node: Node) -> LimitError:
    return LimitError(
        f"{node} is too large: the limit is exp(2^{MAX_LOG_BITS}). Work with its logarithm."
    )


def _finite(function: Callable[[Node, Env], Number]) -> Callable[[Node, Env], Number]:
    def checked(node: Node, env: Env) -> Number:
        result = function(node, env)
        if type(result) is arb and not result.is_finite():
            raise Imprecise
        return result

    return checked


_FUNCTIONS: dict[str, Callable[[Node, Env], Number]] = {
    "e": lambda node, env: arb.const_e(),
    "pi": lambda node, env: arb.pi(),
    "exp": lambda node, env: _exp(node, value(node.args[0], env)),
    "abs": lambda node, env: abs(value(node.args[0], env)),
    **dict.fromkeys(["erf", "erfc", "cosh", "sinh", "tanh"], _smooth),
    **dict.fromkeys(["min", "max"], _extreme),
    **dict.fromkeys(["floor", "ceil"], _rounded),
    "factorial": _factorial,
    "binomial": _binomial,
    "binomial_sum": _finite(lambda node, env: binomial.partial_sum(*_counts(node, env, 0, 1))),
    "binomial_cdf": _finite(_binomial_cdf),
    "kl": _finite(_kl),
    "lambertw": _finite(_lambertw),
}


def _leaf(node: Node) -> _Run:
    held: Any = node.value
    return (lambda env: env[held]) if node.op == "name" else (lambda env: held)


_COMPILERS: dict[str, Callable[[Node], _Run]] = {
    "number": _leaf,
    "name": _leaf,
    "fixed": _fixed,
    "add": _add,
    "mul": _mul,
    "pow": _pow,
    "log": _log,
}
