"""Reads an answer, with what certifies it, off a problem's segments."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, NamedTuple

from flint import arb, fmpq

from boundcalc._numeric import Real, Rounding
from boundcalc._numeric.precision import precision
from boundcalc._numeric.real import as_rational, rounded
from boundcalc._solve.axis import Position
from boundcalc._solve.inequality import Inequality, Truth
from boundcalc._solve.partition import Segment, is_sliver
from boundcalc._solve.problem import Problem
from boundcalc._solve.second_check import check_again

Value = int | Real
Kind = Literal["least", "greatest", "only", "set", "none", "undecided"]

_BITS = 192
_MAX_EXACT_EXPONENT = 5000


class Span(NamedTuple):
    """Values on which the conditions hold. An end is None where the variable's own range ends."""

    lo: Value | None
    hi: Value | None


@dataclass(frozen=True)
class Finding:
    """`beyond` is the segment just past the answer, on the side where the conditions fail."""

    problem: Problem
    kind: Kind
    segments: list[Segment]
    spans: list[Span]
    value: Value | None = None
    beyond: Segment | None = None

    @property
    def step_back(self) -> Position:
        """The nearest position past the answer that was settled."""
        if self.beyond is None:
            return None
        return self.beyond.lo if self.kind == "greatest" else self.beyond.hi


def find(problem: Problem, seconds: float, use_prover: bool = True) -> Finding:
    return read_off(problem, problem.top_segments() or problem.segments(seconds, use_prover))


def read_off(problem: Problem, segments: list[Segment]) -> Finding:
    check_again(problem, segments)
    spans = [_span(problem, segments, i) for i, s in enumerate(segments) if s.truth is Truth.HOLDS]
    solid = [s for i, s in enumerate(segments) if not _is_mere_edge(problem, segments, i)]
    kind, index = _classify(problem, solid)
    if kind == "none" and len(solid) < len(segments):
        kind = "undecided"
    if not problem.axis.is_whole:
        shown = [span for span in spans if _is_inhabited(problem, span)]
        if shown != spans and not (kind == "least" and shown[-1:] == spans[-1:]):
            kind = "undecided"
        spans = shown
    if kind not in ("least", "greatest", "only"):
        return Finding(problem, kind, segments, spans)
    span = spans[-1]
    value = span.hi if kind == "greatest" else span.lo
    neighbour = index + 1 if kind == "greatest" else index - 1
    beyond = solid[neighbour] if 0 <= neighbour < len(solid) else None
    return Finding(problem, kind, segments, spans, value, beyond)


def rounded_outwards(finding: Finding) -> Finding:
    """For a conclusion: from x <= pi follows x <= 3.15, but not x <= 3.14."""
    value = finding.value
    if not isinstance(value, Real) or finding.beyond is None:
        return finding
    outwards: Rounding = "up" if finding.kind == "greatest" else "down"
    if value.rounding == "exact":
        return replace(finding, value=Real(value.mantissa, value.exponent, "exact", outwards))
    with precision(_BITS):
        short = rounded(finding.problem.axis.number(finding.step_back), outwards)
    return replace(finding, value=Real(short.mantissa, short.exponent, outwards))


def _is_mere_edge(problem: Problem, segments: list[Segment], index: int) -> bool:
    """Whether a segment is only the doubt at a boundary, and hides no lone exception."""
    sliver = segments[index]
    if not is_sliver(problem.axis, sliver):
        return False
    beside = [segments[i].truth for i in (index - 1, index + 1) if 0 <= i < len(segments)]
    if len(set(beside)) < len(beside):
        return False
    if Truth.HOLDS in beside:
        return True
    return any(each.never_holds(sliver.lo, sliver.hi) for each in problem.everything)


def _decimal_in(problem: Problem, sliver: Segment) -> fmpq | None:
    """The number in a sliver that an answer's digits can write, if there is one."""
    with precision(_BITS):
        short = rounded(problem.axis.number(sliver.lo), "up")
        if abs(short.exponent) >= _MAX_EXACT_EXPONENT:
            return None
        number = as_rational(short)
        return number if sliver.lo <= number <= sliver.hi else None


def _is_inhabited(problem: Problem, span: Span) -> bool:
    """A real span can be narrower than the last digit of its rounded ends."""
    ends = [
        (value, False)
        if value is not None or end is None
        else (Fraction(int(end.value.p), int(end.value.q)), end.is_open)
        for value, end in zip(span, problem.axis.bounds, strict=True)
    ]
    (lo, is_open_below), (hi, is_open_above) = ends
    if lo is None or hi is None:
        return True
    return bool(lo < hi if is_open_below or is_open_above else lo <= hi)


def _classify(problem: Problem, segments: list[Segment]) -> tuple[Kind, int]:
    """The shape of the solution set, and the index of the segment that holds the answer."""
    truths = [segment.truth for segment in segments]
    live = [index for index, truth in enumerate(truths) if truth is not Truth.EXCLUDED]
    holding = [index for index in live if truths[index] is Truth.HOLDS]
    if holding and holding[-1] == live[-1]:
        top = holding[-1]
        before = truths[top - 1] if top else None
        is_endless = segments[top].hi is None
        if before in (Truth.FAILS, Truth.UNDEFINED):
            return "least", top
        if before in (None, Truth.EXCLUDED) and is_endless and problem.axis.is_whole:
            return "least", top
    if Truth.UNKNOWN in truths:
        return "undecided", 0
    if len(holding) != 1:
        return ("set" if holding else "none"), 0
    (only,) = holding
    if Truth.FAILS not in truths[:only] and only != live[-1]:
        return "greatest", only
    return (
        "only" if segments[only].lo == segments[only].hi and problem.axis.is_whole else "set"
    ), only


def _span(problem: Problem, segments: list[Segment], index: int) -> Span:
    segment, axis = segments[index], problem.axis
    if axis.is_whole:
        return Span(segment.lo, segment.hi)
    is_first, is_last = index == 0, index == len(segments) - 1
    return Span(
        None if is_first else _real_end(problem, segment.lo, segments[index - 1], "up"),
        None if is_last else _real_end(problem, segment.hi, segments[index + 1], "down"),
    )


def _real_end(problem: Problem, end: arb, outside: Segment, inwards: Rounding) -> Real:
    """The end as a decimal inside the segment, or just outside if the conditions still hold."""
    number = _decimal_in(problem, outside) if is_sliver(problem.axis, outside) else None
    trend = 1 if inwards == "up" else -1
    if number is None or not all(
        _holds_from(each, number, outside, trend) for each in problem.everything
    ):
        number, is_exact = problem.axis.number(end), False
    else:
        is_exact = any(each.turns_at(number, *outside[:2]) for each in problem.everything)
    with precision(_BITS):
        short = rounded(number, inwards)
    return short if is_exact else Real(short.mantissa, short.exponent, inwards)


def _holds_from(inequality: Inequality, number: fmpq, sliver: Segment, trend: int) -> bool:
    if inequality.at_number(number, _BITS) is not Truth.HOLDS:
        return False
    survey = inequality.over(sliver.lo, sliver.hi)
    return survey.truth is Truth.HOLDS or survey.trend == trend
