"""Trades tasks against examples, in whole numbers.

A rough search finds a good design. A walk along n then proves it best, or betters it: at each n
the money left caps m, and interval arithmetic skips every n at which that cap is too few. No
convexity or monotonicity in n is assumed. Where several regions are given, any one will do.
"""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from flint import fmpq

from boundcalc._numeric import Real
from boundcalc._numeric.real import as_rational
from boundcalc._plan.boxes import OutOfTime, designs_within
from boundcalc._plan.region import ACCURACY, EXAMPLES, FAR, MOST_EXAMPLES, TASKS, Region
from boundcalc.errors import UndecidedError

EPS_TOLERANCE = fmpq(1, 10**12)
_MAX_DOUBLINGS = 128
_NEAR_ENOUGH = 256
_FLOOR_BITS = 128
_SECONDS_FOR_A_CORNER = 5.0


class Prices(NamedTuple):
    task: fmpq
    example: fmpq

    def cost(self, n: int, m: int) -> fmpq:
        return n * (self.task + self.example * m)

    def examples(self, money: fmpq, n: int) -> int:
        """The most examples per task that the money buys for n tasks."""
        return int(((money / n - self.task) / self.example).floor())

    def tasks(self, money: fmpq, m: int = 1) -> int:
        return int((money / self.cost(1, m)).floor())


class Choice(NamedTuple):
    """A design, and the index of the region that certifies it."""

    n: int
    m: int
    region: int
    eps: Real | None = None


class Optimum(NamedTuple):
    """If time ran out, `unsearched_from` is the first n that was not ruled out."""

    choice: Choice | None
    unsearched_from: int | None = None


class Floor(NamedTuple):
    """`m` is enough for every n from `from_tasks`. If `is_sharp`, m - 1 fails for all large n."""

    m: int
    from_tasks: int
    region: int
    is_sharp: bool


def fewest_examples(regions: Sequence[Region], n: int) -> Choice | None:
    answers = ((region.least(EXAMPLES, {TASKS: n}), index) for index, region in enumerate(regions))
    best = min(((int(m), index) for m, index in answers if m is not None), default=None)
    return Choice(n, *best) if best else None


def _first_tasks(
    regions: Sequence[Region], start: int, stop: int | None, m: int, eps: fmpq | None = None
) -> int | None:
    first, others = None, {EXAMPLES: fmpq(m)} | ({} if eps is None else {ACCURACY: eps})
    for region in regions:
        if (n := region.first_tasks(start, stop, others)) is not None:
            first, stop = n, n - 1
    return first


def fewest_tasks(regions: Sequence[Region], start: int) -> Choice | None:
    """The first n from `start` for which some m is enough.

    Where more examples can hurt, it is the first that a search over m finds.
    """
    firsts = [_first_tasks([r for r in regions if r.is_monotone], start, FAR, m=FAR**2)]
    firsts += [choice.n for choice in _best_over_examples(regions, start, lambda choice: choice.n)]
    n = min(filter(None, firsts), default=None)
    return None if n is None else fewest_examples(regions, n)


def _best_over_examples(
    regions: Sequence[Region], start: int, rank: Callable[[Choice], Any]
) -> Iterator[Choice]:
    """A good design for each region in which more examples can hurt. More tasks do not."""
    for index, region in enumerate(regions):

        def at(m: int, index: int = index) -> Choice | None:
            n = regions[index].least(TASKS, {EXAMPLES: m})
            return None if n is None else Choice(max(int(n), start), m, index)

        if not region.is_monotone:
            yield from filter(
                None, [_roughly_best(at, rank, 1, MOST_EXAMPLES, math.inf, _NEAR_ENOUGH)]
            )


def cheapest(regions: Sequence[Region], prices: Prices, start: int, seconds: float) -> Optimum:
    """Of designs that cost the same, the one with the fewest tasks."""
    deadline = time.thread_time() + seconds
    first = fewest_tasks(regions, start)
    if first is None:
        return Optimum(None)

    def rank(choice: Choice) -> tuple[fmpq, int]:
        return prices.cost(choice.n, choice.m), choice.n

    def at(n: int) -> Choice | None:
        return fewest_examples(regions, n)

    best = _roughly_best(at, rank, first.n, prices.tasks(rank(first)[0]), deadline) or first
    best = min([best, *_best_over_examples(regions, start, rank)], key=rank)

    def limits(n: int, m: int) -> tuple[int, int]:
        return prices.tasks(rank(best)[0], m), prices.examples(rank(best)[0], n)

    try:
        for index, region in enumerate(regions):
            for pair in (
                () if region.is_monotone else designs_within(region, start, limits, dict, deadline)
            ):
                if region.holds_at(*pair):
                    best = min(best, Choice(*pair, index), key=rank)
    except OutOfTime as stopped:
        return Optimum(best, *stopped.args)
    steady = [region for region in regions if region.is_monotone]
    # Not from first.n, so that the proof does not rest on how that was found.
    n: int | None = start
    while n is not None and (cap := prices.examples(money := rank(best)[0], n)) >= 1:
        if time.thread_time() > deadline:
            return Optimum(best, n)
        following = _first_tasks(steady, n, prices.tasks(money), m=cap)
        if following == n:
            best = min(best, at(n) or best, key=rank)
            following = n + 1
        n = following
    return Optimum(best)


def most_accurate(
    regions: Sequence[Region], prices: Prices, budget: fmpq, start: int, seconds: float
) -> Optimum:
    """The least eps, to within `EPS_TOLERANCE`, when each n takes all the examples it can afford.

    The regions must leave eps free.
    """
    deadline = time.thread_time() + seconds
    stop = prices.tasks(budget)

    def rank(choice: Choice) -> tuple[fmpq, int]:
        assert choice.eps is not None
        return as_rational(choice.eps), choice.n

    def at(n: int) -> Choice | None:
        m = prices.examples(budget, n)
        answers = (
            (region.least(ACCURACY, {TASKS: n, EXAMPLES: m}), index)
            for index, region in enumerate(regions)
        )
        choices = (Choice(n, m, index, eps) for eps, index in answers if isinstance(eps, Real))
        return min(choices, key=rank, default=None)

    best = _roughly_best(at, rank, start, stop, deadline) if start <= stop else None

    def limits(n: int, m: int) -> tuple[int, int]:
        return prices.tasks(budget, m), prices.examples(budget, n)

    def better() -> fmpq:
        return (rank(best)[0] if best else fmpq(1)) * (1 - EPS_TOLERANCE)

    try:
        for index, region in enumerate(regions):
            boxes = designs_within(region, start, limits, lambda: {ACCURACY: better()}, deadline)
            for tasks, m in () if region.is_monotone else boxes:
                eps = region.least(ACCURACY, {TASKS: tasks, EXAMPLES: m})
                tried = (
                    best,
                    at(prices.tasks(budget, m)),
                    Choice(tasks, m, index, eps) if isinstance(eps, Real) else None,
                )
                best = min(filter(None, tried), key=rank, default=None)
    except OutOfTime as stopped:
        return Optimum(best, *stopped.args)
    steady = [region for region in regions if region.is_monotone]
    n: int | None = start
    while n is not None and n <= stop:
        if time.thread_time() > deadline:
            return Optimum(best, n)
        m = prices.examples(budget, n)
        following = _first_tasks(steady, n, stop, m=m, eps=better())
        if following == n:
            # The most tasks that afford this m are likely better still, and save many steps.
            tried = (best, at(n), at(prices.tasks(budget, m)))
            best = min(filter(None, tried), key=rank, default=None)
            following = n + 1
        n = following
    return Optimum(best)


def _roughly_best(
    at: Callable[[int], Choice | None],
    rank: Callable[[Choice], Any],
    start: int,
    stop: int,
    deadline: float,
    parts: int | None = None,
) -> Choice | None:
    """Doubling steps, then ternary search, perhaps only to one in `parts`. It proves nothing."""
    at = cache(at)

    def score(n: int) -> tuple[bool, Any]:
        choice = at(n)
        return (True, n) if choice is None else (False, rank(choice))

    bits = (stop - start).bit_length()
    powers = range(0, bits, 2 if parts else bits // _MAX_DOUBLINGS + 1)
    grid = sorted({start, stop, *(start + 2**power for power in powers)})
    best = start
    for n in grid:
        if time.thread_time() < deadline:
            best = min(best, n, key=score)
    place = grid.index(best)
    low, high = grid[max(place - 1, 0)], grid[min(place + 1, len(grid) - 1)]
    while high - low > max(2, low // parts if parts else 0) and time.thread_time() < deadline:
        left, right = low + (high - low) // 3, high - (high - low) // 3
        low, high = (low, right) if score(left) <= score(right) else (left, high)
        best = min(best, left, right, key=score)
    return at(best)


def corners(regions: Sequence[Region], first: Choice, stop: int) -> Iterator[Choice]:
    """From `first` up to `stop` tasks, every design that no other betters in both n and m."""
    corner: Choice | None = first
    while corner:
        yield corner
        corner = _next_corner(regions, corner.n + 1, stop, corner.m - 1)


def some_corners(
    regions: Sequence[Region], first: Choice, stops: Sequence[int]
) -> Iterator[Choice]:
    """`first`, and for each stop the first corner that does as well as that many tasks do."""
    yield (last := first)
    for stop in stops:
        goal = fewest_examples(regions, stop) if stop > last.n else None
        if goal and goal.m < last.m:
            last = _next_corner(regions, last.n + 1, stop, goal.m) or goal
            yield last
    # Where m rises again with n, the lowest corner may lie between two stops.
    lowest, none_at = last, 0
    most = last.m - 1
    while most > none_at:
        corner = _next_corner(regions, lowest.n + 1, stops[-1], most)
        lowest, none_at = (corner, none_at) if corner else (lowest, most)
        most = (none_at + lowest.m) // 2
    if lowest is not last:
        yield lowest


def _next_corner(regions: Sequence[Region], start: int, stop: int, most: int) -> Choice | None:
    """The first design from `start` tasks to `stop` that needs at most `most` examples."""
    deadline = time.thread_time() + _SECONDS_FOR_A_CORNER
    while most >= 1 and (n := _first_tasks(regions, start, stop, m=most)) is not None:
        choice = fewest_examples(regions, n)
        if choice and choice.m <= most:
            return choice
        if time.thread_time() > deadline:
            raise UndecidedError(f"not settled: the frontier was not found beyond n = {n:,}.")
        start = n + 1
    return None


def floor_of(regions: Sequence[Region], guess: int) -> Floor | None:
    """The fewest examples per task that many tasks bring a bound down to."""
    best: tuple[int, int] | None = None
    for index, region in enumerate(regions):
        tries = [best[0] - 1] if best else [guess << 2**step - 1 for step in range(7)]
        high = next((m for m in tries if m >= 1 and region.with_many_tasks(m)), None)
        if high is None:
            continue
        low = 0
        while high - low > max(1, high >> _FLOOR_BITS):
            middle = (low + high) // 2
            low, high = (low, middle) if region.with_many_tasks(middle) else (middle, high)
        best = high, index
    if best is None:
        return None
    m, index = best
    tasks = regions[index].enough_tasks(m)
    is_sharp = m == 1 or all(region.with_many_tasks(m - 1) is False for region in regions)
    return None if tasks is None else Floor(m, tasks, index, is_sharp)
