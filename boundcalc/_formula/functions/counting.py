"""Factorials, and binomial coefficients and tails."""

from collections.abc import Callable
from functools import partial

from flint import arb, fmpq, fmpz

from boundcalc._formula.functions import binomial_values, log_factorial
from boundcalc._formula.functions.elementary import FLOOR, floor_of
from boundcalc._formula.functions.record import (
    EXACT_BITS,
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
    HALF,
    ONE,
    PI,
    TWO,
    ZERO,
    Binder,
    Number,
    Variable,
    call,
    equal,
    exp,
    log,
    sqrt,
    whole,
)

n, k, p, i = map(Variable, "nkpi")
_MAX_EXACT_FACTORIAL = 10_000


def _factorial(x: Value) -> Value:
    if isinstance(x, fmpq) and x.q == 1 and x <= _MAX_EXACT_FACTORIAL:
        return fmpq(fmpz.fac_ui(x.p))
    return arb(x + 1).lgamma().exp()


def _on_counts(function: Callable[..., Value]) -> Callable[..., Value]:
    """A function whose first two arguments are whole numbers, or balls too wide to tell."""

    def ball(first: Value, second: Value, *rest: Value) -> Value:
        a, b = (floor_of(count) for count in (first, second))
        if isinstance(a, fmpq) and isinstance(b, fmpq):
            return function(a.p, b.p, *rest)
        return arb.nan()

    return ball


def _binomial_sum(total: Value, most: Value) -> Value:
    """At the end of an interval a ball will do, and is far quicker than a long exact sum."""
    exact_bits = EXACT_BITS if isinstance(total, fmpq) else 2048
    return _on_counts(partial(binomial_values.partial_sum, exact_bits=exact_bits))(total, most)


FACTORIAL = Function(
    name="factorial",
    domain=(u >= 0,),
    ball=_factorial,
    series=lambda x: (x + 1).lgamma().exp(),
    # It falls to 0.8856 at 0.4616, and rises from there.
    trends=(
        rises(u, u >= Number(47, 100), strict=True),
        falls(u, u <= Number(46, 100), strict=True),
    ),
    values=(Values(Number(88, 100)),),
    convex=True,
    identities=(
        Identity(sqrt(PI) / 2, (equal(u, HALF),)),
        Identity(u * call("factorial", u - 1), (u >= 1, u <= 30)),
    ),
    # Stirling's formula.
    estimates=(
        Estimate(exp((u + HALF) * log(u) - u + c), Number(91, 100), Number(101, 100), (u >= 1,)),
    ),
    unfolded=exp(log_factorial.applied(u)),
    latex="#^!",
    sympy="factorial",
)
GAMMA_FN = Function(
    name="gamma_fn",
    domain=(u > 0,),
    definition=FACTORIAL(u) / u,
    ball=lambda x: _factorial(x) / x,
    trends=(
        rises(u, u >= Number(147, 100), strict=True),
        falls(u, u <= Number(146, 100), strict=True),
    ),
    values=(Values(Number(88, 100)),),
    convex=True,
    latex=r"\Gamma#*",
    sympy="gamma",
)
_BOTH_WHOLE = (whole(n), whole(k))
BINOMIAL = Function(
    name="binomial",
    parameters=(n, k),
    domain=(n >= 0, k >= 0),
    ball=binomial_values.choose,
    series=lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
    trends=(
        rises(n, n >= k),
        rises(n, *_BOTH_WHOLE),
        rises(k, 2 * k <= n),
        falls(k, 2 * k >= n, n >= k),
        falls(k, 2 * k >= n, *_BOTH_WHOLE),
    ),
    values=(
        Values(ZERO, when=(n >= k,)),
        Values(ZERO, when=_BOTH_WHOLE),
        Values(ZERO, ZERO, when=(n < k, *_BOTH_WHOLE)),
    ),
    # n!/(n - k)! is (n + c)^k, as log(x - 1) < digamma(x) < log(x).
    estimates=(Estimate((n + c) ** k / FACTORIAL(k), -k, ONE, (n > k,)),),
    latex=r"\binom{#1}{#2}",
    sympy="binomial",
)
BINOMIAL_SUM = Function(
    name="binomial_sum",
    parameters=(n, k),
    domain=(n >= 0, whole(n), k >= 0),
    ball=_binomial_sum,
    trends=(rises(n), rises(k)),
    values=(Values(ONE),),
    # With j = floor(k), it lies between (n/j)^j and 2 n^j.
    estimates=(Estimate(c * n ** FLOOR(k), (1 + FLOOR(k)) ** -FLOOR(k), TWO, (n > k,)),),
    # From n to n + 1 it grows by a factor between 1 + j/(n + 1) and (n + 1)/(n + 1 - j).
    elasticity=Values(
        FLOOR(k) * (1 - (FLOOR(k) + 1) / (n + FLOOR(k))),
        FLOOR(k) * (1 + FLOOR(k) / (n - FLOOR(k))),
        when=(n >= k + 1, n >= 2),
    ),
    as_sum=Binder("sum", BINOMIAL(n, i), "i", ZERO, call("min", k, n)),
    whole=True,
    steps=(k,),
    latex=r"\sum_{#i \le #2} \binom{#1}{#i}",
)
_ON_CUBES = (2, 4, 14, 104, 1882, 94572, 15028134, 8378070864)  # OEIS A000609


def _cube_patterns(inputs: Value) -> Value:
    count = floor_of(inputs)
    if not isinstance(count, fmpq):
        return arb.nan()
    if count < len(_ON_CUBES):
        return fmpq(_ON_CUBES[int(count.p)])
    if count > EXACT_BITS:
        return arb.nan()
    return 2 * binomial_values.partial_sum(fmpz(2) ** int(count.p) - 1, count.p)


# The threshold functions on the p-cube: their number up to p = 7, and then Cover's bound on it.
CUBE_PATTERNS = Function(
    name="cube_patterns",
    domain=(u >= 0,),
    ball=_cube_patterns,
    trends=(rises(),),
    values=(Values(TWO),),
    whole=True,
    steps=(u,),
    latex=r"\tau#*",
)
_HOEFFDING = exp(-2 * n * (k / n - p) ** 2)
BINOMIAL_CDF = Function(
    name="binomial_cdf",
    parameters=(k, n, p),
    domain=(n >= 0, whole(n), k >= 0, p >= 0, p <= 1),
    ball=_on_counts(binomial_values.tail),
    trends=(rises(k), falls(n), falls(p)),
    values=(Values(ZERO, ONE),),
    estimates=(
        Estimate(c, ZERO, _HOEFFDING, (n > 0, k / n < p)),
        Estimate(1 - c, ZERO, _HOEFFDING, (n > 0, k / n > p)),
    ),
    as_sum=Binder("sum", BINOMIAL(n, i) * p**i * (1 - p) ** (n - i), "i", ZERO, call("min", k, n)),
    steps=(k,),
    latex=r"\Pr\left\{\mathrm{Bin}(#2, #3) \le #1\right\}",
)
