"""The exact distribution of the worst gap between two errors, by enumeration.

With `nu`, the gap between x and y is |x - y| / (x + y + nu). Without it, the gap is x - y.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from boundcalc._values import exact, items, positive, whole
from boundcalc.errors import InputError
from boundcalc.finite._family import Family, average, mean
from boundcalc.finite._inputs import (
    Budget,
    Number,
    Numbers,
    Vector,
    distribution,
    distributions,
    task_count,
)

Outcomes = list[tuple[Vector, Fraction]]
"""Values of a random vector, each with its probability."""

_FRACTION_STEPS = 8  # One operation on fractions costs about this many plain steps.


@dataclass(frozen=True)
class Law:
    """A random number: its values in rising order, each with its probability."""

    masses: tuple[tuple[Fraction, Fraction], ...]

    def above(self, level: Number) -> Fraction:
        """The probability of a value greater than `level`."""
        limit = exact(level, "the level")
        return sum((mass for value, mass in self.masses if value > limit), Fraction(0))

    def at_least(self, level: Number) -> Fraction:
        limit = exact(level, "the level")
        return sum((mass for value, mass in self.masses if value >= limit), Fraction(0))

    def to_json(self) -> dict[str, str]:
        return {str(value): str(mass) for value, mass in self.masses}

    def __str__(self) -> str:
        return ", ".join(f"{value} with probability {mass}" for value, mass in self.masses)


def sample_gap(family: Family, tasks: Iterable[Numbers], m: int, nu: Number | None = None) -> Law:
    """The worst gap, over tuples, between true error and error on m examples a task."""
    measures = distributions(tasks, family.points)
    truth = [[(_errors(family, task), Fraction(1))] for task in measures]
    return _tuple_gap(family, truth, [_sampled(family, task, m) for task in measures], nu)


def two_sample_gap(
    family: Family, tasks: Iterable[Numbers], m: int, nu: Number | None = None
) -> Law:
    """The worst gap, over tuples, between the errors on two independent samples."""
    samples = [_sampled(family, task, m) for task in distributions(tasks, family.points)]
    return _tuple_gap(family, samples, samples, nu)


def space_gap(family: Family, tasks: Iterable[Numbers], m: int, nu: Number | None = None) -> Law:
    """The worst gap, over spaces, between the mean best true error and mean best sample error."""
    measures = distributions(tasks, family.points)
    truth = average([_best(family, _errors(family, task)) for task in measures])
    return _against(truth, [_best_sampled(family, task, m) for task in measures], nu)


def environment_gap(
    family: Family,
    tasks: Iterable[Numbers],
    weights: Numbers,
    n: int,
    m: int | None = None,
    nu: Number | None = None,
) -> Law:
    """The worst gap, over spaces, between the best error on a new task and on n drawn tasks.

    Tasks are drawn with the given weights, and seen through m examples, or in full without `m`.
    """
    measures = distributions(tasks, family.points)
    odds = distribution(weights, len(measures), "the environment")
    best = [_best(family, _errors(family, task)) for task in measures]
    one_draw = list(zip(best, odds, strict=True))
    if m is not None:
        one_draw = [
            (errors, mass * weight)
            for task, weight in zip(measures, odds, strict=True)
            for errors, mass in _best_sampled(family, task, m)
        ]
    truth = tuple(mean(errors, odds) for errors in zip(*best, strict=True))
    return _against(truth, [one_draw] * task_count(n), nu)


def swap_gap(tables: Iterable[Iterable[Numbers]], nu: Number | None = None) -> Law:
    """The worst gap between the two halves of a table's rows, after random swaps.

    A table holds one hypothesis's losses in 2m rows. Each entry of the top half trades places
    with the entry m rows below it with probability 1/2, in all the tables together.
    """
    read = [
        [Family([[row]]).hypotheses[0] for row in items(table, "a table")]
        for table in items(tables, "the list of tables")
    ]
    shapes = {(len(table), len(row)) for table in read for row in table}
    if len(shapes) > 1 or len(read[0]) % 2:
        raise InputError("the tables need one shape, with an even number of rows.")
    entries = list(zip(*(itertools.chain(*table) for table in read), strict=True))
    half, totals = Fraction(1, 2), average(entries)
    pairs = zip(entries[: len(entries) // 2], entries[len(entries) // 2 :], strict=True)
    gap = _gap(nu)
    return _law(
        (max(gap(top, 2 * total - top) for top, total in zip(tops, totals, strict=True)), mass)
        for tops, mass in _mean_of([[(top, half), (bottom, half)] for top, bottom in pairs])
    )


def _gap(nu: Number | None) -> Callable[[Fraction, Fraction], Fraction]:
    if nu is None:
        return lambda x, y: x - y
    offset = positive(nu, "nu")
    return cache(lambda x, y: abs(x - y) / (x + y + offset))


def _law(outcomes: Iterable[tuple[Fraction, Fraction]]) -> Law:
    masses: dict[Fraction, Fraction] = defaultdict(Fraction)
    for value, mass in outcomes:
        masses[value] += mass
    return Law(tuple(sorted(pair for pair in masses.items() if pair[1])))


def _errors(family: Family, task: Vector) -> Vector:
    return tuple(mean(h, task) for h in family.hypotheses)


def _places(family: Family) -> list[list[int]]:
    """Where each space's hypotheses stand in a vector of errors."""
    place = {h: index for index, h in enumerate(family.hypotheses)}
    return [[place[h] for h in space] for space in family.spaces]


def _best(family: Family, errors: Vector) -> Vector:
    return tuple(min(errors[i] for i in space) for space in _places(family))


def _sampled(family: Family, task: Vector, m: int) -> Outcomes:
    """Every hypothesis's error on m draws from the task."""
    m = whole(m, "m")
    support = [point for point, mass in enumerate(task) if mass]
    size = m + _FRACTION_STEPS * len(family.hypotheses) * family.points
    budget = Budget("listing the samples")
    budget.spend(size)
    budget.spend(math.comb(m + len(support) - 1, m) * size)
    outcomes: dict[Vector, Fraction] = defaultdict(Fraction)
    for draws in itertools.combinations_with_replacement(support, m):
        counts = [draws.count(point) for point in range(family.points)]
        orders = math.factorial(m) // math.prod(map(math.factorial, counts))
        mass = orders * math.prod(p**count for p, count in zip(task, counts, strict=True))
        outcomes[_errors(family, tuple(Fraction(count, m) for count in counts))] += mass
    return list(outcomes.items())


def _best_sampled(family: Family, task: Vector, m: int) -> Outcomes:
    return [(_best(family, errors), mass) for errors, mass in _sampled(family, task, m)]


def _mean_of(terms: Sequence[Outcomes]) -> Outcomes:
    """The mean of independent random vectors."""
    budget, width = Budget("adding up the outcomes"), len(terms[0][0][0])
    sums = {(Fraction(0),) * width: Fraction(1)}
    for term in terms:
        budget.spend(_FRACTION_STEPS * len(sums) * len(term) * width)
        grown: dict[Vector, Fraction] = defaultdict(Fraction)
        for (total, mass), (values, odds) in itertools.product(sums.items(), term):
            grown[tuple(a + b for a, b in zip(total, values, strict=True))] += mass * odds
        sums = grown
    return [(tuple(value / len(terms) for value in total), mass) for total, mass in sums.items()]


def _against(truth: Vector, terms: Sequence[Outcomes], nu: Number | None) -> Law:
    gap = _gap(nu)
    return _law((max(map(gap, truth, seen)), mass) for seen, mass in _mean_of(terms))


def _tuple_gap(
    family: Family, firsts: Sequence[Outcomes], seconds: Sequence[Outcomes], nu: Number | None
) -> Law:
    n, gap, places = len(firsts), _gap(nu), _places(family)
    steps = math.prod(map(len, [*firsts, *seconds])) * sum(len(space) ** n for space in places)
    Budget("comparing the samples").spend(_FRACTION_STEPS * steps)

    def tuple_errors(rows: Sequence[Outcomes]) -> Iterator[tuple[Vector, Fraction]]:
        for outcome in itertools.product(*rows):
            errors = tuple(
                Fraction(sum(row[i] for (row, _), i in zip(outcome, member, strict=True)), n)
                for space in places
                for member in itertools.product(space, repeat=n)
            )
            yield errors, Fraction(math.prod(mass for _, mass in outcome))

    return _law(
        (max(map(gap, first, second)), mass * odds)
        for (first, mass), (second, odds) in itertools.product(
            tuple_errors(firsts), tuple_errors(seconds)
        )
    )
