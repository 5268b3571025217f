"""Formulas as text that the parser reads back."""

from enum import IntEnum

from boundcalc._formula import layout, tree
from boundcalc._formula.decimals import decimal_form, digits
from boundcalc._formula.functions import FUNCTIONS, written
from boundcalc._formula.tree import Formula, Number, Relation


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
        if tree.is_negated(formula):
            return "-" + self.show(-formula, _PRODUCT), _SUM
        if formula.op == "mul" or tree.is_reciprocal(formula):
            return self._product(layout.factors_with_logs(formula))
        match formula:
            case tree.AnyOf(cases):
                return " or ".join(map(self.show, cases)), _SUM
            case tree.All() | Relation():
                return " and ".join(map(self._chain, layout.chains(formula))), _SUM
            case Number():
                return self._number(formula)
            case tree.Add((first, *later)):
                return self.show(first) + "".join(map(self._later_term, later)), _SUM
            case tree.Power(base, tree.HALF):
                return f"sqrt({self.show(base)})", _ATOM
            case tree.Power(base, Number() as exponent) if exponent.q == 5:
                return f"{self.show(base, _ATOM)}^({to_text(exponent)})", _POWER
            case tree.Power(base, exponent):
                return f"{self.show(base, _ATOM)}^{self.show(exponent, _ATOM)}", _POWER
            case tree.Opaque(text, parts):
                return layout.filled(text, [self.show(part) for part in parts]), _ATOM
        name, arguments = tree.name_of(formula) or formula.op, formula.args
        if isinstance(formula, tree.Binder):
            arguments = formula.body, tree.Variable(formula.index), formula.low, formula.high
        elif isinstance(formula, tree.Call) and name in FUNCTIONS:
            name, arguments = written(formula)
        return f"{name}({', '.join(map(self.show, arguments))})" if arguments else name, _ATOM

    def _chain(self, links: list[Relation] | Formula) -> str:
        if isinstance(links, Formula):
            return self.show(links, _ATOM)
        rest = (f" {link.op.replace('==', '=')} {self.show(link.rhs)}" for link in links)
        return self.show(links[0].lhs) + "".join(rest)

    def _later_term(self, term: Formula) -> str:
        if tree.is_negated(term):
            return " - " + self.show(-term, _PRODUCT)
        return " + " + self.show(term)

    def _number(self, number: Number) -> tuple[str, int]:
        if decimal := decimal_form(number, self.decimals):
            return decimal, _ATOM
        if number.q == 1:
            return digits(number.p), _ATOM
        return f"{digits(number.p)}/{digits(number.q)}", _PRODUCT

    def _product(self, factors: list[Formula]) -> tuple[str, int]:
        text = ""
        for factor in factors:
            if divisor := tree.divisor_of(factor):
                text = f"{text or 1}/{self.show(divisor, _POWER)}"
            elif text:
                text += "*" + self.show(factor, _POWER)
            else:
                text = self.show(factor, _PRODUCT)
        return text, _ATOM if factors[1:] == [] and text.startswith("log") else _PRODUCT
