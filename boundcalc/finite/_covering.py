"""Covering numbers and capacities of the tuples of a family, under two distances."""

import itertools
import math
import random
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Literal

from boundcalc._values import items, positive
from boundcalc.errors import InputError
from boundcalc.finite._balls import Cuts, as_fmpq
from boundcalc.finite._family import Family, mean, tuples
from boundcalc.finite._inputs import (
    MAX_STEPS,
    Budget,
    Number,
    Numbers,
    Vector,
    distributions,
    task_count,
)
from boundcalc.finite._search import Bracket, Group, fewest_groups, greedy_groups

Metric = Literal["taskwise", "pooled"]
"""taskwise is mean_i E|h_i - g_i|; pooled is E|mean_i (h_i - g_i)| under the product measure."""

Member = tuple[Vector, ...]

RANDOM_MEASURES = 8


def distance(
    first: Iterable[Numbers],
    second: Iterable[Numbers],
    tasks: Iterable[Numbers],
    metric: Metric = "taskwise",
) -> Fraction:
    """The distance between two tuples of functions, which have one entry for each task."""
    members = [
        tuple(Family([[h]]).hypotheses[0] for h in items(member, "a tuple"))
        for member in (first, second)
    ]
    measures = distributions(tasks, len(members[0][0]))
    if any(list(map(len, member)) != list(map(len, measures)) for member in members):
        raise InputError("each tuple needs one function a task, all on the same points.")
    (one, other), weights = _flattened(members, measures, metric)
    return mean([abs(a - b) for a, b in zip(one, other, strict=True)], weights)


def covering_number(
    family: Family, eps: Number, tasks: Iterable[Numbers], metric: Metric = "taskwise"
) -> Bracket:
    """The fewest closed eps-balls, with any centres, that cover the tuples at these tasks.

    The answer is exact unless the search runs out of steps. Then the lower end is a packing and
    the upper end is the best cover found.
    """
    measures = distributions(tasks, family.points)
    return cover_tuples(tuples(family, len(measures)), positive(eps, "eps"), measures, metric)


def capacity(
    family: Family,
    eps: Number,
    n: int = 1,
    metric: Metric = "taskwise",
    measures: Iterable[Iterable[Numbers]] | None = None,
) -> Bracket:
    """The greatest covering number over all choices of n tasks.

    The lower end is the greatest found on `measures`, each a list of n tasks (by default, the
    uniform tasks, point masses and a few seeded ones). The upper end is one cover that serves
    for every measure at once.
    """
    n, radius = task_count(n), positive(eps, "eps")
    members = tuples(family, n)
    Budget("bounding the capacity").spend(len(members) ** 2 * n * family.points)
    upper = greedy_groups(
        range(len(members)), lambda group: _worst_radius([members[i] for i in group]) <= radius
    )
    lower = 1
    for tasks in trial_measures(family.points, n) if measures is None else measures:
        checked = distributions(tasks, family.points)
        if len(checked) != n:
            raise InputError(f"each measure must be a list of n = {n} tasks; got {len(checked)}.")
        lower = max(lower, cover_tuples(members, radius, checked, metric).lower)
        if lower == upper:
            break
    return Bracket(lower, upper)


def trial_measures(points: int, n: int) -> Iterator[list[Vector]]:
    yield [(Fraction(1, points),) * points] * n
    for point in range(min(points, RANDOM_MEASURES)):
        yield [tuple(Fraction(point == other) for other in range(points))] * n
    rng = random.Random(0)
    for _ in range(RANDOM_MEASURES):
        yield [random_task(rng, points) for _ in range(n)]


def random_task(rng: random.Random, points: int) -> Vector:
    """A distribution with small denominators, so that ties, where errors hide, are common."""
    masses = [rng.randrange(4) for _ in range(points)]
    masses[rng.randrange(points)] += 1
    total = sum(masses)
    return tuple(Fraction(mass, total) for mass in masses)


def cover_tuples(
    members: Sequence[Member], eps: Fraction, tasks: Sequence[Vector], metric: Metric
) -> Bracket:
    functions, weights = _flattened(members, tasks, metric)
    functions = list(dict.fromkeys(functions))
    cuts, radius = Cuts(functions, weights), as_fmpq(eps)
    Budget("the covering number").spend(len(functions) ** 2 * (len(cuts) + 1) // 2)
    steps_left = MAX_STEPS

    def in_one_ball(group: Group) -> bool | None:
        nonlocal steps_left
        if len(group) == 3:  # In L1 three points form a tree, whose radius is half its diameter.
            return True
        width = min(len(cuts), 2 ** (len(group) - 1))
        steps_left -= len(group) * (len(cuts) + width * (width + len(group)) // 4)
        return bool(cuts.radius(group) <= radius) if steps_left > 0 else None

    return fewest_groups(
        len(functions), lambda i, j: bool(cuts.distance(i, j) <= 2 * radius), in_one_ball
    )


def _flattened(
    members: Sequence[Member], tasks: Sequence[Vector], metric: Metric
) -> tuple[list[Vector], list[Fraction]]:
    """The tuples as plain functions on weighted points, where either metric is the L1 distance."""
    n = len(tasks)
    supports = [[(i, z) for z, mass in enumerate(task) if mass] for i, task in enumerate(tasks)]
    if metric == "taskwise":
        cells = list(itertools.chain(*supports))
        functions = [tuple(member[i][z] for i, z in cells) for member in members]
        return functions, [tasks[i][z] / n for i, z in cells]
    if metric != "pooled":
        raise InputError("metric must be 'taskwise' or 'pooled'.")
    Budget("the pooled distance").spend(4 * math.prod(map(len, supports)) * n * len(members))
    draws = list(itertools.product(*supports))
    functions = [
        tuple(Fraction(sum(member[i][z] for i, z in draw), n) for draw in draws)
        for member in members
    ]
    return functions, [Fraction(math.prod(tasks[i][z] for i, z in draw)) for draw in draws]


def _worst_radius(group: Sequence[Member]) -> Fraction:
    """A radius about the pointwise mid-range that holds the group under every measure."""
    half_ranges = [
        max(max(values) - min(values) for values in zip(*entries, strict=True)) / 2
        for entries in zip(*group, strict=True)
    ]
    return Fraction(sum(half_ranges), len(half_ranges))
