"""Exact probabilities over samples and swaps, measured for Lemmas 20 to 24 and the tail bounds."""

import itertools
import math
import random
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from boundcalc import finite
from boundcalc._audit.checks import Pool, Test, Witness, not_checked
from boundcalc._audit.instances import Instance, Span, Values
from boundcalc._audit.proofs import Argument, Claim, Steps, claim_in, proof
from boundcalc._audit.run import Plan
from boundcalc._formula import tree
from boundcalc._formula.reading import read
from boundcalc._formula.tree import Formula
from boundcalc._model import Catalog, Statement
from boundcalc.finite import Family, Law
from boundcalc.finite._covering import Metric, random_task
from boundcalc.finite._inputs import Vector
from boundcalc.theorems.baxter2000.checks import pools
from boundcalc.theorems.baxter2000.checks.coins import COINS
from boundcalc.theorems.baxter2000.checks.metric import ERRATA, by_the_metric, derived, metric_of
from boundcalc.theorems.baxter2000.checks.pools import all_functions, random_losses
from boundcalc.theorems.baxter2000.paper import PERMISSIBLE, UNIT_LOSS
from boundcalc.theorems.baxter2000.symmetrisation import FIXED_SAMPLE
from boundcalc.theorems.notation import relative_gap

Table = tuple[Vector, ...]
"""One tuple's losses: 2m rows, with a column for each task."""

_HALF = Fraction(1, 2)
_LEVELS = [Fraction(tenths, 10) for tenths in range(1, 10)]
_JUST_BELOW = 1 - Fraction(1, 10**9)


def second_sample(statement: Statement, family: Family, rng: random.Random) -> Iterator[Instance]:
    """Tasks on two of the points keep the samples few. The last size is too small on purpose."""
    alpha, nu = rng.choice([(Fraction(2, 5), Fraction(1)), (_HALF, _HALF)])
    sizes = [(alpha, nu, math.ceil(2 / (alpha**2 * nu))), (_HALF, Fraction(1, 100), 1)]
    tasks = [_task_on_two_points(rng, family.points)]
    for alpha, nu, m in sizes:
        chances = {
            "Pr_sample": finite.sample_gap(family, tasks, m, nu).above,
            "Pr_ghost": finite.two_sample_gap(family, tasks, m, nu).above,
        }
        yield Instance(family, {"alpha": alpha, "nu": nu, "m": m, **chances})


def coin_deviation(
    mean: Fraction = _HALF, alpha: Fraction = _HALF, nu: Fraction = Fraction(1, 10), m: int = 80
) -> Instance:
    coin, tasks = Family([[[1, 0]]]), [[mean, 1 - mean]]

    def near(t: Fraction) -> Fraction:
        law = finite.sample_gap(coin, tasks, m)
        return law.above(-t) - law.at_least(t)

    def far(t: Fraction) -> Fraction:
        return finite.sample_gap(coin, tasks, m, nu).at_least(t)

    return Instance(
        f"A coin of bias {mean} is tossed {m} times, with alpha = {alpha} and nu = {nu}.",
        {"er_P": mean, "alpha": alpha, "nu": nu, "m": m, "Pr_near": near, "Pr_far": far},
    )


def coin_deviations(statement: Statement, mean: Fraction, rng: random.Random) -> Iterator[Instance]:
    for alpha, nu in itertools.product((_HALF, Fraction(9, 10)), (Fraction(1, 10), _HALF)):
        yield coin_deviation(mean, alpha, nu, math.ceil(2 / (alpha**2 * nu)))


class Covered(NamedTuple):
    """A class on a fixed sample, and the centres of its cover."""

    tables: tuple[Table, ...]
    centres: tuple[Table, ...]

    def __str__(self) -> str:
        return f"the losses {_shown(self.tables)}, covered by {_shown(self.centres)}"


def table(*rows: tuple[int | Fraction, ...]) -> Table:
    return tuple(tuple(map(Fraction, row)) for row in rows)


def every_small_cover() -> Iterator[Covered]:
    """Each 2 x 2 table of zeros and ones, with each centre that is constant down its columns."""
    for a, b, c, d in all_functions(4):
        for row in itertools.product((Fraction(0), _HALF, Fraction(1)), repeat=2):
            yield Covered((table((a, b), (c, d)),), (table(row, row),))


def random_cover(rng: random.Random) -> Covered:
    """Members that stray a little from their centres."""
    m, n = rng.choice([(1, 2), (1, 3), (2, 2), (3, 1)])
    centres = tuple(_random_table(rng, m, n) for _ in range(rng.randint(1, 2)))

    def strayed(loss: Fraction) -> Fraction:
        return abs(loss - Fraction(rng.choice([0, 0, 1, 2]), 8))

    tables = (table(*(tuple(map(strayed, row)) for row in f)) for f in centres * 2)
    return Covered(tuple(tables), centres)


def covered_swaps(statement: Statement, model: Covered, rng: random.Random) -> Iterator[Instance]:
    """The least nu that the lemma allows, and one that is too small on purpose."""
    radius = _cover_radius(model, "taskwise")
    for alpha in (Fraction(1, 5), Fraction(3, 5)):
        for nu in (8 * radius / alpha or 1, Fraction(1, 4)):
            yield covered_swap(statement, model, alpha, Fraction(nu))


def covered_swap(statement: Statement, model: Covered, alpha: Fraction, nu: Fraction) -> Instance:
    radius = _cover_radius(model, metric_of(statement))
    chances = {
        "Pr_swap": lambda t: finite.swap_gap(model.tables, nu).above(t),
        "Pr_cover": lambda t: sum(finite.swap_gap([f], nu).above(t) for f in model.centres),
    }
    return Instance(model, {"alpha": alpha, "nu": nu, "radius": radius, **chances})


def opposed_tables() -> list[Table]:
    """Ones above zeros, where swaps matter most. The bound is below 1 only on large tables."""
    sizes = [(1, 1), (2, 2), (4, 4), (8, 4), (8, 8)]
    return [table(*[(1,) * n] * m, *[(0,) * n] * m) for m, n in sizes]


def random_long_table(rng: random.Random) -> Table:
    m, n = rng.randint(3, 6), rng.randint(2, 4)
    return table(*(tuple(rng.randint(0, 1) for _ in range(n)) for _ in range(2 * m)))


def single_swaps(statement: Statement, losses: Table, rng: random.Random) -> Iterator[Instance]:
    size = {"m": len(losses) // 2, "n": len(losses[0])}
    for nu in (_HALF, Fraction(1)):
        law = finite.swap_gap([losses], nu)
        for alpha in _LEVELS[4::2]:
            yield Instance(losses, {**size, "alpha": alpha, "nu": nu, "Pr_single": law.above})


def spaces_and_tuples(
    statement: Statement, family: Family, rng: random.Random
) -> Iterator[Instance]:
    tasks = [_task_on_two_points(rng, family.points) for _ in range(2)]
    m, nu = rng.randint(1, 3), Fraction(rng.randint(1, 4), 4)
    chances = {
        "Pr_examples": finite.space_gap(family, tasks, m, nu).above,
        "Pr_sample": finite.sample_gap(family, tasks, m, nu).above,
    }
    for alpha in _LEVELS[:5]:
        yield Instance(family, {"alpha": alpha, "nu": nu, "m": m, **chances})


def environments(statement: Statement, family: Family, rng: random.Random) -> Iterator[Instance]:
    """Two tasks drawn from two, and the least delta at which the hypotheses hold."""
    tasks = [_task_on_two_points(rng, family.points) for _ in range(2)]
    odds, m, nu = random_task(rng, 2), rng.randint(1, 3), Fraction(1, 4)
    draws = [
        (odds[i] * odds[j], finite.space_gap(family, [tasks[i], tasks[j]], m, nu))
        for i, j in all_functions(2)
    ]
    environment = partial(finite.environment_gap, family, tasks, odds, 2, nu=nu)
    of_tasks, in_all = environment().above, environment(m).above

    def of_examples(t: Fraction) -> Fraction:
        return Fraction(sum(mass * law.above(t) for mass, law in draws))

    chances = {"Pr_examples": of_examples, "Pr_tasks": of_tasks, "Pr_total": in_all}
    for alpha in _LEVELS:
        delta = 2 * max(of_examples(alpha / 2), of_tasks(alpha / 2))
        yield Instance(family, {"alpha": alpha, "nu": nu, "m": m, "delta": delta, **chances})


def tails(statement: Statement, family: Family, rng: random.Random) -> Iterator[Instance]:
    """Delta just under the true chance of failure, which a sound bound must refuse."""
    if not family.is_boolean:
        return
    for n, m in ((1, 40), (2, 6)):
        law = finite.sample_gap(family, [_task_on_two_points(rng, family.points)] * n, m)
        counts = {"d_H": finite.dimension(family, n), "d": finite.dimension(family)}
        values: Values = {**counts, "n": n, "m": m, "Pi": partial(finite.growth, family)}
        for gap, _ in law.masses[-1 :: -max(1, len(law.masses) // 4)]:
            sizes = {"eps": gap * _JUST_BELOW, "delta": law.at_least(gap) * _JUST_BELOW}
            yield Instance(family, {**values, **sizes}, [gap_outcome(law, gap)])


def gap_outcome(law: Law, gap: Fraction) -> tuple[Values, Fraction]:
    """The event er_P - emp_z >= gap, for conclusions that look only at that difference."""
    return {"er_P": gap, "emp_z": 0}, law.at_least(gap)


def _task_on_two_points(rng: random.Random, points: int) -> Vector:
    order, mass = rng.sample(range(points), points), Fraction(rng.randint(1, 5), 10)
    masses = [mass, 1 - mass] + [Fraction(0)] * (points - 2) if points > 1 else [Fraction(1)]
    return tuple(masses[place] for place in order)


def _random_table(rng: random.Random, m: int, n: int) -> Table:
    return tuple(tuple(random_losses(rng, n)) for _ in range(2 * m))


def _cover_radius(model: Covered, metric: Metric) -> Fraction:
    def d_z(h: Table, f: Table) -> Fraction:
        """Row by row: each row is one draw from the n tasks."""
        rows = (
            finite.distance(zip(a), zip(b), [[1]] * len(a), metric)
            for a, b in zip(h, f, strict=True)
        )
        return Fraction(sum(rows), len(h))

    return max(min(d_z(h, f) for f in model.centres) for h in model.tables)


def _shown(tables: tuple[Table, ...]) -> str:
    rows = ([", ".join(map(str, row)) for row in losses] for losses in tables)
    return " and ".join("[" + "; ".join(lines) + "]" for lines in rows)


def opposite_rows(statement: Statement, centre: Fraction = _HALF) -> Instance:
    model = Covered((table((1, 0), (0, 1)),), (table((centre, centre), (centre, centre)),))
    instance = covered_swap(statement, model, _HALF, Fraction(1))
    story = f"Take {model} at distance {instance.values['radius']}, with alpha = 1/2 and nu = 1."
    return replace(instance, model=story)


def fair_coin(statement: Statement) -> Instance:
    return coin_deviation()


def rare_subsets(statement: Statement, m: int, rng: random.Random) -> Iterator[Instance]:
    """The losses are the indicators of all subsets of a rare set, which has very many points.

    Some subset misses the sample, and has nearly the whole set's mass. Unless the two samples
    share a point, their worst gap is that of the one with more draws in the set.
    """
    alpha, points = _HALF, 10**12
    nu = 2 / (alpha**2 * m)
    mass = nu * alpha / (1 - alpha) * Fraction(101, 100)
    unseen, shared = mass * (1 - Fraction(m, points)), Fraction(m * m, points)

    def of_sample(t: Fraction) -> Span:
        return Span(int(unseen / (unseen + nu) > t), 1)

    def of_ghost(t: Fraction) -> Span:
        enough = sum(Fraction(j, m) / (Fraction(j, m) + nu) <= t for j in range(m + 1))
        either = 1 - (1 - finite.binomial_tail(m, mass, enough)) ** 2
        return Span(max(either - shared, Fraction(0)), either)

    values: Values = {
        "alpha": alpha,
        "nu": nu,
        "m": m,
        "Pr_sample": of_sample,
        "Pr_ghost": of_ghost,
    }
    yield Instance(f"all subsets of a set of 10^12 points and mass {mass}", values)


def long_tables(statement: Statement, ones: int, rng: random.Random) -> Iterator[Instance]:
    """A share nu of the pairs is a one above a zero, which is the worst case for large tables."""
    nu = _HALF

    def chance(t: Fraction) -> Formula:
        # The halves differ by |heads - tails|, and the errors add up to nu.
        few = math.ceil(ones * (_HALF - t)) - 1
        return 2 * tree.call("binomial_cdf", few, ones, _HALF) if few >= 0 else tree.ZERO

    for alpha in (Fraction(1, 1000), Fraction(1, 10), _HALF):
        values: Values = {"m": 2 * ones, "n": 1, "alpha": alpha, "nu": nu, "Pr_single": chance}
        yield Instance(f"{ones:,} ones above zeros, and as many pairs of zeros", values)


ON_TAILS = Test(tails, pools.SMALL_BOOLEAN)
_COVERS = Pool("every 2 x 2 table of zeros and ones", every_small_cover, random_cover)
_TABLES = Pool("tables of ones above zeros", opposed_tables, random_long_table)
_LONG_TABLES = Pool("long tables, by the binomial law", lambda: (1, 1001, 100_001))
_RARE_SETS = Pool("all subsets of a rare set", lambda: (10, 40))

_BY_CHEBYSHEV = Steps(
    facts=["Pr_ghost(alpha/2) >= Pr_sample(alpha)*(1 - far)", "far <= 1/(m*alpha^2*nu)"]
)
_VARIANCE = Steps(
    [[f"{relative_gap('emp_z', 'er_P')} <= abs(emp_z - er_P)/(er_P + nu)"]],
    ["Pr_far(alpha/2) <= er_P*(1 - er_P)/(m*(alpha/2)^2*(er_P + nu)^2)"],
)
# x and y are the distances from a tuple to its centre on the two halves.
_TO_THE_CENTRE = Steps(
    [["alpha/2 - x/nu - y/nu >= alpha/4", "x >= 0", "y >= 0", "(x + y)/2 <= radius"]],
    ["Pr_swap(alpha/2) <= Pr_cover(alpha/4)"],
)
# x and y are a space's two infima. A tuple has an error u near the lesser, and v above the other.
_PAST_THE_INFIMA = Steps(
    [
        [
            f"{relative_gap('u', 'v')} >= {relative_gap('x', 'y')} - (u - x)/nu",
            *("0 <= x <= u <= y <= v", "nu > 0"),
        ]
    ]
)


def by_hoeffding(statement: Statement, catalog: Catalog) -> Iterator[Claim]:
    """In logarithms. S is the sum of all the losses, and bounds that of the squared differences."""
    (relation,) = tree.relations(statement.concludes[0].tree)
    hoeffding = read("log(2) - (t*(S + nu*m*n))^2/(2*S)")
    at_level = tree.substitute(hoeffding, {"t": relation.lhs.args[0]})
    yield claim_in(statement, at_level <= tree.expanded_log(relation.rhs), "S > 0")


PLANS = {
    "lem17": Plan([proof]),
    "lem17.triangle": Plan([proof]),
    "lem20": Plan(
        [
            Test(second_sample, pools.LOSSES),
            Test(rare_subsets, _RARE_SETS),
            Argument(ERRATA, _BY_CHEBYSHEV),
        ],
        needs=[PERMISSIBLE],
    ),
    "lem20.chebyshev": Plan(
        [Test(coin_deviations, COINS), Argument(ERRATA, _VARIANCE)], [Witness(fair_coin)]
    ),
    "lem21": by_the_metric(
        Witness(opposite_rows),
        Test(covered_swaps, _COVERS),
        Argument(ERRATA, _TO_THE_CENTRE),
        needs=[PERMISSIBLE, FIXED_SAMPLE],
    ),
    "lem22": Plan(
        [
            Test(single_swaps, _TABLES),
            Test(long_tables, _LONG_TABLES),
            Argument("the paper", by_hoeffding),
        ],
        needs=[FIXED_SAMPLE, UNIT_LOSS],
    ),
    "lem23": Plan([derived, Test(environments, pools.LOSSES)], needs=[PERMISSIBLE]),
    "lem24": Plan(
        [Test(spaces_and_tuples, pools.LOSSES), Argument("the paper", _PAST_THE_INFIMA)],
        needs=[PERMISSIBLE],
    ),
    "lem31": Plan([not_checked]),
    "lem32": Plan([not_checked]),
}
