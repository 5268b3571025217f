"""The forms of bound, in Baxter's letters, for which a finite counterexample can be sought."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from boundcalc._audit.checks import Pool, Test
from boundcalc._audit.forms import JUST_BELOW, Form, names_in
from boundcalc._audit.instances import Instance, Values
from boundcalc._formula import tree
from boundcalc._model import Statement
from boundcalc.theorems.baxter2000.checks import growth, pools
from boundcalc.theorems.own.shattering import Majorities

_HALF = Fraction(1, 2)
_OUTCOMES = 4
"""How many values of the sample error, next to a threshold, stand for the whole tail."""


class Noise(NamedTuple):
    """n tasks that are uniform on the same points, and one space of all their labellings."""

    n: int
    points: int
    m: int

    def __str__(self) -> str:
        return f"all labellings of {self.points} points, with fair coins for labels"

    @property
    def values(self) -> Values:
        def arrays(n: Fraction, m: Fraction) -> Fraction:
            return Fraction(2 ** (int(n) * min(int(m), self.points)))

        return {
            "n": self.n,
            "m": self.m,
            "d": self.points,
            "d_H": self.points,
            "spaces": 1,
            "size": 2**self.points,
            "Pi": arrays,
            **dict.fromkeys(["logPi", "logArrays"], lambda n, m: tree.log(arrays(n, m))),
        }


@cache
def _least_errors(noise: Noise) -> list[Fraction]:
    ways = Majorities().row(noise.points, noise.m) ** noise.n
    return [
        Fraction(int(count), (2 * noise.points) ** (noise.n * noise.m)) for count in ways.coeffs()
    ]


def on_noise(statement: Statement, noise: Noise, rng: random.Random) -> Iterator[Instance]:
    """Delta just under the true chance of failure, which a sound bound must refuse."""
    if noise.n > 1 and not any("n" in names for names in names_in(statement)):
        return
    law, examples = _least_errors(noise), noise.n * noise.m
    for errors in dict.fromkeys(len(law) * tenths // 10 for tenths in (0, 4, 6, 8)):
        counts = range(max(errors + 1 - _OUTCOMES, 0), errors + 1)
        outcomes = [({"er_P": _HALF, "emp_z": Fraction(b, examples)}, law[b]) for b in counts]
        eps, chance = _HALF - Fraction(errors, examples), Fraction(sum(law[b] for b in counts))
        for delta in (chance, chance / 2):
            levels = {"eps": eps * JUST_BELOW, "delta": delta * JUST_BELOW}
            yield Instance(noise, {**noise.values, **levels}, outcomes)


def _with_n_hypotheses(
    statement: Statement, noise: Noise, rng: random.Random
) -> Iterator[Instance]:
    for each in on_noise(statement, noise, rng):
        yield replace(each, values={**each.values, "N": each.values["size"]})


def _noises() -> list[Noise]:
    shapes = itertools.product((1, 4), (1, 3, 8, 32), (1, 6, 40))
    return [*itertools.starmap(Noise, shapes), Noise(1, 1, 400)]


ON_NOISE = Test(on_noise, Pool("all labellings of up to 32 points, on noise", _noises))

FORMS = (
    Form(
        {"er_P", "emp_z"},
        ON_NOISE,
        "er_P and emp_z as the errors of the tuple that fits best, d and d_H as its class's "
        "dimension, and size and Pi as its counts",
        is_random=True,
        mentions={"d", "d_H", "size", "Pi", "logPi", "logArrays"},
    ),
    Form(
        {"er_P", "emp_z"},
        Test(_with_n_hypotheses, ON_NOISE.pool),
        "er_P and emp_z as the errors of the hypothesis that fits best, and N as its class's size",
        is_random=True,
        needs={"N", "m"},
    ),
    Form(
        {"er_P", "emp_z"},
        ON_NOISE,
        "er_P and emp_z as the errors of the hypothesis that fits best, in any class",
        is_random=True,
        needs={"m"},
        words=r"probability.*for (all|each|every) (hypothes|classifier|predictor|[fh]\b)",
    ),
    Form(
        {"Pi_H"},
        Test(growth.sauer, pools.SPACES),
        "Pi_H as the patterns on m points, and d as the VC dimension",
    ),
    Form(
        {"Pi"},
        Test(growth.growth, pools.BOOLEAN),
        "Pi and d_H as a Boolean family's growth function and dimension",
    ),
    Form(
        {"d_H"},
        Test(growth.dimensions, pools.BOOLEAN),
        "d_H, d_upper and d_lower as in Lemma 10",
        mentions={"d_upper", "d_lower"},
    ),
)
