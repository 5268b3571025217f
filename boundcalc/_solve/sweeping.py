"""A statement's first bound over arrays of values, in floating point."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, ClassVar

import numpy as np

from boundcalc._formula.names import canonical_name
from boundcalc._formula.tree import relations, substitute
from boundcalc._model.binding import bind, check_held
from boundcalc._model.statement import Family, Statement
from boundcalc._numeric.sweep import Floats, approximate, satisfied
from boundcalc._solve.evaluation import require_subjects
from boundcalc.errors import InputError


@dataclass(frozen=True, eq=False)
class Sweep:
    """Uncertified `values`: NaN where the formula is undefined or a side condition is broken."""

    values: Floats
    certified: ClassVar[bool] = False

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.values, dtype=dtype, copy=copy)

    def tolist(self) -> Any:
        """With None where an input was masked."""
        return self.values.tolist()

    def __repr__(self) -> str:
        return f"Uncertified floating-point values:\n{self.values}"


def sweep_statement(statement: Statement, given: Mapping[str, Any], family: Family | None) -> Sweep:
    require_subjects(statement)
    try:
        swept = {name: value for name, value in given.items() if np.ndim(value)}
        if any(map(np.iscomplexobj, swept.values())):
            raise TypeError("one is complex")
        arrays: dict[str, Floats] = {
            canonical_name(name): np.ma.asarray(value, dtype=float).filled(np.nan)
            for name, value in swept.items()
        }
        np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"the arrays must hold floats, in shapes that fit: {error}") from None
    fixed = {name: value for name, value in given.items() if name not in swept}
    check_held(statement, family, fixed, list(arrays))
    binding = bind(statement, fixed, family, list(arrays), bounds_only=True)
    # Put in exactly, so that log(4/delta) survives a delta that no float can hold.
    exact = {name: binding.trees[name] for name in binding.numbers}
    limits = [
        link
        for side in binding.parts.on_unknowns
        for link in relations(substitute(side.typed, exact))
    ]
    for name in arrays.keys() & binding.expansion.declared.keys():
        limits += binding.variable(name).conditions()
    values = approximate(substitute(binding.parts.conditions[0].right, exact), arrays)
    for limit in limits:
        values = np.where(satisfied(limit, arrays), values, np.nan)
    if any(map(np.ma.isMaskedArray, swept.values())):
        hidden = reduce(np.logical_or, map(np.ma.getmaskarray, swept.values()))
        values = np.ma.masked_where(hidden, np.where(hidden, np.nan, values))
    return Sweep(values)
