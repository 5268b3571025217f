"""Reference values are from the derivation of the bounds, rounded to nearest, or from mpmath.

Coverage is summed over all outcomes where they are few, and simulated where they are not.
"""

import itertools
import math
from bisect import bisect
from fractions import Fraction as F
from functools import cache

import mpmath
import numpy as np
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import boundcalc as bc
from boundcalc._certify import bounds
from boundcalc._certify.bounds import Budget, Sample, limits, mean_bound

DELTA = 0.05
BUDGET = Budget(F(1, 20))


def counted(errors, sizes, **options):
    losses = [i < x for x, m in zip(errors, sizes, strict=True) for i in range(m)]
    data = {"task": np.repeat(range(len(sizes)), sizes), "loss": losses}
    return bc.certify(data, task_column="task", **options)


def assert_just_above(bound, reference):
    assert -0.5e-10 <= float(bound) - reference <= 0.6e-10


@pytest.mark.parametrize(
    ("errors", "sizes", "reference"),
    [
        ((1, 4, 12, 30, 45), (20, 50, 200, 400, 1000), 0.1192919769),
        ((0, 0), (5, 1000), 0.2253598642),
        ((0, 0), (2, 5), 0.4071651070),
        ((1, 2), (2, 5), 0.8811592849),
        ((1, 3), (20, 20), 0.2530229950),
    ],
)
def test_the_mean_over_tasks(errors, sizes, reference):
    assert_just_above(counted(errors, sizes).mean.upper, reference)


@pytest.mark.parametrize(("bits", "reference"), [(0, 0.1326158650), (10, 0.1631940851)])
def test_a_new_task(bits, reference):
    assert_just_above(counted([1] * 600, [10] * 600, bits=bits).new_task.upper, reference)


@given(st.integers(1, 3000), st.floats(0, 1), st.sampled_from([2, 20, 10**6, 10**40]))
def test_limits_are_safe_and_sharp_by_mpmath(m, share, odds):
    k = min(int(share * m), m - 1)
    sample, budget = Sample(m, fmpq(k, m)), Budget(F(1, odds))

    def tail(p):
        terms = [(1 - p) ** m]
        for j in range(k):
            terms.append(terms[-1] * (m - j) * p / ((j + 1) * (1 - p)))
        return sum(terms)

    def chernoff(p):
        q = mpmath.mpf(k) / m
        return ((p / q) ** k if k else 1) * ((1 - p) / (1 - q)) ** (m - k)

    with mpmath.workdps(60):
        for chance, zero_one in ((tail, True), (chernoff, False)):
            p = mpmath.mpf(str(limits([sample], budget, zero_one=zero_one)[0]))
            assert p == 1 or chance(p) * odds <= 1
            assert chance(p * (1 - mpmath.mpf(10) ** -9)) * odds > 1


@given(st.lists(st.tuples(st.integers(1, 10**6), st.floats(0, 1)), min_size=2, max_size=6))
def test_the_mean_is_between_the_equal_split_and_hoeffding(tasks):
    sizes, n = [m for m, _ in tasks], len(tasks)
    q = sum(fmpq(int(share * m), m) for m, share in tasks) / n
    bound = float(mean_bound(sizes, q, BUDGET))
    hoeffding = float(q) + math.sqrt(math.log(20) * sum(1 / m for m in sizes) / 2) / n
    equal = float(limits([Sample(sum(sizes), q)], BUDGET)[0])
    assert equal - 1e-9 <= bound <= min(hoeffding, 1) + 1e-9


def test_a_bad_proposal_costs_sharpness_and_never_safety(monkeypatch):
    good = counted((1, 4), (20, 50))
    monkeypatch.setattr(bounds, "estimated_limits", lambda sizes, *_, **__: 0 * sizes + 0.01)
    monkeypatch.setattr(bounds, "estimated_mean_bound", lambda *_: (0.0, 9.0, 0.06))
    bad = counted((1, 4), (20, 50))
    pairs = zip(*([it.mean, it.new_task, *it.tasks] for it in (good, bad)), strict=True)
    assert all(sharp.upper < rough.upper for sharp, rough in pairs)


@pytest.mark.parametrize("delta", ["1e-999", "0.999999999999999999999"])
def test_extreme_values_give_bounds_in_range(delta):
    for errors in ((0, 0), (3, 500), (3, 499)):
        found = counted(errors, (3, 500), delta=delta, target=0.5, bits=10**15)
        assert all(0 < it.upper <= 1 for it in (found.mean, found.new_task, *found.tasks))


def certified_mean(totals, sizes):
    q = sum(map(fmpq, totals, sizes)) / len(sizes)
    return float(mean_bound(sizes, q, BUDGET))


def by_one_size(size_of):
    """Unsound: the tasks' mean, treated as one sample of some effective size."""

    def bound(totals, sizes):
        q = sum(map(fmpq, totals, sizes)) / len(sizes)
        return float(limits([Sample(round(size_of(sizes)), q)], BUDGET)[0])

    return bound


def worst_failure(bound, sizes, steps):
    """The greatest chance, over a grid of true errors, that their mean exceeds the bound."""
    outcomes = np.array([*itertools.product(*(range(m + 1) for m in sizes))])
    uppers = np.array([bound(totals, sizes) for totals in outcomes.tolist()])
    errors = np.array([*itertools.product(np.linspace(0, 1, steps + 1), repeat=len(sizes))])
    chances = stats.binom.pmf(outcomes, sizes, errors[:, None]).prod(axis=2)
    return (chances * (errors.mean(axis=1)[:, None] > uppers)).sum(axis=1).max()


@pytest.mark.parametrize(
    ("sizes", "steps", "reference"), [((2, 5), 100, 0.0483453005), ((1, 3, 6), 20, 0.0432)]
)
def test_the_mean_covers_at_every_true_error(sizes, steps, reference):
    assert worst_failure(certified_mean, sizes, steps) == pytest.approx(reference, abs=1e-10)


@pytest.mark.parametrize("size_of", [sum, lambda sizes: 4 / sum(1 / m for m in sizes)])
def test_the_total_and_the_harmonic_size_are_caught(size_of):
    assert worst_failure(by_one_size(size_of), (2, 30), 20) > 1.5 * DELTA


def failure_rate(fails, trials=2000):
    """The share of trials that fail, less three standard errors of a share that is delta."""
    rng = np.random.default_rng(0)
    return np.mean([fails(rng) for _ in range(trials)]) - 3 * math.sqrt(DELTA / trials)


@cache
def from_rows(*tasks):
    names = [i for i, losses in enumerate(tasks) for _ in losses]
    return bc.certify({"task": names, "loss": sum(tasks, ())}, task_column="task")


def drawn(rng, values, chances, size):
    ends = [*itertools.accumulate(chances[:-1])]
    return tuple(sorted(values[bisect(ends, luck)] for luck in rng.random(size).tolist()))


@cache
def students_limit(losses):
    """Unsound: the usual interval, which misses a rare large loss."""
    spread = np.std(losses, ddof=1) / math.sqrt(len(losses))
    return np.mean(losses) + stats.t.isf(DELTA, len(losses) - 1) * spread


HARD_LOSSES = [
    ((0, 1), (0.86, 0.14)),  # just above the exact limit for no error in 20
    ((0.01, 0.02, 1), (0.6, 0.32, 0.08)),
    ((0, 0.5, 1), (0.85, 0.02, 0.13)),  # often looks like a 0-1 loss, and is none
]


@pytest.mark.parametrize(("values", "chances"), HARD_LOSSES)
def test_one_task_is_covered(values, chances):
    truth = np.dot(values, chances)
    rate = failure_rate(lambda rng: from_rows(drawn(rng, values, chances, 20)).mean.upper < truth)
    assert rate <= DELTA


@pytest.mark.parametrize(("values", "chances"), HARD_LOSSES)
def test_students_interval_is_caught(values, chances):
    truth = np.dot(values, chances)
    assert failure_rate(lambda rng: students_limit(drawn(rng, values, chances, 20)) < truth) > DELTA


def test_losses_that_only_look_zero_one_are_covered_at_every_mixture():
    m, grid = 8, np.linspace(0, 1, 201)
    counts = [(m - j - k, j, k) for j in range(m + 1) for k in range(m + 1 - j)]
    for middle, rare in itertools.product((0.01, 0.5, 0.99), (0.001, 0.02, 0.2, 0.6)):
        rows = [(0,) * i + (middle,) * j + (1,) * k for i, j, k in counts]
        uppers = np.array([float(from_rows(losses).mean.upper) for losses in rows])
        chances = np.column_stack([(1 - rare) * (1 - grid), 0 * grid + rare, (1 - rare) * grid])
        fails = uppers < (chances @ (0, middle, 1))[:, None]
        assert (stats.multinomial.pmf(counts, m, chances[:, None]) * fails).sum(1).max() <= DELTA


def test_the_tasks_hold_together_and_would_not_without_sharing_delta():
    def together(rng):
        tasks = sorted(drawn(rng, (0, 1), (0.5, 0.5), 6) for _ in range(3))
        return any(it.upper < 0.5 for it in from_rows(*tasks).tasks)

    def apart(rng):
        tasks = [drawn(rng, (0, 1), (0.6, 0.4), 6) for _ in range(3)]
        return any(from_rows(losses).mean.upper < 0.4 for losses in tasks)

    assert failure_rate(together) <= DELTA < failure_rate(apart)


@pytest.mark.parametrize(("figure", "is_sound"), [("new_task", True), ("mean", False)])
def test_a_new_task_is_covered_and_not_by_the_bound_on_the_mean(figure, is_sound):
    """A task is hopeless with chance 0.4, and else perfect: more examples tell nothing new."""

    def fails(rng):
        tasks = [(loss,) * 30 for loss in drawn(rng, (0, 1), (0.6, 0.4), 6)]
        return getattr(from_rows(*tasks), figure).upper < 0.4

    assert (failure_rate(fails) <= DELTA) == is_sound


@pytest.mark.parametrize(("bits", "is_sound"), [(4, True), (0, False)])
def test_the_best_of_16_shared_parts_must_pay_four_bits(bits, is_sound):
    upper = [
        counted([1] * k + [0] * (20 - k), [1] * 20, bits=bits).new_task.upper for k in range(21)
    ]
    rate = failure_rate(lambda rng: upper[rng.binomial(20, 0.5, 16).min()] < 0.5)
    assert (rate <= DELTA) == is_sound


def test_the_forecasts_are_the_least_sizes_that_reach_the_target():
    def at(sizes, **options):
        data = {"task": np.repeat(range(len(sizes)), sizes), "loss": 0.05}
        return bc.certify(data, task_column="task", **options)

    sizes = (10, 40, 900)
    found = at(sizes, target=0.1)
    floor, own, tasks = found.fill_to, 10 + found.tasks[0].more, 3 + found.new_task.more
    assert found.mean.more == 2 * floor - 50
    assert found.tasks[2].more == 0
    assert at((floor, floor, 900)).mean.upper <= 0.1 < at((floor - 1, floor - 1, 900)).mean.upper
    assert at((own, 1, 1)).tasks[0].upper <= 0.1 < at((own - 1, 1, 1)).tasks[0].upper
    assert at([1] * tasks).new_task.upper <= 0.1 < at([1] * (tasks - 1)).new_task.upper
    assert at(sizes, target=0.05).mean.more is None


def test_the_forecast_without_errors_is_the_rule_of_three():
    # The least m with 0.99^m <= 0.05 is 299.
    assert bc.certify([0] * 100, target=0.01).mean.more == 199
