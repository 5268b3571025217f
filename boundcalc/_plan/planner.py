"""Runs every route, and works out what follows from the best."""

from collections.abc import Sequence
from contextlib import suppress

from flint import fmpq

from boundcalc._model.binding import Given, _check_range, bind, read_values, shown
from boundcalc._model.letters import LETTERS
from boundcalc._numeric.real import rounded
from boundcalc._plan import tradeoffs
from boundcalc._plan.figures import Figure, best_of, figure_of
from boundcalc._plan.region import EXAMPLES, TASKS, refuse_unused
from boundcalc._plan.report import Floor, Gain, Plan
from boundcalc._plan.routes import UPPER, Route, Scheme, Study, Values
from boundcalc.errors import InputError, NoSolutionError, UndecidedError

_GAIN_FIGURES = 3


def checked_values(given: Given, scheme: Scheme) -> Values:
    """Faults in the values that all routes share are the user's, not one route's."""
    values = read_values(given)
    if EXAMPLES in values:
        raise InputError("a plan finds m, so leave it out. For eps at a given m, use solve.")
    for variable in scheme.notation:
        if variable.name in (TASKS, *LETTERS.small) and type(values.get(variable.name)) is fmpq:
            _check_range(variable, values[variable.name])
    if TASKS in values and type(values[TASKS]) is not fmpq:
        raise InputError(f"n (tasks) must be a whole number; got {shown(values[TASKS])}.")
    return values


def make_plan(given: Given, study: Study) -> Plan:
    values = checked_values(given, study.scheme)
    routes = study.routes(values)
    refuse_unused(values, (route.expansion(values) for route in routes), "route")
    figures = [figure_of(route, values, study.scheme) for route in routes]
    kinds = study.scheme.of_kind(*UPPER)
    bests = (best_of(f for f in figures if f.guarantee == kind.name) for kind in kinds)
    upper = next(filter(None, bests), None)
    if upper is None:
        raise why_no_plan(figures, values)
    rivals = [f._route for f in figures if f.guarantee == upper.guarantee and f.m is not None]
    pinned = [name for route in rivals for name in route.held_fixed(values)]
    for_any_n = [route for route in rivals if not route.held_fixed(values)]
    gain: Gain | str
    floor: Floor | str
    if for_any_n:
        gain, floor = (
            _gain(upper, for_any_n, values, study.scheme),
            _floor(upper, for_any_n, values),
        )
    else:
        gain = floor = f"{pinned[0]} is given at one n only; give it as a formula in n"
    return Plan(upper, tuple(figures), study, values, gain, floor)


def why_no_plan(figures: Sequence[Figure], values: Values) -> Exception:
    figures = [f for f in figures if f._route.kind in UPPER and f._route.counts_tasks(values)]
    for figure in figures:
        if figure._error:
            return figure._error
    for figure in figures:
        if not figure._route.lacking(values, (EXAMPLES,)):
            reason = figure.reason or f"it needs n ≥ {figure.n:,}"
            return NoSolutionError(f"no route gives a sample size. {figure.name}: {reason}.")
    return missing_values([figure._route for figure in figures], values, (EXAMPLES,))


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


def _gain(upper: Figure, routes: Sequence[Route], values: Values, scheme: Scheme) -> Gain | str:
    if upper._route.kind == "new_tasks":
        return "it is defined for the training tasks only"
    alone = best_of(figure_of(route, {**values, TASKS: fmpq(1)}, scheme) for route in routes)
    if alone is None or alone.m is None:
        return "no route gives a figure for one task"
    return Gain(rounded(fmpq(alone.m, upper.m), "down", _GAIN_FIGURES), alone)


def _floor(upper: Figure, routes: Sequence[Route], values: Values) -> Floor | str:
    with suppress(UndecidedError):
        found = tradeoffs.floor_of([route.region(values) for route in routes], upper.m or 1)
        if found:
            return Floor(found.m, found.from_tasks, found.is_sharp, routes[found.region])
    return "no m was shown to be enough for all large n"
