"""A trained network, and how networks are trained in batches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from boundcalc._values import whole
from boundcalc.errors import InputError, LimitError
from boundcalc.sim.training._examples import (
    Examples,
    Floats,
    Packed,
    TaskData,
    common_dimension,
    finite_array,
    pack,
    read_task,
)
from boundcalc.sim.training._lbfgs import minimise
from boundcalc.sim.training._loss import BatchLoss, layer_shapes, split
from boundcalc.sim.training._recipe import MAX_SEED, Recipe

# Numbers held for one batch, and for one run: 16 MB and 800 MB in single precision.
BATCH_NUMBERS = 4_000_000
_MAX_RUN_NUMBERS = 200_000_000


@dataclass(frozen=True, eq=False)
class Network:
    """Shared features with one output unit for each task.

    Attributes:
        layers: The tanh weights of the hidden, feature and output units: a row a unit, bias last.
        training_error: Mean squared loss on the training examples, without the decay term.
        starts: How many starts the training took.
        recipe: The settings that it was trained with.
    """

    layers: tuple[Floats, ...] = field(repr=False)
    training_error: float
    starts: int
    recipe: Recipe = field(repr=False)

    @property
    def fitted(self) -> bool:
        """Whether the training error came below the recipe's `fit_error`."""
        return self.training_error < self.recipe.fit_error

    @property
    def largest_weight(self) -> float:
        """The bound B on the weights of the same network, written with logistic units."""
        return max(float(np.abs(layer).max()) for layer in self.logistic_layers())

    def logistic_layers(self) -> tuple[Floats, ...]:
        """The weights that give the same outputs with 1/(1 + exp(-t)) units, as in (36)-(39)."""
        # tanh(t) = 2 logistic(2t) - 1
        first, *later = (2 * layer.astype(np.float64) for layer in self.layers)
        for layer in later:
            layer[:, -1] -= layer[:, :-1].sum(axis=1)
            layer[:, :-1] *= 2
        return (first, *later)

    def features(self, inputs: ArrayLike) -> Floats:
        """The k features of each row of inputs, in [0, 1]."""
        return (1 + through(self.layers[:-1], self._read(inputs))) / 2

    def predict(self, inputs: ArrayLike) -> Floats:
        """Every task's output for each row of inputs, in [0, 1]."""
        return (1 + through(self.layers, self._read(inputs))) / 2

    def error(self, tasks: Iterable[TaskData]) -> float:
        """Mean squared loss on one set of examples for each task, in the order of training."""
        sets = [read_task(task) for task in tasks]
        if sum(task.targets[0].size for task in sets) != len(self.layers[-1]):
            raise InputError(
                f"give one set of examples for each of the {len(self.layers[-1])} tasks; "
                f"got {len(sets)}."
            )
        common_dimension(sets)
        self._read(sets[0].inputs)
        return mean_loss(self, sets)

    def fit_task(self, inputs: ArrayLike, targets: ArrayLike, *, seed: int = 0) -> "Network":
        """A network for one new task: these features, frozen, under a new output unit."""
        task = read_task((self._read(inputs), targets))
        rng = np.random.default_rng(whole(seed, "seed", 0, MAX_SEED))
        return fit_outputs([self], [task], [rng], self.recipe)[0]

    def _read(self, inputs: ArrayLike) -> Floats:
        rows, d = finite_array("inputs", inputs), self.layers[0].shape[1] - 1
        rows = rows[:, None] if rows.ndim == 1 and d == 1 else rows
        if rows.ndim != 2 or rows.shape[1] != d:
            raise InputError(f"inputs must be rows of {d} numbers; got shape {rows.shape}.")
        return rows


def through(layers: Sequence[Floats], inputs: Floats) -> Floats:
    """What tanh layers make of rows of inputs."""
    for layer in layers:
        inputs = np.tanh(inputs @ layer[:, :-1].T + layer[:, -1])
    return inputs


def mean_loss(network: Network, tasks: Sequence[Examples]) -> float:
    return float(np.mean(task_losses(network, tasks)))


def task_losses(network: Network, tasks: Sequence[Examples]) -> list[float]:
    *shared, heads = network.layers
    return [
        loss_of((1 + through([*shared, head], task.inputs)) / 2, task)
        for head, task in zip(np.split(heads, len(tasks)), tasks, strict=True)
    ]


def loss_of(outputs: Floats, task: Examples) -> float:
    """The mean squared loss, or the 0-1 error for classes. NaN without examples."""
    if not len(task.targets):
        return np.nan
    if task.targets.ndim == 1:
        return float((task.shares() * (outputs[:, 0] - task.targets) ** 2).sum())
    return float(task.shares() @ (outputs.argmax(axis=1) != task.targets.argmax(axis=1)))


def train(tasks: Iterable[TaskData], recipe: Recipe | None = None, *, seed: int = 0) -> Network:
    """Train one network on several tasks, each a pair (inputs, targets in [0, 1])."""
    return train_many([tasks], recipe, seed=seed)[0]


def train_many(
    samples: Iterable[Iterable[TaskData]], recipe: Recipe | None = None, *, seed: int = 0
) -> list[Network]:
    """Train a network on each sample, in batches. The i-th is `train(sample, seed=seed + i)`."""
    seed = whole(seed, "seed", 0, MAX_SEED)
    read = [[read_task(task) for task in tasks] for tasks in samples]
    for tasks in read:
        common_dimension(tasks)
    rngs = [np.random.default_rng(seed + index) for index in range(len(read))]
    return fit_networks(read, rngs, recipe or Recipe())


def fit_networks(
    samples: Sequence[Sequence[Examples]],
    rngs: Sequence[Generator],
    recipe: Recipe,
    decays: Floats | None = None,
) -> list[Network]:
    """`decays` has one for each sample, in place of the recipe's."""
    return _fit([pack(tasks) for tasks in samples], rngs, (recipe.l, recipe.k), recipe, decays)


def fit_outputs(
    networks: Sequence[Network],
    tasks: Sequence[Examples],
    rngs: Sequence[Generator],
    recipe: Recipe,
) -> list[Network]:
    """Fit each task on the frozen features of its network."""
    samples = [
        pack([task._replace(inputs=through(network.layers[:-1], task.inputs))])
        for network, task in zip(networks, tasks, strict=True)
    ]
    return [
        replace(head, layers=(*network.layers[:-1], *head.layers))
        for network, head in zip(networks, _fit(samples, rngs, (), recipe), strict=True)
    ]


def run_size(d: int, shared: Sequence[int], tasks: int, examples: int, recipe: Recipe) -> int:
    """About how many numbers one run holds. A run past the limit is refused."""
    weights = sum(units * each for units, each in layer_shapes([d, *shared], tasks))
    numbers = examples * (d + 3 * sum(shared) + 6) + weights * (2 * recipe.history + 8)
    if numbers > _MAX_RUN_NUMBERS:
        raise LimitError(
            f"one run would hold {numbers:,} numbers, past the limit of {_MAX_RUN_NUMBERS:,}. "
            "Use fewer tasks, examples or units."
        )
    return numbers


def _fit(
    samples: Sequence[Packed],
    rngs: Sequence[Generator],
    shared: Sequence[int],
    recipe: Recipe,
    decays: Floats | None = None,
) -> list[Network]:
    best: dict[int, Network] = {}
    unfitted = [*range(len(samples))]
    for start in range(1, recipe.starts + 1):
        for batch in _batches(samples, unfitted, shared, recipe):
            chosen = [samples[index] for index in batch]
            loss = BatchLoss(chosen, shared, recipe.decay if decays is None else decays[batch])
            first = [rngs[i].uniform(-recipe.spread, recipe.spread, loss.size) for i in batch]
            weights = minimise(loss, np.array(first, np.float32), recipe)
            errors, _ = BatchLoss(chosen, shared, decay=0)(weights)
            for index, row, error in zip(batch, weights, errors.tolist(), strict=True):
                if index in best and best[index].training_error <= error:
                    best[index] = replace(best[index], starts=start)
                else:
                    layers = tuple(split(row.copy(), loss.shapes))
                    best[index] = Network(layers, error, start, recipe)
        unfitted = [index for index in unfitted if not best[index].fitted]
    return [best[index] for index in range(len(samples))]


def _batches(
    samples: Sequence[Packed], wanted: Iterable[int], shared: Sequence[int], recipe: Recipe
) -> Iterator[list[int]]:
    """The wanted samples, in groups of one shape and of bounded size."""
    by_shape = defaultdict(list)
    for index in wanted:
        sample = samples[index]
        by_shape[sample.inputs.shape, sample.targets.shape[1], sample.owners].append(index)
    for ((groups, d, width), per_group, _), indices in by_shape.items():
        numbers = run_size(d, shared, samples[indices[0]].outputs, groups * width, recipe)
        size = max(1, BATCH_NUMBERS // (numbers + 2 * groups * per_group * width))
        for start in range(0, len(indices), size):
            yield indices[start : start + size]
