"""Proofs, and the check that accepts or rejects one."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from boundcalc._kernel import (
    boxes,
    cones,
    laws,
    logic,
    orders,
    positivity,
    rules,
    segments,
    special,
    standard,
    statement,
    taylor,
)
from boundcalc._kernel.atoms import needs
from boundcalc._kernel.context import Goal
from boundcalc._kernel.rules import Lemma, Rule, Step
from boundcalc._kernel.statement import Reduction, Statement, Target
from boundcalc._kernel.terms import ZERO, NoValue, Unworkable
from boundcalc.errors import CertificateError, InputError

RULES: dict[str, type[Rule] | type[Reduction]] = {
    rule.__name__: rule
    for rule in (
        *(statement.Direct, statement.Evaluate),
        *(rules.Evident, rules.Restate, rules.Cases, rules.Sum, rules.Product, rules.Sides),
        *(rules.Equal, rules.Rename, rules.NameFloor, rules.Contrapose, rules.Stirling),
        *(segments.Forget, segments.Monotone, segments.Concave, segments.Induction),
        *(
            boxes.Subdivide,
            taylor.Taylor,
            special.Invert,
            special.Angles,
            special.Parity,
            special.Circle,
        ),
        *(logic.Links, logic.Split, logic.Since, logic.Absurd, logic.Unfold),
        *(logic.Abstract, logic.Generalise),
        *(orders.Constant, orders.Eventually, standard.Standard),
        *(laws.Proper, laws.Peel, laws.Cut, laws.Reverse, laws.Mirror, laws.Logarithms),
        *(laws.Absolute, laws.Alternating),
        *(laws.Termwise, laws.Induct, laws.Staircase, laws.Antiderivative),
        *(laws.Everywhere, laws.Instance, laws.Approach),
        *(positivity.Combination, positivity.Symmetry, positivity.Rescale),
        *(positivity.PowerMean, cones.Cones),
    )
}

_MALFORMED = (ArithmeticError, LookupError, TypeError, ValueError, RecursionError)


class Proof(NamedTuple):
    """A step: its goal, its rule, and proofs of what the rule leaves."""

    goal: Target
    rule: Rule | Reduction
    children: tuple["Proof", ...] = ()
    lemmas: tuple[Lemma, ...] = ()

    def premises(self) -> list[Target]:
        if isinstance(self.goal, Goal) and isinstance(self.rule, Rule):
            return [premise.goal for premise in Step(self.rule, self.lemmas).premises(self.goal)]
        if isinstance(self.goal, Statement) and isinstance(self.rule, Reduction):
            return self.rule.premises(self.goal)
        raise Unworkable("the rule does not apply")


class Unproved(Unworkable):
    def __init__(self, premise: Target) -> None:
        super().__init__("no step proves a premise")
        self.premise = premise


def check(proof: Proof, path: str = "1") -> None:
    """Raise `CertificateError` unless it proves its goal. Step 1.2 is the second under step 1."""
    check_step(proof, path)
    for place, child in enumerate(proof.children, 1):
        check(child, f"{path}.{place}")


def check_step(proof: Proof, path: str = "1") -> None:
    """The goals of the children must imply this step's own."""
    with blaming(f"step {path} ({type(proof.rule).__name__})"):
        proved = [child.goal for child in proof.children]
        for premise in proof.premises():
            is_evident = isinstance(premise, Goal) and premise.is_evident
            if not (is_evident or premise in proved or any(covers(p, premise) for p in proved)):
                raise Unproved(premise)


def covers(proved: Target, premise: Target) -> bool:
    """Whether the premise is the same fact, under hypotheses that evidently are no weaker."""
    if not (isinstance(proved, Goal) and isinstance(premise, Goal)):
        return proved == premise
    known, theirs = premise.context, proved.context
    assumed = (f for fact in theirs.given - known.given for f in (*needs(fact.term), fact))
    return (
        proved.fact.relation == premise.fact.relation
        and proved.fact.term - premise.fact.term is ZERO
        and all(map(known.holds, set(needs(proved.fact.term)) - set(needs(premise.fact.term))))
        and theirs.whole <= known.whole
        and all(map(known.holds, assumed))
    )


@contextmanager
def blaming(part: str) -> Iterator[None]:
    """Turn any failure into a rejection that says where it happened."""
    try:
        yield
    except (*_MALFORMED, InputError) as error:
        is_worded = isinstance(error, Unworkable | NoValue | InputError)
        reason = str(error).rstrip(".") if is_worded else "it is malformed"
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else reason
        raise CertificateError(f"the proof does not replay: in {part}, {reason}.") from error
