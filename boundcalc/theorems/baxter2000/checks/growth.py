"""Growth functions and dimensions, measured for Lemmas 9 to 11 and the threshold networks."""

import itertools
import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, lru_cache, partial
from typing import NamedTuple

from boundcalc import finite
from boundcalc._audit.checks import Examiner, Pool, Test, Witness, not_checked
from boundcalc._audit.comparisons import SameConstants
from boundcalc._audit.findings import Finding
from boundcalc._audit.instances import Instance, Span, Values
from boundcalc._audit.proofs import Argument, Claim, Steps, claim_in, proof
from boundcalc._audit.run import Plan
from boundcalc._formula import tree
from boundcalc._formula.reading import read
from boundcalc._model import Catalog, Statement
from boundcalc.finite import Family
from boundcalc.theorems.baxter2000.checks import pools
from boundcalc.theorems.baxter2000.checks.metric import ERRATA, UNCHANGED, derived, supplying
from boundcalc.theorems.baxter2000.checks.pools import all_functions
from boundcalc.theorems.baxter2000.checks.sampling import ON_TAILS, gap_outcome
from boundcalc.theorems.baxter2000.derivations import replay
from boundcalc.theorems.baxter2000.paper import (
    BOOLEAN,
    INDEPENDENT,
    REPAIRED_METRIC,
)
from boundcalc.theorems.baxter2000.threshold_networks import THRESHOLD_UNITS
from boundcalc.theorems.own.second_sample import with_growth

_LONGEST_ROW = 4
_HALF = Fraction(1, 2)

Labels = tuple[int, ...]


def sauer(statement: Statement, family: Family, rng: random.Random) -> Iterator[Instance]:
    if family.is_boolean:
        d = finite.dimension(family)
        for m in range(1, family.points + 2):
            yield Instance(family, {"d": d, "m": m, "Pi_H": finite.growth(family, 1, m)})


def dimensions(statement: Statement, family: Family, rng: random.Random) -> Iterator[Instance]:
    if family.is_boolean:
        d_lower = max(finite.dimension(Family([space])) for space in family.spaces)
        both = {"d_upper": finite.dimension(family), "d_lower": d_lower}
        for n in (1, 2, 3):
            yield Instance(family, {**both, "n": n, "d_H": finite.dimension(family, n)})


def growth(statement: Statement, family: Family, rng: random.Random) -> Iterator[Instance]:
    if family.is_boolean:
        for n in (1, 2, 3) if family.points <= 3 else (1, 2):
            both = {"n": n, "d_H": finite.dimension(family, n)}
            for m in range(1, min(family.points, _LONGEST_ROW) + 1):
                yield Instance(family, {**both, "m": m, "Pi": partial(finite.growth, family)})


class Network(NamedTuple):
    """A threshold network with d inputs, l hidden units and k features, on a few points."""

    points: tuple[Labels, ...]
    l: int
    k: int

    def __str__(self) -> str:
        return f"the network {len(self.points[0])}-{self.l}-{self.k} on the points {self.points}"


def small_networks() -> list[Network]:
    line, square = tuple((x,) for x in range(4)), tuple(all_functions(2))
    return [Network(points, l, k) for points in (line, square) for l in (1, 2) for k in (1, 2)]


def networks(statement: Statement, network: Network, rng: random.Random) -> Iterator[Instance]:
    """Counts on a few points are lower bounds, so they can only contradict an upper bound."""
    family, d = _network_family(network), len(network.points[0])
    for n, m in itertools.product((1, 2), (1, 2, 3, 4)):
        counts: Values = {
            "d_H": finite.dimension(family, n),
            "Pi": partial(_network_growth, network),
        }
        yield Instance(network, {"d": d, "l": network.l, "k": network.k, "n": n, "m": m, **counts})


def one_point_network(statement: Statement, d: int = 3) -> Instance:
    patterns = finite.growth(_network_family(Network(((0,) * d,), 1, 1)), 1, 1)
    values = {"d": d, "l": 1, "k": 1, "n": 1, "m": 1, "Pi": patterns}
    return Instance(
        f"The network {d}-1-1 gives one point {patterns} labels, so d_H >= 1. Take n = m = 1.",
        # The statements bound d_H from above, so a lower bound on it is enough to refute them.
        {**values, "d_H": patterns - 1},
    )


def output_unit(statement: Statement, k: int, rng: random.Random) -> Iterator[Instance]:
    """The signs of k inputs as features, on a vertex of the cube and its k neighbours."""
    vertices = [tuple(int(i == j) for i in range(k)) for j in range(-1, k)]
    shattered = finite.dimension(Family([_units(vertices)]))
    yield Instance(k, {"d": max(k, 3), "l": k, "k": k, "d_lower": shattered})
    # After one hidden unit, the features take two values at most.
    narrow = finite.dimension(Family([_units(vertices[:2])]))
    yield Instance(k, {"d": max(k, 3), "l": 1, "k": k, "d_lower": narrow})


@lru_cache(maxsize=256)
def _network_growth(network: Network, n: int, m: int) -> int:
    return finite.growth(_network_family(network), n, m)


@cache
def _network_family(network: Network) -> Family:
    maps = {network.points}
    for width in (network.l, network.k):
        maps = {
            tuple(zip(*layer, strict=True))
            for inputs in maps
            for layer in itertools.combinations_with_replacement(_units(inputs), width)
        }
    return Family({frozenset(_units(features)) for features in maps})


def _units(points: Sequence[Labels]) -> list[Labels]:
    """The labellings by one unit with weights -1, 0 and 1, and any threshold."""
    labellings = {(0,) * len(points)}
    for weights in itertools.product((-1, 0, 1), repeat=len(points[0])):
        sums = [sum(w * x for w, x in zip(weights, point, strict=True)) for point in points]
        labellings |= {tuple(int(total >= level) for total in sums) for level in sums}
    return sorted(labellings)


def too_few_points(statement: Statement, points: int = 2) -> Instance:
    family = Family([all_functions(points)])
    d, patterns = finite.dimension(family), finite.growth(family, 1, 1)
    return Instance(
        f"All functions on {points} points have dimension {d}, and {patterns} patterns at m = 1.",
        {"n": 1, "m": 1, "d": d, "d_H": d, "Pi_H": patterns, "Pi": patterns},
    )


def one_example(
    statement: Statement,
    points: int = 7,
    eps: Fraction = Fraction(3, 10),
    delta: Fraction = Fraction(68, 100),
) -> Instance:
    family = Family([all_functions(points)])
    d, law = (
        finite.dimension(family),
        finite.sample_gap(family, [[Fraction(1, points)] * points], 1),
    )
    gap = law.masses[0][0]
    return Instance(
        f"Take all functions on {points} points, uniform inputs and a constant label. One example "
        f"is accepted at eps = {eps} and delta = {delta}, but the worst gap is always {gap}.",
        {"n": 1, "m": 1, "d": d, "d_H": d, "eps": eps, "delta": delta},
        [gap_outcome(law, gap)],
    )


@cache
def small_sets(points: int, size: int) -> Family:
    """One space for each set of at most `size` points, holding the set's indicator."""
    sets = (s for k in range(size + 1) for s in itertools.combinations(range(points), k))
    return Family([[int(x in chosen) for x in range(points)]] for chosen in sets)


def unequal_rows(
    statement: Statement, points: int = 12, size: int = 3, n: int = 2, m: int = 6
) -> Instance:
    family = small_sets(points, size)
    d_H = finite.dimension(family, n)
    rows = [[(task * m + j) % points for j in range(m)] for task in range(n)]
    found = finite.count_patterns(family, rows)
    return Instance(
        f"Each space holds the indicator of one set of at most {size} among {points} points. "
        f"Then d_H({n}) = {d_H}, and {n} rows of {m} points take {found} patterns.",
        {"n": n, "m": m, "d_H": d_H, "Pi": Span(found, len(family.spaces))},
    )


def marked_sample(
    statement: Statement, points: int = 2196, size: int = 731, n: int = 732
) -> Instance:
    """The family `small_sets(points, size)` is too large to list, but its symmetry settles it."""
    # Any nm points can be marked in all ways if nm <= size, and no more can all be marked.
    d_H = size // n
    emp, er = Fraction(max(n - size, 0), n), 1 - Fraction(min(size, n), points)
    return Instance(
        f"Each space holds the indicator of one set of at most {size} among {points} points, so "
        f"d_H({n}) = {d_H}. With uniform inputs and labels +1, m = 1 is accepted at eps = delta = "
        f"1/2. Marking the sample always gives emp <= {emp} and er >= {er}.",
        {"n": n, "m": 1, "d_H": d_H, "eps": _HALF, "delta": _HALF},
        [({"emp_z": Span(0, emp), "er_P": Span(er, 1)}, Fraction(1))],
    )


def one_task_by_dimension(statement: Statement, catalog: Catalog) -> Iterator[Claim]:
    """(46') at n = 1, with Sauer's lemma on 2m points, at the least eps that (5) allows."""
    tail = with_growth(catalog["eq46prime"], catalog["lem9"].taken("repaired"))
    yield from (claim_in(statement, side) for side in tail.assumed)
    chance = tree.expanded_log(tree.substitute(tail.requires[0].right, {"n": tree.ONE}))
    at_radius = tree.substitute(chance, {"eps": statement.requires[0].right})
    yield claim_in(statement, at_radius <= read("log(delta)"))


def printed_route(statement: Statement, examiner: Examiner) -> Finding:
    """A false statement's constants against the paper's own route, which a repair may bypass."""
    culprits = replay(statement.id, examiner.catalog).culprits
    return Finding(faults=tuple(f"the paper's derivation does not reach it: {c}" for c in culprits))


ON_NETWORKS = Test(networks, Pool("networks of up to 2-2-2 on four points", small_networks))
_ON_ONE_POINT = Plan(
    [derived, ON_NETWORKS],
    [Witness(one_point_network, guarded=True)],
    [UNCHANGED],
    [THRESHOLD_UNITS],
)
_OUTPUT_UNITS = Pool("output units on 1 to 6 features", lambda: range(1, 7))
_SUM = "binomial_sum(m, d) <= (e*m/d)^d"
_COUNTED = Steps([[_SUM]], ["Pi_H <= binomial_sum(m, d)", _SUM])
_BOTH_DIMENSIONS = Steps(facts=["d_H >= floor(d_upper/n)", "d_H >= d_lower", "d_upper >= d_lower"])

PLANS = {
    "thm1": Plan(
        [Argument(ERRATA, one_task_by_dimension), ON_TAILS],
        [Witness(one_example, guarded=True)],
        [UNCHANGED],
        [BOOLEAN],
    ),
    "lem9": Plan(
        [Test(sauer, pools.SPACES), Argument("the sources that the paper cites", _COUNTED)],
        [Witness(too_few_points, guarded=True)],
        [UNCHANGED],
    ),
    "lem10": Plan([Test(dimensions, pools.BOOLEAN), Argument("the paper", _BOTH_DIMENSIONS)]),
    "lem11": Plan(
        [derived, Test(growth, pools.BOOLEAN)],
        [Witness(unequal_rows), Witness(partial(too_few_points, points=3), guarded=True)],
    ),
    # Patterns are a cover of radius 0 under either metric.
    "thm12": Plan([supplying(INDEPENDENT, REPAIRED_METRIC), ON_TAILS], needs=[BOOLEAN]),
    "cor13": Plan(
        [derived],
        [Witness(marked_sample, "argued")],
        [SameConstants({"d_H": "max(d_H, 1)"}), printed_route],
    ),
    "thm15": Plan([derived, ON_NETWORKS]),
    "thm16": Plan([derived]),
    "eq49": Plan(
        [derived],
        [Witness(partial(one_example, points=8), guarded=True)],
        [SameConstants({"d_H": "2*d_H + 1"})],
    ),
    "eq51": _ON_ONE_POINT,
    "eq52": _ON_ONE_POINT,
    "lem9.sum": Plan([proof]),
    "cor13.tool": Plan([proof]),
    "thm15.tool": Plan([proof]),
    "thm16.bartlett": Plan([not_checked]),
    "thm16.output": Plan([Test(output_unit, _OUTPUT_UNITS)], needs=[THRESHOLD_UNITS]),
}
