"""Runs every route, and works out what follows from the best."""

from collections.abc import Sequence
from contextlib import suppress

from flint import fmpq

from boundcalc._model.binding import Given, bind
from boundcalc._numeric.real import rounded
from boundcalc._plan import tradeoffs
from boundcalc._plan.advice import if_vacuous
from boundcalc._plan.figures import Ask, Figure, best_of, figure_of, rank
from boundcalc._plan.region import EXAMPLES, TASKS, refuse_unused
from boundcalc._plan.report import Floor, Gain, Plan
from boundcalc._plan.routes import UPPER, Route, Scheme, Study, Values
from boundcalc._plan.sizes import ask_for
from boundcalc.errors import InputError, NoSolutionError, UndecidedError

_GAIN_FIGURES = 3


def make_plan(given: Given, study: Study) -> Plan:
    ask, scheme = ask_for(given, study.scheme), study.scheme
    values = ask.values
    routes = [r for r in study.routes(values) if r.kind != "one_more" or ask.sought == EXAMPLES]
    refuse_unused(values, (route.expansion(values) for route in routes), "route")
    figures = [figure_of(route, ask, scheme) for route in routes]
    kinds = scheme.of_kind(*UPPER) if TASKS in values else scheme.for_any_tasks
    bests = (best_of(f for f in figures if f.guarantee == kind.name) for kind in kinds)
    upper = next(filter(None, bests), None)
    if upper is None:
        raise why_no_plan(figures, ask)
    ranked = sorted(zip(figures, routes, strict=True), key=lambda pair: rank(pair[0]))
    rivals = [route for f, route in ranked if f.guarantee == upper.guarantee and not f.reason]
    for_any_n = [route for route in rivals if not route.held_fixed(values)]
    gain: Gain | str
    floor: Floor | str
    if ask.sought != EXAMPLES:
        gain = floor = "it is found only with m"
    elif for_any_n:
        gain, floor = _gain(upper, for_any_n, ask, scheme), _floor(upper, for_any_n, values)
    else:
        pinned = rivals[0].held_fixed(values)[0]
        gain = floor = f"{pinned} is given at one n only; give it as a formula in n"
    advice = tuple(if_vacuous(upper, rivals, ask, study))
    return Plan(upper, tuple(figures), advice, study, ask, gain, floor)


def why_no_plan(figures: Sequence[Figure], ask: Ask) -> Exception:
    figures = [f for f in figures if f._route.kind in UPPER and f._route.counts_tasks(ask.values)]
    for figure in figures:
        if figure._error:
            return figure._error
    for figure in figures:
        if not figure._route.lacking(ask.values, (ask.sought,)):
            reason = (figure.solution and figure.solution.reason) or figure.reason
            return NoSolutionError(f"no route gives a figure. {figure.name}: {reason}.")
    return missing_values([figure._route for figure in figures], ask.values, (ask.sought,))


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


def _gain(upper: Figure, routes: Sequence[Route], ask: Ask, scheme: Scheme) -> Gain | str:
    if upper._route.kind == "new_tasks":
        return "it is defined for the training tasks only"
    alone = best_of(figure_of(route, ask.at(TASKS, 1), scheme) for route in routes)
    if alone is None or alone.m is None or upper.m is None:
        return "no route gives a figure for one task"
    return Gain(rounded(fmpq(alone.m, upper.m), "down", _GAIN_FIGURES), alone)


def _floor(upper: Figure, routes: Sequence[Route], values: Values) -> Floor | str:
    with suppress(UndecidedError):
        routes = [route for route in routes if route.counts_tasks(values)]
        found = tradeoffs.floor_of([route.region(values) for route in routes], upper.m or 1)
        if found:
            return Floor(found.m, found.from_tasks, found.is_sharp, routes[found.region])
    return "no m was shown to be enough for all large n"
