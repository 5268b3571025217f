"""Vectors and distributions as users pass them, and the limit on work."""

from collections.abc import Iterable
from fractions import Fraction

from boundcalc._values import exact, items, whole
from boundcalc._words import clipped
from boundcalc.errors import InputError, LimitError, RangeError

Number = int | float | str | Fraction
Numbers = Iterable[Number]
Vector = tuple[Fraction, ...]

MAX_STEPS = 3_000_000
MAX_TASKS = 1000


def vector(values: object, name: str) -> Vector:
    return tuple(exact(value, f"each entry of {name}") for value in items(values, name))


def distribution(weights: object, points: int, name: str = "a task") -> Vector:
    masses = vector(weights, name)
    if len(masses) != points:
        raise InputError(f"{name} needs {points} probabilities, one a point; got {len(masses)}.")
    if min(masses) < 0 or sum(masses) != 1:
        raise RangeError(
            f"the probabilities of {name} must be nonnegative and sum to 1; got "
            f"{clipped(', '.join(map(str, masses)))}. Write thirds as '1/3'."
        )
    return masses


def distributions(tasks: object, points: int) -> list[Vector]:
    return [distribution(task, points) for task in items(tasks, "the list of tasks", MAX_TASKS)]


def task_count(n: object) -> int:
    return whole(n, "n", most=MAX_TASKS)


class Budget:
    """Counts steps, so that a model too large to enumerate is refused and does not hang."""

    def __init__(self, job: str) -> None:
        self._job, self._left = job, MAX_STEPS

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise LimitError(
                f"{self._job} takes more than the limit of {MAX_STEPS:,} steps. "
                "Use fewer points, hypotheses, tasks or examples."
            )
