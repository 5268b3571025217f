"""Growth beside an open end where the leading terms cancel, as in log(1 - 2^-t) or 1 - Phi(t)."""

from contextlib import suppress
from functools import reduce

from flint import arb, fmpq

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS
from boundcalc._formula.functions.record import u
from boundcalc._formula.tree import Formula
from boundcalc._numeric import point, ranges
from boundcalc._numeric.binders.germs import Germs
from boundcalc._numeric.interval import ZERO, Interval
from boundcalc._numeric.slopes import NO_ENCLOSURE
from boundcalc._numeric.tails import Growth, Tail


class SharpTail(Tail):
    def __init__(self, germs: Germs, is_whole: bool) -> None:
        super().__init__(germs.env, arb(1 / germs.reach).lower(), is_whole, not germs.is_far)
        self._germs = germs
        self._sharp: dict[Formula, Growth] = {}

    def growth(self, node: Formula) -> Growth:
        if node not in self._sharp:
            self._sharp[node] = self._sharpened(node, super().growth(node))
        return self._sharp[node]

    def _sharpened(self, node: Formula, growth: Growth) -> Growth:
        is_vague = not growth.factor.inverse().is_bounded
        if node.names and (is_vague or growth.exponent):
            with suppress(*NO_ENCLOSURE):
                germ = self._germs.germ(node)
                if germ.over[0].is_finite() and not germ.over[0].contains(0):
                    return Growth(Interval.around(germ.over[0]), (-germ.power, fmpq(0), fmpq(0)))
        if node.names and is_vague:
            self._sharp[node] = growth
            with suppress(*NO_ENCLOSURE):
                limit, rest = self._split(node)
                if limit is not tree.ZERO and point.sign(limit, self._env) == 0:
                    return rest
        return growth

    def _split(self, node: Formula) -> tuple[Formula, Growth]:
        """A constant, and the growth of the node less that constant."""
        if not node.names:
            return node, Growth(ZERO)
        if node.op in ("add", "mul"):
            parts = [self._split(part) for part in node.args]
            if all(limit is tree.ZERO for limit, _ in parts):
                return tree.ZERO, self.growth(node)
            return reduce(self._sum if node.op == "add" else self._product, parts)
        moving = [part for part in node.args if part.names]
        if len(moving) == 1 and isinstance(node, tree.Power | tree.Call):
            with suppress(*NO_ENCLOSURE):
                return self._by_mean_value(node, moving[0])
        for equal in self.equal_forms(node) if isinstance(node, tree.Call) else ():
            with suppress(*NO_ENCLOSURE):
                return self._split(equal)
        return tree.ZERO, self.growth(node)

    def _sum(self, a: tuple[Formula, Growth], b: tuple[Formula, Growth]) -> tuple[Formula, Growth]:
        return tree.Add(a[0], b[0]), self.add(a[1], b[1])

    def _product(
        self, a: tuple[Formula, Growth], b: tuple[Formula, Growth]
    ) -> tuple[Formula, Growth]:
        first, second = (super(SharpTail, self).growth(limit) for limit in (a[0], b[0]))
        rest = self.add(self.multiply(a[1], self.add(second, b[1])), self.multiply(first, b[1]))
        return tree.Mul(a[0], b[0]), rest

    def _by_mean_value(self, node: Formula, argument: Formula) -> tuple[Formula, Growth]:
        limit, rest = self._split(argument)
        between = Interval.around(point.value(limit, self._env)) + self.range(rest).hull(ZERO)
        if not between.is_bounded:
            raise ranges.Unsure
        if isinstance(node, tree.Power) and isinstance(
            exact := _number(node.exponent), tree.Number
        ):
            slope = exact * u ** tree.Number(exact.value - 1)
        elif (
            isinstance(node, tree.Call) and len(rates := FUNCTIONS[node.op].derivatives or ()) == 1
        ):
            (slope,) = rates
        else:
            raise ranges.Unsure
        there = tree.rebuild(node, [limit if part is argument else part for part in node.args])
        point.value(there, self._env)
        return there, self.multiply(Growth(ranges.enclose(slope, {u.name: between})), rest)


def _number(part: Formula) -> Formula:
    return part.args[0] if part.op == "fixed" else part
