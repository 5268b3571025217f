"""The laws of logarithms. They propose, under signs that are proved, and the kernel accepts."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from boundcalc._derive.algebra import is_equation, is_variable_power, on_sides
from boundcalc._derive.bound import Bound, advance, setting
from boundcalc._derive.proving import Check, Setting
from boundcalc._derive.rules import Reduction, u, v
from boundcalc._formula import tree
from boundcalc._formula.tree import Applied, Formula, Number, Power, Relation, log
from boundcalc._prove.products import is_single, powers, raised
from boundcalc.errors import InputError


class Expander:
    """`checks` gathers the proofs that were used. A logarithm without them is left whole."""

    def __init__(self, known: Setting, splits: Callable[[Formula], bool]) -> None:
        """`splits` picks the factors that get a logarithm of their own."""
        self._known, self._splits = known, splits
        self.checks: list[Check] = []

    def everywhere(self, formula: Formula) -> Formula:
        if isinstance(formula, tree.Binder):
            return formula
        part = tree.rebuild(formula, [*map(self.everywhere, formula.args)])
        if part.op != "log" or (proposal := self._proposed(part.args[0])) == part:
            return part
        signs = [sign for check in self.checks for sign in tree.relations(check.relation)]
        return proposal if self._known.given(*signs).accepts(part, proposal) else part

    def _proposed(self, argument: Formula) -> Formula:
        if argument.op == "exp" or argument == tree.E:
            return argument.args[0] if argument.args else tree.ONE
        pairs = powers(argument)
        if is_single(argument):
            is_power = isinstance(argument, Power) and self._splits(argument)
            if is_power and self._is_positive(argument.args[0]):
                return argument.args[1] * self._proposed(argument.args[0])
            return log(argument)
        own = [(base, n) for base, n in pairs if (base == tree.E and n < 0) or self._splits(base)]
        rest = tree.mul(*(raised(base, n) for base, n in pairs if (base, n) not in own))
        if not own or not all(map(self._is_positive, [*(base for base, _ in own), rest])):
            return log(argument)
        own.sort(key=lambda pair: pair[0] == tree.E)
        logs = [self._of_power(base, count) for base, count in own]
        return tree.add(*([] if rest == tree.ONE else [log(rest)]), *logs)

    def _of_power(self, base: Formula, count: Fraction) -> Formula:
        """log(1/x) reads better than -log(x) where x is small."""
        if count < 0 and isinstance(base, tree.Variable) and self._known.shrinks(base.name):
            return -count * log(1 / base)
        return count * self._proposed(base)

    def _is_positive(self, formula: Formula) -> bool:
        if isinstance(formula, Number):
            return formula.p > 0
        check = self._known.glance(formula > 0, "its logarithm is taken")
        self.checks += [check] if check else []
        return bool(check)


def is_power_or_function(base: Formula) -> bool:
    return is_variable_power(base) or isinstance(base, Applied)


def expand_logs(bound: Bound) -> Bound:
    """Give powers and symbolic functions logarithms of their own: log(a*x^d), log(a*C(r))."""
    expander = Expander(Setting(bound.variables, bound.assumed), is_power_or_function)
    after = replace(
        bound,
        required=tuple(on_sides(line, expander.everywhere) for line in bound.required),
        concluded=tuple(on_sides(line, expander.everywhere) for line in bound.concluded),
    )
    return advance(bound, after, "Expand the logarithms", expander.checks)


def take_logs(bound: Bound) -> Bound:
    """Take the logarithm of both sides of each conclusion, which are proved positive."""
    if not bound.concluded or any(map(is_equation, bound.concluded)):
        raise InputError("taking logarithms needs conclusions that are inequalities.")
    known = setting(bound)
    expander, reduction = Expander(known, is_variable_power), Reduction(known)
    lines, checks = [], []
    for line in bound.concluded:
        rule = Relation(log(u), line.op, log(v)), Relation(u, line.op, v), u > 0, v > 0
        _, *signs = reduction.by(on_sides(line, log), rule, u=line.lhs, v=line.rhs)
        checks += [known.prove(sign, "its logarithm is taken") for sign in signs]
        lines.append(on_sides(on_sides(line, log), expander.everywhere))
    checks += [*reduction.faults, *expander.checks]
    return advance(bound, replace(bound, concluded=tuple(lines)), "Take logarithms", checks)
