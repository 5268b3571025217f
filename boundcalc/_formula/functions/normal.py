"""The error function and the normal law."""

from flint import arb, ctx

from boundcalc._formula.functions.elementary import KEEPS_SIGN, exact_at
from boundcalc._formula.functions.record import (
    Estimate,
    Function,
    Identity,
    Values,
    c,
    falls,
    rises,
    u,
)
from boundcalc._formula.tree import MINUS_ONE, ONE, PI, TWO, ZERO, Number, call, exp, sqrt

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


ERFC = Function(
    name="erfc",
    domain=(),
    ball=exact_at(0, 1, _erfc),
    floats="erfc",
    derivatives=(-2 * exp(-(u**2)) / sqrt(PI),),
    trends=(falls(strict=True),),
    values=(Values(ZERO, TWO, open=True),),
    identities=(Identity(2 - call("erfc", -u), (u < 0,)),),
    estimates=(Estimate(c * exp(-u * u) / u, Number(42, 100), Number(57, 100), (u >= 1,)),),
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
    sympy="erf",
)
