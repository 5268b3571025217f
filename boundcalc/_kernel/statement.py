"""A claim with its hypotheses, and the goals that make it defined and true."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula
from boundcalc._kernel.context import Context, Goal
from boundcalc._kernel.reading import Obligation, Reader, assuming
from boundcalc._kernel.rules import insist
from boundcalc._kernel.terms import Unworkable
from boundcalc._numeric import holds
from boundcalc.errors import LimitError, UndecidedError, UndefinedError


@dataclass(frozen=True)
class Statement:
    """The claim has a value and is true wherever every hypothesis has a value and is true."""

    claim: Formula
    where: tuple[Formula, ...] = ()
    integers: tuple[str, ...] = ()

    @cached_property
    def variables(self) -> tuple[str, ...]:
        names = (name for part in (self.claim, *self.where) for name in tree.variables(part))
        return tuple(dict.fromkeys(names))

    @cached_property
    def hypotheses(self) -> Context:
        return assuming(self.where, self.integers)

    def obligations(self) -> tuple[list[Obligation], str | None]:
        """The goals in order, and the reason if the list is incomplete and so proves nothing."""
        reader = Reader(self.hypotheses)
        try:
            links = [(link, reader.facts(link)) for link in tree.relations(self.claim)]
        except (Unworkable, ZeroDivisionError) as error:
            return reader.obligations, str(error)
        claims = [Obligation(link, fact, reader.known) for link, facts in links for fact in facts]
        return reader.obligations + claims, None


Target = Statement | Goal


@dataclass(frozen=True)
class Reduction(ABC):
    """A rule on a whole statement."""

    @abstractmethod
    def premises(self, statement: Statement) -> list[Target]:
        """What implies the statement. Raises `Unworkable` if the rule does not apply."""


@dataclass(frozen=True)
class Direct(Reduction):
    """One goal for each condition that the claim's having a value needs, and for each link."""

    def premises(self, statement: Statement) -> list[Target]:
        obligations, trouble = statement.obligations()
        if trouble is not None:
            raise Unworkable(trouble)
        return [obligation.goal for obligation in obligations]


@dataclass(frozen=True)
class Evaluate(Reduction):
    """The claim has no variables, and the certified evaluator finds it true."""

    def premises(self, statement: Statement) -> list[Target]:
        insist(not tree.variables(statement.claim))
        try:
            insist(holds(statement.claim))
        except (UndefinedError, UndecidedError, LimitError) as error:
            raise Unworkable(str(error)) from None
        return []
