"""Points that meet a claim's premises, in floating point. They prove nothing."""

import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Number, Relation, Variable
from boundcalc._numeric.sweep import Floats, approximate

TOLERANCE = 1e-7
_COUNT = 600


class Samples:
    def __init__(self, names: frozenset[str], premises: Sequence[Formula]) -> None:
        facts = [fact for fact in premises if isinstance(fact, Relation)]
        self.values: dict[str, Floats] = {
            name: _drawn(name, tuple(fact for fact in facts if fact.names == {name}))
            for name in sorted(names.union(*(fact.names for fact in facts)))
        }
        self._solved: set[str] = set()
        self._sides: dict[Formula, Floats] = {}
        self._solve([f for f in facts if f.op == "==" and f != tree.whole(f.lhs)])
        is_met = np.ones(len(self), dtype=bool)
        for fact in facts:
            # A bound on a variable that was drawn has been met already.
            if (
                fact.op == "=="
                or any(part.args for part in fact.args)
                or len(fact.names) > 1
                or fact.names & self._solved
            ):
                slack = self.slack(fact)
                is_met &= np.abs(slack) > TOLERANCE if fact.op == "!=" else slack > -TOLERANCE
        self.values = {name: column[is_met] for name, column in self.values.items()}
        self._sides.clear()

    def __len__(self) -> int:
        return min(map(len, self.values.values()), default=1)

    def _solve(self, equations: list[Relation]) -> None:
        """Each equation sets a variable in which it is linear, and which no earlier one holds."""
        order = []
        while equations:
            choices = (
                (equation, name)
                for equation in equations
                for name in linear_names(equation)
                if not any(name in other.names for other in equations if other is not equation)
            )
            if not (choice := next(choices, None)):
                break
            order.append(choice)
            equations = [other for other in equations if other is not choice[0]]
        for equation, name in reversed(order):
            self._solved.add(name)
            gap = equation.lhs - equation.rhs
            at_one, at_two = (self.of(gap, {name: np.full(_COUNT, x)}) for x in (1.0, 2.0))
            with np.errstate(all="ignore"):
                self.values[name] = 1 - at_one / (at_two - at_one)

    def of(self, formula: Formula, changed: dict[str, Floats] | None = None) -> Floats:
        if isinstance(formula, Variable):
            return (changed or {}).get(formula.name, self.values[formula.name])
        if has_binder(formula):
            return np.full(len(self), np.nan)
        values = {name: (changed or {}).get(name, self.values[name]) for name in formula.names}
        return np.broadcast_to(approximate(formula, values), len(self))

    def slack(self, claim: Relation) -> Floats:
        """By how much it holds at each point, as a share of its sides."""
        for side in claim.args:
            if side not in self._sides:
                self._sides[side] = self.of(side)
        larger, smaller = (self._sides[side] for side in tree.ordered_sides(claim))
        with np.errstate(all="ignore"):
            gap: Floats = (larger - smaller) / (np.abs(larger) + np.abs(smaller) + 1e-3)
        return -np.abs(gap) if claim.op == "==" else gap

    def break_it(self, claim: Relation) -> bool:
        """Whether the claim plainly fails at some of the points: at more than rounding explains."""
        return bool(np.count_nonzero(self.slack(claim) < -1e-3) > 1)


@lru_cache(maxsize=4096)
def has_binder(formula: Formula) -> bool:
    return any(isinstance(part, tree.Binder) for part in tree.walk(formula))


@lru_cache(maxsize=4096)
def _drawn(letter: str, facts: tuple[Relation, ...]) -> Floats:
    name, random = Variable(letter), np.random.default_rng(zlib.crc32(letter.encode()))
    low, high = -np.inf, np.inf
    for fact in facts:
        larger, smaller = tree.ordered_sides(fact)
        if fact.op[0] in "<>" and larger == name and isinstance(smaller, Number):
            low = max(low, float(min(smaller.value, 10**9)))
        if fact.op[0] in "<>" and smaller == name and isinstance(larger, Number):
            high = min(high, float(max(larger.value, -(10**9)) if larger.value < 10**9 else np.inf))
    if low > high:
        return np.full(_COUNT, np.nan)
    sizes = np.exp(random.normal(0, 1.3, _COUNT))
    if np.isfinite(low) and np.isfinite(high):
        values = low + (high - low) * sizes / (1 + sizes)
    elif np.isfinite(low) or np.isfinite(high):
        values = low + sizes if np.isfinite(low) else high - sizes
    else:
        values = sizes * random.choice([1, 1, 1, -1], _COUNT)
    return np.round(values) if tree.whole(name) in facts else values


@lru_cache(maxsize=4096)
def linear_names(formula: Formula) -> list[str]:
    """The variables that stand once in it, under sums and products alone."""

    def reached(part: Formula) -> list[str]:
        if isinstance(part, Variable):
            return [part.name]
        is_open = part.op in ("add", "mul", "==")
        return [name for inner in part.args for name in reached(inner)] if is_open else []

    uses = [part.name for part in tree.walk(formula) if isinstance(part, Variable)]
    return [name for name in reached(formula) if uses.count(name) == 1]
