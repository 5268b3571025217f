"""Tactics for goals in two variables whose sides meet along a curve, as bounds on entropy do."""

import math
from collections.abc import Iterator
from itertools import islice, permutations, product

from boundcalc._kernel import atoms
from boundcalc._kernel.atoms import Fact, derivative, is_rough, substitute
from boundcalc._kernel.rules import Cases, Rename, Sides
from boundcalc._kernel.terms import ONE, ZERO, Term, add, number, summands, variable
from boundcalc._prove.attempts import Attempt
from boundcalc._prove.polynomial.normal import after, by_degree, is_algebraic
from boundcalc._prove.sampling import contains
from boundcalc._prove.solving import is_sum, roots
from boundcalc._prove.tactics_algebra import grouped_by, rename, take_part
from boundcalc._prove.tactics_segments import monotone_in

_EVEN_ORDERS = (2, 4, 6)


def log_odds(at: Attempt) -> Iterator[Attempt]:
    """Name a log-odds that divides, and then the log-odds after the other variable tilts them."""
    if len(at.names) != 2 or not any(each.kind == "log" for each in at.term.atoms):
        return
    groups = grouped_by(at.term, "exp") if is_sum(at.term) else {}
    for name, key in product(at.names, [ONE, *groups]):
        holder = at.term if key is ONE else atoms.log(key)
        p, new = variable(name), at.fresh_name()
        odds = atoms.log(ONE - p) - atoms.log(p)
        if any(base.term in (odds, -odds) and power < 0 for base, power in holder.factors):
            at = at if key is ONE else after(at, Sides(key * groups[key], 0))
            at = after(at, Rename(name, new, odds, ONE / (atoms.exp(variable(new)) + 1), ()))
            yield from (each.costing(-1) for each in islice(_balanced(at, new), 1))
            return


def _balanced(at: Attempt, kept: str) -> Iterator[Attempt]:
    """Name the logarithm of the ratio of two exponentials that are added under a logarithm."""
    for each in at.term.atoms:
        parts = summands(each.args[0]) if each.kind == "log" else []
        if len(parts) == 2 and len(each.variables) == 2 and kept in each.variables:
            (name,) = each.variables - {kept}
            yield from rename(at, name, at.known.tidy(atoms.log(parts[0] / parts[1])))


def valleys(at: Attempt) -> Iterator[Attempt]:
    """Where a slope and the term vanish together on several lines, cut along all, and descend."""
    is_smooth = len(at.names) == 2 and not any(map(is_rough, at.term.atoms))
    for name in at.names if is_smooth and not is_algebraic(at.term) else ():
        slope = at.known.tidy(derivative(at.term, name))
        lines = [base.term for base, _ in slope.factors if list(by_degree(base.term)) == [1]]
        floors = [root for line in lines if line.variables - {name} for root in roots(line, name)]
        if floors[1:] and all(at.known.tidy(substitute(at.term, name, r)) is ZERO for r in floors):
            gaps = [*sorted(lines, key=lambda line: line.size), floors[0] - floors[1]]
            gap = next((each for each in gaps if not at.samples.side(each)), None)
            steps = monotone_in(at, name) if gap is None else at.then(Cases(Fact(gap)))
            yield from (each.costing(-0.9) for each in steps)
            return


def curvature(at: Attempt) -> Iterator[Attempt]:
    """Where f and its slope vanish on the diagonal, bound f'' by its Taylor polynomial.

    That is taken where f'' is least, and integrated twice from the diagonal.
    """
    for name, other in permutations(at.names) if len(at.names) == 2 else ():
        x, y = variable(name), variable(other)
        slope = at.known.tidy(derivative(at.term, name))
        bend = at.known.tidy(derivative(slope, name))
        is_rational = all(each.kind == "var" for each in bend.atoms)
        if not is_rational or all(each.kind == "var" for each in at.term.atoms):
            continue
        if any(at.known.tidy(substitute(f, name, y)) is not ZERO for f in (at.term, slope)):
            continue
        for centre in _centres(at, name, substitute(bend, other, x)):
            for order in _EVEN_ORDERS:
                twice = add(*_taylor(bend, name, centre, order, 2))
                tangent = add(*_taylor(twice, name, y, 1, 0))
                if found := list(take_part(at, at.term - twice + tangent)):
                    yield found[0].costing(-0.5)
                    return


def _centres(at: Attempt, name: str, bend: Term) -> list[Term]:
    span = at.known.range(variable(name))
    turns = roots(derivative(bend, name), name)
    return [each for each in turns if not each.factors and contains(span, each.coefficient)]


def _taylor(f: Term, name: str, centre: Term, order: int, integrals: int) -> Iterator[Term]:
    """The terms of Taylor's polynomial, each integrated this many times from the centre."""
    for k in range(integrals, order + integrals + 1):
        power = (variable(name) - centre) ** k
        yield substitute(f, name, centre) * power / number(math.factorial(k))
        f = derivative(f, name)
