"""The shared model and its three baselines, trained and scored on one division of the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from boundcalc.sim.training._data import Data, Indices
from boundcalc.sim.training._examples import Examples, Floats
from boundcalc.sim.training._network import fit_networks, loss_of, task_losses
from boundcalc.sim.training._recipe import Recipe
from boundcalc.sim.training._study import Stream, Trial

SHARED = "shared"
MODELS = (SHARED, "separate", "pooled", "constant")
_VALIDATING_SHARE = 0.25


class Split(NamedTuple):
    """One division's results. `errors` has a row a model, and NaN where a task held nothing out."""

    m: int
    seed: int
    errors: Floats
    decays: dict[str, float]
    test_share: float


@dataclass(frozen=True)
class Contest:
    data: Data
    held_out: float
    recipe: Recipe
    decays: tuple[float, ...]

    def __call__(self, job: tuple[int, int]) -> Split:
        m, seed = job
        # Every m and every model faces the same division.
        rng, tasks = Trial(0, 0, seed).rng(Stream.SAMPLE), [*self.data.tasks.values()]
        training, testing = self.data.divide(tasks, self.held_out, rng)
        training = [rows[:m] for rows in training]
        inner = self.data.divide(training, _VALIDATING_SHARE, rng)
        decays, errors = {}, []
        for place, model in enumerate(MODELS[:-1]):
            rng = Trial(0, m, seed).rng(Stream.WEIGHTS, place)
            decays[model] = self._best_decay(model, *inner, rng)
            errors += self._errors(model, training, testing, [decays[model]], self.recipe, rng)
        errors.append([*map(_constant_error, *self.data.scaled(training, testing))])
        shares = [len(test) / len(rows) for test, rows in zip(testing, tasks, strict=True)]
        return Split(m, seed, np.array(errors), decays, float(np.mean([*filter(None, shares)])))

    def _best_decay(
        self, model: str, training: list[Indices], validating: list[Indices], rng: Generator
    ) -> float:
        """Chosen on a part of the training rows. A baseline left to overfit would be no test."""
        if len(self.decays) == 1 or not any(map(len, validating)):
            return self.decays[len(self.decays) // 2]
        quick = replace(self.recipe, starts=1)
        errors = self._errors(model, training, validating, self.decays, quick, rng)
        return self.decays[int(np.nanmean(errors, axis=1).argmin())]

    def _errors(
        self,
        model: str,
        training: list[Indices],
        testing: list[Indices],
        decays: Sequence[float],
        recipe: Recipe,
        rng: Generator,
    ) -> list[list[float]]:
        """Each task's error, for each decay."""
        tasks, tests = self.data.scaled(training, testing)
        samples = [[task] for task in tasks] if model == "separate" else [tasks]
        samples = [[_pooled(tasks)]] if model == "pooled" else samples
        count, each = len(samples), np.repeat(decays, len(samples))
        networks = fit_networks(samples * len(decays), rng.spawn(len(each)), recipe, each)
        if model == SHARED:
            return [task_losses(network, tests) for network in networks]
        return [
            [task_losses(networks[start + i % count], [test])[0] for i, test in enumerate(tests)]
            for start in range(0, len(networks), count)
        ]


def _pooled(tasks: Sequence[Examples]) -> Examples:
    """All rows as one task, in which the tasks weigh the same, as they do in the score."""
    parts = [(task.inputs, task.targets, task.shares() / len(tasks)) for task in tasks]
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def _constant_error(training: Examples, test: Examples) -> float:
    """The task's mean target, or its commonest class."""
    return loss_of(np.atleast_2d(training.targets.mean(axis=0)), test)
