"""Puts claims to the prover, within one link's time."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from boundcalc._formula import tree
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Relation, Variable
from boundcalc._paper.checking.problems import Premise, connected
from boundcalc._paper.checking.samples import TOLERANCE, Samples
from boundcalc._prove.decide import decide
from boundcalc._prove.worker import Overrun
from boundcalc.errors import InputError, UndecidedError, VacuousError

_LEAST_SECONDS = 0.02
_ENOUGH_POINTS = 8
_PATIENCE = 8  # on a busy machine, a second of work may take this many


class Reply(NamedTuple):
    verdict: Literal["proved", "refuted", "unknown", "vacuous"]
    witness: dict[str, str] | None = None
    along: str | None = None
    """If the witness is a path, the variable that grows on it."""


def request(claim: Formula, premises: Sequence[Premise]) -> tuple[str, list[str], list[str]]:
    """The claim, the hypotheses and the whole variables, as `check` takes them."""
    formulas = dict.fromkeys(premise.formula for premise in premises)
    whole = {
        formula: formula.lhs.name
        for formula in formulas
        if isinstance(formula, Relation)
        and isinstance(formula.lhs, Variable)
        and formula == tree.whole(formula.lhs)
    }
    where = [formula for formula in formulas if formula not in whole]
    names = claim.names.union(*(formula.names for formula in where))
    return to_text(claim), list(map(to_text, where)), [n for n in whole.values() if n in names]


class Asker:
    """Only the time that the prover spends in vain counts against the link."""

    def __init__(self, seconds: float) -> None:
        self.seconds = self.left = self._reserve = seconds
        self._samples: dict[tuple[frozenset[str], tuple[Formula, ...], bool], Samples] = {}
        self._replies: dict[tuple[Formula, frozenset[Formula], str | None], Reply] = {}

    def __call__(
        self, claim: Formula, premises: Sequence[Premise], share: float, limit: str | None = None
    ) -> Reply:
        key = claim, frozenset(premise.formula for premise in premises), limit
        if key not in self._replies:
            seconds = min(self.seconds * share, self.left)
            if seconds < min(_LEAST_SECONDS, self.seconds * share):
                return Reply("unknown")
            self._replies[key] = reply = _reply(claim, premises, seconds, limit)
            if reply.verdict == "unknown":
                self.left -= seconds
        return self._replies[key]

    def renew(self) -> None:
        """A search for a proof must not use up the time for a witness, or for a defence."""
        more = min(max(self.seconds / 2 - self.left, 0), self._reserve)
        self.left, self._reserve = self.left + more, self._reserve - more

    def proves(self, claim: Relation, premises: Sequence[Premise], share: float = 0.15) -> bool:
        return self.tries(claim, premises, share) == "proved"

    def tries(self, claim: Relation, premises: Sequence[Premise], share: float) -> str:
        """The verdict, unless floating point shows at once that there can be no proof."""
        if self.samples(claim, premises).break_it(claim):
            return "hopeless"
        return self(claim, premises, share).verdict

    def witness(self, claim: Relation, premises: Sequence[Premise]) -> dict[str, str] | None:
        """A certified point that breaks the claim. If the search fails, a sample points the way."""
        self.renew()
        reply = self(claim, premises, 0.2)
        if reply.verdict == "unknown" and (point := self.samples(claim, premises).worst(claim)):
            pins = [Premise(tree.equal(Variable(name), x), "range") for name, x in point.items()]
            reply = self(claim, [*pins, *premises], 0.3)
        return reply.witness

    def samples(self, claim: Formula, premises: Sequence[Premise]) -> Samples:
        key = claim.names, tuple(premise.formula for premise in premises), tree.has_binder(claim)
        if key not in self._samples:
            self._samples[key] = Samples(*key)
        return self._samples[key]

    def measurable(self, claim: Relation, premises: Sequence[Premise]) -> list[Premise]:
        """As many of the premises as sampled points can meet together, the earlier first."""
        if len(self.samples(claim, premises)) >= _ENOUGH_POINTS:
            return list(premises)
        chosen = [premise for premise in premises if premise.number < 0]
        for premise in premises:
            if (
                premise.number >= 0
                and len(self.samples(claim, [*chosen, premise])) >= _ENOUGH_POINTS
            ):
                chosen.append(premise)
        return chosen

    def selections(self, claim: Relation, premises: Sequence[Premise]) -> Iterator[list[Premise]]:
        """Sets of premises that might prove the claim, small ones first: the prover likes those."""
        own = [premise for premise in premises if premise.number < 0]
        stated = [premise for premise in premises if premise.number >= 0]
        yield connected(claim, own)
        if not stated:
            return
        stated.sort(key=lambda premise: len(premise.formula.names - claim.names))
        chosen = measurable = self.measurable(claim, [*own, *stated])
        if not self.samples(claim, chosen).break_it(claim):
            for premise in reversed(stated):
                fewer = [other for other in chosen if other is not premise]
                if not (self.samples(claim, fewer).slack(claim) < -TOLERANCE).any():
                    chosen = fewer
            yield connected(claim, chosen)
        if len(measurable) == len(premises) and self.samples(claim, measurable).break_it(claim):
            return
        close = [p for p in stated if len(p.formula.names - claim.names) <= (p in measurable)]
        yield connected(claim, [*own, *close])

    def needed(
        self, claim: Relation, premises: Sequence[Premise], kept: Sequence[Premise] = ()
    ) -> list[Premise]:
        """Of premises that prove the claim, some that do so with none to spare."""
        chosen: list[Premise] = list(kept)
        groups = [list(premises)] if premises else []
        while groups:
            group = groups.pop()
            if self.proves(claim, [*chosen, *(p for other in groups for p in other)], 0.05):
                continue
            if group[1:]:
                groups += [group[: len(group) // 2], group[len(group) // 2 :]]
            else:
                chosen += group
        return [premise for premise in (*kept, *premises) if premise in chosen]


def _reply(claim: Formula, premises: Sequence[Premise], seconds: float, limit: str | None) -> Reply:
    patience = 1 + _PATIENCE * seconds
    try:
        verdict = decide(*request(claim, premises), patience, work=seconds, limit=limit)
    except VacuousError:
        return Reply("vacuous")
    except (InputError, UndecidedError, Overrun):
        return Reply("unknown")
    # Anything follows from facts that cannot all hold, so a proof needs a point that meets them.
    if verdict.verdict == "proved" and any("No point" in note for note in verdict.notes):
        return Reply("vacuous")
    return Reply(verdict.verdict, verdict.witness, verdict.along)
