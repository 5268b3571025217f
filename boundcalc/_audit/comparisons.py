"""Checks that compare a statement with others in the catalog."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from boundcalc._audit.checks import Examiner
from boundcalc._audit.findings import Finding
from boundcalc._derive.derivation import Derivation
from boundcalc._derive.shelf import DerivedCatalog
from boundcalc._formula.reading import read
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, substitute
from boundcalc._model import Catalog, Hypothesis, Statement
from boundcalc._words import listed
from boundcalc.errors import UndecidedError

_MOST_PROBLEMS = 3

Replay = Callable[[str, Catalog, bool], Derivation]
"""Derives the result of that id from a catalog, taken as repaired or not."""


def replayed(
    replay: Replay, statement: Statement, examiner: Examiner, supplies: Sequence[str] = ()
) -> Finding:
    """The derivation, from premises in their repaired form unless a printed form is the goal.

    The statement must have each hypothesis of its premises, unless its proof `supplies` it.
    """
    derivation = replay(statement.id, examiner.catalog, statement.repaired is None)
    granted = statement.changed(hypotheses=(*statement.hypotheses, *supplies))
    lacking = [
        f"its premise {premise.id} assumes that {hypothesis}, and it does not"
        for premise in derivation.premises
        for hypothesis in premise.hypotheses
        if isinstance(hypothesis, Hypothesis) and not granted.supposes(hypothesis)
    ]
    return Finding(faults=tuple(lacking)) if lacking else _outcome(derivation, statement)


def if_derived(statement: Statement, examiner: Examiner) -> Finding:
    """The derivation that a project gives for its own bound, if it gives one."""
    catalog = examiner.catalog
    if not isinstance(catalog, DerivedCatalog):
        return Finding()
    try:
        derivation = catalog.derivation(statement.id)
    except UndecidedError:
        return Finding(unsettled=("its derivation rests on another that is not established",))
    return Finding() if derivation is None else _outcome(derivation, statement)


def _outcome(derivation: Derivation, statement: Statement) -> Finding:
    problems = "; ".join(derivation.problems[:_MOST_PROBLEMS])
    if derivation.verdict == "fails" or derivation.culprits:
        return Finding(faults=(f"its derivation does not reach it: {problems}",))
    if derivation.verdict == "unproved":
        return Finding(unsettled=(f"its derivation was not completed: {problems}",))
    names = listed(premise.name for premise in derivation.premises) or "no premise"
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
    story += f". See boundcalc derive {statement.id}{' --repaired' if is_mended else ''}."
    return Finding("holds", "derived", (story,), derived_from=premises)


@dataclass(frozen=True)
class Joined:
    """The statement is what `join` makes of the `premises`, in the way that `story` tells."""

    join: Callable[..., Statement]
    premises: tuple[str, ...]
    story: str

    def __call__(self, statement: Statement, examiner: Examiner) -> Finding:
        joined = self.join(*(examiner.catalog[id] for id in self.premises))
        if faults := _differences(_parts(statement), _parts(joined), "what its premises give"):
            return Finding(faults=faults)
        return Finding("holds", "derived", (self.story,), derived_from=self.premises)


@dataclass(frozen=True)
class SameConstants:
    """The repair keeps the printed formulas, once `changes` are made to their variables.

    So whatever supports the repair's constants also checks the printed ones.
    """

    changes: Mapping[str, str] = field(default_factory=dict)
    with_side_conditions: bool = False

    def __call__(self, statement: Statement, examiner: Examiner) -> Finding:
        changes = {name: read(text) for name, text in self.changes.items()}
        printed = [substitute(f, changes) for f in _parts(statement, self.with_side_conditions)]
        repaired = _parts(statement.repaired or statement, self.with_side_conditions)
        return Finding(faults=_differences(printed, repaired, "its repair"))


def _parts(statement: Statement, with_side_conditions: bool = True) -> list[Formula]:
    sides = (*statement.assumed, *statement.guarded) if with_side_conditions else ()
    return [*(c.tree for c in (*statement.requires, *statement.concludes)), *sides]


def _differences(own: list[Formula], expected: list[Formula], other: str) -> tuple[str, ...]:
    here, there = [*map(to_text, own)], [*map(to_text, expected)]
    return (
        *(f"it has {line}, unlike {other}" for line in here if line not in there),
        *(f"it lacks {line}, unlike {other}" for line in there if line not in here),
    )
