"""A claim with its hypotheses, and the goals that make it defined and true."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from boundcalc._formula import tree
from boundcalc._formula.reading import read
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Variable
from boundcalc._kernel.context import Context, Goal
from boundcalc._kernel.reading import Obligation, Reader, assuming
from boundcalc._kernel.rules import insist
from boundcalc._kernel.terms import Unworkable
from boundcalc._numeric import holds
from boundcalc._words import clipped
from boundcalc.errors import FormulaError, LimitError, UndecidedError, UndefinedError

_LIMIT = re.compile(
    r"(?P<name>.+?)\s*(?:->|→|\\to|\\rightarrow)\s*(?P<point>.+?)\s*(?:\^?\{?(?P<side>[+-])\}?)?"
)
_ENDLESS = re.compile(r"([+-]?)\s*(?:oo|inf|infinity|\\infty|∞)", re.IGNORECASE)


class Limit(NamedTuple):
    """A variable tends to a point, moving up (1), down (-1) or from both `sides`."""

    name: str
    point: Formula
    sides: tuple[int, ...]

    @property
    def is_endless(self) -> bool:
        return self.point in (tree.INFINITY, tree.MINUS_INFINITY)

    def __str__(self) -> str:
        if self.is_endless:
            return f"{self.name} -> {'oo' if self.point == tree.INFINITY else '-oo'}"
        side = "" if self.sides[1:] else "-" if self.sides[0] > 0 else "+"
        return f"{self.name} -> {to_text(self.point)}{side}"


def read_limit(text: str) -> Limit:
    match = _LIMIT.fullmatch(text.strip().strip("$"))
    name = match and read(match["name"])
    if not match or not isinstance(name, Variable):
        raise FormulaError(f"'{clipped(text)}' is no limit. Write it as 'n -> oo' or 'x -> 0+'.")
    if endless := _ENDLESS.fullmatch(match["point"]):
        side = -1 if endless[1] == "-" else 1
        return Limit(name.name, tree.INFINITY if side > 0 else tree.MINUS_INFINITY, (side,))
    point = read(match["point"])
    if name.name in point.names or tree.is_condition(point):
        raise FormulaError(f"{name.name} cannot tend to {clipped(to_text(point))}.")
    return Limit(name.name, point, {"+": (-1,), "-": (1,)}.get(match["side"], (-1, 1)))


@dataclass(frozen=True)
class Statement:
    """The claim has a value and is true wherever every hypothesis has a value and is true.

    With a `limit`, only once its variable is near enough, for each value of the others.
    """

    claim: Formula
    where: tuple[Formula, ...] = ()
    integers: tuple[str, ...] = ()
    limit: Limit | None = None

    def always(self, claim: Formula) -> "Statement":
        """Another claim on the whole of the same domain."""
        return Statement(claim, self.where, self.integers)

    def given(self, *conditions: Formula) -> "Statement":
        return replace(self, where=(*self.where, *conditions))

    def fresh(self, stem: str, *others: Formula) -> Variable:
        taken = {*self.variables, *self.integers}.union(*(other.names for other in others))
        return Variable(tree.fresh_name(stem, taken))

    @cached_property
    def variables(self) -> tuple[str, ...]:
        moving = (Variable(self.limit.name), self.limit.point) if self.limit else ()
        names = (
            name for part in (self.claim, *self.where, *moving) for name in tree.variables(part)
        )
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
