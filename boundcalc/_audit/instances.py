"""Reads a statement on one model, whose quantities have been computed or bracketed."""

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple

from flint import fmpq

from boundcalc._formula import tree
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Applied, Formula
from boundcalc._model import Statement
from boundcalc._numeric import Real, evaluate, holds
from boundcalc._numeric.certified import exact_value
from boundcalc.errors import MissingValueError, UndefinedError
from boundcalc.finite._balls import as_fmpq

Exact = int | Fraction
_MOST_FIGURES = 20
_MASS = "mass of the event"


class Span(NamedTuple):
    """A quantity known only to lie in this range, across which the statement is monotone."""

    low: Exact | Formula
    high: Exact | Formula


Quantity = Exact | Formula | Span
Values = Mapping[str, Quantity | Callable[..., Quantity]]
Judgement = Literal["holds", "fails", "open", "outside"]


@dataclass(frozen=True)
class Instance:
    """A statement's variables on one model. A symbolic function, such as C(r), is a callable.

    `outcomes` lists disjoint events, each as values of the random errors and a lower bound on its
    probability. The conclusion is then claimed with the statement's own chance.
    With `at_measures_tried`, a span's low end is the exact supremum over the measures tried, and
    the model counts as passed if the statement holds there. Failing still needs both ends.
    `lacks` are hypotheses in words that the model does not meet.
    """

    model: object
    values: Values
    outcomes: Sequence[tuple[Values, Fraction]] = ()
    at_measures_tried: bool = False
    lacks: Sequence[str] = ()


def judge(statement: Statement, instance: Instance, with_guards: bool = False) -> Judgement:
    """ "fails" means that the hypotheses certainly hold and the conclusion certainly does not."""
    side_conditions = (*statement.assumed, *(statement.guarded if with_guards else ()))
    try:
        if not _in_range(statement, instance.values) or any(
            map(statement.supposes, instance.lacks)
        ):
            return "outside"
        if _truth(statement, side_conditions, instance.values) is not True:
            return "outside"
        required = _truth(statement, (c.tree for c in statement.requires), instance.values)
        concluded = _conclusion(statement, instance)
    except UndefinedError:
        return "outside"
    if required is False:
        # A statement that rightly withholds a false conclusion has passed a test too.
        return "holds" if concluded is False else "outside"
    if concluded:
        return "holds"
    return "fails" if required and concluded is False else "open"


def failure(statement: Statement, instance: Instance) -> str:
    """What goes wrong on an instance that `judge` says fails."""
    if instance.outcomes:
        chance = _chance(statement, instance, False)
        claimed = statement.chance or tree.ONE
        if statement.side == "lower":
            most, limit = _apart(1 - chance, value_at(statement, claimed, instance.values))
            return f"The claimed event has probability at most {most} < {limit}."
        limit, least = _apart(value_at(statement, 1 - claimed, instance.values), chance)
        return f"The conclusion fails with probability at least {least} > {limit}."
    broken = next(
        c for c in statement.concludes if _truth(statement, [c.tree], instance.values) is False
    )
    return f"Then {to_text(broken.tree)} reads {_reading(statement, broken.tree, instance.values)}."


def _apart(low: Fraction, high: Fraction) -> tuple[str, str]:
    """Each rounded towards the other, with as many figures as keep them apart."""
    for figures in range(6, _MOST_FIGURES):
        written = short(low, "up", figures), short(high, "down", figures)
        if Fraction(written[0]) < Fraction(written[1]):
            break
    return written


def value_at(statement: Statement, formula: Formula, values: Values) -> Fraction:
    """A part of the statement at exact values. If it is no fraction, it is rounded down."""
    plain, corners = _corners(statement, formula, values)
    number = exact_value(plain, corners[0])
    return (
        Fraction(str(evaluate(plain, corners[0], "down"))) if number is None else _fraction(number)
    )


def why_spared(statement: Statement, instance: Instance) -> str:
    """Why an instance that `judge` says holds, or is outside, does not refute the statement."""
    if lacking := [words for words in instance.lacks if statement.supposes(words)]:
        return f"it is not true of it that {lacking[0]}"
    for formula in (*statement.assumed, *(c.tree for c in statement.requires)):
        with suppress(UndefinedError):
            if _truth(statement, [formula], instance.values) is False:
                reading = _reading(statement, formula, instance.values)
                return f"{to_text(formula)} reads {reading}, which turns it away"
    is_met = judge(statement, instance) == "holds"
    return "the conclusion is true of it" if is_met else "it lies outside the statement's domain"


def is_true(statement: Statement, values: Values) -> bool | None:
    """Whether the conclusions hold at these values."""
    return _truth(statement, [c.tree for c in statement.concludes], values)


def short(
    number: Exact, rounding: Literal["up", "down", "nearest"] = "nearest", figures: int = 6
) -> str:
    """A small fraction as it is, and any other number to so many figures."""
    if abs(number.numerator) < 10**6 and number.denominator < 2000:
        return str(number)
    return str(evaluate(tree.Number(number), {}, rounding, figures))


def plain_values(values: Values) -> dict[str, str]:
    return {name: _written(v) for name, v in values.items() if isinstance(v, int | Fraction)}


def _written(number: Exact) -> str:
    is_long = max(abs(number.numerator), number.denominator) >= 10**40
    return f"about {short(number)}" if is_long else str(number)


def defined(statement: Statement, formula: Formula, known: Collection[str]) -> Formula:
    """The formula with the statement's definitions filled in, except for the `known` names."""
    waiting: dict[str, Formula] = {}
    for definition in statement.definitions:
        # W is defined by d, and d by W. Only the first such identity is used.
        is_circular = definition.identity and waiting.keys() & definition.tree.names
        if definition.name not in known and not is_circular:
            waiting[definition.name] = definition.tree
    while names := sorted(formula.names & waiting.keys()):
        formula = tree.substitute(formula, {names[0]: waiting.pop(names[0])})
    return formula


def _conclusion(statement: Statement, instance: Instance) -> bool | None:
    if not instance.outcomes:
        formulas = [c.tree for c in statement.concludes]
        return _truth(statement, formulas, instance.values, instance.at_measures_tried)
    claimed = statement.chance or tree.ONE
    most, least = 1 - _chance(statement, instance, False), _chance(statement, instance, True)
    is_met = _truth(statement, [claimed <= tree.Variable(_MASS)], {**instance.values, _MASS: most})
    if is_met is False:
        return False
    return (
        _truth(statement, [claimed < tree.Variable(_MASS)], {**instance.values, _MASS: least})
        or None
    )


def _chance(statement: Statement, instance: Instance, truth: bool) -> Fraction:
    """A lower bound on the probability that the conclusion has this truth value."""
    masses = (
        mass
        for errors, mass in instance.outcomes
        if is_true(statement, {**instance.values, **errors}) is truth
    )
    return sum(masses, Fraction(0))


def _truth(
    statement: Statement, formulas: Iterable[Formula], values: Values, low_ends: bool = False
) -> bool | None:
    """Whether all the formulas hold; None if the spans are too wide to tell."""
    is_certain = True
    for formula in formulas:
        plain, corners = _corners(statement, formula, values)
        if low_ends and holds(plain, corners[0]):
            continue
        truths = {holds(plain, corner) for corner in corners}
        if truths == {False}:
            return False
        is_certain &= truths == {True}
    return is_certain or None


def _in_range(statement: Statement, values: Values) -> bool:
    return all(
        variable.bounds.admits(as_fmpq(value)) and (value.denominator == 1 or not variable.whole)
        for name, variable in statement.variables.items()
        if isinstance(value := values.get(name), int | Fraction)
    )


def _corners(
    statement: Statement, formula: Formula, values: Values
) -> tuple[Formula, list[dict[str, fmpq | Formula]]]:
    """The formula in plain variables, and their values at each choice of ends, low ends first."""
    plain, calls = _compiled(statement, formula, frozenset(values))
    exact = _exact(values)

    def ends(name: str) -> Iterator[fmpq | Formula]:
        call = calls.get(name)
        quantity = values.get(name if call is None else call.name)
        if call is not None and callable(quantity):
            quantity = quantity(*(_argument(part, exact) for part in call.args))
        if quantity is None or callable(quantity):
            raise MissingValueError(f"the models do not measure {to_text(call) if call else name}.")
        both = dict.fromkeys(quantity) if isinstance(quantity, Span) else [quantity]
        return (end if isinstance(end, Formula) else as_fmpq(end) for end in both)

    names = tree.variables(plain)
    choices = itertools.product(*map(ends, names))
    return plain, [dict(zip(names, choice, strict=True)) for choice in choices]


@lru_cache(maxsize=1024)
def _compiled(
    statement: Statement, formula: Formula, known: frozenset[str]
) -> tuple[Formula, dict[str, Applied]]:
    (plain,), calls = without_calls([defined(statement, formula, known)])
    return plain, calls


def without_calls(formulas: Sequence[Formula]) -> tuple[list[Formula], dict[str, Applied]]:
    """The formulas with a fresh variable for each call of a symbolic function, and the calls."""
    names: dict[Applied, str] = {}
    taken = set().union(*(formula.names for formula in formulas))

    def rule(part: Formula) -> Formula:
        if not isinstance(part, Applied):
            return part
        if part not in names:
            names[part] = tree.fresh_name(part.name, {*taken, *names.values()})
        return tree.Variable(names[part])

    plain = [tree.transform(formula, rule) for formula in formulas]
    return plain, {name: call for call, name in names.items()}


def _argument(formula: Formula, values: Mapping[str, fmpq]) -> Fraction:
    number = exact_value(formula, values)
    if number is None:
        raise MissingValueError(f"the models need a fraction where {to_text(formula)} stands.")
    return _fraction(number)


def _fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def _reading(statement: Statement, condition: Formula, values: Values) -> str:
    """The relation with a number or a range for each side."""

    def shown(side: Formula) -> str:
        plain, corners = _corners(statement, side, values)
        numbers: list[int | Real] = [evaluate(plain, corner, figures=6) for corner in corners]
        low, high = str(min(numbers)), str(max(numbers))
        return low if low == high else f"({low} to {high})"

    relation = tree.relations(condition)[-1]
    return f"{shown(relation.lhs)} {relation.op} {shown(relation.rhs)}"


def _exact(values: Values) -> dict[str, fmpq]:
    return {name: as_fmpq(v) for name, v in values.items() if isinstance(v, int | Fraction)}
