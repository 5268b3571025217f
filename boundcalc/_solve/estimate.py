"""Finds where an inequality changes truth. Estimates here are guesses, which callers certify."""

import math

from flint import arb

from boundcalc._numeric.precision import precision
from boundcalc._solve.axis import Position
from boundcalc._solve.inequality import Inequality, Truth

_MAX_SECANT_STEPS = 40
_MAX_FLOAT_STEPS = 12
_FLOAT_LIMIT = 2**64
_BISECTIONS_BETWEEN_GUESSES = 12
_MAX_BISECTIONS = 3000


def estimate(inequality: Inequality, first: Position, second: Position) -> Position:
    """A boundary by the secant method, or None. In log-log terms most bounds are nearly lines."""
    axis = inequality.setting.axis
    if axis.is_whole and max(first, second) < _FLOAT_LIMIT:
        quick = _estimate_in_floats(inequality, first, second)
        if quick is not None:
            return quick
    history: list[tuple[arb, arb]] = []
    x = first
    for _ in range(_MAX_SECANT_STEPS):
        with precision(axis.bits(x)):
            imbalance = inequality.imbalance(x)
            if imbalance is None:
                return None
            history.append((arb(x).log().mid(), imbalance))
            if len(history) == 1:
                x = second
                continue
            (before, was), (now, is_now) = history[-2:]
            if is_now.is_zero():
                return x
            following = axis.nearest((now - is_now * (now - before) / (is_now - was)).mid().exp())
        if following is None or following == 0:
            return None
        if axis.is_whole and following == x:
            return x
        if not axis.is_whole and axis.are_neighbours(min(x, following), max(x, following)):
            return following
        x = following
    return None


def _estimate_in_floats(inequality: Inequality, first: int, second: int) -> int | None:
    """The same for the usual whole answers. It stops as soon as the next step would round away."""
    with precision(inequality.setting.axis.bits(_FLOAT_LIMIT)):
        before, now, was = first, second, inequality.imbalance(first)
        for _ in range(_MAX_FLOAT_STEPS):
            is_now = inequality.imbalance(now)
            if was is None or is_now is None:
                return None
            try:
                last_step = math.log1p((now - before) / before)
                step = last_step * float(is_now) / (float(was) - float(is_now))
                move = now * math.expm1(step)
                following = now + math.ceil(move)
            except (ArithmeticError, ValueError):
                return None
            if not 0 < following < _FLOAT_LIMIT:
                return None
            # The secant's error is about the product of its last two steps.
            if following == now or abs(move * last_step) < 0.05 * min(move % 1, -move % 1):
                return following
            before, now, was = now, following, is_now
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
