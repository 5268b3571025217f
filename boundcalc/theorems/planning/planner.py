"""Runs every route, and works out what follows from the best."""

from collections.abc import Sequence
from contextlib import suppress

from flint import fmpq

from boundcalc._model import Catalog, Family
from boundcalc._model.binding import Given, _check_range, bind, read_values, shown
from boundcalc._numeric.real import rounded
from boundcalc._solve import tradeoffs
from boundcalc._solve.region import refuse_unused
from boundcalc.errors import InputError, NoSolutionError, UndecidedError
from boundcalc.theorems.notation import NOTATION
from boundcalc.theorems.planning.figures import Figure, best_of, figure_of
from boundcalc.theorems.planning.report import Floor, Gain, Plan
from boundcalc.theorems.planning.routes import (
    NEW,
    UPPER,
    Route,
    Values,
    routes_for,
    routes_for_one_more_task,
)

_GAIN_FIGURES = 3
_SHARED = {
    variable.name: variable for variable in NOTATION if variable.name in ("n", "delta", "eps")
}


def checked_values(given: Given) -> Values:
    """Faults in the values that all routes share are the user's, not one route's."""
    values = read_values(given)
    if "m" in values:
        raise InputError("a plan finds m, so leave it out. For eps at a given m, use solve.")
    for name, variable in _SHARED.items():
        if type(values.get(name)) is fmpq:
            _check_range(variable, values[name])
    if "n" in values and type(values["n"]) is not fmpq:
        raise InputError(f"n (tasks) must be a whole number; got {shown(values['n'])}.")
    return values


def make_plan(given: Given, family: Family | None, catalog: Catalog) -> Plan:
    values = checked_values(given)
    routes = routes_for(family, catalog, values)
    later = routes_for_one_more_task(family, catalog)
    refuse_unused(values, (route.expansion(values) for route in (*routes, *later)), "route")
    figures = [figure_of(route, values) for route in (*routes, *later)]
    bests = (best_of(f for f in figures if f.guarantee == kind.name) for kind in UPPER)
    upper = next(filter(None, bests), None)
    if upper is None:
        raise why_no_plan(figures, values)
    rivals = [f._route for f in figures if f.guarantee == upper.guarantee and f.m is not None]
    pinned = [name for route in rivals for name in route.at_one_n(values)]
    for_any_n = [route for route in rivals if not route.at_one_n(values)]
    gain: Gain | str
    floor: Floor | str
    if for_any_n:
        gain, floor = _gain(upper, for_any_n, values), _floor(upper, for_any_n, values)
    else:
        gain = floor = f"{pinned[0]} is given at one n only; give it as a formula in n"
    return Plan(upper, tuple(figures), family, values, gain, floor)


def why_no_plan(figures: Sequence[Figure], values: Values) -> Exception:
    figures = [
        f for f in figures if f._route.guarantee in UPPER and f._route.is_for_n_tasks(values)
    ]
    for figure in figures:
        if figure._error:
            return figure._error
    for figure in figures:
        if not figure._route.lacking(values, ("m",)):
            reason = figure.reason or f"it needs n ≥ {figure.n:,}"
            return NoSolutionError(f"no route gives a sample size. {figure.name}: {reason}.")
    return missing_values([figure._route for figure in figures], values, ("m",))


def missing_values(routes: Sequence[Route], values: Values, free: Sequence[str]) -> InputError:
    """What is missing from the route that comes nearest to having its values."""
    if not routes:
        return InputError("the catalog has no route to that guarantee. Choose another.")

    def distance(route: Route) -> tuple[int, ...]:
        # A family's own parameters are what to ask for, not a capacity that it does not supply.
        lacking, declared = route.lacking(values, free), route.expansion(values).declared
        unsupplied = sum(bool(name in declared and declared[name].hint) for name in lacking)
        used, is_ours = len(route.used(values)), route.origin == "own"
        return unsupplied if route.family else 0, -used, len(lacking), is_ours

    route = min(routes, key=distance)
    given = {name: value for name, value in route.used(values).items() if name not in free}
    try:
        bind(route.statement, given, route.family, free)
    except InputError as error:
        return error
    return InputError(f"{route.name} needs more values. See boundcalc show {route.id}.")


def _gain(upper: Figure, routes: Sequence[Route], values: Values) -> Gain | str:
    if upper.guarantee == NEW.name:
        return "it is defined for the training tasks only"
    alone = best_of(figure_of(route, {**values, "n": fmpq(1)}) for route in routes)
    if alone is None or alone.m is None:
        return "no route gives a figure for one task"
    return Gain(rounded(fmpq(alone.m, upper.m), "down", _GAIN_FIGURES), alone)


def _floor(upper: Figure, routes: Sequence[Route], values: Values) -> Floor | str:
    with suppress(UndecidedError):
        found = tradeoffs.floor_of([route.region(values) for route in routes], upper.m or 1)
        if found:
            return Floor(found.m, found.from_tasks, found.is_sharp, routes[found.region])
    return "no m was shown to be enough for all large n"
