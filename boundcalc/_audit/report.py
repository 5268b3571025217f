"""A whole audit, as values, JSON and a document."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from boundcalc._audit.checks import UNCHECKED
from boundcalc._audit.findings import Entry
from boundcalc._document import (
    BLANK,
    Block,
    Document,
    Result,
    Rows,
    Section,
    as_latex,
    as_text,
    latex_page,
)
from boundcalc._stored import Format
from boundcalc._words import clipped, did_you_mean, listed
from boundcalc.errors import UnknownNameError

FORMAT = Format("boundcalc-audit", 1)
_KEY = (
    "proved: the prover's checker replayed a proof. derived: the derivation was replayed from the "
    "results named, in their repaired form where they have one. tested: true on finite models, "
    "which is no proof. witness: a counterexample computed in full. argued: a written argument, "
    "with its arithmetic certified."
)


class Headings(NamedTuple):
    """The titles of an audit's three lists, and the note that closes it."""

    results: str = "Results"
    steps: str = "Steps"
    own: str = "Further results"
    note: str = ""
    subject: str = "the catalog"


@dataclass(frozen=True, repr=False)
class Audit(Result):
    """The paper's `results`, the `steps` of its proofs, and this project's `own` bounds."""

    results: tuple[Entry, ...]
    steps: tuple[Entry, ...]
    own: tuple[Entry, ...]
    seed: int
    headings: Headings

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
        titled = zip(self.headings, (self.results, self.steps, self.own), strict=False)
        return [(title, entries) for title, entries in titled if entries]

    @property
    def headline(self) -> str:
        subject = self.headings.subject
        if self.faults:
            names = listed(entry.id for entry in self if entry.faults)
            return f"The audit FAILS: the computation disagrees with {subject} on {names}."
        if self.unsettled:
            names = listed(entry.id for entry in self if entry.unsettled)
            return f"The audit is INCOMPLETE: a check came to no answer on {names}."
        if all(entry.printed.details[:1] == (UNCHECKED,) for entry in self):
            return f"The audit has no check for {listed(entry.id for entry in self)}."
        agreement = f"The computation agrees with {subject}."
        if len(self.results) < 2:
            return agreement
        count = Counter(entry.as_printed for entry in self.results)
        return (
            f"Of {len(self.results)} results as printed: {count['holds']} with no known fault, "
            f"{count['fails']} false, {count['cited']} not checked. {agreement}"
        )

    def to_json(self) -> dict[str, Any]:
        lists = {"results": self.results, "steps": self.steps, "own": self.own}
        return FORMAT.stamped(
            {
                "passed": self.passed,
                "faults": list(self.faults),
                "unsettled": list(self.unsettled),
                "seed": self.seed,
                "note": self.headings.note,
                **{key: [entry.to_json() for entry in entries] for key, entries in lists.items()},
            }
        )

    def document(self, details: bool = False) -> Document:
        """Tables, or with `details` a paragraph for each entry."""
        body: list[Block] = [Section("", self.problems)]
        for title, entries in self.sections:
            if details:
                body += [b for e in entries for b in (BLANK, e.title, *e.document().body)]
            else:
                rows = Rows(
                    [row for e in entries for row in e.rows], ("Result", "Status", "Evidence")
                )
                body += [BLANK, Section(title, [rows], indent=0)]
        return Document(self.headline, [*body, BLANK], [self.headings.note])

    def to_text(self, details: bool = False) -> str:
        return as_text(self.document(details))

    def to_latex(self, *, standalone: bool = True) -> str:
        """The tables, then each statement with what was computed for it."""
        tables = self.document()
        entries = [b for e in self for b in (BLANK, Section(e.title, e.document(True).body))]
        body = as_latex(replace(tables, body=[*tables.body, _KEY, *entries]))
        return latex_page(body) if standalone else body
