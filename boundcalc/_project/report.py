"""What a build found and did."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from boundcalc._document import Document, Result, Rows
from boundcalc._project.requests import Number
from boundcalc._prove.verdict import Verdict
from boundcalc._report.table import Table
from boundcalc._words import listed

FileState = Literal["written", "current", "stale"]


@dataclass(frozen=True, repr=False)
class BuildReport(Result):
    """True only if every claim is proved, every table is settled and no file is stale."""

    claims: Mapping[str, Verdict]
    numbers: Mapping[str, Number]
    tables: Mapping[str, Table]
    files: Mapping[Path, FileState]

    @property
    def outcome(self) -> Literal["passed", "failed", "undecided"]:
        verdicts = {verdict.verdict for verdict in self.claims.values()}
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
