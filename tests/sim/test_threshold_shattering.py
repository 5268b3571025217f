"""Every claim of weights is checked by running the network."""

import itertools
import math

import numpy as np
import pytest

from boundcalc.errors import CertificateError, InputError, UndecidedError
from boundcalc.sim import (
    ThresholdNetwork,
    _bounds,
    decide_shattering,
    search_shattering,
    shattering_witness,
)
from boundcalc.sim._threshold import witness as witness_module

SQUARE = [[0, 0], [1, 0], [0, 1], [1, 1]]


def test_one_unit_misses_exclusive_or_and_two_do_not():
    decision = decide_shattering(ThresholdNetwork(2, 1, 1), [SQUARE])
    assert decision.shattered is False
    assert decision.missed.tolist() == [[-1, 1, 1, -1]]
    assert decide_shattering(ThresholdNetwork(2, 2, 1), [SQUARE]).shattered is True


@pytest.mark.parametrize(("l", "k"), [(1, 1), (2, 1), (2, 2), (3, 2)])
def test_weights_are_found_for_as_many_labellings_as_are_counted(l, k):
    network, points = ThresholdNetwork(1, l, k), [[[0], [1], [2]], [[0.5], [1], [3]]]
    found = 0
    for labels in itertools.product(itertools.product((-1, 1), repeat=3), repeat=2):
        decision = decide_shattering(network, points, labels)
        if decision.weights is not None:
            assert (network.evaluate(decision.weights, points) == labels).all()
            found += 1
    assert found == network.count_patterns(points)
    missed = decide_shattering(network, points).missed
    assert (missed is None) == (found == 64)
    assert missed is None or decide_shattering(network, points, missed).weights is None


def test_a_repeated_point_is_decided_at_any_size():
    points = np.random.default_rng(0).integers(99, size=(3, 30, 10))
    points[1, 20] = points[1, 4]
    network = ThresholdNetwork(10, 6, 3)
    missed = decide_shattering(network, points).missed
    assert missed[1, 20] != missed[1, 4]
    assert decide_shattering(network, points, missed).shattered is False


def test_a_large_network_gets_weights_but_no_verdict_that_it_cannot_support():
    rng = np.random.default_rng(0)
    network, points = ThresholdNetwork(10, 6, 3), rng.normal(size=(5, 12, 10)).round(2)
    labels = rng.choice([-1, 1], size=(5, 12))
    decision = decide_shattering(network, points, labels)
    assert (network.evaluate(decision.weights, points) == labels).all()
    assert decision.shattered is None
    with pytest.raises(UndecidedError, match="past the budget"):
        decide_shattering(network, points)


@pytest.mark.parametrize(("n", "m"), [(1, 61), (5, 13), (21, 4)])
def test_the_witness_works_at_real_sizes(n, m):
    # max(floor(dl/n) + 1, k + 1) at d, l, k = 10, 6, 3.
    network = ThresholdNetwork(10, 6, 3)
    witness = shattering_witness(network, n)
    assert witness.m == m
    for labels in np.random.default_rng(n).choice([-1, 1], size=(5, n, m)):
        assert (network.evaluate(witness.weights_for(labels), witness.points) == labels).all()
    assert decide_shattering(network, witness.points).shattered


@pytest.mark.parametrize(
    ("d", "l", "k", "n"), [(3, 2, 2, 1), (3, 2, 2, 2), (3, 2, 2, 3), (1, 3, 1, 2), (2, 1, 3, 4)]
)
def test_small_witnesses_pass_on_every_labelling_and_by_counting(d, l, k, n):
    network = ThresholdNetwork(d, l, k)
    witness = shattering_witness(network, n)
    assert witness.verify() == network.count_patterns(witness.points) == 2 ** (n * witness.m)


def test_verification_catches_a_witness_with_a_unit_missing(monkeypatch):
    build = witness_module._on_curve

    def without_last_unit(weights, rows):
        build(weights, rows)
        weights.hidden[-1] = 0

    monkeypatch.setattr(witness_module, "_on_curve", without_last_unit)
    with pytest.raises(CertificateError):
        shattering_witness(ThresholdNetwork(10, 6, 3), 1).verify()


def test_the_witness_lies_between_the_theorems():
    for d, l, k, n in itertools.product((3, 4, 11), (1, 3, 8), (1, 3), (1, 2, 7, 100)):
        network = ThresholdNetwork(d, l, k)
        values = {"n": n, **vars(network)}
        lower, upper = _bounds.value("thm16", values, "down"), _bounds.value("thm15", values)
        assert (lower is None) == (l < k)
        assert (lower or 0) <= shattering_witness(network, n).m <= upper


def test_search_beats_the_witness_on_a_small_network():
    network = ThresholdNetwork(3, 2, 2)
    search = search_shattering(network, 1, tries=16)
    (row,) = search.rows
    assert (row.witness_m, row.m) == (7, 10)
    assert network.count_patterns(row.points) == 2**10
    # W = 14, in the printed formulas.
    assert row.thm16 == 5
    assert float(row.thm15) == pytest.approx(2 * 17 * math.log2(10 * math.e))
    assert search.consistent


def test_search_finds_no_more_than_the_vc_dimension_of_one_unit():
    assert search_shattering(ThresholdNetwork(3, 1, 1), 1, tries=10).rows[0].m == 4


@pytest.mark.parametrize("labels", [[[1, 1, 1]], [[1, 0, 1, 1]], [1, 1, 1, 1]])
def test_bad_labels_are_named(labels):
    with pytest.raises(InputError, match="labels must be 1 x 4"):
        decide_shattering(ThresholdNetwork(2, 1, 1), [SQUARE], labels)
