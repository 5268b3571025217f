"""Finds where an inequality changes truth. Estimates here are guesses, which callers certify."""

import math
from collections.abc import Callable
from contextlib import suppress

from flint import arb

from boundcalc._numeric.precision import precision
from boundcalc._numeric.rough import NO_FLOAT
from boundcalc._solve.axis import Position
from boundcalc._solve.inequality import Inequality, Truth

_MAX_SECANT_STEPS = 60
_MAX_STEPS_ON_ONE_SIDE = 24
_CAREFUL_STEPS = 5
_MAX_MISSES = 4
_MAX_FLOAT_STEPS = 30
_FLOAT_REACH = 32.0
_FLOAT_ERROR = 1e-15
_JUST_UNDER_ONE = 1 - 2**-50
_LAST_ERROR = 2.0**-96
_BISECTIONS_BETWEEN_GUESSES = 12
_MAX_BISECTIONS = 3000


def estimate(inequality: Inequality, first: Position, second: Position) -> Position:
    """A boundary by the secant method, or None. In log-log terms most bounds are nearly lines.

    Once there are points on both sides, the search stays between them.
    """
    starts: tuple[Position, Position]
    axis, near = inequality.setting.axis, None
    if imbalance := inequality.rough_imbalance():
        with suppress(*NO_FLOAT):
            near = _in_floats(imbalance, float(first), float(second))
    if near and near < math.inf:
        if not axis.is_whole:
            starts = arb(near), arb(near * _JUST_UNDER_ONE)
        elif inequality.turns_true_at(whole := math.ceil(near)):
            return whole
        else:
            starts = whole + 1, int(near * _JUST_UNDER_ONE) or whole
        if (found := _in_balls(inequality, *starts)) is not None:
            return found
    return _in_balls(inequality, first, second)


def _in_balls(inequality: Inequality, first: Position, second: Position) -> Position:
    axis = inequality.setting.axis
    tried: list[tuple[arb, arb]] = []
    sides: dict[bool, arb] = {}
    x, misses, is_final = first, 0, False
    for _ in range(_MAX_SECANT_STEPS):
        with precision(axis.bits(x)):
            here = arb(x).log().mid()
            size = inequality.imbalance(x) if axis.hi is None or x <= axis.hi else None
            if size is not None and size.is_zero():
                return x
            if size is None:
                misses += 1
                if not tried or misses > _MAX_MISSES:
                    return None
                target = (tried[-1][0] + here) / 2
            else:
                tried.append((here, size))
                sides[bool(size > 0)] = here
                if len(tried) == 1:
                    x = second
                    continue
                target = _next_place(tried, sides)
                is_final = abs((target - here) * (target - tried[-2][0])) < _LAST_ERROR
                if axis.hi is not None and target > (top := arb(axis.hi).log()):
                    target = top + (here - top) / 8
            following = axis.nearest(target.mid().exp())
        if following is None or following == 0:
            return None
        if axis.is_whole and following == x:
            return x
        if not axis.is_whole and (
            is_final or axis.are_neighbours(min(x, following), max(x, following))
        ):
            return following
        if len(sides) < 2 and len(tried) > _MAX_STEPS_ON_ONE_SIDE:
            return None
        x = following
    return None


def _next_place(tried: list[tuple[arb, arb]], sides: dict[bool, arb]) -> arb:
    (before, was), (now, size) = tried[-2:]
    step = (size * (before - now) / (size - was)).mid()
    if len(sides) == 2:
        low, high = sorted(sides.values())
        is_slow = len(tried) > 3 and abs(step) > abs(before - tried[-3][0]) / 2
        return now + step if low <= (now + step).mid() <= high and not is_slow else (low + high) / 2
    reach = arb(2) ** (len(tried) - 1 if len(tried) < _CAREFUL_STEPS else 4 ** len(tried))
    if not step.is_finite():
        return now - 2 * size.sgn() * abs(now - before)
    return now + (step if abs(step) < reach else reach * step.sgn())


def _in_floats(imbalance: Callable[[float], float], first: float, second: float) -> float | None:
    """The same, for the usual formulas and sizes."""
    before, now, misses = math.log(first), math.log(second), 0
    sides: dict[bool, float] = {}
    was = imbalance(first)
    sides[was > 0] = before
    for _ in range(_MAX_FLOAT_STEPS):
        try:
            size = imbalance(math.exp(now))
        except NO_FLOAT:
            now, misses = (before + now) / 2, misses + 1
            if misses > _MAX_MISSES:
                return None
            continue
        sides[size > 0] = now
        step = max(-_FLOAT_REACH, min(size * (now - before) / (was - size), _FLOAT_REACH))
        # The secant's error is about the product of its last two steps.
        if abs(step * (now - before)) < _FLOAT_ERROR:
            return math.exp(now) * math.exp(step)
        before, was, now = now, size, now + step
        if len(sides) == 2 and (now - sides[True]) * (now - sides[False]) > 0:
            now = (sides[True] + sides[False]) / 2
    return None


def boundary(
    inequality: Inequality, a: Position, b: Position, below: Truth
) -> tuple[Position, Position]:
    """Narrows a range that starts with the truth `below` and ends with the opposite one.

    The ends returned are neighbours, unless a point between them could not be settled.
    """
    axis = inequality.setting.axis
    for step in range(_MAX_BISECTIONS):
        if axis.are_neighbours(a, b):
            break
        is_time_to_guess = step % _BISECTIONS_BETWEEN_GUESSES == 0 and step < 200
        guess = estimate(inequality, b, a) if is_time_to_guess else None
        cut = axis.split(a, b)
        probes = [*(axis.around(guess) if guess is not None else ()), *(cut or ())]
        before = a, b
        for probe in probes:
            if a < probe < b and not axis.are_neighbours(a, b):
                truth = inequality.at(probe)
                if truth is below:
                    a = probe
                elif truth in (Truth.HOLDS, Truth.FAILS):
                    b = probe
        if (a, b) == before:
            break
    return a, b
