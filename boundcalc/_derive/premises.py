"""Statements as the bounds from which derivations start."""

from dataclasses import replace

from boundcalc._derive.bound import Bound, lines_of, single
from boundcalc._derive.record import Step
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula
from boundcalc._model import Statement
from boundcalc._model.expansion import Filled, SideCondition, expand
from boundcalc._prove.tidy import accepts
from boundcalc._words import clipped, listed
from boundcalc.errors import InputError, UnknownNameError


def premise(statement: Statement, part: str | None = None) -> Bound:
    """The statement, or the conclusion labelled `part`, with its guards among the assumptions."""
    bound = as_bound(statement, part, with_guards=True)
    title = statement.name + (f", part {part}" if part and part != statement.name else "")
    return replace(bound, steps=(Step(title, "premise", (*lines_of(bound),), premise=statement),))


def as_bound(statement: Statement, part: str | None = None, *, with_guards: bool) -> Bound:
    if not statement.conditions:
        raise InputError(f"{statement.name} has no formula for a step to work on.")
    variables = dict(statement.declared)
    assumed = [*statement.assumed, *(statement.guarded if with_guards else ())]
    required = [condition.tree for condition in statement.requires]
    concluded = [c.tree for c in statement.concludes if part in (None, c.label)]
    if part and not concluded:
        labels = listed(f"'{c.label}'" for c in statement.concludes if c.label)
        fix = f"Choose among {labels}." if labels else "Leave the part out."
        raise UnknownNameError(f"{statement.name} has no part '{clipped(part)}'. {fix}")
    names = {name for formula in (*assumed, *required, *concluded) for name in formula.names}
    identities = [definition for definition in statement.definitions if definition.identity]
    if statement.family and required:
        kept = frozenset(name for name, variable in variables.items() if not variable.parameters)
        unguarded = statement if with_guards else statement.changed(guards=())
        expansion = expand(unguarded, statement.family, kept, (), False)
        required = [*map(as_typed, expansion.conditions)]
        assumed = [*map(as_typed, expansion.side_conditions)]
    elif any(identity.name in names for identity in identities):
        # Later identities only rearrange the first.
        assumed.append(tree.equal(tree.Variable(identities[0].name), identities[0].tree))
    return Bound(variables, single(assumed), single(required), single(concluded), statement.chance)


def as_typed(filled: Filled | SideCondition) -> Formula:
    """The condition as it was typed, or its shorter form if the kernel finds them the same."""
    typed, short = (
        [side for r in tree.relations(f) for side in r.args] for f in (filled.typed, filled.tree)
    )
    is_same = filled.typed == filled.tree or all(map(accepts, typed, short))
    return filled.tree if is_same else filled.typed
