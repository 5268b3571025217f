"""From formulas as typed to terms, with the facts on which their having a value rests."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS
from boundcalc._formula.tree import Formula, Relation
from boundcalc._kernel.atoms import Fact, Translator, conditions
from boundcalc._kernel.context import Context, Goal, context, goal
from boundcalc._kernel.terms import Term, Unworkable


class Obligation(NamedTuple):
    """A goal, for a `source` that is a link of the claim or a part of it that needs a value."""

    source: Formula
    fact: Fact
    known: Context

    @property
    def is_claim(self) -> bool:
        return isinstance(self.source, Relation)

    @property
    def goal(self) -> Goal:
        return goal(self.known, self.fact)


class Reader(Translator):
    """In a claim its `obligations` suffice for a value. In a hypothesis they are necessary.

    A hypothesis is read with `known` None.
    """

    def __init__(self, known: Context | None) -> None:
        self.values: dict[str, Term] = {}
        self._is_claim = known is not None
        self.known = known or context(())
        self.obligations: list[Obligation] = []

    def _need(self, part: Formula, fact: Fact) -> None:
        if not self._is_claim:
            self.obligations.append(Obligation(part, fact, self.known))
        elif not self.known.holds(fact):
            self.obligations.append(Obligation(part, fact, self.known))
            self.known = self.known.plus(fact)

    def power(self, part: Formula, base: Term, exponent: Term) -> Term:
        if not exponent.factors:
            if exponent.coefficient.q > 1:
                self._need(part, Fact(base, ">" if exponent.coefficient < 0 else ">="))
            elif exponent.coefficient < 0:
                self._need(part, Fact(base, "!="))
            return super().power(part, base, exponent)
        if self._is_claim:
            is_whole = self.known.is_whole(exponent)
            if not self.known.holds(Fact(exponent)):
                self._need(part, Fact(base, "!=" if is_whole else ">"))
            elif not is_whole:
                self._need(part, Fact(base))
        return self.known.tidy(super().power(part, base, exponent))

    def call(self, part: Formula, args: list[Term]) -> Term:
        record = FUNCTIONS[part.op]
        for fact in conditions(record, record.domain, args):
            self._need(part, fact)
        return super().call(part, args)

    def unfolding(self, values: Mapping[str, Term]) -> Translator:
        return _Unfolding(values, self.known)


class _Unfolding(Translator):
    """Reads a function's definition, which has a value wherever the function has."""

    def __init__(self, values: Mapping[str, Term], known: Context) -> None:
        super().__init__(values)
        self._known = known

    def power(self, part: Formula, base: Term, exponent: Term) -> Term:
        value = super().power(part, base, exponent)
        return self._known.tidy(value) if exponent.factors else value


def assuming(hypotheses: Iterable[Formula], integers: Iterable[str]) -> Context:
    """A hypothesis that terms cannot express is left out, which only widens the domain."""
    facts: list[Fact] = []
    for link in (link for whole in hypotheses for link in tree.conjuncts(whole)):
        reader = Reader(None)
        try:
            for simple in without_extremes(link) if isinstance(link, Relation) else ():
                facts += reader.facts(simple)
        except (Unworkable, ZeroDivisionError):
            pass
        facts += [obligation.fact for obligation in reader.obligations]
    return context(facts, integers)


def without_extremes(relation: Relation) -> Iterator[Relation]:
    """x >= max(a, b) as x >= a and x >= b, and the like for min and abs."""
    larger, smaller = tree.ordered_sides(relation)
    if relation.op not in ("<", "<=", ">", ">="):
        pairs = []
    elif smaller.op == "max":
        pairs = [(larger, part) for part in smaller.args]
    elif smaller.op == "abs":
        pairs = [(larger, smaller.args[0]), (larger, -smaller.args[0])]
    else:
        pairs = [(part, smaller) for part in larger.args if larger.op == "min"]
    if not pairs:
        yield relation
    for above, below in pairs:
        yield from without_extremes(Relation(above, relation.op.replace("<", ">"), below))
