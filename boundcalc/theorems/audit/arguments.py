"""Counterexamples that bound a capacity over all measures, or over infinitely many functions.

No enumeration can do that. Each rests on an argument in docs/errata.md, and the code here
certifies the arithmetic. A function yields nothing where its argument does not apply.
"""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from boundcalc import finite
from boundcalc._model import Statement
from boundcalc.errors import RangeError
from boundcalc.finite import Family
from boundcalc.theorems.audit.instances import Instance, Span, metric_of, short

_HALF = Fraction(1, 2)
_EPS = Fraction(1, 4)
_AS_GOOD_AS_INFINITE = 10**100


def memorised_labels(
    statement: Statement, points: int = 1024, n: int = 4096, m: int = 256
) -> Iterator[Instance]:
    if metric_of(statement) == "pooled":
        capacity, er = partial(_pooled_capacity, n), 1 - Fraction(min(m, points), points)
        yield Instance(
            f"Take all functions on {points} points, uniform inputs and a constant label. At n = "
            f"{n}, (17) gives any family C(1/64) <= {capacity(_EPS / 16).high}, so m = {m} is "
            f"accepted. A tuple that is right only on its sample has emp = 0 and er >= {er}.",
            {**_accuracy(), "n": n, "m": m, "C_n": capacity},
            [({"emp_z": 0, "er_P": Span(er, 1)}, Fraction(1))],
        )


def memorised_noise(
    statement: Statement,
    points: int = 2**16,
    n: int = 16384,
    m: int = 1024,
    alpha: Fraction | None = None,
) -> Iterator[Instance]:
    if metric_of(statement) == "pooled":
        # Only a repeated input can cost anything, and input j repeats with chance <= (j-1)/points.
        mean_emp, level = Fraction(m - 1, 2 * points), Fraction(1, 16)
        capacity = partial(_pooled_capacity, n)
        yield Instance(
            f"Take one space of all functions on {points} points, uniform inputs and fair-coin "
            f"labels. At n = {n}, (17) gives any family C(1/128) <= {capacity(_EPS / 32).high}, so "
            f"m = {m} is accepted. But er = 1/2 and E emp <= {short(mean_emp, 'up')}; now apply "
            f"Markov's inequality at {level}.",
            {**_accuracy(alpha), "n": n, "m": m, "C_n": capacity, "C_star": 1},
            [({"emp_z": Span(0, level), "emp_P": _HALF, "er_Q": _HALF}, 1 - mean_emp / level)],
        )


def three_indicators(statement: Statement, eps: Fraction = _EPS) -> Iterator[Instance]:
    indicators = [tuple(int(i == j) for j in range(3)) for i in range(3)]
    family = Family([h] for h in indicators)
    if not _two_are_always_close(indicators, statement):
        return

    def one_task(r: Fraction) -> Span:
        bracket = finite.capacity(family, r)
        return Span(bracket.lower, bracket.upper)

    yield Instance(
        f"Three spaces hold the indicators of three points, and eps = {eps}. Under any two tasks "
        "some pair of them is within 1/2, so one ball covers both.",
        {"n": 2, "eps": eps, "C_1": one_task, "C_n": lambda r: Span(1, 2 if 2 * r >= _HALF else 3)},
    )


def triangle_waves(statement: Statement, eps: Fraction = Fraction(1, 16)) -> Iterator[Instance]:
    if any("monotone" in hypothesis for hypothesis in statement.hypotheses):
        return
    waves = 5
    apart = min(_mean_square_gap(i, j, waves) for i, j in itertools.combinations(range(waves), 2))
    if 2 * eps < apart:
        yield Instance(
            f"If sigma is a triangle wave, the losses of sigma(x/2^j) are at least {apart} apart "
            f"(computed for {waves} of them), so C({eps}) is infinite, and above 10^100.",
            {
                **dict.fromkeys(["d", "l", "k", "n", "B", "K"], 1),
                "eps": eps,
                "C_n": _AS_GOOD_AS_INFINITE,
                "C_star": Span(1, _AS_GOOD_AS_INFINITE),
            },
        )


def _accuracy(alpha: Fraction | None = None) -> dict[str, Fraction | int]:
    return {"eps": _EPS, "delta": _HALF, "alpha": alpha or _EPS / 4, "nu": 2}


def _pooled_capacity(n: int, r: Fraction) -> Span:
    """Each tuple is within 1/(2 sqrt n) of a constant, and k constants come within 1/(2k) more."""
    left = r - Fraction(1, 2 * math.isqrt(n))
    if left <= 0:
        raise RangeError(f"the argument of E1 bounds no capacity at radius {r} and n = {n}.")
    return Span(1, math.ceil(1 / (2 * left)))


def _two_are_always_close(indicators: list[tuple[int, ...]], statement: Statement) -> bool:
    """The two facts about d(a,b) are bilinear in the tasks, so point masses settle them."""
    for p, q in itertools.product(indicators, repeat=2):
        opposite = [
            finite.distance([a, a], [b, b], [p, q], metric_of(statement))
            for b, a in itertools.combinations(indicators[::-1], 2)
        ]
        if sum(opposite) != 1 + (p == q):
            return False
        if any(d > 1 - Fraction(p[c] + q[c], 2) for c, d in enumerate(opposite)):
            return False
    return True


def _mean_square_gap(i: int, j: int, waves: int) -> Fraction:
    """E (sigma(x/2^i) - sigma(x/2^j))^2 for x uniform on [0, 2^waves], exactly."""

    def sigma(t: Fraction) -> Fraction:
        return min(t % 2, -t % 2)

    gaps = [sigma(Fraction(x, 2**i)) - sigma(Fraction(x, 2**j)) for x in range(2**waves + 1)]
    # The gap is linear between whole numbers.
    return Fraction(sum(a * a + a * b + b * b for a, b in itertools.pairwise(gaps)), 3 * 2**waves)
