"""Paths along which an order, or a claim near a limit, seems to fail."""

import random
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

from flint import arb, fmpq

from boundcalc._formula import tree
from boundcalc._formula.tree import PI, Formula, Number, Relation, Variable
from boundcalc._kernel.context import Goal
from boundcalc._kernel.logic import binders
from boundcalc._kernel.ranges import Range
from boundcalc._kernel.statement import Limit, Statement
from boundcalc._numeric import point
from boundcalc._numeric.precision import Imprecise, precision
from boundcalc._prove.attempts import seems_true
from boundcalc._prove.budget import limited
from boundcalc._prove.express import formula_of, rational
from boundcalc._prove.plans.orders import leading_terms
from boundcalc._prove.sampling import (
    PLAIN,
    Choice,
    Sampler,
    Values,
    at_odds,
    contains,
    plain_choice,
    spread_choice,
    values_at,
)
from boundcalc.errors import BoundcalcError

Path = dict[str, Formula]

_FAR, _FAR_FOR_BINDERS = (10**8, 10**60), (40, 2000)
_BITS = 1200
_MOST_STARTS = 30
_LONG_SHOTS = 4
_SECONDS_A_VALUE = 0.2


def ball(formula: Formula, values: dict[str, fmpq], bits: int) -> arb:
    """Not finite where there is no value, or none is found quickly."""
    with suppress(BoundcalcError, Imprecise, ArithmeticError, TimeoutError), precision(bits):
        if not any(binders(formula)):
            return arb(point.value(formula, dict(values)))
        with limited(_SECONDS_A_VALUE):
            return arb(point.value(formula, dict(values)))
    return arb.nan()


def _simplest(skipped: int) -> Choice:
    def choose(name: str, span: Range, values: Values) -> fmpq:
        return next((v for v in PLAIN[skipped:] if contains(span, v)), at_odds(span, fmpq(1)))

    return choose


class Paths:
    """Each variable becomes a formula in `t`, which grows through the whole numbers."""

    def __init__(self, statement: Statement) -> None:
        self.statement, self.t = statement, statement.fresh("t")
        self._random = random.Random(3)
        self._sampler = Sampler(statement.hypotheses, frozenset(statement.variables))
        self.long_shots: list[tuple[Path, Relation]] = []
        """Paths on which an order may fail too slowly, or too far out, for numbers to show it."""
        self._has_binders = any(binders(statement.claim))

    def failures(self) -> Iterator[tuple[Path, Relation] | None]:
        """Yields None whenever it is a good moment to pause."""
        seen = set()
        near = self.statement.limit
        for turn in count():
            path = self._near(near, turn) if near else self._anywhere(turn)
            if path is not None and (key := tuple(path.items())) not in seen:
                seen.add(key)
                for link in tree.relations(self.statement.claim):
                    if self._seems_to_fail(link, path):
                        yield path, link
                    elif (
                        turn < _LONG_SHOTS and link.op not in tree.OPPOSITE and self._is_open(path)
                    ):
                        self.long_shots.append((path, link))
            yield None

    def barriers(self, near: Limit) -> list[Relation]:
        """Conditions that fail in the end, if some do for each choice of the fixed variables."""
        if near.name in self.statement.integers and not near.is_endless:
            return [tree.whole(Variable(near.name))]
        links = [r for each in self.statement.where for r in tree.relations(each)]
        links = [link for link in links if near.name in link.names]
        found: list[Relation] = []
        for path in filter(None, (self._near(near, turn) for turn in range(_MOST_STARTS))):
            if not (found := [link for link in links if not self._lasts(link, path)]):
                break
        return found

    def _lasts(self, link: Relation, path: Path) -> bool:
        far = Limit(self.t.name, tree.INFINITY, (1,))
        along = Statement(tree.substitute(link, path), (self.t >= 2,), (), far)
        with suppress(ArithmeticError):
            for rule in leading_terms(along):
                return all(isinstance(g, Goal) and seems_true(g) for g in rule.premises(along))
        return self._may_hold(link, path)

    def _near(self, near: Limit, turn: int) -> Path | None:
        """The other variables stay put. Some claims fail only at odd numbers, or at some angles."""
        t, rng = self.t, self._random
        choose = plain_choice(rng) if turn < 12 or turn % 2 else spread_choice(rng, [2, 6])
        start = self._sampler.point(_simplest(turn) if turn < 2 else choose)
        if start is None:
            return None
        ways: list[Formula] = [2 * t, 2 * t + 1]
        if near.name not in self.statement.integers:
            ways += [t + Number(1, 2), *(2 * PI * t + k * PI / 2 for k in range(4))]
        far = t if turn < 3 or rng.random() < 0.4 else rng.choice(ways)
        path: Path = {name: rational(value) for name, value in values_at(start).items()}
        side = rng.choice(near.sides)
        moving = side * far if near.is_endless else tree.substitute(near.point, path) - side / far
        return {**path, near.name: moving}

    def _anywhere(self, turn: int) -> Path | None:
        path: Path = {}
        for stage in self._sampler.stages:
            ends: dict[int, list[Formula]] = {
                side: [] if end is None else [rational(end)]
                for side, end in ((1, stage.span.low), (-1, stage.span.high))
            }
            for _, slope, root in stage.lines:
                side = self._at(tree.substitute(formula_of(slope), path), 1)
                ends[1 if side > 0 else -1].append(tree.substitute(formula_of(root), path))
            low, high = (
                max(ends[side], key=lambda end: (self._at(end, 1) * side).mid(), default=None)
                for side in (1, -1)
            )
            place = self._between(low, high, list(path.values()), turn)
            is_whole = stage.name in self.statement.integers
            path[stage.name] = tree.call("ceil", place) if is_whole and place != self.t else place
        return path

    def _between(
        self, low: Formula | None, high: Formula | None, others: list[Formula], turn: int
    ) -> Formula:
        t, rng = self.t, self._random
        sizes = [t, tree.ONE, 1 / t]
        if turn > 20:
            sizes += [t**2, t**-2, t**4, t**-4, 2**t, 2**-t, tree.ZERO]
        size = rng.choice(sizes)
        if others and rng.random() < 0.15:
            return rng.choice(others)
        if low and high:
            size = size if size != t else tree.HALF
            small = size if self._at(size, 0) <= 1 else 1 / size
            return low + (high - low) * small if rng.random() < 0.5 else high - (high - low) * small
        if low:
            return size if size == t and not low.names else low + size
        return high - size if high else rng.choice([1, -1]) * size

    def _at(self, formula: Formula, which: int) -> arb:
        far = (_FAR_FOR_BINDERS if self._has_binders else _FAR)[which]
        return ball(formula, {self.t.name: fmpq(far)}, 64 if any(binders(formula)) else _BITS)

    def _is_open(self, path: Path) -> bool:
        links = (each for whole in self.statement.where for each in tree.relations(whole))
        return all(self._may_hold(link, path) for link in links)

    def _seems_to_fail(self, link: Relation, path: Path) -> bool:
        if not self._is_open(path):
            return False
        if link.op in tree.OPPOSITE:
            return self._may_hold(tree.opposite(link), path)
        larger, smaller = (tree.substitute(side, path) for side in tree.ordered_sides(link))
        if self._at(larger, 1) <= 0:
            return bool(self._at(smaller, 1) > 0)
        nearer, farther = (self._at(smaller, k) / self._at(larger, k) for k in (0, 1))
        return bool(farther > 0 and farther > nearer * 1.15)

    def _may_hold(self, link: Relation, path: Path) -> bool:
        gap = self._at(tree.substitute(link.lhs - link.rhs, path), 1)
        sign = 1 if gap > 0 else -1 if gap < 0 else 0
        return gap.is_finite() and sign in tree.SIGNS_THAT_SATISFY[link.op]
