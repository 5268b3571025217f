"""The error function and the normal law."""

import math

from flint import arb, arb_series, ctx, fmpq

from boundcalc._formula.functions.elementary import KEEPS_SIGN, exact_at
from boundcalc._formula.functions.record import (
    Estimate,
    Expansion,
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
    HALF,
    MINUS_ONE,
    ONE,
    PI,
    TWO,
    ZERO,
    Number,
    add,
    call,
    exp,
    log,
    sqrt,
)

_FAR = 1000


def _erfc(x: arb) -> arb:
    """Far out, Arb's own ball is wider than the value."""
    if x < -_FAR:
        return 2 - _erfc(-x)
    if not x > _FAR:
        return x.erfc()
    # The asymptotic series alternates around the value, so its next term bounds the error.
    total, step = arb(0), arb(1)
    for k in range(min(ctx.prec // 16 + 2, _FAR**2)):
        total += step
        step *= -(2 * k + 1) / (2 * x * x)
    return total.union(total + step) * (-x * x).exp() / (x * arb.const_sqrt_pi())


def _normal_law(x: Value) -> Value:
    return fmpq(1, 2) if x == 0 else _erfc(-x / arb(2).sqrt()) / 2


def _normal_quantile(chance: Value) -> Value:
    if 2 * chance > 1:
        return -_normal_quantile(1 - chance)
    if 4 * chance > 1:
        return fmpq(0) if 2 * chance == 1 else arb(2 * chance - 1).erfinv() * arb(2).sqrt()
    return -arb(2 * chance).erfcinv() * arb(2).sqrt()


def _erfc_series(length: int) -> Expansion:
    steps = (math.prod(range(-1, -2 * k, -2)) / (2 * u**2) ** k for k in range(length))
    return Expansion(exp(-(u**2)) / u / sqrt(PI), add(*steps), 2 * length)


ERFC = Function(
    name="erfc",
    domain=(),
    ball=exact_at(0, 1, _erfc),
    series=arb_series.erfc,
    floats="erfc",
    derivatives=(-2 * exp(-(u**2)) / sqrt(PI),),
    trends=(falls(strict=True),),
    values=(Values(ZERO, TWO, open=True),),
    identities=(Identity(2 - call("erfc", -u), (u < 0,)),),
    estimates=(Estimate(c * exp(-u * u) / u, Number(42, 100), Number(57, 100), (u >= 1,)),),
    reflection=2 - call("erfc", u),
    at_infinity=_erfc_series,
    inverse=call("erfinv", 1 - u),
    sympy="erfc",
)
ERF = Function(
    name="erf",
    domain=(),
    definition=1 - ERFC(u),
    ball=exact_at(0, 0, arb.erf),
    floats="erf",
    trends=(rises(strict=True),),
    values=(Values(MINUS_ONE, ONE, open=True), *KEEPS_SIGN),
    inverse=call("erfinv", u),
    sympy="erf",
)
PHI = Function(
    name="Phi",
    domain=(),
    definition=ERFC(-u / sqrt(2)) / 2,
    ball=_normal_law,
    floats="ndtr",
    derivatives=(exp(-(u**2) / 2) / sqrt(2 * PI),),
    trends=(rises(strict=True),),
    values=(Values(ZERO, ONE, open=True),),
    inverse=call("Phi_inv", u),
    latex=r"\Phi#*",
)
PHI_INV = Function(
    name="Phi_inv",
    domain=(u > 0, u < 1),
    ball=_normal_quantile,
    floats="ndtri",
    derivatives=(sqrt(2 * PI) * exp(call("Phi_inv", u) ** 2 / 2),),
    trends=(rises(strict=True),),
    values=(Values(ZERO, open=True, when=(u > HALF,)), Values(None, ZERO, True, (u < HALF,))),
    identities=(Identity(-call("Phi_inv", 1 - u), (u > HALF,)),),
    estimates=(
        Estimate(-c * sqrt(-2 * log(u)), HALF, ONE, (u <= Number(1, 10),)),
        Estimate(c * sqrt(-2 * log(1 - u)), HALF, ONE, (u >= Number(9, 10),)),
    ),
    inverse=PHI(u),
    latex=r"\Phi^{-1}#*",
)
ERFINV = Function(
    name="erfinv",
    domain=(u > -1, u < 1),
    definition=PHI_INV((1 + u) / 2) / sqrt(2),
    ball=lambda x: fmpq(0) if x == 0 else _normal_quantile((1 + x) / 2) / arb(2).sqrt(),
    floats="erfinv",
    trends=(rises(strict=True),),
    values=KEEPS_SIGN,
    inverse=ERF(u),
    latex=r"\operatorname{erf}^{-1}#*",
    sympy="erfinv",
)
