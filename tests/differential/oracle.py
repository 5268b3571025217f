"""The meaning of a formula, in fractions and mpmath. Written from the manual, without boundcalc.

A formula is a Fraction, a name, or a tuple of an operation and its operands. Those of a binder are
its body, its index and its two ends.
"""

import math
import operator
from fractions import Fraction

import mpmath
from mpmath import mp, mpf

RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
RELATIONS |= {"==": operator.eq, "!=": operator.ne}
BINDERS = ("sum", "product", "integral", "inf", "sup")
INFINITIES = {"oo": mpmath.inf, "-oo": -mpmath.inf}


class Undefined(Exception):
    """The formula has no value."""


class Doubt(Exception):
    """Floating point cannot judge: a tie, heavy cancellation, or a value too large."""


class Patience:
    """Operations left for the case in hand. Sums of slow functions could take hours."""

    left = math.inf
    COSTS = (("kl_inv", 600), ("erfinv", 60), ("Phi_inv", 60), ("lambertw", 20))

    @classmethod
    def spend(cls, operation):
        cls.left -= dict(cls.COSTS).get(operation, 1)
        trust(cls.left > 0)


def real(x):
    return mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x


def is_exact(*values):
    return all(isinstance(x, Fraction) for x in values)


def need(condition):
    if not condition:
        raise Undefined


def trust(condition):
    if not condition:
        raise Doubt


def add(a, b):
    if is_exact(a, b):
        return a + b
    total = real(a) + real(b)
    trust(abs(total) > mpmath.ldexp(abs(real(a)), -mp.prec // 2))
    return total


def sub(a, b):
    return add(a, -b)


def mul(a, b):
    if a == 0 or b == 0:
        return Fraction(0)
    return a * b if is_exact(a, b) else real(a) * real(b)


def div(a, b):
    need(b != 0)
    return mul(a, 1 / b)


def floor(x):
    if is_exact(x):
        return Fraction(math.floor(x))
    trust(abs(x) < 1e20)
    nearest = Fraction(int(mpmath.nint(x)))
    return nearest - (sub(x, nearest) < 0)


def is_whole(x):
    """A rounded value is never found whole: close to a whole number, its floor is in doubt."""
    return real(floor(x)) == real(x) if not is_exact(x) else x.denominator == 1


def power(a, b):
    if a == 0:
        need(b >= 0)
        return Fraction(b == 0)
    if b == 0 or (is_exact(a) and a == 1):
        return Fraction(1)
    need(a > 0 or is_whole(b))
    trust(abs(b) < 1e15)
    if is_exact(a, b) and abs(b) * (a.numerator * a.denominator).bit_length() < 3000:
        if b.denominator == 1:
            return a**b.numerator
        root = Fraction(*(int(mpmath.nint(mpf(it) ** real(Fraction(1, b.denominator))))
                          for it in a.as_integer_ratio()))  # fmt: skip
        if b.denominator < 10 and root**b.denominator == a:
            return root**b.numerator
    return real(a) ** (int(b) if a < 0 else real(b))


def log(x):
    need(x > 0)
    return Fraction(0) if sub(x, Fraction(1)) == 0 else mpmath.log(real(x))


def smooth(function, at_zero, largest=1e15):
    def apply(x):
        trust(abs(x) < largest)
        return Fraction(at_zero) if x == 0 else function(real(x))

    return apply


def factorial(n):
    need(n >= 0)
    trust(n < 1e12)
    if is_exact(n) and n.denominator == 1 and n < 300:
        return Fraction(math.factorial(int(n)))
    return mpmath.factorial(real(n))


def binomial(n, k):
    need(n >= 0 and k >= 0)
    trust(n < 1e12 and k < 1e12)
    rest = sub(n, k)
    if rest < 0 and is_whole(rest):
        return Fraction(0)
    if is_exact(n, k) and n.denominator == k.denominator == 1 and n < 2000:
        return Fraction(math.comb(int(n), int(k)))
    return mpmath.binomial(real(n), real(k))


def kl(p, q):
    one = Fraction(1)
    need(p >= 0 and sub(one, p) >= 0 and q > 0 and sub(one, q) > 0)
    pairs = [(p, q), (sub(one, p), sub(one, q))]
    return add(*(a and mul(a, log(div(a, b))) for a, b in pairs))


def lambertw(x, branch=0):
    need(add(x, 1 / mp.e) > 0 and (branch == 0 or x < 0))
    return x and mpmath.lambertw(real(x), int(branch)).real


def kl_inv(q, budget):
    one = Fraction(1)
    need(q >= 0 and sub(one, q) >= 0 and budget >= 0)
    if q == 1 or budget == 0:
        return q
    trust(1e-15 < real(budget) < 40 * real(1 - q))
    q, low, high = real(q), real(q), mpf(1)
    for _ in range(min(mp.prec, 1400) - 8):
        p = (low + high) / 2
        spent = (q and q * mpmath.log(q / p)) + (1 - q) * mpmath.log((1 - q) / (1 - p))
        low, high = (p, high) if spent <= real(budget) else (low, p)
    return low


def circular(function, at_zero):
    def apply(x):
        result = smooth(function, at_zero)(x)
        trust(x == 0 or abs(x) < 1 or abs(result) > mpmath.ldexp(1, -mp.prec // 4))
        return result

    return apply


def on_unit_interval(function, exact, is_closed):
    """An inverse function on [-1, 1], which is 0 at `exact`."""

    def apply(x):
        room = sub(Fraction(1), abs(x))
        need(room > 0 or (is_closed and room == 0))
        return Fraction(0) if is_exact(x) and x == exact else function(real(x))

    return apply


sin, cos = circular(mpmath.sin, 0), circular(mpmath.cos, 1)
erfinv = on_unit_interval(mpmath.erfinv, 0, is_closed=False)


def gamma(x):
    need(x > 0)
    return div(factorial(x), x)


def extreme(sign):
    def apply(best, *others):
        for other in others:
            best = other if sign * sub(other, best) > 0 else best
        return best

    return apply


OPERATIONS = {
    "+": add,
    "-": sub,
    "*": mul,
    "/": div,
    "^": power,
    "neg": operator.neg,
    "sqrt": lambda x: power(x, Fraction(1, 2)),
    "log": log,
    "log2": lambda x: div(log(x), +mp.ln2),
    "exp": smooth(mpmath.exp, 1),
    "cosh": smooth(mpmath.cosh, 1),
    "sinh": smooth(mpmath.sinh, 0),
    "tanh": smooth(mpmath.tanh, 0),
    "erf": smooth(mpmath.erf, 0),
    "erfc": smooth(mpmath.erfc, 1, 1e6),
    "abs": abs,
    "floor": floor,
    "ceil": lambda x: -floor(-x),
    "max": extreme(1),
    "min": extreme(-1),
    "factorial": factorial,
    "binomial": binomial,
    "kl": kl,
    "lambertw": lambertw,
    "sin": sin,
    "cos": cos,
    "tan": lambda x: div(sin(x), cos(x)),
    "asin": on_unit_interval(mpmath.asin, 0, is_closed=True),
    "acos": on_unit_interval(mpmath.acos, 1, is_closed=True),
    "atan": smooth(mpmath.atan, 0, math.inf),
    "Phi": smooth(mpmath.ncdf, Fraction(1, 2), 1e6),
    "Phi_inv": lambda p: mul(mpmath.sqrt(2), erfinv(sub(2 * p, Fraction(1)))),
    "erfinv": erfinv,
    "gamma_fn": gamma,
    "kl_inv": kl_inv,
}


def finite(kind, body, index, low, high, at):
    """A sum or a product, term by term."""
    low, high = value(low, at), value(high, at)
    trust(is_whole(low) and is_whole(high) and high - low < 1500)
    total = Fraction(kind == "product")
    for i in range(int(low), int(high) + 1):
        total = (add if kind == "sum" else mul)(total, value(body, {**at, index: Fraction(i)}))
        if is_exact(total) and (total.numerator * total.denominator).bit_length() > 20_000:
            total = real(total)
    return total


def value(formula, at):
    if isinstance(formula, Fraction):
        return formula
    if isinstance(formula, str):
        return at[formula] if formula in at else +{"e": mp.e, "pi": mp.pi}[formula]
    operation, *operands = formula
    Patience.spend(operation)
    if operation in ("sum", "product"):
        return finite(*formula, at)
    result = OPERATIONS[operation](*(value(operand, at) for operand in operands))
    trust(is_exact(result) or abs(mpmath.mag(result)) < 10**12)
    return result


def holds(relation, at):
    """True, False, or None where a side has no value."""
    sign, left, right = relation
    try:
        return RELATIONS[sign](sub(value(left, at), value(right, at)), 0)
    except Undefined:
        return None
