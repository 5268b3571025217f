"""Splits LaTeX into tokens, and drops what only sets their size and place on the page."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from boundcalc._formula import tex_vocabulary as vocabulary
from boundcalc._formula.language import NUMBER, RESERVED
from boundcalc._formula.names import NAME, canonical_name, is_letter
from boundcalc._words import clipped
from boundcalc.errors import AmbiguousFormulaError, FormulaError


class Gap(IntEnum):
    """The space before a token."""

    NONE = 0
    TYPED = 1  # in the source only: TeX does not print it
    PRINTED = 2


class Token(NamedTuple):
    kind: str  # number, letter, word, function, end, or the symbol itself
    text: str
    gap: Gap = Gap.NONE
    font: str = ""


_FONTS = "|".join([*vocabulary.WORD_FONTS, *vocabulary.LETTER_FONTS])
_OLD_FONT = re.compile(r"\{\s*+\\(rm|it|sf|tt|cal|bf)(?![A-Za-z])")
_SPACING = re.compile(r"\\[ ,;:!]|~")
_COMMON = rf"""
    (?P<blank>\s+|(?<!\d)%[^\n]*+\n|\\(?:label|tag\*?)\s*+\{{(?:[^{{}}]|\{{[^{{}}]*\}})*+\}})
  | (?P<printed>\\(?:hspace\*?|mspace|[hv]?phantom)\{{[^{{}}]*\}})
  | \\(?:begin|end)\s*+\{{(?P<environment>[A-Za-z]*)\*?\}}
  | (?P<row>\\\\\[[-\d.]+[a-z][a-z]\])
  | (?P<sized>\\(?P<size>left|right|middle|[bB]igg?[lrm]?)(?![A-Za-z])
        \s*+(?P<delimiter>\.|\||\\vert(?![A-Za-z]))?)
  | (?P<styled>\\(?P<font>{_FONTS})(?![A-Za-z])\*?\s*+
        (?:\{{(?P<braced>[^{{}}]*)\}}|(?P<bare>\\[A-Za-z]+|[A-Za-z\d])))
  | (?P<grouped>[1-9]\d{{0,2}}(?:(?:\{{,\}}|\\,|,\\!)\d{{3}}(?!\d))+(?:\.\d+)?)
  | (?P<number>{NUMBER.pattern})
  | (?P<unequal>\\not\s*+=)
"""
_SYMBOL = r"(?P<symbol>\\[A-Za-z]+|\\.|[<>=!:]=|\*\*|.)"
_FLAGS = re.VERBOSE | re.DOTALL | re.ASCII
_LATEX = re.compile(rf"{_COMMON} | (?P<letters>[A-Za-z]+) | {_SYMBOL}", _FLAGS)
_UNICODE = re.compile(rf"{_COMMON} | (?P<word>log(?=_\d)|{NAME.pattern}(?<!_)) | {_SYMBOL}", _FLAGS)
_UNMARKED = re.compile("log|exp|sqrt|min|max|frac")


def tokens_of(source: str, is_latex: bool) -> Iterator[Token]:
    """In LaTeX each letter is a token; otherwise a run of ASCII letters is one name."""
    gap = Gap.NONE
    source = _OLD_FONT.sub(r"\\math\1{", source)
    for found in (_LATEX if is_latex else _UNICODE).finditer(source):
        text = found[0]
        if text == "!=" and is_latex and not gap and found.start():
            raise AmbiguousFormulaError(r"'!=' is ambiguous in LaTeX: write n! = m or n \ne m.")
        tokens = _tokens(found)
        for token in tokens:
            yield token._replace(gap=gap) if gap else token
            gap = Gap.NONE
        if text in vocabulary.SPACES or found["printed"]:
            gap = Gap.PRINTED
        elif found["blank"]:
            gap = max(gap, Gap.TYPED)


def _tokens(found: re.Match[str]) -> list[Token]:
    text = found[0]
    match found.lastgroup:
        case "number":
            return [Token("number", text)]
        case "grouped":
            return [Token("number", re.sub(r"[^\d.]", "", text))]
        case "letters":
            return _letters(found)
        case "word":
            return [_word(text)]
        case "styled":
            return _styled(found["font"], found["bare"] or found["braced"], _is_subscript(found))
        case "sized":
            return _sized(found["size"], found["delimiter"])
        case "row" | "unequal":
            return _symbol(r"\\" if found["row"] else "!=")
        case "environment" if found["environment"] not in vocabulary.ENVIRONMENTS:
            name = clipped(found["environment"])
            raise FormulaError(f"the {name} environment is not supported: give one formula.")
        case "environment":
            return _symbol(r"\\")
        case "symbol":
            return _symbol(text)
    return []


def _symbol(text: str) -> list[Token]:
    if text in vocabulary.SYMBOLS:
        return [Token(vocabulary.SYMBOLS[text], text)]
    if text in vocabulary.LETTERS:
        return [Token("letter", vocabulary.LETTERS[text])]
    if text in vocabulary.FUNCTIONS:
        return [Token("function", text[1:])]
    if text in vocabulary.SPACES or text in vocabulary.IGNORED:
        return []
    raise vocabulary.unsupported(text)


def _is_subscript(found: re.Match[str]) -> bool:
    return found.string.endswith("_{", 0, found.start())


def _letters(found: re.Match[str]) -> list[Token]:
    """Letters multiply, unless they spell prose or a command that has lost its backslash."""
    run, (start, end) = found[0], found.span()
    before, after = found.string[start - 1 : start], found.string[end : end + 20]
    if _is_subscript(found):
        return [Token("letter", letter) for letter in run]
    if run in vocabulary.PROSE and not (before + after[:1]).strip(" \n$,"):
        raise _not_a_name(f"'{run}'")
    is_called = after.lstrip().startswith(("(", r"\left", r"\{", "_"))
    if run == "and" or (run in RESERVED and run != "ln" and is_called):
        return [_word(run)]
    spelled = _UNMARKED.search(run)
    if spelled or (len(run) > 2 and is_letter(canonical_name(run))) or (run == "ln" and is_called):
        word = spelled[0] if spelled else run
        raise AmbiguousFormulaError(
            f"'{word}' is ambiguous in LaTeX, where letters multiply: "
            f"write \\{word} or {'*'.join(word)}."
        )
    return [Token("letter", letter) for letter in run]


def _word(word: str, font: str = "") -> Token:
    if word == "and":
        return Token("and", word)
    if word in RESERVED:
        return Token("function", word)
    name = canonical_name(word)
    return Token("letter" if is_letter(name) else "word", name, font=font)


def _styled(font: str, content: str, is_subscript: bool) -> list[Token]:
    spaced = _SPACING.sub(" ", content).replace(r"\_", "_")
    word = spaced.strip()
    if word in ("", ".", ",", ";"):
        return _symbol(word) if word else []
    if word in vocabulary.LETTERS:
        return [Token("letter", vocabulary.LETTERS[word], font=font)]
    if NUMBER.fullmatch(word) and font in vocabulary.WORD_FONTS:
        return [Token("number", word)]
    is_prose = word in vocabulary.PROSE or (font.startswith(("text", "mbox")) and word != spaced)
    if word == "and" or (NAME.fullmatch(word) and (is_subscript or not is_prose)):
        return [_word(word, font)]
    raise _not_a_name(f"\\{font}{{{clipped(content, 30)}}}")


def _not_a_name(words: str) -> FormulaError:
    return FormulaError(
        f"cannot read {words}: it is not the name of a variable. "
        "Give the formula alone, and its conditions separately."
    )


def _sized(size: str, delimiter: str | None) -> list[Token]:
    """A size in front of a bar also says whether the bar opens or closes."""
    if delimiter in (None, "."):
        return []
    if size == "left" or size.endswith("l"):
        return _symbol(r"\lvert")
    return _symbol(r"\rvert" if size == "right" or size.endswith("r") else "|")
