"""Splits LaTeX into atoms, and drops what only sets their size and place on the page.

Nothing is refused here but depth: a command that is not known is an atom of its own kind.
"""

import re
from enum import IntEnum
from typing import NamedTuple

from boundcalc._formula import tex_vocabulary as vocabulary
from boundcalc._formula.decimals import NUMBER
from boundcalc._formula.functions import NAMES
from boundcalc._formula.language import BINDERS, MAX_BRACKETS, RESERVED, too_deep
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
    note: tuple[int, int] | None = None
    """Where the remark stands that is written over a relation, or under a brace."""


_FONTS = "|".join([*vocabulary.WORD_FONTS, *vocabulary.LETTER_FONTS])
_BRACED = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"
_SPACING = re.compile(r"\\[ ,;:!]|~")
_ARGUMENT = re.compile(r"\s*+(\\[A-Za-z]+|\\?.)", re.DOTALL)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_COMMON = rf"""
    (?P<blank>\s+|(?<!\d)%[^\n]*+\n|\\(?:label|tag\*?|[hv]?phantom|color)\s*+{_BRACED})
  | (?P<wide>\\hspace\*?\s*+{_BRACED}|(?:(?:~|\\[ ;:])\s*+){{3,}})
  | (?P<printed>\\mspace{_BRACED})
  | \\(?P<environment>(?:begin|end)\s*+\{{[A-Za-z]*\*?\}})
  | (?P<row>\\\\\[[-\d.]+\s?[a-z][a-z]\])
  | (?P<sized>\\(?P<size>left|right|middle|[bB]igg?[lrm]?)(?![A-Za-z])
        \s*+(?P<delimiter>[.|<>]|\\\||\\[vV]ert(?![A-Za-z]))?)
  | \\(?P<font>{_FONTS}|rm|it|sf|tt|cal|bf)(?![A-Za-z])\*?
  | (?P<plain>\\(?:textcolor|mathcolor|colorbox)\s*+(?:\[\w*\])?{_BRACED}
        |\\(?:{"|".join(vocabulary.TRANSPARENT)})(?![A-Za-z]))
  | (?P<coloured>\{{\s*+\\color\s*+{_BRACED})
  | \\(?P<stacked>overset|underset|stackrel)(?![A-Za-z])
  | (?P<brace>\\(?:under|over)brace)(?![A-Za-z])
  | (?P<grouped>[1-9]\d{{0,2}}(?:(?:\{{,\}}|\\,|,\\!)\d{{3}}(?!\d))+(?:\.\d+)?)
"""
_SYMBOL = r"(?P<symbol>\\not\s*+=|\\[A-Za-z]+|\\.|[<>=!:]=|(?<!~)[<>]~|\*\*|.)"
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
_SIGN_PART = re.compile(r"\s*+(\\(sim|approx|cdot|times|ast)|[.+*])\s*+")
_CAPTION = re.compile(r"\s*+(?:\\limits\s*+)?[_^]")
_SPELLED_OUT = {*RESERVED, *BINDERS, *(name for name in NAMES if name[2:])} - {"ln"}
_CALLED = re.compile(r"\s*+(\(|\\left|\\\{|_)")
# Alone, these words are variables.
_CIRCULAR = ("sin", "cos", "tan")
_BARE_ARGUMENT = re.compile(r" ++(?!and\b)[\w\\]")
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
        while start < end and (found := pattern.match(self.text, start, end)):
            text, at, start = found[0], found.start(), found.end()
            match found.lastgroup:
                case "blank":
                    self.gap = max(self.gap, Gap.TYPED)
                case "printed":
                    self.gap = Gap.PRINTED
                case "wide" | "row":
                    self.add(r"\quad" if found["wide"] else r"\\", text, at)
                case "number" | "grouped":
                    digits = re.sub(r"[^\d.]", "", text) if found["grouped"] else text
                    self.add("number", digits, at, font)
                case "digit":
                    self.symbol(found["halves"], at, font)
                    self.add("number", found["digit"], found.start("digit"))
                case "letters":
                    self.letters(found, font)
                case "word":
                    if text in _CIRCULAR and _BARE_ARGUMENT.match(self.text, start):
                        self.add("function", text, at)
                    else:
                        self.word(text, at, font)
                case "font":
                    start = self.styled(found, end)
                case "plain":
                    first, last, start = argument_at(self.text, start, end)
                    self.spliced(first, last, pattern, font)
                case "coloured" if self.last() in (*_TAKES_ARGUMENT, "}", "]", "function"):
                    self.add("{", "{", at)
                case "coloured":
                    first, start = start, group_end(self.text, start, end) + 1
                    self.scan(first, start - 1, pattern, font)
                case "stacked":
                    start = self.stacked(found, end, font)
                case "brace":
                    start = self.braced(found, end, font)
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
        is_called = run in _SPELLED_OUT and _CALLED.match(self.text, found.end())
        if (is_called or run == "and") and not self.text.endswith("_{", 0, at):
            self.word(run, at, font)
        else:
            for offset, letter in enumerate(run):
                self.add("letter", letter, at + offset, font)

    def word(self, word: str, at: int, font: str) -> None:
        is_operator = font == "operatorname" and f"\\{word}" in vocabulary.OPERATORS
        if font == "operatorname" and word in ("inf", "sup"):
            self.add(f"\\{word}", f"\\{word}", at)
        elif word == "and" or word in RESERVED or (is_operator and not is_letter(word)):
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
            if self.last() == "{":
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
            self.spliced(first, last, _WORDS if font in vocabulary.WORD_FONTS else _LATEX, font)
        return after

    def last(self) -> str:
        return self.atoms[-1].kind if self.atoms else ""

    def spliced(self, first: int, last: int, pattern: re.Pattern[str], font: str) -> None:
        """An argument whose braces hold nothing together on the page, unless it is a script."""
        is_argument = self.last() in _TAKES_ARGUMENT
        if is_argument:
            self.add("{", "{", first)
        self.scan(first, last, pattern, font)
        if is_argument:
            self.add("}", "}", last)

    def stacked(self, found: re.Match[str], end: int, font: str) -> int:
        r"""A relation with a remark, or an operator with its range, as in \underset{x}{\max}."""
        *note, after = argument_at(self.text, found.end(), end)
        first, last, after = argument_at(self.text, after, end)
        count = len(self.atoms)
        self.scan(first, last, found.re, font)
        changes_sign = _SIGN_PART.fullmatch(self.text, note[0], note[1])
        if len(self.atoms) == count + 1 and self.last() in vocabulary.RELATIONS:
            kind = r"\approx" if changes_sign else self.last()
            self.atoms[-1] = self.atoms[-1]._replace(
                kind=kind, note=(note[0], note[1]), start=found.start()
            )
        elif len(self.atoms) > count and self.last() not in (r"\sim", r"\to", r"\approx"):
            is_range = found["stacked"] == "underset" and self.last() not in ("letter", "number")
            self.add("_" if is_range else found[0], found[0], found.start())
            self.add("{", "{", note[0])
            self.scan(note[0], note[1], found.re, font)
            self.add("}", "}", note[1])
        return after

    def braced(self, found: re.Match[str], end: int, font: str) -> int:
        """What stands under a brace is a group, and its caption is a note."""
        first, last, after = argument_at(self.text, found.end(), end)
        note = None
        if script := _CAPTION.match(self.text, after, end):
            start, stop, after = argument_at(self.text, script.end(), end)
            if self.text.startswith("{", after) and self.text[start:stop][1:].isalpha():
                *_, after = argument_at(self.text, after, end)
                stop = after
            note = start, stop
        # With a sign in front, its terms belong to the sum outside.
        is_group = not self.text[first:last].lstrip().startswith(("+", "-"))
        if is_group:
            self.atoms.append(Atom("{", found[0], found.start(), self.gap, "", note))
        self.scan(first, last, found.re, font)
        if is_group:
            self.add("}", "}", last)
        return after
