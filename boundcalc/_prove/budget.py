"""How much work is left."""

import math
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import CO_GENERATOR
from itertools import count
from types import FrameType
from typing import Self

_FINALISERS = ("weakref.py", "contextlib.py")


class OutOfTime(BaseException):
    """Raised by the worker's alarm, wherever the search happens to be."""


class _Clock(threading.local):
    spared = 0.0

    def now(self) -> float:
        return time.thread_time() - self.spared


_clock = _Clock()


@contextmanager
def unbilled() -> Iterator[None]:
    """For importing a large library, which would use up the budget of whichever claim is first."""
    start = time.thread_time()
    try:
        yield
    finally:
        _clock.spared += time.thread_time() - start


class Budget:
    """Seconds of this thread's own work, which a busy machine does not use up.

    `deadline` is a moment on the monotonic clock at which it ends all the same.
    """

    def __init__(self, seconds: float, deadline: float = math.inf) -> None:
        self._start, self._seconds, self._deadline = _clock.now(), seconds, deadline

    @property
    def used(self) -> float:
        return _clock.now() - self._start

    @property
    def left(self) -> float:
        return min(self._seconds - self.used, self._deadline - time.monotonic())

    def __bool__(self) -> bool:
        return self.left > 0

    def at_most(self, seconds: float) -> Self:
        return type(self)(min(seconds, self.left), self._deadline)

    def share(self, fraction: float) -> Self:
        return self.at_most(self.left * fraction)


@contextmanager
def limited(seconds: float) -> Iterator[None]:
    """Raises `TimeoutError` once the code inside has worked so long. It works in any thread."""
    end, calls, before = time.thread_time() + seconds, count(), sys.getprofile()

    def watch(frame: FrameType, event: str, argument: object) -> None:
        if not next(calls) % 101 and time.thread_time() > end:
            # An import cut short leaves half a module behind, and a finaliser cannot raise.
            files = [each.f_code.co_filename for each, _ in traceback.walk_stack(frame)]
            is_final = frame.f_code.co_flags & CO_GENERATOR or files[0].endswith(_FINALISERS)
            if event == "call" and not is_final and not any("importlib" in name for name in files):
                raise _Stopped

    try:
        with _after(seconds, lambda *_: sys.setprofile(watch)):
            yield
    except _Stopped:
        raise TimeoutError from None
    finally:
        if sys.getprofile() is not before:
            sys.setprofile(before if callable(before) else None)  # cProfile's cannot be put back.


@contextmanager
def _after(seconds: float, start: Callable[..., None]) -> Iterator[None]:
    """Watching halves the speed, so where there are signals it starts only when time is up."""
    if (
        not hasattr(signal, "setitimer")
        or threading.current_thread() is not threading.main_thread()
    ):
        start()
        yield
        return
    handler = signal.signal(signal.SIGVTALRM, start)
    signal.setitimer(signal.ITIMER_VIRTUAL, max(seconds, 1e-3), 0.05)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)


class _Stopped(BaseException):
    """Passes through code that catches every ordinary error."""
