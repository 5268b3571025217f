"""Why a problem has no answer, and which terms decide one that it has."""

from collections.abc import Iterator
from dataclasses import replace

from flint import arb, fmpq

from boundcalc._document import letter, pretty
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula
from boundcalc._model.binding import Binding
from boundcalc._numeric import holds, point
from boundcalc._numeric.precision import with_enough_precision
from boundcalc._solve import advice, wording
from boundcalc._solve.finding import Finding, read_off
from boundcalc._solve.inequality import Truth
from boundcalc._words import clipped
from boundcalc.errors import BoundcalcError

_ADVICE_SECONDS = 1.0
_MAX_VARIABLES_TRIED = 3
_FAR_BELOW = arb(2) ** -40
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
    truths = {segment.truth for segment in finding.segments}
    if Truth.FAILS not in truths:
        if Truth.UNDEFINED in truths:
            return f"the formula is undefined for every {values} in its range"
        return f"no {values} meets the side conditions"
    if variable.counts and binding.statement.side == "upper" and binding.statement.requires:
        lead = f"no number of {variable.counts} is enough"
    else:
        lead = f"no {values} satisfies the condition"
    details = [*_what_would_work(binding, finding)][:1] or [*_where_it_tends(finding)][:1]
    return ": ".join([lead, *details])


def also_holds(finding: Finding) -> Iterator[str]:
    """A condition that is true at first, then false, then true for good has two readings."""
    problem, axis = finding.problem, finding.problem.axis
    if finding.kind != "least" or finding.beyond is None:
        return
    start = axis.lo if axis.is_whole or axis.lo > 0 else (finding.step_back * _FAR_BELOW).mid()
    if len(finding.spans) > 1:
        earlier = replace(finding, spans=finding.spans[:-1])
    elif all(each.at(start) is Truth.HOLDS for each in problem.everything):
        lower = problem.up_to(finding.step_back)
        earlier = read_off(lower, lower.segments(_ADVICE_SECONDS, use_prover=False))
    else:
        return
    if earlier.spans:
        yield f"It also holds for {wording.describe_spans(earlier)}."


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


def _where_it_tends(finding: Finding) -> Iterator[str]:
    problem = finding.problem
    name = problem.variable.name
    if problem.axis.hi is not None or len(problem.conditions) > 1:
        return
    relation = problem.conditions[0].relation
    for place, side, other in (("left", *relation.args), ("right", *relation.args[::-1])):
        if name not in tree.variables(other) and (end := advice.limit(problem, side)) is not None:
            yield (
                f"as {letter(name)} grows, the {place} side tends to about {end}, "
                f"against {clipped(pretty(other), 40)}"
            )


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
