"""Squared loss (40) with weight decay, and its gradient, for many networks at once.

Every unit is a tanh, which is a sigmoid rescaled to (-1, 1); an output t stands for (1 + t)/2.
A network is one flat row of weights: each shared layer, then the output units, biases last.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from boundcalc.sim.training._examples import Floats, Packed

# Networks are evaluated a few at a time, so that their activations stay in the processor's cache.
_CACHED_NUMBERS = 150_000


def layer_shapes(sizes: Sequence[int], tasks: int) -> list[tuple[int, int]]:
    """(units, weights of each) for layers of the given sizes, inputs first, and the outputs."""
    return [(units, below + 1) for below, units in pairwise([*sizes, tasks])]


def split(weights: Floats, shapes: Sequence[tuple[int, int]]) -> list[Floats]:
    """Views of flat weights, one a layer."""
    layers, start = [], 0
    for units, each in shapes:
        part = weights[..., start : start + units * each]
        layers.append(part.reshape(*weights.shape[:-1], units, each))
        start += units * each
    return layers


class BatchLoss:
    """The losses of several networks, each on its own sample. All samples have one shape."""

    def __init__(
        self,
        samples: Sequence[Packed],
        shared: Sequence[int],
        decay: ArrayLike,
        dtype: DTypeLike = np.float32,
    ) -> None:
        groups, d, width = samples[0].inputs.shape
        per_group = samples[0].targets.shape[1]
        self.shapes = layer_shapes([d, *shared], samples[0].outputs)
        self._owners = np.array(samples[0].owners, np.intp)
        self._firsts = np.unique(self._owners, return_index=True)[1]
        self.size = sum(units * each for units, each in self.shapes)

        self._inputs = np.ones((len(samples), groups, d + 1, width), dtype)
        self._inputs[:, :, :d] = [sample.inputs for sample in samples]
        self._targets = np.array([2 * sample.targets - 1 for sample in samples], dtype)
        # With tanh outputs the loss is share * miss^2 / 4, whose slope is share * miss / 2.
        self._half_shares = np.array([sample.shares / 2 for sample in samples], dtype)
        self._floor = np.array([sample.floor for sample in samples], dtype)
        self._decay = np.divide(decay, [sample.examples for sample in samples]).astype(dtype)

        numbers = groups * width * (d + 3 * sum(shared) + 5 * per_group)
        self._chunk = min(len(samples), max(1, _CACHED_NUMBERS // numbers))

        def buffer(rows: int) -> Floats:
            return np.ones((self._chunk, groups, rows, width), dtype)

        # Each layer's values end in a row of ones, which the next layer's biases multiply.
        self._values = [buffer(units + 1) for units in shared]
        self._sums = [buffer(units) for units in shared]
        self._slopes = [buffer(units) for units in shared]
        self._output, self._miss, self._pull = (buffer(per_group) for _ in range(3))

    def keep(self, rows: NDArray[np.bool_]) -> None:
        """Go on with these networks only."""
        self._inputs, self._targets = self._inputs[rows], self._targets[rows]
        self._half_shares = self._half_shares[rows]
        self._floor, self._decay = self._floor[rows], self._decay[rows]

    def __call__(self, weights: Floats) -> tuple[Floats, Floats]:
        """Each network's loss, and its gradient."""
        loss, gradient = np.empty_like(self._floor), np.empty_like(weights)
        layers, gradients = split(weights, self.shapes), split(gradient, self.shapes)
        for start in range(0, len(weights), self._chunk):
            rows = slice(start, start + self._chunk)
            loss[rows] = self._backpropagate(
                rows, [layer[rows] for layer in layers], [part[rows] for part in gradients]
            )
        gradient += 2 * self._decay[:, None] * weights
        return loss + self._floor + self._decay * np.vecdot(weights, weights), gradient

    def _backpropagate(self, rows: slice, layers: list[Floats], gradients: list[Floats]) -> Floats:
        *shared, heads = layers
        count = len(heads)
        values = [self._inputs[rows], *(buffer[:count] for buffer in self._values)]
        for depth, layer in enumerate(shared):
            sums = np.matmul(layer[:, None], values[depth], out=self._sums[depth][:count])
            values[depth + 1][:, :, :-1] = np.tanh(sums, out=sums)

        output, miss, pull = self._output[:count], self._miss[:count], self._pull[:count]
        units = heads.reshape(count, -1, output.shape[2], heads.shape[-1])
        above = units[:, self._owners] if len(self._owners) else units
        np.tanh(np.matmul(above, values[-1], out=output), out=output)
        np.subtract(output, self._targets[rows], out=miss)
        np.multiply(miss, self._half_shares[rows], out=pull)
        loss: Floats = np.vecdot(miss, pull).reshape(count, -1).sum(axis=1) / 2

        pull *= _tanh_slope(output)
        slopes = gradients[-1].reshape(units.shape)
        if len(self._owners):
            np.add.reduceat(pull @ values[-1].mT, self._firsts, axis=1, out=slopes)
        else:
            np.matmul(pull, values[-1].mT, out=slopes)
        for depth in reversed(range(len(shared))):
            pull = np.matmul(above[..., :-1].mT, pull, out=self._slopes[depth][:count])
            pull *= _tanh_slope(self._sums[depth][:count])
            if pull.shape[1] == 1:
                np.matmul(pull, values[depth].mT, out=gradients[depth][:, None])
            else:
                np.sum(pull @ values[depth].mT, axis=1, out=gradients[depth])
            above = shared[depth][:, None]
        return loss


def _tanh_slope(values: Floats) -> Floats:
    """1 - tanh^2, written over the tanh values."""
    np.multiply(values, values, out=values)
    np.subtract(1, values, out=values)
    return values
