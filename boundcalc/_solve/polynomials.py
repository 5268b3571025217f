"""The parts of a formula that are polynomials in the unknown, with exact coefficients."""

import operator
from collections.abc import Mapping
from functools import reduce

from flint import fmpq, fmpq_poly

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Number, Power
from boundcalc._model.variable import as_tree
from boundcalc._numeric.certified import exact_value
from boundcalc.errors import BoundcalcError

_MAX_DEGREE = 64


def polynomial(formula: Formula, unknown: str, numbers: Mapping[str, fmpq]) -> fmpq_poly | None:
    if isinstance(formula, tree.Variable):
        return fmpq_poly([0, 1] if formula.name == unknown else [numbers[formula.name]])
    if unknown not in formula.names:
        try:
            number = exact_value(formula, numbers)
        except BoundcalcError:
            return None
        return None if number is None else fmpq_poly([number])
    if formula.op not in ("add", "mul", "pow"):
        return None
    parts = [polynomial(part, unknown, numbers) for part in formula.args]
    found = [part for part in parts if part is not None]
    if len(found) < len(parts):
        return None
    if not isinstance(formula, Power):
        return reduce(operator.add if formula.op == "add" else operator.mul, found)
    base, count = found[0], found[1][0]
    is_whole = found[1].degree() < 1 and count.q == 1 and 0 < count * base.degree() <= _MAX_DEGREE
    return base ** int(count) if is_whole and count > 0 else None


def written(coefficients: fmpq_poly, unknown: str) -> Formula:
    x = tree.Variable(unknown)
    terms = (
        (as_tree(c), x**k if k else Number(1)) for k, c in enumerate(coefficients.coeffs()) if c
    )
    return tree.add(*(scale * power for scale, power in terms))


def degree(formula: Formula, part: Formula) -> int:
    """1 if the formula is linear in the part, 0 if it is free of it, and otherwise more."""
    if formula == part:
        return 1
    degrees = [degree(inner, part) for inner in formula.args]
    return max(degrees) if formula.op == "add" else sum(degrees) * (1 + (formula.op != "mul"))
