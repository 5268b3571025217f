"""Exact points that satisfy a context's hypotheses, including its edges and far corners."""

import random
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from flint import arb, fmpq

from boundcalc._kernel.atoms import Fact
from boundcalc._kernel.balls import Ball, Point
from boundcalc._kernel.context import Context
from boundcalc._kernel.ranges import Range, lower_end
from boundcalc._kernel.terms import Atom, Rational, Term, variable
from boundcalc._prove.solving import as_line, roots

Values = dict[str, Rational]
Choice = Callable[[str, Range, Values], Rational]
"""Picks a variable's value from its range, given the values so far."""

PLAIN = [fmpq(*pair) for pair in [(0, 1), (1, 1), (1, 2), (2, 1), (-1, 1), (3, 1), (1, 3), (1, 4)]]
_NEAREST_TO_OPEN_END = fmpq(1, 10**9)
_NEAREST_TO_CURVED_EDGE = fmpq(1, 2**120)


def exact_value(term: Term, values: Values) -> Rational | None:
    """The value of a rational function of the variables."""
    if any(each.kind != "var" for each in term.surface):
        return None
    result = term.coefficient
    for base, exponent in term.factors:
        if isinstance(base, Atom):
            value = values[str(base.label)]
        else:
            value = fmpq(sum(exact_value(part, values) or 0 for part in base.summands))
        if not value and exponent < 0:
            return None
        result *= value ** int(exponent)
    return result


def values_at(point: Point) -> Values:
    """A value that an equation gave as a ball is rounded."""
    return {name: v if isinstance(v, fmpq) else v.mid().fmpq() for name, v in point.values.items()}


def sign_of(ball: Ball) -> int:
    """0 when the ball cannot tell."""
    return 1 if ball > 0 else -1 if ball < 0 else 0


def at_odds(span: Range, odds: Rational | None) -> Rational:
    """The point that divides the range in this ratio: 0 is its low end, and None its high end."""
    if odds is None:
        if span.high is not None and not span.high_open:
            return span.high
        odds = 1 / _NEAREST_TO_OPEN_END
    elif not odds and (span.low is None or span.low_open):
        odds = _NEAREST_TO_OPEN_END
    if span.low is None:
        return odds - 1 / odds if span.high is None else span.high - 1 / odds
    return span.low + odds if span.high is None else (span.low + span.high * odds) / (1 + odds)


def odds_of(span: Range, value: Rational) -> Rational | None:
    if value == span.high:
        return None
    if span.low is None and span.high is None:
        root = (arb(value * value + 4).sqrt() + abs(value)) / 2
        return lower_end(root if value >= 0 else 1 / root)
    above = fmpq(1) if span.low is None else value - span.low
    return above / (1 if span.high is None else span.high - value)


def contains(span: Range, value: Rational) -> bool:
    above = span.low is None or value > span.low or (value == span.low and not span.low_open)
    return above and (
        span.high is None or value < span.high or (value == span.high and not span.high_open)
    )


def simplest_between(low: Rational, high: Rational) -> Rational:
    """The fraction with the least denominator in a closed interval."""
    if low <= 0 <= high:
        return fmpq(0)
    if high < 0:
        return -simplest_between(-high, -low)
    wholes = []
    while low.ceil() > high:
        wholes.append(low.floor())
        low, high = 1 / (high - wholes[-1]), 1 / (low - wholes[-1])
    result = fmpq(low.ceil())
    for whole in reversed(wholes):
        result = whole + 1 / result
    return result


class _Stage(NamedTuple):
    """A variable, with the hypotheses that can be tested once it has a value."""

    name: str
    span: Range
    lines: list[tuple[Fact, Term, Term]]
    curves: list[Fact]


class Sampler:
    """Gives the variables values one at a time, within the bounds that the earlier ones set."""

    def __init__(self, known: Context, names: frozenset[str]) -> None:
        self.known = known
        self.stages: list[_Stage] = []
        facts, left = [fact for fact in known.facts if fact.term.variables], sorted(names)
        while left:
            stages = [self._stage(name, facts) for name in left]
            stage = min(stages, key=self._awkwardness)
            self.stages.insert(0, stage)
            left.remove(stage.name)
            facts = [fact for fact in facts if stage.name not in fact.term.variables]

    def _stage(self, name: str, facts: list[Fact]) -> _Stage:
        stage = _Stage(name, self.known.range(variable(name)), [], [])
        for fact in facts:
            if name in fact.term.variables:
                line = as_line(fact.term, name) if fact.relation != "!=" else None
                is_equation = Fact(-fact.term) in facts and fact.relation == ">="
                if not line or (is_equation and any(a.kind != "var" for a in line[1].surface)):
                    stage.curves.append(fact)
                elif line[1].factors or line[0].factors:
                    stage.lines.append((fact, *line))
        return stage

    def _awkwardness(self, stage: _Stage) -> tuple[int, ...]:
        tied = sum(len(fact.term.variables) > 1 for fact in stage.curves)
        is_bounded = stage.span.low is not None and stage.span.high is not None
        return tied, stage.name in self.known.whole, is_bounded, len(stage.lines)

    def point(self, choose: Choice) -> Point | None:
        values: Values = {}
        point = Point(values)
        for stage in self.stages:
            span = self._span(stage, point, values)
            if span is not None and stage.name in self.known.whole:
                span = span.whole_part()
            if span is None or span.is_empty:
                return None
            if stage is self.stages[-1] and (there := self._on_equation(stage, span, values)):
                return there
            value = at_odds(span, None) if span.is_point else choose(stage.name, span, values)
            if stage.name in self.known.whole:
                value = fmpq(round(value))
            values[stage.name] = value
            if not contains(span, value) or not all(satisfies(f, point) for f in stage.curves):
                return None
        return point

    def _on_equation(self, stage: _Stage, span: Range, values: Values) -> Point | None:
        """The point, if an equation gives its last variable. That value is then a ball."""
        equations = [f for f in stage.curves if Fact(-f.term) in stage.curves and not f.strict]
        for root in roots(equations[0].term, stage.name) if equations else ():
            value = Point(values)(root)
            there, near = Point({**values, stage.name: value}), lower_end(value)
            fits = near is not None and contains(span, near) and stage.name not in self.known.whole
            if fits and all(satisfies(fact, there) for fact in stage.curves):
                return there
        return None

    def _span(self, stage: _Stage, point: Point, values: Values) -> Range | None:
        span = stage.span
        for fact, slope, root in stage.lines:
            side, edge = sign_of(point(slope)), exact_value(root, values)
            if edge is None:  # an irrational edge is moved inward
                edge = lower_end(-point(root) * side)
                edge = None if edge is None else -edge * side
            if edge is None or not side:
                return None
            above = side > 0
            span = span.meet(
                Range(edge, None, fact.strict) if above else Range(None, edge, True, fact.strict)
            )
        curves = [fact for fact in stage.curves if fact.relation != "!="]
        curves = [fact for fact in curves if Fact(-fact.term) not in curves]
        return self._cell(stage.name, curves, span, point) if curves and not span.is_empty else span

    def _cell(self, name: str, curves: list[Fact], span: Range, point: Point) -> Range:
        """The hull of the stretches, between the curves' roots, in which the curves hold."""
        cuts = {}  # each with the distance to keep from it, if it is only near a root
        for root in (root for fact in curves for root in roots(fact.term, name)):
            exact = exact_value(root, values_at(point))
            if exact is not None:
                cuts[exact] = fmpq(0)
            elif (near := lower_end(point(root))) is not None:
                cuts[near] = abs(near) * _NEAREST_TO_CURVED_EDGE
        inner = sorted(cut for cut in cuts if contains(span, cut))
        hull = None
        for low, high in pairwise([span.low, *inner, span.high]) if inner else ():
            low, high = low and low + cuts.get(low, 0), high and high - cuts.get(high, 0)
            cell = Range(low, high, low is None, high is None)
            middle = Point({**point.values, name: at_odds(cell, fmpq(1))})
            if not cell.is_empty and all(satisfies(fact, middle) for fact in curves):
                hull = cell.join(hull or cell)
        return span.meet(hull or span)


def satisfies(fact: Fact, point: Point) -> bool:
    """Whether the fact seems true; a tie that the balls cannot settle counts as zero."""
    value = point(fact.term)
    if fact.relation == "!=":
        return bool(sign_of(value))
    return bool(value > 0 if fact.strict else value.is_finite() and not value < 0)


def plain_choice(rng: random.Random) -> Choice:
    """Ends, small fractions, and the values of other variables: where ties tend to be."""

    def choose(name: str, span: Range, values: Values) -> Rational:
        ends = [end for end in span[:2] if end is not None]
        options = [v for v in (*ends, *ends, *PLAIN, *values.values()) if contains(span, v)]
        return rng.choice(options) if options else at_odds(span, fmpq(1))

    return choose


def spread_choice(rng: random.Random, octaves: list[int]) -> Choice:
    """Odds that are log-uniform over one of these widths, and now and then an end."""

    def choose(name: str, span: Range, values: Values) -> Rational:
        luck = rng.random()
        if luck < 0.16:
            return at_odds(span, None if luck < 0.08 else fmpq(0))
        width = rng.choice(octaves)
        return at_odds(
            span, fmpq(rng.randrange(64, 128), 90) * fmpq(2) ** rng.randint(-width, width)
        )

    return choose


class Samples:
    """A fixed set of points in a context, by which the search judges its guesses."""

    def __init__(self, known: Context, names: frozenset[str]) -> None:
        sampler, rng = Sampler(known, names), random.Random(1)
        self.plain = self._distinct(sampler, plain_choice(rng), 4 + 4 * len(names))
        if len(names) == 1:
            spread = self._line(sampler)
        else:
            spread = self._distinct(
                sampler, spread_choice(rng, [1, 2, 3, 5, 8, 20]), 10 + 12 * len(names)
            )
        self.spread = spread
        self.points = [*self.plain, *spread]
        self._sides: dict[Term, int] = {}

    @staticmethod
    def _distinct(sampler: Sampler, choose: Choice, count: int) -> list[Point]:
        found: dict[tuple[float, ...], Point] = {}
        for _ in range(6 * count):
            if point := sampler.point(choose):
                found[tuple(map(float, map(arb, point.values.values())))] = point
                count -= 1
            if not count:
                break
        return list(found.values())

    @staticmethod
    def _line(sampler: Sampler) -> list[Point]:
        points = (sampler.point(lambda _, span, __, o=odds: at_odds(span, o)) for odds in _GRID)  # type: ignore[misc]
        return list({repr(point.values): point for point in points if point}.values())

    def signs(self, term: Term) -> Iterator[int]:
        return (sign_of(point(term)) for point in self.points)

    def side(self, term: Term) -> int:
        """1 if the term seems never negative, -1 if never positive, and otherwise 0."""
        if term not in self._sides:
            self._sides[term] = self._side(term)
        return self._sides[term]

    def _side(self, term: Term) -> int:
        seen = 0
        for sign in self.signs(term):
            if sign * seen < 0:
                return 0
            seen = sign or seen
        return seen or 1

    def vanishes_somewhere(self, term: Term) -> bool:
        values = (point(term) for point in self.plain)
        return any(value.contains(0) and value.rad() < 1e-40 for value in values)

    def allow(self, fact: Fact) -> bool:
        if fact.relation != "!=" and -1 in self.signs(fact.term):
            return False
        return not (fact.strict and self.vanishes_somewhere(fact.term))


_HALF_GRID = [fmpq(n, 8) for n in (9, 10, 12, 14, 17, 20, 25, 32, 42, 56, 80, 128, 240, 500, 1200)]
_HALF_GRID += [fmpq(10) ** n for n in (3, 4, 6, 9, 14)]
_GRID = [*(1 / odds for odds in reversed(_HALF_GRID)), fmpq(1), *_HALF_GRID]

_samples = lru_cache(400)(Samples)


def samples(known: Context, *terms: Term) -> Samples:
    return _samples(known, known.variables.union(*(term.variables for term in terms)))
