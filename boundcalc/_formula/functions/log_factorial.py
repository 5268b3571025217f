"""log u! and its derivatives, in which proofs about factorials work. Users cannot write them."""

import math
from fractions import Fraction
from functools import cache, partial

from flint import arb, fmpq

from boundcalc._formula.functions.record import (
    Expansion,
    Function,
    Identity,
    Value,
    Values,
    falls,
    rises,
    u,
)
from boundcalc._formula.tree import HALF, ONE, PI, ZERO, Formula, Number, add, call, equal, log

NAME = "gamma"
_LARGEST_EXACT = 40


def applied(argument: Formula, order: int = 0) -> Formula:
    return call(NAME, argument, order)


def _ball(order: int, x: Value) -> Value:
    z = arb(x) + 1
    if order < 2:
        return z.digamma() if order else z.lgamma()
    return arb(order).zeta(z) * math.factorial(order - 1) * (1 - 2 * (order % 2))


def _derived(power: int, times: int) -> Formula:
    """A derivative of u^power."""
    return math.prod(range(power, power - times, -1)) * u ** (power - times)


def _derived_log(times: int) -> Formula:
    return _derived(-1, times - 1) if times else log(u)


def _stirling(order: int, length: int) -> Expansion:
    main = _derived_log(order - 1) if order else u * log(u) - u + log(2 * PI) / 2
    bernoulli = [fmpq.bernoulli(2 * k) / (2 * k * (2 * k - 1)) for k in range(1, length + 1)]
    corrections = (
        Fraction(int(b.p), int(b.q)) * _derived(-1 - 2 * k, order) for k, b in enumerate(bernoulli)
    )
    return Expansion(ONE, add(main, _derived_log(order) / 2, *corrections), 2 * length + 1)


@cache
def log_factorial(order: int) -> Function:
    """The record of derivative number `order`."""
    exact: list[Identity] = []
    if order == 0:
        trend, values = rises(u, u >= HALF, strict=True), Values(Number(-1, 8), open=True)
        exact += [Identity(log(PI / 4) / 2, (equal(u, HALF),))]
        exact += (
            Identity(log(math.factorial(n)), (equal(u, n),)) for n in range(_LARGEST_EXACT + 1)
        )
    elif order % 2:
        trend, values = rises(strict=True), Values(None, ZERO if order > 1 else None, open=True)
    else:
        trend, values = falls(strict=True), Values(ZERO, open=True)
    return Function(
        name=NAME,
        domain=(u > -1,),
        ball=partial(_ball, order),
        derivatives=(applied(u, order + 1),),
        trends=(trend,),
        values=(values,),
        identities=tuple(exact),
        rise=_derived_log(order),
        at_infinity=partial(_stirling, order),
    )
