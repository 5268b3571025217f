"""Growth functions and dimensions, measured for Lemmas 9 to 11 and the threshold networks."""

import itertools
import random
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

from boundcalc import finite
from boundcalc._model import Statement
from boundcalc.finite import Family
from boundcalc.theorems.audit.instances import Instance, Values
from boundcalc.theorems.audit.pools import all_functions

_LONGEST_ROW = 4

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


def one_point_network(statement: Statement, d: int = 3) -> Iterator[Instance]:
    patterns = finite.growth(_network_family(Network(((0,) * d,), 1, 1)), 1, 1)
    values = {"d": d, "l": 1, "k": 1, "n": 1, "m": 1, "Pi": patterns}
    yield Instance(
        f"The network {d}-1-1 gives one point {patterns} labels, so d_H >= 1. Take n = m = 1.",
        # The statements bound d_H from above, so a lower bound on it is enough to refute them.
        {**values, "d_H": patterns - 1},
    )


def output_unit(statement: Statement, k: int, rng: random.Random) -> Iterator[Instance]:
    """The signs of k inputs as features, on a vertex of the cube and its k neighbours."""
    vertices = [tuple(int(i == j) for i in range(k)) for j in range(-1, k)]
    shattered = finite.dimension(Family([_units(vertices)]))
    yield Instance(k, {"d": max(k, 3), "l": k, "k": k, "d_lower": shattered})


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
