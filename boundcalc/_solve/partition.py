"""Cuts the range of an unknown into segments on which an inequality holds or fails throughout."""

import time
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from boundcalc._solve.axis import Axis, Position, RealAxis
from boundcalc._solve.estimate import boundary
from boundcalc._solve.inequality import Inequality, Truth

_MAX_LOOKS = 4000
_LOOKS_BEFORE_ALGEBRA = 200
_FEW = 8
_MOST_COUNTED = 10**7
# Wider than one sliver, as a few may lie side by side; narrower than an answer's last digit.
_NEGLIGIBLE_BITS = 72


class Segment(NamedTuple):
    """From `lo` to `hi`, both included. On a real axis, neighbouring segments share an end."""

    lo: Position
    hi: Position
    truth: Truth


def partition(inequality: Inequality, lo: Position, hi: Position, deadline: float) -> list[Segment]:
    """Breadth first, so that when the budget runs out only the hard places are left unknown."""
    axis = inequality.setting.axis
    found: list[Segment] = []
    waiting = deque([(lo, hi)])
    for looks in range(_MAX_LOOKS):
        if looks == _LOOKS_BEFORE_ALGEBRA:
            inequality.sharpen()
        if not waiting or time.thread_time() > deadline:
            break
        a, b = waiting.popleft()
        truth, trend = inequality.over(a, b)
        if truth is Truth.UNKNOWN and trend and (crossing := _crossing(inequality, a, b, trend)):
            found += crossing
        elif truth is Truth.UNKNOWN and axis.is_whole and b is not None and b - a < _FEW:
            found += [Segment(x, x, inequality.at(x)) for x in range(a, b + 1)]
        elif truth is Truth.UNKNOWN and (cut := axis.split(a, b)):
            waiting += [(cut[1], b), (a, cut[0])]
        else:
            is_far = truth is Truth.UNKNOWN and not axis.are_neighbours(a, b)
            is_hopeless = is_far and inequality.where_defined(a, b) is Truth.FAILS
            found.append(Segment(a, b, Truth.FAILS if is_hopeless else truth))
    return merged([*found, *(Segment(a, b, Truth.UNKNOWN) for a, b in waiting)])


def counted_down(inequality: Inequality, segments: list[Segment], deadline: float) -> list[Segment]:
    """Below a whole range that holds for good, tries each value in turn until one does not."""
    segments = list(segments)
    while [s.truth for s in segments[-2:]] == [Truth.UNKNOWN, Truth.HOLDS]:
        (lo, x, _), top = segments[-2:]
        if x - lo > _MOST_COUNTED:
            break
        while x >= lo and time.thread_time() < deadline and inequality.at(x) is Truth.HOLDS:
            x -= 1
        rest = [Segment(lo, x - 1, Truth.UNKNOWN)] * (x > lo) + [Segment(x, x, inequality.at(x))]
        segments = merged([*segments[:-2], *(rest if x >= lo else ()), top._replace(lo=x + 1)])
        if x >= lo:
            break
    return segments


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
