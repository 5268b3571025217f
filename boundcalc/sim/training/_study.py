"""What an experiment is asked to do: its settings, its runs, and each run's random numbers."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, fields
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from boundcalc._values import positive, several, whole
from boundcalc._words import clipped, did_you_mean, listed
from boundcalc.errors import InputError, LimitError, UnknownNameError
from boundcalc.sim.training._environments import JUDGING_TASKS, Environment
from boundcalc.sim.training._examples import read_task
from boundcalc.sim.training._network import BATCH_NUMBERS, run_size
from boundcalc.sim.training._recipe import MAX_EXAMPLES, MAX_SEED, MAX_TASKS, Recipe, as_recipe

CONTROLS = ("unrelated", "unshared")
# The cell that stands for learning a new task without features.
SCRATCH = (0, 0)
MAX_SEEDS = 1000
# Keeps a stored file well under the size that can be read back.
MAX_RUNS = 200_000
MAX_GRID_VALUES = 200

# Enough to spread NumPy's cost per call, and few enough to finish in about a second.
_RUNS_PER_JOB = 60


class Stream(IntEnum):
    """Separate random numbers for each purpose, so that a control changes one thing only."""

    SAMPLE = 0
    WEIGHTS = 1
    ROTATION = 2
    NEW_TASKS = 3
    NEW_EXAMPLES = 4
    NEW_WEIGHTS = 5


class Trial(NamedTuple):
    """One run: a cell (n, m) of the grid, and a seed. These alone fix its random numbers."""

    n: int
    m: int
    seed: int

    def rng(self, stream: Stream, *part: int) -> Generator:
        key = (self.n, self.m, stream, *part)
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key))


@dataclass(frozen=True, kw_only=True)
class Study:
    """The settings of an experiment, as stored with its results."""

    environment: dict[str, Any]
    d: int
    recipe: Recipe
    n: tuple[int, ...]
    m: tuple[int, ...]
    seeds: int
    seed: int
    goal: float
    control: str | None = None
    new_m: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.environment.get("name"), str):
            raise InputError('an environment\'s describe() must give it a "name".')
        if self.control is not None and self.control not in CONTROLS:
            name = clipped(str(self.control))
            hint = did_you_mean(name, CONTROLS) or f" Use {listed(CONTROLS, 'or')}."
            raise UnknownNameError(f"there is no control '{name}'.{hint}")
        checked = {
            "d": whole(self.d, "d", 1, MAX_EXAMPLES),
            "n": axis("n", self.n, MAX_TASKS),
            "m": axis("m", self.m, MAX_EXAMPLES),
            "seeds": whole(self.seeds, "seeds", 1, MAX_SEEDS),
            "seed": whole(self.seed, "seed", 0, MAX_SEED),
            "goal": float(positive(self.goal, "goal", 1)),
            "new_m": axis("new_m", self.new_m, MAX_EXAMPLES) if self.new_m else (),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        most = MAX_RUNS // (1 + len(self.new_m))
        if (runs := len(self.n) * len(self.m) * self.seeds) > most:
            raise LimitError(
                f"{runs:,} runs are past the limit of {most:,}. Use fewer seeds or a coarser grid."
            )
        self.size(self.n[-1], self.m[-1])
        self.size(JUDGING_TASKS * len(self.new_m), max(self.new_m, default=0))

    @classmethod
    def of(cls, environment: Environment, recipe: Recipe | None, **settings: Any) -> "Study":
        """Draws once at the largest sizes, so that a grid too large fails before any training."""
        recipe = as_recipe(recipe, Recipe())
        try:
            description = json.loads(json.dumps(environment.describe(), allow_nan=False))
        except (TypeError, ValueError):
            raise InputError("an environment's describe() must hold JSON values only.") from None
        rng = np.random.default_rng(0)
        d = read_task(environment.test_set(environment.choose(1, rng)[0])).inputs.shape[1]
        study = cls(environment=description, d=d, recipe=recipe, **settings)
        tasks = environment.choose(study.n[-1], rng)
        read_task(environment.examples(tasks[0], max(study.m + study.new_m), rng))
        if study.new_m:
            environment.new_tasks(tasks, rng)
        return study

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Study":
        recipe = Recipe(**{field.name: data[field.name] for field in fields(Recipe)})
        names = [field.name for field in fields(cls) if field.name != "recipe"]
        return cls(recipe=recipe, **{name: data[name] for name in names})

    def to_json(self) -> dict[str, Any]:
        """One flat object, with the recipe's settings among the others."""
        data = asdict(self)
        data |= data.pop("recipe")
        return {name: [*it] if isinstance(it, tuple) else it for name, it in data.items()}

    def trials(self) -> list[Trial]:
        cells = [SCRATCH] * bool(self.new_m) + [(n, m) for n in self.n for m in self.m]
        return [Trial(n, m, self.seed + i) for n, m in cells for i in range(self.seeds)]

    def size(self, n: int, m: int) -> int:
        return run_size(self.d, (self.recipe.l, self.recipe.k), n, n * m, self.recipe)

    def jobs(self, trials: Iterable[Trial]) -> Iterator[list[Trial]]:
        """Runs with one n, in groups of bounded size."""
        job: list[Trial] = []
        load = 0.0
        for trial in trials:
            if job and (load > 1 - 1e-9 or trial.n != job[-1].n):
                yield job
                job, load = [], 0.0
            job.append(trial)
            # Unshared networks and new tasks are many small fits, a few to the cost of one run.
            fits = trial.n / 4 if self.control == "unshared" else len(self.new_m)
            load += max(max(fits, 1) / _RUNS_PER_JOB, self.size(trial.n, trial.m) / BATCH_NUMBERS)
        if job:
            yield job

    def summary(self) -> str:
        shape = self.d, self.recipe.l, self.recipe.k
        return summary_of(self.environment, shape, self.seeds, self.control)

    @property
    def notes(self) -> list[str]:
        return [clipped(str(note), 300) for note in self.environment.get("notes", ())]


def summary_of(
    about: dict[str, Any], shape: tuple[int, int, int], seeds: int, control: str | None = None
) -> str:
    """One line on the environment, the network and the seeds."""
    parts = [clipped(about["name"])]
    if "target" in about:
        parts.append(f"target {about['target']}")
    if "classes" in about:
        parts.append(f"0-1 error on {about['classes']} classes")
    if about.get("target_range", [0, 1]) != [0, 1]:
        parts.append("targets {:g} to {:g} scaled to [0, 1]".format(*about["target_range"]))
    if control:
        parts.append(f"control: {control}")
    parts.append("network {}-{}-{}".format(*shape))
    if "error" in about:
        parts.append(f"{about['error']} true error")
    if "group" in about:
        parts.append(f"each {about['group']} held out whole")
    return f"Sampled over {seeds} seed{'s' * (seeds > 1)}: {', '.join(parts)}."


def axis(name: str, values: int | Iterable[int], most: int) -> tuple[int, ...]:
    """One side of a grid: distinct whole numbers from 1, in rising order."""
    given = several(values, name, MAX_GRID_VALUES)
    return tuple(sorted({whole(value, name, most=most) for value in given}))


def as_environment(environment: object, default: Environment) -> Environment:
    if not isinstance(environment, Environment | None):
        raise InputError(
            "environment must be SymmetricBoolean(), Teacher(), OwnTasks(tasks), "
            "OwnTasks.from_csv(path), or an instance of your own subclass of Environment."
        )
    return default if environment is None else environment
