"""Designs for a bound under which more examples can hurt. Boxes of (n, m) are ruled out whole."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias

from flint import fmpq

from boundcalc._plan.region import EXAMPLES, Region

Limits: TypeAlias = Callable[[int, int], tuple[int, int]]
"""For the fewest tasks and examples of a box, the most of each that are still of interest."""


class OutOfTime(Exception):
    """Its argument is the fewest tasks that were not ruled out."""


def designs_within(
    region: Region,
    start: int,
    limits: Limits,
    others: Callable[[], Mapping[str, fmpq]],
    deadline: float,
) -> Iterator[tuple[int, int]]:
    """Pairs that are not shown to fail. The caller tightens `limits` or `others` as they come."""
    waiting = [(start, limits(start, 1)[0], 1, limits(start, 1)[1])]
    while waiting:
        if time.thread_time() > deadline:
            raise OutOfTime(min(box[0] for box in waiting))
        n, last_n, m, last_m = waiting.pop()
        last_n, last_m = map(min, (last_n, last_m), limits(n, m))
        if n > last_n or m > last_m or region.fails_in((n, last_n), (m, last_m), others()):
            continue
        if m == last_m:
            first = region.first_tasks(n, last_n, {**others(), EXAMPLES: m})
            if first is not None:
                yield first, m
                waiting.append((first + 1, last_n, m, m))
        elif last_n * m > 4 * last_m * n:
            cut = _middle(n, last_n)
            waiting += [(n, cut, m, last_m), (cut + 1, last_n, m, last_m)]
        else:
            cut = _middle(m, last_m)
            waiting += [(n, last_n, m, cut), (n, last_n, cut + 1, last_m)]


def _middle(low: int, high: int) -> int:
    return math.isqrt(low * high)
