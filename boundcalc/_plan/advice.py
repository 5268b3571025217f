"""When a bound says nothing: what would make it say something."""

from collections.abc import Iterator, Sequence

from flint import fmpq

from boundcalc._model.binding import shown
from boundcalc._numeric.real import as_rational
from boundcalc._plan.figures import Ask, Figure, best_of, figure_of
from boundcalc._plan.region import ACCURACY, EXAMPLES, TASKS
from boundcalc._plan.routes import Route, Study, count
from boundcalc._solve.wording import grouped


def if_vacuous(upper: Figure, rivals: Sequence[Route], ask: Ask, study: Study) -> list[str]:
    """Nothing if the error that `upper` allows is below that of guessing."""
    assert upper._route.guarantee is not None
    guessing, seen = study.scheme.errors(study.family, ask.values)
    start = seen if upper._route.guarantee.is_added else fmpq(0)
    eps = ask.values.get(ACCURACY) if upper.eps is None else as_rational(upper.eps)
    if not isinstance(eps, fmpq) or start + eps < guessing:
        return []
    allowed = f"a sample error of {shown(start)} plus ε" if start else "ε"
    lead = (
        f"The bound says nothing: {allowed} is at least {shown(guessing)}, the error of guessing."
    )
    if seen >= guessing:
        return [lead, "No sample size helps until the sample error is lower."]
    goal = (seen + guessing) / 2 - start
    if ask.sought != ACCURACY:
        return [lead, f"Ask for a smaller ε, such as {shown(goal)}."]
    return [lead, *_to_reach(goal, rivals, ask, study), *study.scheme.other_help]


def _to_reach(goal: fmpq, rivals: Sequence[Route], ask: Ask, study: Study) -> Iterator[str]:
    def best(sought: str) -> Figure | None:
        values = {name: value for name, value in ask.values.items() if name != sought}
        again = Ask(values, sought).at(ACCURACY, goal)
        routes = (r for r in rivals if sought != TASKS or not r.held_fixed(values))
        return best_of(figure_of(route, again, study.scheme, in_full=False) for route in routes)

    lead, size = f"For ε = {shown(goal)}", grouped(count(ask.values, EXAMPLES))
    if (found := best(EXAMPLES)) and found.m:
        yield f"{lead}, these tasks need {grouped(found.m)} examples each."
    if (found := best(TASKS)) and found.n:
        yield f"{lead}, {grouped(found.n)} tasks of {size} examples would do."
    else:
        yield f"{lead}, no number of tasks of {size} examples was found to be enough."
