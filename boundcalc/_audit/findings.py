"""What the audit finds on one statement."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from boundcalc._document import Document, Phrase, Result, Section, joined, prose
from boundcalc._formula.tree import Formula
from boundcalc._model import Statement
from boundcalc._model.display import Writer, in_prose
from boundcalc._words import listed

Status = Literal["holds", "fails", "cited"]
Evidence = Literal["proved", "derived", "tested", "witness", "argued", "none"]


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
    scalar_steps: tuple[str, ...] = ()
    """The steps of a written proof that the prover has proved."""
    formulas: tuple[Formula, ...] = field(default=(), repr=False)
    """Those that the details quote."""

    @property
    def grounds(self) -> str:
        """The evidence under its true name."""
        tested = f"tested on {self.models:,} finite model{'' if self.models == 1 else 's'}"
        cited = " (part cited)" if "cited" in self.rests_on.values() else ""
        words = {
            "derived": f"derived from {', '.join(self.derived_from) or 'no premise'}{cited}",
            "tested": tested,
            "none": "not checked" if self.status == "cited" else "not settled",
        }.get(self.evidence, self.evidence)
        more = [tested] if self.models and words != tested else []
        if self.scalar_steps and self.status == "holds":
            more.append("scalar steps proved")
        return "; ".join([words, *more])

    @property
    def lines(self) -> tuple[str, ...]:
        """The details, and what a derivation finally rests on."""
        kinds = dict.fromkeys(self.rests_on.values())
        if self.evidence == "derived" and not kinds:
            return (*self.details, "Here its premises are taken as given.")
        groups = (
            f"{listed(name for name, own in self.rests_on.items() if own == kind)} ({kind})"
            for kind in kinds
        )
        return self.details + ((f"In the end it rests on {'; '.join(groups)}.",) if kinds else ())

    def section(self, form: str, statement: Statement, in_full: bool = False) -> Section:
        """With `in_full`, the statement stands before what was found."""
        write, stated = (
            Writer(statement),
            (c.tree for c in (*statement.requires, *statement.concludes)),
        )
        quoted = (*stated, *statement.assumed, *self.formulas)
        body = [*in_prose(statement).body, *write.legend(statement)] if in_full else []
        body += [write.quoting(line, quoted) for line in self.lines]
        return Section(f"{form}: {self.status}, {self.grounds}.", body)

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
            "scalar_steps": list(self.scalar_steps),
            "faults": list(self.faults),
            "unsettled": list(self.unsettled),
        }


@dataclass(frozen=True, repr=False)
class Entry(Result):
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
        source = self.statement.source
        yield "As printed" if source and source.paper else "As stated", self.printed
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
    def rows(self) -> Iterator[tuple[str, str, str]]:
        errata = f" ({', '.join(self.errata)})" if self.errata else ""
        yield self.id, self.as_printed + errata, self.printed.grounds
        if self.repaired:
            yield "  repaired", self.repaired.status, self.repaired.grounds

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

    @property
    def title(self) -> Phrase:
        name = self.id if self.statement.name == self.id else f"{self.statement.name} ({self.id})"
        return joined([name, prose(self.statement.title, signs=False)], ": ")

    def document(self, in_full: bool = False) -> Document:
        forms = zip(self.forms, (self.statement, self.statement.taken("repaired")), strict=False)
        return Document(self.title, [found.section(form, s, in_full) for (form, found), s in forms])
