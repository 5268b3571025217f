"""Where sampled conditions begin to hold. It guides the search, and measures what is found."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from boundcalc._derive.algebra import gap
from boundcalc._derive.enough.growth import is_discrete
from boundcalc._derive.proving import Setting
from boundcalc._derive.trials import Mask, Span, Trials
from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS
from boundcalc._formula.tree import Relation
from boundcalc._numeric.sweep import Floats
from boundcalc.errors import UndecidedError

_DECADES = np.arange(-30.0, 90.0, 0.5)
_USUAL_DECADES, _ALL_DECADES = np.arange(-9.0, 13.0), np.arange(-150.0, 150.0, 0.05)
_LONGEST_SUM, _LARGEST_COUNT = 1e7, 1e30
_HALVINGS, _SELDOM = 18, 20
_FEW, _MANY = 24, 120


class Edge(NamedTuple):
    """`trials` has a letter at its exact answer, from which on (`way` 1) or up to which (-1)."""

    way: int
    trials: Trials
    far_end: Floats
    """The last value tried, at each trial where it meets the conditions, and otherwise NaN."""

    @property
    def is_for_good(self) -> bool:
        return bool(2 * np.isnan(self.far_end).sum() < self.far_end.size)


def edges(conditions: Sequence[Relation], name: str, known: Setting) -> list[Edge]:
    """One for each side on which the conditions are seen to begin to hold, the likelier first."""
    if known.shrinks(name) and Span.of(name, known).high > 1:
        usual = _Scan(conditions, known.given(tree.Variable(name) < 1))
        with suppress(UndecidedError):
            if found := usual.edges(name):
                return found
    return _Scan(conditions, known).edges(name)


class _Scan:
    def __init__(self, conditions: Sequence[Relation], known: Setting) -> None:
        self.conditions, self.known = conditions, known
        calls = [p for each in conditions for p in tree.walk(each) if isinstance(p, tree.Call)]
        sums = [(call, FUNCTIONS[call.op]) for call in calls if FUNCTIONS[call.op].floats is None]
        lengths = [c.args[f.parameters.index(step)] for c, f in sums for step in f.steps]
        self.small = {letter for length in lengths for letter in length.names}
        self.counts = {letter for call, _ in sums for letter in call.names}

    def edges(self, name: str) -> list[Edge]:
        names, most = self.known.variables.keys() - {name}, _FEW if self.counts else _MANY
        trials = Trials.of(self.known, names, self.small, most)
        first, second = self._along(name, trials)
        if trials.at and 2 * first.trials.count < trials.count:
            near = self._steered(name, most)
            first, second = self._along(name, Trials.joined([first.trials.without(name), *near]))
        if not (first.trials.count or self.counts):
            first, second = self._along(name, trials, _ALL_DECADES)
        # What holds for good has no other side worth a formula.
        is_window = not first.is_for_good and _SELDOM * second.trials.count > first.trials.count
        return [first] * bool(first.trials.count) + [second] * bool(is_window)

    def _steered(self, name: str, most: int) -> Iterator[Trials]:
        """Points at which the answer is of a usual size: it is drawn, and another letter fitted."""
        drawn = Trials.of(self.known, self.known.variables, self.small, _MANY)
        others = {letter for each in self.conditions for letter in each.names} - {name, *self.small}
        facts = [fact for fact in self.known.facts if fact.names <= drawn.at.keys()]
        found = 0
        for other in sorted(others, key=lambda z: (z in self.counts, not self.known.shrinks(z), z)):
            way, fitted, _ = self._along(other, drawn, _USUAL_DECADES)[0]
            # Half of them get some slack, as a question that someone asks would have.
            slack = 2.0 ** (way * (np.arange(fitted.count) % 2))
            fitted = fitted.having(other, fitted.at[other] * slack)
            if self.known.variable(other).whole:
                fitted = fitted.having(other, way * np.ceil(way * fitted.at[other]))
            is_kept = fitted.meet(*facts, *self.known.variable(other).conditions())
            fitted = fitted.only(is_kept & (is_kept.cumsum() <= most / 2))
            yield fitted.without(name)
            if (found := found + fitted.count) >= most * (0.5 if other in self.counts else 1):
                return

    def _along(self, name: str, trials: Trials, decades: Floats = _DECADES) -> list[Edge]:
        """Both sides, the likelier first."""
        span, most = Span.of(name, self.known), 10 ** decades[-1]
        if name in self.counts:
            most = min(most, _LONGEST_SUM if name in self.small else _LARGEST_COUNT)
            decades = np.unique(np.ceil(decades))
        low, high = max(span.low, 10 ** decades[0]), min(span.high, most)
        grid = np.unique(np.clip(10**decades, low * (1 + 1e-9), high * (1 - 1e-9)))
        is_stepped = self.known.variable(name).whole and any(map(is_discrete, self.conditions))

        def placed(points: Floats) -> Floats:
            return np.ceil(points - 1e-6) if is_stepped else points

        def holds(at: Trials, points: Floats) -> Mask:
            return at.meet(*self.conditions, more={name: placed(points)})

        met, found, within = holds(trials, grid[:, None]), [], []
        for way in (1, -1):
            order, rows = grid[::-way], met[::-way]
            # The far end may be cut off by a side condition, so a run that starts later counts too.
            fails = ~rows & (np.arange(len(grid))[:, None] > rows.argmax(axis=0))
            has_edge = rows.any(axis=0) & fails.any(axis=0)
            edge, own = fails.argmax(axis=0)[has_edge], trials.only(has_edge)
            bad, good = order[edge], order[edge - 1]
            for _ in range(_HALVINGS):
                middle = np.sqrt(bad * good)
                is_met = holds(own, middle)
                bad, good = np.where(is_met, bad, middle), np.where(is_met, middle, good)
            far_end = np.where(rows[0][has_edge], order[0], np.nan)
            gaps = [own(gap(each), {name: placed(bad)}) for each in self.conditions]
            found.append(Edge(way, own.having(name, placed(good)), far_end))
            # The end of the conditions' domain is seldom what is asked for.
            within.append(own.count - np.isnan(gaps).any(axis=0).sum())
        large, small = map(self._depth, found, [name] * 2)
        if abs(large - small) > 0.5 and _SELDOM * min(within) > max(within):
            return found if large > small else found[::-1]
        is_for_good = found[0].is_for_good and _SELDOM * found[0].trials.count > within[1]
        return found if is_for_good or within[0] >= within[1] else found[::-1]

    def _depth(self, edge: Edge, name: str) -> float:
        """How often its logarithms are well away from 0. A side that is not meant begins there."""
        parts = (part for each in self.conditions for part in tree.walk(each))
        inner = [p.args[0] for p in parts if p.op == "log" or (p.op == "pow" and p.args[1].names)]
        logs = [edge.trials(tree.log(each)) for each in inner if name in each.names]
        is_deep = np.abs(logs) > 1 / 2
        return float(is_deep.all(axis=0).mean()) if is_deep.size else 0
