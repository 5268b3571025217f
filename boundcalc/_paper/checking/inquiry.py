"""Holds each form of an unproved link against it, and hears what can be said in its favour."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, repeat

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Relation, Variable
from boundcalc._paper.checking.attempts import Attempt
from boundcalc._paper.checking.calculus import integrated
from boundcalc._paper.checking.mends import Mend, inner_mend
from boundcalc._paper.checking.orders import outgrown
from boundcalc._paper.checking.polynomials import terms_in_order
from boundcalc._paper.checking.problems import Problem, problem_of
from boundcalc._paper.checking.reductions import FROM_A_BOUND, SIMPLEST
from boundcalc._paper.checking.suspicion import (
    Charge,
    Excuse,
    customs_of,
    examine,
    strays_of,
)
from boundcalc._paper.reading import things
from boundcalc._paper.results import Reduction

_UNREAD = "it rests on a fact that was not read"
_AVERAGES = ("strips the sum", "strips the expectation", "strips the integral")


def inquiry(attempt: Attempt) -> Charge | Excuse:
    claim = attempt.claim
    if "~" in claim.op:
        charge = outgrown(attempt.plain, attempt.question, attempt.ask)
        return charge or Excuse("an order of growth that was not proved")
    if {*things.each(claim.lhs, things.Dots)} != {*things.each(claim.rhs, things.Dots)}:
        return Excuse("it rests on what dots leave out")
    if any(operator.kind.startswith("lim") for operator in things.each(claim, things.Operator)):
        return Excuse("it rests on a limit")
    is_mean = any(operator.kind == "mean" for operator in things.each(claim, things.Operator))
    if is_mean and not terms_in_order(attempt.reducer.lasting[True](claim.lhs + claim.rhs)):
        return Excuse("it rests on a symmetry")
    return _Inquiry(attempt).outcome()


class _Inquiry:
    def __init__(self, attempt: Attempt) -> None:
        self.attempt, self.question = attempt, attempt.question
        self.reducer, self.ask = attempt.reducer, attempt.ask

    def outcome(self) -> Charge | Excuse:
        excuses: list[Excuse] = []
        self.ask.renew()
        for problem, mend in chain(self._mended_within(), zip(self._refutable(), repeat(None))):
            outcome = examine(problem, self.question, self.ask, mend)
            if isinstance(outcome, Charge):
                outcome = self._defence(outcome) or outcome
            if isinstance(outcome, Charge) or outcome.is_final:
                return outcome
            excuses.append(outcome)
        return excuses[0]

    def _mended_within(self) -> Iterator[tuple[Problem, Mend | None]]:
        """An equation between sums of the same things, if one edit makes it an identity."""
        for start in (self.reducer.first, self.reducer.continued()):
            if start is None or start.claim.op != "==" or "sufficient" in start.kinds:
                continue
            left, right = (set(things.leaves(side)) for side in start.claim.args)
            is_deep = any(t not in left | right for t in things.things(start.claim))
            if any(map(integrated, things.each(start.claim, things.Operator))):
                normal = self.reducer.lasting[True]
                left, right = (set(things.leaves(normal(side))) for side in start.claim.args)
            if self.reducer.setting.has_events:
                left, right = (
                    set[Formula](map(Variable, things.letters(side))) for side in start.claim.args
                )
                is_deep = True
            is_alike = left and right and (left <= right or right <= left) and len(left ^ right) < 2
            mend = inner_mend(start, self.reducer, self.ask) if is_deep and is_alike else None
            if mend and (mend.edit.kind != "letter" or self.question.is_in_chain):
                yield problem_of(self.reducer.normal(start, True), self.reducer), mend

    def _refutable(self) -> Iterator[Problem]:
        """The forms at which a witness shows that the link itself is false."""
        exact = [p for p in self.attempt.failed if "sufficient" not in p.form.kinds]
        yield from (problem for problem in exact if not tree.has_binder(problem.claim))
        starts = [self.reducer.first]
        if (start := self.reducer.continued()) and "sufficient" in start.kinds:
            attained = Reduction(f"{FROM_A_BOUND}, in the case where that is attained", "necessary")
            starts.append(replace(start, reductions=(attained,)))
            yield problem_of(self.reducer.normal(starts[1], False), self.reducer)
        for special in filter(None, map(self.reducer.special_case, starts)):
            yield problem_of(special, self.reducer)
        for problem in (
            problem for problem in self.attempt.failed if not tree.has_binder(problem.claim)
        ):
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
        yield from (problem for problem in exact if tree.has_binder(problem.claim))

    def _defence(self, charge: Charge) -> Excuse | None:
        """Where two readings are fair and one is true, the link is not suspect."""
        question, claim = self.question, self.question.claim
        self.ask.renew()
        for doubt in question.doubts:
            if self.attempt.proof_as(question.reread(doubt), doubt):
                return Excuse(f"it holds under another reading of {doubt}", is_final=True)
        start = question.start
        if start and self.attempt.proof_as(Relation(start, claim.op, claim.rhs), "the chain"):
            return Excuse("it holds if its left side is the chain's first", is_final=True)
        if any(r.step == SIMPLEST for r in charge.problem.form.reductions):
            return None if self._is_general(charge) else Excuse(_UNREAD)
        special = self.reducer.special_case(self.reducer.first)
        if (
            special
            and "necessary" not in charge.problem.form.kinds
            and not (charge.mend and charge.mend.is_exact)
        ):
            problem = problem_of(special, self.reducer)
            if self.ask.proves(problem.claim, problem.premises):
                return Excuse("it rests on how its sums or norms are related", is_final=True)
        return None

    def _is_general(self, charge: Charge) -> bool:
        """In the simplest case an edit may work by chance. It must be plain, or general."""
        mend = charge.mend
        if mend is None:
            return self.question.is_in_chain
        kind, old = mend.edit.kind, mend.edit.old
        is_figure = kind in ("number", "power") and not isinstance(old, Variable)
        is_plain = mend.is_exact and is_figure
        if self.question.is_in_chain:
            is_plain |= (mend.is_exact and kind == "sign") or (mend.is_tight and kind == "number")
        is_stray = kind == "letter" and old.names <= strays_of(charge.problem, self.question)
        return (
            is_plain
            or is_stray
            or any(
                isinstance(examine(problem, self.question, self.ask), Charge)
                for problem in self.attempt.failed
                if "sufficient" in problem.form.kinds
            )
        )
