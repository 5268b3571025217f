"""Reads the values that a table or a plot runs over, as in --vary n=1,5,21."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from itertools import islice
from typing import TypeAlias

from boundcalc._formula.names import canonical_name
from boundcalc._formula.reading import FormulaLike, Let, read
from boundcalc._formula.tree import Formula
from boundcalc._model import Family, Statement, Variable
from boundcalc._model.binding import read_values
from boundcalc._model.letters import LETTERS
from boundcalc._words import clipped
from boundcalc.errors import InputError, LimitError

MAX_VALUES = 100_000
MAX_RANGE_DIGITS = 400
HELP = "a list (n=1,5,21) or a range: n=1..10, n=1..21:step=4, eps=0.1..0.5:lin=5, m=10..1e6:log=6"

Point: TypeAlias = int | Fraction | Formula
"""One exact value. It is a formula only where it is not rational, as log(2) is."""

Values: TypeAlias = str | FormulaLike | Iterable[FormulaLike]
Vary: TypeAlias = str | Sequence[str] | Mapping[str, Values]
"""As typed ("n=1..10", or a list of such), or as a mapping: {"n": range(1, 11), "k": "1..3"}."""

_RANGE = re.compile(r"(?P<start>[^:]+?)\.\.(?P<stop>[^:]+)(?::(?P<spacing>.*))?", re.DOTALL)
_SPACING = re.compile(r"\s*(step|lin|log)\s*(?:[=:](.+))?", re.DOTALL)
_FEWEST_FIGURES = 3


@dataclass(frozen=True)
class Varied:
    """A variable with its values, in the order asked for and without repeats."""

    name: str
    values: tuple[Point, ...]


def read_vary(
    vary: Vary, is_whole: Callable[[str], bool], points: int | None = None, let: Let = ()
) -> list[Varied]:
    """With `points`, as a curve wants, a bare A..B is that many points, spaced by ratio if it can.

    Points that a range puts between its ends are rounded: to whole numbers for a whole variable,
    otherwise to short decimals. The rounded number is the one that is used.
    """
    found: dict[str, Varied] = {}
    for spelling, values in _pairs(vary):
        name = canonical_name(str(spelling))
        if name in found:
            raise InputError(f"{clipped(name)} is varied twice. Put all its values in one list.")
        taken = tuple(islice(_points(name, values, is_whole(name), points, let), MAX_VALUES + 1))
        _check_count(name, len(taken))
        if not taken:
            raise InputError(f"{clipped(name)} is varied over no values. Give {HELP}.")
        found[name] = Varied(name, tuple(dict.fromkeys(taken)))
    return list(found.values())


def names_varied(vary: Vary) -> list[str]:
    return [canonical_name(str(spelling)) for spelling, _ in _pairs(vary)]


def whole_in(
    statements: Iterable[Statement], family: Family | None = None, integers: Collection[str] = ()
) -> Callable[[str], bool]:
    """The test of which variables are whole numbers, for `read_vary`."""
    declared: dict[str, Variable] = {}
    for statement in statements:
        own = family or statement.family
        declared |= {v.name: v for v in (*(own.notation if own else ()), *statement.notation)}
    named = {canonical_name(name) for name in integers}
    return lambda name: name in named or (declared.get(name) or LETTERS.variable(name)).whole


def _pairs(vary: Vary) -> Iterator[tuple[str, Values]]:
    if isinstance(vary, Mapping):
        yield from vary.items()
        return
    for word in vary if isinstance(vary, Iterable) and not isinstance(vary, str) else [vary]:
        name, equals, values = str(word).partition("=")
        if not (equals and name.strip()) or ".." in name:
            raise InputError(f"cannot vary '{clipped(str(word))}'. Give {HELP}.")
        yield name, values


def _points(
    name: str, values: Values, whole: bool, points: int | None, let: Let
) -> Iterator[Point]:
    if not isinstance(values, str):
        items = values if isinstance(values, Iterable) else [values]
        yield from (_point(name, item, let) for item in items)
        return
    for item in _split(values):
        if "..." not in item and (found := _RANGE.fullmatch(item)):
            yield from _range(name, found, whole, points)
        elif ".." in item or ":" in item or re.fullmatch(r"0\d\d", item):
            # 000 is what is left of 1,000, whose comma was meant to group digits.
            raise InputError(
                f"cannot read '{clipped(item)}' among the values of {clipped(name)}. Write numbers "
                f"without commas, and give {HELP}."
            )
        elif re.fullmatch(r"[\d.]+[-\u2013][\d.]+", item):
            as_range = re.sub(r"[-\u2013]", "..", clipped(item))
            raise InputError(
                f"'{clipped(item)}' may be a range or a difference. Write {as_range} for the range."
            )
        else:
            yield _point(name, item, let)


def _split(text: str) -> Iterator[str]:
    """At the commas outside brackets, so that max(1, 2) stays one value."""
    text = re.sub(r"^\s*\[([^][]*)\]\s*$", r"\1", text)
    depth = start = 0
    for mark in re.finditer(r"[(){},]", text):
        depth += (mark[0] in "({") - (mark[0] in ")}")
        if mark[0] == "," and not depth:
            yield from filter(None, [text[start : mark.start()].strip()])
            start = mark.end()
    yield from filter(None, [text[start:].strip()])


def _point(name: str, item: FormulaLike, let: Let = ()) -> Point:
    (value,) = read_values({name: read(item, let=let) if let else item}).values()
    if isinstance(value, Formula):
        return value
    return _simplest(Fraction(int(value.p), int(value.q)))


def _simplest(number: Fraction) -> int | Fraction:
    return number.numerator if number.denominator == 1 else number


def _rational(name: str, text: str) -> Fraction:
    value = _point(name, text)
    if not isinstance(value, int | Fraction):
        raise InputError(
            f"a range for {clipped(name)} takes whole numbers, decimals or fractions; "
            f"got '{clipped(text)}'."
        )
    if max(abs(value.numerator), value.denominator) > 10**MAX_RANGE_DIGITS:
        raise LimitError(f"a range takes numbers of up to {MAX_RANGE_DIGITS} digits. Give a list.")
    return Fraction(value)


def _range(name: str, found: re.Match[str], whole: bool, points: int | None) -> Iterator[Point]:
    start, stop = _rational(name, found["start"]), _rational(name, found["stop"])
    has_whole_ends = start.denominator == stop.denominator == 1
    quoted = f"{clipped(name)}={clipped(found[0])}"
    default = ("log" if min(start, stop) > 0 else "lin") if points else "step=1"
    spacing = _SPACING.fullmatch(default if found["spacing"] is None else found["spacing"])
    is_guess = found["spacing"] is None and not (points or has_whole_ends)
    if not spacing or is_guess or not (spacing[2] or (points and spacing[1] != "step")):
        raise InputError(
            f"say how {quoted} is spaced: end it in :step=SIZE, :lin=POINTS or :log=POINTS."
        )
    kind, size = spacing[1], _rational(name, spacing[2] or str(points))
    if kind == "step":
        if size == 0:
            raise InputError(f"the step of {quoted} is 0. Give a positive one.")
        count = abs(stop - start) // abs(size) + 1
        _check_count(name, count)
        step = abs(size) if stop >= start else -abs(size)
        return (_simplest(start + index * step) for index in range(count))
    if size.denominator != 1 or size < 2:
        raise InputError(f"{quoted} needs a whole number of points, 2 or more.")
    if kind == "log" and min(start, stop) <= 0:
        raise InputError(f"the log range {quoted} needs positive ends.")
    _check_count(name, int(size))
    between = _between(start, stop, int(size) - 1, kind == "log", whole and has_whole_ends)
    return map(_simplest, [start, *between, stop])


def _between(
    start: Fraction, stop: Fraction, gaps: int, is_log: bool, whole: bool
) -> Iterator[Fraction]:
    if start == stop:
        return
    width = max(len(str(abs(n))) for end in (start, stop) for n in end.as_integer_ratio())
    exact = Context(prec=width + 30)
    first, last = (exact.divide(end.numerator, end.denominator) for end in (start, stop))
    if is_log:
        step = exact.power(exact.divide(last, first), exact.divide(1, gaps))
    else:
        step = exact.divide(exact.subtract(last, first), gaps)
    value = first
    for _ in range(gaps - 1):
        before, value = value, (exact.multiply if is_log else exact.add)(value, step)
        yield Fraction(round(value)) if whole else _short(value, exact.subtract(value, before))


def _short(value: Decimal, gap: Decimal) -> Fraction:
    """With figures enough to keep it well apart from its neighbours."""
    place = gap.adjusted() - 1
    if value.adjusted() < place - 10:
        return Fraction(0)
    unit = Fraction(10) ** min(place, value.adjusted() - _FEWEST_FIGURES + 1)
    return round(Fraction(value) / unit) * unit


def _check_count(name: str, count: int) -> None:
    if count > MAX_VALUES:
        raise LimitError(
            f"{clipped(name)} is varied over more than the limit of {MAX_VALUES:,} values. "
            "Take a larger step, or a log range such as 1..1e6:log=7."
        )
