"""Formulas as text that the parser reads back."""

from enum import IntEnum

import sympy
from sympy import S

from boundcalc._formula import layout
from boundcalc._formula import old_tree as tree
from boundcalc._formula.old_tree import Formula


class Strength(IntEnum):
    """How tightly a piece of text holds together."""

    SUM, PRODUCT, POWER, ATOM = range(4)


_SUM, _PRODUCT, _POWER, _ATOM = Strength


def to_text(formula: Formula, *, decimals: bool = False) -> str:
    """With `decimals`, 1/20 is written 0.05."""
    return _Printer(decimals).show(formula)


class _Printer:
    def __init__(self, decimals: bool) -> None:
        self.decimals = decimals

    def show(self, formula: Formula, least: int = _SUM) -> str:
        """The text, in brackets if it binds less tightly than `least`."""
        text, strength = self._with_strength(formula)
        return text if strength >= least else f"({text})"

    def _with_strength(self, formula: Formula) -> tuple[str, int]:
        if isinstance(formula, layout.BasedLog):
            return f"log{formula.base}({self.show(formula.argument)})", _ATOM
        arguments = tree.arguments_of(formula)
        if isinstance(formula, sympy.Or):
            return " or ".join(map(self.show, arguments)), _SUM
        if tree.is_condition(formula):
            return " and ".join(map(self._chain, layout.chains(formula))), _SUM
        if tree.is_negated(formula):
            return "-" + self.show(tree.neg(formula), _PRODUCT), _SUM
        if formula.is_Rational:
            return self._number(formula)
        if formula.is_Add:
            return self.show(arguments[0]) + "".join(map(self._later_term, arguments[1:])), _SUM
        if formula.is_Mul or tree.is_reciprocal(formula):
            return self._product(layout.factors_with_logs(formula))
        if formula.is_Pow:
            base, exponent = arguments
            if exponent is S.Half:
                return f"sqrt({self.show(base)})", _ATOM
            return f"{self.show(base, _ATOM)}^{self.show(exponent, _ATOM)}", _POWER
        if not arguments:
            return tree.name_of(formula) or {S.Exp1: "e", S.Pi: "pi"}[formula], _ATOM
        name = tree.name_of(formula) or tree.FUNCTION_NAMES[formula.func]
        return f"{name}({', '.join(map(self.show, arguments))})", _ATOM

    def _chain(self, links: list[Formula]) -> str:
        rest = (f" {link.rel_op.replace('==', '=')} {self.show(link.rhs)}" for link in links)
        return self.show(links[0].lhs) + "".join(rest)

    def _later_term(self, term: Formula) -> str:
        if tree.is_negated(term):
            return " - " + self.show(tree.neg(term), _PRODUCT)
        return " + " + self.show(term)

    def _number(self, number: Formula) -> tuple[str, int]:
        if decimal := layout.decimal_form(number, self.decimals):
            return decimal, _ATOM
        if number.is_Integer:
            return layout.digits(number.p), _ATOM
        return f"{layout.digits(number.p)}/{layout.digits(number.q)}", _PRODUCT

    def _product(self, factors: list[Formula]) -> tuple[str, int]:
        text = ""
        for factor in factors:
            if not isinstance(factor, layout.BasedLog) and tree.is_reciprocal(factor):
                text = f"{text or 1}/{self.show(factor.base, _POWER)}"
            elif text:
                text += "*" + self.show(factor, _POWER)
            else:
                text = self.show(factor, _PRODUCT)
        return text, _ATOM if factors[1:] == [] and text.startswith("log") else _PRODUCT
