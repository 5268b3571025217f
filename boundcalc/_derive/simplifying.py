"""Simplifies the right side of a bound, under values and assumptions."""

import time
from collections.abc import Sequence
from dataclasses import replace

from boundcalc._derive.algebra import is_constant
from boundcalc._derive.bound import single
from boundcalc._derive.forms import shortest
from boundcalc._derive.logarithms import Expander
from boundcalc._derive.many_tasks import on_many_tasks
from boundcalc._derive.orders import Orders
from boundcalc._derive.premises import as_typed
from boundcalc._derive.proving import Check, Setting
from boundcalc._derive.sentences import say, series, shown
from boundcalc._derive.simplification import Finding, Simplification, Simplified
from boundcalc._derive.situation import bound_to_values, numbers_of, setting_of
from boundcalc._formula import tree
from boundcalc._formula.domain import domain
from boundcalc._formula.tree import Formula, Relation
from boundcalc._model import Family, Statement
from boundcalc._model.binding import Binding, Given
from boundcalc._model.expansion import Filled, expand
from boundcalc._model.letters import LETTERS
from boundcalc._numeric import holds
from boundcalc._prove.products import gathered
from boundcalc._prove.tidy import size
from boundcalc._words import clipped, did_you_mean, listed
from boundcalc.errors import InputError, LimitError, UndefinedError, UnknownNameError, VacuousError

_MOST_PARTS = 2000
_MOST_ENTRIES = 20
_WORTH_REWRITING = 0.75

_Labelled = tuple[Relation, str]


def simplify_statement(
    statement: Statement,
    given: Given,
    family: Family | None,
    where: Sequence[Relation],
    order: Sequence[str],
    integers: Sequence[str],
    seconds: float,
) -> Simplification:
    deadline = time.monotonic() + seconds
    if any(len(tree.relations(c.tree)) > 1 for c in statement.conditions):
        raise InputError("simplify takes one inequality at a time. Split the chain.")
    named = [*order, *integers, *(name for fact in where for name in tree.variables(fact))]
    binding = bound_to_values(statement, given, family or statement.family, named)
    lines = _with_numbers(binding.parts.conditions, binding)
    if sum(1 for line, _ in lines for _ in tree.walk(line)) > _MOST_PARTS:
        raise LimitError(f"the bound is past simplify's limit of {_MOST_PARTS:,} parts.")
    present = [name for line, _ in lines for name in tree.variables(line)]
    for name in named:
        if name not in present and (name in order or name not in binding.given):
            hint = " It has a value." if name in binding.given else did_you_mean(name, present)
            raise UnknownNameError(f"the bound has no variable '{clipped(name)}'.{hint}")
    known = setting_of(binding, [line.rhs for line, _ in lines], where, integers, deadline)
    bounds = []
    for line, label in lines:
        start, within = _on_the_domain(Simplified(line, label), known)
        result, short = _simplified(start, within)
        if order:
            chosen = _moving(line, order, known, binding)
            stated = [p for p in _printed_orders(binding, present) if p[0].lhs == line.lhs]
            result = _with_order(result, line.rhs, short, within, chosen, stated)
        bounds.append(result)
    return Simplification(tuple(bounds), binding, known)


def _with_numbers(conditions: Sequence[Filled], binding: Binding) -> list[_Labelled]:
    filled = ((tree.substitute(as_typed(c), numbers_of(binding)), c.label) for c in conditions)
    return [(tree.relations(formula)[-1], label) for formula, label in filled]


def _printed_orders(binding: Binding, present: Sequence[str]) -> list[_Labelled]:
    formulas = tuple((k, v) for k, v in binding.trees.items() if k not in binding.numbers)
    kept = frozenset((*binding.numbers, *binding.unknowns))
    as_bounds = binding.statement.changed(requires=binding.statement.orders, concludes=())
    found = expand(as_bounds, binding.expansion.family, kept, formulas, True).conditions
    return [p for p in _with_numbers(found, binding) if {*tree.variables(p[0])} <= {*present}]


def _simplified(result: Simplified, known: Setting) -> tuple[Simplified, Formula]:
    """The result, and its right side before the logarithms were expanded."""
    line = result.relation
    findings: list[Finding] = []
    original = known.tidy(line.rhs)
    short = _finished(known.tidy(pruned(original, known, findings)), known)
    expander = Expander(known, lambda base: not is_constant(base))
    right = known.tidy(expander.everywhere(short))
    if right != short:
        text = "logarithms are expanded where their arguments are proved positive."
        findings.append(Finding(text, True, tuple(expander.checks)))
    result = replace(result, relation=Relation(line.lhs, line.op, right)).noting(*findings)
    if LETTERS.tasks in line.rhs.names - line.lhs.names:
        result = on_many_tasks(result, line.rhs, known)
    if "limit" in result.parts:
        for_all = replace(
            known, facts=[fact for fact in known.facts if LETTERS.tasks not in fact.names]
        )
        result = result.having(limit=for_all.tidy(pruned(result.parts["limit"], for_all, [])))
    return result, short


def _finished(formula: Formula, known: Setting) -> Formula:
    """With each part that the kernel's normal form shortens much written so."""
    if not formula.args or isinstance(formula, tree.Binder) or time.monotonic() > known.deadline:
        return formula
    part = tree.rebuild(formula, [_finished(inner, known) for inner in formula.args])
    short = shortest(known, part)
    is_much_shorter = size(short) < _WORTH_REWRITING * size(part)
    return short if is_much_shorter and known.accepts(part, short) else part


def _on_the_domain(result: Simplified, known: Setting) -> tuple[Simplified, Setting]:
    """The signs without which the formula has no value may be used. A gap is never closed."""
    formula, doubtful = result.relation.rhs, []
    for part, condition in domain(formula):
        if is_constant(condition):
            is_undefined = not holds(condition)
        else:
            check = known.has(condition)
            is_open = isinstance(condition, Relation) and not check
            is_undefined = is_open and bool(known.glance(tree.opposite(*tree.relations(condition))))
            doubtful += [] if check else [check.relation]
        if is_undefined:
            raise UndefinedError(f"{clipped(shown(part))} has no value under the assumptions.")
    if not doubtful:
        return result, known
    needs = single(dict.fromkeys(doubtful))
    exact = [need for need in needs if any(need == each.condition for each in domain(formula))]
    exact = [*map(_without_power, exact)]
    try:
        known.given(*exact).require_consistent()
    except VacuousError:
        raise UndefinedError(f"{clipped(shown(formula))} has a value nowhere.") from None
    strict = [Relation(f.lhs, ">", f.rhs) if f.op in (">=", "!=") else f for f in exact]
    plain = [c for given in (strict, exact) for c in known.algebra(*exact).conditions(given)]
    signs = known.essential([c for c in plain if c.op != "!=" and known.given(*exact).glance(c)])
    within = known.given(*signs)
    finding = Finding("The provisos are needed for the formula to have a value.", None)
    if left := [need for need in needs if not within.glance(need)]:
        text = say("{}. The rest holds where the formula has a value.", series(left))
        finding = Finding(text, False)
    return replace(result, provisos=signs).noting(finding), within


def _without_power(need: Relation) -> Relation:
    """A power that is not 0 has a base that is not."""
    match need.lhs:
        case tree.Power(base, tree.Number(p)) if need.op == "!=" and need.rhs == tree.ZERO and p:
            return Relation(base, "!=", tree.ZERO)
    return need


def pruned(formula: Formula, known: Setting, findings: list[Finding]) -> Formula:
    """Without the entries of a max or a min that are proved never to count."""
    if isinstance(formula, tree.Binder):
        return formula
    parts, name = [pruned(part, known, findings) for part in formula.args], formula.op
    if name not in ("max", "min"):
        return tree.rebuild(formula, parts)
    kept = list(dict.fromkeys(parts))
    if len(kept) > _MOST_ENTRIES:
        raise LimitError(f"a {name} has more than simplify's limit of {_MOST_ENTRIES} entries.")
    unsettled: list[Check] = []
    for entry in reversed(kept[:]):
        for other in (other for other in kept if other is not entry):
            loses = entry <= other if name == "max" else entry >= other
            if check := known.glance(loses, f"an entry of a {name}"):
                kept.remove(entry)
                findings.append(
                    Finding(say("{} is dropped from a {}.", entry, name), True, (check,))
                )
                break
            unsettled += [check] if check.status == "unproved" else []
    if undecided := tuple(check for check in unsettled if {*check.relation.args} <= {*kept}):
        text = f"a {name} is kept, though one of its entries may never count."
        findings.append(Finding(text, False, undecided))
    return tree.call(name, *kept)


def _moving(line: Relation, order: Sequence[str], known: Setting, binding: Binding) -> list[str]:
    """The letters of the order: those chosen, and those that cannot stay fixed while they move."""
    for name in tree.variables(line.lhs):
        if name in line.rhs.names and name not in order:
            raise InputError(
                f"{name} stands on both sides, so it is no constant as {listed(order)} vary. "
                f"Solve for {name} first, or name it in --order too."
            )
    statement, family = binding.statement, binding.expansion.family
    definitions = (*statement.definitions, *(family.definitions if family else ()))
    ties = [(d.name, d.tree.names) for d in definitions if d.identity]
    for condition in binding.parts.conditions:
        if isinstance(subject := tree.relations(condition.tree)[0].lhs, tree.Variable):
            ties.append((subject.name, condition.tree.names))
    ties += [(name, fact.names) for fact in known.facts for name in fact.names - line.lhs.names]
    # A capacity without a formula may vary with any variable, so it is never taken as a constant.
    moving = {*order, *(name for name, v in known.variables.items() if v.parameters)}
    ties += [(name, frozenset(v.varies_with)) for name, v in known.variables.items()]
    for _ in ties:
        moving |= {name for name, others in ties if not moving.isdisjoint(others)}
    found = [name for name in tree.variables(line.rhs) if name in moving]
    return sorted(found, key=lambda name: name not in order)


def _with_order(
    result: Simplified,
    typed: Formula,
    right: Formula,
    known: Setting,
    chosen: Sequence[str],
    stated: Sequence[_Labelled],
) -> Simplified:
    orders = Orders(known, [name for name in chosen if name in tree.variables(right)], right)
    terms = orders.leading(right)
    if not orders.confirms(typed, gathered(terms)):
        return result.noting(Finding("any order.", False))
    hidden = [tree.Variable(name) for name in tree.variables(right) if name not in chosen]
    text = say(
        "the order is an upper bound{}{}.",
        say(" for {}", series(orders.regime)) if orders.regime else "",
        say(", whose constant depends on {}", series(hidden)) if hidden else "",
    )
    result = result.having(order=gathered(terms)).noting(Finding(text, True, tuple(orders.checks)))
    return result.noting(*(_against(line.rhs, label, terms, orders) for line, label in stated))


def _against(printed: Formula, label: str, terms: Sequence[Formula], orders: Orders) -> Finding:
    name, theirs = label or "the printed order", orders.leading(printed)
    beyond = [term for term in terms if not orders.is_dominated(term, theirs)]
    if beyond == terms:
        return Finding(f"that this is within {name}.", False)
    is_equal = all(orders.is_dominated(term, terms) for term in theirs)
    apart = say(", apart from {}", series(beyond)) if beyond else ""
    return Finding(
        say("this is {} {}{}.", "the order of" if is_equal else "within", name, apart), True
    )
