"""Statements as the bounds from which derivations start."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import sympy

from boundcalc._derive.bound import Bound, Step, lines_of
from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula, parse
from boundcalc._model import Statement
from boundcalc._model.expansion import expand
from boundcalc._words import clipped, listed
from boundcalc.errors import InputError, UnknownNameError

_CHANCE = re.compile(r"(?i)with probability (?:at least|above|>=|≥) (.+)")
_END_OF_A_FORMULA = re.compile(r"[,:;]|\.?$|\. | (?:for|over|on) ")
_MOST_ENDS = 20


def premise(statement: Statement, part: str | None = None) -> Bound:
    """The statement, or the conclusion labelled `part`, with its guards among the assumptions."""
    bound = as_bound(statement, part, with_guards=True)
    title = statement.name + (f", part {part}" if part and part != statement.name else "")
    step = Step(title, "premise", tuple(lines_of(bound)), premise=statement)
    return replace(bound, steps=(step,))


def as_bound(statement: Statement, part: str | None = None, *, with_guards: bool) -> Bound:
    if not statement.conditions:
        raise InputError(f"{statement.name} has no formula for a step to work on.")
    family = statement.family
    variables = {v.name: v for v in (*(family.notation if family else ()), *statement.notation)}
    assumes = [*statement.assumes, *(statement.guards if with_guards else ())]
    requires = [condition.formula for condition in statement.requires]
    concludes = [c.formula for c in statement.concludes if part in (None, c.label)]
    if part and not concludes:
        labels = listed(f"'{c.label}'" for c in statement.concludes if c.label)
        fix = f"Choose among {labels}." if labels else "Leave the part out."
        raise UnknownNameError(f"{statement.name} has no part '{clipped(part)}'. {fix}")
    if family and requires:
        kept = frozenset(name for name, variable in variables.items() if not variable.parameters)
        unguarded = statement if with_guards else replace(statement, guards=())
        expansion = expand(unguarded, family, kept, (), False)
        requires = [condition.formula for condition in expansion.conditions]
        assumes = [condition.formula for condition in expansion.side_conditions]
    else:
        assumes += _identity(statement, [*assumes, *requires, *concludes])
    parts = (assumes, requires, concludes)
    single = (tuple(link for f in formulas for link in tree.relations(f)) for formulas in parts)
    assumed, required, concluded = single
    return Bound(variables, assumed, required, concluded, _chance(statement))


def _identity(statement: Statement, formulas: list[Formula]) -> list[Formula]:
    """Later identities only rearrange the first."""
    names = {name for formula in formulas for name in tree.variables(formula)}
    identities = [d for d in statement.definitions if d.identity]
    if names.isdisjoint(definition.name for definition in identities):
        return []
    return [tree.call(sympy.Eq, sympy.Symbol(d.name), d.formula) for d in identities[:1]]


def _chance(statement: Statement) -> Formula | None:
    if "probability" not in statement.sense.lower():
        return None
    found = _CHANCE.search(statement.sense)
    text = found[1] if found else ""
    functions = [variable.name for variable in statement.notation if variable.parameters]
    for end in islice(_END_OF_A_FORMULA.finditer(text), _MOST_ENDS):
        with suppress(InputError):
            if not tree.is_condition(chance := parse(text[: end.start()], functions)):
                return chance
    raise InputError(
        f"cannot read the probability in '{clipped(statement.sense)}'. "
        "Write it as 'with probability at least 1 - delta, ...'."
    )
