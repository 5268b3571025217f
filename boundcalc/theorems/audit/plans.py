"""Which checks each statement gets. No verdict is recorded here: the checks compute them."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from boundcalc.theorems.audit import (
    arguments,
    capacity_cases,
    coin_cases,
    growth_cases,
    pools,
    proofs,
    sampling_cases,
    witnesses,
)
from boundcalc.theorems.audit.checks import (
    Agreement,
    Argument,
    Check,
    Pool,
    Test,
    Witness,
    not_checked,
    proof,
)
from boundcalc.theorems.audit.replays import (
    SameConstants,
    joined_with_growth,
    printed_route,
    replayed,
)


@dataclass(frozen=True)
class Plan:
    """`witnesses` are to refute the printed form and spare the repaired one.

    `checks` support the statement, or its repair if it has witnesses. The first that succeeds
    names the evidence, so a check that covers only a part must come later. `on_faulty` are
    further checks that the printed form was copied rightly.
    """

    checks: Sequence[Check]
    witnesses: Sequence[Witness] = ()
    on_faulty: Sequence[Check] = ()


_SPACES = Pool(
    "every space on three points",
    pools.every_space_on_three_points,
    pools.random_boolean_family,
    takes_families=True,
)
_BOOLEAN = Pool(
    "every family on two points",
    pools.every_family_on_two_points,
    pools.random_boolean_family,
    takes_families=True,
)
_SMALL = "every family of two spaces of two Boolean functions on two points"
_SMALL_BOOLEAN = Pool(_SMALL, pools.every_small_family, takes_families=True)
_LOSSES = Pool(_SMALL, pools.every_small_family, pools.random_loss_family, takes_families=True)
_FEATURES = Pool(
    "every pair of Boolean feature maps on two points",
    pools.every_small_feature_family,
    pools.random_feature_family,
)
_TWO_FEATURES = _FEATURES._replace(draw=partial(pools.random_feature_family, most_values=2))
_COVERS = Pool(
    "every 2 x 2 table of zeros and ones",
    sampling_cases.every_small_cover,
    sampling_cases.random_cover,
)
_TABLES = Pool(
    "tables of ones above zeros", sampling_cases.opposed_tables, sampling_cases.random_long_table
)
_COINS = Pool("coins with biases in steps of 1/20", lambda: coin_cases.BIASES)
_SMALL_SHAPES = Pool("the hard tasks on matrices up to 2 x 2", coin_cases.small_shapes)
_SHAPES = Pool("the hard tasks on small matrices, against the best learner", coin_cases.shapes)

_ON_NETWORKS = Test(
    growth_cases.networks,
    Pool("networks of up to 2-2-2 on four points", growth_cases.small_networks),
)
_ON_FEATURES = Test(capacity_cases.compositions, _FEATURES)
_ON_COINS = Test(coin_cases.coins, _COINS)
_ON_HARD_TASKS = Test(coin_cases.too_few_examples, _SHAPES)
_ON_TAILS = Test(sampling_cases.tails, _SMALL_BOOLEAN)

_UNCHANGED = SameConstants(with_side_conditions=True)
_ONE_POINT = Witness(growth_cases.one_point_network, guarded=True)
_LARGE_RADIUS = Witness(witnesses.large_radius)
_MAJORITY_VOTE = Witness(witnesses.majority_vote)
_LABELS = Witness(arguments.memorised_labels, "argued")
_NOISE = Witness(arguments.memorised_noise, "argued")


def _by_the_metric(witness: Witness, *checks: Check) -> Plan:
    return Plan(checks or [replayed], [witness], [_UNCHANGED])


PLANS: dict[str, Plan] = {
    "thm1": Plan(
        [Argument("docs/errata.md", proofs.one_task_by_dimension), _ON_TAILS],
        [Witness(witnesses.one_example, guarded=True)],
        [_UNCHANGED],
    ),
    "thm2": _by_the_metric(_NOISE),
    "thm3": Plan([replayed]),
    "thm4": _by_the_metric(_LABELS),
    "lem5": _by_the_metric(
        Witness(arguments.three_indicators, "argued"),
        Test(capacity_cases.sandwich, _LOSSES),
        replayed,
    ),
    "thm6": Plan([replayed, _ON_FEATURES]),
    "thm7": Plan(
        [replayed], [_LARGE_RADIUS, Witness(arguments.triangle_waves, "argued")], [SameConstants()]
    ),
    "thm8": Plan([replayed]),
    "lem9": Plan(
        [Test(growth_cases.sauer, _SPACES)],
        [Witness(witnesses.too_few_points, guarded=True)],
        [_UNCHANGED],
    ),
    "lem10": Plan([Test(growth_cases.dimensions, _BOOLEAN)]),
    "lem11": Plan(
        [replayed, Test(growth_cases.growth, _BOOLEAN)],
        [
            Witness(witnesses.unequal_rows),
            Witness(partial(witnesses.too_few_points, points=3), guarded=True),
        ],
    ),
    "thm12": Plan([replayed, _ON_TAILS]),
    "cor13": Plan(
        [replayed],
        [Witness(witnesses.marked_sample)],
        [SameConstants({"d_H": "max(d_H, 1)"}), printed_route],
    ),
    "thm14": Plan(
        [replayed, _ON_HARD_TASKS], [_MAJORITY_VOTE], [Agreement(proofs.terms_of_lower_bound)]
    ),
    "thm15": Plan([replayed, _ON_NETWORKS]),
    "thm16": Plan([replayed]),
    "lem17": Plan([proof]),
    "thm18": _by_the_metric(_LABELS),
    "cor19": _by_the_metric(_LABELS),
    "lem20": Plan([Test(sampling_cases.second_sample, _LOSSES)]),
    "lem21": _by_the_metric(
        Witness(witnesses.opposite_rows), Test(sampling_cases.covered_swaps, _COVERS)
    ),
    "lem22": Plan([Test(sampling_cases.single_swaps, _TABLES)]),
    "lem23": Plan([replayed, Test(sampling_cases.environments, _LOSSES)]),
    "lem24": Plan([Test(sampling_cases.spaces_and_tuples, _LOSSES)]),
    "lem25": _by_the_metric(_NOISE),
    "thm26": _by_the_metric(_NOISE),
    "cor27": _by_the_metric(
        Witness(partial(arguments.memorised_noise, alpha=Fraction(1, 2)), "argued")
    ),
    "lem28": Plan([_ON_FEATURES]),
    "lem29": Plan([Test(capacity_cases.sums, _LOSSES)]),
    "lem30": Plan([_ON_COINS]),
    "lem31": Plan([not_checked]),
    "lem32": Plan([not_checked]),
    "eq49": Plan(
        [replayed],
        [Witness(partial(witnesses.one_example, points=8), guarded=True)],
        [SameConstants({"d_H": "2*d_H + 1"})],
    ),
    "eq51": Plan([replayed, _ON_NETWORKS], [_ONE_POINT], [_UNCHANGED]),
    "eq52": Plan(
        [replayed, _ON_NETWORKS],
        [_ONE_POINT],
        [_UNCHANGED],
    ),
    "eq66": Plan([replayed]),
    "eq70": Plan([Test(capacity_cases.features_on_pairs, _TWO_FEATURES)]),
    "eq71": Plan([Test(capacity_cases.infima, _LOSSES)]),
    "eq73": Plan([proof]),
    "eq74": Plan([proof]),
    "eq75": Plan([not_checked], [_LARGE_RADIUS]),
    "eq76": Plan([not_checked], [_LARGE_RADIUS], [SameConstants()]),
    "eq77": Plan([Test(coin_cases.errors, _SMALL_SHAPES)]),
    "eq78": Plan([replayed, Test(coin_cases.mean_errors, _COINS)]),
    "eq80": Plan([replayed, Test(coin_cases.at_the_limits, _SMALL_SHAPES)]),
    "eq82": Plan([replayed, _ON_HARD_TASKS]),
    "eq83": Plan([replayed, _ON_HARD_TASKS]),
    "eq84": Plan([replayed, _ON_HARD_TASKS]),
    "eq85": Plan([replayed, _ON_HARD_TASKS], [_MAJORITY_VOTE]),
    "lem17.triangle": Plan([proof]),
    "lem20.chebyshev": Plan(
        [Test(sampling_cases.coin_deviations, _COINS)], [Witness(witnesses.fair_coin)]
    ),
    "lem30.slud": Plan([_ON_COINS], [Witness(witnesses.one_toss)]),
    "lem30.tate": Plan([proof]),
    "cor13.tool": Plan([proof]),
    "thm15.tool": Plan([proof]),
    "thm16.bartlett": Plan([not_checked]),
    "thm16.output": Plan(
        [
            Test(
                growth_cases.output_unit,
                Pool("output units on 1 to 6 features", lambda: range(1, 7)),
            )
        ]
    ),
}

OWN: dict[str, Plan] = {
    "eq46prime": Plan([Argument("docs/plan.md", proofs.sharper_tail), _ON_TAILS]),
    "growth.layers": Plan([Argument("docs/plan.md", proofs.layer_by_layer), _ON_NETWORKS]),
    "eq46prime.layers": Plan([joined_with_growth]),
    "finite.union": Plan([Argument("docs/plan.md", proofs.union_bound)]),
}
PLANS |= OWN
