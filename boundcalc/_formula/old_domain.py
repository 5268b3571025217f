"""Where a formula is defined."""

from typing import NamedTuple

import sympy
from sympy import Eq, Ge, Gt, Le, Lt, Ne, S

from boundcalc._formula import old_tree as tree
from boundcalc._formula.old_tree import Formula, call


class Need(NamedTuple):
    """`part` has a value exactly where `condition` holds, given that its arguments have one."""

    part: Formula
    condition: Formula


def domain(formula: Formula) -> list[Need]:
    """The conditions under which the formula has a value, inner parts first."""
    parts = dict.fromkeys(tree.walk(formula))
    return [Need(part, condition) for part in parts for condition in _conditions(part)]


def _conditions(part: Formula) -> list[Formula]:
    arguments = tree.arguments_of(part)
    if part.is_Pow:
        return _power_conditions(*arguments)
    if isinstance(part, sympy.log):
        return [call(Gt, arguments[0], S.Zero)]
    if isinstance(part, sympy.factorial | sympy.binomial):
        return [call(Ge, argument, S.Zero) for argument in arguments]
    if isinstance(part, tree.kl):
        p, q = arguments
        return [*_in_unit_interval(p), call(Gt, q, S.Zero), call(Lt, q, S.One)]
    if isinstance(part, tree.binomial_sum):
        return _counts(*arguments)
    if isinstance(part, tree.binomial_cdf):
        k, m, p = arguments
        return [*_counts(m, k), *_in_unit_interval(p)]
    if isinstance(part, sympy.LambertW):
        above_branch_point = call(Ge, arguments[0], tree.neg(tree.reciprocal(S.Exp1)))
        is_lower = arguments[1:] == (S.NegativeOne,)
        return [above_branch_point, *([call(Lt, arguments[0], S.Zero)] if is_lower else [])]
    return []


def _power_conditions(base: Formula, exponent: Formula) -> list[Formula]:
    if base.is_Rational and base.p > 0:
        return []
    if exponent.is_Integer:
        return [call(Ne, base, S.Zero)] if exponent.p < 0 else []
    if exponent.is_Rational:
        return [call(Gt if exponent.p < 0 else Ge, base, S.Zero)]
    at_zero = tree.all_of([call(Eq, base, S.Zero), call(Ge, exponent, S.Zero)])
    below_zero = tree.all_of([call(Lt, base, S.Zero), _is_whole(exponent)])
    return [call(sympy.Or, call(Gt, base, S.Zero), at_zero, below_zero)]


def _counts(total: Formula, most: Formula) -> list[Formula]:
    return [call(Ge, total, S.Zero), _is_whole(total), call(Ge, most, S.Zero)]


def _in_unit_interval(value: Formula) -> list[Formula]:
    return [call(Ge, value, S.Zero), call(Le, value, S.One)]


def _is_whole(value: Formula) -> Formula:
    return call(Eq, value, call(sympy.floor, value))
