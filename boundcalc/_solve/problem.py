"""Conditions in one unknown, and the segments on which they all hold."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, reduce
from itertools import takewhile

from flint import arb, fmpq

from boundcalc._formula import tree
from boundcalc._formula.domain import domain
from boundcalc._formula.tree import Relation
from boundcalc._model.variable import End, Range, Variable
from boundcalc._numeric.precision import precision
from boundcalc._solve.axis import LEAST_BITS, MAX_ANSWER_BITS, Axis, Position, RealAxis, WholeAxis
from boundcalc._solve.conjecture import with_prover
from boundcalc._solve.estimate import estimate
from boundcalc._solve.inequality import Inequality, Setting, Truth, inequalities
from boundcalc._solve.partition import Segment, counted_down, gap, merged, partition
from boundcalc._solve.unknowns import POSITIVE, is_plain, plain_limit

_WHOLE_STARTS = (2**40, 2**32)
_SMALL_STARTS = (11, 45)
# Not round, since formulas tend to be singular at 1 and at 1/2.
_REAL_STARTS = (arb(0.171875), arb(0.296875))
_FAR_BELOW = arb(2) ** -40
_FAR = 1 << 4096
_SHARE_FOR_INTERVALS = 0.3
_AT_THE_LIMIT = arb((1, MAX_ANSWER_BITS)), arb((1, MAX_ANSWER_BITS + 1))
_BEYOND_THE_LIMIT = arb((1, 1 << 200)), None


class Problem:
    """`conditions` must hold; `side_conditions` only limit the values that come into question."""

    def __init__(
        self,
        variable: Variable,
        conditions: Sequence[Relation],
        side_conditions: Sequence[Relation],
        numbers: dict[str, fmpq],
    ) -> None:
        self.variable = variable
        self.formulas = conditions, side_conditions
        name, bounds, self._others = variable.name, variable.bounds, []
        for condition in side_conditions:
            limit = plain_limit(condition, name, numbers)
            bounds = bounds.narrowed(limit) if limit else bounds
            self._others += [] if limit else [condition]
        self.edge = None if variable.whole else _domain_edge(conditions, name, numbers, bounds)
        """Where the domain ends within the range. The search stops there."""
        self.searched = bounds.narrowed(Range(None, self.edge)) if self.edge else bounds
        self.axis: Axis = WholeAxis(bounds) if variable.whole else RealAxis(self.searched)
        self.axis.bounds = bounds
        self.may_have_gaps = False
        """Whether a range was shown to hold only wherever the formula has a value."""
        self.setting = Setting(name, self.axis, numbers)
        self.conditions = inequalities(conditions, self.setting)
        self.side_conditions = inequalities(self._others, self.setting)

    def mirrored(self) -> "Problem | None":
        """The same for the negative values, with their signs turned."""
        low, high = (end and End(-end.value, end.is_open) for end in self.axis.bounds)
        if low and low.value <= 0:
            return None
        turned = {self.variable.name: -tree.Variable(self.variable.name)}
        conditions, others = (
            [
                Relation(tree.substitute(c.lhs, turned), c.op, tree.substitute(c.rhs, turned))
                for c in group
            ]
            for group in (self.formulas[0], self._others)
        )
        variable = replace(self.variable, range=str(POSITIVE.narrowed(Range(high, low))))
        return Problem(variable, conditions, others, self.setting.numbers)

    def where_defined(self, a: Position, b: Position) -> Truth:
        truths = {each.where_defined(a, b) for each in self.everything}
        return (
            Truth.FAILS
            if Truth.FAILS in truths
            else Truth.UNKNOWN
            if Truth.UNKNOWN in truths
            else Truth.HOLDS
        )

    def may_hold_below(self, x: Position) -> bool:
        """A quick opinion, from the least values."""
        axis = self.axis
        start = axis.lo if axis.is_whole or axis.lo > 0 else (arb(x) * _FAR_BELOW).mid()
        return bool(self.mirrored()) or self.holds_at(start)

    def with_number(self, name: str, number: fmpq) -> "Problem":
        return Problem(self.variable, *self.formulas, self.setting.numbers | {name: number})

    def __reduce__(self) -> tuple[object, ...]:
        return (
            Problem,
            (self.variable, *self.formulas, self.setting.numbers),
            {"may_have_gaps": self.may_have_gaps},
        )

    @cached_property
    def everything(self) -> list[Inequality]:
        return [*self.side_conditions, *self.conditions]

    def _guess(self) -> Position:
        """The highest of the conditions' estimated boundaries."""
        axis = self.axis
        starts: Sequence[Position] = _WHOLE_STARTS
        if axis.is_whole and any(tree.has_binder(each.relation) for each in self.conditions):
            starts = _SMALL_STARTS
        elif not axis.is_whole:
            if axis.hi is not None and axis.hi <= axis.lo:
                return None
            width = max(axis.lo, arb(1)) if axis.hi is None else axis.hi - axis.lo
            starts = [(axis.lo + width * share).mid() for share in _REAL_STARTS]
        guesses = [estimate(condition, *starts) for condition in self.conditions]
        return max((guess for guess in guesses if guess is not None), default=None)

    def with_one_turn(self) -> list[Segment] | None:
        """A last resort for a binder. Each segment has its truth wherever the formula has one."""
        axis, (condition, *others) = self.axis, self.everything
        if others or self.mirrored() or not tree.has_binder(condition.relation):
            return None
        from boundcalc._solve.instances import direction

        with precision(LEAST_BITS):
            x = axis.interval(axis.lo, axis.hi)
            way = direction(condition.relation, self.variable.name, self.setting.numbers, x)
        if not way or (guess := self._guess()) is None:
            return None
        end, start = axis.around(guess)
        first, last = (Truth.FAILS, Truth.HOLDS)[::way]
        is_inside = axis.lo <= end and (axis.hi is None or start <= axis.hi)
        if not (is_inside and condition.at(end) is first and condition.at(start) is last):
            return None
        self.may_have_gaps = True
        return [Segment(axis.lo, end, first), *gap(axis, end, start), Segment(start, axis.hi, last)]

    def holds_at(self, place: Position) -> bool:
        return all(each.at(place) is Truth.HOLDS for each in self.everything)

    def top_segments(self) -> list[Segment] | None:
        """The usual case, quickly: a guessed boundary above which everything provably holds.

        What lies below the one failing point is left unknown.
        """
        axis, guess = self.axis, self._guess()
        if guess is None:
            return None
        end, start = axis.around(guess)
        if end <= axis.lo or (axis.hi is not None and start >= axis.hi):
            return None
        if all(condition.at(end) is not Truth.FAILS for condition in self.conditions):
            return None
        for each in self.everything:
            if axis.is_whole and each.holds_by_convexity(start):
                continue
            truth = each.over(start, axis.hi).truth
            if truth is Truth.UNKNOWN and not axis.is_whole and each.sharpen():
                truth = each.over(start, axis.hi).truth
            if truth is not Truth.HOLDS:
                if not each.keeps(Truth.HOLDS, start, axis.hi):
                    return None
                self.may_have_gaps = True
        return [
            Segment(end, end, Truth.FAILS),
            *gap(axis, end, start),
            Segment(start, axis.hi, Truth.HOLDS),
        ]

    def segments(self, seconds: float, use_prover: bool = True) -> list[Segment]:
        """The whole range, cut into segments."""
        axis = self.axis
        if axis.hi is not None and (axis.lo > axis.hi or (axis.hi == 0 and not axis.is_whole)):
            return []
        share = _SHARE_FOR_INTERVALS if use_prover else 1
        deadline = time.thread_time() + seconds * share
        proof_seconds = seconds * (1 - share) / max(len(self.conditions), 1)
        segments = [Segment(axis.lo, axis.hi, Truth.HOLDS)]
        for inequality in self.everything:
            segments = merged(
                piece
                for segment in segments
                for piece in self._refined(segment, inequality, deadline, proof_seconds)
            )
        return segments

    def _refined(
        self, segment: Segment, by: Inequality, deadline: float, proof_seconds: float
    ) -> list[Segment]:
        if segment.truth not in (Truth.HOLDS, Truth.UNKNOWN):
            return [segment]
        pieces = partition(by, segment.lo, segment.hi, max(deadline, time.thread_time() + 0.05))
        pieces = self._carried_on(by, pieces)
        if proof_seconds and self.axis.is_whole:
            pieces = counted_down(by, pieces, deadline + proof_seconds / 2)
        if proof_seconds:
            pieces = with_prover(by, pieces, time.monotonic() + proof_seconds)
        outcome: dict[Truth, Truth] = {Truth.HOLDS: segment.truth}
        if by in self.side_conditions:
            outcome |= dict.fromkeys([Truth.FAILS, Truth.UNDEFINED], Truth.EXCLUDED)
        return [piece._replace(truth=outcome.get(piece.truth, piece.truth)) for piece in pieces]

    def _carried_on(self, by: Inequality, pieces: list[Segment]) -> list[Segment]:
        """Takes the last truth that was found on to the top, through what is unknown."""
        known = [i for i, piece in enumerate(pieces) if piece.truth is not Truth.UNKNOWN]
        truth = pieces[known[-1]].truth if known else Truth.UNKNOWN
        run = [*takewhile(lambda i: pieces[i].truth is truth, reversed(known))]
        if truth not in (Truth.HOLDS, Truth.FAILS) or run[-1] == len(pieces) - 1:
            return pieces
        first, top = pieces[run[-1]], pieces[-1].hi
        if first.lo == 0 or not by.keeps(truth, first.lo, top):
            return pieces
        self.may_have_gaps |= truth is Truth.HOLDS
        return [*pieces[: run[-1]], first._replace(hi=top)]

    def seems_solvable(self, seconds: float) -> bool:
        """A quick opinion, for searches over another variable. It certifies nothing."""
        if self.axis.is_whole and self.axis.hi is None:
            places = (_FAR, None), (self.axis.lo, self.axis.lo)
            return any(
                all(e.over(*p).truth is Truth.HOLDS for e in self.everything) for p in places
            )
        segments = self.top_segments() or self.segments(seconds, use_prover=False)
        return any(segment.truth is Truth.HOLDS for segment in segments)

    def turns_past_limit(self) -> bool:
        """Whether the conditions certainly change truth beyond the largest whole answer."""
        if not self.axis.is_whole or self.axis.hi is not None:
            return False
        # Real positions need no more precision for being large.
        real = Problem(replace(self.variable, whole=False), *self.formulas, self.setting.numbers)

        def truth(a: Position, b: Position) -> Truth:
            truths = {each.over(a, b).truth for each in real.everything}
            holds = Truth.HOLDS if truths == {Truth.HOLDS} else Truth.UNKNOWN
            return Truth.FAILS if Truth.FAILS in truths else holds

        return {truth(*_AT_THE_LIMIT), truth(*_BEYOND_THE_LIMIT)} == {Truth.HOLDS, Truth.FAILS}

    def up_to(self, x: Position) -> "Problem":
        """The same problem on an axis that ends at x."""
        shorter = Problem(self.variable, *self.formulas, self.setting.numbers)
        shorter.axis.hi = x
        shorter.edge, shorter.searched = None, self.axis.bounds._replace(high=None)
        return shorter

    def failing_at(self, x: Position) -> list[Inequality]:
        return [condition for condition in self.conditions if condition.at(x) is not Truth.HOLDS]


def _domain_edge(
    conditions: Sequence[Relation], unknown: str, numbers: dict[str, fmpq], bounds: Range
) -> End | None:
    limits = (plain_limit(need, unknown, numbers) for need in _needs(tuple(conditions), unknown))
    ends = (Range(None, limit.high) for limit in limits if limit and limit.high)
    edge = reduce(Range.narrowed, ends, bounds).high
    is_inside = edge and edge.value > max(bounds.low.value if bounds.low else 0, 0)
    return edge if is_inside and not (bounds.high and bounds.high == edge) else None


@lru_cache(maxsize=1024)
def _needs(conditions: tuple[Relation, ...], unknown: str) -> list[Relation]:
    needs = dict.fromkeys(need.condition for each in conditions for need in domain(each))
    return [need for need in needs if isinstance(need, Relation) and is_plain(need, unknown)]
