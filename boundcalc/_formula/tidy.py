"""Light clean-up of a formula that algebra has produced.

The result equals the original wherever the original is defined, but may be defined in more places.
"""

from collections.abc import Iterator

import sympy
from sympy import Integer, Rational, S

from boundcalc._formula import old_tree as tree
from boundcalc._formula.old_tree import Formula

_MAX_FOLDED_BITS = 4096
_MAX_DISTRIBUTED_POWER = 64


def tidy(formula: Formula) -> Formula:
    """Fold numbers, gather like factors into one fraction, and gather like terms."""
    return tree.transform(formula, _tidy_part)


def _tidy_part(part: Formula) -> Formula:
    if part.is_Add:
        return _sum(part)
    if part.is_Mul or part.is_Pow:
        return _product(part)
    if part.func in (sympy.log, sympy.exp):
        (argument,) = part.args
        is_log = isinstance(part, sympy.log)
        if argument.func is (sympy.exp if is_log else sympy.log):
            return argument.args[0]
        known = {S.One: S.Zero, S.Exp1: S.One} if is_log else {S.Zero: S.One, S.One: S.Exp1}
        return known.get(argument, part)
    return part


def _sum(formula: Formula) -> Formula:
    totals: dict[Formula, Formula] = {}
    for term in tree.terms_of(formula):
        first, *rest = tree.factors_of(term)
        number, kind = (first, tree.mul(*rest)) if first.is_Rational else (S.One, term)
        totals[kind] = totals.get(kind, S.Zero) + number
    terms = [_product(tree.mul(number, kind)) for kind, number in totals.items() if number]
    return tree.add(*sorted(terms, key=tree.is_negated))


def _powers(formula: Formula, exponent: Formula) -> Iterator[tuple[Formula, Formula]]:
    """(base, rational exponent) pairs. Only whole powers are spread over a product."""
    is_spread = exponent.is_Integer and abs(exponent.p) <= _MAX_DISTRIBUTED_POWER
    if formula.is_Mul and is_spread:
        for factor in formula.args:
            yield from _powers(factor, exponent)
    elif formula.is_Pow and formula.exp.is_Rational and is_spread:
        yield from _powers(formula.base, formula.exp * exponent)
    else:
        yield formula, exponent


def _product(formula: Formula) -> Formula:
    number = S.One
    exponents: dict[Formula, Formula] = {}
    for base, exponent in _powers(formula, S.One):
        if base is S.One:
            continue
        if base.is_Rational and exponent.is_Integer and _can_fold(base, exponent):
            number *= base**exponent
        else:
            exponents[base] = exponents.get(base, S.Zero) + exponent
    if number is S.Zero:
        return number
    sums = [base for base, exponent in exponents.items() if base.is_Add and exponent is S.One]
    if number.p < 0 and sums and all(map(tree.is_negated, sums[0].args)):
        del exponents[sums[0]]
        turned = tree.sub(S.Zero, sums[0])
        exponents[turned] = exponents.get(turned, S.Zero) + 1
        number = -number
    top = [tree.power(base, exponent) for base, exponent in exponents.items() if exponent.p > 0]
    bottom = [tree.power(base, -exponent) for base, exponent in exponents.items() if exponent.p < 0]
    if not bottom and not top:
        return Rational(number)
    return tree.div(tree.mul(Integer(number.p), *top), tree.mul(Integer(number.q), *bottom))


def _can_fold(base: Formula, exponent: Formula) -> bool:
    bits = max(int(base.p).bit_length(), int(base.q).bit_length())
    is_small = abs(exponent.p) == 1 or bits * abs(exponent.p) <= _MAX_FOLDED_BITS
    return is_small and (bool(base.p) or exponent.p > 0)
