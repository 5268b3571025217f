"""How long jobs report progress without printing."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with (steps done, steps in all)."""


def silent(done: int, total: int) -> None:
    """The default `Progress`, which reports to nobody."""


def part_of(progress: Progress, index: int, parts: int) -> Progress:
    """For one of several equal parts of a job, counted from 0."""
    return lambda done, total: progress(100 * index + 100 * done // total, 100 * parts)
