"""Measured sample sizes, judged against bounds and scaling laws."""

from dataclasses import asdict, dataclass, field
from typing import ClassVar

from boundcalc._report.cells import aligned
from boundcalc.sim._threshold import laws
from boundcalc.sim._threshold.crossing import CONFIDENCE
from boundcalc.sim._threshold.laws import Exponent, LawFit, Measurement, Term
from boundcalc.sim._threshold.network import ThresholdNetwork
from boundcalc.sim._threshold.report import Record, Report, paragraphs

BOUND_TITLES = {
    "thm12": "Theorem 12",
    "cor13": "Corollary 13",
    "thm14": "Theorem 14",
    "thm14_repaired": "repaired",
}
_LOWER_BOUNDS = ("thm14", "thm14_repaired")
_HEADLINES = {
    "uniform": "Examples per task for uniform convergence, on a shattered matrix with fair labels",
    "majority": "Examples per task that majority vote needs on the hard tasks of Theorem 14",
    "network": "Examples per task for uniform convergence over all of the network's patterns",
}


@dataclass(frozen=True)
class SampleRow(Measurement):
    bounds: dict[str, int | None] = field(default_factory=dict)

    def refutes_upper_bound(self, m: float) -> bool:
        """Whether the claim that m or more examples always suffice is rejected."""
        return m <= self.low - 1

    def refutes_lower_bound(self, m: float) -> bool:
        """Whether the claim that these tasks defeat the learner up to m examples is rejected."""
        return m >= self.high

    @property
    def rejected(self) -> list[str]:
        return [
            name
            for name, m in self.bounds.items()
            if m is not None
            and (self.refutes_lower_bound if name in _LOWER_BOUNDS else self.refutes_upper_bound)(m)
        ]

    def looseness(self, name: str) -> float | None:
        """The factor by which a bound errs on its safe side."""
        m = self.bounds[name]
        if not m:
            return None
        return self.m / m if name in _LOWER_BOUNDS else m / self.m


@dataclass(frozen=True)
class SampleStudy(Report):
    _kind: ClassVar[str] = "samples"

    experiment: str
    network: ThresholdNetwork | None
    seed: int
    rows: tuple[SampleRow, ...]

    @property
    def consistent(self) -> bool:
        """Whether no bound is rejected."""
        return not any(row.rejected for row in self.rows)

    @property
    def laws(self) -> list[LawFit]:
        return laws.standard_laws(self.rows, self.network is not None)

    @property
    def exponents(self) -> list[Exponent]:
        return laws.exponents(self.rows, self.network is not None)

    def fit_law(self, *terms: Term) -> LawFit:
        """Test m = a x term, or a x term + b x term. A term is a function of a row."""
        return laws.fit_law("your law", terms, self.rows)

    def __str__(self) -> str:
        parts = [_HEADLINES[self.experiment], self._table(), self._notes()]
        if self.exponents:
            powers = [
                f"{e.variable}^{e.power:.2f} ({e.low:.2f} to {e.high:.2f})" for e in self.exponents
            ]
            parts += ["", paragraphs(f"m scales as {', '.join(powers)}.")]
        if fits := self.laws:
            cells = [
                [
                    *(fit.law, "fits" if fit.fits else "rejected", f"{fit.miss:.0%}"),
                    ", ".join(f"{x} = {c:.3g}" for x, c in zip("ab", fit.constants, strict=False)),
                ]
                for fit in fits
            ]
            parts.append(aligned(["law for m", "", "misses by", "best constants"], cells))
            parts.append(
                f"A law is rejected if it misses an interval by over {laws.TOLERANCE:.0%}."
            )
        return "\n".join(parts)

    def _table(self) -> str:
        columns = []
        for row in self.rows:
            cells = [("n", f"{row.n:,}")]
            cells += [] if row.d_H is None else [("d_H", f"{row.d_H:,}")]
            cells += [("eps", f"{row.eps:g}"), ("delta", f"{row.delta:g}"), ("m", f"{row.m:,}")]
            cells += [("from", f"{row.low:,}"), ("to", f"{row.high:,}")]
            cells += [] if row.beta is None else [("beta", f"{row.beta:.3g}")]
            for name, m in row.bounds.items():
                factor = row.looseness(name)
                loose = "-" if factor is None else f"{factor:,.{0 if factor >= 100 else 1}f}"
                cells += [(BOUND_TITLES[name], "-" if m is None else f"{m:,}"), ("loose by", loose)]
            columns.append(cells)
        return aligned([title for title, _ in columns[0]], [[c for _, c in r] for r in columns])

    def _notes(self) -> str:
        rejected = [
            f"Rejected: {BOUND_TITLES[name]} at n = {row.n}, eps = {row.eps:g}."
            for row in self.rows
            for name in row.rejected
        ]
        majority = self.experiment == "majority"
        unstated = any(None in row.bounds.values() for row in self.rows)
        return paragraphs(
            *rejected,
            f"Sampled, with seed {self.seed}; 'from' and 'to' give a {CONFIDENCE:.0%} confidence "
            "interval." + ("" if rejected else " No bound is rejected."),
            f"The bounds are those of the {self.network}." if self.network and not majority else "",
            f"d_H is the width of the explicit witness for the {self.network}."
            if self.network and self.rows[0].d_H
            else "",
            "These tasks do not defeat majority vote where the bound says, though others might."
            if majority and rejected
            else "",
            "Theorem 14 as printed is false for some very small delta (E4)." if majority else "",
            "A dash: the result says nothing at these values." if unstated else "",
        )

    def _facts(self) -> Record:
        return {
            "experiment": self.experiment,
            "network": vars(self.network) if self.network else None,
            "seed": self.seed,
            "confidence": CONFIDENCE,
            "consistent": self.consistent,
            "exponents": [exponent._asdict() for exponent in self.exponents],
            "laws": [
                {"law": f.law, "constants": list(f.constants), "miss": f.miss, "fits": f.fits}
                for f in self.laws
            ],
        }

    def _rows(self) -> list[Record]:
        records = []
        for row in self.rows:
            record = {k: v for k, v in asdict(row).items() if v is not None and k != "bounds"}
            for name, m in row.bounds.items():
                record[name] = None if m is None else str(m)
                record[f"{name}_loose_by"] = row.looseness(name)
            records.append(record)
        return records
