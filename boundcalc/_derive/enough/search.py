"""Tries the routes to an explicit limit, and has the best one proved."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from boundcalc._derive.algebra import is_constant, on_sides
from boundcalc._derive.enough.edges import Edge
from boundcalc._derive.enough.growth import NoRoute, opened
from boundcalc._derive.enough.leaves import SECONDS_FOR_A_NICETY, Leaves, Leeway
from boundcalc._derive.enough.measure import measured
from boundcalc._derive.enough.moves import settle, settle_logarithms
from boundcalc._derive.enough.names import Names
from boundcalc._derive.enough.route import Route
from boundcalc._derive.forms import in_short
from boundcalc._derive.proving import Setting
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Relation
from boundcalc._prove.tidy import size

_MOST_ROUTES = 48
_ROUNDS = 4
_SHORT, _LONG = 12, 60
_WORTH_OF_A_START = 0.1
"""A route that is nearly proved goes before those that are only as good."""
_SECONDS_FOR_A_RULE = 4.0


class Enough(NamedTuple):
    """Where the provisos hold, the limits imply the conditions. `losses` say how far off."""

    limits: tuple[Relation, ...]
    provisos: tuple[Relation, ...]
    losses: tuple[str, ...]
    presumes_a_value: bool
    """If so, they do that only where the conditions have a value."""


@dataclass(frozen=True)
class Problem:
    conditions: Sequence[Relation]
    name: str
    known: Setting
    leeway: Leeway
    edge: Edge
    yardstick: str

    @np.errstate(all="ignore")
    def solved(self) -> Enough | None:
        waiting = list(self._candidates())
        while waiting and time.monotonic() < self.known.deadline:
            waiting.remove(candidate := min(waiting, key=lambda each: each.cost))
            with suppress(NoRoute, ArithmeticError):
                if found := candidate.proved():
                    return found
                waiting.append(candidate.mended())
        return None

    def route(self, picks: Mapping[str, int]) -> Route:
        way, trials, _ = self.edge
        return Route(
            self.known.given(*self.leeway.customs), trials, self.name, way, picks, self._names
        )

    @cached_property
    def _names(self) -> Names:
        """The same for every route, so that what one has computed serves the others."""
        return Names(self.known.variables)

    def _candidates(self) -> Iterator["_Candidate"]:
        """Each choice is varied in turn, from the best route so far that has one left to vary."""
        waiting: list[tuple[float, dict[str, int]]] = [(math.inf, {})]
        tried: list[dict[str, int]] = []
        least, is_long = math.inf, sum(map(size, self.conditions)) > _LONG
        while waiting and len(tried) < _MOST_ROUTES and time.monotonic() < self.known.deadline:
            before, picks = min(waiting, key=lambda each: each[0])
            if is_long and before > least:
                return
            tried.append(picks)
            route, cost = self.route(picks), math.inf
            with suppress(NoRoute, ArithmeticError):
                candidate = _Candidate(self, route)
                cost = candidate.cost
                yield candidate
            if cost != before or cost == math.inf:
                waiting += [
                    (cost, {t: each for t, each in (picks | {topic: pick}).items() if each})
                    for topic in sorted(route.choices, key=lambda t: sum(t in p for p in tried))
                    for pick in range(route.choices[topic])
                ]
            least, waiting = min(least, cost), [each for each in waiting if each[1] not in tried]


class _Candidate:
    def __init__(self, problem: Problem, route: Route, missed: Sequence[Relation] = ()) -> None:
        """`missed` are leaves that need a limit of their own, though the samples do not show it."""
        self.problem, self.route, self.missed = problem, route, missed
        self.stuck_at: Relation | None = None
        goals = sorted(problem.conditions, key=size)
        for goal in goals:
            outline, route.held = route.outlined(goal), None
            settle_logarithms(route, on_sides(outline, lambda side: opened(side, route.name)))
            settle(route, outline, is_main=size(goal) > _SHORT or goal is goals[-1])
        for leaf in missed:
            settle(route, _strict(leaf))
        for _ in range(_ROUNDS):
            leaves = [leaf for leaf in route.leaves(*goals) if leaf not in route.limits]
            moving = [leaf for leaf in leaves if route.moves(leaf) and leaf.op != "=="]
            kept = route.trials.meet(*(leaf for leaf in leaves if not route.moves(leaf)))
            if not (open_ := [leaf for leaf in moving if not route.holds_within(leaf)[kept].all()]):
                break
            for leaf in sorted(open_, key=size):
                if not route.holds_within(leaf)[kept].all():
                    settle(route, _strict(leaf))
        else:
            raise NoRoute
        self.leaves = leaves
        self.trials, self.ratios, self.cost = measured(route, kept, problem.edge.far_end)

    def proved(self) -> Enough | None:
        route, problem = self.route, self.problem
        leeway = problem.leeway if route.choices else problem.leeway._replace(customs=())
        limits = sorted(route.limits, key=size)
        leaves = Leaves(route, problem.known, self.trials, leeway)
        if not leaves.settled(self.leaves, limits):
            self.stuck_at = leaves.stuck_at
            return None
        route.known = replace(leaves.known, seconds=_SECONDS_FOR_A_RULE).given(*route.minor_limits)
        if route.faults:
            return None
        outline = replace(leaves.known, seconds=SECONDS_FOR_A_NICETY)
        limits = [f for f in limits if not (is_constant(f.rhs) and outline.is_evident(f))] or limits
        sides = (
            self._joined([f for f in limits if route.is_near(f) == is_near], outline)
            for is_near in (True, False)
        )
        known = replace(problem.known, seconds=SECONDS_FOR_A_NICETY)
        provisos = in_short(known, [on_sides(f, route.names.spelled) for f in leaves.provisos])
        known = known.given(*provisos)
        if not self.trials.without(*route.names.meanings).bear_out(*provisos):
            return None
        tidy = partial(known.tidy, widen=True)
        in_full = tuple(
            Relation(f.lhs, f.op, tidy(tree.cancel_log_exp(tidy(route.names.spelled(f.rhs)))))
            for f in sides
            if f is not None
        )
        present = {name for each in problem.conditions for name in each.names} - {route.name}
        sampled = self.trials.without(*(self.trials.at.keys() - present))
        loss = sampled.loss(self.ratios, problem.yardstick)
        return Enough(in_full, provisos, (loss,), leaves.presumes_a_value)

    def mended(self) -> "_Candidate":
        """The same route, with a limit for the leaf that was not proved."""
        if self.stuck_at is None or self.stuck_at in self.missed or self.missed[_ROUNDS:]:
            raise NoRoute
        route = self.problem.route(self.route.picks)
        mended = _Candidate(self.problem, route, [*self.missed, self.stuck_at])
        mended.cost -= _WORTH_OF_A_START
        return mended

    def _joined(self, limits: list[Relation], known: Setting) -> Relation | None:
        """One limit for several on one side, without those that are proved not to count."""
        kept = list(limits)
        for limit in kept[:]:
            for other in (other for other in kept if other is not limit):
                sign = limit.op if "=" in other.op else limit.op[0] + "="
                claim = Relation(other.rhs, sign, limit.rhs)
                shows = known.is_evident if size(claim) > _LONG else known.glance
                if self.trials.meet(claim).all() and shows(claim):
                    kept.remove(limit)
                    break
        if not kept:
            return None
        sign = min((limit.op for limit in kept), key=len)
        ends: list[Formula] = [limit.rhs for limit in reversed(kept)]
        return Relation(self.route.x, sign, tree.call("max" if ">" in sign else "min", *ends))


def _strict(leaf: Relation) -> Relation:
    return Relation(leaf.lhs, ">", leaf.rhs) if leaf.op == "!=" else leaf
