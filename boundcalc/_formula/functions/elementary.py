"""Exponentials, logarithms, and the functions that only compare and round."""

from collections.abc import Callable
from functools import partial, reduce

from flint import arb, arb_series, fmpq

from boundcalc._formula.functions.record import (
    Estimate,
    Function,
    Identity,
    Value,
    Values,
    c,
    falls,
    rises,
    u,
)
from boundcalc._formula.tree import (
    MINUS_ONE,
    ONE,
    ZERO,
    E,
    Number,
    Variable,
    call,
    equal,
    exp,
    log,
)

v = Variable("v")
KEEPS_SIGN = (Values(ZERO, open=True, when=(u > 0,)), Values(None, ZERO, open=True, when=(u < 0,)))


def exact_at(point: int, value: int, ball: Callable[[arb], arb]) -> Callable[[Value], Value]:
    """Arb's function, but exact at the one rational where its value is rational."""
    return lambda x: fmpq(value) if x == point else ball(arb(x))


def _pick(is_max: bool, best: Value, other: Value) -> Value:
    larger, smaller = (best, other) if is_max else (other, best)
    if larger <= smaller:
        return other
    if larger >= smaller:
        return best
    return arb(best).max(arb(other)) if is_max else arb(best).min(arb(other))


def _extreme(name: str, sympy: str, floats: str) -> Function:
    return Function(
        name=name,
        parameters=(u, v),
        variadic=True,
        domain=(),
        ball=lambda *numbers: reduce(partial(_pick, name == "max"), numbers),
        floats=floats,
        trends=(rises(u), rises(v)),
        unfolded=-call("max", -u, -v) if name == "min" else None,
        latex=rf"\{name}\left\{{#,\right\}}",
        sympy=sympy,
    )


def floor_of(x: Value) -> Value:
    if isinstance(x, fmpq):
        return fmpq(x.floor())
    nearest = x.floor().unique_fmpz() if x.rad() < 1 and x.abs_upper() < _LONGEST_WHOLE else None
    return x.floor() if nearest is None else fmpq(nearest)


# A larger whole number is too long to write out.
_LONGEST_WHOLE = arb(2) ** 20_000

EXP = Function(
    name="exp",
    domain=(),
    ball=exact_at(0, 1, arb.exp),
    series=arb_series.exp,
    floats="exp",
    derivatives=(exp(u),),
    trends=(rises(strict=True),),
    values=(Values(ZERO, open=True),),
    convex=True,
    inverse=log(u),
    latex=r"\exp#*",
    sympy="exp",
)
LOG = Function(
    name="log",
    domain=(u > 0,),
    ball=exact_at(1, 0, arb.log),
    series=arb_series.log,
    floats="log",
    derivatives=(1 / u,),
    trends=(rises(strict=True),),
    inverse=exp(u),
    latex=r"\log#*",
    sympy="log",
)
ABS = Function(
    name="abs",
    domain=(),
    ball=abs,
    floats="abs",
    derivatives=(call("abs", u) / u,),
    trends=(rises(u, u >= 0, strict=True), falls(u, u <= 0, strict=True)),
    values=(Values(ZERO),),
    convex=True,
    identities=(Identity(u, (u >= 0,)), Identity(-u, (u < 0,))),
    latex=r"\left|#1\right|",
    sympy="Abs",
)
MIN = _extreme("min", "Min", "minimum")
MAX = _extreme("max", "Max", "maximum")
FLOOR = Function(
    name="floor",
    domain=(),
    ball=floor_of,
    floats="floor",
    trends=(rises(),),
    estimates=(Estimate(u + c, MINUS_ONE, ZERO),),
    whole=True,
    latex=r"\left\lfloor #1\right\rfloor",
    sympy="floor",
)
CEIL = Function(
    name="ceil",
    domain=(),
    definition=-FLOOR(-u),
    ball=lambda x: -floor_of(-x),
    floats="ceil",
    trends=(rises(),),
    estimates=(Estimate(u + c, ZERO, ONE),),
    whole=True,
    latex=r"\left\lceil #1\right\rceil",
    sympy="ceiling",
)
_HALF_OF_EXP = Estimate(c * exp(u), Number(43, 100), Number(57, 100), (u >= 1,))
COSH = Function(
    name="cosh",
    domain=(),
    definition=(exp(u) + exp(-u)) / 2,
    ball=exact_at(0, 1, arb.cosh),
    floats="cosh",
    trends=(rises(u, u >= 0, strict=True), falls(u, u <= 0, strict=True)),
    values=(Values(ONE),),
    convex=True,
    estimates=(_HALF_OF_EXP,),
    latex=r"\cosh#*",
    sympy="cosh",
)
SINH = Function(
    name="sinh",
    domain=(),
    definition=(exp(u) - exp(-u)) / 2,
    ball=exact_at(0, 0, arb.sinh),
    floats="sinh",
    trends=(rises(strict=True),),
    values=KEEPS_SIGN,
    estimates=(_HALF_OF_EXP,),
    latex=r"\sinh#*",
    sympy="sinh",
)
TANH = Function(
    name="tanh",
    domain=(),
    definition=(exp(u) - exp(-u)) / (exp(u) + exp(-u)),
    ball=exact_at(0, 0, arb.tanh),
    floats="tanh",
    trends=(rises(strict=True),),
    values=(Values(MINUS_ONE, ONE, open=True), *KEEPS_SIGN),
    latex=r"\tanh#*",
    sympy="tanh",
)

_BRANCH_POINT = Identity(MINUS_ONE, (equal(u, -1 / E),))
_W, _LOWER_W = call("lambertw", u), call("lambertw_lower", u)
LAMBERTW = Function(
    name="lambertw",
    domain=(u >= -1 / E,),
    ball=exact_at(0, 0, arb.lambertw),
    series=arb_series.lambertw,
    derivatives=(exp(-_W) / (1 + _W),),
    trends=(rises(strict=True),),
    values=(Values(MINUS_ONE), *KEEPS_SIGN),
    identities=(_BRANCH_POINT, Identity(ONE, (equal(u, E),))),
    estimates=(Estimate(c * log(u), Number(1, 2), ONE, (u >= E,)),),
    inverse=u * exp(u),
    latex=r"\mathrm{W}_{0}#*",
    sympy="LambertW",
)
LAMBERTW_LOWER = Function(
    name="lambertw_lower",
    domain=(u >= -1 / E, u < 0),
    ball=lambda x: arb(x).lambertw(-1),
    derivatives=(exp(-_LOWER_W) / (1 + _LOWER_W),),
    trends=(falls(strict=True),),
    values=(Values(None, MINUS_ONE),),
    identities=(_BRANCH_POINT,),
    inverse=u * exp(u),
    latex=r"\mathrm{W}_{-1}#*",
    variant_of=("lambertw", -1),
)
