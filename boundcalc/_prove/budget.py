"""How much work is left."""

import math
import time
from typing import Self


class OutOfTime(BaseException):
    """Raised by the worker's alarm, wherever the search happens to be."""


class Budget:
    """Seconds of this thread's own work, which a busy machine does not use up.

    `deadline` is a moment on the monotonic clock at which it ends all the same.
    """

    def __init__(self, seconds: float, deadline: float = math.inf) -> None:
        self._start, self._seconds, self._deadline = time.thread_time(), seconds, deadline

    @property
    def used(self) -> float:
        return time.thread_time() - self._start

    @property
    def left(self) -> float:
        return min(self._seconds - self.used, self._deadline - time.monotonic())

    def __bool__(self) -> bool:
        return self.left > 0

    def at_most(self, seconds: float) -> Self:
        return type(self)(min(seconds, self.left), self._deadline)

    def share(self, fraction: float) -> Self:
        return self.at_most(self.left * fraction)
