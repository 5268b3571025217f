"""The SymPy form of what callers pass."""

from typing import Any, TypeAlias

from boundcalc._formula import reading
from boundcalc._formula.old_tree import Formula
from boundcalc._formula.parser import parse

FormulaLike: TypeAlias = Any


def as_formula(source: FormulaLike) -> Formula:
    return parse(source) if isinstance(source, str) else reading.to_sympy(reading.read(source))


def assumed(source: FormulaLike) -> tuple[list[Formula], list[str]]:
    conditions, integers = reading.assumed(source)
    return [reading.to_sympy(condition) for condition in conditions], integers
