"""Trusted. The functions that terms are built from, with substitution and derivatives.

    log(u)        log|u|, for u != 0; so it splits over products whatever their signs
    abs(u)        |u|; its fractional powers are the roots
    exp, erfc, floor, max, pi
    gamma(z)      derivative number `label` of log z!, for z > -1
    pow(a, b)     a^b, and
    binomial(n, k)   both taken as 0 where the formula language leaves them undefined

Each constructor returns a term with the same value wherever the function has one.
"""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq, fmpz

from boundcalc._prove.terms import (
    CACHE_SIZE,
    NEVER_NEGATIVE,
    ONE,
    ZERO,
    Atom,
    Base,
    Exponent,
    NoValue,
    Poly,
    Rational,
    Term,
    Unworkable,
    add,
    atom,
    fraction,
    number,
    product,
    summands,
)

PI = atom("pi").term
HALF = Fraction(1, 2)
ROUGH = ("floor", "max", "pow", "binomial")  # never differentiated
_SMALL_PRIMES = [n for n in range(2, 200) if fmpz(n).is_prime()]
_LARGEST_EXACT_FACTORIAL = 40


class Fact(NamedTuple):
    """`term` stands in `relation` to zero: one of >, >= and !=."""

    term: Term
    relation: str = ">="

    @property
    def strict(self) -> bool:
        return self.relation != ">="


def above_zero(term: Term, strict: bool) -> Fact:
    return Fact(term, ">" if strict else ">=")


def _pieces(term: Term) -> list[tuple[Term, Exponent]]:
    """|term| as a product of powers, with its coefficient split into small primes and a rest."""
    pieces: list[tuple[Term, Exponent]] = [(base.term, e) for base, e in term.factors]
    for whole, side in ((abs(int(term.coefficient.p)), 1), (int(term.coefficient.q), -1)):
        for prime in _SMALL_PRIMES:
            count = 0
            while whole % prime == 0:
                whole, count = whole // prime, count + side
            if count:
                pieces.append((number(prime), count))
            if whole == 1:
                break
        else:
            root = math.isqrt(whole)
            pieces.append((number(root), 2 * side) if root**2 == whole else (number(whole), side))
    return pieces


def lone_atom(term: Term, *kinds: str) -> Atom | None:
    """The atom that the term consists of, if it is of one of these kinds."""
    if len(term.factors) == 1 and term.coefficient == 1:
        base, exponent = term.factors[0]
        if exponent == 1 and isinstance(base, Atom) and base.kind in kinds:
            return base
    return None


def magnitude(term: Term, exponent: Exponent = 1) -> Term:
    """|term| to a rational power."""
    if term is ZERO:
        return ZERO if exponent > 0 else ZERO ** math.floor(exponent)
    factors = [
        (lone_atom(piece, *NEVER_NEGATIVE) or atom("abs", piece), power * exponent)
        for piece, power in _pieces(term)
    ]
    return product(1, factors)


@lru_cache(CACHE_SIZE)
def log(term: Term) -> Term:
    if term is ZERO:
        raise NoValue("a logarithm of zero")
    parts = []
    for piece, power in _pieces(term):
        if outer := lone_atom(piece, "exp", "abs"):
            parts.append((outer.args[0] if outer.kind == "exp" else log(outer.args[0])) * power)
        else:
            parts.append(atom("log", piece).term * power)
    return add(*parts)


@lru_cache(CACHE_SIZE)
def exp(term: Term) -> Term:
    has_sum_below = any(isinstance(base, Poly) and e < 0 for base, e in term.factors)
    result = ONE
    for part in [term] if has_sum_below else summands(term):
        unit, power = product(1, part.factors), fraction(part.coefficient)
        if inner := lone_atom(unit, "log"):
            result *= magnitude(inner.args[0], power)
        else:
            result *= product(1, [(atom("exp", unit), power)])
    return result


def erfc(term: Term) -> Term:
    if term.coefficient < 0:
        return -erfc(-term) + 2
    return ONE if term is ZERO else atom("erfc", term).term


def gamma(term: Term, order: int = 0) -> Term:
    if not term.factors and order == 0:
        value = term.coefficient
        if value.q == 1 and 0 <= value <= _LARGEST_EXACT_FACTORIAL:
            return log(number(math.factorial(int(value.p))))
        if value == fmpq(1, 2):
            return log(PI / 4) / 2
    return atom("gamma", term, label=order).term


def floor(term: Term) -> Term:
    return atom("floor", term).term if term.factors else number(term.coefficient.floor())


def apply(kind: str, args: tuple[Term, ...], label: str | int = 0) -> Term:
    if kind == "gamma":
        return gamma(args[0], int(label))
    unary: dict[str, Callable[[Term], Term]]
    unary = {"log": log, "exp": exp, "abs": magnitude, "erfc": erfc, "floor": floor}
    return unary[kind](*args) if kind in unary else atom(kind, *args, label=label).term


def raised(term: Term, exponent: Exponent) -> Term:
    """A power of a term, which must not be negative unless the exponent is whole."""
    return term ** int(exponent) if exponent.denominator == 1 else magnitude(term, exponent)


class Rewriter:
    """Rebuilds terms from the inside out. Subclasses say what becomes of an atom."""

    def __init__(self) -> None:
        self._done: dict[Base, Term] = {}

    def skips(self, base: Base) -> bool:
        return False

    def atom(self, old: Atom) -> Term:
        args = tuple(map(self, old.args))
        return old.term if args == old.args else apply(old.kind, args, old.label)

    def power(self, base: Base, exponent: Exponent) -> Term:
        if base not in self._done:
            if isinstance(base, Atom):
                self._done[base] = self.atom(base)
            else:
                parts = tuple(map(self, base.summands))
                self._done[base] = base.term if parts == base.summands else add(*parts)
        return raised(self._done[base], exponent)

    def __call__(self, term: Term) -> Term:
        coefficient: Rational = term.coefficient
        factors: list[tuple[Base, Exponent]] = []
        for base, exponent in term.factors:
            if self.skips(base):
                factors.append((base, exponent))
            else:
                piece = self.power(base, exponent)
                coefficient *= piece.coefficient
                factors += piece.factors
        return product(coefficient, factors)


class _Replacer(Rewriter):
    def __init__(self, old: Atom, new: Term) -> None:
        super().__init__()
        self._done[old] = new
        self._variables = old.variables

    def skips(self, base: Base) -> bool:
        return not self._variables <= base.variables


@lru_cache(CACHE_SIZE)
def replace(term: Term, old: Atom, new: Term) -> Term:
    """The term with `new` for an atom. Raises `NoValue` if that plainly has no value."""
    return _Replacer(old, new)(term)


def substitute(term: Term, name: str, value: Term) -> Term:
    return replace(term, atom("var", label=name), value)


def substitute_all(term: Term, values: Mapping[str, Term]) -> Term:
    for name, value in values.items():
        term = substitute(term, name, value)
    return term


@lru_cache(CACHE_SIZE)
def needs(term: Term) -> tuple[Fact, ...]:
    """The facts that hold exactly where the term has a value, the inner ones first."""
    facts: list[Fact] = []
    for each in term.surface:
        facts += [fact for arg in each.args for fact in needs(arg)]
        if each.kind == "log" and each.args[0].factors:
            facts.append(Fact(each.args[0], "!="))
        elif each.kind == "gamma":
            facts.append(Fact(each.args[0] + 1, ">"))
    facts += [Fact(base.term, "!=") for base, exponent in term.factors if exponent < 0]
    return tuple(dict.fromkeys(facts))


def needs_to_be_smooth(term: Term, name: str) -> tuple[Fact, ...]:
    """Facts under which the term has derivatives of every order in one variable.

    If this returns at all, the term is also continuous in that variable wherever it has a value.
    """
    moving = [each for each in term.atoms if name in each.variables]
    if any(each.kind in ROUGH for each in moving):
        raise Unworkable("the term may have a jump or a corner")
    return (*needs(term), *(Fact(each.args[0], "!=") for each in moving if each.kind == "abs"))


@lru_cache(CACHE_SIZE)
def derivative(term: Term, name: str) -> Term:
    """The derivative, valid where `needs_to_be_smooth` holds."""
    return add(*_product_rule(term, name))


def _product_rule(term: Term, name: str) -> list[Term]:
    return [
        product(term.coefficient, [*term.factors, (base, -1)]) * _slope(base, name) * exponent
        for base, exponent in term.factors
        if name in base.variables
    ]


@lru_cache(CACHE_SIZE)
def _slope(base: Base, name: str) -> Term:
    if isinstance(base, Poly):
        return add(*(piece for part in base.summands for piece in _product_rule(part, name)))
    if base.kind == "var":
        return ONE
    inner = base.args[0]
    if base.kind == "log":
        outer = inner**-1
    elif base.kind == "exp":
        outer = base.term
    elif base.kind == "abs":
        outer = base.term / inner
    elif base.kind == "erfc":
        outer = exp(-(inner**2)) * magnitude(PI, -HALF) * -2
    elif base.kind == "gamma":
        outer = gamma(inner, int(base.label) + 1)
    else:
        raise Unworkable("the term may have a jump or a corner")
    return outer * derivative(inner, name)


@lru_cache(CACHE_SIZE)
def linear_in(poly: Poly, unknown: Atom) -> tuple[Term, Term] | None:
    """(a, b) with poly = a*unknown + b, if the unknown is on its surface to the power 1 only."""
    slope: list[Term] = []
    rest: list[Term] = []
    for part in poly.summands:
        exponent = dict(part.factors).get(unknown, 0)
        if exponent not in (0, 1):
            return None
        (slope if exponent else rest).append(part)
    return add(*slope) / unknown.term, add(*rest)


def stirling(z: Term, order: int, length: int) -> Term:
    """Derivative number `order` of Stirling's series for log z!, cut after `length` corrections."""
    x = atom("var", label="#z").term
    series = (x + HALF) * log(x) - x + log(PI * 2) / 2
    for k in range(1, length + 1):
        series += x ** (1 - 2 * k) * (fmpq.bernoulli(2 * k) / (2 * k * (2 * k - 1)))
    for _ in range(order):
        series = derivative(series, "#z")
    return substitute(series, "#z", z)
