"""Reads an answer, with what certifies it, off the stretches of an unknown's range."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal, NamedTuple

from flint import fmpq

from boundcalc._formula.tree import Relation
from boundcalc._numeric import Real, Rounding
from boundcalc._numeric.binders import work
from boundcalc._numeric.precision import precision
from boundcalc._numeric.real import DIGITS, rounded
from boundcalc._solve import slivers
from boundcalc._solve.axis import LEAST_BITS, Position
from boundcalc._solve.inequality import Truth
from boundcalc._solve.problem import Problem
from boundcalc._solve.stretches import Edge, Stretch, all_stretches, stretches
from boundcalc._values import as_fraction
from boundcalc.errors import UndecidedError

Value = int | Real
Kind = Literal["least", "greatest", "only", "set", "none", "undecided"]

_SECONDS_FOR_THE_REST = 1.0


class Span(NamedTuple):
    """Values on which the conditions hold. An end is None where the variable's own range ends.

    Where they hold all the way to an exact boundary, but not at it, that is `above` or `below`.
    """

    lo: Value | None
    hi: Value | None
    above: Real | None = None
    below: Real | None = None

    @property
    def ends(self) -> tuple[Value | None, Value | None]:
        return (
            self.lo if self.above is None else self.above,
            self.hi if self.below is None else self.below,
        )


@dataclass(frozen=True)
class Finding:
    """`beyond` is the stretch just past the answer, on the side where the conditions fail.

    A value that `is_limit` is a confidence limit that reached 0 or 1, where they need not hold.
    `taken` are limits on the unknown that the formula only suggests.
    """

    problem: Problem
    kind: Kind
    stretches: list[Stretch]
    spans: list[Span]
    value: Value | None = None
    beyond: Stretch | None = None
    is_limit: bool = False
    is_top_only: bool = False
    taken: tuple[Relation, ...] = ()

    @property
    def step_back(self) -> Position:
        """The nearest position past the answer that was settled."""
        edge = self.beyond and (self.beyond.lo if self.kind == "greatest" else self.beyond.hi)
        return edge and edge.place

    @cached_property
    def everywhere(self) -> "Finding":
        """With the earlier ranges, if the search began at the answer and there seem to be some."""
        start = self.beyond and self.beyond.lo
        if not self.is_top_only or not start or not self.problem.may_hold_below(start.place):
            return self
        lower = self.problem.up_to(start.place)
        try:
            found = thoroughly(lower, _SECONDS_FOR_THE_REST, use_prover=False)
        except UndecidedError:
            return self
        parts, spans = [*found.stretches, *self.stretches], [*found.spans, *self.spans]
        return replace(self, stretches=parts, spans=spans, is_top_only=False)

    @property
    def is_complete(self) -> bool:
        """Whether the spans are all that there are."""
        is_open = any(s.truth is Truth.UNKNOWN and not s.is_sliver for s in self.stretches)
        return not (is_open or self.is_top_only)

    def at_limit(self, end: int) -> "Finding":
        value = Real(end, 0, "up" if end else "down")
        kind: Kind = "least" if end else "greatest"
        spans = [*(span for span in self.spans if span.lo != end), Span(value, value)]
        return Finding(self.problem, kind, self.stretches, spans, value, is_limit=True)


def quickly(problem: Problem) -> Finding | None:
    """The usual case, in which only the answer's neighbourhood and what lies above are searched."""
    # Most steps want this precision, which is dear to set for each.
    with precision(LEAST_BITS):
        if segments := problem.top_segments():
            return read_off(problem, stretches(problem, segments), is_top_only=True)
    return None


def thoroughly(problem: Problem, seconds: float, use_prover: bool = True) -> Finding:
    with in_time(seconds):
        finding = read_off(problem, all_stretches(problem, seconds, use_prover))
        if finding.kind == "undecided" and use_prover and (segments := problem.with_one_turn()):
            return read_off(problem, stretches(problem, segments))
        return finding


def find(problem: Problem, seconds: float, use_prover: bool = True) -> Finding:
    with in_time(seconds):
        return quickly(problem) or thoroughly(problem, seconds, use_prover)


def in_time(seconds: float) -> AbstractContextManager[None]:
    """Cuts binders short, with some grace in which to read off what the search has found."""
    return work.within(1.25 * seconds + 0.25)


def read_off(problem: Problem, parts: list[Stretch], is_top_only: bool = False) -> Finding:
    spans = [_span(problem, parts, i) for i, part in enumerate(parts) if part.truth is Truth.HOLDS]
    solid = [part for i, part in enumerate(parts) if not _is_mere_edge(parts, i)]
    kind, index = _classify(problem, solid, _reaches_the_edge(parts))
    if problem.may_have_gaps and kind not in ("least", "greatest"):
        kind = "undecided"
    shown = [span for span in spans if problem.axis.is_whole or _is_inhabited(problem, span)]
    if shown != spans and not (kind == "least" and shown[-1:] == spans[-1:]):
        kind = "undecided"
    finding = partial(Finding, problem, stretches=parts, spans=shown, is_top_only=is_top_only)
    if _rounds_up_to_one(problem, solid):
        return replace(finding(kind).at_limit(1), is_top_only=is_top_only)
    if kind in ("greatest", "set") and _falls_to_zero(problem, solid):
        return finding("least", value=Real(0, 0, "exact", "up"))
    if kind not in ("least", "greatest", "only"):
        return finding(kind)
    value = spans[-1].hi if kind == "greatest" else spans[-1].lo
    if value is None:
        return finding("set")
    neighbour = index + 1 if kind == "greatest" else index - 1
    beyond = solid[neighbour] if 0 <= neighbour < len(solid) else None
    return finding(kind, value=value, beyond=beyond)


def rounded_outwards(finding: Finding) -> Finding:
    """For a conclusion: from x <= pi follows x <= 3.15, but not x <= 3.14."""
    value = finding.value
    if not isinstance(value, Real) or finding.beyond is None:
        return finding
    outwards: Rounding = "up" if finding.kind == "greatest" else "down"
    if value.rounding == "exact":
        return replace(finding, value=Real(value.mantissa, value.exponent, "exact", outwards))
    with precision(slivers.BITS):
        short = rounded(finding.problem.axis.number(finding.step_back), outwards)
    return replace(finding, value=Real(short.mantissa, short.exponent, outwards))


def _is_mere_edge(parts: list[Stretch], index: int) -> bool:
    """Whether a stretch is only the doubt at a boundary, and hides no lone exception."""
    sliver = parts[index]
    if not (sliver.is_sliver and sliver.truth is Truth.UNKNOWN):
        return False
    beside = [parts[i].truth for i in (index - 1, index + 1) if 0 <= i < len(parts)]
    return beside.count(Truth.HOLDS) == 1 or (
        sliver.leans is Truth.FAILS and Truth.HOLDS not in beside
    )


def _reaches_the_edge(parts: list[Stretch]) -> bool:
    """Whether, past the last stretch that holds, the conditions hold wherever they have a value."""
    for part in reversed(parts):
        if part.truth is Truth.HOLDS:
            return True
        if part.truth is Truth.FAILS or (
            part.truth is Truth.UNKNOWN and part.leans is not Truth.HOLDS
        ):
            return False
    return False


def _classify(problem: Problem, parts: list[Stretch], reaches_the_edge: bool) -> tuple[Kind, int]:
    """The shape of the solution set, and the index of the stretch that holds the answer."""
    truths = [part.truth for part in parts]
    live = [index for index, truth in enumerate(truths) if truth is not Truth.EXCLUDED]
    holding = [index for index in live if truths[index] is Truth.HOLDS]
    if holding and (holding[-1] == live[-1] or reaches_the_edge):
        top = holding[-1]
        before = truths[top - 1] if top else None
        has_failed = Truth.FAILS in truths[:top] or len(holding) > 1 or top == live[-1]
        if before in (Truth.FAILS, Truth.UNDEFINED) and has_failed:
            return "least", top
        if before in (None, Truth.EXCLUDED) and parts[top].hi is None and problem.axis.is_whole:
            return "least", top
    if Truth.UNKNOWN in truths:
        return "undecided", 0
    if len(holding) != 1:
        return ("set" if holding else "none"), 0
    (only,) = holding
    if Truth.FAILS not in truths[:only] and only != live[-1]:
        return "greatest", only
    lo, hi = parts[only][:2]
    return ("only" if lo and hi and lo.place == hi.place else "set"), only


def _rounds_up_to_one(problem: Problem, parts: list[Stretch]) -> bool:
    """Whether the conditions turn true for good only nearer to 1 than the digits can show."""
    high = problem.searched.high
    ends = [part.hi for part in parts if part.truth is Truth.FAILS]
    if problem.axis.is_whole or high is None or high.value != 1 or not ends or not ends[-1]:
        return False
    with precision(slivers.BITS):
        is_near = bool(0 < 1 - ends[-1].place < fmpq(1, 10**DIGITS))
    if is_near and not high.is_open:
        return slivers.truth_at(problem, fmpq(1)) is Truth.HOLDS
    return is_near and slivers.holds_just_below(problem, fmpq(1))


def _falls_to_zero(problem: Problem, parts: list[Stretch]) -> bool:
    """Whether they hold from 0 to 1, where the domain ends, and bound the unknown from below."""
    is_unit = problem.edge is not None and problem.edge.value == 1 and problem.axis.lo == 0
    return (
        is_unit
        and [part.truth for part in parts] == [Truth.HOLDS, Truth.UNDEFINED]
        and problem.mirrored() is None
        and all(each.rises(problem.axis.lo, problem.axis.hi) for each in problem.conditions)
        and slivers.truth_at(problem, fmpq(0)) is Truth.HOLDS
    )


def _is_inhabited(problem: Problem, span: Span) -> bool:
    """A real span can be narrower than the last digit of its rounded ends."""
    ends = [
        (value, False)
        if value is not None or end is None
        else (as_fraction(end.value), end.is_open)
        for value, end in zip(span[:2], problem.axis.bounds, strict=True)
    ]
    (lo, is_open_below), (hi, is_open_above) = ends
    if lo is None or hi is None:
        return True
    return bool(lo < hi if is_open_below or is_open_above else lo <= hi)


def _span(problem: Problem, parts: list[Stretch], index: int) -> Span:
    lo, hi = parts[index][:2]
    if problem.axis.is_whole:
        return Span(lo and lo.place, hi and hi.place)
    before, after = parts[index - 1 : index], parts[index + 1 : index + 2]
    start, above = _real_end(problem, lo, "up", before)
    end, below = _real_end(problem, hi, "down", after)
    return Span(start, end, above, below)


def _real_end(
    problem: Problem, edge: Edge | None, inwards: Rounding, outside: list[Stretch]
) -> tuple[Real | None, Real | None]:
    """The last decimal inside a stretch, and its boundary if that is exact but left out."""
    if edge is None:
        return None, None
    with precision(slivers.BITS):
        short = rounded(problem.axis.number(edge.place), inwards)
    is_settled = all(part.truth is not Truth.UNKNOWN for part in outside)
    is_exact = isinstance(edge.place, fmpq) and short.rounding == "exact"
    if not (is_exact and edge.is_open):
        label = "exact" if is_exact and is_settled else inwards
        return Real(short.mantissa, short.exponent, label, inwards), None
    if short == 0:
        return None, short
    with precision(slivers.BITS):
        step = abs(edge.place) / 10 ** (2 * DIGITS)
        return rounded(edge.place + (step if inwards == "up" else -step), inwards), short
