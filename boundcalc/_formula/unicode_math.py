"""Respells Unicode mathematics as LaTeX, so that one reader serves both."""

import re
import unicodedata
from functools import lru_cache
from itertools import groupby

from boundcalc._formula.letters import SPELLINGS, VARIANTS

_SPELLED = {
    "≤⩽≦": "<=",
    "≥⩾≧": ">=",
    "≠": r"\ne ",
    "≲": r"\lesssim ",
    "≳": r"\gtrsim ",
    "∑": r"\sum ",
    "∏": r"\prod ",
    "∫": r"\int ",
    "≔≜≝": "=",
    "−–‐‑‒": "-",
    "·⋅∙•×∗⋆": "*",
    "÷∕⁄": "/",
    "∣│": "|",
    "‖∥": r"\|",
    "′’": "'",
    "″": "''",
    "⌈": r"\lceil ",
    "⌉": r"\rceil ",
    "⌊": r"\lfloor ",
    "⌋": r"\rfloor ",
    "∈∊": r"\in ",
    "∞": r"\infty ",
    "∆": r"\Delta ",
    "\u2009\u202f": r"\,",  # thin spaces, which group digits
    "\u2003": r"\quad ",
    "\u2061\u2062": " ",  # invisible function application and multiplication
    "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\xad": "",
    "".join(map(chr, range(0xFE00, 0xFE10))): "",  # variation selectors, which size a PDF's signs
}
_SYMBOLS = {
    **{letter: f"\\{name} " for letter, name in SPELLINGS.items() if len(letter) == 1},
    **{symbol: latex for symbols, latex in _SPELLED.items() for symbol in symbols},
    **{letter: f"\\{name} " for letter, name in VARIANTS.items()},
}
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar"}
_ACCENTED = re.compile(f"(\\w)([{''.join(_ACCENTS)}])")
_FONTS = {"SCRIPT": "mathcal", "DOUBLE-STRUCK": "mathbb", "FRAKTUR": "mathfrak", "BOLD": "mathbf"}
_SCRIPTS = {"<super>": "^", "<sub>": "_"}


def as_latex(text: str) -> str:
    """Characters that have no spelling here stay as they are."""
    if text.isascii():
        return text
    # Decomposing splits ŷ into y and a hat, but also ≠ into = and a stroke.
    text = unicodedata.normalize("NFD", text)
    text = unicodedata.normalize("NFC", _ACCENTED.sub(_accented, text))
    pieces = []
    for script, run in groupby(text, _script_of):
        spelled = map(_spelled, run)
        pieces.append(f"{script}{{{_script_text(list(spelled))}}}" if script else "".join(spelled))
    return "".join(pieces)


def _accented(found: re.Match[str]) -> str:
    return f"\\{_ACCENTS[found[2]]}{{{found[1]}}}"


def _script_text(spelled: list[str]) -> str:
    """Raised or lowered letters stand one by one; digits make a number."""
    return "".join(f" {part} " if part.isalpha() else part for part in spelled)


@lru_cache(maxsize=1024)
def _script_of(character: str) -> str:
    is_one = len(unicodedata.normalize("NFKC", character)) == 1
    return _SCRIPTS.get(unicodedata.decomposition(character).split(" ")[0], "") if is_one else ""


@lru_cache(maxsize=1024)
def _spelled(character: str) -> str:
    if character.isascii() or character in _SYMBOLS:
        return _SYMBOLS.get(character, character)
    if character.isspace():
        return " "
    style = unicodedata.decomposition(character).split(" ")[0]
    usual = unicodedata.normalize("NFKC", character)
    if style == "<fraction>":
        return r"\frac{{{}}}{{{}}}".format(*usual.split("⁄"))
    if style not in ("<font>", "<wide>", *_SCRIPTS) and not (usual.isalpha() and len(usual) > 1):
        return character
    spelled = "".join(_SYMBOLS.get(part, part) for part in usual)
    if style != "<font>" or not usual.isalpha():
        return spelled
    name = unicodedata.name(character)
    font = next((font for word, font in _FONTS.items() if word in name), "mathnormal")
    return f"\\{font}{{{spelled}}}"
