"""What a context can do to a term without search: tidy it, or find its sign."""

import math
from itertools import pairwise

from flint import fmpq_poly

from boundcalc._kernel import atoms
from boundcalc._kernel.atoms import Fact, Rewriter
from boundcalc._kernel.enclosure import Enclosure
from boundcalc._kernel.ranges import EVERYTHING, Range
from boundcalc._kernel.terms import (
    ONE,
    ZERO,
    Atom,
    Base,
    Exponent,
    Poly,
    Term,
    add,
    fraction,
    number,
    product,
    summands,
)

_MAX_STURM_DEGREE = 40
_MAX_GAMMA_SHIFT = 8
_MAX_LOGS = 3
_SETTLED_BY_FACTS = ("abs", "floor", "max", "pow", "binomial", "gamma", "sin", "cos")


class Tidier(Rewriter):
    """Removes the corners and special cases that the facts settle."""

    def __init__(self, known: Enclosure) -> None:
        super().__init__()
        self._context = known

    def skips(self, base: Base) -> bool:
        return all(
            not self._context.base_range(each).is_point
            if each.kind == "var"
            else each.kind not in _SETTLED_BY_FACTS
            for each in base.term.atoms
        )

    def power(self, base: Base, exponent: Exponent) -> Term:
        if isinstance(base, Atom) and base.kind == "abs" and exponent >= 1:
            inner = self(base.args[0])
            for side in (inner, -inner):
                if self._context.holds(Fact(side)):
                    return side * atoms.magnitude(inner, exponent - 1)
        return super().power(base, exponent)

    def atom(self, old: Atom) -> Term:
        holds, args = self._context.holds, [self(arg) for arg in old.args]
        if old.kind in ("var", "floor") and (values := self._context.base_range(old)).is_point:
            return number(values.low or 0)
        if old.kind == "floor" and self._context.is_whole(args[0]):
            return args[0]
        if old.kind == "max":
            for larger, smaller in (args, args[::-1]):
                if holds(Fact(larger - smaller)):
                    return larger
        if old.kind == "pow":
            a, b = args
            if not b.factors and b.coefficient >= 0 and (b.coefficient.q == 1 or holds(Fact(a))):
                return atoms.raised(a, fraction(b.coefficient))
            if holds(Fact(a, ">")):
                return atoms.exp(b * atoms.log(a))
            if a is ZERO and holds(Fact(b, ">")):
                return ZERO
        if old.kind == "binomial" and holds(Fact(args[0])) and holds(Fact(args[1])):
            n, k = args
            if holds(Fact(n - k + 1, ">")):
                return atoms.exp(atoms.gamma(n) - atoms.gamma(k) - atoms.gamma(n - k))
            if self._context.is_whole(n) and self._context.is_whole(k) and holds(Fact(k - n, ">")):
                return ZERO
        if old.kind in ("sin", "cos"):
            turns = [p for p in summands(args[0]) if self._context.is_whole(p / (atoms.PI * 2))]
            return atoms.apply(old.kind, (args[0] - add(*turns),))
        if old.kind == "gamma":
            return self._shifted_gamma(args[0], int(old.label))
        return super().atom(old)

    def _shifted_gamma(self, z: Term, order: int) -> Term:
        """By z! = z (z-1)!, bring the constant in z into [0, 1)."""
        shift = sum(part.coefficient for part in summands(z) if not part.factors)
        if shift < 0 and shift >= -_MAX_GAMMA_SHIFT:
            return self._shifted_gamma(z + 1, order) - _rise(z + 1, order)
        if 1 <= shift <= _MAX_GAMMA_SHIFT and self._context.holds(Fact(z, ">")):
            return self._shifted_gamma(z - 1, order) + _rise(z, order)
        return atoms.gamma(z, order)


def _rise(z: Term, order: int) -> Term:
    record = atoms.record_of("gamma", order)
    assert record.rise
    return atoms.instance(record, record.rise, [z])


def same_sign(base: Base, known: Enclosure) -> Term | None:
    """A plainer term of the same sign: a - b for log a - log b, and u - v for exp u - exp v."""
    parts = base.summands if isinstance(base, Poly) else (base.term,)
    moving = [part for part in parts if part.variables]
    if not moving or len(moving) > _MAX_LOGS:
        return None
    logs = [atoms.lone_atom(product(1, part.factors), "log") for part in moving]
    if all(logs):
        unit = math.gcd(*(int(part.coefficient) for part in moving))
        ratio = ONE
        for each, part in zip(filter(None, logs), moving, strict=True):
            power = int(part.coefficient) // unit
            if abs(power) > _MAX_LOGS or len(known.signs(each.args[0]) - {0}) != 1:
                return None
            ratio *= (each.args[0] * max(known.signs(each.args[0]) - {0})) ** power
        for part in parts:
            ratio *= ONE if part.variables else atoms.exp(part / unit)
        return ratio - 1
    if len(parts) == 2 and any(a.kind == "exp" and a.variables for a in base.term.surface):
        for left, right in (parts, parts[::-1]):
            if known.holds(Fact(left, ">")) and known.holds(Fact(-right, ">")):
                return atoms.log(left) - atoms.log(right)
    return None


def sturm_signs(poly: Poly, values: Range) -> frozenset[int]:
    """The sign of a polynomial in one atom, if by Sturm's theorem the range holds no root."""
    degrees = {sum(e for _, e in monomial): c for monomial, c in poly.monomials}
    if any(d.denominator != 1 for d in degrees) or not 1 < max(degrees) <= _MAX_STURM_DEGREE:
        return EVERYTHING.signs
    chain = [fmpq_poly([degrees.get(d, 0) for d in range(int(max(degrees)) + 1)])]
    chain.append(chain[0].derivative())
    while (rest := chain[-2] % chain[-1]).degree() >= 0:
        chain.append(-rest / abs(rest[rest.degree()]))
    changes = []
    for end, side in ((values.low, -1), (values.high, 1)):
        row = [p[p.degree()] * side ** p.degree() if end is None else p(end) for p in chain]
        if row[0] == 0:
            return EVERYTHING.signs
        row = [value > 0 for value in row if value != 0]
        changes.append(sum(a != b for a, b in pairwise(row)))
    return frozenset({1 if row[0] else -1}) if changes[0] == changes[1] else EVERYTHING.signs
