"""The finite families that the lemmas are tested on: all the small ones, then seeded ones."""

import itertools
import random
from collections.abc import Iterator
from fractions import Fraction
from functools import cache

from boundcalc._audit.checks import Pool
from boundcalc.finite import Family, FeatureFamily


def all_functions(points: int) -> list[tuple[int, ...]]:
    return list(itertools.product((0, 1), repeat=points))


def _subsets(items: list[tuple[int, ...]], most: int) -> list[frozenset[tuple[int, ...]]]:
    sizes = range(1, most + 1)
    return [frozenset(chosen) for size in sizes for chosen in itertools.combinations(items, size)]


@cache
def every_family_on_two_points() -> list[Family]:
    """All but those in which one space holds another, since the smaller adds no tuple."""
    antichains: list[list[frozenset[tuple[int, ...]]]] = [[]]
    for space in _subsets(all_functions(2), 4):
        antichains += [[*c, space] for c in antichains if not any(other <= space for other in c)]
    return [Family(spaces) for spaces in antichains[1:]]


@cache
def every_space_on_three_points() -> list[Family]:
    return [Family([space]) for space in _subsets(all_functions(3), 8)]


@cache
def every_small_family() -> list[Family]:
    """One or two spaces, of one or two Boolean functions each, on two points."""
    spaces = _subsets(all_functions(2), 2)
    return [Family(pair) for pair in itertools.combinations_with_replacement(spaces, 2)]


def random_boolean_family(rng: random.Random) -> Family:
    """Half have many one-element spaces, where rows of unequal length are shattered."""
    functions = all_functions(rng.randint(3, 5))
    spaces, size = rng.choice([(rng.randint(1, 4), 6), (rng.randint(4, 20), 1)])
    return Family(rng.sample(functions, rng.randint(1, size)) for _ in range(spaces))


def random_losses(rng: random.Random, points: int) -> list[Fraction]:
    return [Fraction(rng.randint(0, 4), 4) for _ in range(points)]


def random_loss_family(rng: random.Random, most_points: int = 3) -> Family:
    points = rng.randint(2, most_points)
    sizes = [rng.randint(1, 2) for _ in range(rng.randint(2, 3))]
    return Family([random_losses(rng, points) for _ in range(size)] for size in sizes)


def random_feature_family(rng: random.Random, most_values: int = 3) -> FeatureFamily:
    values = rng.randint(2, most_values)
    maps = list(itertools.product(range(values), repeat=2))
    heads = [random_losses(rng, values) for _ in range(2)]
    return FeatureFamily(rng.sample(maps, rng.randint(2, 3)), heads)


def every_small_feature_family() -> Iterator[FeatureFamily]:
    """Two maps from two points to two features, under one or two Boolean heads."""
    for maps in itertools.combinations(all_functions(2), 2):
        for heads in _subsets(all_functions(2), 2):
            yield FeatureFamily(maps, heads)


_SMALL = "every family of two spaces of two Boolean functions on two points"
SPACES = Pool(
    "every space on three points", every_space_on_three_points, random_boolean_family, True
)
BOOLEAN = Pool(
    "every family on two points", every_family_on_two_points, random_boolean_family, True
)
SMALL_BOOLEAN = Pool(_SMALL, every_small_family, takes_families=True)
LOSSES = Pool(_SMALL, every_small_family, random_loss_family, takes_families=True)
FEATURES = Pool(
    "every pair of Boolean feature maps on two points",
    every_small_feature_family,
    random_feature_family,
)
