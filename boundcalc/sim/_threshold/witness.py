"""Explicit shattered matrices, as large as Theorem 16 promises, with weights for any labelling."""

import itertools
import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boundcalc._progress import Progress, silent
from boundcalc._values import whole
from boundcalc.errors import CertificateError, LimitError
from boundcalc.sim._threshold import masks
from boundcalc.sim._threshold.network import ThresholdNetwork, Weights
from boundcalc.sim._threshold.points import Points, as_labels, check_size
from boundcalc.sim._threshold.values import MAX_COUNT, generator

MOMENT_CURVE = "moment curve"
CUBE_VERTICES = "cube vertices"

_MOST_LABELLINGS_RUN = 1024
_MULTIPLICATIONS_TO_VERIFY = 5_000_000
_MOST_MULTIPLICATIONS_A_RUN = 50_000_000


@dataclass(frozen=True)
class Witness:
    """An n x m matrix of points that the network shatters, so that d_H(n) >= m."""

    network: ThresholdNetwork
    n: int
    m: int
    construction: str

    @property
    def points(self) -> Points:
        d, n, m = self.network.d, self.n, self.m
        check_size(n, m, d)
        if self.construction == CUBE_VERTICES:
            row = [tuple(Fraction(1 if i == j else -1) for i in range(1, d + 1)) for j in range(m)]
            return (tuple(row),) * n
        curve = [tuple(Fraction(t**power) for power in range(1, d + 1)) for t in range(n * m)]
        return tuple(tuple(curve[i * m : (i + 1) * m]) for i in range(n))

    def weights_for(self, labels: ArrayLike) -> Weights:
        """Whole weights under which the network gives the points these n x m labels."""
        rows = as_labels(labels, self.n, self.m).tolist()
        weights = zero_weights(self.network, self.n)
        build = _on_cube if self.construction == CUBE_VERTICES else _on_curve
        build(weights, rows)
        return weights

    def verify(self, seed: int = 0, progress: Progress = silent) -> int:
        """Run the network exactly on every labelling, or on a sample if there are too many.

        Returns how many were run, and raises CertificateError if one comes out wrong.
        """
        network, size = self.network, self.n * self.m
        # Long integers cost many multiplications each.
        bits = network.d * size.bit_length() if self.construction == MOMENT_CURVE else 1
        work = size * network.l * (network.d * (1 + (bits // 200) ** 2) + network.k)
        if work > _MOST_MULTIPLICATIONS_A_RUN:
            raise LimitError(
                f"running the witness takes {work:,} multiplications a labelling, past the limit "
                f"of {_MOST_MULTIPLICATIONS_A_RUN:,}. Use a smaller network."
            )
        points = self.points
        count = min(max(_MULTIPLICATIONS_TO_VERIFY // work, 4), _MOST_LABELLINGS_RUN)
        labellings = _test_labellings(size, count, seed).reshape(-1, self.n, self.m)
        for start in range(0, len(labellings), step := max(count // 8, 1)):
            wanted = labellings[start : start + step]
            batch = Weights(*map(np.stack, zip(*map(self.weights_for, wanted), strict=True)))
            if (network.evaluate(batch, points) != wanted).any():
                raise CertificateError(f"the {self.construction} witness gave a wrong label.")
            progress(start + len(wanted), len(labellings))
        return len(labellings)


def shattering_witness(network: ThresholdNetwork, n: int) -> Witness:
    """The wider of two constructions: floor(dl/n) + 1 points a task, or min(d, l, k) + 1."""
    return max(constructions(network, whole(n, "n", most=MAX_COUNT)), key=lambda witness: witness.m)


def constructions(network: ThresholdNetwork, n: int) -> list[Witness]:
    d, l, k = network.d, network.l, network.k
    return [
        Witness(network, n, min(d, l, k) + 1, CUBE_VERTICES),
        Witness(network, n, d * l // n + 1, MOMENT_CURVE),
    ]


def zero_weights(network: ThresholdNetwork, n: int) -> Weights:
    return Weights(*(np.zeros(shape, dtype=object) for shape in network._shapes(n)))


def _test_labellings(size: int, count: int, seed: int) -> NDArray[np.int8]:
    if 2**size <= count:
        signs = masks.unpack(np.arange(2**size), size)
    else:
        signs = generator(seed, 2).random((count, size)) < 0.5
        # The fewest and the most sign changes.
        signs[0], signs[1] = True, np.arange(size) % 2
    return np.where(signs, np.int8(1), np.int8(-1))


def _on_cube(weights: Weights, rows: list[list[int]]) -> None:
    """Feature j passes on the sign of coordinate j, which is +1 at point j + 1 alone."""
    for j in range(len(rows[0]) - 1):
        weights.hidden[j, j] = weights.features[j, j] = 1
    for output, (first, *others) in zip(weights.outputs, rows, strict=True):
        steps = [(label - first) // 2 for label in others]
        output[: len(steps)] = steps
        output[-1] = first + sum(steps)


def _on_curve(weights: Weights, rows: list[list[int]]) -> None:
    """On (t, t², ...) a hidden unit is a polynomial, and makes d of the labels' sign changes."""
    d = weights.hidden.shape[1] - 1
    target: list[int] = []
    for output, row in zip(weights.outputs, rows, strict=True):
        # Each task's sign is chosen so that none changes between tasks: n (m - 1) changes at most.
        output[0] = row[0] * (target[-1] if target else 1)
        target += [output[0] * label for label in row]
    changes = [t for t, (a, b) in enumerate(itertools.pairwise(target)) if a != b]
    # The feature adds to the first label each unit's movement since t = 0, and so is the target.
    weights.features[0, -1] = target[0]
    for j in range(math.ceil(len(changes) / d)):
        roots = changes[j * d : (j + 1) * d]
        start = target[roots[0]]
        polynomial = [start]
        for t in roots:
            # Times (2t + 1 - 2x), which changes sign between t and t + 1.
            pairs = zip([*polynomial, 0], [0, *polynomial], strict=True)
            polynomial = [(2 * t + 1) * same - 2 * lower for same, lower in pairs]
        weights.hidden[j, -1] = polynomial[0]
        weights.hidden[j, : len(roots)] = polynomial[1:]
        weights.features[0, j] = 1
        weights.features[0, -1] -= start
