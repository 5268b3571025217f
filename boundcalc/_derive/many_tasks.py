"""How a bound depends on the number of tasks n: the form a + b/n, the gain and the limit."""

from dataclasses import replace
from functools import partial

from boundcalc._derive.proving import Setting
from boundcalc._derive.rules import a, b, c, needs_of
from boundcalc._derive.sentences import say, series
from boundcalc._derive.simplification import Finding, Simplified
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula
from boundcalc._model import Variable
from boundcalc._model.letters import LETTERS
from boundcalc._prove.algebra import Algebra
from boundcalc._prove.products import Monomial, powers, raised

_N = tree.Variable(LETTERS.tasks)
_MOST_TERMS = 200
_COEFFICIENTS = {name: Variable(name, range="[0, inf)") for name in "abc"}


def on_many_tasks(result: Simplified, original: Formula, known: Setting) -> Simplified:
    """`original` is the right side as typed."""
    right = result.relation.rhs
    others = [tree.Variable(name) for name in tree.variables(original) if name != _N.name]
    if moving := [letter for letter in others if _N.name in known.variable(letter.name).parameters]:
        text = "{} depends on {}. Give it, or a family, for {} and the limit."
        return result.noting(Finding(say(text, series(moving), _N, a + b / _N), None))
    fixed = say(", with {} fixed", series(others)) if others else ""
    if law := _law(right, known):
        result = result.having(**law).noting(
            Finding(say("the form {} is an identity{}.", a + b / _N, fixed), True)
        )
    # What was proved for some n only says nothing about one task, or about the limit.
    for_all = replace(known, facts=[fact for fact in known.facts if _N.name not in fact.names])
    is_whole_range = len(for_all.facts) == len(known.facts) or for_all.accepts(original, right)
    if law and is_whole_range and result.relation.op in (">=", ">", "=="):
        result = _with_gain(result, known)
    elif _N.name in right.names:
        result = _as_gain(result, known)
    in_law = tree.call("max", *(law[part] for part in ("a", "floor") if part in law))
    found = _limit(original if not is_whole_range else in_law if law else right, for_all)
    if found is None or not _can_grow(original, known, for_all):
        return result.noting(Finding(say("any limit as {} grows.", _N), False))
    text = say("the limit follows from the laws of limits{}.", fixed)
    return result.having(limit=found).noting(Finding(text, True))


def _can_grow(formula: Formula, known: Setting, for_all: Setting) -> bool:
    """Whether the formula keeps a value as n grows, and no assumption is seen to stop n."""
    wanted = (f for f in needs_of(formula) if _N.name in f.names)
    stops = (tree.opposite(f) for f in known.facts if _N.name in f.names and f.op[0] in "<>")
    in_the_end = partial(for_all.in_the_end, name=_N.name)
    return all(map(in_the_end, wanted)) and not any(map(in_the_end, stops))


def _law(formula: Formula, known: Setting) -> dict[str, Formula]:
    """The parts a and b, and the floor if there is one, of a + b/n or max(a + b/n, floor)."""
    entries = formula.args if formula.op == "max" else (formula,)
    moving = [entry for entry in entries if _N.name in entry.names]
    if len(moving) != 1:
        return {}
    terms = _spread(moving[0])
    law = {
        name: known.tidy(tree.add(*(t * raised(_N, -p) for t in terms if _degree(t) == p)))
        for name, p in (("a", 0), ("b", -1))
    }
    is_free = not any(_N.name in part.names for part in law.values())
    if not (is_free and known.accepts(moving[0], law["a"] + law["b"] / _N)):
        return {}
    floors = [entry for entry in entries if entry not in moving]
    return law | ({"floor": tree.call("max", *floors)} if floors else {})


def _degree(term: Formula) -> float:
    return float(Monomial.of(term).powers.get(_N, 0))


def _spread(formula: Formula) -> list[Formula]:
    """The terms, with just the brackets that hold n multiplied out."""
    if formula.op == "add" and _N.name in formula.names:
        free = tree.add(*(part for part in formula.args if _N.name not in part.names))
        return [free, *(t for part in formula.args if _N.name in part.names for t in _spread(part))]
    terms: list[Formula] = [tree.ONE]
    for base, count in powers(formula):
        is_open = base.op == "add" and count == 1 and len(terms) < _MOST_TERMS
        pieces = _spread(base) if is_open and _N.name in base.names else [raised(base, count)]
        terms = [term * piece for term in terms for piece in pieces]
    return terms


def _with_gain(result: Simplified, known: Setting) -> Simplified:
    """The bound at one task over the bound at n, which lies between 1 and n."""

    def gain(first: Formula, shared: Formula, *floor: Formula) -> Formula:
        alone, together = first + shared, first + shared / _N
        return tree.call("max", alone, *floor) / tree.call("max", together, *floor)

    parts = [result.parts[name] for name in ("a", "b", "floor") if name in result.parts]
    general = Setting(_COEFFICIENTS, [a + b > 0], deadline=known.deadline)
    between = tree.all_of([gain(a, b, c) >= 1, gain(a, b, c) <= _N])
    checks = [known.glance(part >= 0, "a coefficient") for part in parts]
    checks.append(general.prove(between, "for any such a, b and c"))
    if not all(checks):
        return result
    is_positive = known.glance(parts[0] + parts[1] > 0, "the bound at one task")
    text = "the gain G, the bound at one task over the bound at {}, lies between 1 and {}{}."
    sentence = say(text, _N, _N, "" if is_positive else say(" if {}", a + b > 0))
    finding = Finding(sentence, True, tuple(filter(None, [*checks, is_positive])))
    return result.having(gain=gain(*parts)).noting(finding)


def _as_gain(result: Simplified, known: Setting) -> Simplified:
    right = result.relation.rhs
    starts_at_one = known.accepts(tree.substitute(right, {_N.name: tree.ONE}), tree.ONE)
    if starts_at_one and (check := known.glance(tree.all_of([right >= 1, right <= _N]), "a gain")):
        text = say("the bound is itself a gain G, between 1 and {}.", _N)
        return result.having(gain=right).noting(Finding(text, True, (check,)))
    return result


def _limit(formula: Formula, known: Setting) -> Formula | None:
    where, integers = known.hypotheses(formula)
    others = [fact for fact in where if _N.name not in fact.names]
    return Algebra(others, set(integers) - {_N.name}).limit(formula, _N.name)
