"""Checks that compare a statement with others in the catalog."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from boundcalc._formula import Formula, parse, substitute, to_text
from boundcalc._model import Statement
from boundcalc.theorems.audit.checks import Setting
from boundcalc.theorems.audit.findings import Finding


def replayed(statement: Statement, setting: Setting) -> Finding:
    return Finding()


@dataclass(frozen=True)
class SameConstants:
    """The repair keeps the printed formulas, once `changes` are made to their variables.

    So whatever supports the repair's constants also checks the printed ones.
    """

    changes: Mapping[str, str] = field(default_factory=dict)
    with_side_conditions: bool = False

    def __call__(self, statement: Statement, setting: Setting) -> Finding:
        if statement.repaired is None:
            return Finding()
        changes = {name: parse(text) for name, text in self.changes.items()}
        printed = [to_text(substitute(part, changes)) for part in self._parts(statement)]
        repaired = [to_text(part) for part in self._parts(statement.repaired)]
        faults = [
            f"{line} is printed, but not in its repair" for line in printed if line not in repaired
        ]
        faults += [
            f"{line} is in its repair, but not printed" for line in repaired if line not in printed
        ]
        return Finding(faults=tuple(faults))

    def _parts(self, statement: Statement) -> list[Formula]:
        sides = (*statement.assumes, *statement.guards) if self.with_side_conditions else ()
        return [*(c.formula for c in (*statement.requires, *statement.concludes)), *sides]
