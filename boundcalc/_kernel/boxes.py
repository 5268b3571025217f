"""Subdivision: the domain is cut into boxes, and the goal is bounded on each."""

from dataclasses import dataclass
from functools import reduce

from flint import arb

from boundcalc._kernel.atoms import Fact, above_zero, derivative, needs_to_be_smooth
from boundcalc._kernel.balls import Ball, Point
from boundcalc._kernel.context import Context
from boundcalc._kernel.ranges import Range
from boundcalc._kernel.rules import Rule, Work, insist
from boundcalc._kernel.terms import Poly, Rational, Term, Unworkable, variable
from boundcalc._numeric.precision import precision

Box = dict[str, Range]

MAX_BITS = 1 << 14
_MOST_PARTS = 16


@dataclass(frozen=True)
class Subdivide(Rule):
    """`names` lists the tree of boxes in preorder: a variable to cut, or "" for a leaf.

    `points` are the cuts, in the same order. The two halves of a box overlap at the cut.
    """

    names: tuple[str, ...]
    points: tuple[Term, ...]
    order: int
    bits: int

    def apply(self, work: Work) -> None:
        insist(32 <= self.bits <= MAX_BITS)
        insist(len(self.points) == sum(map(bool, self.names)))
        boxes, points = [whole_box(work.known, work.term)], iter(self.points)
        with precision(self.bits):
            for name in self.names:
                insist(boxes)
                box = boxes.pop()
                if name:
                    point = next(points)
                    insist(name in box and not point.factors)
                    boxes += halves(box, name, point.coefficient)
                else:
                    insist(self.holds(box, work.known, work.fact))
        insist(not boxes)

    def holds(self, box: Box, known: Context, fact: Fact) -> bool:
        insist(0 <= self.order <= 6)
        return holds_on(box, known, fact, self.order)


def whole_box(known: Context, term: Term) -> Box:
    return {name: known.range(variable(name)) for name in sorted(term.variables | known.variables)}


def halves(box: Box, name: str, point: Rational) -> list[Box]:
    sides = Range(point, None, False), Range(None, point, True, False)
    pieces = [box[name].meet(side) for side in sides]
    insist(not any(piece.is_empty for piece in pieces))
    return [{**box, name: piece} for piece in pieces]


def holds_on(box: Box, known: Context, fact: Fact, order: int) -> bool:
    """Whether the fact holds on the part of the box that satisfies the hypotheses."""
    balls = {
        name: arb(low).union(high)
        for name, (low, high, *_) in box.items()
        if low is not None and high is not None
    }
    if len(balls) == len(box):
        over = Point(balls)
        value = over(fact.term)
        if value > 0 or any(h.relation != "!=" and over(h.term) < 0 for h in known.facts):
            return True
        if value.is_finite() and is_smooth(fact.term, over):
            centre = Point({name: ball.mid() for name, ball in balls.items()})
            return bool(_enclosure(fact.term, over, centre, order) > 0)
    walls = []
    for name, side in box.items():
        if side.low is not None:
            walls.append(above_zero(variable(name) - side.low, side.low_open))
        if side.high is not None:
            walls.append(above_zero(-variable(name) + side.high, side.high_open))
    known = known.plus(*walls)
    return known.holds(fact) or (len(balls) < len(box) and _sign(fact.term, known) > 0)


def _sign(term: Term, known: Context) -> int:
    """Far out, a sum takes the sign of the part that outweighs the others. 0 if none is seen to."""
    sign = 1 if term.coefficient > 0 else -1 if term.coefficient else 0
    for base, exponent in term.factors:
        signs = known.signs(base.term)
        parts = base.summands if isinstance(base, Poly) and len(base.summands) < _MOST_PARTS else ()
        for lead in (part for part in parts if len(signs) > 1 and 0 not in known.signs(part)):
            if reduce(Range.plus, (known.range(part / lead) for part in parts)).signs == {1}:
                signs = known.signs(lead)
        sign *= min(signs) ** (exponent % 2 == 1) if signs in ({1}, {-1}) else 0
    return sign


def is_smooth(term: Term, over: Point) -> bool:
    try:
        conditions = [need for name in term.variables for need in needs_to_be_smooth(term, name)]
    except Unworkable:
        return False
    values = ((over(need.term), need.relation) for need in conditions)
    return all(value > 0 or (value < 0 and relation == "!=") for value, relation in values)


def _enclosure(term: Term, over: Point, centre: Point, order: int) -> Ball:
    """The mean value theorem, applied `order` times."""
    direct = over(term)
    if not order:
        return direct
    centred = centre(term)
    for name in sorted(term.variables):
        slope = _enclosure(derivative(term, name), over, centre, order - 1)
        centred += slope * arb(0, arb(over.values[name]).rad())
    if not (direct.is_finite() and centred.is_finite()):
        return centred if centred.is_finite() else direct
    return direct.intersection(centred)
