"""Integrals and long sums: Taylor's theorem on each piece, and the widest piece split first."""

import heapq
from collections.abc import Iterable
from functools import lru_cache
from itertools import count

from flint import arb, ctx, fmpq, fmpq_poly

from boundcalc._formula.functions import Value
from boundcalc._formula.tree import Formula
from boundcalc._numeric import point
from boundcalc._numeric.binders import taylor
from boundcalc._numeric.binders.charts import FARTHEST_BITS, Chart, Piece
from boundcalc._numeric.interval import INFINITY, ONE, Interval
from boundcalc._numeric.node import quoted
from boundcalc._numeric.tails import Growth, Tail
from boundcalc.errors import UndefinedError

WIDE_BITS = 180
"""Once so many are sought, a wide ball is of no use, so a slow total is given up."""

_FEWEST_SPLITS = 150
_SUMMED_DIRECTLY = 64
_0, _1 = fmpq(0), fmpq(1)


class Singular(Exception):
    """The integrand has no bound near this place inside its range."""

    def __init__(self, chart: Chart, piece: Piece) -> None:
        self.place: Formula = chart.place_of(piece.simplest())
        self.error = chart.unbounded(piece)


class Diverges(UndefinedError):
    pass


def total(
    charts: Iterable[tuple[Chart, list[Piece]]], bits: int, most: int, beside: Value = _0
) -> tuple[arb, bool]:
    """A ball, and whether `most` splits gave so many bits of its largest piece, or of `beside`."""
    heap: list[tuple[arb, int, arb, Chart, Piece]] = []
    order, share, largest = count(0, -1), arb(2) ** -bits, arb(beside)

    def push(chart: Chart, piece: Piece) -> None:
        nonlocal largest
        with chart.working_on(piece):
            stretch = arb(point.signed(chart.stretch, chart.env))
            ball = stretch * _measure(chart, piece, largest * share / stretch / 1024, bits)
        largest = max(largest, ball.abs_lower()) if ball.is_finite() else largest
        error = ball.rad() if ball.is_finite() else INFINITY
        heapq.heappush(heap, (-error, next(order), ball, chart, piece))

    for chart, pieces in charts:
        for piece in pieces:
            push(chart, piece)
    settled = arb(0)
    for spent in range(most):
        if not heap or -heap[0][0] * len(heap) <= largest * share:
            return sum((entry[2] for entry in heap), settled), True
        is_judged = (bits >= WIDE_BITS or largest == 0) and spent >= max(most // 8, _FEWEST_SPLITS)
        if is_judged and -heap[0][0] > largest * arb(2) ** -(bits * spent // (2 * most)):
            break
        _, _, ball, chart, piece = heapq.heappop(heap)
        if not ball.is_finite() and piece.is_spent and (piece.is_end or not chart.is_whole):
            raise chart.unbounded(piece) if piece.is_end else Singular(chart, piece)
        if _is_direct(chart, piece) or (piece.is_end and piece.scale_bits >= FARTHEST_BITS):
            settled += ball
            continue
        for half in piece.halves(chart.is_whole):
            push(chart, half)
    return sum((entry[2] for entry in heap), settled), False


def _is_direct(chart: Chart, piece: Piece) -> bool:
    return chart.is_whole and piece.b is not None and piece.b - piece.a < _SUMMED_DIRECTLY


def _measure(chart: Chart, piece: Piece, allowed: arb, bits: int) -> arb:
    a, b = piece
    if b is None or a == 0:
        return _to_the_end(chart, piece, min(bits // 4 + 4, taylor.MOST_TERMS))
    if _is_direct(chart, piece):
        return sum((arb(chart.at(fmpq(y))) for y in range(int(a.p), int(b.p) + 1)), arb(0))
    jet = chart.jet(piece)
    rough = jet.value.ball * (b - a + chart.is_whole) if jet else arb.nan()
    if rough.rad() <= allowed or b > 2 * a:
        return rough
    lacking = (rough.rad() / allowed).log_base(2)
    wanted = int(float(lacking)) if lacking < bits else bits
    length, radius = min(wanted // 2 + 4, taylor.MOST_TERMS - 1) // 2 * 2, (b - a) / 2
    wide = chart.series(piece.interval.ball, length + 1)
    if wide is None:
        return rough
    moments = _moments(radius, length + 1, chart.is_whole, ctx.prec)
    remainder = wide[length] * moments[-1]
    near = None if remainder.rad() > rough.rad() else chart.series(a + radius, length)
    if near is None:
        return rough
    return sum((near[2 * k] * moment for k, moment in enumerate(moments[:-1])), remainder)


@lru_cache(maxsize=64)
def _moments(radius: fmpq, length: int, is_whole: bool, bits: int) -> list[arb]:
    """The totals of the even powers of the distance from a piece's middle. Odd ones cancel."""
    if is_whole:
        return [arb(2 * _power_sum(k)(radius + 1) / k) for k in range(1, length + 1, 2)]
    return [2 * arb(radius) ** k / k for k in range(1, length + 1, 2)]


@lru_cache(maxsize=taylor.MOST_TERMS)
def _power_sum(degree: int) -> fmpq_poly:
    return fmpq_poly.bernoulli_poly(degree)


def _to_the_end(chart: Chart, end: Piece, length: int) -> arb:
    """In t, which runs from `start` to infinity. Towards 0, y is 1/t and dy is dt/t^2."""
    start, lost = 1 / end.reach, 0 if end.b is None else 2
    germ = chart.germ(end, length)
    if germ and germ.power + lost > 1:
        last = min(germ.near.prec, germ.over.prec) - 1
        terms = [*(germ.near[k] for k in range(last)), germ.over[last]]
        return sum(
            (
                c * _power_tail(germ.power + lost + k, start, chart.is_whole)
                for k, c in enumerate(terms)
            ),
            arb(0),
        )
    weight = Growth(ONE, (fmpq(-lost), _0, _0))
    for by_terms in (False, True):
        tail, growths = chart.growths(end, by_terms)
        growths = [tail.multiply(growth, weight) for growth in growths]
        if len(growths) == 1 and _diverges(tail, *growths):
            raise Diverges(f"{quoted(chart.binder)} is undefined: it diverges {chart.near(end)}.")
        size = sum((beyond(tail, growth, chart.is_whole).ball for growth in growths), arb(0))
        if growths and size.is_finite():
            return size
    return arb.nan()


def _diverges(tail: Tail, growth: Growth) -> bool:
    """Whether it keeps its sign and outweighs 1/(t log t log log t)."""
    return tail.range(tail.multiply(growth, Growth(ONE, (_1, _1, _1)))).inverse().is_bounded


def _power_tail(power: fmpq, start: fmpq, is_whole: bool) -> arb:
    """The total of t^-power from `start` on."""
    return arb(power).zeta(arb(start)) if is_whole else arb(start) ** (1 - power) / (power - 1)


def beyond(tail: Tail, growth: Growth, is_whole: bool) -> Interval:
    """The integral or the sum of a growth over its tail. If that is bounded, it converges."""
    p, q, r = growth.powers
    converges = p < -1 or (p == -1 and q < -1)
    if growth.exponent or r or not converges or tail.elasticity(growth.powers).hi > 0:
        p, q = fmpq(-2), _0
        growth = Growth(tail.range(tail.multiply(growth, Growth(ONE, (-p, q, q)))))
    log = tail.start.log()
    rate = arb(-1 - p)
    area = (
        log ** (q + 1) / -(q + 1) if p == -1 else (rate * log).gamma_upper(q + 1) / rate ** (q + 1)
    )
    first = tail.start**p * log**q if is_whole else 0
    return growth.factor * Interval.between(area, area + first)
