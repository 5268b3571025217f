"""How the parts of a formula grow with one variable. All of it is a proposal."""

from fractions import Fraction
from itertools import chain
from itertools import product as pairs_of
from typing import NamedTuple

from boundcalc._derive.algebra import is_variable_power
from boundcalc._formula import tree
from boundcalc._formula.tree import Call, Formula, Number, Power, log
from boundcalc._prove.products import Monomial, collected, powers, product, raised
from boundcalc._prove.tidy import needs

_MOST_TERMS, _LARGEST_PLAIN_EXPONENT = 24, 8


class NoRoute(Exception):
    """This way of making a condition explicit does not apply."""


class Term(NamedTuple):
    """The variable to the power `degree`, times a `rest` that has it only inside logarithms."""

    degree: Formula
    rest: Formula


def is_slow(formula: Formula, name: str) -> bool:
    """Whether the variable stands only inside logarithms that are not in an exponent."""
    if name not in formula.names or formula.op == "log":
        return True
    return (
        bool(formula.args)
        and not is_fast(formula, name)
        and all(is_slow(part, name) for part in formula.args)
    )


def is_fast(formula: Formula, name: str) -> bool:
    """Whether the variable stands in an exponent, outside all logarithms."""
    if formula.op in ("exp", "pow") and name in formula.args[-1].names:
        return True
    return formula.op != "log" and any(is_fast(part, name) for part in formula.args)


def is_discrete(formula: Formula) -> bool:
    """Whether it has a value only where some part is whole."""
    return any(need.op == "==" for need in needs(formula))


def spread(formula: Formula, name: str) -> list[Term]:
    """As a sum of terms. A bracket in which the variable is slow stays whole within a product."""
    if formula.op == "add":
        found = [term for part in formula.args for term in spread(part, name)]
    elif is_slow(formula, name):
        found = [Term(tree.ZERO, formula)]
    elif isinstance(formula, tree.Variable):
        found = [Term(tree.ONE, tree.ONE)]
    elif formula.op == "mul":
        found = _multiplied(formula.args, name)
    elif not isinstance(formula, Power) or is_fast(formula, name):
        raise NoRoute
    elif len(inner := spread(formula.base, name)) == 1:
        degree, rest = inner[0]
        found = [Term(collected(degree * formula.exponent), to_the(rest, formula.exponent))]
    elif is_multiplied_out(formula):
        found = _multiplied((formula.base,) * int(Monomial.of(formula.exponent).scale), name)
    else:
        raise NoRoute
    if len(found) > _MOST_TERMS:
        raise NoRoute
    return found


def is_multiplied_out(power: Power) -> bool:
    return power.exponent in (Number(2), Number(3), Number(4))


def _multiplied(factors: tuple[Formula, ...], name: str) -> list[Term]:
    terms = [Term(tree.ZERO, tree.ONE)]
    for factor in factors:
        own = [Term(tree.ZERO, factor)] if is_slow(factor, name) else spread(factor, name)
        terms = [
            Term(collected(one.degree + two.degree), product(one.rest * two.rest))
            for one, two in pairs_of(terms[: _MOST_TERMS + 1], own)
        ]
    return terms


def to_the(formula: Formula, exponent: Formula | Fraction) -> Formula:
    """A power of what is not negative, spread over the factors where that takes a root off."""
    exponent = tree.lifted(exponent)
    if not isinstance(exponent, Number):
        return formula if formula == tree.ONE else formula**exponent
    if exponent.q == 1:
        return product(tree.mul(*(raised(b, n * exponent.p) for b, n in powers(formula))))
    pairs = [(base, count * exponent.value) for base, count in powers(formula)]
    freed = [raised(base, count) for base, count in pairs if count.denominator == 1]
    inside = product(
        tree.mul(*(raised(b, n / exponent.value) for b, n in pairs if n.denominator > 1))
    )
    return product(
        tree.mul(*freed, *([] if inside == tree.ONE else [raised(inside, exponent.value)]))
    )


def elasticity(formula: Formula, name: str, way: int) -> Fraction:
    """The most by which its logarithm gains on that of the variable to the power `way`."""
    if name not in formula.names:
        return Fraction(0)
    if isinstance(formula, tree.Variable):
        return Fraction(way)
    if isinstance(formula, Power) and isinstance(count := formula.exponent, Number):
        if count.p < 0 and formula.base.op == "add":
            return -count.value * elasticity(formula.base, name, -way)
        return count.value * elasticity(formula.base, name, way)
    inner = [elasticity(part, name, way) for part in formula.args]
    if formula.op not in ("add", "mul", "log"):
        raise NoRoute
    return sum(inner, Fraction(0)) if formula.op == "mul" else max(inner)


def log_degree(formula: Formula, name: str) -> Fraction:
    """The highest power of a logarithm of the variable."""
    if name not in formula.names or formula.op == "log":
        return Fraction(name in formula.names)
    inner = [log_degree(part, name) for part in formula.args]
    if isinstance(formula, Power) and isinstance(formula.exponent, Number):
        return inner[0] * formula.exponent.value
    return sum(inner, Fraction(0)) if formula.op == "mul" else max(inner, default=Fraction(0))


def is_raised(factor: Formula) -> bool:
    """Whether it is a power whose exponent reads better in front of a logarithm."""
    if isinstance(factor, Power) and isinstance(factor.exponent, Number):
        return factor.exponent.value > (1 if factor.base.op == "mul" else _LARGEST_PLAIN_EXPONENT)
    return is_variable_power(factor)


def opened(formula: Formula, name: str) -> Formula:
    """With exponents taken out of the logarithms that hold the variable."""

    def rule(part: Formula) -> Formula:
        if part.op != "log" or name not in part.names:
            return part
        logs, plain = [], []
        factors = tree.factors_of(part.args[0])
        pairs = ([(f, Fraction(1))] if is_raised(f) else powers(f) for f in factors)
        for base, count in chain.from_iterable(pairs):
            if isinstance(base, Call) and base.op == "exp":
                logs += [count * term for term in tree.terms_of(base.args[0])]
            elif isinstance(base, Power) and is_raised(base):
                logs.append(count * base.exponent * rule(log(base.base)))
            else:
                plain.append(raised(base, count))
        rest = product(tree.mul(*plain))
        return tree.add(*logs, *([] if rest == tree.ONE else [log(rest)])) if logs else part

    return tree.transform(tree.cancel_log_exp(formula), rule)
