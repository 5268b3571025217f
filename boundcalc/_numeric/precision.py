"""Arb's working precision: how it is set, restored and raised."""

import threading
from collections.abc import Callable
from typing import TypeVar

from flint import ctx

from boundcalc.errors import UndecidedError

T = TypeVar("T")

START_BITS = 96
MAX_BITS = 2**15

# The precision is one setting for the whole process.
_lock = threading.RLock()


class Imprecise(Exception):
    """The balls are too wide to go on at this precision."""


class precision:
    """Work at `bits` inside the block. A class, because a generator costs a microsecond more."""

    __slots__ = ("_before", "_bits")

    def __init__(self, bits: int) -> None:
        self._bits = bits

    def __enter__(self) -> None:
        _lock.acquire()
        self._before = ctx.prec
        if self._before != self._bits:
            ctx.prec = self._bits

    def __exit__(self, *error: object) -> None:
        if ctx.prec != self._before:
            ctx.prec = self._before
        _lock.release()


def with_enough_precision(attempt: Callable[[], T], bits: int = START_BITS) -> T:
    """Run `attempt` at rising precision until it stops raising `Imprecise`."""
    ceiling = max(MAX_BITS, 2 * bits)
    while True:
        try:
            with precision(bits):
                return attempt()
        except Imprecise:
            if bits >= ceiling:
                raise UndecidedError(
                    f"not settled at {bits:,} bits of precision: two quantities are equal or too "
                    "close to tell apart, or a value is too large or small to resolve."
                ) from None
            bits = min(4 * bits, ceiling)
