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

from boundcalc.errors import UndecidedError

_FINALISERS = ("weakref.py", "contextlib.py")
_TICK = 0.01
_SECONDS_TO_WRAP_UP = 1.0


class OutOfTime(BaseException):
    """Raised by the worker's alarm, wherever the search happens to be."""


class _Clock(threading.local):
    spared = 0.0
    end = math.inf
    """When the nearest limit in force stops this thread."""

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
    """Raises `TimeoutError` once the code inside has worked so long.

    It works in any thread, and within another limit, which it does not extend.
    """
    outer, calls, before = _clock.end, count(), sys.getprofile()
    own = time.thread_time() + seconds
    end = _clock.end = min(own, outer)

    def watch(frame: FrameType, event: str, argument: object) -> None:
        if not next(calls) % 101 and time.thread_time() > end:
            # An import cut short leaves half a module behind, and a finaliser cannot raise.
            files = [each.f_code.co_filename for each, _ in traceback.walk_stack(frame)]
            is_final = frame.f_code.co_flags & CO_GENERATOR or files[0].endswith(_FINALISERS)
            if event == "call" and not is_final and not any("importlib" in name for name in files):
                raise _Stopped

    try:
        with _after(end - time.thread_time(), lambda *_: sys.setprofile(watch)):
            yield
    except _Stopped:
        if outer < own:
            raise
        raise TimeoutError from None
    finally:
        _clock.end = outer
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
    began = time.thread_time()
    left, _ = signal.setitimer(signal.ITIMER_VIRTUAL, max(seconds, _TICK), _TICK)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)
        if left:
            left = max(left - (time.thread_time() - began), _TICK)
            signal.setitimer(signal.ITIMER_VIRTUAL, left, _TICK)


@contextmanager
def given_up_after(seconds: float, wanted: str) -> Iterator[None]:
    """For a search that watches its own time, but takes steps that may not end."""
    try:
        with limited(seconds + _SECONDS_TO_WRAP_UP):
            yield
    except TimeoutError:
        raise UndecidedError(f"{wanted} was not found in {seconds:g} s. Raise --timeout.") from None


class _Stopped(BaseException):
    """Passes through code that catches every ordinary error."""
