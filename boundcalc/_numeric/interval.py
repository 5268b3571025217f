"""Intervals with exact ends, which may be infinite.

A midpoint and a radius cannot hold [1e-10, 1] without also holding 0, so ranges of a variable are
kept by their ends, and Arb only rounds each end outwards.
"""

from collections.abc import Callable

from flint import arb, fmpq

from boundcalc._formula.functions import Value

INFINITY = arb.pos_inf()
MINUS_INFINITY = arb.neg_inf()
_ZERO, _ONE = arb(0), arb(1)
# Past this exp(x) is out of Arb's reach at low precision; a smaller x still bounds it from below.
_EXP_CAP = arb(2) ** 60


class Interval:
    """The reals from `lo` to `hi`. With `nonzero`, an end at 0 is known not to be attained."""

    __slots__ = ("hi", "lo", "nonzero")

    def __init__(self, lo: arb, hi: arb, nonzero: bool = False) -> None:
        self.lo = lo
        self.hi = hi
        self.nonzero: bool = nonzero or lo > _ZERO or hi < _ZERO

    @classmethod
    def around(cls, number: Value) -> "Interval":
        ball = number if type(number) is arb else arb(number)
        return cls(MINUS_INFINITY, INFINITY) if ball.is_nan() else cls(ball.lower(), ball.upper())

    @classmethod
    def between(cls, lo: Value, hi: Value, nonzero: bool = False) -> "Interval":
        return cls(below(arb(lo)), above(arb(hi)), nonzero)

    def __repr__(self) -> str:
        return f"Interval({self.lo}, {self.hi})"

    @property
    def is_positive(self) -> bool:
        return self.nonzero and bool(self.lo >= _ZERO)

    @property
    def is_negative(self) -> bool:
        return self.nonzero and bool(self.hi <= _ZERO)

    @property
    def is_zero(self) -> bool:
        return bool(self.lo.is_zero() and self.hi.is_zero())

    @property
    def is_bounded(self) -> bool:
        return bool(self.lo.is_finite() and self.hi.is_finite())

    @property
    def ball(self) -> arb:
        return self.lo.union(self.hi) if self.is_bounded else arb.nan()

    def closed(self) -> "Interval":
        """With both its ends, as a limit of its points may be one."""
        return Interval(self.lo, self.hi)

    def __neg__(self) -> "Interval":
        return Interval(self.hi.neg(True), self.lo.neg(True), self.nonzero)

    def __abs__(self) -> "Interval":
        if self.lo >= _ZERO:
            return self
        if self.hi <= _ZERO:
            return -self
        return Interval(_ZERO, max(self.lo.neg(True), self.hi), self.nonzero)

    def __add__(self, other: "Interval") -> "Interval":
        lo, hi = (self.lo + other.lo).lower(), (self.hi + other.hi).upper()
        agree = (self.lo >= _ZERO and other.lo >= _ZERO) or (self.hi <= _ZERO and other.hi <= _ZERO)
        return Interval(lo, hi, agree and (self.nonzero or other.nonzero))

    def __sub__(self, other: "Interval") -> "Interval":
        return self + -other

    def __mul__(self, other: "Interval") -> "Interval":
        nonzero = self.nonzero and other.nonzero
        if self.lo >= _ZERO:
            lo = _times(self.lo if other.lo >= _ZERO else self.hi, other.lo).lower()
            hi = _times(self.hi if other.hi >= _ZERO else self.lo, other.hi).upper()
            return Interval(lo, hi, nonzero)
        if other.lo >= _ZERO:
            return other * self
        if self.hi <= _ZERO or other.hi <= _ZERO:
            return -self * -other
        lo = min(_times(self.lo, other.hi).lower(), _times(self.hi, other.lo).lower())
        hi = max(_times(self.lo, other.lo).upper(), _times(self.hi, other.hi).upper())
        return Interval(lo, hi, nonzero)

    def inverse(self) -> "Interval":
        """1/x over the interval's nonzero points."""
        if self.lo >= _ZERO:
            hi = INFINITY if self.lo.is_zero() else (1 / self.lo).upper()
            return Interval(_ZERO if self.hi.is_zero() else (1 / self.hi).lower(), hi, True)
        return -(-self).inverse() if self.hi <= _ZERO else Interval(MINUS_INFINITY, INFINITY, True)

    def hull(self, other: "Interval") -> "Interval":
        nonzero = self.nonzero and other.nonzero
        return Interval(min(self.lo, other.lo), max(self.hi, other.hi), nonzero)

    def meet(self, other: "Interval") -> "Interval":
        """The better of two enclosures of the same quantity."""
        nonzero = self.nonzero or other.nonzero
        return Interval(max(self.lo, other.lo), min(self.hi, other.hi), nonzero)

    def rising(
        self, function: Callable[[arb], arb], least: arb = MINUS_INFINITY, most: arb = INFINITY
    ) -> "Interval":
        """The image under a function that never falls and stays within [least, most]."""
        lo = max(below(function(self.lo)), least) if self.lo.is_finite() else least
        hi = min(above(function(self.hi)), most) if self.hi.is_finite() else most
        return Interval(lo, hi)

    def log(self) -> "Interval":
        """The logarithm of a positive interval."""
        return self.rising(arb.log)

    def exp(self) -> "Interval":
        # Rounding must not carry it across 1, or 1 - exp(-x) would lose its sign.
        least = _ONE if self.lo >= _ZERO else _ZERO
        image = self.rising(arb.exp, least, _ONE if self.hi <= _ZERO else INFINITY)
        lo = max(image.lo, below(_EXP_CAP.exp())) if self.lo > _EXP_CAP else image.lo
        return Interval(lo, image.hi, True)

    def power(self, exponent: fmpq) -> "Interval":
        """A whole power of any interval, or any power of one that is not negative."""
        if exponent < 0:
            return self.inverse().power(-exponent)
        if exponent == 0:
            return ONE
        if exponent == 1:
            return self
        if self.lo < _ZERO:
            if exponent.p % 2 == 0:
                return abs(self).power(exponent)
            if self.hi <= _ZERO:
                return -(-self).power(exponent)
            halves = Interval(self.lo, _ZERO, self.nonzero), Interval(_ZERO, self.hi, self.nonzero)
            return halves[0].power(exponent).hull(halves[1].power(exponent))
        image = self.rising(lambda end: end if end.is_zero() else end**exponent, least=_ZERO)
        return Interval(image.lo, image.hi, self.nonzero)


def below(ball: arb) -> arb:
    return MINUS_INFINITY if ball.is_nan() else ball.lower()


def above(ball: arb) -> arb:
    return INFINITY if ball.is_nan() else ball.upper()


def _times(a: arb, b: arb) -> arb:
    """A product of ends. Infinity is never attained, so zero times it is zero."""
    return _ZERO if a.is_zero() or b.is_zero() else a * b


ZERO = Interval(_ZERO, _ZERO)
ONE = Interval(_ONE, _ONE)
EVERYTHING = Interval(MINUS_INFINITY, INFINITY)
NOT_NEGATIVE = Interval(_ZERO, INFINITY)
