"""A formula beside an open end, as a power of the distance y times a smooth function of y."""

from functools import reduce
from typing import NamedTuple

from flint import arb, arb_series, fmpq

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula
from boundcalc._numeric import point
from boundcalc._numeric.binders import taylor
from boundcalc._numeric.binders.identities import unrolled
from boundcalc._numeric.node import Env, Moving
from boundcalc._numeric.ranges import Unsure

_LARGEST_GAP = 64


class Germ(NamedTuple):
    """y^power g(y). `near` is g's series at 0, and `over` holds its series all along the piece.

    `lead` is g(0) as a formula, where that is known: a ball cannot show that two terms cancel.
    """

    power: fmpq
    near: arb_series
    over: arb_series
    lead: Formula | None


class Germs:
    """Germs for y up to `reach`, where `name` is y, or 1/y if `is_far`. Raises `Unsure`."""

    def __init__(self, env: Env, name: str, reach: fmpq, is_far: bool, length: int) -> None:
        self.env, self.reach, self.is_far = env, reach, is_far
        self._y = taylor.variable(fmpq(0), length), taylor.variable(arb(0).union(reach), length)
        one = taylor.constant(fmpq(1), length)
        self._known: dict[Formula, Germ] = {
            tree.Variable(name): Germ(fmpq(-1 if is_far else 1), one, one, tree.ONE)
        }

    def germ(self, node: Formula) -> Germ:
        if node not in self._known:
            self._known[node] = self._germ(node)
        return self._known[node]

    def _germ(self, node: Formula) -> Germ:
        if not node.names:
            flat = taylor.constant(point.value(node, self.env), self._y[0].prec)
            return Germ(fmpq(0), flat, flat, node)
        if isinstance(node, Moving) and (terms := unrolled(node, self.env, self._y[0].prec)):
            return self.germ(terms)
        if isinstance(node, tree.Power):
            exponent = None if node.exponent.names else point.value(node.exponent, self.env)
            if isinstance(exponent, fmpq):
                return _power(self.germ(node.base), exponent)
            return self.germ(tree.exp(node.exponent * tree.log(node.base)))
        if not isinstance(node, tree.Add | tree.Mul | tree.Call):
            raise Unsure
        parts = [self.germ(part) for part in node.args]
        if node.op == "mul":
            return reduce(_product, parts)
        if node.op == "abs" and not parts[0].over[0].contains(0):
            return parts[0] if parts[0].over[0] > 0 else _product(self.germ(tree.MINUS_ONE), *parts)
        power = min(part.power for part in parts) if node.op == "add" else fmpq(0)
        _, near, over, leads = zip(*(self._lowered(part, power) for part in parts), strict=True)
        lead = None if None in leads else tree.rebuild(node, leads)
        if node.op == "add":
            return self._stripped(Germ(power, sum(near[1:], near[0]), sum(over[1:], over[0]), lead))
        wide = taylor.applied(node.op, over)
        return self._stripped(Germ(power, taylor.applied(node.op, near), wide, lead))

    def _lowered(self, germ: Germ, power: fmpq) -> Germ:
        gap = germ.power - power
        if gap.q != 1 or not 0 <= gap <= _LARGEST_GAP:
            raise Unsure
        near, over = (reduce(arb_series.__mul__, [y] * int(gap.p), g) for y, g in self._pairs(germ))
        return Germ(power, near, over, tree.ZERO if gap else germ.lead)

    def _pairs(self, germ: Germ) -> list[tuple[arb_series, arb_series]]:
        return list(zip(self._y, (germ.near, germ.over), strict=True))

    def _stripped(self, germ: Germ) -> Germ:
        """If g(0) = 0, each coefficient of g(y)/y is a mean of the next one of g."""
        while germ.near.prec > 1 and self._vanishes(germ):
            near, over = (arb_series(g.coeffs()[1:], prec=g.prec - 1) for g in germ[1:3])
            first = near[0].fmpq() if near[0].is_exact() and abs(near[0]) < 2**64 else None
            lead = None if first is None else tree.Number(int(first.p), int(first.q))
            germ = Germ(germ.power + 1, near, over, lead)
        return germ

    def _vanishes(self, germ: Germ) -> bool:
        first = germ.near[0]
        if first.is_exact() or not first.contains(0) or germ.lead is None:
            return first.is_zero()
        return point.settle(germ.lead, self.env, point.value(germ.lead, self.env)) == 0


def _product(a: Germ, b: Germ) -> Germ:
    return Germ(
        a.power + b.power, a.near * b.near, a.over * b.over, a.lead and b.lead and a.lead * b.lead
    )


def _power(base: Germ, exponent: fmpq) -> Germ:
    over, near = (taylor.power(series, exponent) for series in (base.over, base.near))
    lead = base.lead and base.lead ** tree.Number(int(exponent.p), int(exponent.q))
    return Germ(base.power * exponent, near, over, lead)
