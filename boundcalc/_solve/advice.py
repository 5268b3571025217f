"""When there is no solution: what would work, and where the two sides are heading."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from flint import arb, fmpq

from boundcalc._formula.tree import Formula
from boundcalc._model.variable import Variable
from boundcalc._numeric import Real
from boundcalc._numeric.node import node_in
from boundcalc._numeric.precision import Imprecise, precision
from boundcalc._numeric.ranges import Unsure
from boundcalc._numeric.real import as_rational, rounded
from boundcalc._numeric.tails import Tail
from boundcalc._solve.finding import find
from boundcalc._solve.problem import Problem
from boundcalc.errors import BoundcalcError

_MAX_GALLOPS = 10
_REAL_FIGURES = 4
_LIMIT_FIGURES = 6


class Change(NamedTuple):
    """A value of another variable with which there is a solution.

    If `is_sharp`, there is certainly none one step back, in the last digit shown.
    """

    variable: Variable
    value: int | Real
    is_increase: bool
    is_sharp: bool


def smallest_change(
    problem: Problem, other: Variable, is_allowed: Callable[[fmpq], bool], seconds: float
) -> Change | None:
    """Moves `other` away from its given value until the problem can be solved."""
    deadline = time.monotonic() + seconds
    given = problem.setting.numbers[other.name]

    def works(number: fmpq) -> bool:
        try:
            return is_allowed(number) and problem.with_number(other.name, number).seems_solvable(
                seconds / 20
            )
        except BoundcalcError:
            return False

    for is_increase in (True, False):
        bad = given
        for good in _further_and_further(other, given, is_increase):
            if time.monotonic() > deadline:
                return None
            if works(good):
                bad, good = _bisect(other, bad, good, works, deadline)
                return _confirmed(problem, other, bad, good, seconds)
            bad = good
    return None


def _further_and_further(variable: Variable, start: fmpq, is_increase: bool) -> Iterator[fmpq]:
    end = variable.bounds.high if is_increase else variable.bounds.low
    for step in range(_MAX_GALLOPS):
        factor = fmpq(2) ** (2**step)
        number = (start or 1) * factor if is_increase else start / factor
        if not variable.bounds.admits(number) and end:
            number = end.value - (end.value - start) / factor if end.is_open else end.value
        yield _on_grid(variable, number)


def _on_grid(variable: Variable, number: fmpq) -> fmpq:
    if variable.whole:
        return fmpq(number.floor())
    return as_rational(rounded(number, "down", _REAL_FIGURES))


def _bisect(
    variable: Variable, bad: fmpq, good: fmpq, works: Callable[[fmpq], bool], deadline: float
) -> tuple[fmpq, fmpq]:
    while time.monotonic() < deadline:
        low, high = sorted((bad, good))
        doublings = (high / low).floor().bit_length() if low > 0 else 0
        middle = low * 2 ** (doublings // 2) if doublings > 2 else (low + high) / 2
        middle = _on_grid(variable, middle)
        if not low < middle < high:
            break
        bad, good = (bad, middle) if works(middle) else (middle, good)
    return bad, good


def _confirmed(
    problem: Problem, other: Variable, bad: fmpq, good: fmpq, seconds: float
) -> Change | None:
    def kind(number: fmpq) -> str:
        return find(problem.with_number(other.name, number), seconds, use_prover=False).kind

    if kind(good) in ("none", "undecided"):
        return None
    is_sharp = other.whole and abs(good - bad) == 1 and kind(bad) == "none"
    value = int(good.p) if other.whole else rounded(good, "nearest")
    return Change(other, value, good > bad, is_sharp)


def limit(problem: Problem, side: Formula) -> Real | None:
    """What one side of a condition tends to as the unknown grows, if that is a number."""
    with precision(128):
        tail = Tail(problem.setting.env(), arb((1, 1 << 64)), problem.axis.is_whole)
        try:
            ends = tail.range(tail.growth(node_in(side, problem.variable.name)))
            if not ends.is_bounded or not ends.hi - ends.lo < 1e-15 * max(1, abs(ends).hi):
                return None
            ball = ends.lo.union(ends.hi)
            short = rounded(0 if ball.contains(0) else ball, "nearest", _LIMIT_FIGURES)
        except (Unsure, Imprecise, BoundcalcError):
            return None
    return Real(short.mantissa, short.exponent, "exact")
