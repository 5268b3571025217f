"""Certified values, signs and truth of formulas at exact points."""

from collections.abc import Mapping
from functools import lru_cache

import sympy
from flint import arb, fmpq

from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula, substitute
from boundcalc._numeric import point
from boundcalc._numeric.node import Env, Node, Number, node_of
from boundcalc._numeric.precision import START_BITS, Imprecise, with_enough_precision
from boundcalc._numeric.real import DIGITS, Real, Rounding, rounded
from boundcalc._words import listed
from boundcalc.errors import MissingValueError

Values = Mapping[str, Formula | fmpq | int]
"""Exact values by name: rationals, or formulas without variables."""

SIGNS_THAT_SATISFY = {
    ">=": (0, 1),
    ">": (1,),
    "<=": (-1, 0),
    "<": (-1,),
    "==": (0,),
    "!=": (-1, 1),
}


def evaluate(
    formula: Formula,
    values: Values | None = None,
    rounding: Rounding = "nearest",
    figures: int = DIGITS,
) -> int | Real:
    """A whole number in full, and any other to so many figures. Raises `UndefinedError`."""
    node, env = _prepared(formula, values)

    def attempt() -> int | Real:
        number = point.signed(node, env)
        if type(number) is arb and _may_be_short(number, figures):
            number = point.settle(node, env, number)
        if type(number) is fmpq and number.q == 1:
            return int(number.p)
        return rounded(number, rounding, figures)

    return with_enough_precision(attempt, START_BITS + 4 * figures - 2 * DIGITS)


def exact_value(formula: Formula, values: Values | None = None) -> fmpq | None:
    """The value as a rational, if it can be shown to be one."""
    node, env = _prepared(formula, values)
    number = with_enough_precision(lambda: point.settle(node, env, point.value(node, env)))
    return number if type(number) is fmpq else None


def sign_of(formula: Formula, values: Values | None = None) -> int:
    node, env = _prepared(formula, values)
    return with_enough_precision(lambda: point.sign(node, env))


def holds(condition: Formula, values: Values | None = None) -> bool:
    """Whether a relation, or a chain of them, is true. Raises `UndefinedError`."""
    if isinstance(condition, sympy.And | sympy.Or):
        parts = (holds(part, values) for part in tree.arguments_of(condition))
        return all(parts) if isinstance(condition, sympy.And) else any(parts)
    return sign_of(_difference(condition), values) in SIGNS_THAT_SATISFY[condition.rel_op]


@lru_cache(maxsize=4096)
def _difference(relation: Formula) -> Formula:
    return tree.sub(relation.lhs, relation.rhs)


def _may_be_short(ball: Number, figures: int) -> bool:
    """Whether the ball may hide a whole number or a short decimal, as log2(8) does."""
    if ball.rel_accuracy_bits() < 3.4 * figures + 16:
        raise Imprecise
    return bool((ball * 10 ** (figures // 2)).contains_integer())


def _prepared(formula: Formula, values: Values | None) -> tuple[Node, Env]:
    env: Env = {}
    others = {}
    for name, value in values.items() if values else ():
        if type(value) is fmpq:
            env[name] = value
        elif isinstance(value, int):
            env[name] = fmpq(value)
        elif value.is_Rational:
            env[name] = fmpq(value.p, value.q)
        else:
            others[name] = value
    node = node_of(substitute(formula, others) if others else formula)
    if not node.names <= env.keys():
        raise MissingValueError(f"no value for {listed(sorted(node.names - env.keys()))}.")
    return node, env
