"""Steps that lose nothing, and leave a goal homogeneous, ordered and free of plain roots."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations

from boundcalc._kernel.atoms import Fact, above_zero, magnitude
from boundcalc._kernel.context import Context
from boundcalc._kernel.polynomials import Ring
from boundcalc._kernel.positivity import Rescale, Symmetry, permuted
from boundcalc._kernel.rules import HERE, Lemma, Product, Rename, Rule
from boundcalc._kernel.terms import ONE, ZERO, Atom, Term, add, product, summands, variable
from boundcalc._prove.attempts import Attempt

_MOST_SCALE_DEGREE = 12


def after(at: Attempt, rule: Rule, *lemmas: Lemma) -> Attempt:
    """The attempt with one more step, or as it was if that does not apply."""
    with suppress(ArithmeticError):
        if not at.goal.is_evident:
            return next(iter(at.trying(rule, *lemmas, is_sure=True)), at)
    return at


def is_algebraic(term: Term) -> bool:
    """Made of variables, constants and roots, with no corner."""
    is_plain = all(each.kind in ("var", "abs") or not each.variables for each in term.atoms)
    return is_plain and all(n > 1 for a, n in Ring([term]).scales.items() if a.kind == "abs")


def is_equation(known: Context, fact: Fact) -> bool:
    return fact.relation == ">=" and known.holds(Fact(-fact.term))


def ties(known: Context) -> list[Fact]:
    """The inequalities that relate several variables."""
    return [f for f in known.facts if len(f.term.variables) > 1 and f.relation != "!="]


def without_known_factors(at: Attempt) -> Attempt:
    """Divide out what is not zero. The sign of a divisor may be left to a lemma."""
    factor, lemmas = ONE, []
    for base, exponent in at.term.factors:
        signs = at.known.signs(base.term)
        if signs == {1, -1} and exponent < 0 and (side := at.samples.side(base.term)):
            lemmas.append(Lemma(HERE, Fact(base.term * side, ">")))
            signs = frozenset([side])
        if signs in ({1}, {-1}):
            factor *= product(min(signs) if exponent % 2 == 1 else 1, [(base, exponent)])
    return after(at, Product(factor), *lemmas) if factor.factors else at


def rooted_parts(term: Term) -> list[Term]:
    """The parts of a sum that have different roots of variables in them."""
    groups: dict[Term, list[Term]] = {}
    for part in summands(term):
        roots = [(b, e % 1) for b, e in part.factors if isinstance(b, Atom) and b.variables]
        groups.setdefault(product(1, roots), []).append(part)
    return [add(*parts) for root, parts in groups.items() if root is not ONE]


def by_degree(term: Term) -> dict[int, Term]:
    """The homogeneous parts of a polynomial in variables, or nothing for any other term."""
    if any(each.kind != "var" for each in term.surface if each.variables):
        return {}
    if any(exponent < 0 for _, exponent in term.factors):
        return {}
    groups: dict[int, list[Term]] = {}
    for part in summands(term):
        degree = sum(int(exponent) for base, exponent in part.factors if base.variables)
        groups.setdefault(degree, []).append(part)
    return {degree: add(*groups[degree]) for degree in sorted(groups)}


def rescaled(at: Attempt) -> Attempt:
    """Spend a hypothesis such as a + b + c = 1 or a*b*c >= 1 on making the goal homogeneous."""
    known = at.known
    for fact in sorted(ties(known), key=lambda fact: not is_equation(known, fact)):
        parts = by_degree(fact.term)
        if len(parts) != 2 or not at.term.variables <= fact.term.variables:
            continue
        (low, below), (high, above) = parts.items()
        size = -above / below
        if high - low <= _MOST_SCALE_DEGREE and known.holds(Fact(size, ">")):
            kept = tuple(each for each in known.facts if len(by_degree(each.term)) == 1)
            names = tuple(sorted(known.variables))
            return after(at, Rescale(names, size, high - low, at.fresh_name("stuv"), kept))
    return at


def without_plain_roots(at: Attempt) -> Attempt:
    """Write each variable that stands under a root of its own as a power."""
    for root, degree in Ring([at.term]).scales.items():
        x = root.args[0] if root.kind == "abs" else ZERO
        if degree > 1 and x.size == 1 and x.variables and at.known.holds(Fact(x)):
            (old,), new = x.variables, at.fresh_name()
            sign = above_zero(variable(new), at.known.holds(Fact(x, ">")))
            forward = magnitude(x, Fraction(1, degree))
            at = after(at, Rename(old, new, forward, variable(new) ** degree, (sign,)))
    return at


def ordered(at: Attempt) -> Attempt:
    """Put in order the largest set of variables that may trade places, or else rotate."""
    classes: list[list[str]] = []
    for name in at.names:
        home = next((each for each in classes if _is_symmetric(at, [each[0], name])), None)
        home.append(name) if home else classes.append([name])
    if len(classes) < len(at.names):
        for names in classes:
            at = after(at, Symmetry(tuple(names), False)) if names[1:] else at
        return at
    cycle = next((each for each in _cycles(at) if _is_symmetric(at, each)), None)
    return after(at, Symmetry(tuple(cycle), True)) if cycle else at


def has_symmetry(at: Attempt) -> bool:
    """Whether three or more of the variables may be rotated."""
    return any(_is_symmetric(at, cycle) for cycle in _cycles(at))


def _cycles(at: Attempt) -> Iterator[list[str]]:
    if len(at.names) > 2:
        yield at.names
    if len(at.names) > 3:  # one may be a scale or a parameter
        yield from map(list, combinations(at.names, len(at.names) - 1))


def _is_symmetric(at: Attempt, cycle: list[str]) -> bool:
    return (
        all(at.known.holds(permuted(fact, cycle)) for fact in at.known.facts)
        and permuted(at.goal.fact, cycle).term is at.term
    )
