"""Products as a number and powers of other bases, and back again as a paper would write them.

Nothing here is trusted. What it writes is a proposal, for `tidy.accepts` to judge.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import fmpz

from boundcalc._formula import tree
from boundcalc._formula.tree import Add, Call, Formula, Mul, Number, Power

Powers = dict[Formula, Fraction]

_LARGEST_EXPONENT = 64
_MOST_BITS = 4096
_MOST_BITS_TO_FACTOR = 64
_LOG_OF_TWO = tree.log(2)


def powers(
    formula: Formula, count: Fraction = Fraction(1), *, roots: bool = False
) -> list[tuple[Formula, Fraction]]:
    """A product as its bases, each with its exponent. With `roots`, a root is spread out too."""
    if count.denominator > 1 and not roots:
        return [(formula, count)]
    match formula:
        case Mul(factors):
            return [pair for part in factors for pair in powers(part, count, roots=roots)]
        case Power(base, Number(exponent)) if _is_modest(exponent * count):
            return powers(base, exponent * count, roots=roots)
        case Call("exp", (Number(exponent),)) if _is_modest(exponent * count):
            return [(tree.E, exponent * count)]
    return [(formula, count)]


def is_single(formula: Formula) -> bool:
    """Whether it is neither a product nor a power that `powers` takes apart."""
    return powers(formula) == [(formula, Fraction(1))]


def _is_modest(exponent: Fraction) -> bool:
    return max(abs(exponent.numerator), exponent.denominator) <= _LARGEST_EXPONENT


def raised(base: Formula, count: Fraction | int) -> Formula:
    """A power as it is usually written: 1/x^2, and not x^(-2)."""
    size = tree.power(base, max(count, -count))
    return size if count >= 0 else tree.reciprocal(size)


class Monomial(NamedTuple):
    scale: Fraction
    powers: Powers

    @classmethod
    def of(cls, formula: Formula, *, roots: bool = False) -> "Monomial":
        """Raises `ZeroDivisionError` if it divides by the number 0."""
        scale, found = Fraction(1), Powers()
        for base, count in powers(formula, roots=roots):
            for piece, times in _primes(base) if roots and count.denominator > 1 else [(base, 1)]:
                found[piece] = found.get(piece, Fraction(0)) + count * times
        for base, count in found.items():
            whole = math.floor(count)
            if isinstance(base, Number) and (roots or whole == count) and _can_fold(base, whole):
                scale, found[base] = scale * base.value**whole, count - whole
        return cls(scale, {base: count for base, count in found.items() if count})

    def written(self, *, roots: bool = False, is_term: bool = False) -> Formula:
        """With `roots`, the bases that stand under roots share one. A term keeps its minus."""
        if not (self.scale and self.powers):
            return Number(self.scale)
        scale, found = self if is_term else self._without_minus()
        if roots:
            scale, found = _under_one_root(scale, found)
        top: list[Formula] = [Number(scale.numerator)]
        bottom: list[Formula] = [Number(scale.denominator)]
        late: list[Formula] = []
        for base, count in sorted(found.items(), key=lambda pair: bool(tree.variables(pair[0]))):
            group = bottom if count < 0 else late if _is_long(base) else top
            group.append(raised(base, abs(count)))
        if _LOG_OF_TWO in bottom and late and late[-1].op == "log":
            bottom.remove(_LOG_OF_TWO)
            late.append(tree.reciprocal(_LOG_OF_TWO))
        if len(top) == 1 and abs(scale.numerator) == 1 and len(late) == 1 and late[0].op != "add":
            top, late = top + late, []
        return tree.mul(*top, tree.reciprocal(tree.mul(*bottom)), *late)

    def _without_minus(self) -> "Monomial":
        """1 - x for -(x - 1), but not the other way."""
        for base, count in self.powers.items() if self.scale < 0 else ():
            is_difference = isinstance(base, Add) and any(map(tree.is_negated, base.args))
            if count % 2 == 1 and is_difference and base.args[0] != tree.ONE:
                turned = tree.add(*sorted(map(tree.neg, base.args), key=tree.is_negated))
                if turned not in self.powers:
                    found = {turned if b is base else b: n for b, n in self.powers.items()}
                    return Monomial(-self.scale, found)
        return self


def _primes(base: Formula) -> list[tuple[Formula, int]]:
    if not (isinstance(base, Number) and base.p > 0) or _bits(base) > _MOST_BITS_TO_FACTOR:
        return [(base, 1)]
    sides = (base.p, 1), (base.q, -1)
    return [(Number(int(p)), side * int(n)) for part, side in sides for p, n in fmpz(part).factor()]


def _bits(number: Number) -> int:
    return max(number.p.bit_length(), number.q.bit_length())


def _can_fold(base: Number, exponent: int) -> bool:
    return abs(exponent) == 1 or _bits(base) * abs(exponent) <= _MOST_BITS


def _under_one_root(scale: Fraction, found: Powers) -> Monomial:
    inside = {base: count for base, count in found.items() if count.denominator > 1}
    outside = {base: count for base, count in found.items() if base not in inside}
    for base in inside:
        if isinstance(base, Number) and base.p > 1 and scale.denominator % base.p == 0:
            scale, inside[base] = scale * base.p, inside[base] - 1
    degree = math.lcm(*(count.denominator for count in inside.values()))
    if len(inside) < 2 or not _is_modest(Fraction(degree)):
        return Monomial(scale, outside | inside)
    root = Fraction(-1 if max(inside.values()) < 0 else 1, degree)
    radicand = product(tree.mul(*(raised(base, count / root) for base, count in inside.items())))
    return Monomial(scale, outside | {radicand: outside.get(radicand, Fraction(0)) + root})


def _is_long(base: Formula) -> bool:
    is_power = isinstance(base, Power) and bool(tree.variables(base.exponent))
    return is_power or any(isinstance(p, Call) and tree.variables(p) for p in tree.walk(base))


def product(formula: Formula) -> Formula:
    """One fraction, and then the logarithms and exponentials."""
    return Monomial.of(formula).written()


def collected(formula: Formula, *, roots: bool = False) -> Formula:
    """A sum with like terms joined."""
    totals: dict[frozenset[tuple[Formula, Fraction]], Monomial] = {}
    for term in tree.terms_of(formula):
        scale, found = Monomial.of(term, roots=roots)
        key = frozenset(found.items())
        before = totals.get(key, Monomial(Fraction(0), found))
        totals[key] = before._replace(scale=before.scale + scale)
    kept = [total for total in totals.values() if total.scale]
    terms = [total.written(roots=roots, is_term=len(kept) > 1) for total in kept]
    if terms and tree.is_negated(terms[0]):
        terms.sort(key=tree.is_negated)
    return tree.add(*terms)


def gathered(terms: Sequence[Formula]) -> Formula:
    """The sum, with the factors that all terms share put in front."""
    first, *others = map(Monomial.of, terms)
    shared = {b: n for b, n in first.powers.items() if all(o.powers.get(b) == n for o in others)}
    is_shared = all(other.scale == first.scale != 0 for other in others)
    front = Monomial(first.scale if is_shared else Fraction(1), shared).written()
    rest = (Monomial.of(term / front).written(is_term=True) for term in terms)
    return product(front * tree.add(*rest))
