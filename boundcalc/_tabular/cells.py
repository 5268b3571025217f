"""What one cell means: a number, a label, or nothing."""

import re
import unicodedata
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from boundcalc._words import clipped

MISSING = re.compile(r"|#?n/?a|<na>|nan|null|none|[-–—?.]|#[a-z][a-z/0_]*[!?]", re.I)
"""The last form is a spreadsheet's error, such as #DIV/0!."""

PLAIN = re.compile(r"-?(?:0\.\d{1,99}|\d{1,99}(?:\.(?:\d{4,99}|\d\d?))?)", re.ASCII)
"""Numbers that need no second look."""

_LONGEST_NUMBER = 1000
_TRUTH = {"true": "1", "false": "0"}
_TYPESET = str.maketrans("\u2212\u2013\xa0\u202f０１２３４５６７８９．＋－％", "--  0123456789.+-%")
_TWO_WAYS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_DECIMAL = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,3})?", re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([., '’])\d{3}(\1\d{3})*((?!\1)[.,]\d*)?", re.ASCII)
_FRACTION = re.compile(r"[-+]?\d+/0*[1-9]\d*", re.ASCII)
_MONTH = re.compile(r"(0?[1-9]|1[0-2])/(19|20)\d\d|(19|20)\d\d/(0?[1-9]|1[0-2])|0\d/\d+|\d+/0\d")
_WHOLE_LABEL = re.compile(r"-?\d{1,15}([.,]0*|\.\d{1,30}[eE]\+?\d\d?)", re.ASCII)


def title_key(title: str) -> str:
    return re.sub(r"[\s_.-]+", "_", unicodedata.normalize("NFKC", title).casefold().strip())


def plain_label(cell: str) -> str:
    label = " ".join(unicodedata.normalize("NFKC", cell).split())
    if _WHOLE_LABEL.fullmatch(label):
        value = Fraction(label.replace(",", "."))
        return str(value) if value.denominator == 1 else label
    return label


def class_label(cell: str) -> str:
    """True is 1, and so is +1."""
    return _TRUTH.get(cell.lower()) or plain_label(re.sub(r"^\+(?=\d)", "", cell))


def is_fractional(cell: str) -> bool:
    return is_number(cell) and not re.fullmatch(r"-?\d+", class_label(cell))


def reads_two_ways(cell: str) -> bool:
    return len(cell) < 9 and bool(_TWO_WAYS.fullmatch(cell.translate(_TYPESET)))


def spelled(cell: str) -> str:
    """The number as Python spells it, or "" if the cell holds none. 1,234 comes out as 1.234."""
    if len(cell) > _LONGEST_NUMBER:
        return ""
    if _DECIMAL.fullmatch(cell):
        return cell.replace(",", ".")
    if (plain := cell.translate(_TYPESET)) != cell:
        return spelled(plain)
    if grouped := _GROUPED.fullmatch(cell):
        return cell.replace(grouped[1], "").replace(",", ".")
    if cell[-1:] == "%" and _DECIMAL.fullmatch(share := cell[:-1].strip()):
        return str(Fraction(share.replace(",", ".")) / 100)
    if _FRACTION.fullmatch(cell) and not _MONTH.fullmatch(cell):
        return cell
    return _TRUTH.get(cell.lower(), "")


def is_number(cell: str) -> bool:
    return bool(spelled(cell))


def numbers_in(row: Iterable[str]) -> int:
    return sum(map(is_number, row))


def nearest_float(value: str) -> float:
    try:
        return float(Fraction(value) if "/" in value else value)
    except OverflowError:
        return np.inf


def why_no_number(cell: str, decimal: str) -> str:
    if decimal:
        return (
            f"'{cell}' may be a decimal or have a thousands separator. "
            f"Write {decimal}0 or {decimal.replace('.', '')}."
        )
    if _MONTH.fullmatch(cell):
        return f"'{cell}' may be a date or a fraction. Write it as a decimal number."
    cause = f"'{clipped(cell, 40)}' is not a number" if cell else "the value is missing"
    return f"{cause}. Write one such as 0.25 or 1/3."
