"""Asks `solve --sufficient` for every bound of the catalog that has no exact inverse.

    python benchmarks/sufficient.py [RESULT ...]

Each bound is taken with each family, for each of m, n, eps, delta and p, with all else as letters.
Each formula is then tried at random points, in balls, on the condition as it was typed.
"""

import random
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from flint import fmpq

import boundcalc as bc
from boundcalc._formula.tree import Formula
from boundcalc._model import Variable
from boundcalc._model.binding import bind
from boundcalc._numeric import evaluate, holds
from boundcalc._numeric.real import as_rational
from boundcalc._solve.closed_form import ClosedForm
from boundcalc.errors import BoundcalcError, InputError, UndecidedError, UndefinedError
from boundcalc.theorems import CATALOG

FAMILIES = (None, "finite", "sigmoid", "threshold", "relu", "linear")
UNKNOWNS = ("m", "n", "eps", "delta", "p")
BEYOND = (1 + fmpq(1, 10**9), fmpq(3, 2), fmpq(1000))


def questions(ids: list[str]) -> Iterator[tuple[str, str | None, str]]:
    seen = set()
    for id, family, name in product(ids, FAMILIES, UNKNOWNS):
        with suppress(InputError):
            statement = CATALOG[id].repaired or CATALOG[id]
            binding = bind(statement, {}, family and CATALOG.family(family), [name], partial=True)
            key = name, *(condition.typed for condition in binding.parts.conditions)
            if statement.requires and key not in seen:
                seen.add(key)
                try:
                    bc.solve_symbolic(id, name, family=family)
                except UndecidedError:
                    yield id, family, name


def drawn(variable: Variable, draws: random.Random) -> fmpq:
    """Sizes of networks stay small, since their counts are long sums."""
    most = 1.3 if variable.name in ("d", "l", "k") else draws.choice([0, 1, 2, 6, 9])
    while True:
        size = 10 ** draws.uniform(draws.choice([-1, -3]), most)
        value = fmpq(round(size)) if variable.whole else fmpq(round(size * 10**6), 10**6)
        if variable.admits(value):
            return value


def all_hold(conditions: list[Formula], at: dict[str, fmpq]) -> bool:
    try:
        return all(holds(condition, at) for condition in conditions)
    except UndefinedError:
        return False


def trials(form: ClosedForm, count: int = 60) -> Iterator[bool]:
    """Whether the condition holds, at points just within each limit and further in."""
    binding, case, draws = form._binding, form._cases[0], random.Random(0)
    (name,) = binding.unknowns
    typed = [each.typed for each in (*binding.parts.conditions, *binding.parts.on_unknowns)]
    letters = {letter for each in (*typed, *case.provisos) for letter in each.names} - {name}
    for _ in range(count):
        values = {letter: drawn(binding.variable(letter), draws) for letter in sorted(letters)}
        with suppress(BoundcalcError):
            for limit in case.relations if all_hold(case.provisos, values) else ():
                if not all_hold([limit.rhs * 10**60 > 1, limit.rhs < 10**60], values):
                    continue
                end, way = as_rational(evaluate(limit.rhs, values)), 1 if ">" in limit.op else -1
                for x in (end * factor**way for factor in BEYOND):
                    x = way * fmpq((way * x).ceil()) if binding.variable(name).whole else x
                    at = values | {name: x}
                    if binding.variable(name).admits(x) and all_hold(case.relations, at):
                        yield all_hold(typed, at)


def main(ids: list[str]) -> int:
    seconds, missing, outcomes = [], 0, []
    for id, family, name in questions(ids or [statement.id for statement in CATALOG]):
        start = time.perf_counter()
        try:
            form = bc.solve_symbolic(id, name, family=family, sufficient=True)
        except UndecidedError as error:
            missing += 1
            print(f"{id} {family or ''} for {name}: {error}")
            continue
        seconds.append(time.perf_counter() - start)
        outcomes += (tried := list(trials(form)))
        print(
            f"{id} {family or ''} for {name}: {seconds[-1]:.1f} s, {sum(tried)}/{len(tried)} hold"
        )
    print(f"{len(seconds)} of {len(seconds) + missing} get a formula.")
    print(f"Median {statistics.median(seconds):.1f} s, most {max(seconds):.1f} s.")
    print(f"{sum(outcomes):,} of {len(outcomes):,} points meet the condition.")
    return int(missing > 0 or not all(outcomes))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
