"""One task's examples, and several tasks' examples packed for training."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boundcalc.errors import InputError, RangeError

Floats = NDArray[np.floating]

# Widths are rounded up, so that samples of different sizes can train in one batch.
_WIDTHS = (32, 128, 400)
# The shared layers cost about as much per input as this many output units.
_SHARED_COST = 12
# Tasks are padded to one size unless that multiplies the work by more than this.
_MOST_PADDING = 2


class Examples(NamedTuple):
    """Inputs (one a row), their targets in [0, 1], and their probabilities if these differ.

    For class labels, a target is a row with a 1 at its class and 0 elsewhere. The task then has an
    output unit for each class, the largest output is the prediction, and the error is 0-1.
    """

    inputs: Floats
    targets: Floats
    probabilities: Floats | None = None

    def shares(self) -> Floats:
        """Each example's part in the mean loss."""
        if self.probabilities is None:
            return np.full(len(self.targets), 1 / len(self.targets))
        return self.probabilities


TaskData = Examples | tuple[ArrayLike, ArrayLike]


def finite_array(name: str, values: ArrayLike) -> Floats:
    try:
        array = np.asarray(values)
        if array.dtype.kind == "c":
            raise TypeError
        array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be real numbers, in rows of equal length.") from None
    if not (np.abs(array) < 1e30).all():
        raise RangeError(f"{name} hold a missing, infinite or huge value. Drop or fill it.")
    return array


def read_pair(task: TaskData) -> Examples:
    """A user's (inputs, targets) as arrays of matching shapes. Targets may have any range."""
    if not isinstance(task, Sequence) or len(task) not in (2, 3):
        raise InputError("give each task as a pair (inputs, targets).")
    inputs, targets = finite_array("inputs", task[0]), finite_array("targets", task[1])
    inputs = inputs[:, None] if inputs.ndim == 1 else inputs
    targets = targets[:, 0] if targets.shape[1:] == (1,) else targets
    shape = targets.shape[:1] if isinstance(task, Examples) and targets.ndim == 2 else targets.shape
    if inputs.ndim != 2 or shape != inputs.shape[:1] or not inputs.size:
        raise InputError(
            "a task needs at least one row of inputs, and one target for each row; got inputs "
            f"of shape {inputs.shape} and targets of shape {targets.shape}."
        )
    given = task[2] if len(task) == 3 else None
    if given is None:
        return Examples(inputs, targets)
    shares = finite_array("probabilities", given)
    if shares.shape != shape or shares.min() < 0 or abs(shares.sum() - 1) > 1e-6:
        raise RangeError("give one probability for each example, none negative, with sum 1.")
    return Examples(inputs, targets, shares)


def read_task(task: TaskData) -> Examples:
    examples = read_pair(task)
    low, high = examples.targets.min(), examples.targets.max()
    if low < 0 or high > 1:
        raise RangeError(f"targets must lie in [0, 1]; got {low:g} to {high:g}. Rescale them.")
    return examples


def common_dimension(tasks: Sequence[Examples]) -> int:
    dimensions = sorted({task.inputs.shape[1] for task in tasks})
    if not dimensions:
        raise InputError("there are no tasks. Give at least one pair (inputs, targets).")
    if len(dimensions) > 1:
        raise InputError(
            f"all tasks need the same input columns; one has {dimensions[0]} "
            f"and another {dimensions[-1]}."
        )
    return int(dimensions[0])


class Packed(NamedTuple):
    """An (n, m)-sample as groups of tasks that read the same inputs.

    Where inputs repeat, all tasks form one group over the distinct inputs. Otherwise each task is
    a group, or several if sizes differ much. The training error is
    `floor + sum(shares * (output - targets)^2)`.
    """

    inputs: Floats  # groups x d x width
    targets: Floats  # groups x output units of a group x width
    shares: Floats  # as targets; 0 where a task has no example
    floor: float  # what repeated inputs with unequal targets cost any network
    examples: int
    owners: tuple[int, ...] = ()  # each group's task, where tasks are cut into several

    @property
    def outputs(self) -> int:
        groups, per_group, _ = self.targets.shape
        return int(per_group * (self.owners[-1] + 1 if self.owners else groups))


def pack(tasks: Sequence[Examples]) -> Packed:
    """The layout depends on these tasks alone, so a run's arithmetic is the same in any batch."""
    n, sizes = len(tasks), [len(task.targets) for task in tasks]
    inputs = np.concatenate([task.inputs for task in tasks], dtype=np.float32)
    targets = np.concatenate([task.targets for task in tasks]).reshape(len(inputs), -1)
    classes = targets.shape[1]
    shares = np.concatenate([task.shares() for task in tasks]).repeat(classes) / (n * classes)
    owner = np.repeat(np.arange(n), sizes)

    rows = np.ascontiguousarray(inputs).view(f"V{inputs[0].nbytes}").ravel()
    _, column = np.unique(rows, return_inverse=True)
    width = _rounded(int(column.max()) + 1)
    padded, owners = min(n * max(sizes), _MOST_PADDING * len(inputs)), tuple[int, ...]()
    if width * (_SHARED_COST + n) <= padded * (_SHARED_COST + 1) or width in _WIDTHS:
        group, line = np.zeros_like(owner), owner
    else:
        width = max(sizes) if n * max(sizes) == padded else -(-len(inputs) // n)
        column = np.concatenate([np.arange(size) for size in sizes]) % width
        group = line = np.cumsum(column == 0) - 1
        owners = tuple(owner[column == 0].tolist()) if width < max(sizes) else ()

    laid_out = np.zeros((group[-1] + 1, inputs.shape[1], width), np.float32)
    laid_out[group, :, column] = inputs
    slot = ((line[:, None] * classes + np.arange(classes)) * width + column[:, None]).ravel()
    slots, flat = (line[-1] + 1) * classes * width, targets.ravel()
    mass = np.bincount(slot, shares, slots).astype(np.float64)
    means = np.bincount(slot, shares * flat, slots) / np.where(mass > 0, mass, 1)
    floor = float((shares * (flat - means[slot]) ** 2).sum())
    shape = (len(laid_out), -1, width)
    return Packed(laid_out, means.reshape(shape), mass.reshape(shape), floor, len(inputs), owners)


def _rounded(width: int) -> int:
    return next((step for step in _WIDTHS if step >= width), width)
