"""Points at which a claim with binders seems to fail, found by evaluating it as typed."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count

from flint import arb, fmpq

from boundcalc._formula import tree
from boundcalc._kernel.atoms import Fact
from boundcalc._kernel.balls import Ball, Point
from boundcalc._kernel.ranges import lower_end
from boundcalc._kernel.statement import Statement
from boundcalc._kernel.terms import ONE
from boundcalc._numeric.point import value
from boundcalc._numeric.precision import Imprecise, precision
from boundcalc._prove.budget import Budget, limited
from boundcalc._prove.express import exact_formula
from boundcalc._prove.refute import Candidate, Odds, Refuter
from boundcalc._prove.sampling import Choice, Values, plain_choice, spread_choice, values_at
from boundcalc.errors import BoundcalcError, UndefinedError

_BITS, _GLANCING_BITS = 64, 40
_SECONDS_A_VALUE, _SECONDS_FOR_A_GLANCE = 0.2, 0.04
_OCTAVES = ([1, 2], [2, 5], [3, 12])


class Prober(Refuter):
    """Values are dear here, so it pauses after each. Its margin is a share of the sides' size."""

    def __init__(self, statement: Statement) -> None:
        self._links = [r for r in tree.relations(statement.claim) if r.op in tree.OPPOSITE]
        self._is_about_points = bool(self._links) and statement.limit is None
        is_strict = any(link.op in ("<", ">", "!=") for link in self._links)
        fact = Fact(ONE, ">" if is_strict else ">=")
        super().__init__(statement.hypotheses, fact, frozenset(statement.variables))

    def _margin(self, point: Point, most_bits: int) -> Ball:
        with (
            suppress(BoundcalcError, Imprecise, ArithmeticError, TimeoutError),
            limited(_SECONDS_A_VALUE),
        ):
            try:
                return self._least(values_at(point), _BITS)
            except UndefinedError:
                return arb(-1)  # whoever confirms the point reports the fault
        return arb.nan()

    def _least(self, point: Values, bits: int) -> Ball:
        least = arb.nan()
        for candidate in self._completed(point):
            values = exact_formula(candidate)
            for link in self._links:
                sides = (tree.substitute(side, values) for side in tree.ordered_sides(link))
                with precision(bits):
                    larger, smaller = (arb(value(side, {})) for side in sides)
                gap, size = larger - smaller, abs(larger) + abs(smaller)
                margin = gap / size if size > 0 else gap
                margin = (
                    -abs(margin) if link.op == "==" else abs(margin) if link.op == "!=" else margin
                )
                least = least if least.mid() < margin.mid() else margin
        return least

    def glance(self) -> Values | None:
        """One of a few simple points, if the claim fails or has no value there."""
        budget, rng = Budget(_SECONDS_FOR_A_GLANCE), self._random
        choices = [spread_choice(rng, [2]), plain_choice(rng), spread_choice(rng, [5])] * 3
        for choose in choices if self._is_about_points else ():
            if budget and (point := self._sampler.point(choose)):
                try:
                    with limited(budget.left):
                        if self._least(values_at(point), _GLANCING_BITS) < 0:
                            return values_at(point)
                except UndefinedError:
                    return values_at(point)
                except (BoundcalcError, Imprecise, ArithmeticError, TimeoutError):
                    continue
        return None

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
