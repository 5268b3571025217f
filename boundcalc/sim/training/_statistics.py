"""Estimates over seeds, with 95% confidence intervals."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from boundcalc._document import Phrase, Text, joined
from boundcalc._document.phrases import Span

CONFIDENCE = 0.95
_ROUNDING = 1e-12


class Estimate(NamedTuple):
    """A value with its 95% confidence interval. Seeds that all agree, or one seed, give none."""

    value: float
    low: float | None
    high: float | None

    def to_json(self, name: str) -> dict[str, float | None]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def interval(self, digits: int) -> Text:
        if self.low is None:
            return "-"
        ends = (f"{end:.{digits}f}" for end in (self.low, self.high))
        return joined((Phrase((Span(end, end),)) for end in ends), " to ")


def student_quantile(freedom: int) -> float:
    """The t at which Pr{|T| <= t} is the confidence level."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, (1 + CONFIDENCE) / 2))


def _margin(values: Sequence[float], overlap: float = 0) -> float | None:
    """Equal values say nothing of the spread, as when a grid is too coarse to show it."""
    if max(values) - min(values) < _ROUNDING:
        return None
    return student_quantile(len(values) - 1) * stdev(values) * math.sqrt(1 / len(values) + overlap)


def mean(
    values: Sequence[float], least: float = -math.inf, most: float = math.inf, overlap: float = 0
) -> Estimate:
    """Student's interval, cut to the range that the quantity can have.

    Random divisions of one data set are not independent. For them `overlap` is the ratio of
    held-out to training rows: the correction of Nadeau and Bengio (2003).
    """
    centre, margin = fmean(values), _margin(values, overlap)
    if margin is None:
        return Estimate(centre, None, None)
    return Estimate(centre, max(centre - margin, least), min(centre + margin, most))


def ratio(above: Sequence[float], below: Sequence[float]) -> Estimate:
    """The ratio of two means over the same seeds, by the delta method on its logarithm."""
    top, bottom = fmean(above), fmean(below)
    margin = _margin([x / top - y / bottom for x, y in zip(above, below, strict=True)])
    if margin is None:
        return Estimate(top / bottom, None, None)
    return Estimate(top / bottom, top / bottom / math.exp(margin), top / bottom * math.exp(margin))
