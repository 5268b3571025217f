"""Cuts the range of an unknown into segments on which an inequality holds or fails throughout."""

import time
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from flint import arb

from boundcalc._solve.axis import Axis, Position, RealAxis
from boundcalc._solve.estimate import boundary
from boundcalc._solve.inequality import Inequality, Truth

_MAX_LOOKS = 4000
# Wider than one sliver, as a few may lie side by side; narrower than an answer's last digit.
_NEGLIGIBLE_BITS = 72


class Segment(NamedTuple):
    """From `lo` to `hi`, both included. On a real axis, neighbouring segments share an end."""

    lo: Position
    hi: Position
    truth: Truth

    def __reduce__(self) -> tuple[object, ...]:
        """Arb's numbers cannot be pickled, but their mantissas and exponents can."""
        ends = (tuple(map(int, x.man_exp())) if isinstance(x, arb) else x for x in self[:2])
        return _unpickled, (*ends, self.truth)


def _unpickled(lo: Position, hi: Position, truth: Truth) -> Segment:
    return Segment(*(arb(x) if isinstance(x, tuple) else x for x in (lo, hi)), truth=truth)


def partition(inequality: Inequality, lo: Position, hi: Position, deadline: float) -> list[Segment]:
    """Breadth first, so that when the budget runs out only the hard places are left unknown."""
    axis = inequality.setting.axis
    found: list[Segment] = []
    waiting = deque([(lo, hi)])
    for _ in range(_MAX_LOOKS):
        if not waiting or time.monotonic() > deadline:
            break
        a, b = waiting.popleft()
        truth, trend = inequality.over(a, b)
        if truth is Truth.UNKNOWN and trend and (crossing := _crossing(inequality, a, b, trend)):
            found += crossing
        elif truth is Truth.UNKNOWN and (cut := axis.split(a, b)):
            waiting += [(cut[1], b), (a, cut[0])]
        else:
            is_hopeless = truth is Truth.UNKNOWN and inequality.never_holds(a, b)
            found.append(Segment(a, b, Truth.FAILS if is_hopeless else truth))
    return merged([*found, *(Segment(a, b, Truth.UNKNOWN) for a, b in waiting)])


def _crossing(inequality: Inequality, a: Position, b: Position, trend: int) -> list[Segment]:
    first, last = (Truth.FAILS, Truth.HOLDS)[::trend]
    if inequality.at(a) is not first or inequality.at(b) is not last:
        return []
    end, start = boundary(inequality, a, b, first)
    between = gap(inequality.setting.axis, end, start)
    return [Segment(a, end, first), *between, Segment(start, b, last)]


def gap(axis: Axis, end: Position, start: Position) -> list[Segment]:
    """The unsettled segment, if any, between the end of one segment and the start of the next."""
    lo, hi = (end + 1, start - 1) if axis.is_whole else (end, start)
    return [Segment(lo, hi, Truth.UNKNOWN)] if lo <= hi else []


def merged(segments: Iterable[Segment]) -> list[Segment]:
    """In order, with like neighbours joined."""
    result: list[Segment] = []
    for segment in sorted(segments, key=lambda s: (s.lo, s.hi is None or s.hi > s.lo)):
        if result and result[-1].truth is segment.truth:
            result[-1] = result[-1]._replace(hi=segment.hi)
        else:
            result.append(segment)
    return result


def is_sliver(axis: Axis, segment: Segment) -> bool:
    """Whether the segment is the unavoidable doubt around a real boundary."""
    return (
        isinstance(axis, RealAxis)
        and segment.truth is Truth.UNKNOWN
        and axis.are_neighbours(segment.lo, segment.hi, _NEGLIGIBLE_BITS)
    )
