"""Why a problem has no answer, and which terms decide one that it has."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from flint import fmpq

from boundcalc._document import letter, pretty, unicode_signs
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula
from boundcalc._model.binding import Binding, shown
from boundcalc._model.variable import Variable
from boundcalc._numeric import evaluate, holds, point
from boundcalc._numeric.precision import with_enough_precision
from boundcalc._solve import advice, wording
from boundcalc._solve.finding import Finding, find, thoroughly
from boundcalc._solve.inequality import Truth
from boundcalc._solve.problem import Problem
from boundcalc._words import clipped, listed
from boundcalc.errors import BoundcalcError

_ADVICE_SECONDS = 1.0
_MAX_VARIABLES_TRIED = 3
_FIGURES = 6
_ORDINALS = ("first", "second", "third", "fourth")


def why_no_answer(binding: Binding, finding: Finding) -> str:
    if finding.kind == "set":
        return f"the condition holds for {wording.describe_spans(finding)}"
    variable = finding.problem.variable
    name = letter(variable.name)
    # The search leaves out 0 on a real axis, negative values, and fractions on a whole one.
    values = f"{'whole' if variable.whole else 'positive'} value of {name}"
    if variable.whole and variable.name not in binding.expansion.declared:
        values += f" from {finding.problem.axis.lo} on"
    if finding.problem.mirrored() or (variable.bounds.admits(fmpq(0)) and not variable.whole):
        values = f"value of {name}"
    truths = {part.truth for part in finding.stretches}
    if Truth.FAILS not in truths:
        if Truth.UNDEFINED in truths:
            lead, causes = (
                f"the formula is undefined for every {values} in its range",
                _undefined(finding),
            )
        else:
            sides = listed(pretty(side.stated) for side in binding.parts.on_unknowns)
            lead, causes = f"no {values} meets the side conditions", iter([sides])
    else:
        lead = f"no {values} satisfies the condition"
        if variable.counts and binding.statement.side == "upper" and binding.statement.requires:
            lead = f"no number of {variable.counts} is enough"
        causes = chain(_conflict(finding), _nearest(finding))
    details = [*islice(_what_would_work(binding, finding), 1)]
    # The sides of a published bound are not on the screen, so their sizes would say little.
    details += () if details and binding.statement.source else islice(causes, 1)
    details += _elsewhere(binding, finding)
    return ": ".join(filter(None, [lead, "; ".join(details)]))


def _undefined(finding: Finding) -> Iterator[str]:
    problem = finding.problem
    x = fmpq(problem.axis.lo) if problem.axis.is_whole else fmpq(1, 2)
    values = problem.setting.numbers | {problem.variable.name: x}
    try:
        for condition in problem.formulas[0]:
            holds(condition, values)
    except BoundcalcError as error:
        yield f"at {letter(problem.variable.name)} = {x}, {unicode_signs(str(error)).rstrip('.')}"


def _conflict(finding: Finding) -> Iterator[str]:
    """Conditions that can be met one at a time."""
    problem, said = finding.problem, []
    conditions, sides = problem.formulas
    if len(conditions) + len(sides) < 2:
        return
    for condition in conditions:
        alone = Problem(problem.variable, [condition], (), problem.setting.numbers)
        found = find(alone, _ADVICE_SECONDS, use_prover=False)
        if found.kind in ("none", "undecided"):
            return
        spans = wording.describe_spans(found.everywhere)
        said.append(f"{clipped(pretty(condition), 40)} holds for {spans}")
    yield listed(said) + (
        f", but it needs {listed(clipped(pretty(s), 40) for s in sides)}" if sides else ""
    )


def _nearest(finding: Finding) -> Iterator[str]:
    """Where a lone condition fails by least."""
    problem = finding.problem
    if len(problem.conditions) > 1:
        return
    relation, name = problem.conditions[0].relation, problem.variable.name
    best = advice.nearest_miss(problem)
    if isinstance(best, fmpq):
        values = problem.setting.numbers | {name: best}
        left, right = (evaluate(side, values, figures=_FIGURES) for side in relation.args)
        yield (
            f"of the values tried it comes nearest at {letter(name)} = {shown(best)}, "
            f"where the left side is {left} and the right {right}"
        )
        return
    lhs, rhs = relation.args
    for place, side, other in (("left", lhs, rhs), ("right", rhs, lhs)):
        end = None if name in other.names else advice.limit(problem, side, best == "small")
        if end is not None:
            yield (
                f"as {letter(name)} {'falls to 0' if best == 'small' else 'grows'}, the {place} "
                f"side tends to about {end}, against {clipped(pretty(other), 40)}"
            )


def _elsewhere(binding: Binding, finding: Finding) -> Iterator[str]:
    """Solutions that only the convention on a letter left out."""
    problem, name = finding.problem, finding.problem.variable.name
    if name in binding.expansion.declared or problem.mirrored():
        return
    with suppress(BoundcalcError):
        wider = Problem(
            Variable(name, range="(-inf, inf)"), *problem.formulas, problem.setting.numbers
        )
        if any(link.op == "==" for link in problem.formulas[0]):
            return
        found = thoroughly(wider, _ADVICE_SECONDS / 4, use_prover=False)
        if found.spans:
            yield f"with --real {name} it holds for {wording.describe_spans(found)}"


def _what_would_work(binding: Binding, finding: Finding) -> Iterator[str]:
    problem = finding.problem
    used = {name for each in problem.conditions for name in tree.variables(each.relation)}
    # Sample sizes are the first thing that a user can change, and accuracy the next.
    letters = binding.statement.letters
    ranks = {letters.examples: 0, letters.tasks: 0, letters.accuracy: 1}
    names = sorted((n for n in binding.numbers if n in used), key=lambda n: ranks.get(n, 2))
    for name in names[:_MAX_VARIABLES_TRIED]:
        other = binding.variable(name)

        def is_allowed(number: fmpq, name: str = name) -> bool:
            numbers = binding.numbers | {name: number}
            return binding.variable(name).bounds.admits(number) and all(
                holds(side.typed, numbers) for side in binding.parts.checked
            )

        if other.whole and binding.numbers[name].q != 1:
            continue
        change = advice.smallest_change(problem, other, is_allowed, _ADVICE_SECONDS)
        if change is None:
            continue
        symbol, value = letter(name), wording.grouped(change.value)
        # In a published bound, more of a count never hurts. A typed formula promises no such thing.
        if change.is_sharp and binding.statement.source and binding.statement.source.paper:
            yield f"{symbol} must be {'at least' if change.is_increase else 'at most'} {value}"
        else:
            yield f"there would be one at {symbol} = {value}"
        return


def binding_terms(binding: Binding, finding: Finding) -> Iterator[str]:
    """For each max or min in a condition that fails one step back, the term that it picks there."""
    problem, x = finding.problem, finding.step_back
    if finding.beyond is None or finding.beyond.truth is not Truth.FAILS:
        return
    pairs = zip(binding.expansion.conditions, binding.statement.conditions, strict=True)
    written = {filled.typed: original.tree for filled, original in pairs}
    for condition in problem.failing_at(x):
        parts = [*_outer_extremes(condition.relation)]
        # Quoted as the statement writes them, before a family's formulas are put in.
        quotes = [*_outer_extremes(written.get(condition.relation, condition.relation))]
        for part, quote in zip(parts, quotes if len(quotes) == len(parts) else parts, strict=True):
            try:
                index = _picked(finding, part)
            except BoundcalcError:
                continue
            ordinal = _ORDINALS[index] if index < len(_ORDINALS) else f"{index + 1}th"
            term = pretty(quote.args[index])
            yield f"the {ordinal} term of the {part.op}, {clipped(term)}"


def _outer_extremes(formula: Formula) -> Iterator[Formula]:
    """Those inside a logarithm or another function belong to a constant, not to the bound."""
    if formula.op in ("max", "min"):
        yield formula
    elif not isinstance(formula, tree.Call | tree.Applied | tree.Binder):
        for argument in formula.args:
            yield from _outer_extremes(argument)


def _picked(finding: Finding, extreme: Formula) -> int:
    setting, x = finding.problem.setting, finding.step_back

    def attempt() -> int:
        env = setting.env_at(setting.axis.number(x))
        sizes = [point.value(argument, env) for argument in extreme.args]
        pick = max if extreme.op == "max" else min
        return pick(range(len(sizes)), key=sizes.__getitem__)

    return with_enough_precision(attempt, setting.axis.bits(x))
