"""Points at which a claim with binders seems to fail, found by evaluating it as typed."""

from collections.abc import Iterator
from itertools import count

from flint import arb, fmpq

from boundcalc._formula import tree
from boundcalc._kernel.atoms import Fact
from boundcalc._kernel.balls import Ball, Point
from boundcalc._kernel.ranges import lower_end
from boundcalc._kernel.statement import Statement
from boundcalc._kernel.terms import ONE
from boundcalc._prove.express import exact_formula
from boundcalc._prove.plans.paths import ball
from boundcalc._prove.refute import Candidate, Odds, Refuter
from boundcalc._prove.sampling import Choice, Values, plain_choice, spread_choice

_BITS = 64
_OCTAVES = ([1, 2], [2, 5], [3, 12])


class Prober(Refuter):
    """Values are dear here, so it pauses after each. Its margin is a share of the sides' size."""

    def __init__(self, statement: Statement) -> None:
        self._links = [r for r in tree.relations(statement.claim) if r.op in tree.OPPOSITE]
        is_strict = any(link.op in ("<", ">", "!=") for link in self._links)
        fact = Fact(ONE, ">" if is_strict else ">=")
        super().__init__(statement.hypotheses, fact, frozenset(statement.variables))

    def _margin(self, point: Point, most_bits: int) -> Ball:
        least = arb.nan()
        for candidate in self._completed(dict(point.values)):
            values = exact_formula(candidate)
            for link in self._links:
                sides = (tree.substitute(side, values) for side in tree.ordered_sides(link))
                larger, smaller = (ball(side, {}, _BITS) for side in sides)
                gap, size = larger - smaller, abs(larger) + abs(smaller)
                margin = gap / size if size > 0 else gap
                margin = (
                    -abs(margin) if link.op == "==" else abs(margin) if link.op == "!=" else margin
                )
                least = least if least.mid() < margin.mid() else margin
        return least

    def rounds(self) -> Iterator[Candidate | None]:
        for turn in count() if self._names else range(1):
            choices = [plain_choice(self._random)] * (4 * len(self._names) + 1)
            choices += [spread_choice(self._random, each) for each in _OCTAVES] * 3
            seen: list[tuple[Ball, Odds]] = []
            for choose in choices if self._names else choices[:1]:
                yield from self._probe(choose, seen)
            seen.sort(key=lambda found: found[0].mid())
            for _, odds in seen[turn % 3 :][:1]:
                yield from self._slide(odds)

    def climb_from(self, values: Values) -> Iterator[Candidate]:
        return filter(None, self._probe(self._following(values, {}), []))

    def _probe(self, choose: Choice, seen: list[tuple[Ball, Odds]]) -> Iterator[Candidate | None]:
        found = self._try(choose)
        if found and found[0] < 0:
            yield from self._completed(self._shortened(found[1], found[2]))
        elif found and found[0] > 0:
            seen.append((found[0], found[2]))
        elif found and self._fact.strict:
            yield from self._completed(found[1])
        yield None

    def _slide(self, odds: Odds) -> Iterator[Candidate | None]:
        best, step = arb.pos_inf(), fmpq(3)
        for _ in range(14):
            seen: list[tuple[Ball, Odds]] = []
            for name, start in odds.items():
                for factor in (1 + step, 1 / (1 + step)):
                    move = lower_end(arb((start or fmpq(1)) * factor))
                    yield from self._probe(self._following({}, {**odds, name: move}), seen)
            margin, there = min(seen, key=lambda found: found[0].mid(), default=(best, odds))
            best, odds, step = (margin, there, step) if margin < best else (best, odds, step / 3)
