"""The rules of algebra and logic, and what every rule on a goal is.

A rule turns a goal into premises that imply it. Each docstring gives the reason, for the goal
f >= 0 (or f > 0). A side condition must be evident, if need be with the help of lemmas.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

from boundcalc._kernel import atoms
from boundcalc._kernel.atoms import Fact, above_zero, needs, substitute
from boundcalc._kernel.context import Context, Goal, context, goal, negation
from boundcalc._kernel.terms import ZERO, Term, Unworkable, variable

HERE = "here"
_MAX_STIRLING = 12


class Lemma(NamedTuple):
    """A fact that is proved and then assumed, in one of the contexts that a rule names."""

    place: str
    fact: Fact


class Premise(NamedTuple):
    role: str
    goal: Goal


class NotEvident(Unworkable):
    def __init__(self, place: str, known: Context, fact: Fact) -> None:
        super().__init__("a condition is not evident")
        self.place, self.known, self.fact = place, known, fact


class Work:
    """One application of a rule: its goal, and the premises so far."""

    def __init__(self, target: Goal, lemmas: tuple[Lemma, ...]) -> None:
        self.premises: list[Premise] = []
        self._lemmas = lemmas
        self.term, self.strict = target.fact.term, target.fact.strict
        self.fact = target.fact
        self.known = self.enter(HERE, target.context)

    def enter(self, place: str, known: Context) -> Context:
        for lemma in self._lemmas:
            if lemma.place == place:
                self.require(*needs(lemma.fact.term), place=place, known=known)
                self.prove("lemma", lemma.fact, known)
                known = known.plus(lemma.fact)
        return known

    def require(self, *facts: Fact, place: str = HERE, known: Context | None = None) -> None:
        """Each fact must be evident. Its term must have a value, given the facts before it."""
        demand(known or self.known, *facts, place=place)

    def require_values(self, *terms: Term) -> None:
        self.require(*(need for term in terms for need in needs(term)))

    def prove(self, role: str, fact: Fact, known: Context | None = None) -> None:
        self.premises.append(Premise(role, goal(known or self.known, fact)))

    def fresh(self, name: str) -> Term:
        insist(name not in self.term.variables | self.known.variables and "#" not in name)
        return variable(name)


def demand(known: Context, *facts: Fact, place: str = HERE) -> None:
    for fact in facts:
        if not known.holds(fact):
            fact = Fact(known.tidy(fact.term), fact.relation)
            if not known.holds(fact):
                raise NotEvident(place, known, fact)


def insist(condition: object) -> None:
    if not condition:
        raise Unworkable("the rule does not apply")


def moved(fact: Fact, name: str, value: Term) -> Fact:
    return Fact(substitute(fact.term, name, value), fact.relation)


@dataclass(frozen=True)
class Rule(ABC):
    @abstractmethod
    def apply(self, work: Work) -> None:
        """Add the premises to `work`, or raise `Unworkable` if the rule does not apply."""


class Step(NamedTuple):
    rule: Rule
    lemmas: tuple[Lemma, ...] = ()

    def premises(self, target: Goal) -> list[Premise]:
        insist(
            target.fact.relation != "!=" or isinstance(self.rule, Evident | Restate | Cases | Equal)
        )
        work = Work(target, self.lemmas)
        self.rule.apply(work)
        return work.premises


@dataclass(frozen=True)
class Evident(Rule):
    """The sign of each factor follows from the ranges of the variables, or from one hypothesis."""

    def apply(self, work: Work) -> None:
        work.require(work.fact)


@dataclass(frozen=True)
class Restate(Rule):
    """The same goal, once the lemmas are known."""

    def apply(self, work: Work) -> None:
        work.prove("goal", work.fact)


@dataclass(frozen=True)
class Cases(Rule):
    """An inequality either holds or fails."""

    fact: Fact

    def apply(self, work: Work) -> None:
        insist(self.fact.relation != "!=")
        work.require_values(self.fact.term)
        for case in (self.fact, negation(self.fact)):
            work.prove("case", work.fact, work.known.plus(case))


@dataclass(frozen=True)
class Sum(Rule):
    """f = part + rest, and neither is negative."""

    part: Fact

    def apply(self, work: Work) -> None:
        insist(self.part.relation != "!=")
        work.require_values(self.part.term)
        work.prove("part", self.part)
        rest = work.term - self.part.term
        work.prove("rest", above_zero(rest, work.strict and not self.part.strict))


@dataclass(frozen=True)
class Product(Rule):
    """f = factor * rest, and neither is negative (or both are positive)."""

    factor: Term

    def apply(self, work: Work) -> None:
        rest = work.term / self.factor
        work.require_values(self.factor, rest)
        work.prove("factor", above_zero(self.factor, work.strict))
        work.prove("rest", above_zero(rest, work.strict))


@dataclass(frozen=True)
class Sides(Rule):
    """With f = left - right: compare the sides' logarithms (power 0), or their powers."""

    left: Term
    power: int

    def apply(self, work: Work) -> None:
        insist(0 <= self.power <= 12)
        left, right = self.left, self.left - work.term
        work.require_values(left)
        if self.power:  # left^n >= right^n gives left >= right whenever left >= 0
            work.require(Fact(left))
            difference = left**self.power - right**self.power
        else:
            work.require(Fact(left, ">"), Fact(right, ">"))
            difference = atoms.log(left) - atoms.log(right)
        work.prove("goal", above_zero(difference, work.strict))


@dataclass(frozen=True)
class Equal(Rule):
    """The hypotheses force a variable to equal a term, which can then stand for it."""

    name: str
    value: Term

    def apply(self, work: Work) -> None:
        work.require_values(self.value)
        gap = variable(self.name) - self.value
        work.require(Fact(gap), Fact(-gap))
        facts = [moved(fact, self.name, self.value) for fact in work.known.facts]
        known = context(facts, work.known.whole)
        work.prove("goal", moved(work.fact, self.name, self.value), known)


@dataclass(frozen=True)
class Rename(Rule):
    """A change of variable: new = `forward`, so that old = `back`. `facts` are about the new."""

    old: str
    new: str
    forward: Term
    back: Term
    facts: tuple[Fact, ...]

    def apply(self, work: Work) -> None:
        work.fresh(self.new)
        insist(self.new not in self.forward.variables)
        work.require_values(self.forward)
        conditions = [need for fact in self.facts for need in (*needs(fact.term), fact)]
        for fact in (*needs(self.back), *conditions):
            work.require(moved(fact, self.new, self.forward))
        gap = substitute(self.back, self.new, self.forward) - variable(self.old)
        insist(work.known.tidy(gap) is ZERO)
        facts = [moved(fact, self.old, self.back) for fact in work.known.facts]
        whole = work.known.whole - {self.new}
        whole |= {self.new} if work.known.is_whole(self.forward) else set()
        known = context([*facts, *self.facts, *needs(self.back)], whole)
        work.prove("goal", moved(work.fact, self.old, self.back), known)


@dataclass(frozen=True)
class NameFloor(Rule):
    """floor(u) is a whole number k with k <= u < k + 1."""

    inside: Term
    new: str

    def apply(self, work: Work) -> None:
        k = work.fresh(self.new)
        floor = atoms.lone_atom(atoms.floor(self.inside), "floor")
        if floor is None or self.new in floor.variables:
            raise Unworkable("the rule does not apply")
        work.require_values(self.inside)
        *facts, target = (
            Fact(atoms.replace(fact.term, floor, k), fact.relation)
            for fact in (*work.known.facts, work.fact)
        )
        facts += [Fact(self.inside - k), Fact(k + 1 - self.inside, ">")]
        work.prove("goal", target, context(facts, work.known.whole | {self.new}))


@dataclass(frozen=True)
class Contrapose(Rule):
    """If the goal failed, the other hypotheses would contradict this one."""

    fact: Fact

    def apply(self, work: Work) -> None:
        insist(self.fact in work.known.facts and self.fact.relation != "!=")
        facts = [fact for fact in work.known.facts if fact != self.fact]
        facts.append(negation(work.fact))
        work.prove("goal", negation(self.fact), context(facts, work.known.whole))


@dataclass(frozen=True)
class Stirling(Rule):
    """Stirling's series envelops log z! for z > 0, and so does each of its derivatives.

    After n corrections, (-1)^n times the remainder is completely monotonic (Alzer, Math. Comp. 66,
    1997, Theorem 8). So f = weight * |remainder| + rest, where the remainder is never zero.
    """

    z: Term
    order: int
    length: int
    weight: Term

    def apply(self, work: Work) -> None:
        insist(0 <= self.order <= _MAX_STIRLING and 0 <= self.length <= _MAX_STIRLING)
        work.require_values(self.z, self.weight)
        work.require(Fact(self.z, ">"), Fact(self.weight))
        _, series, _ = atoms.expansion("gamma", self.order, self.z, self.length)
        remainder = atoms.gamma(self.z, self.order) - series
        rest = work.term - remainder * self.weight * (-1) ** (self.order + self.length)
        strict = work.strict and not work.known.holds(Fact(self.weight, ">"))
        work.prove("rest", above_zero(rest, strict))
