"""Steps that put values in place of a bound's variables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from boundcalc._derive.algebra import is_constant, on_sides
from boundcalc._derive.bound import (
    Bound,
    Formulas,
    Relations,
    Tidying,
    advance,
    lines_of,
    names_in,
    noting,
    read_relations,
    read_value,
    setting,
)
from boundcalc._derive.proving import Check, Setting
from boundcalc._derive.randomness import Sample
from boundcalc._derive.sentences import say, series
from boundcalc._formula import tree
from boundcalc._formula.names import canonical_name
from boundcalc._formula.reading import FormulaLike
from boundcalc._formula.tree import Applied, Formula
from boundcalc._model import Variable
from boundcalc._prove.tidy import needs
from boundcalc._words import clipped, did_you_mean, listed
from boundcalc.errors import InputError, UnknownNameError, VacuousError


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
    tidying: Tidying = "plain",
) -> Bound:
    old = Setting(bound.variables)
    after = replace(bound, variables={**bound.variables, **{v.name: v for v in declare}})
    formulas = {known_name(bound, name): read_value(after, v) for name, v in values.items()}
    added = read_relations(after, where)
    if not (formulas or added):
        raise InputError("there is nothing to substitute. Give a value or a condition.")
    for name in names_in(bound):
        if name not in formulas and old.variable(name) != Setting(after.variables).variable(name):
            raise InputError(f"{name} is in use, so it keeps its range. Narrow it with `where`.")
    placed: dict[tuple[Variable, Formula], None] = {}

    def filled(part: Formula) -> Formula:
        if isinstance(part, tree.Binder):
            if any(isinstance(p, Applied) and p.name in formulas for p in tree.walk(part)):
                raise InputError("a function cannot be filled in under a sum or an integral.")
            inside = [name for name in tree.variables(part) if name in formulas]
            return tree.substitute(part, {name: filled(tree.Variable(name)) for name in inside})
        part = tree.rebuild(part, [*map(filled, part.args)])
        name = tree.name_of(part)
        if name is None or name not in formulas:
            return part
        variable = old.variable(name)
        arguments = dict(zip(variable.parameters, part.args, strict=False))
        value = tree.substitute(formulas[name], arguments)
        placed[variable, value] = None
        return value

    def in_each(relations: Relations) -> Relations:
        return tuple(on_sides(relation, filled) for relation in relations)

    after = replace(
        after,
        assumed=in_each(bound.assumed) + added,
        required=in_each(bound.required),
        concluded=in_each(bound.concluded),
        probability=bound.probability and filled(bound.probability),
    )
    # The bound's own conditions may have no value until the ranges are known to be met.
    usable = {*setting(bound).facts, *added}
    new = Setting(after.variables, [fact for fact in setting(after).facts if fact in usable])
    checks = [
        new.prove(need, say("the range of {}", head(variable)))
        for variable, value in placed
        for need in new.membership(new.tidy(value), variable)
    ]
    # A value that is proved to be in a range is proved to exist, but some variables have none.
    unbounded = (value for variable, value in placed if not any(variable.bounds))
    checks += [new.has(need) for value in unbounded for need in needs(value)]
    words = [say("{} → {}", head(old.variable(name)), v) for name, v in formulas.items()]
    words += [say("where {}" if words else "{}", series(added))] if added else []
    title = say("{} {}", verb, series(words, ", "))
    checks += _of_meaning(bound, after)
    sample = Sample(bound, after, formulas)
    if not because:
        checks += sample.in_a_substitution(formulas)
        checks += (check for fact in added for check in sample.in_an_equation(fact))
    after = replace(after, variables={**after.variables, **sample.renamed(formulas)})
    after = advance(bound, after, title, checks, because=because, tidying=tidying)
    fixed = () if because else sample.taken_as_fixed(formulas.values())
    return noting(after, replaced=(*formulas,), fixed=fixed)


def _of_meaning(before: Bound, after: Bound) -> Iterator[Check]:
    """A fault for each new number that has no value, and for assumptions that nothing meets."""
    old = {need for line in lines_of(before) for need in needs(line.tree)}
    for need in (need for line in lines_of(after) for need in needs(line.tree)):
        if need not in old and is_constant(need) and not (check := Setting({}).has(need)):
            yield check
            return
    if new := [fact for fact in after.assumed if fact not in before.assumed]:
        try:
            Setting(after.variables, after.assumed).require_consistent()
        except VacuousError:
            reason = "no values meet all the assumptions"
            yield Check(tree.all_of(new), "it is assumed", "refuted", reason=reason)


def known_name(bound: Bound, name: str) -> str:
    names, plain = names_in(bound), canonical_name(str(name))
    if plain not in names:
        hint = did_you_mean(plain, names) or f" It has {listed(names)}."
        raise UnknownNameError(f"the bound has no variable '{clipped(plain)}'.{hint}")
    return plain


def head(variable: Variable) -> Formula:
    parameters = [tree.Variable(name) for name in variable.parameters]
    return Applied(variable.name, *parameters) if parameters else tree.Variable(variable.name)
