"""Series, integrals and extrema in mpmath, each as two ends that the value should lie between.

These are estimates from samples. Ends that are far apart say that the samples did not settle it.
"""

import contextlib
from fractions import Fraction
from itertools import accumulate, pairwise

import mpmath
from mpmath import mpf

from . import oracle
from .formulas import NUMBERS
from .oracle import INFINITIES, RELATIONS, Doubt, Undefined, need, real, trust, value

DIGITS = 70
TINY = mpf(10) ** -18
TERMS = 240
ROUND = [*(Fraction(k, 6) for k in range(-18, 61)), *NUMBERS]
OFF_CENTRE = mpf("0.0123456789")  # so that no sample is a round number


def is_limit(formula):
    head, *parts = formula if isinstance(formula, tuple) else [None]
    return head in ("integral", "inf", "sup") or (head in oracle.BINDERS and parts[3] == "oo")


def ends(formula, at):
    found = estimate(formula, at) if is_limit(formula) else (real(value(formula, at)),) * 2
    trust(oracle.Patience.left > 0)  # or else samples were skipped
    return found


def estimate(formula, at):
    head, body, index, *limits = formula
    with mpmath.workdps(DIGITS):
        low, high = (INFINITIES.get(it) or value(it, at) for it in limits)

        def f(x):
            return real(value(body, {**at, index: x}))

        if head == "sum":
            return series(f, low)
        if head == "product":
            return [*map(mpmath.exp, series(lambda i: trust(f(i) > 0) or mpmath.log(f(i)), low))]
        low, high = real(low), real(high)
        trust(low < high)
        if head == "integral":
            # The chart cannot look closer at an end than a fixed share of a finite width.
            trust(mpmath.isinf(high - low) or high - low < 10**9)
            return integral(f, low, high)
        for point in (point for point in ROUND if low < real(point) < high):
            with contextlib.suppress(Doubt):
                f(point)  # one hole leaves an extremum without a value
        if head == "inf":
            return least(f, low, high)
        return sorted(-it for it in least(lambda x: -f(x), low, high))


def holds(relation, at):
    """As the oracle's, where a side may be a limit."""
    sign, *sides = relation
    if not any(map(is_limit, sides)):
        return oracle.holds(relation, at)
    try:
        (a, b), (c, d) = (ends(side, at) for side in sides)
    except Undefined:
        return None
    trust(max(a - d, c - b) > (b - a) + (d - c) + TINY * abs(a))
    return RELATIONS[sign](a, c)


def around(centre, error):
    error = 100 * abs(error) + TINY * abs(centre)
    return centre - error, centre + error


def chart(u, low, high):
    """A point of the interval for each real u, and its rate of change."""
    if mpmath.isinf(low):
        return mpmath.sinh(u), mpmath.cosh(u)
    rise = mpmath.exp(u)
    if mpmath.isinf(high):
        return low + rise, rise
    return low + (high - low) * rise / (1 + rise), (high - low) * rise / (1 + rise) ** 2


def integral(f, low, high):
    """The trapezoid rule after a doubly exponential change of variable, at three step sizes."""

    def mass(u):
        x, rate = chart(u, low, high)
        return f(x) * rate

    for side in (1, -1):
        with contextlib.suppress(Doubt):
            a, b, c = (mass(mpf(side * u)) for u in (25, 45, 65))
            need(not (a and b / a > 1 - 1e-6 and b and c / b > 1 - 1e-6))
    step, terms, lost = mpf(1) / 32, {}, 0
    for side in (1, -1):
        for place in range(side < 0, 152):
            s = side * place * step + OFF_CENTRE
            try:
                last = terms[side * place] = mass(mpmath.sinh(s)) * mpmath.cosh(s)
            except Doubt:
                trust(place > 40)
                break
        lost += abs(last)
    fine, middle, coarse = (
        mpmath.fsum(term for place, term in terms.items() if place % k == 0) * step * k
        for k in (1, 2, 4)
    )
    noise = TINY * max(map(abs, terms.values()))
    return around(fine, abs(fine - middle) + abs(middle - coarse) / 100 + lost + noise)


def series(f, first):
    """Terms that alternate are averaged; a smooth tail is an integral, by Euler and Maclaurin."""
    terms = [f(first + i) for i in range(TERMS)]
    sums, noise = list(accumulate(terms)), TINY * max(map(abs, terms))
    with contextlib.suppress(Doubt):
        near, far = (abs(f(first + 10**k)) for k in (7, 11))
        need(not 0 < near <= far * (1 + 1e-3))
    if max(map(abs, terms[-20:])) <= noise * TINY:
        return around(sums[-1], noise)
    if all(a * b < 0 for a, b in pairwise(terms[-30:])):
        sums = sums[-30:]
        while len(sums) > 2:
            sums = [(a + b) / 2 for a, b in pairwise(sums)]
        return around(sums[0], abs(sums[0] - sums[1]) + noise)
    a, b, c, d = terms[-4:]
    try:
        tail = integral(f, real(first + TERMS - Fraction(5, 2)), mpmath.inf)
    except Undefined:
        trust(min(terms[-50:]) * max(terms[-50:]) > 0)
        raise
    third = 17 * (d - 3 * c + 3 * b - a) / 5760
    centre = sums[-3] + (c - b) / 24 - third + sum(tail) / 2
    return around(centre, abs(third) / 100 + (tail[1] - tail[0]) / 100 + noise)


def least(f, low, high):
    """The best of a grid, narrowed by halving. The infimum is certainly at most the upper end."""
    grid = [mpf(k) / 10 + OFF_CENTRE for k in range(-100, 101)]
    grid = sorted([*grid, *(mpf(side * u) for side in (1, -1) for u in (12, 15, 20, 30, 45, 60))])
    seen = {}

    def sample(u):
        with contextlib.suppress(Doubt):
            seen[u] = f(chart(u, low, high)[0])

    for u in grid:
        sample(u)
    trust(len(seen) > 100)
    for _ in range(45):
        places = sorted(seen)
        best = min(range(len(places)), key=lambda k: seen[places[k]])
        beside = places[max(best - 1, 0) : best + 2]
        if len(beside) < 3:
            break
        for u in beside[::2]:
            sample((u + places[best]) / 2)
    found = min(seen.values())
    error = max(seen[u] for u in beside) - found + TINY * TINY
    return around(found, error)[0], found + TINY * abs(found)
