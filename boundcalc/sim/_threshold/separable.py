"""The labellings that one threshold unit gives a point set, found in integers.

A labelling is a mask: bit i is set where point i gets +1. Points are homogeneous vectors.
"""

import math
from collections.abc import Sequence
from operator import mul

import flint

from boundcalc.sim._threshold.points import Vector

_Lines = dict[Vector, int]
"""The mask of the vectors on each line through the origin, by the line's direction."""


def cover_count(points: int, dimension: int) -> int:
    """Cover's formula: the labellings that a unit with a bias gives points in general position.

    No set of that size has more.
    """
    return 2 * sum(math.comb(points - 1, i) for i in range(min(dimension, points - 1) + 1))


def labellings(vectors: Sequence[Vector]) -> set[int]:
    """Every linearly separable labelling."""
    columns = spanning_columns(vectors)
    lines, flipped = _merge([([v[j] for j in columns], 1 << i) for i, v in enumerate(vectors)])
    return {mask ^ flipped for mask in _regions(lines, len(lines))}


def spanning_columns(vectors: Sequence[Vector]) -> list[int]:
    """Coordinates on which the vectors keep their linear relations and have full rank."""
    reduced, _, rank = flint.fmpz_mat([list(v) for v in dict.fromkeys(vectors)]).rref()
    return [next(j for j, x in enumerate(row) if x) for row in reduced.tolist()[:rank]]


def enumeration_cost(points: int, dimension: int) -> int:
    """An estimate from above of the steps (see `layers.BUDGET`) that `labellings` takes."""
    dimension = min(dimension, points - 1)
    contractions = math.comb(points - 1, max(dimension - 1, 0)) * points
    return 600 * contractions + (100 + 20 * dimension**2) * cover_count(points, dimension)


def _merge(vectors: list[tuple[list[int], int]]) -> tuple[_Lines, int]:
    """Group parallel vectors. Also returns the mask of those that point against their line."""
    lines: _Lines = {}
    flipped = 0
    for vector, mask in vectors:
        divisor = math.gcd(*vector)
        if next(filter(None, vector)) < 0:
            divisor = -divisor
            flipped |= mask
        direction = tuple([x // divisor for x in vector])
        lines[direction] = lines.get(direction, 0) | mask
    return lines, flipped


def _regions(lines: _Lines, usable: int) -> set[int]:
    """Sign masks of regions of weight space: at least those walled by the first `usable` lines.

    Deletion and contraction: a region's last wall is some line's hyperplane. On that wall it is
    a region of one dimension fewer, whose own walls all come from earlier lines.
    """
    items = list(lines.items())
    rank = len(items[0][0])
    if rank == 1:
        return {0, items[0][1]}
    if rank == 2:
        return _sweep(lines)
    found: set[int] = set()
    for index in range(rank - 1, usable):
        wall, wall_mask = items[index]
        axis = next(j for j, x in enumerate(wall) if x)
        pivot = wall[axis]
        projected = []
        for vector, mask in items[:index] + items[index + 1 :]:
            along = vector[axis]
            image = [pivot * x - along * w for x, w in zip(vector, wall, strict=True)]
            del image[axis]
            projected.append((image, mask))
        contracted, flipped = _merge(projected)
        earlier = sum(mask for _, mask in items[:index])
        on_wall = _regions(contracted, sum(1 for mask in contracted.values() if mask & earlier))
        found.update(map(flipped.__xor__, on_wall), map((flipped | wall_mask).__xor__, on_wall))
    return found


def _sweep(lines: _Lines) -> set[int]:
    """In a plane, turn the weights (t, 1) through half a circle, crossing one line at a time."""
    # Distinct slopes differ by 1/a² or more, so this many binary places keep their order.
    places = 2 * max(a for a, _ in lines).bit_length()
    mask = lines.get((0, 1), 0)
    masks = [mask]
    for _, crossed in sorted([((-b << places) // a, m) for (a, b), m in lines.items() if a]):
        mask |= crossed
        masks.append(mask)
    return {*masks, *map(mask.__xor__, masks)}


def separating_weights(vectors: Sequence[Vector], mask: int) -> Vector | None:
    """Small whole weights that give exactly this labelling, or None if no weights do."""
    signed = [v if mask >> i & 1 else tuple(-x for x in v) for i, v in enumerate(vectors)]
    signed = list(dict.fromkeys(signed))
    weights = _farkas_weights(signed)
    if weights is None:
        return None
    for shift in range(max(map(abs, weights)).bit_length(), 0, -1):
        rounded = tuple((w + (1 << shift - 1)) >> shift for w in weights)
        if all(sum(map(mul, rounded, v)) > 0 for v in signed):
            return rounded
    return weights


def _farkas_weights(vectors: list[Vector]) -> Vector | None:
    """Weights positive on every vector: the dual of writing 0 as their convex combination.

    Phase one of the simplex method, with Bland's rule and fraction-free pivots.
    """
    count, size = len(vectors), len(vectors[0]) + 1
    rows = [
        [*row, *(int(i == j) for j in range(size)), int(i == size - 1)]
        for i, row in enumerate([*zip(*vectors, strict=True), (1,) * count])
    ]
    costs = [-sum(column) for column in zip(*rows, strict=True)]
    costs[count:-1] = [0] * size
    basis, scale = list(range(count, count + size)), 1
    while (entering := next((j for j in range(count) if costs[j] < 0), None)) is not None:
        leaving = min(
            (i for i in range(size) if rows[i][entering] > 0),
            key=lambda i: (flint.fmpq(rows[i][-1], rows[i][entering]), basis[i]),
        )
        pivot_row, pivot = rows[leaving], rows[leaving][entering]
        *rows, costs = [
            row
            if row is pivot_row
            else [
                (pivot * x - row[entering] * p) // scale
                for x, p in zip(row, pivot_row, strict=True)
            ]
            for row in [*rows, costs]
        ]
        basis[leaving], scale = entering, pivot
    return tuple(cost - scale for cost in costs[count:-2]) if costs[-1] else None
