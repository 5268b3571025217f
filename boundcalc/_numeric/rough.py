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
_PLAIN: dict[str, Callable[..., float]] = {"pow": math.pow, "abs": abs, "min": min, "max": max}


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
            raise NotImplementedError
        function = _PLAIN.get(node.op) or getattr(math, FUNCTIONS[node.op].floats or "", None)
        if function:
            return _applied(function, [*map(compiled, node.args)])
        if isinstance(node, tree.Call) and (written_out := defined(node)):
            return compiled(written_out)
        raise NotImplementedError

    try:
        return [*map(compiled, nodes)], constants
    except NotImplementedError:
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
