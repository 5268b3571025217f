"""A function of one variable in floats. It only guides searches, whose findings are certified."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS, defined
from boundcalc._formula.tree import Formula
from boundcalc._numeric import point
from boundcalc._numeric.node import Env
from boundcalc._numeric.precision import Imprecise
from boundcalc.errors import BoundcalcError

NO_FLOAT = (ArithmeticError, ValueError)
"""What a rough function raises where it has no value, or none that a float can hold."""

_Run = Callable[[list[float]], float]
_MOST_TERMS = 100_000


class _NoFloatForm(Exception):
    """A part of the formula cannot be run in floats."""


def _binomial_cdf(k: float, n: float, p: float) -> float:
    """The terms are added from k downwards, on the side of the mean where they fall."""
    if k >= n:
        return 1.0
    k = math.floor(k)
    if is_above := k > n * p:
        k, p = n - k - 1, 1 - p
    size = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
    total = term = math.exp(size + k * math.log(p) + (n - k) * math.log1p(-p))
    odds = (1 - p) / p
    for heads in range(int(k), max(int(k) - _MOST_TERMS, 0), -1):
        term *= odds * heads / (n - heads + 1)
        if total == (total := total + term):
            break
    return 1 - total if is_above else total


_PLAIN: dict[str, Callable[..., float]] = {"pow": math.pow, "abs": abs, "min": min, "max": max}
_PLAIN["binomial_cdf"] = _binomial_cdf


def rough(nodes: tuple[Formula, ...], env: Env) -> Callable[[float], list[float]] | None:
    """For nodes from `node_in`. None if a part of them has no float. Domains are not checked."""
    if (program := _program(nodes)) is None:
        return None
    runs, constants = program
    try:
        slots = [0.0, *[float(point.value(constant, env)) for constant in constants]]
    except (BoundcalcError, Imprecise, *NO_FLOAT):
        return None

    def at(x: float) -> list[float]:
        slots[0] = x
        return [run(slots) for run in runs]

    return at


@lru_cache(maxsize=1024)
def _program(nodes: tuple[Formula, ...]) -> tuple[list[_Run], list[Formula]] | None:
    constants: list[Formula] = []

    def compiled(node: Formula) -> _Run:
        if not node.names:
            constants.append(node)
            return operator.itemgetter(len(constants))
        if node.op == "name":
            return operator.itemgetter(0)
        if node.op in ("add", "mul"):
            return reduce(_sum if node.op == "add" else _product, map(compiled, node.args))
        if not isinstance(node, tree.Call | tree.Power):
            raise _NoFloatForm
        function = _PLAIN.get(node.op) or getattr(math, FUNCTIONS[node.op].floats or "", None)
        if function:
            return _applied(function, [*map(compiled, node.args)])
        if isinstance(node, tree.Call) and (written_out := defined(node)):
            return compiled(written_out)
        raise _NoFloatForm

    try:
        return [*map(compiled, nodes)], constants
    except _NoFloatForm:
        return None


def _sum(a: _Run, b: _Run) -> _Run:
    return lambda slots: a(slots) + b(slots)


def _product(a: _Run, b: _Run) -> _Run:
    return lambda slots: a(slots) * b(slots)


def _applied(function: Callable[..., float], arguments: Sequence[_Run]) -> _Run:
    first, *rest = arguments
    if not rest:
        return lambda slots: function(first(slots))
    return lambda slots: function(*[argument(slots) for argument in arguments])
