"""Capacities, measured for Lemmas 5, 28 and 29, Theorem 6, (70) and (71).

A capacity is a supremum over all measures. Each case takes it over a few measures, together with
those that the proof builds from them: products, mixtures and images under a feature map.

The witness to Lemma 5. Let the tasks be p and q, and r = (p + q)/2. Expanding (17) gives
d(a,b) + d(a,c) + d(b,c) = 1 + p.q and d(a,b) <= 1 - r_c. If some r_c >= 1/2, then d(a,b) <= 1/2.
Otherwise p.q <= sum r_c^2 < 1/2, and the least of the three distances is below 1/2.

The witness to Theorem 7. Let sigma(t) be the distance from t to the even integers, with one unit in
each layer, no biases, later weights 1 and label 0. For x uniform on [0, 2^(J + 1)] the outputs
sigma(x/2^j), j <= J, are uncorrelated, with mean 1/2 and variance 1/12. As
|a^2 - b^2| >= (a - b)^2, their losses are at least 1/6 apart, whatever J is.
"""

import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from math import prod

from boundcalc import finite
from boundcalc._audit.checks import Test, Witness, not_checked
from boundcalc._audit.comparisons import SameConstants
from boundcalc._audit.instances import Instance, Span, Values
from boundcalc._audit.proofs import Argument, Steps, proof
from boundcalc._audit.run import Plan
from boundcalc._model import Statement
from boundcalc.finite import Family, FeatureFamily
from boundcalc.finite._covering import Metric, cover_tuples, random_task
from boundcalc.finite._family import average
from boundcalc.finite._inputs import Vector
from boundcalc.theorems.baxter2000.capacity import COMPOSED, MONOTONE, MONOTONE_NETWORK
from boundcalc.theorems.baxter2000.checks import pools
from boundcalc.theorems.baxter2000.checks.metric import by_the_metric, derived, metric_of, supplying
from boundcalc.theorems.baxter2000.composition import BOUNDED

Capacity = Callable[[Fraction], Span]

_HALF = Fraction(1, 2)
_AS_GOOD_AS_INFINITE = 10**100
_METRICS: tuple[Metric, ...] = ("pooled", "taskwise")


def sandwich(statement: Statement, family: Family, rng: random.Random) -> Iterator[Instance]:
    tasks = _two_tasks(rng, family.points)
    pairs = list(itertools.combinations_with_replacement(tasks, 2))
    values = {
        "C_1": _capacity(family, [[task] for task in tasks]),
        "C_n": _capacity(family, pairs, metric_of(statement)),
    }
    for eps in _radii(rng):
        yield _case(family, {**values, "n": 2, "eps": eps})


def sums(statement: Statement, family: Family, rng: random.Random) -> Iterator[Instance]:
    """The first and last spaces, as the two classes of a sum."""
    tasks, classes = _two_tasks(rng, family.points), (family.spaces[0], family.spaces[-1])
    members = list(itertools.product(*classes))
    each = [_capacity(Family([space]), [[task] for task in tasks]) for space in classes]

    def product(r: Fraction) -> Span:
        return Span(*map(prod, zip(*(capacity(r) for capacity in each), strict=True)))

    for metric, eps in itertools.product(_METRICS, _radii(rng)):

        def of_sum(r: Fraction, metric: Metric = metric) -> Span:
            return Span(cover_tuples(members, r, tasks, metric).value, len(members))

        yield _case(family, {"n": 2, "eps": eps, "C_sum": of_sum, "C_prod": product})


def compositions(
    statement: Statement, model: FeatureFamily, rng: random.Random
) -> Iterator[Instance]:
    family, tasks = model.family, _two_tasks(rng, len(model.features[0]))
    images = {image for task in tasks for image in _images(task, model.heads.points)}
    values: Values = {
        "n": 2,
        "C_1": _capacity(family, [[task] for task in tasks]),
        "C_star": _best_error_capacity(family, tasks),
        "C_G": _capacity(model.heads, [[image] for image in sorted(images)]),
        "C_F": _feature_capacity(model, [*tasks, average(tasks)]),
    }
    for metric, (eps1, eps2) in zip(_METRICS, (_radii(rng), _radii(rng)), strict=True):
        radii = {"eps1": eps1 / 2, "eps2": eps2 / 2}
        yield _case(model, {**values, **radii, "C_n": _capacity(family, [tasks], metric)})


def features_on_pairs(
    statement: Statement, model: FeatureFamily, rng: random.Random
) -> Iterator[Instance]:
    """The same feature maps on pairs of examples, under the means of pairs of heads."""
    tasks, size = _two_tasks(rng, len(model.features[0])), model.heads.points
    heads = itertools.product(model.heads.hypotheses, repeat=2)
    on_pairs = FeatureFamily(
        ([v * size + w for v in f for w in f] for f in model.features),
        ([(a + b) / 2 for a in g for b in h] for g, h in heads),
    )
    together = tuple(p * q for p in tasks[0] for q in tasks[1])
    values = {
        "C_Fn": _feature_capacity(on_pairs, [together]),
        "C_F": _feature_capacity(model, [average(tasks)]),
    }
    yield _case(model, {**values, "eps": _radii(rng)[1]})


def infima(statement: Statement, family: Family, rng: random.Random) -> Iterator[Instance]:
    for h, g in itertools.combinations(family.hypotheses[:8], 2):
        gap = max(abs(a - b) for a, b in zip(h, g, strict=True))
        yield Instance(family, {"inf_h": min(h), "inf_g": min(g), "sup_gap": gap})


def _case(model: object, values: Values) -> Instance:
    return Instance(model, values, at_measures_tried=True)


def _two_tasks(rng: random.Random, points: int) -> list[Vector]:
    return [(Fraction(1, points),) * points, random_task(rng, points)]


def _radii(rng: random.Random) -> tuple[Fraction, Fraction]:
    return Fraction(rng.randint(1, 3), 24), Fraction(rng.randint(4, 10), 24)


def _images(task: Vector, values: int) -> Iterator[Vector]:
    """The task's image under every map, since a cover's centres may be any maps."""
    for f in itertools.product(range(values), repeat=len(task)):
        yield tuple(
            Fraction(sum(mass for mass, v in zip(task, f, strict=True) if v == value))
            for value in range(values)
        )


def _capacity(
    family: Family, measures: Sequence[Sequence[Vector]], metric: Metric = "taskwise"
) -> Capacity:
    @cache
    def at(r: Fraction) -> Span:
        tried = max(finite.covering_number(family, r, tasks, metric).value for tasks in measures)
        return Span(tried, finite.capacity(family, r, len(measures[0]), metric, []).upper)

    return at


def _best_error_capacity(family: Family, tasks: Sequence[Vector]) -> Capacity:
    """Two spaces may differ on a task that was not tried, so only their number is safe above."""
    on_tasks, environment = family.best_errors(tasks), [Fraction(1, len(tasks))] * len(tasks)
    return lambda r: Span(
        finite.covering_number(on_tasks, r, [environment]).value, len(family.spaces)
    )


def _feature_capacity(model: FeatureFamily, tasks: Sequence[Vector]) -> Capacity:
    @cache
    def at(r: Fraction) -> Span:
        bracket = model.capacity(r, tasks)
        return Span(bracket.lower, bracket.upper)

    return at


def three_indicators(statement: Statement, eps: Fraction = Fraction(1, 4)) -> Instance:
    indicators = [tuple(int(i == j) for j in range(3)) for i in range(3)]
    family, has_close_pair = (
        Family([h] for h in indicators),
        _two_are_always_close(indicators, statement),
    )

    def capacity(r: Fraction, n: int = 1) -> Span:
        bracket = finite.capacity(family, r, n, metric_of(statement))
        is_merged = n == 2 and has_close_pair and 2 * r >= _HALF
        return Span(bracket.lower, min(bracket.upper, 2) if is_merged else bracket.upper)

    return Instance(
        f"Three spaces hold the indicators of three points, and eps = {eps}. Under any two tasks "
        "some pair of them is within 1/2, so one ball covers both.",
        {"n": 2, "eps": eps, "C_1": capacity, "C_n": partial(capacity, n=2)},
    )


def _two_are_always_close(indicators: list[tuple[int, ...]], statement: Statement) -> bool:
    """The two facts about d(a,b) are bilinear in the tasks, so point masses settle them."""
    for p, q in itertools.product(indicators, repeat=2):
        opposite = [
            finite.distance([a, a], [b, b], [p, q], metric_of(statement))
            for b, a in itertools.combinations(indicators[::-1], 2)
        ]
        if sum(opposite) != 1 + (p == q):
            return False
        if any(d > 1 - Fraction(p[c] + q[c], 2) for c, d in enumerate(opposite)):
            return False
    return True


def triangle_waves(statement: Statement, eps: Fraction = Fraction(1, 16)) -> Instance:
    waves = 5
    apart = min(_mean_square_gap(i, j, waves) for i, j in itertools.combinations(range(waves), 2))
    heights = [_wave(Fraction(x)) for x in range(2**waves)]
    return Instance(
        f"If sigma is a triangle wave, the losses of sigma(x/2^j) are at least {apart} apart "
        f"(computed for {waves} of them), so C({eps}) is infinite, and above 10^100.",
        {
            **dict.fromkeys(["d", "l", "k", "n", "B", "K"], 1),
            "eps": eps,
            "C_n": lambda r: Span(
                _AS_GOOD_AS_INFINITE if 2 * r < apart else 1, _AS_GOOD_AS_INFINITE
            ),
            "C_star": Span(1, _AS_GOOD_AS_INFINITE),
        },
        lacks=[] if heights == sorted(heights) else [MONOTONE],
    )


def _wave(t: Fraction) -> Fraction:
    return min(t % 2, -t % 2)


def _mean_square_gap(i: int, j: int, waves: int) -> Fraction:
    """E (sigma(x/2^i) - sigma(x/2^j))^2 for x uniform on [0, 2^waves], exactly."""

    gaps = [_wave(Fraction(x, 2**i)) - _wave(Fraction(x, 2**j)) for x in range(2**waves + 1)]
    # The gap is linear between whole numbers.
    return Fraction(sum(a * a + a * b + b * b for a, b in itertools.pairwise(gaps)), 3 * 2**waves)


def large_radius(statement: Statement, eps: int = 100) -> Instance:
    def capacity(r: Fraction) -> Span:
        """Losses lie in [0, 1], so from radius 1 on a single ball covers any class."""
        return Span(1, 1 if r >= 1 else _AS_GOOD_AS_INFINITE)

    return Instance(
        f"At eps = {eps} every capacity is 1. Take the network 1-1-1, with n = 1 and weights up to "
        "1; with any other kappa, take eps = 2 kappa.",
        {
            **dict.fromkeys(["d", "l", "k", "n", "B"], 1),
            **dict.fromkeys(["C_n", "C_star", "C_G", "C_F"], capacity),
            "eps": eps,
        },
    )


_ON_FEATURES = Test(compositions, pools.FEATURES)
_TWO_FEATURES = pools.FEATURES._replace(draw=partial(pools.random_feature_family, most_values=2))
_LARGE_RADIUS = Witness(large_radius, "argued")
_INFIMA = Steps(facts=["inf_h <= inf_g + sup_gap", "inf_g <= inf_h + sup_gap"])
# Each centre for the features has a cover of the output maps of its own.
_COMPOSED_COVERS = Steps(
    [["abs(u - w) <= abs(u - v) + abs(v - w)"]],
    ["C_1(eps1 + eps2) <= centres*each", "0 <= centres <= C_F(eps1)", "0 <= each <= C_G(eps2)"],
)
# From the mean distance x on j tasks to that on one more, whose own distance is y.
_AVERAGED = Steps([["abs(j*x + y)/(j + 1) <= eps", "abs(x) <= eps", "abs(y) <= eps", "j >= 0"]])

PLANS = {
    "lem5": by_the_metric(
        Witness(three_indicators, "argued"), Test(sandwich, pools.LOSSES), derived
    ),
    "thm6": Plan([supplying(BOUNDED), _ON_FEATURES]),
    "thm7": Plan(
        [supplying(COMPOSED)],
        [_LARGE_RADIUS, Witness(triangle_waves, "argued")],
        [SameConstants()],
        MONOTONE_NETWORK,
    ),
    "lem28": Plan([_ON_FEATURES, Argument("the paper", _COMPOSED_COVERS)], needs=[COMPOSED]),
    "lem29": Plan([Test(sums, pools.LOSSES), Argument("the paper", _AVERAGED)]),
    "eq70": Plan([Test(features_on_pairs, _TWO_FEATURES)], needs=[COMPOSED]),
    "eq71": Plan([Test(infima, pools.LOSSES), Argument("the paper", _INFIMA)], needs=[BOUNDED]),
    "eq73": Plan([proof]),
    "eq74": Plan([proof]),
    "eq75": Plan([not_checked], [_LARGE_RADIUS], needs=MONOTONE_NETWORK),
    "eq76": Plan([not_checked], [_LARGE_RADIUS], [SameConstants()], MONOTONE_NETWORK),
}
