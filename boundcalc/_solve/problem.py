"""Conditions in one unknown, and the segments on which they all hold."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from flint import arb, fmpq

from boundcalc._formula.tree import Relation
from boundcalc._model.variable import Variable
from boundcalc._solve.axis import MAX_ANSWER_BITS, Axis, Position, RealAxis, WholeAxis
from boundcalc._solve.conjecture import with_prover
from boundcalc._solve.estimate import estimate
from boundcalc._solve.inequality import Inequality, Setting, Truth, inequalities
from boundcalc._solve.partition import Segment, gap, merged, partition
from boundcalc._solve.unknowns import plain_limit

_WHOLE_STARTS = (2**40, 2**32)
_REAL_STARTS = (arb(2) ** -12, arb(2) ** -8)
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
        bounds, others = variable.bounds, []
        for condition in side_conditions:
            limit = plain_limit(condition, variable.name, numbers)
            bounds = bounds.narrowed(limit) if limit else bounds
            others += [] if limit else [condition]
        self.axis: Axis = WholeAxis(bounds) if variable.whole else RealAxis(bounds)
        self.setting = Setting(variable.name, self.axis, numbers)
        self.conditions = inequalities(conditions, self.setting)
        self.side_conditions = inequalities(others, self.setting)

    def with_number(self, name: str, number: fmpq) -> "Problem":
        return Problem(self.variable, *self.formulas, self.setting.numbers | {name: number})

    def __reduce__(self) -> tuple[object, ...]:
        return Problem, (self.variable, *self.formulas, self.setting.numbers)

    @cached_property
    def everything(self) -> list[Inequality]:
        return [*self.side_conditions, *self.conditions]

    def top_segments(self) -> list[Segment] | None:
        """The usual case, quickly: a guessed boundary above which everything provably holds.

        What lies below the one failing point is left unknown.
        """
        axis = self.axis
        starts = _WHOLE_STARTS if axis.is_whole else _REAL_STARTS
        guesses = [estimate(condition, *starts) for condition in self.conditions]
        guess = max((guess for guess in guesses if guess is not None), default=None)
        if guess is None:
            return None
        end, start = axis.around(guess)
        if end <= axis.lo or (axis.hi is not None and start >= axis.hi):
            return None
        if all(condition.at(end) is not Truth.FAILS for condition in self.conditions):
            return None
        if any(each.over(start, axis.hi).truth is not Truth.HOLDS for each in self.everything):
            return None
        return [
            Segment(end, end, Truth.FAILS),
            *gap(axis, end, start),
            Segment(start, axis.hi, Truth.HOLDS),
        ]

    def segments(self, seconds: float, use_prover: bool = True) -> list[Segment]:
        """The whole range, cut into segments."""
        axis = self.axis
        if axis.hi is not None and axis.lo > axis.hi:
            return []
        now = time.monotonic()
        deadline = now + seconds * (_SHARE_FOR_INTERVALS if use_prover else 1)
        proof_deadline = now + seconds if use_prover else None
        segments = [Segment(axis.lo, axis.hi, Truth.HOLDS)]
        for inequality in self.everything:
            segments = merged(
                piece
                for segment in segments
                for piece in self._refined(segment, inequality, deadline, proof_deadline)
            )
        return segments

    def _refined(
        self, segment: Segment, by: Inequality, deadline: float, proof_deadline: float | None
    ) -> list[Segment]:
        if segment.truth not in (Truth.HOLDS, Truth.UNKNOWN):
            return [segment]
        pieces = partition(by, segment.lo, segment.hi, max(deadline, time.monotonic() + 0.05))
        if proof_deadline:
            pieces = with_prover(by, pieces, proof_deadline)
        outcome: dict[Truth, Truth] = {Truth.HOLDS: segment.truth}
        if by in self.side_conditions:
            outcome |= dict.fromkeys([Truth.FAILS, Truth.UNDEFINED], Truth.EXCLUDED)
        return [piece._replace(truth=outcome.get(piece.truth, piece.truth)) for piece in pieces]

    def seems_solvable(self, seconds: float) -> bool:
        """A quick opinion, for searches over another variable. It certifies nothing."""
        if self.axis.is_whole and self.axis.hi is None:
            return all(each.over(_FAR, None).truth is Truth.HOLDS for each in self.everything)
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
        return shorter

    def failing_at(self, x: Position) -> list[Inequality]:
        return [condition for condition in self.conditions if condition.at(x) is not Truth.HOLDS]
