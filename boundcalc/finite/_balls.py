"""The smallest ball around a set of functions, in a weighted L1 distance, exactly."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from flint import fmpq

from boundcalc.finite._inputs import Vector


class Cuts:
    """Functions held as weighted cuts: each step between two values at a point is one cut.

    A cut is the bit mask of the functions above the step. The L1 distance between two functions
    is the weight of the cuts that part them.
    """

    def __init__(self, functions: Sequence[Vector], weights: Sequence[Fraction]) -> None:
        self._cuts: dict[int, fmpq] = defaultdict(fmpq)
        for weight, values in zip(weights, zip(*functions, strict=True), strict=True):
            at_value: dict[Fraction, int] = defaultdict(int)
            for index, value in enumerate(values):
                at_value[value] |= 1 << index
            above = 0
            for high, low in pairwise(sorted(at_value, reverse=True) if weight else ()):
                above |= at_value[high]
                self._cuts[above] += as_fmpq(weight * (high - low))

    def __len__(self) -> int:
        return len(self._cuts)

    def distance(self, i: int, j: int) -> fmpq:
        return sum((w for cut, w in self._cuts.items() if (cut >> i ^ cut >> j) & 1), fmpq())

    def radius(self, members: Sequence[int]) -> fmpq:
        """The least radius of a ball that holds the members, its centre being any function.

        The centre lies a share y of the way across each cut from the first member, so every
        distance to it is linear in the shares, and the radius is a linear programme.
        """
        group = sum(1 << member for member in members)
        cuts: dict[int, fmpq] = defaultdict(fmpq)
        for cut, weight in self._cuts.items():
            if far_side := (~cut if cut >> members[0] & 1 else cut) & group:
                cuts[far_side] += weight
        starts = [self.distance(members[0], member) for member in members]
        farthest = max(starts)
        rows = [
            [
                fmpq(1),
                *(-w if cut >> member & 1 else w for cut, w in cuts.items()),
                farthest - start,
            ]
            for member, start in zip(members, starts, strict=True)
        ]
        rows += [[fmpq(), *(fmpq(int(c == cut)) for c in cuts), fmpq(1)] for cut in cuts]
        return farthest - _greatest_first_variable(rows)


def as_fmpq(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def _greatest_first_variable(rows: list[list[fmpq]]) -> fmpq:
    """Maximise x[0] subject to x >= 0 and row[:-1] . x <= row[-1], where every row[-1] >= 0.

    The simplex method under Bland's rule, in rationals: a floating-point solver cannot tell
    whether a radius equals eps, and in finite models it often does.
    """
    width = len(rows[0]) - 1
    cost = [fmpq(-1)] + [fmpq()] * width
    outside, inside = list(range(width)), list(range(width, width + len(rows)))
    while gaining := [j for j in range(width) if cost[j] < 0]:
        j = min(gaining, key=outside.__getitem__)
        *_, i = min((row[-1] / row[j], inside[i], i) for i, row in enumerate(rows) if row[j] > 0)
        pivot, rows[i][j] = rows[i][j], fmpq(1)
        rows[i] = [entry / pivot for entry in rows[i]]
        for row in (*rows[:i], *rows[i + 1 :], cost):
            if factor := row[j]:
                row[j] = fmpq()
                row[:] = [entry - factor * other for entry, other in zip(row, rows[i], strict=True)]
        outside[j], inside[i] = inside[i], outside[j]
    return cost[-1]
