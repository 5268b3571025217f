"""Isolates a positive unknown in an inequality by algebra, noting what each step assumes."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import sympy
from sympy import Integer, Rational, S

from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula, to_text
from boundcalc._formula.old_tree import add, call, div, log, mul, neg, power, sub
from boundcalc._formula.tidy import tidy

_MAX_TERMS = 12
_LONGEST_INLINE = 8

_Terms = dict[tuple[Fraction, int], Formula]
"""The coefficient of x^p (log x)^q, by (p, q)."""


class NoClosedForm(Exception):
    pass


class Limit(NamedTuple):
    """unknown >= `formula` if `is_lower`, and <= otherwise. `names` are used in `formula`."""

    is_lower: bool
    formula: Formula
    names: tuple[tuple[str, Formula], ...] = ()


class Isolator:
    """`sign` gives the sign of a formula, recording it as a proviso unless it is certain.
    `assume` records a relation. `fresh` gives an unused name like the one asked for.
    `order` is Ge, or Gt for a strict inequality."""

    def __init__(
        self,
        unknown: str,
        sign: Callable[[Formula], int],
        assume: Callable[[Formula], None],
        fresh: Callable[[str], str],
        order: type,
    ) -> None:
        self._order = order
        self._unknown = unknown
        self._sign = sign
        self._assume = assume
        self._fresh = fresh

    def limits(self, larger: Formula, smaller: Formula) -> list[Limit]:
        """Limits on the unknown that together give larger >= smaller."""
        if not (self._varies(larger) or self._varies(smaller)):
            self._assume(call(self._order, larger, smaller))
            return []
        if isinstance(smaller, sympy.Max):
            return [limit for term in smaller.args for limit in self.limits(larger, term)]
        if isinstance(smaller, sympy.Abs):
            return self.limits(larger, call(sympy.Max, smaller.args[0], neg(smaller.args[0])))
        if isinstance(larger, sympy.Min):
            return [limit for term in larger.args for limit in self.limits(term, smaller)]
        if self._varies(larger) != self._varies(smaller):
            is_lower = self._varies(larger)
            side, target = (larger, smaller) if is_lower else (smaller, larger)
            if side.is_Symbol:
                return [Limit(is_lower, tidy(target))]
            if peeled := self._peeled(side, target):
                inner, target, direction = peeled
                is_above = (direction > 0) == is_lower
                # Above a positive target it is positive; below one, nothing says so.
                if not is_above and (isinstance(side, sympy.log) or _is_base(inner, side)):
                    self._positive(inner)
                return self.limits(inner, target) if is_above else self.limits(target, inner)
        return self._mixed(larger, smaller)

    def _varies(self, formula: Formula) -> bool:
        return self._unknown in tree.variables(formula)

    def _positive(self, formula: Formula) -> Formula:
        self._assume(call(sympy.Gt, tidy(formula), S.Zero))
        return formula

    def _peeled(self, side: Formula, target: Formula) -> tuple[Formula, Formula, int] | None:
        """Undoes the outermost operation: what is left, its target, and 1 or -1 for the order."""
        parts = tree.arguments_of(side)
        fixed = [part for part in parts if not self._varies(part)]
        if len(parts) - len(fixed) != 1:
            return None
        inner = next(part for part in parts if self._varies(part))
        if side.is_Add:
            return inner, sub(target, add(*fixed)), 1
        if side.is_Mul:
            return inner, div(target, mul(*fixed)), self._sign(mul(*fixed))
        if isinstance(side, sympy.log):
            return inner, call(sympy.exp, target), 1
        if isinstance(side, sympy.exp):
            return inner, log(self._positive(target)), 1
        if side.is_Pow and inner is side.exp:
            return mul(inner, log(self._positive(side.base))), log(self._positive(target)), 1
        if side.is_Pow:
            return inner, power(self._positive(target), div(S.One, side.exp)), self._sign(side.exp)
        return None

    def _mixed(self, larger: Formula, smaller: Formula) -> list[Limit]:
        """The unknown stands in several places: try the sides, their logs, and their squares."""
        shapes: list[Callable[[Formula], Formula]] = [
            lambda side: side,
            tree.expanded_log,
            lambda side: tidy(power(side, Integer(2))),
        ]
        for index, shape in enumerate(shapes):
            try:
                terms = self._collect(sub(shape(larger), shape(smaller)))
                solve = _method_for(terms)
            except NoClosedForm:
                continue
            for factor in (*tree.factors_of(larger), *tree.factors_of(smaller)) if index else ():
                self._positive(factor)
            return solve(self)
        return self._without_denominator(larger, smaller)

    def _without_denominator(self, larger: Formula, smaller: Formula) -> list[Limit]:
        for order, (side, other) in ((1, (larger, smaller)), (-1, (smaller, larger))):
            factors = list(tree.factors_of(side))
            for factor in factors:
                if tree.is_reciprocal(factor) and self._varies(factor):
                    factors.remove(factor)
                    cleared = mul(*factors), mul(other, self._positive(factor.base))
                    return self._mixed(*cleared[::order])
        raise NoClosedForm

    def _collect(self, formula: Formula) -> _Terms:
        if not self._varies(formula):
            return {(Fraction(0), 0): formula}
        if formula.is_Symbol:
            return {(Fraction(1), 0): S.One}
        if formula.is_Add or formula.is_Mul:
            return reduce(_plus if formula.is_Add else _times, map(self._collect, formula.args))
        inner = self._collect(formula.args[0])
        exponent = formula.exp if formula.is_Pow and formula.exp.is_Rational else None
        if exponent is not None and exponent.is_Integer and 1 < exponent.p <= _MAX_TERMS:
            return reduce(_times, [inner] * exponent.p)
        ((p, q), coefficient), *others = inner.items()
        if others or q or (exponent is None and not isinstance(formula, sympy.log)):
            raise NoClosedForm
        if exponent is None:
            constant = log(self._positive(coefficient))
            return {(Fraction(0), 0): constant, (Fraction(0), 1): Rational(p)}
        base = coefficient if exponent.is_Integer else self._positive(coefficient)
        return {(p * Fraction(exponent.p, exponent.q), 0): power(base, exponent)}

    def linear(self, p: Fraction, slope: Formula, constant: Formula) -> list[Limit]:
        """slope u + constant >= 0, with u = x^p."""
        root = neg(div(constant, slope))
        limit = Limit(self._sign(slope) > 0, root if p == 1 else self._positive(root))
        return [self._of_power(p, limit)]

    def quadratic(
        self, p: Fraction, square: Formula, slope: Formula, constant: Formula
    ) -> list[Limit]:
        """square u^2 + slope u + constant >= 0, with u = x^p and exactly one positive root."""
        direction = self._sign(square)
        if self._sign(constant) == direction:
            raise NoClosedForm
        a, b, c = (mul(Integer(direction), each) for each in (square, slope, constant))
        root = power(sub(power(b, Integer(2)), mul(Integer(4), a, c)), S.Half)
        return [self._of_power(p, Limit(direction > 0, div(sub(root, b), mul(Integer(2), a))))]

    def lambert(
        self, p: Fraction, slope: Formula, of_log: Formula, constant: Formula
    ) -> list[Limit]:
        """slope u + of_log log x + constant >= 0, with u = x^p."""
        direction = self._sign(slope)
        weight = neg(div(of_log, mul(Rational(p), slope)))
        turns = self._sign(weight) > 0
        values = tidy(weight if turns else neg(weight)), tidy(neg(div(constant, slope)))
        a, b = (
            sympy.Symbol(self._fresh(name)) if len(to_text(value)) > _LONGEST_INLINE else value
            for name, value in zip("ab", values, strict=True)
        )
        names = tuple(
            (x.name, value) for x, value in zip((a, b), values, strict=True) if x != value
        )
        if not turns:
            # u + a log u = b has one root.
            root = mul(a, call(sympy.LambertW, div(call(sympy.exp, div(b, a)), a)))
            return [self._of_power(p, Limit(direction > 0, root, names))]
        # u = a log u + b has two. The larger, past which u wins for good, is on the branch -1.
        self._assume(call(sympy.Ge, tidy(add(div(values[1], values[0]), log(values[0]))), S.One))
        argument = neg(div(call(sympy.exp, neg(div(b, a))), a))
        larger = neg(mul(a, call(sympy.LambertW, argument, S.NegativeOne)))
        smaller = neg(mul(a, call(sympy.LambertW, argument)))
        limits = [Limit(True, larger, names)]
        if direction < 0:
            limits = [Limit(True, smaller, names), Limit(False, larger, names)]
        return [self._of_power(p, limit) for limit in limits]

    def _of_power(self, p: Fraction, limit: Limit) -> Limit:
        """From a positive limit on x^p to one on x."""
        if p == 1:
            return limit._replace(formula=tidy(limit.formula))
        root = power(limit.formula, Rational(1 / p))
        return Limit(limit.is_lower == (p > 0), tidy(root), limit.names)


def _is_base(part: Formula, formula: Formula) -> bool:
    return bool(formula.is_Pow and part is formula.base)


def _method_for(terms: _Terms) -> Callable[[Isolator], list[Limit]]:
    """Dividing by a power of x changes nothing, so only the gaps between powers matter."""
    terms = {key: tidied for key, c in terms.items() if (tidied := tidy(c)) is not S.Zero}
    logs = [p for p, q in terms if q]
    if len(logs) > 1 or any(q > 1 for _, q in terms) or not terms:
        raise NoClosedForm
    origin = logs[0] if logs else min(p for p, _ in terms)
    constant = terms.get((origin, 0), S.Zero)
    rest = sorted((p - origin, c) for (p, q), c in terms.items() if not q and p != origin)
    if len(rest) == 1 and logs:
        return lambda isolator: isolator.lambert(*rest[0], terms[origin, 1], constant)
    if len(rest) == 1:
        return lambda isolator: isolator.linear(*rest[0], constant)
    if len(rest) == 2 and not logs and rest[1][0] == 2 * rest[0][0]:
        return lambda isolator: isolator.quadratic(rest[0][0], rest[1][1], rest[0][1], constant)
    raise NoClosedForm


def _plus(left: _Terms, right: _Terms) -> _Terms:
    total = {key: add(left.get(key, S.Zero), right.get(key, S.Zero)) for key in left | right}
    if len(total) > _MAX_TERMS:
        raise NoClosedForm
    return total


def _times(left: _Terms, right: _Terms) -> _Terms:
    products = (
        {(p + r, q + s): mul(a, b)} for (p, q), a in left.items() for (r, s), b in right.items()
    )
    return {key: tidy(coefficient) for key, coefficient in reduce(_plus, products).items()}
