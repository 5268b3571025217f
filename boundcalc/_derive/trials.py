"""Sample points of a setting, in floating point. They guide a search, and prove nothing."""

import math
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import ArrayLike, NDArray

from boundcalc._derive.algebra import gap, is_constant, is_equation, is_variable_power
from boundcalc._derive.proving import Setting
from boundcalc._derive.sentences import say, series
from boundcalc._formula import tree
from boundcalc._formula.reading import read
from boundcalc._formula.tree import Formula, Relation
from boundcalc._numeric import holds
from boundcalc._numeric.sweep import Floats, approximate
from boundcalc.errors import BoundcalcError, UndecidedError

Mask = NDArray[np.bool_]

_DRAWS = 6000
_LARGE, _COSTLY, _SMALL, _TINY = 1e6, 20, 1e-3, 1e-9
_ROUNDING = 1e-11
_COARSE = 1e-4
"""How closely a search in floats finds the best."""


class Span(NamedTuple):
    """The ends of a letter's range, which may be infinite, and whether each belongs to it."""

    low: float
    high: float
    has_low: bool
    has_high: bool

    @classmethod
    def of(cls, name: str, known: Setting) -> "Span":
        letter, lows, highs = tree.Variable(name), [(-math.inf, True)], [(math.inf, False)]
        for fact in (*known.variable(name).bounds.on(letter), *known.facts):
            larger, smaller = tree.ordered_sides(fact)
            if larger == letter and is_constant(smaller) and not is_equation(fact):
                lows.append((float(approximate(smaller, {})), "=" not in fact.op))
            if smaller == letter and is_constant(larger) and not is_equation(fact):
                highs.append((float(approximate(larger, {})), "=" in fact.op))
        (low, is_open), (high, has_high) = max(lows), min(highs)
        return cls(low, high, not is_open, has_high)

    def draws(self, random: np.random.Generator, large: float) -> Floats:
        """Half of them are at the ends, where a formula is most often at its worst."""
        low, high = self.low, self.high
        place = np.clip(random.uniform(-0.5, 1.5, _DRAWS), 0, 1)
        if low == -math.inf:
            if high == math.inf:
                sizes = _SMALL * (large / _SMALL) ** place
                return np.where(random.random(_DRAWS) < 0.5, sizes, -sizes)
            return -Span(-high, math.inf, self.has_high, False).draws(random, large)
        width = high - low
        most = large * max(1, low) if high == math.inf else width / (1 if self.has_high else 2)
        if low > 0 and self.has_low:
            return np.asarray(low * ((high if high < math.inf else most) / low) ** place)
        least = _SMALL if high == math.inf else _TINY * width
        return np.where((place == 0) & self.has_low, low, low + least * (most / least) ** place)


@dataclass(frozen=True)
class Trials:
    at: Mapping[str, Floats]
    count: int
    memory: dict[Hashable, Any] = field(default_factory=dict, compare=False, repr=False)
    """What was computed at these points, since a search asks the same many times."""

    @classmethod
    def of(
        cls, known: Setting, names: Iterable[str], small: Collection[str] = (), most: int = 120
    ) -> "Trials":
        """Points that meet the facts on these letters. Those that are costly stay `small`."""
        random = np.random.default_rng(0)
        at = {
            name: Span.of(name, known).draws(random, _COSTLY if name in small else _LARGE)
            for name in sorted(names)
        }
        at |= {name: np.round(at[name]) for name in at if known.variable(name).whole}
        facts = [fact for fact in known.facts if fact.names <= at.keys()]
        for fact in facts:
            if fact.op == "==" and isinstance(fact.lhs, tree.Variable):
                at[fact.lhs.name] = cls(at, _DRAWS)(fact.rhs)
        drawn = cls(at, _DRAWS)
        ranges = [rule for name in at for rule in known.variable(name).conditions()]
        places = np.flatnonzero(drawn.meet(*facts, *ranges))[: most if at else 1]
        if not places.size:
            raise UndecidedError("found no values that meet the assumptions. Give more values.")
        return drawn.only(np.isin(np.arange(_DRAWS), places))

    def __call__(self, formula: Formula, more: Mapping[str, ArrayLike] | None = None) -> Floats:
        given = {name: values for name, values in self.at.items() if name in formula.names}
        extra = {name: np.asarray(values) for name, values in (more or {}).items()}
        key = formula, *((name, values.shape, values.tobytes()) for name, values in extra.items())
        if key not in self.memory:
            self.memory[key] = approximate(formula, {"": np.zeros(self.count), **given, **extra})
        found: Floats = self.memory[key]
        return found

    def only(self, kept: Mask) -> "Trials":
        return Trials({name: values[kept] for name, values in self.at.items()}, int(kept.sum()))

    def having(self, name: str, values: Floats) -> "Trials":
        memory = {} if name in self.at else self.memory
        return Trials({**self.at, name: values}, self.count, memory)

    def without(self, *names: str) -> "Trials":
        return Trials({name: self.at[name] for name in self.at if name not in names}, self.count)

    @classmethod
    def joined(cls, parts: Sequence["Trials"]) -> "Trials":
        at = {name: np.concatenate([part.at[name] for part in parts]) for name in parts[0].at}
        return cls(at, sum(part.count for part in parts))

    def meet(self, *conditions: Relation, more: Mapping[str, ArrayLike] | None = None) -> Mask:
        """Where all of them hold, up to rounding. What may overflow is taken by logarithms."""
        met = np.ones(self.count, dtype=bool)
        for condition in conditions:
            larger, smaller = tree.ordered_sides(condition)
            margin, size = self(gap(condition), more), np.abs(self(larger, more))
            is_out_of_range = np.isinf(margin).any() or (size == 0).any()
            if is_out_of_range or any(map(is_variable_power, tree.walk(condition))):
                if smaller == tree.ZERO:
                    ratio = 1 + 0 * np.nan_to_num(
                        self(tree.log(larger), more), nan=np.nan, neginf=np.nan
                    )
                else:
                    ratio = self(tree.log(larger) - tree.log(smaller), more)
                margin = np.where(np.isfinite(ratio), ratio, margin)
                size = np.where(np.isfinite(ratio), 1, size)
            is_tie = np.abs(margin) <= _ROUNDING * np.where(np.isfinite(size), size, 0)
            if is_equation(condition):
                met = met & ~np.isnan(margin) & (is_tie == (condition.op == "=="))
            else:
                met = met & np.where(is_tie, "=" in condition.op, margin > 0)
        return met

    def bear_out(self, *conditions: Relation) -> bool:
        """Whether all of them hold at some point for certain, and not just up to rounding.

        A point in floats cannot lie on an equation, so those are left to `meet`.
        """
        exact = [each for each in conditions if each.op != "=="]
        for place in np.flatnonzero(self.meet(*conditions)):
            values = {name: fmpq(*at[place].as_integer_ratio()) for name, at in self.at.items()}
            with suppress(BoundcalcError):
                if all(holds(each, values) for each in exact):
                    return True
        return False

    def typical(self, formula: Formula) -> float:
        values = self(formula)
        values = values[~np.isnan(values)]
        return float(np.sort(values)[values.size // 2]) if values.size else math.nan

    def is_negative(self, formula: Formula) -> bool:
        """More often than it is positive."""
        return bool(np.nansum(np.sign(self(formula))) < 0)

    def loss(self, ratios: Floats, of: str) -> str:
        """A sentence on how far a formula is from the best, at these points."""
        least = _in_three_figures(ratios.min() * (1 + _COARSE), ROUND_FLOOR)
        most = _in_three_figures(ratios.max() * (1 - _COARSE), ROUND_CEILING)
        if not self.at:
            return f"It is about {most} times {of}."
        spread = most if least == most else f"{least} to {most}"
        spans = (
            say("{} from {} to {}", tree.Variable(name), *(read(f"{end:.3g}") for end in ends))
            for name, values in self.at.items()
            for ends in [(values.min(), values.max())]
        )
        text = "Sampled: it is {} times {} at {} points, with {}."
        return say(text, spread, of, str(self.count), series(spans))


def _in_three_figures(number: float, rounding: str) -> str:
    return f"{float(Context(3, rounding).create_decimal(number)):g}"
