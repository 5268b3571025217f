"""The rules that move one variable along an interval while the others stay fixed."""

from dataclasses import dataclass

from boundcalc._kernel.atoms import (
    Fact,
    above_zero,
    derivative,
    needs,
    needs_to_be_smooth,
    substitute,
)
from boundcalc._kernel.context import Context, context
from boundcalc._kernel.limits import MAX_ORDER, limit
from boundcalc._kernel.rules import Rule, Work, insist, moved
from boundcalc._kernel.terms import Term, variable

ENDS, INSIDE = "ends", "inside"
DOWN, UP = -1, 1


@dataclass(frozen=True)
class Segment(Rule):
    """`lows` and `highs` bound the variable; a strict relation marks an open end.

    The variable moves to the first bound on a side, or to infinity if there is none.
    """

    name: str
    lows: tuple[Fact, ...]
    highs: tuple[Fact, ...]

    def bounds(self, side: int) -> tuple[Fact, ...]:
        return self.highs if side == UP else self.lows

    def gap(self, bound: Fact, side: int) -> Term:
        return (bound.term - variable(self.name)) * side

    def outside(self, work: Work) -> Context:
        """What is known of the other variables."""
        for side in (DOWN, UP):
            for bound in self.bounds(side):
                insist(self.name not in bound.term.variables and bound.relation != "!=")
                work.require_values(bound.term)
                work.require(Fact(self.gap(bound, side), bound.relation))
        facts = [fact for fact in work.known.facts if self.name not in fact.term.variables]
        facts += [need for bound in self.lows + self.highs for need in needs(bound.term)]
        facts += [
            above_zero(high.term - low.term, low.strict or high.strict)
            for low in self.lows
            for high in self.highs
        ]
        return work.enter(ENDS, context(facts, work.known.whole - {self.name}))

    def smooth_inside(self, work: Work, outside: Context, *sides: int) -> Context:
        """An open interval that holds the way from the variable to the ends on these sides."""
        walls = [
            Fact(self.gap(bound, side), ">")
            for side in (DOWN, UP)
            for bound in self.bounds(side)[: 1 if side in sides else None]
        ]
        inside = work.enter(INSIDE, outside.plus(*walls))
        work.require(*needs_to_be_smooth(work.term, self.name), place=INSIDE, known=inside)
        return inside

    def reach(self, work: Work, outside: Context, side: int, order: int, steep: bool) -> None:
        """Ask for the goal at one end: by its value (order 0), or else by its limit.

        With `steep`, the term is known to be strictly larger away from the end.
        """
        end = next(iter(self.bounds(side)), None)
        is_open = end is None or end.strict
        value: Term | None
        if end and not order:
            at_end = (moved(need, self.name, end.term) for need in needs(work.term))
            work.require(*at_end, place=ENDS, known=outside)
            value = substitute(work.term, self.name, end.term)
        else:
            insist(is_open and 0 < order <= MAX_ORDER)
            value = limit(
                *(work.term, self.name, end.term if end else None, side, order, outside),
                require=lambda fact: work.require(fact, place=ENDS, known=outside),
            )
        if value is not None:
            role = "high end" if side == UP else "low end"
            work.prove(role, above_zero(value, work.strict and not (steep and is_open)), outside)


@dataclass(frozen=True)
class Forget(Segment):
    """The goal does not depend on the variable, so only what its bounds imply is kept."""

    def apply(self, work: Work) -> None:
        insist(self.name not in work.term.variables)
        work.prove("goal", work.fact, self.outside(work))


@dataclass(frozen=True)
class Monotone(Segment):
    """f does not increase on the way to the end on one `side`, so it is least there."""

    side: int
    order: int
    steep: bool

    def apply(self, work: Work) -> None:
        insist(self.side in (DOWN, UP))
        outside = self.outside(work)
        inside = self.smooth_inside(work, outside, self.side)
        slope = derivative(work.term, self.name) * -self.side
        work.prove("slope", above_zero(slope, self.steep), inside)
        self.reach(work, outside, self.side, self.order, self.steep)


@dataclass(frozen=True)
class Concave(Segment):
    """A concave function is least at an end."""

    low_order: int
    high_order: int
    steep: bool

    def apply(self, work: Work) -> None:
        outside = self.outside(work)
        inside = self.smooth_inside(work, outside, DOWN, UP)
        bend = derivative(derivative(work.term, self.name), self.name)
        work.prove("bend", above_zero(-bend, self.steep), inside)
        self.reach(work, outside, DOWN, self.low_order, self.steep)
        self.reach(work, outside, UP, self.high_order, self.steep)


@dataclass(frozen=True)
class Induction(Segment):
    """f does not increase with any unit step of a whole variable towards the end on one `side`."""

    side: int
    order: int

    def apply(self, work: Work) -> None:
        insist(self.side in (DOWN, UP) and self.name in work.known.whole)
        outside = self.outside(work)
        back = -self.side
        walls = [Fact(self.gap(bound, back), bound.relation) for bound in self.bounds(back)]
        for end in self.bounds(self.side)[:1]:
            insist(work.known.is_whole(end.term) and not end.strict)
            walls.append(Fact(self.gap(end, self.side) - 1))
        inside = work.enter(INSIDE, context([*outside.facts, *walls], work.known.whole))
        following = variable(self.name) + self.side
        conditions = needs(work.term)
        conditions += tuple(moved(need, self.name, following) for need in conditions)
        work.require(*conditions, place=INSIDE, known=inside)
        work.prove("step", Fact(work.term - substitute(work.term, self.name, following)), inside)
        self.reach(work, outside, self.side, self.order, steep=False)
