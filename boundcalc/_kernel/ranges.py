"""Intervals whose rational ends may be open or infinite, so that strictness survives."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from flint import arb, fmpq

from boundcalc._kernel.balls import BITS, Ball, ball_power
from boundcalc._kernel.terms import Exponent, Rational
from boundcalc._numeric.precision import precision

_FARTHEST = 4000  # ends beyond 2^4000, or nearer to 0 than its inverse, are moved outward


class Range(NamedTuple):
    """An end of None is infinite."""

    low: Rational | None = None
    high: Rational | None = None
    low_open: bool = True
    high_open: bool = True

    @property
    def is_empty(self) -> bool:
        if self.low is None or self.high is None:
            return False
        return bool(self.low >= self.high) and (self.low > self.high or not self.is_point)

    @property
    def is_point(self) -> bool:
        return not (self.low_open or self.high_open) and self.low == self.high

    @property
    def signs(self) -> frozenset[int]:
        below = self.low is None or self.low < 0
        above = self.high is None or self.high > 0
        reaches_up = above or (self.high == 0 and not self.high_open)
        reaches_down = below or (self.low == 0 and not self.low_open)
        found = ((-1, below), (0, reaches_up and reaches_down), (1, above))
        return frozenset(sign for sign, possible in found if possible)

    def negated(self) -> Range:
        low, high = (None if end is None else -end for end in (self.high, self.low))
        return Range(low, high, self.high_open, self.low_open)

    def plus(self, other: Range) -> Range:
        return Range(
            None if self.low is None or other.low is None else self.low + other.low,
            None if self.high is None or other.high is None else self.high + other.high,
            self.low_open or other.low_open,
            self.high_open or other.high_open,
        )

    def scaled(self, factor: Rational | int) -> Range:
        if factor <= 0:
            return self.negated().scaled(-factor) if factor else exactly(0)
        low = None if self.low is None else self.low * factor
        high = None if self.high is None else self.high * factor
        return Range(low, high, self.low_open, self.high_open)

    def times(self, other: Range) -> Range:
        if self.low is None or self.low < 0:
            if self.high is not None and self.high <= 0:
                return self.negated().times(other).negated()
            halves = self.meet(NOT_NEGATIVE), self.meet(NOT_NEGATIVE.negated())
            return halves[0].times(other).join(halves[1].times(other))
        if other.low is None or other.low < 0:
            return other.times(self)
        if self.high == 0 or other.high == 0:
            return exactly(0)
        holds_zero = (self.low == 0 and not self.low_open) or (
            other.low == 0 and not other.low_open
        )
        return Range(
            self.low * other.low,
            None if self.high is None or other.high is None else self.high * other.high,
            (self.low_open or other.low_open) and not holds_zero,
            self.high_open or other.high_open,
        )

    def _ends(self) -> tuple[tuple[bool, Rational | int, bool], ...]:
        """Keys that order lower ends and upper ends from left to right."""
        return (
            (self.low is not None, self.low or 0, self.low_open),
            (self.high is None, self.high or 0, not self.high_open),
        )

    def meet(self, other: Range) -> Range:
        mine, theirs = self._ends(), other._ends()
        left = self if mine[0] >= theirs[0] else other
        right = self if mine[1] <= theirs[1] else other
        return Range(left.low, right.high, left.low_open, right.high_open)

    def join(self, other: Range) -> Range:
        mine, theirs = self._ends(), other._ends()
        left = self if mine[0] <= theirs[0] else other
        right = self if mine[1] >= theirs[1] else other
        return Range(left.low, right.high, left.low_open, right.high_open)

    def absolute(self) -> Range:
        if len(self.signs) == 3:
            return self.join(self.negated()).meet(NOT_NEGATIVE)
        return self.negated() if -1 in self.signs else self

    def inverse(self) -> Range:
        """The inverses of the values other than zero."""
        signs = self.signs - {0}
        if signs == {-1}:
            return self.negated().inverse().negated()
        if signs != {1}:
            return EVERYTHING
        low = fmpq(0) if self.high is None else 1 / self.high
        return Range(low, 1 / self.low if self.low else None, self.high_open,
                     self.low_open or not self.low)  # fmt: skip

    def power(self, exponent: Exponent) -> Range:
        """A fractional power is taken of the absolute value."""
        if exponent < 0:
            return self.power(-exponent).inverse()
        if exponent == 1:
            return self
        odd = exponent.denominator == 1 and exponent.numerator % 2 == 1
        source = self if odd else self.absolute()
        if exponent.denominator == 1 and exponent <= 64:
            low, high = (None if end is None else end ** int(exponent) for end in source[:2])
            return Range(low, high, source.low_open, source.high_open)
        return source.image(lambda x: ball_power(x, exponent), EVERYTHING if odd else NOT_NEGATIVE)

    def image(self, rising: Callable[[Ball], Ball], within: Range) -> Range:
        """The image under a strictly increasing function whose values lie `within` a range."""
        with precision(BITS):
            low = None if self.low is None else lower_end(rising(arb(self.low)))
            high = None if self.high is None else lower_end(-rising(arb(self.high)))
        ends = low, None if high is None else -high
        return Range(*ends, self.low_open or low is None, self.high_open or high is None).meet(
            within
        )

    def whole_part(self) -> Range:
        """The least range that holds the same whole numbers."""
        low, high = self.low, self.high
        if low is not None:
            low = fmpq(low.floor() + 1 if self.low_open else low.ceil())
        if high is not None:
            high = fmpq(high.ceil() - 1 if self.high_open else high.floor())
        return Range(low, high, low is None, high is None)


def exactly(value: Rational | int) -> Range:
    return Range(fmpq(value), fmpq(value), False, False)


EVERYTHING = Range()
POSITIVE = Range(fmpq(0))
NOT_NEGATIVE = Range(fmpq(0), None, False)


def lower_end(ball: Ball) -> Rational | None:
    if not ball.is_finite():
        return None
    mantissa, exponent = ball.lower().man_exp()
    size = exponent + mantissa.bit_length()
    if size > _FARTHEST:
        return fmpq(2) ** (_FARTHEST - 1) if mantissa > 0 else None
    if size < -_FARTHEST:
        return fmpq(0) if mantissa >= 0 else -(fmpq(2) ** -_FARTHEST)
    return mantissa * fmpq(2) ** int(exponent)
