"""The sample sizes that the printed metric (17) makes false, and those derived beside them.

No enumeration can bound a capacity over all measures. Each counterexample rests on an argument in
docs/errata.md, and the code here certifies the arithmetic.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

from boundcalc._audit.checks import Check, Witness
from boundcalc._audit.comparisons import SameConstants, replayed
from boundcalc._audit.instances import Instance, Span, short
from boundcalc._audit.run import Plan
from boundcalc._formula import tree
from boundcalc._model import Statement
from boundcalc.errors import RangeError
from boundcalc.finite._covering import Metric
from boundcalc.theorems.baxter2000.capacity import MONOTONE_NETWORK
from boundcalc.theorems.baxter2000.derivations import replay
from boundcalc.theorems.baxter2000.paper import (
    INDEPENDENT,
    PERMISSIBLE,
    REPAIRED_METRIC,
    UNIT_LOSS,
)
from boundcalc.theorems.baxter2000.symmetrisation import FIXED_SAMPLE

_HALF = Fraction(1, 2)
_EPS = Fraction(1, 4)

ERRATA = "docs/errata.md"
derived = partial(replayed, replay)
UNCHANGED = SameConstants(with_side_conditions=True)


def metric_of(statement: Statement) -> Metric:
    return "taskwise" if statement.supposes(REPAIRED_METRIC) else "pooled"


def supplying(*hypotheses: str) -> Check:
    """The derivation, whose proof shows that its premises have these hypotheses."""
    return partial(derived, supplies=hypotheses)


def by_the_metric(witness: Witness, *checks: Check, needs: Sequence[str] = ()) -> Plan:
    return Plan(checks, [witness], [UNCHANGED], needs)


def memorised_labels(
    statement: Statement, points: int = 1024, n: int = 4096, m: int = 256
) -> Instance:
    capacity, er = _capacity(statement, points, n), 1 - Fraction(min(m, points), points)
    return Instance(
        f"Take all functions on {points} points, uniform inputs and a constant label. At n = "
        f"{n}, (17) gives any family C(1/64) <= {_pooled_capacity(n, _EPS / 16).high}, so m = {m} "
        f"is accepted. A tuple that is right only on its sample has emp = 0 and er >= {er}.",
        {**_accuracy(), "n": n, "m": m, "C_n": capacity},
        [({"emp_z": 0, "er_P": Span(er, 1)}, Fraction(1))],
    )


def memorised_noise(
    statement: Statement,
    points: int = 2**16,
    n: int = 16384,
    m: int = 1024,
    alpha: Fraction | None = None,
) -> Instance:
    # Only a repeated input can cost anything, and input j repeats with chance <= (j - 1)/points.
    mean_emp, level = Fraction(m - 1, 2 * points), Fraction(1, 16)
    return Instance(
        f"Take one space of all functions on {points} points, uniform inputs and fair-coin labels. "
        f"At n = {n}, (17) gives any family C(1/128) <= {_pooled_capacity(n, _EPS / 32).high}, so "
        f"m = {m} is accepted. But er = 1/2 and E emp <= {short(mean_emp, 'up')}; now apply "
        f"Markov's inequality at {level}.",
        {**_accuracy(alpha), "n": n, "m": m, "C_n": _capacity(statement, points, n), "C_star": 1},
        [({"emp_z": Span(0, level), "emp_P": _HALF, "er_Q": _HALF}, 1 - mean_emp / level)],
    )


def _capacity(statement: Statement, points: int, n: int) -> Callable[[Fraction], Span]:
    """Of all n-tuples of Boolean functions on so many points, in the statement's own metric."""
    if metric_of(statement) == "pooled":
        return partial(_pooled_capacity, n)
    return partial(_taskwise_capacity, n * points)


def _taskwise_capacity(entries: int, r: Fraction) -> Span:
    """Tuples in one ball differ in at most 2r of their entries. Hoeffding bounds their share."""
    least = tree.exp(2 * entries * max(_HALF - 2 * r, Fraction(0)) ** 2)
    return Span(least, tree.exp(entries * tree.log(2)))


def _accuracy(alpha: Fraction | None = None) -> dict[str, Fraction | int]:
    return {"eps": _EPS, "delta": _HALF, "alpha": alpha or _EPS / 4, "nu": 2}


def _pooled_capacity(n: int, r: Fraction) -> Span:
    """Each tuple is within 1/(2 sqrt n) of a constant, and k constants come within 1/(2k) more."""
    left = r - Fraction(1, 2 * math.isqrt(n))
    if left <= 0:
        raise RangeError(f"the argument of E1 bounds no capacity at radius {r} and n = {n}.")
    return Span(1, math.ceil(1 / (2 * left)))


_LABELS, _NOISE = Witness(memorised_labels, "argued"), Witness(memorised_noise, "argued")
# For one task the two metrics are the same.
_ONE_TASK = supplying(INDEPENDENT, REPAIRED_METRIC)

PLANS = {
    "thm18": by_the_metric(_LABELS, supplying(FIXED_SAMPLE, UNIT_LOSS), needs=[INDEPENDENT]),
    "cor19": by_the_metric(_LABELS, derived),
    "thm4": by_the_metric(_LABELS, supplying(INDEPENDENT)),
    "lem25": by_the_metric(_NOISE, supplying(INDEPENDENT)),
    **dict.fromkeys(["thm2", "thm26"], by_the_metric(_NOISE, derived)),
    "cor27": by_the_metric(Witness(partial(memorised_noise, alpha=_HALF), "argued"), derived),
    **dict.fromkeys(["thm3", "eq66"], Plan([_ONE_TASK])),
    # A network's weights index it continuously.
    "thm8": Plan([supplying(PERMISSIBLE)], needs=MONOTONE_NETWORK),
}
