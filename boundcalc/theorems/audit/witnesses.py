"""Counterexamples that are computed in full. The defaults are those of docs/errata.md."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial

from flint import arb, arb_poly, fmpq, fmpz

from boundcalc import finite
from boundcalc._model import Statement
from boundcalc._numeric.precision import precision
from boundcalc.finite import Family
from boundcalc.finite._balls import as_fmpq
from boundcalc.theorems.audit import coin_cases, sampling_cases
from boundcalc.theorems.audit.instances import Instance, Span, short
from boundcalc.theorems.audit.pools import all_functions
from boundcalc.theorems.audit.sampling_cases import Covered, table

_HALF = Fraction(1, 2)


def too_few_points(statement: Statement, points: int = 2) -> Iterator[Instance]:
    family = Family([all_functions(points)])
    d, patterns = finite.dimension(family), finite.growth(family, 1, 1)
    yield Instance(
        f"All functions on {points} points have dimension {d}, and {patterns} patterns at m = 1.",
        {"n": 1, "m": 1, "d": d, "d_H": d, "Pi_H": patterns, "Pi": patterns},
    )


def one_example(
    statement: Statement,
    points: int = 7,
    eps: Fraction = Fraction(3, 10),
    delta: Fraction = Fraction(68, 100),
) -> Iterator[Instance]:
    family = Family([all_functions(points)])
    d, law = (
        finite.dimension(family),
        finite.sample_gap(family, [[Fraction(1, points)] * points], 1),
    )
    gap = law.masses[0][0]
    yield Instance(
        f"Take all functions on {points} points, uniform inputs and a constant label. One example "
        f"is accepted at eps = {eps} and delta = {delta}, but the worst gap is always {gap}.",
        {"n": 1, "m": 1, "d": d, "d_H": d, "eps": eps, "delta": delta},
        [sampling_cases.gap_outcome(law, gap)],
    )


@cache
def small_sets(points: int, size: int) -> Family:
    """One space for each set of at most `size` points, holding the set's indicator."""
    sets = (s for k in range(size + 1) for s in itertools.combinations(range(points), k))
    return Family([[int(x in chosen) for x in range(points)]] for chosen in sets)


def unequal_rows(
    statement: Statement, points: int = 12, size: int = 3, n: int = 2, m: int = 6
) -> Iterator[Instance]:
    family = small_sets(points, size)
    d_H = finite.dimension(family, n)
    rows = [[(task * m + j) % points for j in range(m)] for task in range(n)]
    found = finite.count_patterns(family, rows)
    yield Instance(
        f"Each space holds the indicator of one set of at most {size} among {points} points. "
        f"Then d_H({n}) = {d_H}, and {n} rows of {m} points take {found} patterns.",
        {"n": n, "m": m, "d_H": d_H, "Pi": Span(found, len(family.spaces))},
    )


def marked_sample(
    statement: Statement, points: int = 2196, size: int = 731, n: int = 732
) -> Iterator[Instance]:
    """The family `small_sets(points, size)` is too large to list, but its symmetry settles it."""
    # Any nm points can be marked in all ways if nm <= size, and no more can all be marked.
    d_H = size // n
    emp, er = Fraction(max(n - size, 0), n), 1 - Fraction(min(size, n), points)
    yield Instance(
        f"Each space holds the indicator of one set of at most {size} among {points} points, so "
        f"d_H({n}) = {d_H}. With uniform inputs and labels +1, m = 1 is accepted at eps = delta = "
        f"1/2. Marking the sample always gives emp <= {emp} and er >= {er}.",
        {"n": n, "m": 1, "d_H": d_H, "eps": _HALF, "delta": _HALF},
        [({"emp_z": Span(0, emp), "er_P": Span(er, 1)}, Fraction(1))],
    )


def opposite_rows(statement: Statement, centre: Fraction = _HALF) -> Iterator[Instance]:
    model = Covered((table((1, 0), (0, 1)),), (table((centre, centre), (centre, centre)),))
    instance = sampling_cases.covered_swap(statement, model, _HALF, Fraction(1))
    story = f"Take {model} at distance {instance.values['radius']}, with alpha = 1/2 and nu = 1."
    yield replace(instance, model=story)


def fair_coin(statement: Statement) -> Iterator[Instance]:
    yield sampling_cases.coin_deviation()


def one_toss(statement: Statement) -> Iterator[Instance]:
    yield coin_cases.coin()


def large_radius(statement: Statement, eps: int = 100) -> Iterator[Instance]:
    """Losses lie in [0, 1], so from radius 1 on a single ball covers any class."""
    if eps >= 1:
        yield Instance(
            f"At eps = {eps} every capacity is 1. Take the network 1-1-1, with n = 1 and weights "
            "up to 1; with any other kappa, take eps = 2 kappa.",
            {
                **dict.fromkeys(["d", "l", "k", "n", "B", "C_n", "C_star", "C_G", "C_F"], 1),
                "eps": eps,
            },
        )


def majority_vote(
    statement: Statement,
    n: int = 16,
    m: int = 4001,
    eps: Fraction = Fraction(1, 65),
    delta: Fraction = Fraction(2, 10**8),
    tilt: int = 127,
) -> Iterator[Instance]:
    moment = _worst_moment(m, tilt)
    with precision(96):
        chance = _upper_end((arb(as_fmpq(moment)) * arb(-tilt * as_fmpq(eps)).exp()) ** n)
    d_H = finite.dimension(Family([all_functions(1)]), n)
    yield Instance(
        f"One input takes either label, so d_H = {d_H}. At n = {n}, eps = {eps} and delta = "
        f"{short(delta)}, m = {m} is said to be too few. But for the majority vote on any tasks, "
        f"Chernoff's bound holds with M <= {short(moment, 'up')}.",
        {"n": n, "m": m, "d_H": d_H, "eps": eps, "delta": delta},
        [({"opt_P": 0, "er_P": Span(0, eps)}, 1 - chance)],
    )


@cache
def _worst_moment(m: int, tilt: int) -> Fraction:
    """An upper bound on E exp(tilt * excess) for one task, whatever its bias beta.

    The vote errs with a chance that falls as beta rises (a tie counts as an error), and then costs
    beta. So each cell takes that chance at its left end, and the cost at its right.
    """
    edges = [fmpq(i, 20_000) for i in range(2000)] + [fmpq(i, 200) for i in range(20, 201)]
    with precision(64):
        ways = arb_poly(list(map(partial(fmpz.bin_uiui, m), range(m // 2 + 1))))
        worst = arb(1)
        for left, right in itertools.pairwise(edges):
            wrong = ways(arb((1 + left) / (1 - left))) * arb((1 - left) / 2) ** m
            worst = worst.max(1 + wrong * arb(tilt * right).expm1())
        return _upper_end(worst)


def _upper_end(ball: arb) -> Fraction:
    mantissa, exponent = map(int, ball.upper().man_exp())
    return Fraction(mantissa * Fraction(2) ** exponent)
