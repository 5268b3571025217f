"""Estimates over seeds, with 95% confidence intervals."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import fmean, stdev
from typing import NamedTuple

import mpmath

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    """A value with its 95% confidence interval. One seed gives no interval."""

    value: float
    low: float | None
    high: float | None

    def to_json(self, name: str) -> dict[str, float | None]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def interval(self, digits: int) -> str:
        if self.low is None:
            return "-"
        return (
            "seeds agree"
            if self.low == self.high
            else f"{self.low:.{digits}f} to {self.high:.{digits}f}"
        )


@cache
def student_quantile(freedom: int) -> float:
    """The t at which Pr{|T| <= t} is the confidence level."""

    def excess(t: float) -> float:
        tail = mpmath.betainc(freedom / 2, 0.5, 0, freedom / (freedom + t * t), regularized=True)
        return float(tail) - (1 - CONFIDENCE)

    return float(mpmath.findroot(excess, (1.9, 13), solver="bisect", tol=1e-12, verify=False))


def _margin(values: Sequence[float]) -> float:
    return student_quantile(len(values) - 1) * stdev(values) / math.sqrt(len(values))


def mean(values: Sequence[float], least: float = -math.inf, most: float = math.inf) -> Estimate:
    """Student's interval, cut to the range that the quantity can have."""
    centre = fmean(values)
    if len(values) < 2:
        return Estimate(centre, None, None)
    margin = _margin(values)
    return Estimate(centre, max(centre - margin, least), min(centre + margin, most))


def ratio(above: Sequence[float], below: Sequence[float]) -> Estimate:
    """The ratio of two means over the same seeds, by the delta method on its logarithm."""
    top, bottom = fmean(above), fmean(below)
    if len(above) < 2:
        return Estimate(top / bottom, None, None)
    factor = math.exp(_margin([x / top - y / bottom for x, y in zip(above, below, strict=True)]))
    return Estimate(top / bottom, top / bottom / factor, top / bottom * factor)
