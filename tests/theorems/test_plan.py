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
    assert network.upper.m == min(figures.values()) == 2183
    assert figures["eq46prime.layers"] == 83_026
    assert network.upper.origin == "own"
    assert str(network).startswith("m = 2,183 examples per task")
    assert all(f"{m:,}" in str(network) for m in figures.values())


def test_only_sound_statements_are_used(network):
    solved = [figure.solution.statement for figure in network.figures if figure.solution]
    assert {statement.status for statement in solved} == {"holds"}
    assert all(statement.repaired is None for statement in solved)


def test_the_route_through_lemma_11_uses_its_repair(network):
    wider = 2 * (2 * (87 / 21 + 4) * math.log2(20 * math.e)) + 1
    expected = least(lambda m: 21 * m / 800 >= math.log(40) + 21 * sauer(2 * m, wider))
    assert by_route(network)["eq46prime+lem11"] == expected


def cover(inputs, points):
    return 2 * sum(math.comb(points - 1, i) for i in range(inputs + 1))


def log_groups(points):
    """Feature maps of the network 10-6-3, up to order and negation of units."""
    pairs = cover(10, points) // 2, min(cover(6, points), 15028134) // 2
    return math.log(math.comb(pairs[0] + 5, 6) * math.comb(pairs[1] + 2, 3))


def gap(n, m, log_count):
    return math.sqrt((log_count + math.log(20)) / (2 * n * (m - (m + 1) / 16)))


def new_task_gap(n, m):
    head = math.log(min(cover(3, 16 * m), 104))
    return gap(1, n, log_groups(16 * n * m)) + math.sqrt(head / (2 * (m - (m + 1) / 16)))


def test_gain_floor_and_new_task(network):
    head = math.log(104)
    alone = least(lambda m: gap(1, m, log_groups(16 * m) + head) <= 0.1)
    assert network.gain.alone.m == alone
    assert 0 <= alone / 2183 - float(network.gain.ratio) < 0.1
    assert network.floor.m == least(lambda m: head / (2 * (m - (m + 1) / 16)) < 0.01)
    assert network.floor.is_sharp
    assert network.new_task.m == least(lambda m: gap(1, m, head) <= 0.1)


def test_the_floor_is_reached_where_it_says(network):
    tasks = network.floor.from_tasks
    sizes = [
        bc.solve("own.gap", "m", NETWORK | {"n": n}, family="threshold")["m"]
        for n in (tasks - 1, tasks)
    ]
    assert sizes == [network.floor.m + 1, network.floor.m]


def test_a_slow_search_still_gives_the_floor(network, monkeypatch):
    monkeypatch.setattr("boundcalc._plan.region.DEFAULT_SECONDS", 0.02)
    floor = bc.plan(family="threshold", **NETWORK).floor
    assert floor.m == network.floor.m
    assert floor.from_tasks >= network.floor.from_tasks


def test_the_lower_bound_stands_beside_the_upper(network):
    # 106 comes from a separate recursion over all samples, in whole numbers.
    assert (network.lower.m, network.lower.guarantee) == (106, "too_few_uniform")
    assert "Enough: m ≥ 2,183. Too few: m ≤ 106." in str(network)


def test_theorem_14_is_the_repaired_one_or_says_why_not(network):
    (figure,) = (f for f in network.figures if f.route == "thm14")
    assert "1/64" in figure.reason
    plan = bc.plan(d_H=3, n=21, eps=0.01, delta=0.01)
    confidence_term = (1 - 4e-4) / (4 * 21) * math.log(1 / (0.08 * 0.98))
    assert by_route(plan, "too_few") == {"thm14": math.floor(1e4 * max(3 / 308, confidence_term))}
    assert "not ranked" in str(plan)
    assert "to be exact" in str(plan)


def test_the_fewest_tasks_are_found_where_more_examples_can_hurt(network):
    (new,) = (figure for figure in network.figures if figure.route == "own.new_task")
    assert new_task_gap(new.n, new.m) <= 0.1 < new_task_gap(new.n, new.m - 1)
    assert all(new_task_gap(new.n - 1, int(1.01**k)) > 0.1 for k in range(600, 2500))
    assert new_task_gap(new.n, 10**9) > 0.1


def test_given_examples_the_plan_finds_tasks():
    plan = bc.plan(family="threshold", d=10, l=6, k=3, m=1000, eps=0.1, delta=0.05)
    assert (plan.upper.guarantee, plan.upper.n) == (
        "new",
        least(lambda n: new_task_gap(n, 1000) <= 0.1),
    )


def test_the_cheapest_design_where_more_examples_can_hurt():
    design = bc.cheapest(family="threshold", d=2, l=2, k=1, eps=0.5, delta=0.05, task_cost=5)

    def is_enough(n, m):
        pairs = cover(2, 16 * n * m) // 2
        groups = math.log(math.comb(pairs + 1, 2) * 7)
        return gap(1, n, groups) + math.sqrt(math.log(4) / (2 * (m - (m + 1) / 16))) <= 0.5

    costs = {m: least(lambda n, m=m: is_enough(n, m)) * (5 + m) for m in range(4, 200)}
    assert design.is_optimal
    assert (design.cost, design.m) == (min(costs.values()), min(costs, key=costs.get))


@pytest.mark.parametrize("sizes", [[1000, 2000, 4000] * 7, "1000,2000,4000," * 7])
def test_tasks_of_unequal_size_give_an_error(sizes):
    plan = bc.plan(family="threshold", d=10, l=6, k=3, sizes=sizes, delta=0.05)
    variance = sum(7 / (m - (m + 1) / 16) for m in (1000, 2000, 4000)) / 21**2
    count = log_groups(16 * 49_000) + 21 * math.log(104) + math.log(20)
    assert float(plan.upper.eps) == pytest.approx(math.sqrt(variance * count / 2), rel=1e-9)
    assert not plan.is_vacuous
    assert "on the first 1,000 examples of each task" in str(plan)
    spread = sum(7 / m for m in (1000, 2000, 4000)) / 21**2
    (excess,) = (figure.eps for figure in plan.figures if figure.route == "own.excess")
    roots = math.sqrt(variance * (count + math.log(2)) / 2), math.sqrt(spread * math.log(40) / 2)
    assert float(excess) == pytest.approx(sum(roots), rel=1e-9)
    mean_gap = sum(1 / math.sqrt(2 * math.pi * (m / 5 + 2)) for m in (1000, 2000, 4000)) / 3
    assert float(plan.lower.eps) == pytest.approx(mean_gap - math.sqrt(spread / 76), rel=1e-9)


def test_a_bound_above_guessing_says_so_and_what_would_help():
    values = {"k": 20, "n": 5, "m": 200, "delta": 0.05}
    plan = bc.plan(values, family="linear")
    assert float(plan.upper.eps) == pytest.approx(gap(5, 200, 5 * math.log(cover(20, 3200))))
    needed = least(lambda m: gap(5, m, 5 * math.log(cover(20, 16 * m))) <= 0.25)
    assert plan.advice[0].startswith("The bound says nothing")
    assert f"For ε = 0.25, these tasks need {needed:,} examples each." in plan.advice
    assert not bc.plan(values | {"m": 400}, family="linear").is_vacuous


def test_a_sample_error_leads_to_the_relative_bound():
    plan = bc.plan(family="linear", k=3, n=21, q=0.05, eps=0.15, delta=0.05)

    def is_enough(m):
        p = (0.05 + 15 * 0.15) / 16
        entropy = 0.05 * math.log(0.05 / p) + 0.95 * math.log(0.95 / (1 - p))
        return 21 * m * entropy >= 21 * math.log(cover(3, 16 * m)) + 1 + math.log(20)

    assert (plan.upper.guarantee, plan.upper.m) == ("relative", least(is_enough))


def test_counts_for_two_classes_are_not_used_for_five():
    plan = bc.plan(family="threshold", d=10, l=6, k=3, classes=5, n=21, m=5000, delta=0.05)
    assert {figure.origin for figure in plan.figures if figure.eps} == {"own"}
    assert all(figure.route.startswith("own.") for figure in plan.figures if figure.eps)


def test_finite_family():
    plan = bc.plan(LOOSE, family="finite", spaces=100, size=1000)
    tuples = math.log(100) + 21 * math.log(1000)
    assert plan.upper.m == math.ceil((tuples + math.log(20)) / 0.42)
    assert by_route(plan)["thm4"] == math.ceil(6400 / 21 * (tuples + math.log(80)))
    assert plan.floor.m == math.ceil(50 * math.log(1000))
    assert plan.new_task.m == math.ceil(50 * math.log(20_000))
    (new,) = (figure for figure in plan.figures if figure.route == "thm2")
    assert new.n == math.ceil(25_600 * math.log(16_000))
    assert "n = 21 is too few" in str(plan)
    assert "0-1 loss only" in str(plan)


def test_sigmoid_family():
    plan = bc.plan(LOOSE, family="sigmoid", W=87, k=3, b=2)
    per_weight = 2 * math.log(16 * math.e * 160)
    assert by_route(plan)["thm4"] == math.ceil(6400 / 21 * (171 * per_weight + math.log(80)))
    assert plan.new_task.m == math.ceil(6400 * (4 * per_weight + math.log(80)))
    assert "monotone" in str(plan)
    assert plan.upper.route == "thm4"


def test_features_family_equals_its_capacities_written_out():
    family = bc.plan(LOOSE, family="features", logC_G="4*log(3/r)", logC_F="50*log(3/r)")
    written = bc.plan(LOOSE, logC_n="(4*n + 50)*log(6/r)")
    expected = math.ceil(6400 / 21 * (134 * math.log(960) + math.log(80)))
    assert family.upper.m == written.upper.m == expected


def test_without_n_the_plan_is_for_new_tasks():
    plan = bc.plan(family="finite", spaces=100, size=1000, eps=0.1, delta=0.05)
    assert (plan.upper.guarantee, plan.upper.n) == (
        "new",
        least(lambda n: gap(1, n, math.log(100)) < 0.1),
    )


def test_a_growth_function_that_is_given_is_not_called_51():
    plan = bc.plan(NETWORK, family="threshold", logPi="n*log(m + 1)")
    assert [figure.name for figure in plan.figures if figure.route == "eq46prime"] == ["(46')"]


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
    plan = bc.plan(LOOSE, logPi="100*n*log(m + 1)", catalog=catalog)
    assert (plan.upper.route, plan.upper.m, plan.upper.origin) == ("tight", 300, "yours")
    assert by_route(plan, "excess")["excess"] == 10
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
        ({"sizes": "5,6"}, "give both n and m"),
        ({"n": None, "sizes": "1,000,2,000"}, "write 1000"),
        ({"n": None, "sizes": [5, 0]}, "size of task 2"),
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
