"""Growth functions and dimensions of Boolean families, by exhaustive count.

A set of points is a bit mask, and a hypothesis is the mask of the points that it labels 1.
"""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

from boundcalc._values import exact, items, whole
from boundcalc.errors import InputError, RangeError
from boundcalc.finite._family import Family
from boundcalc.finite._inputs import Budget, task_count


def count_patterns(family: Family, rows: Iterable[Iterable[int]]) -> int:
    """How many ways tuples from one space can label the rows: a list of point numbers a task."""
    masks = []
    for row in items(rows, "the list of rows"):
        points = {exact(point, "a point") for point in items(row, "a row")}
        if any(point.denominator != 1 or not 0 <= point < family.points for point in points):
            raise RangeError(f"points are numbered from 0 to {family.points - 1}.")
        masks.append(sum(1 << int(point) for point in points))
    return _Counter(family).patterns(masks)


def growth(family: Family, n: int, m: int) -> int:
    """The most patterns on any n rows of m points."""
    n, m = task_count(n), min(whole(m, "m"), family.points)
    counter = _Counter(family)
    ceiling = min(2 ** (n * m), sum(len(space) ** n for space in family.spaces))
    most = 0
    # Neither the order of the rows nor a repeat within a row can add a pattern.
    for rows in itertools.combinations_with_replacement(counter.rows(m), n):
        most = max(most, counter.patterns(rows))
        if most == ceiling:
            break
    return most


def dimension(family: Family, n: int = 1) -> int:
    """The greatest m for which some n rows of m points take all 2^(nm) patterns.

    At n = 1 this is the VC dimension of the union of the spaces.
    """
    n, counter = task_count(n), _Counter(family)
    for m in range(1, family.points + 1):
        rows = [row for row in counter.rows(m) if counter.shatters([row])]
        if not any(map(counter.shatters, itertools.combinations_with_replacement(rows, n))):
            return m - 1
    return family.points


def joint_dimension(family: Family, n: int) -> int:
    """The most points in n shattered rows, which may differ in length."""
    counter = _Counter(family)
    level = {(0,) * task_count(n)}
    size = -1
    while level:
        size += 1
        counter.budget.spend(len(level) * n * n * family.points)
        larger = {grown for rows in level for grown in _with_one_more(rows, family.points)}
        level = set(filter(counter.shatters, larger))
    return size


def _with_one_more(rows: tuple[int, ...], points: int) -> Iterator[tuple[int, ...]]:
    for task, row in enumerate(rows):
        for point in range(row.bit_length(), points):
            yield tuple(sorted((*rows[:task], row | 1 << point, *rows[task + 1 :])))


class _Counter:
    def __init__(self, family: Family) -> None:
        if not family.is_boolean:
            raise InputError("patterns are counted for labels only: 0 and 1, or -1 and +1.")
        self.budget = Budget("counting the patterns")
        self._points = family.points
        self._size = sum(map(len, family.spaces))
        self._spaces = [
            [sum(1 << point for point, label in enumerate(h) if label) for h in space]
            for space in family.spaces
        ]
        self._seen: dict[int, list[frozenset[int]]] = {}

    def rows(self, m: int) -> list[int]:
        self.budget.spend(math.comb(self._points, m))
        bits = [1 << point for point in range(self._points)]
        return [sum(chosen) for chosen in itertools.combinations(bits, m)]

    def patterns(self, rows: Sequence[int]) -> int:
        self.budget.spend(len(rows) * len(self._spaces) // 4 + 1)
        boxes = set(zip(*map(self._restricted, rows), strict=True))
        sizes = [math.prod(map(len, box)) for box in boxes]
        if len(boxes) == 1 or max(sizes) == 2 ** sum(row.bit_count() for row in rows):
            return max(sizes)
        self.budget.spend(sum(sizes))
        return len({pattern for box in boxes for pattern in itertools.product(*box)})

    def shatters(self, rows: Sequence[int]) -> bool:
        return self.patterns(rows) == 1 << sum(row.bit_count() for row in rows)

    def _restricted(self, row: int) -> list[frozenset[int]]:
        """What each space does on one row."""
        if row not in self._seen:
            self.budget.spend(self._size)
            self._seen[row] = [frozenset(h & row for h in space) for space in self._spaces]
        return self._seen[row]
