"""Bayes errors, measured for Lemma 30 and the lower bounds (77) to (85) and Theorem 14.

On the hard tasks, the labels are independent given the sample, so the majority vote at each entry
makes fewer errors, in distribution, than any other learner. Its law is therefore a lower bound
for every learner.

The witness to Theorem 14. In a task of bias beta the vote errs with some chance p(beta), at a cost
of beta. By Chernoff's bound Pr{excess >= eps} <= (M exp(-tilt eps))^n on any tasks, where M is the
supremum of 1 + p(beta) (exp(tilt beta) - 1).
"""

import itertools
import math
import random
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache, partial
from typing import NamedTuple

from flint import arb, arb_poly, fmpq, fmpq_poly, fmpz

from boundcalc import finite
from boundcalc._audit.checks import Pool, Test, Witness
from boundcalc._audit.instances import Exact, Instance, Span, short, value_at
from boundcalc._audit.proofs import Agreement, Argument, Claim, Steps, claim_in, proof
from boundcalc._audit.run import Plan
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula
from boundcalc._model import Catalog, Statement
from boundcalc._numeric.precision import precision
from boundcalc._values import as_fraction
from boundcalc.finite import Family
from boundcalc.finite._balls import as_fmpq
from boundcalc.theorems.baxter2000.boolean import TWO_HYPOTHESES
from boundcalc.theorems.baxter2000.checks.metric import ERRATA, derived, supplying
from boundcalc.theorems.baxter2000.checks.pools import all_functions
from boundcalc.theorems.baxter2000.coin_guessing import HARD_TASKS, HIDDEN_BIAS
from boundcalc.theorems.baxter2000.paper import BOOLEAN

BIASES = [Fraction(step, 20) for step in range(1, 20)]

_MOST_TOSSES = 40
_MOST_EXAMPLES = {1: 1500, 2: 30, 400: 2}
"""By dimension: how many examples a task can have before the exact law grows slow."""


class Shape(NamedTuple):
    n: int
    d_H: int

    def __str__(self) -> str:
        return f"the hard tasks on a shattered {self.n} x {self.d_H} matrix"


def small_shapes() -> list[Shape]:
    return [Shape(n, d) for n in (1, 2) for d in (1, 2)]


def shapes() -> list[Shape]:
    return [*small_shapes(), Shape(3, 1), Shape(4, 1), Shape(1, 400)]


def coin(m: int = 1, beta: Fraction = Fraction(1, 10)) -> Instance:
    model = f"A coin of bias (1 + beta)/2 or (1 - beta)/2, with beta = {beta} and m = {m}."
    return Instance(model, {"m": m, "beta": beta, "error": _vote_error(m, beta)})


def coins(statement: Statement, beta: Fraction, rng: random.Random) -> Iterator[Instance]:
    return (coin(m, beta) for m in range(1, _MOST_TOSSES + 1))


def errors(statement: Statement, shape: Shape, rng: random.Random) -> Iterator[Instance]:
    """Every labelling of the matrix against every truth, from the definition of the error."""
    beta, labellings = rng.choice(BIASES), all_functions(shape.n * shape.d_H)
    for truth in labellings:
        chance_of_one = [(1 + beta) / 2 if label else (1 - beta) / 2 for label in truth]
        error = {
            h: sum(1 - p if label else p for label, p in zip(h, chance_of_one, strict=True))
            / Fraction(len(h))
            for h in labellings
        }
        for h in labellings:
            share = Fraction(sum(a != b for a, b in zip(h, truth, strict=True)), len(h))
            values = {"er_P": error[h], "opt_P": min(error.values()), "Err": share, "beta": beta}
            yield Instance((shape, truth), values)


def mean_errors(statement: Statement, beta: Fraction, rng: random.Random) -> Iterator[Instance]:
    for d, m in itertools.product((1, 2, 3), (1, 4, 9)):
        mean = as_fraction(_wrong_entries(d, m, beta).derivative()(1)) / d
        yield Instance((beta, d), {"d_H": d, "m": m, "beta": beta, "mean_Err": mean})


def at_the_limits(statement: Statement, shape: Shape, rng: random.Random) -> Iterator[Instance]:
    """The greatest delta and eps that two conditions such as (80) allow."""
    for m, beta, gamma in itertools.product((1, 2), BIASES[1::6], BIASES[3::6]):
        values: dict[str, Exact] = {**shape._asdict(), "m": m, "beta": beta, "gamma": gamma}
        for condition in statement.requires:
            limit = value_at(statement, condition.right, values)
            values[tree.variables(condition.tree)[0]] = limit.limit_denominator(10**9) * Fraction(
                99, 100
            )
        yield _hard_tasks(shape, values, [beta])


def too_few_examples(statement: Statement, shape: Shape, rng: random.Random) -> Iterator[Instance]:
    """The most examples that the statement calls too few."""
    a = Fraction(44, 5)
    for eps, delta in itertools.product((Fraction(1, 65), Fraction(1, 80)), (65, 1000)):
        values: dict[str, Exact] = {**shape._asdict(), "eps": eps, "delta": Fraction(1, delta)}
        values |= {"k": 7, "a": a, "gamma": 1 - a / delta}
        m = math.ceil(value_at(statement, statement.requires[0].right, values)) - 1
        if 1 <= m <= _MOST_EXAMPLES[shape.d_H]:
            biases = [eps * Fraction(times, 4) for times in (9, 5, 16, 40)]
            yield _hard_tasks(shape, {**values, "m": m}, biases)


def _hard_tasks(shape: Shape, values: dict[str, Exact], biases: list[Fraction]) -> Instance:
    """The first bias that defeats the best learner, or else the last."""
    entries = shape.n * shape.d_H
    for beta in biases:
        law = _wrong_entries(shape.d_H, int(values["m"]), beta) ** shape.n
        too_many = math.floor(values["eps"] * entries / beta) + 1
        chance = as_fraction(sum(law.coeffs()[too_many:], fmpq()))
        if chance > values["delta"]:
            break
    best = (1 - beta) / 2
    errors = {"opt_P": best, "er_P": best + beta * too_many / entries}
    return Instance(shape, values, [(errors, chance)])


@lru_cache(maxsize=256)
def _wrong_entries(d: int, m: int, beta: Fraction) -> fmpq_poly:
    """The generating function of the wrong votes in a row of d entries, after m examples."""

    def entry(examples: int) -> fmpq_poly:
        error = as_fmpq(_vote_error(examples, beta))
        return fmpq_poly([1 - error, error])

    if d == 1:
        return entry(m)
    # The examples fall on the entries multinomially, so the row is a power of one entry's series.
    series = [entry(j) / math.factorial(j) for j in range(m + 1)]
    row = series
    for _ in range(d - 1):
        row = [
            sum((row[i] * series[j - i] for i in range(j + 1)), fmpq_poly()) for j in range(m + 1)
        ]
    return row[m] * fmpq(math.factorial(m), d**m)


@lru_cache(maxsize=4096)
def _vote_error(m: int, beta: Fraction) -> Fraction:
    return finite.bayes_error(m, (1 + beta) / 2, (1 - beta) / 2) if m else Fraction(1, 2)


def majority_vote(
    statement: Statement,
    n: int = 16,
    m: int = 4001,
    eps: Fraction = Fraction(1, 65),
    delta: Fraction = Fraction(2, 10**8),
    tilt: int = 127,
) -> Instance:
    moment = _worst_moment(m, tilt)
    with precision(96):
        chance = _upper_end((arb(as_fmpq(moment)) * arb(-tilt * as_fmpq(eps)).exp()) ** n)
    d_H = finite.dimension(Family([all_functions(1)]), n)
    return Instance(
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


def one_toss(statement: Statement) -> Instance:
    return coin()


def terms_of_lower_bound(statement: Statement, catalog: Catalog) -> Iterator[Claim]:
    """Printed Theorem 14 adds half of its repair's term in d_H to the whole of (85)."""

    def without_confidence(formula: Formula) -> Formula:
        return tree.transform(formula, lambda part: tree.ZERO if part.op == "log" else part)

    printed, repaired = (s.requires[0].right for s in (statement, statement.taken("repaired")))
    yield claim_in(
        statement, tree.equal(2 * without_confidence(printed), without_confidence(repaired))
    )
    second = tree.substitute(printed, {"d_H": tree.ZERO})
    yield claim_in(statement, tree.equal(second, catalog["eq85"].requires[0].right))


COINS = Pool("coins with biases in steps of 1/20", lambda: BIASES)
_SMALL_SHAPES = Pool("the hard tasks on matrices up to 2 x 2", small_shapes)
_SHAPES = Pool("the hard tasks on small matrices, against the best learner", shapes)
_ON_HARD_TASKS = Test(too_few_examples, _SHAPES)
_TWO_LABELS = (BOOLEAN, TWO_HYPOTHESES)
_EXPONENT = "m*beta^2/(1 - beta^2)"
# rho is the square of the Bhattacharyya coefficient, (1 - beta^2)^m.
_BHATTACHARYYA = Steps(
    [[f"m*log(1 - beta^2) >= -{_EXPONENT}"]],
    ["error >= (1 - sqrt(1 - rho))/2", f"rho >= exp(-{_EXPONENT})", "rho <= 1"],
)
_BY_ENTRIES = Steps(
    facts=["er_P = Err*(1 + beta)/2 + (1 - Err)*(1 - beta)/2", "opt_P = 1 - (1 + beta)/2"]
)


def from_the_repaired_step(statement: Statement, catalog: Catalog) -> Iterator[Claim]:
    step = catalog["lem30.slud"].taken("repaired").concludes[0]
    yield claim_in(statement, statement.concludes[0].right < step.right)


PLANS = {
    "thm14": Plan(
        [derived, _ON_HARD_TASKS], [Witness(majority_vote)], [Agreement(terms_of_lower_bound)]
    ),
    "lem30": Plan(
        [Test(coins, COINS), Argument(ERRATA, from_the_repaired_step)], needs=[HIDDEN_BIAS]
    ),
    "lem30.slud": Plan(
        [Test(coins, COINS), Argument(ERRATA, _BHATTACHARYYA)],
        [Witness(one_toss)],
        needs=[HIDDEN_BIAS],
    ),
    "lem30.tate": Plan([proof]),
    "eq77": Plan(
        [Test(errors, _SMALL_SHAPES), Argument("the paper", _BY_ENTRIES)], needs=HARD_TASKS
    ),
    "eq78": Plan([supplying(HIDDEN_BIAS), Test(mean_errors, COINS)], needs=HARD_TASKS),
    "eq80": Plan([supplying(*HARD_TASKS), Test(at_the_limits, _SMALL_SHAPES)], needs=_TWO_LABELS),
    **dict.fromkeys(["eq82", "eq83", "eq84"], Plan([derived, _ON_HARD_TASKS])),
    "eq85": Plan(
        [supplying(HIDDEN_BIAS), _ON_HARD_TASKS], [Witness(majority_vote)], needs=_TWO_LABELS
    ),
}
