"""The curves of statements, with every point from the certified solver."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from boundcalc._document import Phrase, maths, pretty, words
from boundcalc._formula.latex import to_latex
from boundcalc._formula.text import to_text
from boundcalc._model import Statement, Variable
from boundcalc._numeric import evaluate
from boundcalc._report import table_words
from boundcalc._report.plot import Curve, Number
from boundcalc._report.table_cells import Gap
from boundcalc._report.table_series import Question, Series, check_points, names_used, run_series
from boundcalc._report.vary import Varied
from boundcalc._solve.solver import has_other_formulas
from boundcalc._words import clipped


class Sweep(NamedTuple):
    """The values along the x axis, and one setting of a second variable with its label."""

    along: Varied
    setting: Mapping[str, Any]
    label: Phrase

    @property
    def points(self) -> list[dict[str, Any]]:
        return [{self.along.name: value, **self.setting} for value in self.along.values]

    @property
    def positions(self) -> tuple[Number, ...]:
        return tuple(map(as_number, self.along.values))


class Drawn(NamedTuple):
    curves: list[Curve]
    notes: list[str]


def as_number(value: Any) -> Number:
    return value if isinstance(value, int | Fraction) else evaluate(value)


def sweeps_of(varied: Sequence[Varied], variable: Callable[[str], Variable]) -> list[Sweep]:
    along = replace(varied[0], values=tuple(sorted(varied[0].values, key=_size)))
    if len(varied) == 1:
        return [Sweep(along, {}, Phrase())]
    name, values = varied[1].name, varied[1].values
    return [Sweep(along, {name: v}, ", " + table_words.equation(variable(name), v)) for v in values]


def _size(value: Any) -> Any:
    number = as_number(value)
    return number if isinstance(number, int | Fraction) else Fraction(str(number))


def statement_label(statement: Statement) -> Phrase:
    if table_words.is_typed(statement):
        formula = table_words.without_blank(statement.conditions[0].tree)
        return maths(formula, plain=clipped(pretty(formula), 120))
    paper = statement.source.paper if statement.source else None
    return words(
        f"{statement.name} of {paper}" if paper and "." in statement.id else statement.name
    )


def conclusion_label(statement: Statement) -> Phrase:
    """What a curve guarantees, for a legend whose curves guarantee different things."""
    lead = words(", lower bound" * (statement.side == "lower"))
    if not (statement.requires and statement.concludes):
        return lead
    return lead + ": " + maths(statement.concludes[0].tree, table_words.notation_of(statement))


def evaluated_variable(statements: Sequence[Statement], question: Question) -> Variable:
    """What the bounds are bounds on, if all are on the same thing."""
    formulas = [statement.conditions[0].tree for statement in statements]
    side, *others = {table_words.subject(formula) for formula in formulas}
    if others or table_words.without_blank(formulas[0]) != formulas[0]:
        return Variable("value")
    if side.op == "name":
        return table_words.variable_named(to_text(side), statements, question.family)
    return Variable("bound", latex=to_latex(side, table_words.notation_of(statements[0])))


def statement_curves(
    statement: Statement,
    name: Phrase,
    suffix: Phrase,
    question: Question,
    sweeps: Sequence[Sweep],
    step: Callable[[], None],
) -> tuple[Drawn, list[Series]]:
    """One curve a sweep, and the repaired curve beside the printed one wherever they differ."""
    values = {**question.fixed, **sweeps[0].points[0]}
    unused = values.keys() - names_used(statement, question.family, question.unknowns, values)
    check_points(statement, question, [point for sweep in sweeps for point in sweep.points])
    drawn, everything = Drawn([], []), []
    for sweep in sweeps:
        series = run_series(statement, question, sweep.points, unused, step)
        versions = [(series, "")]
        if statement.repaired and has_other_formulas(statement):
            mended = run_series(statement.repaired, question, sweep.points, unused, lambda: None)
            if mended.differs_from(series):
                versions = [(series, " (as printed)"), (mended, " (repaired)")]
        for each, mark in versions:
            label = name + mark + sweep.label
            figures = tuple(None if isinstance(a, Gap) else a[0].value for a in each.answers)
            drawn.curves.append(Curve(label + suffix, statement.side, sweep.positions, figures))
            drawn.notes.extend(_gap_notes(each, sweep, label.plain))
        if series.binding and not table_words.is_typed(statement):
            drawn.notes.append(table_words.result_note(series, name, question, False).plain)
        everything.append(series)
    return drawn, everything


def _gap_notes(series: Series, sweep: Sweep, name: str) -> Iterator[str]:
    gaps = [answer for answer in series.answers if isinstance(answer, Gap)]
    if gaps:
        yield f"{name} has no figure at {len(gaps)} of {len(sweep.points)} points. {gaps[0].note}"
