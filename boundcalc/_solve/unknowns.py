"""The values that a variable ranges over."""

from dataclasses import replace
from functools import lru_cache

from flint import fmpq

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS, Value
from boundcalc._formula.tree import Formula, Relation
from boundcalc._model.binding import Binding
from boundcalc._model.expansion import Filled
from boundcalc._model.variable import End, Range, Variable
from boundcalc._numeric import point
from boundcalc._numeric.node import node_in
from boundcalc._numeric.precision import with_enough_precision
from boundcalc._solve.axis import LEAST_BITS
from boundcalc._solve.polynomials import degree
from boundcalc.errors import BoundcalcError

POSITIVE = Range(End(fmpq(0), True), None)
_ZERO, _ONE = fmpq(0), fmpq(1)
_ALL = Range(None, None)


def range_of(binding: Binding, name: str, is_real: bool, narrowed: bool = True) -> Range:
    """A variable that nothing declares is positive, unless a hypothesis says otherwise.

    With `narrowed`, hypotheses that are plain limits on it count too.
    """
    declared = binding.expansion.declared.get(name)
    stated = _ALL
    for side in (*binding.parts.on_unknowns, *binding.parts.unchecked):
        for link in tree.conjuncts(side.typed):
            if isinstance(link, Relation) and link.names - binding.numbers.keys() == {name}:
                stated = stated.narrowed(plain_limit(link, name, binding.numbers) or _ALL)
    low, high = stated
    is_signed = (
        is_real or (low and (low.value, low.is_open) < (_ZERO, True)) or (high and high.value <= 0)
    )
    own = declared.bounds if declared else _ALL if is_signed else POSITIVE
    return own.narrowed(stated) if narrowed else own


def unknown_in(binding: Binding, name: str, is_whole: bool, is_real: bool = False) -> Variable:
    """It is whole if it is declared so, by convention, or where the formula needs that."""
    declared = binding.expansion.declared.get(name)
    uses = _whole_uses(binding.parts.conditions, name)
    usual = declared or binding.statement.letters.variable(name)
    is_whole = is_whole or (not is_real and (usual.whole or bool(uses)))
    if declared:
        return declared if declared.whole == is_whole else replace(declared, whole=is_whole)
    own = range_of(binding, name, is_real, narrowed=False)
    if own == POSITIVE and usual.whole == is_whole:
        return usual
    if own == POSITIVE and is_whole:
        own = Range(End(fmpq(0 if "steps" in uses else 1), False), None)
    return Variable(name, range=str(own), whole=is_whole)


@lru_cache(maxsize=1024)
def _whole_uses(conditions: tuple[Filled, ...], name: str) -> set[str]:
    """How the conditions use a variable that only whole values make sense for."""
    x, uses, steps = tree.Variable(name), set(), 0

    def is_count(part: Formula) -> bool:
        """As x, x + 1 and n - x are."""
        return [term for term in tree.terms_of(part) if name in term.names] in ([x], [-x])

    parts = [part for condition in conditions for part in tree.walk(condition.typed)]
    for part in parts:
        if isinstance(part, tree.Binder) and part.is_discrete and any(map(is_count, part.args[1:])):
            uses.add("end")
        elif isinstance(part, tree.Call):
            record = FUNCTIONS[part.op]
            for parameter, argument in zip(record.parameters, part.args, strict=False):
                if is_count(argument) and tree.whole(parameter) in record.domain:
                    uses.add("domain")
                steps += is_count(argument) and parameter in record.steps
    return uses | ({"steps"} if steps and steps == parts.count(x) else set())


def plain_limit(condition: Relation, unknown: str, numbers: dict[str, fmpq]) -> Range | None:
    """A condition that is linear in the unknown, such as 2*n*m >= k + 1, as a range."""
    if not is_plain(condition, unknown):
        return None
    margin = node_in(_margin(condition), unknown)

    def at_zero_and_one() -> list[Value]:
        env = numbers | {unknown: _ZERO}
        start = point.value(margin, env)
        env[unknown] = _ONE
        return [start, point.value(margin, env)]

    try:
        start, next_one = with_enough_precision(at_zero_and_one, LEAST_BITS)
    except BoundcalcError:
        return None
    if not (isinstance(start, fmpq) and isinstance(next_one, fmpq)) or start == next_one:
        return None
    end = End(start / (start - next_one), "=" not in condition.op)
    return Range(end, None) if next_one > start else Range(None, end)


@lru_cache(maxsize=1024)
def is_plain(condition: Relation, unknown: str) -> bool:
    is_inequality = condition.op in ("<", "<=", ">", ">=")
    return is_inequality and degree(_margin(condition), tree.Variable(unknown)) == 1


@lru_cache(maxsize=1024)
def _margin(condition: Relation) -> Formula:
    return tree.sub(*tree.ordered_sides(condition))


@lru_cache(maxsize=1024)
def suggested_limits(
    conditions: tuple[Relation, ...], name: str, kind: str
) -> tuple[Relation, ...]:
    """In a sum of (1 - x)^i times other factors, x is a chance. An integral runs upwards."""
    x, found = tree.Variable(name), []
    for part in (part for condition in conditions for part in tree.walk(condition)):
        if isinstance(part, tree.Binder) and part.kind == kind and name in part.names:
            powers = (f for f in tree.factors_of(part.body) if isinstance(f, tree.Power))
            if kind == "integral" and not tree.is_endless(part):
                found.append(part.low <= part.high)
            elif any(f.base == 1 - x and part.index in f.exponent.names for f in powers):
                found.append(x <= 1)
    return tuple(limit for limit in dict.fromkeys(found) if is_plain(limit, name))
