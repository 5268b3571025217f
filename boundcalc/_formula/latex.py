"""Formulas as LaTeX, in the order and shape in which they were written."""

import re
from collections.abc import Mapping
from typing import Any

import sympy
from sympy import S

from boundcalc._formula import layout
from boundcalc._formula import old_tree as tree
from boundcalc._formula.language import RESERVED
from boundcalc._formula.names import GREEK_NAMES, NAME, looks_like_function, split_name
from boundcalc._formula.old_tree import Formula

_RELATIONS = {"<=": r"\le", ">=": r"\ge", "<": "<", ">": ">", "==": "=", "!=": r"\ne"}
_TEMPLATES: dict[Any, str] = {
    sympy.Abs: r"\left|#1\right|",
    sympy.floor: r"\left\lfloor #1\right\rfloor",
    sympy.ceiling: r"\left\lceil #1\right\rceil",
    sympy.binomial: r"\binom{#1}{#2}",
    tree.binomial_cdf: r"\Pr\left\{\mathrm{Bin}(#2, #3) \le #1\right\}",
}
_BUILT_IN_OPERATORS = ("log", "exp", "cosh", "sinh", "tanh")
_MARKED = re.compile(r"(.+?)(?:_(hat|bar|tilde))?((?:_prime)*)(_star)?")
_TALL = (r"\frac", r"\binom", r"\sum", r"\left")


def to_latex(formula: Formula, notation: Mapping[str, str] | None = None) -> str:
    """LaTeX for math mode. `notation` gives names their own form, with #1, #2 for arguments."""
    return _Printer(notation or {}).show(formula)


def name_to_latex(name: str) -> str:
    marked = _MARKED.fullmatch(name)
    plain, accent, primes, star = marked.groups() if marked else (name, "", "", "")
    stem, suffix = split_name(plain)
    if stem in RESERVED:
        # Lowered, the end of log_size would look like the base of a logarithm.
        stem, suffix = plain.replace("_", r"\_"), ""
    subscript = ",".join(_word(part) for part in suffix.split("_") if part)
    letter = f"\\{accent}{{{_word(stem)}}}" if accent else _word(stem)
    lowered = f"_{{{subscript}}}" if subscript else ""
    return letter + lowered + "'" * primes.count("_") + ("^{*}" if star else "")


def _word(word: str) -> str:
    if word in GREEK_NAMES:
        return r"\varepsilon" if word == "eps" else "\\" + word
    return word if len(word) == 1 or word.isdigit() else rf"\mathrm{{{word}}}"


def _bracketed(latex: str) -> str:
    return rf"\left({latex}\right)" if any(tall in latex for tall in _TALL) else f"({latex})"


def _fill(template: str, arguments: list[str]) -> str:
    for position, argument in enumerate(arguments, start=1):
        template = template.replace(f"#{position}", argument)
    return template


class _Printer:
    def __init__(self, notation: Mapping[str, str]) -> None:
        self.notation = notation

    def show(self, formula: Formula) -> str:
        if isinstance(formula, layout.BasedLog):
            return rf"\log_{{{formula.base}}}" + _bracketed(self.show(formula.argument))
        arguments = tree.arguments_of(formula)
        if isinstance(formula, sympy.Or):
            return r" \text{ or } ".join(map(self.show, arguments))
        if tree.is_condition(formula):
            return r" \text{ and } ".join(map(self._chain, layout.chains(formula)))
        if tree.is_negated(formula):
            return "-" + self._factor(tree.neg(formula))
        if formula.is_Rational:
            return self._number(formula)
        if formula.is_Add:
            first, *later = map(self.show, arguments)
            return first + "".join(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in later)
        if formula.is_Mul or tree.is_reciprocal(formula):
            return self._quotient(layout.factors_with_logs(formula))
        if formula.is_Pow:
            return self._power(*arguments)
        if formula in (S.Exp1, S.Pi):
            return "e" if formula is S.Exp1 else r"\pi"
        return self._call(formula, [self.show(argument) for argument in arguments])

    def _chain(self, links: list[Formula]) -> str:
        rest = (f" {_RELATIONS[link.rel_op]} {self.show(link.rhs)}" for link in links)
        return self.show(links[0].lhs) + "".join(rest)

    def _number(self, number: Formula) -> str:
        if decimal := layout.decimal_form(number, prefer=True):
            mantissa, _, exponent = decimal.partition("e")
            scaled = rf"{mantissa} \cdot 10^{{{exponent}}}".removeprefix(r"1 \cdot ")
            return scaled if exponent else mantissa
        top, bottom = layout.digits(number.p), layout.digits(number.q)
        return top if number.is_Integer else rf"\frac{{{top}}}{{{bottom}}}"

    def _factor(self, factor: Formula) -> str:
        latex = self.show(factor)
        is_loose = getattr(factor, "is_Add", False) or latex.startswith(("-", r"\sum"))
        return _bracketed(latex) if is_loose else latex

    def _factors(self, factors: list[Formula]) -> list[str]:
        """With a dot where a name and a bracket would look like a function's value."""
        pieces = [self._factor(factor) for factor in factors]
        for position, factor in enumerate(factors[:-1]):
            last = tree.factors_of(factor)[-1] if isinstance(factor, sympy.Basic) else factor
            base = last.base if isinstance(last, sympy.Pow) else last
            if not isinstance(base, sympy.Symbol):
                continue
            opening = "(" if looks_like_function(base.name) else "(-"
            if pieces[position + 1].removeprefix(r"\left").startswith(opening):
                pieces[position] += r" \cdot"
        return pieces

    def _row(self, factors: list[Formula]) -> str:
        if len(factors) < 2:
            return self.show(factors[0]) if factors else "1"
        return self._joined(self._factors(factors))

    def _joined(self, pieces: list[str]) -> str:
        # Digits that met would read as one number, and 2 before a fraction as a mixed number.
        row = pieces[0]
        for piece in pieces[1:]:
            clashes = piece[0].isdigit() or (row[-1].isdigit() and piece.startswith(r"\frac"))
            row += (r" \cdot " if clashes else " ") + piece
        return row

    def _quotient(self, factors: list[Formula]) -> str:
        """Each run of divisors goes under the factors before it."""
        pieces: list[str] = []
        top: list[Formula] = []
        bottom: list[Formula] = []
        for factor in [*factors, None]:
            if isinstance(factor, sympy.Basic) and tree.is_reciprocal(factor):
                bottom.append(factor.base)
                continue
            if bottom:
                pieces.append(rf"\frac{{{self._row(top)}}}{{{self._row(bottom)}}}")
                top, bottom = [], []
            if factor is not None:
                top.append(factor)
        return self._joined([*pieces, *self._factors(top)])

    def _power(self, base: Formula, exponent: Formula) -> str:
        if exponent is S.Half:
            return rf"\sqrt{{{self.show(base)}}}"
        if exponent.is_Rational and not exponent.is_Integer:
            raised = f"{layout.digits(exponent.p)}/{layout.digits(exponent.q)}"
        else:
            raised = self.show(exponent)
        return f"{self._tight(base)}^{{{raised}}}"

    def _tight(self, base: Formula) -> str:
        """A base that an exponent or a factorial sign can follow."""
        latex = self.show(base)
        is_simple = not tree.arguments_of(base) and (latex.isdigit() or not base.is_Rational)
        return latex if is_simple and "^" not in latex and " " not in latex else _bracketed(latex)

    def _call(self, formula: Formula, arguments: list[str]) -> str:
        listed = ", ".join(arguments)
        if name := tree.name_of(formula):
            if name in self.notation:
                return _fill(self.notation[name], arguments)
            return name_to_latex(name) + (_bracketed(listed) if arguments else "")
        if formula.func in _TEMPLATES:
            return _fill(_TEMPLATES[formula.func], arguments)
        name = tree.FUNCTION_NAMES[formula.func]
        if name == "binomial_sum":
            taken = NAME.findall(listed)
            index = next((letter for letter in "ijklrstuvw" if letter not in taken), r"\iota")
            return rf"\sum_{{{index} \le {arguments[1]}}} \binom{{{arguments[0]}}}{{{index}}}"
        if name == "factorial":
            return self._tight(formula.args[0]) + "!"
        if name == "lambertw":
            return rf"\mathrm{{W}}_{{{[*arguments, '0'][1]}}}" + _bracketed(arguments[0])
        if name in ("min", "max"):
            return rf"\{name}\left\{{{listed}\right\}}"
        operator = "\\" + name if name in _BUILT_IN_OPERATORS else rf"\operatorname{{{name}}}"
        return operator + _bracketed(listed)
