"""Bayes errors, measured for Lemma 30 and the lower bounds (77) to (85) and Theorem 14.

On the hard tasks, the labels are independent given the sample, so the majority vote at each entry
makes fewer errors, in distribution, than any other learner. Its law is therefore a lower bound
for every learner.
"""

import itertools
import math
import random
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from boundcalc import finite
from boundcalc._model import Statement
from boundcalc.finite._balls import as_fmpq
from boundcalc.theorems.audit.instances import Exact, Instance, value_at
from boundcalc.theorems.audit.pools import all_functions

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
        mean = _fraction(_wrong_entries(d, m, beta).derivative()(1)) / d
        yield Instance((beta, d), {"d_H": d, "m": m, "beta": beta, "mean_Err": mean})


def at_the_limits(statement: Statement, shape: Shape, rng: random.Random) -> Iterator[Instance]:
    """The greatest delta and eps that two conditions such as (80) allow."""
    for m, beta, gamma in itertools.product((1, 2), BIASES[1::6], BIASES[3::6]):
        values: dict[str, Exact] = {**shape._asdict(), "m": m, "beta": beta, "gamma": gamma}
        for condition in statement.requires:
            limit = value_at(statement, condition.bound, values)
            values[str(condition.formula.lhs)] = limit.limit_denominator(10**9) * Fraction(99, 100)
        yield _hard_tasks(shape, values, [beta])


def too_few_examples(statement: Statement, shape: Shape, rng: random.Random) -> Iterator[Instance]:
    """The most examples that the statement calls too few."""
    a = Fraction(44, 5)
    for eps, delta in itertools.product((Fraction(1, 65), Fraction(1, 80)), (65, 1000)):
        values: dict[str, Exact] = {**shape._asdict(), "eps": eps, "delta": Fraction(1, delta)}
        values |= {"k": 7, "a": a, "gamma": 1 - a / delta}
        m = math.ceil(value_at(statement, statement.requires[0].bound, values)) - 1
        if 1 <= m <= _MOST_EXAMPLES[shape.d_H]:
            biases = [eps * Fraction(times, 4) for times in (9, 5, 16, 40)]
            yield _hard_tasks(shape, {**values, "m": m}, biases)


def _hard_tasks(shape: Shape, values: dict[str, Exact], biases: list[Fraction]) -> Instance:
    """The first bias that defeats the best learner, or else the last."""
    entries = shape.n * shape.d_H
    for beta in biases:
        law = _wrong_entries(shape.d_H, int(values["m"]), beta) ** shape.n
        too_many = math.floor(values["eps"] * entries / beta) + 1
        chance = _fraction(sum(law.coeffs()[too_many:], fmpq()))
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
        row = [sum(row[i] * series[j - i] for i in range(j + 1)) for j in range(m + 1)]
    return row[m] * fmpq(math.factorial(m), d**m)


@lru_cache(maxsize=4096)
def _vote_error(m: int, beta: Fraction) -> Fraction:
    return finite.bayes_error(m, (1 + beta) / 2, (1 - beta) / 2) if m else Fraction(1, 2)


def _fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))
