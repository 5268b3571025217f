"""Terms: factored rational functions of variables and of atoms such as log|u| and exp(u).

Arithmetic on terms is exact and never narrows the set of points where a term has a value. Equal
terms are one object, so `is` compares them. A term that is not `ZERO` may still vanish everywhere;
nothing relies on the contrary.
"""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

from flint import fmpq, fmpq_mpoly, fmpz, fmpz_mpoly_ctx

Exponent = int | Fraction
Rational: TypeAlias = fmpq
Exact: TypeAlias = fmpq | fmpz | int | Fraction
Monomial = tuple[tuple["Atom", Exponent], ...]

CACHE_SIZE = 1 << 16
NEVER_NEGATIVE = ("exp", "abs", "pi")  # only these atoms carry fractional exponents
_MAX_MONOMIALS = 3000
_MAX_BITS = 200_000
_MAX_DEGREE_TO_FACTOR = 60
_interned: WeakValueDictionary[object, Any] = WeakValueDictionary()


class Unworkable(ArithmeticError):
    """A term is too large, or a step does not apply. Nothing follows from it."""


class NoValue(ZeroDivisionError):
    """A term would divide by zero, or take its logarithm."""


def _rank(size: int, structure: object) -> int:
    """A sort key that depends on structure alone, so that every process agrees on it."""
    return size << 32 | zlib.crc32(repr(structure).encode())


class Atom:
    """A variable (kind "var", named by `label`), or a function of terms. See atoms.py."""

    def __init__(self, kind: str, args: tuple[Term, ...], label: str | int) -> None:
        self.kind, self.args, self.label = kind, args, label
        self.size: int = 1 + sum(arg.size for arg in args)
        self.rank: int = _rank(self.size, (kind, label, [arg.rank for arg in args]))
        own = [str(label)] if kind == "var" else []
        self.variables: frozenset[str] = frozenset(own).union(*(arg.variables for arg in args))

    @property
    def term(self) -> Term:
        return _term(fmpq(1), ((self, 1),))


class Poly:
    """A sum of two or more monomials, with whole coefficients and no common factor."""

    def __init__(self, monomials: tuple[tuple[Monomial, int], ...]) -> None:
        self.monomials = monomials
        atoms = {atom for monomial, _ in monomials for atom, _ in monomial}
        self.atoms: tuple[Atom, ...] = tuple(sorted(atoms, key=attrgetter("rank")))
        self.size: int = len(monomials) + sum(atom.size for atom in atoms)
        self.rank: int = _rank(self.size, [(_order(m), c % 999_983) for m, c in monomials])
        self.variables: frozenset[str] = frozenset().union(*(atom.variables for atom in atoms))

    @property
    def term(self) -> Term:
        return _term(fmpq(1), ((self, 1),))

    @cached_property
    def summands(self) -> tuple[Term, ...]:
        return tuple(_term(fmpq(c), monomial) for monomial, c in self.monomials)


Base = Atom | Poly
Factors = tuple[tuple[Base, Exponent], ...]


class Term:
    """`coefficient` times the product of `factors`, each a base with its exponent."""

    def __init__(self, coefficient: Rational, factors: Factors) -> None:
        self.coefficient, self.factors = coefficient, factors

    @cached_property
    def size(self) -> int:
        return sum(base.size for base, _ in self.factors)

    @cached_property
    def rank(self) -> int:
        number = int(self.coefficient.p % 999_983), int(self.coefficient.q % 999_983)
        return _rank(self.size, (number, _order(self.factors)))

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset().union(*(base.variables for base, _ in self.factors))

    @cached_property
    def surface(self) -> tuple[Atom, ...]:
        """The atoms that are not inside another atom."""
        groups = (base.atoms if isinstance(base, Poly) else (base,) for base, _ in self.factors)
        return tuple(dict.fromkeys(atom for group in groups for atom in group))

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        """Every atom at any depth, the inner ones first."""
        inner = [each for atom in self.surface for arg in atom.args for each in arg.atoms]
        return tuple(dict.fromkeys([*inner, *self.surface]))

    def __add__(self, other: Term | Exact) -> Term:
        return add(self, number(other))

    def __sub__(self, other: Term | Exact) -> Term:
        return add(self, -number(other))

    def __neg__(self) -> Term:
        return _term(-self.coefficient, self.factors)

    def __mul__(self, other: Term | Exact) -> Term:
        other = number(other)
        return product(self.coefficient * other.coefficient, self.factors + other.factors)

    def __truediv__(self, other: Term | Exact) -> Term:
        return self * number(other) ** -1

    def __pow__(self, exponent: int) -> Term:
        factors = [(base, power * exponent) for base, power in self.factors]
        return product(rational_power(self.coefficient, exponent), factors)


def _order(factors: Factors) -> list[tuple[int, Exponent]]:
    return [(base.rank, exponent) for base, exponent in factors]


def _shared(key: object, build: Callable[..., Any], *parts: object) -> Any:
    found = _interned.get(key)
    if found is None:
        found = _interned[key] = build(*parts)
    return found


def _term(coefficient: Rational, factors: Factors) -> Term:
    key = int(coefficient.p), int(coefficient.q), factors
    term: Term = _shared(key, Term, coefficient, factors)
    return term


def atom(kind: str, *args: Term, label: str | int = 0) -> Atom:
    made: Atom = _shared((kind, args, label), Atom, kind, args, label)
    return made


def number(value: Term | Exact) -> Term:
    if isinstance(value, Term):
        return value
    return _term(fmpq(value.numerator, value.denominator), ())


def variable(name: str) -> Term:
    return atom("var", label=name).term


ZERO, ONE = number(0), number(1)


def fraction(value: Exact) -> Fraction:
    return Fraction(int(value.numerator), int(value.denominator))


def rational_power(value: Rational, exponent: int) -> Rational:
    if not value and exponent < 0:
        raise NoValue("a division by zero")
    if abs(value) == 1:
        return value ** (exponent % 2)
    if abs(exponent) * value.height_bits() > _MAX_BITS:
        raise Unworkable("a number is too large")
    return value**exponent


def _period(base: Base) -> int | None:
    """The least power of |u| that is free of the bars: 1 for a number, else 2."""
    if isinstance(base, Atom) and base.kind == "abs":
        return 2 if base.args[0].factors else 1
    return None


def product(coefficient: fmpq | int, factors: Iterable[tuple[Base, Exponent]]) -> Term:
    if not coefficient:
        return ZERO
    powers: dict[Base, Exponent] = {}
    for base, exponent in factors:
        powers[base] = powers.get(base, 0) + exponent
    for base, exponent in powers.items():
        period = _period(base)
        if period and isinstance(base, Atom) and not 0 <= exponent < period:
            whole, powers[base] = divmod(exponent, period)
            freed = base.args[0] ** (int(whole) * period)
            return product(coefficient * freed.coefficient, [*powers.items(), *freed.factors])
    kept = [(b, int(e) if e.denominator == 1 else e) for b, e in powers.items() if e]
    kept.sort(key=lambda factor: factor[0].rank)
    return _term(fmpq(coefficient), tuple(kept))


def add(*terms: Term) -> Term:
    terms = tuple(term for term in terms if term is not ZERO)
    if len(terms) < 2:
        return terms[0] if terms else ZERO
    if all(term.factors == terms[0].factors for term in terms):
        return product(sum(term.coefficient for term in terms), terms[0].factors)
    return _add(terms)


@lru_cache(CACHE_SIZE)
def _add(terms: tuple[Term, ...]) -> Term:
    """Take out what the terms share, expand the rest in flint, and factor the sum."""
    rows = [dict(term.factors) for term in terms]
    bases = dict.fromkeys(base for row in rows for base in row)
    common = {base: min(row.get(base, 0) for row in rows) for base in bases}
    common = {base: least for base, least in common.items() if least}
    for row in rows if common else ():
        for base, least in common.items():
            row[base] = row.get(base, 0) - least
    rests = [tuple((base, e) for base, e in row.items() if e) for row in rows]
    ring = _Ring(rests)
    denominator = math.lcm(*(int(term.coefficient.q) for term in terms))
    total = ring.expand([int((term.coefficient * denominator).p) for term in terms], rests)
    return ring.factor(total) * product(fmpq(1, denominator), common.items())


class _Ring:
    """flint's polynomials over some atoms. A generator is the atom to the power 1/scale."""

    def __init__(self, products: list[Factors]) -> None:
        scales: dict[Atom, int] = {}
        for base, exponent in dict.fromkeys(factor for each in products for factor in each):
            if isinstance(base, Atom):
                powers = [(base, exponent)]
            else:
                powers = [power for monomial, _ in base.monomials for power in monomial]
            for each, power in powers:
                scales[each] = math.lcm(scales.get(each, 1), power.denominator)
        self.atoms = sorted(scales, key=attrgetter("rank"))
        self.scales = [scales[each] for each in self.atoms]
        self.places = {each: place for place, each in enumerate(self.atoms)}
        self.flint = fmpz_mpoly_ctx.get(("x", max(1, len(scales))), "lex")

    def _vector(self, factors: Factors) -> tuple[int, ...]:
        vector = [0] * max(1, len(self.atoms))
        for base, exponent in factors:
            if isinstance(base, Atom):
                place = self.places[base]
                vector[place] = int(exponent * self.scales[place])
        return tuple(vector)

    def expand(self, coefficients: list[int], products: list[Factors]) -> Any:
        total = self.flint.from_dict({})
        converted: dict[Poly, Any] = {}
        for coefficient, factors in zip(coefficients, products, strict=True):
            piece = self.flint.from_dict({self._vector(factors): coefficient})
            for base, exponent in factors:
                if isinstance(base, Poly):
                    if base not in converted:
                        rows = {self._vector(monomial): c for monomial, c in base.monomials}
                        converted[base] = self.flint.from_dict(rows)
                    for _ in range(int(exponent)):
                        piece *= converted[base]
                        if len(piece) > _MAX_MONOMIALS or exponent > _MAX_MONOMIALS:
                            raise Unworkable("a polynomial is too large")
            total += piece
        return total

    def _monomials(self, poly: Any) -> list[tuple[Monomial, int]]:
        columns = list(zip(self.atoms, self.scales, strict=True))
        return [
            (
                tuple(
                    (each, int(n) // scale if n % scale == 0 else Fraction(int(n), scale))
                    for (each, scale), n in zip(columns, vector, strict=False)
                    if n
                ),
                int(coefficient),
            )
            for vector, coefficient in zip(poly.monoms(), poly.coeffs(), strict=True)
        ]

    def factor(self, poly: Any) -> Term:
        if poly.is_zero():
            return ZERO
        degrees = poly.degrees()
        for each, scale, degree in zip(self.atoms, self.scales, degrees, strict=False):
            period = _period(each)
            if period and degree >= period * scale:
                return add(*(product(c, monomial) for monomial, c in self._monomials(poly)))
        if max(degrees) <= _MAX_DEGREE_TO_FACTOR and len(poly) <= _MAX_MONOMIALS // 4:
            content, pieces = fmpq_mpoly(poly).factor()  # fmpz_mpoly's fails on large numbers
        else:
            shared = poly.term_content()
            content, pieces = fmpq(1), [(shared, 1), (poly / shared, 1)]
        coefficient = fmpq(content)
        factors: list[tuple[Base, Exponent]] = []
        for piece, power in pieces:
            if any(c.denominator != 1 for c in piece.coeffs()):
                raise Unworkable("flint's factors should have whole coefficients")
            monomials = self._monomials(piece)
            if len(monomials) == 1:
                coefficient *= monomials[0][1] ** int(power)
                factors += [(each, e * int(power)) for each, e in monomials[0][0]]
                continue
            if monomials[0][1] < 0:
                monomials = [(monomial, -c) for monomial, c in monomials]
                coefficient *= (-1) ** int(power)
            key = tuple(monomials)
            factors.append((_shared(key, Poly, key), int(power)))
        return product(coefficient, factors)


def summands(term: Term) -> list[Term]:
    """Terms that add up to this one, with the polynomials of its numerator multiplied out."""
    sums = tuple((base, e) for base, e in term.factors if isinstance(base, Poly) and e > 0)
    if not sums:
        return [] if term is ZERO else [term]
    rest = [factor for factor in term.factors if factor not in sums]
    if len(sums) == 1 and sums[0][1] == 1:
        monomials = list(sums[0][0].monomials)
    else:
        ring = _Ring([sums])
        monomials = ring._monomials(ring.expand([1], [sums]))
    return [product(term.coefficient * c, [*monomial, *rest]) for monomial, c in monomials]
