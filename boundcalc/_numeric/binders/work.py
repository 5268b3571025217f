"""The limits that nested binders share, and the caller's deadline."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from flint import ctx

from boundcalc._formula.tree import Binder
from boundcalc._numeric.node import quoted
from boundcalc.errors import LimitError

MOST_TERMS = 5_000_000
"""Of terms that must be taken one by one."""

MOST_PIECES = 6000
"""Of pieces of a range, for all the binders inside another. The outermost has limits of its own."""

_USUAL_BITS = 170  # a piece counts for more when more are sought


class Frame(NamedTuple):
    """A binder at work: how often its body is asked for in all, and the bits that it seeks."""

    times: int
    bits: int
    is_inside: bool


FRAME: ContextVar[Frame | None] = ContextVar("frame", default=None)
_spent: ContextVar[float | None] = ContextVar("spent", default=None)
_deadline = ContextVar("deadline", default=math.inf)


class _Exhausted(Exception):
    """Unlike a `LimitError`, it is neither remembered nor worked around on its way out."""


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """After so much of this thread's time, a binder that needs real work raises `LimitError`."""
    before = _deadline.set(min(_deadline.get(), time.thread_time() + seconds))
    try:
        yield
    finally:
        _deadline.reset(before)


@contextmanager
def metered(binder: Binder) -> Iterator[None]:
    """Starts the meter, unless a binder around this one has."""
    if _spent.get() is not None:
        yield
        return
    before = _spent.set(0)
    try:
        yield
    except _Exhausted as cause:
        raise LimitError(f"{quoted(binder)} {cause}.") from None
    finally:
        _spent.reset(before)


def bits() -> int:
    """What the next binder is to seek. An inner one need not fill the guard bits it inherits."""
    outer, most = FRAME.get(), 3 * ctx.prec // 4 + 8
    return min(most, outer.bits + 8) if outer else most


@contextmanager
def repeating(binder: Binder, times: int) -> Iterator[Frame]:
    outer = FRAME.get()
    frame = Frame(times * outer.times if outer else times, bits(), outer is not None)
    if frame.times > MOST_TERMS:
        raise LimitError(
            f"{quoted(binder)} has too many terms: the limit is {MOST_TERMS:,}, counting those "
            "of any sums around it, unless the terms vary smoothly."
        )
    before = FRAME.set(frame)
    try:
        yield frame
    finally:
        FRAME.reset(before)


def spend(pieces: float, is_inner: bool = False) -> None:
    """Count work for the binder at hand, or for one in its body."""
    spent, frame = _spent.get(), FRAME.get()
    if spent is None:
        return
    if is_inner or (frame and frame.is_inside):
        _spent.set(spent + pieces * max(1, bits() / _USUAL_BITS))
    if spent > MOST_PIECES:
        raise _Exhausted(
            "is too much work: the sums, integrals and extrema inside it need more than "
            f"{MOST_PIECES:,} pieces in all, the limit"
        )
    if time.thread_time() > _deadline.get():
        raise _Exhausted("was not worked out in the time given")
