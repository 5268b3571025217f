"""Plans and frontiers as curves."""

from collections.abc import Callable, Sequence

from boundcalc._document import Phrase, words
from boundcalc._formula.reading import FormulaLike
from boundcalc._model.binding import Given
from boundcalc._plan.designs import Question, find_design, find_frontier
from boundcalc._plan.figures import best_of, figure_of
from boundcalc._plan.planner import why_no_plan
from boundcalc._plan.region import EXAMPLES, TASKS
from boundcalc._plan.report import taken_for_every_n
from boundcalc._plan.routes import UPPER, Route, Study
from boundcalc._plan.sizes import ask_for
from boundcalc._report.plot import Curve
from boundcalc._report.plot_curves import Drawn, Sweep
from boundcalc._solve.wording import grouped
from boundcalc._words import listed
from boundcalc.errors import InputError

_FRONTIER_POINTS = 60
_STEEPEST_START = 100


def plan_curves(
    name: str | None,
    given: Given,
    study: Study,
    sweeps: Sequence[Sweep],
    step: Callable[[], None],
) -> Drawn:
    """For each guarantee that has a route: the best figure at every point."""
    drawn = Drawn([], [])
    for sweep in sweeps:
        everywhere = []
        for point in sweep.points:
            ask = ask_for({**given, **point}, study.scheme)
            if ask.sought != EXAMPLES:
                raise InputError("a plan's curve shows m, so leave it out.")
            values, in_full = ask.values, TASKS not in ask.values
            routes = (route for route in study.routes(values) if route.kind != "one_more")
            figures = [figure_of(route, ask, study.scheme, in_full=in_full) for route in routes]
            everywhere.append(figures)
            step()
        for guarantee in study.scheme.of_kind(*UPPER, "too_few"):
            bests = [best_of(f for f in at if f.guarantee == guarantee.name) for at in everywhere]
            if used := [*{best.route: best._route for best in bests if best}.values()]:
                lead = "lower bound" if guarantee.kind == "too_few" else name or "best route"
                label = lead + sweep.label + ": " + study.conclusion(guarantee)
                sizes = tuple(best.m if best else None for best in bests)
                drawn.curves.append(Curve(label, guarantee.side, sweep.positions, sizes))
                by = listed(map(Route.marked, used))
                drawn.notes.append(f"{label.plain}, by {by}. {guarantee.meaning}")
                if TASKS in point:
                    drawn.notes.extend(taken_for_every_n(used, values))
    if not drawn.curves:
        raise why_no_plan(figures, ask)
    return drawn


def frontier_curves(
    name: Phrase,
    question: Question,
    max_tasks: int | None,
    costs: tuple[FormulaLike, FormulaLike] | None,
    seconds: float,
) -> Drawn:
    """With `costs`, for a task and for an example, the cheapest design is marked."""
    frontier = find_frontier(question, _FRONTIER_POINTS, max_tasks)
    points, notes = frontier.points, [*question.context(frontier._routes), *question.notes]
    if len(points) > 2 and points[0][1] > _STEEPEST_START * points[1][1]:
        n, m = map(grouped, points.pop(0))
        notes.append(f"The first corner, {n} tasks of {m} examples, is too high to draw.")
    tasks, examples = zip(*points, strict=True)
    if guarantee := question.routes[0].guarantee:
        name = name + ": " + question.study.conclusion(guarantee)
    curves = [Curve(name, "staircase" if frontier.is_complete else "upper", tasks, examples)]
    if costs:
        design = find_design(question, *costs, None, seconds)
        lead = "cheapest" if design.is_optimal else "cheapest found"
        label = f"{lead}: {grouped(design.n)} tasks of {grouped(design.m)} examples"
        curves.append(Curve(words(label), "design", (design.n,), (design.m,)))
    return Drawn(curves, notes)
