"""A few steps of a proof in the making, with the goals that they leave open."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from boundcalc._kernel.atoms import Fact, above_zero
from boundcalc._kernel.context import Context, Goal, context, goal
from boundcalc._kernel.limits import TooShort
from boundcalc._kernel.proofs import Proof, covers
from boundcalc._kernel.rules import Lemma, NotEvident, Restate, Rule, Step
from boundcalc._kernel.segments import INSIDE
from boundcalc._kernel.terms import Term
from boundcalc._prove.sampling import Samples, samples

_MAX_LEMMAS = 8
_MAX_SIZE = 900
_LARGEST_HINT = 10


class Move(NamedTuple):
    goal: Goal
    step: Step
    premises: tuple[Goal, ...]


@dataclass(frozen=True)
class Attempt:
    """Each step applies to the last premise of the one before. `hints` collects useful splits."""

    goal: Goal
    hints: list[Fact] = field(default_factory=list)
    steps: tuple[Move, ...] = ()
    penalty: float = 0.0

    @property
    def known(self) -> Context:
        return self.goal.context

    @property
    def term(self) -> Term:
        return self.goal.fact.term

    @property
    def names(self) -> list[str]:
        return sorted(self.term.variables)

    @property
    def samples(self) -> Samples:
        return samples(self.known, self.term)

    @property
    def open_goals(self) -> list[Goal]:
        *earlier, last = self.steps
        return [each for move in earlier for each in move.premises[:-1]] + list(last.premises)

    def proof(self, proof_of: Callable[[Goal], Proof]) -> Proof:
        following: tuple[Proof, ...] = ()
        for target, step, premises in reversed(self.steps):
            aside = dict.fromkeys(premises[: len(premises) - len(following)])
            children = [proof_of(each) for each in aside if not each.is_evident]
            following = (Proof(target, step.rule, (*children, *following), step.lemmas),)
        return following[0]

    def following(self, place: int) -> Attempt:
        """The same attempt, to be carried on from another premise of its last step."""
        *earlier, last = self.steps
        premises = list(last.premises)
        premises.append(premises.pop(place))
        return replace(
            self, goal=premises[-1], steps=(*earlier, last._replace(premises=tuple(premises)))
        )

    def assuming(self, facts: Iterable[Fact]) -> Iterator[Attempt]:
        """The same goal under only these of its hypotheses, if it still seems true."""
        weaker = goal(context(facts, self.known.whole), self.goal.fact)
        is_new = weaker != self.goal and not weaker.is_evident
        if is_new and seems_true(weaker) and covers(weaker, self.goal):
            move = Move(self.goal, Step(Restate()), (weaker,))
            yield replace(self, goal=weaker, steps=(*self.steps, move))

    def costing(self, penalty: float) -> Attempt:
        return replace(self, penalty=self.penalty + penalty)

    def then(self, rule: Rule, *lemmas: Lemma) -> Iterator[Attempt]:
        """The attempt with one more step, if that applies and its premises seem true."""
        try:
            yield from self.trying(rule, *lemmas)
        except (TooShort, ZeroDivisionError):
            return

    def trying(self, rule: Rule, *lemmas: Lemma, is_sure: bool = False) -> list[Attempt]:
        """As `then`, but raising where a limit, or a longer one, is called for.

        With `is_sure`, the premises are not sampled.
        """
        for _ in range(_MAX_LEMMAS):
            step = Step(rule, lemmas)
            try:
                goals = tuple(premise.goal for premise in step.premises(self.goal))
            except NotEvident as gap:
                lemma = self._lemma_for(gap)
                if lemma is None or lemma in lemmas:
                    return []
                lemmas += (lemma,)
                continue
            except (TooShort, ZeroDivisionError):
                raise
            except ArithmeticError:
                return []
            if not (is_sure or all(map(seems_true, reversed(goals)))):
                return []
            last = goals[-1] if goals else self.goal
            return [replace(self, goal=last, steps=(*self.steps, Move(self.goal, step, goals)))]
        return []

    def _lemma_for(self, gap: NotEvident) -> Lemma | None:
        term = gap.fact.term
        if not term.factors:
            raise ZeroDivisionError
        guide = samples(gap.known, term)
        side = guide.side(term)
        fact = Fact(term * side, ">") if gap.fact.relation == "!=" and side else gap.fact
        if side and guide.allow(fact):
            return Lemma(gap.place, fact)
        if side or (gap.place != INSIDE and term.size <= _LARGEST_HINT):
            self.hints.append(above_zero(term * (side or 1), strict=True))
        return None

    def fresh_name(self, stems: str = "uvwzst") -> str:
        used = self.term.variables | self.known.variables
        names = (stem + str(n or "") for n in count() for stem in stems)
        return next(name for name in names if name not in used)


Tactic = Callable[[Attempt], Iterable[Attempt]]


def seems_true(target: Goal) -> bool:
    if target.is_evident:
        return True
    term = target.fact.term
    return term.size <= _MAX_SIZE and samples(target.context, term).allow(target.fact)
