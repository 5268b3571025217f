"""Measures the examples per task that are really needed."""

import itertools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boundcalc._progress import Progress, silent
from boundcalc._report.cells import aligned
from boundcalc.errors import InputError, LimitError, RangeError
from boundcalc.sim._threshold import bounds, experiments
from boundcalc.sim._threshold.crossing import CONFIDENCE, LARGEST_M, binomial_cdf, find_crossing
from boundcalc.sim._threshold.experiments import Distributions, WorstDeviation
from boundcalc.sim._threshold.layers import BUDGET
from boundcalc.sim._threshold.network import ThresholdNetwork
from boundcalc.sim._threshold.report import Record, Report, paragraphs, upper_text
from boundcalc.sim._threshold.study import SampleRow, SampleStudy
from boundcalc.sim._threshold.values import (
    Number,
    between_0_and_1,
    generator,
    several,
    shown,
    whole,
)
from boundcalc.sim._threshold.witness import shattering_witness

Wholes = int | Iterable[int]
Numbers = Number | Iterable[Number]

MAX_ROWS = 200
MAX_TRIALS = 10**7
MAX_CELLS_DRAWN = 10**8
_LEAST_DEFAULT_TRIALS = 2000
_FAILURES_EXPECTED = 100
# About how many sizes a search tries, for the progress bar.
_PROBES = 25
_SMALLEST_EPS = Fraction(1, 10**4)
# Keeps a gap of exactly eps from counting as a failure through rounding.
_TIE = 1e-12


class _Setting(NamedTuple):
    n: int
    d_H: int
    eps: Fraction
    delta: Fraction
    trials: int


_Failures = Callable[[_Setting, int, np.random.Generator], NDArray[np.int64] | int]


def uniform_samples(
    network: ThresholdNetwork | None = None,
    *,
    n: Wholes = 1,
    d_H: Wholes | None = None,
    eps: Numbers = 0.1,
    delta: Numbers = 0.05,
    trials: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> SampleStudy:
    """The m from which no hypothesis errs eps above its training error, but with chance delta.

    The tasks live on a shattered n x d_H matrix: a network's witness, or one of the given width.
    Every combination of the values is measured, and set beside Theorem 12 and Corollary 13.
    """

    def failures(at: _Setting, m: int, rng: np.random.Generator) -> int:
        return experiments.uniform_failures(at.n, at.d_H, at.eps, m, at.trials, rng)

    settings = _settings(_shapes(network, n, d_H), eps, delta, trials)
    rows = [
        _row(at, found, bounds.sufficient_examples(network, at.n, at.d_H, at.eps, at.delta))
        for at, found in zip(settings, _measure(settings, failures, seed, progress), strict=True)
    ]
    return SampleStudy("uniform", network, int(seed), tuple(rows))


def majority_vote_samples(
    network: ThresholdNetwork | None = None,
    *,
    n: Wholes = 1,
    d_H: Wholes | None = None,
    eps: Numbers = 0.01,
    delta: Numbers = 0.01,
    beta: Number | None = None,
    trials: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> SampleStudy:
    """The m from which majority vote comes within eps of the best error, but with chance delta.

    The tasks are those of Theorem 14's proof, at the hardest label bias unless `beta` is given.
    """
    settings = _settings(_shapes(network, n, d_H), eps, delta, trials)
    bias = None if beta is None else between_0_and_1(beta, "beta")
    if bias is not None and any(bias <= at.eps for at in settings):
        raise RangeError("beta must exceed eps, or no learner can fail.")

    def biases(at: _Setting) -> dict[Fraction, int]:
        if bias is None:
            return experiments.hardest_biases(at.n * at.d_H, at.eps)
        return {bias: math.floor(at.eps * at.n * at.d_H / bias) + 1}

    def failures(at: _Setting, m: int, rng: np.random.Generator) -> NDArray[np.int64]:
        return experiments.majority_failures(at.n, at.d_H, biases(at), m, at.trials, rng)

    measured = _measure(settings, failures, seed, progress, lambda at: len(biases(at)))
    rows = [
        _row(
            at,
            found,
            bounds.insufficient_examples(at.n, at.d_H, at.eps, at.delta),
            float(list(biases(at))[found.worst]),
        )
        for at, found in zip(settings, measured, strict=True)
    ]
    return SampleStudy("majority", network, int(seed), tuple(rows))


def network_samples(
    network: ThresholdNetwork,
    tasks: Distributions,
    *,
    eps: Numbers = 0.1,
    delta: Numbers = 0.05,
    trials: int | None = None,
    budget: int = BUDGET,
    seed: int = 0,
    progress: Progress = silent,
) -> SampleStudy:
    """Like `uniform_samples`, on given tasks and over the network's enumerated patterns."""
    worst = WorstDeviation(network, tasks, budget, progress)

    def failures(at: _Setting, m: int, rng: np.random.Generator) -> int:
        return int(np.count_nonzero(worst.draw(m, at.trials, rng) > float(at.eps) + _TIE))

    settings = _settings([(worst.n, 0)], eps, delta, trials, worst.cells)
    rows = [
        _row(at, found, bounds.sufficient_examples(network, at.n, at.d_H, at.eps, at.delta))
        for at, found in zip(settings, _measure(settings, failures, seed, progress), strict=True)
    ]
    return SampleStudy("network", network, int(seed), tuple(rows))


def _shapes(
    network: ThresholdNetwork | None, n: Wholes, d_H: Wholes | None
) -> list[tuple[int, int]]:
    tasks = [whole(value, "n") for value in several(n, "n")]
    if network is not None and d_H is None:
        return [(count, shattering_witness(network, count).m) for count in tasks]
    if network is None and d_H is not None:
        return list(itertools.product(tasks, [whole(d, "d_H") for d in several(d_H, "d_H")]))
    raise InputError("give either d_H or a network (d, l and k), but not both.")


def _settings(
    shapes: list[tuple[int, int]], eps: Numbers, delta: Numbers, trials: int | None, cells: int = 0
) -> list[_Setting]:
    accuracies = [between_0_and_1(value, "eps") for value in several(eps, "eps")]
    risks = [between_0_and_1(value, "delta") for value in several(delta, "delta")]
    if min(accuracies) < _SMALLEST_EPS:
        raise LimitError(f"eps below {shown(_SMALLEST_EPS)} is too small to simulate.")
    if len(shapes) * len(accuracies) * len(risks) > MAX_ROWS:
        raise LimitError(f"the values make more than {MAX_ROWS} combinations. Give fewer.")
    return [
        _Setting(n, d_H, accuracy, risk, _trials(trials, risk, cells or 2 * n * d_H))
        for (n, d_H), accuracy, risk in itertools.product(shapes, accuracies, risks)
    ]


def _trials(given: int | None, delta: Fraction, cells: int) -> int:
    if delta * MAX_TRIALS < _FAILURES_EXPECTED:
        raise LimitError(
            f"delta below {_FAILURES_EXPECTED / MAX_TRIALS:g} is too small to simulate."
        )
    usual = max(_LEAST_DEFAULT_TRIALS, math.ceil(_FAILURES_EXPECTED / delta))
    trials = usual if given is None else whole(given, "trials", 2, MAX_TRIALS)
    if trials * cells > MAX_CELLS_DRAWN:
        raise LimitError(
            f"{trials:,} trials of {cells:,} cells are past the limit of {MAX_CELLS_DRAWN:,} draws "
            "for each m. Use fewer trials, tasks or points."
        )
    return trials


class _Found(NamedTuple):
    m: int
    low: int
    high: int
    worst: int
    """Which distribution failed most near m."""


def _measure(
    settings: list[_Setting],
    failures: _Failures,
    seed: int,
    progress: Progress,
    rivals: Callable[[_Setting], int] = lambda at: 1,
) -> list[_Found]:
    found: list[_Found] = []

    def search(at: _Setting) -> _Found:
        # A row's draws depend on its own values alone, so adding rows changes none.
        key = (at.n, at.d_H, *at.eps.as_integer_ratio(), *at.delta.as_integer_ratio())
        counts: dict[int, NDArray[np.int64]] = {}

        def probe(m: int) -> int:
            progress(_PROBES * len(found) + min(len(counts), _PROBES), _PROBES * len(settings))
            counts[m] = np.atleast_1d(failures(at, m, generator(seed, 4, m, *key)))
            return int(counts[m].max())

        m, low, high = find_crossing(probe, at.trials, float(at.delta), rivals(at))
        near = sum(count for size, count in counts.items() if low <= size <= high)
        return _Found(m, low, high, int(np.argmax(near)))

    for at in settings:
        found.append(search(at))
    return found


def _row(
    at: _Setting, found: _Found, limits: dict[str, int | None], beta: float | None = None
) -> SampleRow:
    eps, delta = float(at.eps), float(at.delta)
    return SampleRow(at.n, at.d_H or None, eps, delta, *found[:3], at.trials, beta, limits)


class DeviationRow(NamedTuple):
    m: int
    mean: float
    eps: float
    """The deviation that is exceeded with probability delta."""
    low: float
    high: float
    thm12: Fraction | None


@dataclass(frozen=True)
class Deviations(Report):
    _kind: ClassVar[str] = "deviations"

    network: ThresholdNetwork
    n: int
    patterns: int
    delta: float
    trials: int
    seed: int
    rows: tuple[DeviationRow, ...]

    @property
    def consistent(self) -> bool:
        return all(row.thm12 is None or row.low <= row.thm12 for row in self.rows)

    def __str__(self) -> str:
        cells = [
            [
                f"{m:,}",
                *(f"{x:.4g}" for x in sampled),
                "-" if bound is None else shown(bound, up=True),
            ]
            for m, *sampled, bound in self.rows
        ]
        table = aligned(["m", "mean", "eps", "from", "to", "Theorem 12"], cells)
        notes = paragraphs(
            f"The worst deviation exceeds eps with probability {self.delta:g}. Sampled, with seed "
            f"{self.seed}; 'from' and 'to' give a {CONFIDENCE:.0%} confidence interval for eps.",
            "A dash: Theorem 12 guarantees no eps up to 1."
            if any(row.thm12 is None for row in self.rows)
            else "",
            "" if self.consistent else "Rejected: Theorem 12.",
        )
        head = f"Worst deviation over the {self.patterns:,} patterns of the {self.network}"
        return f"{head}, n = {self.n}\n{table}\n{notes}"

    def _facts(self) -> Record:
        return {
            "network": vars(self.network),
            "patterns": str(self.patterns),
            "seed": self.seed,
            "confidence": CONFIDENCE,
            "consistent": self.consistent,
        }

    def _rows(self) -> list[Record]:
        shared = {"n": self.n, "delta": self.delta, "trials": self.trials}
        return [{**shared, **row._asdict(), "thm12": upper_text(row.thm12)} for row in self.rows]


def worst_deviations(
    network: ThresholdNetwork,
    tasks: Distributions,
    m: Wholes,
    *,
    delta: Number = 0.05,
    trials: int | None = None,
    budget: int = BUDGET,
    seed: int = 0,
    progress: Progress = silent,
) -> Deviations:
    """How far true error can exceed training error at each m, over all the network's patterns."""
    sizes = [whole(size, "m", most=LARGEST_M) for size in several(m, "m")]
    risk = between_0_and_1(delta, "delta")
    worst = WorstDeviation(network, tasks, budget, progress)
    count = _trials(trials, risk, worst.cells)
    # The draws above a quantile are binomial in number, which brackets it between two of them.
    tails = [(1 + CONFIDENCE) / 2, (1 - CONFIDENCE) / 2]
    most, fewest = np.searchsorted(binomial_cdf(count, float(risk)), tails)
    rows = []
    for done, size in enumerate(sizes):
        progress(done, len(sizes))
        draws = worst.draw(size, count, generator(seed, 5, size))
        falling = np.concatenate([[1.0], np.sort(draws)[::-1], [0.0]])
        eps, low, high = falling[[math.floor(risk * count) + 1, most + 1, fewest]].tolist()
        bound = bounds.guaranteed_accuracy(network, worst.n, size, risk)
        rows.append(DeviationRow(size, float(draws.mean()), eps, low, high, bound))
    return Deviations(network, worst.n, worst.patterns, float(risk), count, int(seed), tuple(rows))
