"""A derivation, and its comparison with the statement that it should reach."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from boundcalc._derive import wording
from boundcalc._derive.bound import Bound, lines_of
from boundcalc._derive.constants import Constant
from boundcalc._derive.proving import Check
from boundcalc._derive.record import Step
from boundcalc._derive.sentences import notation, phrase, say
from boundcalc._document import (
    BLANK,
    Block,
    Document,
    Section,
    as_latex,
    as_text,
    latex_page,
)
from boundcalc._document.latex import aligned_latex
from boundcalc._model import Statement
from boundcalc._words import listed
from boundcalc.errors import UndecidedError

Verdict = Literal["derived", "partial", "unproved", "fails"]

_VERDICTS = {
    "derived": "derived",
    "partial": "derived in part",
    "unproved": "a step is unproved",
    "fails": "the derivation does not go through",
}
_STATUSES = {"fails": "; false as printed", "cited": "; cited"}


@dataclass(frozen=True, eq=False, repr=False)
class Derivation(wording.InSteps):
    """A replayed derivation, and its comparison with the statement.

    verdict     "derived": the statement follows from the premises and the labelled arguments
                "partial": so do some of its conclusions, but the derivation omits `uncovered`
                "unproved": a side condition was not settled
                "fails": a step does not go through, or does not reach the statement. That is a
                fault of this derivation, and does not by itself make the statement false.
    problems    a line for each thing that is not proved, naming the constant or the condition
    comparison  the checks that the statement follows from `outcome`
    earlier     the derivations of its premises and of theirs, each after those that it uses
    figures     the printed and the derived bound at the values given, if any
    """

    statement: Statement
    outcome: Bound
    comparison: tuple[Check, ...] = ()
    constants: tuple[Constant, ...] = ()
    culprits: tuple[Constant, ...] = ()
    uncovered: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    stopped: str = ""
    earlier: tuple["Derivation", ...] = ()
    figures: tuple[str, ...] = ()

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.outcome.steps

    @property
    def checks(self) -> tuple[Check, ...]:
        return (*self.outcome.checks, *self.comparison)

    @property
    def premises(self) -> tuple[Statement, ...]:
        return tuple(dict.fromkeys(step.premise for step in self.steps if step.premise))

    @property
    def graph(self) -> dict[str, list[str]]:
        """For each result that was derived on the way, the ids of its premises."""
        return {d.statement.id: [p.id for p in d.premises] for d in (*self.earlier, self)}

    @property
    def arguments(self) -> tuple[Step, ...]:
        """The probabilistic and combinatorial steps, which no machine has checked."""
        return tuple(step for step in self.steps if step.kind == "argument")

    @property
    def verdict(self) -> Verdict:
        found = {check.status for check in self.checks}
        if self.stopped or "refuted" in found:
            return "fails"
        return "unproved" if "unproved" in found else "partial" if self.uncovered else "derived"

    @property
    def problems(self) -> tuple[str, ...]:
        in_steps = [
            say("step {}, {}", str(number), check.sentence)
            for number, step in enumerate(self.steps, start=1)
            for check in step.checks
            if not check
        ]
        at_the_end = [check.sentence for check in self.comparison if not check]
        blamed = [constant.sentence for constant in self.culprits]
        return tuple(filter(None, [self.stopped, *blamed, *in_steps, *at_the_end]))

    def __bool__(self) -> bool:
        return self.verdict == "derived"

    def as_statement(self) -> Statement:
        """The outcome, for `solve`, `table`, `plot` and `plan`. It may be sharper than print."""
        if self.stopped:
            raise UndecidedError(f"{self.statement.id} is not established: {self.stopped}.")
        return self.outcome.as_statement(self.statement.id, self.statement.title)

    def to_json(self) -> dict[str, Any]:
        outcome = self.outcome.to_json()
        return {
            "id": self.statement.id,
            "is_repair": self.statement.is_repair,
            "verdict": self.verdict,
            "problems": list(self.problems),
            "premises": [
                {"id": p.id, "is_repair": p.is_repair, "status": p.status} for p in self.premises
            ],
            "steps": outcome.pop("steps"),
            "outcome": outcome,
            "comparison": [check.to_json() for check in self.comparison],
            "constants": [constant.to_json() for constant in self.constants],
            "uncovered": list(self.uncovered),
            "remarks": list(self.remarks),
            "figures": list(self.figures),
            "graph": self.graph,
            "earlier": [derivation.to_json() for derivation in self.earlier],
        }

    def laid_out(self, layout: wording.Layout) -> Document:
        names = notation(self.outcome.variables)
        body: list[Block] = [Section("", wording.sentences(self.problems, names))]
        body += wording.sentences(self._summary(), names)
        has_repairs = any(
            s.repaired and s.status == "fails" for s in (self.statement, *self.premises)
        )
        if has_repairs and layout is wording.steps:
            body.append(phrase("With --repaired it is replayed from the repaired statements."))
        body += wording.sentences((*self.remarks, *self.figures), names)
        body += [BLANK, *layout(self.steps, names)] if self.steps else []
        compared = [wording.checks(self.comparison, names)] if self.comparison else []
        sections = {
            "Outcome": [wording.lines(lines_of(self.outcome), names)] if self.steps else [],
            f"Compared with {self.statement.name}": compared,
            "Constants": wording.sentences((c.row for c in self.constants), names),
            "Depends on": [self._outline(self.statement, set())] if self.earlier else [],
        }
        for title, blocks in sections.items():
            body += [BLANK, Section(title, blocks, indent=4)] if blocks else []
        return Document(phrase(self._headline()), body)

    def _headline(self) -> str:
        name, premises = self.statement.name, listed(dict.fromkeys(p.name for p in self.premises))
        source = f" from {premises}" if premises else ""
        return {
            "derived": f"{name} is derived{source}.",
            "partial": f"{name} is derived in part{source}; {listed(self.uncovered)} is not.",
            "unproved": f"{name} is not established: its derivation{source} has an unproved step.",
            "fails": f"The derivation of {name}{source} does not go through.",
        }[self.verdict]

    def _summary(self) -> Iterator[str]:
        yield from wording.standing(self.checks, self.steps)
        doubtful = [d.statement.name for d in self.earlier if d.verdict in ("fails", "unproved")]
        if doubtful:
            yield f"Further up, the derivation does not go through for {listed(doubtful)}."

    def _outline(self, statement: Statement, seen: set[Statement]) -> Block:
        if statement in seen:
            return Section(phrase(f"{statement.name}: see above"), [])
        seen.add(statement)
        own = [d for d in (*self.earlier, self) if d.statement.name == statement.name]
        verdict = _VERDICTS[own[0].verdict] if own else "taken as given"
        below = [self._outline(premise, seen) for d in own[:1] for premise in d.premises]
        title = f"{statement.name}: {verdict}{_STATUSES.get(statement.status, '')}"
        return Section(phrase(title), below)

    def _documents(self, full: bool, layout: wording.Layout) -> list[Document]:
        return [each.laid_out(layout) for each in (*(self.earlier if full else ()), self)]

    def to_text(self, *, full: bool = False) -> str:
        """With `full`, the earlier derivations come first."""
        return "\n\n\n".join(map(as_text, self._documents(full, wording.steps)))

    def to_latex(self, *, full: bool = False, standalone: bool = False, bare: bool = False) -> str:
        """For amsmath, amssymb and graphicx. `standalone` is a whole document, and `bare` the
        steps alone, as one align block."""
        body = "\n\n".join(map(as_latex, self._documents(full, wording.aligned)))
        if bare:
            if self.verdict in ("fails", "unproved"):
                raise UndecidedError(f"{self._headline()} Its steps alone would hide that.")
            body = aligned_latex(wording.rows(self.steps, notation(self.outcome.variables)))
        return latex_page(body) if standalone else body

    def __repr__(self) -> str:
        return f"<Derivation of {self.statement.name}: {self.verdict}>"
