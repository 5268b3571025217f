"""A statement laid out for the terminal, as a paper's paragraph, and as JSON."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from boundcalc._document import (
    Block,
    Display,
    Document,
    Phrase,
    Rows,
    Section,
    as_latex,
    joined,
    maths,
    prose,
    typeset,
    words,
)
from boundcalc._document.phrases import Span
from boundcalc._formula import tree
from boundcalc._formula.latex import to_latex
from boundcalc._formula.reading import read
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula
from boundcalc._model.content import Content
from boundcalc._model.parts import Condition
from boundcalc._words import listed
from boundcalc.errors import InputError

_STATUS = {"holds": "no fault known", "fails": "false", "cited": "cited, not checked"}

_OPERAND = (
    r"(?:max|min)?\(*(?:\d+|eps|delta|alpha|beta|nu|[A-Za-z](?:_[A-Za-z0-9]+)?)\b(?![.,]\d)\)*"
)
_FORMULA_IN_WORDS = re.compile(
    rf"(\[\d+, \d+\]|\(\d+'\)|(?<![\w.,'^/-])(?!a ){_OPERAND}"
    rf"(?:(?: (?:[<>]=?|[-+=]) |[*/^]|, (?=\w+\))| (?!a |\()){_OPERAND}){{1,20}}"
    r"|\b[A-Za-z]_[A-Za-z0-9]+\b)"
)


class Writer:
    """Phrases in one statement's notation. As plain text, a formula can be typed in again."""

    def __init__(self, statement: Content) -> None:
        self.notation = {v.name: v.latex for v in statement.notation if v.latex}
        self.symbols = {v.name: v.latex for v in statement.notation if v.latex and not v.parameters}

    def formula(self, formula: Formula) -> Phrase:
        return maths(formula, self.notation, plain=to_text(formula, decimals=True))

    def words(self, text: str) -> Phrase:
        """A sentence, with each formula in it typeset whole. As text it stays as it is."""
        pieces = _FORMULA_IN_WORDS.split(text)
        return joined(
            self._typeset(p) if at % 2 else prose(p, signs=False) for at, p in enumerate(pieces)
        )

    def quoting(self, text: str, formulas: Iterable[Formula]) -> Phrase:
        """A sentence that may quote these formulas."""
        quoted = {to_text(formula): formula for formula in formulas}
        longest_first = "|".join(map(re.escape, sorted(quoted, key=len, reverse=True)))
        pieces = re.split(f"({longest_first})", text) if quoted else [text]
        return joined(
            Phrase((Span(piece, to_latex(quoted[piece], self.notation)),))
            if at % 2
            else self.words(piece)
            for at, piece in enumerate(pieces)
        )

    def legend(self, statement: Content) -> Iterator[Phrase]:
        """What each symbolic function stands for."""
        for name, variable in statement.variables.items():
            if variable.parameters:
                call = tree.Applied(name, *map(tree.Variable, variable.parameters))
                yield self.formula(call) + ": " + self.words(f"{variable.meaning}.")

    def _typeset(self, text: str) -> Phrase:
        if text[0] == "[" or text.endswith("')"):
            return Phrase((Span(text, text),))
        try:
            return Phrase((Span(text, to_latex(read(text), self.symbols)),))
        except InputError:
            return prose(text, signs=False)

    def order(self, condition: Condition) -> Phrase:
        sides = tree.relations(condition.tree)[0].lhs, condition.right
        return typeset(
            "{} = O({})".format(*(to_text(side, decimals=True) for side in sides)),
            r"{} = O\left({}\right)".format(*(to_latex(side, self.notation) for side in sides)),
        )

    def displays(self, conditions: Iterable[Condition]) -> list[Display]:
        return [Display(self.formula(c.tree), tag=c.label) for c in conditions]


def _heading(statement: Content) -> str:
    paper = statement.source and statement.source.paper
    return f"{statement.name} of {paper}" if paper else statement.name


def _errata(statement: Content) -> list[Phrase]:
    write = Writer(statement)
    return [f"Erratum {e.id}: " + write.words(f"{e.summary}.") for e in statement.errata]


def _sections(statement: Content) -> dict[str, list[Block]]:
    write = Writer(statement)
    return {
        "Assumes": [
            *map(write.words, statement.hypotheses),
            *map(write.formula, statement.assumed),
        ],
        "Needs, though print does not say so": [*map(write.formula, statement.guarded)],
        "If" if statement.concludes else "Bound": [*write.displays(statement.requires)],
        "Orders": [Display(write.order(c), tag=c.label) for c in statement.orders],
        "Then": [
            *filter(None, [write.words(statement.sense)]),
            *write.displays(statement.concludes),
        ],
        "Where": [*map(write.formula, statement.defaults)],
    }


def in_sections(statement: Content) -> Document:
    write, sections = Writer(statement), _sections(statement)
    body: list[Block] = [Section(f"{title}:", part) for title, part in sections.items() if part]
    rows = [
        (name, write.words(f"{v.meaning}; {'whole, ' if v.whole else ''}in {v.range}".lstrip("; ")))
        for name, v in statement.variables.items()
    ]
    body += [
        Section("Variables:", [Rows(rows)]) if rows else None,
        *map(write.words, statement.remarks),
    ]
    if statement.family:
        body.append(f"The {statement.family.name} family fills in the capacities.")
    if statement.follows_from:
        body.append(f"Follows from {listed(statement.follows_from)}.")
    if statement.source and statement.source.paper and not statement.is_repair:
        body.append(f"As printed: {_STATUS[statement.status]}.")
    body += _errata(statement)
    if statement.repaired:
        changes = [
            line
            for title, part in _sections(statement.repaired).items()
            for line in part
            if line not in sections.get(title, ())
        ]
        body.append(Section("Repaired (--repaired):", changes) if changes else None)
    title = ": " + write.words(statement.title) if statement.title else ""
    return Document(joined([f"{statement.id}, {_heading(statement)}", title]), body)


def in_prose(statement: Content) -> Document:
    notes = [] if statement.is_repair else _errata(statement)
    if statement.status == "fails":
        notes.insert(0, words("As printed here, it is false."))
    return Document(f"{_heading(statement)}.", list(_paragraph(statement)), notes)


def _paragraph(statement: Content) -> Iterator[Block]:
    write = Writer(statement)

    def numbered(phrase: Phrase, label: str) -> Display:
        return Display(phrase, tag=label if label.strip("()").rstrip("'").isdigit() else "")

    if assumed := [*map(write.words, statement.hypotheses), *map(write.formula, statement.assumed)]:
        yield "Assume: " + joined(assumed, "; ") + "."
    if statement.requires and statement.concludes:
        yield "If"
    yield from (numbered(write.formula(c.tree), c.label) for c in statement.requires)
    if statement.concludes:
        yield joined(["then" if statement.requires else "Then", write.words(statement.sense)], " ")
        yield from (numbered(write.formula(c.tree), c.label) for c in statement.concludes)
    if statement.orders:
        yield "In orders of growth,"
        yield from (numbered(write.order(c), c.label) for c in statement.orders)
    if statement.sense and not statement.concludes:
        yield write.words(f"Then {statement.sense}.")
    if statement.defaults:
        yield "Here"
        yield from (Display(write.formula(equation)) for equation in statement.defaults)
    if statement.guarded:
        needs = joined(map(write.formula, statement.guarded), " and ")
        yield "Though print does not say so, it needs " + needs + "."


def as_json(statement: Content) -> dict[str, Any]:
    def conditions(items: Iterable[Condition]) -> list[dict[str, str]]:
        return [{"label": c.label, "formula": to_text(c.tree)} for c in items]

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
        "hypotheses": list(map(str, statement.hypotheses)),
        "assumes": list(map(to_text, statement.assumed)),
        "guards": list(map(to_text, statement.guarded)),
        "requires": conditions(statement.requires),
        "sense": str(statement.sense),
        "concludes": conditions(statement.concludes),
        "orders": conditions(statement.orders),
        "follows_from": list(statement.follows_from),
        "remarks": list(statement.remarks),
        "errata": [{"id": e.id, "summary": e.summary} for e in statement.errata],
        "repaired": as_json(statement.repaired) if statement.repaired else None,
        "latex": as_latex(in_prose(statement)),
    }
