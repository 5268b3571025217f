"""Figures and side remarks of docs/errata.md, against SciPy, mpmath and enumeration."""

import itertools
from fractions import Fraction as F

import mpmath
import numpy as np
import pytest
from scipy import stats

from boundcalc import finite
from boundcalc._audit.instances import judge
from boundcalc.theorems import CATALOG
from boundcalc.theorems.baxter2000.checks import coins, growth, metric


def test_the_moment_bound_lies_just_above_scipys_supremum():
    beta = np.linspace(0, 1, 50_001)
    moments = 1 + stats.binom.cdf(2000, 4001, (1 + beta) / 2) * np.expm1(127 * beta)
    assert moments.max() < coins._worst_moment(4001, 127) < moments.max() * 1.01


def test_the_marked_sample_agrees_with_enumeration_at_a_small_size():
    claimed = growth.marked_sample(CATALOG["cor13"], points=6, size=2, n=3)
    ((errors, _),) = claimed.outcomes
    family = growth.small_sets(6, 2)
    assert claimed.values["d_H"] == finite.dimension(family, 3) == 0
    losses = finite.Family([[1 - mark for mark in h]] for h in family.hypotheses)
    law = finite.sample_gap(losses, [["1/6"] * 6] * 3, 1)
    assert law.masses[0][0] == errors["er_P"].low - errors["emp_z"].high


def test_the_capacity_bound_of_e1_holds_where_it_can_be_computed():
    family = finite.Family([[[0, 1], [1, 0]]])
    tasks, eps = [["1/2", "1/2"]] * 4, F(3, 8)
    claimed = metric._pooled_capacity(4, eps).high
    assert claimed == 4
    assert finite.covering_number(family, eps, tasks, "pooled").upper <= claimed


@pytest.mark.parametrize(("n", "d"), [(2, 0), (3, 0), (2, 1), (3, 1), (2, 2)])
def test_the_repair_of_lemma_11_is_attained(n, d):
    size = n * (d + 1) - 1
    on_b = [(0,) * size + subset for subset in itertools.product((0, 1), repeat=d) if d]
    family = finite.Family([(*s, *[0] * d), *on_b] for s in itertools.product((0, 1), repeat=size))
    assert finite.dimension(family, n) == d
    assert finite.joint_dimension(family, n) == (2 * n - 1) * d + n - 1


def test_sluds_step_fails_at_every_odd_m_and_no_even_one():
    for m in range(1, 80):
        beta = F(1, 100)
        x = mpmath.sqrt(m * mpmath.mpf(1) / 9999)
        is_true = stats.binom.sf((m - 1) // 2, m, 0.495) >= 1 - mpmath.ncdf(x)
        assert is_true == (m % 2 == 0)
        assert judge(CATALOG["lem30.slud"], coins.coin(m, beta)) == ("fails", "holds")[is_true]


def test_wrong_votes_agree_with_enumeration_of_samples():
    # Two entries, three examples, each right with chance 3/4; a tied vote is a coin toss.
    law = [0, 0, 0]
    for sample in itertools.product(itertools.product((0, 1), (1, -1)), repeat=3):
        mass = np.prod([F(3, 8) if label == 1 else F(1, 8) for _, label in sample])
        for ties in itertools.product((0.5, -0.5), repeat=2):
            votes = [ties[e] + sum(label for entry, label in sample if entry == e) for e in (0, 1)]
            law[sum(vote < 0 for vote in votes)] += mass / 4
    computed = coins._wrong_entries(2, 3, F(1, 2)).coeffs()
    assert [F(int(c.p), int(c.q)) for c in computed] == law
