"""A binder's range, laid out so that each of its open ends is at 0 or at infinity."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from flint import arb, arb_series, ctx, fmpq

from boundcalc._formula import tree
from boundcalc._formula.functions import Value
from boundcalc._formula.tree import Binder, Formula, Variable
from boundcalc._numeric import point
from boundcalc._numeric.binders import taylor, work
from boundcalc._numeric.binders.germs import Germ, Germs
from boundcalc._numeric.binders.remainders import SharpTail
from boundcalc._numeric.interval import INFINITY, MINUS_INFINITY, ONE, Interval
from boundcalc._numeric.node import Env, node_in, quoted
from boundcalc._numeric.precision import precision
from boundcalc._numeric.ranges import Nowhere
from boundcalc._numeric.slopes import NO_ENCLOSURE, Jet, Slopes
from boundcalc._numeric.tails import LEAST_START, Growth, Tail
from boundcalc.errors import LimitError, UndefinedError

FARTHEST_BITS = 4096
"""An open end is approached to within 2 to minus this power."""

GREATEST = ("sup", "max_over")
"""A chart negates the bodies of these, so that every extremum is sought as a least value."""

_GUARD_BITS = 32
_NARROWEST = fmpq(1, 2**40)


class Piece(NamedTuple):
    """From a to b. An a of 0 and a b of None are open ends."""

    a: fmpq
    b: fmpq | None

    @property
    def is_end(self) -> bool:
        return self.a == 0 or self.b is None

    @property
    def edge(self) -> fmpq:
        """A point of it: beside an open end, its other end."""
        return self.a or self.b or fmpq(1)

    @property
    def reach(self) -> fmpq:
        """How far a piece extends from its open end. At infinity that is measured in 1/y."""
        return 1 / self.a if self.b is None else self.b

    @property
    def interval(self) -> Interval:
        return Interval.between(self.a, INFINITY if self.b is None else self.b, True)

    @property
    def scale_bits(self) -> int:
        return max(abs(x.p.bit_length() - x.q.bit_length()) for x in self if x)

    @property
    def is_spent(self) -> bool:
        """Whether more splitting is unlikely to give it a finite bound."""
        if self.b is None or self.a == 0:
            return self.scale_bits >= FARTHEST_BITS
        return self.b - self.a < self.a * _NARROWEST

    def halves(self, is_whole: bool) -> tuple["Piece", "Piece"]:
        a, b = self
        if b is None or a == 0:
            middle = self.edge**2
        else:
            octaves = (b / a).floor().bit_length() - 1
            middle = a * 2 ** (octaves // 2) if octaves > 1 else (a + b) / 2
        middle = fmpq(middle.floor()) if is_whole else middle
        return Piece(a, middle), Piece(middle + is_whole, b)

    def simplest(self) -> fmpq:
        """A rational with a small denominator in a bounded piece."""
        a, b = (Fraction(int(x.p), int(x.q)) for x in (self.a, self.b or self.a))
        guesses = (((a + b) / 2).limit_denominator(4**size) for size in range(12))
        found = next((guess for guess in guesses if a <= guess <= b), a)
        return fmpq(found.numerator, found.denominator)


class Chart:
    """A body whose index lies y times `stretch` from `origin`, upwards if `way` is 1."""

    def __init__(
        self, binder: Binder, numbers: Env, origin: Formula, way: int, stretch: Formula = tree.ONE
    ) -> None:
        self.binder, self.stretch = binder, stretch
        self.name = name = tree.fresh_name(binder.index, binder.names)
        self.place = place = origin + way * stretch * Variable(name)
        self.is_whole = binder.is_discrete
        self.body = tree.transform(tree.substitute(binder.body, {binder.index: place}), _spread)
        self._node = node_in(-self.body if binder.kind in GREATEST else self.body, name)
        self._numbers = numbers
        self._envs: dict[int, Env] = {}

    @property
    def env(self) -> Env:
        if ctx.prec not in self._envs:
            self._envs[ctx.prec] = dict(self._numbers)
        return self._envs[ctx.prec]

    @contextmanager
    def working_on(self, piece: Piece) -> Iterator[None]:
        """Close to an end, its distance needs bits of its own."""
        work.spend(1)
        with precision(ctx.prec + _GUARD_BITS + piece.scale_bits // 32 * 32):
            before, ctx.cap = ctx.cap, taylor.MOST_TERMS
            try:
                yield
            finally:
                ctx.cap = before

    def at(self, y: fmpq) -> Value:
        env = self.env
        env[self.name] = y
        try:
            return point.value(self._node, env)
        except UndefinedError:
            raise self.undefined(y) from None

    def jet(self, piece: Piece) -> Jet | None:
        try:
            return Slopes(self.env, piece.interval, self.is_whole).jet(self._node)
        except (Nowhere, UndefinedError):
            raise self.undefined(piece.edge) from None
        except NO_ENCLOSURE:
            return None

    def series(self, centre: Value, length: int) -> arb_series | None:
        try:
            given: dict[Formula, arb_series] = {
                Variable(self.name): taylor.variable(centre, length)
            }
            series = taylor.Taylor(self.env, given).series(self._node)
        except NO_ENCLOSURE:
            return None
        return series if all(term.is_finite() for term in series.coeffs()) else None

    def germ(self, end: Piece, length: int) -> Germ | None:
        try:
            germ = self._germs(end, length).germ(self._node)
        except NO_ENCLOSURE:
            return None
        return germ if all(term.is_finite() for term in germ.over.coeffs()) else None

    def _germs(self, end: Piece, length: int) -> Germs:
        return Germs(self.env, self.name, end.reach, end.b is None, length)

    def growths(self, end: Piece, by_terms: bool = False) -> tuple[Tail, list[Growth]]:
        """That of the body, or one for each of its terms. None at all if one is not found."""
        tail = SharpTail(self._germs(end, 6), self.is_whole)
        parts = tree.terms_of(self._node) if by_terms else [self._node]
        with suppress(*NO_ENCLOSURE):
            return tail, [tail.growth(part) for part in parts]
        return tail, []

    def limit(self, end: Piece) -> Value | None:
        """The body's limit at an open end, which may be infinite, if this piece shows it."""
        tail, growths = self.growths(end)
        for growth in growths:
            # Against the slowest scale that a growth of this kind can be compared with.
            slow = (0, 1, 0) if growth.exponent else (0, 0, 1)
            scales = (Growth(ONE, tuple(fmpq(way * power) for power in slow)) for way in (1, -1))
            raised, lowered = (tail.range(tail.multiply(growth, scale)) for scale in scales)
            if raised.is_bounded:
                return fmpq(0)
            if lowered.inverse().is_bounded:
                return INFINITY if lowered.is_positive else MINUS_INFINITY
        germ = self.germ(end, 6)
        if germ is None or germ.power < 0:
            return None
        if germ.power > 0:
            return fmpq(0)
        return point.signed(germ.lead, self.env) if germ.lead else germ.near[0]

    def place_of(self, y: fmpq) -> Formula:
        return tree.substitute(self.place, {self.name: number_of(y)})

    def near(self, piece: Piece) -> str:
        """Where a piece is, for a message."""
        y = piece.a if piece.is_end else piece.simplest()
        size = arb(point.value(self.place_of(y), dict(self._numbers)))
        if piece.b is None:
            return f"as {self.binder.index} goes to {'oo' if size > 0 else '-oo'}"
        return f"near {self.binder.index} = {float(size):.6g}"

    def undefined(self, y: fmpq) -> UndefinedError:
        size = float(arb(point.value(self.place_of(y), dict(self._numbers))))
        cause = f"{quoted(self.binder.body)} has no value at {self.binder.index} = {size:.6g}"
        return UndefinedError(f"{quoted(self.binder)} is undefined: {cause}.")

    def unbounded(self, piece: Piece) -> LimitError:
        return LimitError(
            f"{quoted(self.binder)} cannot be certified: no bound was found {self.near(piece)}."
        )


Atlas: TypeAlias = Iterator[tuple[Chart, list[Piece]]]


def _spread(part: Formula) -> Formula:
    """Brings the terms of 1 - (1 - y) together, where they cancel exactly."""
    match part:
        case tree.Mul((tree.Number() as number, tree.Add(terms))):
            return tree.add(*(number * term for term in terms))
    return part


def number_of(number: fmpq) -> Formula:
    return tree.Number(int(number.p), int(number.q))


def real_charts(binder: Binder, numbers: Env, cuts: tuple[Formula, ...] = ()) -> Atlas:
    """`cuts` are more open ends, in order, inside the range."""
    near, far = fmpq(1, LEAST_START), fmpq(LEAST_START)
    if not cuts and (binder.low, binder.high) == (tree.MINUS_INFINITY, tree.INFINITY):
        cuts = (tree.ZERO,)
        if binder.kind != "integral":  # an extremum may lie on the cut itself
            yield Chart(binder, numbers, tree.MINUS_ONE, 1), [Piece(fmpq(1), fmpq(1))]
    half = [Piece(near, fmpq(1, 2)), Piece(fmpq(0), near)]
    ray = [Piece(near, fmpq(1)), Piece(fmpq(1), far), half[1], Piece(far, None)]
    for low, high in pairwise((binder.low, *cuts, binder.high)):
        if high == tree.INFINITY:
            yield Chart(binder, numbers, low, 1), ray
        elif low == tree.MINUS_INFINITY:
            yield Chart(binder, numbers, high, -1), ray
        else:
            yield Chart(binder, numbers, low, 1, high - low), half
            yield Chart(binder, numbers, high, -1, high - low), half


def whole_charts(binder: Binder, numbers: Env, first: int | None, last: int | None) -> Atlas:
    far = fmpq(4 * LEAST_START)
    ray = [Piece(fmpq(1), far - 1), Piece(far, None)]
    if first is None:
        first = 1 + (last or 0)
        yield Chart(binder, numbers, tree.Number(first), -1), ray
    if last is None or last >= first:
        pieces = ray if last is None else [Piece(fmpq(1), fmpq(last - first + 1))]
        yield Chart(binder, numbers, tree.Number(first - 1), 1), pieces
