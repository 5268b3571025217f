"""Finds weights under which a network gives points a wanted labelling."""

from collections.abc import Iterable, Sequence
from operator import mul

import flint
import numpy as np
from numpy.typing import NDArray

from boundcalc.errors import CertificateError
from boundcalc.sim._threshold import masks
from boundcalc.sim._threshold.layers import Batch, Layers
from boundcalc.sim._threshold.masks import Masks
from boundcalc.sim._threshold.network import ThresholdNetwork, Weights
from boundcalc.sim._threshold.points import Labels, Vector
from boundcalc.sim._threshold.separable import separating_weights
from boundcalc.sim._threshold.witness import zero_weights


def from_batches(
    network: ThresholdNetwork, layers: Layers, labels: Labels, batches: Iterable[Batch]
) -> Weights | None:
    """The weights of the first feature map from which every task can be learnt."""
    m = layers.m
    wanted = masks.pack(labels > 0)
    for batch in batches:
        serves = np.ones(len(batch.outputs), dtype=bool)
        for i, row in enumerate(masks.unsigned(wanted, m).tolist()):
            serves &= (masks.unsigned(batch.outputs >> i * m & (1 << m) - 1, m) == row).any(axis=1)
        if not serves.any():
            continue
        hidden, features = batch.hidden[serves.argmax()], batch.features[serves.argmax()]
        weights = zero_weights(network, layers.n)
        _fit(weights.hidden, layers.vectors, hidden)
        _fit(weights.features, masks.layer_vectors(hidden, layers.size), features)
        inputs = masks.layer_vectors(features, layers.size)
        for i in range(layers.n):
            _fit(weights.outputs[i:], inputs[i * m : (i + 1) * m], wanted[i : i + 1])
        return weights
    return None


def _fit(layer: NDArray[np.object_], inputs: Sequence[Vector], units: Masks) -> None:
    for row, mask in zip(layer, units.tolist(), strict=False):
        found = separating_weights(inputs, mask)
        if found is None:
            raise CertificateError("a labelling that was listed as separable has no weights.")
        row[: len(found) - 1], row[-1] = found[:-1], found[-1]


def from_slabs(
    network: ThresholdNetwork, layers: Layers, labels: Labels, rng: np.random.Generator
) -> Weights | None:
    """Catch each task's rarer label in thin slabs, d points to a pair of hidden units.

    This needs no enumeration, so it serves large networks. It needs points in general position.
    """
    rare = np.where(labels.sum(axis=1) > 0, -1, 1)
    flags = (labels == rare[:, None]).ravel()
    caught = list(dict.fromkeys(v for v, flag in zip(layers.vectors, flags, strict=True) if flag))
    spared = [v for v, flag in zip(layers.vectors, flags, strict=True) if not flag]
    d = network.d
    if len(caught) > d * (network.l // 2):
        return None
    weights = zero_weights(network, layers.n)
    steepness = 1 + max(vector[-1] for vector in layers.vectors)
    for pair, start in enumerate(range(0, len(caught), d)):
        basis, nullity = flint.fmpz_mat([list(v) for v in caught[start : start + d]]).nullspace()
        mix = rng.integers(1, 10**6, size=nullity).tolist()
        normal = [int(sum(map(mul, row, mix))) for row in basis.tolist()]
        if not all(sum(map(mul, normal, vector)) for vector in spared):
            return None
        # Both units give +1 on the plane, and exactly one does off it.
        for unit, sign in ((2 * pair, 1), (2 * pair + 1, -1)):
            weights.hidden[unit] = [sign * steepness * w for w in normal]
            weights.hidden[unit, -1] += 1
            weights.features[0, unit] = 1
    weights.features[0, -1] = -1
    weights.outputs[:, 0] = rare.tolist()
    return weights
