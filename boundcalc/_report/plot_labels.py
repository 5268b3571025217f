"""Labels for Matplotlib, in which only our own mathematics is read as mathtext."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.textpath import text_to_path

from boundcalc._model import Variable
from boundcalc._report.phrases import symbol_latex
from boundcalc._report.plot import Label, Maths
from boundcalc._solve.wording import letter

_LONGEST_MATHS = 400
_FONT = FontProperties(family=["serif"], size=1, math_fontfamily="dejavuserif")


def symbol(variable: Variable) -> Maths:
    return Maths(symbol_latex(variable), letter(variable.name))


def axis_label(variable: Variable, is_exponent: bool) -> Label:
    """Examples per task m. With `is_exponent`, the axis holds log10 of the values."""
    words = variable.counts or variable.meaning
    logarithm = (Maths(r"\log_{10}", "log10"), " of ") if is_exponent else ()
    if variable.name == "value":
        return (*logarithm, words or "value")
    return (*logarithm, f"{words} " if words else "", symbol(variable))


class Typeset(NamedTuple):
    """Text for Matplotlib, and the width of its longest line in points."""

    text: str
    width: float


def typeset(label: Label, room: float, size: float) -> Typeset:
    """In lines at most `room` points wide, at that font size. A `$` in text stays a dollar sign."""
    lines, widths = [""], [0.0]
    for word, width in _words(label, room / size):
        if lines[-1] and word.strip() and (widths[-1] + width) * size > room:
            lines, widths = [*lines, ""], [*widths, 0.0]
        lines[-1] += word
        widths[-1] += width
    # Older versions of Matplotlib drop a legend entry that starts with an underscore.
    text = re.sub(r"^_", " _", "\n".join(line.strip() for line in lines))
    return Typeset(text, max(widths) * size)


def _words(label: Label, room: float) -> Iterator[tuple[str, float]]:
    """The pieces between which a line may break, with their widths in ems."""
    for part in label:
        if isinstance(part, Maths) and (maths := _mathtext(part.latex)) and maths[1] <= room:
            yield maths
            continue
        text = part if isinstance(part, str) else part.plain
        text = "".join(character if character.isprintable() else " " for character in text)
        for word in re.findall(r"\S+| ", text):
            for piece in [word] if _ems(word) <= room else word:
                yield piece.replace("$", r"\$"), _ems(piece)


def _mathtext(latex: str) -> tuple[str, float] | None:
    """None if Matplotlib, which knows only part of LaTeX, cannot set it."""
    if "$" in latex or len(latex) > _LONGEST_MATHS:
        return None
    text = "$" + re.sub(r"\\([lg])e(?![a-z])", r"\\\1eq", latex) + "$"
    try:
        return text, _ems(text, is_maths=True)
    except (ValueError, RecursionError):
        return None


@lru_cache(maxsize=1024)
def _ems(text: str, is_maths: bool = False) -> float:
    if text == " ":
        return _ems("i i") - _ems("ii")
    with without_glyph_warnings():
        return float(text_to_path.get_text_width_height_descent(text, _FONT, is_maths)[0])


def missing_glyphs(texts: Iterable[str]) -> str:
    """The characters that the plots' font cannot show."""
    font = get_font(findfont(_FONT))
    characters = (c for text in texts for c in text if c.isprintable())
    return "".join(dict.fromkeys(c for c in characters if not font.get_char_index(ord(c))))


@contextmanager
def without_glyph_warnings() -> Iterator[None]:
    """A plot's notes name the missing characters, once."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield
