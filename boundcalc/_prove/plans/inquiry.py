"""Settles a statement that has binders, orders or a limit."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from boundcalc._formula import tree
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Relation
from boundcalc._kernel import certificate
from boundcalc._kernel.logic import has_order
from boundcalc._kernel.orders import Constant, Eventually, counterpart
from boundcalc._kernel.proofs import Proof, check
from boundcalc._kernel.statement import Evaluate, Statement
from boundcalc._kernel.terms import Unworkable
from boundcalc._prove.budget import Budget, limited
from boundcalc._prove.inquiry import Inquiry, Result
from boundcalc._prove.plans.orders import is_threshold
from boundcalc._prove.plans.paths import Path, Paths
from boundcalc._prove.plans.probing import Prober
from boundcalc._prove.plans.proposals import sums_by_name
from boundcalc._prove.plans.tasks import Planner
from boundcalc._prove.refute import Candidate
from boundcalc._prove.sampling import Values
from boundcalc._words import clipped, listed
from boundcalc.errors import CertificateError, VacuousError

_FIRST_TURN = 0.1
_SHARE_FOR_REFUTING = 0.3
_SECONDS_TO_CONFIRM = 2.0
_SECONDS_FOR_A_PATH = 0.4
_SECONDS_FOR_A_THRESHOLD = 0.6
_SECONDS_BEFORE_LONG_SHOTS = 1.5
_QUICK_PROBES = 8


class PlannedInquiry(Inquiry):
    def __init__(self, statement: Statement) -> None:
        super().__init__(statement)
        self._planner = Planner(self._search)
        self._is_about_paths = bool(statement.limit or has_order(statement.claim))
        self._prober = Prober(statement)
        self._probes = self._prober.rounds()
        self._paths = Paths(statement)
        self._failures = self._paths.failures()

    @property
    def _is_open(self) -> bool:
        return self._planner.task(self.statement).is_open

    def _settle(self, budget: Budget) -> Result | None:
        self.check_domain(budget)
        self.check_values()
        turn = _FIRST_TURN
        while budget and (turn < 4 or self._is_open):
            if proof := self._planner.prove(self.statement, budget.at_most(turn)):
                return self._accepted(self._with_threshold(proof, budget))
            if turn == _FIRST_TURN and (found := self._by_evaluation(budget)):
                return found
            share = _SHARE_FOR_REFUTING if self._is_open else 1
            if found := self._refutation(budget.at_most(turn * share), budget):
                return found
            turn *= 1.5
        return None

    def _by_evaluation(self, budget: Budget) -> Result | None:
        """A claim about numbers may need longer than the search gives any one premise."""
        claim = self.statement.claim
        if not (claim.names or has_order(claim) or claim.op == "=="):
            with suppress(TimeoutError, Unworkable), limited(budget.left * 0.7):
                Evaluate().premises(self.statement)
                return self._accepted(Proof(self.statement, Evaluate()))
        return None

    def check_domain(self, budget: Budget) -> list[str]:
        near = self.statement.limit
        if near and (barriers := self._paths.barriers(near)):
            barrier = barriers[0]
            fixed = [name for name in tree.variables(barrier) if name != near.name]
            failure = (
                f"the hypotheses do not let {near}: {clipped(to_text(barrier))} fails in the end"
            )
            if fixed:
                advice = f"Write a formula in {near.name} for what moves with it."
                raise VacuousError(f"{failure}, with {listed(fixed)} fixed. {advice}")
            raise VacuousError(f"{failure}. Correct or drop it.")
        return super().check_domain(budget)

    def check_values(self) -> None:
        """Before its limit is near, a claim need have no value."""
        statement = self.statement
        if statement.limit is None and has_order(statement.claim):
            sides = (side for link in tree.relations(statement.claim) for side in link.args)
            Inquiry(statement.always(tree.all_of(side <= side for side in sides))).check_values()
        elif statement.limit is None:
            super().check_values()

    def _refutation(self, turn: Budget, budget: Budget) -> Result | None:
        is_stuck = budget.used > _SECONDS_BEFORE_LONG_SHOTS or not self._is_open
        shots = self._paths.long_shots
        if is_stuck and shots and (found := self._along(*shots.pop(0), budget)):
            return found
        while turn:
            failure = next(self._failures) if self._is_about_paths else None
            if failure and (found := self._along(*failure, budget)):
                return found
            if self.statement.limit is None and self._has_plain_link():
                if found := self.quick_refutation(pauses=1, probes=1):
                    return found
                if not self._names:
                    break
        return None

    def _has_plain_link(self) -> bool:
        return any(link.op in tree.OPPOSITE for link in tree.relations(self.statement.claim))

    def quick_refutation(self, pauses: int = 4, probes: int = 40) -> Result | None:
        is_cheap = not (self._trouble or sums_by_name(self.statement.claim))
        if is_cheap and (found := super().quick_refutation(pauses)):
            return found
        doubts, self._planner.doubts = self._planner.doubts[-_QUICK_PROBES:], []
        found = next(filter(None, map(self.refutation_near, doubts)), None)
        candidates = filter(None, islice(self._probes, probes)) if self._names else iter([{}])
        return found or self._first_confirmed(candidates)

    def refutation_near(self, values: Values) -> Result | None:
        return self._first_confirmed(self._prober.climb_from(values))

    def _first_confirmed(self, candidates: Iterator[Candidate]) -> Result | None:
        for candidate in candidates:
            with suppress(TimeoutError), limited(_SECONDS_TO_CONFIRM):
                if found := self.confirm(candidate):
                    return found
        return None

    def _along(self, path: Path, link: Relation, budget: Budget) -> Result | None:
        """The kernel must accept that, in the end, the hypotheses hold and the link fails."""
        t = self.statement.fresh("t")
        opposite = counterpart(self.statement, link, path, t.name)
        proof = self._planner.prove(opposite, budget.at_most(_SECONDS_FOR_A_PATH))
        if proof is None:
            return None
        check(proof)
        along, witness = (
            f"{t.name} -> oo through the whole numbers",
            {n: path[n] for n in self.statement.variables},
        )
        texts = {name: to_text(value) for name, value in witness.items()}
        return {"verdict": "refuted", "witness": texts, "fails": to_text(link), "along": along}

    def _with_threshold(self, proof: Proof, budget: Budget) -> Proof:
        """A proof from a stated point on says more than one by the leading term."""
        if self.statement.limit is None or _threshold(proof) is not None:
            return proof
        explicit = Planner(self._search, explicit=True)
        return (
            explicit.prove(self.statement, budget.share(0.5).at_most(_SECONDS_FOR_A_THRESHOLD))
            or proof
        )

    def _accepted(self, proof: Proof) -> Result | None:
        try:
            check(proof)
        except CertificateError as error:
            self._notes.append(f"The checker rejected what the search found: {error}")
            return None
        return {"verdict": "proved", "certificate": certificate.write(proof), **shown_by(proof)}

    def _unknown(self) -> Result:
        samples = self._prober.samples
        return {"verdict": "unknown", "left_open": ["the whole domain"], "samples": samples}


def _steps(proof: Proof) -> Iterator[Proof]:
    if isinstance(proof.goal, Statement):
        yield proof
        for child in proof.children:
            yield from _steps(child)


def _threshold(proof: Proof) -> list[tree.Formula] | None:
    """The bounds on the variable past which the claim is proved, if the proof states them."""
    found = []
    for step in _steps(proof):
        if isinstance(step.rule, Eventually):
            assert isinstance(step.goal, Statement)
            if not (step.goal.limit and is_threshold(step.goal.claim, step.goal.limit)):
                return None
            found.append(step.goal.claim)
    return list(dict.fromkeys(found))


def shown_by(proof: Proof) -> Result:
    """The constant of an order and the threshold of a limit, as far as the proof states them."""
    assert isinstance(proof.goal, Statement)
    shown: Result = {}
    rules = (step.rule for step in _steps(proof))
    constants = list(dict.fromkeys(rule.value for rule in rules if isinstance(rule, Constant)))
    if len(tree.relations(proof.goal.claim)) == 1 and constants:
        shown["constant"] = to_text(tree.call("max", *constants))
    elif constants:
        shown["constant"] = ", ".join(map(to_text, constants))
    if proof.goal.limit and (bounds := _threshold(proof)) is not None:
        shown["threshold"] = ", ".join(map(to_text, bounds)) or "none is needed"
    return shown
