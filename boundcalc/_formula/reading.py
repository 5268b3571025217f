"""Formulas from whatever a caller passes: text, numbers, SymPy expressions or trees."""

from collections.abc import Collection, Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, Protocol, TypeAlias

from boundcalc._formula.decimals import decimal_number
from boundcalc._formula.tree import Formula, Number


class SymPyExpression(Protocol):
    """SymPy ships no types. This much tells its expressions from our trees."""

    @property
    def free_symbols(self) -> set[Any]: ...


FormulaLike: TypeAlias = str | int | float | Fraction | Decimal | Formula | SymPyExpression


Let: TypeAlias = str | Sequence[str]
"""Definitions, such as 'h(u) = u*log(u)' or 'L = log(2/delta)'."""


def read(
    source: FormulaLike,
    functions: Collection[str] = (),
    numbers: Collection[str] = (),
    let: Let = (),
) -> Formula:
    """A formula with exact numbers: the float 0.1 is 1/10.

    `functions` are symbolic, as C(r) is. `numbers` have a value, so that n(k + 1) is a product.
    """
    if let or isinstance(source, str):
        return read_together([source], functions, numbers, let)[0]
    if isinstance(source, Formula):
        return source
    if isinstance(source, Rational) and not isinstance(source, bool):
        return Number(int(source.numerator), int(source.denominator))
    if isinstance(source, Real | Decimal) and not isinstance(source, bool):
        return decimal_number(str(source))
    from boundcalc._formula.sympy_view import from_sympy

    return from_sympy(source)


def read_together(
    sources: Sequence[FormulaLike],
    functions: Collection[str] = (),
    numbers: Collection[str] = (),
    let: Let = (),
) -> list[Formula]:
    """Formulas that speak of the same letters, such as a claim and its hypotheses."""
    from boundcalc._formula.parser import parse_together

    if let:
        from boundcalc._formula import definitions

        lines = [let] if isinstance(let, str) else list(let)
        named = [*functions, *definitions.function_names(lines)]
        formulas = read_together([*lines, *sources], named, numbers)
        defined = definitions.records(lines, formulas[: len(lines)])
        return [definitions.written_out(formula, defined) for formula in formulas[len(lines) :]]
    ready = {at: read(source) for at, source in enumerate(sources) if not isinstance(source, str)}
    known = set(numbers).union(*(formula.names for formula in ready.values()))
    texts = iter(parse_together([s for s in sources if isinstance(s, str)], functions, known))
    return [ready[at] if at in ready else next(texts) for at in range(len(sources))]


def assumed(source: object) -> tuple[list[Formula], list[str]]:
    """What a SymPy expression's symbols assume: conditions on signs, and which are whole."""
    if not hasattr(source, "free_symbols"):
        return [], []
    from boundcalc._formula.sympy_view import assumptions

    return assumptions(source)


def to_sympy(formula: Formula) -> Any:
    """The view that Python callers get. The engine never reads it."""
    from boundcalc._formula import sympy_view

    return sympy_view.to_sympy(formula)
