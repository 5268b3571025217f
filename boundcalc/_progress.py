"""How long jobs report progress without printing."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with (steps done, steps in all)."""


def silent(done: int, total: int) -> None:
    """The default `Progress`, which reports to nobody."""
