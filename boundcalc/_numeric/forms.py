"""An exact normal form for numbers built from logarithms, roots and exponentials.

Balls can never show that two equal numbers are equal. Here a number is a polynomial, with rational
coefficients, in atoms such as log 2, sqrt 3 and e. Only true identities are used, so a form that
comes out rational is that rational. The converse can fail, which leaves a tie unsettled.
"""

from collections.abc import Hashable, Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from math import floor, gcd, lcm
from typing import Any, NamedTuple, TypeAlias

from flint import fmpz

_MAX_TERMS = 400
_MAX_BITS = 2**18
_MAX_FACTORED_BITS = 100


class Atom(NamedTuple):
    """A real number. All kinds but "other" are positive, so they may take any power.

    root: the positive form `of`, mostly with a power in (0, 1). exp: exp of the monomial `of`.
    log: log of the whole number `of` > 1. pi. other: anything else, told apart by `of`.
    """

    kind: str
    of: Any = None


Monomial: TypeAlias = frozenset[tuple[Atom, Fraction]]
Form: TypeAlias = frozenset[tuple[Monomial, Fraction]]

_UNIT: Monomial = frozenset()
ZERO: Form = frozenset()
ONE: Form = frozenset({(_UNIT, Fraction(1))})


class TooLarge(Exception):
    """The form has outgrown what is worth trying."""


def constant(number: Fraction | int) -> Form:
    return frozenset({(_UNIT, Fraction(number))}) if number else ZERO


def atom(kind: str, of: Hashable = None) -> Form:
    return _term({Atom(kind, of): Fraction(1)}, Fraction(1))


def as_rational(form: Form) -> Fraction | None:
    terms = dict(form)
    return terms.get(_UNIT, Fraction(0)) if terms.keys() <= {_UNIT} else None


def add(forms: Iterable[Form]) -> Form:
    total: dict[Monomial, Fraction] = {}
    for form in forms:
        for monomial, coefficient in form:
            total[monomial] = total.get(monomial, 0) + coefficient
    if len(total) > _MAX_TERMS:
        raise TooLarge
    return frozenset(term for term in total.items() if term[1])


def multiply(left: Form, right: Form) -> Form:
    if len(left) * len(right) > _MAX_TERMS:
        raise TooLarge
    return add(_term(_merged(a, b), x * y) for a, x in left for b, y in right)


def whole_power(form: Form, exponent: int) -> Form:
    """Any whole power of a single term, or a positive one of a sum."""
    if len(form) == 1:
        ((monomial, coefficient),) = form
        powers = {factor: power * exponent for factor, power in monomial}
        if _is_modest_power(coefficient, exponent):
            is_unit = abs(coefficient) == 1
            return _term(powers, coefficient ** (exponent % 2 if is_unit else exponent))
        primes = ((prime, count * exponent) for prime, count in _primes(abs(coefficient)))
        sign = -1 if coefficient < 0 and exponent % 2 else 1
        return _term(_merged(powers.items(), primes), Fraction(sign))
    if exponent > _MAX_TERMS:
        raise TooLarge
    return reduce(multiply, [form] * exponent, ONE)


def exp(form: Form) -> Form:
    factors = []
    for monomial, coefficient in form:
        (only, power), *others = monomial or [(Atom("one"), Fraction(1))]
        if only.kind == "log" and power == 1 and not others:
            factors.append(_term({Atom("root", constant(only.of)): coefficient}, Fraction(1)))
        else:
            factors.append(_term({Atom("exp", monomial): coefficient}, Fraction(1)))
    return reduce(multiply, factors, ONE)


def positive_power(form: Form, exponent: Fraction) -> Form:
    """A rational power of a positive form."""
    factors = _positive_factors(form)
    return _term({factor: power * exponent for factor, power in factors.items()}, Fraction(1))


def log(form: Form) -> Form:
    """The logarithm of a positive form."""
    factors = _positive_factors(form)
    return add(multiply(constant(power), _log_of(factor)) for factor, power in factors.items())


def _log_of(factor: Atom) -> Form:
    if factor.kind == "exp":
        return frozenset({(factor.of, Fraction(1))})
    if factor.kind != "root":
        return atom("other", ("log", atom(*factor)))
    number = as_rational(factor.of)
    return atom("other", ("log", factor.of)) if number is None else atom("log", int(number))


def _positive_factors(form: Form) -> dict[Atom, Fraction]:
    """A positive form as powers of positive atoms. A sum is one atom, less its common factor."""
    (monomial, coefficient), *others = form
    if others or coefficient < 0 or any(factor.kind == "other" for factor, _ in monomial):
        sizes = [size for _, size in form]
        coefficient = Fraction(
            gcd(*(size.numerator for size in sizes)), lcm(*(size.denominator for size in sizes))
        )
        rest = frozenset((each, size / coefficient) for each, size in form)
        monomial = frozenset({(Atom("root", rest), Fraction(1))})
    return _merged(monomial, _primes(coefficient))


def _primes(number: Fraction) -> list[tuple[Atom, Fraction]]:
    return [
        (Atom("root", constant(prime)), Fraction(direction * count))
        for whole, direction in ((number.numerator, 1), (number.denominator, -1))
        for prime, count in _factors(whole)
    ]


@lru_cache(maxsize=256)
def _factors(whole: int) -> list[tuple[int, int]]:
    """Primes, except that a large cofactor is left whole."""
    if whole.bit_length() <= _MAX_FACTORED_BITS:
        return [(int(prime), int(count)) for prime, count in fmpz(whole).factor()]
    found, rest = [], fmpz(whole)
    for prime, _ in rest.gcd(fmpz.primorial_ui(fmpz(1000))).factor():
        count = 0
        while rest % prime == 0:
            step = 1
            while rest % prime ** (2 * step) == 0:
                step *= 2
            rest, count = rest // prime**step, count + step
        found.append((int(prime), count))
    return found + (
        _factors(int(rest)) if rest.bit_length() <= _MAX_FACTORED_BITS else [(int(rest), 1)]
    )


def _merged(*monomials: Iterable[tuple[Atom, Fraction]]) -> dict[Atom, Fraction]:
    powers: dict[Atom, Fraction] = {}
    for monomial in monomials:
        for factor, power in monomial:
            powers[factor] = powers.get(factor, 0) + power
    return powers


def _term(powers: dict[Atom, Fraction], coefficient: Fraction) -> Form:
    """One term, with the whole part of each root's power multiplied out unless that is huge."""
    kept, spilled = {}, []
    for factor, power in powers.items():
        whole = floor(power) if factor.kind == "root" else 0
        is_modest = whole and all(_is_modest_power(size, whole) for _, size in factor.of)
        if is_modest and (whole > 0 or len(factor.of) == 1):
            spilled.append(whole_power(factor.of, whole))
            power -= whole
        if power:
            kept[factor] = power
    return reduce(multiply, spilled, frozenset({(frozenset(kept.items()), coefficient)}))


def _is_modest_power(number: Fraction, exponent: int) -> bool:
    size = max(number.numerator.bit_length(), number.denominator.bit_length()) - 1
    return size * abs(exponent) <= _MAX_BITS
