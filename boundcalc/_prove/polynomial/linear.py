"""Linear arithmetic in which every monomial is an unknown, and the hypotheses may be multiplied."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from flint import fmpq, fmpq_mat

from boundcalc._kernel.atoms import Fact, above_zero
from boundcalc._kernel.context import Context, Goal, negation
from boundcalc._kernel.positivity import Part
from boundcalc._kernel.terms import Atom, Term, number, summands, variable
from boundcalc._prove.budget import unbilled
from boundcalc._prove.polynomial.normal import ties
from boundcalc._prove.polynomial.system import Given, System, monomials
from boundcalc._prove.sampling import Values, samples

_MOST_PRODUCTS = 2500
_MOST_COMPARED = 8
_FLOAT_BITS = 200
_SECONDS_FOR_WHOLE_POINTS = 0.5
RISING = ("exp", "log")


def laws(target: Goal) -> Iterator[Fact]:
    """What is true of the atoms: how corners compare with their insides, and which is larger."""
    known, term = target.context, target.fact.term
    holders = [term, *(fact.term for fact in known.facts)]
    found = list(dict.fromkeys(a for holder in holders for a in holder.atoms if a.variables))
    for each in found:
        if each.kind == "abs" and not any(known.holds(Fact(each.args[0] * s)) for s in (1, -1)):
            yield from (Fact(each.term + each.args[0] * side) for side in (1, -1))
        elif each.kind == "max":
            yield from (Fact(each.term - argument) for argument in each.args)
        elif each.kind == "floor":
            yield from (Fact(each.args[0] - each.term), Fact(each.term + 1 - each.args[0], ">"))
    rising = [each for each in found if each.kind in RISING][:_MOST_COMPARED]
    for a, b in combinations(rising, 2):
        if a.kind == b.kind and a.variables | b.variables <= known.variables:
            yield from _compared(target, a, b)


def _compared(target: Goal, a: Atom, b: Atom) -> Iterator[Fact]:
    guide, gap = samples(target.context, target.fact.term), a.term - b.term
    if guide.points and (side := guide.side(gap)):
        yield above_zero(gap * side, not guide.vanishes_somewhere(gap))


def certificate(system: System, count: int) -> list[Part] | None:
    """Weights for products of up to `count` facts, such that they contradict each other."""
    top = max(each.degree for each in (system.failure, *system.facts, *system.equations))
    top += count > 1
    columns = [system.one]
    for size in range(1, count + 1):
        if len(system.facts) ** size > _MOST_PRODUCTS * math.factorial(size):
            return None
        columns += system.products(size, top)
    for equation in system.equations:
        degree = min(count - 1, top - equation.degree)
        for vector in monomials(len(system.ring.places), degree):
            value = equation.polynomial * system.ring.flint.from_dict({vector: 1})
            factors = (*equation.factors, system.term(vector))
            columns += [Given((*factors, number(s)), value * s, False) for s in (1, -1)]
    columns += _signed_monomials(system, columns)
    weights = _weights(columns)
    return (
        weights and [Part((number(w), *columns[n].factors)) for n, w in weights.items()]
    ) or None


def _signed_monomials(system: System, columns: list[Given]) -> Iterator[Given]:
    vectors = {vector for each in columns for vector in each.polynomial.monoms() if sum(vector) > 1}
    found = []
    for vector in sorted(vectors):
        term = system.term(tuple(map(int, vector)))
        signs = system.known.signs(term)
        if len(signs - {0}) == 1:
            side = max(signs - {0})
            value = system.ring.flint.from_dict({vector: side})
            found.append(Given((term * side,), value, 0 not in signs))
    return iter(found)


def _weights(columns: Sequence[Given]) -> dict[int, fmpq] | None:
    """A vertex from the solver says which columns to use. Their weights are then found exactly."""
    with unbilled():
        from scipy.optimize import linprog
        from scipy.sparse import coo_array

    rows: dict[object, int] = {"strict": 0}
    entries = []
    for place, each in enumerate(columns):
        terms = list(each.polynomial.terms())
        scale = max((abs(int(c)) for _, c in terms), default=1)
        entries += [(int(c) / scale, rows.setdefault(v, len(rows)), place) for v, c in terms]
        entries += [(1.0, 0, place)] * each.strict
    values, *places = zip(*entries, strict=True)
    matrix = coo_array((values, places), shape=(len(rows), len(columns)))
    costs = [1 + len(each.factors) for each in columns]
    result = linprog(costs, A_eq=matrix, b_eq=[1] + [0] * (len(rows) - 1), method="highs-ds")
    if result.status != 0:
        return None
    used = [place for place, weight in enumerate(result.x) if weight > 0]
    exact = fmpq_mat(len(rows), len(used) + 1)
    exact[0, len(used)] = 1
    for column, place in enumerate(used):
        exact[0, column] = int(columns[place].strict)
        for vector, c in columns[place].polynomial.terms():
            exact[rows[vector], column] = c
    reduced, rank = exact.rref()
    if rank != len(used) or reduced[rank - 1, rank - 1] != 1:
        return None
    weights = {place: reduced[row, rank] for row, place in enumerate(used)}
    return {n: w for n, w in weights.items() if w} if min(weights.values()) >= 0 else None


def failing_points(known: Context, fact: Fact, names: frozenset[str]) -> Iterator[Values]:
    """Points that meet the linear hypotheses, and at which the fact fails if it is linear."""
    if fact.relation == "!=" or len(ties(known)) < 2:
        return
    order, facts = sorted(names), [each for each in known.facts if each.relation != "!="]
    lines = [(_slopes(each.term, order), each.strict) for each in (*facts, negation(fact))]
    rows = [[*(-slope for slope in line[:-1]), strict, line[-1]] for line, strict in lines if line]
    if not rows:
        return
    with unbilled():
        from scipy.optimize import linprog

    # The last unknown is the margin by which the strict inequalities hold.
    result = linprog(
        [0] * len(order) + [-1],
        A_ub=[row[:-1] for row in rows],
        b_ub=[row[-1] for row in rows],
        bounds=[(None, None)] * len(order) + [(0, 1)],
        integrality=[name in known.whole for name in order] + [False],
        options={"time_limit": _SECONDS_FOR_WHOLE_POINTS},
    )
    for most in (100, 10**5, 10**10) if result.status == 0 else ():
        near = (Fraction(value).limit_denominator(most) for value in result.x)
        yield {name: number(value).coefficient for name, value in zip(order, near, strict=False)}


def _slopes(term: Term, names: list[str]) -> list[float]:
    """The coefficient of each variable, and then the constant. Nothing if it is not linear."""
    places = {variable(name).factors: place for place, name in enumerate(names)} | {(): -1}
    parts, line = summands(term), [0.0] * (len(names) + 1)
    for part in parts:
        if part.factors not in places or part.coefficient.height_bits() > _FLOAT_BITS:
            return []
        line[places[part.factors]] = float(part.coefficient)
    return line
