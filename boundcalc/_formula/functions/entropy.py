"""The relative entropy of two coins, and its inverse."""

from flint import arb, ctx, fmpq

from boundcalc._formula.functions.record import Function, Identity, Value, Values, falls, rises, u
from boundcalc._formula.tree import ONE, ZERO, Variable, call, equal, exp, log

p, q, r = map(Variable, "pqr")
_MOST_NEWTON_STEPS = 200


def relative_entropy(p: Value, q: Value) -> Value:
    if p == q:
        return fmpq(0)
    sides = ((p, q), (1 - p, 1 - q))
    return sum((arb(0) if a == 0 else a * arb(a / b).log() for a, b in sides), arb(0))


def _kl_inverse(bias: Value, budget: Value) -> Value:
    if bias == 1 or budget == 0:
        return bias
    if not (budget > 0 and bias < 1 and (bias == 0 or bias > 0)):
        return arb.nan()
    # Beside the bias, the two terms of the entropy cancel down to the budget.
    mantissa, twos = map(int, (arb(budget).min(arb(1)) * (1 - bias)).mid().man_exp())
    lost = -twos - mantissa.bit_length()
    if lost > 8 * ctx.prec:
        return arb(bias).union(bias + (arb(budget) / 2).sqrt())  # Pinsker's inequality
    wanted = arb(2) ** -ctx.prec
    with ctx.extraprec(max(lost, 0) + 24):
        return _by_newton(arb(bias), arb(budget), wanted)


def _by_newton(bias: arb, budget: arb, wanted: arb) -> arb:
    """In t = -log(1 - p) the entropy is convex, so Newton's steps come down to the root."""
    rest = 1 - bias
    entropy = -rest * rest.log() - (0 if bias == 0 else bias * bias.log())

    def chance(t: arb) -> arb:
        return -(-t).expm1()

    def excess(t: arb) -> arb:
        return rest * t - bias * chance(t).log() - entropy - budget

    t = (budget + entropy) / rest
    if (near := bias + (2 * bias * rest * budget).sqrt() + 2 * budget) < 1:
        t = t.min(-(-near).log1p())
    for _ in range(_MOST_NEWTON_STEPS):
        t = t.mid()
        step = excess(t) / (1 - bias / chance(t))
        t -= step.mid()
        if not abs(step) > t * wanted:
            break
    spread = 4 * step.abs_upper() + t * wanted
    low, high = (t - spread).lower(), (t + spread).upper()
    is_bracket = chance(low) > bias and excess(low) < 0 < excess(high)
    return chance(low).union(chance(high)) if is_bracket else arb.nan()


KL = Function(
    name="kl",
    parameters=(p, q),
    domain=(p >= 0, q > 0, p <= 1, q < 1),
    ball=relative_entropy,
    derivatives=(log(p / q) - log((1 - p) / (1 - q)), (q - p) / (q * (1 - q))),
    trends=(
        *(rises(q, q >= p, strict=True), falls(q, q <= p, strict=True)),
        *(rises(p, p >= q, strict=True), falls(p, p <= q, strict=True)),
    ),
    values=(Values(ZERO),),
    convex=True,
    identities=(
        Identity(p * log(p / q) + (1 - p) * log((1 - p) / (1 - q)), (p > 0, p < 1)),
        Identity(-log(1 - q), (equal(p, 0),)),
        Identity(-log(q), (equal(p, 1),)),
    ),
    # 0 log 0 is log 0^0.
    unfolded=log(p**p) - p * log(q) + log((1 - p) ** (1 - p)) - (1 - p) * log(1 - q),
)
_P = call("kl_inv", q, r)
_PER_BUDGET = _P * (1 - _P) / (_P - q)
KL_INV = Function(
    name="kl_inv",
    parameters=(q, r),
    domain=(q >= 0, q <= 1, r >= 0),
    ball=_kl_inverse,
    derivatives=((log(_P / q) - log((1 - _P) / (1 - q))) * _PER_BUDGET, _PER_BUDGET),
    trends=(rises(q), rises(r, q < 1, strict=True), rises(r)),
    values=(
        Values(q, ONE),
        Values(ZERO, open=True, when=(r > 0,)),
        Values(None, ONE, open=True, when=(q < 1,)),
    ),
    identities=(
        Identity(q, (equal(r, 0),)),
        Identity(ONE, (equal(q, 1),)),
        Identity(1 - exp(-r), (equal(q, 0),)),
    ),
    inverse=KL(q, u),
    latex=r"\operatorname{kl}^{-1}#*",
)
