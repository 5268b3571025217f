"""Runs one route through the certified solver."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from boundcalc._solve import Solution, solve_statement, tradeoffs
from boundcalc._solve.wording import grouped, plain, prose
from boundcalc._words import listed
from boundcalc.errors import InputError, UndecidedError
from boundcalc.theorems.planning.routes import NEW, ONE_MORE, Route, Values

ORIGINS = {
    "paper": "",
    "own": "this project's own",
    "cited": "cited, not checked",
    "yours": "yours, not checked",
}

_BOOLEAN_ONLY = {name: f"a Boolean family's {name}" for name in ("d_H", "logPi")}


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
        data = {name: getattr(self, name) for name in ("m", "n")}
        data = {name: None if size is None else plain(size) for name, size in data.items()}
        data |= described(self._route)
        if self.solution is None:
            return data | {"reason": self.reason}
        return data | {"certificate": self.solution.certificates["m"].to_json()}

    def __repr__(self) -> str:
        result = self.reason if self.m is None else f"m = {grouped(self.m)}"
        return f"<{marked(self._route)}: {result}>"


def described(route: Route) -> dict[str, Any]:
    return {
        "route": route.id,
        "name": route.name,
        "origin": route.origin,
        "guarantee": route.guarantee.name if route.guarantee else None,
        "hypotheses": list(route.statement.hypotheses),
    }


def marked(route: Route) -> str:
    mark = ORIGINS[route.origin]
    return f"{route.name} [{mark}]" if mark else route.name


def best_of(figures: Iterable[Figure]) -> Figure | None:
    """Among figures with one guarantee: the fewest tasks, then the fewest examples."""
    answered = [figure for figure in figures if figure.m is not None]
    return min(answered, key=lambda figure: (figure.n or 0, figure.m), default=None)


def figure_of(route: Route, values: Values) -> Figure:
    """A route to new tasks raises n, if it must, to the least that it can work with."""
    if route.guarantee is not ONE_MORE and not route.is_for_n_tasks(values):
        return Figure(route, reason="it does not mention n, so it may be for one task only")
    lacking = route.lacking(values, ("n", "m") if route.guarantee is NEW else ("m",))
    if lacking:
        names = [_BOOLEAN_ONLY.get(name, name) for name in lacking if name != "n"]
        return Figure(route, reason=f"needs {listed(names or lacking)}")
    try:
        return _with_enough_tasks(route, values) if route.guarantee is NEW else _at(route, values)
    except (InputError, UndecidedError) as error:
        return Figure(route, reason=prose(str(error)).rstrip("."), _error=error)


def _at(route: Route, values: Values) -> Figure:
    solution = solve_statement(route.statement, ["m"], route.used(values), route.family, ["m"])
    if solution.answer is None:
        is_lower = route.statement.side == "lower" and not solution.has_solutions
        return Figure(route, reason="it rules out no m" if is_lower else solution.reason)
    kind = "greatest" if route.statement.side == "lower" else "least"
    if solution.certificates["m"].kind != kind:
        return Figure(route, reason=f"it has no {kind} m: it {solution.certificates['m'].text}")
    n = {**values, **route.fixed}.get("n")
    return Figure(route, None if n is None else int(n), int(solution["m"]), solution)


def _with_enough_tasks(route: Route, values: Values) -> Figure:
    start = int(values.get("n", 1))
    choice = tradeoffs.fewest_tasks([route.region(values)], start)
    if choice is None:
        return Figure(route, reason=f"no n from {grouped(start)} on was found to be enough")
    if "n" in values and choice.n > start and (names := route.at_one_n(values)):
        return Figure(
            route,
            reason=f"needs n ≥ {grouped(choice.n)}, but {names[0]} is given at n = "
            f"{grouped(start)} only; give it as a formula in n",
        )
    return _at(route, {**values, "n": fmpq(choice.n)})
