"""From a statement and its values to a closed form that is enough."""

import time
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from boundcalc._derive.algebra import on_sides, replaced
from boundcalc._derive.bound import single
from boundcalc._derive.enough.search import Enough, enough_for
from boundcalc._derive.proving import Setting
from boundcalc._derive.situation import numbers_of
from boundcalc._derive.trials import Span
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Relation
from boundcalc._model import Family, Statement, Variable
from boundcalc._model.binding import Binding, Given, bind
from boundcalc._prove.tidy import size, tidy
from boundcalc._solve.closed_form import Case, ClosedForm, refuse_hidden
from boundcalc._solve.unknowns import range_of
from boundcalc._words import listed
from boundcalc.errors import InputError, UndecidedError

_LETTERS, _MOST_LETTERS = "ABCDFHJL", 4
_SHORTEST_NAMED, _LEAST_SAVED = 8, 12


def sufficient_form(
    statement: Statement,
    unknowns: Sequence[str],
    given: Given,
    family: Family | None,
    reals: Collection[str],
    seconds: float,
) -> ClosedForm:
    if not unknowns:
        raise InputError("name a variable to solve for, as in --for m.")
    binding = bind(statement, given, family, unknowns, partial=True)
    parts, numbers = binding.parts, numbers_of(binding)
    waiting, stated = (
        [on_sides(f, tidy) for f in single(tree.substitute(c.typed, numbers) for c in formulas)]
        for formulas in ((*parts.conditions, *parts.on_unknowns), parts.unchecked)
    )
    waiting += [fact for fact in stated if not fact.names.isdisjoint(binding.unknowns)]
    facts = [fact for fact in stated if fact not in waiting]
    names = dict.fromkeys(name for each in (*waiting, *facts) for name in tree.variables(each))
    variables = {name: _variable(binding, name, name in reals) for name in names}
    known = Setting(variables, facts, deadline=time.monotonic() + seconds)
    known.require_consistent()
    customs = [
        tree.Variable(name) < 1
        for name in statement.letters.small
        if name in names.keys() - {*binding.unknowns} and Span.of(name, known).high > 1e300
    ]
    found = _in_either_order(binding, waiting, known, customs)
    plain = Setting(variables)
    shown = [
        on_sides(_balanced(f), plain.tidy)
        for f in (*facts, *found.provisos)
        if not plain.is_evident(f)
    ]
    taken = {*variables, *binding.expansion.declared}
    case = _abbreviated(Case(found.limits, tuple(dict.fromkeys(shown))), taken)
    where = " wherever the condition has a value" * found.presumes_a_value
    proved = f"Proved to be enough{where}, for {listed(plain.assumptions)}."
    return ClosedForm(binding, (case,), (proved, *found.losses))


def _in_either_order(
    binding: Binding, conditions: list[Relation], known: Setting, customs: Sequence[Relation]
) -> Enough:
    """The last unknown first, as m in --for n,m, unless that leaves the others nothing."""
    if binding.unknowns[1:]:
        halfway = (time.monotonic() + known.deadline) / 2
        with suppress(UndecidedError):
            first = replace(known, deadline=halfway)
            return _in_turn(binding, binding.unknowns[::-1], conditions, first, customs)
    return _in_turn(binding, binding.unknowns, conditions, known, customs)


def _in_turn(
    binding: Binding,
    order: Sequence[str],
    waiting: list[Relation],
    known: Setting,
    customs: Sequence[Relation],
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
        solved[name] = enough_for(own, name, known, customs, of)
        waiting += solved[name].provisos
        known = known.given(*(f for f in solved[name].provisos if f.names.isdisjoint(order)))
    found = [solved[name] for name in binding.unknowns]
    return Enough(
        tuple(limit for each in found for limit in each.limits),
        tuple(waiting),
        tuple(loss for each in found for loss in each.losses),
        any(each.presumes_a_value for each in found),
    )


def _abbreviated(case: Case, taken: Collection[str]) -> Case:
    """With a letter for each long part that recurs, those that save most first."""
    for letter in [letter for letter in _LETTERS if letter not in taken][:_MOST_LETTERS]:
        written = (*case.short, *case.short_provisos, *(value for _, value in case.names))
        counts = Counter(part for each in written for part in tree.walk(each))
        saved = {p: (n - 1) * size(p) for p, n in counts.items() if size(p) >= _SHORTEST_NAMED}
        part = max(saved, key=saved.__getitem__, default=None)
        if part is None or saved[part] < _LEAST_SAVED:
            break
        put = partial(replaced, term=part, value=tree.Variable(letter))
        case = Case(
            tuple(on_sides(limit, put) for limit in case.short),
            tuple(on_sides(proviso, put) for proviso in case.short_provisos),
            (*((name, put(value)) for name, value in case.names), (letter, part)),
        )
    return case


def _balanced(fact: Relation) -> Relation:
    """a > b for a - b > 0."""
    minus: list[Formula] = [-term for term in tree.terms_of(fact.lhs) if tree.is_negated(term)]
    plus = [term for term in tree.terms_of(fact.lhs) if not tree.is_negated(term)]
    return Relation(tree.add(*plus), fact.op, tree.add(*minus, fact.rhs))


def _variable(binding: Binding, name: str, is_real: bool) -> Variable:
    """A letter that nothing declares is whole only if it is sought, and counts by convention."""
    variable = binding.variable(name)
    if name in binding.expansion.declared or (
        name in binding.unknowns and variable.whole > is_real
    ):
        return replace(variable, parameters=())
    return Variable(name, range=str(range_of(binding, name, is_real, narrowed=False)))
