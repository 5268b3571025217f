"""Decides whether a network shatters given points, or gives them one wanted labelling."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boundcalc._document import Document, Text, Verbatim, typeset
from boundcalc._progress import Progress, silent
from boundcalc._report.measurement import Measurement
from boundcalc._report.panels import Layout, Panel, Series
from boundcalc._stored import Format, Json
from boundcalc.errors import CertificateError, InputError, UndecidedError
from boundcalc.sim._threshold import realise
from boundcalc.sim._threshold.layers import BUDGET, LARGEST_PRODUCT, Layers
from boundcalc.sim._threshold.network import ThresholdNetwork, Weights
from boundcalc.sim._threshold.patterns import (
    LONG_SAMPLE,
    best_patterns,
    checked_budget,
    exact_patterns,
    over_budget,
)
from boundcalc.sim._threshold.points import (
    Labels,
    Points,
    PointsLike,
    as_labels,
    as_points,
    points_json,
)
from boundcalc.sim._threshold.values import generator
from boundcalc.sim._threshold.witness import Witness, constructions

_TWINS = "A task has the same point twice, and the two cannot get different labels."
_FARTHEST_DRAWN = 10**300
_MOST_TASKS_NAMED = 6


@dataclass(frozen=True, eq=False, repr=False)
class Shattering(Measurement):
    """Either `weights` give the points `labels`, or no weights do; or every labelling is given."""

    _format = Format("boundcalc-sim-shattering", 1)

    network: ThresholdNetwork
    points: Points
    shattered: bool | None
    """None where one labelling was asked for and found, which leaves the rest open."""
    reason: str
    labels: Labels | None = None
    weights: Weights | None = None

    @property
    def missed(self) -> Labels | None:
        """A labelling that no weights give."""
        return self.labels if self.weights is None else None

    def document(self) -> Document:
        layers = zip(("hidden", "feature", "output"), self.weights or (), strict=False)
        units = [
            f"{name} {j}: {' '.join(map(str, unit))}"
            for name, layer in layers
            for j, unit in enumerate(layer, 1)
        ]
        return Document(self._verdict(), [self.reason, Verbatim("\n".join(units))])

    def _verdict(self, spelled: bool = True) -> Text:
        n, m = len(self.points), len(self.points[0])
        subject = "these " + typeset(f"{n} x {m}", rf"{n} \times {m}") + " points "
        if self.labels is None:
            return f"Shattered: the {self.network} gives " + subject + "every labelling."
        signs = ",".join("".join("+" if it > 0 else "-" for it in row) for row in self.labels)
        in_maths = signs.replace("+", "{+}").replace("-", "{-}")
        labels = "the labels " + typeset(signs, in_maths) if spelled else "these labels."
        if self.weights is None:
            return f"Not shattered: the {self.network} cannot give " + subject + labels
        return f"The {self.network} gives " + subject + labels

    def _fields(self) -> Json:
        layers = self.weights._asdict() if self.weights else {}
        return {
            "network": vars(self.network),
            "shattered": self.shattered,
            "reason": self.reason,
            "points": points_json(self.points),
            "labels": None if self.labels is None else self.labels.tolist(),
            "missed": None if self.missed is None else self.missed.tolist(),
            "weights": {k: [[*map(str, w)] for w in v] for k, v in layers.items()} or None,
            "rows": [
                {"task": i + 1, **{f"x{axis}": str(x) for axis, x in enumerate(point, 1)}}
                | ({} if self.labels is None else {"label": int(self.labels[i, j])})
                for i, row in enumerate(self.points)
                for j, point in enumerate(row)
            ],
        }

    def _figure(self) -> tuple[Layout, Text]:
        drawn = []
        for i, row in enumerate(self.points):
            places = np.clip([(*x, i + 1)[:2] for x in row], -_FARTHEST_DRAWN, _FARTHEST_DRAWN)
            signs = np.zeros(len(row), int) if self.labels is None else self.labels[i]
            for sign in np.unique(signs):
                name = f"task {i + 1}, label ${sign:+}$" if sign else f"task {i + 1}"
                label = name if i < _MOST_TASKS_NAMED else ""
                points = places[signs == sign].tolist()
                drawn.append(Series(label, "hollow" if sign < 0 else "solid", points, i))
        panel = Panel("", "$x_1$", "$x_2$" if self.network.d > 1 else "task", drawn)
        projected = " Two of the coordinates are drawn." * (self.network.d > 2)
        return [[panel]], self._verdict(spelled=False) + projected


def decide_shattering(
    network: ThresholdNetwork,
    points: PointsLike,
    labels: ArrayLike | None = None,
    *,
    budget: int = BUDGET,
    seed: int = 0,
    progress: Progress = silent,
) -> Shattering:
    """Whether n x m x d points are shattered or, given n x m `labels`, weights for those.

    Raises UndecidedError if neither a construction, an enumeration within the budget nor a sample
    settles it.
    """
    matrix, budget = as_points(points, network.d), checked_budget(budget)
    layers = Layers(network.l, network.k, matrix)
    if labels is not None:
        wanted = as_labels(labels, layers.n, layers.m)
        return _one_labelling(network, layers, wanted, budget, seed, progress)
    for i, row in enumerate(matrix):
        if len(set(row)) < len(row):
            missed = np.full((layers.n, layers.m), -1, dtype=np.int8)
            missed[i, next(j for j, point in enumerate(row) if point in row[:j])] = 1
            return Shattering(network, matrix, False, _TWINS, missed)
    if witness := _known_witness(network, matrix):
        run = witness.verify(seed, progress)
        reason = f"They are the {witness.construction} witness; {run:,} labellings were run."
        return Shattering(network, matrix, True, reason)
    if layers.cost(budget) <= budget or 2**layers.key_bits <= LARGEST_PRODUCT:
        patterns = best_patterns(layers, budget, seed, progress, LONG_SAMPLE)
        if patterns.exact:
            reason = f"An exact count finds {patterns.count():,} of {2**layers.size:,} labellings."
            gap = patterns.missed()
            return Shattering(network, matrix, gap is None, reason, gap)
    raise _undecided(layers, budget, "every labelling")


def _one_labelling(
    network: ThresholdNetwork,
    layers: Layers,
    labels: Labels,
    budget: int,
    seed: int,
    progress: Progress,
) -> Shattering:
    points = layers.points
    for row, signs in zip(points, labels.tolist(), strict=True):
        if len(set(zip(row, signs, strict=True))) > len(set(row)):
            return Shattering(network, points, False, _TWINS, labels)
    witness = _known_witness(network, points)
    rng = generator(seed, 1)
    if witness:
        weights: Weights | None = witness.weights_for(labels)
    elif layers.cost(budget) <= budget:
        weights = realise.from_batches(network, layers, labels, layers.every(progress))
        if weights is None:
            return Shattering(network, points, False, "Every feature map was tried.", labels)
    else:
        weights = realise.from_slabs(network, layers, labels, rng) or realise.from_batches(
            network, layers, labels, layers.sampled(LONG_SAMPLE, rng, progress)
        )
    if weights is None:
        raise _undecided(layers, budget, "this labelling")
    if (network.evaluate(weights, points) != labels).any():
        raise CertificateError("the weights that were found give a wrong label.")
    reason = "Checked by running it exactly with these weights, each unit's bias last."
    return Shattering(network, points, True if witness else None, reason, labels, weights)


def _known_witness(network: ThresholdNetwork, points: Points) -> Witness | None:
    n, m = len(points), len(points[0])
    for widest in constructions(network, n):
        witness = Witness(network, n, m, widest.construction)
        if m <= widest.m and witness.points == points:
            return witness
    return None


def _undecided(layers: Layers, budget: int, goal: str) -> UndecidedError:
    return UndecidedError(
        f"undecided: {over_budget(layers.cost(budget), budget)}, and no short cut reached {goal}. "
        "Use fewer points or units, or raise the budget."
    )


def separable_labellings(points: PointsLike, *, budget: int = BUDGET) -> NDArray[np.int8]:
    """Every labelling that one threshold unit gives m x d points, one to a row."""
    array = np.array(points, dtype=object)
    if array.ndim != 2:
        raise InputError("points must be m x d: a list of points of the same dimension.")
    layers = Layers(1, 1, as_points(array[None], array.shape[1]))
    # With one unit in each layer, the network's patterns are the hidden unit's.
    patterns = exact_patterns(layers, budget)
    halves = patterns.matrices(patterns.keys())[:, 0]
    return np.concatenate([halves, -halves])
