"""Labels for Matplotlib, in which only checked mathematics is read as mathtext."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.textpath import text_to_path

from boundcalc._document import Text, with_maths
from boundcalc._document.latex import slashed
from boundcalc._report.figure import in_style

_LONGEST_MATHS = 400
_FONT = FontProperties(family=["serif"], size=1, math_fontfamily="dejavuserif")


class Typeset(NamedTuple):
    """Text for Matplotlib, and the width of its longest line in points."""

    text: str
    width: float


def fitted(label: Text, room: float, size: float) -> Typeset:
    """In lines at most `room` points wide, at that font size."""
    lines, widths = [""], [0.0]
    for word, width in _words(label, room / size):
        if lines[-1] and not word.startswith(" ") and (widths[-1] + width) * size > room:
            lines, widths = [*lines, ""], [*widths, 0.0]
        lines[-1] += word
        widths[-1] += width
    # Older versions of Matplotlib drop a legend entry that starts with an underscore.
    text = re.sub(r"^_", " _", "\n".join(line.strip() for line in lines))
    return Typeset(text, max(widths) * size)


def _words(label: Text, room: float) -> Iterator[tuple[str, float]]:
    """The pieces between which a line may break, with their widths in ems."""
    for span in with_maths(label).spans:
        if span.latex and (formula := _mathtext(span.latex)) and formula[1] <= room:
            yield formula
            continue
        for word in re.findall(r"\S* = \S+|\S+| ", span.plain):
            for piece in [word] if _ems(word) <= room else word:
                yield piece.replace("$", r"\$"), _ems(piece)


def _mathtext(latex: str) -> tuple[str, float] | None:
    """None if Matplotlib, which knows only part of LaTeX, cannot set it."""
    if "$" in latex or len(latex) > _LONGEST_MATHS:
        return None
    text = "$" + re.sub(r"\\([lg])e(?![a-z])", r"\\\1eq", slashed(latex)) + "$"
    try:
        return text, _ems(text, is_maths=True)
    except (ValueError, RecursionError):
        return None


@lru_cache(maxsize=1024)
def _ems(text: str, is_maths: bool = False) -> float:
    if text == " ":
        return _ems("i i") - _ems("ii")
    return float(text_to_path.get_text_width_height_descent(text, _FONT, is_maths)[0])


def missing_glyphs(texts: Iterable[str]) -> str:
    """The characters that the plots' font cannot show."""
    with in_style():
        font = get_font(findfont(_FONT))
    characters = (c for text in texts for c in text if c.isprintable())
    return "".join(dict.fromkeys(c for c in characters if not font.get_char_index(ord(c))))
