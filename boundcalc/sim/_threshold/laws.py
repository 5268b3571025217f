"""Measured sample sizes, and tests of how they scale."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from boundcalc.errors import InputError

LOWER_BOUNDS = ("thm14", "thm14_repaired")
TOLERANCE = 0.15
"""How far a law may lie outside a confidence interval. The laws hold only to leading order."""


@dataclass(frozen=True)
class SampleRow:
    """The examples per task at which the failure rate falls to delta."""

    n: int
    d_H: int | None
    eps: float
    delta: float
    m: int
    low: int
    high: int
    trials: int
    beta: float | None = None
    """The label bias that was hardest for majority vote."""
    bounds: dict[str, int | None] = field(default_factory=dict)

    def refutes_upper_bound(self, m: float) -> bool:
        """Whether the claim that m or more examples always suffice is rejected."""
        return m <= self.low - 1

    def refutes_lower_bound(self, m: float) -> bool:
        """Whether the claim that these tasks defeat the learner up to m examples is rejected."""
        return m >= self.high

    @property
    def rejected(self) -> list[str]:
        return [
            name
            for name, m in self.bounds.items()
            if m is not None
            and (self.refutes_lower_bound if name in LOWER_BOUNDS else self.refutes_upper_bound)(m)
        ]

    def looseness(self, name: str) -> float | None:
        """The factor by which a bound errs on its safe side."""
        if not (m := self.bounds[name]):
            return None
        return self.m / m if name in LOWER_BOUNDS else m / self.m


Term = Callable[[SampleRow], float]


class LawFit(NamedTuple):
    law: str
    constants: tuple[float, ...]
    miss: float
    """The least share by which the law, with its best constants, misses some interval."""

    @property
    def fits(self) -> bool:
        return self.miss <= TOLERANCE


class Exponent(NamedTuple):
    variable: str
    power: float
    low: float
    high: float


def fit_law(name: str, terms: Sequence[Term], rows: Sequence[SampleRow]) -> LawFit:
    """Fit m = a x term, or a x term + b x term, with constants of 0 or more."""
    values = np.array([[term(row) for row in rows] for term in terms], dtype=float)
    if len(terms) not in (1, 2) or not (np.isfinite(values) & (values > 0)).all():
        raise InputError("a law needs one or two terms, each positive at every row.")
    if len(rows) <= len(terms):
        raise InputError("a law can be tested only on more rows than it has constants.")
    mixes = np.ones((1, 1))
    if len(terms) == 2:
        ratios = np.geomspace(1e-6, 1e6, 4001) * np.median(values[0] / values[1])
        mixes = np.vstack([np.eye(2), np.column_stack([np.ones_like(ratios), ratios])])
    shapes = mixes @ values
    m, low, high = np.array([(row.m, row.low, row.high) for row in rows]).T
    # The law meets every interval if its constant can be at least `least` and at most `most`.
    least, most = (low / shapes).max(axis=1), (high / shapes).min(axis=1)
    misses = np.maximum(np.sqrt(least / most) - 1, 0)
    best = np.lexsort([np.ptp(np.log(m / shapes), axis=1), misses])[0]
    constants = mixes[best] * math.sqrt(least[best] * most[best])
    return LawFit(name, tuple(constants.tolist()), float(misses[best]))


def standard_laws(rows: Sequence[SampleRow], d_H_follows_n: bool) -> list[LawFit]:
    """The theory's law, and each rival that the rows vary enough to tell from it."""
    varies = {name for name in ("n", "d_H", "eps") if len({getattr(r, name) for r in rows}) > 1}

    def size(power: int) -> Term:
        return lambda row: (row.d_H or 1) / row.eps**power

    def confidence(power: int) -> Term:
        return lambda row: math.log(1 / row.delta) / row.n / row.eps**power

    def constant(row: SampleRow) -> float:
        return row.eps**-2

    def shared(row: SampleRow) -> float:
        return size(2)(row) / row.n

    d_H = "" if rows[0].d_H is None else " d_H"
    laws = {f"(a{d_H} + b log(1/delta)/n)/eps^2": [size(2), confidence(2)]}
    if "eps" in varies:
        laws[f"(a{d_H} + b log(1/delta)/n)/eps"] = [size(1), confidence(1)]
    if d_H_follows_n and "n" in varies:
        laws["(a + b/n)/eps^2"] = [constant, lambda row: constant(row) / row.n]
        laws["a/eps^2"] = [constant]
    elif not d_H_follows_n:
        if "d_H" in varies:
            laws["(a + b log(1/delta)/n)/eps^2"] = [constant, confidence(2)]
        if "n" in varies:
            laws[f"(a{d_H} + b log(1/delta))/(n eps^2)"] = [shared, confidence(2)]
    return [fit_law(name, terms, rows) for name, terms in laws.items() if len(rows) > len(terms)]


def exponents(rows: Sequence[SampleRow], d_H_follows_n: bool) -> list[Exponent]:
    """The slope of log m in each variable, between its ends, averaged over the other settings."""
    names = ["eps", "n", "delta"] if d_H_follows_n else ["eps", "d_H", "n", "delta"]
    found = []
    for name in names:
        lines = defaultdict(list)
        for row in sorted(rows, key=lambda row: getattr(row, name) or 0):
            lines[tuple(getattr(row, other) for other in names if other != name)].append(row)
        slopes = [
            np.log([last.m / first.m, last.low / first.high, last.high / first.low])
            / math.log(getattr(last, name) / getattr(first, name))
            for first, last in ((line[0], line[-1]) for line in lines.values())
            if getattr(first, name) != getattr(last, name)
        ]
        if slopes:
            found.append(Exponent(name, *np.mean(slopes, axis=0).tolist()))
    return found
