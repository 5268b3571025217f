"""Hands side conditions to the prover, with the hypotheses that bear on them."""

import math
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

import sympy
from sympy import S
from sympy.core.function import AppliedUndef

from boundcalc._derive import algebra
from boundcalc._derive.algebra import at_least, is_constant, is_equation, same
from boundcalc._derive.tidying import tidy
from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula, to_text
from boundcalc._model.variable import Variable, conventional
from boundcalc._prove.decide import decide
from boundcalc._prove.verdict import written_out
from boundcalc.errors import InputError, UndefinedError

Status = Literal["proved", "refuted", "unproved"]

_FIRST_SECONDS = 1.0
_GLANCE_SECONDS = 2.0
SECONDS = 8.0
_MOST_REMEMBERED = 10_000


@dataclass(frozen=True)
class Check:
    """A side condition, what it is needed for, and what became of it.

    `by` is "the prover" or "exact arithmetic". A `witness` meets the hypotheses and breaks the
    claim. It takes each value of a symbolic function, such as C(eps/16), as a number of its own.
    """

    claim: Formula
    purpose: str
    status: Status
    by: str = "the prover"
    witness: Mapping[str, str] | None = None
    reason: str = ""

    def __bool__(self) -> bool:
        return self.status == "proved"

    @property
    def outcome(self) -> str:
        if self.witness:
            return f"false at {written_out(dict(self.witness))}"
        return self.reason or ("false" if self.status == "refuted" else "")

    def __str__(self) -> str:
        text = f"{self.status}: {to_text(self.claim, decimals=True)}  ({self.purpose})"
        return f"{text}; {self.outcome}" if self.outcome else text

    def to_json(self) -> dict[str, Any]:
        return {
            "claim": to_text(self.claim),
            "purpose": self.purpose,
            "status": self.status,
            "by": self.by,
            "witness": dict(self.witness) if self.witness else None,
            "reason": self.reason or None,
        }


@dataclass(frozen=True)
class Setting:
    """Variables with their ranges, and the facts that may be used. `seconds` is for one claim."""

    variables: Mapping[str, Variable]
    facts: Sequence[Formula] = ()
    seconds: float = SECONDS
    deadline: float = math.inf

    def variable(self, name: str) -> Variable:
        return self.variables.get(name) or conventional(name)

    def given(self, *facts: Formula) -> "Setting":
        return replace(self, facts=(*self.facts, *facts))

    def prove(self, claim: Formula, purpose: str) -> Check:
        """The claim has a value and is true wherever the facts and the ranges hold."""
        facts = [link for fact in self.facts for link in links(fact)]
        checks = []
        for link in links(claim):
            checks.append(self._prove_link(link, facts))
            if checks[-1].status == "refuted":
                break
        worst = max(checks, key=lambda c: (c.status == "refuted", not c, c.by == "the prover"))
        return replace(worst, claim=claim if worst else worst.claim, purpose=purpose)

    def glance(self, claim: Formula, purpose: str = "") -> Check:
        """For a claim that may well be false, where no answer costs only a nicety."""
        return replace(self, seconds=min(self.seconds, _GLANCE_SECONDS)).prove(claim, purpose)

    def _prove_link(self, claim: Formula, facts: list[Formula]) -> Check:
        # Fewer hypotheses make a proof easier, but only all of them can make a counterexample.
        plain = [fact for fact in facts if not _has_functions(fact)]
        forms = [(claim, facts), self._unfolded(claim, plain), self._unfolded(claim, facts)]
        if any(_is_evident(*form) for form in forms):
            return Check(claim, "", "proved", "exact arithmetic")
        whole = forms[-1][0], _connected(*forms[-1])
        easier = [
            attempt
            for goal, known in (forms[0], forms[-1])
            for attempt in self._shortcuts(goal, [f for f in known if f.rel_op != "=="])
        ]
        easier.append((forms[1][0], _connected(*forms[1])))
        attempts = [attempt for attempt in dict.fromkeys(easier) if attempt != whole]
        budgets = [self.seconds] if not attempts else [_FIRST_SECONDS, self.seconds]
        for seconds in budgets:
            share = max(_FIRST_SECONDS, seconds / max(1, len(attempts)))
            if any(self._ask(*attempt, share) for attempt in attempts):
                return Check(claim, "", "proved")
            check = self._ask(*whole, seconds)
            if check.status != "unproved":
                break
        return replace(check, claim=claim)

    def _unfolded(self, claim: Formula, facts: list[Formula]) -> tuple[Formula, list[Formula]]:
        """With each variable that an equation defines replaced by its value."""
        for fact in facts:
            if fact.rel_op != "==" or not fact.lhs.is_Symbol or fact.lhs in tree.walk(fact.rhs):
                continue
            needs = self.membership(fact.rhs, self.variable(fact.lhs.name))
            others = [other for other in facts if other is not fact]
            claim, *others = (
                tree.substitute(f, {fact.lhs.name: fact.rhs}) for f in (claim, *others)
            )
            return self._unfolded(claim, [*others, *needs])
        return claim, facts

    def _shortcuts(
        self, claim: Formula, facts: Sequence[Formula]
    ) -> Iterator[tuple[Formula, tuple[Formula, ...]]]:
        """Claims, with some of the facts, from any one of which the claim follows."""

        def within(goal: Formula) -> tuple[Formula, tuple[Formula, ...]]:
            return goal, tuple(fact for fact in facts if _names_in(fact) <= _names_in(goal))

        larger, smaller = tree.ordered_sides(claim)
        for fact in (f for f in facts if not (is_equation(f) or is_equation(claim))):
            above, below = tree.ordered_sides(fact)
            strictly = "=" not in claim.rel_op and "=" in fact.rel_op
            scale = list(tree.factors_of(larger))
            if is_constant(above) or is_constant(below) or _names_in(above) & _names_in(below):
                continue
            if above in scale:
                scale.remove(above)
                if all(map(self.is_plainly_positive, scale)):
                    yield within(at_least(tree.mul(*scale, below), smaller, strictly))
            if below == smaller:
                yield within(at_least(larger, above, strictly))
        yield claim, ()
        yield within(claim)

    def with_signs(self) -> "Setting":
        """With what a fact such as 0 < m <= a*b says about the signs of a and b."""
        signs = []
        for fact in (f for f in self.facts if not is_equation(f)):
            larger, smaller = tree.ordered_sides(fact)
            if not (larger.is_Mul and self.is_plainly_positive(smaller)):
                continue
            others = replace(self, facts=[f for f in self.facts if f is not fact])
            factors = [f for f in tree.factors_of(larger) if not self.is_plainly_positive(f)]
            sure = [f for f in factors if others.glance(at_least(f, S.Zero))]
            signs += [*sure, tree.mul(*(f for f in factors if f not in sure))]
        return self.given(*(algebra.positive(sign) for sign in signs if not is_constant(sign)))

    def _ask(self, claim: Formula, facts: Sequence[Formula], seconds: float) -> Check:
        seconds = min(seconds, self.deadline - time.monotonic())
        if seconds <= 0:
            return Check(claim, "", "unproved", reason="the time ran out")
        names = _Names(self, [claim, *facts])
        status, witness, reason = _answer(names.question(claim, facts), seconds)
        named = {names.written(name): value for name, value in witness.items()}
        return Check(claim, "", status, witness=named or None, reason=reason)

    def require_consistent(self) -> None:
        """Raise `VacuousError` if the prover sees that the facts contradict each other."""
        if self.facts:
            question = _Names(self, self.facts).question(self.facts[0], self.facts)
            with suppress(UndefinedError):
                decide(*question, min(self.seconds, _GLANCE_SECONDS))

    def tidy(self, formula: Formula) -> Formula:
        """Shorter, unless that would cancel a divisor that is not known to be nonzero."""
        short = tidy(formula)
        kept = set(_divisors(short))
        for divisor in _divisors(formula):
            if divisor in kept or self.is_plainly_positive(divisor):
                continue
            if not self.glance(tree.call(sympy.Ne, divisor, S.Zero)):
                return formula
        return short

    def is_plainly_positive(self, formula: Formula) -> bool:
        if name := tree.name_of(formula):
            low = self.variable(name)._bounds.low
            return low is not None and bool(low.value > 0 or (low.value == 0 and low.is_open))
        if formula.is_Add or formula.is_Mul:
            return all(map(self.is_plainly_positive, tree.arguments_of(formula)))
        if formula.is_Pow:
            return self.is_plainly_positive(formula.base)
        return formula.p > 0 if formula.is_Rational else formula in (S.Exp1, S.Pi)

    def is_plainly_whole(self, formula: Formula) -> bool:
        if name := tree.name_of(formula):
            return self.variable(name).whole
        if formula.is_Add or formula.is_Mul or isinstance(formula, sympy.Max | sympy.Min):
            return all(map(self.is_plainly_whole, tree.arguments_of(formula)))
        return bool(formula.is_Integer or isinstance(formula, sympy.floor | sympy.ceiling))

    def membership(self, value: Formula, variable: Variable) -> list[Formula]:
        """What must hold for the value to lie in the variable's range."""
        needs = variable._bounds.conditions(value)
        if variable.whole and not self.is_plainly_whole(value):
            needs.append(tree.call(sympy.Eq, value, tree.call(sympy.floor, value)))
        return needs


def links(condition: Formula) -> Iterator[Formula]:
    """Single relations that together say the same: x >= max(a, b) is x >= a and x >= b."""
    for relation in tree.relations(condition):
        if isinstance(relation, sympy.Or):
            raise InputError("a derivation cannot hold 'or'. Take the cases one at a time.")
        larger, smaller = tree.ordered_sides(relation)
        extreme = smaller if isinstance(smaller, sympy.Max) else larger
        if is_equation(relation) or not isinstance(
            extreme, sympy.Max if extreme is smaller else sympy.Min
        ):
            yield relation
            continue
        for entry in tree.arguments_of(extreme):
            sides = [entry if side is extreme else side for side in tree.arguments_of(relation)]
            yield from links(tree.rebuild(relation, sides))


def _divisors(formula: Formula) -> Iterator[Formula]:
    for part in tree.walk(formula):
        if part.is_Pow and tree.is_negated(part.exp):
            yield from (base for base, _ in algebra.powers(part.base))


def _names_in(formula: Formula) -> set[str]:
    return set(tree.variables(formula))


def _is_evident(claim: Formula, facts: Sequence[Formula]) -> bool:
    is_identity = claim.rel_op in ("==", "<=", ">=") and same(claim.lhs, claim.rhs)
    return is_identity or any(algebra.restates(fact, claim) for fact in facts)


def _has_functions(formula: Formula) -> bool:
    return any(part.func in tree.FUNCTION_NAMES for part in tree.walk(formula))


def _connected(claim: Formula, facts: list[Formula]) -> tuple[Formula, ...]:
    names, size = _names_in(claim), -1
    while size < len(names):
        size = len(names)
        names.update(*(_names_in(fact) for fact in facts if names & _names_in(fact)))
    return tuple(dict.fromkeys(fact for fact in facts if _names_in(fact) <= names))


class _Names:
    """Gives each value of a symbolic function a plain variable, which has the function's range."""

    def __init__(self, setting: Setting, formulas: Iterable[Formula]) -> None:
        self._setting = setting
        self._taken = {name for formula in formulas for name in tree.variables(formula)}
        self._meanings: dict[str, Formula] = {}

    def plain(self, formula: Formula) -> Formula:
        if formula.is_Symbol:
            self._meanings[formula.name] = formula
        if isinstance(formula, AppliedUndef):
            return sympy.Symbol(self._name_for(formula))
        arguments = tree.arguments_of(formula)
        return tree.rebuild(formula, [*map(self.plain, arguments)]) if arguments else formula

    def _name_for(self, value: Formula) -> str:
        for name, meaning in self._meanings.items():
            if meaning.func == value.func and same(meaning, value):
                return name
        name = fresh_name("F", self._taken)
        self._taken.add(name)
        self._meanings[name] = value
        return name

    def question(self, claim: Formula, facts: Sequence[Formula]) -> "_Question":
        goal, *where = (to_text(self.plain(formula)) for formula in (claim, *facts))
        variables = {name: self._setting.variable(f.name) for name, f in self._meanings.items()}
        for name, variable in variables.items():
            where += map(to_text, variable._bounds.conditions(sympy.Symbol(name)))
        return goal, tuple(where), tuple(name for name in variables if variables[name].whole)

    def written(self, name: str) -> str:
        return to_text(self._meanings[name])


def fresh_name(stem: str, taken: Iterable[str]) -> str:
    names = set(taken)
    options = (stem, *(f"{stem}{count}" for count in range(1, len(names) + 1)))
    return next(name for name in options if name not in names)


_Question = tuple[str, tuple[str, ...], tuple[str, ...]]
_Answer = tuple[Status, dict[str, str], str]
_settled: dict[_Question, _Answer] = {}


def _answer(question: _Question, seconds: float) -> _Answer:
    if question in _settled:
        return _settled[question]
    try:
        verdict = decide(*question, seconds)
    except InputError as error:
        status: Status = "refuted" if isinstance(error, UndefinedError) else "unproved"
        answer: _Answer = status, {}, str(error).rstrip(".")
    else:
        if verdict.verdict == "unknown":
            return "unproved", {}, "the prover found neither a proof nor a counterexample"
        answer = verdict.verdict, verdict.witness or {}, ""
    if len(_settled) >= _MOST_REMEMBERED:
        _settled.clear()
    _settled[question] = answer
    return answer
