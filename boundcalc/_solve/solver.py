"""Solves a statement for one or two unknowns."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

from flint import fmpq

from boundcalc import _values
from boundcalc._formula import tree
from boundcalc._formula.names import canonical_name
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Relation
from boundcalc._model.binding import Binding, Given, bind, shown
from boundcalc._model.statement import Family, Statement
from boundcalc._model.variable import Variable
from boundcalc._numeric import point
from boundcalc._numeric.precision import with_enough_precision
from boundcalc._numeric.real import as_rational
from boundcalc._solve import advice, wording
from boundcalc._solve.axis import MAX_ANSWER_BITS
from boundcalc._solve.finding import Finding, in_time, quickly, rounded_outwards, thoroughly
from boundcalc._solve.problem import Problem
from boundcalc._solve.solution import Solution
from boundcalc._solve.unknowns import POSITIVE, suggested_limits, unknown_in
from boundcalc._words import clipped
from boundcalc.errors import InputError, LimitError, RangeError, UndecidedError, UndefinedError

DEFAULT_SECONDS = 5.0


def solve_statement(
    statement: Statement,
    unknowns: Sequence[str],
    given: Given,
    family: Family | None = None,
    integers: Collection[str] = (),
    seconds: float = DEFAULT_SECONDS,
    reals: Collection[str] = (),
) -> Solution:
    """With two unknowns: the least first one for which the second has a solution, then the second.

    Raises `UndecidedError`, which says how far the search got, if nothing can be certified.
    """
    if not 1 <= len(unknowns) <= 2:
        raise InputError("solve for one variable or for two, as in --for m or --for n,m.")
    seconds = _values.seconds(seconds)
    binding = bind(statement, given, family, unknowns)
    whole = {canonical_name(name) for name in integers}
    if stray := whole - {*binding.unknowns, *binding.given}:
        raise InputError(f"{min(stray)} is declared whole, but is neither sought nor given.")
    signed = {canonical_name(name) for name in reals}
    if stray := signed - {*binding.unknowns, *binding.given}:
        raise InputError(f"{min(stray)} is declared real, but is neither sought nor given.")
    for name in whole.intersection(binding.numbers):
        if binding.numbers[name].q != 1:
            raise RangeError(f"{name} is declared whole; got {shown(binding.numbers[name])}.")
    variables = [
        unknown_in(binding, name, name in whole, name in signed) for name in binding.unknowns
    ]
    raised = None
    if len(variables) == 1:
        findings = [_solve_one(problem_for(binding, variables[0], binding.numbers), seconds)]
    else:
        findings, raised = _solve_two(binding, variables[0], variables[1], seconds)
    if not statement.requires:
        findings[-1] = rounded_outwards(findings[-1])
    elif findings[-1].kind == "none":
        findings[-1] = _or_trivial(binding, findings[-1])
    mended = statement.repaired
    again = None
    if mended and has_other_formulas(statement):
        again = partial(
            solve_statement, mended, unknowns, dict(given), family, integers, seconds, reals
        )
    return Solution(binding, findings, again, raised)


@lru_cache(maxsize=256)
def has_other_formulas(statement: Statement) -> bool:
    """Whether the repaired statement can give another figure than the printed one."""
    printed, mended = (
        (each.conditions, {*each.assumed, *each.guarded}, each.definitions)
        for each in (statement, statement.repaired or statement)
    )
    return printed != mended


def problem_for(binding: Binding, variable: Variable, numbers: dict[str, fmpq]) -> Problem:
    """The conditions in which everything but `variable` has a number."""
    known = frozenset((*numbers, variable.name))
    conditions, side_conditions = (
        _usable(tuple(each.typed for each in group), known, variable.whole)
        for group in (binding.parts.conditions, binding.parts.on_unknowns)
    )
    return Problem(variable, conditions, side_conditions, numbers)


@lru_cache(maxsize=1024)
def _usable(
    formulas: tuple[Formula, ...], known: frozenset[str], is_whole: bool
) -> tuple[Relation, ...]:
    links = (link for formula in formulas for link in tree.relations(formula))
    usable = tuple(link for link in links if known.issuperset(tree.variables(link)))
    for relation in usable:
        if relation.op == "!=" or (relation.op == "==" and not is_whole):
            raise InputError(
                f"cannot solve '{clipped(to_text(relation))}'. Write >= or <=, so that the answer "
                "has a safe side to be rounded to."
            )
    return usable


def _solve_one(problem: Problem, seconds: float) -> Finding:
    variable, (conditions, sides) = problem.variable, problem.formulas

    def within(limits: tuple[Relation, ...]) -> Finding:
        narrower = Problem(variable, conditions, (*sides, *limits), problem.setting.numbers)
        return replace(_find(narrower, seconds), taken=limits)

    is_free = variable.bounds == POSITIVE and not sides
    if is_free and (limits := suggested_limits(tuple(conditions), variable.name, "sum")):
        return within(limits)
    limits = suggested_limits(tuple(conditions), variable.name, "integral") if is_free else ()
    try:
        return _find(problem, seconds / 2 if limits else seconds)
    except UndecidedError:
        if not limits:
            raise
    return within(limits)


def _find(problem: Problem, seconds: float) -> Finding:
    with in_time(seconds):
        finding = quickly(problem)
        if finding is None:
            _refuse_bad_constants(problem)
            if problem.turns_past_limit():
                raise LimitError(
                    f"an answer for {problem.variable.name} would pass the limit of "
                    f"2^{MAX_ANSWER_BITS}. Solve for its logarithm instead."
                )
            finding = thoroughly(problem, seconds)
    if finding.kind == "undecided":
        raise UndecidedError(wording.undecided_sentence(finding))
    return finding


def _or_trivial(binding: Binding, finding: Finding) -> Finding:
    """Where no p gives "error <= p", 1 still does if an error is at most 1. Likewise 0."""
    statement, unknown = binding.statement, finding.problem.variable
    for relation in (link for c in statement.concludes for link in tree.relations(c.tree)):
        subject = statement.declared.get(tree.name_of(relation.lhs) or "")
        if subject and relation.rhs == tree.Variable(unknown.name) and relation.op in ("<=", ">="):
            side = int(relation.op == "<=")
            ends = subject.bounds[side], unknown.bounds[side]
            if all(end and end.value == side for end in ends):
                return finding.at_limit(side)
    return finding


def _refuse_bad_constants(problem: Problem) -> None:
    """A log(0) that no value of the unknown can mend is bad input, not a lack of solutions."""
    unknown, numbers = problem.variable.name, problem.setting.numbers

    def visit(part: Formula) -> None:
        if unknown in tree.variables(part) or tree.is_condition(part):
            for argument in part.args[isinstance(part, tree.Binder) :]:
                visit(argument)
        elif part.args and part != tree.MINUS_INFINITY:
            with suppress(UndecidedError):
                with_enough_precision(lambda: point.value(part, dict(numbers)))

    try:
        for condition in problem.conditions:
            visit(condition.relation)
    except UndefinedError as error:
        raise UndefinedError(f"at the values given, {error}" if numbers else str(error)) from None


def _solve_two(
    binding: Binding, first: Variable, second: Variable, seconds: float
) -> tuple[list[Finding], dict[str, int] | None]:
    alone = _find(problem_for(binding, first, binding.numbers), seconds)
    if alone.value is None:
        if alone.problem.conditions:
            return [alone], None
        raise InputError(f"{first.name} has no least value by itself. Give it, or seek it last.")
    value = alone.value
    number = as_rational(value)
    problem = problem_for(binding, second, binding.numbers | {first.name: number})
    after = _find(problem, seconds)
    if after.kind != "none" or not first.whole:
        return [alone, after], None
    change = advice.smallest_change(problem, first, lambda other: other > number, seconds)
    if change is None or not change.is_sharp:
        raise UndecidedError(
            f"not settled: no {second.name} is enough at {first.name} = {wording.grouped(value)}, "
            f"and no larger {first.name} was found at which one is."
        )
    raised = int(change.value)
    return [_find(problem.with_number(first.name, fmpq(raised)), seconds)], {first.name: raised}
