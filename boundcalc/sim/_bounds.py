"""The figures that measurements are set beside. Every formula comes from the catalog."""

from fractions import Fraction

from boundcalc._model import Family, Statement
from boundcalc._model.binding import Given, bind
from boundcalc._model.statement import Form
from boundcalc._numeric import Real, Rounding, evaluate
from boundcalc._solve import solve_statement
from boundcalc.errors import RangeError
from boundcalc.theorems import CATALOG

_BESIDE_THEIR_REPAIRS = ("lem11", "thm14")


def value(
    name: str, values: Given, rounding: Rounding = "up", family: str | None = None
) -> Fraction | None:
    """A result's first bound, or None outside its range. "lem11_repaired" is lem11's repair."""
    try:
        binding = bind(_statement(name), values, _family(family), bounds_only=True)
    except RangeError:
        return None
    return _fraction(evaluate(binding.parts.conditions[0].right, binding.numbers, rounding))


def solved(name: str, unknown: str, values: Given, family: str | None = None) -> Fraction | None:
    """None where the values break a side condition, or nothing satisfies the result."""
    try:
        found = solve_statement(_statement(name), [unknown], values, _family(family))
    except RangeError:
        return None
    return None if found.answer is None else _fraction(found.answer[unknown])


def examples(name: str, values: Given, family: str | None = None) -> int | None:
    m = solved(name, "m", values, family)
    return None if m is None else int(m)


def sauer(points: int, dimension: int) -> int:
    """Lemma 9's sum, which holds at every size, unlike the power beside it."""
    (total,) = (it.right for it in CATALOG["lem9"].conditions if it.label == "sum")
    return int(evaluate(total, {"m": points, "d": dimension}))


def errata(name: str, values: Given, family: str) -> list[str]:
    binding = bind(CATALOG[name], values, CATALOG.family(family), bounds_only=True)
    return [f"Erratum {it.id}: {it.summary}." for it in binding.expansion.errata]


def _statement(name: str) -> Statement:
    form: Form = "printed" if name in _BESIDE_THEIR_REPAIRS else "sound"
    return CATALOG[name.removesuffix("_repaired")].taken(form)


def _family(name: str | None) -> Family | None:
    return None if name is None else CATALOG.family(name)


def _fraction(number: int | Real) -> Fraction:
    return Fraction(number if isinstance(number, int) else str(number))
