"""Measures the examples per task that are really needed."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from boundcalc._progress import Progress, part_of, silent
from boundcalc._values import positive, several, whole
from boundcalc.errors import InputError, LimitError, RangeError
from boundcalc.sim import _bounds
from boundcalc.sim._threshold import experiments
from boundcalc.sim._threshold.crossing import find_crossing, trials_for
from boundcalc.sim._threshold.experiments import Distributions, WorstDeviation
from boundcalc.sim._threshold.laws import LOWER_BOUNDS, SampleRow
from boundcalc.sim._threshold.layers import BUDGET
from boundcalc.sim._threshold.network import ThresholdNetwork
from boundcalc.sim._threshold.study import SampleStudy
from boundcalc.sim._threshold.values import MAX_COUNT, generator
from boundcalc.sim._threshold.witness import shattering_witness

Wholes = int | Iterable[int]
Numbers = float | Fraction | Iterable[float | Fraction]

MAX_ROWS = 200
# About how many sizes a search tries, for the progress bar.
_PROBES = 25
_SMALLEST_EPS = 1e-4
# Keeps a gap of exactly eps from counting as a failure through rounding.
_TIE = 1e-12


class _Setting(NamedTuple):
    n: int
    d_H: int
    eps: Fraction
    delta: Fraction
    trials: int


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

    def failures(at: _Setting, m: int, rng: Generator) -> int:
        return experiments.uniform_failures(at.n, at.d_H, at.eps, m, at.trials, rng)

    settings = _settings(_shapes(network, n, d_H), eps, delta, trials)
    return _study("uniform", network, settings, failures, seed, progress)


def majority_vote_samples(
    network: ThresholdNetwork | None = None,
    *,
    n: Wholes = 1,
    d_H: Wholes | None = None,
    eps: Numbers = 0.01,
    delta: Numbers = 0.01,
    beta: float | Fraction | None = None,
    trials: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> SampleStudy:
    """The m from which majority vote comes within eps of the best error, but with chance delta.

    The tasks are those of Theorem 14's proof, at the hardest label bias unless `beta` is given.
    """
    settings = _settings(_shapes(network, n, d_H), eps, delta, trials)
    bias = None if beta is None else positive(beta, "beta", 1)
    if bias is not None and any(bias <= at.eps for at in settings):
        raise RangeError("beta must exceed eps, or no learner can fail.")

    def biases(at: _Setting) -> dict[Fraction, int]:
        if bias is None:
            return experiments.hardest_biases(at.n * at.d_H, at.eps)
        return {bias: math.floor(at.eps * at.n * at.d_H / bias) + 1}

    def failures(at: _Setting, m: int, rng: Generator) -> NDArray[np.int64]:
        return experiments.majority_failures(at.n, at.d_H, biases(at), m, at.trials, rng)

    return _study("majority", network, settings, failures, seed, progress, biases)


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

    def failures(at: _Setting, m: int, rng: Generator) -> int:
        return int(np.count_nonzero(worst.draw(m, at.trials, rng) > float(at.eps) + _TIE))

    settings = _settings([(worst.n, 0)], eps, delta, trials, worst.cells)
    return _study("network", network, settings, failures, seed, progress)


def _shapes(
    network: ThresholdNetwork | None, n: Wholes, d_H: Wholes | None
) -> list[tuple[int, int]]:
    def counts(values: Wholes, name: str) -> list[int]:
        return [whole(value, name, most=MAX_COUNT) for value in several(values, name, MAX_ROWS)]

    if network is not None and d_H is None:
        return [(count, shattering_witness(network, count).m) for count in counts(n, "n")]
    if network is None and d_H is not None:
        return list(itertools.product(counts(n, "n"), counts(d_H, "d_H")))
    raise InputError("give either d_H or a network (d, l and k), but not both.")


def _settings(
    shapes: list[tuple[int, int]], eps: Numbers, delta: Numbers, trials: int | None, cells: int = 0
) -> list[_Setting]:
    accuracies = [positive(value, "eps", 1) for value in several(eps, "eps", MAX_ROWS)]
    risks = [positive(value, "delta", 1) for value in several(delta, "delta", MAX_ROWS)]
    if float(min(accuracies)) < _SMALLEST_EPS:
        raise LimitError(f"eps below {_SMALLEST_EPS} is too small to simulate.")
    if len(shapes) * len(accuracies) * len(risks) > MAX_ROWS:
        raise LimitError(f"the values make more than {MAX_ROWS} combinations. Give fewer.")
    return [
        _Setting(n, d_H, accuracy, risk, trials_for(trials, risk, cells or 2 * n * d_H))
        for (n, d_H), accuracy, risk in itertools.product(shapes, accuracies, risks)
    ]


def _study(
    experiment: str,
    network: ThresholdNetwork | None,
    settings: Sequence[_Setting],
    failures: Callable[[_Setting, int, Generator], NDArray[np.int64] | int],
    seed: int,
    progress: Progress,
    biases: Callable[[_Setting], Iterable[Fraction]] = lambda at: (),
) -> SampleStudy:
    """With `biases`, `failures` has a count for each, and the hardest one is found."""

    def row(done: int, at: _Setting) -> SampleRow:
        # A row's draws depend on its own values alone, so adding rows changes none.
        key = (at.n, at.d_H, *at.eps.as_integer_ratio(), *at.delta.as_integer_ratio())
        counts: dict[int, NDArray[np.int64]] = {}

        def probe(m: int) -> int:
            part_of(progress, done, len(settings))(min(len(counts), _PROBES), _PROBES)
            counts[m] = np.atleast_1d(failures(at, m, generator(seed, 4, m, *key)))
            return int(counts[m].max())

        rivals = [*map(float, biases(at))]
        m, low, high = find_crossing(probe, at.trials, float(at.delta), len(rivals) or 1)
        near = sum(count for size, count in counts.items() if low <= size <= high)
        beta = rivals[int(np.argmax(near))] if rivals else None
        given = at.n, at.d_H or None, float(at.eps), float(at.delta)
        return SampleRow(*given, m, low, high, at.trials, beta, _beside(at, network, bool(rivals)))

    return SampleStudy(experiment, network, int(seed), tuple(map(row, itertools.count(), settings)))


def _beside(at: _Setting, network: ThresholdNetwork | None, lower: bool) -> dict[str, int | None]:
    values: dict[str, int | Fraction] = {"n": at.n, "eps": at.eps, "delta": at.delta}
    if lower:
        return {name: _bounds.examples(name, {**values, "d_H": at.d_H}) for name in LOWER_BOUNDS}
    if network is not None:
        values |= vars(network)
        return {name: _bounds.examples(name, values, "threshold") for name in ("thm12", "cor13")}
    return {
        # No sample has more patterns than the matrix has labellings.
        "thm12": _bounds.examples("thm12", {**values, "logPi": f"n*{at.d_H}*log(2)"}),
        "cor13": _bounds.examples("cor13", {**values, "d_H": at.d_H}),
    }
