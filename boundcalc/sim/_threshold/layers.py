"""Runs through the feature maps of a network on given points: all of them, or a sample.

Units are taken as unordered sets and up to negation, since the next layer's weights can undo
either, and as many as fit, since a spare unit can be given weight 0.
"""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boundcalc._progress import Progress
from boundcalc.sim._threshold import masks
from boundcalc.sim._threshold.masks import Masks
from boundcalc.sim._threshold.points import Points, vectors_of
from boundcalc.sim._threshold.separable import (
    cover_count,
    enumeration_cost,
    labellings,
    spanning_columns,
)

BUDGET = 5 * 10**9
"""The default limit on an exact count, in steps. A step is about one NumPy element operation."""

BITMAP_BITS = 26
LARGEST_PRODUCT = 2**22
_CHUNK = 2**18
_MOST_TEMPLATES = 25_000
_MOST_SAMPLED_KEYS = 2**14
_RANDOM_UNITS = 256
_RANDOM_WEIGHT = 64
UNAFFORDABLE = 10**30


class Batch(NamedTuple):
    """One feature map a row: its hidden units, its features, and what an output makes of them."""

    hidden: Masks
    features: Masks
    outputs: Masks


class Layers:
    """A network with `l` hidden units and `k` features, on a matrix of points."""

    def __init__(self, l: int, k: int, points: Points) -> None:
        self.l, self.k, self.points = l, k, points
        self.n, self.m = len(points), len(points[0])
        self.size = self.n * self.m
        self.vectors = vectors_of(points)
        self.key_bits = self.n * (self.m - 1)
        self._distinct = len(set(self.vectors))
        self._slowdown = 1 if self.size <= masks.WORD_BITS else 30 + self.size // 100

    @functools.cached_property
    def _dimension(self) -> int:
        # Finding the rank is slow only where enumeration is out of reach anyway.
        most = min(self._distinct, len(self.vectors[0]))
        return (len(spanning_columns(self.vectors)) if most <= 60 else most) - 1

    @functools.cached_property
    def _hidden_cost(self) -> int:
        bits = max(abs(x) for vector in self.vectors for x in vector).bit_length()
        words = 1 + (bits * self._dimension // 400) ** 2 + self.size // 500
        return words * enumeration_cost(self._distinct, self._dimension)

    @functools.cached_property
    def _hidden_units(self) -> Masks:
        units = sorted(mask for mask in labellings(self.vectors) if mask and not mask & 1)
        return np.array(units or [0], dtype=masks.mask_type(self.size))

    def cost(self, budget: int) -> int:
        """An estimate from above of the steps that an exact count takes."""
        cost = self._cost_with(max(cover_count(self._distinct, self._dimension) // 2 - 1, 1))
        # Degenerate points have fewer hidden units, which is worth a small part of the budget.
        if cost > budget >= 10 * self._hidden_cost:
            return self._cost_with(len(self._hidden_units))
        return cost

    def _cost_with(self, hidden_units: int) -> int:
        if self._hidden_cost > UNAFFORDABLE:
            return UNAFFORDABLE
        l = min(self.l, hidden_units)
        cells = self._cells(l)
        features = masks.outputs_count(l, cells) - 1
        k = max(min(self.k, features), 1)
        templates = _templates(l, self.k, self.n == 1)
        maps = math.comb(max(features, 1), k) if templates is None else len(templates)
        k = k if templates is None else templates.shape[1]
        outputs = masks.outputs_count(k, cells)
        product = min(outputs, 2 ** (self.m - 1)) ** self.n
        if product > LARGEST_PRODUCT:
            return UNAFFORDABLE
        # Keys that are sorted cost memory as well as time.
        marking = product * (1 if self.key_bits <= BITMAP_BITS else 100)
        per_map = 20 + masks.outputs_cost(k, cells) + 6 * outputs * self.n + marking
        per_set = 30 + masks.outputs_cost(l, cells) + maps * per_map
        sets = math.comb(hidden_units, l)
        return min(int(self._hidden_cost + self._slowdown * sets * per_set), UNAFFORDABLE)

    def _cells(self, l: int) -> int:
        """The most values that l hidden units take on the points."""
        return min(self._distinct, sum(math.comb(l, i) for i in range(self._dimension + 1)))

    def every(self, progress: Progress) -> Iterator[Batch]:
        """Batches that between them give every pattern."""
        units = self._hidden_units
        l = min(self.l, len(units))
        total, done = math.comb(len(units), l), 0
        templates = _templates(l, self.k, self.n == 1)
        chunk = max(_CHUNK // masks.outputs_cost(l, self._cells(l)), 1)
        for indices in masks.subsets(len(units), l, chunk):
            hidden = units[indices]
            features = masks.unit_outputs(hidden, self.size)
            if templates is not None:
                yield from self._from_templates(hidden, features, templates)
            else:
                yield from self._from_subsets(hidden, masks.distinct(features, self.size))
            done += len(indices)
            progress(done, total)

    def _from_templates(
        self, hidden: Masks, features: Masks, templates: NDArray[np.intp]
    ) -> Iterator[Batch]:
        step = max(_CHUNK // 32 // len(hidden), 1)
        for start in range(0, len(templates), step):
            yield self._batch(hidden, features[:, templates[start : start + step]])

    def _from_subsets(self, hidden: Masks, features: Masks) -> Iterator[Batch]:
        features = features[:, 1:] if features.shape[1] > 1 else features
        k = min(self.k, features.shape[1])
        step = max(4 * _CHUNK // masks.outputs_cost(k, self._distinct) // len(hidden), 1)
        for indices in masks.subsets(features.shape[1], k, step):
            yield self._batch(hidden, features[:, indices])

    def _batch(self, hidden: Masks, features: Masks) -> Batch:
        flat = features.reshape(-1, features.shape[2])
        repeated = np.repeat(hidden, features.shape[1], axis=0)
        return Batch(repeated, flat, masks.unit_outputs(flat, self.size))

    @property
    def _sampled_outputs(self) -> int:
        k = min(self.k, self.size)
        return masks.table_length(k) if k <= masks.WIDEST_TABLE else _RANDOM_UNITS

    @property
    def sample_marks(self) -> int:
        """The most keys that one sampled feature map gives, or 0 if they are too many to list."""
        product: int = min(self._sampled_outputs, 2 ** (self.m - 1)) ** self.n
        limit = LARGEST_PRODUCT if self.key_bits <= BITMAP_BITS else _MOST_SAMPLED_KEYS
        return product if product <= limit else 0

    def sampled(self, steps: int, rng: np.random.Generator, progress: Progress) -> Iterator[Batch]:
        """Random feature maps, for about that many steps. Every pattern met is a real one."""
        # A network can leave units unused, and very many add little to a sample.
        l, k = min(self.l, self.size, 64), min(self.k, self.size, 64)
        pool = self._hidden_units if self._hidden_cost <= steps else self._random_hidden(rng)
        outputs = self._sampled_outputs
        units = l + k + (0 if k <= masks.WIDEST_TABLE else outputs)
        marking = self.sample_marks * (1 if self.key_bits <= BITMAP_BITS else 8 * self._slowdown)
        templates = _templates(l, k, self.n == 1)
        per_map = 3 * self.size * units + self._slowdown * 10 * outputs * self.n + marking
        total = max(steps // per_map, 8)
        chunk = max(min(16 * _CHUNK // per_map, total), 1)
        for done in range(0, total, chunk):
            hidden = pool[rng.integers(len(pool), size=(chunk, l))]
            if templates is None:
                features = self._random_units(hidden, k, rng)
            else:
                chosen = templates[rng.integers(len(templates), size=chunk)]
                features = np.take_along_axis(masks.unit_outputs(hidden, self.size), chosen, axis=1)
            if k <= masks.WIDEST_TABLE:
                yield Batch(hidden, features, masks.unit_outputs(features, self.size))
            else:
                some = self._random_units(features, outputs, rng)
                some[:, 0] = 0
                yield Batch(hidden, features, some)
            progress(min(done + chunk, total), total)

    def _random_hidden(self, rng: np.random.Generator) -> Masks:
        """Units that pass through one of the points, tilted to suit each coordinate's range."""
        vectors = np.array(self.vectors, dtype=object)
        coordinates, scales = vectors[:, :-1], vectors[:, -1:]
        columns = zip(*(point for row in self.points for point in row), strict=True)
        ranges = [max(column) - min(column) for column in columns]
        stretch = np.array([max(ranges) // width if width else 0 for width in ranges], dtype=object)
        count = min(max(4_000_000 // vectors.size, 4), 4096)
        weights = rng.integers(-1000, 1001, size=(len(ranges), count)).astype(object)
        sums = coordinates @ (weights * stretch[:, None])
        through = rng.integers(self.size, size=count)
        above = sums * scales[through, 0] >= sums[through, np.arange(count)] * scales
        return masks.pack(above.T)

    def _random_units(self, layers: Masks, count: int, rng: np.random.Generator) -> Masks:
        shape = (len(layers), count, layers.shape[1])
        weights = rng.integers(-_RANDOM_WEIGHT, _RANDOM_WEIGHT + 1, size=shape)
        # Sums of such small whole numbers are exact in floating point.
        sums = weights.astype(float) @ masks.unpack(layers, self.size).astype(float)
        through = rng.integers(self.size, size=(*shape[:2], 1))
        return masks.pack(sums >= np.take_along_axis(sums, through, axis=2))


@functools.cache
def _templates(l: int, k: int, one_task: bool) -> NDArray[np.intp] | None:
    """Sets of features on the l-cube that between them do all that any k features do.

    A set is needless if another gives every output function that it gives; with one task, if the
    others do so together. None where there are too many sets to compare.
    """
    if l > 3:
        return None
    size = 2**l
    axes = masks.pack(masks.unpack(np.arange(size), l).T)
    features = masks.unit_outputs(axes[None], size)[0]
    count = len(features) - 1
    k = min(k, count, size - 1)
    if math.comb(count, k) > _MOST_TEMPLATES:
        return None
    sets = 1 + next(masks.subsets(count, k, _MOST_TEMPLATES))
    gives = np.zeros((len(sets), 2**size), dtype=bool)
    outputs = masks.unsigned(masks.unit_outputs(features[sets], size), size)
    np.put_along_axis(gives, outputs, True, axis=1)
    order = np.argsort(-gives.sum(axis=1), kind="stable")
    # One bit a function, one column a set.
    wanted = np.packbits(gives[order], axis=1).view(f"u{min(max(2**size // 8, 1), 8)}").T.copy()
    sets, kept = sets[order], []
    while len(sets):
        best = np.bitwise_count(wanted).sum(axis=0).argmax() if one_task else 0
        kept.append(sets[best].copy())
        beyond = wanted & ~wanted[:, best, None]
        needed = np.flatnonzero(np.bitwise_or.reduce(beyond))
        sets = sets.take(needed, axis=0)
        wanted = (beyond if one_task else wanted).take(needed, axis=1)
    return np.array(kept)
