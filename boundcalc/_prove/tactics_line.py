"""Subdivision, and the cuts that separate a tight or unbounded end from the rest."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product

from flint import fmpq

from boundcalc._kernel.atoms import Fact, derivative, is_rough, substitute
from boundcalc._kernel.balls import BITS, Point
from boundcalc._kernel.boxes import MAX_BITS, Box, Subdivide, halves, whole_box
from boundcalc._kernel.context import Goal
from boundcalc._kernel.ranges import Range
from boundcalc._kernel.rules import Cases
from boundcalc._kernel.segments import DOWN, UP, Monotone
from boundcalc._kernel.taylor import Taylor
from boundcalc._kernel.terms import ZERO, Rational, Term, number, variable
from boundcalc._numeric.precision import precision
from boundcalc._prove.attempts import Attempt, Tactic
from boundcalc._prove.sampling import at_odds, satisfies, sign_of, simplest_between, values_at
from boundcalc._prove.tactics_segments import bounds, divisors

_MAX_DEPTH = 110
_FLATTEST = 10
_TAYLOR_ORDER = 14
_TAYLOR_BOXES = 300
_CORNER = fmpq(1, 2**30)


def constants(at: Attempt) -> Iterator[Attempt]:
    if not at.term.variables and not at.known.variables:
        for bits in (4 * BITS, MAX_BITS):
            yield from at.then(Subdivide(("",), (), 0, bits))


def subdivision(most_boxes: int) -> Tactic:
    def tactic(at: Attempt) -> Iterator[Attempt]:
        box = whole_box(at.known, at.term)
        is_bounded = all(s.low is not None and s.high is not None for s in box.values())
        if not 0 < len(box) <= (3 if is_bounded else 1) or at.samples.vanishes_somewhere(at.term):
            return
        order = 3 if len(box) == 1 and at.term.size < 60 else 2 if len(box) == 1 else 1
        yield from _subdivided(at, box, Subdivide((), (), order, BITS), most_boxes)

    return tactic


def taylor(at: Attempt) -> Iterator[Attempt]:
    box = whole_box(at.known, at.term)
    if len(box) == 1 and not at.samples.vanishes_somewhere(at.term):
        yield from _subdivided(at, box, Taylor((), (), _TAYLOR_ORDER, BITS), _TAYLOR_BOXES)


def _subdivided(at: Attempt, box: Box, method: Subdivide, most_boxes: int) -> Iterator[Attempt]:
    with precision(BITS):
        if all(method.holds(corner, at.known, at.goal.fact) for corner in _corners(box)):
            rule = _subdivide(at, box, method, most_boxes)
            yield from at.then(rule) if rule else ()


def _corners(box: Box) -> Iterator[Box]:
    """Tiny boxes in the corners: unless the goal can be shown there, cutting is in vain."""
    ends = [
        [
            span.meet(Range(None, at_odds(span, _CORNER), True, False)),
            span.meet(Range(at_odds(span, 1 / _CORNER), None, False)),
        ]
        for span in box.values()
    ]
    return (dict(zip(box, corner, strict=True)) for corner in product(*ends))


def _subdivide(at: Attempt, whole: Box, method: Subdivide, budget: int) -> Subdivide | None:
    names: list[str] = []
    points: list[Term] = []
    stack = [(whole, 0)]
    while stack:
        box, depth = stack.pop()
        if method.holds(box, at.known, at.goal.fact):
            names.append("")
            continue
        open_sides = [name for name in box if not box[name].is_point]
        if len(names) > budget or depth > _MAX_DEPTH or not open_sides:
            return None
        centre = Point({name: _middle(span) for name, span in box.items()})
        if centre(at.term) < 0 and all(satisfies(fact, centre) for fact in at.known.facts):
            return None
        names.append(open_sides[depth % len(open_sides)])
        points.append(number(values_at(centre)[names[-1]]))
        stack += [(half, depth + 1) for half in halves(box, names[-1], points[-1].coefficient)]
    return replace(method, names=tuple(names), points=tuple(points))


def _middle(span: Range) -> Rational:
    """A simple number near the middle, on a logarithmic scale if the range spans many."""
    low, high = span.low, span.high
    if high is not None and high <= 0 and low != high:
        return -_middle(span.negated())
    if low is None or (low < 0 and high is None):
        return fmpq(0)
    if high is None:
        return fmpq((2 * low + 1).floor())
    if low >= 0 and high > 16 * (low + 1):
        return fmpq(((low + 1) * high).floor().isqrt())
    return simplest_between((9 * low + 7 * high) / 16, (7 * low + 9 * high) / 16)


def _turns(at: Attempt, name: str, term: Term) -> list[tuple[Rational, Rational, int]]:
    """Brackets in which the derivative changes sign, each with the sign on its right."""
    slope = at.known.tidy(derivative(term, name))
    signed = [(values_at(p)[name], sign_of(p(slope))) for p in at.samples.spread]
    signed = [(value, sign) for value, sign in signed if sign]
    return [(a, b, right) for (a, left), (b, right) in pairwise(signed) if left != right]


def hard_ends(target: Goal) -> list[bool]:
    """For each end of a single variable's range, whether it is infinite, singular or tight."""
    (name,) = target.fact.term.variables | target.context.variables
    ends = target.context.range(variable(name))[:2]
    return [end is None or not Point({name: end})(target.fact.term) > 1e-35 for end in ends]


def cuts(at: Attempt) -> Iterator[Attempt]:
    """Cut at a point of contact, or so that a hard end lies in a monotone piece."""
    if len(at.term.variables | at.known.variables) != 1 or not at.names:
        return
    if any(is_rough(each) for each in at.term.atoms):
        return
    (name,) = at.names
    x, span = variable(name), at.known.range(variable(name))
    turns = _turns(at, name, at.term)
    for low, high, right in turns:
        if right > 0 and (contact := _rational_contact(at, name, low, high)) is not None:
            yield from (each.costing(-0.5) for each in at.then(Cases(Fact(x - contact))))
            return
    hard_low, hard_high = hard_ends(at.goal)
    points = []
    for divisor in [number(1), *divisors(at, name)[:2]]:
        turns = _turns(at, name, at.term / divisor) if at.samples.side(divisor) else []
        if turns and hard_low:
            points.append(_short_of(turns[0][0], span.low, -1))
        elif turns and hard_high:
            points.append(_short_of(turns[-1][1], span.high, 1))
    if hard_low and hard_high and not points:
        points.append(_middle(span))
    for rank, point in enumerate(dict.fromkeys(points)):
        if not at.samples.side(x - point):
            yield from (a.costing(0.1 * rank - 0.3) for a in at.then(Cases(Fact(x - point))))


def _short_of(turn: Rational, end: Rational | None, side: int) -> Rational:
    """A simple number between a turning point and the end on one side of it."""
    room = (abs(turn) + 1) * side if end is None else end - turn
    return simplest_between(*sorted([turn + room / 8, turn + room / 2]))


def _rational_contact(at: Attempt, name: str, low: Rational, high: Rational) -> Rational | None:
    slope = derivative(at.term, name)
    for _ in range(40):
        middle = at_odds(Range(low, high), fmpq(1))
        sign = sign_of(Point({name: middle})(slope))
        low, high = (middle if sign <= 0 else low), (middle if sign >= 0 else high)
    guess = simplest_between(low, high)
    if sign_of(Point({name: guess})(at.term)):
        return None
    return guess if at.known.tidy(substitute(at.term, name, number(guess))) is ZERO else None


def flat_contacts(at: Attempt) -> Iterator[Attempt]:
    """Where the sides agree to some order at an end, bound the first derivative that differs."""
    if len(at.term.variables | at.known.variables) != 1 or not at.names:
        return
    (name,) = at.names
    for side, ends in zip((DOWN, UP), bounds(at.known, name), strict=True):
        if not ends:
            continue
        end, slope, order = ends[0].term, at.term, 0
        while order < _FLATTEST and at.known.tidy(substitute(slope, name, end)) is ZERO:
            slope, order = at.known.tidy(derivative(slope, name)) * -side, order + 1
        if 1 < order < _FLATTEST and (near := _near_end(at, name, slope, end, side)):
            for _ in range(order):
                steep = near.goal.fact.strict
                rule = Monotone(name, *bounds(near.known, name), side, 0, steep)
                step = next(near.then(rule), None)
                if step is None or near.goal.is_evident:
                    break
                near = step.following(len(step.steps[-1].step.lemmas))
            if near is not at:
                yield near.costing(-0.6)


def _near_end(at: Attempt, name: str, slope: Term, end: Term, side: int) -> Attempt | None:
    """The goal on a stretch beside the end on which the slope seems to stay positive."""
    if at.samples.side(slope) > 0:
        return at
    for width in (fmpq(1, 2**k) for k in range(8)):
        places = (Point({name: Point({})(end) - width * side * k / 8}) for k in range(10))
        if all(place(slope) > 0 for place in places):
            return next(at.then(Cases(Fact((end - variable(name)) * side - width))), None)
    return None
