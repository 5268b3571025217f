"""The values that an unknown can take, and how a range of them is cut up.

A position is an `int` on a whole axis and an exact `arb` on a real one, where it may be as small
as 2^-(10^30). None is infinity.
"""

from typing import Any, TypeAlias

from flint import arb, fmpq

from boundcalc._formula.functions import Value
from boundcalc._model.variable import Range
from boundcalc._numeric.interval import INFINITY, Interval, above, below
from boundcalc._numeric.precision import precision

Position: TypeAlias = Any

MAX_ANSWER_BITS = 2**16
LEAST_BITS = 128
_SLIVER_BITS = 84
_SHORT = 2**80
_MAX_EXPONENT_BITS = 1024
_MAX_RATIONAL_EXPONENT = 4096


def _working_bits(needed: int) -> int:
    """In steps, so that the constant parts of a formula are reused."""
    return max(LEAST_BITS, (needed + 48 + 63) // 64 * 64)


class WholeAxis:
    is_whole = True

    def __init__(self, bounds: Range) -> None:
        low, high = bounds
        self.bounds = self.searched = bounds
        self.lo: Position = 0
        self.hi: Position = None
        if low:
            self.lo = max(0, int(low.value.floor() + 1 if low.is_open else low.value.ceil()))
        if high:
            self.hi = int(high.value.ceil() - 1 if high.is_open else high.value.floor())

    def number(self, x: Position) -> Value:
        return fmpq(x)

    def bits(self, x: Position) -> int:
        return LEAST_BITS if -_SHORT < x < _SHORT else _working_bits(x.bit_length())

    def smallness(self, x: Position) -> int:
        return 0

    def interval(self, a: Position, b: Position) -> Interval:
        return Interval(below(arb(a)), INFINITY if b is None else above(arb(b)))

    def nearest(self, ball: arb) -> Position:
        """The first position at or above an estimate, or None if that is out of reach."""
        if not ball.is_finite() or _exponent(ball) > MAX_ANSWER_BITS:
            return None
        return (
            int(ball.mid().fmpq().ceil()) if _exponent(ball) > -LEAST_BITS else int(ball.mid() > 0)
        )

    def around(self, x: Position) -> tuple[Position, Position]:
        """Neighbours between which a boundary estimated at x should lie."""
        return x - 1, x

    def are_neighbours(self, a: Position, b: Position) -> bool:
        return b is not None and b - a <= 1

    def split(self, a: Position, b: Position) -> tuple[Position, Position] | None:
        """The end of a lower part and the start of an upper one; None if there is no cut."""
        if a == b or (b is None and a.bit_length() > MAX_ANSWER_BITS):
            return None
        if a == 0:
            cut = 0
        elif b is None:
            cut = max(a * a, 16 * a) - 1
        else:
            cut = 1 << (a.bit_length() + b.bit_length()) // 2 - 1 if b > 4 * a else (a + b) // 2
        return cut, cut + 1


class RealAxis:
    is_whole = False

    def __init__(self, bounds: Range) -> None:
        low, high = bounds
        self.bounds = self.searched = bounds
        with precision(LEAST_BITS):
            self.lo: Position = below(arb(max(low.value, fmpq(0)))) if low else arb(0)
            self.hi: Position = above(arb(high.value)) if high else None

    def number(self, x: Position) -> Value:
        is_short = isinstance(x, arb) and abs(_exponent(x)) < _MAX_RATIONAL_EXPONENT
        number: Value = x.fmpq() if is_short else x
        return number

    def bits(self, x: Position) -> int:
        return _working_bits(_SLIVER_BITS + 32 + _exponent(arb(x)).bit_length())

    def smallness(self, x: Position) -> int:
        """The bits that it takes to tell 1 - x from 1."""
        return max(-_exponent(x), 0)

    def interval(self, a: Position, b: Position) -> Interval:
        return Interval(a, INFINITY if b is None else b, nonzero=True)

    def nearest(self, ball: arb) -> Position:
        is_reachable = ball.is_finite() and _exponent(ball).bit_length() <= _MAX_EXPONENT_BITS
        return ball.mid() if is_reachable and ball.mid() > 0 else None

    def around(self, x: Position) -> tuple[Position, Position]:
        with precision(LEAST_BITS):
            step = x * arb(2) ** -(_SLIVER_BITS + 2)
            return (x - step).mid(), (x + step).mid()

    def are_neighbours(self, a: Position, b: Position, bits: int = _SLIVER_BITS) -> bool:
        """Whether the range is a sliver, too narrow to show in an answer's digits."""
        with precision(LEAST_BITS):
            return b is not None and bool((b - a) * 2**bits <= a)

    def split(self, a: Position, b: Position) -> tuple[Position, Position] | None:
        if self.are_neighbours(a, b):
            return None
        with precision(LEAST_BITS):
            if b is None or a.is_zero():
                cut = self._further_out(a, b)
            elif b > 4 * a:
                cut = arb((1, (_exponent(a) + _exponent(b)) // 2))
            else:
                cut = ((a + b) / 2).mid()
        return None if cut is None else (cut, cut)

    def _further_out(self, a: Position, b: Position) -> Position:
        if b is None and a.is_zero():
            return arb(1)
        size = _exponent(a if b is None else b)
        if size.bit_length() > _MAX_EXPONENT_BITS:
            return None
        step = max(abs(size), 4) << (16 if size.bit_length() > 64 else 0)
        return arb((1, size + step if b is None else size - step))


Axis: TypeAlias = WholeAxis | RealAxis


def _exponent(x: arb) -> int:
    """The floor of log2 |x|, for the midpoint of x."""
    mantissa, exponent = x.mid().man_exp()
    return int(exponent + mantissa.bit_length() - 1)
