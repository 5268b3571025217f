"""Algebra only proposes a closed form. It is tried on the formula as typed, beside its limits."""

from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum

from flint import fmpq

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula
from boundcalc._numeric import evaluate, holds
from boundcalc._numeric.real import as_rational
from boundcalc._solve.facts import Facts, NoClosedForm
from boundcalc.errors import BoundcalcError, UndefinedError

_ENOUGH_BOUNDARIES = 8
_STEP = fmpq(1, 10**15)
_MOST_DIGITS = 300


class Support(IntEnum):
    """The most that the trials met: no value in range, only values that hold, or a boundary."""

    EMPTY, INSIDE, BOUNDARY = range(3)


def support_for(
    unknown: str, conditions: Sequence[Formula], limits: Sequence[Formula], facts: Facts
) -> Support:
    """Raises `NoClosedForm` if a trial goes against the limits, or if none can be made."""
    rules = [rule for rule in facts.provisos if unknown in rule.names]
    names = sorted({n for each in (*conditions, *facts.provisos) for n in each.names} - {unknown})
    found: list[Support] = []
    for values in facts.samples(names):
        with suppress(BoundcalcError, OverflowError):
            ends = {">" in limit.op: _value(limit.args[1], values) for limit in limits}
            low, high = ends.get(True), ends.get(False)
            support = Support.EMPTY
            for x in _trials(low, high):
                at = values | {unknown: x}
                if not (facts.range_of(unknown).admits(x) and _all_hold(rules, at)):
                    continue
                is_inside = (low is None or low < x) and (high is None or x < high)
                if _all_hold(conditions, at) != is_inside:
                    raise NoClosedForm
                support = max(support, Support.INSIDE if is_inside else Support.BOUNDARY)
            is_empty = low is not None and high is not None and low >= high
            found.append(Support.EMPTY if is_empty else support)
        if found.count(Support.BOUNDARY) >= _ENOUGH_BOUNDARIES or not names:
            break
    if not found:
        raise NoClosedForm
    return max(found)


def _value(formula: Formula, values: dict[str, fmpq]) -> fmpq:
    # Asked first, since a huge value may be a whole number, which would be worked out in full.
    if not holds(tree.call("abs", formula) < 10**_MOST_DIGITS, values):
        raise OverflowError
    number = evaluate(formula, values)
    if not isinstance(number, int) and number.exponent < -_MOST_DIGITS:
        raise OverflowError
    return as_rational(number)


def _trials(low: fmpq | None, high: fmpq | None) -> list[fmpq]:
    """Just either side of each end, and further in."""
    ends = [end for end in (low, high) if end is not None]
    near = [end + way * _STEP * (abs(end) or 1) for end in ends for way in (1, -1)]
    if low is not None and high is not None:
        return [*near, (low + high) / 2] if high - low > 4 * _STEP * abs(high) else []
    size = abs(ends[0]) or fmpq(1)
    shares = (fmpq(1, 3), fmpq(99, 100), fmpq(7), fmpq(1000))
    return [*near, *(ends[0] + size * (share if high is None else -share) for share in shares)]


def _all_hold(conditions: Sequence[Formula], values: dict[str, fmpq]) -> bool:
    try:
        return all(holds(condition, values) for condition in conditions)
    except UndefinedError:
        return False
