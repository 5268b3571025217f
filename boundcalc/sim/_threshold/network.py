"""The threshold network of Baxter 2000, section 3.4.2."""

import numbers
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boundcalc._progress import Progress, silent
from boundcalc._values import exact, whole
from boundcalc.errors import InputError
from boundcalc.sim._threshold.layers import BUDGET, Layers
from boundcalc.sim._threshold.patterns import exact_patterns
from boundcalc.sim._threshold.points import PointsLike, as_points, vectors_of
from boundcalc.sim._threshold.values import MAX_COUNT, generator

MAX_UNITS = 1000


class Weights(NamedTuple):
    """One row a unit, with its bias last. Any leading axes hold a batch of networks."""

    hidden: Any
    """l x (d + 1)"""
    features: Any
    """k x (l + 1)"""
    outputs: Any
    """n x (k + 1)"""


@dataclass(frozen=True)
class ThresholdNetwork:
    """d inputs, l hidden units, k shared features, and one output unit for each task.

    Every unit gives +1 where its weighted sum is 0 or more, and -1 elsewhere.
    """

    d: int
    l: int
    k: int

    def __post_init__(self) -> None:
        for name in ("d", "l", "k"):
            object.__setattr__(self, name, whole(getattr(self, name), name, most=MAX_UNITS))

    def __str__(self) -> str:
        return f"threshold network {self.d}-{self.l}-{self.k}"

    def random_weights(self, n: int, batch: int | None = None, *, seed: int = 0) -> Weights:
        """Standard normal weights for n tasks: one network, or `batch` of them."""
        rng = generator(seed)
        lead = () if batch is None else (whole(batch, "batch", most=MAX_COUNT),)
        shapes = self._shapes(whole(n, "n", most=MAX_COUNT))
        return Weights(*(rng.normal(size=(*lead, *shape)) for shape in shapes))

    def evaluate(self, weights: Weights, points: PointsLike) -> NDArray[np.int8]:
        """The n x m labels that each network of the batch gives n x m x d points.

        A layer whose weights are integers or fractions, of any size, is computed exactly. One
        with float weights is computed in floating point.
        """
        matrix = as_points(points, self.d)
        n, m = len(matrix), len(matrix[0])
        hidden, features, outputs = self._layers(weights, n)
        if hidden.dtype.kind == "f":
            inputs = np.array([[*point, 1] for row in matrix for point in row], dtype=float)
        else:
            inputs = np.array(vectors_of(matrix), dtype=object)
        shared = _with_bias(_signs(_with_bias(_signs(inputs, hidden)), features))
        by_task = shared.reshape(*shared.shape[:-2], n, m, self.k + 1)
        return _signs(by_task, outputs[..., None, :])[..., 0]

    def count_patterns(
        self, points: PointsLike, *, budget: int = BUDGET, progress: Progress = silent
    ) -> int:
        """The exact number of n x m label matrices that the network gives n x m x d points.

        Raises LimitError, before the work starts, if it would take more than `budget` steps.
        """
        layers = Layers(self.l, self.k, as_points(points, self.d))
        return exact_patterns(layers, budget, progress).count()

    def _shapes(self, n: int) -> list[tuple[int, int]]:
        return [(self.l, self.d + 1), (self.k, self.l + 1), (n, self.k + 1)]

    def _layers(self, weights: Weights, n: int) -> list[NDArray[Any]]:
        if not isinstance(weights, tuple | list) or len(weights) != len(Weights._fields):
            raise InputError("weights must be Weights(hidden, features, outputs).")
        layers = [_numbers(layer) for layer in weights]
        for name, layer, shape in zip(Weights._fields, layers, self._shapes(n), strict=True):
            if layer.shape[-2:] != shape:
                raise InputError(
                    f"the weights '{name}' must have shape {shape}, with each unit's bias last; "
                    f"got {layer.shape}."
                )
        try:
            np.broadcast_shapes(*(layer.shape[:-2] for layer in layers))
        except ValueError:
            raise InputError("the three layers hold batches of different sizes.") from None
        return layers


def _numbers(layer: Any) -> NDArray[Any]:
    # NumPy would turn a list that holds both 2**63 and -1 into floats.
    array = layer if isinstance(layer, np.ndarray) else np.array(layer, dtype=object)
    if array.dtype.kind in "iu" or (array.dtype.kind == "f" and np.isfinite(array).all()):
        return array
    values = [x if type(x) is int else exact(x, "a weight") for x in array.flat]
    rational = all(isinstance(x, numbers.Rational) for x in array.flat)
    return np.array(values, dtype=object if rational else float).reshape(array.shape)


def _with_bias(signs: NDArray[np.int8]) -> NDArray[np.int8]:
    return np.concatenate([signs, np.ones_like(signs[..., :1])], axis=-1)


def _signs(inputs: NDArray[Any], weights: NDArray[Any]) -> NDArray[np.int8]:
    """Each unit's output on each input, in the fastest type that loses nothing."""
    kind: type = float
    if weights.dtype.kind != "f" and weights.size:
        whole_numbers = weights.dtype != object or all(type(x) is int for x in weights.flat)
        reach = max(_largest(inputs), 1) * max(_largest(weights), 1) * inputs.shape[-1]
        kind = float if whole_numbers and reach < 2**53 else object
    sums: NDArray[Any] = inputs.astype(kind) @ weights.astype(kind).swapaxes(-1, -2)
    return np.where(sums >= 0, np.int8(1), np.int8(-1))


def _largest(array: NDArray[Any]) -> int:
    return max(int(array.max(initial=0)), -int(array.min(initial=0)))
