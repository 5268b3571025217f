"""Steps that put values in place of a bound's variables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy

from boundcalc._derive.bound import (
    ROLES,
    Bound,
    Formulas,
    advance,
    lines_of,
    names_in,
    read_relations,
    read_value,
    setting,
    shown,
)
from boundcalc._derive.proving import Setting
from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula, FormulaLike, canonical_name
from boundcalc._model import Variable
from boundcalc._words import clipped, did_you_mean, listed
from boundcalc.errors import InputError, UnknownNameError


def substitute(
    bound: Bound,
    values: Mapping[str, FormulaLike],
    *,
    where: Formulas = (),
    declare: Sequence[Variable] = (),
    because: str = "",
) -> Bound:
    """Put formulas in place of variables, all at once, and prove that each is in range.

    A symbolic function takes a formula in its parameters, as in {"C": "(3/r)^d"}. `where` adds
    assumptions, and `declare` gives new variables their ranges. Use `because` where a name takes
    on a new meaning: the step is then labelled as an argument.
    """
    return put(bound, values, "Substitute", where, declare, because)


def specialise(
    bound: Bound, values: Mapping[str, FormulaLike] | None = None, *, where: Formulas = ()
) -> Bound:
    """Restrict a bound to a case: some variables fixed, further assumptions, or both."""
    return put(bound, values or {}, "Specialise to", where)


def put(
    bound: Bound,
    values: Mapping[str, FormulaLike],
    verb: str,
    where: Formulas = (),
    declare: Sequence[Variable] = (),
    because: str = "",
    tidied: bool = True,
) -> Bound:
    old = Setting(bound.variables)
    after = replace(bound, variables={**bound.variables, **{v.name: v for v in declare}})
    formulas = {known_name(bound, name): read_value(after, v) for name, v in values.items()}
    added = read_relations(after, where)
    if not (formulas or added):
        raise InputError("there is nothing to substitute. Give a value or a condition.")
    placed: dict[tuple[Variable, Formula], None] = {}
    for name in names_in(bound):
        variable = old.variable(name)
        if name not in formulas and variable != Setting(after.variables).variable(name):
            raise InputError(f"{name} is in use, so it keeps its range. Narrow it with `where`.")

    def fill(part: Formula) -> Formula:
        name = tree.name_of(part)
        if name is None or name not in formulas:
            return part
        variable = old.variable(name)
        arguments = dict(zip(variable.parameters, part.args, strict=False))
        value = tree.substitute(formulas[name], arguments)
        placed[variable, value] = None
        return value

    parts: dict[str, Any] = {
        role: tuple(tree.transform(f, fill) for f in getattr(bound, role)) for role in ROLES
    }
    parts["assumes"] += added
    chance = None if bound.chance is None else tree.transform(bound.chance, fill)
    after = replace(after, chance=chance, **parts)
    # The bound's own conditions may have no value until the ranges are known to be met.
    unchanged = {formula for _, formula in lines_of(bound)}
    facts = [fact for fact in setting(after).facts if fact in unchanged or fact in added]
    new = Setting(after.variables, facts)
    checks = [
        new.prove(need, f"the range of {variable.name}")
        for variable, value in placed
        for need in new.membership(new.tidy(value), variable)
    ]
    words = [f"{_head(old.variable(name))} -> {shown(value)}" for name, value in formulas.items()]
    conditions = ("where " if words else "") + listed(map(shown, added))
    title = f"{verb} {', '.join([*words, conditions] if added else words)}"
    return advance(bound, after, title, checks, because=because, tidied=tidied)


def known_name(bound: Bound, name: str) -> str:
    names, plain = names_in(bound), canonical_name(str(name))
    if plain not in names:
        hint = did_you_mean(plain, names) or f" It has {listed(names)}."
        raise UnknownNameError(f"the bound has no variable '{clipped(plain)}'.{hint}")
    return plain


def _head(variable: Variable) -> str:
    if not variable.parameters:
        return variable.name
    return shown(sympy.Function(variable.name)(*map(sympy.Symbol, variable.parameters)))
