"""The sentences in which solutions and evaluations are reported."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from flint import arb, fmpq

from boundcalc._document import Phrase, letter, pretty, typeset, unicode_signs
from boundcalc._formula import tree
from boundcalc._formula.decimals import digits
from boundcalc._formula.latex import name_to_latex, to_latex
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula
from boundcalc._model.binding import Binding, shown
from boundcalc._model.family import Family
from boundcalc._model.variable import Variable
from boundcalc._numeric import Real
from boundcalc._numeric.real import DIGITS
from boundcalc._solve.axis import Position
from boundcalc._solve.finding import Finding, Span, Value
from boundcalc._solve.inequality import Truth
from boundcalc._words import clipped, listed

_LONGEST_GROUPED = 60


def plain(value: Value) -> str:
    """As JSON holds it: integers in full."""
    return digits(value) if isinstance(value, int) else str(value)


def grouped(value: Value) -> str:
    text = plain(value)
    return f"{value:,}" if isinstance(value, int) and len(text) <= _LONGEST_GROUPED else text


def setting_line(binding: Binding) -> str:
    """Theorem 12, threshold network 10-6-3, ε = 0.1, δ = 0.05."""
    statement = binding.statement
    name = statement.name if statement.source else clipped(statement.title or statement.id, 2000)
    if "." in statement.id and statement.source and statement.source.paper:
        name += f" of {statement.source.paper}"
    return ", ".join(filter(None, [name, described(binding.expansion.family, binding.given)]))


def described(family: Family | None, values: Mapping[str, fmpq | Formula]) -> str:
    title, rest = family.describe(values) if family else ("", values)
    return ", ".join(filter(None, [title, *(f"{letter(k)} = {shown(v)}" for k, v in rest.items())]))


def equation(name: str, value: Value) -> Phrase:
    return typeset(f"{letter(name)} = {grouped(value)}", f"{name_to_latex(name)} = {latex(value)}")


def total(variable: Variable, value: Value, per: Variable, count: int) -> str:
    """(21 tasks, 16,993,914 examples in all)."""
    things = variable.counts.split(" per ")[0]
    return f"({grouped(count)} {per.counts}, {grouped(int(value) * count)} {things} in all)"


def describe_span(finding: Finding, span: Span) -> str:
    """m ≥ 5, or 0.1 ≤ ε < 1."""
    name = letter(finding.problem.variable.name)
    start, end = (
        (grouped(value), is_open is not None)
        if value is not None
        else own and (str(own.value), own.is_open)
        for value, is_open, own in zip(
            span.ends, span[2:], finding.problem.axis.bounds, strict=True
        )
    )
    if not (start and end):
        if end:
            return f"{name} {'<' if end[1] else '≤'} {end[0]}"
        return f"{name} {'>' if start[1] else '≥'} {start[0]}" if start else f"every {name}"
    if start == end:
        return f"{name} = {start[0]}"
    return f"{start[0]} {'<' if start[1] else '≤'} {name} {'<' if end[1] else '≤'} {end[0]}"


def describe_spans(finding: Finding, spans: Sequence[Span] | None = None) -> str:
    chosen = finding.spans if spans is None else spans
    said = [describe_span(finding, _brief(s) if finding.kind == "undecided" else s) for s in chosen]
    return listed([*said[:6], f"{len(said) - 6} more ranges"] if len(said) > 7 else said)


def _brief(span: Span) -> Span:
    """Where a search merely stopped, the last of a thousand digits tell nothing."""
    lo, hi = span.lo, span.hi
    if isinstance(lo, int) and isinstance(hi, int) and hi > max(2 * lo, 10**_LONGEST_GROUPED):
        return Span(lo, Real(hi, 0, "exact").shortened(3, "down"))
    return span


def certificate_sentence(finding: Finding) -> str:
    span = describe_span(finding, finding.spans[-1])
    value, beyond = finding.value, finding.beyond
    if finding.is_limit and any(s.truth in (Truth.HOLDS, Truth.UNKNOWN) for s in finding.stretches):
        return f"fails at 0.{'9' * DIGITS} and holds nearer to 1, so the limit, rounded up, is 1"
    if finding.is_limit:
        return f"no value meets the condition, so the limit is {value}, which always holds"
    if finding.kind == "least" and finding.spans[-1].lo == finding.spans[-1].hi:
        return f"holds for {span}, and for no larger value"
    if finding.problem.may_have_gaps:
        span += " at which the formula has a value"
    elif finding.problem.edge and finding.kind == "least":
        span += ", where the formula's domain ends"
    if finding.kind == "only":
        return f"holds for {span} and for no other value"
    if isinstance(value, Real):
        if beyond and value not in finding.spans[-1][:2]:
            return f"holds for all {span}; a concluded bound is rounded {value.rounding}, outwards"
        how = (
            "exact" if value.rounding == "exact" else f"rounded {value.rounding} in its last digit"
        )
        return f"holds for all {span}; the boundary is {how}"
    if finding.kind == "greatest":
        return f"holds for all {span}, and for no larger value"
    if beyond is None:
        return f"holds for every {span}, the whole range"
    return f"{beyond.truth.value} at {grouped(finding.step_back)} and holds for every {span}"


def undecided_sentence(finding: Finding) -> str:
    """How far an unfinished search got."""
    name = letter(finding.problem.variable.name)
    open_ones = [part for part in finding.stretches if part.truth is Truth.UNKNOWN]
    known = f"it holds for {describe_spans(finding)}" if finding.spans else "no solution was found"
    if not open_ones:
        return "not settled: it holds on a range too narrow for the digits of an answer."
    low, high = (end and end.value for end in finding.problem.axis.bounds)
    first, last = open_ones[0 if len(open_ones) > 3 else -1].lo, open_ones[-1].hi
    lo, hi = first.place if first else low, last.place if last else high
    start = "-oo" if lo is None else _rough(lo)
    if hi is None:
        region = f"from {name} = {start} on"
    else:
        region = (
            f"near {name} = {start}"
            if start == _rough(hi)
            else f"for {name} from {start} to {_rough(hi)}"
        )
    return clipped(f"not settled: {known}, but nothing is established {region}.", 600)


def _rough(position: Position) -> str:
    if isinstance(position, int) and position.bit_length() < 64:
        return grouped(position)
    return str(arb(position).str(12, radius=False))


def notes(binding: Binding, for_author: bool = False) -> Iterable[str]:
    """What the reader should know beside the figure. An author's own bound needs no caveat."""
    parts = binding.parts
    is_published = binding.statement.source and binding.statement.source.paper
    if binding.statement.status == "cited" and (is_published or not for_author):
        how = "cited" if is_published else "taken as written"
        if not is_published and (premises := binding.statement.follows_from):
            how = f"derived from {listed(premises)}, taken as written and"
        else:
            how += ","
        yield f"The statement is {how} not checked; only the arithmetic is certified."
    for condition in parts.set_aside:
        subject = tree.relations(condition.tree)[0].lhs
        label = condition.label or "A further condition"
        yield f"{label}, on {pretty(subject)}, is not included: it needs more values."
    if parts.unchecked:
        assumed = listed(dict.fromkeys(unicode_signs(str(side)) for side in parts.unchecked))
        yield f"Assumed, not checked: {assumed}."
    if (
        not (binding.statement.requires and binding.statement.concludes)
        and binding.statement.orders
    ):
        yield from binding.statement.remarks


def guarantee(binding: Binding) -> str:
    statement = binding.statement
    if not (statement.requires and statement.concludes):
        return ""
    follows = listed(pretty(condition.tree) for condition in statement.concludes)
    return f"Then {unicode_signs(statement.sense)}{': ' if statement.sense else ''}{follows}."


def errata_line(binding: Binding) -> str:
    errata = binding.expansion.errata
    if binding.statement.is_repair:
        ids = listed(dict.fromkeys(erratum.id for erratum in errata))
        return f"This is the repaired statement (see erratum {ids})." if ids else ""
    entries = "; ".join(f"{erratum.id}: {unicode_signs(erratum.summary)}" for erratum in errata)
    refuted = (
        "This is the printed statement, which is refuted. "
        if binding.statement.status == "fails"
        else ""
    )
    return (refuted + (f"Erratum {entries}." if errata else "")).strip()


def provenance(binding: Binding) -> dict[str, Any]:
    """The JSON keys that say what was asked."""
    statement, family = binding.statement, binding.expansion.family
    return {
        "target": statement.id if statement.source else statement.title or statement.id,
        "is_repair": statement.is_repair,
        "refuted": statement.status == "fails",
        "family": family.name if family else None,
        "values": {name: to_text(value, decimals=True) for name, value in binding.trees.items()},
        "errata": list(dict.fromkeys(erratum.id for erratum in binding.expansion.errata)),
    }


def latex(value: Value) -> str:
    return grouped(value).replace(",", "{,}") if isinstance(value, int) else to_latex(value.tree())
