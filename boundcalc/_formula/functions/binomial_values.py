"""Binomial coefficients, their partial sums and binomial tails, exact or as balls."""

import math
from functools import lru_cache

from flint import arb, ctx, fmpq, fmpz, fmpz_poly

from boundcalc._formula.functions.record import EXACT_BITS, Value
from boundcalc.errors import LimitError

_MAX_TERMS = 200_000
_MAX_EXACT_TERMS = 2_000
_FEW_TERMS = 200


def choose(n: Value, k: Value) -> Value:
    """The binomial coefficient of n, k >= 0, by the gamma function."""
    if type(n) is fmpq and type(k) is fmpq:
        if n.q == 1 and k.q == 1:
            if k > n:
                return fmpq(0)
            k = min(k, n - k)
        if k.q == 1 and k * n.height_bits() <= EXACT_BITS:
            count = int(k.p)
            if n.q == 1:
                return fmpq((n.p - count + 1).rising(count) // fmpz.fac_ui(k.p))
            if count <= _MAX_EXACT_TERMS:
                product = fmpq(1)
                for index in range(count):
                    product *= (n - index) / (index + 1)
                return product
    # The gamma functions of a huge n cancel, and take as many bits with them as n has.
    with ctx.extraprec(min(n.height_bits(), EXACT_BITS) if type(n) is fmpq else 0):
        return arb(n + 1).gamma() * arb(k + 1).rgamma() * arb(n - k + 1).rgamma()


def partial_sum(total: fmpz, most: fmpz, exact_bits: int = EXACT_BITS) -> Value:
    """The sum of binomial(total, i) over i <= most."""
    most = min(most, total)
    if most <= _MAX_EXACT_TERMS and most * total.bit_length() <= exact_bits:
        term = result = fmpz(1)
        for index in range(int(most)):
            term = term * (total - index) // (index + 1)
            result += term
        return fmpq(result)
    if 4 * most < total:
        return _sum_downwards(most, total, arb(1), arb(1))
    everything = fmpq(2) ** total if total <= EXACT_BITS else arb(2) ** total
    return everything * tail(most, total, fmpq(1, 2))


def tail(most: fmpz, total: fmpz, bias: Value) -> Value:
    """The chance of at most `most` heads in `total` tosses."""
    if most >= total or bias == 0:
        return fmpq(1)
    if bias == 1 or most < 0:
        return fmpq(0)
    if 2 * most + 1 == total and bias == fmpq(1, 2):
        return fmpq(1, 2)
    # Exact values are dear, and needed only at a tie, which is what drives the precision up.
    is_exact = type(bias) is fmpq and total * bias.height_bits() <= 4 * ctx.prec
    is_exact = is_exact and most <= _MAX_EXACT_TERMS
    bias = bias if is_exact else arb(bias)
    if not is_exact and arb(most) > total * bias:
        return 1 - _sum_downwards(total - most - 1, total, 1 - bias, bias)
    return _sum_downwards(most, total, bias, 1 - bias)


@lru_cache(maxsize=64)
def _weights(most: int, total: int) -> fmpz_poly:
    """In the ratios of binomial(total, most - j), for j from 0."""
    weights = [math.prod(range(total - most + 1, total + 1))]
    for heads in range(most, 0, -1):
        weights.append(weights[-1] * heads // (total - heads + 1))
    return fmpz_poly(weights)


def _sum_downwards(most: fmpz, total: fmpz, bias: Value, against: Value) -> Value:
    """Terms from `most` down. Their ratios fall, so a geometric series bounds what is left."""
    odds = against / bias
    first = choose(fmpq(total), fmpq(most)) * bias**most * against ** (total - most)
    if most <= _FEW_TERMS and total.bit_length() <= 64:
        # Over a common denominator it is a polynomial in the odds, which FLINT evaluates.
        weights = _weights(int(most), int(total))
        return first * weights(odds) / weights[0]
    term = result = odds**0
    negligible = arb(2) ** -ctx.prec
    for count, heads in enumerate(range(int(most), 0, -1)):
        ratio = odds * heads / (total - heads + 1)
        term *= ratio
        result += term
        if count % 16 == 15 and type(term) is arb:
            if ratio < 1 and term < negligible:
                return first * (result + arb(0).union(term * ratio / (1 - ratio)))
            if count > _MAX_TERMS:
                raise LimitError(f"a binomial tail needs over {_MAX_TERMS:,} terms, the limit.")
    return first * result
