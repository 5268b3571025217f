"""Certified values, signs and truth of formulas at exact points."""

from collections.abc import Mapping

from flint import arb, fmpq

from boundcalc._formula import tree
from boundcalc._formula.functions import Value
from boundcalc._formula.tree import SIGNS_THAT_SATISFY, Formula
from boundcalc._numeric import point
from boundcalc._numeric.node import Env, difference, quoted
from boundcalc._numeric.precision import START_BITS, Imprecise, with_enough_precision
from boundcalc._numeric.real import DIGITS, Real, Rounding, clearly_rounded, rounded
from boundcalc._words import listed
from boundcalc.errors import FormulaError, MissingValueError

Values = Mapping[str, Formula | fmpq | int]
"""Exact values by name: rationals, or formulas without variables."""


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
        if type(number) is arb:
            if (clear := clearly_rounded(number, rounding, figures)) is not None:
                return clear
            if _may_be_short(number, figures):
                number = point.settle(node, env, number)
        return written(number, rounding, figures)

    return with_enough_precision(attempt, bits_for(figures))


def bits_for(figures: int) -> int:
    return START_BITS + 4 * figures - 2 * DIGITS


def written(number: Value, rounding: Rounding, figures: int) -> int | Real:
    if type(number) is fmpq and number.q == 1:
        return int(number.p)
    return rounded(number, rounding, figures)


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
    if isinstance(condition, tree.All | tree.AnyOf):
        parts = (holds(part, values) for part in condition.args)
        return all(parts) if isinstance(condition, tree.All) else any(parts)
    if not isinstance(condition, tree.Relation) or condition.op not in SIGNS_THAT_SATISFY:
        raise FormulaError(f"'{quoted(condition)}' is neither true nor false at a point.")
    return sign_of(difference(condition), values) in SIGNS_THAT_SATISFY[condition.op]


def _may_be_short(ball: arb, figures: int) -> bool:
    """Whether the ball may hide a whole number or a short decimal, as log2(8) does."""
    if ball.rel_accuracy_bits() < 3.4 * figures + 16:
        raise Imprecise
    return bool((ball * 10 ** (figures // 2)).contains_integer())


def _prepared(formula: Formula, values: Values | None) -> tuple[Formula, Env]:
    env: Env = {}
    others: dict[str, Formula] = {}
    for name, value in values.items() if values else ():
        if isinstance(value, fmpq):
            env[name] = value
        elif isinstance(value, int):
            env[name] = fmpq(value)
        elif isinstance(value, tree.Number):
            env[name] = fmpq(value.p, value.q)
        else:
            others[name] = value
    node = tree.substitute(formula, others) if others else formula
    if not node.names <= env.keys():
        raise MissingValueError(f"no value for {listed(sorted(node.names - env.keys()))}.")
    return node, env
