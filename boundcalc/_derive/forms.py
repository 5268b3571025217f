"""The most readable of several equal forms. Each is a proposal, which the kernel accepts."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import permutations

from boundcalc._derive.algebra import is_variable_power
from boundcalc._derive.proving import Setting
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, log
from boundcalc._prove.products import Monomial, powers, product, raised
from boundcalc._prove.tidy import size

_LONGEST = 400


def shortest(known: Setting, formula: Formula) -> Formula:
    """Equal to the formula wherever that has a value."""
    found = known.tidy(formula, widen=True)
    if found.op == "exp":
        found = known.tidy(tree.exp(shortest(known, found.args[0])))
    is_exponential = any(is_variable_power(base) for base, _ in powers(found))
    proposals = [found]
    if size(found) <= _LONGEST:
        proposals += _other_forms(known, found)
        proposals += map(tree.exp, _other_forms(known, log(found))) if is_exponential else ()
    joined = (known.tidy(tree.transform(each, partial(_logs_joined, known))) for each in proposals)
    return next((each for each in sorted(joined, key=size) if known.accepts(found, each)), found)


def _other_forms(known: Setting, formula: Formula) -> Iterator[Formula]:
    algebra = known.algebra(formula)
    with suppress(ArithmeticError):
        yield algebra.normal(formula)
        yield algebra.expanded(formula)
        yield from _without_a_root(known, formula)
        chances = [
            product(tree.add(*map(tree.neg, part.args[1:])) / part.args[0])
            for part in tree.walk(formula)
            if part.op == "add" and all(map(tree.is_negated, part.args[1:]))
        ]
        for pair in permutations(list(dict.fromkeys(chances))[:3], 2):
            divergence = tree.call("kl", *pair)
            yield algebra.normal(formula / divergence) * divergence


def _without_a_root(known: Setting, formula: Formula) -> Iterator[Formula]:
    """Factored as a polynomial in the root of a sum, which takes the place of one letter."""
    root = tree.Variable(tree.fresh_name("root", known.variables))
    sums = {
        base: None
        for part in tree.walk(formula)
        if part.op == "pow"
        for base, count in Monomial.of(part, roots=True).powers.items()
        if base.op == "add" and count.denominator == 2
    }
    for base in sums:
        for name in tree.variables(base):
            for value in known.algebra(base, root).roots(base - root**2, name)[:1]:
                rational = tree.substitute(formula, {name: value})
                short = known.algebra(rational).normal(rational)
                yield tree.substitute(short, {root.name: tree.sqrt(base)})


def _logs_joined(known: Setting, part: Formula) -> Formula:
    """log(a/b^2) for log(a) - 2*log(b), and log(1/x) for -log(x) where x is small."""
    weights: dict[Formula, Fraction] = {}
    rest = []
    for term in tree.terms_of(part):
        scale, found = Monomial.of(term)
        base = next(iter(found), tree.ONE)
        if base.op == "log" and found == {base: 1} and scale.denominator == 1 and abs(scale) < 17:
            weights[base.args[0]] = weights.get(base.args[0], 0) + scale
        else:
            rest.append(term)
    if len(weights) > 1:
        unit = math.gcd(*map(int, weights.values())) or 1
        inside = product(tree.mul(*(raised(base, n / unit) for base, n in weights.items())))
        return tree.add(unit * log(inside), *rest)
    for factor in tree.factors_of(part) if tree.is_negated(part) else ():
        name = tree.name_of(factor.args[0]) if factor.op == "log" else None
        if name and known.shrinks(name):
            return product(-part / factor * log(1 / factor.args[0]))
    return part
