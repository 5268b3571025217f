"""Trade-offs against brute force over every n, with each bound written again in plain Python."""

import math
import random
from fractions import Fraction

import pytest

from boundcalc._api.plan import best_within, cheapest, frontier
from boundcalc.errors import InputError, NoSolutionError

MOST_TASKS = 400

# Each formula with its least m at n. They are convex, jagged, rising again, and limited in n.
BOUNDS = {
    "m >= 25 + 560/n": lambda n: math.ceil(25 + Fraction(560, n)),
    "m >= 2 + 90000/n^2": lambda n: math.ceil(2 + Fraction(90000, n * n)),
    "m*(n - 20) >= 30*n + 900": lambda n: -((30 * n + 900) // (20 - n)) if n > 20 else None,
    "m >= 3 + 4000/floor(n/7 + 1)^2": lambda n: math.ceil(3 + Fraction(4000, (n // 7 + 1) ** 2)),
    "m >= 5 + min(200 + abs(n - 9), (n - 150)^2)": lambda n: (
        5 + min(200 + abs(n - 9), (n - 150) ** 2)
    ),
}


@pytest.mark.parametrize("bound", BOUNDS)
@pytest.mark.parametrize("seed", range(4))
def test_cheapest(bound, seed):
    draw = random.Random(seed)
    task, example = Fraction(draw.randint(2, 90), 2), Fraction(draw.randint(1, 8), 10)
    start = draw.choice([1, 12, 60])
    designs = [(n, BOUNDS[bound](n)) for n in range(start, 20 * MOST_TASKS)]
    cost, n, m = min((n * (task + example * m), n, m) for n, m in designs if m)
    assert cost < 20 * MOST_TASKS * task
    design = cheapest(bound, n=start, task_cost=task, example_cost=example)
    assert (design.n, design.m, design.cost, design.is_optimal) == (n, m, cost, True)


def test_cheapest_finds_a_narrow_well_far_from_the_start():
    design = cheapest("m >= min(9000, 1 + 1e6*(n - 777)^2)", task_cost=1)
    assert (design.n, design.m) == (777, 1)


def test_of_equal_costs_the_fewest_tasks_win():
    assert cheapest("m >= 60/n", n=7).n == 10


@pytest.mark.parametrize("bound", BOUNDS)
def test_frontier(bound):
    corners = []
    for n in range(1, MOST_TASKS + 1):
        if (m := BOUNDS[bound](n)) and (not corners or m < corners[-1][1]):
            corners.append((n, m))
    whole = frontier(bound, max_tasks=MOST_TASKS, points=200)
    assert (whole.points, whole.is_complete) == (corners, True)
    some = frontier(bound, max_tasks=MOST_TASKS, points=4)
    assert not some.is_complete
    assert {corners[0], corners[-1]} <= {*some.points} < {*corners}


def pentina(n, m):
    confidence = math.log(40)
    per_example = (2 + 3 * n) / n + 1 / 8 + confidence / n
    return (2 + 1 / 8 + confidence) / math.sqrt(n) + per_example / math.sqrt(m)


@pytest.mark.parametrize(("budget", "task"), [(900, 0), (50_000, 7), (123_456, 40), (400_000, 90)])
def test_best_within_a_budget(budget, task):
    designs = ((n, budget // n - task) for n in range(1, budget // (task + 1) + 1))
    eps, n, m = min((pentina(n, m), n, m) for n, m in designs)
    values = {"KL0": 2, "KL_mean": 3, "delta": 0.05}
    design = best_within("pentina2014.lifelong", values, budget=budget, task_cost=task)
    assert (design.n, design.m, design.is_optimal) == (n, m, True)
    assert float(design.eps) == pytest.approx(eps, rel=1e-12)
    assert design.cost <= budget


def test_a_family_is_planned_for_new_tasks():
    def root(log_count, size):
        return math.sqrt(log_count / (2 * (size - (size + 1) / 16)))

    pairs = ((n, m) for n in range(1, 200) for m in range(1, 200))
    enough = ((n, m) for n, m in pairs if root(math.log(10), n) + root(math.log(3), m) <= 0.5)
    _, n, m = min((n * (2 + m), n, m) for n, m in enough)
    values = {"spaces": 5, "size": 3, "eps": 0.5, "delta": 0.5}
    design = cheapest(None, values, family="finite", task_cost=2)
    assert (design.route, design.n, design.m) == ("own.new_task", n, m)
    training = cheapest(None, values, family="finite", guarantee="training", n=8)
    assert (training.route, training.n) == ("finite.union", 8)


def test_running_out_of_time_is_said_and_the_design_still_holds():
    design = cheapest("m >= 1e18/n", timeout=0.05)
    assert not design.is_optimal
    assert design.n * design.m >= 10**18
    assert "not proved best" in str(design)


def test_no_design():
    with pytest.raises(NoSolutionError, match="smallest design"):
        best_within("eps >= 1/n + 1/m", budget=5, task_cost=10)
    with pytest.raises(NoSolutionError, match="below 1"):
        best_within("thm12", family="threshold", d=10, l=6, k=3, delta=0.05, budget=100)
    with pytest.raises(NoSolutionError, match="all large m"):
        frontier("m <= 5*n")


@pytest.mark.parametrize(
    ("target", "keywords", "message"),
    [
        ("m >= 9/n", {"task_cost": -1}, "task cost"),
        ("m >= 9/n", {"example_cost": 0}, "example cost"),
        ("m >= 9/n", {"guarantee": "new"}, "its own guarantee"),
        ("m >= 9", {}, "does not depend"),
        ("thm14", {"d_H": 3, "eps": 0.01, "delta": 0.01}, "upper bound"),
        (None, {"guarantee": "old"}, "no guarantee"),
    ],
)
def test_bad_questions(target, keywords, message):
    with pytest.raises(InputError, match=message):
        cheapest(target, **keywords)
