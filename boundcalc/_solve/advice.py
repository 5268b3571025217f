"""When there is no solution: what would work, and where the two sides are heading."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Literal, NamedTuple

from flint import arb, fmpq

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula
from boundcalc._model.variable import Variable
from boundcalc._numeric import Real, evaluate
from boundcalc._numeric.node import node_in
from boundcalc._numeric.precision import Imprecise, precision
from boundcalc._numeric.ranges import Unsure
from boundcalc._numeric.real import as_rational, rounded
from boundcalc._numeric.tails import Tail
from boundcalc._solve.finding import find
from boundcalc._solve.problem import Problem
from boundcalc.errors import BoundcalcError

_SECONDS_FOR_A_MISS = 0.5
_REFINEMENTS = 6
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
    deadline = time.thread_time() + seconds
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
            if time.thread_time() > deadline:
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
    while time.thread_time() < deadline:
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


def limit(problem: Problem, side: Formula, towards_zero: bool) -> Real | None:
    """What one side of a condition tends to at an end of the range, if that is a number."""
    if problem.axis.hi is not None and not towards_zero:
        return None
    with precision(128):
        tail = Tail(problem.setting.env(), arb((1, 1 << 64)), problem.axis.is_whole, towards_zero)
        try:
            ends = tail.range(tail.growth(node_in(side, problem.variable.name)))
            if not ends.is_bounded or not ends.hi - ends.lo < 1e-15 * max(arb(1), abs(ends).hi):
                return None
            ball = ends.lo.union(ends.hi)
            short = rounded(fmpq(0) if ball.contains(0) else ball, "nearest", _LIMIT_FIGURES)
        except (Unsure, Imprecise, BoundcalcError):
            return None
    return Real(short.mantissa, short.exponent, "exact")


def nearest_miss(problem: Problem) -> fmpq | Literal["small", "large"]:
    """The value tried at which a lone condition fails by least, or the end where it does."""
    relation, variable = problem.conditions[0].relation, problem.variable
    margin = tree.sub(*tree.ordered_sides(relation))
    deadline = time.thread_time() + _SECONDS_FOR_A_MISS

    def values(number: fmpq) -> dict[str, fmpq]:
        return problem.setting.numbers | {variable.name: number}

    @cache
    def size(number: fmpq) -> tuple[bool, int | Real]:
        with suppress(BoundcalcError):
            if problem.searched.admits(number) and time.thread_time() < deadline:
                return True, evaluate(margin, values(number))
        return False, 0

    def near(numbers: Iterable[fmpq]) -> list[fmpq]:
        return sorted({_on_grid(variable, number) for number in numbers})

    ends = [end.value for end in problem.searched if end]
    grid = near([*ends, fmpq(0), *(way * fmpq(2) ** k for k in range(-30, 41) for way in (1, -1))])
    best = max(grid, key=size)
    if not size(best)[0] or size(best) == size(grid[-1]) or time.thread_time() > deadline:
        return "large"
    if 0 < best < fmpq(2) ** -29 and best not in ends:
        return "small"
    for _ in range(_REFINEMENTS):
        place = grid.index(best)
        lo, hi = grid[max(place - 1, 0)], grid[min(place + 1, len(grid) - 1)]
        grid = near([best, *(lo + (hi - lo) * k / 8 for k in range(9))])
        best = max(grid, key=size)
    return best
