"""What a table is made of. Each cell has a `text` for programs and a `brief` one for readers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeAlias

from flint import fmpq

from boundcalc._document import Phrase, maths, typeset
from boundcalc._document.columns import Heading
from boundcalc._document.numbers import number_latex, number_parts
from boundcalc._formula.decimals import digits
from boundcalc._formula.text import to_text
from boundcalc._model import Paper
from boundcalc._model.variable import End
from boundcalc._numeric import Real, Rounding
from boundcalc._numeric.real import DIGITS, rounded
from boundcalc._solve.finding import Value
from boundcalc._solve.wording import plain

BRIEF_FIGURES = 4
_LONGEST_WHOLE = 12
_FAR_EXPONENT = 100_000


@dataclass(frozen=True, slots=True)
class Figure:
    """A certified number. It may be moved in the direction `rounding`, but not past `limit`."""

    value: Value
    rounding: Rounding | None
    limit: Value | End | None = None

    def shortened(self, figures: int) -> "Figure":
        """With more figures than asked only where fewer would leave the range that holds."""
        if self.rounding is None:
            return self
        full = self.value if isinstance(self.value, Real) else Real(self.value, 0, "exact")
        for count in range(figures, figures + DIGITS):
            short = full.shortened(count, self.rounding)
            if short == full and short.rounding == "exact":
                break
            if self._allows(short):
                length = short.exponent + len(digits(abs(short.mantissa)))
                is_whole = short.exponent >= 0 and length <= _LONGEST_WHOLE
                return replace(
                    self, value=short.mantissa * 10**short.exponent if is_whole else short
                )
        return self

    def _allows(self, short: Real) -> bool:
        limit, is_up = self.limit, self.rounding == "up"
        if not isinstance(limit, End):
            return limit is None or bool(short <= limit if is_up else short >= limit)
        # No range ends this far out, so the comparison is the same and stays cheap.
        exponent = max(-_FAR_EXPONENT, min(short.exponent, _FAR_EXPONENT))
        room = (limit.value - short.mantissa * fmpq(10) ** exponent) * (1 if is_up else -1)
        return bool(room > 0 or (room == 0 and not limit.is_open))

    @property
    def text(self) -> str:
        return plain(self.value)

    @property
    def brief(self) -> str:
        """A whole part stays whole while it is of a readable length."""
        if isinstance(self.value, int) and abs(self.value) < 10**_LONGEST_WHOLE:
            return str(self.value)
        whole, _, exponent = number_parts(self.text) or ("", "", "")
        length = 0 if exponent else len(whole.lstrip("-"))
        figures = length if BRIEF_FIGURES < length <= _LONGEST_WHOLE else BRIEF_FIGURES
        return _scientific_if_long(self.shortened(figures).text)


class Label(NamedTuple):
    """A value that was given, or words."""

    value: Any
    text: str
    phrase: Phrase

    @property
    def brief(self) -> str:
        return self.phrase.plain


class Gap(NamedTuple):
    """A cell without a number: no solution, no single one, outside the conditions, or undecided."""

    text: Literal["none", "many", "n/a", "?"]
    note: str
    ranges: Label | None = None
    """Where the conditions hold, which a table shows in place of the mark."""

    @property
    def brief(self) -> str:
        return self.text


Cell: TypeAlias = Figure | Gap | Label


@dataclass(frozen=True)
class Sheet:
    """A finished table, before it takes a format. The first `stubs` columns name the rows."""

    headings: tuple[Heading, ...]
    rows: tuple[tuple[Cell, ...], ...]
    stubs: int
    caption: Phrase
    label: str
    notes: tuple[Phrase, ...]
    marks: Mapping[str, str]
    """The letter of each note that a gap refers to."""
    papers: tuple[Paper, ...]
    provenance: Mapping[str, Any]
    is_prose: bool = False
    short_notes: tuple[Phrase, ...] = ()
    """What a paper's reader needs of the notes."""
    warnings: tuple[Phrase, ...] = ()
    """The short notes that are never left out."""


def given(value: Any) -> Label:
    """An exact value: a decimal where one is exact, since a spreadsheet takes 1/2 for a date."""
    if not isinstance(value, int | Fraction | fmpq):
        text = to_text(value, decimals=True)
        return Label(text, text, maths(value))
    top, bottom = int(value.numerator), int(value.denominator)
    if bottom == 1:
        text = digits(top)
    elif (decimal := rounded(fmpq(top, bottom), "nearest")).rounding == "exact":
        text = str(decimal)
    else:
        text = f"{digits(top)}/{digits(bottom)}"
    brief = _scientific_if_long(text)
    return Label(value, text, typeset(brief, number_latex(brief)))


def _scientific_if_long(text: str) -> str:
    """1 and forty zeros is 1e40. No figure is lost."""
    found = re.fullmatch(r"(-?\d)(\d*)", text)
    if (
        not found
        or len(found[2]) < _LONGEST_WHOLE
        or len(found[2].rstrip("0")) >= _LONGEST_WHOLE // 2
    ):
        return text
    return f"{found[1]}.{found[2]}".rstrip("0").rstrip(".") + f"e{len(found[2])}"
