"""Splits LaTeX into atoms, and drops what only sets their size and place on the page.

Nothing is refused here but depth: a command that is not known is an atom of its own kind.
"""

import re
from enum import IntEnum
from typing import NamedTuple

from boundcalc._formula import tex_vocabulary as vocabulary
from boundcalc._formula.decimals import NUMBER
from boundcalc._formula.language import MAX_BRACKETS, RESERVED, too_deep
from boundcalc._formula.letters import NAME, is_letter, respelled


class Gap(IntEnum):
    """The space before an atom."""

    NONE = 0
    TYPED = 1  # in the source only: TeX does not print it
    PRINTED = 2
    ROW = 3  # a statement goes on in a new row


class Atom(NamedTuple):
    kind: str  # number, letter, word, function, text, environment, end, or the symbol itself
    text: str
    start: int = 0
    gap: Gap = Gap.NONE
    font: str = ""


_FONTS = "|".join([*vocabulary.WORD_FONTS, *vocabulary.LETTER_FONTS])
_BRACED = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"
_SPACING = re.compile(r"\\[ ,;:!]|~")
_ARGUMENT = re.compile(r"\s*+(\\[A-Za-z]+|\\?.)", re.DOTALL)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_COMMON = rf"""
    (?P<blank>\s+|(?<!\d)%[^\n]*+\n|\\(?:label|tag\*?|[hv]?phantom)\s*+{_BRACED})
  | (?P<wide>\\hspace\*?\s*+{_BRACED}|(?:(?:~|\\[ ;:])\s*+){{3,}})
  | (?P<printed>\\mspace{_BRACED})
  | \\(?P<environment>(?:begin|end)\s*+\{{[A-Za-z]*\*?\}})
  | (?P<row>\\\\\[[-\d.]+\s?[a-z][a-z]\])
  | (?P<sized>\\(?P<size>left|right|middle|[bB]igg?[lrm]?)(?![A-Za-z])
        \s*+(?P<delimiter>[.|<>]|\\\||\\[vV]ert(?![A-Za-z]))?)
  | \\(?P<font>{_FONTS}|rm|it|sf|tt|cal|bf)(?![A-Za-z])\*?
  | (?P<grouped>[1-9]\d{{0,2}}(?:(?:\{{,\}}|\\,|,\\!)\d{{3}}(?!\d))+(?:\.\d+)?)
"""
_SYMBOL = r"(?P<symbol>\\not\s*+=|\\[A-Za-z]+|\\.|[<>=!:]=|\*\*|.)"
_FLAGS = re.VERBOSE | re.DOTALL | re.ASCII
# TeX gives a script or \frac one digit, so there 2e-3 is no number, and \frac12 holds two.
_LATEX = re.compile(
    rf"""{_COMMON} | (?P<halves>\\[dt]?frac|\\binom)\s*+(?P<digit>\d)
      | (?P<number>(?<=[\^_])\d+(?:\.\d+)?|{NUMBER.pattern})
      | (?P<letters>[A-Za-z]+) | {_SYMBOL}""",
    _FLAGS,
)
_WORDS = re.compile(
    rf"""{_COMMON} | (?P<number>{NUMBER.pattern})
      | (?P<word>log(?=_\d)|{NAME.pattern}(?<!_)) | {_SYMBOL}""",
    _FLAGS,
)
_CALLED = re.compile(r"\s*+(\(|\\left|\\\{|_)")
_TAKES_ARGUMENT = ("^", "_", r"\frac", r"\sqrt", *vocabulary.ACCENTS)
_SIZED = {
    "|": "vert",
    r"\vert": "vert",
    r"\|": "Vert",
    r"\Vert": "Vert",
    "<": "angle",
    ">": "angle",
}


def atoms_of(text: str, is_latex: bool, start: int = 0, end: int | None = None) -> list[Atom]:
    """In LaTeX each letter is an atom; otherwise a run of ASCII letters is one name."""
    lexer = _Lexer(text)
    lexer.scan(start, len(text) if end is None else end, _LATEX if is_latex else _WORDS)
    return lexer.atoms


def group_end(text: str, start: int, end: int) -> int:
    """Where the group that is open at `start` closes, or else `end`."""
    depth = 1
    for brace in _BRACE.finditer(text, start, end):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return brace.start()
    return end


def argument_at(text: str, start: int, end: int) -> tuple[int, int, int]:
    """Where a command's argument starts and ends, without its braces, and where to go on."""
    if not (found := _ARGUMENT.match(text, start, end)):
        return end, end, end
    if found[1] != "{":
        return found.start(1), found.end(), found.end()
    close = group_end(text, found.end(), end)
    return found.end(), close, min(close + 1, end)


class _Lexer:
    def __init__(self, text: str) -> None:
        self.text = text
        self.atoms: list[Atom] = []
        self.gap = Gap.NONE
        self.depth = 0

    def add(self, kind: str, text: str, start: int, font: str = "") -> None:
        self.atoms.append(Atom(kind, text, start, self.gap, font))
        self.gap = Gap.NONE

    def scan(self, start: int, end: int, pattern: re.Pattern[str], font: str = "") -> None:
        self.depth += 1
        if self.depth > MAX_BRACKETS:
            raise too_deep()
        while found := pattern.match(self.text, start, end):
            text, at, start = found[0], found.start(), found.end()
            match found.lastgroup:
                case "blank":
                    self.gap = max(self.gap, Gap.TYPED)
                case "printed":
                    self.gap = Gap.PRINTED
                case "wide" | "row":
                    self.add(r"\quad" if found["wide"] else r"\\", text, at)
                case "number" | "grouped":
                    self.add(
                        "number", re.sub(r"[^\d.]", "", text) if found["grouped"] else text, at
                    )
                case "digit":
                    self.symbol(found["halves"], at, font)
                    self.add("number", found["digit"], found.start("digit"))
                case "letters":
                    self.letters(found, font)
                case "word":
                    self.word(text, at, font)
                case "font":
                    start = self.styled(found, end)
                case "sized":
                    self.sized(found["size"], found["delimiter"], at)
                case "environment":
                    name = text[text.index("{") + 1 : -1].removesuffix("*")
                    self.add(r"\\" if name in vocabulary.ENVIRONMENTS else "environment", text, at)
                case _:
                    self.symbol(text, at, font)
        self.depth -= 1

    def symbol(self, text: str, at: int, font: str) -> None:
        if text in vocabulary.LETTERS:
            self.add("letter", text[1:], at, font)
        elif text in vocabulary.OPERATORS:
            self.add("function", vocabulary.OPERATORS[text], at)
        elif text in vocabulary.SPACES:
            self.gap = Gap.PRINTED
        elif text not in vocabulary.IGNORED:
            self.add(vocabulary.SYMBOLS.get("".join(text.split()), text), text, at)

    def letters(self, found: re.Match[str], font: str) -> None:
        """Letters multiply, unless they spell a function that has lost its backslash."""
        run, at = found[0], found.start()
        is_called = run in RESERVED and run != "ln" and _CALLED.match(self.text, found.end())
        if (is_called or run == "and") and not self.text.endswith("_{", 0, at):
            self.word(run, at, font)
        else:
            for offset, letter in enumerate(run):
                self.add("letter", letter, at + offset, font)

    def word(self, word: str, at: int, font: str) -> None:
        if word == "and" or word in RESERVED:
            self.add("and" if word == "and" else "function", word, at)
        else:
            self.add("letter" if is_letter(respelled(word)) else "word", word, at, font)

    def sized(self, size: str, delimiter: str | None, at: int) -> None:
        """A size in front of a bar also says whether the bar opens or closes."""
        side = "l" if size == "left" or size[-1] == "l" else "r" if size[-1] in "tr" else ""
        if delimiter in _SIZED:
            self.symbol(f"\\{side}{_SIZED[delimiter]}" if side else delimiter, at, "")

    def styled(self, found: re.Match[str], end: int) -> int:
        """Take a font's argument, and say where it ends."""
        font, at = found["font"], found.start()
        first, last, after = argument_at(self.text, found.end(), end)
        if font not in (*vocabulary.WORD_FONTS, *vocabulary.LETTER_FONTS):
            font = f"math{font}"
            if self.atoms and self.atoms[-1].kind == "{":
                first = found.end()
                last = after = group_end(self.text, first, end)
        spaced = _SPACING.sub(" ", self.text[first:last]).replace(r"\_", "_")
        word = spaced.strip()
        is_text = font in vocabulary.TEXT_FONTS
        is_prose = word in vocabulary.PROSE or (is_text and word != spaced and word != "and")
        if NAME.fullmatch(word) and not is_prose:
            self.word(word, at, font)
        elif is_prose or (is_text and len(word) > 1 and not NUMBER.fullmatch(word)):
            self.add("text", self.text[first:last], first, font)
        else:
            is_argument = bool(self.atoms) and self.atoms[-1].kind in _TAKES_ARGUMENT
            if is_argument:
                self.add("{", "{", at)
            self.scan(first, last, _WORDS if font in vocabulary.WORD_FONTS else _LATEX, font)
            if is_argument:
                self.add("}", "}", last)
        return after
