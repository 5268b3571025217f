"""One inequality in one unknown: its truth at a point, and what can be said of a whole range."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from flint import arb, ctx, fmpq

from boundcalc._formula import tree
from boundcalc._formula.domain import domain
from boundcalc._formula.functions import FUNCTIONS, Value
from boundcalc._formula.tree import Formula, Relation
from boundcalc._model.variable import End, Range
from boundcalc._numeric import point
from boundcalc._numeric.interval import Interval
from boundcalc._numeric.node import Env, node_in, unfixed
from boundcalc._numeric.precision import precision, with_enough_precision
from boundcalc._numeric.ranges import Nowhere, enclose
from boundcalc._numeric.rough import rough
from boundcalc._numeric.shapes import Shapes
from boundcalc._numeric.slopes import NO_ENCLOSURE, Jet, Slopes, sum_of
from boundcalc._numeric.tails import LEAST_START, Tail
from boundcalc._solve import rounding
from boundcalc._solve.axis import Axis, Position
from boundcalc._solve.unknowns import plain_limit
from boundcalc.errors import LimitError, UndecidedError, UndefinedError

_MAX_EXTRA_BITS = 1024
_MOST_PARTS = 100


class Truth(Enum):
    HOLDS = "holds"
    FAILS = "fails"
    UNDEFINED = "is undefined"
    EXCLUDED = "breaks a side condition"
    UNKNOWN = "is not settled"


class Survey(NamedTuple):
    """What is known of a range. Where `truth` is unknown, `trend` may be 1 if the inequality can
    only turn from false to true along it, or -1 if only from true to false."""

    truth: Truth = Truth.UNKNOWN
    trend: int = 0


class Setting:
    """The unknown and the given numbers, with a memory of constant parts at each precision."""

    def __init__(self, unknown: str, axis: Axis, numbers: dict[str, fmpq]) -> None:
        self.unknown = unknown
        self.axis = axis
        self.numbers = numbers
        self._envs: dict[int, Env] = {}

    def env(self) -> Env:
        env = self._envs.get(ctx.prec)
        if env is None:
            env = self._envs[ctx.prec] = dict(self.numbers)
        return env

    def env_at(self, number: Value) -> Env:
        env = self.env()
        env[self.unknown] = number
        return env

    def range_bits(self, a: Position) -> int:
        """A last digit of a long given number can decide a whole range."""
        longest = max((n.p.bit_length() for n in self.numbers.values()), default=0)
        extra = max(longest, self.axis.smallness(a))
        return self.axis.bits(a) + min(extra // 64 * 64, _MAX_EXTRA_BITS)


@lru_cache(maxsize=1024)
def _margins(relation: Relation, unknown: str) -> tuple[Formula, ...]:
    """Larger side less smaller, and before it the same in logarithms where they grow too fast.

    The first is tried first on ranges. Wherever it is defined, it has the sign of the last.
    """
    larger, smaller = map(tree.cancel_log_exp, tree.ordered_sides(relation))
    margins = [tree.sub(larger, smaller)]
    if any(_is_exponential(side, unknown) for side in (larger, smaller)):
        margins.insert(0, tree.sub(tree.expanded_log(larger), tree.expanded_log(smaller)))
    return tuple(node_in(margin, unknown) for margin in margins)


@lru_cache(maxsize=1024)
def _sides(relation: Relation, unknown: str) -> tuple[Formula, ...]:
    return tuple(node_in(side, unknown) for side in tree.ordered_sides(relation))


def _is_exponential(side: Formula, unknown: str) -> bool:
    exponents = (
        factor.args[-1]
        for factor in tree.factors_of(side)
        if factor.op in ("exp", "factorial", "pow")
    )
    return any(unknown in exponent.names for exponent in exponents)


@lru_cache(maxsize=256)
def _derivative(relation: Relation, unknown: str) -> Formula | None:
    """Of the margin, if that is small, and smooth wherever it has a value."""
    margin = tree.sub(*tree.ordered_sides(relation))
    parts = [*tree.walk(margin)]
    calls = (FUNCTIONS[p.op] for p in parts if isinstance(p, tree.Call) and unknown in p.names)
    if len(parts) > _MOST_PARTS or tree.has_binder(margin) or not all(f.derivatives for f in calls):
        return None
    from boundcalc._prove.algebra import Algebra

    found = Algebra([tree.Variable(unknown) > 0]).derivative(margin, unknown)
    return found and node_in(found, unknown)


@lru_cache(maxsize=1024)
class Inequality:
    def __init__(self, relation: Relation, setting: Setting) -> None:
        self.relation = relation
        self.setting = setting
        if setting.axis.is_whole and setting.axis.lo > 0:
            relation = rounding.unrounded(relation, setting.unknown, setting.numbers)
        self._is_strict = relation.op in ("<", ">")
        self._margins = _margins(relation, setting.unknown)
        self._sides = _sides(relation, setting.unknown)
        self._derivative: Formula | None = None
        self._truths: dict[int, Truth] = {}
        self._last_jets: tuple[object, list[Jet]] = None, []
        self._envelopes = [
            Inequality(smooth, setting) for smooth in rounding.envelopes(relation, setting.unknown)
        ]

    def at(self, x: Position) -> Truth:
        axis = self.setting.axis
        if axis.is_whole and x in self._truths:
            return self._truths[x]
        return self.at_number(axis.number(x), axis.bits(x))

    def turns_true_at(self, x: int) -> bool:
        """Whether it fails just below a whole x, and holds there. Both truths are kept."""
        self._truths = {place: self.at(place) for place in (x - 1, x)}
        return [*self._truths.values()] == [Truth.FAILS, Truth.HOLDS]

    def holds_by_convexity(self, x: int) -> bool:
        """From x on. A convex margin that has risen through 0 keeps rising."""
        setting = self.setting
        if self._truths != {x - 1: Truth.FAILS, x: Truth.HOLDS}:
            return False
        with precision(setting.axis.bits(x)), suppress(*NO_ENCLOSURE):
            shapes = Shapes(setting.env(), setting.unknown, fmpq(x - 2), None)
            return shapes.is_convex(self._margins[0])
        return False

    def at_number(self, number: Value, bits: int) -> Truth:
        # Nearly always one ball settles it, in the form whose constant parts are already known.
        with precision(bits), suppress(*NO_ENCLOSURE):
            size = point.value(self._margins[0], self.setting.env_at(number))
            if size > 0 or size < 0:
                return Truth.HOLDS if size > 0 else Truth.FAILS
        for margin in reversed(self._margins):
            try:
                sign = self._sign(margin, number, bits)
            except UndefinedError:
                return Truth.UNDEFINED if margin is self._margins[-1] else Truth.UNKNOWN
            except (LimitError, UndecidedError):
                continue
            return Truth.HOLDS if sign > 0 or (sign == 0 and not self._is_strict) else Truth.FAILS
        return Truth.UNKNOWN

    def _sign(self, margin: Formula, number: Value, bits: int) -> int:
        return with_enough_precision(lambda: point.sign(margin, self.setting.env_at(number)), bits)

    def imbalance(self, x: Position) -> arb | None:
        """log(positive terms/negative terms) at the current precision. It only guides a search."""
        env = self.setting.env_at(self.setting.axis.number(x))
        if not self.setting.axis.is_whole:
            with suppress(*NO_ENCLOSURE):
                high, low = (point.value(side, env) for side in self._sides)
                if high > 0 and low > 0:
                    return arb(high / low).log().mid()
        for margin in self._margins:
            positive = negative = arb(0)
            try:
                for term in tree.terms_of(margin):
                    size = point.value(term, env)
                    if size > 0:
                        positive += size
                    else:
                        negative -= size
            except NO_ENCLOSURE:
                continue
            ratio = (positive / negative).log()
            return ratio.mid() if ratio.is_finite() else None
        return None

    def rough_imbalance(self) -> Callable[[float], float] | None:
        """The same in floats. It raises one of `NO_FLOAT` where it has no value."""
        setting, is_whole = self.setting, self.setting.axis.is_whole
        margin = tree.terms_of(self._margins[0])
        with precision(setting.axis.bits(1)):
            terms = rough(margin, setting.env())
            sides = None if is_whole else rough(self._sides, setting.env())

        def imbalance(x: float) -> float:
            if sides and min(sizes := sides(x)) > 0:
                return math.log(sizes[0] / sizes[1])
            assert terms is not None
            positive = negative = 0.0
            for size in terms(x):
                if size > 0:
                    positive += size
                else:
                    negative -= size
            return math.log(positive / negative)

        return terms and imbalance

    def over(self, a: Position, b: Position) -> Survey:
        """What one look at the range from a to b shows."""
        if b is not None and a == b:
            return Survey(self.at(a))
        if self.setting.axis.is_whole and a == 0:
            return Survey()
        survey = self._look(a, b)
        if survey.truth is Truth.UNKNOWN and not survey.trend:
            truths = {each.over(a, b).truth for each in self._envelopes}
            if truths in ({Truth.HOLDS}, {Truth.FAILS}):
                return Survey(truths.pop())
            if b is not None and not self.setting.axis.is_whole and self._is_defined_to_end(a, b):
                return Survey(self.where_defined(a, b))
        return survey

    def _is_defined_to_end(self, a: Position, b: Position) -> bool:
        """On a range that touches an open end of the axis, where no interval can show that."""
        setting, axis = self.setting, self.setting.axis
        low, high = axis.number(a), axis.number(b)
        if not ((a == 0 or b == axis.hi) and isinstance(low, fmpq) and isinstance(high, fmpq)):
            return False
        here = axis.searched.narrowed(Range(End(low, a == 0), End(high, False)))
        for _, need in domain(self.relation):
            if setting.unknown in need.names:
                limit = isinstance(need, Relation) and plain_limit(
                    need, setting.unknown, setting.numbers
                )
                if not limit or here.narrowed(limit) != here:
                    return False
        return not tree.has_binder(self.relation)

    def keeps(self, truth: Truth, a: Position, b: Position) -> bool:
        """Whether it has that truth from a to b, wherever a binder in it has a value."""
        setting, start = self.setting, self.setting.axis.number(a)
        if not (isinstance(start, fmpq) and tree.has_binder(self.relation)):
            return False
        from boundcalc._solve.instances import implying

        claim = self.relation if truth is Truth.HOLDS else tree.opposite(self.relation)
        with precision(setting.axis.bits(a)):
            x = setting.axis.interval(a, b)
            pairs = [*implying(claim, setting.unknown, setting.numbers, start, x)]
        truths = ({Inequality(r, setting).over(a, b).truth for r in pair} for pair in pairs)
        return {Truth.HOLDS} in truths

    def _look(self, a: Position, b: Position) -> Survey:
        is_endless = b is None or a == 0
        looks = (self._by_slopes, self._by_growth) if is_endless else (self._by_slopes,)
        with precision(self.setting.range_bits(b if a == 0 and b is not None else a)):
            for margin in self._margins:
                for look in looks:
                    try:
                        survey = look(margin, a, b)
                    except (Nowhere, UndefinedError):
                        if margin is self._margins[-1]:
                            return Survey(Truth.UNDEFINED)
                        break
                    except NO_ENCLOSURE:
                        continue
                    # A trend cannot place a boundary on an endless range, so look further.
                    if survey.truth is not Truth.UNKNOWN or not is_endless:
                        return survey
        return Survey()

    def rises(self, a: Position, b: Position) -> bool:
        """Whether the margin never falls, and might rise."""
        with precision(self.setting.range_bits(b)), suppress(*NO_ENCLOSURE):
            slope = sum_of(self._jets(self._margins[-1], a, b)).slope
            return bool(slope.lo >= 0 and slope.hi > 0)
        return False

    def where_defined(self, a: Position, b: Position) -> Truth:
        """Its truth wherever it has one, as beside a pole or the edge of a root."""
        setting = self.setting
        with precision(setting.range_bits(a)):
            ranges = {name: Interval.around(number) for name, number in setting.numbers.items()}
            ranges[setting.unknown] = setting.axis.interval(a, b)
            try:
                margin = enclose(unfixed(self._margins[-1]), ranges, where_defined=True)
            except NO_ENCLOSURE:
                return Truth.UNKNOWN
            return self._truth_of(margin)

    def turns_at(self, number: fmpq, a: Position, b: Position) -> bool:
        """Whether the sides are equal at `number`, and strictly cross there between a and b."""
        margin, bits = self._margins[-1], self.setting.range_bits(a)
        try:
            with precision(bits):
                slope = sum_of(self._jets(margin, a, b)).slope
            is_strict = slope.is_positive or slope.is_negative
            return is_strict and self._sign(margin, number, bits) == 0
        except NO_ENCLOSURE:
            return False

    def _jets(self, margin: Formula, a: Position, b: Position) -> list[Jet]:
        axis = self.setting.axis
        # A range is looked at twice if it takes the exact derivative.
        if self._last_jets[0] != (key := (margin, a, b, ctx.prec)):
            slopes = Slopes(self.setting.env(), axis.interval(a, b), axis.is_whole)
            self._last_jets = key, [slopes.jet(term) for term in tree.terms_of(margin)]
        return self._last_jets[1]

    def _by_slopes(self, margin: Formula, a: Position, b: Position) -> Survey:
        jets = self._jets(margin, a, b)
        total = sum_of(jets)
        truth = self._truth_of(total.value)
        if truth is not Truth.UNKNOWN:
            return Survey(truth)
        trend = self._exact_trend(a, b) or _trend(jets)
        if trend and a != 0 and self.at(a) is (Truth.HOLDS if trend > 0 else Truth.FAILS):
            return Survey(Truth.HOLDS if trend > 0 else Truth.FAILS)
        if trend and b is not None and self.at(b) is (Truth.FAILS if trend > 0 else Truth.HOLDS):
            return Survey(Truth.FAILS if trend > 0 else Truth.HOLDS)
        if trend or b is None or a == 0:
            return Survey(trend=trend)
        # The mean value theorem, in log x: it settles the flat stretch around an extremum.
        axis = self.setting.axis
        start = Interval.around(point.value(margin, self.setting.env_at(axis.number(a))))
        stretch = Interval.between(arb(0), (arb(b) / arb(a)).log())
        return Survey(self._truth_of(start + total.slope * stretch))

    def sharpen(self) -> bool:
        """Brings in the derivative by exact algebra, in which large terms may cancel."""
        self._derivative = _derivative(self.relation, self.setting.unknown)
        return self._derivative is not None

    def _exact_trend(self, a: Position, b: Position) -> int:
        if self._derivative is not None:
            with suppress(*NO_ENCLOSURE):
                slopes = Slopes(self.setting.env(), self.setting.axis.interval(a, b), False)
                rate = slopes.jet(self._derivative).value
                return 1 if rate.lo >= 0 else -1 if rate.hi <= 0 else 0
        return 0

    def _by_growth(self, margin: Formula, a: Position, b: Position) -> Survey:
        axis = self.setting.axis
        start = arb(a) if b is None else 1 / b
        if not start >= LEAST_START:
            return Survey()
        tail = Tail(self.setting.env(), start.lower(), axis.is_whole, towards_zero=b is not None)
        return Survey(self._truth_of(tail.growth(margin).factor))

    def _truth_of(self, margin: Interval) -> Truth:
        if margin.is_positive or (margin.lo >= 0 and not self._is_strict):
            return Truth.HOLDS
        if margin.is_negative or (margin.hi <= 0 and self._is_strict):
            return Truth.FAILS
        return Truth.UNKNOWN


def _trend(terms: list[Jet]) -> int:
    """1 or -1 if the sum of the terms can change sign in that direction only."""
    positive = [term for term in terms if term.value.is_positive]
    negative = [term for term in terms if term.value.is_negative]
    if positive and negative and len(positive) + len(negative) == len(terms):
        # The ratio of the two groups moves one way if one has the greater elasticity throughout.
        gaining, losing = sum_of(positive).elasticity, sum_of(negative).elasticity
        if gaining.lo >= losing.hi:
            return 1
        if gaining.hi <= losing.lo:
            return -1
    slope = sum_of(terms).slope
    return 1 if slope.lo >= 0 else -1 if slope.hi <= 0 else 0


def inequalities(conditions: Iterable[Formula], setting: Setting) -> list[Inequality]:
    """The links of each chain. An equation is two inequalities."""
    found = []
    for condition in conditions:
        for relation in tree.relations(condition):
            signs = (">=", "<=") if relation.op == "==" else ()
            links = [Relation(relation.lhs, sign, relation.rhs) for sign in signs] or [relation]
            found += [Inequality(link, setting) for link in links]
    return found
