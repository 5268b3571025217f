"""The whole range of an unknown, below 0 too, in stretches that know if their ends are exact."""

from collections.abc import Iterator
from typing import NamedTuple

from flint import arb, fmpq

from boundcalc._formula.functions import Value
from boundcalc._model.variable import End
from boundcalc._solve import slivers
from boundcalc._solve.axis import Position
from boundcalc._solve.inequality import Truth
from boundcalc._solve.partition import Segment, is_sliver
from boundcalc._solve.problem import Problem
from boundcalc._solve.second_check import check_again, check_at


class Edge(NamedTuple):
    """A position that the search reached, or, as an `fmpq`, a point that was settled exactly."""

    place: Position
    is_open: bool = False

    def __reduce__(self) -> tuple[object, ...]:
        """Arb's numbers cannot be pickled, but their mantissas and exponents can."""
        if isinstance(self.place, arb):
            return _unpickled, (*map(int, self.place.man_exp()),)
        return Edge, tuple(self)

    def __neg__(self) -> "Edge":
        return Edge(
            self.place.neg(True) if isinstance(self.place, arb) else -self.place, self.is_open
        )


def _unpickled(mantissa: int, exponent: int) -> Edge:
    return Edge(arb((mantissa, exponent)))


class Stretch(NamedTuple):
    """An edge is None where the variable's own range ends.

    A sliver is narrower than an answer's last digit. Where it is unknown, `leans` may say what it
    is wherever the formula has a value.
    """

    lo: Edge | None
    hi: Edge | None
    truth: Truth
    is_sliver: bool = False
    leans: Truth = Truth.UNKNOWN


def all_stretches(problem: Problem, seconds: float, use_prover: bool = True) -> list[Stretch]:
    found = []
    if mirror := problem.mirrored():
        below = stretches(mirror, mirror.segments(seconds / 2, use_prover))
        found = [s._replace(lo=s.hi and -s.hi, hi=s.lo and -s.lo) for s in reversed(below)]
    origin = fmpq(0)
    has_zero = not problem.axis.is_whole and problem.axis.bounds.admits(origin)
    above = stretches(problem, problem.segments(seconds / (2 if mirror else 1), use_prover))
    if problem.axis.is_whole and found and above:
        found[-1], above[0] = found[-1]._replace(hi=Edge(-1)), above[0]._replace(lo=Edge(0))
    elif found or has_zero:
        gap = Edge(origin, True)
        found[-1:] = [s._replace(hi=s.hi or gap) if has_zero or above else s for s in found[-1:]]
        above[:1] = [s._replace(lo=s.lo or gap) for s in above[:1]]
        found += [_point(problem, origin)] if has_zero else []
    return _joined([*found, *above])


def stretches(problem: Problem, segments: list[Segment]) -> list[Stretch]:
    """Those of the positive values. Each is checked again on the formula as typed."""
    check_again(problem, segments)
    axis = problem.axis
    found: list[Stretch] = []
    for index, (lo, hi, truth) in enumerate(segments):
        if is_sliver(axis, segments[index]):
            beside = [
                s.truth for s in segments[max(index - 1, 0) : index + 2] if s.truth is not truth
            ]
            found += _inside(problem, segments[index], beside)
        else:
            found.append(Stretch(Edge(lo), None if hi is None else Edge(hi), truth))
    if found and not axis.is_whole:
        if segments[0].lo == axis.lo:
            found[0] = found[0]._replace(lo=None)
        found[-1] = found[-1]._replace(hi=problem.edge and Edge(*problem.edge))
    if problem.edge:
        found.append(
            Stretch(Edge(problem.edge.value, not problem.edge.is_open), None, Truth.UNDEFINED)
        )
    return _joined(found)


def _point(problem: Problem, point: fmpq) -> Stretch:
    truth = slivers.truth_at(problem, point)
    check_at(problem, point, truth)
    return Stretch(Edge(point), Edge(point), truth, True)


def _inside(problem: Problem, sliver: Segment, beside: list[Truth]) -> Iterator[Stretch]:
    lo, hi = Edge(sliver.lo), Edge(sliver.hi)
    is_plain = {*beside} == {Truth.HOLDS, Truth.FAILS}
    point = slivers.simple_point(problem, sliver, fractions=not is_plain)

    def part(start: Edge, end: Edge, truth: Truth) -> Stretch:
        is_open = truth is Truth.UNKNOWN and not is_plain
        return Stretch(
            start, end, truth, True, problem.where_defined(*sliver[:2]) if is_open else truth
        )

    if point is None:
        is_gap = beside == [Truth.HOLDS] * 2 and slivers.has_pole(problem, sliver)
        yield part(lo, hi, Truth.UNDEFINED if is_gap else Truth.UNKNOWN)
        return
    within, gap = problem.searched, Edge(point, True)
    if sliver.lo.fmpq() < point and not _is_end(within.low, point):
        yield part(lo, gap, slivers.truth_beside(problem, point, -1, sliver))
    if within.admits(point):
        yield _point(problem, point)
    if point < sliver.hi.fmpq() and not _is_end(within.high, point):
        yield part(gap, hi, slivers.truth_beside(problem, point, 1, sliver))


def _is_end(end: End | None, point: Value) -> bool:
    return end is not None and end.value == point


def _joined(parts: list[Stretch]) -> list[Stretch]:
    found: list[Stretch] = []
    for part in parts:
        if found and (last := found[-1]).truth is part.truth:
            leans = last.leans if last.leans is part.leans else Truth.UNKNOWN
            found[-1] = Stretch(
                last.lo, part.hi, part.truth, last.is_sliver and part.is_sliver, leans
            )
        else:
            found.append(part)
    return found
