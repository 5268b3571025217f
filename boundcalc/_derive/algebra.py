"""Exact algebra: a formula as a quotient of polynomials in the parts that are not arithmetic.

Two formulas with the same quotient are equal wherever both have a value. Nothing here rounds.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import sympy
from flint import fmpq, fmpq_mpoly_ctx
from sympy import Integer, S

from boundcalc._formula import old_tree as tree
from boundcalc._formula.names import GREEK_NAMES
from boundcalc._formula.old import Formula
from boundcalc._model.variable import rational

_LARGEST_EXPONENT = 16
_HEAVIEST = 100_000
_WEIGHT_OF_A_VARIABLE = 50
_MOST_PRODUCTS = 200_000
_MOST_TERMS_TO_FACTOR = 60


class TooLarge(ArithmeticError):
    """Multiplying out would take too long."""


class Quotient(NamedTuple):
    """In lowest terms, with a monic denominator."""

    top: Any
    bottom: Any

    @classmethod
    def of(cls, top: Any, bottom: Any) -> "Quotient":
        if bottom.is_zero():
            raise ZeroDivisionError
        common = top.gcd(bottom)
        top, bottom = top / common, bottom / common
        scale = bottom.leading_coefficient()
        return cls(top / scale, bottom / scale)

    def plus(self, other: "Quotient") -> "Quotient":
        top = _times(self.top, other.bottom) + _times(other.top, self.bottom)
        return self.of(top, _times(self.bottom, other.bottom))

    def times(self, other: "Quotient") -> "Quotient":
        return self.of(_times(self.top, other.top), _times(self.bottom, other.bottom))

    def raised(self, exponent: int) -> "Quotient":
        base = self if exponent >= 0 else self.of(self.bottom, self.top)
        return reduce(Quotient.times, [base] * abs(exponent), self.of(self.bottom, self.bottom))

    @property
    def key(self) -> tuple[str, str]:
        return str(self.top), str(self.bottom)


def _times(left: Any, right: Any) -> Any:
    if len(left) * len(right) > _MOST_PRODUCTS:
        raise TooLarge
    return left * right


def whole_power(formula: Formula) -> tuple[Formula, int] | None:
    """The base and exponent of a small whole power, e^2 included."""
    if not (formula.is_Pow or formula.func is sympy.exp):
        return None
    base, exponent = formula.args if formula.is_Pow else (S.Exp1, formula.args[0])
    is_root = base.is_Pow and base.base.is_Rational and base.base.p > 0 and base.exp.is_Rational
    if is_root and exponent.is_Integer and not base.exp.is_Integer:
        whole = base.exp * exponent
        base, exponent = (base.base, whole) if whole.is_Integer else (base, exponent)
    is_small = exponent.is_Integer and abs(exponent.p) <= _LARGEST_EXPONENT
    return (base, exponent.p) if is_small and _weight(formula) <= _HEAVIEST else None


@lru_cache(maxsize=8192)
def _weight(formula: Formula) -> int:
    """Roughly the bits and the degree that multiplying out would give."""
    if formula.is_Rational:
        return int(formula.p.bit_length() + formula.q.bit_length())
    if formula.is_Pow and formula.exp.is_Integer:
        return int(abs(formula.exp.p) * _weight(formula.base))
    parts = tree.arguments_of(formula) if formula.is_Add or formula.is_Mul else ()
    return sum(map(_weight, parts)) or _WEIGHT_OF_A_VARIABLE


class Ring:
    """Polynomials in the variables and function values of some formulas."""

    def __init__(self, *formulas: Formula) -> None:
        parts = {part for formula in formulas for part in tree.walk(formula)}
        size = 1 + sum(not (p.is_Add or p.is_Mul or p.is_Rational) for p in parts)
        self._context = fmpq_mpoly_ctx.get(("x", size), "lex")
        self._places: dict[Hashable, int] = {}
        self._read: dict[Formula, Quotient] = {}
        self.atoms: list[Formula] = []

    def read(self, formula: Formula) -> Quotient:
        if formula not in self._read:
            self._read[formula] = self._quotient(formula)
        return self._read[formula]

    def _quotient(self, formula: Formula) -> Quotient:
        one = self._context.constant(1)
        if formula.is_Rational:
            return Quotient(one * fmpq(formula.p, formula.q), one)
        if power := whole_power(formula):
            return self.read(power[0]).raised(power[1])
        parts = [self.read(argument) for argument in tree.arguments_of(formula)]
        if formula.is_Add or formula.is_Mul:
            return reduce(Quotient.plus if formula.is_Add else Quotient.times, parts)
        if isinstance(formula, sympy.Abs):
            parts.append(Quotient(-parts[0].top, parts[0].bottom))
        keys = [part.key for part in parts]
        is_symmetric = isinstance(formula, sympy.Max | sympy.Min | sympy.Abs)
        key = (formula.func, *(sorted(keys) if is_symmetric else keys)) if parts else formula
        if key not in self._places:
            self._places[key] = len(self.atoms)
            self.atoms.append(formula)
        return Quotient(self._context.gen(self._places[key]), one)

    def written(self, polynomial: Any) -> Formula:
        """The polynomial as a sum, with the terms that are added before those subtracted."""
        terms = [
            tree.mul(
                rational(coefficient),
                *(raised(a, int(p)) for a, p in zip(self.atoms, powers, strict=False) if p),
            )
            for powers, coefficient in polynomial.terms()
        ]
        return tree.add(*sorted(terms, key=tree.is_negated))

    def factored(self, quotient: Quotient) -> Formula:
        if len(quotient.top) + len(quotient.bottom) > _MOST_TERMS_TO_FACTOR:
            raise TooLarge
        scale, powers = fmpq(1), []
        for polynomial, side in zip(quotient, (1, -1), strict=True):
            content, factors = polynomial.factor()
            scale *= content**side
            powers += [(factor, side * int(count)) for factor, count in factors]
        for place, (factor, count) in enumerate(powers):
            # A Greek letter is usually below 1, so 1 - delta reads better than delta - 1.
            written = self.written(factor)
            if (
                S.NegativeOne in tree.terms_of(written)
                and {*tree.variables(written)} <= GREEK_NAMES
            ):
                scale, powers[place] = scale * (-1) ** (count % 2), (-factor, count)
        for place, (factor, count) in enumerate(powers):
            if scale < 0 and count % 2 and min(factor.coeffs()) < 0:
                scale, powers[place] = -scale, (-factor, count)
        parts = (raised(self.written(factor), count) for factor, count in powers)
        return tree.mul(rational(scale), *parts)


@lru_cache(maxsize=8192)
def same(left: Formula, right: Formula) -> bool:
    """Whether the two are equal by the laws of + - * / alone."""
    if left == right:
        return True
    ring = Ring(left, right)
    try:
        return ring.read(left) == ring.read(right)
    except ArithmeticError:
        return False


def is_equation(relation: Formula) -> bool:
    return relation.rel_op in ("==", "!=")


def gap(relation: Formula) -> Formula:
    """The larger side less the smaller."""
    return tree.sub(*tree.ordered_sides(relation))


def restates(fact: Formula, claim: Formula) -> bool:
    """Whether the claim is the fact with its terms moved, or with < weakened to <=."""
    if is_equation(fact) or is_equation(claim):
        return fact.rel_op == claim.rel_op and same(gap(fact), gap(claim))
    return ("=" in claim.rel_op or "=" not in fact.rel_op) and same(gap(fact), gap(claim))


def replaced(formula: Formula, term: Formula, value: Formula) -> Formula:
    """With `value` wherever `term` stands, however it is arranged there."""
    if _is_instance(formula, term):
        return value
    old = tree.arguments_of(formula)
    new = [replaced(argument, term, value) for argument in old]
    if all(a is b for a, b in zip(old, new, strict=True)):
        return formula
    return tree.rebuild(formula, new)


def occurs(term: Formula, formula: Formula) -> bool:
    return any(_is_instance(part, term) for part in tree.walk(formula))


def _is_instance(part: Formula, term: Formula) -> bool:
    return part.func == term.func and same(part, term)


def split(formula: Formula, belongs: Callable[[Formula], bool]) -> tuple[Formula, Formula]:
    """A product as the factors that pass the test, and the others."""
    parts = [(raised(base, count), belongs(base)) for base, count in powers(formula)]
    return (
        tree.mul(*(part for part, passes in parts if passes)),
        tree.mul(*(part for part, passes in parts if not passes)),
    )


def powers(formula: Formula, count: int = 1) -> list[tuple[Formula, int]]:
    """A product as its bases, each with a whole exponent."""
    if formula.is_Mul:
        return [pair for part in tree.arguments_of(formula) for pair in powers(part, count)]
    power = whole_power(formula)
    if power and abs(power[1] * count) <= _LARGEST_EXPONENT:
        return powers(power[0], power[1] * count)
    return [(formula, count)]


def raised(base: Formula, count: int) -> Formula:
    """A whole power as it is usually written: e and 1/x^2, not exp(1) and x^(-2)."""
    size = tree.power(base, Integer(abs(count)))
    return size if count >= 0 else tree.reciprocal(size)


def is_constant(formula: Formula) -> bool:
    return not tree.variables(formula)


def at_least(larger: Formula, smaller: Formula, strictly: bool = False) -> Formula:
    return tree.call(sympy.Gt if strictly else sympy.Ge, larger, smaller)


def at_most(smaller: Formula, larger: Formula, strictly: bool = False) -> Formula:
    return tree.call(sympy.Lt if strictly else sympy.Le, smaller, larger)


def positive(formula: Formula) -> Formula:
    return at_least(formula, S.Zero, strictly=True)
