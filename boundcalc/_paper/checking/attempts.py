"""Tries to prove one link, in each of its forms."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from boundcalc._formula import tree
from boundcalc._formula.tree import Relation, Variable
from boundcalc._paper.checking.asking import Asker
from boundcalc._paper.checking.forms import Form
from boundcalc._paper.checking.orders import as_order
from boundcalc._paper.checking.polynomials import tidy
from boundcalc._paper.checking.problems import Premise, Problem, problem_of
from boundcalc._paper.checking.reductions import Reducer
from boundcalc._paper.checking.samples import linear_names
from boundcalc._paper.checking.suspicion import (
    customs_of,
    loose_things,
)
from boundcalc._paper.reading import things
from boundcalc._paper.reading.steps import Question


class Proof(NamedTuple):
    problem: Problem
    used: list[Premise]


class Attempt:
    def __init__(self, question: Question, claim: Relation, ask: Asker) -> None:
        self.question, self.claim, self.ask = question, as_order(claim), ask
        self.reducer = Reducer(question, self.claim)
        if self.claim != claim:
            self._note("takes the constant of O to be one for all values")
        self.failed: list[Problem] = []
        self.is_unsettled = False
        """The prover ran out of time on a sum or an integral."""

    def _note(self, step: str) -> None:
        self.reducer.first = self.reducer.first.after(self.claim, step, "equivalence")

    @cached_property
    def plain(self) -> Problem:
        return problem_of(self.reducer.normal(self.reducer.first, False), self.reducer)

    def proof(self) -> Proof | None:
        for problem in _distinct(self.reducer.forms(), self.reducer):
            if found := self._proof(problem):
                return found
            self.failed.append(problem)
        return None

    def proof_as(self, claim: Relation | None, doubt: str) -> Proof | None:
        if claim is None:
            return None
        other = Attempt(self.question, claim, self.ask)
        other._note(f"takes the other fair reading of {doubt}")
        return None if why_not_judged(other.claim) else other.proof()

    def _proof(self, problem: Problem) -> Proof | None:
        claim, needed = problem.claim, problem.needed
        is_series = tree.has_binder(claim)
        if _is_hopeless(problem):
            return None
        if "~" in claim.op:
            return self._order_proof(problem)
        for premises in self.ask.selections(claim, problem.premises):
            verdict = self.ask.tries(claim, [*needed, *premises], 0.6 if is_series else 0.3)
            self.is_unsettled |= verdict == "unknown" and is_series
            if verdict == "vacuous":
                premises = [premise for premise in premises if premise.origin != "convention"]
                verdict = self.ask.tries(claim, [*needed, *premises], 0.25)
            if verdict == "proved":
                # Conventions go first, so that what the paper states is preferred.
                premises.sort(key=lambda premise: premise.origin == "convention")
                return Proof(problem, self.ask.needed(claim, premises, needed))
            if verdict == "unknown" and is_series:
                break
        return None

    def _order_proof(self, problem: Problem) -> Proof | None:
        """An order speaks of large n and small epsilon, so those may be taken for granted."""
        claim, needed = problem.claim, problem.needed
        if any(not isinstance(problem.meanings[n], Variable) for n in loose_things(problem)):
            return None
        close = [p for p in problem.premises if len(p.formula.names - claim.names) < 2]
        sizes = [p for p in next(customs_of(problem)) if tree.ZERO not in p.formula.args]
        premises = [*self.ask.measurable(claim, close), *sizes]
        if not self.ask.proves(claim, [*needed, *premises], 0.2):
            return None
        return Proof(problem, self.ask.needed(claim, premises, needed))


def why_not_judged(claim: Relation) -> str:
    if things.INFINITY in things.things(claim):
        return "it says whether a quantity is finite"
    # An order stands for one quantity only if each side holds it once.
    left, right = ([*things.each(side, things.Order)] for side in claim.args)
    if Counter(left) != Counter(right) or len(left) > len({*left}):
        return "an order of growth"
    return ""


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
    is_strict = problem.claim.op == "==" or tree.has_binder(problem.claim)
    loose = [n for n in loose_things(problem) if is_strict or n not in ranged]
    lone = [name for name in loose if name in linear_names(tree.equal(*problem.claim.args))]
    return bool(lone) and not tidy(problem.claim.lhs - problem.claim.rhs).names.isdisjoint(lone)
