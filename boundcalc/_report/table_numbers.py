"""Builds a table of numbers: runs every statement, then lays the answers out under headings."""

import itertools
import math
from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any, NamedTuple

from boundcalc._document import Phrase, joined, maths, typeset, with_maths, words
from boundcalc._document.columns import Heading
from boundcalc._formula.text import to_text
from boundcalc._model import Condition, Statement
from boundcalc._model.expansion import Filled
from boundcalc._progress import Progress
from boundcalc._report import table_words
from boundcalc._report.bibtex import papers_of
from boundcalc._report.table_cells import Cell, Gap, Sheet, given
from boundcalc._report.table_series import Point, Question, Series, names_used, run_series
from boundcalc._report.table_words import is_typed, variable_named
from boundcalc._report.vary import MAX_VALUES, Varied
from boundcalc._solve.solver import has_other_formulas
from boundcalc.errors import InputError, LimitError

_LONGEST_FORMULA_AS_HEADING = 30
_OTHER_CAUSES = "There is no figure here. Solve or evaluate this case alone to see why."


class Look(NamedTuple):
    """The user's choices of wording and layout. `long` gives each combination a row."""

    caption: str
    label: str
    headings: Sequence[str]
    long: bool
    names_families: bool


class _Shown(NamedTuple):
    """A series with its heading. `tag` tells it from the others in a one-line heading."""

    series: Series
    title: Phrase
    tag: str
    is_named_by_user: bool


def number_sheet(
    statements: Sequence[Statement],
    question: Question,
    varied: Sequence[Varied],
    look: Look,
    progress: Progress,
) -> Sheet:
    runs = _run(statements, question, _points(varied, len(statements), question), progress)
    printed = [run[0] for run in runs]
    shown, notes, titled = [], [], []
    for index, (series, *repairs) in enumerate(runs):
        own = _titled(series, index, statements, look)
        formula = table_words.cited(series.statement)
        is_short = is_typed(series.statement) and len(formula.plain) <= _LONGEST_FORMULA_AS_HEADING
        is_heading = is_short and bool(runs[1:]) and not look.headings
        shown.append(own._replace(title=formula) if is_heading else own)
        titled.append((series, own.title))
        for repair in repairs:
            title = joined([own.title, " (repaired)"])
            tag = f"{own.tag} repaired".strip()
            shown.append(own._replace(series=repair, title=title, tag=tag))
        notes.append(table_words.result_note(series, own.title, question, bool(repairs)))
    everything = [each.series for each in shown]
    shared = list(table_words.shared_notes(everything, question))
    short = [*table_words.short_notes(titled, question), *shared]
    short.append(table_words.rounding_note(everything, question, short=True))
    if look.caption.strip() and not all(map(is_typed, statements)):
        short.insert(0, "By " + table_words.sources_of(statements) + ".")
    notes += shared
    notes.append(table_words.rounding_note(everything, question))
    marks = _marks(everything)
    stubs = varied[:1] if len(varied) == 2 and not look.long else varied
    headings, rows = _lay_out(shown, question, stubs, varied[len(stubs) :])
    lead = with_maths(look.caption.strip()) or table_words.default_lead(statements, question)
    return Sheet(
        headings,
        rows,
        len(stubs),
        table_words.caption(lead, statements, question.family, question.fixed),
        look.label,
        tuple(filter(None, notes)),
        marks,
        papers_of(statements),
        _provenance(printed, question, varied),
        short_notes=tuple(filter(None, short)),
        warnings=tuple(filter(None, [table_words.refuted_note(titled)])),
    )


def _points(varied: Sequence[Varied], targets: int, question: Question) -> list[Point]:
    if len(varied) > 2:
        raise InputError("a table varies one variable or two. Give the others one value each.")
    names = [each.name for each in varied]
    for name in names:
        if name in question.fixed or name in question.unknowns:
            other = "given" if name in question.fixed else "sought"
            raise InputError(f"{name} is both varied and {other}. Leave one out.")
    count = targets * math.prod(len(each.values) for each in varied)
    if count > MAX_VALUES:
        raise LimitError(f"a table of {count:,} cases is past the limit of {MAX_VALUES:,}.")
    combinations = itertools.product(*(each.values for each in varied))
    return [dict(zip(names, values, strict=True)) for values in combinations]


def _run(
    statements: Sequence[Statement], question: Question, points: Sequence[Point], progress: Progress
) -> list[list[Series]]:
    """For each statement its series, followed by the repaired one's where any figure differs."""
    versions = [
        [s, s.repaired] if s.repaired and has_other_formulas(s) else [s] for s in statements
    ]
    # A varied formula, such as logC=1,d*log(3/r), may bring in names that the first does not.
    samples = [points[0], *(p for p in points if any(hasattr(v, "args") for v in p.values()))]
    used = {
        s: frozenset().union(
            *(
                names_used(s, question.family, question.unknowns, {**question.fixed, **p})
                for p in samples
            )
        )
        for s in itertools.chain(*versions)
    }
    # A name that nothing uses is passed on, and is refused with the name that was meant.
    known = frozenset().union(*used.values())
    total, counter = len(points) * sum(map(len, versions)), itertools.count(1)

    def run(statement: Statement) -> Series:
        unused = known - used[statement]
        return run_series(
            statement, question, points, unused, lambda: progress(next(counter), total)
        )

    runs = [[run(statement) for statement in each] for each in versions]
    answers = (answer for each in runs for series in each for answer in series.answers)
    if runs[0][0].error and all(isinstance(a, Gap) and a.text == "n/a" for a in answers):
        raise runs[0][0].error
    return [[first, *filter(first.differs_from, rest)] for first, *rest in runs]


def _titled(series: Series, index: int, statements: Sequence[Statement], look: Look) -> _Shown:
    statement, count = series.statement, len(statements)
    if look.headings and (heading := with_maths(look.headings[index].strip())):
        return _Shown(series, heading, heading.plain, True)
    if is_typed(statement):
        title = words(f"Formula {index + 1}" if count > 1 else "The formula")
        return _Shown(series, title, title.plain.lower() * (count > 1), False)
    # Two papers may both have a Theorem 2.
    is_shared = any(s.id != statement.id and s.name == statement.name for s in statements)
    is_unclear = is_shared or len(papers_of(statements)) > 1
    title = table_words.cited(statement) if is_unclear else words(statement.name)
    tag = statement.id if count > 1 else ""
    if look.names_families and (family := statement.family):
        is_alone = len({s.id for s in statements}) == 1
        title = joined(["" if is_alone else title, family.title or family.name], ", ")
        tag = f"{tag} {family.name}"
    return _Shown(series, title, tag, False)


def _quantities(series: Series, question: Question) -> list[Phrase]:
    """What each figure of an answer is, with the plain form in the formula language."""
    statement = series.statement
    if question.unknowns:
        variables = (variable_named(n, [statement], question.family) for n in question.unknowns)
        return [
            typeset(variable.name, table_words.symbol(variable).formula) for variable in variables
        ]
    conditions: Sequence[Filled | Condition] = statement.conditions[:1]
    conditions = series.binding.parts.conditions if series.binding else conditions
    sides = [table_words.subject(condition.tree) for condition in conditions]
    quantities = []
    for index, (condition, side) in enumerate(zip(conditions, sides, strict=True)):
        quantity = words("value")
        if not table_words.is_blank(side):
            quantity = maths(side, table_words.notation_of(statement), to_text(side))
        which = (condition.label or str(index + 1)) * (sides.count(side) > 1)
        quantities.append(joined([quantity, which], " "))
    return quantities


def _lay_out(
    shown: Sequence[_Shown], question: Question, stubs: Sequence[Varied], across: Sequence[Varied]
) -> tuple[tuple[Heading, ...], tuple[tuple[Cell, ...], ...]]:
    statements = [each.series.statement for each in shown]
    variables = {
        v.name: variable_named(v.name, statements, question.family) for v in (*stubs, *across)
    }
    headings = [Heading(each.name, table_words.symbol(variables[each.name])) for each in stubs]
    labels = itertools.product(*(list(map(given, each.values)) for each in stubs))
    columns: list[list[Cell]] = [list(column) for column in zip(*labels, strict=True)]
    settings = [
        (f"{each.name}={given(value).text}", table_words.equation(variables[each.name], value))
        for each in across
        for value in each.values
    ] or [("", Phrase())]
    all_quantities = [_quantities(each.series, question) for each in shown]
    has_one_quantity = len({quantity for each in all_quantities for quantity in each}) == 1
    for each, quantities in zip(shown, all_quantities, strict=True):
        group = each.title if len(shown) > 1 or each.is_named_by_user else Phrase()
        for index, quantity in enumerate(quantities):
            lead, tags = quantity.plain, [each.tag]
            if each.is_named_by_user:
                lead, tags = each.tag, [quantity.plain] * (len(quantities) > 1)
            spanned = Phrase() if group and quantity == words("value") else quantity
            for offset, (tag, setting) in enumerate(settings):
                detail = " ".join(filter(None, [*tags, tag]))
                name = f"{lead} ({detail})" if detail else lead
                if setting:
                    headings.append(Heading(name, setting, joined([spanned, group], ", ")))
                elif group and has_one_quantity:
                    headings.append(Heading(name, group, spanned))
                else:
                    headings.append(Heading(name, quantity, group))
                answers = each.series.answers[offset :: len(settings)]
                columns.append([a.ranges or a if isinstance(a, Gap) else a[index] for a in answers])
    return tuple(headings), tuple(zip(*columns, strict=True))


def _marks(everything: Sequence[Series]) -> dict[str, str]:
    """A letter for each note. When the letters run out, the last stands for all other causes."""
    marks: dict[str, str] = {}
    for series in everything:
        for index, answer in enumerate(series.answers):
            if isinstance(answer, Gap) and not answer.ranges:
                if answer.note not in marks and len(marks) >= len(ascii_lowercase) - 1:
                    series.answers[index] = answer = answer._replace(note=_OTHER_CAUSES)
                if answer.note not in marks:
                    marks[answer.note] = ascii_lowercase[len(marks)]
    return marks


def _provenance(
    printed: Sequence[Series], question: Question, varied: Sequence[Varied]
) -> dict[str, Any]:
    def target(series: Series) -> dict[str, Any]:
        statement = series.statement
        errata = series.binding.expansion.errata if series.binding else statement.errata
        return table_words.target_json(statement, errata)

    return {
        "targets": list(map(target, printed)),
        "for": list(question.unknowns),
        "varied": [each.name for each in varied],
        "family": question.family.name if question.family else None,
        "values": {name: given(value).text for name, value in question.fixed.items()},
    }
