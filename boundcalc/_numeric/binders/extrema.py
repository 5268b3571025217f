"""The least value of a body, by branch and bound, with Newton's steps where it is convex."""

import heapq
from contextlib import suppress
from itertools import count

from flint import arb, ctx, fmpq

from boundcalc._formula.functions import Value
from boundcalc._formula.tree import Formula
from boundcalc._numeric.binders.charts import Atlas, Chart, Piece
from boundcalc._numeric.interval import (
    EVERYTHING,
    INFINITY,
    MINUS_INFINITY,
    Interval,
    above,
    below,
)
from boundcalc._numeric.node import quoted
from boundcalc._numeric.precision import Imprecise
from boundcalc.errors import LimitError, UndefinedError

_MOST_NEWTON_STEPS = 40


class Search:
    """`best` is a value or a limit of the body, and `place` the best index that was tried."""

    def __init__(self, bits: int) -> None:
        self._share = arb(2) ** -bits
        self.best: Value = INFINITY
        self._tried: tuple[arb, Chart, fmpq] | None = None

    @property
    def place(self) -> Formula | None:
        return self._tried and self._tried[1].place_of(self._tried[2])

    def least(self, charts: Atlas, most: int) -> tuple[Value, bool]:
        """The infimum, and whether it came to the bits asked for within `most` splits."""
        heap: list[tuple[arb, int, Value, bool, Chart, Piece]] = []
        order = count(0, -1)

        def push(chart: Chart, piece: Piece) -> None:
            with chart.working_on(piece):
                floor, is_final = self._floor(chart, piece)
                heapq.heappush(
                    heap, (below(arb(floor)), next(order), floor, is_final, chart, piece)
                )

        for chart, pieces in charts:
            for piece in pieces:
                push(chart, piece)
        while heap:
            lowest, _, floor, is_final, chart, piece = heapq.heappop(heap)
            if floor >= self.best:
                continue
            ball = Interval(lowest, above(arb(self.best))).ball
            if is_final and not ball.is_finite():
                raise Imprecise
            is_close = is_final or ball.rad() <= ball.abs_lower() * self._share
            if piece.is_spent and (piece.is_end or not lowest.is_finite()) and not is_close:
                if not piece.is_end:
                    chart.at(piece.simplest())
                if not ball.is_finite():
                    raise chart.unbounded(piece)
                most = 0
            if is_close or most == 0:
                return ball, is_close
            most -= 1
            for half in piece.halves(chart.is_whole):
                push(chart, half)
        return self.best, True

    def _offer(self, size: Value) -> Value:
        if above(arb(size)) < above(arb(self.best)) or size <= self.best:
            self.best = size
        return size

    def _try(self, chart: Chart, y: fmpq) -> Value:
        """The value there, or minus infinity where it is out of reach."""
        try:
            size = self._offer(chart.at(y))
        except (Imprecise, LimitError):
            return MINUS_INFINITY
        if self._tried is None or above(arb(size)) < self._tried[0]:
            self._tried = above(arb(size)), chart, y
        return size

    def _floor(self, chart: Chart, piece: Piece) -> tuple[Value, bool]:
        """A lower bound on the piece, and whether it is as good as splitting would give."""
        a, b = piece
        if a == b:
            return self._try(chart, a), True
        jet = chart.jet(piece)
        floor: Value = jet.value.lo if jet else MINUS_INFINITY
        if floor >= self.best:
            return floor, True
        rises, falls = (jet.slope.lo >= 0, jet.slope.hi <= 0) if jet else (False, False)
        if rises and a:
            return self._try(chart, a), True
        if falls and b:
            return self._try(chart, b), True
        if b is None or a == 0:
            self._try(chart, piece.edge)
            way = 0 if rises or falls else _way_from(chart, piece)
            if way < 0:
                return self._try(chart, piece.edge), True
            limit, beside = self._at_the_end(chart, piece)
            if limit is not None and (rises or falls or way):
                return limit, True
            return max(below(arb(floor)), beside), False
        middle = fmpq(((a + b) / 2).floor()) if chart.is_whole else (a + b) / 2
        there = self._try(chart, middle)
        wide = chart.series(piece.interval.ball, 3)
        if wide is None:
            if not chart.is_whole:
                self._try(chart, piece.simplest())
            return floor, False
        near = chart.series(middle, 2)
        step = Interval.between(a - middle, b - middle)
        slope = Interval.around(wide[1])
        if near is not None:
            slope = slope.meet(Interval.around(near[1]) + Interval.around(2 * wide[2]) * step)
        if slope.lo >= 0 or slope.hi <= 0:
            return self._try(chart, a if slope.lo >= 0 else b), True
        if wide[2] > 0 and not chart.is_whole:
            with suppress(Imprecise):
                least = self._by_newton(chart, a, b, wide[2].lower())
                return floor if floor >= self.best else least, True
        return max(below(arb(floor)), (Interval.around(there) + slope * step).lo), False

    def _by_newton(self, chart: Chart, a: fmpq, b: fmpq, curvature: arb) -> Value:
        """On the piece, the body lies over the parabola of this curvature that touches it."""
        y, left, right = (a + b) / 2, a, b
        for _ in range(_MOST_NEWTON_STEPS):
            series = chart.series(y, 3)
            if series is None:
                raise Imprecise
            slope = series[1]
            if (y == a and slope >= 0) or (y == b and slope <= 0):
                return self._try(chart, y)
            dip = (slope * slope / (4 * curvature)).abs_upper()
            if slope.contains(0) or dip <= abs(series[0]) * self._share:
                return self._at_the_root(chart, Piece(a, b), y, dip)
            left, right = (left, y) if slope > 0 else (y, right)
            ahead = (y - slope.mid() / (2 * series[2].mid())).mid().fmpq()
            ahead = min(max(ahead, a), b)
            y = ahead if left <= ahead <= right and ahead != y else (left + right) / 2
        raise Imprecise

    def _at_the_root(self, chart: Chart, piece: Piece, y: fmpq, dip: arb) -> Value:
        reach = y / 2 ** (ctx.prec // 4)
        simple = Piece(max(y - reach, piece.a), min(y + reach, piece.b or y)).simplest()
        if simple.q < 2**24:
            series, there = chart.series(simple, 2), self._try(chart, simple)
            if series is not None and series[1].is_zero():
                return there
        return self._try(chart, y) - dip

    def _at_the_end(self, chart: Chart, end: Piece) -> tuple[Value | None, arb]:
        """The body's limit at an open end, if it is found, and a lower bound beside that end."""
        tail, growths = chart.growths(end)
        size = tail.range(growths[0]) if growths else EVERYTHING
        self._offer(size.hi)
        limit = chart.limit(end) if size.lo < self.best else None
        if limit is MINUS_INFINITY:
            cause = f"it has no bound {chart.near(end)}"
            raise UndefinedError(f"{quoted(chart.binder)} is undefined: {cause}.")
        return None if limit is None else self._offer(limit), size.lo


def _way_from(chart: Chart, end: Piece) -> int:
    """1 or -1 if the body only rises or only falls as it leaves an open end, and otherwise 0."""
    germ = chart.germ(end, 8)
    if germ is None or germ.power != 0:
        return 0
    orders = range(1, min(germ.near.prec, germ.over.prec))
    rate = next((germ.over[k] for k in orders if not germ.near[k].is_zero()), arb.nan())
    return (rate > 0) - (rate < 0)
