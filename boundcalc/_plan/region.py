"""The pairs (n, m) of tasks and examples per task for which a statement's conditions hold."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache

from flint import arb, fmpq

from boundcalc._formula import tree
from boundcalc._model.binding import Given, bind, read_values
from boundcalc._model.expansion import Expansion, expansion_for
from boundcalc._model.letters import LETTERS
from boundcalc._model.statement import Family, Statement
from boundcalc._numeric.interval import Interval
from boundcalc._numeric.node import node_in
from boundcalc._numeric.precision import precision
from boundcalc._numeric.slopes import NO_ENCLOSURE, Slopes, Span
from boundcalc._solve import wording
from boundcalc._solve.finding import Value, find
from boundcalc._solve.inequality import Truth
from boundcalc._solve.problem import Problem
from boundcalc._solve.solver import DEFAULT_SECONDS, problem_for
from boundcalc._solve.unknowns import unknown_in
from boundcalc._words import clipped, did_you_mean
from boundcalc.errors import UndecidedError, UnknownNameError

TASKS, EXAMPLES, ACCURACY = LETTERS.tasks, LETTERS.examples, LETTERS.accuracy
FAR = 1 << 4096
"""Stands for "as many as you like", in a search for where something becomes possible."""

_SECONDS_TO_SCAN = 1.0
_BOX_BITS = 128
MOST_EXAMPLES = 2**64
"""Where a search stops that cannot count on more examples to help."""


def expansion_of(
    statement: Statement, family: Family | None, given: Given, free: Iterable[str] = ()
) -> Expansion:
    """The statement filled in, even if some of the values are meant for other statements."""
    return expansion_for(statement, family, read_values(given), tuple(free))


def refuse_unused(given: Iterable[str], expansions: Iterable[Expansion], what: str) -> None:
    expansions = list(expansions)
    has_family = any(expansion.family for expansion in expansions)
    otherwise = " Leave it out." if has_family else " Name its family, or leave it out."
    seen = {name for expansion in expansions for name in expansion.seen}
    for name in given:
        if name not in seen:
            fix = did_you_mean(name, seen - {*given}) or otherwise
            raise UnknownNameError(f"no {what} uses '{clipped(name)}'.{fix}")


class Region:
    """One statement with n and m left free, and perhaps eps. Every answer is certified."""

    def __init__(
        self,
        statement: Statement,
        family: Family | None,
        given: Given,
        free: Sequence[str] = (TASKS, EXAMPLES),
        is_monotone: bool = True,
    ) -> None:
        self.statement = statement
        self.is_monotone = is_monotone
        self._binding = bind(statement, given, family, free)

    def _along(self, name: str, others: Mapping[str, int | fmpq]) -> Problem:
        numbers = self._binding.numbers | {other: fmpq(v) for other, v in others.items()}
        return problem_for(
            self._binding, unknown_in(self._binding, name, name != ACCURACY), numbers
        )

    def _admits(self, values: Mapping[str, int | fmpq]) -> bool:
        return all(self._binding.variable(k).bounds.admits(fmpq(v)) for k, v in values.items())

    def least(self, name: str, others: Mapping[str, int]) -> Value | None:
        """The least value from which the conditions hold for good, as `solve` finds it.

        Where more examples can hurt, it is the first m at which they hold, if one is found.
        """
        if not self._admits(others):
            return None
        if name == EXAMPLES and not self.is_monotone:
            return _first_of_a_window(self._along(name, others))
        finding = find(self._along(name, others), DEFAULT_SECONDS)
        if finding.kind == "undecided":
            raise UndecidedError(wording.undecided_sentence(finding))
        return finding.value if finding.kind == "least" else None

    def enough_tasks(self, m: int) -> int | None:
        """An n from which m examples are enough for good: the least, if time allows."""
        problem = self._along(TASKS, {EXAMPLES: m})
        spans = find(problem, DEFAULT_SECONDS, use_prover=False).spans
        return int(spans[-1].lo or problem.axis.lo) if spans and spans[-1].hi is None else None

    def first_tasks(
        self, start: int, stop: int | None, others: Mapping[str, int | fmpq]
    ) -> int | None:
        """The first n from `start` to `stop` at which the conditions are not shown to fail."""
        problem = self._along(TASKS, others)
        axis = problem.axis
        axis.lo = max(axis.lo, start)
        axis.hi = min((end for end in (axis.hi, stop) if end is not None), default=None)
        if (axis.hi is not None and axis.lo > axis.hi) or not self._admits(others):
            return None
        if problem.holds_at(axis.lo):
            return int(axis.lo)
        if top := problem.top_segments():
            end = top[0].hi
            if any(each.over(axis.lo, end).truth is Truth.FAILS for each in problem.conditions):
                return int(end) + 1
        segments = problem.segments(_SECONDS_TO_SCAN, use_prover=False)
        return next((s.lo for s in segments if s.truth in (Truth.HOLDS, Truth.UNKNOWN)), None)

    def holds_at(self, n: int, m: int) -> bool:
        problem = self._along(TASKS, {EXAMPLES: m})
        return problem.axis.lo <= n and problem.holds_at(n)

    def fails_in(
        self, tasks: tuple[int, int], examples: tuple[int, int], others: Mapping[str, fmpq]
    ) -> bool:
        """Whether a condition certainly fails for every n and m between those ends."""
        numbers = self._binding.numbers | dict(others)
        first, last = (Interval.between(arb(ends[0]), arb(ends[1])) for ends in (tasks, examples))
        span = Span(tree.Variable(EXAMPLES), last, True)
        links = (link for c in self._binding.parts.conditions for link in tree.relations(c.tree))
        with precision(_BOX_BITS):
            for link in links:
                margin = node_in(tree.sub(*tree.ordered_sides(link)), TASKS, EXAMPLES)
                with suppress(*NO_ENCLOSURE):
                    jet = Slopes(dict(numbers), first, True, span).jet(margin)
                    if not jet.value.is_negative and jet.slope.lo >= 0:
                        most = Interval.around(arb(tasks[1]))
                        jet = Slopes(dict(numbers), most, True, span).jet(margin)
                    if jet.value.is_negative:
                        return True
        return False

    def with_many_tasks(self, m: int) -> bool | None:
        """Whether m examples per task are enough for all large n, or for none. None if unsure."""
        problem = self._along(TASKS, {EXAMPLES: m})
        if problem.axis.hi is not None:
            return False
        truths = {each.over(FAR, None).truth for each in problem.everything}
        if truths & {Truth.FAILS, Truth.UNDEFINED}:
            return False
        return True if truths == {Truth.HOLDS} else None


def _first_of_a_window(problem: Problem) -> int | None:
    """Climbs towards the m with most to spare until one holds, then settles all below it."""

    @cache
    def spare(m: int) -> float:
        with precision(_BOX_BITS):
            sizes = [each.imbalance(m) for each in problem.conditions]
        return min(-math.inf if size is None else float(size) for size in sizes)

    low, high = problem.axis.lo, MOST_EXAMPLES
    while high - low > 2:
        step = (high / low) ** (1 / 3)
        left = max(int(low * step), low + 1)
        right = max(int(left * step), left + 1)
        if spare(left) > 0:
            low = high = left
        else:
            low, high = (left, high) if spare(left) < spare(right) else (low, right)
    for m in range(low, high + 1):
        if problem.holds_at(m):
            segments = problem.up_to(m).segments(_SECONDS_TO_SCAN, use_prover=False)
            return next((int(s.lo) for s in segments if s.truth is Truth.HOLDS), m)
    return None
