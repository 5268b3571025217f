"""`plan`, and the trade-offs `cheapest`, `best_within` and `frontier`."""

from collections.abc import Mapping, Sequence

from boundcalc._api.keywords import with_options
from boundcalc._api.targets import Target, catalog_or_default, family_of, joined, statement_of
from boundcalc._formula.reading import FormulaLike, Let
from boundcalc._model import Catalog, Family
from boundcalc._plan.designs import (
    Design,
    Frontier,
    Question,
    find_design,
    find_frontier,
    pose,
)
from boundcalc._plan.planner import make_plan
from boundcalc._plan.report import Plan
from boundcalc._plan.routes import Study
from boundcalc.theorems.routes import SCHEME

__all__ = ["Design", "Frontier", "Plan", "best_within", "cheapest", "frontier", "plan"]

DEFAULT_SECONDS = 20.0


@with_options
def plan(
    values: Mapping[str, FormulaLike] | None = None,
    /,
    *,
    family: str | Family | None = None,
    catalog: Catalog | None = None,
    let: Let = (),
    **keywords: FormulaLike,
) -> Plan:
    """The examples per task by every sound route that the family and the values allow.

    Given m and eps it finds n. Given n and m, or the tasks' own `sizes`, it finds eps.

    Raises `InputError` if no route has its values, and `NoSolutionError` if none has an answer.
    """
    return make_plan(joined(values, keywords, let), study_of(family, catalog))


@with_options
def cheapest(
    target: Target | None = None,
    values: Mapping[str, FormulaLike] | None = None,
    /,
    *,
    task_cost: FormulaLike = 0,
    example_cost: FormulaLike = 1,
    guarantee: str | None = None,
    family: str | Family | None = None,
    timeout: float = DEFAULT_SECONDS,
    catalog: Catalog | None = None,
    let: Let = (),
    **keywords: FormulaLike,
) -> Design:
    """The whole n and m that meet a bound at the least cost, n*(task_cost + m*example_cost).

    A named result is taken as repaired. Without a target, any of `plan`'s routes to `guarantee`
    ("new", "training" or "excess") will do. A value for n is the fewest tasks allowed.
    """
    question = question_of(target, joined(values, keywords, let), family, catalog, guarantee, let)
    return find_design(question, task_cost, example_cost, None, timeout)


@with_options
def best_within(
    target: Target | None = None,
    values: Mapping[str, FormulaLike] | None = None,
    /,
    *,
    budget: FormulaLike,
    task_cost: FormulaLike = 0,
    example_cost: FormulaLike = 1,
    guarantee: str | None = None,
    family: str | Family | None = None,
    timeout: float = DEFAULT_SECONDS,
    catalog: Catalog | None = None,
    let: Let = (),
    **keywords: FormulaLike,
) -> Design:
    """The least eps that a budget buys, and the n and m that give it. Otherwise as `cheapest`."""
    given = joined(values, keywords, let)
    question = question_of(target, given, family, catalog, guarantee, let, ("n", "m", "eps"))
    return find_design(question, task_cost, example_cost, budget, timeout)


@with_options
def frontier(
    target: Target | None = None,
    values: Mapping[str, FormulaLike] | None = None,
    /,
    *,
    points: int = 13,
    max_tasks: int | None = None,
    guarantee: str | None = None,
    family: str | Family | None = None,
    catalog: Catalog | None = None,
    let: Let = (),
    **keywords: FormulaLike,
) -> Frontier:
    """The pairs (n, m) that no other betters in both.

    If there are over twice `points` of them, up to `points` are chosen, spaced by ratio.
    `max_tasks` is 1000 times the fewest tasks unless given. Otherwise as `cheapest`.
    """
    question = question_of(target, joined(values, keywords, let), family, catalog, guarantee, let)
    return find_frontier(question, points, max_tasks)


def question_of(
    target: Target | None,
    given: Mapping[str, FormulaLike],
    family: str | Family | None,
    catalog: Catalog | None,
    guarantee: str | None,
    let: Let,
    free: Sequence[str] = ("n", "m"),
) -> Question:
    statement = None if target is None else statement_of(target, "repaired", catalog, let=let)
    return pose(statement, given, study_of(family, catalog), guarantee, free)


def study_of(family: str | Family | None, catalog: Catalog | None) -> Study:
    return Study(SCHEME, family_of(family, catalog), catalog_or_default(catalog))
