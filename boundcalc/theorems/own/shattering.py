"""Sample sizes at which no bound on the gap can hold, because the class fits noise.

Let task i be uniform on its row of a shattered set, with fair coins for labels. Every tuple has
error 1/2, and the least sample error takes the majority at each point. `too_few` computes its law.

The closed form. If a point is drawn j times, its votes differ by at least j sqrt(2/(pi (j + 1))) on
average, by Wallis's product. In a row of D points j is binomial with mean m/D, and size-biasing and
Jensen's inequality put the mean gap at 1/sqrt(2 pi (m/D + 2)) or more. One example moves the gap by
at most 1/(nm), so its variance is at most 1/(4nm) (Efron and Stein). Cantelli's inequality ends it.
With unequal sizes, the tasks' mean gaps and variances are added up in the same way.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from flint import fmpz_poly

from boundcalc._formula import tree
from boundcalc._model import Definition, Family, Sense, Statement, Variable
from boundcalc._model.binding import Given, bind
from boundcalc._numeric import evaluate, holds
from boundcalc.errors import LimitError
from boundcalc.theorems.baxter2000.paper import BOOLEAN
from boundcalc.theorems.notation import NOT_NEGATIVE
from boundcalc.theorems.own.pools import brackets
from boundcalc.theorems.own.source import own, proof_in

_MOST_WORK = 15 * 10**7
"""In bits of the polynomials that are multiplied."""


def _root(size: str) -> str:
    return f"sqrt(2*pi*({size}/(row + floor(spare/n)) + 2))"


TOO_FEW = own(
    "own.too_few",
    "Lower bound",
    "Examples per task that are too few for any bound on the gap",
    ["For a network it needs inputs that range over all of R^d.", proof_in(__name__)],
    notation=[
        Variable("row", "points in each row of a shattered set", whole=True),
        Variable("spare", "further points that its rows may share out", NOT_NEGATIVE, whole=True),
    ],
    hypotheses=[BOOLEAN.worded("the loss is 0-1")],
    definitions=[Definition("row", "d_H"), Definition("spare", "0")],
    requires=[f"eps + sqrt(delta/(4*(1 - delta)*n*m)) < 1/{_root('m')}"],
    sense=Sense.of("delta", "for some tuple", lead="there are n tasks on which", strict=True),
    concludes=["er_P > emp_z + eps"],
    side="lower",
)
STATEMENTS = (TOO_FEW,)
_WITH_ROWS = TOO_FEW.changed(requires=[*TOO_FEW.requires, "m <= row", "m <= spare"])


@lru_cache(maxsize=32)
def too_few_for_sizes(sizes: tuple[int, ...], family: Family | None) -> Statement:
    """The closed form for tasks of these sizes. It has no n and no m."""
    groups = brackets(sizes).items()
    spread = " + ".join(f"{tasks}/{low}" for (low, _), tasks in groups)
    gaps = " + ".join(f"{tasks}/{_root(str(high))}" for (_, high), tasks in groups)
    return TOO_FEW.changed(
        assumes=[f"n == {len(sizes)}"],
        requires=[f"eps + sqrt(delta*({spread})/(4*(1 - delta)))/n < ({gaps})/n"],
        definitions=[*TOO_FEW.definitions, Definition("n", len(sizes))],
    )


class TooFew(NamedTuple):
    """Every size up to `m` fails. With `is_exact`, the next does not, on these shattered rows."""

    m: int
    is_exact: bool
    rows: Mapping[int, int]
    """For each length, how many rows have it."""


def too_few(family: Family | None, values: Given) -> TooFew:
    """`values` are n, eps, delta and the family's. Raises `InputError` if they give no rows."""
    binding = bind(_WITH_ROWS, values, family, ["m"])
    closed_form, *shape = binding.parts.conditions
    row, spare = (int(evaluate(part.right, binding.numbers)) for part in shape)
    n, eps, delta = (_fraction(binding.trees[name]) for name in ("n", "eps", "delta"))
    each, longer = divmod(spare, int(n))
    rows = +Counter({row + each: int(n) - longer, row + each + 1: longer})

    def is_shown(m: int) -> bool:
        return holds(closed_form.tree, {**binding.numbers, "m": m})

    # Times sqrt(m), the two sides differ by a concave function of sqrt(m): it holds on an interval.
    beyond = math.ceil((row + each) / eps**2)
    law, m = Majorities(), 1
    try:
        while True:
            if is_shown(m):
                m = _first_false(is_shown, m, beyond)
            least, most = law.chance_of_gap(rows, m, eps, 40 + delta.denominator.bit_length())
            if least <= delta:
                return TooFew(m - 1, most <= delta, rows)
            m += 1
    except LimitError:
        return TooFew(m - 1, False, rows)


def _fraction(value: tree.Formula) -> Fraction:
    """Rounded up, which is the safe side for eps and delta."""
    return (
        value.value if isinstance(value, tree.Number) else Fraction(str(evaluate(value, {}, "up")))
    )


def _first_false(test: Callable[[int], bool], true: int, false: int) -> int:
    while false - true > 1:
        middle = (true + false) // 2
        true, false = (middle, false) if test(middle) else (true, middle)
    return false


def _row_work(points: int, m: int) -> int:
    return m**3 * points.bit_length() // 8 if points > 1 else m**2


class Majorities:
    """The exact law of the fewest errors that any labelling makes on samples of noise."""

    def __init__(self) -> None:
        self._rows: dict[tuple[int, int], fmpz_poly] = {}
        self._work = 0

    def chance_of_gap(
        self, rows: Mapping[int, int], m: int, eps: Fraction, bits: int
    ) -> tuple[Fraction, Fraction]:
        """The probability that some tuple has er - emp > eps, to about so many binary places."""
        n = sum(rows.values())
        errors = max(math.ceil(n * m * (Fraction(1, 2) - eps)), 0)
        one = 2 ** (bits + (4 * n * n * m).bit_length())
        self._spend(errors * one.bit_length() * n.bit_length())
        law = fmpz_poly([one])
        for points, tasks in rows.items():
            self._spend(0, ahead=_row_work(points, m) * m // 4 * points.bit_length())
            power = self.row(points, m) * one // (2 * points) ** m
            while tasks:
                law = law.mul_low(power, errors) // one if tasks % 2 else law
                tasks //= 2
                power = power.mul_low(power, errors) // one if tasks else power
        # Each factor and each product was rounded down, by under one unit in each coefficient.
        least = int(law(1))
        return Fraction(least, one), Fraction(least + 4 * n * errors, one)

    def row(self, points: int, m: int) -> fmpz_poly:
        """Its coefficient of z^b counts the labelled samples of one row with b errors at least."""
        if (points, m) not in self._rows:
            self._spend(_row_work(points, m))
            total, half = fmpz_poly(), points // 2
            for j in range(m + 1):
                if half:
                    ways = self.row(half, j) * self.row(points - half, m - j)
                else:
                    ways = fmpz_poly([1]).left_shift(min(j, m - j))
                total += math.comb(m, j) * ways
            self._rows[points, m] = total
        return self._rows[points, m]

    def _spend(self, work: int, ahead: int = 0) -> None:
        self._work += work
        if max(self._work, ahead) > _MOST_WORK:
            raise LimitError("the exact law is too large to compute.")
