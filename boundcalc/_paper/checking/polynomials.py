"""Sums of products in one order, so that equal arguments make equal things."""

from collections.abc import Collection, Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from typing import TypeAlias

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Number, Power, Relation
from boundcalc._paper.reading.things import CACHE_SIZE, fingerprint

Monomial: TypeAlias = tuple[tuple[Formula, int], ...]
Polynomial: TypeAlias = dict[Monomial, Fraction]

MOST_TERMS = 100
_HIGHEST_POWER = 12


@lru_cache(maxsize=CACHE_SIZE)
def expanded(formula: Formula) -> Polynomial:
    """What would have too many terms stays one factor. The result is shared: do not change it."""
    match formula:
        case Number(value):
            return {(): value} if value else {}
        case tree.Add(parts):
            return _collected(pair for term in parts for pair in expanded(term).items())
        case tree.Mul(factors):
            return _product([expanded(factor) for factor in factors]) or {
                ((formula, 1),): Fraction(1)
            }
        case Power(base, Number(power)) if power.denominator == 1 and abs(power) <= _HIGHEST_POWER:
            terms_below, n = expanded(base), int(power)
            if len(terms_below) == 1 and n:
                ((monomial, coefficient),) = terms_below.items()
                return {tuple((factor, k * n) for factor, k in monomial): coefficient**n}
            product = _product([terms_below] * n) if n > 0 else None
            return product or {((tidy(base), n),): Fraction(1)}
        case tree.Call("abs", (inside,)):
            terms = terms_in_order(inside)
            formula = tree.call("abs", tidy(-inside if terms and terms[0][1] < 0 else inside))
        case Power() | tree.Call():
            formula = tree.rebuild(formula, [tidy(part) for part in formula.args])
    return {((formula, 1),): Fraction(1)}


def _collected(terms: Iterable[tuple[Monomial, Fraction]]) -> Polynomial:
    total: Polynomial = {}
    for monomial, coefficient in terms:
        total[monomial] = total.get(monomial, 0) + coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def _product(factors: list[Polynomial]) -> Polynomial | None:
    if reduce(lambda count, factor: count * len(factor), factors, 1) > MOST_TERMS:
        return None
    total: Polynomial = {(): Fraction(1)}
    for factor in factors:
        total = _collected(
            (_times(one, other), a * b) for one, a in total.items() for other, b in factor.items()
        )
    return total or {(): Fraction(0)}


def _times(one: Monomial, other: Monomial) -> Monomial:
    powers = dict(one)
    for factor, power in other:
        powers[factor] = powers.get(factor, 0) + power
    return tuple(sorted(((f, k) for f, k in powers.items() if k), key=lambda p: fingerprint(p[0])))


def product_of(monomial: Iterable[tuple[Formula, int]]) -> Formula:
    ordered = sorted(monomial, key=lambda pair: pair[1] < 0)
    return tree.mul(*(f**k if k > 0 else tree.reciprocal(f**-k) for f, k in ordered))


def terms_in_order(formula: Formula) -> list[tuple[Monomial, Fraction]]:
    terms = [pair for pair in expanded(formula).items() if pair[1]]
    return sorted(terms, key=lambda p: (not p[0], [(fingerprint(f), k) for f, k in p[0]]))


@lru_cache(maxsize=CACHE_SIZE)
def tidy(formula: Formula) -> Formula:
    if isinstance(formula, Relation):
        larger, smaller = map(tidy, tree.ordered_sides(formula))
        return Relation(larger, formula.op.replace("<", ">"), smaller)
    if not formula.args or isinstance(formula, tree.Opaque):
        return formula
    terms = sorted(terms_in_order(formula), key=lambda pair: pair[1] < 0)
    return tree.add(*(tree.mul(c, product_of(monomial)) for monomial, c in terms))


def are_equal(one: Formula, other: Formula) -> bool:
    """Whether they agree as quotients of polynomials, wherever both have a value."""
    return not terms_in_order(_quotient(one - other)[0])


def _quotient(formula: Formula) -> tuple[Formula, Formula]:
    if isinstance(formula, Power) and formula.exponent == tree.MINUS_ONE:
        return _quotient(formula.base)[::-1]
    if formula.op not in ("add", "mul"):
        return formula, tree.ONE
    top, bottom = _quotient(formula.args[0])
    for above, below in map(_quotient, formula.args[1:]):
        top = top * below + above * bottom if formula.op == "add" else top * above
        top, bottom = tidy(top), tidy(bottom * below)
    return top, bottom


def without_common(
    left: Collection[Formula], right: Collection[Formula]
) -> tuple[list[Formula], list[Formula]]:
    kept, others = [], list(right)
    for part in left:
        if part in others:
            others.remove(part)
        else:
            kept.append(part)
    return kept, others
