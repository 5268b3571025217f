"""Tries the routes to an explicit limit, and has the best one proved."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from boundcalc._derive.algebra import is_constant, on_sides
from boundcalc._derive.enough.growth import NoRoute, is_discrete, opened
from boundcalc._derive.enough.moves import by_signs, settle, settle_logarithms
from boundcalc._derive.enough.route import Route
from boundcalc._derive.forms import in_short
from boundcalc._derive.proving import Check, Setting
from boundcalc._derive.rules import with_needs
from boundcalc._derive.trials import Mask, Span, Trials
from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS
from boundcalc._formula.tree import Formula, Relation
from boundcalc._numeric.sweep import Floats
from boundcalc._prove.tidy import needs, size

_DECADES = np.arange(-30.0, 90.0, 0.5)
_LONGEST_SUM, _LARGEST_COUNT = 1e7, 1e30
_HALVINGS = 32
_MOST_ROUTES = 60
_ROUNDS = 4
_SHORT, _LONG = 12, 60
_TOO_LOOSE = 3.2
_PRICE_OF_A_SYMBOL, _PRICE_OF_A_ROOT = 0.015, 0.25
_SECONDS_FOR_A_STEP = 2.0


class Enough(NamedTuple):
    """Where the provisos hold, the limits imply the conditions. `loss` says how far off."""

    limits: tuple[Relation, ...]
    provisos: tuple[Relation, ...]
    loss: str
    presumes_a_value: bool
    """If so, they do that only where the conditions have a value."""


@dataclass(frozen=True)
class Problem:
    """`trials` has the unknown at its exact answer, from which on (`way` 1) or up to which."""

    conditions: Sequence[Relation]
    name: str
    known: Setting
    trials: Trials
    way: int
    customs: Sequence[Relation]
    """What is usual of the letters. An estimate may assume it, as a proviso."""
    far_end: Floats
    """The last value tried, at each trial where it meets the conditions, and otherwise NaN."""

    @classmethod
    def of(
        cls, conditions: Sequence[Relation], name: str, known: Setting, customs: Sequence[Relation]
    ) -> Iterator["Problem"]:
        """One for each side on which the samples show the conditions begin to hold."""
        calls = [p for each in conditions for p in tree.walk(each) if isinstance(p, tree.Call)]
        sums = [(call, FUNCTIONS[call.op]) for call in calls if FUNCTIONS[call.op].floats is None]
        lengths = [c.args[f.parameters.index(step)] for c, f in sums for step in f.steps]
        small = {letter for length in lengths for letter in length.names}
        trials = Trials.of(known.given(*customs), known.variables.keys() - {name}, small)
        span, is_whole = Span.of(name, known), known.variable(name).whole
        counts = any(name in call.names for call, _ in sums)
        most = _LONGEST_SUM if name in small else _LARGEST_COUNT if counts else 10 ** _DECADES[-1]
        low, high = max(span.low, 10 ** _DECADES[0]), min(span.high, most)
        is_stepped = is_whole and any(map(is_discrete, conditions))
        grid = np.unique(np.clip(10**_DECADES, low * (1 + 1e-9), high * (1 - 1e-9)))

        def placed(points: Floats) -> Floats:
            return np.ceil(points - 1e-6) if is_stepped else points

        def holds(points: Floats) -> Mask:
            return trials.meet(*conditions, more={name: placed(points)})

        met = holds(grid[:, None])
        for way in (1, -1):
            order, rows = grid[::-way], met[::-way]
            # The far end may be cut off by a side condition, so a run that starts later counts too.
            start = rows.argmax(axis=0)
            fails = ~rows & (np.arange(len(grid))[:, None] > start)
            has_edge = rows.any(axis=0) & fails.any(axis=0)
            if has_edge.sum() > met.any(axis=0).sum() / 20:
                edge = np.maximum(fails.argmax(axis=0), 1)
                bad, good = order[edge], order[edge - 1]
                for _ in range(_HALVINGS):
                    middle = np.sqrt(bad * good)
                    is_met = holds(middle)
                    bad, good = np.where(is_met, bad, middle), np.where(is_met, middle, good)
                found = trials.having(name, placed(good)).only(has_edge)
                far_end = np.where(rows[0][has_edge], order[0], np.nan)
                yield cls(conditions, name, known, found, way, customs, far_end)
                # What holds for good has no other side worth a formula.
                if rows[0].any():
                    return

    @np.errstate(all="ignore")
    def solved(self) -> Enough | None:
        for candidate in sorted(self._candidates(), key=lambda each: each.cost):
            with suppress(NoRoute, ArithmeticError):
                for _ in range(_ROUNDS):
                    if time.monotonic() > self.known.deadline:
                        return None
                    if found := candidate.proved():
                        return found
                    candidate = candidate.mended()
        return None

    def route(self, picks: Mapping[str, int]) -> Route:
        return Route(self.known.given(*self.customs), self.trials, self.name, self.way, picks)

    def _candidates(self) -> Iterator["_Candidate"]:
        """Each choice is varied in turn, from the best route so far."""
        routes: list[dict[str, int]] = [{}]
        least = math.inf
        for picks in islice(routes, _MOST_ROUTES):
            if time.monotonic() > self.known.deadline:
                return
            route, cost = self.route(picks), math.inf
            with suppress(NoRoute, ArithmeticError):
                candidate = _Candidate(self, route)
                cost = candidate.cost
                yield candidate
            if cost <= least:
                least = cost
                for topic, count in route.choices.items():
                    varied = ({**picks, topic: pick} for pick in range(count))
                    others = ({t: pick for t, pick in each.items() if pick} for each in varied)
                    routes += [other for other in others if other not in routes]


class _Candidate:
    def __init__(self, problem: Problem, route: Route, missed: Sequence[Relation] = ()) -> None:
        """`missed` are leaves that need a limit of their own, though the samples do not show it."""
        self.problem, self.route, self.missed = problem, route, missed
        self.stuck_at: Relation | None = None
        goals = sorted(problem.conditions, key=size)
        for goal in goals:
            settle_logarithms(route, on_sides(goal, lambda side: opened(side, route.name)))
            settle(route, goal, is_main=size(goal) > _SHORT or goal is goals[-1])
        for leaf in missed:
            settle(route, _strict(leaf))
        for _ in range(_ROUNDS):
            leaves = [leaf for leaf in route.leaves(*goals) if leaf not in route.limits]
            moving = [leaf for leaf in leaves if route.moves(leaf) and leaf.op != "=="]
            self.free = [leaf for leaf in leaves if not route.moves(leaf)]
            kept = route.trials.meet(*self.free)
            if not (open_ := [leaf for leaf in moving if not route.holds_within(leaf)[kept].all()]):
                break
            for leaf in sorted(open_, key=size):
                if not route.holds_within(leaf)[kept].all():
                    settle(route, _strict(leaf))
        else:
            raise NoRoute
        self.leaves = leaves
        near = [limit.rhs for limit in route.limits if route.is_near(limit)]
        if not near:
            raise NoRoute
        best = np.fmax.reduce([route.trials(each) ** route.way for each in near])
        far = [limit for limit in route.limits if not route.is_near(limit)]
        # The limits must leave room, and in the stretch of solutions that was asked about.
        exact, first = route.trials(route.x) ** route.way, best**route.way
        for place in (first, np.where(np.isnan(problem.far_end), first, problem.far_end)):
            kept = kept & route.trials.meet(*far, more={route.name: place})
        kept = kept & (best >= 0.999 * exact - route.known.variable(route.name).whole)
        if not kept.any():
            raise NoRoute
        self.trials, best = route.trials.only(kept), best[kept]
        self.ratios = np.where(best > 0, best / exact[kept], np.inf)
        counts = [each for each in near if (self.trials(each) ** route.way >= best).any()]
        losses = np.log(np.minimum(self.ratios, 1e9))
        roots = sum(part.op == "pow" and _is_root(part) for f in counts for part in tree.walk(f))
        self.cost = float(
            (losses.mean() + losses.max() / 2 + (self.ratios > _TOO_LOOSE).mean())
            + 4 * (1 - kept.mean())
            + _PRICE_OF_A_SYMBOL * sum(map(size, counts))
            + _PRICE_OF_A_ROOT * roots
        )

    def proved(self) -> Enough | None:
        route, known = self.route, replace(self.problem.known, seconds=_SECONDS_FOR_A_STEP)
        provisos: list[Relation] = []
        customs = list(self.problem.customs if route.choices else ())
        limits = sorted(route.limits, key=size)
        wanted = self.leaves + with_needs([], (need for each in limits for need in needs(each)))
        waiting = sorted(wanted, key=lambda f: (route.moves(f), "=" in f.op, size(f)))
        own = (need for each in self.problem.conditions for need in needs(each))
        doubtful, presumes_a_value = [f for f in own if route.moves(f) and size(f) > _LONG], False
        while waiting:
            leaf = waiting.pop(0)
            facts = known.given(*provisos, *(route.minor_limits if route.moves(leaf) else ()))
            if facts.is_evident(leaf):
                continue
            if leaf not in doubtful and (parts := by_signs(route, leaf, self.trials)) is not None:
                waiting[:0] = parts
            elif leaf in doubtful and _briefly(facts, leaf).status == "unproved":
                presumes_a_value = True
            elif customs and not facts.glance(leaf):
                provisos += customs
                customs, waiting = [], [leaf, *waiting]
            elif not facts.prove(leaf, ""):
                if is_constant(leaf):
                    return None
                if route.moves(leaf):
                    self.stuck_at = leaf
                    return None
                provisos.append(leaf)
        provisos = list(in_short(known, provisos))
        known = known.given(*provisos)
        route.known = known.given(*route.minor_limits)
        if route.faults:
            return None
        limits = [f for f in limits if not (is_constant(f.rhs) and known.is_evident(f))] or limits
        joined = [self._joined([f for f in limits if f.op[0] == side], known) for side in "><"]
        sampled = Trials(
            {k: v for k, v in self.trials.at.items() if k != route.name}, self.trials.count
        )
        loss = sampled.loss(self.ratios**route.way, "the exact answer")
        return Enough(
            tuple(each for each in joined if each is not None),
            tuple(provisos),
            loss,
            presumes_a_value,
        )

    def mended(self) -> "_Candidate":
        """The same route, with a limit for the leaf at which its proof stopped."""
        if self.stuck_at is None or self.stuck_at in self.missed:
            raise NoRoute
        route = self.problem.route(self.route.picks)
        return _Candidate(self.problem, route, [*self.missed, self.stuck_at])

    def _joined(self, limits: list[Relation], known: Setting) -> Relation | None:
        """One limit for several on one side, without those that are proved not to count."""
        kept = [Relation(f.lhs, f.op, known.tidy(f.rhs, widen=True)) for f in limits]
        for limit in kept[:]:
            for other in (other for other in kept if other is not limit):
                sign = limit.op if "=" in other.op else limit.op[0] + "="
                claim = Relation(other.rhs, sign, limit.rhs)
                if self.trials.meet(claim).all() and known.glance(claim):
                    kept.remove(limit)
                    break
        if not kept:
            return None
        sign = min((limit.op for limit in kept), key=len)
        ends: list[Formula] = [limit.rhs for limit in reversed(kept)]
        return Relation(self.route.x, sign, tree.call("max" if ">" in sign else "min", *ends))


def _briefly(known: Setting, claim: Relation) -> Check:
    return replace(known, seconds=_SECONDS_FOR_A_STEP / 2).prove(claim, "")


def _strict(leaf: Relation) -> Relation:
    return Relation(leaf.lhs, ">", leaf.rhs) if leaf.op == "!=" else leaf


def _is_root(power: Formula) -> bool:
    return isinstance(exponent := power.args[1], tree.Number) and exponent.q > 1
