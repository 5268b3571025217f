"""What the audit finds, as values, text and JSON."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from boundcalc._model import Statement
from boundcalc._report.cells import aligned
from boundcalc._words import clipped, did_you_mean, listed, markdown_text
from boundcalc.errors import UnknownNameError

Status = Literal["holds", "fails", "cited"]
Evidence = Literal["proved", "derived", "tested", "witness", "argued", "none"]

PROVENANCE = "The findings are this project's own: model-derived, and not peer reviewed."
COLUMNS = ("Result", "As printed", "Evidence", "Repaired")

_NARROW_COLUMNS = ("Result", "Status", "Evidence")
_WIDTH = 100


@dataclass(frozen=True)
class Finding:
    """The verdict on one form of a statement. `details` say what was done, a sentence or two each.

    `faults` are disagreements between the catalog and the computation. `unsettled` are checks
    that came to no answer.
    """

    status: Status = "holds"
    evidence: Evidence = "none"
    details: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()
    unsettled: tuple[str, ...] = ()
    derived_from: tuple[str, ...] = ()
    rests_on: Mapping[str, str] = field(default_factory=dict)
    models: int = 0
    cases: int = 0
    witness: Mapping[str, str] | None = None

    @property
    def grounds(self) -> str:
        """The evidence under its true name."""
        tested = f"tested on {self.models:,} finite model" + "s" * (self.models != 1)
        cited = " (part cited)" * ("cited" in self.rests_on.values())
        words = {
            "derived": f"derived from {', '.join(self.derived_from)}{cited}",
            "tested": tested,
            "none": "not checked" if self.status == "cited" else "not settled",
        }.get(self.evidence, self.evidence)
        return f"{words}; {tested}" if self.models and words != tested else words

    @property
    def lines(self) -> tuple[str, ...]:
        """The details, and what a derivation finally rests on."""
        kinds = dict.fromkeys(self.rests_on.values())
        if self.evidence == "derived" and not kinds:
            return (*self.details, "The premises are taken as given. The whole audit checks them.")
        groups = (
            f"{listed(name for name, own in self.rests_on.items() if own == kind)} ({kind})"
            for kind in kinds
        )
        return self.details + ((f"In the end it rests on {'; '.join(groups)}.",) if kinds else ())

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "evidence": self.evidence,
            "details": list(self.details),
            "derived_from": list(self.derived_from),
            "rests_on": dict(self.rests_on),
            "models": self.models,
            "cases": self.cases,
            "witness": None if self.witness is None else dict(self.witness),
            "faults": list(self.faults),
            "unsettled": list(self.unsettled),
        }


@dataclass(frozen=True)
class Entry:
    """One statement of the catalog, and the findings on its two forms."""

    statement: Statement
    printed: Finding
    repaired: Finding | None

    @property
    def id(self) -> str:
        return self.statement.id

    @property
    def recorded(self) -> Status:
        """The status in the catalog, which has no say in the findings."""
        return self.statement.status

    @property
    def errata(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(erratum.id for erratum in self.statement.errata))

    @property
    def as_printed(self) -> Status:
        return self.printed.status

    @property
    def evidence(self) -> Evidence:
        return self.printed.evidence

    @property
    def forms(self) -> Iterator[tuple[str, Finding]]:
        yield "As printed", self.printed
        if self.repaired:
            yield "Repaired", self.repaired

    @property
    def faults(self) -> tuple[str, ...]:
        return tuple(f"{name}: {line}" for name, found in self._named() for line in found.faults)

    @property
    def unsettled(self) -> tuple[str, ...]:
        return tuple(f"{name}: {line}" for name, found in self._named() for line in found.unsettled)

    def _named(self) -> Iterator[tuple[str, Finding]]:
        yield self.id, self.printed
        if self.repaired:
            yield f"{self.id} (repaired)", self.repaired

    @property
    def row(self) -> tuple[str, str, str, str]:
        errata = f" ({', '.join(self.errata)})" if self.errata else ""
        mended = self.repaired
        repair = f"{mended.status}, {mended.grounds}" if mended else ""
        return self.id, self.as_printed + errata, self.printed.grounds, repair

    def to_json(self) -> dict[str, Any]:
        printed = self.printed.to_json()
        return {
            "id": self.id,
            "name": self.statement.name,
            "as_printed": printed.pop("status"),
            **printed,
            "recorded": self.recorded,
            "errata": list(self.errata),
            "repaired": self.repaired and self.repaired.to_json(),
        }

    def __str__(self) -> str:
        lines = [f"{self.statement.name} ({self.id}): {self.statement.title}"]
        for form, finding in self.forms:
            lines.append(f"{form}: {finding.status}, {finding.grounds}.")
            lines += map(indented, finding.lines)
        return "\n".join(lines)


@dataclass(frozen=True)
class Audit:
    """The paper's `results`, the `steps` of its proofs, and this project's `own` bounds."""

    results: tuple[Entry, ...]
    steps: tuple[Entry, ...]
    own: tuple[Entry, ...]
    seed: int

    def __iter__(self) -> Iterator[Entry]:
        return iter((*self.results, *self.steps, *self.own))

    def __getitem__(self, id: str) -> Entry:
        entries = {entry.id: entry for entry in self}
        if id not in entries:
            hint = did_you_mean(id, entries)
            raise UnknownNameError(f"this audit has no entry '{clipped(id)}'.{hint}")
        return entries[id]

    @property
    def faults(self) -> tuple[str, ...]:
        """Each disagreement with the catalog, led by the id of its statement."""
        return tuple(fault for entry in self for fault in entry.faults)

    @property
    def unsettled(self) -> tuple[str, ...]:
        """Each check that came to no answer, likewise."""
        return tuple(line for entry in self for line in entry.unsettled)

    @property
    def problems(self) -> tuple[str, ...]:
        return self.faults + self.unsettled

    @property
    def passed(self) -> bool:
        return not self.problems

    @property
    def sections(self) -> list[tuple[str, tuple[Entry, ...]]]:
        titled = (
            ("Results of Baxter 2000", self.results),
            ("Steps of its proofs", self.steps),
            ("This project's own bounds, which are not in the paper", self.own),
        )
        return [(title, entries) for title, entries in titled if entries]

    @property
    def headline(self) -> str:
        if self.faults:
            names = listed(entry.id for entry in self if entry.faults)
            return f"The audit FAILS: the computation disagrees with the catalog on {names}."
        if self.unsettled:
            names = listed(entry.id for entry in self if entry.unsettled)
            return f"The audit is INCOMPLETE: a check came to no answer on {names}."
        if all(entry.printed.evidence == "none" for entry in self):
            return f"The audit has no check for {listed(entry.id for entry in self)}."
        agreement = "The computation agrees with the catalog."
        if len(self.results) < 2:
            return agreement
        count = Counter(entry.as_printed for entry in self.results)
        return (
            f"Of {len(self.results)} results as printed: {count['holds']} with no known fault, "
            f"{count['fails']} false, {count['cited']} not checked. {agreement}"
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "format": "boundcalc-audit",
            "version": 1,
            "passed": self.passed,
            "faults": list(self.faults),
            "unsettled": list(self.unsettled),
            "seed": self.seed,
            "note": PROVENANCE,
            **{
                key: [entry.to_json() for entry in getattr(self, key)]
                for key in ("results", "steps", "own")
            },
        }

    def to_text(self, details: bool = False) -> str:
        """Tables, or with `details` a paragraph for each entry."""
        blocks = ["\n".join([self.headline, *map(indented, self.problems)])]
        for title, entries in self.sections:
            if details:
                blocks += map(str, entries)
            else:
                blocks.append(f"{title}\n{aligned(_NARROW_COLUMNS, _narrow_rows(entries))}")
        return "\n\n".join([*blocks, PROVENANCE])

    def to_latex(self) -> str:
        """A whole document, for pdflatex."""
        from boundcalc.theorems.audit.latex import report

        return report(self)

    def __str__(self) -> str:
        return self.to_text()

    def _repr_markdown_(self) -> str:
        lines = [
            markdown_text(self.headline),
            "",
            *(f"- {markdown_text(f)}" for f in self.problems),
        ]
        for title, entries in self.sections:
            rows = [COLUMNS, ("---",) * len(COLUMNS), *(entry.row for entry in entries)]
            lines += ["", f"**{title}**", ""]
            lines += [f"| {' | '.join(map(markdown_text, row))} |" for row in rows]
        return "\n".join([*lines, "", PROVENANCE])


def _narrow_rows(entries: tuple[Entry, ...]) -> Iterator[tuple[str, ...]]:
    """To fit a terminal, a repair takes a row of its own."""
    for entry in entries:
        yield entry.row[:3]
        if entry.repaired:
            yield "  repaired", entry.repaired.status, entry.repaired.grounds


def indented(text: str) -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
    )
