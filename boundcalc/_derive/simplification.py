"""What `simplify` returns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from boundcalc._derive import wording
from boundcalc._derive.algebra import is_constant
from boundcalc._derive.proving import Check, Setting
from boundcalc._derive.rules import a, b, c
from boundcalc._derive.sentences import Notation, notation, phrase, say, series
from boundcalc._document import (
    BLANK,
    Aligned,
    Block,
    Display,
    Document,
    Phrase,
    Result,
    Section,
    Text,
    maths,
    typeset,
)
from boundcalc._formula import tree
from boundcalc._formula.latex import to_latex
from boundcalc._formula.reading import read, to_sympy
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Relation
from boundcalc._model.binding import Binding
from boundcalc._model.letters import LETTERS
from boundcalc._numeric import evaluate
from boundcalc._solve.evaluation import BARE
from boundcalc._solve.wording import errata_line, plain, provenance, setting_line
from boundcalc.errors import BoundcalcError

_FIGURES = 8
_PARTS = ("a", "b", "floor", "gain", "limit", "order")
_STANDING = {True: "Proved: ", False: "Not proved: ", None: ""}
_INFINITE = {tree.INFINITY: "inf", tree.MINUS_INFINITY: "-inf"}


@dataclass(frozen=True)
class Finding:
    """A sentence on one part of the output. `proved` is None for a remark that claims nothing."""

    text: str
    proved: bool | None
    checks: tuple[Check, ...] = ()

    def __str__(self) -> str:
        return _STANDING[self.proved] + self.text


def _view(name: str) -> Any:
    return property(lambda self: to_sympy(self.parts[name]) if name in self.parts else None)


@dataclass(frozen=True)
class Simplified:
    """One bound, for SymPy. A part that does not apply, or that was not established, is None.

    formula   the relation, whose right side equals the original under the assumptions
    a, b      the right side is a + b/n, or the larger of that and `floor`
    gain      the right side at one task over the right side at n; it lies between 1 and n
    limit     of the right side as n grows; may be `sympy.oo`
    order     the right side is O of this, in the chosen variables
    """

    relation: Relation
    label: str = ""
    parts: Mapping[str, Formula] = field(default_factory=dict, hash=False)
    findings: tuple[Finding, ...] = ()
    provisos: tuple[Relation, ...] = ()

    a, b, floor, gain, limit, order = map(_view, _PARTS)

    @property
    def formula(self) -> Any:
        return to_sympy(self.relation)

    def having(self, **parts: Formula) -> "Simplified":
        return replace(self, parts={**self.parts, **parts})

    def noting(self, *findings: Finding) -> "Simplified":
        return replace(self, findings=(*self.findings, *findings))

    def to_json(self) -> dict[str, Any]:
        texts = {name: _INFINITE.get(part) or to_text(part) for name, part in self.parts.items()}
        values = {"formula": self.relation.rhs, **self.parts}
        return {
            "label": self.label,
            "formula": to_text(_headline(self)),
            **{name: texts.get(name) for name in _PARTS},
            "values": {name: v for name, part in values.items() if (v := _value(part, 20))},
            "provisos": [*map(to_text, self.provisos)],
            "findings": [
                {"text": f.text, "proved": f.proved, "checks": [c.to_json() for c in f.checks]}
                for f in self.findings
            ],
        }


@dataclass(frozen=True, repr=False)
class Simplification(Result):
    """`bounds` has an entry for each bound of the statement. `result["m"]` is the one on m."""

    bounds: tuple[Simplified, ...]
    _binding: Binding = field(compare=False)
    _known: Setting = field(compare=False)

    def __getitem__(self, key: int | str) -> Simplified:
        if isinstance(key, int):
            return self.bounds[key]
        for bound in self.bounds:
            if key in (bound.label, to_text(bound.relation.lhs)):
                return bound
        raise KeyError(key)

    @property
    def assumptions(self) -> list[str]:
        """What the proofs rest on: the ranges of the variables, and the conditions."""
        return self._known.assumptions

    def to_json(self) -> dict[str, Any]:
        data = {"bounds": [b.to_json() for b in self.bounds], "assumptions": self.assumptions}
        return data | provenance(self._binding)

    def document(self) -> Document:
        binding = self._binding
        names = notation(binding.expansion.declared, functions=False)
        body: list[Block] = []
        for bound in self.bounds:
            rows: list[Block] = [Aligned([[*row, ""] for row in _rows(bound, names)])]
            for finding in bound.findings:
                rows.append(phrase(say("{}{}", _STANDING[finding.proved], finding.text), names))
                rows.append(wording.checks((c for c in finding.checks if not c), names, indent=2))
            head = Display(with_value(_headline(bound), names), tag=bound.label)
            body += [head, Section("", rows), BLANK]
        unfilled = [
            tree.Variable(name) for name, v in self._known.variables.items() if v.parameters
        ]
        notes = [
            ("" if binding.statement.source else "From ") + setting_line(binding),
            say("Assuming {}.", series(self.assumptions, "; ")) if self.assumptions else "",
            say("{}: the value at the bound's own arguments, such as its radius.", series(unfilled))
            if unfilled
            else "",
            errata_line(binding),
        ]
        return Document("", body, [phrase(note, names) for note in notes if note])


def _headline(bound: Simplified) -> Formula:
    return bound.relation.rhs if bound.relation.lhs == BARE else bound.relation


def _rows(bound: Simplified, names: Notation) -> Iterator[tuple[Text, Phrase]]:
    parts, n = bound.parts, tree.Variable(LETTERS.tasks)
    yield from (("provided", maths(proviso, names)) for proviso in bound.provisos)
    if "a" in parts:
        yield "form", maths(tree.call("max", a + b / n, *[c] * ("floor" in parts)))
    for letter, name in ((a, "a"), (b, "b"), (c, "floor")):
        if name in parts:
            yield "", with_value(tree.equal(letter, parts[name]), names)
    if "gain" in parts:
        yield "gain", maths(read(f"1 <= G <= {LETTERS.tasks}"))
    if (limit := parts.get("limit")) is not None:
        value = maths(limit, names, _INFINITE[limit]) if limit in _INFINITE else None
        yield phrase(say("as {} grows", n)), value or with_value(limit, names)
    if (order := parts.get("order")) is not None:
        latex = rf"O\left({to_latex(order, names)}\right)"
        yield "order", typeset(f"O({maths(order).plain})", latex)


def with_value(formula: Formula, names: Notation) -> Phrase:
    value = _value(formula.rhs if isinstance(formula, Relation) else formula, _FIGURES)
    near = typeset(f" ≈ {value}", rf"\approx {to_latex(read(value))}") if value else ""
    return maths(formula, names) + near


def _value(formula: Formula, figures: int) -> str:
    """To the nearest, for a constant that is not already a plain number."""
    if formula in _INFINITE or isinstance(formula, tree.Number) or not is_constant(formula):
        return ""
    try:
        return plain(evaluate(formula, figures=figures))
    except BoundcalcError:
        return ""
