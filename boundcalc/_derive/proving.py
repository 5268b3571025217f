"""Hands side conditions to the prover, with the hypotheses that bear on them."""

import math
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from boundcalc._derive.algebra import is_constant, is_equation, links, on_sides, restates
from boundcalc._derive.sentences import say, series
from boundcalc._formula import tree
from boundcalc._formula.reading import read, to_sympy
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Applied, Binder, Call, Formula, Relation
from boundcalc._model import Variable
from boundcalc._model.letters import LETTERS
from boundcalc._prove.algebra import Algebra, same
from boundcalc._prove.budget import limited
from boundcalc._prove.decide import decide
from boundcalc._prove.settling import settle
from boundcalc._prove.tidy import accepts, needs, size, tidy
from boundcalc._prove.verdict import Verdict
from boundcalc.errors import InputError, UndefinedError

Status = Literal["proved", "refuted", "unproved"]

SECONDS = 8.0
_FIRST_SECONDS = 1.0
_GLANCE_SECONDS = 2.0
_LONGEST_SHORT_CLAIM = 150
_PATIENCE = 4
"""How many times its processor time a claim may wait on a busy machine."""
_MOST_REMEMBERED = 10_000


@dataclass(frozen=True)
class Check:
    """A side condition, what it is needed for, and what became of it.

    `by` is "the prover" or "exact arithmetic". A `witness` meets the hypotheses and breaks the
    claim. It takes each value of a symbolic function, such as C(eps/16), as a number of its own.
    """

    relation: Formula
    purpose: str
    status: Status
    by: str = "the prover"
    at: tuple[tuple[Formula, str], ...] = ()
    reason: str = ""

    def __bool__(self) -> bool:
        return self.status == "proved"

    @property
    def claim(self) -> Any:
        """The condition, for SymPy."""
        return to_sympy(self.relation)

    @property
    def witness(self) -> dict[str, str] | None:
        return {to_text(name): value for name, value in self.at} or None

    @property
    def outcome(self) -> str:
        if self.at:
            values = (say("{} = {}", name, read(value)) for name, value in self.at)
            return say("false at {}", series(values, ", "))
        return self.reason or ("false" if self.status == "refuted" else "")

    @property
    def sentence(self) -> str:
        text = say("{}: {}  ({})", self.status, self.relation, self.purpose)
        return say("{}; {}", text, self.outcome) if self.outcome else text

    def __str__(self) -> str:
        return self.sentence

    def to_json(self) -> dict[str, Any]:
        return {
            "claim": to_text(self.relation),
            "purpose": self.purpose,
            "status": self.status,
            "by": self.by,
            "witness": self.witness,
            "reason": self.reason or None,
        }


class Question(NamedTuple):
    claim: Formula
    where: tuple[Formula, ...]
    integers: tuple[str, ...] = ()
    limit: str | None = None


_Attempt = tuple[Relation, tuple[Relation, ...]]


@dataclass(frozen=True)
class Setting:
    """Variables with their ranges, and the facts that may be used. `seconds` is for one claim."""

    variables: Mapping[str, Variable]
    facts: Sequence[Relation] = ()
    seconds: float = SECONDS
    deadline: float = math.inf

    def variable(self, name: str) -> Variable:
        return self.variables.get(name) or LETTERS.variable(name)

    def given(self, *facts: Relation) -> "Setting":
        return replace(self, facts=(*self.facts, *facts))

    @property
    def assumptions(self) -> list[str]:
        """The ranges of the variables, and the facts."""
        ranges = [
            say("{}{} in {}", "whole " if v.whole else "", tree.Variable(name), v.range)
            for name, v in self.variables.items()
            if v.whole or any(v.bounds)
        ]
        return [*ranges, *(say("{}", fact) for fact in self.facts)]

    def shrinks(self, name: str) -> bool:
        """Whether bounds are studied as the variable tends to 0, and not as it grows."""
        return name in LETTERS.small or self.variable(name).bounds.high is not None

    def moves(self, formula: Formula, name: str) -> bool:
        """Whether the formula depends on a letter, if only through what a notation hides."""
        for part in tree.walk(formula):
            if own := tree.name_of(part):
                variable = self.variable(own)
                if name in (*variable.parameters[len(part.args) :], *variable.varies_with):
                    return True
        return name in tree.variables(formula)

    def hypotheses(self, *formulas: Formula) -> tuple[tuple[Formula, ...], tuple[str, ...]]:
        """For exact algebra on the formulas: the ranges and facts on their letters; whole names."""
        names = {name for formula in formulas for name in tree.variables(formula)}
        facts = [f for f in self.facts if _names_in(f) <= names and not is_equation(f)]
        return self._with_ranges(formulas, facts)

    def _with_ranges(
        self, formulas: Iterable[Formula], facts: Sequence[Relation]
    ) -> tuple[tuple[Formula, ...], tuple[str, ...]]:
        parts = {
            part: self.variable(name)
            for formula in (*formulas, *facts)
            for part in tree.walk(formula)
            if (name := tree.name_of(part)) and part.names <= formula.names
        }
        ranges = [c for part, variable in parts.items() for c in variable.bounds.on(part)]
        whole = [v.name for part, v in parts.items() if v.whole and not part.args]
        return tuple(dict.fromkeys([*facts, *ranges])), tuple(whole)

    def algebra(self, *formulas: Formula) -> Algebra:
        return Algebra(*self.hypotheses(*formulas))

    def tidy(self, formula: Formula, *, widen: bool = False) -> Formula:
        return tidy(formula, *self.hypotheses(formula), widen=widen)

    def accepts(self, old: Formula, new: Formula) -> bool:
        """Whether the kernel finds the two equal, and with a value in the same places."""
        return accepts(old, new, *self.hypotheses(old, new))

    def is_evident(self, claim: Formula) -> bool:
        algebra = self.algebra(claim)
        return algebra.evident(claim) and not algebra.evident(tree.ZERO > 0)

    def prove(self, claim: Formula, purpose: str) -> Check:
        """The claim has a value and is true wherever the facts and the ranges hold."""
        facts = [link for fact in self.facts for link in links(fact)]
        checks = []
        for link in (link for relation in tree.relations(claim) for link in links(relation)):
            checks.append(self._prove_link(link, facts))
            if checks[-1].status == "refuted":
                break
        worst = max(checks, key=lambda c: (c.status == "refuted", not c, c.by == "the prover"))
        return replace(worst, relation=claim if worst else worst.relation, purpose=purpose)

    def glance(self, claim: Formula, purpose: str = "") -> Check:
        """For a claim that may well be false, where no answer costs only a nicety."""
        return replace(self, seconds=min(self.seconds, _GLANCE_SECONDS)).prove(claim, purpose)

    def order(self, smaller: Formula, larger: Formula, purpose: str) -> Check:
        """That one is at most a constant times the other."""
        claim = Relation(smaller, "<~", larger)
        facts = [fact for fact in self.facts if _names_in(fact) <= _names_in(claim)]
        return replace(self._ask(claim, facts, _GLANCE_SECONDS), relation=claim, purpose=purpose)

    def in_the_end(self, claim: Relation, name: str) -> bool:
        """Whether it is proved for all large values of a letter, with the others fixed."""
        if self.is_evident(claim):
            return True
        question, _ = self._question(*_connected(claim, [*self.facts]))
        seconds = min(_GLANCE_SECONDS, self.deadline - time.monotonic())
        return bool(answer(question._replace(limit=f"{name} -> oo"), seconds))

    def essential(self, conditions: Sequence[Relation]) -> tuple[Relation, ...]:
        """Without those that follow from the others, the longest first."""
        kept = list(dict.fromkeys(conditions))
        rest = replace(self, facts=[fact for fact in self.facts if fact not in kept])
        for each in sorted(kept, key=size, reverse=True):
            if rest.given(*(other for other in kept if other != each)).glance(each):
                kept.remove(each)
        return tuple(kept)

    def _prove_link(self, claim: Relation, facts: list[Relation]) -> Check:
        # Fewer hypotheses make a proof easier, but only all of them can make a counterexample.
        plain = [f for f in facts if not any(isinstance(part, Call) for part in tree.walk(f))]
        forms = [(claim, facts), self._unfolded(claim, plain), self._unfolded(claim, facts)]
        if any(self._is_algebra(*form) for form in forms):
            return Check(claim, "", "proved", "exact arithmetic")
        if time.monotonic() < self.deadline and self.is_evident(claim):
            return Check(claim, "", "proved")
        whole = _connected(*forms[-1])
        easier = [
            attempt
            for goal, known in (forms[0], forms[-1])
            for attempt in self._shortcuts(goal, [fact for fact in known if fact.op != "=="])
        ]
        attempts = [a for a in dict.fromkeys([*easier, _connected(*forms[1])]) if a != whole]
        first = min(_FIRST_SECONDS, self.seconds)
        for seconds in [first, self.seconds] if attempts else [self.seconds]:
            share = max(first, seconds / max(1, len(attempts)))
            if any(self._ask(*attempt, share) for attempt in attempts):
                return Check(claim, "", "proved")
            check = self._ask(*whole, seconds)
            if check.status != "unproved":
                break
        return replace(check, relation=claim)

    def _is_algebra(self, claim: Relation, facts: Sequence[Relation]) -> bool:
        """Whether it is an identity or restates a fact, and needs no more than the facts do."""
        is_identity = claim.op in ("==", "<=", ">=") and same(claim.lhs, claim.rhs)
        if not (is_identity or any(restates(fact, claim) for fact in facts)):
            return False
        met = {need for fact in facts for need in needs(fact)}
        known = replace(self, facts=facts)
        return all(need in met or known.has(need) for need in needs(claim))

    def has(self, need: Formula) -> Check:
        """A condition for a value. For a power that has several, a positive base is tried."""
        return self.glance(need.args[0] if need.op == "or" else need, "it has a value")

    def _unfolded(self, claim: Relation, facts: list[Relation]) -> tuple[Relation, list[Relation]]:
        """With each variable that an equation defines replaced by its value."""
        for fact in facts:
            letter = fact.lhs
            if fact.op == "==" and isinstance(letter, tree.Variable):
                if letter.name in fact.rhs.names:
                    continue
                value = {letter.name: fact.rhs}
                claim, *others = (
                    Relation(tree.substitute(f.lhs, value), f.op, tree.substitute(f.rhs, value))
                    for f in (claim, *(other for other in facts if other is not fact))
                )
                in_range = self.membership(fact.rhs, self.variable(letter.name))
                return self._unfolded(claim, [*others, *in_range])
        return claim, facts

    def _shortcuts(self, claim: Relation, facts: Sequence[Relation]) -> Iterator[_Attempt]:
        """Claims, with some of the facts, from any one of which the claim follows."""

        def within(goal: Relation) -> _Attempt:
            return goal, tuple(fact for fact in facts if _names_in(fact) <= _names_in(goal))

        larger, smaller = tree.ordered_sides(claim)
        for fact in (f for f in facts if not (is_equation(f) or is_equation(claim))):
            above, below = tree.ordered_sides(fact)
            sign = ">" if "=" not in claim.op and "=" in fact.op else ">="
            scale = list(tree.factors_of(larger))
            if is_constant(above) or is_constant(below) or _names_in(above) & _names_in(below):
                continue
            if above in scale:
                scale.remove(above)
                if Setting(self.variables).is_evident(tree.mul(*scale) > 0):
                    yield within(Relation(tree.mul(*scale, below), sign, smaller))
            if below == smaller:
                yield within(Relation(larger, sign, above))
        yield claim, ()
        yield within(claim)

    def with_signs(self) -> "Setting":
        """With what a fact such as 0 < m <= a*b says about the signs of a and b."""
        signs, ranges = [], Setting(self.variables)
        for fact in (f for f in self.facts if not is_equation(f)):
            larger, smaller = tree.ordered_sides(fact)
            if larger.op == "mul" and ranges.is_evident(smaller > 0):
                others = replace(self, facts=[f for f in self.facts if f is not fact])
                factors = [f for f in larger.args if not ranges.is_evident(f > 0)]
                sure = [f for f in factors if others.glance(f >= 0)]
                signs += [*sure, tree.mul(*(f for f in factors if f not in sure))]
        return self.given(*(sign > 0 for sign in signs if not is_constant(sign)))

    def _question(
        self, claim: Relation, facts: Sequence[Relation]
    ) -> tuple[Question, dict[str, Formula]]:
        """Each value of a symbolic function becomes a plain variable, with the function's range."""
        taken = {name for formula in (claim, *facts) for name in tree.variables(formula)}
        meanings: dict[str, Formula] = {}

        def plain(part: Formula) -> Formula:
            if isinstance(part, Applied):
                alike = (name for name, value in meanings.items() if same(value, part))
                name = next(alike, None) or tree.fresh_name("F", {*taken, *meanings})
                meanings.setdefault(name, part)
                return tree.Variable(name)
            return (
                part if isinstance(part, Binder) else tree.rebuild(part, [*map(plain, part.args)])
            )

        goal, *where = (on_sides(relation, plain) for relation in (claim, *facts))
        own = {n: replace(self.variable(tree.name_of(f) or n), name=n) for n, f in meanings.items()}
        hypotheses = Setting({**self.variables, **own})._with_ranges([goal], where)
        return Question(goal, *hypotheses), meanings

    def _ask(self, claim: Relation, facts: Sequence[Relation], seconds: float) -> Check:
        question, meanings = self._question(claim, facts)
        check = answer(question, min(seconds, self.deadline - time.monotonic()))
        return replace(check, at=tuple((tree.substitute(x, meanings), v) for x, v in check.at))

    def require_consistent(self) -> None:
        """Raise `VacuousError` if the prover sees that the facts contradict each other."""
        if self.facts:
            question, _ = self._question(self.facts[0], self.facts)
            with suppress(UndefinedError):
                _verdict(question, min(self.seconds, _GLANCE_SECONDS))

    def membership(self, value: Formula, variable: Variable) -> list[Relation]:
        """What must hold for the value to lie in the variable's range."""
        is_open = variable.whole and not self.is_plainly_whole(value)
        return [*variable.bounds.on(value), *([tree.whole(value)] if is_open else [])]

    def is_plainly_whole(self, formula: Formula) -> bool:
        if name := tree.name_of(formula):
            return self.variable(name).whole
        if formula.op in ("add", "mul", "max", "min"):
            return all(map(self.is_plainly_whole, formula.args))
        return (
            formula.q == 1 if isinstance(formula, tree.Number) else formula.op in ("floor", "ceil")
        )


def _names_in(formula: Formula) -> set[str]:
    return set(tree.variables(formula))


def _connected(claim: Relation, facts: list[Relation]) -> _Attempt:
    names = _names_in(claim)
    for _ in facts:
        names.update(*(_names_in(fact) for fact in facts if names & _names_in(fact)))
    return claim, tuple(dict.fromkeys(fact for fact in facts if _names_in(fact) <= names))


def _verdict(question: Question, seconds: float) -> Verdict:
    """A long claim goes to the worker, which can be stopped within a call into C too."""
    claim, where, integers, limit = question
    is_short = sum(map(size, (claim, *where))) <= _LONGEST_SHORT_CLAIM
    if is_short:
        with suppress(TimeoutError), limited(2 * seconds):
            return settle(claim, where, integers, seconds, limit)
        return Verdict("unknown", to_text(claim))
    return decide(claim, where, integers, _PATIENCE * seconds, work=seconds, limit=limit)


_settled: dict[Question, tuple[Check, float]] = {}


def answer(question: Question, seconds: float) -> Check:
    """The prover's. It is remembered, and an open question is asked again only with more time."""
    check = Check(question.claim, "", "unproved")
    if question in _settled and seconds <= _settled[question][1]:
        return _settled[question][0]
    if seconds <= 0:
        return replace(check, reason="the time ran out")
    try:
        verdict = _verdict(question, seconds)
    except InputError as error:
        status: Status = "refuted" if isinstance(error, UndefinedError) else "unproved"
        check, seconds = replace(check, status=status, reason=str(error).rstrip(".")), math.inf
    else:
        if verdict.verdict == "unknown":
            check = replace(check, reason="the prover found neither a proof nor a counterexample")
        else:
            at = tuple((tree.Variable(name), v) for name, v in (verdict.witness or {}).items())
            check, seconds = replace(check, status=verdict.verdict, at=at), math.inf
    if len(_settled) >= _MOST_REMEMBERED:
        _settled.clear()
    _settled[question] = check, seconds
    return check
