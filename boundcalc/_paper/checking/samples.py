"""Points that meet a claim's premises, in floating point. They prove nothing."""

import zlib
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS
from boundcalc._formula.tree import Formula, Number, Relation, Variable
from boundcalc._numeric.sweep import Floats, approximate
from boundcalc._paper.checking.polynomials import without_common
from boundcalc._paper.reading import things

TOLERANCE = 1e-7
_ROUGH = 0.01  # how far off the estimate of a sum, an integral or an extreme may be
_COUNT, _FEW = 600, 24
_TERMS, _HUGE = 400, Fraction(10**9)
_STEPS = np.linspace(-3.2, 3.2, 257)
_NODES = np.exp(np.pi * np.sinh(_STEPS))
"""From 0 to infinity, crowded so that the trapezium rule is good up to each end."""
_WEIGHTS = _NODES * np.pi * np.cosh(_STEPS) * (_STEPS[1] - _STEPS[0])


class Samples:
    def __init__(self, names: frozenset[str], premises: Sequence[Formula], is_brief: bool) -> None:
        """If it `is_brief`, it keeps few points: a sum or an integral is dear to estimate."""
        facts = [fact for fact in premises if isinstance(fact, Relation)]
        self.values: dict[str, Floats] = {
            name: _drawn(name, tuple(fact for fact in facts if fact.names == {name}))
            for name in sorted(names.union(*(fact.names for fact in facts)))
        }
        self._solved: set[str] = set()
        self._sides: dict[Formula, Floats] = {}
        equations = [f for f in facts if f.op == "==" and f != tree.whole(f.lhs)]
        self._solve(equations)
        moved = self._clip(facts)
        if any(equation.names & moved for equation in equations):
            self._solve(equations)
        is_met = np.ones(len(self), dtype=bool)
        for fact in facts:
            # A bound on a variable that was drawn has been met already.
            if (
                fact.op == "=="
                or any(part.args for part in fact.args)
                or len(fact.names) > 1
                or fact.names & (self._solved | moved)
            ):
                slack = self.slack(fact)
                is_met &= np.abs(slack) > TOLERANCE if fact.op == "!=" else slack > -TOLERANCE
        self.values = {
            name: column[is_met][: _FEW if is_brief else None]
            for name, column in self.values.items()
        }
        self._sides.clear()

    def __len__(self) -> int:
        return min(map(len, self.values.values()), default=1)

    def _clip(self, facts: list[Relation]) -> set[str]:
        """A point beyond a bound moves onto it, which is where a claim is tight or fails."""
        moved = set[str]()
        for fact in (f for f in facts if f.op in ("<=", ">=") and len(f.names) > 1):
            larger, smaller = tree.ordered_sides(fact)
            for name, bound, nearer in ((smaller, larger, np.fmin), (larger, smaller, np.fmax)):
                is_drawn = isinstance(name, Variable) and not name.names & (self._solved | moved)
                if is_drawn and not name.names & bound.names and tree.whole(name) not in facts:
                    (letter,) = name.names
                    self.values[letter] = nearer(self.values[letter], self.of(bound))
                    moved.add(letter)
                    break
        return moved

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
        values = {name: (changed or {}).get(name, self.values[name]) for name in formula.names}
        return np.broadcast_to(_estimate(formula, values), len(self))

    def _differing(self, claim: Relation) -> list[Floats]:
        """The larger side and the smaller, without the terms that they share."""
        terms = without_common(*map(tree.terms_of, tree.ordered_sides(claim)))
        sides = [tree.add(*side) for side in terms]
        for side in sides:
            if side not in self._sides:
                self._sides[side] = self.of(side)
        return [self._sides[side] for side in sides]

    def least_slack(self, claim: Relation) -> float:
        """Sides that are both near 0 are not close for that."""
        larger, smaller = map(np.abs, self._differing(claim))
        return float(np.nanmin(self.slack(claim)[larger + smaller > 1e-3], initial=1))

    def slack(self, claim: Relation) -> Floats:
        """By how much it holds at each point, as a share of the terms in which its sides differ."""
        larger, smaller = self._differing(claim)
        with np.errstate(all="ignore"):
            gap: Floats = (larger - smaller) / (np.abs(larger) + np.abs(smaller) + 1e-5)
        if tree.has_binder(claim):
            gap = np.where(np.abs(gap) < _ROUGH, 0, gap)
        return -np.abs(gap) if claim.op == "==" else gap

    def often_meet(self, claim: Relation) -> bool:
        is_met = (self.slack(claim) > -TOLERANCE) & (np.abs(self._differing(claim)[0]) > 1e-3)
        return not tree.has_binder(claim) and bool(np.count_nonzero(is_met) > len(self) / 4)

    def worst(self, claim: Relation) -> dict[str, Number]:
        """The drawn variables, to two figures, at a point where the claim fails by most."""
        slack = np.nan_to_num(self.slack(claim))
        if not (slack < -1e-3).any():
            return {}
        return {
            name: Number(Fraction(f"{column[slack.argmin()]:.2g}"))
            for name, column in self.values.items()
            if name not in self._solved
        }

    def break_it(self, claim: Relation) -> bool:
        """Whether the claim plainly fails at some of the points: at more than rounding explains."""
        if "~" in claim.op:
            with np.errstate(all="ignore"):
                larger, smaller = map(self.of, tree.ordered_sides(claim))
                ratios = np.nan_to_num(smaller / larger)
            return bool(len(ratios) and ratios.max() > max(30, 10 * np.median(ratios)))
        allowed = min(len(self) // 6 if tree.has_binder(claim) else 1, len(self) - 1)
        return bool(np.count_nonzero(self.slack(claim) < -1e-3) > max(allowed, 0))


def _estimate(formula: Formula, values: Mapping[str, Floats]) -> Floats:
    if not tree.has_binder(formula):
        return approximate(formula, values)
    known = dict(values)

    def named(part: Formula) -> Formula | None:
        if not isinstance(part, tree.Binder):
            return None
        name = f"#{len(known)}"
        with np.errstate(all="ignore"):
            known[name] = _over_a_grid(part, values)
        return Variable(name)

    return approximate(things.replaced(formula, named), known)


def _over_a_grid(binder: tree.Binder, values: Mapping[str, Floats]) -> Floats:
    """NaN if the grid does not settle it."""
    body = binder.body
    if tree.has_binder(body) or not all(map(_is_quick, tree.walk(body))):
        return np.array(np.nan)
    low, high = (
        np.array([np.inf if end == tree.INFINITY else -np.inf])
        if tree.INFINITY in tree.factors_of(end)
        else _estimate(end, values)[..., None]
        for end in (binder.low, binder.high)
    )
    if binder.is_discrete:
        points, weights = low + np.arange(_TERMS), np.ones(1)
    elif np.isinf(low).all():
        points, weights = np.sinh(2 * _STEPS), np.cosh(2 * _STEPS) * 2 * (_STEPS[1] - _STEPS[0])
        points = np.where(np.isinf(high), points, np.nan)
    elif np.isinf(high).all():
        points, weights = low + _NODES, _WEIGHTS
    else:
        points = low + (high - low) * _NODES / (1 + _NODES)
        weights = (high - low) * _WEIGHTS / (1 + _NODES) ** 2
    columns = {name: np.asarray(column)[..., None] for name, column in values.items()}
    terms = approximate(body, columns | {binder.index: points}) * np.ones_like(points)
    total: Floats
    if binder.kind in ("inf", "sup"):
        total = (np.fmin if binder.kind == "inf" else np.fmax).reduce(terms, axis=-1)
    elif not binder.is_discrete:
        total = np.where(np.isnan(terms).all(axis=-1), np.nan, np.nansum(terms * weights, axis=-1))
    else:
        terms = np.where(points <= high, terms, float(binder.kind == "product"))
        total = terms.sum(axis=-1) if binder.kind == "sum" else terms.prod(axis=-1)
        rest = np.abs(terms[..., -1]) * _TERMS * (binder.kind == "sum" or np.inf)
        is_whole = (points[..., -1] > high[..., 0]) | (rest <= _ROUGH / 4 * np.abs(total))
        total = np.where(is_whole, total, np.nan)
    return total


def _as_float(number: Number) -> float:
    return float(max(min(number.value, _HUGE), -_HUGE))


def _is_quick(part: Formula) -> bool:
    return not isinstance(part, tree.Call) or bool(FUNCTIONS[part.op].floats)


@lru_cache(maxsize=4096)
def _drawn(letter: str, facts: tuple[Relation, ...]) -> Floats:
    name, random = Variable(letter), np.random.default_rng(zlib.crc32(letter.encode()))
    low, high = -np.inf, np.inf
    for fact in facts:
        larger, smaller = tree.ordered_sides(fact)
        if fact.op[0] in "<>" and larger == name and isinstance(smaller, Number):
            low = max(low, _as_float(smaller))
        if fact.op[0] in "<>" and smaller == name and isinstance(larger, Number):
            high = min(high, _as_float(larger) if larger.value < _HUGE else np.inf)
    if low > high:
        return np.full(_COUNT, np.nan)
    values: Floats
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
