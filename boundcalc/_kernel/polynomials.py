"""The sign of an algebraic term, as conditions on the signs of polynomials without roots."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from flint import fmpq_mpoly, fmpz_mpoly, fmpz_mpoly_ctx

from boundcalc._kernel.atoms import Fact
from boundcalc._kernel.context import Context
from boundcalc._kernel.rules import insist
from boundcalc._kernel.terms import Atom, Base, Exponent, Factors, Poly, Term, Unworkable

_MAX_MONOMIALS = 60_000
_MAX_PRODUCTS = 2_000_000
_MAX_DEGREE = 400


@dataclass(frozen=True, eq=False)
class Sign:
    """The polynomial is positive or, unless `strict`, zero."""

    polynomial: fmpz_mpoly
    strict: bool


class Junction(NamedTuple):
    """All of the parts hold, or else any of them."""

    needs_all: bool
    parts: tuple["Condition", ...]


Condition = bool | Sign | Junction


def joined(needs_all: bool, parts: Iterable[Condition]) -> Condition:
    kept: list[Condition] = []
    for part in parts:
        if part is (not needs_all):
            return part
        if isinstance(part, Junction) and part.needs_all == needs_all:
            kept += part.parts
        elif part is not needs_all:
            kept.append(part)
    return Junction(needs_all, tuple(kept)) if kept[1:] else kept[0] if kept else needs_all


def mapped(condition: Condition, change: Callable[[Sign], Condition]) -> Condition:
    """A sign that occurs several times is changed once."""
    changed = cache(change)

    def walk(part: Condition) -> Condition:
        if isinstance(part, Junction):
            return joined(part.needs_all, map(walk, part.parts))
        return changed(part) if isinstance(part, Sign) else part

    return walk(condition)


def signs_in(condition: Condition) -> list[Sign]:
    if isinstance(condition, Junction):
        return list(dict.fromkeys(sign for part in condition.parts for sign in signs_in(part)))
    return [condition] if isinstance(condition, Sign) else []


def times(*factors: fmpz_mpoly) -> fmpz_mpoly:
    """The product, unless it is too large."""
    result = factors[0]
    for factor in factors[1:]:
        if len(result) * len(factor) > _MAX_PRODUCTS:
            raise Unworkable("a polynomial is too large")
        result = result * factor
        if len(result) > _MAX_MONOMIALS or result.total_degree() > _MAX_DEGREE:
            raise Unworkable("a polynomial is too large")
    return result


def by_powers(polynomial: fmpz_mpoly, place: int) -> dict[int, fmpz_mpoly]:
    """The coefficient of each power of one generator."""
    generator, found = polynomial.context().gen(place), {}
    for power in range(int(polynomial.degrees()[place]) + 1):
        polynomial, rest = divmod(polynomial, generator)
        if not rest.is_zero():
            found[power] = rest
    return found


class Ring:
    """Polynomials in some atoms. A generator is its atom to the power 1/scale.

    The `opaque` atoms stand for themselves. Before them come the `roots` |u|^(1/scale), the outer
    ones first, and after them `spare` generators with no meaning.
    """

    def __init__(self, terms: Iterable[Term], opaque: Iterable[Atom] = (), spare: int = 1) -> None:
        self.scales = dict.fromkeys(opaque, 1)
        self.opaque = list(self.scales)
        for term in terms:
            self._meet(term.factors)
        self.roots = [
            each for each in self.scales if each.kind == "abs" and each not in self.opaque
        ]
        self.roots.sort(key=lambda each: -each.rank)
        self.opaque = [each for each in self.scales if each not in self.roots]
        self.places = {each: place for place, each in enumerate([*self.roots, *self.opaque])}
        self.flint = fmpz_mpoly_ctx.get(("x", len(self.places) + spare), "lex")
        self.one = self.flint.constant(1)

    def _meet(self, factors: Factors) -> None:
        for base, exponent in factors:
            if isinstance(base, Poly):
                for monomial, _ in base.monomials:
                    self._meet(monomial)
                continue
            if base not in self.scales and base.kind == "abs":
                self._meet(base.args[0].factors)
            self.scales[base] = math.lcm(self.scales.get(base, 1), exponent.denominator)

    def _vector(self, monomial: Iterable[tuple[Atom, Exponent]]) -> tuple[int, ...]:
        vector = [0] * self.flint.nvars()
        for each, exponent in monomial:
            vector[self.places[each]] = int(exponent * self.scales[each])
        insist(min(vector) >= 0 and max(vector) <= _MAX_DEGREE)
        return tuple(vector)

    def _power(self, base: Base, exponent: Exponent) -> fmpz_mpoly:
        if isinstance(base, Atom):
            return self.flint.from_dict({self._vector([(base, exponent)]): 1})
        insist(exponent <= _MAX_DEGREE)
        rows = {self._vector(monomial): c for monomial, c in base.monomials}
        return times(*[self.flint.from_dict(rows)] * int(exponent))

    def fraction(self, term: Term) -> tuple[fmpz_mpoly, fmpz_mpoly]:
        """The numerator and the denominator."""
        above = (self._power(base, e) for base, e in term.factors if e > 0)
        below = (self._power(base, -e) for base, e in term.factors if e < 0)
        p, q = (self.flint.constant(part) for part in (term.coefficient.p, term.coefficient.q))
        return times(p, *above), times(q, *below)

    def relation(self, root: Atom, known: Context) -> tuple[int, fmpz_mpoly]:
        """(k, u), where the root's generator to the power k is the polynomial u."""
        inside, degree = root.args[0], self.scales[root]
        above, below = self.fraction(inside)
        insist(below.is_one())
        for side in (1, -1):
            if known.holds(Fact(inside * side)):
                return degree, above * side
        return 2 * degree, times(above, above)


class Elimination:
    """Removes the roots one by one, by comparing powers. Each result implies what it replaces."""

    def __init__(self, ring: Ring, known: Context) -> None:
        self._ring = ring
        self._relations = [ring.relation(root, known) for root in ring.roots]
        self._is_positive = [known.holds(Fact(root.term, ">")) for root in ring.roots]
        self._is_not_negative = [known.holds(Fact(each.term)) for each in ring.places]

    def condition(self, fact: Fact) -> Condition:
        insist(fact.relation != "!=")
        return self._sign(times(*self._ring.fraction(fact.term)), fact.strict)

    def _reduced(self, polynomial: fmpz_mpoly) -> fmpz_mpoly:
        for place, (degree, inside) in enumerate(self._relations):
            if polynomial.degrees()[place] >= degree:
                polynomial %= self._ring.flint.gen(place) ** degree - inside
        return polynomial

    def _sign(self, polynomial: fmpz_mpoly, strict: bool) -> Condition:
        f = self._reduced(polynomial)
        place = next((n for n in range(len(self._relations)) if f.degrees()[n] > 0), None)
        if place is None:
            return self._plain(f, strict)
        root, (degree, inside) = self._ring.flint.gen(place), self._relations[place]
        groups = by_powers(f, place)
        free = groups.get(0, f * 0)
        is_divisible = not inside.is_constant() and (free % inside).is_zero()
        if (free.is_zero() or is_divisible) and (self._is_positive[place] or not strict):
            return self._sign((f - free) / root + free / inside * root ** (degree - 1), strict)
        step = math.gcd(degree, *groups)
        if (degree // step) % 2 == 0:
            # f = p + q*r for r = root^step, and the squares of the two parts hold only r^2.
            odd = (c * root ** (k - step) for k, c in groups.items() if (k // step) % 2)
            q = sum(odd, f * 0)
            p = f - q * root**step
            p_fits, q_fits = self._sign(p, strict), self._sign(q, False)
            ways = [joined(True, [p_fits, q_fits])]
            for fits, other, side in ((p_fits, q_fits, 1), (q_fits, p_fits, -1)):
                if fits and other is not True:
                    gap = times(p, p) - times(q, q, root ** (2 * step))
                    ways.append(joined(True, [fits, self._sign(gap * side, strict)]))
            return joined(False, ways)
        parts, odd_power = [c * root**k for k, c in groups.items()], degree // step
        total = sum((times(*[part] * odd_power) for part in parts), f * 0)
        if len(parts) < 3:
            return self._sign(total, strict)
        # a^3 + b^3 + c^3 - 3abc has the sign of a + b + c, or else a = b = c.
        insist(odd_power == 3)
        one_fits = joined(False, (self._sign(c, False) for c in groups.values()))
        return joined(True, [one_fits, self._sign(total - 3 * times(*parts), strict)])

    def _plain(self, f: fmpz_mpoly, strict: bool) -> Condition:
        if f.is_constant():
            return not strict if f.is_zero() else bool(f.leading_coefficient() > 0)
        if all(self._is_not_negative[n] for n, degree in enumerate(f.degrees()) if degree):
            if max(f.coeffs()) < 0 and (strict or self._relations):
                return False
            if min(f.coeffs()) > 0 and not strict:
                return True
        if strict:
            return Sign(f, True)
        content, pieces = fmpq_mpoly(f).factor_squarefree()
        odd = [self._whole(piece) for piece, power in pieces if power % 2]
        rest = times(self._ring.one * (1 if content > 0 else -1), *odd)
        return Sign(rest if odd or content > 0 else f, False)

    def _whole(self, piece: fmpq_mpoly) -> fmpz_mpoly:
        insist(all(c.q == 1 for c in piece.coeffs()))
        return self._ring.flint.from_dict({vector: c.p for vector, c in piece.terms()})
