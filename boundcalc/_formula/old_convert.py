"""The SymPy form of what callers pass."""

from typing import Any, TypeAlias

from boundcalc._formula import reading
from boundcalc._formula.old_tree import Formula

FormulaLike: TypeAlias = Any


def as_formula(source: FormulaLike) -> Formula:
    return reading.to_sympy(reading.read(source))


def parse(text: str, functions: Any = ()) -> Formula:
    return reading.to_sympy(reading.read(text, functions))


def assumed(source: FormulaLike) -> tuple[list[Formula], list[str]]:
    conditions, integers = reading.assumed(source)
    return [reading.to_sympy(condition) for condition in conditions], integers
