"""The verdict on each link of a paper."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from boundcalc._formula import tree
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Relation, Variable
from boundcalc._paper.checking.asking import Asker, request
from boundcalc._paper.checking.attempts import Attempt, why_not_judged
from boundcalc._paper.checking.calculus import integrated
from boundcalc._paper.checking.inquiry import inquiry
from boundcalc._paper.checking.problems import Premise, Problem
from boundcalc._paper.checking.suspicion import (
    Charge,
    lost_sum,
    rests_on,
)
from boundcalc._paper.reading import things
from boundcalc._paper.reading.steps import Question, Step, steps_of
from boundcalc._paper.results import Assumed, Link, Reduction

__all__ = ["DEFAULT_SECONDS", "Finding", "Step", "judge", "links_of", "steps_of"]

DEFAULT_SECONDS = 2.0

Finding: TypeAlias = dict[str, Any]
"""A verdict as JSON. It names facts by their numbers, so it outlasts a change of lines."""


def judge(step: Step, timeout: float = DEFAULT_SECONDS) -> Finding:
    assert step.question
    try:
        return _examined(step.question, Asker(timeout))
    except RecursionError:
        return {"verdict": "unread", "reason": "it is nested too deeply."}


def links_of(steps: Sequence[Step], findings: Mapping[str, Finding]) -> list[Link]:
    """A verdict that leans on a suspect link falls with it."""
    doubtful = {
        step.number: step.link
        for step in steps
        if step.question and findings[step.key]["verdict"] == "suspect"
    }
    links = []
    for step in steps:
        if not step.question:
            links.append(step.link)
            continue
        finding, facts = findings[step.key], step.question.facts
        used = [facts[number] for _, _, number in finding.get("assumed", ()) if number >= 0]
        link = _link(step, finding)
        leaning = [doubtful[n] for fact in used for n in fact.rests_on if n in doubtful]
        if leaning and link.verdict == "proved":
            reason = f"it follows from the link at line {leaning[0].line}, which is in doubt"
            link = replace(link, verdict="argument", reason=reason, claim=None)
            doubtful[step.number] = leaning[0]
        links.append(link)
    return links


def _link(step: Step, finding: Finding) -> Link:
    assert step.question
    facts, claim = step.question.facts, finding.get("claim")
    assumed = tuple(
        Assumed(text, origin, *(facts[number].position[:2] if number >= 0 else ()))
        for text, origin, number in finding.get("assumed", ())
    )
    fields: Finding = finding | {
        "assumed": assumed,
        "reductions": tuple(Reduction(*pair) for pair in finding.get("reductions", ())),
        "claim": claim and (claim[0], tuple(claim[1]), tuple(claim[2])),
    }
    return replace(step.link, **fields)


def _examined(question: Question, ask: Asker) -> Finding:
    attempt = Attempt(question, question.claim, ask)
    claim, plain = attempt.claim, attempt.plain
    if reason := why_not_judged(claim):
        return _finding("argument", plain, [], reason=reason)
    lone = _lone_thing(claim, question)
    if not lone:
        cues = ("reach", "/", "base of log") if claim.op == "==" else ("reach", "/")
        fair = (doubt for doubt in question.doubts if any(cue in doubt for cue in cues))
        others = (attempt.proof_as(question.reread(doubt), doubt) for doubt in fair)
        if proof := attempt.proof() or next(filter(None, others), None):
            return _proved(*proof, question, ask)
    if not question.is_asserted:
        reason = question.hedge or "a condition, or a claim yet to be shown"
        return _finding("argument", plain, [], reason=reason)
    outcome = lost_sum(plain, question, ask) or (rests_on(lone) if lone else inquiry(attempt))
    if isinstance(outcome, Charge):
        return _charged(outcome)
    if not outcome.reason or attempt.is_unsettled:
        return _finding("unknown", plain, [], reason="it was not settled in time")
    return _finding("argument", plain, [], reason=outcome.reason, condition=outcome.condition)


def _proved(problem: Problem, used: list[Premise], question: Question, ask: Asker) -> Finding:
    claim = problem.claim
    for premise in (p for p in used if p.number >= 0 and len(p.formula.names) == 1):
        names = premise.formula.names
        alike = [p for p in problem.premises if p.number >= 0 and p.formula.names == names]
        is_odd = alike[1:] and not ask.samples(premise.formula, alike)
        if is_odd and ask(premise.formula, alike, 0.1).verdict == "vacuous":
            reason = f"the facts about {', '.join(names)} contradict each other"
            return _finding("unknown", problem, alike, reason=reason)
    stated = (question.facts[p.number] for p in used if p.number >= 0 and p.origin != "user")
    if any(fact.formula == question.claim for fact in stated):
        return _finding("argument", problem, used, reason="it repeats a stated fact")
    turned = Relation(claim.rhs, tree.MIRRORED[claim.op], claim.lhs)
    for premise in used:
        if premise.formula in (claim, turned) and premise.origin != "user":
            if premise.number >= 0 and not problem.form.reductions:
                return _finding("argument", problem, used, reason="it repeats a stated fact")
            if premise.origin in ("convention", "defined"):
                return _finding("argument", problem, [], reason="it states a sign")
    return _finding("proved", problem, used, claim=request(claim, used))


def _lone_thing(claim: Relation, question: Question) -> Formula | None:
    """A term that neither the link nor its facts could bound. Most arguments have one."""
    stems = Counter(things.stem(part) or part for part in _leaves_as_written(claim))
    stated = {things.stem(p) or p for fact in question.facts for p in things.parts(fact.formula)}
    larger, smaller = tree.ordered_sides(claim)
    is_integral = any(integrated(op) for op in things.each(claim, things.Operator))
    if is_integral or all(any(things.each(side, things.Chance)) for side in claim.args):
        return None
    for term in tree.terms_of(smaller) + (tree.terms_of(larger) if claim.op == "==" else ()):
        if (claim.op != "==" and tree.is_negated(term)) or tree.ZERO in tree.factors_of(term):
            continue
        for thing in filter(things.is_thing, tree.factors_of(term)):
            for leaf in things.leaves(thing):
                key = things.stem(leaf) or leaf
                is_free = isinstance(things.bare(leaf), things.Value | things.Raw)
                is_free |= leaf == term and (claim.op == "==" or isinstance(leaf, things.Chance))
                if is_free and stems[key] == 1 and key not in stated and things.things(larger):
                    return leaf
    return None


def _leaves_as_written(formula: Formula) -> Iterator[Formula]:
    """With repeats."""
    if things.leaves(formula) != (formula,):
        yield from (leaf for part in formula.args for leaf in _leaves_as_written(part))
    else:
        yield formula


def _charged(charge: Charge) -> Finding:
    problem, mend = charge.problem, charge.mend
    condition = "" if charge.condition is None else to_text(charge.condition)
    reason = "it is false as written, and one small edit mends it" if mend else charge.reason
    if condition:
        reason = f"it holds if {condition}, which the paper does not state"
    premises = [*problem.needed, *problem.premises]
    names = problem.claim.names.union(*(p.formula.names for p in problem.needed))
    names = names.union(*(p.formula.names for p in premises if p.formula.names & problem.one_sided))
    stated = {premise.formula for premise in premises}
    bounded = {x for x in map(Variable, names) if (x >= 1) in stated or (x >= 2) in stated}
    implied = {x > 0 for x in bounded} | {x >= 0 for x in map(Variable, names) if (x > 0) in stated}
    premises = [p for p in premises if p.formula.names <= names and p.formula not in implied]
    witness = {name: value for name, value in charge.witness.items() if name in names}
    details = {"witness": witness, "mend": str(mend or ""), "condition": condition}
    return _finding("suspect", problem, premises, reason=reason, **details)


def _finding(verdict: str, problem: Problem, used: Sequence[Premise], **more: Any) -> Finding:
    formulas: list[Formula] = [problem.claim, *(premise.formula for premise in used)]
    names = {name: None for formula in formulas for name in tree.variables(formula)}
    meanings = {name: things.shown(problem.meanings[name]) for name in names}
    return {
        "verdict": verdict,
        "reading": to_text(problem.claim),
        "assumed": [[to_text(p.formula), p.origin, p.number] for p in used],
        "reductions": [list(pair) for pair in dict.fromkeys(problem.form.reductions)],
        "names": {n: latex for n, latex in meanings.items() if latex.lstrip("\\") != n},
        **more,
    }
