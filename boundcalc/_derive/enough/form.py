"""From a statement and its values to a closed form that is enough."""

import time
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

from boundcalc._derive.algebra import on_sides, replaced
from boundcalc._derive.bound import single
from boundcalc._derive.enough.search import Enough, Problem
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

_LONG = 12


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
        list(single(_folded(tree.substitute(each.typed, numbers)) for each in formulas))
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
    relations: list[Relation] = []
    provisos: list[Relation] = []
    losses, where = [], ""
    # Last unknown first: it takes every condition that mentions it, as m does in --for n,m.
    for name in reversed(binding.unknowns):
        own = [link for link in waiting if name in link.names]
        waiting = [link for link in waiting if name not in link.names]
        refuse_hidden(binding, name, own)
        found = _solved(Problem.of(own, name, known.given(*provisos), customs), name)
        relations[:0] = found.limits
        provisos += found.provisos
        losses.append(found.loss)
        where = " wherever the condition has a value" if found.presumes_a_value else where
    plain = Setting(variables)
    shown = [
        on_sides(_balanced(f), plain.tidy)
        for f in (*facts, *provisos, *waiting)
        if not plain.is_evident(f)
    ]
    ranges = listed(plain.assumptions)
    case = _abbreviated(relations, tuple(dict.fromkeys(shown)), variables)
    return ClosedForm(binding, (case,), (f"Proved to be enough{where}, for {ranges}.", *losses))


def _folded(formula: Formula) -> Formula:
    """With its arithmetic on numbers done."""

    def rule(part: Formula) -> Formula:
        is_arithmetic = part.op == "add" and all(isinstance(p, tree.Number) for p in part.args)
        return tidy(part) if is_arithmetic else part

    return tree.transform(formula, rule)


def _abbreviated(
    limits: list[Relation], provisos: tuple[Relation, ...], taken: Collection[str]
) -> Case:
    """With a letter for each long part that recurs."""
    names: dict[str, Formula] = {}
    for letter in (letter for letter in "ABC" if letter not in taken):
        counts = Counter(part for limit in limits for part in tree.walk(limit.rhs))
        long = [
            p for p, n in counts.items() if n > 1 and size(p) >= _LONG and p.names.isdisjoint(names)
        ]
        if part := max(long, key=size, default=None):
            names[letter] = part
            put = partial(replaced, term=part, value=tree.Variable(letter))
            limits = [on_sides(limit, put) for limit in limits]
    return Case(tuple(limits), provisos, tuple(names.items()))


def _balanced(fact: Relation) -> Relation:
    """a > b for a - b > 0."""
    minus = [-term for term in tree.terms_of(fact.lhs) if tree.is_negated(term)]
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


def _solved(problems: Iterable[Problem], name: str) -> Enough:
    problem = None
    for problem in problems:
        if found := problem.solved():
            return found
    raise UndecidedError(_why_none(name, problem))


def _why_none(name: str, problem: Problem | None) -> str:
    if problem is None:
        return (
            f"at the values tried, no positive {name} parts those that meet the conditions from "
            "those that do not. Narrow the other variables with --where."
        )
    if time.monotonic() > problem.known.deadline:
        return f"no formula for {name} was proved to be enough in time. Raise --timeout."
    return (
        f"no elementary formula for {name} was proved to be enough. Narrow the other variables "
        "with --where, or try --symbolic."
    )
