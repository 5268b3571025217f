"""The search for a finite counterexample to a bound that comes with no checks of its own.

What its letters stand for is a guess from its form, so every finding says how they were read.
"""

import itertools
import math
import random
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from boundcalc._audit.checks import Examiner, Pool, Test
from boundcalc._audit.findings import Finding
from boundcalc._audit.instances import Exact, Instance, defined, is_true
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Relation
from boundcalc._model import Statement
from boundcalc.errors import MissingValueError, UndefinedError

JUST_BELOW = 1 - Fraction(1, 10**9)
_RADII = [Fraction(1, parts) * JUST_BELOW for parts in (20, 10, 4, 2)]
_LEVELS = [Fraction(1, parts) for parts in (2, 20, 10**4, 10**12)] + [Fraction(t) for t in (2, 10)]


class Form(NamedTuple):
    """A test for the bounds that conclude about `subjects`, and that have a name of `mentions`,
    all the names of `needs`, and the `words` in their sense."""

    subjects: Collection[str]
    test: Test
    reading: str
    is_random: bool = False
    mentions: Collection[str] = ()
    needs: Collection[str] = ()
    words: str = ""

    def fits(self, statement: Statement) -> bool:
        concluded, required = names_in(statement)
        is_mentioned = not self.mentions or not (concluded | required).isdisjoint(self.mentions)
        is_alike = self.is_random == (statement.chance is not None)
        is_alike &= concluded | required >= {*self.needs} and concluded >= {*self.subjects}
        return is_alike and is_mentioned and bool(re.search(self.words, statement.sense))


@dataclass(frozen=True)
class Search:
    forms: Sequence[Form]

    def __call__(self, statement: Statement, examiner: Examiner) -> Finding:
        fitting = ([form] for form in self.forms if form.fits(statement))
        for readings in itertools.chain(fitting, [_as_a_coin(statement)]):
            with suppress(MissingValueError):
                # A counterexample must be one however the letters are read.
                findings = [_tried(form, statement, examiner) for form in readings]
                if findings and all(found.status == "fails" for found in findings):
                    return _unless_excluded(findings[0], statement)
                if passed := [found for found in findings if found.cases]:
                    return passed[0]
        return Finding(details=("It has no form for which finite models are known.",))


def _tried(form: Form, statement: Statement, examiner: Examiner) -> Finding:
    found = form.test(statement, examiner)
    return replace(found, details=(" ".join([f"Read {form.reading}.", *found.details]),), faults=())


def _unless_excluded(found: Finding, statement: Statement) -> Finding:
    if not statement.hypotheses:
        return found
    doubt = f"it is false unless its hypotheses in words exclude this model. {found.details[0]}"
    return Finding(unsettled=(doubt,))


def names_in(statement: Statement) -> tuple[set[str], set[str]]:
    """Those in the conclusions, and those in the conditions and the chance."""
    chance = [] if statement.chance is None else [statement.chance]
    conditions = [*(c.tree for c in statement.requires), *statement.assumed, *chance]
    concluded, required = (
        {name for formula in formulas for name in tree.variables(defined(statement, formula, ()))}
        for formulas in ([c.tree for c in statement.concludes], conditions)
    )
    return concluded, required


@dataclass(frozen=True)
class _Coin:
    """The letters for the number of tosses, their mean, the bias, and the two levels."""

    tosses: str
    observed: str
    bias: str
    radius: str | None
    confidence: str | None

    def cases(
        self, statement: Statement, coin: tuple[int, Fraction], rng: random.Random
    ) -> Iterator[Instance]:
        m, bias = coin
        law = [math.comb(m, j) * bias**j * (1 - bias) ** (m - j) for j in range(m + 1)]
        is_explicit = self.confidence in names_in(statement)[0]
        for radius, level in itertools.product(
            _RADII if self.radius else _RADII[:1], _LEVELS if is_explicit else _LEVELS[:1]
        ):
            chosen: dict[str | None, Exact] = {
                self.tosses: m,
                self.bias: bias,
                self.radius: radius,
                self.confidence: level,
            }
            values: dict[str, Exact] = {name: value for name, value in chosen.items() if name}
            outcomes: dict[bool | None, tuple[dict[str, Exact], Fraction]] = {}
            with suppress(UndefinedError):
                for heads, mass in enumerate(law):
                    seen: dict[str, Exact] = {self.observed: Fraction(heads, m)}
                    truth = is_true(statement, values | seen)
                    outcomes[truth] = seen, mass + outcomes.get(truth, (seen, 0))[1]
                failure = outcomes.get(False, ({}, Fraction(0)))[1] * JUST_BELOW
                for least in [level] if is_explicit else [failure, failure / 2]:
                    levels: dict[str, Exact] = {self.confidence: least} if self.confidence else {}
                    yield Instance(f"a coin of bias {bias}", values | levels, [*outcomes.values()])


_COINS = Pool(
    "up to 200 tosses of three coins",
    lambda: itertools.product((1, 5, 30, 200), (Fraction(k, 10) for k in (5, 1, 9))),
)


def _as_a_coin(statement: Statement) -> list[Form]:
    """Each way to read it as a bound on the mean of so many tosses."""
    if statement.chance is None or statement.side != "upper":
        return []
    concluded, required = names_in(statement)
    counts = [name for name in concluded | required if statement.variable(name).whole]
    if len(counts) != 1:
        return []
    # A chance that has the count in it is a formula in the radius, and no level of its own.
    confidence = frozenset() if counts[0] in statement.chance.names else statement.chance.names
    free, radius = concluded - required - {*counts}, required - {*counts} - confidence
    if len(free) != 2 or len(radius) > 1 or len(confidence) > 1:
        return []
    levels, forms = (min(radius, default=None), min(confidence, default=None)), []
    for observed, bias in itertools.permutations(sorted(sorted(free), key=len, reverse=True)):
        reading = f"{observed} as the mean of {counts[0]} tosses of a coin of bias {bias}"
        forms.append(
            Form((), Test(_Coin(counts[0], observed, bias, *levels).cases, _COINS), reading)
        )
    return forms if all(_compares(c.tree, *sorted(free)) for c in statement.concludes) else []


def _compares(conclusion: Formula, first: str, second: str) -> bool:
    """Whether the two stand as terms of opposite sign, or as the arguments of one divergence."""
    x, y = tree.Variable(first), tree.Variable(second)
    for part in tree.walk(conclusion):
        terms = {*tree.terms_of(part.lhs - part.rhs if isinstance(part, Relation) else part)}
        if terms >= {x, -y} or terms >= {-x, y} or (part.op == "kl" and {*part.args} == {x, y}):
            return True
    return False
