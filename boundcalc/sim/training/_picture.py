"""Learnt features of the 385 symmetric inputs, by count of ones: the 1996 paper's figure 3."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boundcalc._processes import one_blas_thread
from boundcalc._report.panels import Panel, Series
from boundcalc.sim.training._environments import SymmetricBoolean, symmetric_inputs
from boundcalc.sim.training._runs import TransferRun, train_shared
from boundcalc.sim.training._study import Study, Trial

PICTURED_CELLS = ((1, 131), (5, 31), (13, 31))


class Picture(NamedTuple):
    """One run's features on their two principal axes, a point for each input."""

    n: int
    m: int
    seed: int
    across: tuple[float, ...]
    up: tuple[float, ...]
    ones: tuple[int, ...]

    def panel(self, reached: int, seeds: int) -> Panel:
        points = np.column_stack([self.across, self.up])
        drawn = [
            Series(f"count {count}", "hollow", points[np.equal(self.ones, count)].tolist())
            for count in sorted({*self.ones})
        ]
        title = f"Features at ({self.n}, {self.m}); {reached} of {seeds} seeds reached the goal"
        return Panel(title, "first principal axis", "second principal axis", drawn)


def picture(study: Study, runs: Sequence[TransferRun]) -> Picture:
    """The first of a cell's runs to reach the goal, as the paper shows; else the nearest to it."""
    run = min(runs, key=lambda run: max(run.true_error, study.goal))
    trial = Trial(run.n, run.m, run.seed)
    # Training again gives the same network, and spares storing every run's weights.
    with one_blas_thread():
        ((_, network),) = train_shared(SymmetricBoolean(), study, [trial])
    inputs, ones, _ = symmetric_inputs()
    features = network.features(inputs)
    features -= features.mean(axis=0)
    axes = np.linalg.svd(features, full_matrices=False).Vh[:2]
    points = np.zeros((2, len(inputs)))
    points[: len(axes)] = axes @ features.T
    # An axis has no sign of its own; the inputs with a single one go to the lower left.
    points *= np.where(points[:, ones == 1].mean(axis=1) > 0, -1, 1)[:, None]
    across, up = points.round(4).tolist()
    return Picture(*trial, tuple(across), tuple(up), tuple(ones.tolist()))
