"""Runs one route through the certified solver."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from boundcalc._document import unicode_signs
from boundcalc._plan import tradeoffs
from boundcalc._plan.region import EXAMPLES, TASKS
from boundcalc._plan.routes import Route, Scheme, Values
from boundcalc._solve import Solution, solve_statement
from boundcalc._solve.wording import grouped, plain
from boundcalc._words import listed
from boundcalc.errors import InputError, UndecidedError


@dataclass(frozen=True, repr=False)
class Figure:
    """What one route gives: `m` examples for each of `n` tasks, or the `reason` that it has none.

    For a lower bound, `m` is the most that is too few. `solution` holds the certificate.
    """

    _route: Route
    n: int | None = None
    m: int | None = None
    solution: Solution | None = None
    reason: str | None = None
    _error: Exception | None = None

    @property
    def route(self) -> str:
        return self._route.id

    @property
    def name(self) -> str:
        return self._route.name

    @property
    def guarantee(self) -> str | None:
        return self._route.guarantee.name if self._route.guarantee else None

    @property
    def origin(self) -> str:
        """ "paper", "own" (this project's), "cited" or "yours"."""
        return self._route.origin

    def to_json(self) -> dict[str, Any]:
        sizes = {"m": self.m, "n": self.n}
        data = {name: size and plain(size) for name, size in sizes.items()} | self._route.to_json()
        if self.solution is None:
            return data | {"reason": self.reason}
        return data | {"certificate": self.solution.certificates[EXAMPLES].to_json()}

    def __repr__(self) -> str:
        result = self.reason if self.m is None else f"m = {grouped(self.m)}"
        return f"<{self._route.marked()}: {result}>"


def best_of(figures: Iterable[Figure]) -> Figure | None:
    """Among figures with one guarantee: the fewest tasks, then the fewest examples.

    Of lower bounds, the greatest.
    """
    answered = [figure for figure in figures if figure.m is not None]
    pick = max if any(figure._route.kind == "too_few" for figure in answered) else min
    return pick(answered, key=lambda figure: (figure.n or 0, figure.m), default=None)


def figure_of(route: Route, values: Values, scheme: Scheme) -> Figure:
    """A route to new tasks raises n, if it must, to the least that it can work with."""
    is_new = route.kind == "new_tasks"
    if route.kind != "one_more" and not route.counts_tasks(values):
        return Figure(route, reason="it does not mention n, so it may be for one task only")
    if lacking := route.lacking(values, (TASKS, EXAMPLES) if is_new else (EXAMPLES,)):
        names = [scheme.asks_for.get(name, name) for name in lacking if name != TASKS]
        return Figure(route, reason=f"needs {listed(names or lacking)}")
    try:
        return _with_enough_tasks(route, values) if is_new else _at(route, values)
    except (InputError, UndecidedError) as error:
        return Figure(route, reason=unicode_signs(str(error)).rstrip("."), _error=error)


def _at(route: Route, values: Values) -> Figure:
    given, is_lower = route.used(values), route.statement.side == "lower"
    solution = solve_statement(route.statement, [EXAMPLES], given, route.family, [EXAMPLES])
    if solution.answer is None:
        is_empty = is_lower and not solution.has_solutions
        return Figure(route, reason="it rules out no m" if is_empty else solution.reason)
    kind, certificate = "greatest" if is_lower else "least", solution.certificates[EXAMPLES]
    if certificate.kind != kind:
        return Figure(route, reason=f"it has no {kind} m: it {certificate.text}")
    n = {**values, **route.fixed}.get(TASKS)
    return Figure(route, None if n is None else int(n), int(solution[EXAMPLES]), solution)


def _with_enough_tasks(route: Route, values: Values) -> Figure:
    start = int(values.get(TASKS, 1))
    choice = tradeoffs.fewest_tasks([route.region(values)], start)
    if choice is None:
        return Figure(route, reason=f"no n from {grouped(start)} on was found to be enough")
    if TASKS in values and choice.n > start and (names := route.held_fixed(values)):
        return Figure(
            route,
            reason=f"needs n ≥ {grouped(choice.n)}, but {names[0]} is given at n = "
            f"{grouped(start)} only; give it as a formula in n",
        )
    return _at(route, {**values, TASKS: fmpq(choice.n)})
