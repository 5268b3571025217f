"""A goal's failure and its hypotheses as polynomials, from which certificates are put together."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import NamedTuple

from flint import fmpq, fmpz_mpoly

from boundcalc._kernel.atoms import Fact, above_zero
from boundcalc._kernel.context import Goal, negation
from boundcalc._kernel.polynomials import Ring, times
from boundcalc._kernel.rules import HERE, Lemma
from boundcalc._kernel.terms import ONE, Atom, Term, product
from boundcalc._prove.polynomial.normal import is_equation

Vector = tuple[int, ...]

_SHORT_BITS = 40


class Given(NamedTuple):
    """A product of terms that is not negative, or is positive, and its value."""

    factors: tuple[Term, ...]
    polynomial: fmpz_mpoly
    strict: bool

    def __mul__(self, other: "Given") -> "Given":  # type: ignore[override]
        value = times(self.polynomial, other.polynomial)
        return Given(self.factors + other.factors, value, self.strict and other.strict)

    @property
    def degree(self) -> int:
        return int(self.polynomial.total_degree())


class System:
    """`laws` are true facts that are not evident: a certificate that uses one needs a lemma."""

    def __init__(self, target: Goal, laws: Iterable[Fact] = ()) -> None:
        known = self.known = target.context
        self._laws = list(laws)
        facts = [fact for fact in known.facts if fact.relation != "!="]
        self.ring = Ring([target.fact.term, *(fact.term for fact in (*facts, *self._laws))])
        self.failure = self._given(negation(target.fact))
        self.one = Given((), self.ring.one, True)
        equal = {f.term.factors: f for f in facts if is_equation(known, f)}
        self.equations = [self._given(fact) for fact in equal.values()]
        facts = [fact for fact in facts if fact.term.factors not in equal] + self._laws
        bounded = {fact.term.surface for fact in known.facts if fact.term.size <= 3}
        for each in self.ring.places:
            facts += self._range(each) if each.args or (each,) not in bounded else ()
        self.facts = [self._given(fact) for fact in dict.fromkeys(facts)]

    def _given(self, fact: Fact) -> Given:
        """The fact, times what clears its denominator."""
        below = product(1, [(base, -e) for base, e in fact.term.factors if e < 0])
        if not self.known.holds(Fact(below, ">")):
            below *= below
        clearing = below * int(fact.term.coefficient.q)
        factors = (fact.term,) if clearing is ONE else (fact.term, clearing)
        return Given(factors, self.ring.fraction(fact.term * clearing)[0], fact.strict)

    def _range(self, each: Atom) -> Iterator[Fact]:
        unit = self.term(tuple(int(other is each) for other in self.ring.places))
        for side in (1, -1):
            values = self.known.range(unit * side)
            if values.low is not None and values.low.height_bits() <= _SHORT_BITS:
                yield above_zero(unit * side - values.low, values.low_open)
            elif values.low is not None:
                yield Fact(unit * side - fmpq((values.low * 2**20).floor(), 2**20))

    def term(self, vector: Vector) -> Term:
        places = zip(self.ring.places, vector, strict=False)
        return product(1, [(each, Fraction(n, self.ring.scales[each])) for each, n in places])

    def products(self, count: int, most_degree: int) -> Iterator[Given]:
        """Of this many facts, the failure among them."""
        for chosen in combinations_with_replacement([self.failure, *self.facts], count):
            if sum(each.degree for each in chosen) <= most_degree:
                yield math.prod(chosen, start=self.one)

    def identities(self) -> list[fmpz_mpoly]:
        """What defines each root. Terms know these, so a certificate leaves them out."""
        relations = (self.ring.relation(root, self.known) for root in self.ring.roots)
        return [self.ring.flint.gen(n) ** k - inside for n, (k, inside) in enumerate(relations)]

    def lemmas(self, factors: Iterable[Term]) -> list[Lemma]:
        used = set(factors)
        return [Lemma(HERE, law) for law in self._laws if law.term in used]


def monomials(width: int, degree: int) -> list[Vector]:
    """All of at most this degree in the first `width` generators, and one spare."""
    chosen = combinations_with_replacement(range(width + 1), degree) if degree >= 0 else ()
    return [(*(each.count(place) for place in range(width)), 0) for each in chosen][::-1]
