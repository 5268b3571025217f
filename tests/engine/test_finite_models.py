"""Finite models against brute force written here, SciPy, and values worked out on paper."""

import itertools
import json
import math
import random
from fractions import Fraction as F

import numpy as np
import pytest
from scipy import optimize, stats

from boundcalc import errors, finite
from boundcalc.finite import Bracket, Family, FeatureFamily, _search
from boundcalc.finite._balls import Cuts
from boundcalc.finite._covering import random_task

INDICATORS = Family([[[1, 0, 0]], [[0, 1, 0]], [[0, 0, 1]]])
UNIFORM = ["1/3"] * 3


def random_family(rng, points, levels=1, spaces=3, size=2):
    def hypothesis():
        return [F(rng.randint(0, levels), levels) for _ in range(points)]

    return Family([hypothesis() for _ in range(rng.randint(1, size))] for _ in range(spaces))


def members(family, n):
    return [t for space in family.spaces for t in itertools.product(space, repeat=n)]


def brute_patterns(family, rows):
    return len(
        {
            tuple(h[x] for h, row in zip(member, rows, strict=True) for x in row)
            for member in members(family, len(rows))
        }
    )


@pytest.mark.parametrize("seed", range(12))
def test_growth_and_dimensions_agree_with_the_definitions(seed):
    family = random_family(random.Random(seed), 3, spaces=2 + seed % 4, size=4)
    counts = {}
    for m in (1, 2, 3):
        rows = list(itertools.product(range(3), repeat=m))
        counts[m] = max(brute_patterns(family, pair) for pair in itertools.product(rows, repeat=2))
        assert finite.growth(family, 2, m) == counts[m]
    assert finite.dimension(family, 2) == max([0] + [m for m in counts if counts[m] == 4**m])
    subsets = [s for size in range(4) for s in itertools.combinations(range(3), size)]
    assert finite.joint_dimension(family, 2) == max(
        len(a + b)
        for a, b in itertools.product(subsets, repeat=2)
        if brute_patterns(family, (a, b)) == 2 ** len(a + b)
    )


def test_intervals_have_the_textbook_growth_function():
    space = [[int(a <= x < b) for x in range(6)] for a in range(7) for b in range(a, 7)]
    intervals = Family([space])
    assert finite.dimension(intervals) == 2
    assert [finite.growth(intervals, 1, m) for m in range(1, 7)] == [
        1 + m * (m + 1) // 2 for m in range(1, 7)
    ]
    assert finite.count_patterns(intervals, [[0, 1, 2], [3, 3]]) == 7 * 2


def scipy_radius(functions, weights):
    """The plain programme: a centre c, a slack for each |f - c|, and the radius."""
    count, points = len(functions), len(weights)
    width = points + count * points + 1
    rows, sides = [], []
    for k, f in enumerate(functions):
        slacks = points * (k + 1)
        for z, sign in itertools.product(range(points), (1, -1)):
            rows.append(np.zeros(width))
            rows[-1][[z, slacks + z]] = sign, -1
            sides.append(sign * float(f[z]))
        rows.append(np.zeros(width))
        rows[-1][slacks : slacks + points], rows[-1][-1] = weights, -1
        sides.append(0)
    return optimize.linprog(np.eye(width)[-1], rows, sides).fun


@pytest.mark.parametrize("seed", range(25))
def test_smallest_ball_agrees_with_scipy(seed):
    rng = random.Random(seed)
    functions = random_family(rng, 5, levels=3, spaces=3 + seed % 5, size=1).hypotheses
    weights = random_task(rng, 5)
    radius = Cuts(functions, weights).radius(range(len(functions)))
    assert float(radius) == pytest.approx(scipy_radius(functions, weights), abs=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_covering_number_is_the_least_cover_by_scipy_balls(seed):
    rng = random.Random(seed)
    family, task = random_family(rng, 5, levels=2, spaces=6, size=1), random_task(rng, 5)
    functions, eps = family.hypotheses, F(13 + 3 * seed, 101)
    balls = [
        set(group)
        for size in range(1, len(functions) + 1)
        for group in itertools.combinations(functions, size)
        if scipy_radius(group, task) <= eps
    ]
    least = next(
        size
        for size in itertools.count(1)
        if any(set().union(*c) == set(functions) for c in itertools.combinations(balls, size))
    )
    assert finite.covering_number(family, eps, [task]).value == least


def test_search_finds_the_chromatic_number_where_packing_and_greed_do_not(monkeypatch):
    # Groups are the independent sets of a five-cycle: its cliques have 2 vertices, it needs 3.
    def near(i, j):
        return (i - j) % 5 not in (1, 4)

    assert _search.fewest_groups(5, near, lambda group: True) == Bracket(3, 3)
    monkeypatch.setattr(_search, "SEARCH_STEPS", 1)
    cut_short = _search.fewest_groups(5, near, lambda group: True)
    assert cut_short == Bracket(2, 3)
    with pytest.raises(errors.UndecidedError, match="from 2 to 3"):
        _ = cut_short.value
    assert _search.fewest_groups(3, lambda i, j: True, lambda group: None) == Bracket(1, 2)


def test_balls_are_closed_and_centres_may_lie_outside():
    # Each indicator is at distance 1/3 from the zero function, and 2/3 from the others.
    assert finite.covering_number(INDICATORS, "1/3", [UNIFORM]).value == 1
    assert finite.covering_number(INDICATORS, "0.333", [UNIFORM]).value == 3


def test_the_two_metrics_differ_by_cancellation_between_tasks():
    first, second, tasks = [[1], [0]], [[0], [1]], [[1], [1]]
    assert finite.distance(first, second, tasks, "pooled") == 0
    assert finite.distance(first, second, tasks, "taskwise") == 1
    # Two uniform tasks: the pooled distances of the indicators sum to 1 + 1/3, so each is 4/9.
    assert finite.covering_number(INDICATORS, "2/9", [UNIFORM] * 2, "pooled").upper < 3
    assert finite.covering_number(INDICATORS, "0.222", [UNIFORM] * 2, "pooled").value == 3
    assert finite.covering_number(INDICATORS, "0.333", [UNIFORM] * 2).value == 3


@pytest.mark.parametrize("seed", range(8))
def test_no_measure_beats_the_upper_end_of_a_capacity(seed):
    rng = random.Random(seed)
    family, eps = random_family(rng, 3, levels=4, spaces=2), F(1 + seed % 3, 8)
    bracket = finite.capacity(family, eps, 2)
    assert bracket.lower <= bracket.upper
    for metric in ("pooled", "taskwise") * 5:
        tasks = [random_task(rng, 3), random_task(rng, 3)]
        assert finite.covering_number(family, eps, tasks, metric).lower <= bracket.upper


def test_one_measure_bounds_a_capacity_from_below_only():
    assert finite.capacity(INDICATORS, 0.3, measures=[[[1, 0, 0]]]) == Bracket(2, 3)
    assert finite.capacity(INDICATORS, 0.3) == Bracket(3, 3)


def test_feature_maps_are_covered_through_their_heads():
    # The head puts features 0, 1, 2 at 0, 1/2, 1: only the outside map (1, 1) is near both.
    model = FeatureFamily([[0, 0], [2, 2]], [[0, "1/2", 1]])
    assert model.family == Family([[[0, 0]], [[1, 1]]])
    assert model.covering_number("1/2", ["1/4", "3/4"]).value == 1
    assert model.covering_number("0.49", ["1/4", "3/4"]).value == 2
    assert model.capacity("1/2") == Bracket(1, 1)
    assert model.capacity("0.49") == Bracket(2, 2)


def d_nu(x, y):
    return abs(x - y) / (x + y + F(1, 2))


def samples(tasks, m):
    """Every ordered sample, as (rows, probability)."""
    rows = list(itertools.product(range(len(tasks[0])), repeat=m))
    for z in itertools.product(rows, repeat=len(tasks)):
        yield z, math.prod(task[x] for task, row in zip(tasks, z, strict=True) for x in row)


def tally(outcomes):
    masses = {}
    for value, mass in outcomes:
        masses[value] = masses.get(value, 0) + mass
    return {value: mass for value, mass in masses.items() if mass}


@pytest.mark.parametrize("seed", range(4))
def test_laws_agree_with_enumeration_of_ordered_samples(seed):
    rng = random.Random(seed)
    family = random_family(rng, 2, levels=3, spaces=2)
    tasks, pairs = [random_task(rng, 2), random_task(rng, 2)], members(family, 2)

    def emp(t, z):
        return sum(h[x] for h, row in zip(t, z, strict=True) for x in row) / 4

    def er(t, on=tasks):
        return sum(np.dot(h, task) for h, task in zip(t, on, strict=True)) / 2

    def best(error, space, *given):
        return min(error(t, *given) for t in itertools.product(space, repeat=2))

    drawn = list(samples(tasks, 2))
    assert dict(finite.sample_gap(family, tasks, 2).masses) == tally(
        (max(er(t) - emp(t, z) for t in pairs), p) for z, p in drawn
    )
    assert dict(finite.two_sample_gap(family, tasks, 2, 0.5).masses) == tally(
        (max(d_nu(emp(t, z), emp(t, w)) for t in pairs), p * q) for z, p in drawn for w, q in drawn
    )
    assert dict(finite.space_gap(family, tasks, 2, 0.5).masses) == tally(
        (max(d_nu(best(emp, s, z), best(er, s)) for s in family.spaces), p) for z, p in drawn
    )
    choices = list(itertools.product(tasks, repeat=2))
    assert dict(finite.environment_gap(family, tasks, [0.5, 0.5], 2, 2, 0.5).masses) == tally(
        (max(d_nu(best(emp, s, z), best(er, s)) for s in family.spaces), p / 4)
        for chosen in choices
        for z, p in samples(chosen, 2)
    )
    assert dict(finite.environment_gap(family, tasks, [0.5, 0.5], 2, nu=0.5).masses) == tally(
        (max(d_nu(best(er, s, chosen), best(er, s)) for s in family.spaces), F(1, 4))
        for chosen in choices
    )


def test_swaps_move_entries_one_by_one():
    # Of the four swaps of [[1,0],[0,1]], two leave halves 1/2, 1/2 and two give 1, 0.
    law = finite.swap_gap([[[1, 0], [0, 1]]], nu=1)
    assert law.masses == ((0, F(1, 2)), (F(1, 2), F(1, 2)))
    assert (law.above("1/2"), law.at_least("1/2")) == (0, F(1, 2))
    # With a second table whose columns agree in sign, every swap unbalances one of the two.
    assert finite.swap_gap([[[1, 0], [0, 1]], [[1, 1], [0, 0]]], nu=1).above(0) == 1


@pytest.mark.parametrize(("m", "p"), [(1, 0.45), (8, 0.3), (41, 0.49), (5, 1), (5, 0)])
def test_coins_agree_with_scipy(m, p):
    assert finite.binomial_tail(m, p, F(m, 2)) == pytest.approx(stats.binom.sf((m - 1) // 2, m, p))
    overlap = np.minimum(*(stats.binom.pmf(range(m + 1), m, bias) for bias in (p, 0.75))).sum()
    assert finite.bayes_error(m, p, "3/4") == pytest.approx(overlap / 2)


def test_numbers_are_read_exactly_and_labels_may_be_signs():
    assert Family([[[0.1, "1/3"]]]).hypotheses == ((F(1, 10), F(1, 3)),)
    assert (
        Family(np.array([[[-1, 1]]])) == Family(np.array([[[False, True]]])) == Family([[[0, 1]]])
    )
    assert INDICATORS.best_errors([[1, 0, 0], UNIFORM]).hypotheses == ((1, F(1, 3)), (0, F(1, 3)))


def test_a_family_survives_a_file(tmp_path):
    path = tmp_path / "family.json"
    INDICATORS.save(path)
    assert Family.load(path) == INDICATORS
    path.write_text(json.dumps({**INDICATORS.to_json(), "version": 2}))
    with pytest.raises(errors.FileError, match="Upgrade"):
        Family.load(path)
    path.write_text("[[[0.1, 1]]]", encoding="utf-16")
    assert Family.load(path).hypotheses == ((F(1, 10), 1),)
    for text in ("", "{}", "[[1]]", "[" * 100_000, "[[[1e999999]]]", "[[[NaN]]]", "null"):
        path.write_text(text)
        with pytest.raises(errors.FileError, match=r"family\.json"):
            Family.load(path)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Family([]), "empty"),
        (lambda: Family([[0, 1]]), "must be a list"),
        (lambda: Family([[[0], [0, 1]]]), "lengths 1 and 2"),
        (lambda: Family([[[0, 2]]]), "must lie in"),
        (lambda: Family([[["1/0"]]]), "must be a number"),
        (lambda: FeatureFamily([[0, 2]], [[0, 1]]), "numbered from 0 to 1"),
        (lambda: finite.growth(Family([[[0.5]]]), 1, 1), "labels only"),
        (lambda: finite.growth(INDICATORS, 0, 1), "whole number"),
        (lambda: finite.count_patterns(INDICATORS, [[3]]), "numbered from 0 to 2"),
        (lambda: finite.covering_number(INDICATORS, 0, [UNIFORM]), "positive"),
        (lambda: finite.covering_number(INDICATORS, 0.1, [[1 / 3] * 3]), "sum to 1"),
        (lambda: finite.covering_number(INDICATORS, 0.1, [UNIFORM], "printed"), "taskwise"),
        (lambda: finite.covering_number(INDICATORS, 0.1, [UNIFORM] * 40, "pooled"), "limit"),
        (lambda: finite.capacity(Family([[[0], [1]]]), 0.1, 50), "limit"),
        (lambda: finite.sample_gap(INDICATORS, [UNIFORM], 10**5), "limit"),
        (lambda: finite.swap_gap([[[0], [1], [1]]]), "even number"),
        (lambda: finite.bayes_error(10**9, 0.4, 0.6), "limit"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(errors.InputError, match=message):
        call()
