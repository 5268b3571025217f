"""The random experiments behind `sim samples`. Each draws counts, so its cost is free of m."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boundcalc._files import PathLike
from boundcalc._progress import Progress
from boundcalc._values import exact, whole
from boundcalc.errors import InputError, LimitError, RangeError
from boundcalc.sim._task_table import read_tasks
from boundcalc.sim._threshold.layers import Layers
from boundcalc.sim._threshold.network import ThresholdNetwork
from boundcalc.sim._threshold.patterns import exact_patterns
from boundcalc.sim._threshold.points import PointsLike, as_points, check_size, random_points
from boundcalc.sim._threshold.values import generator, shown

Floats = NDArray[np.float64]

_CELLS_AT_ONCE = 2**19
_MOST_DRAWS_A_POINT = 2 * 10**7
_BETA_RATIOS = np.geomspace(1, 6, 24)


def _chunks(trials: int, cells: int) -> Iterator[int]:
    step = max(_CELLS_AT_ONCE // cells, 1)
    return (min(step, trials - start) for start in range(0, trials, step))


def uniform_failures(
    n: int, d_H: int, eps: Fraction, m: int, trials: int, rng: np.random.Generator
) -> int:
    """Samples in which some hypothesis errs by more than eps above its training error.

    Each task is uniform on its row of a shattered matrix, with fair labels. The worst hypothesis
    follows each point's majority, and its gap is the sum of |positives - negatives| over 2nm.
    """
    failures = 0
    for size in _chunks(trials, 2 * n * d_H):
        counts = rng.multinomial(m, np.full(2 * d_H, 0.5 / d_H), size=(size, n))
        gaps = np.abs(counts[..., :d_H] - counts[..., d_H:]).sum(axis=(1, 2))
        failures += int(np.count_nonzero(gaps > math.floor(2 * n * m * eps)))
    return failures


def hardest_biases(cells: int, eps: Fraction) -> dict[Fraction, int]:
    """Label biases worth trying, each with the number of wrong votes that makes a failure.

    The excess error is beta times the share of wrong votes. Among the biases at which j wrong votes
    fail, the least is the hardest, so the worst case lies just above eps x cells / j for some j.
    """
    votes = sorted({max(round(cells / ratio), 1) for ratio in _BETA_RATIOS}, reverse=True)
    return {eps * cells / j: j for j in votes if eps * cells < j}


def vote_errors(beta: float, most_draws: int) -> Floats:
    """The chance that a majority of 2j - 1 or 2j noisy labels is wrong, by j. Ties are tossed."""
    j = np.arange(1, most_draws // 2 + 1)
    ties = np.concatenate([[1.0], np.cumprod((1 - beta**2) * (2 * j - 1) / (2 * j))])
    # Two more labels change the vote only from a tie.
    return np.asarray(0.5 - beta / 2 * np.concatenate([[0.0], np.cumsum(ties)]))


def majority_failures(
    n: int, d_H: int, biases: dict[Fraction, int], m: int, trials: int, rng: np.random.Generator
) -> NDArray[np.int64]:
    """For each bias, the samples in which majority vote is more than eps from the best error.

    These are the tasks of Theorem 14's proof: uniform on a row of a shattered matrix, with each
    label right with probability (1 + beta)/2.
    """
    if m > _MOST_DRAWS_A_POINT * d_H:
        raise LimitError(
            f"more than {_MOST_DRAWS_A_POINT:,} examples a point are needed. Use a larger eps."
        )
    failures = np.zeros(len(biases), dtype=np.int64)
    for size in _chunks(trials, n * d_H):
        draws = rng.multinomial(m, np.full(d_H, 1 / d_H), size=(size, n)).reshape(size, -1)
        pairs, luck, most = (draws + 1) // 2, rng.random(draws.shape), int(draws.max())
        for i, (beta, fatal) in enumerate(biases.items()):
            wrong = luck < vote_errors(float(beta), most).take(pairs)
            failures[i] += np.count_nonzero(wrong.sum(axis=1) >= fatal)
    return failures


@dataclass(frozen=True, eq=False)
class Distributions:
    """A distribution for each of n tasks, on finitely many points."""

    points: PointsLike
    """n x size x d"""
    weight: ArrayLike = 1
    """How often each point is drawn, relative to its task's other points."""
    p: ArrayLike = 0.5
    """The probability that each point's label is +1."""

    @classmethod
    def random(cls, n: int, size: int, d: int, *, seed: int = 0) -> "Distributions":
        """Uniform distributions on random points, with fair labels."""
        sizes = whole(n, "n"), whole(size, "size"), whole(d, "d")
        return cls(np.array(random_points(*sizes, generator(seed, 0)), dtype=object))

    @classmethod
    def read(cls, path: PathLike, task_column: str | int | None = None) -> "Distributions":
        """From a CSV file of points, in which columns titled weight and p are optional."""
        read = read_tasks(path, task_column, _LIMITS)
        table, sizes = read.table, [len(rows) for rows in read.tasks.values()]
        check_size(len(sizes), max(sizes), len(read.columns))
        # A task with fewer points is filled up with copies, of weight 0.
        rows = np.array([np.resize(rows, max(sizes)) for rows in read.tasks.values()])
        columns = {name: table.find(name) for name in _LIMITS if table.titled([name])}
        extras = {name: np.array(table.exact(i), dtype=object) for name, i in columns.items()}
        for name, values in extras.items():
            if (outside := _outside(name, values)).any():
                raise table.error(_LIMITS[name], int(outside.argmax()))
        coordinates = [i for i in read.columns if i not in columns.values()]
        if not coordinates:
            raise table.error("there is no column of coordinates beside weight and p.")
        extras = {name: values[rows] for name, values in extras.items()}
        is_real = np.arange(max(sizes)) < np.array(sizes)[:, None]
        extras["weight"] = np.where(is_real, extras.get("weight", 1), 0)
        return cls(read._replace(columns=coordinates).exact()[rows], **extras)


_LIMITS = {"weight": "weight must be 0 or more.", "p": "p must lie in [0, 1]."}


def _outside(name: str, values: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray((values < 0) | ((values > 1) & (name == "p")), dtype=bool)


def _per_point(name: str, given: ArrayLike, shape: tuple[int, int]) -> NDArray[Any]:
    try:
        spread = np.broadcast_to(np.array(given, dtype=object), shape)
    except ValueError:
        raise InputError(
            f"{name} must be one number, or {shape[0]} x {shape[1]} of them."
        ) from None
    values = np.array([[exact(x, name) for x in row] for row in spread], dtype=object)
    if _outside(name, values).any():
        raise RangeError(_LIMITS[name])
    return values


class WorstDeviation:
    """The most by which true error exceeds training error, over all of a network's patterns."""

    def __init__(
        self, network: ThresholdNetwork, tasks: Distributions, budget: int, progress: Progress
    ) -> None:
        layers = Layers(network.l, network.k, as_points(tasks.points, network.d))
        self.n, self.size = shape = layers.n, layers.m
        weight, p = _per_point("weight", tasks.weight, shape), _per_point("p", tasks.p, shape)
        if not (totals := weight.sum(axis=1, keepdims=True)).all():
            raise RangeError("every task needs a point of positive weight.")
        self._cells = np.hstack([weight * p / totals, weight * (1 - p) / totals]).astype(float)
        patterns = exact_patterns(layers, budget, progress)
        self.patterns = patterns.count()
        if self.patterns >> self.n > _CELLS_AT_ONCE:
            raise LimitError(f"{shown(self.patterns)} patterns are too many. Use fewer points.")
        matrices = patterns.matrices(patterns.keys())
        self._rows = [np.unique(matrices[:, i], axis=0, return_inverse=True) for i in range(self.n)]
        self.cells = 2 * layers.size + len(matrices) * self.n // 30
        """The work of one trial, in draws of a cell."""

    def draw(self, m: int, trials: int, rng: np.random.Generator) -> Floats:
        worst = []
        for size in _chunks(trials, max(self.patterns >> self.n, 2 * self.n * self.size)):
            surplus = rng.multinomial(m, self._cells, size=(size, self.n)) / m - self._cells
            lean = surplus[..., : self.size] - surplus[..., self.size :]
            # A task's output can be negated alone, hence the absolute value.
            gaps = sum(
                np.abs(rows @ lean[:, i].T)[index.ravel()]
                for i, (rows, index) in enumerate(self._rows)
            )
            worst.append(np.max(gaps, axis=0) / (2 * self.n))
        return np.concatenate(worst)
