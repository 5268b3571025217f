"""Matrices of points: a row of m points in d dimensions for each of n tasks."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boundcalc._files import PathLike
from boundcalc._values import exact, quoted
from boundcalc._words import clipped
from boundcalc.errors import InputError, LimitError
from boundcalc.sim._task_table import read_tasks

Point = tuple[Fraction, ...]
Points = tuple[tuple[Point, ...], ...]
PointsLike = ArrayLike | Sequence[Sequence[Any]]
Vector = tuple[int, ...]
Labels = NDArray[np.int8]

MAX_POINTS = 10_000
MAX_COORDINATES = 1_000_000
_SPREAD = 10**6


def as_points(points: Any, d: int) -> Points:
    """Nested lists or an array of shape n x m x d, as exact fractions."""
    try:
        array = np.array(points, dtype=object) if not isinstance(points, np.ndarray) else points
    except ValueError:
        array = np.empty(0)
    if array.ndim != 3 or not array.size:
        raise InputError(
            "points must be n x m x d: a list of tasks, each with the same number of points, each "
            "with the same number of coordinates. For one task, pass [points]."
        )
    if array.shape[2] != d:
        raise InputError(f"the points have {array.shape[2]} coordinates, but d = {d}.")
    check_size(*array.shape)
    return tuple(
        tuple(tuple(exact(x, "a coordinate") for x in point) for point in row) for row in array
    )


def as_labels(labels: Any, n: int, m: int) -> Labels:
    """An n x m matrix of -1 and +1."""
    array = np.array(labels, dtype=object)
    if array.shape != (n, m) or not all(label in (-1, 1) for label in array.flat):
        raise InputError(f"labels must be {n} x {m}, a row for each task, and each be +1 or -1.")
    return array.astype(np.int8)


def check_size(n: int, m: int, d: int) -> None:
    if n * m > MAX_POINTS or n * m * d > MAX_COORDINATES:
        raise LimitError(
            f"{quoted(n)} x {quoted(m)} points in {quoted(d)} dimensions are past the limit of "
            f"{MAX_POINTS:,} points and {MAX_COORDINATES:,} coordinates."
        )


def read_points(path: PathLike, task_column: str | int | None = None) -> Points:
    """The n x m x d points of a CSV file that has a task column and one column a coordinate."""
    read = read_tasks(path, task_column)
    (first, expected), *_ = read.tasks.items()
    for task, rows in read.tasks.items():
        if len(rows) != len(expected):
            raise read.table.error(
                f"task '{clipped(task)}' (from row {read.table.rows[rows[0]]}) has {len(rows)} "
                f"points, but task '{clipped(first)}' has {len(expected)}. "
                "Give every task the same number."
            )
    check_size(len(read.tasks), len(expected), len(read.columns))
    return as_points(read.exact()[[*read.tasks.values()]], len(read.columns))


def random_points(n: int, m: int, d: int, rng: np.random.Generator) -> Points:
    """Rounded Gaussian points. From the same generator, a larger m extends each row."""
    check_size(n, m, d)
    return as_points(np.rint(_SPREAD * rng.normal(size=(m, n, d))).astype(int).swapaxes(0, 1), d)


def homogeneous(point: Sequence[Fraction | int]) -> Vector:
    """The least whole positive multiple of (x, 1), on which a unit's sign is the same."""
    scale = math.lcm(*(x.denominator for x in point))
    return (*(int(x * scale) for x in point), scale)


def vectors_of(points: Points) -> list[Vector]:
    """Task by task, so that point j of task i is bit i m + j of a mask."""
    return [homogeneous(point) for row in points for point in row]


def points_json(points: Points) -> list[list[list[str]]]:
    return [[[str(x) for x in point] for point in row] for row in points]
