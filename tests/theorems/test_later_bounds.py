"""The cited bounds and this project's sharpenings, against values from outside the solver."""

import itertools
import math
from fractions import Fraction

import mpmath
import pytest
from scipy import optimize, special, stats

import boundcalc as bc
from boundcalc.sim import ThresholdNetwork
from boundcalc.theorems import CATALOG, later_bounds
from boundcalc.theorems.own import second_sample


@pytest.mark.parametrize(
    ("result", "extra", "published", "recomputed"),
    [
        ("test_set", {}, (0.30, 0.47), (0.29871, 0.46675)),
        ("occam", {"prior": 0.1}, (0.26, 0.51), (0.25836, 0.51339)),
    ],
)
def test_langfords_published_intervals(result, extra, published, recomputed):
    # Langford 2005: 38 errors in 100, with delta = 0.1 split over the two sides.
    ends = [
        float(bc.solve(f"langford2005.{result}{side}", "p", k=38, m=100, delta=0.05, **extra)["p"])
        for side in ("_lower", "")
    ]
    assert tuple(round(end, 2) for end in ends) == published
    assert tuple(round(end, 5) for end in ends) == recomputed


@pytest.mark.parametrize(("k", "m"), [(0, 1), (0, 50), (1, 2), (7, 40), (39, 40), (120, 1000)])
def test_binomial_inversion_is_clopper_pearson_rounded_outwards(k, m):
    bound = bc.solve("langford2005.test_set", "p", k=k, m=m, delta=0.03)["p"]
    assert float(bound) == pytest.approx(stats.beta.ppf(0.97, k + 1, m - k), rel=1e-9)
    p = Fraction(str(bound))
    tail = sum(math.comb(m, j) * p**j * (1 - p) ** (m - j) for j in range(k + 1))
    assert tail <= Fraction(3, 100)


@pytest.mark.parametrize(("q", "divergence", "m"), [(0, 5, 1000), (0.1, 5, 1000), (0.4, 80, 300)])
def test_kl_inversion_agrees_with_scipy(q, divergence, m):
    room = (divergence + math.log((m + 1) / 0.05)) / m
    expected = optimize.brentq(
        lambda p: special.rel_entr(q, p) + special.rel_entr(1 - q, 1 - p) - room,
        q + 1e-12,
        1 - 1e-12,
    )
    found = bc.solve("langford2005.pac_bayes", "p", q=q, KL=divergence, m=m, delta=0.05)["p"]
    assert float(found) == pytest.approx(expected, rel=1e-9)


LOG, ROOT = math.log, math.sqrt


@pytest.mark.parametrize(
    ("result", "unknown", "values", "expected"),
    [
        (
            "maurer2006.margin",
            "eps",
            {"t": 2, "c": 0.1, "gamma": 0.5, "n": 20, "m": 10**4},
            8 * 2 / (0.5 * 100) * ROOT(0.15) + ROOT(LOG(8 / 0.025) / (4 * 10**5)),
        ),
        (
            "maurer2016.transfer",
            "eps",
            {"K": 3, "L": 2, "B": 5, "tr": 7, "lam": 0.1, "n": 10**6, "m": 900},
            ROOT(2 * math.pi) * 10 * (3 * ROOT(7e-6) + ROOT(0.3 / 900)) + ROOT(8e-6 * LOG(80)),
        ),
        (
            "pentina2014.lifelong",
            "eps",
            {"KL0": 2, "KL_mean": 3, "n": 400, "m": 900},
            (2.125 + LOG(40)) / 20 + 1202 / (400 * 30) + (0.125 + LOG(40) / 400) / 30,
        ),
        ("langford2005.hoeffding", "p", {"k": 38, "m": 100}, 0.38 + ROOT(LOG(20) / 200)),
        (
            "langford2005.occam_hoeffding",
            "p",
            {"k": 38, "m": 100, "prior": 0.1},
            0.38 + ROOT(LOG(200) / 200),
        ),
        ("hanneke2016.majority", "m", {"d": 10, "eps": 0.1}, math.floor(18000 * (10 + LOG(360)))),
        (
            "blumer1989.consistent",
            "eps",
            {"d": 10, "m": 5000},
            (10 * math.log2(1000 * math.e) + math.log2(40)) / 2500,
        ),
        ("blumer1989.consistent", "eps", {"d": 100, "m": 10}, (100 + math.log2(40)) / 5),
    ],
)
def test_closed_forms_match_the_papers_formulas_in_floats(result, unknown, values, expected):
    found = bc.solve(result, unknown, values, delta=0.05)[unknown]
    assert float(found) == pytest.approx(expected, rel=1e-12)


def test_entries_say_whose_they_are():
    for statement in later_bounds.STATEMENTS:
        assert CATALOG[statement.id] is statement
        assert statement.status == "cited"
        assert statement.id.startswith(statement.source.paper.key + ".")
        assert statement.sense
        assert statement.concludes
    for statement in second_sample.STATEMENTS:
        assert statement.source.paper is None
        assert "this project's own" in str(CATALOG[statement.id])


def test_a_table_takes_the_later_bounds(cli):
    run = cli("table langford2005.test_set --for p --vary m=100,200 k=38 delta=0.05 --format csv")
    assert "0.46675" in run.out


def test_the_sharpest_network_bound_turns_at_83026():
    def log_failure(m, d=10, l=6, k=3, n=21):
        sizes = [(l, d + 1, 2 * m * n), (k, l + 1, 2 * m * n), (n, k + 1, 2 * m)]
        growth = sum(units * p * mpmath.log(mpmath.e * points / p) for units, p, points in sizes)
        return mpmath.log(2) + growth - mpmath.mpf(n * m) / 800

    assert log_failure(83_026) < math.log(0.05) < log_failure(83_025)
    values = {"d": 10, "l": 6, "k": 3, "n": 21, "eps": 0.1, "delta": 0.05}
    assert bc.solve("eq46prime.layers", "m", values)["m"] == 83_026


def test_the_per_layer_bound_lies_between_an_exact_count_and_51():
    points = [[[t] for t in range(start, start + 4)] for start in (0, 4)]
    count = ThresholdNetwork(d=1, l=1, k=1).count_patterns(points)
    assert count <= bc.evaluate("growth.layers", d=1, l=1, k=1, n=2, m=4).value
    for d, l, k, n in itertools.product((1, 7), (1, 4), (1, 3), (1, 9)):
        values = {"d": d, "l": l, "k": k, "n": n, "m": 8}
        assert bc.evaluate("growth.layers", values).value <= bc.evaluate("eq51", values).value


@pytest.mark.parametrize(("n", "m"), [(20, 3), (1, 10)])
def test_the_per_layer_bound_keeps_to_sauers_range(n, m):
    with pytest.raises(bc.InputError, match="needs"):
        bc.evaluate("growth.layers", d=10, l=6, k=3, n=n, m=m)
