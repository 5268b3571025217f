"""Real results: decimals of any magnitude that know which way they were rounded."""

import math
import numbers
import operator
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal, localcontext
from fractions import Fraction
from typing import Any, Literal, Self

import mpmath
from flint import arb, ctx, fmpq, fmpz

from boundcalc._formula.decimals import decimal_number, digits, place_point
from boundcalc._formula.functions import Value
from boundcalc._formula.reading import to_sympy
from boundcalc._formula.tree import Formula
from boundcalc._numeric.precision import Imprecise, precision
from boundcalc.errors import LimitError

Rounding = Literal["up", "down", "nearest"]

DIGITS = 20
_MPF_BITS = 128
_MAX_EXPANDED_EXPONENT = 100_000
_MAX_WHOLE_POWER = 100
_LOG10_2 = math.log10(2)
_DECIMAL_ROUNDINGS = {"up": ROUND_CEILING, "down": ROUND_FLOOR, "nearest": ROUND_HALF_EVEN}
_SIDES = {"up": "c", "down": "f", "nearest": "n"}
_HALF = arb(0.5)
_POWERS_OF_TEN = [arb(10**power) for power in range(_MAX_WHOLE_POWER)]
# A ball this narrow that still straddles a half is taken to be that half.
_HAIR = arb(2) ** -512


class Real(mpmath.mpf):  # type: ignore[misc]
    """The decimal `mantissa` x 10^`exponent`, which also works as an `mpmath.mpf`.

    `rounding` is "exact", or says on which side of the true value this one lies. `str`, `format`,
    `float` and `shortened` keep to the safe side, which an exact bound has too. Arithmetic gives a
    plain, uncertified `mpf`.
    """

    mantissa: int
    exponent: int
    rounding: Rounding | Literal["exact"]
    _side: Rounding

    def __new__(
        cls,
        mantissa: int,
        exponent: int,
        rounding: Rounding | Literal["exact"],
        side: Rounding = "nearest",
    ) -> Self:
        self: Self = object.__new__(cls)
        self.mantissa, self.exponent, self.rounding = mantissa, exponent, rounding
        self._side = side if rounding == "exact" else rounding
        return self

    @property
    def _mpf_(self) -> Any:
        # Made on demand: most results are only printed.
        if (exact := self._fraction()) is not None:
            bits = _MPF_BITS + self.mantissa.bit_length() + 3 * max(self.exponent, 0)
            return mpmath.libmp.from_rational(*exact.as_integer_ratio(), bits, _SIDES[self._side])
        with precision(_MPF_BITS + self.exponent.bit_length()):
            ball = self.mantissa * arb(10) ** self.exponent
            end = {"up": ball.upper, "down": ball.lower}.get(self._side, ball.mid)()
        return mpmath.libmp.from_man_exp(*map(int, end.man_exp()))

    def _fraction(self) -> Fraction | None:
        """The decimal itself, unless it is too long to write out."""
        is_short = abs(self.exponent) <= _MAX_EXPANDED_EXPONENT
        return self.mantissa * Fraction(10) ** self.exponent if is_short else None

    def _to_round(self) -> Fraction:
        """A fraction that goes to the same whole number, however it is rounded."""
        if (exact := self._fraction()) is not None:
            return exact
        if self.exponent > 0:
            raise LimitError(f"{self} has too many digits to write out as a whole number.")
        return Fraction((self.mantissa > 0) - (self.mantissa < 0), 10)

    def __int__(self) -> int:
        return int(self._to_round())

    __trunc__ = __int__

    def __floor__(self) -> int:
        return math.floor(self._to_round())

    def __ceil__(self) -> int:
        return math.ceil(self._to_round())

    def __round__(self, places: int | None = None) -> int | float:
        return round(self._to_round()) if places is None else float(round(self._to_round(), places))

    def __reduce__(self) -> tuple[Any, ...]:
        return Real, (self.mantissa, self.exponent, self.rounding, self._side)

    def __str__(self) -> str:
        if not self.mantissa:
            return "0"
        figures = digits(abs(self.mantissa))
        leading = self.exponent + len(figures) - 1
        figures = figures.rstrip("0") if self.rounding == "exact" else figures
        # Zeros that only pad a rounded number would pass for known digits.
        if self.rounding != "exact" and self.exponent > 0:
            text = f"{figures[0]}.{figures[1:]}".rstrip(".") + f"e{digits(leading)}"
        else:
            text = place_point(figures, leading)
        return "-" * (self.mantissa < 0) + text

    __repr__ = __str__

    def __format__(self, spec: str) -> str:
        if not spec or abs(self.exponent) > _MAX_EXPANDED_EXPONENT:
            return str(self)
        with localcontext(rounding=_DECIMAL_ROUNDINGS[self._side]):
            return format(Decimal(str(self)), spec)

    def __float__(self) -> float:
        nearest = float(str(self))
        if self._side == "nearest" or (self.rounding == "exact" and self == nearest):
            return nearest
        is_unsafe, safety = (
            (self.__gt__, math.inf) if self._side == "up" else (self.__lt__, -math.inf)
        )
        # A float is read both as its repr and as its binary value, so both must be safe.
        while nearest != safety and (is_unsafe(nearest) or is_unsafe(Fraction(nearest))):
            nearest = math.nextafter(nearest, safety)
        return nearest

    def _beside(self, other: Any) -> tuple[Any, Any]:
        """Both in one type. An exact 0.1 equals the float 0.1, as floats are read elsewhere."""
        if isinstance(other, Real):
            shift = other.exponent - self.exponent
            if abs(shift) <= _MAX_EXPANDED_EXPONENT:
                return self.mantissa, other.mantissa * Fraction(10) ** shift
            other = mpmath.mp.make_mpf(other._mpf_)
        if isinstance(other, numbers.Rational):
            other = Fraction(int(other.numerator), int(other.denominator))
        elif isinstance(other, numbers.Real) and not hasattr(other, "_mpf_"):
            other = Decimal(str(other)) if math.isfinite(other) else float(other)
        if isinstance(other, Fraction | Decimal):
            if (exact := self._fraction()) is not None:
                return exact, other
            other = mpmath.mpmathify(other)
        return mpmath.mp.make_mpf(self._mpf_), other

    def __eq__(self, other: object) -> Any:
        return operator.eq(*self._beside(other))

    def __ne__(self, other: object) -> Any:
        return operator.ne(*self._beside(other))

    def __lt__(self, other: object) -> Any:
        return operator.lt(*self._beside(other))

    def __le__(self, other: object) -> Any:
        return operator.le(*self._beside(other))

    def __gt__(self, other: object) -> Any:
        return operator.gt(*self._beside(other))

    def __ge__(self, other: object) -> Any:
        return operator.ge(*self._beside(other))

    def __hash__(self) -> int:
        exact = self._fraction()
        return hash(exact if exact and exact.denominator == 1 else float(str(self)))

    def shortened(self, figures: int, rounding: Rounding | None = None) -> "Real":
        """With at most that many figures, rounded the same way unless told otherwise."""
        way = rounding or self._side
        short = rounded(fmpq(self.mantissa), way, figures)
        label = self.rounding if short.rounding == "exact" else way
        if short.rounding == "exact" and len(digits(abs(self.mantissa))) <= figures:
            return self
        return Real(short.mantissa, short.exponent + self.exponent, label, self._side)

    def as_formula(self) -> Any:
        return to_sympy(self.tree())

    def tree(self) -> Formula:
        return decimal_number(f"{digits(self.mantissa)}e{digits(self.exponent)}")


def rounded(number: Value, rounding: Rounding, figures: int = DIGITS) -> Real:
    """A rational, or a ball that is narrow enough, to so many significant figures."""
    if number == 0:
        return Real(0, 0, "exact")
    ball = number if type(number) is arb else arb(number)
    if ball.rel_accuracy_bits() < figures / _LOG10_2 + 8 and type(number) is not fmpq:
        raise Imprecise
    exponent = _leading_exponent(ball) - figures + 1
    while True:
        mantissa, is_exact = _scaled(number, exponent, rounding)
        if abs(mantissa) < 10**figures:
            return Real(mantissa, exponent, "exact" if is_exact else rounding, rounding)
        exponent += 1


def clearly_rounded(ball: arb, rounding: Rounding, figures: int) -> Real | None:
    """The usual case, quickly: a ball of ordinary size, strictly between two such decimals."""
    size = abs(float(ball))
    places = figures - 1 - math.floor(math.log10(size)) if 0 < size < math.inf else -1
    if not 0 <= places < _MAX_WHOLE_POWER:
        return None
    scaled = ball * _POWERS_OF_TEN[places]
    if scaled.contains_integer():
        return None
    whole = (scaled + _HALF if rounding == "nearest" else scaled).floor().unique_fmpz()
    if whole is None:
        return None
    mantissa, least = int(whole) + (rounding == "up"), 10 ** (figures - 1)
    return Real(mantissa, -places, rounding) if least < abs(mantissa) < 10 * least else None


def _leading_exponent(ball: arb) -> int:
    """The exponent of the first figure, or one less."""
    mantissa, twos = map(int, ball.mid().man_exp())
    size = mantissa.bit_length() + twos - 1
    if abs(size) < 2**30:
        return math.floor(size * _LOG10_2 - 1e-6)
    with precision(size.bit_length() + 30):
        return int((size * arb.const_log2() / arb.const_log10()).lower().fmpq().floor())


def _scaled(number: Value, exponent: int, rounding: Rounding) -> tuple[int, bool]:
    """number / 10^exponent as a whole number, and whether nothing was lost."""
    if type(number) is fmpq:
        exact = number / fmpq(10) ** exponent
        whole = {"up": exact.ceil, "down": exact.floor}.get(rounding, exact.__round__)()
        return int(whole), exact.q == 1
    if abs(exponent) < _MAX_WHOLE_POWER:
        return _whole_part(
            number * 10**-exponent if exponent < 0 else number / 10**exponent, rounding
        ), False
    with precision(ctx.prec + 2 * exponent.bit_length()):
        return _whole_part(number * arb(10) ** fmpz(-exponent), rounding), False


def _whole_part(ball: arb, rounding: Rounding) -> int:
    if rounding == "nearest" and (ball + _HALF).contains_integer() and ball.rad() > _HAIR:
        raise Imprecise
    end = ball.upper() if rounding == "up" else ball.lower() if rounding == "down" else ball.mid()
    mantissa, twos = map(int, end.man_exp())
    if twos >= 0:
        return mantissa << twos
    carry = {"up": (1 << -twos) - 1, "down": 0, "nearest": 1 << -twos - 1}[rounding]
    return (mantissa + carry) >> -twos


def as_rational(value: int | Real) -> fmpq:
    """The decimal itself, whichever way it was rounded."""
    return value.mantissa * fmpq(10) ** value.exponent if isinstance(value, Real) else fmpq(value)
