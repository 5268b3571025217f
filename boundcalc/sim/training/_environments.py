"""Where tasks come from: the interface, the paper's environment, and a random teacher."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from itertools import combinations
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from boundcalc._values import whole
from boundcalc.sim.training._examples import Examples, Floats
from boundcalc.sim.training._network import through
from boundcalc.sim.training._recipe import MAX_SEED, MAX_UNITS

_BITS = 10
_MOST_ONES = 4
_SYMMETRIC_TASKS = range(1, 2**_MOST_ONES - 1)
_TEACHER_POINTS = 1000
JUDGING_TASKS = 14


class Environment(ABC):
    """A source of related tasks, each known by a whole number.

    A subclass takes all its randomness from the `rng` that it is handed, and its targets lie in
    [0, 1].
    """

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """JSON values that tell this environment from any other, with a "name" among them."""

    @abstractmethod
    def choose(self, n: int, rng: Generator) -> Sequence[int]:
        """Draw n tasks."""

    @abstractmethod
    def examples(self, task: int, m: int, rng: Generator) -> Examples:
        """Draw m training examples of a task."""

    @abstractmethod
    def test_set(self, task: int) -> Examples:
        """The examples on which a task's true error is measured."""

    def new_tasks(self, chosen: Sequence[int], rng: Generator) -> Sequence[int]:
        """The tasks by which to judge features that were learnt on `chosen`."""
        return self.choose(JUDGING_TASKS, rng)

    def all_examples(self, task: int, rng: Generator) -> Examples:
        """Enough training examples to find the best output unit for given features."""
        return self.examples(task, _TEACHER_POINTS, rng)

    def grid(self, spare_tasks: int = 0) -> tuple[Sequence[int], Sequence[int]]:
        """The values of n and of m to try by default, leaving `spare_tasks` undrawn."""
        return range(1, 22, 4), range(1, 172, 10)


@dataclass(frozen=True)
class SymmetricBoolean(Environment):
    """The 14 non-constant functions of the count of ones, on ten bits with one to four ones.

    Task t has the value of bit c - 1 of t on inputs with c ones. Inputs are centred: each bit less
    0.25. The test set is all 385 inputs with their probabilities, so the true error is exact.
    """

    def describe(self) -> dict[str, Any]:
        return {"name": "symmetric Boolean functions", "error": "exact"}

    def choose(self, n: int, rng: Generator) -> list[int]:
        return [int(task) for task in rng.choice(_SYMMETRIC_TASKS, n)]

    def examples(self, task: int, m: int, rng: Generator) -> Examples:
        inputs, targets, probabilities = self.test_set(task)
        rows = rng.choice(len(inputs), m, p=probabilities)
        return Examples(inputs[rows], targets[rows])

    def test_set(self, task: int) -> Examples:
        task = whole(task, "task", _SYMMETRIC_TASKS[0], _SYMMETRIC_TASKS[-1])
        inputs, ones, probabilities = symmetric_inputs()
        return Examples(inputs, (task >> (ones - 1) & 1).astype(np.float64), probabilities)

    def new_tasks(self, chosen: Sequence[int], rng: Generator) -> Sequence[int]:
        return _SYMMETRIC_TASKS

    def all_examples(self, task: int, rng: Generator) -> Examples:
        return self.test_set(task)


@cache
def symmetric_inputs() -> tuple[Floats, NDArray[np.intp], Floats]:
    """The centred inputs, their counts of ones, and their probabilities."""
    places = [c for ones in range(1, _MOST_ONES + 1) for c in combinations(range(_BITS), ones)]
    bits = np.array([[bit in chosen for bit in range(_BITS)] for chosen in places])
    ones = bits.sum(axis=1)
    # The count is drawn first, and then the positions.
    probabilities = 1 / (_MOST_ONES * np.bincount(ones)[ones])
    arrays = bits - 0.25, ones, probabilities
    for array in arrays:
        array.flags.writeable = False
    return arrays


@dataclass(frozen=True, kw_only=True)
class Teacher(Environment):
    """A fixed random d-l-k feature network; a task is a random output unit on its features.

    Inputs are uniform on [-1, 1]^d. The true error is estimated on 1,000 held-out inputs.
    """

    d: int = 10
    l: int = 4
    k: int = 2
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("d", "l", "k"):
            object.__setattr__(self, name, whole(getattr(self, name), name, 1, MAX_UNITS))
        object.__setattr__(self, "seed", whole(self.seed, "seed", 0, MAX_SEED))

    def describe(self) -> dict[str, Any]:
        name = f"teacher network {self.d}-{self.l}-{self.k}"
        return {"name": name, "error": "held-out", **asdict(self)}

    def choose(self, n: int, rng: Generator) -> list[int]:
        return [int(task) for task in rng.integers(MAX_SEED, size=n)]

    def examples(self, task: int, m: int, rng: Generator) -> Examples:
        inputs = rng.uniform(-1, 1, (m, self.d))
        return Examples(inputs, self._label(task, through(self._world[0], inputs)))

    def test_set(self, task: int) -> Examples:
        _, inputs, features = self._world
        return Examples(inputs, self._label(task, features))

    @cached_property
    def _world(self) -> tuple[list[Floats], Floats, Floats]:
        """The shared layers, the held-out inputs, and their features."""
        rng = np.random.default_rng([self.seed, 0])
        inputs = rng.uniform(-1, 1, (_TEACHER_POINTS, self.d))
        hidden = _random_layer(self.l, inputs, rng)
        layers = [hidden, _random_layer(self.k, through([hidden], inputs), rng)]
        return layers, inputs, through(layers, inputs)

    def _label(self, task: int, features: Floats) -> Floats:
        rng = np.random.default_rng([self.seed, 1, task])
        return (1 + through([_random_layer(1, self._world[2], rng)], features)[:, 0]) / 2


def _random_layer(units: int, inputs: Floats, rng: Generator) -> Floats:
    """Units whose sums have mean 0 and deviation 1.5 on `inputs`: not linear, and not constant."""
    weights = rng.standard_normal((units, inputs.shape[1]))
    weights *= 1.5 / (inputs @ weights.T).std(axis=0)[:, None]
    return np.column_stack([weights, -weights @ inputs.mean(axis=0)])
