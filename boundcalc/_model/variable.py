"""Variables, with their meaning and range."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from flint import fmpq

from boundcalc._formula import tree
from boundcalc._formula.names import NAME, canonical_name
from boundcalc._formula.reading import read
from boundcalc._formula.tree import Formula, Number, Relation
from boundcalc._numeric.certified import exact_value
from boundcalc._words import clipped
from boundcalc.errors import InputError

_INTERVAL = re.compile(r"\s*([(\[])([^,]+),([^,]+)([)\]])\s*")


class End(NamedTuple):
    value: fmpq
    is_open: bool


class Range(NamedTuple):
    """An interval. An absent end is infinite."""

    low: End | None
    high: End | None

    def __str__(self) -> str:
        low, high = self
        left = f"{'(' if low.is_open else '['}{low.value}" if low else "(-inf"
        return f"{left}, " + (f"{high.value}{')' if high.is_open else ']'}" if high else "inf)")

    def admits(self, value: fmpq) -> bool:
        low, high = self
        if low and (value <= low.value if low.is_open else value < low.value):
            return False
        return not (high and (value >= high.value if high.is_open else value > high.value))

    def narrowed(self, other: "Range") -> "Range":
        low, high = self.low or other.low, self.high or other.high
        if self.low and other.low:
            low = max(self.low, other.low)
        if self.high and other.high:
            high = min(self.high, other.high, key=lambda end: (end.value, not end.is_open))
        return Range(low, high)

    def on(self, subject: Formula) -> list[Relation]:
        """What it takes for the subject to lie in the interval."""
        return [
            Relation(subject, sign if end.is_open else sign + "=", as_tree(end.value))
            for end, sign in zip(self, "><", strict=True)
            if end
        ]


def as_tree(value: fmpq | Formula) -> Formula:
    return value if isinstance(value, Formula) else Number(int(value.p), int(value.q))


@dataclass(frozen=True)
class Variable:
    """A quantity in a statement.

    `range` is an interval such as "(0, 1]". It defaults to the positive reals, or to the whole
    numbers from 1. With `parameters` the variable is a symbolic function, such as a capacity of
    the radius r, and `latex` may then hold #1, #2 for its arguments. `counts` is the plural noun
    for what it counts; `per` names the variable that multiplies it into a total. From
    `vacuous_from` on, a value is allowed but guarantees nothing. `hint` says how to supply it.
    `varies_with` names the arguments that its notation hides, as d_H hides n. `written_in` is the
    letter that papers write for its first parameter, where statements use that for something else.
    What is `random` depends on the sample, so no step of a derivation may tune a parameter by it.
    """

    name: str
    meaning: str = ""
    range: str = ""
    whole: bool = False
    parameters: tuple[str, ...] = ()
    latex: str = ""
    counts: str = ""
    per: str = ""
    vacuous_from: int | None = None
    hint: str = ""
    varies_with: tuple[str, ...] = ()
    written_in: str = ""
    random: bool = False
    bounds: Range = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", canonical_name(self.name))
        if not NAME.fullmatch(self.name) or self.name in ("e", "pi"):
            raise InputError(f"'{clipped(self.name)}' cannot name a variable.")
        text = self.range or ("[1, inf)" if self.whole else "(0, inf)")
        object.__setattr__(self, "range", text)
        object.__setattr__(self, "parameters", tuple(self.parameters))
        object.__setattr__(self, "bounds", _read_range(text))

    def admits(self, number: fmpq) -> bool:
        return (not self.whole or number.q == 1) and self.bounds.admits(number)

    def conditions(self) -> list[Relation]:
        """What a value must satisfy."""
        symbol = tree.Variable(self.name)
        return self.bounds.on(symbol) + ([tree.whole(symbol)] if self.whole else [])

    def __str__(self) -> str:
        return f"{self.name} ({self.meaning})" if self.meaning else self.name


def function_names(notation: Iterable[Variable]) -> set[str]:
    return {variable.name for variable in notation if variable.parameters}


@cache
def _read_range(text: str) -> Range:
    found = _INTERVAL.fullmatch(text)
    if not found:
        raise InputError(f"cannot read the range '{clipped(text)}'. Write one like (0, 1].")
    low, high = _read_end(found[2], found[1] == "("), _read_end(found[3], found[4] == ")")
    if low and high and low.value > high.value:
        raise InputError(f"the range {clipped(text)} is empty. Put the lower end first.")
    return Range(low, high)


def _read_end(text: str, is_open: bool) -> End | None:
    if text.strip().lstrip("+-") in ("inf", "oo", "∞"):
        return None
    formula = read(text)
    value = None if tree.variables(formula) else exact_value(formula)
    if value is None:
        raise InputError(f"an end of a range must be a fraction or inf; got '{clipped(text)}'.")
    return End(value, is_open)
