"""Where interval arguments fail, samples suggest the segments and the prover establishes them."""

import time
from itertools import pairwise

from flint import fmpq

from boundcalc._formula import tree
from boundcalc._formula.tree import Relation
from boundcalc._model.variable import as_tree
from boundcalc._solve.axis import Axis, Position
from boundcalc._solve.estimate import boundary
from boundcalc._solve.inequality import Inequality, Truth
from boundcalc._solve.partition import Segment, gap, is_sliver, merged
from boundcalc.errors import InputError

_SAMPLE_ROUNDS = 9
_MAX_RUNS = 4
_MAX_END_BITS = 4096
_SETTLED = (Truth.HOLDS, Truth.FAILS)


def with_prover(inequality: Inequality, segments: list[Segment], deadline: float) -> list[Segment]:
    """The same segments, with as many unknown ones settled as the prover can manage."""
    axis = inequality.setting.axis
    doubts = [index for index in range(len(segments)) if _is_doubt(inequality, segments, index)]
    if not doubts:
        return segments
    first, last = doubts[0], doubts[-1]
    # Start where the last settled run does: its end is wherever the budget happened to run out.
    if first and segments[first - 1].truth in _SETTLED and not is_sliver(axis, segments[first]):
        first -= 1
    if last + 2 == len(segments) and not is_sliver(axis, segments[last]):
        last += segments[-1].truth in _SETTLED
    runs = _conjectured(inequality, segments[first].lo, segments[last].hi, deadline)
    settled = [run for run in runs if run.truth in _SETTLED]
    if not 0 < len(settled) <= _MAX_RUNS:
        return segments
    for run in reversed(settled):
        if not _is_covered(run, segments) and _proves(inequality, run, deadline):
            segments = _overlaid(axis, segments, run)
    return segments


def _is_covered(run: Segment, segments: list[Segment]) -> bool:
    return any(
        known.truth is run.truth
        and known.lo <= run.lo
        and (known.hi is None or (run.hi is not None and run.hi <= known.hi))
        for known in segments
    )


def _overlaid(axis: Axis, segments: list[Segment], run: Segment) -> list[Segment]:
    """The segments, with `run` in place of what they said about its range."""
    kept = []
    for lo, hi, truth in segments:
        if lo < run.lo:
            end = run.lo - 1 if axis.is_whole else run.lo
            kept.append(Segment(lo, end if hi is None else min(hi, end), truth))
        if run.hi is not None and (hi is None or hi > run.hi):
            kept.append(Segment(max(lo, run.hi + 1 if axis.is_whole else run.hi), hi, truth))
    return merged([*kept, run])


def _is_doubt(inequality: Inequality, segments: list[Segment], index: int) -> bool:
    """A sliver counts only where the truth is the same on both sides, as at a point of contact."""
    if not is_sliver(inequality.setting.axis, segments[index]):
        return segments[index].truth is Truth.UNKNOWN
    inside = 0 < index < len(segments) - 1
    return inside and segments[index - 1].truth is segments[index + 1].truth


def _conjectured(
    inequality: Inequality, lo: Position, hi: Position, deadline: float
) -> list[Segment]:
    """Segments as samples suggest them. Nothing here is established between the samples."""
    axis = inequality.setting.axis
    pieces = [(lo, hi)]
    for _ in range(_SAMPLE_ROUNDS):
        cuts = [(a, b, axis.split(a, b)) for a, b in pieces]
        pieces = [p for a, b, c in cuts for p in ([(a, c[0]), (c[1], b)] if c else [(a, b)])]
    places = [a for a, _ in pieces] + ([] if hi is None else [hi])
    places = [x for x in places if (x.bit_length() <= _MAX_END_BITS if axis.is_whole else x != 0)]
    samples = [(x, inequality.at(x)) for x in places if time.monotonic() < deadline]
    samples = [(x, truth) for x, truth in samples if truth in _SETTLED]
    if not samples:
        return []
    runs: list[Segment] = []
    start = lo
    for (a, before), (b, after) in pairwise(samples):
        if before is not after and len(runs) <= 2 * _MAX_RUNS + 1:
            end, following = boundary(inequality, a, b, before)
            runs += [Segment(start, end, before), *gap(axis, end, following)]
            start = following
    return [*runs, Segment(start, hi, samples[-1][1])]


def _proves(inequality: Inequality, run: Segment, deadline: float) -> bool:
    from boundcalc._prove.decide import decide

    setting = inequality.setting
    numbers = {name: as_tree(number) for name, number in setting.numbers.items()}
    relation = inequality.relation
    claim = tree.opposite(relation) if run.truth is Truth.FAILS else relation
    unknown = tree.Variable(setting.unknown)
    above_start = ">" if run.lo == 0 and not setting.axis.is_whole else ">="
    ends = [(above_start, run.lo), *([] if run.hi is None else [("<=", run.hi)])]
    found = [(sign, setting.axis.number(end)) for sign, end in ends]
    exact = [(s, e) for s, e in found if type(e) is fmpq and e.height_bits() <= _MAX_END_BITS]
    seconds = deadline - time.monotonic()
    if seconds <= 0 or len(exact) < len(ends):
        return False
    where = [Relation(unknown, sign, as_tree(end)) for sign, end in exact]
    integers = [setting.unknown] if setting.axis.is_whole else []
    try:
        return decide(tree.substitute(claim, numbers), where, integers, seconds).verdict == "proved"
    except InputError:
        return False
