"""Words and mathematics within a line. A bare `str` is always words, and is never markup."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from boundcalc._formula.latex import name_to_latex, to_latex
from boundcalc._formula.names import GREEK
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula

_LETTERS = {name: letter for letter, name in GREEK.items()}
_GREEK_WORD = re.compile(r"\b(eps|delta|alpha|nu)\b")
_GREEK = "|".join(["eps", "delta", "alpha", "beta", "gamma", "kappa", "nu", "sigma", "Pi"])
# A name with a subscript, a lone letter that is no English word, or a Greek letter's name.
_NAME = rf"(?:[A-Za-z]{{1,4}}|{_GREEK})(?:_[A-Za-z0-9]{{1,5}})+|[b-zB-HJ-Z]|{_GREEK}"
_MATHS_IN_PROSE = re.compile(
    rf"((?<![\w'.\\])(?<!\w-)(?<!--)(?:{_NAME})(?![\w']|\.\w|-[a-z]{{2}})"
    r"|\^(?:-?\d{1,3}(?:\.\d+)?|[A-Za-z]\b)|(?<= )-(?= )|(?<=[\w)])\*(?=[\w(]))"
)
_SIGNS = {"-": "-", "*": r"\cdot"}


class Span(NamedTuple):
    plain: str
    latex: str | None = None
    """For math mode. Words have none."""
    is_formula: bool = False
    """False for a letter or a sign within a sentence, which Markdown does not set apart."""


@dataclass(frozen=True)
class Phrase:
    """Join phrases and strings with `+` or `joined`."""

    spans: tuple[Span, ...] = ()

    @property
    def plain(self) -> str:
        return "".join(span.plain for span in self.spans)

    @property
    def formula(self) -> str:
        """LaTeX for math mode, if the phrase is one formula."""
        return self.spans[0].latex or "" if len(self.spans) == 1 else ""

    def __bool__(self) -> bool:
        return any(span.plain for span in self.spans)

    def __add__(self, other: "Text") -> "Phrase":
        return joined([self, other])

    def __radd__(self, other: str) -> "Phrase":
        return joined([other, self])


Text = Phrase | str


def words(text: Text) -> Phrase:
    """Text as it stands, on one line and without control characters."""
    if isinstance(text, Phrase):
        return text
    shown = text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
    return Phrase((Span(shown),))


def joined(parts: Iterable[Text], between: str = "") -> Phrase:
    """The parts that are not empty, in a row."""
    spans: list[Span] = []
    for part in filter(None, parts):
        if spans and between:
            spans.append(Span(between))
        spans += words(part).spans
    return Phrase(tuple(spans))


def listed_phrases(parts: Sequence[Text]) -> Phrase:
    """a, b and c."""
    return joined([joined(parts[:-1], ", "), *parts[-1:]], " and ")


def typeset(plain: str, latex: str) -> Phrase:
    """Mathematics whose two forms are at hand. `latex` is trusted, and is for math mode."""
    return Phrase((Span(plain, latex, is_formula=True),))


def maths(
    formula: Formula, notation: Mapping[str, str] | None = None, plain: str | None = None
) -> Phrase:
    """A formula. As text it is `pretty`, unless `plain` gives another form."""
    return typeset(pretty(formula) if plain is None else plain, to_latex(formula, notation))


def sentence(phrase: Phrase) -> Phrase:
    return phrase if phrase.plain.endswith((".", "!", "?", ":")) or not phrase else phrase + "."


def prose(text: str, *, signs: bool = True) -> Phrase:
    """One of our own sentences, in which letters such as m, d_H and eps are mathematics.

    With `signs`, the plain form has ε and ≥ for eps and >=; without, it is `text` itself.
    """
    spans = []
    for index, piece in enumerate(_MATHS_IN_PROSE.split(words(text).plain)):
        latex = _sign_latex(piece) if index % 2 else None
        spans.append(Span(unicode_signs(piece) if signs else piece, latex))
    return Phrase(tuple(spans))


def _sign_latex(piece: str) -> str:
    return f"{{}}^{{{piece[1:]}}}" if piece[0] == "^" else _SIGNS.get(piece) or name_to_latex(piece)


def letter(name: str) -> str:
    """ε for eps."""
    return _LETTERS.get(name, name) if name.islower() else name


def unicode_signs(text: str) -> str:
    text = _GREEK_WORD.sub(lambda name: letter(name[0]), text)
    return text.replace(">=", "≥").replace("<=", "≤")


def pretty(formula: Formula) -> str:
    """A formula to be read rather than parsed again."""
    return unicode_signs(to_text(formula, decimals=True))
