"""Chooses the bounds from which each atom of a goal is measured."""

from collections.abc import Iterator
from fractions import Fraction

from flint import fmpq

from boundcalc._kernel.atoms import Fact, linear_in
from boundcalc._kernel.cones import Span
from boundcalc._kernel.context import Context, Goal
from boundcalc._kernel.polynomials import Ring
from boundcalc._kernel.terms import ONE, ZERO, Atom, Poly, Rational, Term, number, product
from boundcalc._prove.polynomial.normal import by_degree

_SHORT_BITS = 64


def coordinates(target: Goal, facts: list[Fact]) -> tuple[tuple[Span, ...], tuple[Fact, ...]]:
    """A span for each atom, and those of the facts that the spans do not express."""
    known = target.context
    ring = Ring([target.fact.term, *(fact.term for fact in facts)])
    left, facts, spans = list(ring.opaque), list(facts), []
    left.sort(key=lambda each: (not each.variables, str(each.label)))
    spare: list[Fact] = []
    while left:
        options = {each: _bounds(known, each, facts) for each in left}
        chosen = min(left, key=lambda each: _awkwardness(known, each, options[each], facts))
        ends = {side: (bound, fact) for side, bound, fact in reversed(options[chosen])}
        # An unbounded atom keeps the coordinates homogeneous together, which keeps degrees low.
        if 1 in ends and -1 in ends and _is_cone(ends[-1][1]):
            del ends[-1]
        used = [fact for _, fact in ends.values()]
        low, high = (
            (ends[side][0],) if side in ends else _numeric_end(known, ring, chosen, side)
            for side in (1, -1)
        )
        spans.append(Span(product(1, [(chosen, Fraction(1, ring.scales[chosen]))]), low, high))
        left.remove(chosen)
        spare += [f for f in facts if chosen in f.term.surface and f not in used]
        facts = [fact for fact in facts if chosen not in fact.term.surface]
    return tuple(spans), (*spare, *facts)


def _is_cone(fact: Fact) -> bool:
    return list(by_degree(fact.term)) == [1]


def _bounds(known: Context, each: Atom, facts: list[Fact]) -> list[tuple[int, Term, Fact]]:
    """(side, bound, its source), those that hold other atoms first."""
    found = [(*line, fact) for fact in facts for line in _solved(known, each, fact)]
    return sorted(found, key=lambda option: (not option[1].variables, option[1].size))


def _solved(known: Context, each: Atom, fact: Fact) -> Iterator[tuple[int, Term]]:
    (base, exponent), *others = fact.term.factors
    if others or exponent != 1 or each not in fact.term.surface:
        return
    if any(other.kind == "abs" for other in fact.term.surface):
        return
    parts = linear_in(base, each) if isinstance(base, Poly) else (ONE, ZERO)
    for side in (1, -1) if parts else ():
        if parts and known.holds(Fact(parts[0] * fact.term.coefficient * side, ">")):
            yield side, -parts[1] / parts[0]


def _awkwardness(
    known: Context, each: Atom, bounds: list[tuple[int, Term, Fact]], facts: list[Fact]
) -> tuple[int, ...]:
    """An atom is best measured first if one bound from below says all that ties it to the rest."""
    tied = [f for f in facts if each in f.term.surface and len(f.term.variables) > 1]
    sides = [side for side, _, fact in bounds if fact in tied]
    lost = len(tied) - len(set(sides))
    return -1 in sides and (1 in sides or known.range(each.term).low is not None), lost, -len(sides)


def _numeric_end(known: Context, ring: Ring, each: Atom, side: int) -> tuple[Term, ...]:
    values = known.range(product(side, [(each, Fraction(1, ring.scales[each]))]))
    return () if values.low is None else (number(_short(values.low) * side),)


def _short(low: Rational) -> Rational:
    return low if low.height_bits() < _SHORT_BITS else fmpq((low * 2**40).floor() - 1, 2**40)
