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


class Examples(NamedTuple):
    """Inputs (one a row), their targets in [0, 1], and their probabilities if these differ."""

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
    if inputs.ndim != 2 or targets.shape != inputs.shape[:1] or not inputs.size:
        raise InputError(
            "a task needs at least one row of inputs, and one target for each row; got inputs "
            f"of shape {inputs.shape} and targets of shape {targets.shape}."
        )
    given = task[2] if len(task) == 3 else None
    if given is None:
        return Examples(inputs, targets)
    shares = finite_array("probabilities", given)
    if shares.shape != targets.shape or shares.min() < 0 or abs(shares.sum() - 1) > 1e-6:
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
    a group. The training error is `floor + sum(shares * (output - targets)^2)`.
    """

    inputs: Floats  # groups x d x width
    targets: Floats  # groups x tasks in a group x width
    shares: Floats  # as targets; 0 where a task has no example
    floor: float  # what repeated inputs with unequal targets cost any network
    examples: int


def pack(tasks: Sequence[Examples]) -> Packed:
    """The layout depends on these tasks alone, so a run's arithmetic is the same in any batch."""
    n, sizes = len(tasks), [len(task.targets) for task in tasks]
    inputs = np.concatenate([task.inputs for task in tasks], dtype=np.float32)
    targets = np.concatenate([task.targets for task in tasks])
    shares = np.concatenate([task.shares() for task in tasks]) / n
    owner = np.repeat(np.arange(n), sizes)

    rows = np.ascontiguousarray(inputs).view(f"V{inputs[0].nbytes}").ravel()
    _, column = np.unique(rows, return_inverse=True)
    width = _rounded(int(column.max()) + 1)
    if width * (_SHARED_COST + n) <= n * max(sizes) * (_SHARED_COST + 1) or width in _WIDTHS:
        groups, group = 1, np.zeros_like(owner)
    else:
        groups, group, width = n, owner, max(sizes)
        column = np.concatenate([np.arange(size) for size in sizes])

    laid_out = np.zeros((groups, inputs.shape[1], width), np.float32)
    laid_out[group, :, column] = inputs
    slot = owner * width + column
    mass = np.bincount(slot, shares, n * width).astype(np.float64)
    means = np.bincount(slot, shares * targets, n * width) / np.where(mass > 0, mass, 1)
    floor = float((shares * (targets - means[slot]) ** 2).sum())
    shape = (groups, n // groups, width)
    return Packed(laid_out, means.reshape(shape), mass.reshape(shape), floor, len(targets))


def _rounded(width: int) -> int:
    return next((step for step in _WIDTHS if step >= width), width)
