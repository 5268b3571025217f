"""What a derivation keeps on record of each step."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from boundcalc._derive.proving import Check
from boundcalc._formula.reading import to_sympy
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula
from boundcalc._model import Statement

Role = Literal["assumes", "requires", "concludes", "chance"]


class Line(NamedTuple):
    role: Role
    tree: Formula

    @property
    def formula(self) -> Any:
        return to_sympy(self.tree)


@dataclass(frozen=True, eq=False)
class Step:
    """One step, with the `lines` of the bound that it changed and the `checks` that it raised.

    A "premise" is taken as given. An "algebra" step is sound once its checks are proved. An
    "argument" is probabilistic or combinatorial: `note` gives it, and no machine has checked it.
    """

    title: str
    kind: Literal["premise", "algebra", "argument"]
    lines: tuple[Line, ...] = ()
    checks: tuple[Check, ...] = ()
    note: str = ""
    premise: Statement | None = None
    replaced: tuple[str, ...] = ()
    """The variables that it put something in place of."""
    fixed: tuple[str, ...] = ()
    """The letters that it takes not to depend on the sample."""

    def to_json(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "kind": self.kind,
            "note": self.note or None,
            "taken_as_fixed": [*self.fixed],
            "lines": [{"role": role, "formula": to_text(f)} for role, f in self.lines],
            "checks": [check.to_json() for check in self.checks],
        }
