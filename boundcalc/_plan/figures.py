"""Runs one route through the certified solver."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from flint import fmpq

from boundcalc._document import unicode_signs
from boundcalc._numeric import Real
from boundcalc._numeric.real import as_rational
from boundcalc._plan import tradeoffs
from boundcalc._plan.region import ACCURACY, EXAMPLES, TASKS
from boundcalc._plan.routes import Route, Scheme, Values, count
from boundcalc._solve import Solution, solve_statement
from boundcalc._solve.solution import Certificate
from boundcalc._solve.wording import grouped, plain
from boundcalc._words import listed
from boundcalc.errors import InputError, UndecidedError


class Ask(NamedTuple):
    """What is `sought`, given the values. `sizes` are the tasks' own, if they differ."""

    values: Values
    sought: str = EXAMPLES
    sizes: tuple[int, ...] = ()

    def at(self, name: str, value: int | fmpq) -> "Ask":
        return self._replace(values={**self.values, name: fmpq(value)})


@dataclass(frozen=True, repr=False)
class Figure:
    """What one route gives: `m` examples for each of `n` tasks, or the `reason` that it has none.

    `eps` is set where it was sought. For a lower bound, `m` is the most that is too few, and `eps`
    the most that is out of reach. `solution` holds the certificate.
    """

    _route: Route
    n: int | None = None
    m: int | None = None
    eps: Real | None = None
    solution: Solution | None = None
    reason: str | None = None
    _certificate: Certificate | None = None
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
        sizes = {"m": self.m, "n": self.n} | ({} if self.eps is None else {"eps": self.eps})
        data = {name: size and plain(size) for name, size in sizes.items()} | self._route.to_json()
        if self._certificate is None:
            return data | {"reason": self.reason}
        return data | {"certificate": self._certificate.to_json()}

    def __repr__(self) -> str:
        sizes = {"ε": self.eps, "n": self.n, "m": self.m}
        found = ", ".join(f"{name} = {grouped(size)}" for name, size in sizes.items() if size)
        return f"<{self._route.marked()}: {self.reason or found}>"


def rank(figure: Figure) -> tuple[bool, fmpq, int, int]:
    """Within one guarantee: the least eps, the fewest tasks, the fewest examples.

    Of lower bounds, the greatest comes first.
    """
    way = -1 if figure._route.kind == "too_few" else 1
    eps = as_rational(figure.eps or 0)
    return figure.reason is not None, way * eps, way * (figure.n or 0), way * (figure.m or 0)


def best_of(figures: Iterable[Figure]) -> Figure | None:
    return min((figure for figure in figures if figure.reason is None), key=rank, default=None)


def figure_of(route: Route, ask: Ask, scheme: Scheme, *, in_full: bool = True) -> Figure:
    """`in_full`, a route to new tasks raises n if it must, and a lower bound is worked exactly."""
    values = ask.values
    may_raise = route.kind == "new_tasks" and ask.sought == EXAMPLES and in_full
    is_for_one = values.get(TASKS) == 1 and route.kind != "new_tasks" and ask.sought != TASKS
    if route.kind != "one_more" and not (is_for_one or route.counts_tasks(values)):
        return Figure(route, reason="it does not mention n, so it may be for one task only")
    if lacking := route.lacking(values, (TASKS, EXAMPLES) if may_raise else (ask.sought,)):
        names = [scheme.asks_for.get(name, name) for name in lacking if name != TASKS]
        return Figure(route, reason=f"needs {listed(dict.fromkeys(names or lacking))}")
    if route.kind == "too_few" and ((ask.sizes and not route.for_sizes) or ask.sought == TASKS):
        return Figure(route, reason="needs n tasks of one size")
    try:
        if route.exactly and in_full and ask.sought == EXAMPLES:
            most, text = route.exactly(route.family, route.used(values))
            if most:
                certificate = Certificate("greatest", 1, most, None, (), text)
                return Figure(route, count(values, TASKS), most, _certificate=certificate)
        if ask.sizes:
            return _for_sizes(route, ask)
        return _with_enough_tasks(route, ask) if may_raise else _at(route, ask)
    except (InputError, UndecidedError) as error:
        return Figure(route, reason=unicode_signs(str(error)).rstrip("."), _error=error)


def _for_sizes(route: Route, ask: Ask) -> Figure:
    """An upper bound may cut every task down to the smallest. One that takes sizes need not."""
    figures = []
    if route.for_sizes:
        whole = replace(route, statement=route.for_sizes(ask.sizes, route.family))
        values = {name: value for name, value in ask.values.items() if name != EXAMPLES}
        figures.append(_at(whole, Ask(values, ACCURACY)))
    if route.kind != "too_few":
        only = f"on the first {grouped(min(ask.sizes))} examples of each task"
        only = "; ".join(filter(None, [route.only_for, only]))
        figures.append(_at(replace(route, only_for=only), ask))
    return min(figures, key=rank)


def _at(route: Route, ask: Ask) -> Figure:
    values, sought, is_lower = ask.values, ask.sought, route.statement.side == "lower"
    if not route.is_monotone and sought == EXAMPLES:
        m = route.region(values).least(EXAMPLES, {TASKS: count(values, TASKS)})
        if m is None:
            return Figure(route, reason="no number of examples is enough for these tasks")
        others = {name: value for name, value in values.items() if name != TASKS}
        figure = _at(route, Ask(others, TASKS).at(EXAMPLES, int(m)))
        return replace(figure, n=count(values, TASKS)) if figure.reason is None else figure
    whole = [] if sought == ACCURACY else [sought]
    solution = solve_statement(route.statement, [sought], route.used(values), route.family, whole)
    if solution.answer is None:
        plainly = {TASKS: "no number of tasks is enough", ACCURACY: "no ε in range is reached"}
        reason = "it rules out nothing" if is_lower else plainly.get(sought)
        is_plain = reason and not solution.has_solutions
        return Figure(route, solution=solution, reason=reason if is_plain else solution.reason)
    kind, certificate = "greatest" if is_lower else "least", solution.certificates[sought]
    if certificate.kind != kind:
        return Figure(route, reason=f"it has no {kind} {sought}: it {certificate.text}")
    found = {**values, **route.fixed, **solution.answer}
    n, m = (count(found, name) if name in found else None for name in (TASKS, EXAMPLES))
    eps = solution[sought] if sought == ACCURACY else None
    return Figure(route, n, m, eps if isinstance(eps, Real) else None, solution, None, certificate)


def _with_enough_tasks(route: Route, ask: Ask) -> Figure:
    start = count(ask.values, TASKS)
    choice = tradeoffs.fewest_tasks([route.region(ask.values)], start)
    if choice is None:
        return Figure(route, reason=f"no n from {grouped(start)} on was found to be enough")
    if TASKS in ask.values and choice.n > start and (names := route.held_fixed(ask.values)):
        return Figure(
            route,
            reason=f"needs n ≥ {grouped(choice.n)}, but {names[0]} is given at n = "
            f"{grouped(start)} only; give it as a formula in n",
        )
    return _at(route, ask.at(TASKS, choice.n))
