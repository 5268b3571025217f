"""A user's own tasks as an environment, with held-out error."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from boundcalc._values import positive, whole
from boundcalc._words import clipped
from boundcalc.errors import InputError, RangeError
from boundcalc.sim.training._data import Data, Name, Pairs
from boundcalc.sim.training._environments import JUDGING_TASKS, Environment
from boundcalc.sim.training._examples import Examples
from boundcalc.sim.training._recipe import MAX_EXAMPLES, MAX_SEED

_MOST_TASKS_BY_DEFAULT = 21
_MOST_EXAMPLES_BY_DEFAULT = 500


class OwnTasks(Environment):
    """Tasks given as pairs (inputs, targets), in a list or by name.

    A share `held_out` of each task's rows, picked by `seed`, measures the true error and is never
    trained on. Each input column is scaled to mean 0 and variance 1/4 on the training rows.
    Tasks and examples are drawn without replacement; a task with fewer than m gives all it has.

    `loss` is "zero-one" for class labels, or "squared". By default text, and 3 to 20 whole numbers
    that repeat, are class labels. Other targets outside [0, 1] are mapped onto it by one linear
    map, and errors are in those units.
    """

    def __init__(
        self, tasks: Pairs | Data, *, held_out: float = 0.25, seed: int = 0, loss: str | None = None
    ) -> None:
        held_out = float(positive(held_out, "held_out", 1))
        rng = np.random.default_rng(whole(seed, "seed", 0, MAX_SEED))
        data = tasks if isinstance(tasks, Data) else Data.of_pairs(tasks)
        training, testing = data.divide([*data.tasks.values()], held_out, rng)
        for name, rows in zip(data.tasks, testing, strict=True):
            if not len(rows):
                lack = "one row" if data.groups is None else "too few groups"
                raise InputError(
                    f"task {clipped(name, 40)}: it has {lack}, and needs one to train on and one "
                    "to hold out."
                )
        data = data.scored_by(loss, least_classes=3)
        self._training, self._testing = data.scaled(training, testing)
        self._most_rows = max(map(len, training))
        digest = hashlib.sha256()
        for rows in training + testing:
            digest.update(repr(data.inputs[rows].shape).encode())
            table = np.column_stack([data.inputs[rows], data.targets[rows]])
            digest.update(table.astype("<f8").tobytes())
        self._description: dict[str, Any] = data.describe(held_out)
        self._description["data"] = digest.hexdigest()[:16]
        if (fewest := min(map(len, training))) < self._most_rows:
            self._description["notes"].append(
                f"Tasks have {fewest:,} to {self._most_rows:,} training rows. One with fewer than "
                "m gives all it has."
            )

    @classmethod
    def from_csv(
        cls,
        path: object,
        *,
        task: Name = None,
        target: Name = None,
        group: Name = None,
        inputs: str | Iterable[str | int] | None = None,
        held_out: float = 0.25,
        seed: int = 0,
        loss: str | None = None,
    ) -> "OwnTasks":
        """Read a file or a data frame of one example a row: a task, inputs and a target.

        A column is named by its title or its position from 1; the target's position leaves out the
        task column. By default the target is the column titled y, target, label or output, else
        the last, and all others are inputs. Rows of one `group` are held out together.
        """
        data, loss = Data.of_table(path, task, target, group, inputs, loss, for_grid=True)
        return cls(data, held_out=held_out, seed=seed, loss=loss)

    def describe(self) -> dict[str, Any]:
        return dict(self._description)

    def choose(self, n: int, rng: Generator) -> list[int]:
        if n > len(self._training):
            raise RangeError(f"n must be at most {len(self._training)}, the tasks given; got {n}.")
        return [int(task) for task in rng.choice(len(self._training), n, replace=False)]

    def examples(self, task: int, m: int, rng: Generator) -> Examples:
        if m > self._most_rows:
            raise RangeError(
                f"m must be at most {self._most_rows}, the rows of the largest task that are not "
                f"held out; got {m}."
            )
        inputs, targets, _ = self._training[task]
        rows = rng.choice(len(targets), min(m, len(targets)), replace=False)
        return Examples(inputs[rows], targets[rows])

    def test_set(self, task: int) -> Examples:
        return self._testing[task]

    def new_tasks(self, chosen: Sequence[int], rng: Generator) -> list[int]:
        others = sorted({*range(len(self._training))} - {*chosen})
        if not others:
            raise RangeError(
                f"n must be less than {len(self._training)}, the tasks given, to leave a new task."
            )
        return [int(task) for task in rng.permutation(others)[:JUDGING_TASKS]]

    def all_examples(self, task: int, rng: Generator) -> Examples:
        inputs, targets, _ = self._training[task]
        return Examples(inputs[:MAX_EXAMPLES], targets[:MAX_EXAMPLES])

    def grid(self, spare_tasks: int = 0) -> tuple[list[int], list[int]]:
        return (
            _spaced(min(max(len(self._training) - spare_tasks, 1), _MOST_TASKS_BY_DEFAULT), 6),
            _spaced(min(self._most_rows, _MOST_EXAMPLES_BY_DEFAULT), 18),
        )


def _spaced(most: int, count: int) -> list[int]:
    return sorted({round(value) for value in np.linspace(1, most, count).tolist()})
