"""Tactics for inverse functions, for angles, and for powers of a negative number."""

from collections.abc import Iterator
from functools import reduce
from itertools import islice

from flint import fmpq

from boundcalc._kernel import atoms
from boundcalc._kernel.atoms import BUILT_IN, Fact
from boundcalc._kernel.rules import Cases
from boundcalc._kernel.special import CIRCULAR, Angles, Circle, Invert, Parity
from boundcalc._kernel.terms import Atom, Term, product, summands
from boundcalc._prove.attempts import Attempt
from boundcalc._prove.sampling import samples

_QUARTERS = range(-8, 9)


def _atoms(at: Attempt) -> list[Atom]:
    terms = (at.term, *(fact.term for fact in at.known.facts))
    return list(dict.fromkeys(each for term in terms for each in term.atoms if each.variables))


def inverses(at: Attempt) -> Iterator[Attempt]:
    """Take the value of an inverse function as the variable."""
    for each in reversed(_atoms(at)):
        if each.kind not in BUILT_IN and atoms.record_of(each.kind, each.label).inverse:
            found = list(at.then(Invert(each.term, at.fresh_name("wzvust"))))
            yield from found or islice(_edges(at, each), 1)


def _edges(at: Attempt, call: Atom) -> Iterator[Attempt]:
    """Set aside the edges of a function's domain, where it may have no inverse."""
    record = atoms.record_of(call.kind, call.label)
    for values in record.values:
        for fact in atoms.conditions(record, values.when, call.args):
            if at.known.holds(Fact(fact.term)) and not at.known.holds(fact):
                yield from (each.costing(-0.4) for each in at.then(Cases(fact)))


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
