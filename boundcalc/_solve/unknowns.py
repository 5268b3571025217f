"""The values that a variable ranges over."""

from functools import lru_cache

from flint import fmpq

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Relation
from boundcalc._model.binding import Binding
from boundcalc._model.variable import End, Range
from boundcalc._numeric import point
from boundcalc._numeric.precision import with_enough_precision

_POSITIVE = Range(End(fmpq(0), True), None)
_ALL = Range(None, None)


def range_of(binding: Binding, name: str, is_real: bool, narrowed: bool = True) -> Range:
    """A variable that nothing declares is positive, unless a hypothesis says otherwise.

    With `narrowed`, hypotheses that are plain limits on it count too.
    """
    declared = binding.expansion.declared.get(name)
    stated = _ALL
    for side in (*binding.parts.on_unknowns, *binding.parts.unchecked):
        for link in tree.conjuncts(side.typed):
            if isinstance(link, Relation) and link.names - binding.numbers.keys() == {name}:
                stated = stated.narrowed(plain_limit(link, name, binding.numbers) or _ALL)
    low, high = stated
    is_signed = (
        is_real or (low and (low.value, low.is_open) < (0, True)) or (high and high.value <= 0)
    )
    own = declared.bounds if declared else _ALL if is_signed else _POSITIVE
    return own.narrowed(stated) if narrowed else own


def plain_limit(condition: Relation, unknown: str, numbers: dict[str, fmpq]) -> Range | None:
    """A condition such as 2*n*m >= k + 1, as a range."""
    shape = _limit_shape(condition, unknown)
    if shape is None:
        return None
    *nodes, is_lower = shape
    env = dict(numbers)  # Evaluators write in their environment.
    scale, limit = with_enough_precision(lambda: [point.value(node, env) for node in nodes])
    if type(scale) is not fmpq or type(limit) is not fmpq or scale <= 0:
        return None
    end = End(limit / scale, condition.op in ("<", ">"))
    return Range(end, None) if is_lower else Range(None, end)


@lru_cache(maxsize=1024)
def _limit_shape(condition: Relation, unknown: str) -> tuple[Formula, Formula, bool] | None:
    """For c*unknown against a constant: c, the constant, and whether it is a lower limit."""
    if condition.op in ("==", "!="):
        return None
    larger, smaller = tree.ordered_sides(condition)
    for side, other in ((larger, smaller), (smaller, larger)):
        scale = [f for f in tree.factors_of(side) if f != tree.Variable(unknown)]
        is_linear = len(scale) == len(tree.factors_of(side)) - 1
        if is_linear and all(unknown not in part.names for part in (other, *scale)):
            return tree.mul(*scale), other, side is larger
    return None
