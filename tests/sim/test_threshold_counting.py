"""Counts are compared with published figures, the stored cases, and brute force by LP."""

import functools
import itertools
import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from boundcalc.errors import InputError, LimitError, RangeError
from boundcalc.sim import ThresholdNetwork, Weights, separable_labellings
from boundcalc.sim._threshold.layers import Layers
from boundcalc.sim._threshold.patterns import best_patterns
from boundcalc.sim._threshold.points import as_points, homogeneous
from boundcalc.sim._threshold.separable import cover_count, labellings, separating_weights

CASES = (Path(__file__).parents[1] / "cases" / "growth.jsonl").read_text().splitlines()


@functools.cache
def lp_table(points):
    """One LP for each labelling up to negation. Sound on small integer coordinates."""
    rows = np.array([(*point, 1) for point in points])
    found = []
    for rest in itertools.product((-1, 1), repeat=len(points) - 1):
        signs = np.array((1, *rest))
        margins = -signs[:, None] * rows, -np.ones(len(rows))
        if linprog(np.zeros(rows.shape[1]), *margins, bounds=(None, None)).status == 0:
            found += [signs, -signs]
    return np.array(found)


@functools.cache
def lp_labellings(points):
    unique = tuple(sorted(set(points)))
    return {*map(tuple, lp_table(unique)[:, [unique.index(x) for x in points]].tolist())}


def brute_force_patterns(l, k, points):
    """Every choice of every unit, with no use of negation or of dominated features."""
    n, m = len(points), len(points[0])

    def next_layers(inputs, width):
        units = itertools.combinations_with_replacement(lp_labellings(inputs), width)
        return {tuple(zip(*chosen, strict=True)) for chosen in units}

    hidden = next_layers(tuple(point for row in points for point in row), l)
    return {
        pattern
        for codes in set().union(*(next_layers(codes, k) for codes in hidden))
        for pattern in itertools.product(*(lp_labellings(codes[i * m :][:m]) for i in range(n)))
    }


def grid_points(d, size):
    return st.lists(st.tuples(*[st.integers(-1, 1)] * d), min_size=1, max_size=size)


@pytest.mark.parametrize("case", [*map(json.loads, CASES)], ids=lambda case: str(case["count"]))
def test_stored_cases(case):
    count = ThresholdNetwork(case["d"], case["l"], case["k"]).count_patterns(case["points"])
    assert type(count) is int
    assert count == case["count"]


@pytest.mark.parametrize(("d", "count"), [(1, 4), (2, 14), (3, 104), (4, 1882), (5, 94572)])
def test_threshold_functions_on_the_cube(d, count):
    # OEIS A000609.
    assert len(separable_labellings(list(itertools.product((0, 1), repeat=d)))) == count


@pytest.mark.parametrize(("m", "d", "count"), [(4, 2, 14), (12, 3, 464), (3, 5, 8), (70, 1, 140)])
def test_covers_formula_by_hand(m, d, count):
    assert cover_count(m, d) == count


@pytest.mark.parametrize(("m", "d"), [(12, 3), (14, 7), (70, 2), (3, 5), (1, 1)])
def test_moment_curve_points_are_in_general_position(m, d):
    # These coordinates are far beyond what a floating-point LP can tell apart.
    curve = [[Fraction(10**6 + t, 7) ** power for power in range(1, d + 1)] for t in range(m)]
    assert ThresholdNetwork(d, 1, 1).count_patterns([curve]) == cover_count(m, d)


@given(st.integers(1, 4).flatmap(lambda d: grid_points(d, 7)))
def test_degenerate_sets_agree_with_brute_force(points):
    found = separable_labellings(points).tolist()
    assert sorted(map(tuple, found)) == sorted(lp_labellings(tuple(points)))


@given(st.integers(1, 5).flatmap(lambda d: grid_points(d, 8)))
def test_weights_exist_for_just_the_listed_labellings(points):
    vectors = [homogeneous(point) for point in points]
    listed = labellings(vectors)
    for mask in range(2 ** len(points)):
        weights = separating_weights(vectors, mask)
        assert (weights is not None) == (mask in listed)
        if weights:
            assert sum(int(np.dot(weights, v) >= 0) << i for i, v in enumerate(vectors)) == mask


@settings(max_examples=25)
@given(st.sampled_from([(1, 1), (1, 2), (2, 1), (2, 2)]), st.sampled_from([1, 2, 3]), st.data())
def test_networks_agree_with_brute_force(sizes, n, data):
    row = st.lists(st.tuples(*[st.integers(0, 2)] * 2), min_size=6 // n, max_size=6 // n)
    points = data.draw(st.lists(row, min_size=n, max_size=n))
    expected = len(brute_force_patterns(*sizes, points))
    assert ThresholdNetwork(2, *sizes).count_patterns(points) == expected


@pytest.mark.parametrize(("l", "k", "m"), [(3, 1, 9), (3, 2, 9), (4, 1, 8), (6, 1, 10), (2, 1, 66)])
def test_on_a_line_each_hidden_unit_gives_one_sign_change(l, k, m):
    expected = 2 * sum(len(list(itertools.combinations(range(m - 1), i))) for i in range(l + 1))
    assert ThresholdNetwork(1, l, k).count_patterns([[[t] for t in range(m)]]) == expected


@pytest.mark.parametrize(("l", "k"), [(3, 2), (3, 3), (2, 3)])
def test_pruned_feature_sets_lose_no_pattern(l, k, monkeypatch):
    points = [[(0, 0), (1, 1), (2, 2), (3, 3)], [(0, 0), (1, 1), (3, 3), (0, 1)]]
    pruned = ThresholdNetwork(2, l, k).count_patterns(points)
    monkeypatch.setattr("boundcalc.sim._threshold.layers._templates", lambda *_: None)
    assert ThresholdNetwork(2, l, k).count_patterns(points) == pruned


def test_many_tasks_on_the_same_two_points():
    assert ThresholdNetwork(1, 1, 1).count_patterns([[[0], [1]]] * 20) == 4**20


def test_a_count_past_the_budget_is_refused():
    points = np.random.default_rng(0).integers(-99, 99, size=(5, 20, 10))
    with pytest.raises(LimitError, match="past the budget"):
        ThresholdNetwork(10, 6, 3).count_patterns(points)
    with pytest.raises(LimitError, match="past the budget of 10"):
        ThresholdNetwork(10, 1, 1).count_patterns(points[:1, :3], budget=10)


def test_a_large_network_on_few_points_is_counted_by_meeting_every_labelling():
    points = np.random.default_rng(0).integers(-99, 99, size=(2, 4, 10))
    assert ThresholdNetwork(10, 6, 3).count_patterns(points) == 2**8


@pytest.mark.parametrize(("d", "l", "k", "n", "m"), [(2, 2, 2, 2, 6), (1, 2, 5, 1, 8)])
def test_a_sample_meets_only_real_patterns(d, l, k, n, m):
    points = as_points(np.random.default_rng(1).integers(-20, 20, size=(n, m, d)), d)
    sample, whole = (best_patterns(Layers(l, k, points), budget, 0) for budget in (0, 10**10))
    assert (sample.exact, whole.exact) == (False, True)
    assert set(sample.keys()) <= set(whole.keys())
    assert sample.count() > 0.8 * whole.count()


def test_evaluation_matches_the_definition_over_a_batch():
    rng = np.random.default_rng(0)
    weights = Weights(*(rng.integers(-2, 3, size=(50, *s)) for s in [(3, 3), (2, 4), (2, 3)]))
    points = rng.integers(-2, 3, size=(2, 4, 2))

    def layer(units, x):
        return [1 if np.dot(w[:-1], x) + w[-1] >= 0 else -1 for w in units]

    expected = [
        [[layer(a, layer(v, layer(u, x)))[i] for x in points[i]] for i in range(2)]
        for u, v, a in zip(*weights, strict=True)
    ]
    network = ThresholdNetwork(2, 3, 2)
    assert network.evaluate(weights, points).tolist() == expected
    assert network.evaluate(Weights(*(w / 4 for w in weights)), points).tolist() == expected


@pytest.mark.parametrize("big", [2**53, 2**63, 10**400])
def test_integer_weights_of_any_size_are_exact(big):
    weights = Weights([[big, -big - 1]], [[1, 0]], [[1, 0]])
    points = [[[1], [Fraction(big + 1, big)], [2]]]
    assert ThresholdNetwork(1, 1, 1).evaluate(weights, points).tolist() == [[-1, 1, 1]]


def test_random_networks_give_only_counted_patterns():
    network, points = ThresholdNetwork(1, 1, 1), [[[-1], [0], [1]]]
    labels = network.evaluate(network.random_weights(1, 2000), points)
    assert len(np.unique(labels, axis=0)) == network.count_patterns(points) == 6


def test_floats_are_the_decimals_that_they_print_as():
    # Three points on a line have 6 labellings. As binary floats these are not on one.
    assert len(separable_labellings([[0.1, 0.3], [0.2, 0.6], [0.3, 0.9]])) == 6


@pytest.mark.parametrize(
    "points",
    [[], [[0, 1]], [[[0, 1]], [[0, 1], [1, 1]]], [[[0, 1, 2]]], [[[0, "x"]]], [[[0, np.nan]]], 3],
)
def test_bad_points_are_named(points):
    with pytest.raises(InputError, match=r"points|coordinate"):
        ThresholdNetwork(2, 1, 1).count_patterns(points)


def test_bad_sizes_and_weights_are_named():
    with pytest.raises(RangeError, match="l must be a whole number"):
        ThresholdNetwork(2, 0, 1)
    with pytest.raises(InputError, match=r"'hidden' must have shape \(1, 2\)"):
        ThresholdNetwork(1, 1, 1).evaluate(Weights([[1]], [[1, 0]], [[1, 0]]), [[[0]]])


def test_more_points_than_a_machine_word_has_bits():
    # On a line, one unit makes one cut, and each task may negate it: both constants and the 34
    # inner cuts of one task, with their negations, beside a constant on the other.
    line = [[[x] for x in range(start, start + 35)] for start in (0, 35)]
    assert ThresholdNetwork(1, 1, 1).count_patterns(line) == 4 * (1 + 2 * 34)


def test_random_hidden_units_are_separable():
    # Too few steps to list the units, so they are drawn. The coordinates differ in scale.
    points = as_points([[[0, 0], [1, 0], [0, 900], [1, 900], ["1/2", 450], ["1/3", 7]]], 2)
    layers = Layers(1, 1, points)
    met = {*best_patterns(layers, 0, seed=0, steps=3000).keys()}
    assert len(met) > 3
    assert met <= {*best_patterns(layers, 10**9, seed=0).keys()}
