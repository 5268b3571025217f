"""Bounds a sum of roots by one root, as with the inequalities of Hölder and Cauchy.

The weights are guessed from the factors of each part, times a linear form that turns with it.
"""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import product as choices

import numpy as np
from numpy.typing import NDArray

from boundcalc._kernel.atoms import Fact
from boundcalc._kernel.balls import Point
from boundcalc._kernel.polynomials import Ring
from boundcalc._kernel.positivity import PowerMean, Rescale, permuted
from boundcalc._kernel.terms import ONE, Base, Exponent, Term, add, product, variable
from boundcalc._prove.attempts import Attempt
from boundcalc._prove.polynomial.normal import rooted_parts
from boundcalc._prove.sampling import Sampler, spread_choice

Floats = NDArray[np.float64]

_POINTS = 160
_SLOPES = {3: (0, 1, 2, 3, 4, 5, 7, 9), 4: (0, 1, 2, 3)}
_ROUNDING = 1e-11


def bounds(at: Attempt) -> Iterator[PowerMean]:
    """The simplest ways to bound the roots on one side, under which the goal still seems true."""
    parts = [p for p in rooted_parts(at.term) if any(r.size > 2 for r in Ring([p]).roots)]
    parts = parts or rooted_parts(at.term)
    sides = [[part * s for part in parts if at.samples.side(part) == s] for s in (1, -1)]
    side = 1 if len(sides[0]) >= len(sides[1]) else -1
    parts = sides[side < 0]
    if len(parts) < 2:
        return
    degree = math.lcm(
        *(e.denominator for p in parts for b, e in (p / parts[0]).factors if b.variables)
    )
    power, points = -degree * side, _points(at)

    def values(terms: Sequence[Term]) -> Floats:
        return np.array([[float(point(term)) for point in points] for term in terms])

    sizes, (margin,) = values(parts), values([at.term])
    shapes = [_shapes(at.known.tidy(part**degree), degree) for part in parts]
    forms, slopes = _turning_forms(at, parts)
    lines = np.einsum("cj,ijp->cip", slopes, np.array([values(row) for row in forms]))
    found = []
    for shape, exponent in choices(dict.fromkeys(zip(*shapes, strict=True)), (1, -1)):
        with np.errstate(all="ignore"):
            w = values(shape) * lines**exponent
            mean = ((w * (sizes / w) ** power).sum(1) / w.sum(1)) ** (1 / power) * w.sum(1)
            used = (abs(mean - sizes.sum(0)) - _ROUNDING * sizes.sum(0)) / (abs(margin) + 1e-300)
        for row, share in zip(slopes, np.nan_to_num(used, nan=np.inf).max(1), strict=True):
            if share <= 1 and (exponent == 1 or not row[-1]):
                cost = (
                    share / 2
                    + 0.03 * (row.sum() + shape[0].size)
                    + 0.3 * (not row[-1]) * (1 + (exponent < 0))
                )
                found.append((cost, shape, exponent, row))
    for _, shape, exponent, row in sorted(found, key=lambda each: each[0]):
        weights = (
            factor * add(*(x * int(slope) for x, slope in zip(form, row, strict=True))) ** exponent
            for factor, form in zip(shape, forms, strict=True)
        )
        yield PowerMean(tuple(parts), tuple(weights), power)


def _points(at: Attempt) -> list[Point]:
    """Inside the domain, at every scale, and close to where all the variables are equal."""
    rng = random.Random(3)
    sampler = Sampler(at.known, at.known.variables | at.term.variables)
    spread = spread_choice(rng, [0, 1, 2, 4, 8, 14])
    points = [point for _ in range(_POINTS) if (point := sampler.point(spread))]
    return [p for p in (*points, *at.samples.plain) if all(p.values.values())]


def _shapes(power: Term, degree: int) -> list[Term]:
    """Terms without roots that grow about as the root of `power` does, or as its numerator."""
    above = [(base, e) for base, e in power.factors if base.variables and e > 0 and e % 1 == 0]
    below = [(base, e) for base, e in power.factors if base.variables and e < 0 and e % 1 == 0]

    def rounded(factors: list[tuple[Base, Exponent]]) -> list[Term]:
        ways = (math.floor, math.ceil)
        return [product(1, [(b, way(e / degree)) for b, e in factors]) for way in ways]

    return [a * b for a in (ONE, *rounded(above)) for b in (ONE, *rounded(below))]


def _turning_forms(at: Attempt, parts: list[Term]) -> tuple[list[list[Term]], Floats]:
    """For each part, the variables as its rotation has them and then 1; and slopes to try."""
    scales = [move.step.rule.new for move in at.steps if isinstance(move.step.rule, Rescale)]
    names = [name for name in at.names if name not in scales]
    turned: dict[Term, list[Term]] = {}
    part = parts[0]
    for turn in range(len(names)):
        turned.setdefault(part, [*map(variable, names[turn:] + names[:turn]), ONE])
        part = permuted(Fact(part), names).term
    if len(names) not in _SLOPES or set(turned) != set(parts):
        return [[ONE]] * len(parts), np.ones((1, 1))
    rows = [
        (*row, 0) for row in choices(_SLOPES[len(names)], repeat=len(names)) if math.gcd(*row) == 1
    ]
    return [turned[part] for part in parts], np.array([(*[0] * len(names), 1), *rows], dtype=float)
