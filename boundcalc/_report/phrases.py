"""Words and mathematics for captions, headings and notes, each as plain text and as LaTeX."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from boundcalc._document.latex_words import latex_text
from boundcalc._formula.latex import name_to_latex
from boundcalc._formula.old import Formula, to_latex
from boundcalc._model import Statement, Variable
from boundcalc._solve import wording

_LONGEST_WORD = 20
_LETTERS_BETWEEN_BREAKS = 4
_LONGEST_SURELY_FITTING_FORMULA = 24
# A name with a subscript, a lone letter that is no English word, a numeric exponent, or a minus.
_MATHS_IN_PROSE = re.compile(
    r"((?<![\w'.\\-])(?:[A-Za-z]{1,3}_[A-Za-z0-9]{1,5}|[b-zB-HJ-Z])(?![\w']|\.\w)|\^\d{1,3}"
    r"|(?<= )-(?= ))"
)


class Phrase(NamedTuple):
    plain: str
    latex: str

    def __bool__(self) -> bool:
        return bool(self.plain)


NOTHING = Phrase("", "")


def words(text: str) -> Phrase:
    """Text as it stands. A word too long for a line may be broken."""
    plain = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    latex = " ".join(map(_breakable, plain.split()))
    before, after = (" " * end.isspace() for end in (text[:1], text[-1:] if plain else ""))
    return Phrase(before + plain + after, before + latex + after)


def _breakable(word: str) -> str:
    latex = latex_text(word)
    if len(word) + 6 * latex.count("{[}U+") <= _LONGEST_WORD:
        return latex
    size = 1 if "{[}U+" in latex else _LETTERS_BETWEEN_BREAKS
    return r"\allowbreak{}".join(latex_text(word[i : i + size]) for i in range(0, len(word), size))


def prose(text: str) -> Phrase:
    """A sentence about a result, in which the variables are set as mathematics."""
    pieces = _MATHS_IN_PROSE.split(wording.unicode_signs(text))
    return joined(
        Phrase(piece, f"${_sign_latex(piece)}$") if index % 2 else words(piece)
        for index, piece in enumerate(pieces)
    )


def _sign_latex(piece: str) -> str:
    return f"^{{{piece[1:]}}}" if piece[0] == "^" else name_to_latex(piece)


def joined(parts: Iterable[Phrase | str], between: str = "") -> Phrase:
    phrases = [part if isinstance(part, Phrase) else words(part) for part in parts if part]
    return Phrase(*(between.join(phrase[form] for phrase in phrases) for form in (0, 1)))


def maths(formula: Formula, notation: Mapping[str, str]) -> Phrase:
    return inline(wording.pretty(formula), to_latex(formula, notation))


def inline(plain: str, latex: str) -> Phrase:
    """TeX breaks a line at no point inside a bracket or a fraction, so a long one must shrink."""
    parts = re.split(r" (?:[<>=]|\\le|\\ge) ", latex)
    longest = max(len(re.sub(r"\\[a-zA-Z]+|[{}_^ ]", "", part)) for part in parts)
    is_long = longest > _LONGEST_SURELY_FITTING_FORMULA
    return Phrase(plain, shrunk(f"${latex}$", r"0.9\hsize") if is_long else f"${latex}$")


def shrunk(latex: str, width: str) -> str:
    """At its natural size if that fits, and otherwise scaled to the width."""
    return rf"\resizebox{{\ifdim\width>{width}{width}\else\width\fi}}{{!}}{{{latex}}}"


def symbol_latex(variable: Variable) -> str:
    """A function is shown at its own parameters, as in C(r)."""
    latex = variable.latex or name_to_latex(variable.name)
    for position, parameter in enumerate(variable.parameters, start=1):
        latex = latex.replace(f"#{position}", name_to_latex(parameter))
    return latex


def symbol(variable: Variable) -> Phrase:
    return Phrase(wording.letter(variable.name), f"${symbol_latex(variable)}$")


def notation_of(statement: Statement, *, functions: bool = True) -> dict[str, str]:
    """Leave out `functions` for a formula in which they have lost their arguments."""
    declared = {variable.name: variable for variable in statement.notation}
    return {
        name: v.latex for name, v in declared.items() if v.latex and (functions or not v.parameters)
    }


def sentence(phrase: Phrase) -> Phrase:
    return phrase if phrase.plain.endswith((".", "!", "?")) or not phrase else joined([phrase, "."])
