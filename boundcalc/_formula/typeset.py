"""Turns typeset mathematics into the plain formula language."""

from boundcalc._formula.names import GREEK

_PLAIN = str.maketrans({**GREEK, "≥": ">=", "≤": "<=", "·": "*", "−": "-", "²": "^2 "})


def plain_text(text: str) -> str:
    return text.translate(_PLAIN)
