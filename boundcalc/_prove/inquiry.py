"""Settles one statement, by giving turns to the search for a counterexample and for a proof."""

import time
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import Any

from flint import arb

from boundcalc._formula import tree
from boundcalc._formula.domain import domain
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import SIGNS_THAT_SATISFY, Formula, Power, Relation, substitute
from boundcalc._kernel import certificate
from boundcalc._kernel.atoms import Fact
from boundcalc._kernel.certificate import described
from boundcalc._kernel.context import FALSE, Goal, goal
from boundcalc._kernel.proofs import Proof, check
from boundcalc._kernel.reading import Obligation, Reader
from boundcalc._kernel.statement import Direct, Evaluate, Statement
from boundcalc._kernel.terms import ONE, ZERO, Term
from boundcalc._numeric import evaluate, holds, sign_of
from boundcalc._numeric.interval import Interval
from boundcalc._numeric.precision import Imprecise
from boundcalc._numeric.ranges import Unsure, enclose
from boundcalc._prove.budget import Budget, OutOfTime
from boundcalc._prove.express import exact_formula
from boundcalc._prove.refute import Candidate, Refuter
from boundcalc._prove.search import Node, Search
from boundcalc._prove.unsettled import account
from boundcalc._prove.verdict import written_out
from boundcalc._words import clipped, listed
from boundcalc.errors import (
    CertificateError,
    LimitError,
    UndecidedError,
    UndefinedError,
    VacuousError,
)

Result = dict[str, Any]
Witness = dict[str, Formula]

_FEW_NAMES = 4
_FIRST_TURN = 0.15
_SHARE_FOR_REFUTING = 0.2
_PAUSES_IN_A_ROUND = 4
_FIGURES = (20, 45, 100, 400)


class Inquiry:
    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self._started = time.monotonic()
        self._names = frozenset(statement.variables)
        self._obligations, self._trouble = statement.obligations()
        self._search = Search()
        self._domain = Refuter(statement.hypotheses, Fact(ONE), self._names)
        self._refuters = [
            Refuter(o.known, o.fact, self._names, self._size(o.source)) for o in self._obligations
        ]
        self._rounds = [refuter.rounds() for refuter in self._refuters]
        self._notes: list[str] = []
        self._direct_samples = 0
        self._tried: dict[object, Result | None] = {}

    def _size(self, source: Formula) -> Term | None:
        """The larger side of a link of the claim, by which to judge its margin."""
        if not isinstance(source, Relation):
            return None
        return Reader(self.statement.hypotheses).term(tree.ordered_sides(source)[0])

    def settle(self, budget: Budget) -> Result:
        try:
            result = self._settle(budget)
        except OutOfTime:
            result = None
        seconds = round(time.monotonic() - self._started, 4)
        result = result or self._unknown()
        return {**described(self.statement), **result, "notes": self._notes, "seconds": seconds}

    def _settle(self, budget: Budget) -> Result | None:
        self.check_domain(budget)
        self.check_values()
        if len(self._names) > _FEW_NAMES:  # where sampling is dear, a first step may end it
            for place in self._pending():
                with suppress(ArithmeticError):
                    self._search.step(self._obligations[place].goal)
        if found := self.quick_refutation(pauses=1):
            return found
        is_tie = any(each.fact.term is ZERO for each in self._obligations)
        if not (self.statement.claim.names or is_tie) and (found := self._proved(Evaluate())):
            return found
        turn = _FIRST_TURN
        while budget and (pending := self._pending()):
            before = budget.used
            for place in pending:
                until = budget.at_most(turn / len(pending))
                with suppress(ArithmeticError):
                    self._search.prove(self._obligations[place].goal, until)
            pending = self._pending()
            is_stuck = budget.used - before < turn / 100
            until = budget.at_most(turn * _SHARE_FOR_REFUTING)
            while pending and until:
                if found := next(filter(None, map(self._refute, pending)), None):
                    return found
            if is_stuck and (turn > 4 or not self._names):
                break
            turn *= 1.5
        return None if self._trouble or self._pending() else self._proved(Direct())

    def check_values(self) -> None:
        """Raise if the claim is found to have no value somewhere, which is bad input."""
        for place, obligation in enumerate(self._obligations):
            if not obligation.is_claim:
                if isinstance(obligation.source, Power) and obligation.source.exponent.names:
                    # The refuter prefers whole exponents, at which a negative base has a value.
                    for candidate in islice(self._domain.domain_points(), 20):
                        self.confirm(candidate)
                self._refute(place)
                if obligation.fact.relation == "!=" and isinstance(obligation.source, Power):
                    self._check_for_poles(obligation.source, self._refuters[place])

    def _check_for_poles(self, power: Power, refuter: Refuter) -> None:
        """A divisor that changes sign has a zero, even if no formula can say where."""
        for name, *ends in refuter.crossings():
            low, high = map(exact_formula, ends)
            if self._divides_between(power, *ends):
                divisor = clipped(to_text(power.base))
                between = f"{name} between {to_text(low.pop(name))} and {to_text(high[name])}"
                others = f", with {clipped(written_out(_as_text(low)))}" if low else ""
                raise UndefinedError(
                    f"division by {divisor} is undefined for some {between}{others}. "
                    f"Add the condition {divisor} != 0."
                )

    def _divides_between(self, power: Power, low: Candidate, high: Candidate) -> bool:
        """Whether the hypotheses as typed hold, and the exponent is negative, all the way."""
        if not self._is_in_domain(witness := exact_formula(low)):
            return False
        ends = {name: (low[name].coefficient, high[name].coefficient) for name in low}
        box = {name: Interval.between(*pair) for name, pair in ends.items()}
        moving = {name for name, (start, end) in ends.items() if start != end}
        links = [link for each in self.statement.where for link in tree.relations(each)]
        try:
            for link in (*links, power.exponent < 0):
                if moving.isdisjoint(tree.variables(link)):
                    sign = _sign_at(link, witness)
                else:
                    gap = enclose(link.lhs - link.rhs, box)
                    if not (gap.is_positive or gap.is_negative):
                        return False
                    sign = 1 if gap.is_positive else -1
                if sign not in SIGNS_THAT_SATISFY[link.op]:
                    return False
        except (Unsure, Imprecise, UndefinedError, UndecidedError, LimitError):
            return False
        return True

    def quick_refutation(self, pauses: int = _PAUSES_IN_A_ROUND) -> Result | None:
        if self._trouble:  # without terms to steer by, the claim is evaluated as typed
            for candidate in islice(self._domain.domain_points(), 200):
                self._direct_samples += 1
                if found := self.confirm(candidate):
                    return found
        claims = [n for n in self._pending() if self._obligations[n].is_claim]
        return next(filter(None, map(self._refute, claims * pauses)), None)

    def refutation_near(self, values: dict[str, Any]) -> Result | None:
        candidates = (c for refuter in self._refuters for c in refuter.climb_from(values))
        return next(filter(None, map(self.confirm, candidates)), None)

    def _node(self, obligation: Obligation) -> Node:
        try:
            return self._search.node(obligation.goal)
        except ArithmeticError:
            return self._search.node(Goal(obligation.known, obligation.fact))

    def _pending(self) -> list[int]:
        return [n for n, each in enumerate(self._obligations) if not self._node(each).proof]

    def _refute(self, place: int) -> Result | None:
        """Run one refuter up to its next pause."""
        with suppress(ArithmeticError):
            for candidate in self._rounds[place]:
                if candidate is None:
                    break
                if found := self.confirm(candidate):
                    return found
        return None

    def check_domain(self, budget: Budget) -> list[str]:
        """Raise if the hypotheses are shown to contradict each other. Returns the notes."""
        statement = self.statement
        points = map(exact_formula, self._domain.domain_points())
        if not statement.where or any(map(self._is_in_domain, islice(points, 30))):
            return self._notes
        if proof := self._search.prove(goal(statement.hypotheses, FALSE), budget.share(1 / 3)):
            check(proof)
            whole = f", with {listed(statement.integers)} whole" if statement.integers else ""
            conditions = clipped(listed(map(to_text, statement.where)), 200)
            raise VacuousError(
                f"the hypotheses contradict each other: no values satisfy {conditions}{whole}. "
                "Correct or drop one."
            )
        self._notes.append("No point that satisfies the hypotheses was found; they may have none.")
        return self._notes

    def _is_in_domain(self, witness: Witness) -> bool:
        try:
            links = (link for each in self.statement.where for link in tree.relations(each))
            for value in witness.values():
                sign_of(value)  # a witness that has no value would make any claim look undefined
            whole = (_is_whole(witness[name]) for name in self.statement.integers)
            return all(whole) and all(
                _sign_at(link, witness) in SIGNS_THAT_SATISFY[link.op] for link in links
            )
        except (UndefinedError, UndecidedError, LimitError):
            return False

    def confirm(self, candidate: Candidate) -> Result | None:
        """Evaluate the statement as typed, by certified code that is no part of the search."""
        if (key := frozenset(candidate.items())) not in self._tried:
            self._tried[key] = None
            self._tried[key] = self.failure_at(exact_formula(candidate))
        return self._tried[key]

    def failure_at(self, values: Witness) -> Result | None:
        witness = {name: values[name] for name in self.statement.variables}
        if not self._is_in_domain(witness):
            return None
        try:
            links = [r for r in tree.relations(self.statement.claim) if r.op in tree.OPPOSITE]
            for link, sign in [(link, _sign_at(link, witness)) for link in links]:
                if sign not in SIGNS_THAT_SATISFY[link.op]:
                    return _refuted(link, witness, is_tie=sign == 0)
            return None
        except UndefinedError as error:
            raise self._undefined(witness, error) from None
        except (UndecidedError, LimitError):
            return None

    def _undefined(self, witness: Witness, error: UndefinedError) -> UndefinedError:
        at = " at " + clipped(written_out(_as_text(witness))) if witness else ""
        for part, condition in domain(self.statement.claim):
            with suppress(UndefinedError, UndecidedError, LimitError):
                if not holds(condition, witness):
                    if not tree.variables(condition):
                        break
                    enough = (
                        _makes_defined(part) if isinstance(condition, tree.AnyOf) else condition
                    )
                    divisor = tree.divisor_of(part)
                    what = ("division by " if divisor else "") + clipped(to_text(divisor or part))
                    return UndefinedError(
                        f"{what} is undefined{at}. Add the condition {clipped(to_text(enough))}."
                    )
        return UndefinedError(f"{str(error).rstrip('.')},{at}.") if at else error

    def _proved(self, rule: Direct | Evaluate) -> Result | None:
        nodes = dict.fromkeys(map(self._node, self._obligations))
        proofs = tuple(
            node.proof for node in nodes if node.proof and not node.start.goal.is_evident
        )
        proof = Proof(self.statement, rule, proofs)
        try:
            check(proof)
        except CertificateError as error:
            if isinstance(rule, Direct):
                self._notes.append(f"The checker rejected what the search found: {error}")
            return None
        return {"verdict": "proved", "certificate": certificate.write(proof)}

    def _unknown(self) -> Result:
        nodes = [self._node(obligation) for obligation in self._obligations]
        established, left_open = account(self._obligations, nodes)
        if self._trouble:
            left_open.append("the whole domain")
            self._notes.append(f"No proof was tried: {self._trouble}.")
        result: Result = {"verdict": "unknown", "established": established, "left_open": left_open}
        claims = [r for r, o in zip(self._refuters, self._obligations, strict=True) if o.is_claim]
        result["samples"] = self._direct_samples + sum(refuter.samples for refuter in claims)
        calls = [refuter.closest for refuter in claims if refuter.closest]
        if calls:
            margin, values = min(calls, key=lambda call: call[0].mid())
            result["smallest_margin"] = "0" if margin.contains(0) else _roughly(margin)
            result["smallest_margin_at"] = {
                name: str(value) if value.height_bits() < 24 else _roughly(arb(value))
                for name, value in values.items()
            }
        return result


def _makes_defined(power: Formula) -> Formula:
    """A condition under which a power has a value, and that its base does not rule out."""
    base, exponent = power.args
    if base.names:
        return base > 0
    return exponent >= 0 if sign_of(base) == 0 else tree.whole(exponent)


def _is_whole(value: Formula) -> bool:
    return value.op == "floor" or isinstance(evaluate(value), int)


def _roughly(ball: Any) -> str:
    return str(ball.mid().str(6, radius=False))


def _as_text(witness: Witness) -> dict[str, str]:
    return {name: to_text(value) for name, value in witness.items()}


def _sign_at(link: Relation, witness: Witness) -> int:
    """The sign of left - right. A tie that the evaluator leaves open may cancel as terms."""
    try:
        return sign_of(tree.sub(link.lhs, link.rhs), witness)
    except UndecidedError:
        obligations, trouble = Statement(substitute(link, witness), (), ()).obligations()
        ties = [o.is_claim and o.goal.fact.term is ZERO for o in obligations]
        if trouble or not ties or not all(ties):
            raise
        return 0


def _refuted(link: Relation, witness: Witness, is_tie: bool) -> Result:
    """The witness, with both sides to as many figures as it takes to tell them apart."""
    for figures in _FIGURES:
        left, right = (_value(side, witness, figures) for side in (link.lhs, link.rhs))
        if is_tie or _unpadded(left) != _unpadded(right):
            break
    return {
        "verdict": "refuted",
        "witness": _as_text(witness),
        "fails": to_text(link),
        "left": left,
        "right": right,
    }


def _unpadded(figure: str) -> tuple[str, int]:
    """A decimal's digits and the place of the first, alike for 100, 100.00 and 1.0e2."""
    mantissa, _, exponent = figure.partition("e")
    sign, digits, shift = Decimal(mantissa).as_tuple()
    place = len(digits) + int(shift) + int(exponent or 0)
    return "-" * sign + "".join(map(str, digits)).rstrip("0"), place


def _value(side: Formula, witness: Witness, figures: int) -> str:
    value = evaluate(side, witness, figures=figures)
    return to_text(tree.Number(value)) if isinstance(value, int) else str(value)
