"""How a bound depends on the number of tasks n: the form a + b/n, the gain and the limit."""

from fractions import Fraction
from typing import NamedTuple

import sympy
from sympy import S

from boundcalc._derive import algebra
from boundcalc._derive.algebra import at_least, positive, same
from boundcalc._derive.proving import Check, Setting
from boundcalc._derive.tidying import tidy
from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula, parse
from boundcalc._model import Variable

TASKS = sympy.Symbol("n")

_GAIN = parse("1 <= max(a + b, c)/max(a + b/n, c) <= n")
_COEFFICIENTS = {name: Variable(name, range="[0, inf)") for name in "abc"}
_FASTER_THAN_ANY_POWER = Fraction(-1000)
_WIDEST_POWER = 8


def has_tasks(formula: Formula) -> bool:
    return TASKS.name in tree.variables(formula)


class Law(NamedTuple):
    """The bound is a + b/n, or the larger of that and `floor`."""

    a: Formula
    b: Formula
    floor: Formula | None = None


def law_of(formula: Formula) -> Law | None:
    entries = tree.arguments_of(formula) if isinstance(formula, sympy.Max) else (formula,)
    moving = [entry for entry in entries if has_tasks(entry)]
    found = _by_power(moving[0]) if len(moving) == 1 else None
    if found is None:
        return None
    a, b = (tidy(found.get(power, S.Zero)) for power in (0, -1))
    if not same(moving[0], tree.add(a, tree.div(b, TASKS))):
        return None
    floors = [entry for entry in entries if not has_tasks(entry)]
    return Law(a, b, tree.call(sympy.Max, *floors) if floors else None)


def _by_power(formula: Formula) -> dict[int, Formula] | None:
    """The coefficient of each power of n, if n occurs in no other way."""
    if not has_tasks(formula):
        return {0: formula}
    total: dict[int, Formula] = {}
    if formula.is_Add:
        for term in map(_by_power, tree.arguments_of(formula)):
            if term is None:
                return None
            total |= {p: tree.add(total.get(p, S.Zero), c) for p, c in term.items()}
        return total
    total = {0: S.One}
    for base, count in algebra.powers(formula):
        if base == TASKS or not has_tasks(base):
            factor = {count: S.One} if base == TASKS else {0: algebra.raised(base, count)}
        elif base.is_Add and count == 1 and (inner := _by_power(base)):
            factor = inner
        else:
            return None
        old, total = total, {}
        for p, q in ((p, q) for p in old for q in factor):
            total[p + q] = tree.add(total.get(p + q, S.Zero), tree.mul(old[p], factor[q]))
        if len(total) > _WIDEST_POWER:
            return None
    return total


def gain_of(law: Law, known: Setting) -> tuple[Formula, list[Check]]:
    """The bound at one task over the bound at n, and the checks that it lies between 1 and n."""
    floors = [] if law.floor is None else [law.floor]
    alone, together = (
        tree.call(sympy.Max, tree.add(law.a, share), *floors)
        for share in (law.b, tree.div(law.b, TASKS))
    )
    general = Setting(_COEFFICIENTS, [parse("a + b > 0")], deadline=known.deadline)
    checks = [
        *(
            known.glance(at_least(part, S.Zero), "a coefficient")
            for part in (law.a, law.b, *floors)
        ),
        known.glance(positive(tree.add(law.a, law.b)), "the bound at one task"),
        general.prove(_GAIN, "for any such a, b and c"),
    ]
    return tree.div(alone, together), checks


class _Growth(NamedTuple):
    """formula / (n^power * log(n)^logs) tends to `scale`, which may be 0."""

    scale: Formula
    rate: tuple[Fraction, Fraction]


_LEVEL = (Fraction(0), Fraction(0))


class Limits:
    """Limits as n grows, by the laws of limits. `checks` gathers the signs that they rest on."""

    def __init__(self, known: Setting) -> None:
        self._known = known
        self.checks: list[Check] = []

    def of(self, formula: Formula) -> Formula | None:
        """A formula, `sympy.oo`, or None if no limit was established."""
        growth = self._growth(formula)
        if growth is None:
            return None
        if growth.rate > _LEVEL:
            return sympy.oo if self._is_positive(growth.scale) else None
        return tidy(growth.scale) if growth.rate == _LEVEL else S.Zero

    def _is_positive(self, formula: Formula) -> bool:
        check = self._known.glance(positive(tidy(formula)), "a leading coefficient")
        self.checks += [check] if check else []
        return bool(check)

    def _growth(self, formula: Formula) -> _Growth | None:
        if not has_tasks(formula):
            return _Growth(formula, _LEVEL)
        if formula == TASKS:
            return _Growth(S.One, (Fraction(1), Fraction(0)))
        parts = [part for part in map(self._growth, tree.arguments_of(formula)) if part]
        if len(parts) < len(formula.args):
            return None
        if formula.is_Mul:
            powers, logs = zip(*(part.rate for part in parts), strict=True)
            rate = Fraction(sum(powers)), Fraction(sum(logs))
            return _Growth(tree.mul(*(part.scale for part in parts)), rate)
        if isinstance(formula, sympy.Max | sympy.Min):
            parts = self._contenders(parts, -1 if isinstance(formula, sympy.Max) else 1)
        if isinstance(formula, sympy.Add | sympy.Max | sympy.Min | sympy.Abs):
            rate = max(part.rate for part in parts)
            scales = [part.scale if part.rate == rate else S.Zero for part in parts]
            return _Growth(tree.rebuild(formula, scales), rate)
        return self._of_function(formula, parts[0])

    def _contenders(self, parts: list[_Growth], losing_sign: int) -> list[_Growth]:
        """Without the entries that outgrow the slowest in the direction that does not count."""
        slowest = min(part.rate for part in parts)
        return [
            part
            for part in parts
            if part.rate == slowest or not self._is_positive(tree.mul(S(losing_sign), part.scale))
        ]

    def _of_function(self, formula: Formula, inner: _Growth) -> _Growth | None:
        power, logs = inner.rate
        if formula.is_Pow and formula.exp.is_Rational:
            times = Fraction(formula.exp.p, formula.exp.q)
            if times > 0 or self._is_positive(inner.scale):
                return _Growth(tree.power(inner.scale, formula.exp), (power * times, logs * times))
        elif formula.is_Pow and not has_tasks(formula.exp):
            if inner.rate == _LEVEL and self._is_positive(inner.scale):
                return _Growth(tree.power(inner.scale, formula.exp), _LEVEL)
        elif isinstance(formula, sympy.log):
            if (power or not logs) and self._is_positive(inner.scale):
                slope = _Growth(sympy.Rational(power), (Fraction(0), Fraction(1)))
                return slope if power else _Growth(tree.log(inner.scale), _LEVEL)
        elif formula.func is sympy.exp:
            if inner.rate <= _LEVEL:
                scale = tree.call(sympy.exp, inner.scale) if inner.rate == _LEVEL else S.One
                return _Growth(scale, _LEVEL)
            if power > 0 and self._is_positive(tree.neg(inner.scale)):
                return _Growth(S.Zero, (_FASTER_THAN_ANY_POWER, Fraction(0)))
        elif isinstance(formula, sympy.floor | sympy.ceiling) and inner.rate > _LEVEL:
            return inner
        return None
