"""Joins a statement to the values that a user gives, and refuses those that do not fit."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from flint import fmpq

from boundcalc._formula import tree
from boundcalc._formula.names import canonical_name, is_letter
from boundcalc._formula.reading import FormulaLike, read
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula
from boundcalc._model.expansion import Expansion, Filled, SideCondition, expansion_for
from boundcalc._model.family import Family
from boundcalc._model.letters import LETTERS
from boundcalc._model.statement import Statement
from boundcalc._model.variable import Variable, as_tree
from boundcalc._numeric import Real, holds
from boundcalc._numeric.certified import exact_value
from boundcalc._numeric.real import rounded
from boundcalc._values import items
from boundcalc._words import clipped, did_you_mean, listed, nearest
from boundcalc.errors import (
    FormulaError,
    InputError,
    MissingValueError,
    RangeError,
    UndefinedError,
    UnknownNameError,
)

Given = Mapping[str, FormulaLike | fmpq | Real]

_canonical = lru_cache(maxsize=1024)(canonical_name)
_LIST_OR_RANGE = re.compile(r"\[?[\d.e/-]+(,\s*[\d.e/-]+)+\]?|\d[\d.e/-]{0,40}\.\.\d.*")
_WIDTHS = re.compile(r"[(\[]?\s*[\w.-]+((\s*[,;]\s*|\s+(?=\d))[\w.-]+)+\s*,?[)\]]?")
_MOST_LAYERS = 40
_NUMBER_WITH_COMMAS = re.compile(r"\d{1,3}(,\d{3})+(\.\d+)?|0,\d+")


class Sorted(NamedTuple):
    """A statement's conditions, by what can be done with them once some names are known."""

    conditions: tuple[Filled, ...]
    set_aside: tuple[Filled, ...]
    checked: tuple[SideCondition, ...]
    on_unknowns: tuple[SideCondition, ...]
    unchecked: tuple[SideCondition, ...]


@dataclass(frozen=True, eq=False)
class Binding:
    """A statement with values. `numbers` are the rational ones; the others are substituted."""

    expansion: Expansion
    given: dict[str, fmpq | Formula]
    numbers: dict[str, fmpq]
    unknowns: tuple[str, ...]
    parts: Sorted

    @property
    def statement(self) -> Statement:
        return self.expansion.statement

    @cached_property
    def trees(self) -> dict[str, Formula]:
        """Everything that was given, as formulas."""
        return {name: as_tree(value) for name, value in self.given.items()}

    def variable(self, name: str) -> Variable:
        return self.expansion.declared.get(name) or self.statement.letters.variable(name)


def bind(
    statement: Statement,
    given: Given,
    family: Family | None = None,
    unknowns: Sequence[str] = (),
    *,
    bounds_only: bool = False,
    partial: bool = False,
) -> Binding:
    """With `bounds_only` just the right-hand sides need values; with `partial` nothing does."""
    values = read_values(given)
    unknowns = tuple(map(_canonical, unknowns))
    numbers = {name: value for name, value in values.items() if type(value) is fmpq}
    expansion = expansion_for(statement, family, values, unknowns, bounds_only)
    parts = _sort(expansion, tuple(values), frozenset(numbers), unknowns, bounds_only, partial)
    for name, number in numbers.items():
        if variable := expansion.declared.get(name):
            _check_range(variable, number)
    binding = Binding(expansion, values, numbers, unknowns, parts)
    for side_condition in parts.checked:
        _check_side_condition(side_condition, binding)
    return binding


def check_held(
    statement: Statement,
    family: Family | None,
    given: Given,
    varied: Collection[str],
    unknowns: Collection[str] = (),
) -> None:
    """Refuses a value that stays fixed while one of its own arguments is `varied`."""
    values = {name: value for name, value in read_values(given).items() if name not in varied}
    expansion = expansion_for(statement, family, values, (*varied, *unknowns), not unknowns)
    for name, value in values.items():
        if moving := sorted(expansion.ignores.get(name, frozenset()).intersection(varied)):
            variable = expansion.declared.get(name) or Variable(name)
            own = (*variable.parameters, *variable.varies_with)
            letter = moving[0] if moving[0] in own or not own else own[0]
            raise InputError(
                f"{name} changes with {moving[0]}, so {name}={shown(value)} holds at one "
                f"{moving[0]} only. Write it as a formula in {letter}; if it is the same for "
                f"all, write '{name}={shown(value)} + 0*{letter}'."
            )


def read_values(given: Given) -> dict[str, fmpq | Formula]:
    """Values under their canonical names: rationals as such, and the rest as formulas."""
    values = {}
    for spelling, value in _by_layer(given):
        name = _canonical(spelling)
        if name in values:
            raise InputError(f"{name} is given twice. Keep one value.")
        try:
            values[name] = QUICK_READERS.get(type(value), _read_value)(value)
        except InputError as error:
            cause = _why_not_several(value) or error
            raise type(error)(f"in the value of {clipped(name)}: {cause}") from None
    return values


def _by_layer(given: Given) -> Iterable[tuple[str, object]]:
    """The values, with a list of widths spread over one variable for each layer."""
    widths: object = given.get(LETTERS.widths)
    if isinstance(widths, str) and re.fullmatch(r"\d+([-x]\d+)+", widths):
        raise InputError(
            f"write {LETTERS.widths} with commas, as in {LETTERS.widths}=6,6,3, and leave the "
            f"inputs out of it; got {clipped(widths)}."
        )
    if isinstance(widths, str) and _WIDTHS.fullmatch(widths):
        widths = re.findall(r"[^][(),;\s]+", widths)
    if not isinstance(widths, list | tuple) and getattr(widths, "ndim", 0) != 1:
        return given.items()
    layers = items(widths, LETTERS.widths, _MOST_LAYERS)
    others = [(name, value) for name, value in given.items() if name != LETTERS.widths]
    return [*others, *zip(LETTERS.layers(len(layers)), layers, strict=True)]


def _why_not_several(value: object) -> str | None:
    """The advice for a list or a range that stands where one value belongs."""
    if not isinstance(value, str):
        is_several = isinstance(value, list | tuple | range | set) or hasattr(value, "ndim")
        return "give one value. For several, use vary= in table or plot." if is_several else None
    if not _LIST_OR_RANGE.fullmatch(value) or _NUMBER_WITH_COMMAS.fullmatch(value):
        return None
    decimals = ", with a point for decimals" if re.fullmatch(r"\d+,\d+", value) else ""
    return f"give one value{decimals}. For several, put --vary before each list, in table or plot."


def _read_value(value: Any) -> fmpq | Formula:
    if getattr(value, "ndim", None) == 0:
        value = value[()]  # The number in a NumPy array of no dimensions.
    formula = value.tree() if isinstance(value, Real) else read(value)
    if tree.is_condition(formula):
        raise FormulaError(f"'{clipped(to_text(formula))}' is a relation, not a value.")
    number = None if tree.variables(formula) else exact_value(formula)
    return formula if number is None else number


@lru_cache(maxsize=4096)
def _read_float(value: float) -> fmpq | Formula:
    is_finite = math.isfinite(value)
    return fmpq(*Decimal(repr(value)).as_integer_ratio()) if is_finite else _read_value(value)


QUICK_READERS: dict[type, Callable[[Any], fmpq | Formula]] = {
    fmpq: fmpq,
    int: fmpq,
    float: _read_float,
    Fraction: lambda value: fmpq(int(value.numerator), int(value.denominator)),
    str: lru_cache(maxsize=4096)(_read_value),
}


def shown(value: fmpq | Formula) -> str:
    """A given value as a message quotes it."""
    if not isinstance(value, Formula) and value.q in (2, 4, 8):
        return clipped(str(rounded(value, "nearest", value.height_bits() + 3)))
    return clipped(to_text(as_tree(value), decimals=True))


@lru_cache(maxsize=512)
def _sort(
    expansion: Expansion,
    given: tuple[str, ...],
    numbers: frozenset[str],
    unknowns: tuple[str, ...],
    bounds_only: bool,
    partial: bool,
) -> Sorted:
    statement = expansion.statement
    if not statement.conditions:
        raise InputError(_why_no_number(statement))
    known = numbers | {*unknowns}

    def missing(condition: Filled) -> list[str]:
        formula = condition.right if bounds_only else condition.tree
        return [name for name in tree.variables(formula) if name not in known]

    def is_for_another(condition: Filled) -> bool:
        """Whether it bounds a variable that nobody asked about, as (22) does when n is sought."""
        if bounds_only:
            return bool(missing(condition))
        left = tree.conjuncts(condition.tree)[0].args[0]
        return isinstance(left, tree.Variable) and left.name not in known

    conditions = [c for c in expansion.conditions if partial or not is_for_another(c)]
    mentioned = {name for c in conditions for name in tree.variables(c.tree)}
    if not conditions or not mentioned >= {*unknowns}:
        conditions = list(expansion.conditions)
    lacking = list(dict.fromkeys(name for c in conditions for name in missing(c)))
    if not partial:
        _check_family(expansion, lacking)
    _check_names(expansion, given, unknowns, lacking)
    if lacking and not partial:
        raise MissingValueError(_why_missing(expansion, lacking))

    def sides(test: Callable[[set[str]], bool]) -> tuple[SideCondition, ...]:
        return tuple(s for s in expansion.side_conditions if test({*tree.variables(s.tree)}))

    return Sorted(
        tuple(conditions),
        tuple(c for c in expansion.conditions if c not in conditions),
        sides(lambda names: names <= numbers),
        sides(lambda names: names <= known and not names <= numbers),
        sides(lambda names: not names <= known),
    )


def _why_no_number(statement: Statement) -> str:
    reason = "is given only up to O(.), with no constant" if statement.orders else "has no formula"
    return f"{statement.id} {reason}, so no number follows. See boundcalc show {statement.id}."


def _check_family(expansion: Expansion, lacking: list[str]) -> None:
    family = expansion.family
    if family and lacking and not any(d.name in expansion.seen for d in family.definitions):
        raise InputError(
            f"the {family.name} family fills in nothing that {expansion.statement.name} needs: "
            f"there is {_why_missing(expansion, lacking)}"
        )


def _check_names(
    expansion: Expansion, given: Iterable[str], unknowns: Sequence[str], lacking: list[str]
) -> None:
    statement = expansion.statement
    in_conditions = {name for c in expansion.conditions for name in tree.variables(c.tree)}
    for name in unknowns:
        if name in given or unknowns.count(name) > 1:
            raise InputError(f"{name} is both sought and given, or sought twice. Leave one out.")
        if name not in in_conditions:
            hint = did_you_mean(name, lacking) or f" It has {listed(sorted(in_conditions))}."
            raise UnknownNameError(
                f"cannot solve for '{clipped(name)}': {statement.name} does not depend on it."
                + (hint if in_conditions else "")
            )
    for name, ignored in expansion.ignores.items():
        if name not in expansion.declared and (sought := sorted(ignored.intersection(unknowns))):
            raise InputError(
                f"cannot solve for {sought[0]}: it is an argument of {name}, whose formula is not "
                "known. Write the formula out."
            )
    for name in given:
        if name in expansion.seen:
            continue
        offered = [other for other in expansion.seen if other not in given]
        near = nearest(name, lacking) or nearest(name, offered)
        hints = [expansion.declared[n].hint for n in lacking if n in expansion.declared]
        run = next((word for word in lacking if len(word) <= 3 and name in list(word)), "")
        if len(name) == 1 and run.isalpha() and not is_letter(run) and not statement.source:
            fix = f"In plain text {run} is one name; for a product, write {'*'.join(run)}."
        elif near:
            fix = f"Did you mean {near}?"
        elif any(hints):
            fix = "There is " + _why_missing(expansion, lacking)
        else:
            fix = f"It needs {listed(lacking)}." if lacking else "Leave it out."
        raise UnknownNameError(f"{statement.name} does not use '{clipped(name)}' here. {fix}")


def _why_missing(expansion: Expansion, lacking: list[str]) -> str:
    variables = [expansion.declared.get(name) or Variable(name) for name in lacking[:8]]
    fix = "Add " + " ".join(f"{variable.name}=..." for variable in variables)
    defaults = {expansion.needed_by.get(name, "") for name in lacking} & expansion.declared.keys()
    instead = sorted(name for name in defaults if not expansion.declared[name].parameters)
    hints = dict.fromkeys(variable.hint for variable in variables if variable.hint)
    options = [fix, *(f"give {name} itself" for name in instead), *hints]
    advice = ", or ".join(options)
    return f"no value for {listed(map(str, variables))}. {advice.removesuffix('.')}."


def _check_range(variable: Variable, number: fmpq) -> None:
    if variable.admits(number):
        return
    if variable.whole and number.q != 1:
        raise RangeError(f"{variable} must be a whole number; got {shown(number)}.")
    bounds = variable.bounds
    if bounds.low and not bounds.high:
        rule = f"be {'above' if bounds.low.is_open else 'at least'} {bounds.low.value}"
    else:
        rule = f"lie in {variable.range}"
    is_percentage = not variable.whole and number >= 1 and bounds.admits(number / 100)
    fix = f" For {shown(number)}%, write {shown(number / 100)}." if is_percentage else ""
    raise RangeError(f"{variable.name} must {rule}; got {shown(number)}.{fix}")


def _check_side_condition(condition: SideCondition, binding: Binding) -> None:
    try:
        if holds(condition.typed, binding.numbers):
            return
    except UndefinedError as error:
        raise UndefinedError(f"at the values given, {error}") from None
    names = dict.fromkeys((*tree.variables(condition.stated), *tree.variables(condition.tree)))
    got = listed(f"{n} = {shown(binding.given[n])}" for n in names if n in binding.given)
    raise RangeError(f"{condition.owner} needs {condition}; got {got}.")
