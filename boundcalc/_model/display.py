"""A statement as plain text, LaTeX, Markdown and JSON."""

from collections.abc import Callable, Iterator
from typing import Any

import sympy

from boundcalc._document.latex_words import latex_text
from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula, to_latex, to_text
from boundcalc._model.statement import Condition, Family, Statement
from boundcalc._words import listed, markdown_text

_STATUS = {"holds": "no fault known", "fails": "false", "cited": "cited, not checked"}


def _text(formula: Formula) -> str:
    return to_text(formula, decimals=True)


def _heading(statement: Statement) -> str:
    source = statement.source
    return statement.name + (f" of {source.paper}" if source and source.paper else "")


def _defaults(statement: Statement) -> list[Formula]:
    """Equations for the plain variables that the statement itself defines."""
    variables, shown = statement.variables, {}
    for definition in statement.definitions:
        variable = variables.get(definition.name)
        is_circular = any(name in shown for name in tree.variables(definition.formula))
        if variable and not variable.parameters and not (definition.identity and is_circular):
            name = sympy.Symbol(definition.name)
            shown[definition.name] = tree.call(sympy.Eq, name, definition.formula)
    return list(shown.values())


def _labelled(condition: Condition, body: str) -> str:
    return f"{body}    {condition.label}".rstrip()


def _order(condition: Condition, show: Callable[[Formula], str], template: str) -> str:
    return template.format(show(condition.formula.lhs), show(condition.bound))


def _sections(statement: Statement) -> dict[str, list[str]]:
    """The statement itself, under its headings."""
    concludes = [_labelled(c, _text(c.formula)) for c in statement.concludes]
    return {
        "Assumes": [*statement.hypotheses, *map(_text, statement.assumes)],
        "Needs, though print does not say so": [*map(_text, statement.guards)],
        "If" if statement.concludes else "Bound": [
            _labelled(c, _text(c.formula)) for c in statement.requires
        ],
        "Orders": [_labelled(c, _order(c, _text, "{} = O({})")) for c in statement.orders],
        "Then": [*filter(None, [statement.sense]), *concludes],
        "Where": [*map(_text, _defaults(statement))],
    }


def _block(heading: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield "\n".join([f"{heading}:", *(f"  {line}" for line in lines)])


def _variable_lines(statement: Statement) -> list[str]:
    rows = [
        (name, f"{v.meaning}; {'whole, ' * v.whole}in {v.range}".lstrip("; "))
        for name, v in statement.variables.items()
    ]
    width = max((len(name) for name, _ in rows), default=0)
    return [f"{name:<{width}}  {about}" for name, about in rows]


def _facts(statement: Statement) -> list[str]:
    lines = list(statement.remarks)
    if statement.family:
        lines.append(f"The {statement.family.name} family fills in the capacities.")
    if statement.follows_from:
        lines.append(f"Follows from {listed(statement.follows_from)}.")
    if statement.source and statement.source.paper and not statement.is_repair:
        lines.append(f"As printed: {_STATUS[statement.status]}.")
    return lines + [f"Erratum {erratum.id}: {erratum.summary}." for erratum in statement.errata]


def statement_text(statement: Statement) -> str:
    sections = _sections(statement)
    blocks = [text for heading, lines in sections.items() for text in _block(heading, lines)]
    blocks += _block("Variables", _variable_lines(statement))
    blocks += _facts(statement)
    if statement.repaired:
        before = {line for lines in sections.values() for line in lines}
        mended = _sections(statement.repaired)
        changes = [line for lines in mended.values() for line in lines if line not in before]
        now_assumed = [line for line in mended["Assumes"] if line not in sections["Assumes"]]
        blocks += _block("Repaired (--repaired)", list(dict.fromkeys([*now_assumed, *changes])))
    title = f": {statement.title}" if statement.title else ""
    return "\n".join([f"{statement.id}, {_heading(statement)}{title}", *blocks])


def _paragraphs(
    statement: Statement, words: Callable[[str], str], display: Callable[[str], str]
) -> list[str]:
    """The statement as prose with displayed formulas."""
    notation = {v.name: v.latex for v in statement.notation if v.latex}

    def maths(formula: Formula) -> str:
        return to_latex(formula, notation)

    def displays(conditions: Any, body: Callable[[Condition], str]) -> list[str]:
        tags = [c.label if c.label.strip("()").rstrip("'").isdigit() else "" for c in conditions]
        return [
            display(body(c) + (rf" \tag*{{{tag}}}" if tag else ""))
            for c, tag in zip(conditions, tags, strict=True)
        ]

    assumed = [*map(words, statement.hypotheses), *(f"${maths(f)}$" for f in statement.assumes)]
    parts = [f"Assume: {'; '.join(assumed)}."] if assumed else []
    if statement.requires:
        parts += ["If"] * bool(statement.concludes)
        parts += displays(statement.requires, lambda c: maths(c.formula))
    if statement.concludes:
        parts.append(words(f"{'then' if statement.requires else 'Then'} {statement.sense}"))
        parts += displays(statement.concludes, lambda c: maths(c.formula))
    if statement.orders:
        parts.append("In orders of growth,")
        parts += displays(statement.orders, lambda c: _order(c, maths, r"{} = O\left({}\right)"))
    if statement.sense and not statement.concludes:
        parts.append(words(f"Then {statement.sense}."))
    if defaults := _defaults(statement):
        parts += ["Here", *(display(maths(equation)) for equation in defaults)]
    if statement.guards:
        needs = listed(f"${maths(guard)}$" for guard in statement.guards)
        parts.append(f"Though print does not say so, it needs {needs}.")
    if not statement.is_repair:
        parts += [words(f"Erratum {e.id}: {e.summary}.") for e in statement.errata]
    return parts


def statement_latex(statement: Statement) -> str:
    lead = rf"\noindent\textbf{{{latex_text(_heading(statement))}.}}"
    parts = _paragraphs(statement, _words_in_latex, lambda body: rf"\[ {body} \]")
    return "\n".join([r"\begin{flushleft}", lead, *parts, r"\end{flushleft}"])


def _words_in_latex(text: str) -> str:
    escaped = latex_text(text)
    for words, maths in (("1 - delta/2", r"1 - \delta/2"), ("1 - delta", r"1 - \delta")):
        escaped = escaped.replace(words, f"${maths}$")
    return escaped


def statement_markdown(statement: Statement) -> str:
    lead = f"**{markdown_text(_heading(statement))}.** {markdown_text(statement.title)}"
    return "\n\n".join([lead, *_paragraphs(statement, markdown_text, lambda body: f"$${body}$$")])


def statement_json(statement: Statement) -> dict[str, Any]:
    def conditions(items: Any) -> list[dict[str, str]]:
        return [{"label": c.label, "formula": to_text(c.formula)} for c in items]

    return {
        "id": statement.id,
        "title": statement.title,
        "source": str(statement.source) if statement.source else None,
        "is_repair": statement.is_repair,
        "status": statement.status,
        "variables": {
            name: {"meaning": v.meaning, "range": v.range, "whole": v.whole}
            for name, v in statement.variables.items()
        },
        "hypotheses": list(statement.hypotheses),
        "assumes": [to_text(formula) for formula in statement.assumes],
        "guards": [to_text(formula) for formula in statement.guards],
        "requires": conditions(statement.requires),
        "sense": statement.sense,
        "concludes": conditions(statement.concludes),
        "orders": conditions(statement.orders),
        "follows_from": list(statement.follows_from),
        "remarks": list(statement.remarks),
        "errata": [{"id": e.id, "summary": e.summary} for e in statement.errata],
        "repaired": statement_json(statement.repaired) if statement.repaired else None,
        "latex": statement_latex(statement),
    }


def family_inputs(family: Family) -> list[str]:
    """The values that a family asks for, leaving out those that it works out from others."""
    defined = {definition.name: definition for definition in family.definitions}
    functions = {v.name: v.parameters for v in family.notation if v.parameters}
    arguments = {name for parameters in functions.values() for name in parameters}
    used = dict.fromkeys(name for d in family.definitions for name in tree.variables(d.formula))
    first_identity = next((d.name for d in family.definitions if d.identity), None)
    return [
        f"log{name}" if f"log{name}" in functions else name
        for name in used
        if name not in arguments
        and (name not in defined or (defined[name].identity and name != first_identity))
    ]
