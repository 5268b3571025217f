"""The laws of logarithms, each applied only where its arguments are proved positive."""

from collections.abc import Callable
from dataclasses import replace

import sympy
from sympy import Integer, S

from boundcalc._derive import algebra
from boundcalc._derive.algebra import is_constant, is_equation, positive, powers
from boundcalc._derive.bound import Bound, advance, setting
from boundcalc._derive.proving import Check, Setting
from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula
from boundcalc.errors import InputError


class Expander:
    """`checks` gathers the proofs that were used. A logarithm without them is left whole."""

    def __init__(self, known: Setting, splits: Callable[[Formula], bool]) -> None:
        """`splits` picks the factors that get a logarithm of their own."""
        self._known, self._splits = known, splits
        self.checks: list[Check] = []

    def everywhere(self, formula: Formula) -> Formula:
        return tree.transform(
            formula, lambda part: self.log(part.args[0]) if isinstance(part, sympy.log) else part
        )

    def log(self, argument: Formula) -> Formula:
        if argument.func is sympy.exp:
            return argument.args[0]
        is_product = powers(argument) != [(argument, 1)]
        is_power = argument.is_Pow and not is_product
        if is_power and self._splits(argument) and self._is_positive(argument.base):
            return tree.mul(argument.exp, self.log(argument.base))
        if not is_product:
            return tree.log(argument)
        own = [(base, n) for base, n in powers(argument) if self._splits(base)]
        rest = tree.mul(*(algebra.raised(b, n) for b, n in powers(argument) if (b, n) not in own))
        if not own or not all(map(self._is_positive, [*(base for base, _ in own), rest])):
            return tree.log(argument)
        logs = [self._log_of_power(base, count) for base, count in own]
        return tree.add(*([] if rest is S.One else [tree.log(rest)]), *logs)

    def _log_of_power(self, base: Formula, count: int) -> Formula:
        if count < 0 and self._is_small(base):
            return tree.mul(Integer(-count), tree.log(tree.reciprocal(base)))
        return tree.mul(Integer(count), self.log(base))

    def _is_small(self, base: Formula) -> bool:
        """Whether log(1/x) reads better than -log(x)."""
        return bool(base.is_Symbol and is_small(self._known, base.name))

    def _is_positive(self, formula: Formula) -> bool:
        if formula.is_Rational:
            return bool(formula.p > 0)
        check = self._known.glance(positive(formula), "its logarithm is taken")
        self.checks += [check] if check else []
        return bool(check)


def is_small(known: Setting, name: str) -> bool:
    """Whether the variable is one that bounds are studied for as it shrinks."""
    is_accuracy = name.rstrip("0123456789_") in ("eps", "delta")
    return is_accuracy or known.variable(name)._bounds.high is not None


def is_variable_power(base: Formula) -> bool:
    """Such as (e*m/d)^d, or exp(x)."""
    exponent = base.exp if base.is_Pow else base.args[0] if base.func is sympy.exp else S.One
    return not is_constant(exponent)


def is_power_or_function(base: Formula) -> bool:
    return is_variable_power(base) or bool(tree.name_of(base) and base.args)


def expand_logs(bound: Bound) -> Bound:
    """Give powers and symbolic functions logarithms of their own: log(a*x^d), log(a*C(r))."""
    expander = Expander(Setting(bound.variables, bound.assumes), is_power_or_function)
    after = replace(
        bound,
        requires=tuple(map(expander.everywhere, bound.requires)),
        concludes=tuple(map(expander.everywhere, bound.concludes)),
    )
    return advance(bound, after, "Expand the logarithms", expander.checks)


def take_logs(bound: Bound) -> Bound:
    """Take the logarithm of both sides of each conclusion, which are proved positive."""
    if not bound.concludes or any(map(is_equation, bound.concludes)):
        raise InputError("taking logarithms needs conclusions that are inequalities.")
    known = setting(bound)
    expander = Expander(known, is_variable_power)
    sides = [tree.arguments_of(line) for line in bound.concludes]
    checks = [known.prove(positive(s), "its logarithm is taken") for pair in sides for s in pair]
    lines = [
        tree.rebuild(line, [*map(expander.log, pair)])
        for line, pair in zip(bound.concludes, sides, strict=True)
    ]
    after = replace(bound, concludes=tuple(lines))
    return advance(bound, after, "Take logarithms", [*checks, *expander.checks])
