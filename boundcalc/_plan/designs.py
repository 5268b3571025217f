"""The cheapest design, the best one within a budget, and the frontier between n and m."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

from flint import fmpq

from boundcalc import _values
from boundcalc._document import Document, Rows, numbers, pretty, prose, unicode_signs, with_maths
from boundcalc._formula.reading import FormulaLike
from boundcalc._model import Statement
from boundcalc._model.binding import Given, read_values, shown
from boundcalc._numeric import Real
from boundcalc._plan import tradeoffs
from boundcalc._plan.planner import missing_values
from boundcalc._plan.region import ACCURACY, EXAMPLES, TASKS, Region, refuse_unused
from boundcalc._plan.report import Wrapped, setting, taken_for_every_n
from boundcalc._plan.routes import Guarantee, Route, Study, Values, count
from boundcalc._plan.sizes import checked_values
from boundcalc._plan.tradeoffs import Choice, Optimum, Prices
from boundcalc._report import table_cells
from boundcalc._report.vary import read_vary
from boundcalc._solve.wording import grouped, plain
from boundcalc._words import clipped, listed
from boundcalc.errors import InputError, LimitError, NoSolutionError, RangeError, UndecidedError

MAX_CORNERS = 10_000
_DEFAULT_REACH = 1000


class Question(NamedTuple):
    """Routes that share a guarantee. A given n is the fewest tasks that a design may have."""

    routes: list[Route]
    regions: list[Region]
    study: Study
    values: Values

    @property
    def start(self) -> int:
        return count(self.values, TASKS)

    @property
    def notes(self) -> list[str]:
        return taken_for_every_n(self.routes, self.values)

    def context(self, routes: Sequence[Route]) -> list[str]:
        names = listed(dict.fromkeys(map(Route.marked, routes)))
        statement, guarantee = routes[0].statement, routes[0].guarantee
        rest = {name: value for name, value in self.values.items() if name != TASKS}
        least = [f"at least {grouped(self.start)} tasks"] * (self.start > 1)
        lines = [
            f"{names}, for {guarantee.title}" if guarantee else names,
            ", ".join(filter(None, [setting(self.study.family, rest), *least])),
        ]
        if statement.requires and statement.concludes and not guarantee:
            follows = listed(pretty(condition.tree) for condition in statement.concludes)
            lines.append(
                f"Then {': '.join(filter(None, [unicode_signs(statement.sense), follows]))}."
            )
        return list(filter(None, lines))


def pose(
    statement: Statement | None,
    given: Given,
    study: Study,
    guarantee: str | None,
    free: Sequence[str] = (TASKS, EXAMPLES),
) -> Question:
    """Without a statement: every route to the guarantee, or to the first that has one."""
    values = checked_values(given, study.scheme)
    if EXAMPLES in values:
        raise InputError("a trade-off finds m, so leave it out.")
    if ACCURACY in free and ACCURACY in values:
        raise InputError("with a budget, eps is what is sought. Leave it out.")
    preferred = study.scheme.for_any_tasks
    kinds = [kind for kind in preferred if guarantee in (None, kind.name)]
    if guarantee is not None and not kinds:
        options = listed((kind.name for kind in preferred), "or")
        raise InputError(f"there is no guarantee '{clipped(guarantee)}'. Choose {options}.")
    if statement is None:
        routes = [r for r in study.routes(values) if r.counts_tasks(values)]
        refuse_unused(values, (route.expansion(values) for route in routes), "route")
        return _among(routes, values, study, kinds, free)
    if guarantee is not None:
        raise InputError("a named bound has its own guarantee. Leave out one of the two.")
    route = study.route_by(statement)
    sound = route.statement
    if sound.side == "lower" or sound.status == "fails" or not sound.requires:
        raise InputError(f"{route.name} does not say what is enough. Name a sound upper bound.")
    given = {name: value for name, value in values.items() if name != TASKS}
    region = Region(route.statement, study.family, given, free, route.is_monotone)
    return Question(
        [route], [region], study._replace(family=study.family or statement.family), values
    )


def _among(
    routes: list[Route],
    values: Values,
    study: Study,
    kinds: Sequence[Guarantee],
    free: Sequence[str],
) -> Question:
    errors = []
    for kind in kinds:
        question = Question([], [], study, values)
        for route in routes:
            if route.guarantee is kind and not route.lacking(values, free):
                try:
                    question.regions.append(route.region(values, free))
                    question.routes.append(route)
                except InputError as error:
                    errors.append(error)
        is_wanted = len(kinds) == 1 or TASKS not in values
        if any(is_wanted or route.leads_with_given_tasks for route in question.routes):
            return question
    offered = [route for route in routes if route.guarantee in kinds]
    raise errors[0] if errors else missing_values(offered, values, free)


@dataclass(frozen=True, repr=False)
class Design(Wrapped):
    """`n` tasks with `m` examples each. `eps` is set where a budget was given.

    The design always meets the bound. `is_optimal` is False if time ran out before every other
    design was ruled out.
    """

    n: int
    m: int
    eps: Real | None
    _question: Question
    _route: Route
    _prices: Prices
    _budget: fmpq | None
    _unsearched_from: int | None

    @property
    def cost(self) -> Fraction:
        return _values.as_fraction(self._prices.cost(self.n, self.m))

    @property
    def route(self) -> str:
        return self._route.id

    @property
    def is_optimal(self) -> bool:
        return self._unsearched_from is None

    @property
    def notes(self) -> list[str]:
        notes = self._question.notes
        if self._route.kind == "given_tasks" and self._question.start == self.n == 1:
            notes.append(
                "This guarantee covers only the n tasks. Give n=... as the fewest you need."
            )
        if self.eps is not None and self.eps >= 1:
            notes.append("With ε ≥ 1 the guarantee is empty.")
        return notes

    def to_json(self) -> dict[str, Any]:
        cost = self._prices.cost(self.n, self.m)
        return {
            "n": plain(self.n),
            "m": plain(self.m),
            **({} if self.eps is None else {"eps": str(self.eps)}),
            "cost": _amount(cost).replace(",", ""),
            "is_optimal": self.is_optimal,
            **self._route.to_json(),
            "notes": self.notes,
        }

    def document(self) -> Document:
        design = f"n = {grouped(self.n)} task{'s' * (self.n > 1)}, m = {grouped(self.m)} each"
        cost = _amount(self._prices.cost(self.n, self.m))
        prices = "A task costs {}, and an example {}.".format(*map(_amount, self._prices))
        if self._budget is None:
            lead = [f"{design}, at a cost of {cost}"]
            best = "no other n costs less at its least m"
        else:
            spent = f"{cost} of {_amount(self._budget)}"
            lead = [f"ε = {self.eps}", f"{design}, which spends {spent}"]
            best = "no other n within the budget lowers ε by one part in 10^12"
        if self._unsearched_from is None:
            proof = f"Certified: the design meets the bound, and {best}."
        else:
            proof = (
                "The design meets the bound, but is not proved best: time ran out with n ≥ "
                f"{grouped(self._unsearched_from)} still to search. Raise the timeout."
            )
        context = self._question.context([self._route])
        return Document(lead[0], [*lead[1:], *context, prices, proof], self.notes)

    def _for_paper(self) -> Document:
        cost = _amount(self._prices.cost(self.n, self.m))
        cells = {
            "tasks $n$": grouped(self.n),
            "examples per task $m$": grouped(self.m),
            "cost": cost,
        }
        cells |= {} if self.eps is None else {r"$\varepsilon$": str(self.eps.shortened(4, "up"))}
        grid = Rows([list(cells.values())], list(map(with_maths, cells)), "r")
        said = self.document().body[self._budget is not None :]
        lead = "The cheapest design" if self._budget is None else "The most accurate design"
        lead += "." if self.is_optimal else " that was found."
        return Document(lead, [grid], [*map(str, said), *self.notes])


def _amount(money: fmpq) -> str:
    return numbers.grouped(table_cells.given(money).text)


def _money(name: str, value: FormulaLike, may_be_zero: bool = False) -> fmpq:
    (amount,) = read_values({name: value}).values()
    if type(amount) is not fmpq or amount < 0 or (amount == 0 and not may_be_zero):
        rule = "0 or more" if may_be_zero else "above 0"
        raise RangeError(
            f"the {name.replace('_', ' ')} must be a number, {rule}; got {shown(amount)}."
        )
    return amount


def find_design(
    question: Question,
    task_cost: FormulaLike,
    example_cost: FormulaLike,
    budget: FormulaLike | None,
    seconds: float,
) -> Design:
    prices = Prices(_money("task_cost", task_cost, True), _money("example_cost", example_cost))
    seconds = _values.seconds(seconds)
    money = None if budget is None else _money("budget", budget)
    regions, start = question.regions, question.start
    if money is None:
        optimum = tradeoffs.cheapest(regions, prices, start, seconds)
    else:
        optimum = tradeoffs.most_accurate(regions, prices, money, start, seconds)
    if optimum.choice is None:
        raise _why_no_design(optimum, prices, money, start)
    n, m, index, eps = optimum.choice
    route = question.routes[index]
    return Design(n, m, eps, question, route, prices, money, optimum.unsearched_from)


def _why_no_design(optimum: Optimum, prices: Prices, budget: fmpq | None, start: int) -> Exception:
    if optimum.unsearched_from is not None:
        return UndecidedError("not settled: time ran out before a design was found.")
    if budget is None:
        return _nothing_is_enough(start)
    if prices.tasks(budget) < start:
        least = _amount(prices.cost(start, 1))
        return NoSolutionError(f"the budget is below {least}, the cost of the smallest design.")
    return NoSolutionError("no design within the budget brings eps below 1. Raise the budget.")


def _nothing_is_enough(start: int) -> NoSolutionError:
    return NoSolutionError(
        f"no n from {grouped(start)} on was found at which the bound holds for all large m."
    )


@dataclass(frozen=True, repr=False)
class Frontier(Wrapped):
    """`points` are pairs (n, m), where m is the least for n, and fewer tasks need more examples.

    `is_complete` says whether they are all such pairs up to `max_tasks`, or a selection.
    """

    _choices: tuple[Choice, ...]
    is_complete: bool
    max_tasks: int
    _question: Question

    @property
    def points(self) -> list[tuple[int, int]]:
        return [(choice.n, choice.m) for choice in self._choices]

    @property
    def _routes(self) -> list[Route]:
        return [self._question.routes[choice.region] for choice in self._choices]

    def to_json(self) -> dict[str, Any]:
        return {
            "frontier": [
                {"n": plain(n), "m": plain(m), "route": route.id}
                for (n, m), route in zip(self.points, self._routes, strict=True)
            ],
            "is_complete": self.is_complete,
            "max_tasks": plain(self.max_tasks),
            "routes": [route.to_json() for route in dict.fromkeys(self._routes)],
            "notes": self._question.notes,
        }

    def document(self) -> Document:
        rows = [[grouped(n), grouped(m), grouped(n * m)] for n, m in self.points]
        which = "every corner" if self.is_complete else "a selection of the corners"
        lines = [
            *self._question.context(self._routes),
            "Certified: each m is the least for its n, and is not enough at the n before. "
            f"This is {which} up to n = {grouped(self.max_tasks)}.",
        ]
        grid = Rows(rows, [prose("tasks n"), prose("examples per task m"), "in all"], "r")
        return Document("", [grid, *map(prose, lines)], self._question.notes)

    def _for_paper(self) -> Document:
        return replace(self.document(), headline=prose("The least m for each number of tasks n."))


def find_frontier(question: Question, points: int, max_tasks: int | None) -> Frontier:
    if not 2 <= points <= MAX_CORNERS:
        raise LimitError(f"a frontier has from 2 to {MAX_CORNERS:,} points; got {points}.")
    regions = question.regions
    first = tradeoffs.fewest_tasks(regions, question.start)
    if first is None:
        raise _nothing_is_enough(question.start)
    stop = first.n * _DEFAULT_REACH if max_tasks is None else max_tasks
    if stop < first.n:
        raise NoSolutionError(f"the frontier starts at n = {grouped(first.n)}. Allow more tasks.")
    every = tuple(islice(tradeoffs.corners(regions, first, stop), 2 * points + 1))
    if len(every) <= 2 * points:
        return Frontier(every, True, stop, question)
    (spread,) = read_vary({TASKS: f"{first.n}..{stop}:log={points}"}, lambda name: True)
    chosen = tradeoffs.some_corners(
        regions, first, [n for n in spread.values if isinstance(n, int)]
    )
    return Frontier(tuple(chosen), False, stop, question)
