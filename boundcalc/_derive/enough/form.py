"""From a statement and its values to a closed form that is enough."""

import math
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from boundcalc._derive.algebra import on_sides
from boundcalc._derive.bound import single
from boundcalc._derive.enough.abbreviations import abbreviated
from boundcalc._derive.enough.growth import is_raised
from boundcalc._derive.enough.leaves import Leeway
from boundcalc._derive.enough.search import Enough
from boundcalc._derive.enough.unknown import enough_for
from boundcalc._derive.proving import Setting
from boundcalc._derive.sentences import shown
from boundcalc._derive.situation import numbers_of
from boundcalc._derive.trials import Span
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Relation
from boundcalc._model import Family, Statement, Variable
from boundcalc._model.binding import Binding, Given, bind
from boundcalc._numeric import evaluate
from boundcalc._prove.tidy import needs, size, tidy
from boundcalc._solve.closed_form import Case, ClosedForm, refuse_hidden
from boundcalc._solve.unknowns import range_of
from boundcalc._words import clipped, listed
from boundcalc.errors import BoundcalcError, InputError, UndecidedError, UnknownNameError

_LONGEST_FACT = 12
"""A longer condition on the other letters would slow the sampling and the prover."""


def sufficient_form(
    statement: Statement,
    unknowns: Sequence[str],
    given: Given,
    family: Family | None,
    reals: Collection[str],
    integers: Collection[str],
    seconds: float,
) -> ClosedForm:
    if not unknowns:
        raise InputError("name a variable to solve for, as in --for m.")
    binding = bind(statement, given, family, unknowns, partial=True)
    parts, numbers = binding.parts, numbers_of(binding)
    asked, stated = (
        [on_sides(f, _tidied) for f in single(tree.substitute(c.typed, numbers) for c in formulas)]
        for formulas in ((*parts.conditions, *parts.on_unknowns), parts.unchecked)
    )
    free = [f for f in (*stated, *asked) if f.names.isdisjoint(binding.unknowns)]
    facts = [f for f in free if f in stated or (f.names and size(f) <= _LONGEST_FACT)]
    waiting = [f for f in (*asked, *stated) if f not in facts]
    names = dict.fromkeys(name for each in (*waiting, *facts) for name in tree.variables(each))
    for name in (name for name in integers if name not in (*names, *numbers)):
        raise UnknownNameError(f"the condition has no variable '{clipped(name)}'.")
    variables = {name: _variable(binding, name, name in reals, name in integers) for name in names}
    known = Setting(variables, facts, deadline=time.monotonic() + seconds)
    known.require_consistent()
    leeway = Leeway(_customs(binding, waiting, known), [n for f in waiting for n in needs(f)])
    found = _in_either_order(binding, waiting, known, leeway)
    plain = Setting(variables)
    provisos = [
        on_sides(_balanced(f), plain.tidy)
        for f in (*facts, *found.provisos)
        if not plain.is_evident(f)
    ]
    taken = {*variables, *binding.trees, *binding.expansion.declared}
    case = abbreviated(Case(found.limits, tuple(dict.fromkeys(provisos))), taken)
    # No condition says where a sum or an integral has a value.
    has_binder = any(map(tree.has_binder, waiting))
    where = " wherever the condition has a value" * (found.presumes_a_value or has_binder)
    ranges = f", for {listed(plain.assumptions)}" if plain.assumptions else ""
    basis = *_in_decimals(found.limits), f"Proved to be enough{where}{ranges}.", *found.losses
    return ClosedForm(binding, (case,), basis)


def _tidied(formula: Formula) -> Formula:
    """A power such as (e*m/10)^10 is left whole, for its exponent is to leave a logarithm."""
    powers = (part for part in tree.walk(formula, into_binders=False) if is_raised(part))
    if any(isinstance(part.args[-1], tree.Number) for part in powers):
        return tree.rebuild(formula, [*map(_tidied, formula.args)])
    return tidy(formula)


def _customs(binding: Binding, conditions: Sequence[Relation], known: Setting) -> list[Relation]:
    """That eps and delta are below 1, and that a size whose logarithm is taken is above it."""
    parts = {part for each in conditions for part in tree.walk(each)}
    customs = []
    for name in (name for name in known.variables if name not in binding.unknowns):
        letter, span = tree.Variable(name), Span.of(name, known)
        if span.high == math.inf and name in binding.statement.letters.small:
            customs.append(letter < 1)
        elif span.high == math.inf and span.low < 1 and tree.log(letter) in parts:
            customs.append(letter > 1)
    return customs


def _in_decimals(limits: Sequence[Relation]) -> Iterator[str]:
    for limit in (f for f in limits if not (f.rhs.names or isinstance(f.rhs, tree.Number))):
        with suppress(BoundcalcError):
            value = evaluate(limit.rhs, rounding="up" if ">" in limit.op else "down", figures=6)
            yield f"So {shown(limit.lhs)} {limit.op} {value} will do."


def _in_either_order(
    binding: Binding, conditions: list[Relation], known: Setting, leeway: Leeway
) -> Enough:
    """The last unknown first, as m in --for n,m. If that leaves the others no condition, or gives
    a window that they could close, the first."""
    order, found = binding.unknowns, None
    if order[1:]:
        halfway = replace(known, deadline=(time.monotonic() + known.deadline) / 2)
        with suppress(UndecidedError):
            found = _in_turn(binding, order[::-1], conditions, halfway, leeway)
    if found is None:
        return _in_turn(binding, order, conditions, known, leeway)
    if len(found.limits) > len(order):
        with suppress(UndecidedError):
            return _in_turn(binding, order, conditions, known, leeway)
    return found


def _in_turn(
    binding: Binding,
    order: Sequence[str],
    waiting: list[Relation],
    known: Setting,
    leeway: Leeway,
) -> Enough:
    """Each takes every condition that mentions it. Its provisos are conditions on the rest."""
    solved: dict[str, Enough] = {}
    for name in order:
        own = [link for link in waiting if name in link.names]
        waiting = [link for link in waiting if name not in link.names]
        if not own:
            raise UndecidedError(f"no condition is left for {name}. Solve for fewer variables.")
        refuse_hidden(binding, name, own)
        of = "the exact answer" + f" for {name}" * (len(order) > 1)
        solved[name] = enough_for(own, name, known, leeway, of)
        waiting += solved[name].provisos
        known = known.given(*(f for f in solved[name].provisos if f.names.isdisjoint(order)))
    found = [solved[name] for name in binding.unknowns]
    return Enough(
        tuple(limit for each in found for limit in each.limits),
        tuple(waiting),
        tuple(loss for each in found for loss in each.losses),
        any(each.presumes_a_value for each in found),
    )


def _balanced(fact: Relation) -> Relation:
    """a > b for a - b > 0."""
    minus: list[Formula] = [-term for term in tree.terms_of(fact.lhs) if tree.is_negated(term)]
    plus = [term for term in tree.terms_of(fact.lhs) if not tree.is_negated(term)]
    return Relation(tree.add(*plus), fact.op, tree.add(*minus, fact.rhs))


def _variable(binding: Binding, name: str, is_real: bool, is_whole: bool) -> Variable:
    """A letter that nothing declares is whole only if it is sought and counts by convention."""
    variable = binding.variable(name)
    if name in binding.expansion.declared or (
        name in binding.unknowns and variable.whole > is_real
    ):
        return replace(variable, parameters=(), whole=variable.whole or is_whole)
    span = str(range_of(binding, name, is_real, narrowed=False))
    return Variable(name, range="" if is_whole and span == "(0, inf)" else span, whole=is_whole)
