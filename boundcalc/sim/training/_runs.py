"""The work that one job does: draw samples, train on them, and measure the networks."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from statistics import fmean
from typing import NamedTuple

import numpy as np

from boundcalc.sim.training._environments import Environment
from boundcalc.sim.training._examples import Examples, Floats
from boundcalc.sim.training._network import Network, fit_networks, fit_outputs, mean_loss
from boundcalc.sim.training._study import SCRATCH, Stream, Study, Trial


class SurfaceRun(NamedTuple):
    """One seed of one cell. Errors are means over the n tasks."""

    n: int
    m: int
    seed: int
    true_error: float
    training_error: float
    fitted: bool
    starts: int
    largest_weight: float


class TransferRun(NamedTuple):
    """One seed of one cell; n = m = 0 stands for learning from scratch.

    The tuples have an entry for each value of `new_m`. `unseen` counts the new tasks that were not
    among the n.
    """

    n: int
    m: int
    seed: int
    true_error: float
    fitted: bool
    representation_error: float
    new_tasks: int
    unseen: int
    new_error: tuple[float, ...]
    learnt: tuple[int, ...]
    learnt_unseen: tuple[int, ...]
    new_unfitted: tuple[int, ...]


class Sample(NamedTuple):
    tasks: Sequence[int]
    examples: list[Examples]


def draw(environment: Environment, trial: Trial) -> Sample:
    rng = trial.rng(Stream.SAMPLE)
    tasks = environment.choose(trial.n, rng)
    return Sample(tasks, [environment.examples(task, trial.m, rng) for task in tasks])


def train_shared(
    environment: Environment, study: Study, trials: Sequence[Trial]
) -> list[tuple[Sequence[int], Network]]:
    """Each run's tasks, and the network trained on them."""
    samples = [draw(environment, trial) for trial in trials]
    networks = fit_networks(
        [_as_seen(study, t, sample.examples) for t, sample in zip(trials, samples, strict=True)],
        [trial.rng(Stream.WEIGHTS, 0) for trial in trials],
        study.recipe,
    )
    return [(sample.tasks, network) for sample, network in zip(samples, networks, strict=True)]


def measure_surface(
    environment: Environment, study: Study, trials: Sequence[Trial]
) -> list[SurfaceRun]:
    if study.control == "unshared":
        return _measure_unshared(environment, study, trials)
    runs = []
    trained = train_shared(environment, study, trials)
    for trial, (tasks, network) in zip(trials, trained, strict=True):
        tests = _as_seen(study, trial, [environment.test_set(task) for task in tasks])
        runs.append(_surface_run(trial, [network], mean_loss(network, tests)))
    return runs


def _measure_unshared(
    environment: Environment, study: Study, trials: Sequence[Trial]
) -> list[SurfaceRun]:
    """The same samples as with sharing, but a whole network for each task."""
    samples = [draw(environment, trial) for trial in trials]
    alone = [[examples] for sample in samples for examples in sample.examples]
    rngs = [trial.rng(Stream.WEIGHTS, index) for trial in trials for index in range(trial.n)]
    networks = iter(fit_networks(alone, rngs, study.recipe))
    runs = []
    for trial, sample in zip(trials, samples, strict=True):
        own = [*islice(networks, trial.n)]
        runs.append(_surface_run(trial, own, fmean(_true_errors(environment, own, sample.tasks))))
    return runs


def _surface_run(trial: Trial, networks: Sequence[Network], true_error: float) -> SurfaceRun:
    return SurfaceRun(
        *trial,
        true_error=_short(true_error),
        training_error=_short(fmean(network.training_error for network in networks)),
        fitted=all(network.fitted for network in networks),
        starts=max(network.starts for network in networks),
        largest_weight=math.ceil(100 * max(network.largest_weight for network in networks)) / 100,
    )


def _as_seen(study: Study, trial: Trial, tasks: list[Examples]) -> list[Examples]:
    """Under the control "unrelated", each task sees its inputs through a rotation of its own.

    A task alone is as hard as before, but what one task needs from the inputs helps no other.
    """
    if study.control != "unrelated":
        return tasks
    rng = trial.rng(Stream.ROTATION)
    return [task._replace(inputs=task.inputs @ _rotation(study.d, rng)) for task in tasks]


def _rotation(d: int, rng: np.random.Generator) -> Floats:
    # Fixing the signs of R's diagonal makes Q uniform on the orthogonal matrices.
    q, r = np.linalg.qr(rng.standard_normal((d, d)))
    rotation: Floats = q * np.sign(np.diag(r))
    return rotation


def measure_transfer(
    environment: Environment, study: Study, trials: Sequence[Trial]
) -> list[TransferRun]:
    if trials[0][:2] == SCRATCH:
        return [_transfer_run(environment, study, trial, [], None) for trial in trials]
    trained = train_shared(environment, study, trials)
    return [
        _transfer_run(environment, study, trial, tasks, network)
        for trial, (tasks, network) in zip(trials, trained, strict=True)
    ]


def _transfer_run(
    environment: Environment,
    study: Study,
    trial: Trial,
    chosen: Sequence[int],
    network: Network | None,
) -> TransferRun:
    # New tasks and their examples depend on the seed alone, so that all curves face the same ones.
    common = Trial(*SCRATCH, trial.seed)
    tasks = environment.new_tasks(chosen, common.rng(Stream.NEW_TASKS))
    keys = [(m, task) for m in study.new_m for task in tasks]
    draws = {m: common.rng(Stream.NEW_EXAMPLES, m) for m in study.new_m}
    samples = [environment.examples(task, m, draws[m]) for m, task in keys]
    rngs = [trial.rng(Stream.NEW_WEIGHTS, m, i) for m in study.new_m for i in range(len(tasks))]
    if network is None:
        fits = fit_networks([[sample] for sample in samples], rngs, study.recipe)
        true_error = representation = 0.0
    else:
        fits = fit_outputs([network] * len(samples), samples, rngs, study.recipe)
        true_error = mean_loss(network, [environment.test_set(task) for task in chosen])
        representation = representation_error(environment, network, tasks, trial)

    errors = np.reshape(_true_errors(environment, fits, [t for _, t in keys]), (-1, len(tasks)))
    unfitted = np.reshape([not fit.fitted for fit in fits], errors.shape)
    learnt, unseen = errors < study.goal, np.array([task not in chosen for task in tasks])
    return TransferRun(
        *trial,
        true_error=_short(true_error),
        fitted=network is None or network.fitted,
        representation_error=_short(representation),
        new_tasks=len(tasks),
        unseen=int(unseen.sum()),
        new_error=tuple(map(_short, errors.mean(axis=1))),
        learnt=tuple(learnt.sum(axis=1).tolist()),
        learnt_unseen=tuple((learnt & unseen).sum(axis=1).tolist()),
        new_unfitted=tuple(unfitted.sum(axis=1).tolist()),
    )


def representation_error(
    environment: Environment, network: Network, tasks: Sequence[int], trial: Trial
) -> float:
    """The mean, over tasks, of the true error of the best output unit found: (6) from above."""
    rngs = [trial.rng(Stream.NEW_WEIGHTS, 0, index) for index in range(len(tasks))]
    plenty = [environment.all_examples(task, rng) for task, rng in zip(tasks, rngs, strict=True)]
    # (6) is an infimum over all output weights, so nothing holds them back.
    fits = fit_outputs([network] * len(tasks), plenty, rngs, replace(network.recipe, decay=0))
    return fmean(_true_errors(environment, fits, tasks))


def _true_errors(
    environment: Environment, networks: Sequence[Network], tasks: Sequence[int]
) -> list[float]:
    return [
        mean_loss(network, [environment.test_set(task)])
        for network, task in zip(networks, tasks, strict=True)
    ]


def _short(value: float) -> float:
    """Single precision carries no more digits than these."""
    return float(f"{value:.6g}")
