"""What `simplify` returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import sympy
from sympy import Symbol

from boundcalc._derive import typesetting
from boundcalc._derive.algebra import is_constant
from boundcalc._derive.bound import shown
from boundcalc._derive.proving import Check, Setting
from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula, parse, to_latex, to_text
from boundcalc._model.binding import Binding
from boundcalc._numeric import evaluate
from boundcalc._solve import wording
from boundcalc._solve.evaluation import BARE
from boundcalc._words import listed
from boundcalc.errors import BoundcalcError

_FIGURES = 8
_GAIN = parse("1 <= G <= n")
_PARTS = ("a", "b", "floor", "gain", "limit", "order")
_STANDING = {True: "Proved: ", False: "Not proved: ", None: ""}


@dataclass(frozen=True)
class Finding:
    """A sentence on one part of the output. `proved` is None for a remark that claims nothing."""

    text: str
    proved: bool | None
    checks: tuple[Check, ...] = ()

    def __str__(self) -> str:
        return _STANDING[self.proved] + self.text


@dataclass(frozen=True)
class Simplified:
    """One bound. A part that does not apply, or that was not established, is None.

    formula   the relation, whose right side equals the original under the assumptions
    a, b      the right side is a + b/n, or the larger of that and `floor`
    gain      the right side at one task over the right side at n; it lies between 1 and n
    limit     of the right side as n grows; may be `sympy.oo`
    order     the right side is O of this, in the chosen variables
    """

    formula: Formula
    label: str = ""
    a: Formula | None = None
    b: Formula | None = None
    floor: Formula | None = None
    gain: Formula | None = None
    limit: Formula | None = None
    order: Formula | None = None
    findings: tuple[Finding, ...] = ()

    def to_json(self) -> dict[str, Any]:
        parts = {name: getattr(self, name) for name in _PARTS}
        return {
            "label": self.label,
            "formula": to_text(_headline(self)),
            **{name: None if part is None else _text(part) for name, part in parts.items()},
            "values": {
                name: value
                for name, part in {"formula": self.formula.rhs, **parts}.items()
                if (value := _value(part, 20))
            },
            "findings": [
                {"text": f.text, "proved": f.proved, "checks": [c.to_json() for c in f.checks]}
                for f in self.findings
            ],
        }


@dataclass(frozen=True, repr=False)
class Simplification:
    """`bounds` has an entry for each bound of the statement. `result["m"]` is the one on m."""

    bounds: tuple[Simplified, ...]
    _binding: Binding = field(compare=False)
    _known: Setting = field(compare=False)

    def __getitem__(self, key: int | str) -> Simplified:
        if isinstance(key, int):
            return self.bounds[key]
        for bound in self.bounds:
            if key in (bound.label, to_text(bound.formula.lhs)):
                return bound
        raise KeyError(key)

    @property
    def assumptions(self) -> list[str]:
        """What the proofs rest on: the ranges of the variables, and the conditions."""
        ranges = [
            f"{'whole ' * v.whole}{name} in {v.range}"
            for name, v in self._known.variables.items()
            if v.whole or any(v._bounds)
        ]
        return [*ranges, *map(shown, self._known.facts)]

    def _notes(self) -> list[str]:
        binding = self._binding
        unfilled = [name for name, v in self._known.variables.items() if v.parameters]
        lines = [("" if binding.statement.source else "From ") + wording.setting_line(binding)]
        lines += [f"Assuming {'; '.join(self.assumptions)}." if self.assumptions else ""]
        if unfilled:
            lines.append(
                f"{listed(unfilled)}: the value at the bound's own arguments, such as its radius."
            )
        return list(filter(None, [*lines, wording.errata_line(binding)]))

    def to_json(self) -> dict[str, Any]:
        data = {"bounds": [b.to_json() for b in self.bounds], "assumptions": self.assumptions}
        return data | wording.provenance(self._binding)

    def __str__(self) -> str:
        blocks = []
        for bound in self.bounds:
            (_, first), *rows = [(c, _row_text(f, kind)) for c, f, kind in _rows(bound)]
            lines = [f"{first}   {bound.label}".rstrip()]
            lines += [f"  {caption:<12}{text}" for caption, text in rows]
            for finding in bound.findings:
                lines += [f"  {finding}", *(f"    {c}" for c in finding.checks if not c)]
            blocks.append("\n".join(lines))
        return wording.unicode_signs("\n\n".join([*blocks, "\n".join(self._notes())]).rstrip())

    __repr__ = __str__

    def _latex_rows(self, bound: Simplified) -> list[tuple[str, str]]:
        names = typesetting.notation(self._binding.expansion.declared, functions=False)

        def latex(formula: Formula, template: str) -> str:
            body = r"\infty" if formula is sympy.oo else to_latex(formula, names)
            value = _value(formula.rhs if formula.is_Relational else formula, _FIGURES)
            body = rf"O\left({body}\right)" if template == "order" else body
            return body + (rf" \approx {to_latex(parse(value))}" if value else "")

        return [(caption, latex(formula, kind)) for caption, formula, kind in _rows(bound)]

    def to_latex(self, *, standalone: bool = False) -> str:
        """`align*` displays, which need amsmath, amssymb and graphicx."""
        lines = []
        for bound in self.bounds:
            lines += typesetting.aligned(self._latex_rows(bound))
            lines += [typesetting.words(str(finding)) + r"\par" for finding in bound.findings]
        lines += [r"\medskip", *(typesetting.words(note) + r"\par" for note in self._notes())]
        body = typesetting.paragraphs(lines)
        return typesetting.document(body) if standalone else body

    def _repr_markdown_(self) -> str:
        blocks = [
            wording.markdown([self._latex_rows(bound)[0][1]], []) + "\n\n" for bound in self.bounds
        ]
        return "".join(blocks) + f"```text\n{self}\n```"


def _headline(bound: Simplified) -> Formula:
    return (
        bound.formula.rhs
        if bound.formula.lhs.is_Symbol and bound.formula.lhs.name == BARE.name
        else bound.formula
    )


def _rows(bound: Simplified) -> Iterator[tuple[str, Formula, str]]:
    """A caption, a formula, and whether that is an order."""
    yield bound.label, _headline(bound), ""
    if bound.a is not None:
        yield "form", parse("a + b/n" if bound.floor is None else "max(a + b/n, c)"), ""
        yield "", _equation("a", bound.a), ""
        yield "", _equation("b", bound.b), ""
    if bound.floor is not None:
        yield "", _equation("c", bound.floor), ""
    if bound.gain is not None:
        yield "gain", _GAIN, ""
    if bound.limit is not None:
        yield "as n grows", bound.limit, ""
    if bound.order is not None:
        yield "order", bound.order, "order"


def _equation(name: str, value: Formula) -> Formula:
    return tree.call(sympy.Eq, Symbol(name), value)


def _text(formula: Formula, decimals: bool = False) -> str:
    return "inf" if formula is sympy.oo else to_text(formula, decimals=decimals)


def _row_text(formula: Formula, kind: str) -> str:
    text = _text(formula, decimals=True)
    value = _value(formula.rhs if formula.is_Relational else formula, _FIGURES)
    return f"O({text})" if kind == "order" else f"{text} ≈ {value}" if value else text


def _value(formula: Formula | None, figures: int) -> str:
    """To the nearest, for a constant that is not already a plain number."""
    if formula is None or formula is sympy.oo or formula.is_Rational or not is_constant(formula):
        return ""
    try:
        return wording.plain(evaluate(formula, figures=figures))
    except BoundcalcError:
        return ""
