"""Finds the sample size at which a simulated failure rate falls to delta, with an interval."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from scipy import special

from boundcalc._values import whole
from boundcalc.errors import LimitError, RangeError

CONFIDENCE = 0.95
LARGEST_M = 4**15
MAX_TRIALS = 10**7
MAX_CELLS_DRAWN = 10**8

_LEAST_DEFAULT_TRIALS = 2000
_FAILURES_EXPECTED = 100
# The most sizes that one search tries: 16 to bracket, and three bisections of 9 to 16.
_MOST_PROBES = 64
_RESOLUTION = 1.005


def trials_for(given: int | None, delta: Fraction, cells: int) -> int:
    """How many samples to draw at each m, if one takes so many draws of a cell."""
    if delta * MAX_TRIALS < _FAILURES_EXPECTED:
        least = _FAILURES_EXPECTED / MAX_TRIALS
        raise LimitError(f"delta below {least:g} is too small to simulate.")
    usual = max(_LEAST_DEFAULT_TRIALS, math.ceil(_FAILURES_EXPECTED / delta))
    trials = usual if given is None else whole(given, "trials", 2, MAX_TRIALS)
    if trials * cells > MAX_CELLS_DRAWN:
        raise LimitError(
            f"{trials:,} trials of {cells:,} cells are past the limit of {MAX_CELLS_DRAWN:,} draws "
            "for each m. Use fewer trials, tasks or points."
        )
    return trials


def binomial_cdf(trials: int, probability: float) -> np.ndarray:
    """Pr{X <= i} for i from 0 to `trials`."""
    return np.asarray(special.bdtr(np.arange(trials + 1), trials, probability))


def find_crossing(
    failures: Callable[[int], int], trials: int, delta: float, rivals: int = 1
) -> tuple[int, int, int]:
    """(m, low, high). `failures(m)` runs fresh trials, and is the most among `rivals` laws.

    Exact binomial tests show that the rate is above delta at low - 1 and below it at high. Their
    level is shared out over every size that the search could try, so its choices cannot bias them.
    """
    level = (1 - CONFIDENCE) / (_MOST_PROBES * rivals)
    cdf = binomial_cdf(trials, delta)
    surely_passes = int(np.searchsorted(cdf, level, side="right")) - 1
    probably_passes = math.floor(delta * trials)
    may_pass = int(np.searchsorted(cdf, 1 - level))
    if surely_passes < 0:
        needed = math.ceil(math.log(level) / math.log1p(-delta))
        raise RangeError(
            f"{trials:,} trials cannot resolve delta = {delta:g}. Use {needed:,} or more."
        )
    seen: dict[int, int] = {}

    def passes(m: int, allowed: int) -> bool:
        if m > LARGEST_M:
            raise LimitError(f"more than {LARGEST_M:,} examples are needed. Use a larger eps.")
        if m not in seen:
            seen[m] = failures(m)
        return seen[m] <= allowed

    def least_passing(allowed: int, start: int) -> tuple[int, int]:
        high = min((m for m in seen if m >= start and passes(m, allowed)), default=start)
        while not passes(high, allowed):
            high *= 4
        low = max((m for m in seen if m < high and not passes(m, allowed)), default=0)
        while high > max(low + 1, low * _RESOLUTION):
            middle = max(math.isqrt(low * high), low + 1)
            low, high = (low, middle) if passes(middle, allowed) else (middle, high)
        return low, high

    _, estimate = least_passing(probably_passes, 1)
    _, high = least_passing(surely_passes, estimate)
    failing, _ = least_passing(may_pass, 1)
    return estimate, failing + 1, high
