"""Labels for Matplotlib, in which only our own mathematics is read as mathtext."""

import re
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.mathtext import MathTextParser

from boundcalc._model import Variable
from boundcalc._report.phrases import symbol_latex
from boundcalc._report.plot import Label, Maths
from boundcalc._solve.wording import letter

_LONGEST_MATHS = 400


def symbol(variable: Variable) -> Maths:
    return Maths(symbol_latex(variable), letter(variable.name))


def axis_label(variable: Variable, is_exponent: bool) -> Label:
    """Examples per task m. With `is_exponent`, the axis holds log10 of the values."""
    words = variable.counts or variable.meaning
    logarithm = (Maths(r"\log_{10}", "log10"), " of ") if is_exponent else ()
    if variable.name == "value":
        return (*logarithm, words or "value")
    return (*logarithm, f"{words} " if words else "", symbol(variable))


def typeset(label: Label, width: int) -> str:
    """In lines of about `width` characters. A `$` in text stays a dollar sign."""
    lines, used = [""], 0
    for word, size in _words(label, width):
        if used and word.strip() and used + size > width:
            lines, used = [*lines, ""], 0
        lines[-1] += word
        used += size
    # Older versions of Matplotlib drop a legend entry that starts with an underscore.
    return re.sub(r"^_", " _", "\n".join(line.strip() for line in lines))


def _words(label: Label, width: int) -> Iterator[tuple[str, int]]:
    for part in label:
        if isinstance(part, Maths):
            size = len(re.sub(r"\\[a-zA-Z]+|[{}_^ ]", "", part.latex)) * 3 // 2
            if size <= width and (latex := _mathtext(part.latex)):
                yield latex, size
                continue
        text = part if isinstance(part, str) else part.plain
        text = "".join(character if character.isprintable() else " " for character in text)
        for word in re.findall(r"\S+| ", text):
            for piece in textwrap.wrap(word, width) or [word]:
                yield piece.replace("$", r"\$"), len(piece)


def _mathtext(latex: str) -> str | None:
    latex = re.sub(r"\\([lg])e(?![a-z])", r"\\\1eq", latex)
    if "$" in latex or len(latex) > _LONGEST_MATHS:
        return None
    try:
        MathTextParser("path").parse(f"${latex}$")
    except (ValueError, RecursionError):
        return None
    return f"${latex}$"


def missing_glyphs(texts: Iterable[str]) -> str:
    """The characters that the plots' font cannot show."""
    font = get_font(findfont(FontProperties(family=["serif"])))
    characters = (c for text in texts for c in text if c.isprintable())
    return "".join(dict.fromkeys(c for c in characters if not font.get_char_index(ord(c))))


@contextmanager
def without_glyph_warnings() -> Iterator[None]:
    """A plot's notes name the missing characters, once."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield
