"""Simulated thresholds are compared with SciPy's exact distributions and reference figures."""

import itertools
import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binom

from boundcalc import sim
from boundcalc.errors import InputError, LimitError, RangeError
from boundcalc.sim import Distributions, ThresholdNetwork
from boundcalc.sim._threshold import experiments
from boundcalc.sim._threshold.crossing import binomial_cdf, find_crossing

PAPER = ThresholdNetwork(10, 6, 3)


@pytest.fixture(scope="module")
def uniform():
    return sim.uniform_samples(PAPER, n=[1, 5, 21], eps=0.1, delta=0.05)


@pytest.fixture(scope="module")
def grid():
    return sim.uniform_samples(n=[2, 8], d_H=[2, 12], eps=[0.05, 0.15])


def verdicts(study):
    return {fit.law: fit.fits for fit in study.laws}


def test_uniform_convergence_matches_the_reference_figures(uniform):
    # From a separate simulation of the same experiment.
    for row, (d_H, m) in zip(uniform.rows, [(61, 1301), (13, 278), (4, 82)], strict=True):
        assert row.d_H == d_H
        assert row.low <= m <= row.high <= 1.15 * row.low
        assert row.m * row.eps**2 / d_H == pytest.approx(0.21, abs=0.01)


def test_the_upper_bounds_hold_and_are_thousands_of_times_loose(uniform):
    last = uniform.rows[-1]
    # (46) with (51) at W = 87, and (47) with Theorem 15, as printed.
    weights, m = 87 + 21 * 4, last.bounds["thm12"]
    slack = [
        0.01 * 21 * size / 64 - weights * math.log(math.e * 2 * size * 210 / weights) - math.log(80)
        for size in (m - 1, m)
    ]
    assert slack[0] < 0 < slack[1]
    d_H = 2 * weights / 21 * math.log2(20 * math.e)
    assert last.bounds["cor13"] == math.ceil(8800 * (2 * d_H * math.log(220) + math.log(80) / 21))
    assert all(row.looseness(name) > 1000 for row in uniform.rows for name in ("thm12", "cor13"))
    assert uniform.consistent


def test_a_bound_that_is_too_small_is_rejected(uniform):
    row = uniform.rows[0]
    assert row.refutes_upper_bound(1100)
    assert not row.refutes_upper_bound(1301)
    broken = replace(uniform, rows=(replace(row, bounds={"thm12": 1100}),))
    assert not broken.consistent
    assert "Rejected: Theorem 12" in str(broken)


def test_the_right_law_fits_and_wrong_ones_are_rejected(grid):
    assert verdicts(grid) == {
        "(a d_H + b log(1/delta)/n)/eps^2": True,
        "(a d_H + b log(1/delta)/n)/eps": False,
        "(a + b log(1/delta)/n)/eps^2": False,
        "(a d_H + b log(1/delta))/(n eps^2)": False,
    }
    assert not grid.fit_law(lambda row: row.d_H / row.eps).fits
    assert not grid.fit_law(lambda row: 1 / row.eps**2).fits
    power = {exponent.variable: exponent for exponent in grid.exponents}
    assert power["eps"].low < -2 < power["eps"].high < -1.7
    assert power["d_H"].low > 0.5
    assert power["n"].high < 0


def test_a_network_has_the_shape_a_plus_b_over_n(uniform):
    assert verdicts(uniform)["(a + b/n)/eps^2"]
    assert not verdicts(uniform)["a/eps^2"]


@pytest.mark.parametrize(("n", "m"), [(1, 45_500), (5, 9_700), (21, 2_500)])
def test_majority_vote_matches_the_reference_figures(n, m):
    # From a separate simulation, which took the worst of a coarse grid of biases.
    (row,) = sim.majority_vote_samples(PAPER, n=n, beta=0.035, trials=4000).rows
    assert row.low <= m <= row.high <= 1.35 * row.low
    printed = 1e4 * (row.d_H / 616 + (1 - 1e-4) / n * math.log(1 / (0.08 * 0.98)))
    repaired = 1e4 * max(row.d_H / 308, (1 - 4e-4) / (4 * n) * math.log(1 / (0.08 * 0.98)))
    assert row.bounds == {"thm14": int(printed), "thm14_repaired": int(repaired)}
    assert 1.6 < row.looseness("thm14") < 2.2
    assert not row.rejected
    assert row.refutes_lower_bound(2 * m)


def test_the_worst_bias_is_found():
    # With Poisson counts and SciPy's binomials, the worst of all biases needs m = 10,129.
    (row,) = sim.majority_vote_samples(n=5, d_H=13, trials=5000).rows
    assert row.low <= 10_129 <= row.high
    assert 3 * row.eps < row.beta < 4 * row.eps


def test_one_noisy_coin_has_its_exact_threshold():
    (row,) = sim.majority_vote_samples(d_H=1, eps=0.1, delta=0.05).rows
    exact = next(m for m in itertools.count(1, 2) if binom.cdf(m // 2, m, 0.55) <= 0.05)
    assert row.low <= exact <= row.high
    assert row.bounds["thm14"] is None


def test_vote_errors_and_binomial_tails_match_scipy():
    errors = experiments.vote_errors(0.2, 41)
    for draws in range(42):
        tie = binom.pmf(draws / 2, draws, 0.6) / 2
        assert errors[(draws + 1) // 2] == pytest.approx(
            binom.cdf((draws - 1) // 2, draws, 0.6) + tie
        )
    assert binomial_cdf(5000, 0.02) == pytest.approx(binom.cdf(np.arange(5001), 5000, 0.02))


def test_intervals_cover_a_known_threshold():
    rng = np.random.default_rng(0)
    true = math.ceil(300 * math.log(20))
    found = [
        find_crossing(lambda m: rng.binomial(2000, math.exp(-m / 300)), 2000, 0.05)
        for _ in range(200)
    ]
    assert all(low <= m <= high < 1.5 * low for m, low, high in found)
    assert np.mean([low <= true <= high for _, low, high in found]) >= 0.95


def test_a_networks_worst_deviation_matches_the_definition():
    points = [[[0], [1], [2]], [[1], [3], [4]]]
    weight, p = np.array([[1, 2, 1], [3, 0, 1]]), np.array([[0.25, 0.5, 1], [0, 0.5, 0.75]])
    network = ThresholdNetwork(1, 1, 1)
    patterns = np.unique(network.evaluate(network.random_weights(2, 50_000), points), axis=0)
    assert len(patterns) == network.count_patterns(points)
    chances = np.hstack([weight * p, weight * (1 - p)]) / 4
    losses = np.concatenate([patterns < 0, patterns > 0], axis=2)
    counts = np.random.default_rng(0).multinomial(10, chances, size=(20, 2))
    expected = [(losses * (chances - z / 10)).sum(axis=2).mean(axis=1).max() for z in counts]
    worst = experiments.WorstDeviation(
        network, Distributions(points, weight, p), 10**9, lambda *_: None
    )
    assert worst.draw(10, 20, np.random.default_rng(0)) == pytest.approx(expected)


def test_a_network_on_its_witness_needs_what_a_shattered_matrix_does():
    network = ThresholdNetwork(2, 2, 2)
    tasks = Distributions(sim.shattering_witness(network, 2).points)
    (real,) = sim.network_samples(network, tasks, seed=1).rows
    (ideal,) = sim.uniform_samples(network, n=2).rows
    assert max(real.low, ideal.low) <= min(real.high, ideal.high)


def test_the_deviation_of_one_point_is_a_binomial_quantile():
    table = sim.worst_deviations(ThresholdNetwork(1, 1, 1), Distributions([[[0]]]), 40_000)
    (row,) = table.rows
    assert row.low <= binom.ppf(0.975, 40_000, 0.5) / 40_000 - 0.5 <= row.high < 1.1 * row.low
    assert row.eps < row.thm12 < 1


def test_runs_repeat_and_rows_do_not_depend_on_their_neighbours():
    def rows(**values):
        return sim.uniform_samples(d_H=3, eps=Fraction(1, 20), **values).rows

    assert rows(n=[1, 2], seed=7)[1] == rows(n=2, seed=7)[0] != rows(n=2, seed=8)[0]


@pytest.mark.parametrize(
    ("values", "error", "message"),
    [
        ({"d_H": 2, "delta": 5}, RangeError, "For 5%, write 0.05"),
        ({"d_H": 2, "trials": 10}, RangeError, "cannot resolve delta"),
        ({"d_H": 2, "delta": 1e-9}, LimitError, "too small to simulate"),
        ({"d_H": 10**6}, LimitError, "past the limit"),
        ({}, InputError, "either d_H or a network"),
    ],
)
def test_bad_settings_are_named(values, error, message):
    with pytest.raises(error, match=message):
        sim.uniform_samples(**values)
