"""Builds a table of the statements themselves: what each assumes, requires and concludes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from boundcalc._document import Phrase, joined, maths, prose, typeset, with_maths, words
from boundcalc._document.columns import Heading
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, relations, substitute, variables
from boundcalc._model import Family, Statement, Variable
from boundcalc._model.binding import bind
from boundcalc._report import table_words
from boundcalc._report.bibtex import papers_of
from boundcalc._report.table_cells import Label, Sheet, given
from boundcalc._report.table_numbers import Look
from boundcalc._report.table_series import names_used
from boundcalc._solve.solver import has_other_formulas

_Line = tuple[str, Label]


def formula_sheet(
    statements: Sequence[Statement], family: Family | None, fixed: Mapping[str, Any], look: Look
) -> Sheet:
    """With a family or values, the formulas are shown with those filled in."""
    used = {s: names_used(s, family, ["_"], fixed) for s in statements}
    known = frozenset().union(*used.values())
    rows = []
    for index, statement in enumerate(statements):
        values = {k: v for k, v in fixed.items() if k in used[statement] or k not in known}
        name = table_words.cited(statement)
        if table_words.is_typed(statement):
            name = words(f"Formula {index + 1}")
        if look.names_families and statement.family:
            name += f", {statement.family.title or statement.family.name}"
        name = with_maths(look.headings[index].strip()) if look.headings else name
        for part, content in _lines(
            statement, statement.family if look.names_families else family, values
        ):
            rows.append((_words(name), _words(words(part)), content))
    lead = with_maths(look.caption.strip() or "The statements, with their conditions")
    return Sheet(
        tuple(Heading(name.lower(), words(name)) for name in ("Result", "Part", "Statement")),
        tuple(rows),
        2,
        table_words.caption(lead, statements, family, fixed),
        look.label,
        (),
        {},
        papers_of(statements),
        {
            "targets": [table_words.target_json(s, s.errata) for s in statements],
            "family": family.name if family else None,
            "values": {name: given(value).text for name, value in fixed.items()},
        },
        is_prose=True,
    )


def _lines(
    statement: Statement, family: Family | None, values: Mapping[str, Any]
) -> Iterator[_Line]:
    if statement.hypotheses:
        yield "given", _words(prose("; ".join(statement.hypotheses)))
    formulas = list(_formulas(statement, family, values))
    yield from formulas
    if statement.requires and (statement.concludes or statement.sense):
        yield "then", _words(table_words.conclusion(statement))
    elif statement.sense:
        yield "holds", _words(prose(statement.sense))
    for condition in statement.orders:
        (link,) = relations(condition.tree)
        left, right = (_maths(side, table_words.notation_of(statement)) for side in link.args)
        latex = rf"{left.phrase.formula} = O\left({right.phrase.formula}\right)"
        yield "order", _words(typeset(f"{left.text} = O({right.text})", latex))
    errata = statement.errata
    if (family or values) and statement.conditions:
        errata = bind(statement, values, family, partial=True).expansion.errata
    for erratum in errata:
        summary = "repaired here" if statement.is_repair else erratum.summary
        if statement.status == "fails":
            summary += " (the printed statement is refuted)"
        yield "erratum", _words(prose(f"{erratum.id}: {summary}"))
    if statement.repaired and has_other_formulas(statement):
        printed = {label.text for _, label in formulas}
        for _, label in _formulas(statement.repaired, family, values):
            if label.text not in printed:
                yield "repaired", label


def _formulas(
    statement: Statement, family: Family | None, values: Mapping[str, Any]
) -> Iterator[_Line]:
    sides: Sequence[Formula] = [*statement.assumed, *statement.guarded]
    conditions = [condition.tree for condition in statement.conditions]
    is_filled = bool((family or values) and conditions)
    if is_filled:
        binding = bind(statement, values, family, partial=True)
        sides = [substitute(side.tree, binding.trees) for side in binding.parts.unchecked]
        conditions = [substitute(c.tree, binding.trees) for c in binding.expansion.conditions]
    notation = table_words.notation_of(statement, functions=not is_filled)
    limited = [v for v in statement.variables.values() if v.bounds.high and v.name not in values]
    asked = {name for formula in conditions for name in variables(formula)}
    if ranges := [_range(variable) for variable in limited if variable.name in asked]:
        yield "for", _words(joined(ranges, ", "))
    for side in dict.fromkeys(sides):
        yield "where", _maths(side, notation)
    for formula in conditions:
        if table_words.is_typed(statement):
            yield "is", _maths(table_words.without_blank(formula), notation)
        else:
            yield "if" if statement.requires else "states", _maths(formula, notation)
    for equation in () if is_filled else statement.defaults:
        yield "with", _maths(equation, notation)


def _range(variable: Variable) -> Phrase:
    return joined([table_words.symbol(variable), words(f" ∈ {variable.bounds}")])


def _words(phrase: Phrase) -> Label:
    return Label(phrase.plain, phrase.plain, phrase)


def _maths(formula: Formula, notation: Mapping[str, str]) -> Label:
    return _words(maths(formula, notation, to_text(formula, decimals=True)))
