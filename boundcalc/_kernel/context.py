"""Hypotheses, what is evident from them without search, and goals."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq

from boundcalc._kernel.atoms import Fact, above_zero, linear_in, needs
from boundcalc._kernel.enclosure import ALLOWED, Enclosure, Signs
from boundcalc._kernel.ranges import NOT_NEGATIVE, POSITIVE, Range, exactly
from boundcalc._kernel.rewrites import Tidier, same_sign, sturm_signs
from boundcalc._kernel.terms import (
    ONE,
    ZERO,
    Atom,
    Base,
    Exponent,
    Factors,
    NoValue,
    Poly,
    Term,
    product,
    summands,
)

FALSE = Fact(-ONE, ">")


class _Contradiction(Exception):
    pass


class Context(Enclosure):
    """The points at which every fact has a value and is true, and the `whole` names are integers.

    `facts` are consequences of those given, tidied and with the evident ones dropped.
    """

    def __init__(self, given: frozenset[Fact], whole: frozenset[str]) -> None:
        super().__init__({}, whole)
        self.given = given
        self.is_empty = False
        self.facts: tuple[Fact, ...] = ()
        self._products: dict[Factors, Signs] = {}
        self._nonzero: set[Base] = set()
        self._forget_results()
        facts = {*given, *(need for fact in given for need in needs(fact.term))}
        products = (fact.term.factors for fact in given if fact.strict and fact.term.factors[1:])
        facts |= {Fact(base.term, "!=") for factors in products for base, _ in factors}
        try:
            self._absorb(sorted(facts, key=_simplest_first))
        except (_Contradiction, NoValue):
            self.is_empty, self.facts = True, (FALSE,)
        self.variables = frozenset[str]().union(*(fact.term.variables for fact in self.facts))

    def plus(self, *facts: Fact) -> Context:
        return context([*self.facts, *facts], self.whole) if facts else self

    def _forget_results(self) -> None:
        self._ranges = {}
        self._signs: dict[Base, Signs] = {}
        self._tidier = Tidier(self)

    def _absorb(self, pending: list[Fact]) -> None:
        kept: list[Fact] = []
        for fact in pending:
            fact = self._reduced(fact)
            if not self.holds(fact):
                kept.append(fact)
                self._record(fact)
        for _ in range(2):
            for fact in kept:
                self._propagate(fact)
            for place, fact in enumerate(kept):
                is_plain = [exponent for _, exponent in fact.term.factors] == [1]
                is_stale = not is_plain or self.tidy(fact.term) is not fact.term
                # A bound on floor(u) says more of u than the value that it gives the floor.
                is_lost = not self.tidy(fact.term).factors and any(
                    a.kind == "floor" for a in fact.term.atoms
                )
                if is_stale and not (_bounded_side(fact) or is_lost):
                    kept[place] = self._reduced(fact)
                    self._record(kept[place])
        tightest: dict[object, Fact] = {}
        for fact in kept:
            if fact.term.factors:
                key = _bounded_side(fact) or fact
                tightest[key] = (
                    fact if key == fact else max(tightest.get(key, fact), fact, key=_tightness)
                )
        self.facts = tuple(tightest.values())

    def _reduced(self, fact: Fact) -> Fact:
        """The same fact without the factors whose sign is known."""
        term, relation = self.tidy(fact.term), fact.relation
        if term is ZERO:
            return Fact(ZERO, relation)
        side, rest = self._unknown_part(term)
        if not rest and len(term.factors) == 1 and term.factors[0][1] == 1:
            side, rest = (1 if term.coefficient > 0 else -1), term.factors
        rest = _odd_powers_as_first(rest)
        term = product(side, rest)
        for base, exponent in rest:
            if exponent == 1 and (plainer := same_sign(base, self)):
                return self._reduced(Fact(term / base.term * plainer, relation))
        if relation == ">" and term.size > 1 and self.is_whole(term) and len(rest) == 1:
            return Fact(term - 1) if rest[0][1] == 1 else Fact(term, relation)
        return Fact(term, relation)

    def _unknown_part(self, term: Term) -> tuple[int, Factors]:
        side, rest = 1 if term.coefficient > 0 else -1, []
        for base, exponent in term.factors:
            signs = self._power_signs(base, exponent)
            if signs in ({1}, {-1}):
                side *= min(signs)
            else:
                rest.append((base, exponent))
        return side, tuple(rest)

    def _record(self, fact: Fact) -> None:
        term, allowed = fact.term, ALLOWED[fact.relation]
        if not self.signs(term) & allowed:
            raise _Contradiction
        if not term.factors:
            return
        side = 1 if term.coefficient > 0 else -1
        if fact.strict:
            self._nonzero.update(base for base, _ in term.factors)
        if len(term.factors) == 1 and term.factors[0][1] in (1, -1) and fact.relation != "!=":
            self._narrow(
                term.factors[0][0], (POSITIVE if fact.strict else NOT_NEGATIVE).scaled(side)
            )
            if _bounded_side(fact):
                self._propagate(fact)
        elif len(term.factors) == 1 and not self.signs(term) & allowed - {0}:
            self._narrow(term.factors[0][0], exactly(0))
        else:
            self._products[term.factors] = frozenset(side * sign for sign in allowed)
            if fact.strict and len(term.factors) == 1:
                base = term.factors[0][0]
                for sign in self.base_range(base).signs - {0} if self._is_one_sided(base) else ():
                    self._narrow(base, POSITIVE.scaled(sign))
        self._forget_results()

    def _is_one_sided(self, base: Base) -> bool:
        return not {-1, 1} <= self.base_range(base).signs

    def _narrow(self, base: Base, allowed: Range) -> None:
        old = self.base_range(base)
        new = old.meet(allowed)
        new = new.whole_part() if self.is_whole(base.term) else new
        if new.is_empty:
            raise _Contradiction
        if new != old or base not in self._box:
            self._box[base] = new
            self._forget_results()

    def _propagate(self, fact: Fact) -> None:
        """From a*u + b in a known range, with a != 0, learn a range for the atom u."""
        poly = fact.term.factors[0][0] if len(fact.term.factors) == 1 else None
        if not isinstance(poly, Poly) or poly not in self._box or len(poly.monomials) > 12:
            return
        for unknown in poly.atoms:
            parts = linear_in(poly, unknown) if unknown.variables else None
            if parts and 0 not in self.range(parts[0]).signs:
                spare = self._box[poly].times(self.range(parts[0]).inverse())
                self._narrow(unknown, self.range(-parts[1] / parts[0]).plus(spare))

    def signs(self, term: Term) -> Signs:
        if term is ZERO:
            return frozenset({0})
        side, rest = self._unknown_part(term)
        found = {1}
        for base, exponent in rest:
            found = {a * b for a in found for b in self._power_signs(base, exponent)}
        return frozenset(
            side * sign for sign in found & self._products.get(_odd_powers_as_first(rest), found)
        )

    def holds(self, fact: Fact) -> bool:
        return self.is_empty or super().holds(fact)

    def _power_signs(self, base: Base, exponent: Exponent) -> Signs:
        signs = self._signs.get(base)
        if signs is None:
            signs = self._signs[base] = self._base_signs(base)
        if exponent < 0:
            signs -= {0}
        return signs if exponent % 2 == 1 else frozenset(map(abs, signs))

    def _base_signs(self, base: Base) -> Signs:
        signs = self.base_range(base).signs - ({0} if base in self._nonzero else set())
        if len(signs) > 1 and (plainer := same_sign(base, self)):
            signs &= self.signs(plainer)
        if isinstance(base, Atom):
            if base.kind == "abs":
                signs &= frozenset(map(abs, self.signs(base.args[0])))
            return signs
        if len(signs) > 1 and len(base.atoms) == 1:
            signs &= sturm_signs(base, self.base_range(base.atoms[0]))
        mine = dict(base.monomials)
        for known, values in self._box.items():
            if len(signs) > 1 and isinstance(known, Poly) and len(known.variables) > 0:
                # base = ratio*known + rest, with a ratio that cancels some monomial
                shared = [(mine[m], c) for m, c in known.monomials if m in mine and m]
                for ratio in (fmpq(*pair) for pair in dict.fromkeys(shared)):
                    rest: dict[Factors, fmpq | int] = dict(base.monomials)
                    for monomial, c in known.monomials:
                        rest[monomial] = rest.get(monomial, 0) - ratio * c
                    signs &= self._sum_range(rest.items()).plus(values.scaled(ratio)).signs
        return signs

    def tidy(self, term: Term) -> Term:
        """An equal term, with the corners and special cases that the facts settle removed."""
        for _ in range(3):
            old, term = term, self._tidier(term)
            if term is old:
                break
        return term


def _odd_powers_as_first(factors: Factors) -> Factors:
    return tuple((base, 1 if exponent % 2 == 1 else exponent) for base, exponent in factors)


def _simplest_first(fact: Fact) -> tuple[object, ...]:
    term = fact.term
    return len(term.variables), fact.relation == "!=", term.rank, fact.relation


def _bounded_side(fact: Fact) -> tuple[str, bool] | None:
    """(x, is it from below) if the fact compares the variable x with a rational number."""
    term = fact.term
    if len(term.atoms) != 1 or len(term.factors) != 1 or fact.relation == "!=":
        return None
    (base, exponent), unknown = term.factors[0], term.atoms[0]
    if exponent != 1 or unknown.kind != "var":
        return None
    parts = linear_in(base, unknown) if isinstance(base, Poly) else (ONE, ZERO)
    return (str(unknown.label), parts[0].coefficient * term.coefficient > 0) if parts else None


def _tightness(bound: Fact) -> tuple[object, bool]:
    """Of two numeric bounds on one side of a variable, the larger by this key implies the other."""
    parts = {bool(part.factors): part.coefficient for part in summands(bound.term)}
    return -parts.get(False, 0) / abs(parts[True]), bound.strict


def context(facts: Iterable[Fact], whole: Iterable[str] = ()) -> Context:
    return _context(frozenset(facts), frozenset(whole))


_context = lru_cache(4096)(Context)


class Goal(NamedTuple):
    """The fact is true at every point of the context at which its term has a value."""

    context: Context
    fact: Fact

    @property
    def is_evident(self) -> bool:
        return self.context.holds(self.fact)


def goal(known: Context, fact: Fact) -> Goal:
    """The goal in its standard form: tidy, and without hypotheses on unrelated variables."""
    term = ZERO if known.is_empty else known.tidy(fact.term)
    known = known.plus(*(need for need in needs(term) if not known.holds(need)))
    if known.is_empty:
        return Goal(known, FALSE)
    term = known.tidy(term)
    fact = Fact(term, fact.relation)
    if known.holds(fact):
        return Goal(known, fact)
    related = set(term.variables or known.variables)
    for _ in known.variables:
        for each in known.facts:
            if each.term.variables & related:
                related |= each.term.variables
    kept = [each for each in known.facts if each.term.variables <= related]
    return Goal(context(kept, known.whole & related), fact)


def negation(fact: Fact) -> Fact:
    """The opposite of an inequality."""
    return above_zero(-fact.term, not fact.strict)
