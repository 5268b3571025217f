"""Offsets each negative monomial by two positive ones on a line through it, by AM-GM.

No cut helps where a polynomial is small along a curve, as x^2 - x*y^2 + y^4 is near 0. This does.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from operator import add

from boundcalc._kernel.cones import Mean, Share

Vector = tuple[int, ...]
Rows = dict[Vector, int]

_MOST_DIRECTIONS = 150
_FARTHEST = 5
_PRECISION = 2**20


@cache
def directions(pairs: tuple[tuple[int, int], ...], width: int) -> list[Vector]:
    """Short steps between monomials of the same degrees."""
    moves = [tuple((k == i) - (k == j) for k in range(width)) for i, j in pairs]
    moves += [tuple(-n for n in move) for move in moves]
    found = dict.fromkeys(moves)
    for _ in range(3):
        longer = dict.fromkeys(tuple(map(add, step, move)) for step in found for move in moves)
        if len(longer) > 2 * _MOST_DIRECTIONS:
            break
        found |= longer
    return [step for step in found if math.gcd(*step) == 1 and step > (0,) * width]


def means(rows: Rows, order: Sequence[Vector], steps: list[Vector]) -> list[Mean] | None:
    """`order` lists the negative monomials, the hardest first."""
    left, found = {vector: c for vector, c in rows.items() if c > 0}, []
    for target in order:
        need = -rows[target]
        for _ in range(3):
            options = (o for step in steps for o in _options(left, target, step))
            capacity, *ends = max(options, default=(-math.inf,))
            ratio = math.exp(max(-50, min(math.log(need) - capacity, 50)))
            if ratio > 3:
                return None
            portion = min(_PRECISION, math.ceil(ratio * _PRECISION) + 1)
            shares = tuple(
                Share(vector, weight, -(-left[vector] * portion // _PRECISION))
                for vector, weight in ends
            )
            mean = Mean(shares, need)
            if not mean.is_valid:
                mean = Mean(shares, need * math.floor(_PRECISION / ratio - 1) // _PRECISION)
            if mean.amount <= 0 or not mean.is_valid:
                return None
            found.append(mean)
            for share in shares:
                left[share.vector] -= share.amount
            if not (need := need - mean.amount):
                break
        else:
            return None
    return found


def _options(
    left: Rows, target: Vector, step: Vector
) -> Iterator[tuple[float, tuple[Vector, int], tuple[Vector, int]]]:
    """The logarithm of what two monomials can offset, and each of them with its weight."""
    ahead = _along(left, target, step)
    for b, second in _along(left, target, tuple(-n for n in step)) if ahead else ():
        for a, first in ahead:
            size = b * (math.log(left[first]) - math.log(b))
            size += a * (math.log(left[second]) - math.log(a))
            yield size / (a + b) + math.log(a + b), (first, b), (second, a)


def _along(left: Rows, vector: Vector, step: Vector) -> list[tuple[int, Vector]]:
    found = []
    for distance in range(1, _FARTHEST + 1):
        vector = tuple(map(add, vector, step))
        if left.get(vector):
            found.append((distance, vector))
        elif min(vector) < 0:
            break
    return found
