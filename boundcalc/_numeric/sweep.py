"""Fast floating-point evaluation over NumPy arrays. Nothing here is certified."""

import math
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np
from flint import arb, fmpq
from numpy.typing import ArrayLike, NDArray
from sympy import Symbol

from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula
from boundcalc._numeric import point
from boundcalc._numeric.certified import SIGNS_THAT_SATISFY
from boundcalc._numeric.node import Node, node_of
from boundcalc._numeric.precision import with_enough_precision
from boundcalc.errors import BoundcalcError

Floats = NDArray[np.float64]

_UFUNCS: dict[str, Callable[..., Any]] = {
    **{op: getattr(np, op) for op in ("exp", "abs", "floor", "ceil", "cosh", "sinh", "tanh")},
    "erf": np.vectorize(math.erf, otypes=[float]),
    "erfc": np.vectorize(math.erfc, otypes=[float]),
}
_FOLDS = {"add": np.add, "mul": np.multiply, "min": np.minimum, "max": np.maximum}


def approximate(formula: Formula, arrays: Mapping[str, ArrayLike]) -> Floats:
    """Values over the broadcast arrays, with NaN where the formula is undefined."""
    floats = {name: np.asarray(array, dtype=float) for name, array in arrays.items()}
    shape = np.broadcast_shapes(*(array.shape for array in floats.values()))
    with np.errstate(all="ignore"):
        return np.array(np.broadcast_to(_value(node_of(formula), floats), shape))


def satisfied(relation: Formula, arrays: Mapping[str, ArrayLike]) -> NDArray[np.bool_]:
    signs = np.sign(approximate(tree.sub(relation.lhs, relation.rhs), arrays))
    return np.isin(signs, SIGNS_THAT_SATISFY[relation.rel_op])


def _value(node: Node, arrays: Mapping[str, Floats]) -> Any:
    if not node.names:
        return np.float64(_by_balls(node, {}))
    if node.op == "name":
        return arrays[node.value]
    if node.op == "log":
        return _log(node.args[0], arrays)
    parts = [_value(argument, arrays) for argument in node.args]
    if node.op in _FOLDS:
        return reduce(_FOLDS[node.op], parts)
    if node.op == "pow":
        return np.where((parts[0] == 0) & (parts[1] < 0), np.nan, np.power(*parts))
    if node.op in _UFUNCS:
        return _UFUNCS[node.op](*parts)
    return _elementwise(node, parts, lambda formula: formula)


def _log(node: Node, arrays: Mapping[str, Floats]) -> Any:
    """Taken factor by factor where it can be, since growth functions overflow a float."""
    if not node.names:
        return np.float64(_by_balls(node_of(tree.log(node.formula)), {}))
    if node.op in ("factorial", "binomial", "binomial_sum", "binomial_cdf"):
        return _elementwise(node, [_value(argument, arrays) for argument in node.args], tree.log)
    if node.op == "exp":
        return _value(node.args[0], arrays)
    whole = _value(node, arrays)
    direct = np.where(whole > 0, np.log(whole), np.nan)
    if np.isfinite(direct).all() or node.op not in ("mul", "pow"):
        return direct
    if node.op == "mul":
        by_parts = sum(_log(argument, arrays) for argument in node.args)
    else:
        by_parts = _value(node.args[1], arrays) * _log(node.args[0], arrays)
    return np.where(np.isfinite(direct), direct, by_parts)


def _elementwise(node: Node, parts: list[Any], outer: Callable[[Formula], Formula]) -> Any:
    """For the functions that NumPy lacks."""
    names = [f"x{index}" for index in range(len(parts))]
    generic = node_of(outer(tree.rebuild(node.formula, [Symbol(name) for name in names])))

    def one(*numbers: float) -> float:
        if not all(map(math.isfinite, numbers)):
            return math.nan
        exact = (fmpq(*float(number).as_integer_ratio()) for number in numbers)
        return _by_balls(generic, dict(zip(names, exact, strict=True)))

    return np.vectorize(one, otypes=[float])(*parts)


def _by_balls(node: Node, env: dict[Any, Any]) -> float:
    try:
        return with_enough_precision(lambda: float(arb(point.value(node, env)).mid()))
    except BoundcalcError:
        return math.nan
