"""Measured sample sizes, judged against bounds and scaling laws."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from boundcalc._document import BLANK, Block, Document, Rows, Text, prose
from boundcalc._report.measurement import Measurement
from boundcalc._report.panels import EXAMPLES, TASKS, Layout, Panel, series
from boundcalc._stored import Format, Json
from boundcalc.sim._threshold import laws
from boundcalc.sim._threshold.crossing import CONFIDENCE
from boundcalc.sim._threshold.laws import Exponent, LawFit, SampleRow, Term
from boundcalc.sim._threshold.network import ThresholdNetwork
from boundcalc.sim._threshold.values import shown

_TITLES = {
    "thm12": "Theorem 12",
    "cor13": "Corollary 13",
    "thm14": "Theorem 14",
    "thm14_repaired": "repaired",
}
_HEADLINES = {
    "uniform": "Examples per task for uniform convergence, on a shattered matrix with fair labels",
    "majority": "Examples per task that majority vote needs on the hard tasks of Theorem 14",
    "network": "Examples per task for uniform convergence over all of the network's patterns",
}
_SYMBOLS = {"n": "$n$", "d_H": "$d_H$", "eps": r"$\epsilon$", "delta": r"$\delta$"}


@dataclass(frozen=True, repr=False)
class SampleStudy(Measurement):
    _format = Format("boundcalc-sim-samples", 1)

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

    def document(self) -> Document:
        titles, _ = zip(*_cells(self.rows[0]), strict=True)
        cells = [[cell for _, cell in _cells(row)] for row in self.rows]
        table = Rows(cells, [prose(title, signs=False) for title in titles], "r")
        notes = (prose(note, signs=False) for note in self._notes())
        return Document(_HEADLINES[self.experiment], [table, *notes, *self._scaling()])

    def _notes(self) -> Iterator[str]:
        for row in self.rows:
            for name in row.rejected:
                yield f"Rejected: {_TITLES[name]} at n = {row.n}, eps = {row.eps:g}."
        yield (
            f"Sampled, with seed {self.seed}; 'from' and 'to' give a {CONFIDENCE:.0%} confidence "
            f"interval.{' No bound is rejected.' if self.consistent else ''}"
        )
        if self.experiment == "majority":
            yield "Theorem 14 as printed is false for some very small delta (E4)."
            if not self.consistent:
                yield "These tasks do not defeat majority vote where the bound says. Others might."
        elif self.network:
            yield f"The bounds are those of the {self.network}."
        if self.network and self.rows[0].d_H:
            yield f"d_H is the width of the explicit witness for the {self.network}."
        if any(None in row.bounds.values() for row in self.rows):
            yield "A dash: the result says nothing at these values."

    def _scaling(self) -> Iterator[Block]:
        if powers := ["{}^{:.2f} ({:.2f} to {:.2f})".format(*it) for it in self.exponents]:
            yield from (BLANK, f"m scales as {', '.join(powers)}.")
        cells = [
            [
                *(prose(fit.law, signs=False), "fits" if fit.fits else "rejected"),
                f"{fit.miss:.0%}",
                ", ".join(f"{x} = {c:.3g}" for x, c in zip("ab", fit.constants, strict=False)),
            ]
            for fit in self.laws
        ]
        if cells:
            yield Rows(cells, [prose("law for m"), "", "misses by", "best constants"], "llrl")
            yield f"A law is rejected if it misses an interval by over {laws.TOLERANCE:.0%}."

    def _fields(self) -> Json:
        return {
            "experiment": self.experiment,
            "network": vars(self.network) if self.network else None,
            "seed": self.seed,
            "confidence": CONFIDENCE,
            "consistent": self.consistent,
            "exponents": [exponent._asdict() for exponent in self.exponents],
            "laws": [
                fit._asdict() | {"constants": [*fit.constants], "fits": fit.fits}
                for fit in self.laws
            ],
            "rows": [*map(_record, self.rows)],
        }

    def _figure(self) -> tuple[Layout, Text]:
        """Against the variable with the most values, with a line for each value of the others."""
        rows = [*map(_record, self.rows)]
        names = [name for name in _SYMBOLS if name != "d_H" or not self.network]
        counts = {name: len({row[name] for row in rows}) for name in names}
        across = max(counts, key=counts.__getitem__)
        others = [name for name in names if name != across and counts[name] > 1]
        lines, drawn = defaultdict(list), []
        for row in sorted(rows, key=lambda row: row[across]):
            lines[", ".join(f"{_SYMBOLS[name]} = {row[name]:g}" for name in others)].append(row)
        for i, (label, line) in enumerate(lines.items()):
            for j, name in enumerate(self.rows[0].bounds):
                drawn.append(
                    series("" if i else _TITLES[name], "line", line, across, name, style=j)
                )
            drawn.append(series(label or "measured", "measured", line, across, "m", "low", "high"))
        fixed = [f"{name} = {rows[0][name]:g}" for name in names if counts[name] == 1]
        about = ", ".join([str(self.network), *fixed] if self.network else fixed)
        panel = Panel("", TASKS if across == "n" else _SYMBOLS[across], EXAMPLES, drawn, "xy")
        return [[panel]], prose(f"{_HEADLINES[self.experiment]}: {about}")


def _cells(row: SampleRow) -> Iterator[tuple[str, str]]:
    given = {"n": row.n, "d_H": row.d_H, "eps": row.eps, "delta": row.delta}
    found = {"m": row.m, "from": row.low, "to": row.high, "beta": row.beta}
    for title, value in (given | found).items():
        if value is not None:
            yield title, f"{value:,}" if isinstance(value, int) else f"{value:.4g}"
    for name, m in row.bounds.items():
        factor = row.looseness(name)
        yield _TITLES[name], shown(m, up=True)
        yield "loose by", "-" if factor is None else f"{factor:,.{0 if factor >= 100 else 1}f}"


def _record(row: SampleRow) -> Json:
    record = {key: it for key, it in asdict(row).items() if it is not None and key != "bounds"}
    for name, m in row.bounds.items():
        record |= {name: None if m is None else str(m), f"{name}_loose_by": row.looseness(name)}
    return record
