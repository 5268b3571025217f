"""Solves or evaluates one statement at every point of a table."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from flint import fmpq

from boundcalc._document import letter
from boundcalc._model import Family, Statement
from boundcalc._model.binding import Binding, bind, check_held, read_values
from boundcalc._model.expansion import expand
from boundcalc._numeric.real import DIGITS, as_rational
from boundcalc._report.table_cells import Figure, Gap, given
from boundcalc._report.table_ranges import ranges_cell
from boundcalc._solve import Solution, evaluate_statement, solve_statement
from boundcalc._solve.evaluation import _safe_side
from boundcalc._solve.finding import Finding
from boundcalc._words import listed
from boundcalc.errors import BoundcalcError, LimitError, RangeError, UndecidedError, UndefinedError

MOST_UNDECIDED = 5
_MOST_REASONS = 4

Point = Mapping[str, Any]
Answer = tuple[Figure, ...] | Gap


@dataclass(frozen=True)
class Question:
    """What a table asks of each statement. With no `unknowns`, it asks for its bounds."""

    unknowns: tuple[str, ...]
    fixed: Point
    family: Family | None
    integers: frozenset[str]
    digits: int | None
    seconds: float
    reals: frozenset[str] = frozenset()


@dataclass
class Series:
    """`binding` is from the first point that the statement accepts, and `error` from the first
    that it does not."""

    statement: Statement
    answers: list[Answer] = field(default_factory=list)
    binding: Binding | None = None
    error: BoundcalcError | None = None

    def differs_from(self, other: "Series") -> bool:
        def shown(answer: Answer) -> object:
            return (
                (answer.ranges or answer).text
                if isinstance(answer, Gap)
                else [f.value for f in answer]
            )

        return any(shown(a) != shown(b) for a, b in zip(self.answers, other.answers, strict=True))


def names_used(
    statement: Statement, family: Family | None, unknowns: Collection[str], values: Point
) -> frozenset[str]:
    """Results side by side share one set of values, of which each takes those that it uses."""
    formulas = {k: v for k, v in read_values(values).items() if type(v) is not fmpq}
    kept = frozenset(read_values(values).keys() - formulas.keys()).union(unknowns)
    family = family or statement.family
    return expand(statement, family, kept, tuple(formulas.items()), not unknowns).seen


def check_points(statement: Statement, question: Question, points: Sequence[Point]) -> None:
    first = points[0]
    varied = [name for name in first if any(point[name] != first[name] for point in points)]
    check_held(statement, question.family, {**question.fixed, **first}, varied, question.unknowns)


def run_series(
    statement: Statement,
    question: Question,
    points: Sequence[Point],
    unused: Collection[str],
    step: Callable[[], None],
) -> Series:
    statement = statement.posed_for(question.unknowns)
    series = Series(statement)
    fixed = {name: value for name, value in question.fixed.items() if name not in unused}
    integers = question.integers.difference(unused)
    check_points(statement, question, points)
    unsolved: list[tuple[int, Solution | None]] = []
    undecided = 0
    for index, point in enumerate(points):
        values = fixed | {name: value for name, value in point.items() if name not in unused}
        answer: Answer | Solution
        try:
            series.binding = series.binding or bind(
                statement,
                values,
                question.family,
                question.unknowns,
                bounds_only=not question.unknowns,
            )
            if question.unknowns:
                answer = _solved(statement, question, values, integers)
            else:
                answer = _evaluated(statement, question, values)
        except (RangeError, UndefinedError, LimitError) as error:
            series.error = series.error or error
            answer = Gap("n/a", _why_not(statement, error))
        except UndecidedError as error:
            undecided += 1
            if undecided > MOST_UNDECIDED:
                raise UndecidedError(
                    f"stopped after {undecided} undecided cells. At {_where(point)}, {error}"
                ) from None
            answer = Gap("?", f"{_name(statement)} was not settled in the time given.")
        if isinstance(answer, Solution):
            solution, answer = answer, _unsolved(statement, question, answer)
            if not answer.ranges:
                unsolved.append((index, solution if len(unsolved) < _MOST_REASONS else None))
        series.answers.append(answer)
        step()
    _give_reasons(series, unsolved)
    return series


def _evaluated(statement: Statement, question: Question, values: Point) -> Answer:
    result = evaluate_statement(
        statement, values, question.family, max(DIGITS, question.digits or 0)
    )
    pairs = zip(result._binding.parts.conditions, result._numbers, strict=True)
    figures = (Figure(number, _safe_side(statement, condition)) for condition, number in pairs)
    return tuple(f.shortened(question.digits) if question.digits else f for f in figures)


def _solved(
    statement: Statement, question: Question, values: Point, integers: Collection[str]
) -> tuple[Figure, ...] | Solution:
    def solve(unknowns: Sequence[str], values: Point) -> Solution:
        return solve_statement(
            statement, unknowns, values, question.family, integers, question.seconds, question.reals
        )

    solution = solve(question.unknowns, values)
    answer = solution.answer
    if answer is None:
        return solution
    last = _figure(statement, solution._findings[-1])
    first: tuple[Figure, ...] = ()
    if len(question.unknowns) == 2:
        # The second answer holds at this very value of the first, so that one cannot just be moved.
        name = question.unknowns[0]
        first = (Figure(answer[name], None),)
        if question.digits and len(solution._findings) == 2:
            short = _figure(statement, solution._findings[0]).shortened(question.digits).value
            with suppress(BoundcalcError):
                again = solve(question.unknowns[1:], {**values, name: as_rational(short)})
                if again.answer:
                    first, last = (Figure(short, None),), _figure(statement, again._findings[-1])
    return (*first, last.shortened(question.digits) if question.digits else last)


def _figure(statement: Statement, finding: Finding) -> Figure:
    """A least value may be raised and a greatest one lowered, while the conditions still hold."""
    assert finding.value is not None
    if not statement.requires and finding.kind != "only":
        # From d_H <= 1,049 follows d_H <= 1,100, but not d_H <= 1,000.
        return Figure(finding.value, "up" if finding.kind == "greatest" else "down")
    span, bounds = finding.spans[-1], finding.problem.axis.bounds
    if finding.kind == "least":
        return Figure(finding.value, "up", bounds.high if span.hi is None else span.hi)
    if finding.kind == "greatest":
        return Figure(finding.value, "down", bounds.low if span.lo is None else span.lo)
    return Figure(finding.value, None)


def _name(statement: Statement) -> str:
    return (
        statement.name[:1].upper() + statement.name[1:] if not statement.source else statement.name
    )


def _where(point: Point) -> str:
    return listed(f"{letter(name)} = {given(value).text}" for name, value in point.items())


def _why_not(statement: Statement, error: BoundcalcError) -> str:
    """Without the values, so that the cells with one cause share one note."""
    cause = str(error).partition("; got ")[0].removeprefix("at the values given, ").rstrip(".")
    verb = "gives no figure" if isinstance(error, LimitError) else "does not apply"
    return (
        f"{cause}." if cause.startswith(statement.name) else f"{_name(statement)} {verb}: {cause}."
    )


def _unsolved(statement: Statement, question: Question, solution: Solution) -> Gap:
    sought = listed(map(letter, question.unknowns))
    if solution.has_solutions:
        note = f"{_name(statement)} has no least or greatest solution for {sought}."
        ranges = ranges_cell(solution._findings[-1], question.digits, not statement.requires)
        return Gap("many", note, ranges if len(question.unknowns) == 1 else None)
    return Gap("none", f"{_name(statement)} has no solution for {sought}.")


def _give_reasons(series: Series, unsolved: Sequence[tuple[int, Solution | None]]) -> None:
    """A reason takes a search of its own, and many would crowd the table."""
    if len(unsolved) > _MOST_REASONS:
        return
    for index, solution in unsolved:
        gap = series.answers[index]
        assert solution is not None
        assert isinstance(gap, Gap)
        lead, _, detail = (solution.reason or "").partition(": ")
        if detail or solution.has_solutions:
            series.answers[index] = gap._replace(note=f"{gap.note[:-1]}: {detail or lead}.")
