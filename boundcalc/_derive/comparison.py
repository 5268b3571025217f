"""Compares the outcome of a derivation with the statement that it should reach."""

import re
from collections.abc import Iterator

from boundcalc._derive.algebra import is_equation, links
from boundcalc._derive.bound import Bound, chance_of, names_in, require_unshifted, setting, unargued
from boundcalc._derive.constants import Constant, paired
from boundcalc._derive.derivation import Derivation
from boundcalc._derive.premises import as_bound
from boundcalc._derive.proving import Check, Setting
from boundcalc._derive.sentences import say
from boundcalc._derive.substitution import head
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Relation
from boundcalc._model import Statement

_ON_AVERAGE = re.compile(r"in expectation|on average", re.IGNORECASE)


def compare(
    bound: Bound, statement: Statement, part: str | None = None, printed: Bound | None = None
) -> Derivation:
    """Prove that the statement follows from the bound. Its guards are no part of what it says.

    `printed` stands in for the statement where that has been put in an equivalent form.
    """
    printed = printed or as_bound(statement, part, with_guards=False)
    if any(name in names_in(printed) for step in bound.steps for name in step.replaced):
        require_unshifted(bound, names_in(printed), unargued(bound))
    variables = {**bound.variables, **printed.variables}
    variables |= {name: setting(printed).variable(name) for name in names_in(printed)}
    known = Setting(variables, setting(printed).facts).with_signs()
    checks = [*printed.checks, *_ranges(bound, known)]
    checks += [known.prove(line, "the derivation assumes it") for line in bound.assumed]
    checks += [known.prove(line, "the derivation requires it") for line in bound.required]
    reached = known.given(*bound.concluded)
    checks += [reached.prove(line, "the statement concludes it") for line in printed.concluded]
    is_claimed = printed.concluded or printed.probability is not None
    if is_claimed and bound.probability not in (None, printed.probability):
        checks.append(known.prove(chance_of(bound) >= chance_of(printed), "the probability"))
    checks += _in_expectation(bound, statement)
    is_refuted = any(check.status == "refuted" for check in checks)
    constants, culprits = _constants(bound, printed, statement, known, is_refuted)
    uncovered = [c.label for c in statement.concludes if part not in (None, c.label)]
    return Derivation(statement, bound, tuple(checks), constants, culprits, tuple(uncovered))


def _in_expectation(bound: Bound, statement: Statement) -> Iterator[Check]:
    """What holds only on average gives nothing that holds always, or with high probability."""
    is_argued = any(step.kind == "argument" for step in bound.steps)
    for premise in (step.premise for step in bound.steps if step.premise and not is_argued):
        if _ON_AVERAGE.search(premise.sense) and not _ON_AVERAGE.search(statement.sense):
            reason = f"{premise.name} holds only in expectation"
            yield Check(tree.all_of(bound.concluded), "the sense", "refuted", reason=reason)


def _ranges(bound: Bound, known: Setting) -> Iterator[Check]:
    for name in names_in(bound):
        ours, theirs = setting(bound).variable(name), known.variable(name)
        if ours.bounds.narrowed(theirs.bounds) != theirs.bounds or ours.whole > theirs.whole:
            for need in known.membership(head(ours), ours):
                yield known.prove(need, say("the range of {} in the derivation", head(ours)))


def _constants(
    bound: Bound, printed: Bound, statement: Statement, known: Setting, is_refuted: bool
) -> tuple[tuple[Constant, ...], tuple[Constant, ...]]:
    """All that can be paired, and after a refutation those on the wrong side of their value."""
    labels = {c.tree: c.label for c in (*statement.requires, *statement.concludes)}
    ranges = Setting(known.variables, [fact for fact in printed.assumed if is_equation(fact)])
    found: dict[tuple[Formula, Formula], Constant] = {}
    culprits: dict[str, Constant] = {}
    for in_print, derived, is_conclusion in (
        (printed.required, bound.required, False),
        (printed.concluded, bound.concluded, True),
        (printed.assumed, bound.assumed, False),
    ):
        ours = [link for line in derived if not is_equation(line) for link in links(line)]
        for whole, theirs, own in ((w, a, b) for w in in_print for a in links(w) for b in ours):
            place = labels.get(whole) or say("the bound on {}", whole.lhs)
            alike = Relation(theirs.lhs, own.op, theirs.rhs)
            for constant, mixed in paired(alike, own, place) if own.op[0] == theirs.op[0] else ():
                found.setdefault((constant.theirs, constant.ours), constant)
                if is_refuted and not constant.is_exact:
                    fact, goal = (own, mixed) if is_conclusion else (mixed, own)
                    if ranges.given(fact).glance(goal).status == "refuted":
                        culprits[str(constant)] = constant
    return tuple(found.values()), tuple(culprits.values())
