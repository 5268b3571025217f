"""Fast floating-point evaluation over NumPy arrays. Nothing here is certified."""

import importlib
import math
from collections.abc import Mapping
from functools import lru_cache, partial, reduce
from typing import Any

import numpy as np
from flint import arb, fmpq
from numpy.typing import ArrayLike, NDArray

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS
from boundcalc._formula.tree import SIGNS_THAT_SATISFY, Formula, Relation
from boundcalc._numeric import point
from boundcalc._numeric.node import difference
from boundcalc._numeric.precision import with_enough_precision
from boundcalc.errors import BoundcalcError

Floats = NDArray[np.float64]


def approximate(formula: Formula, arrays: Mapping[str, ArrayLike]) -> Floats:
    """Values over the broadcast arrays, with NaN where the formula is undefined."""
    floats = {name: np.asarray(array, dtype=float) for name, array in arrays.items()}
    shape = np.broadcast_shapes(*(array.shape for array in floats.values()))
    with np.errstate(all="ignore"):
        return np.array(np.broadcast_to(_value(formula, floats), shape))


def satisfied(relation: Relation, arrays: Mapping[str, ArrayLike]) -> NDArray[np.bool_]:
    signs = np.sign(approximate(difference(relation), arrays))
    return np.isin(signs, SIGNS_THAT_SATISFY[relation.op])


def _value(node: Formula, arrays: Mapping[str, Floats]) -> Any:
    if isinstance(node, tree.Variable):
        return arrays[node.name]
    if node.op == "log" and node.names:
        return _log(node.args[0], arrays)
    if not _has_floats(node):
        return _by_balls(node, arrays)
    parts = [_value(argument, arrays) for argument in node.args]
    if node.op == "add":
        return reduce(np.add, parts)
    if node.op == "mul":
        whole = reduce(np.multiply, parts)
        if not any(np.isinf(part).any() for part in parts):
            return whole
        # A growth function may overflow where its product with a tail bound does not.
        by_logs = np.exp(sum(_log(factor, arrays) for factor in node.args))
        return np.where(np.isfinite(whole) | np.isnan(by_logs), whole, by_logs)
    if node.op == "pow":
        # NumPy takes NaN^0 and 1^NaN to be 1.
        has_none = np.isnan(parts[0]) | np.isnan(parts[1]) | ((parts[0] == 0) & (parts[1] < 0))
        return np.where(has_none, np.nan, np.power(*parts))
    record = FUNCTIONS[node.op]
    name = str(record.floats)
    ufunc = getattr(np if hasattr(np, name) else importlib.import_module("scipy.special"), name)
    values = reduce(ufunc, parts) if record.variadic else ufunc(*parts)
    given = {parameter.name: parts[at] for at, parameter in enumerate(record.parameters)}
    for condition in record.domain:
        values = np.where(satisfied(condition, given), values, np.nan)
    return values


def _has_floats(node: Formula) -> bool:
    if isinstance(node, tree.Call):
        return bool(node.names and FUNCTIONS[node.op].floats)
    return bool(node.names) and node.op in ("add", "mul", "pow")


def _log(node: Formula, arrays: Mapping[str, Floats]) -> Any:
    """Taken factor by factor where it can be, since growth functions overflow a float."""
    if node.op == "exp":
        return _value(node.args[0], arrays)
    if node.op != "name" and not _has_floats(node):
        return _by_balls(tree.log(node), arrays)
    whole = _value(node, arrays)
    direct = np.where(whole > 0, np.log(whole), np.nan)
    if np.isfinite(direct).all() or node.op not in ("add", "mul", "pow"):
        return direct
    by_parts: Any
    if node.op == "add":
        # Beside a term that overflows, those that do not are lost in the rounding.
        logs = (np.nan_to_num(_log(term, arrays), nan=-np.inf, posinf=np.inf) for term in node.args)
        by_parts = np.where(whole == np.inf, reduce(np.logaddexp, logs), np.nan)
    elif node.op == "mul":
        by_parts = sum(_log(argument, arrays) for argument in node.args)
    else:
        by_parts = _value(node.args[1], arrays) * _log(node.args[0], arrays)
    return np.where(np.isfinite(direct), direct, by_parts)


def _by_balls(node: Formula, arrays: Mapping[str, Floats]) -> Any:
    """One point at a time, for what NumPy lacks."""
    if not node.names:
        return np.float64(_at_a_point(node))
    one = np.vectorize(partial(_at_a_point, node), otypes=[float])
    return one(*(arrays[name] for name in sorted(node.names)))


@lru_cache(maxsize=2**15)
def _at_a_point(node: Formula, *numbers: float) -> float:
    if not all(map(math.isfinite, numbers)):
        return math.nan
    exact = [fmpq(*float(number).as_integer_ratio()) for number in numbers]

    def attempt() -> float:
        env = dict(zip(sorted(node.names), exact, strict=True))
        return float(arb(point.value(node, env)).mid())

    try:
        return with_enough_precision(attempt)
    except BoundcalcError:
        return math.nan
