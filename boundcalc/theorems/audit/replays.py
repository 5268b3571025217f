"""Checks that compare a statement with others in the catalog."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from boundcalc._formula.old import Formula, parse, substitute, to_text
from boundcalc._model import Statement
from boundcalc._words import listed
from boundcalc.theorems.audit.checks import Setting
from boundcalc.theorems.audit.findings import Finding
from boundcalc.theorems.derivations import replay
from boundcalc.theorems.own.second_sample import with_growth

_MOST_PROBLEMS = 3


def replayed(statement: Statement, setting: Setting) -> Finding:
    """The derivation, from premises in their repaired form unless a printed form is the goal."""
    derivation = replay(statement.id, setting.catalog, repaired=statement.repaired is None)
    problems = "; ".join(derivation.problems[:_MOST_PROBLEMS])
    if derivation.verdict == "fails" or derivation.culprits:
        return Finding(faults=(f"its derivation does not reach it: {problems}",))
    if derivation.verdict == "unproved":
        return Finding(unsettled=(f"its derivation was not completed: {problems}",))
    names = listed(premise.name for premise in derivation.premises)
    story = (
        f"Derived from {names} in {len(derivation.steps)} steps, with each side condition proved"
    )
    if derivation.arguments:
        story += f". Written arguments, which no machine checked: {len(derivation.arguments)}"
    if derivation.uncovered:
        return Finding(details=(f"{story}. This leaves out {listed(derivation.uncovered)}.",))
    if cited := [premise.name for premise in derivation.premises if premise.status == "cited"]:
        story += f". Cited, and not checked: {listed(cited)}"
    premises = tuple(dict.fromkeys(premise.id for premise in derivation.premises))
    is_mended = statement.repaired is None and any(
        part.is_repair for part in (statement, *derivation.premises)
    )
    story += f". See boundcalc derive {statement.id}{' --repaired' * is_mended}."
    return Finding("holds", "derived", (story,), derived_from=premises)


def printed_route(statement: Statement, setting: Setting) -> Finding:
    """A false statement's constants against the paper's own route, which a repair may bypass."""
    culprits = replay(statement.id, setting.catalog).culprits
    return Finding(faults=tuple(f"the paper's derivation does not reach it: {c}" for c in culprits))


def joined_with_growth(statement: Statement, setting: Setting) -> Finding:
    """The statement is its first premise, a tail bound, with the second for the growth function."""
    premises = ("eq46prime", "growth.layers")
    joined = with_growth(*(setting.catalog[id] for id in premises))
    if faults := _differences(_parts(statement), _parts(joined), "what its premises give"):
        return Finding(faults=faults)
    story = "It is the tail bound, with the growth bound and its range put in at (n, 2m)."
    return Finding("holds", "derived", (story,), derived_from=premises)


@dataclass(frozen=True)
class SameConstants:
    """The repair keeps the printed formulas, once `changes` are made to their variables.

    So whatever supports the repair's constants also checks the printed ones.
    """

    changes: Mapping[str, str] = field(default_factory=dict)
    with_side_conditions: bool = False

    def __call__(self, statement: Statement, setting: Setting) -> Finding:
        changes = {name: parse(text) for name, text in self.changes.items()}
        printed = [substitute(f, changes) for f in _parts(statement, self.with_side_conditions)]
        repaired = _parts(statement.repaired or statement, self.with_side_conditions)
        return Finding(faults=_differences(printed, repaired, "its repair"))


def _parts(statement: Statement, with_side_conditions: bool = True) -> list[Formula]:
    sides = (*statement.assumes, *statement.guards) if with_side_conditions else ()
    return [*(c.formula for c in (*statement.requires, *statement.concludes)), *sides]


def _differences(own: list[Formula], expected: list[Formula], other: str) -> tuple[str, ...]:
    here, there = [*map(to_text, own)], [*map(to_text, expected)]
    return (
        *(f"it has {line}, unlike {other}" for line in here if line not in there),
        *(f"it lacks {line}, unlike {other}" for line in there if line not in here),
    )
