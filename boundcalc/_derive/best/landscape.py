"""An objective as samples show it, and the choices that are worth a proof."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import combinations, permutations
from itertools import product as pairs_of

import numpy as np

from boundcalc._derive.algebra import is_variable_power, split
from boundcalc._derive.enough.growth import NoRoute, opened, spread
from boundcalc._derive.proving import Setting
from boundcalc._derive.trials import Mask, Trials
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Number, Relation
from boundcalc._numeric.sweep import Floats
from boundcalc._prove.products import powers, product, raised
from boundcalc._prove.tidy import exponents_of, size

_STEPS = 10 ** np.arange(-20, 20, 0.125)
_ZOOMS, _ZOOM = 9, np.linspace(0, 1, 17)[:, None]
_TIE, _TWIN = 1e-7, 1e-14
_MOST_TERMS = 6
_LIKELY = 0.02
_PRICE_OF_A_SYMBOL = 0.01


@dataclass(frozen=True)
class Landscape:
    """`sign` is 1 to maximise, and -1 to minimise."""

    objective: Formula
    name: str
    sign: int
    known: Setting

    @cached_property
    def x(self) -> tree.Variable:
        return tree.Variable(self.name)

    @cached_property
    def constraints(self) -> list[Relation]:
        """On the parameter, but for its being whole."""
        own = [fact for fact in self.known.facts if self.name in fact.names]
        return [*self.known.variable(self.name).bounds.on(self.x), *own]

    @cached_property
    def trials(self) -> Trials:
        names = {n for f in (self.objective, *self.known.facts) for n in tree.variables(f)}
        return Trials.of(self.known, names - {self.name})

    def at(self, part: Formula, value: Formula) -> Formula:
        return tree.substitute(part, {self.name: value})

    def terms(self, part: Formula) -> list[Formula]:
        """With a constant factor taken into its bracket."""
        moving = [each for each in part.args if self.name in each.names]
        if part.op == "mul" and len(moving) == 1 and moving[0].op == "add":
            scale = tree.mul(*(each for each in part.args if each is not moving[0]))
            return [scale * term for term in self.terms(moving[0])]
        return [t for each in part.args for t in self.terms(each)] if part.op == "add" else [part]

    def inside(self, part: Formula) -> tuple[Formula, bool] | None:
        """A plainer formula with the same best place, and whether the part rises with it."""
        moving = [each for each in part.args if self.name in each.names]
        if len(moving) > 1:
            is_product = part.op == "mul" and any(is_variable_power(b) for b, _ in powers(part))
            return (opened(tree.log(part), self.name), True) if is_product else None
        if part.op in ("add", "exp", "log"):
            return moving[0], True
        if part.op == "mul" or (part.op == "pow" and moving[0] is part.args[0]):
            slope = tree.mul(*(each for each in part.args if each is not moving[0]))
            is_even = part.op == "pow" and isinstance(slope, Number) and slope.p % 2 == 0
            return None if is_even else (moving[0], not self.trials.is_negative(slope))
        return None

    @cached_property
    def core(self) -> tuple[Formula, int]:
        """What is left inside, and its own `sign`."""
        part, sign = self.objective, self.sign
        while (found := self.inside(part)) is not None:
            part, sign = found[0], sign if found[1] else -sign
        return part, sign

    def heights(self, places: Floats) -> Floats:
        """Higher is better, and a place that is not allowed is lowest."""
        (core, sign), more = self.core, {self.name: places}
        found = sign * self.trials(core, more)
        return np.where(
            self.trials.meet(*self.constraints, more=more) & ~np.isnan(found), found, -np.inf
        )

    @cached_property
    def ends(self) -> list[tuple[Formula, bool]]:
        """The plain limits on the parameter, and whether each is allowed."""
        return [
            (other, "=" in fact.op)
            for fact in self.constraints
            for side, other in (fact.args, fact.args[::-1])
            if side == self.x and self.name not in other.names and fact.op != "!="
        ]

    @cached_property
    def peak(self) -> Floats:
        """The best place at each trial: on a grid about 0 and about each end, and then closer."""
        centres = [np.zeros(self.trials.count), *(self.trials(end) for end, _ in self.ends)]
        offsets = np.concatenate([-_STEPS, [0], _STEPS])[:, None]
        grid = np.sort(np.vstack([centre + offsets for centre in centres]), axis=0)
        columns = np.arange(self.trials.count)
        for _ in range(_ZOOMS):
            best = grid[self.heights(grid).argmax(axis=0), columns]
            twin = _TWIN * np.abs(best)
            low = np.where(grid < best - twin, grid, grid[0]).max(axis=0)
            high = np.where(grid > best + twin, grid, grid[-1]).min(axis=0)
            grid = np.sort(np.vstack([low + (high - low) * _ZOOM, best]), axis=0)
        return np.asarray(best)

    @cached_property
    def has_peak(self) -> bool:
        """Whether at some trials the best place lies short of infinity and of the open ends."""
        size, inside = np.abs(self.peak), np.isfinite(self.heights(self.peak))
        inside &= size < _STEPS[-16]
        for end in (self.trials(end) for end, is_in in self.ends if not is_in):
            inside &= np.abs(self.peak - end) > np.maximum(_STEPS[16], 1e-9 * size)
        beside = (self.heights(self.peak * factor) for factor in (1e-3, 1e3))
        is_level = np.any([height >= self.heights(self.peak) for height in beside], axis=0)
        return bool((inside & (~is_level | (size < _STEPS[16]))).mean() > 0.05)

    def is_peak(self, value: Formula) -> Mask:
        """The trials at which the value is allowed and as good as any."""
        own, best = self.heights(self.trials(value)), self.heights(self.peak)
        with np.errstate(invalid="ignore"):
            return np.asarray(np.isfinite(own) & (own >= best - _TIE * np.abs(best)))

    def regime(self, value: Formula) -> list[Relation]:
        """A comparison that rules out the trials at which the value is allowed, but not best."""
        is_peak = self.is_peak(value)
        is_beaten = np.isfinite(self.heights(self.trials(value))) & ~is_peak
        if is_beaten.mean() < _LIKELY:
            return []
        pairs = permutations([tree.ONE, *map(tree.Variable, self.trials.at)], 2)
        met = {fact: self.trials.meet(fact) for fact in (one > two for one, two in pairs)}
        fit = [f for f in met if not met[f][is_beaten].any() and met[f][is_peak].mean() > 0.8]
        return fit[:1]

    def ratios(self, bound: Formula) -> Floats:
        """Of a bound to the best value."""
        with np.errstate(all="ignore"):
            return self.trials(bound) / self.trials(self.objective, {self.name: self.peak})

    def exact_choices(self) -> list[Formula]:
        """Roots of the derivative and ends of the range that seem best, the likeliest first."""
        found = [*self._stationary(self.core[0]), *(end for end, is_in in self.ends if is_in)]
        shares = {value: self.is_peak(value).mean() for value in found}
        is_end = {end for end, _ in self.ends}
        likely = [v for v, share in shares.items() if share > (0.999 if v in is_end else _LIKELY)]
        return sorted(likely, key=lambda value: (-shares[value], size(value)))

    def _stationary(self, part: Formula) -> list[Formula]:
        if part.op in ("max", "min"):
            return [root for a, b in combinations(part.args, 2) for root in self._roots(a - b)]
        derivative = partial(self.known.algebra(part, self.x).derivative, name=self.name)
        slopes = [derivative(term) for term in self.terms(part) if self.name in term.names]
        if len(slopes) == 2 and slopes[0] and slopes[1]:
            found = self._where_one(-slopes[0] / slopes[1])
            if any(self.is_peak(value).mean() > _LIKELY for value in found):
                return found
        return [] if (slope := derivative(part)) is None else self._roots(slope)

    def _where_one(self, ratio: Formula) -> list[Formula]:
        """Where a product is 1. Its root is taken first, which a formula for roots would miss."""
        with suppress(ArithmeticError):
            moving, fixed = split(product(ratio), lambda base: self.name in base.names)
            exponents = {b: n for b, n in exponents_of(moving).items() if n != tree.ZERO}
            for unit in (n for n in list(exponents.values())[:1] if self.name not in n.names):
                left = tree.mul(*(b ** self.known.tidy(n / unit) for b, n in exponents.items()))
                root = tree.Variable(tree.fresh_name("root", self.known.variables))
                way = -1 if self.trials.is_negative(unit) else 1
                value = {root.name: product(raised(fixed, -way)) ** self.known.tidy(way / unit)}
                return [tree.substitute(each, value) for each in self._roots(left - root)]
        return []

    def _roots(self, equation: Formula) -> list[Formula]:
        """The kernel writes a root with bars, so each sign under them is a candidate."""
        with suppress(NoRoute, ArithmeticError):
            rests: dict[Formula, Formula] = {}
            for degree, rest in spread(equation, self.name):
                rests[degree] = rests.get(degree, tree.ZERO) + rest
            if len(rests) == 2 and not any(self.name in rest.names for rest in rests.values()):
                (low, one), (high, two) = sorted(
                    rests.items(), key=lambda p: self.trials.typical(p[0])
                )
                return [self.known.tidy(-one / two) ** self.known.tidy(1 / (high - low))]
        found = self.known.algebra(equation, self.x).roots(equation, self.name)
        signed = (
            tree.transform(root, partial(_unbarred, way)) for root in found for way in (1, -1)
        )
        return list(dict.fromkeys(signed))

    def simple_choices(self) -> list[Formula]:
        """Values that balance two of the terms, and the least or greatest of two such."""
        core = self.core[0]
        terms = [term for term in self.terms(core) if self.name in term.names][:_MOST_TERMS]
        found = [value for pair in combinations(terms, 2) for value in self._balancing(*pair)]
        found += self._balancing(core, tree.ZERO)
        found += [end for end, is_in in self.ends if is_in]
        found += () if any(map(self._is_allowed, found)) else self._fitted()
        single = sorted(filter(self._is_allowed, dict.fromkeys(found)), key=self._cost)[
            :_MOST_TERMS
        ]
        paired = [tree.call(op, *pair) for op in ("min", "max") for pair in combinations(single, 2)]
        return sorted([*single, *paired], key=self._cost)

    def _balancing(self, one: Formula, two: Formula) -> Iterator[Formula]:
        """Where logarithms or plain powers are in the way, they are held at a first guess."""
        algebra = self.known.algebra(one, two, self.x)
        slope = algebra.derivative(one + two, self.name)
        for equation, hold in pairs_of(filter(None, [slope, one - two]), (_in_logs, _outside_exp)):
            for rough in self._roots(hold(equation, self.name, None)):
                yield rough
                if self._is_allowed(rough):
                    yield from self._roots(hold(equation, self.name, rough))

    def _fitted(self) -> list[Formula]:
        """The product of powers of the letters that lies nearest to the best places."""
        is_inside = (self.peak > _STEPS[16]) & (self.peak < _STEPS[-16])
        trials, logs = self.trials.only(is_inside), np.log(self.peak[is_inside])
        names = [name for name, values in trials.at.items() if (values > 0).all()]
        if trials.count <= len(names):
            return []
        table = np.column_stack([np.ones(trials.count), *(np.log(trials.at[n]) for n in names)])
        _, *slopes = np.linalg.lstsq(table, logs, rcond=None)[0]
        counts = (Fraction(slope).limit_denominator(4) for slope in slopes)
        shape = tree.mul(*map(raised, map(tree.Variable, names), counts))
        scale = float(np.exp(np.median(logs - np.log(trials(shape)))))
        for unit in (tree.ONE, tree.log(2), tree.E):
            share = scale / trials.typical(unit)
            if math.isclose(simple := Fraction(share).limit_denominator(12), share, rel_tol=1e-5):
                return [product(simple * unit * shape)]
        return [product(Fraction(f"{scale:.0e}") * shape)]

    def _is_allowed(self, value: Formula) -> bool:
        return bool(np.isfinite(self.heights(self.trials(value))).mean() > 0.2)

    def _cost(self, value: Formula) -> float:
        is_allowed = np.isfinite(self.heights(self.trials(value)))
        with np.errstate(all="ignore"):
            losses = np.abs(np.log(self.ratios(self.at(self.objective, value))[is_allowed]))
        losses = (
            np.minimum(np.nan_to_num(losses, nan=0), 50) if losses.size else np.array([math.inf])
        )
        return float(
            losses.mean() + losses.max() / 4 + 1 - is_allowed.mean()
        ) + _PRICE_OF_A_SYMBOL * size(value)


def _unbarred(way: int, part: Formula) -> Formula:
    return way * part.args[0] if part.op == "abs" else part


def _in_logs(part: Formula, name: str, guess: Formula | None) -> Formula:
    if part.op == "log" and name in part.names:
        return tree.ONE if guess is None else tree.substitute(part, {name: guess})
    return tree.rebuild(part, [_in_logs(each, name, guess) for each in part.args])


def _outside_exp(part: Formula, name: str, guess: Formula | None) -> Formula:
    if part == tree.Variable(name):
        return guess or tree.ONE
    if part.op in ("exp", "pow") and name in part.args[-1].names:
        return part
    return tree.rebuild(part, [_outside_exp(each, name, guess) for each in part.args])
