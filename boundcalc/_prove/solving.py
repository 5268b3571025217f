"""Where a term may vanish, as a function of one variable. Results are only candidates."""

from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from boundcalc._kernel import atoms
from boundcalc._kernel.terms import (
    CACHE_SIZE,
    ONE,
    ZERO,
    Atom,
    Base,
    Exponent,
    Poly,
    Term,
    add,
    fraction,
    product,
    summands,
)

_MAX_SIZE = 150


@lru_cache(CACHE_SIZE)
def by_power(term: Term, unknown: Atom) -> dict[Exponent, Term]:
    """The coefficient of each power of an atom on the surface of the term."""
    groups: dict[Exponent, list[Term]] = {}
    for part in summands(term):
        rest = dict(part.factors)
        exponent = rest.pop(unknown, 0)
        groups.setdefault(exponent, []).append(product(part.coefficient, rest.items()))
    return {exponent: add(*groups[exponent]) for exponent in sorted(groups)}


def is_sum(term: Term) -> bool:
    return (
        len(term.factors) == 1 and isinstance(term.factors[0][0], Poly) and term.factors[0][1] == 1
    )


def moving_part(term: Term, name: str) -> Term:
    """The factors that depend on a variable."""
    return product(1, [factor for factor in term.factors if name in factor[0].variables])


@lru_cache(CACHE_SIZE)
def roots(term: Term, name: str, takes_logs: bool = True) -> tuple[Term, ...]:
    found: list[Term] = []
    for base, exponent in term.factors:
        if exponent > 0 and name in base.variables and base.size <= _MAX_SIZE:
            with suppress(ArithmeticError):
                found += _base_roots(base, name, takes_logs)
    return tuple(root for root in dict.fromkeys(found) if name not in root.variables)


def _base_roots(base: Base, name: str, takes_logs: bool) -> list[Term]:
    if isinstance(base, Atom):
        return _inverses(base, 1, ZERO, name)
    moving = [each for each in base.atoms if name in each.variables]
    if len(moving) > 1:
        return list(_combined_roots(base, moving, name, takes_logs))
    groups = by_power(base.term, moving[0])
    top = max(groups)
    if set(groups) == {0, top}:
        values = [-groups[0] / groups[top]]
    elif set(groups) == {0, Fraction(top) / 2, top}:
        c, b, a = groups.values()
        spread = atoms.magnitude(b * b - a * c * 4, atoms.HALF)
        top, values = Fraction(top) / 2, [(-b + spread * side) / (a * 2) for side in (1, -1)]
    else:
        return []
    return [root for value in values for root in _inverses(moving[0], top, value, name)]


def _combined_roots(
    poly: Poly, moving: list[Atom], name: str, takes_logs: bool
) -> tuple[Term, ...]:
    """Roots of a sum of logarithms in fixed proportion, or of two terms with exponentials."""
    if all(each.kind == "log" for each in moving):
        weights = [by_power(poly.term, each).get(1, ZERO) for each in moving]
        ratios = [weight / weights[0] for weight in weights]
        if name in weights[0].variables or any(ratio.factors for ratio in ratios):
            return ()
        rest = add(*(part for part in poly.summands if name not in part.variables))
        inside = ONE
        for each, ratio in zip(moving, ratios, strict=True):
            inside *= atoms.raised(each.args[0], fraction(ratio.coefficient))
        value = atoms.exp(-rest / weights[0])
        return roots(inside - value, name, takes_logs) + roots(inside + value, name, takes_logs)
    radicals = [each for each in moving if each.kind == "abs"]
    if len(radicals) == 1 and all(each.kind == "var" for each in moving if each not in radicals):
        halves = by_power(poly.term, radicals[0])
        if set(halves) == {0, atoms.HALF}:
            return roots(halves[0] ** 2 - halves[atoms.HALF] ** 2 * radicals[0].args[0], name)
    groups: dict[Term, list[Term]] = {}
    for part in poly.summands:
        groups.setdefault(moving_part(part, name), []).append(part)
    if (
        takes_logs
        and len(groups) == 2
        and all(each.kind in ("exp", "abs", "var") for each in moving)
    ):
        left, right = (atoms.log(add(*parts)) for parts in groups.values())
        return roots(left - right, name, takes_logs=False)  # or the two steps would undo each other
    return ()


def _inverses(unknown: Atom, exponent: Exponent, value: Term, name: str) -> list[Term]:
    """Values of the variable at which a power of the atom may equal `value`."""
    if exponent == 1:
        values = [value]
    else:
        size = atoms.magnitude(value, 1 / Fraction(exponent))
        values = [size] if unknown.kind in ("exp", "abs") else [size, -size]
    if unknown.kind == "var":
        return values
    if unknown.kind == "log":
        values = [atoms.exp(each) * side for each in values for side in (1, -1)]
    elif unknown.kind == "abs":
        values = [each * side for each in values for side in (1, -1)]
    elif unknown.kind == "exp" and value is not ZERO:
        values = [atoms.log(value) / exponent]
    elif unknown.kind == "erfc" and value is ONE:
        values = [ZERO]
    else:
        return []
    return [root for each in values for root in roots(unknown.args[0] - each, name)]


@lru_cache(CACHE_SIZE)
def as_line(term: Term, name: str) -> tuple[Term, Term] | None:
    """(slope, root) if the term is slope * (variable - root), with neither depending on it."""
    moving = [factor for factor in term.factors if name in factor[0].variables]
    if len(moving) != 1 or moving[0][1] != 1:
        return None
    base = moving[0][0]
    inner = [each for each in base.term.surface if name in each.variables]
    if len(inner) != 1 or inner[0].kind != "var":
        return None
    parts = atoms.linear_in(base, inner[0]) if isinstance(base, Poly) else (ONE, ZERO)
    return (term / base.term * parts[0], -parts[1] / parts[0]) if parts else None
