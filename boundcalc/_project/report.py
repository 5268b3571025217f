"""What a build found and did."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from boundcalc._derive.derivation import Derivation
from boundcalc._document import Document, Result, Rows
from boundcalc._project.requests import Number
from boundcalc._prove.verdict import Verdict
from boundcalc._report.table import Table
from boundcalc._words import listed

FileState = Literal["written", "current", "stale"]
_AS_CLAIMS = {"fails": "refuted", "unproved": "unknown"}


@dataclass(frozen=True, repr=False)
class BuildReport(Result):
    """True only if every claim and derivation is proved, every table settled and no file stale."""

    claims: Mapping[str, Verdict]
    numbers: Mapping[str, Number]
    tables: Mapping[str, Table]
    files: Mapping[Path, FileState]
    derivations: Mapping[str, Derivation] = field(default_factory=dict)

    @property
    def outcome(self) -> Literal["passed", "failed", "undecided"]:
        verdicts: set[str] = {verdict.verdict for verdict in self.claims.values()}
        verdicts |= {_AS_CLAIMS.get(each.verdict, "proved") for each in self.derivations.values()}
        tables = self.tables.values()
        has_empty_table = any(table.is_decided and not table.has_figures for table in tables)
        if "refuted" in verdicts or "stale" in self.files.values() or has_empty_table:
            return "failed"
        is_settled = "unknown" not in verdicts and all(table.is_decided for table in tables)
        return "passed" if is_settled else "undecided"

    def __bool__(self) -> bool:
        return self.outcome == "passed"

    def to_json(self) -> dict[str, Any]:
        return {
            "outcome": self.outcome,
            "claims": {name: verdict.to_json() for name, verdict in self.claims.items()},
            "derivations": {
                name: {"verdict": each.verdict, "problems": list(each.problems)}
                for name, each in self.derivations.items()
            },
            "numbers": {
                name: {"value": n.text, "repaired": n.repaired, "errata": list(n.errata)}
                for name, n in self.numbers.items()
            },
            "tables": {name: {"notes": table.notes} for name, table in self.tables.items()},
            "files": {path.as_posix(): state for path, state in self.files.items()},
        }

    def document(self) -> Document:
        return Document(self._summary(), [Rows(list(self._rows()))])

    def _summary(self) -> str:
        parts = []
        for noun, states in (
            ("claim", [verdict.verdict for verdict in self.claims.values()]),
            (
                "derivation",
                ["replayed" if d else "not established" for d in self.derivations.values()],
            ),
            ("file", self.files.values()),
        ):
            parts += [f"{n} {noun}{'s' * (n > 1)} {state}" for state, n in Counter(states).items()]
        advice = " Run boundcalc build to renew them." * ("stale" in self.files.values())
        return f"{self.outcome.capitalize()}: {', '.join(parts) or 'nothing to do'}.{advice}"

    def _rows(self) -> Iterator[tuple[str, str]]:
        for name, verdict in self.claims.items():
            first, *details = str(verdict).splitlines()
            yield verdict.verdict, f"{name}: {first.partition(': ')[2]}"
            yield from (("", line) for line in details if not verdict)
        for name, derivation in self.derivations.items():
            yield derivation.verdict, f"{name}: {str(derivation).splitlines()[0]}"
            yield from (("", problem) for problem in derivation.problems)
        for name, number in self.numbers.items():
            yield "number", f"\\{name} = {number}"
        for name, table in self.tables.items():
            data = table.to_json()
            printed = (target for target in data["targets"] if not target["is_repair"])
            errata = dict.fromkeys(erratum for target in printed for erratum in target["errata"])
            remarks = [f"erratum {listed(errata)}"] if errata else []
            remarks += [
                f"{n} marked {m}" for m, n in Counter(g["mark"] for g in data["gaps"]).items()
            ]
            rows = f"{len(data['rows']):,} row{'s' * (len(data['rows']) > 1)}"
            yield "table", f"{name}: {rows}" + f"   ({'; '.join(remarks)})" * bool(remarks)
        for path, state in self.files.items():
            yield state, path.as_posix()
