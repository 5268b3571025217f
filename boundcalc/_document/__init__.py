"""What a result says, as one value, from which text, Markdown, LaTeX and notebooks are made."""

from boundcalc._document.blocks import (
    BLANK,
    Aligned,
    Block,
    Display,
    Document,
    Rows,
    Section,
    Verbatim,
)
from boundcalc._document.latex import as_latex, latex_page
from boundcalc._document.markdown import as_markdown
from boundcalc._document.phrases import (
    Phrase,
    Text,
    joined,
    letter,
    listed_phrases,
    maths,
    pretty,
    prose,
    typeset,
    unicode_signs,
    words,
)
from boundcalc._document.result import Result
from boundcalc._document.tabulated import Tabulated
from boundcalc._document.text import as_text
from boundcalc._document.typed_maths import with_maths

__all__ = [
    "BLANK",
    "Aligned",
    "Block",
    "Display",
    "Document",
    "Phrase",
    "Result",
    "Rows",
    "Section",
    "Tabulated",
    "Text",
    "Verbatim",
    "as_latex",
    "as_markdown",
    "as_text",
    "joined",
    "latex_page",
    "letter",
    "listed_phrases",
    "maths",
    "pretty",
    "prose",
    "typeset",
    "unicode_signs",
    "with_maths",
    "words",
]
