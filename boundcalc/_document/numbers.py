"""Decimal numbers, as readers want them."""

import re

_THOUSANDS = re.compile(r"(?<=\d)(?=(\d{3})+$)")
_NUMBER = re.compile(r"(-?\d+)(\.\d+)?(?:e\+?(-?\d+))?")


def number_parts(text: str) -> tuple[str, str, str] | None:
    """-12.5e3 is ('-12', '.5', '3')."""
    found = _NUMBER.fullmatch(text)
    return (found[1], found[2] or "", found[3] or "") if found else None


def grouped(text: str, separator: str = ",") -> str:
    whole, _, exponent = number_parts(text) or ("", "", "")
    if exponent or len(whole) > 100:
        return text
    return _THOUSANDS.sub(separator, whole) + text[len(whole) :]


def number_latex(text: str) -> str:
    """For math mode."""
    whole, fraction, exponent = number_parts(text) or ("", "", "")
    if exponent:
        return rf"{whole}{fraction} \times 10^{{{exponent}}}".removeprefix(r"1 \times ")
    return grouped(text, "{,}")
