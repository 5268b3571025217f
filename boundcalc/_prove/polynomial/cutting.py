"""Finds the cuts after which the coefficients show a goal on every cone.

A cut is nearly always at the sum of two rays, as in Euclid's algorithm, so that any rational point
at which the two sides meet soon becomes a ray itself.
"""

import math
from collections.abc import Iterator
from functools import partial
from itertools import combinations, permutations
from operator import mul
from typing import NamedTuple

from flint import fmpz_mpoly

from boundcalc._kernel.cones import Cone, Cut, Ray
from boundcalc._kernel.polynomials import Condition, Junction, Sign, signs_in
from boundcalc._prove.polynomial import pairing
from boundcalc._prove.polynomial.pairing import Rows, Vector

_MAX_DEPTH = 48
_COST_OF_A_CONE = 40
_LOPSIDED = 16
_DEPTH_FOR_MEANS = 3
_DEPTH_FOR_SQUARING = 8
_MOST_PAIRS = 11
_MOST_NEGATIVE = 120


class _Stuck(Exception):
    pass


class Advice(NamedTuple):
    """Where to cut. `fails` if the polynomial is negative somewhere on the cone."""

    ray: Ray | None
    fails: bool


class Cutter:
    """`effort` counts monomials, so that the outcome does not depend on the machine."""

    def __init__(self, groups: list[list[int]], effort: int) -> None:
        self.effort = effort
        self.seems_false = False
        self._rows: dict[Sign, Rows] = {}
        self._groups = groups
        self._width = 1 + max(place for group in groups for place in group)
        self._pairs = [pair for group in groups for pair in combinations(group, 2)]

    def cuts(self, cones: list[Cone]) -> tuple[Cut, ...] | None:
        try:
            return tuple(self._settle(cones, [(1,) * self._width] * len(cones), 0, 0))
        except _Stuck:
            return None

    def _settle(self, cones: list[Cone], lengths: list[Vector], depth: int, bent: int) -> list[Cut]:
        """The least likely cone goes first. `lengths` are those of each cone's rays."""
        found = {}
        for n in sorted(range(len(cones)), key=lambda n: _margin(cones[n].claim)):
            cone, own = cones[n], lengths[n]
            if cone.claim is not True:
                cut = self._cut(cone, own, depth, bent)
                below = [own]
                if cut.place < 0:
                    length = sum(map(mul, cut.ray, own))
                    below = [(*own[:k], length, *own[k + 1 :]) for k, w in enumerate(cut.ray) if w]
                is_bent = cut.place >= 0 and not cut.means
                rest = self._settle(cone.after(cut), below, depth + 1, depth if is_bent else bent)
                found[n] = [cut, *rest]
        return [cut for n in sorted(found) for cut in found[n]]

    def _cut(self, cone: Cone, lengths: Vector, depth: int, bent: int) -> Cut:
        self.effort -= sum(_COST_OF_A_CONE + len(sign.polynomial) for sign in signs_in(cone.claim))
        if self.effort < 0 or depth > _MAX_DEPTH:
            raise _Stuck
        self._rows.clear()
        ray = self._ray(cone.claim, lengths, depth)
        if ray is None:
            self.seems_false = True
            raise _Stuck
        is_narrow = len(self._pairs) <= _MOST_PAIRS and max(map(len, self._groups)) > 2
        if is_narrow and depth >= _DEPTH_FOR_MEANS and (cut := self._offset(cone.claim, lengths)):
            return cut
        if is_narrow and depth >= bent + _DEPTH_FOR_SQUARING and (cut := self._squaring(cone)):
            return cut
        return Cut(ray)

    def _rows_of(self, sign: Sign) -> Rows:
        if sign not in self._rows:
            terms = sign.polynomial.terms()
            self._rows[sign] = {tuple(map(int, vector)): int(c) for vector, c in terms}
        return self._rows[sign]

    def _offset(self, claim: Condition, lengths: Vector) -> Cut | None:
        for place, sign in enumerate(signs_in(claim)):
            rows = self._rows.get(sign, {})
            negative = [vector for vector, c in rows.items() if c < 0]
            if 0 < len(negative) <= min(len(rows) / 2, _MOST_NEGATIVE):
                negative.sort(key=lambda vector: -_size(rows, vector, lengths))
                steps = pairing.directions(tuple(self._pairs), self._width)
                if found := pairing.means(rows, negative, steps):
                    return Cut((), place, tuple(found))
        return None

    def _squaring(self, cone: Cone) -> Cut | None:
        """Cuts are straight, and cannot follow a curve x = y^2 into the ray z. This unbends it."""
        for rows in map(self._rows_of, signs_in(cone.claim)):
            used = {place for vector in rows for place, n in enumerate(vector) if n}
            for group in self._groups:
                places = used.intersection(group)
                is_positive = any(each <= places for each in cone.alive)
                for x, z in permutations(sorted(places), 2) if is_positive else ():
                    if len(places) > 2 and _is_curved(rows, x, z):
                        return Cut(tuple(int(k in places) for k in range(self._width)), x)
        return None

    def _ray(self, claim: Condition, lengths: Vector, depth: int) -> Ray | None:
        if _margin(claim) < 0:
            return None
        for option in claim.parts if isinstance(claim, Junction) and not claim.needs_all else ():
            if isinstance(option, Sign) and (ray := self._on_plane(option.polynomial)):
                return ray
        advice = self._advice(claim, lengths, depth)
        is_only_way = isinstance(claim, Sign)
        return None if advice.fails and is_only_way else advice.ray

    def _on_plane(self, polynomial: fmpz_mpoly) -> Ray | None:
        """A ray on which a linear form vanishes, between two where its signs differ."""
        if polynomial.total_degree() != 1:
            return None
        slopes = {vector.index(1): int(c) for vector, c in polynomial.terms()}
        low, high = min(slopes, key=slopes.__getitem__), max(slopes, key=slopes.__getitem__)
        if not slopes[low] < 0 < slopes[high]:
            return None
        unit = math.gcd(slopes[low], slopes[high])
        return self._between(low, high, slopes[high] // unit, -slopes[low] // unit)

    def _between(self, i: int, j: int, a: int = 1, b: int = 1) -> Ray:
        return tuple(a if place == i else b if place == j else 0 for place in range(self._width))

    def _advice(self, claim: Condition, lengths: Vector, depth: int) -> Advice:
        if isinstance(claim, Sign):
            return self._on_face(self._rows_of(claim), lengths)
        assert isinstance(claim, Junction)
        parts = [part for part in claim.parts if claim.needs_all or _margin(part) >= 0]
        found = []
        for part in sorted(parts, key=lambda part: sum(len(s.polynomial) for s in signs_in(part))):
            advice = self._advice(part, lengths, depth)
            if advice.ray and advice.fails == claim.needs_all:
                return advice
            found += [advice] if advice.ray else []
        return found[depth % len(found)] if found else Advice(None, True)

    def _on_face(self, rows: Rows, lengths: Vector) -> Advice:
        """Only a cut within a face of the Newton polytope mends a negative coefficient on it."""
        columns = list(zip(*rows, strict=True))
        moving = {k for k, column in enumerate(columns) if min(column) < max(column)}
        pairs = [pair for pair in self._pairs if moving.issuperset(pair)]
        negative = [vector for vector, c in rows.items() if c < 0]
        if not pairs or not negative:
            return Advice(None, True)
        for extreme in (max, min):
            for k in sorted(moving):
                end = extreme(columns[k])
                if any(vector[k] == end for vector in negative):
                    advice = self._on_face({v: c for v, c in rows.items() if v[k] == end}, lengths)
                    longest = min(pairs, key=lambda pair: lengths[pair[0]] * lengths[pair[1]])
                    return Advice(advice.ray or self._between(*longest), advice.fails)
        if len(moving) == 2:
            return self._on_edge(rows, *pairs[0])
        return Advice(self._between(*self._most_curved(rows, pairs, lengths)), False)

    def _on_edge(self, rows: Rows, i: int, j: int) -> Advice:
        """The sum of two rays, unless the trouble lies very near one of them."""
        least = [min(vector[k] for vector in rows) for k in (i, j)]

        def margin(a: int, b: int) -> float:
            parts = [c * a ** (v[i] - least[0]) * b ** (v[j] - least[1]) for v, c in rows.items()]
            return sum(parts) / sum(map(abs, parts))

        a, b = min([(1, 1), (2, 1), (1, 2), (4, 1), (1, 4)], key=lambda ray: margin(*ray))
        while max(a, b) > 2 and margin(*(far := (a * 4, b) if a > b else (a, b * 4))) < margin(
            a, b
        ):
            a, b = far
        ray = self._between(i, j, a, b) if max(a, b) >= _LOPSIDED else self._between(i, j)
        return Advice(ray, margin(a, b) < 0)

    def _most_curved(
        self, rows: Rows, pairs: list[tuple[int, int]], lengths: Vector
    ) -> tuple[int, int]:
        """The edge along which Bernstein's coefficients bend most at the least of them."""
        size = partial(_size, rows, lengths=lengths)
        worst = max((vector for vector, c in rows.items() if c < 0), key=size)

        def bend(pair: tuple[int, int]) -> float:
            if not (worst[pair[0]] and worst[pair[1]]):
                return -math.inf
            near = (vector for vector in _neighbours(worst, *pair) if vector in rows)
            ratios = ((rows[v] > 0, math.exp(min(size(v) - size(worst), 99))) for v in near)
            return sum(ratio if is_positive else -ratio for is_positive, ratio in ratios)

        return max(pairs, key=bend)


def _is_curved(rows: Rows, x: int, z: int) -> bool:
    """Whether the monomials that lead as z grows and x shrinks differ in sign."""
    signs, most = set(), -1
    for vector in sorted(rows, key=lambda vector: (vector[x], -vector[z])):
        if vector[z] > most:
            signs.add(rows[vector] > 0)
            most = vector[z]
    return len(signs) > 1


def _size(rows: Rows, vector: Vector, lengths: Vector) -> float:
    """The logarithm of a Bernstein coefficient's size, but for a constant."""
    pairs = zip(vector, lengths, strict=True)
    weights = (math.lgamma(n + 1) - n * math.log(length) for n, length in pairs if n)
    return math.log(abs(rows[vector])) + sum(weights)


def _neighbours(vector: Vector, i: int, j: int) -> Iterator[Vector]:
    for step in (1, -1):
        moved = list(vector)
        moved[i], moved[j] = moved[i] + step, moved[j] - step
        yield tuple(moved)


def _margin(claim: Condition) -> float:
    """The value where every coordinate is 1, as a share of the size of the monomials."""
    if isinstance(claim, Junction):
        return (min if claim.needs_all else max)(map(_margin, claim.parts))
    if isinstance(claim, Sign):
        coefficients = claim.polynomial.coeffs()
        return int(sum(coefficients)) / int(sum(map(abs, coefficients)))
    return 1 if claim else -1
