"""`plot`."""

import os
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from boundcalc._api.keywords import with_options
from boundcalc._api.names import variables_of
from boundcalc._api.plan import DEFAULT_SECONDS as SECONDS_FOR_A_DESIGN
from boundcalc._api.plan import study_of
from boundcalc._api.plot_points import Points, sampled_curves
from boundcalc._api.targets import (
    Families,
    Target,
    catalog_or_default,
    family_of,
    form_of,
    joined,
    statement_of,
    with_families,
)
from boundcalc._document import Phrase, with_maths
from boundcalc._formula.reading import FormulaLike, Let
from boundcalc._model import Catalog, Statement, Variable
from boundcalc._model.binding import read_values
from boundcalc._model.parts import Formulas
from boundcalc._model.views import each
from boundcalc._plan.curves import frontier_curves, plan_curves
from boundcalc._plan.designs import pose
from boundcalc._plan.region import expansion_of, refuse_unused
from boundcalc._plan.report import setting
from boundcalc._progress import Progress, silent
from boundcalc._report import plot_curves, table_words
from boundcalc._report.figure import COLUMN_WIDTH
from boundcalc._report.plot import Look, Plot
from boundcalc._report.plot_curves import Drawn, Sweep
from boundcalc._report.plot_labels import missing_glyphs
from boundcalc._report.table_series import Question
from boundcalc._report.vary import Vary, names_varied, read_vary, whole_in
from boundcalc._solve.solver import DEFAULT_SECONDS
from boundcalc._values import seconds
from boundcalc._words import clipped, listed
from boundcalc.errors import InputError, LimitError, NoSolutionError, RangeError
from boundcalc.theorems.notation import NOTATION

__all__ = ["Plot", "plot"]

MAX_CURVES = 12
MAX_POINTS = 2000
MAX_TEXT = 200
_POINTS_IN_A_RANGE = 60
_WIDTHS = (2, 20)


class _Entry(NamedTuple):
    """A target with the label that the user gave it. The target `plan` has no statement."""

    statement: Statement | None
    label: str | None
    names_family: bool

    @property
    def name(self) -> Phrase:
        if self.label or self.statement is None:
            return with_maths(self.label or "best route")
        family = self.statement.family if self.names_family else None
        title = f", {family.title or family.name}" if family else ""
        return plot_curves.statement_label(self.statement) + title


@with_options
def plot(
    target: Target | Sequence[Target],
    unknown: str | None = None,
    values: Mapping[str, FormulaLike] | None = None,
    /,
    *,
    vary: Vary = (),
    frontier: bool = False,
    points: Points | Sequence[Points] = (),
    family: Families = None,
    let: Let = (),
    repaired: bool = False,
    printed: bool = False,
    integers: str | Sequence[str] = (),
    reals: str | Sequence[str] = (),
    where: Formulas = (),
    task_cost: FormulaLike | None = None,
    example_cost: FormulaLike | None = None,
    max_tasks: int | None = None,
    guarantee: str | None = None,
    labels: str | Sequence[str] = (),
    title: str = "",
    linear: str = "",
    width: float = COLUMN_WIDTH,
    timeout: float = DEFAULT_SECONDS,
    catalog: Catalog | None = None,
    progress: Progress = silent,
    **keywords: FormulaLike,
) -> Plot:
    """Solve each target for `unknown`, or evaluate it, along the first variable in `vary`.

    A second varied variable gives one curve a value. The target "plan" stands for `plan`'s best
    figures and its lower bound. With `frontier`, m is drawn against n as `frontier` finds it, and
    costs mark the cheapest design. `points` are simulations, or JSON or CSV files, to lay over the
    curves. `labels` names the targets and then the points. `linear` is "x", "y" or "xy".
    """
    targets, sources, names = _each(target), _each(points), _each(labels)
    sought = variables_of(unknown)
    if not targets or len(sought) > 1:
        raise InputError("a plot needs a result or a formula, and solves for one variable at most.")
    has_plan = any(map(_is_plan, targets))
    if frontier or has_plan:
        if sought not in ((), ("m",)):
            raise InputError(f"a plan or a frontier gives m, not {sought[0]}. Name a result.")
        sought = ("m",)
    form = form_of(repaired or (frontier and not printed), printed)
    given = read_values(joined(values, keywords, let))
    named = [
        statement_of(
            t,
            form,
            catalog,
            bare=not sought,
            let=let,
            where=each(where),
            numbers=[*sought, *given, *names_varied(vary)],
        )
        for t in targets
        if not _is_plan(t)
    ]
    if has_plan:
        if isinstance(family, Sequence) and not isinstance(family, str):
            raise InputError("a plan takes one family. Give one, or name results.")
        statements, own_family, ready = named, family_of(family, catalog), iter(named)
        drawn = [None if _is_plan(t) else next(ready) for t in targets]
    else:
        statements, own_family = with_families(named, family, catalog)
        drawn = [*statements]
    look = _checked_look(title, linear, width, names, len(drawn) + len(sources))
    names += [None] * (len(drawn) + len(sources) - len(names))
    names_families = bool(family) and not own_family
    entries = [_Entry(s, name, names_families) for s, name in zip(drawn, names, strict=False)]
    catalog = catalog_or_default(catalog)
    statements += (
        [route.statement for route in study_of(own_family, catalog).routes()] if has_plan else []
    )
    whole = frozenset(variables_of(integers))
    signed = frozenset(variables_of(reals))
    question = Question(sought, given, own_family, whole, None, seconds(timeout), signed)

    def variable(name: str) -> Variable:
        return table_words.variable_named(name, statements, own_family)

    sweeps: list[Sweep] = []
    if frontier:
        if vary:
            raise InputError("a frontier runs over n by itself. Leave out vary.")
        _check_names(statements, question, {})
        has_costs = task_cost is not None or example_cost is not None
        costs = (task_cost or 0, 1 if example_cost is None else example_cost) if has_costs else None
        parts = [_frontier(e, question, catalog, guarantee, max_tasks, costs) for e in entries]
        x, y = (next(v for v in NOTATION if v.name == name) for name in "nm")
    else:
        if (task_cost, example_cost, max_tasks, guarantee) != (None,) * 4:
            raise InputError("costs, a guarantee and a limit on tasks are for a frontier only.")
        sweeps = _sweeps(vary, statements, question, variable, len(entries), let)
        parts = _curves(entries, question, sweeps, catalog, progress)
        parts.insert(0, Drawn([], [setting(own_family, question.fixed)]))
        x = variable(sweeps[0].along.name)
        y = variable(sought[0]) if sought else plot_curves.evaluated_variable(statements, question)
    fixed = {name: value for name, value in question.fixed.items() if name != x.name}
    for source, name in zip(sources, names[len(drawn) :], strict=True):
        if name is None and len(sources) > 1 and isinstance(source, str | os.PathLike):
            name = Path(source).stem
        parts.append(sampled_curves(source, name, x, y, fixed, sweeps))
    return _assembled(parts, x, y, look, table_words.setting(statements, own_family, fixed))


def _each(items: Any) -> list[Any]:
    return list(items) if isinstance(items, Sequence) and not isinstance(items, str) else [items]


def _is_plan(target: Target) -> bool:
    return isinstance(target, str) and target.strip().lower() == "plan"


def _checked_look(title: str, linear: str, width: float, labels: list[str], most: int) -> Look:
    if linear not in ("", "x", "y", "xy"):
        raise InputError(f"the linear axes are x, y or xy; got '{clipped(linear)}'.")
    if not _WIDTHS[0] <= width <= _WIDTHS[1]:
        raise RangeError(f"the width must be {_WIDTHS[0]} to {_WIDTHS[1]} inches; got {width}.")
    if len(labels) > most:
        raise InputError(f"there are {len(labels)} labels for {most} targets and files. Drop some.")
    if any(len(text) > MAX_TEXT for text in (title, *labels)):
        raise LimitError(f"a title or a label has up to {MAX_TEXT} characters.")
    return Look(title.strip(), linear, width)


def _check_names(statements: list[Statement], question: Question, point: Mapping[str, Any]) -> None:
    if twice := point.keys() & {*question.fixed, *question.unknowns}:
        raise InputError(f"{min(twice)} is varied, and also given or sought. Keep one of the two.")
    for statement in statements:
        if not statement.conditions:
            raise InputError(f"{statement.id} gives no number. See boundcalc show {statement.id}.")
    values = {**question.fixed, **point}
    expansions = (expansion_of(s, question.family, values, question.unknowns) for s in statements)
    refuse_unused(values, expansions, "curve")


def _sweeps(
    vary: Vary,
    statements: list[Statement],
    question: Question,
    variable: Callable[[str], Variable],
    targets: int,
    let: Let,
) -> list[Sweep]:
    is_whole = whole_in(statements, question.family, question.integers)
    varied = read_vary(vary, is_whole, _POINTS_IN_A_RANGE, let)
    if not 1 <= len(varied) <= 2:
        raise InputError(
            "vary one variable for the x axis, as in --vary n=1..1000, or two at most."
        )
    if len(varied[0].values) > MAX_POINTS:
        raise LimitError(f"a curve has up to {MAX_POINTS:,} points. Write a range as A..B.")
    if len(varied) == 2:
        _check_curves(targets * len(varied[1].values))
    sweeps = plot_curves.sweeps_of(varied, variable)
    _check_names(statements, question, sweeps[0].points[0])
    return sweeps


def _check_curves(number: int) -> None:
    if number > MAX_CURVES:
        raise LimitError(
            f"{number} curves cannot be told apart; the limit is {MAX_CURVES}. Name fewer targets, "
            "or list fewer values for the second variable."
        )


def _curves(
    entries: list[_Entry],
    question: Question,
    sweeps: list[Sweep],
    catalog: Catalog,
    progress: Progress,
) -> list[Drawn]:
    _check_curves(len(entries))
    done, total = count(1), len(entries) * len(sweeps) * len(sweeps[0].along.values)

    def step() -> None:
        progress(next(done), total)

    suffixes = [plot_curves.conclusion_label(e.statement) if e.statement else None for e in entries]
    parts, everything = [], []
    for entry, suffix in zip(entries, suffixes, strict=True):
        if entry.statement is None:
            given, family = question.fixed, question.family
            parts.append(plan_curves(entry.label, given, study_of(family, catalog), sweeps, step))
            continue
        shown = suffix if suffix and len({*suffixes}) > 1 and not entry.label else Phrase()
        drawn, series = plot_curves.statement_curves(
            entry.statement, entry.name, shown, question, sweeps, step
        )
        parts.append(drawn)
        everything += series
    if len(everything) == len(entries) * len(sweeps) and not any(s.binding for s in everything):
        raise everything[0].error or InputError("no target applies at these values.")
    notes = [note.plain for note in table_words.shared_notes(everything, question)]
    if len({*suffixes}) > 1 or len({e.statement and e.statement.sense for e in entries}) > 1:
        notes.append("Compare two curves only if they guarantee the same thing.")
    return [*parts, Drawn([], notes)]


def _frontier(
    entry: _Entry,
    question: Question,
    catalog: Catalog,
    guarantee: str | None,
    max_tasks: int | None,
    costs: tuple[FormulaLike, FormulaLike] | None,
) -> Drawn:
    given, family = question.fixed, question.family
    statements = (
        [entry.statement]
        if entry.statement
        else [r.statement for r in study_of(family, catalog).routes()]
    )
    seen = {name for s in statements for name in expansion_of(s, family, given).seen}
    used = {name: value for name, value in given.items() if name in seen}
    posed = pose(entry.statement, used, study_of(family, catalog), guarantee)
    return frontier_curves(entry.name, posed, max_tasks, costs, SECONDS_FOR_A_DESIGN)


def _assembled(parts: list[Drawn], x: Variable, y: Variable, look: Look, fixed: Phrase) -> Plot:
    notes = [*dict.fromkeys(note for part in parts for note in part.notes if note)]
    curves = [c for part in parts for c in part.curves if any(v is not None for v in c.y)]
    lines = [curve for curve in curves if curve.kind not in ("sampled", "design")]
    if not lines:
        gaps = (note for note in notes if "has no figure" in note)
        raise NoSolutionError(f"there is nothing to plot. {next(gaps, '')}".strip())
    _check_curves(len(lines))
    _check_curves(len(curves) - len(lines))
    if missing := missing_glyphs([look.title, *(curve.label for curve in curves)]):
        notes.append(f"The font lacks {clipped(listed(missing))}, so a box stands in for each.")
    return Plot(tuple(curves), tuple(notes), x, y, look, fixed)
