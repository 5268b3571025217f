"""`plan`. Expected values are the closed forms worked in floats, or a search in floats."""

import math

import pytest

import boundcalc as bc
from boundcalc.errors import InputError, NoSolutionError
from boundcalc.theorems import CATALOG

NETWORK = {"d": 10, "l": 6, "k": 3, "n": 21, "eps": 0.1, "delta": 0.05}
LOOSE = {"n": 21, "eps": 0.1, "delta": 0.05}
DEVIATION = "er_P <= emp_z + eps"


def least(holds):
    """For a condition that is false at 10 and turns true once."""
    low, high = 10, 10**12
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


def sauer(points, dimension):
    return dimension * math.log(math.e * points / dimension)


def by_route(plan, guarantee="training"):
    return {f.route: f.m for f in plan.figures if f.guarantee == guarantee and f.m}


@pytest.fixture(scope="module")
def network():
    return bc.plan(NETWORK, family="threshold")


def test_the_best_route_leads(network):
    figures = by_route(network)
    # The three reference figures were computed apart, in 150-digit mpmath.
    assert (figures["cor13"], figures["thm12"]) == (8_913_758, 809_234)
    assert network.upper.m == min(figures.values()) == 83_026
    assert network.upper.origin == "own"
    assert str(network).startswith("m = 83,026 examples per task")
    assert all(f"{m:,}" in str(network) for m in figures.values())


def test_only_sound_statements_are_used(network):
    solved = [figure.solution.statement for figure in network.figures if figure.solution]
    assert {statement.status for statement in solved} == {"holds"}
    assert all(statement.repaired is None for statement in solved)


def test_the_route_through_lemma_11_uses_its_repair(network):
    wider = 2 * (2 * (87 / 21 + 4) * math.log2(20 * math.e)) + 1
    expected = least(lambda m: 21 * m / 800 >= math.log(40) + 21 * sauer(2 * m, wider))
    assert by_route(network)["eq46prime+lem11"] == expected


def test_gain_floor_and_new_task(network):
    def alone(m):
        return m / 800 >= math.log(40) + 6 * sauer(2 * m, 11) + 3 * sauer(2 * m, 7) + sauer(
            2 * m, 4
        )

    assert network.gain.alone.m == least(alone)
    assert 0 <= least(alone) / 83_026 - float(network.gain.ratio) < 0.1
    assert network.floor.m == least(lambda m: m / 800 > sauer(2 * m, 4))
    assert network.floor.is_sharp
    assert network.new_task.m == least(lambda m: m / 800 >= math.log(40) + sauer(2 * m, 4))


def test_the_floor_is_reached_where_it_says(network):
    tasks = network.floor.from_tasks
    sizes = [bc.solve("eq46prime.layers", "m", NETWORK | {"n": n})["m"] for n in (tasks - 1, tasks)]
    assert sizes == [network.floor.m + 1, network.floor.m]


def test_the_lower_bound_is_the_repaired_one_or_says_why_not(network):
    assert network.lower is None
    assert "1/64" in network.to_json()["why_null"]["lower"]
    plan = bc.plan(NETWORK | {"eps": 0.01, "delta": 0.01}, family="threshold")
    confidence_term = (1 - 4e-4) / (4 * 21) * math.log(1 / (0.08 * 0.98))
    assert plan.lower.m == math.floor(1e4 * max(3 / 308, confidence_term))
    assert "not ranked" in str(plan)
    assert "Theorem 16" in str(plan)


def test_finite_family():
    plan = bc.plan(LOOSE, family="finite", spaces=100, size=1000)
    tuples = math.log(100) + 21 * math.log(1000)
    assert plan.upper.m == math.ceil((tuples + math.log(20)) / 0.42)
    assert by_route(plan)["thm4"] == math.ceil(6400 / 21 * (tuples + math.log(80)))
    assert plan.floor.m == math.ceil(50 * math.log(1000))
    assert plan.new_task.m == math.ceil(50 * math.log(20_000))
    (new,) = (figure for figure in plan.figures if figure.guarantee == "new")
    assert new.n == math.ceil(25_600 * math.log(16_000))
    assert "n = 21 is too few" in str(plan)
    assert "0-1 loss only" in str(plan)


def test_sigmoid_family():
    plan = bc.plan(LOOSE, family="sigmoid", W=87, k=3, b=2)
    per_weight = 2 * math.log(16 * math.e * 160)
    assert plan.upper.m == math.ceil(6400 / 21 * (171 * per_weight + math.log(80)))
    assert plan.new_task.m == math.ceil(6400 * (4 * per_weight + math.log(80)))
    assert "monotone" in str(plan)


def test_features_family_equals_its_capacities_written_out():
    family = bc.plan(LOOSE, family="features", logC_G="4*log(3/r)", logC_F="50*log(3/r)")
    written = bc.plan(LOOSE, logC_n="(4*n + 50)*log(6/r)")
    expected = math.ceil(6400 / 21 * (134 * math.log(960) + math.log(80)))
    assert family.upper.m == written.upper.m == expected


def test_without_n_the_plan_is_for_new_tasks():
    plan = bc.plan(family="finite", spaces=100, size=1000, eps=0.1, delta=0.05)
    assert (plan.upper.guarantee, plan.upper.n) == ("new", math.ceil(25_600 * math.log(16_000)))


def test_a_growth_function_that_is_given_is_not_called_51():
    plan = bc.plan(NETWORK, family="threshold", logPi="n*log(m + 1)")
    assert (plan.upper.route, plan.upper.name) == ("eq46prime", "(46')")


def test_a_value_at_one_n_is_not_carried_to_another():
    plan = bc.plan(LOOSE, d_H=20, logC_n=100, logC_star=5)
    assert plan.gain is None
    assert plan.floor is None
    assert not by_route(plan, "new")
    assert bc.plan(LOOSE, d_H="4 + 60/n").gain.ratio > 1


def test_users_statements_are_ranked_only_within_their_guarantee():
    def mine(id, requires, concludes, **parts):
        return bc.Statement(id, requires=[requires], concludes=[concludes], **parts)

    catalog = CATALOG.extended(
        [
            mine("tight", "m >= (1 + 42/n)/eps^2", "eps + emp_z >= er_P"),
            mine("excess", "m >= 21/(n*eps)", "er_P <= opt_P + eps"),
            mine("needed", "m < 105/n", "er_P > opt_P + eps", side="lower"),
            mine("silent", "m >= 1/n", "x <= y"),
            mine("one_task", "m >= 2/eps", DEVIATION),
            mine("refuted", "m >= 3/n", DEVIATION, status="fails"),
        ]
    )
    plan = bc.plan(NETWORK, family="threshold", catalog=catalog)
    assert (plan.upper.route, plan.upper.m, plan.upper.origin) == ("tight", 300, "yours")
    assert by_route(plan, "excess") == {"excess": 10}
    assert plan.lower.m == 4
    assert plan.floor.m == 101
    assert not {"silent", "one_task", "refuted"} & {f.route for f in plan.figures if f.m}


def test_an_upper_bound_on_the_dimension_gives_no_lower_bound():
    family = bc.Family("mine", definitions=[bc.Definition("d_H", "4 + 60/n", side="upper")])
    plan = bc.plan(family=family, n=10, eps=0.01, delta=0.01)
    assert by_route(plan)["cor13"] == math.ceil(88e4 * (20 * math.log(2200) + math.log(400) / 10))
    assert plan.lower is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"delta": 5}, "write 0.05"),
        ({"detla": 1}, "Did you mean"),
        ({"m": 100}, "finds m"),
        ({"W": 5}, "W = 5"),
        ({"n": "log(3)"}, "whole number"),
        ({"k": None}, "no value for k"),
        ({"n": None}, "no value for n"),
    ],
)
def test_bad_values_are_named(change, message):
    values = {name: value for name, value in (NETWORK | change).items() if value is not None}
    values.pop("delta" if "detla" in change else "", None)
    with pytest.raises(InputError, match=message):
        bc.plan(values, family="threshold")


def test_a_family_that_shatters_everything_has_no_plan():
    with pytest.raises(NoSolutionError):
        bc.plan(LOOSE, logPi="n*m*log(2)")
