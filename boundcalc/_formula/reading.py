"""Formulas from whatever a caller passes: text, numbers, SymPy expressions or trees."""

import numbers
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from typing import Any, Protocol, TypeAlias

from boundcalc._formula.decimals import decimal_number
from boundcalc._formula.tree import Formula, Number


class SymPyExpression(Protocol):
    """SymPy ships no types. This much tells its expressions from our trees."""

    @property
    def free_symbols(self) -> set[Any]: ...


FormulaLike: TypeAlias = str | int | float | Fraction | Decimal | Formula | SymPyExpression


def read(source: FormulaLike, functions: Collection[str] = ()) -> Formula:
    """A formula with exact numbers: the float 0.1 is 1/10. `functions` are symbolic, as C(r) is."""
    if isinstance(source, Formula):
        return source
    if isinstance(source, str):
        from boundcalc._formula.parser import parse

        return read(parse(source, functions))
    if isinstance(source, numbers.Rational) and not isinstance(source, bool):
        return Number(int(source.numerator), int(source.denominator))
    if isinstance(source, numbers.Real | Decimal) and not isinstance(source, bool):
        return decimal_number(str(source))
    from boundcalc._formula.sympy_view import from_sympy

    return from_sympy(source)


def assumed(source: FormulaLike) -> tuple[list[Formula], list[str]]:
    """What a SymPy expression's symbols assume: conditions on signs, and which are whole."""
    if not hasattr(source, "free_symbols"):
        return [], []
    from boundcalc._formula.sympy_view import assumptions

    return assumptions(source)


def to_sympy(formula: Formula) -> Any:
    """The view that Python callers get. The engine never reads it."""
    from boundcalc._formula import sympy_view

    return sympy_view.to_sympy(formula)
