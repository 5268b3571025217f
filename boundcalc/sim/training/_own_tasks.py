"""A user's own tasks, from arrays or a CSV file, with held-out error."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from boundcalc._files import PathLike
from boundcalc._values import positive, whole
from boundcalc._words import clipped, listed
from boundcalc.errors import InputError, RangeError
from boundcalc.sim._task_table import TaskTable, read_tasks
from boundcalc.sim.training._environments import JUDGING_TASKS, Environment
from boundcalc.sim.training._examples import Examples, common_dimension, read_pair
from boundcalc.sim.training._recipe import MAX_EXAMPLES, MAX_SEED

_Pair = tuple[ArrayLike, ArrayLike]

_TARGET_TITLES = ("y", "target", "label", "output")
_MOST_TASKS_BY_DEFAULT = 21
_MOST_EXAMPLES_BY_DEFAULT = 500


class OwnTasks(Environment):
    """Tasks given as pairs (inputs, targets), in a list or by name.

    A share `held_out` of each task's rows, picked by `seed`, measures the true error and is never
    trained on. Each input column is scaled to mean 0 and variance 1/4 on the training rows. Targets
    outside [0, 1] are mapped onto it by one linear map, and errors are in those units.
    Tasks and examples are drawn without replacement.
    """

    def __init__(
        self,
        tasks: Iterable[_Pair] | Mapping[str, _Pair],
        *,
        held_out: float = 0.25,
        seed: int = 0,
    ) -> None:
        held_out = float(positive(held_out, "held_out", 1))
        rng = np.random.default_rng(whole(seed, "seed", 0, MAX_SEED))
        named = tasks.items() if isinstance(tasks, Mapping) else enumerate(tasks, 1)
        self._names, training, testing = [], [], []
        for name, pair in named:
            self._names.append(clipped(str(name), 40))
            try:
                rest, test = _split(read_pair(pair), held_out, rng)
            except InputError as error:
                raise type(error)(f"task {self._names[-1]}: {error}") from None
            training.append(rest)
            testing.append(test)
        common_dimension(training)

        inputs = np.concatenate([part.inputs for part in training])
        centre = inputs.mean(axis=0)
        width = np.where(np.ptp(inputs, axis=0) > 0, 2 * inputs.std(axis=0), np.inf)
        targets = np.concatenate([part.targets for part in training + testing])
        low, high = float(targets.min()), float(targets.max())
        if low == high:
            raise RangeError(f"every target is {low:g}, so there is nothing to learn.")
        if low >= 0 and high <= 1:
            low, high = 0.0, 1.0

        def scaled(part: Examples) -> Examples:
            return Examples((part.inputs - centre) / width, (part.targets - low) / (high - low))

        self._training, self._testing = [*map(scaled, training)], [*map(scaled, testing)]
        digest = hashlib.sha256()
        for part in training + testing:
            digest.update(repr(part.inputs.shape).encode())
            digest.update(np.column_stack(part[:2]).astype("<f8").tobytes())
        self._description = {
            "name": f"{len(training)} given task{'s' * (len(training) > 1)}",
            "error": "held-out",
            "held_out": held_out,
            "target_range": [low, high],
            "data": digest.hexdigest()[:16],
        }

    @classmethod
    def from_csv(
        cls,
        path: PathLike,
        *,
        task: str | int | None = None,
        target: str | int | None = None,
        held_out: float = 0.25,
        seed: int = 0,
    ) -> "OwnTasks":
        """Read one example a row: a task column, a target column, and input columns.

        `task` is a title or a position from 1. `target` is a title, or a position among the
        columns of numbers; by default it is the one titled y, target, label or output, else the
        last.
        """
        read = read_tasks(path, task, _TARGET_TITLES if target is None else [str(target)])
        table, column = read.table, _target_column(read, target)
        if not (others := [i for i in read.columns if i != column]):
            raise table.error("it needs at least one input column and a target column.")
        inputs, targets = np.column_stack([*map(table.floats, others)]), table.floats(column)
        tasks = {name: (inputs[rows], targets[rows]) for name, rows in read.tasks.items()}
        environment = cls(tasks, held_out=held_out, seed=seed)
        environment._description["target"] = clipped(table.titles[column], 40)
        return environment

    def describe(self) -> dict[str, Any]:
        return dict(self._description)

    def choose(self, n: int, rng: Generator) -> list[int]:
        if n > len(self._names):
            raise RangeError(f"n must be at most {len(self._names)}, the tasks given; got {n}.")
        return [int(task) for task in rng.choice(len(self._names), n, replace=False)]

    def examples(self, task: int, m: int, rng: Generator) -> Examples:
        inputs, targets, _ = self._training[task]
        self._refuse_shortage(m)
        rows = rng.choice(len(targets), m, replace=False)
        return Examples(inputs[rows], targets[rows])

    def test_set(self, task: int) -> Examples:
        return self._testing[task]

    def new_tasks(self, chosen: Sequence[int], rng: Generator) -> list[int]:
        others = sorted({*range(len(self._names))} - {*chosen})
        if not others:
            raise RangeError(
                f"n must be less than {len(self._names)}, the tasks given, to leave a new task."
            )
        return [int(task) for task in rng.permutation(others)[:JUDGING_TASKS]]

    def all_examples(self, task: int, rng: Generator) -> Examples:
        inputs, targets, _ = self._training[task]
        return Examples(inputs[:MAX_EXAMPLES], targets[:MAX_EXAMPLES])

    def grid(self, spare_tasks: int = 0) -> tuple[list[int], list[int]]:
        rows = min(len(part.targets) for part in self._training)
        return (
            _spaced(min(max(len(self._names) - spare_tasks, 1), _MOST_TASKS_BY_DEFAULT), 6),
            _spaced(min(rows, _MOST_EXAMPLES_BY_DEFAULT), 18),
        )

    def _refuse_shortage(self, m: int) -> None:
        """Judged by the smallest task, so that a refusal does not hang on the tasks drawn."""
        sizes = [len(part.targets) for part in self._training]
        if m > min(sizes):
            raise RangeError(
                f"m must be at most {min(sizes)}, the rows of task "
                f"{self._names[sizes.index(min(sizes))]} that are not held out; got {m}."
            )


def _split(task: Examples, held_out: float, rng: Generator) -> tuple[Examples, Examples]:
    rows = len(task.targets)
    if task.probabilities is not None:
        raise InputError("give a pair (inputs, targets), without probabilities.")
    if rows < 2:
        raise InputError("it has one row, and needs one to train on and one to hold out.")
    cut = min(max(round(held_out * rows), 1), rows - 1)
    test, rest = (
        Examples(task.inputs[part], task.targets[part])
        for part in np.split(rng.permutation(rows), [cut])
    )
    return rest, test


def _spaced(most: int, count: int) -> list[int]:
    return sorted({round(value) for value in np.linspace(1, most, count).tolist()})


def _target_column(read: TaskTable, wanted: str | int | None) -> int:
    table = read.table
    if wanted is not None:
        return table.find(wanted, read.columns)
    titled = [i for i in table.titled(_TARGET_TITLES) if i in read.columns]
    if len(titled) > 1:
        names = clipped(listed([table.titles[i] for i in titled], "or"))
        raise table.error(f"the target may be {names}. Name the target column.")
    return titled[0] if titled else read.columns[-1]
