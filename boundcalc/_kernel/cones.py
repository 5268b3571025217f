"""A polynomial with no negative coefficient is not negative where its variables are not.

The rule measures each atom from its bounds, and then cuts the space of these coordinates into
cones, each with coordinates of its own, until the coefficients show the goal on every one.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from flint import fmpq, fmpz_mpoly, fmpz_mpoly_ctx

from boundcalc._kernel.atoms import Fact
from boundcalc._kernel.context import negation
from boundcalc._kernel.polynomials import (
    Condition,
    Elimination,
    Junction,
    Ring,
    Sign,
    by_powers,
    joined,
    mapped,
    signs_in,
    times,
)
from boundcalc._kernel.rules import Rule, Work, insist
from boundcalc._kernel.terms import Atom, Term

Ray = tuple[int, ...]

_MAX_FREE = 8
_MAX_WEIGHT = 64


class Span(NamedTuple):
    """An atom, with at most one bound on each side. Bounds may hold the atoms listed later."""

    power: Term
    low: tuple[Term, ...]
    high: tuple[Term, ...]

    @property
    def atom(self) -> Atom:
        (only,) = self.power.surface
        return only


class Share(NamedTuple):
    vector: Ray
    weight: int
    amount: int


class Mean(NamedTuple):
    """By AM-GM, these amounts of some monomials are at least `amount` of their weighted mean."""

    shares: tuple[Share, ...]
    amount: int

    @property
    def is_valid(self) -> bool:
        total = sum(share.weight for share in self.shares)
        if not 0 < total <= _MAX_WEIGHT or any(min(s.weight, s.amount) < 1 for s in self.shares):
            return False
        most = math.prod(fmpq(s.amount * total, s.weight) ** s.weight for s in self.shares)
        return bool(most >= abs(self.amount) ** total)

    def surplus(self, ring: fmpz_mpoly_ctx) -> fmpz_mpoly:
        insist(self.is_valid and all(min(share.vector) >= 0 for share in self.shares))
        total = sum(share.weight for share in self.shares)
        scaled = ([n * share.weight for n in share.vector] for share in self.shares)
        sums = list(map(sum, zip(*scaled, strict=True)))
        insist(not any(n % total for n in sums))
        start = ring.from_dict({tuple(n // total for n in sums): -self.amount})
        return sum((ring.from_dict({s.vector: s.amount}) for s in self.shares), start)


class Cut(NamedTuple):
    """What is done to a cone: one of three things.

    With `means`, they are taken from its polynomial number `place`. Else with no `place` it is cut
    at the `ray`. Else the coordinate x at `place` becomes x^2/s, for the sum s that `ray` weighs.
    """

    ray: Ray
    place: int = -1
    means: tuple[Mean, ...] = ()


class Cone(NamedTuple):
    """`claim` is to hold where no coordinate is negative, and each of `alive` has one above 0."""

    claim: Condition
    alive: tuple[frozenset[int], ...]

    def settled(self) -> "Cone":
        """The same, without what the signs of the coefficients show."""
        claim = mapped(self.claim, self._judged)
        is_choice = isinstance(claim, Junction) and not claim.needs_all
        for option in claim.parts if isinstance(claim, Junction) and is_choice else ():
            if isinstance(option, Sign) and option.strict and min(option.polynomial.coeffs()) > 0:
                # Either this option holds, or every one of its monomials is zero.
                supports = map(_support, option.polynomial.monoms())
                if zeros := {place for each in supports if len(each) == 1 for place in each}:
                    return Cone(claim, self.alive)._face(zeros)
        return Cone(claim, self.alive)

    def _face(self, zeros: set[int]) -> "Cone":
        alive = tuple(group - zeros for group in self.alive)
        values: dict[str | int, int] = dict.fromkeys(zeros, 0)
        claim = mapped(self.claim, lambda s: Sign(s.polynomial.subs(values), s.strict))
        return Cone(claim, alive).settled() if all(alive) else Cone(True, alive)

    def _judged(self, sign: Sign) -> Condition:
        coefficients = sign.polynomial.coeffs()
        if not coefficients:
            return not sign.strict
        if min(coefficients) < 0:
            return sign if max(coefficients) > 0 or not sign.strict else False
        if not sign.strict:
            return True
        supports = set(map(_support, sign.polynomial.monoms()))
        return self._has_positive(supports, frozenset()) or sign

    def _has_positive(self, supports: set[frozenset[int]], positive: frozenset[int]) -> bool:
        """Whether some monomial is positive wherever these coordinates are."""
        if any(map(positive.issuperset, supports)):
            return True
        group = min(filter(positive.isdisjoint, self.alive), key=len, default=None)
        return bool(group) and all(
            self._has_positive(supports, positive | {k}) for k in group or ()
        )

    def after(self, cut: Cut) -> list["Cone"]:
        if cut.means:
            old = signs_in(self.claim)[cut.place]
            taken = sum(mean.surplus(old.polynomial.context()) for mean in cut.means)
            new = Sign(old.polynomial - taken, old.strict)
            claim = mapped(self.claim, lambda sign: new if sign is old else sign)
            return [Cone(claim, self.alive).settled()]
        places = _support(cut.ray)
        insist(places and min(cut.ray) >= 0)
        if cut.place >= 0:  # s > 0, and x^2/s takes each positive value once for x > 0
            insist(any(group <= places for group in self.alive))
            x = signs_in(self.claim)[0].polynomial.context().gens()
            total = sum((x[k] * cut.ray[k] for k in places), x[0] * 0)
            claim = _substituted(self.claim, cut.place, x[cut.place] ** 2, total)
            return [Cone(claim, self.alive).settled()]
        # Take from a point as much of the ray as it holds: then one of these coordinates is zero.
        return [self._replacing(place, cut.ray, places) for place in sorted(places)]

    def _replacing(self, place: int, ray: Ray, places: frozenset[int]) -> "Cone":
        claim = mapped(self.claim, lambda s: Sign(_along(s.polynomial, place, ray), s.strict))
        alive = tuple(group | {place} if group & places else group for group in self.alive)
        return Cone(claim, alive).settled()


def _support(vector: Iterable[object]) -> frozenset[int]:
    return frozenset(place for place, entry in enumerate(vector) if entry)


def _along(polynomial: fmpz_mpoly, place: int, ray: Ray) -> fmpz_mpoly:
    """The polynomial at x + t*ray, for x zero at `place`, where t now stands."""
    generators = list(polynomial.context().gens())
    t = generators[place]
    if ray[place] != 1:
        generators[place] = t * ray[place]
        polynomial = polynomial.compose(*generators)
    total, order = polynomial, 0  # Taylor's formula is quicker than composing
    others = [(k, weight) for k, weight in enumerate(ray) if weight and k != place]
    while not polynomial.is_zero():
        order += 1
        polynomial = sum((polynomial.derivative(k) * w for k, w in others), t * 0) * t / order
        total = total + polynomial
    return total


def _substituted(claim: Condition, place: int, above: fmpz_mpoly, below: fmpz_mpoly) -> Condition:
    """The claim with above/below for a generator. `below` is positive."""

    def moved(sign: Sign) -> Sign:
        groups, total, scale = by_powers(sign.polynomial, place), above * 0, above**0
        for power in range(max(groups, default=0), -1, -1):
            total = times(total, above) + times(groups.get(power, above * 0), scale)
            scale = times(scale, below) if power else scale
        return Sign(total, sign.strict)

    return mapped(claim, moved)


def _homogeneous(sign: Sign, places: Sequence[int]) -> Sign:
    """Each monomial is raised to one degree in these coordinates, by the last, which is 1."""
    rows = [(v, c, sum(v[place] for place in places)) for v, c in sign.polynomial.terms()]
    top = max((degree for *_, degree in rows), default=0)
    lifted = {(*vector[:-1], top - degree): c for vector, c, degree in rows}
    return Sign(sign.polynomial.context().from_dict(lifted), sign.strict)


@dataclass(frozen=True)
class Cones(Rule):
    """On each cone, the goal holds or one of the `hypotheses` fails.

    `cuts` lists the tree of cones from the top down. A cone that is settled needs no entry.
    """

    spans: tuple[Span, ...]
    hypotheses: tuple[Fact, ...]
    cuts: tuple[Cut, ...]

    def apply(self, work: Work) -> None:
        pending, cuts = self.start(work)[0][::-1], list(self.cuts[::-1])
        while pending:
            if (cone := pending.pop()).claim is not True:
                insist(cuts)
                pending += cone.after(cuts.pop())[::-1]
        insist(not cuts)

    def start(self, work: Work) -> tuple[list[Cone], list[list[int]]]:
        """The first cones, and the groups of coordinates in which their claims are homogeneous."""
        bounds = [bound for span in self.spans for bound in (*span.low, *span.high)]
        powers = [span.power for span in self.spans]
        assumed = [fact.term for fact in self.hypotheses]
        work.require_values(*powers, *bounds, *assumed)
        work.require(*self.hypotheses)
        listed = [span.atom for span in self.spans]
        ring = Ring([work.term, *assumed, *bounds, *powers], listed, spare=len(listed) + 1)
        insist(ring.opaque == listed)
        insist(sum(not (span.low or span.high) for span in self.spans) <= _MAX_FREE)
        options = [work.fact, *map(negation, self.hypotheses)]
        insist(all(fact.relation != "!=" for fact in self.hypotheses))
        claims = [joined(False, map(Elimination(ring, work.known).condition, options))]
        unit = ring.flint.nvars() - 1
        alive, groups, unbounded = [frozenset([unit])], [], []
        for span in self.spans:
            place = ring.places[span.atom]
            u, v = ring.flint.gen(place), ring.flint.gen(place + len(listed))
            insist(ring.fraction(span.power) == (u, ring.one))
            ends = [
                (side, *_end(work, ring, span, bound, side))
                for side, given in ((1, span.low), (-1, span.high))
                for bound in given[:1]
            ]
            if len(ends) == 2:  # x = low*v + high*u, where u + v = 1
                (_, a, b, is_above), (_, c, d, is_below) = ends
                values = [(a * d * v + c * b * u, b * d * (u + v))]
                groups.append([place, place + len(listed)])
                is_positive = (is_above, is_below)
                singles = [[k] for k, is_so in zip(groups[-1], is_positive, strict=True) if is_so]
                alive += map(frozenset, singles or groups[-1:])
            else:  # x = low + u, or high - u, or either sign of u
                values = [(a + b * u * side, b) for side, a, b, _ in ends]
                values = values or [(u, ring.one), (-u, ring.one)]
                unbounded.append(place)
                alive += [frozenset([place]) for *_, is_strict in ends if is_strict]
            claims = [_substituted(claim, place, *value) for claim in claims for value in values]
        claims = [mapped(claim, lambda sign: _homogeneous(sign, unbounded)) for claim in claims]
        cones = [Cone(claim, tuple(alive)).settled() for claim in claims]
        return cones, [*groups, [*unbounded, unit]]


def _end(
    work: Work, ring: Ring, span: Span, bound: Term, side: int
) -> tuple[fmpz_mpoly, fmpz_mpoly, bool]:
    """A bound's numerator and positive denominator, and whether it is never reached."""
    gap = (span.power - bound) * side
    work.require(Fact(gap), *(Fact(base.term, ">") for base, e in bound.factors if e < 0))
    insist(all(ring.places[each] > ring.places[span.atom] for each in bound.surface))
    return *ring.fraction(bound), work.known.holds(Fact(gap, ">"))
