"""The answer to `check` when the claim is the name of a result."""

from dataclasses import dataclass
from typing import Any, Literal

from boundcalc._audit.findings import Finding
from boundcalc._document import Document, Result, Section, prose


@dataclass(frozen=True, repr=False)
class ResultVerdict(Result):
    """`proved` only by the prover, `refuted` by a witness, and otherwise `unknown`."""

    id: str
    name: str
    finding: Finding
    notes: tuple[str, ...] = ()

    @property
    def verdict(self) -> Literal["proved", "refuted", "unknown"]:
        if self.finding.status == "fails":
            return "refuted"
        return "proved" if self.finding.evidence == "proved" else "unknown"

    @property
    def witness(self) -> dict[str, str] | None:
        return None if self.finding.witness is None else dict(self.finding.witness)

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def to_json(self) -> dict[str, Any]:
        about = {"verdict": self.verdict, "id": self.id, "name": self.name}
        return {**about, **self.finding.to_json(), "notes": list(self.notes)}

    def document(self) -> Document:
        finding = self.finding
        headline = f"{self.verdict.capitalize()}: {self.name}"
        if self.verdict == "unknown":
            headline += f" is {finding.grounds}"
            if finding.evidence != "none":
                headline += ". That is short of a proof by machine"
        faults = [f"Against the catalog: {fault}" for fault in finding.faults]
        faults += [f"Left open: {line}" for line in finding.unsettled]
        lines = [prose(line, signs=False) for line in (*finding.lines, *faults, *self.notes)]
        return Document(f"{headline}.", [Section("", lines)])
