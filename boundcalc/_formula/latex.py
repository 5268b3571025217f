"""Formulas as LaTeX, in the order and shape in which they were written."""

import re
from collections.abc import Mapping

from boundcalc._formula import layout, tree
from boundcalc._formula.decimals import decimal_form, digits
from boundcalc._formula.functions import FUNCTIONS
from boundcalc._formula.language import RESERVED
from boundcalc._formula.letters import GREEK_NAMES, NAME, looks_like_function, split_name
from boundcalc._formula.tree import Binder, Formula, Number, Relation

_RELATIONS = {
    "<=": r"\le",
    ">=": r"\ge",
    "<": "<",
    ">": ">",
    "==": "=",
    "!=": r"\ne",
    "<~": r"\lesssim",
    ">~": r"\gtrsim",
}
_CONSTANTS = {"e": "e", "pi": r"\pi", "oo": r"\infty"}
_BASED_LOGS = {"log2": r"\log_{2}#*", "log10": r"\log_{10}#*"}
# The body, the index and the ends.
_BINDERS = {
    "sum": r"\sum_{#2 = #3}^{#4} #1",
    "product": r"\prod_{#2 = #3}^{#4} #1",
    "integral": r"\int_{#3}^{#4} #1 \, d#2",
    "inf": r"\inf_{#3 < #2 < #4} #1",
    "sup": r"\sup_{#3 < #2 < #4} #1",
    "min_over": r"\min_{#2 \in \{#3, \dots, #4\}} #1",
    "max_over": r"\max_{#2 \in \{#3, \dots, #4\}} #1",
}
_MARKED = re.compile(r"(.+?)(?:_(hat|bar|tilde))?((?:_prime)*)(_star)?")
_JOINTS = {"plus": "+", "minus": "-", "to": ":"}
_JOINT = re.compile(r"(?:^|,)\\mathrm\{(plus|minus|to)\},")
_TALL = (r"\frac", r"\binom", r"\sum", r"\prod", r"\int", r"\left")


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
    subscript = _JOINT.sub(lambda joint: _JOINTS[joint[1]], subscript)
    letter = f"\\{accent}{{{_word(stem)}}}" if accent else _word(stem)
    lowered = f"_{{{subscript}}}" if subscript else ""
    return letter + lowered + "'" * primes.count("_") + ("^{*}" if star else "")


def _word(word: str) -> str:
    if word in GREEK_NAMES:
        return r"\varepsilon" if word == "eps" else "\\" + word
    return word if len(word) == 1 or word.isdigit() else rf"\mathrm{{{word}}}"


def _bracketed(latex: str) -> str:
    return rf"\left({latex}\right)" if any(tall in latex for tall in _TALL) else f"({latex})"


class _Printer:
    def __init__(self, notation: Mapping[str, str]) -> None:
        self.notation = notation

    def show(self, formula: Formula) -> str:
        if tree.is_negated(formula):
            return "-" + self._factor(-formula)
        if formula.op == "mul" or tree.is_reciprocal(formula):
            return self._quotient(layout.factors_with_logs(formula))
        match formula:
            case tree.AnyOf(cases):
                return r" \text{ or } ".join(map(self.show, cases))
            case tree.All() | Relation():
                return r" \text{ and } ".join(map(self._chain, layout.chains(formula)))
            case Number():
                return self._number(formula)
            case tree.Constant():
                return _CONSTANTS[formula.op]
            case tree.Add(terms):
                return self._sum(terms)
            case tree.Power(base, exponent):
                return self._power(base, exponent)
            case Binder():
                return self._binder(formula)
        return self._call(formula, [self.show(argument) for argument in formula.args])

    def _chain(self, links: list[Relation] | Formula) -> str:
        if isinstance(links, Formula):
            return _bracketed(self.show(links))
        rest = (f" {_RELATIONS[link.op]} {self.show(link.rhs)}" for link in links)
        return self.show(links[0].lhs) + "".join(rest)

    def _sum(self, terms: tuple[Formula, ...]) -> str:
        # The reach of a sum or a supremum over the terms after it would be in doubt.
        closed = [self._factor(t) if isinstance(t, Binder) else self.show(t) for t in terms[:-1]]
        first, *later = *closed, self.show(terms[-1])
        return first + "".join(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in later)

    def _binder(self, binder: Binder) -> str:
        inner = _Printer({k: v for k, v in self.notation.items() if k != binder.index})
        body = inner.show if isinstance(binder.body, Binder) else inner._factor
        ends = map(self.show, (binder.low, binder.high))
        parts = [body(binder.body), name_to_latex(binder.index), *ends]
        return layout.filled(_BINDERS[binder.kind], parts)

    def _number(self, number: Number) -> str:
        if decimal := decimal_form(number, prefer=True):
            mantissa, _, exponent = decimal.partition("e")
            scaled = rf"{mantissa} \cdot 10^{{{exponent}}}".removeprefix(r"1 \cdot ")
            return scaled if exponent else mantissa
        top, bottom = digits(number.p), digits(number.q)
        return top if number.q == 1 else rf"\frac{{{top}}}{{{bottom}}}"

    def _factor(self, factor: Formula) -> str:
        latex = self.show(factor)
        is_loose = isinstance(factor, tree.Add | Binder) or latex.startswith(("-", r"\sum"))
        return _bracketed(latex) if is_loose else latex

    def _factors(self, factors: list[Formula]) -> list[str]:
        """With a dot where a name and a bracket would look like a function's value."""
        pieces = [self._factor(factor) for factor in factors]
        for position, factor in enumerate(factors[:-1]):
            last = tree.factors_of(factor)[-1]
            base = last.base if isinstance(last, tree.Power) else last
            if not isinstance(base, tree.Variable):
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
            if factor and (divisor := tree.divisor_of(factor)):
                bottom.append(divisor)
                continue
            if bottom:
                pieces.append(rf"\frac{{{self._row(top)}}}{{{self._row(bottom)}}}")
                top, bottom = [], []
            if factor is not None:
                top.append(factor)
        return self._joined([*pieces, *self._factors(top)])

    def _power(self, base: Formula, exponent: Formula) -> str:
        if exponent == tree.HALF:
            return rf"\sqrt{{{self.show(base)}}}"
        if isinstance(exponent, Number) and exponent.q != 1:
            raised = f"{digits(exponent.p)}/{digits(exponent.q)}"
        else:
            raised = self.show(exponent)
        return f"{self._tight(base)}^{{{raised}}}"

    def _tight(self, base: Formula) -> str:
        """A base that an exponent or a factorial sign can follow."""
        latex = self.show(base)
        is_simple = not base.args and (latex.isdigit() or base.op != "number")
        return latex if is_simple and "^" not in latex and " " not in latex else _bracketed(latex)

    def _call(self, formula: Formula, arguments: list[str]) -> str:
        listed = ", ".join(arguments)
        if isinstance(formula, tree.Opaque):
            return layout.filled(formula.text, arguments)
        if name := tree.name_of(formula):
            if name in self.notation:
                return layout.filled(self.notation[name], arguments)
            return name_to_latex(name) + (_bracketed(listed) if arguments else "")
        template = _BASED_LOGS.get(formula.op) or FUNCTIONS[formula.op].latex
        template = template or r"\operatorname{%s}#*" % formula.op.replace("_", r"\_")  # noqa: UP031
        taken = NAME.findall(listed)
        marks = {
            "#,": listed,
            "#*": _bracketed(listed),
            "#^": self._tight(formula.args[0]) if "#^" in template else "",
            "#i": next((letter for letter in "ijklrstuvw" if letter not in taken), r"\iota"),
        }
        return layout.filled(re.sub(r"#\D", lambda mark: marks[mark[0]], template), arguments)
