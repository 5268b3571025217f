"""Plans and frontiers as curves."""

from collections.abc import Callable, Iterable, Sequence

from boundcalc._document import Phrase, maths, words
from boundcalc._formula.old import FormulaLike, parse
from boundcalc._model import Catalog, Family
from boundcalc._model.binding import Given
from boundcalc._report.plot import Curve
from boundcalc._report.plot_curves import Drawn, Sweep
from boundcalc._solve.wording import grouped
from boundcalc._words import listed
from boundcalc.theorems.notation import NOTATION
from boundcalc.theorems.planning.designs import Question, find_design, find_frontier
from boundcalc.theorems.planning.figures import Figure, figure_of, marked
from boundcalc.theorems.planning.planner import checked_values, why_no_plan
from boundcalc.theorems.planning.report import taken_for_every_n
from boundcalc.theorems.planning.routes import TOO_FEW, UPPER, Guarantee, routes_for

_FRONTIER_POINTS = 60
_STEEPEST_START = 100


def plan_curves(
    name: str | None,
    given: Given,
    family: Family | None,
    catalog: Catalog,
    sweeps: Sequence[Sweep],
    step: Callable[[], None],
) -> Drawn:
    """For each guarantee that has a route: the best figure at every point."""
    routes = routes_for(family, catalog, given)
    drawn = Drawn([], [])
    for sweep in sweeps:
        everywhere = []
        for point in sweep.points:
            values = checked_values({**given, **point})
            figures = [figure_of(route, values) for route in routes]
            # A route to new tasks may have raised n, and then has no figure at this point.
            everywhere.append([f for f in figures if f.m and f.n == values.get("n", f.n)])
            step()
        for guarantee in (*UPPER, TOO_FEW):
            bests = [_best(figures, guarantee) for figures in everywhere]
            if used := [*dict.fromkeys(best._route for best in bests if best)]:
                lead = "lower bound" if guarantee is TOO_FEW else name or "best route"
                label = lead + sweep.label + ": " + _conclusion(guarantee)
                sizes = tuple(best.m if best else None for best in bests)
                drawn.curves.append(Curve(label, guarantee.side, sweep.positions, sizes))
                by = listed(map(marked, used))
                drawn.notes.append(f"{label.plain}, by {by}. {guarantee.meaning}")
                if "n" in point:
                    drawn.notes.extend(taken_for_every_n(used, values))
    if not drawn.curves:
        raise why_no_plan(figures, values)
    return drawn


def _conclusion(guarantee: Guarantee) -> Phrase:
    formula = parse(guarantee.conclusion)
    return maths(formula, {v.name: v.latex for v in NOTATION if v.latex})


def _best(figures: Iterable[Figure], guarantee: Guarantee) -> Figure | None:
    rivals = (figure for figure in figures if figure.guarantee == guarantee.name)
    return (max if guarantee is TOO_FEW else min)(rivals, key=lambda f: f.m or 0, default=None)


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
        name = name + ": " + _conclusion(guarantee)
    curves = [Curve(name, "staircase" if frontier.is_complete else "upper", tasks, examples)]
    if costs:
        design = find_design(question, *costs, None, seconds)
        lead = "cheapest" if design.is_optimal else "cheapest found"
        label = f"{lead}: {grouped(design.n)} tasks of {grouped(design.m)} examples"
        curves.append(Curve(words(label), "design", (design.n,), (design.m,)))
    return Drawn(curves, notes)
