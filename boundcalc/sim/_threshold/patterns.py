"""The set of n x m label matrices that a network gives on a matrix of points."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from boundcalc._progress import Progress, silent
from boundcalc._values import whole
from boundcalc.errors import LimitError
from boundcalc.sim._threshold import masks
from boundcalc.sim._threshold.layers import BITMAP_BITS, BUDGET, UNAFFORDABLE, Batch, Layers
from boundcalc.sim._threshold.masks import Masks
from boundcalc.sim._threshold.values import generator, shown

SAMPLING_STEPS = 2 * 10**8
LONG_SAMPLE = 5 * SAMPLING_STEPS
_MARKED_AT_ONCE = 2**18
_MOST_KEYS_TO_SATURATE = 2**16


class Patterns:
    """The patterns met so far.

    Each task's output can be negated alone, so a key holds only the matrices whose first column
    is -1: m - 1 bits a task, standing for 2^n patterns.
    """

    def __init__(self, layers: Layers, listed: bool = True) -> None:
        """Unless `listed`, only the count of the richest single feature map is kept."""
        self._n, self._m, self._listed = layers.n, layers.m, listed
        self._type = masks.mask_type(layers.key_bits)
        self._possible_keys = 2**layers.key_bits
        small = layers.key_bits <= BITMAP_BITS
        self._bitmap = np.zeros(self._possible_keys, dtype=bool) if small else None
        self._parts: list[Masks] = [np.zeros(1, dtype=self._type)]
        self._largest_product = 1
        self.ceiling: int = 2 ** sum(len(set(row)) for row in layers.points)
        """Equal points of a task get equal labels, so no network gives more than this."""
        self.exact = False

    def collect(self, batches: Iterable[Batch], exhaustive: bool) -> "Patterns":
        for batch in batches:
            self._add(batch.outputs)
            if self._bitmap is not None and self.count() == self.ceiling:
                break
        self.exact = exhaustive or self.count() == self.ceiling
        return self

    def _add(self, outputs: Masks) -> None:
        m = self._m
        # Dropping repeats pays only where it shrinks a large product.
        small = outputs.shape[1] <= min(2 ** (m - 1), 8) and self._n <= 3 and self._listed
        tidy = masks.unsigned if small else masks.distinct
        rows = [tidy(outputs >> i * m & (1 << m) - 1, m) for i in range(self._n)]
        if not self._listed:
            sizes = np.array([1 + (row != 0).sum(axis=1) for row in rows]).T.tolist()
            self._largest_product = max(self._largest_product, *map(math.prod, sizes))
            return
        rows = [(row >> 1).astype(self._type) << i * (m - 1) for i, row in enumerate(rows)]
        step = max(_MARKED_AT_ONCE // math.prod(row.shape[1] for row in rows), 1)
        for start in range(0, len(outputs), step):
            # With the feature maps on the last axis, NumPy's inner loops are long.
            keys, *others = [row[start : start + step].T.copy() for row in rows]
            for row in others:
                keys = (keys[:, None] | row[None]).reshape(-1, row.shape[1])
            self._mark(keys.ravel())

    def _mark(self, keys: Masks) -> None:
        if self._bitmap is not None:
            self._bitmap[keys] = True
            return
        self._parts.append(_sorted_set(keys))
        if sum(map(len, self._parts)) > 2 * len(self._parts[0]):
            self.keys()

    def keys(self) -> Masks:
        """In rising order."""
        if self._bitmap is not None:
            return np.flatnonzero(self._bitmap)
        if len(self._parts) > 1:
            self._parts = [_sorted_set(np.concatenate(self._parts))]
        return self._parts[0]

    def count(self) -> int:
        listed = len(self.keys()) if self._bitmap is None else np.count_nonzero(self._bitmap)
        return max(int(listed), self._largest_product) << self._n

    def matrices(self, keys: Masks) -> NDArray[np.int8]:
        """The label matrix, with first column -1, of each key."""
        bits = masks.unpack(keys, self._n * (self._m - 1))
        labels = np.full((len(keys), self._n, self._m), -1, dtype=np.int8)
        labels[:, :, 1:][bits.reshape(len(keys), self._n, self._m - 1)] = 1
        return labels

    def missed(self) -> NDArray[np.int8] | None:
        """A label matrix that was not met."""
        keys = self.keys()
        if len(keys) == self._possible_keys:
            return None
        first_gap = np.count_nonzero(keys == np.arange(len(keys)))
        return np.asarray(self.matrices(np.array([int(first_gap)], dtype=self._type))[0])


def _sorted_set(keys: Masks) -> Masks:
    ordered = np.sort(keys)
    return np.asarray(ordered[np.append(True, ordered[1:] != ordered[:-1])])


def checked_budget(budget: int) -> int:
    return whole(budget, "the budget", 0, 10**15)


def best_patterns(
    layers: Layers, budget: int, seed: int, progress: Progress = silent, steps: int = SAMPLING_STEPS
) -> Patterns:
    """All the patterns if the budget allows, and otherwise those of a sample."""
    budget = checked_budget(budget)
    if layers.cost(budget) <= budget:
        return Patterns(layers).collect(layers.every(progress), exhaustive=True)
    sample = layers.sampled(steps, generator(seed, 1), progress)
    return Patterns(layers, layers.sample_marks > 0).collect(sample, exhaustive=False)


def exact_patterns(layers: Layers, budget: int = BUDGET, progress: Progress = silent) -> Patterns:
    """All the patterns. Past the budget, only a sample that meets every labelling will do."""
    cost = layers.cost(budget := checked_budget(budget))
    may_saturate = budget >= SAMPLING_STEPS and 2**layers.key_bits <= _MOST_KEYS_TO_SATURATE
    if cost <= budget or may_saturate:
        patterns = best_patterns(layers, budget, 0, progress)
        if patterns.exact:
            return patterns
    raise LimitError(
        f"{over_budget(cost, budget)}. Use fewer points or units, raise the budget, or let "
        "sim growth sample a lower bound."
    )


def over_budget(cost: int, budget: int) -> str:
    steps = f"{'over' if cost >= UNAFFORDABLE else 'up to'} {shown(cost, up=True)} steps"
    return f"trying every feature map would take {steps}, past the budget of {shown(budget)}"
