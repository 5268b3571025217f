"""The value of a formula at a point, at the current precision.

Each node is compiled once into a closure. A closure raises `UndefinedError` only where the formula
certainly has no value, and `Imprecise` where this precision cannot tell.
"""

import operator
from collections.abc import Callable
from functools import lru_cache, reduce

from flint import arb, fmpq, fmpz

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS, Value, defined
from boundcalc._formula.functions.record import EXACT_BITS
from boundcalc._formula.tree import SIGNS_THAT_SATISFY, Formula, Relation
from boundcalc._numeric.node import Env, difference, fact_for, quoted
from boundcalc._numeric.precision import Imprecise
from boundcalc._numeric.ties import Ties
from boundcalc.errors import FormulaError, LimitError, UndefinedError

MAX_LOG_BITS = 20_000
"""exp(x) is refused once x itself passes 2 to this power."""

_Run = Callable[[Env], Value]
_ZERO, _ONE = fmpq(0), fmpq(1)
_NOUGHT = arb(0)
_LONGEST = 2 * EXACT_BITS
_MAX_LOG = arb(2) ** MAX_LOG_BITS


def value(node: Formula, env: Env) -> Value:
    run: _Run = node.compiled or _compiled(node)
    return run(env)


def settle(node: Formula, env: Env, ball: Value) -> Value:
    """The node's value as a rational if it can be shown to be one, and otherwise `ball`."""
    if type(ball) is fmpq:
        return ball
    exact = Ties(env, value).rational(node)
    return ball if exact is None else exact


def signed(node: Formula, env: Env) -> Value:
    """The node's value, as a rational or as a ball that is clear of zero."""
    result = value(node, env)
    if type(result) is fmpq or result > _NOUGHT or result < _NOUGHT:
        return result
    result = settle(node, env, result)
    if type(result) is not fmpq:
        raise Imprecise
    return result


def sign(node: Formula, env: Env) -> int:
    result = signed(node, env)
    return 1 if result > 0 else -1 if result < 0 else 0


def satisfies(relation: Relation, env: Env) -> bool:
    return sign(difference(relation), env) in SIGNS_THAT_SATISFY[relation.op]


def _compiled(node: Formula) -> _Run:
    node.compiled = node.compiled or _closure(node)
    return node.compiled


@lru_cache(maxsize=8192)
def _closure(node: Formula) -> _Run:
    match node:
        case tree.Number():
            exact = fmpq(node.p, node.q)
            return lambda env: exact
        case tree.Variable(name):
            return operator.itemgetter(name)
        case _ if node.op in COMPILERS:
            return COMPILERS[node.op](node)
        case tree.Call():
            return _function(node)
    raise FormulaError(f"expected a number; got '{quoted(node)}'.")


def _fixed(node: Formula) -> _Run:
    inner, key = _compiled(node.args[0]), object()  # A node is slower to hash.

    def run(env: Env) -> Value:
        result = env.get(key)
        if result is None:
            result = inner(env)
            if type(result) is arb and result.contains(0):
                result = settle(node.args[0], env, result)
            env[key] = result
        return result

    return run


def _add(node: Formula) -> _Run:
    first, *rest = map(_compiled, node.args)

    def run(env: Env) -> Value:
        total = first(env)
        for term in rest:
            total += term(env)
            if type(total) is fmpq and total.height_bits() > _LONGEST:
                total = arb(total)
        return total

    return run


def _mul(node: Formula) -> _Run:
    first, *rest = map(_compiled, node.args)

    def run(env: Env) -> Value:
        product = first(env)
        for factor in rest:
            product *= factor(env)
            if type(product) is fmpq and product.height_bits() > _LONGEST:
                product = arb(product)
        return product

    return run


def _pow(node: Formula) -> _Run:
    base, exponent = node.args
    constant = exponent.args[0] if exponent.op == "fixed" else exponent
    if not isinstance(constant, tree.Number) or constant.q != 1 or abs(constant.p) > 16:
        return lambda env: _power(node, env)
    whole, inner = constant.p, _compiled(base)

    def run(env: Env) -> Value:
        number = inner(env)
        if type(number) is fmpq:
            if number.height_bits() < EXACT_BITS // 16 and (whole >= 0 or number != 0):
                return number**whole
        elif number > 0 or number < 0:
            return number**whole
        elif whole > 0:
            return reduce(operator.mul, [number] * whole)
        return _power(node, env)

    return run


def _power(node: Formula, env: Env) -> Value:
    base = signed(node.args[0], env)
    if base == 0:
        exponent_sign = sign(node.args[1], env)
        if exponent_sign < 0:
            raise _undefined(node, "it divides by zero")
        return _ZERO if exponent_sign else _ONE
    exponent = value(node.args[1], env)
    if base > 0:
        return _positive_power(node, base, exponent)
    whole = _whole(node.args[1], env)
    if whole is None:
        raise _undefined(node, "it takes a root or a fractional power of a negative number")
    size = _positive_power(node, -base, fmpq(whole))
    return -size if whole % 2 else size


def _positive_power(node: Formula, base: Value, exponent: Value) -> Value:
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


def _exp(node: Formula, exponent: Value) -> Value:
    if isinstance(exponent, fmpq):
        if exponent == 0:
            return _ONE
        exponent = arb(exponent)
    result = exponent.exp()
    if not result.is_finite():
        raise _too_large(node) if exponent > _MAX_LOG else Imprecise
    return result


def _log(node: Formula) -> _Run:
    (argument,) = node.args
    inner = _compiled(argument)

    def run(env: Env) -> Value:
        number = inner(env)
        if type(number) is arb and number > _NOUGHT:
            return number.log()
        if not number > 0:
            number = signed(argument, env)
            if not number > 0:
                what = "zero" if number == 0 else "a negative number"
                raise _undefined(node, f"it takes the logarithm of {what}")
        if isinstance(number, fmpq):
            return _ZERO if number == 1 else arb(number).log()
        return number.log()

    return run


def _function(node: tree.Call) -> _Run:
    record = FUNCTIONS[node.op]
    arguments = list(map(_compiled, node.args))
    names = [parameter.name for parameter in record.parameters]
    written_out = defined(node) if record.ball is None else None
    if record.ball is None and written_out is None:
        raise FormulaError(f"{node.op} cannot be evaluated.")

    def is_settled(result: Value, numbers: list[Value]) -> bool:
        if isinstance(result, fmpq):
            return True
        is_unsure = record.whole and any(isinstance(number, arb) for number in numbers)
        return result.is_finite() and not (is_unsure and result.abs_lower() < _MAX_LOG)

    def run(env: Env) -> Value:
        numbers = [argument(env) for argument in arguments]
        for condition in record.domain:
            _require(node, condition, dict(zip(names, numbers, strict=True)), env)
        if record.ball is None:
            return value(written_out or node, env)
        result = record.ball(*numbers)
        if not is_settled(result, numbers):
            numbers = [settle(part, env, x) for part, x in zip(node.args, numbers, strict=True)]
            result = record.ball(*numbers)
        return result if is_settled(result, numbers) else _by_identity(node, numbers, env)

    return run


def _require(node: Formula, condition: Relation, numbers: Env, env: Env) -> None:
    """Check a condition on the arguments' values, or at a tie on the arguments themselves."""
    try:
        is_met = satisfies(condition, numbers)
    except Imprecise:
        is_met = (
            sign(fact_for(node, difference(condition)), env) in SIGNS_THAT_SATISFY[condition.op]
        )
    if not is_met:
        needed = quoted(fact_for(node, condition))
        if condition == tree.whole(condition.lhs):
            needed = f"{quoted(fact_for(node, condition.lhs))} to be a whole number"
        raise _undefined(node, f"it needs {needed}")


def _by_identity(node: Formula, numbers: list[Value], env: Env) -> Value:
    """For a point where Arb gives no value, such as the end of a domain."""
    if any(abs(arb(number)) > _MAX_LOG for number in numbers):
        raise _too_large(node)
    equal = Ties(env, value).identity(node)
    if equal is None:
        raise Imprecise
    return value(equal, env)


def _whole(argument: Formula, env: Env) -> fmpz | None:
    """The argument's value if it is a whole number, and None if it is not."""
    number = value(argument, env)
    if type(number) is arb and not number.contains_integer():
        return None
    number = settle(argument, env, number)
    if isinstance(number, arb):
        raise Imprecise
    return number.p if number.q == 1 else None


def _undefined(node: Formula, cause: str) -> UndefinedError:
    return UndefinedError(f"{quoted(node)} is undefined: {cause}.")


def _too_large(node: Formula) -> LimitError:
    return LimitError(
        f"{quoted(node)} is too large: the limit is exp(2^{MAX_LOG_BITS}). Work with its logarithm."
    )


def _exponential(node: Formula) -> _Run:
    inner = _compiled(node.args[0])
    return lambda env: _exp(node, inner(env))


# Logarithms and exponentials are in nearly every bound, so they skip the table's general way.
# The `binders` package, which stands on every evaluator, adds its own kinds.
COMPILERS: dict[str, Callable[[Formula], _Run]] = {
    "e": lambda node: lambda env: arb.const_e(),
    "pi": lambda node: lambda env: arb.pi(),
    "fixed": _fixed,
    "moving": lambda node: _compiled(node.args[0]),
    "add": _add,
    "mul": _mul,
    "pow": _pow,
    "log": _log,
    "exp": _exponential,
}
