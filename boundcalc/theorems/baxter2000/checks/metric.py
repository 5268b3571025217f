"""The sample sizes that the printed metric (17) makes false, and those derived beside them.

No enumeration can bound a capacity over all measures. Each counterexample rests on an argument in
docs/errata.md, and the code here certifies the arithmetic.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from boundcalc._audit.checks import (
    Check,
    Witness,
)
from boundcalc._audit.comparisons import SameConstants, replayed
from boundcalc._audit.instances import Instance, Span, short
from boundcalc._audit.run import Plan
from boundcalc._model import Statement
from boundcalc.errors import RangeError
from boundcalc.finite._covering import Metric
from boundcalc.theorems.baxter2000.derivations import replay
from boundcalc.theorems.baxter2000.paper import REPAIRED_METRIC

_HALF = Fraction(1, 2)
_EPS = Fraction(1, 4)

derived = partial(replayed, replay)
UNCHANGED = SameConstants(with_side_conditions=True)


def metric_of(statement: Statement) -> Metric:
    return "taskwise" if statement.supposes(REPAIRED_METRIC) else "pooled"


def by_the_metric(witness: Witness, *checks: Check) -> Plan:
    return Plan(checks or [derived], [witness], [UNCHANGED])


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


def _accuracy(alpha: Fraction | None = None) -> dict[str, Fraction | int]:
    return {"eps": _EPS, "delta": _HALF, "alpha": alpha or _EPS / 4, "nu": 2}


def _pooled_capacity(n: int, r: Fraction) -> Span:
    """Each tuple is within 1/(2 sqrt n) of a constant, and k constants come within 1/(2k) more."""
    left = r - Fraction(1, 2 * math.isqrt(n))
    if left <= 0:
        raise RangeError(f"the argument of E1 bounds no capacity at radius {r} and n = {n}.")
    return Span(1, math.ceil(1 / (2 * left)))


_LABELS = by_the_metric(Witness(memorised_labels, "argued"))
_NOISE = by_the_metric(Witness(memorised_noise, "argued"))

PLANS = {
    **dict.fromkeys(["thm4", "thm18", "cor19"], _LABELS),
    **dict.fromkeys(["thm2", "lem25", "thm26"], _NOISE),
    "cor27": by_the_metric(Witness(partial(memorised_noise, alpha=_HALF), "argued")),
    **dict.fromkeys(["thm3", "thm8", "eq66"], Plan([derived])),
}
