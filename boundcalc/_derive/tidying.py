"""Shorter ways to write a formula. They are only proposed here; `same` accepts them."""

from contextlib import suppress
from functools import lru_cache

import sympy
from sympy import Integer, Rational, S

from boundcalc._derive import algebra
from boundcalc._derive.algebra import Ring, is_constant, powers, same, whole_power
from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula

_LOG_OF_TWO = tree.log(Integer(2))


@lru_cache(maxsize=4096)
def tidy(formula: Formula) -> Formula:
    """Equal to the formula wherever that has a value."""
    return tree.transform(formula, _tidy_part)


@lru_cache(maxsize=8192)
def _tidy_part(part: Formula) -> Formula:
    if isinstance(part, sympy.log) and part.args[0] in (S.One, S.Exp1):
        return S.Zero if part.args[0] is S.One else S.One
    if not (part.is_Add or part.is_Mul or whole_power(part)):
        return part
    proposals = []
    with suppress(ArithmeticError):
        proposals.append(collected(part))
        ring = Ring(part)
        proposals.append(product(ring.factored(ring.read(part))))
    accepted = [proposal for proposal in proposals if same(proposal, part)]
    # Factoring scatters the author's order, so it must save more than a little.
    if len(accepted) == 2 and _size(accepted[1]) < 0.8 * _size(accepted[0]):
        return accepted[1]
    return accepted[0] if accepted else part


def _size(formula: Formula) -> int:
    leaves = (part for part in tree.walk(formula) if not tree.arguments_of(part))
    return sum(1 if leaf.is_Rational else 2 for leaf in leaves if leaf is not S.NegativeOne) + 1


def collected(formula: Formula) -> Formula:
    """A sum with like terms joined."""
    totals: dict[frozenset[tuple[Formula, int]], tuple[Formula, dict[Formula, int]]] = {}
    for term in tree.terms_of(formula):
        scale, counts = monomial(term)
        key = frozenset(counts.items())
        before, counts = totals.get(key, (S.Zero, counts))
        totals[key] = (before + scale, counts)
    terms = [_arranged(scale, counts) for scale, counts in totals.values() if scale]
    if terms and tree.is_negated(terms[0]):
        terms.sort(key=tree.is_negated)
    return tree.add(*terms)


def monomial(formula: Formula) -> tuple[Formula, dict[Formula, int]]:
    """A product as a rational number, and the exponents of its other bases."""
    scale, counts = S.One, dict[Formula, int]()
    for base, count in powers(formula):
        if base.is_Rational:
            if not base.p and count < 0:
                raise ZeroDivisionError
            scale *= Rational(base.p, base.q) ** count
        else:
            counts[base] = counts.get(base, 0) + count
    return scale, {base: count for base, count in counts.items() if count}


def product(formula: Formula) -> Formula:
    return _arranged(*monomial(formula))


def _arranged(scale: Formula, counts: dict[Formula, int]) -> Formula:
    """As a paper writes a product: one fraction, then the logarithms and exponentials."""
    if not counts or not scale:
        return scale
    for base, count in counts.items():
        if scale < 0 and count % 2 and base.is_Add and tree.terms_of(base)[-1] is S.NegativeOne:
            turned = tree.sub(S.One, tree.add(*tree.terms_of(base)[:-1]))
            if turned not in counts:
                return _arranged(-scale, {turned if b is base else b: n for b, n in counts.items()})
    top, bottom, late = [Integer(scale.p)], [Integer(scale.q)], list[Formula]()
    for base, count in sorted(counts.items(), key=lambda pair: not is_constant(pair[0])):
        group = bottom if count < 0 else late if _is_long(base) else top
        group.append(algebra.raised(base, abs(count)))
    if _LOG_OF_TWO in bottom and late and isinstance(late[-1], sympy.log):
        bottom.remove(_LOG_OF_TWO)
        late.append(tree.reciprocal(_LOG_OF_TWO))
    if len(top) == 1 and abs(scale.p) == 1 and len(late) == 1 and not late[0].is_Add:
        top, late = top + late, []
    return tree.mul(*top, tree.reciprocal(tree.mul(*bottom)), *late)


def _is_long(base: Formula) -> bool:
    functions = (part for part in tree.walk(base) if part.func in tree.FUNCTION_NAMES)
    is_power = base.is_Pow and not is_constant(base.exp)
    return is_power or any(not is_constant(part) for part in functions)
