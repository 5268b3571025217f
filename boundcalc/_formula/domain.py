"""Where a formula has a value."""

from typing import NamedTuple

from boundcalc._formula.functions import FUNCTIONS
from boundcalc._formula.tree import (
    All,
    AnyOf,
    Call,
    Formula,
    Number,
    Power,
    Relation,
    equal,
    walk,
    whole,
)


class Need(NamedTuple):
    """`part` has a value exactly where `condition` holds, given that its arguments have one."""

    part: Formula
    condition: Formula


def domain(formula: Formula) -> list[Need]:
    """The conditions under which the formula has a value, inner parts first.

    A binder needs more than any condition says: its body must have a value throughout, and it must
    converge. Whoever works with one must show that.
    """
    parts = dict.fromkeys(walk(formula, into_binders=False))
    return [Need(part, condition) for part in parts for condition in conditions_of(part)]


def conditions_of(part: Formula) -> list[Formula]:
    """What the outermost operation needs of its arguments."""
    if isinstance(part, Call):
        record = FUNCTIONS[part.op]
        return [record.at(condition, part.args) for condition in record.domain]
    if not isinstance(part, Power):
        return []
    base, exponent = part.base, part.exponent
    if isinstance(base, Number) and base.p > 0:
        return []
    if not isinstance(exponent, Number):
        return [AnyOf(base > 0, All(equal(base, 0), exponent >= 0), All(base < 0, whole(exponent)))]
    if exponent.q == 1:
        return [Relation(base, "!=", 0)] if exponent.p < 0 else []
    return [base > 0 if exponent.p < 0 else base >= 0]
