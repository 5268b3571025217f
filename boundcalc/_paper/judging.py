"""The verdict on each link of a paper."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, repeat
from typing import Any, TypeAlias

from boundcalc._formula import tree
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Relation, Variable
from boundcalc._paper.checking.asking import Asker, request
from boundcalc._paper.checking.mends import Mend, inner_mend
from boundcalc._paper.checking.problems import Premise, Problem, problem_of
from boundcalc._paper.checking.reductions import Form, Reducer
from boundcalc._paper.checking.samples import has_binder, linear_names
from boundcalc._paper.checking.suspicion import (
    Charge,
    Excuse,
    customs_of,
    examine,
    loose_things,
    rests_on,
)
from boundcalc._paper.reading import things
from boundcalc._paper.reading.steps import Question, Step, steps_of
from boundcalc._paper.results import Assumed, Link, Reduction

__all__ = ["DEFAULT_SECONDS", "Finding", "Step", "judge", "links_of", "steps_of"]

DEFAULT_SECONDS = 1.0

Finding: TypeAlias = dict[str, Any]
"""A verdict as JSON. It names facts by their numbers, so it outlasts a change of lines."""


def judge(step: Step, timeout: float = DEFAULT_SECONDS) -> Finding:
    assert step.question
    try:
        return _Trial(step.question, Asker(timeout)).finding()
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
    return replace(
        step.link,
        **finding
        | {
            "assumed": tuple(
                Assumed(text, origin, *(facts[number].position[:2] if number >= 0 else ()))
                for text, origin, number in finding.get("assumed", ())
            ),
            "reductions": tuple(Reduction(*pair) for pair in finding.get("reductions", ())),
            "claim": claim and (claim[0], tuple(claim[1]), tuple(claim[2])),
        },
    )


class _Trial:
    def __init__(self, question: Question, ask: Asker) -> None:
        self.question, self.ask = question, ask
        self.reducer = Reducer(question, question.claim)
        self.is_unsettled = False

    def finding(self) -> Finding:
        claim = self.question.claim
        plain = problem_of(self.reducer.normal(self.reducer.first, False), self.reducer)
        if reason := _why_not_judged(claim):
            return _finding("argument", plain, [], reason=reason)
        if lone := _lone_thing(self.question):
            return _finding("argument", plain, [], reason=rests_on(lone).reason)
        problems = []
        for problem in _distinct(self.reducer.forms(), self.reducer):
            if found := self._proof(problem):
                return found
            problems.append(problem)
        for doubt in self.question.doubts:
            is_fair = "reach" in doubt or "/" in doubt
            if is_fair and (found := self._proof_as(self.question.reread(doubt), doubt)):
                return found
        if "~" in claim.op:
            return _finding("argument", plain, [], reason="an order of growth that was not proved")
        if not self.question.is_asserted:
            return _finding("argument", plain, [], reason="a condition, or a claim yet to be shown")
        return self._suspicion(plain, problems)

    def _proof(self, problem: Problem) -> Finding | None:
        claim, needed = problem.claim, problem.needed
        is_series = has_binder(claim)
        if _is_hopeless(problem):
            return None
        for premises in self.ask.selections(claim, problem.premises):
            verdict = self.ask.tries(claim, [*needed, *premises], 0.6 if is_series else 0.3)
            self.is_unsettled |= verdict == "unknown" and is_series
            if verdict == "vacuous":
                premises = [premise for premise in premises if premise.origin != "convention"]
                verdict = self.ask.tries(claim, [*needed, *premises], 0.25)
            if verdict == "proved":
                # Conventions go first, so that what the paper states is preferred.
                premises.sort(key=lambda premise: premise.origin == "convention")
                return self._proved(problem, self.ask.needed(claim, premises, needed))
            if verdict == "unknown" and is_series:
                break
        return None

    def _proved(self, problem: Problem, used: list[Premise]) -> Finding:
        claim = problem.claim
        turned = Relation(claim.rhs, tree.MIRRORED[claim.op], claim.lhs)
        for premise in used:
            if premise.formula in (claim, turned) and premise.origin != "user":
                if premise.number >= 0 and not problem.form.reductions:
                    return _finding("argument", problem, used, reason="it repeats a stated fact")
                if premise.origin in ("convention", "defined"):
                    return _finding("argument", problem, [], reason="it states a sign")
        return _finding("proved", problem, used, claim=request(claim, used))

    def _proof_as(self, claim: Relation | None, doubt: str) -> Finding | None:
        if claim is None or _why_not_judged(claim):
            return None
        reducer = Reducer(self.question, claim)
        note = Reduction(f"takes the other fair reading of {doubt}", "equivalence")
        reducer.first = replace(reducer.first, reductions=(note,))
        return next(filter(None, map(self._proof, _distinct(reducer.forms(), reducer))), None)

    def _suspicion(self, plain: Problem, problems: list[Problem]) -> Finding:
        claim = self.question.claim
        if {*things.each(claim.lhs, things.Dots)} != {*things.each(claim.rhs, things.Dots)}:
            return _finding("argument", plain, [], reason="it rests on what dots leave out")
        excuses: list[Excuse] = []
        self.ask.left = max(self.ask.left, self.ask.seconds / 2)
        for problem, mend in chain(
            self._mended_within(), zip(self._refutable(problems), repeat(None))
        ):
            outcome = examine(problem, self.question, self.ask, mend)
            if isinstance(outcome, Charge):
                outcome = self._defence(outcome) or outcome
            if isinstance(outcome, Charge):
                return _charged(outcome)
            excuses.append(outcome)
            if outcome.is_final:
                break
        reason, condition, _ = excuses[-1] if excuses[-1].is_final else excuses[0]
        if not reason or self.is_unsettled:
            return _finding("unknown", plain, [], reason="it was not settled in time")
        return _finding("argument", plain, [], reason=reason, condition=condition)

    def _mended_within(self) -> Iterator[tuple[Problem, Mend | None]]:
        """An equation between sums of the same things, if one edit makes it an identity."""
        for start in (self.reducer.first, self.reducer.continued()):
            if start is None or start.claim.op != "==":
                continue
            left, right = (set(things.leaves(side)) for side in start.claim.args)
            is_deep = any(t not in left | right for t in things.things(start.claim))
            is_alike = left and right and (left <= right or right <= left) and len(left ^ right) < 2
            if is_deep and is_alike and (mend := inner_mend(start, self.reducer, self.ask)):
                yield problem_of(self.reducer.normal(start, True), self.reducer), mend

    def _refutable(self, problems: list[Problem]) -> Iterator[Problem]:
        """The forms at which a witness shows that the link itself is false."""
        exact = [problem for problem in problems if "sufficient" not in problem.form.kinds]
        if special := self.reducer.special_case():
            exact.append(problem_of(special, self.reducer))
        yield from (problem for problem in exact if not has_binder(problem.claim))
        for problem in (problem for problem in problems if not has_binder(problem.claim)):
            form, claim = problem.form, problem.claim
            steps = [r.step for r in form.reductions if r.kind == "sufficient"]
            if (
                steps
                and all(step in _AVERAGES for step in steps)
                and claim.lhs.names & claim.rhs.names
            ):
                premises = [*problem.needed, *self.ask.measurable(claim, problem.premises)]
                premises += next(customs_of(problem))
                ways = [way for way in ("<=", ">=") if way[0] != claim.op[0]]
                if any(self.ask.proves(Relation(claim.lhs, w, claim.rhs), premises) for w in ways):
                    note = ", as all its terms err the same way"
                    reductions = (
                        Reduction(r.step + note, "necessary") if r.kind == "sufficient" else r
                        for r in form.reductions
                    )
                    yield replace(problem, form=replace(form, reductions=tuple(reductions)))

    def _defence(self, charge: Charge) -> Excuse | None:
        """Where two readings are fair and one is true, the link is not suspect."""
        question, claim = self.question, self.question.claim
        self.ask.left = max(self.ask.left, self.ask.seconds / 2)
        for doubt in question.doubts:
            if self._proof_as(question.reread(doubt), doubt):
                return Excuse(f"it holds under another reading of {doubt}", is_final=True)
        start = question.start
        if start and self._proof_as(Relation(start, claim.op, claim.rhs), "the chain"):
            return Excuse("it holds if its left side is the chain's first", is_final=True)
        special = self.reducer.special_case()
        if (
            special
            and "necessary" not in charge.problem.form.kinds
            and not (charge.mend and charge.mend.is_exact)
        ):
            problem = problem_of(special, self.reducer)
            if self.ask.proves(problem.claim, problem.premises):
                return Excuse("it rests on how its sums or norms are related", is_final=True)
        return None


_AVERAGES = ("strips the sum", "strips the expectation", "strips the integral")


def _why_not_judged(claim: Relation) -> str:
    if things.INFINITY in things.things(claim):
        return "it says whether a quantity is finite"
    # An order stands for one quantity only if each side holds it once.
    left, right = ([*things.each(side, things.Order)] for side in claim.args)
    if sorted(map(things.fingerprint, left)) != sorted(map(things.fingerprint, right)) or len(
        left
    ) > len({*left}):
        return "an order of growth"
    return ""


def _lone_thing(question: Question) -> Formula | None:
    """A term that neither the link nor its facts could bound. Most arguments have one."""
    claim = question.claim
    stems = Counter(things.stem(part) or part for part in _leaves_as_written(claim))
    stated = {things.stem(p) or p for fact in question.facts for p in things.parts(fact.formula)}
    larger, smaller = tree.ordered_sides(claim)
    if all(any(things.each(side, things.Chance)) for side in claim.args):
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


def _distinct(forms: Iterator[Form], reducer: Reducer) -> Iterator[Problem]:
    seen = set()
    for form in forms:
        is_plain = not any(things.each(form.claim, things.Operator))
        shape = form.claim, form.facts, form.is_concrete and not is_plain
        if shape not in seen:
            problem = problem_of(form, reducer)
            if (key := (problem.claim, problem.premises)) not in seen:
                seen |= {shape, key}
                yield problem


def _is_hopeless(problem: Problem) -> bool:
    """It holds a quantity of which nothing is known that could remove it."""
    ranged = {name for premise in problem.premises for name in premise.formula.names}
    is_strict = problem.claim.op == "==" or has_binder(problem.claim)
    loose = [n for n in loose_things(problem) if is_strict or n not in ranged]
    return any(name in linear_names(tree.equal(*problem.claim.args)) for name in loose) and not (
        any(part == tree.ZERO for side in problem.claim.args for part in tree.factors_of(side))
    )


def _charged(charge: Charge) -> Finding:
    problem, mend = charge.problem, charge.mend
    condition = "" if charge.condition is None else to_text(charge.condition)
    if not condition:
        reason = "it is false as written, and one small edit mends it"
    else:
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
