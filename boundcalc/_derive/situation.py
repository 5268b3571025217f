"""A statement under values and assumptions, with some of its letters left open."""

import math
from collections.abc import Sequence
from dataclasses import replace

from flint import fmpq

from boundcalc._derive.algebra import is_constant, on_sides
from boundcalc._derive.bound import single
from boundcalc._derive.premises import as_typed
from boundcalc._derive.proving import Setting
from boundcalc._derive.sentences import shown
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Relation
from boundcalc._model import Family, Statement, Variable
from boundcalc._model.binding import Binding, Given, bind, read_values
from boundcalc._model.expansion import Expansion, expand
from boundcalc._numeric import holds, sign_of
from boundcalc._prove.tidy import tidy
from boundcalc._words import clipped, listed
from boundcalc.errors import MissingValueError, RangeError


def numbers_of(binding: Binding) -> dict[str, Formula]:
    return {name: binding.trees[name] for name in binding.numbers}


def setting_of(
    binding: Binding,
    formulas: Sequence[Formula],
    where: Sequence[Relation],
    integers: Sequence[str] = (),
    deadline: float = math.inf,
) -> Setting:
    """The ranges of the formulas' letters, the statement's side conditions, and `where`."""
    own = single(tree.substitute(fact, binding.trees) for fact in where)
    for fact, source in zip(own, where, strict=True):
        if is_constant(fact) and not holds(fact):
            raise RangeError(f"{clipped(shown(source))} is false at the values given.")
    sides = map(as_typed, binding.expansion.side_conditions)
    stated = single(tree.substitute(side, numbers_of(binding)) for side in sides)
    facts = [f for f in (*own, *(on_sides(side, tidy) for side in stated)) if not is_constant(f)]
    names = dict.fromkeys(name for f in (*formulas, *facts) for name in tree.variables(f))
    variables = {name: _variable(binding, name, own, name in integers) for name in names}
    known = Setting(variables, list(dict.fromkeys(facts)), deadline=deadline)
    known.require_consistent()
    return known


def _variable(binding: Binding, name: str, facts: Sequence[Relation], whole: bool) -> Variable:
    """One that nothing declares is positive, unless an assumption says how low it goes."""
    variable, letter = binding.expansion.declared.get(name), tree.Variable(name)
    if variable is None:
        variable = binding.statement.letters.variable(name, whole)
        for top, bottom in map(tree.ordered_sides, facts):
            is_floor = top == letter and (is_constant(bottom) or tree.is_negated(bottom))
            if is_floor or (bottom == letter and is_constant(top) and sign_of(top) <= 0):
                variable = replace(variable, range="(-inf, inf)")
    return replace(variable, whole=variable.whole or whole)


def bound_to_values(
    statement: Statement, given: Given, family: Family | None, named: Sequence[str]
) -> Binding:
    """A constant such as W or kappa stays a symbol until the values given say what it is."""
    values = read_values(given)
    formulas = tuple((name, v) for name, v in values.items() if not isinstance(v, fmpq))
    numbers = values.keys() - dict(formulas).keys()
    extra = family.definitions if family else ()
    supplied = {d.name for d in extra} - {d.name for d in statement.definitions}
    definitions = {d.name: d for d in (*statement.definitions, *extra)}
    notation = (*statement.notation, *(family.notation if family else ()))
    open_names = definitions.keys() - {v.name for v in notation if v.parameters} - values.keys()

    def inputs(name: str, above: frozenset[str] = frozenset()) -> set[str]:
        """The names that a definition comes down to."""
        if name in values or name not in definitions or name in above:
            return {name}
        parts = tree.variables(definitions[name].tree)
        return {leaf for part in parts for leaf in inputs(part, above | {name})}

    kept = {
        name
        for name in open_names
        if not inputs(name) <= values.keys()
        and not (
            name in supplied and name in statement.variables and not definitions[name].identity
        )
    }
    left = (tree.relations(condition.tree)[0].lhs for condition in statement.conditions)
    bounds_only = all(values.keys().isdisjoint(tree.variables(side)) for side in left)

    def expanded(names: set[str]) -> Expansion:
        return expand(statement, family, frozenset(names | numbers), formulas, bounds_only)

    unused = values.keys() - expanded(kept).seen
    kept = {name for name in kept if not inputs(name) & unused} | open_names.intersection(named)
    used = {name for c in expanded(kept).conditions for name in tree.variables(c.tree)}
    unknowns = sorted(kept & used)
    binding = bind(statement, given, family, unknowns, bounds_only=bounds_only, partial=True)
    _require_one_value_each(binding)
    return binding


def _require_one_value_each(binding: Binding) -> None:
    """A function without a formula becomes one symbol, which cannot stand for two values."""
    both = binding.statement.conditions, binding.expansion.conditions
    for written, filled in zip(*both, strict=True):
        right, open_right = written.right, filled.right
        names = [part.name for part in set(tree.walk(right)) if isinstance(part, tree.Applied)]
        unfilled = [n for n in tree.variables(open_right) if binding.variable(n).parameters]
        if unfilled and len(set(names)) < len(names):
            raise MissingValueError(
                f"a function is taken at two arguments. Give a formula for {listed(unfilled)}."
            )
