"""The circular functions and their inverses, in radians."""

from flint import arb, arb_series

from boundcalc._formula.functions.elementary import ABS, FLOOR, KEEPS_SIGN, exact_at
from boundcalc._formula.functions.record import (
    Expansion,
    Function,
    Identity,
    Trend,
    Values,
    falls,
    rises,
    u,
)
from boundcalc._formula.tree import (
    HALF,
    MINUS_ONE,
    ONE,
    PI,
    ZERO,
    Formula,
    Relation,
    add,
    call,
    equal,
    sqrt,
)


def _sin(angle: Formula) -> Formula:
    return call("sin", angle)


def _atan(slope: Formula) -> Formula:
    return call("atan", slope)


def _atan_series(length: int) -> Expansion:
    steps = ((-1) ** k / ((2 * k + 1) * u ** (2 * k + 1)) for k in range(length))
    return Expansion(ONE, PI / 2 - add(*steps), 2 * length + 1)


def _wave(peak: Formula) -> tuple[Trend, ...]:
    """It falls for half a turn after each peak, and rises for the other half."""
    since_peak = u - peak - 2 * PI * FLOOR((u - peak) / (2 * PI))
    return falls(u, since_peak <= PI, strict=True), rises(u, since_peak >= PI, strict=True)


SIN = Function(
    name="sin",
    domain=(),
    ball=exact_at(0, 0, arb.sin),
    series=arb_series.sin,
    floats="sin",
    derivatives=(call("cos", u),),
    trends=_wave(PI / 2),
    values=(
        Values(MINUS_ONE, ONE),
        Values(ZERO, open=True, when=(u > 0, u < PI)),
        Values(None, ZERO, open=True, when=(u < 0, u > -PI)),
        Values(None, ZERO, open=True, when=(u > PI, u < 2 * PI)),
        Values(ZERO, when=(u >= 0, u <= PI)),
        Values(None, ZERO, when=(u <= 0, u >= -PI)),
        Values(None, ZERO, when=(u >= PI, u <= 2 * PI)),
    ),
    # These bring the angle down to at most pi/4.
    identities=(
        Identity(-_sin(-u), (u < 0,)),
        Identity((-1) ** FLOOR(u / PI) * _sin(u - PI * FLOOR(u / PI)), (u >= PI,)),
        Identity(_sin(PI - u), (u > PI / 2, u < PI)),
        Identity(sqrt(HALF), (equal(u, PI / 4),)),
        Identity(HALF, (equal(u, PI / 6),)),
        Identity(sqrt(3) / 2, (equal(u, PI / 3),)),
        Identity(sqrt(1 - _sin(PI / 2 - u) ** 2), (u > PI / 4, u <= PI / 2)),
    ),
    reflection=-_sin(u),
    turn=(PI / 2, call("cos", u)),
    latex=r"\sin#*",
    sympy="sin",
)
COS = Function(
    name="cos",
    domain=(),
    ball=exact_at(0, 1, arb.cos),
    series=arb_series.cos,
    floats="cos",
    derivatives=(-SIN(u),),
    trends=_wave(ZERO),
    values=(
        Values(MINUS_ONE, ONE),
        Values(ZERO, open=True, when=(u > -PI / 2, u < PI / 2)),
        Values(None, ZERO, open=True, when=(u > PI / 2, u < 3 * PI / 2)),
        Values(ZERO, when=(u >= -PI / 2, u <= PI / 2)),
        Values(None, ZERO, when=(u >= PI / 2, u <= 3 * PI / 2)),
    ),
    identities=(
        Identity(SIN(PI / 2 - u)),
        Identity(sqrt(3) / 2, (equal(u, PI / 6),)),
        Identity(sqrt(HALF), (equal(u, PI / 4),)),
        Identity(HALF, (equal(u, PI / 3),)),
    ),
    reflection=call("cos", u),
    turn=(PI / 2, -SIN(u)),
    latex=r"\cos#*",
    sympy="cos",
)
TAN = Function(
    name="tan",
    domain=(Relation(COS(u), "!=", 0),),
    definition=SIN(u) / COS(u),
    ball=exact_at(0, 0, arb.tan),
    floats="tan",
    trends=(rises(strict=True),),
    values=(
        Values(ZERO, open=True, when=(u > 0, u < PI / 2)),
        Values(None, ZERO, open=True, when=(u < 0, u > -PI / 2)),
    ),
    latex=r"\tan#*",
    sympy="tan",
)
ATAN = Function(
    name="atan",
    domain=(),
    ball=exact_at(0, 0, arb.atan),
    series=arb_series.atan,
    floats="arctan",
    derivatives=(1 / (1 + u**2),),
    trends=(rises(strict=True),),
    values=(Values(-PI / 2, PI / 2, open=True), *KEEPS_SIGN),
    identities=(
        Identity(-_atan(-u), (u < 0,)),
        Identity(PI / 2 - _atan(1 / u), (u > 1,)),
        Identity(PI / 4, (equal(u, 1),)),
        Identity(PI / 6, (equal(u, 1 / sqrt(3)),)),
        Identity(PI / 3, (equal(u, sqrt(3)),)),
    ),
    reflection=-_atan(u),
    at_infinity=_atan_series,
    inverse=TAN(u),
    latex=r"\arctan#*",
    sympy="atan",
)
ASIN = Function(
    name="asin",
    domain=(u >= -1, u <= 1),
    ball=exact_at(0, 0, arb.asin),
    series=arb_series.asin,
    floats="arcsin",
    derivatives=(1 / sqrt(1 - u**2),),
    trends=(rises(strict=True),),
    values=(Values(-PI / 2, PI / 2), *KEEPS_SIGN),
    identities=(
        Identity(u * PI / 2, (equal(ABS(u), 1),)),
        Identity(PI / 2, (equal(u, 1),)),
        Identity(PI / 6, (equal(u, HALF),)),
        Identity(ATAN(u / sqrt(1 - u**2)), (ABS(u) < 1,)),
    ),
    reflection=-call("asin", u),
    inverse=SIN(u),
    latex=r"\arcsin#*",
    sympy="asin",
)
ACOS = Function(
    name="acos",
    domain=ASIN.domain,
    definition=PI / 2 - ASIN(u),
    ball=exact_at(1, 0, arb.acos),
    floats="arccos",
    trends=(falls(strict=True),),
    values=(Values(ZERO, PI), Values(ZERO, open=True, when=(u < 1,))),
    inverse=COS(u),
    latex=r"\arccos#*",
    sympy="acos",
)
