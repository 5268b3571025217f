"""Upper confidence limits on expected losses in [0, 1]. Floats propose, and Arb checks."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq
from numpy.typing import ArrayLike, NDArray
from scipy import special

from boundcalc._formula.functions.entropy import relative_entropy
from boundcalc._numeric.precision import precision
from boundcalc._numeric.real import Real, rounded

Floats = NDArray[np.float64]

FIGURES = 12
_ONE = Real(1, 0, "exact", "up")
_BITS = 160
_HALVINGS = 80
_GRID, _ZOOMS = 33, 6
_NEGLIGIBLE = 2.0**-50


class Budget(NamedTuple):
    """log(1/delta) + bits log 2: the evidence needed for a figure to fail with chance delta."""

    delta: Fraction
    bits: int = 0

    def ball(self) -> arb:
        return self.bits * arb.const_log2() - arb(fmpq(*self.delta.as_integer_ratio())).log()

    def __float__(self) -> float:
        with precision(_BITS):
            return float(self.ball())


class Sample(NamedTuple):
    size: int
    mean: fmpq


def limits(samples: Sequence[Sample], budget: Budget, *, zero_one: bool = False) -> list[Real]:
    """A limit for each sample of independent losses, each within the budget.

    It is Chernoff's, kl_inv(mean, budget/size), or for 0-1 losses the exact binomial one.
    """
    sizes, means = np.array([(size, float(mean)) for size, mean in samples]).T
    guesses = estimated_limits(sizes, means, budget, zero_one=zero_one).tolist()
    is_limit = _is_binomial_limit if zero_one else _is_chernoff_limit
    with precision(_BITS):
        evidence = budget.ball()
        return [
            _first_that_holds(guess, partial(is_limit, sample, evidence))
            for sample, guess in zip(samples, guesses, strict=True)
        ]


def estimated_limits(sizes: Floats, means: Floats, budget: Budget, *, zero_one: bool) -> Floats:
    low, high, each = means, np.ones_like(means), float(budget) / sizes
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        is_limit = divergence(means, middle) >= each
        low, high = np.where(is_limit, low, middle), np.where(is_limit, middle, high)
    if not zero_one:
        return high
    errors = means * sizes
    exact = special.betainccinv(errors + 1, sizes - errors, math.exp(-float(budget)))
    return np.asarray(np.fmin(high, exact))


def divergence(q: ArrayLike, p: ArrayLike) -> Floats:
    """kl(q, p) in floats."""
    rest = 1 - np.asarray(q)
    with np.errstate(invalid="ignore"):
        tails = special.xlog1py(rest, rest - 1) - special.xlog1py(rest, np.negative(p))
    return np.asarray(special.rel_entr(q, p) + tails)


def _first_that_holds(guess: float, holds: Callable[[fmpq], bool]) -> Real:
    exponent = math.floor(math.log10(guess)) - FIGURES + 1
    whole, step = 10**-exponent, 1
    mantissa = math.ceil(guess * whole)
    while mantissa < whole:
        if holds(fmpq(mantissa, whole)):
            return Real(mantissa, exponent, "up")
        mantissa, step = mantissa + step, 2 * step
    return _ONE


def _is_chernoff_limit(sample: Sample, evidence: arb, p: fmpq) -> bool:
    return p > sample.mean and sample.size * relative_entropy(sample.mean, p) >= evidence


def _is_binomial_limit(sample: Sample, evidence: arb, p: fmpq) -> bool:
    """Whether so few errors have chance at most exp(-evidence), if each has chance p."""
    m, k = sample.size, int(sample.mean * sample.size)
    rate, rest = arb(p), arb(1 - p)
    log_choices = arb(m + 1).lgamma() - arb(k + 1).lgamma() - arb(m - k + 1).lgamma()
    log_last = log_choices + k * rate.log() + (m - k) * rest.log()
    odds, term, total = rest / rate, arb(1), arb(1)
    for j in range(k, 0, -1):
        ratio = odds * j / (m - j + 1)
        term *= ratio
        # The ratios fall with j, so a geometric series bounds what is left.
        if term < _NEGLIGIBLE and ratio < 1:
            total += term / (1 - ratio)
            break
        total += term
    return bool(log_last + total.log() + evidence <= 0)


def mean_bound(sizes: Iterable[int], mean: fmpq, budget: Budget) -> Real:
    """A limit on the mean of n tasks' expected losses, from the mean of their sample means.

    With b_i = 1 - exp(-s/m_i), Chernoff's method leaves the expected losses p_i that satisfy
    S = budget + s n mean + sum m_i log(1 - b_i p_i) >= 0, for every s > 0. So for any t >= 0 their
    sum is at most the greatest value of sum p_i + t S, which is found for each p_i apart.
    """
    counts = Counter(sizes)
    n = counts.total()
    if len(counts) == 1 or mean == 1:
        return limits([Sample(n * min(counts), mean)], budget)[0]
    _, tilt, weight = estimated_mean_bound(counts, float(mean), budget)
    with precision(_BITS):
        s, t = arb(tilt), arb(weight)
        total = t * (budget.ball() + s * n * mean)
        for m, count in counts.items():
            b = -(-s / m).expm1()
            best = 1 / b - t * m
            if best >= 1:
                total += count * (1 - t * s)
            elif not best <= 0:
                # The peak over all real p, which is safe even if it lies outside [0, 1].
                total += count * (best + t * m * (t * m * b).log())
        bound = total / n
        return rounded(bound.upper(), "up", FIGURES) if bound < 1 else _ONE


def estimated_mean_bound(
    counts: Mapping[int, int], mean: float, budget: Budget
) -> tuple[float, float, float]:
    """The least value of `mean_bound` in floats, with its s and t. `counts` are tasks by size."""
    m, tasks = np.array([*counts.items()], dtype=float).T
    n, evidence = tasks.sum(), max(float(budget), _NEGLIGIBLE)

    def least(s: Floats) -> tuple[Floats, Floats]:
        """For each s, the bound and its t, at which S turns positive."""
        b = -np.expm1(-s[:, None] / m)
        low, high = np.zeros_like(s), (1 / (m * b)).max(axis=1)
        for _ in range(_HALVINGS * 2 // 3):
            t = (low + high) / 2
            p = (1 / b - t[:, None] * m).clip(0, 1)
            with np.errstate(divide="ignore"):
                logs = np.where(p < 1, m * np.log1p(-b * p), -s[:, None])
            slack = evidence + s * n * mean + logs @ tasks
            low, high = np.where(slack < 0, t, low), np.where(slack < 0, high, t)
        return (p @ tasks + t * slack) / n, t

    start = math.log(evidence / n)
    ends = np.array([start, max(start, math.log(m.max())) + 6])
    ends -= math.log(max(1 - mean, _NEGLIGIBLE))
    for _ in range(_ZOOMS):
        grid = np.linspace(ends[0], ends[1], _GRID)
        bounds, weights = least(np.exp(grid))
        best = int(bounds.argmin())
        ends = grid[[max(best - 1, 0), min(best + 1, _GRID - 1)]]
    return float(bounds[best]), math.exp(grid[best]), float(weights[best])
