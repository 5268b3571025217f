"""Floors and ceilings of a whole unknown, whose steps are too many to visit one by one."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import product

from flint import fmpq, fmpq_poly

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Relation
from boundcalc._solve.polynomials import degree, polynomial, written

_MOST_ROUNDINGS = 3
_Quotient = tuple[fmpq_poly, fmpq_poly]


@lru_cache(maxsize=1024)
def roundings(relation: Relation, unknown: str) -> tuple[Formula, ...]:
    """The floors and ceilings in each of which the two sides are linear."""
    parts = dict.fromkeys(tree.walk(relation, into_binders=False))
    found = (part for part in parts if part.op in ("floor", "ceil") and unknown in part.names)
    margin = relation.lhs - relation.rhs
    return tuple(part for part in found if degree(margin, part) == 1)[:_MOST_ROUNDINGS]


def _with(relation: Relation, values: Mapping[Formula, Formula]) -> Relation:
    left, right = (tree.transform(side, lambda p: values.get(p, p)) for side in relation.args)
    return Relation(left, relation.op, right)


def envelopes(relation: Relation, unknown: str) -> list[Relation]:
    """Smooth relations. Where all of them hold so does this one, and where all fail it fails."""
    parts = roundings(relation, unknown)
    ends = ((p.args[0], p.args[0] + (1 if p.op == "ceil" else -1)) for p in parts)
    corners = product(*ends) if parts else ()
    return [_with(relation, dict(zip(parts, corner, strict=True))) for corner in corners]


def unrounded(relation: Relation, unknown: str, numbers: Mapping[str, fmpq]) -> Relation:
    """For n >= 1: ceil(u) <= w is u <= w, if w is a polynomial in n that takes whole values."""
    parts = roundings(relation, unknown)
    if len(parts) != 1:
        return relation
    at = (
        tree.sub(*tree.ordered_sides(_with(relation, {parts[0]: tree.Number(k)}))) for k in (0, 1)
    )
    start, step = (_quotient(margin, unknown, numbers) for margin in at)
    if start is None or step is None:
        return relation
    # The margin is (slope*rounded + rest)/(a positive divisor).
    slope, rest = step[0] * start[1] - start[0] * step[1], start[0] * step[1]
    way = _sign(slope)
    limit, left_over = divmod(-rest, slope) if way else (rest, rest + 1)
    if not way or left_over.degree() >= 0 or any(c.q != 1 for c in limit.coeffs()[1:]):
        return relation
    is_strict, constant = "=" not in relation.op, limit[0]
    reached = (constant.floor() if is_strict == (way > 0) else constant.ceil()) + way * is_strict
    is_open = (way > 0) == (parts[0].op == "ceil")
    limit += reached - way * is_open - constant
    gap = parts[0].args[0] - written(limit, unknown)
    if (collected := polynomial(gap, unknown, numbers)) is not None:
        gap = written(collected, unknown)
    return Relation(gap, (">" if way > 0 else "<") + ("" if is_open else "="), 0)


def _quotient(formula: Formula, unknown: str, numbers: Mapping[str, fmpq]) -> _Quotient | None:
    """A numerator, and a denominator that is positive for every positive value."""
    top, bottom = fmpq_poly([int(formula.op == "mul")]), fmpq_poly([1])
    if (whole := polynomial(formula, unknown, numbers)) is not None:
        return whole, bottom
    if divisor := tree.divisor_of(formula):
        inner = _quotient(divisor, unknown, numbers)
        way = _sign(inner[0]) if inner else 0
        return (way * inner[1], way * inner[0]) if inner and way else None
    for part in formula.args if formula.op in ("add", "mul") else ():
        if (found := _quotient(part, unknown, numbers)) is None:
            return None
        top = top * found[0] if formula.op == "mul" else top * found[1] + found[0] * bottom
        bottom *= found[1]
    return (top, bottom) if formula.op in ("add", "mul") else None


def _sign(coefficients: fmpq_poly) -> int:
    """Its sign at every positive value, if its coefficients show that."""
    signs = {1 if c > 0 else -1 for c in coefficients.coeffs() if c}
    return signs.pop() if len(signs) == 1 else 0
