"""Turns typeset mathematics, LaTeX or Unicode, into the plain formula language."""

from collections.abc import Collection


def is_latex(text: str) -> bool:
    return "\\" in text or "$" in text


def is_typeset(text: str) -> bool:
    """Whether the text is translated before it is parsed, so that its reading is worth showing."""
    return is_latex(text) or not text.isascii()


def plain_text(text: str, functions: Collection[str] = ()) -> str:
    """The same formula in the plain language. `functions` are symbolic, such as C(r)."""
    if not is_typeset(text):
        return text
    from boundcalc._formula.tex_statements import translate

    return translate(text, is_latex(text), functions)
