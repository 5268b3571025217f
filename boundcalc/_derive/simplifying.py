"""Simplifies the right side of a bound, under values and assumptions."""

import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import sympy
from sympy import S

from boundcalc._derive import algebra
from boundcalc._derive.algebra import at_least, at_most, is_constant
from boundcalc._derive.bound import shown
from boundcalc._derive.logarithms import Expander
from boundcalc._derive.many_tasks import TASKS, Limits, gain_of, has_tasks, law_of
from boundcalc._derive.orders import Orders, summed
from boundcalc._derive.proving import Check, Setting
from boundcalc._derive.simplification import Finding, Simplification, Simplified
from boundcalc._derive.tidying import tidy
from boundcalc._formula import old_tree as tree
from boundcalc._formula import tree as new
from boundcalc._formula.old import Formula, domain, substitute, to_text
from boundcalc._model import Condition, Definition, Family, Statement, Variable
from boundcalc._model.binding import Binding, Given, bind, read_values
from boundcalc._model.expansion import Expansion, expand
from boundcalc._model.variable import conventional, rational
from boundcalc._numeric import holds, sign_of
from boundcalc._words import clipped, did_you_mean, listed
from boundcalc.errors import (
    InputError,
    LimitError,
    MissingValueError,
    RangeError,
    UndefinedError,
    UnknownNameError,
)

_MOST_PARTS = 2000
_MOST_ENTRIES = 20


def simplify_statement(
    statement: Statement,
    given: Given,
    family: Family | None,
    where: Sequence[Formula],
    order: Sequence[str],
    integers: Sequence[str],
    seconds: float,
) -> Simplification:
    deadline = time.monotonic() + seconds
    if any(len(tree.relations(c.formula)) > 1 for c in statement.conditions):
        raise InputError("simplify takes one inequality at a time. Split the chain.")
    named = [*order, *integers, *(name for fact in where for name in tree.variables(fact))]
    binding = _bound_to_values(statement, given, family or statement.family, named)
    numbers = {name: rational(value) for name, value in binding.numbers.items()}
    conditions = [
        Condition(new.substitute(c.tree, {k: binding.trees[k] for k in numbers}), c.label)
        for c in binding.parts.conditions
    ]
    if sum(1 for c in conditions for _ in tree.walk(c.formula)) > _MOST_PARTS:
        raise LimitError(f"the bound is past simplify's limit of {_MOST_PARTS:,} parts.")
    present = [name for c in conditions for name in tree.variables(c.formula)]
    _require_one_value_each(binding)
    for name in named:
        if name not in present and (name in order or name not in binding.given):
            hint = " It has a value." if name in binding.given else did_you_mean(name, present)
            raise UnknownNameError(f"the bound has no variable '{clipped(name)}'.{hint}")
    own = _open([substitute(fact, binding.values) for fact in where], where)
    sides = [substitute(side.formula, numbers) for side in binding.expansion.side_conditions]
    facts = [*own, *(tidy(side) for side in sides if not is_constant(side))]
    names = dict.fromkeys(
        n for f in (*(c.bound for c in conditions), *facts) for n in tree.variables(f)
    )
    variables = {name: _variable(binding, name, own, name in integers) for name in names}
    known = Setting(variables, list(dict.fromkeys(facts)), deadline=deadline)
    known.require_consistent()
    printed = _printed_orders(binding, numbers) if order else []
    bounds = (_simplified(condition, known, order, printed) for condition in conditions)
    return Simplification(tuple(bounds), binding, known)


def _require_one_value_each(binding: Binding) -> None:
    """A function without a formula becomes one symbol, which cannot stand for two values."""
    declared = binding.expansion.declared
    for written, filled in zip(
        binding.statement.conditions, binding.expansion.conditions, strict=True
    ):
        calls = {part for part in tree.walk(written.bound) if tree.name_of(part) and part.args}
        names = [call.name for call in calls]
        unfilled = [
            n for n in tree.variables(filled.bound) if n in declared and declared[n].parameters
        ]
        if unfilled and len(set(names)) < len(names):
            raise MissingValueError(
                f"a function is taken at two arguments. Give a formula for {listed(unfilled)}."
            )


def _open(facts: Sequence[Formula], written: Sequence[Formula]) -> list[Formula]:
    """The assumptions that the values do not settle."""
    for fact, source in zip(facts, written, strict=True):
        if is_constant(fact) and not holds(fact):
            raise RangeError(
                f"{clipped(to_text(source, decimals=True))} is false at the values given."
            )
    return [fact for fact in facts if not is_constant(fact)]


def _variable(binding: Binding, name: str, facts: Sequence[Formula], whole: bool) -> Variable:
    """One that nothing declares is positive, unless an assumption says how low it goes."""
    variable, symbol = binding.expansion.declared.get(name), sympy.Symbol(name)
    if variable is None:
        variable = conventional(name, whole)
        for top, bottom in map(tree.ordered_sides, facts):
            is_floor = top == symbol and is_constant(bottom)
            if is_floor or (bottom == symbol and is_constant(top) and sign_of(top) <= 0):
                variable = replace(variable, range="(-inf, inf)")
    return replace(variable, whole=variable.whole or whole)


def _bound_to_values(
    statement: Statement, given: Given, family: Family | None, named: Sequence[str]
) -> Binding:
    """A constant such as W or kappa stays a symbol until the values given say what it is."""
    values = read_values(given)
    formulas = tuple((k, v) for k, v in values.items() if isinstance(v, sympy.Basic))
    numbers = values.keys() - dict(formulas).keys()
    supplied = (
        {d.name for d in family.definitions} - {d.name for d in statement.definitions}
        if family
        else set()
    )
    definitions = {
        d.name: d for d in (*statement.definitions, *(family.definitions if family else ()))
    }
    functions = {
        v.name for v in (*statement.notation, *(family.notation if family else ())) if v.parameters
    }
    open_names = definitions.keys() - functions - values.keys()
    kept = {
        name
        for name in open_names
        if not (_inputs(name, definitions, values.keys()) <= values.keys())
        and not (
            name in supplied and name in statement.variables and not definitions[name].identity
        )
    }

    on_the_left = (tree.variables(c.formula.lhs) for c in statement.conditions)
    bounds_only = all(values.keys().isdisjoint(names) for names in on_the_left)

    def expanded(names: set[str]) -> Expansion:
        return expand(statement, family, frozenset(names | numbers), formulas, bounds_only)

    unused = values.keys() - expanded(kept).seen
    kept = {name for name in kept if not _inputs(name, definitions, values.keys()) & unused}
    kept |= open_names.intersection(named)
    used = {name for c in expanded(kept).conditions for name in tree.variables(c.formula)}
    return bind(
        statement, given, family, sorted(kept & used), bounds_only=bounds_only, partial=True
    )


def _inputs(name: str, definitions: Mapping[str, Definition], given: Collection[str]) -> set[str]:
    """The names that a definition comes down to."""

    def below(name: str, above: frozenset[str]) -> set[str]:
        if name in given or name not in definitions or name in above:
            return {name}
        parts = tree.variables(definitions[name].formula)
        return {leaf for part in parts for leaf in below(part, above | {name})}

    return below(name, frozenset())


def _printed_orders(binding: Binding, numbers: dict[str, Formula]) -> list[Condition]:
    statement = binding.statement
    formulas = tuple((k, v) for k, v in binding.values.items() if k not in numbers)
    kept = frozenset((*numbers, *binding.unknowns))
    as_bounds = replace(statement, requires=statement.orders, concludes=())
    found = expand(as_bounds, binding.expansion.family, kept, formulas, True).conditions
    present = {n for c in binding.parts.conditions for n in tree.variables(c.formula)}
    return [
        Condition(substitute(c.formula, numbers), c.label)
        for c in found
        if present.issuperset(tree.variables(c.formula))
    ]


def _simplified(
    condition: Condition, known: Setting, order: Sequence[str], printed: Sequence[Condition]
) -> Simplified:
    relation = condition.formula
    findings = list(_on_the_domain(relation.rhs, known))
    short = known.tidy(
        tree.transform(known.tidy(relation.rhs), lambda p: _pruned(p, known, findings))
    )
    expander = Expander(known, lambda base: not is_constant(base))
    right = known.tidy(expander.everywhere(short))
    if right != short:
        text = "logarithms are expanded where their arguments are proved positive."
        findings.append(Finding(text, True, tuple(expander.checks)))
    result = Simplified(tree.rebuild(relation, [relation.lhs, right]), condition.label)
    if has_tasks(relation.rhs) and not has_tasks(relation.lhs):
        result = _on_many_tasks(result, known.tidy(relation.rhs), known, findings)
    if order:
        stated = [c for c in printed if c.formula.lhs == relation.lhs]
        result = _with_order(result, short, known, order, stated, findings)
    return replace(result, findings=tuple(findings))


def _on_the_domain(formula: Formula, known: Setting) -> Iterator[Finding]:
    doubtful = []
    for part, condition in domain(formula):
        if is_constant(condition):
            is_undefined = not holds(condition)
        else:
            # Of the ways in which a power can have a value, the first is a positive base.
            is_power = isinstance(condition, sympy.Or)
            check = known.glance(tree.arguments_of(condition)[0] if is_power else condition)
            is_undefined = not (check or is_power) and bool(known.glance(tree.opposite(condition)))
            doubtful += [] if check else [shown(check.claim)]
        if is_undefined:
            raise UndefinedError(f"{clipped(shown(part))} has no value under the assumptions.")
    if doubtful:
        needs = listed(dict.fromkeys(doubtful))
        yield Finding(f"{needs}. The rest holds where the formula has a value.", False)


def _pruned(part: Formula, known: Setting, findings: list[Finding]) -> Formula:
    """A max or min without the entries that are proved never to count."""
    if not isinstance(part, sympy.Max | sympy.Min):
        return part
    loses = at_most if isinstance(part, sympy.Max) else at_least
    name = tree.FUNCTION_NAMES[part.func]
    kept = list(dict.fromkeys(tree.arguments_of(part)))
    if len(kept) > _MOST_ENTRIES:
        raise LimitError(f"a {name} has more than simplify's limit of {_MOST_ENTRIES} entries.")
    unsettled: list[Check] = []
    for entry in reversed(kept[:]):
        for other in (other for other in kept if other is not entry):
            check = known.glance(loses(entry, other), f"an entry of a {name}")
            if check:
                kept.remove(entry)
                findings.append(
                    Finding(f"{shown(entry)} is dropped from a {name}.", True, (check,))
                )
                break
            unsettled += [check] if check.status == "unproved" else []
    undecided = tuple(c for c in unsettled if c.claim.lhs in kept and c.claim.rhs in kept)
    if undecided:
        text = f"a {name} is kept, though one of its entries may never count."
        findings.append(Finding(text, False, undecided))
    return tree.call(part.func, *kept)


def _on_many_tasks(
    result: Simplified, original: Formula, known: Setting, findings: list[Finding]
) -> Simplified:
    right = result.formula.rhs
    names = [name for name in tree.variables(original) if name != TASKS.name]
    if moving := [name for name in names if TASKS.name in known.variable(name).parameters]:
        text = f"{listed(moving)} depends on n. Give it, or a family, for a + b/n and the limit."
        findings.append(Finding(text, None))
        return result
    fixed = f", with {listed(names)} fixed" if names else ""
    if law := law_of(right):
        result = replace(result, a=law.a, b=law.b, floor=law.floor)
        findings.append(Finding(f"the form a + b/n is an identity{fixed}.", True))
    # What was proved for some n only says nothing about one task, or about the limit.
    for_every_n = replace(known, facts=[fact for fact in known.facts if not has_tasks(fact)])
    is_whole_range = len(for_every_n.facts) == len(known.facts) or right == original
    if law and is_whole_range and result.formula.rel_op in (">=", ">", "=="):
        gain, checks = gain_of(law, known)
        *signs, is_positive, general = checks
        if all(signs) and general:
            result = replace(result, gain=gain)
            text = "the gain G, the bound at one task over the bound at n, lies between 1 and n"
            text += "." if is_positive else " if a + b > 0."
            findings.append(Finding(text, True, tuple(filter(None, checks))))
    elif has_tasks(right) and algebra.same(substitute(right, {TASKS.name: S.One}), S.One):
        check = known.glance(tree.all_of([at_most(S.One, right), at_most(right, TASKS)]), "a gain")
        if check:
            result = replace(result, gain=right)
            findings.append(
                Finding("the bound is itself a gain G, between 1 and n.", True, (check,))
            )
    limits = Limits(for_every_n)
    limit = limits.of(right) if is_whole_range else None
    if limit is None and (limit := limits.of(original)) not in (None, sympy.oo):
        limit = tree.transform(limit, lambda part: _pruned(part, for_every_n, []))
    result = replace(result, limit=limit)
    if limit is None:
        findings.append(Finding("any limit as n grows.", False))
    else:
        text = f"the limit follows from the laws of limits{fixed}."
        findings.append(Finding(text, True, tuple(limits.checks)))
    return result


def _with_order(
    result: Simplified,
    right: Formula,
    known: Setting,
    order: Sequence[str],
    stated: Sequence[Condition],
    findings: list[Finding],
) -> Simplified:
    # A capacity without a formula may vary with any variable, so it is never taken as a constant.
    names = tree.variables(right)
    chosen = [name for name in names if name in order or known.variable(name).parameters]
    orders = Orders(known, chosen, [right])
    terms = orders.leading(right)
    hidden = listed(name for name in names if name not in chosen)
    text = "the order is an upper bound"
    text += f" for {listed(map(shown, orders.regime))}" if orders.regime else ""
    text += f", whose constant depends on {hidden}." if hidden else "."
    findings.append(Finding(text, True, tuple(orders.checks)))
    findings += (_against(condition, terms, orders) for condition in stated)
    return replace(result, order=summed(terms))


def _against(printed: Condition, terms: Sequence[Formula], orders: Orders) -> Finding:
    name, theirs = printed.label or "the printed order", orders.leading(printed.bound)
    beyond = [term for term in terms if not orders.is_dominated(term, theirs)]
    if beyond == terms:
        return Finding(f"that this is within {name}.", False)
    is_equal = all(orders.is_dominated(term, terms) for term in theirs)
    text = f"this is {'the order of' if is_equal else 'within'} {name}"
    return Finding(text + (f", apart from {listed(map(shown, beyond))}." if beyond else "."), True)
