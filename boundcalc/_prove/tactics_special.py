"""Tactics for inverse functions, for angles, and for powers of a negative number."""

from collections.abc import Iterator
from functools import reduce
from itertools import islice

from flint import fmpq

from boundcalc._formula.functions import FUNCTIONS, Function
from boundcalc._formula.tree import ZERO, Call, walk
from boundcalc._kernel import atoms
from boundcalc._kernel.atoms import BUILT_IN, Fact
from boundcalc._kernel.rules import Cases, Contrapose
from boundcalc._kernel.special import CIRCULAR, Angles, Circle, Invert, Parity
from boundcalc._kernel.terms import Atom, Term, product, summands
from boundcalc._prove.attempts import Attempt
from boundcalc._prove.sampling import samples
from boundcalc._prove.tactics_algebra import is_polynomial
from boundcalc._prove.tactics_cases import equalities

_QUARTERS = range(-8, 9)


def _atoms(at: Attempt) -> list[Atom]:
    terms = (at.term, *(fact.term for fact in at.known.facts))
    return list(dict.fromkeys(each for term in terms for each in term.atoms if each.variables))


def _invertible(at: Attempt) -> Iterator[tuple[Atom, Function]]:
    for each in reversed(_atoms(at)):
        if each.kind not in BUILT_IN and (record := atoms.record_of(each.kind, each.label)).inverse:
            yield each, record


def _is_implicit(record: Function) -> bool:
    """Whether its derivative holds the function itself, so that calculus cannot be rid of it."""
    parts = (part for slope in record.derivatives or () for part in walk(slope))
    return not record.derivatives or any(part.op == record.name for part in parts)


def _inverted(at: Attempt, call: Atom) -> Iterator[Attempt]:
    for each in at.then(Invert(call.term, at.fresh_name("wzvust"))):
        solved, facts = next(equalities(each), each), each.known.facts
        roots = (root for root in solved.term.surface if root.kind == "abs")
        is_deep = any(not is_polynomial(root.args[0]) for root in roots)
        yield solved.costing(2 * is_deep)
        for half in (fact for fact in facts if Fact(-fact.term) in facts):
            for weaker in each.assuming(fact for fact in facts if fact != Fact(-half.term)):
                for turned in weaker.then(Contrapose(half)):
                    yield turned.costing(-0.3 * is_deep)


def implicit_functions(at: Attempt) -> Iterator[Attempt]:
    """Take the function's value as the variable, once the edges of its domain are set aside."""
    for call, record in islice((pair for pair in _invertible(at) if _is_implicit(pair[1])), 1):
        when = [*record.domain, *(each for values in record.values for each in values.when)]
        edges = (Fact(fact.term, ">") for fact in atoms.conditions(record, when, call.args))
        edge = next(
            (e for e in edges if at.known.holds(Fact(e.term)) and not at.known.holds(e)), None
        )
        if edge is None or len(call.args) == 1:
            yield from _inverted(at, call)
        if edge is not None:
            yield from (each.costing(-0.4) for each in at.then(Cases(edge)))


def inverses(at: Attempt) -> Iterator[Attempt]:
    """Likewise for other functions, unless that only brings in an implicit one."""
    for call, record in _invertible(at):
        others = (FUNCTIONS[p.op] for p in walk(record.inverse or ZERO) if isinstance(p, Call))
        if not any(map(_is_implicit, (record, *(each for each in others if each.inverse)))):
            yield from _inverted(at, call)


def circles(at: Attempt) -> Iterator[Attempt]:
    """Where the angle stands only in its sine and cosine, the claim is one about a circle."""
    for angle in _angles(at)[:1]:
        for each in at.then(Circle(angle, at.fresh_name("s"), at.fresh_name("c"))):
            if not each.term.variables & angle.variables:
                yield each.costing(-0.3)


def parities(at: Attempt) -> Iterator[Attempt]:
    for each in _atoms(at):
        if each.kind == "pow" and at.known.holds(Fact(-each.args[0], ">")):
            yield from at.then(Parity(each.args[1]))
            return


def _angles(at: Attempt) -> list[Term]:
    return [each.args[0] for each in at.term.atoms if each.kind in CIRCULAR and each.variables]


def common_angles(at: Attempt) -> Iterator[Attempt]:
    """Write every sine and cosine in those of one angle, or of its half."""
    multiples: dict[Term, list[fmpq]] = {}
    for part in (part for angle in _angles(at) for part in summands(angle) if part.variables):
        multiples.setdefault(product(1, part.factors), []).append(part.coefficient)
    for unit, sizes in multiples.items():
        angle = unit * reduce(fmpq.gcd, sizes, fmpq(0))
        for size, penalty in ((angle, -0.2), (angle / 2, 0.3)):
            for square in CIRCULAR:
                for each in at.then(Angles(size, square)):
                    if each.term is not at.term:
                        yield each.costing(penalty - 0.3 * (each.term.size < at.term.size))


def quarter_turns(at: Attempt) -> Iterator[Attempt]:
    """Split at the multiple of a right angle that lies nearest to the middle of a short range."""
    for angle in dict.fromkeys(_angles(at)):
        span = at.known.range(angle)
        gaps = [angle - atoms.PI * k / 2 for k in sorted(_QUARTERS, key=abs)]
        crossed = [gap for gap in gaps if not samples(at.known, at.term, gap).side(gap)]
        if crossed and len(crossed) < len(gaps) // 2 and None not in span[:2]:
            yield from at.then(Cases(Fact(crossed[0])))
