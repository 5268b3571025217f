"""How far true error can exceed training error at given sample sizes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from boundcalc._document import Document, Rows, Text, prose
from boundcalc._progress import Progress, silent
from boundcalc._report.measurement import Measurement
from boundcalc._report.panels import EXAMPLES, Layout, Panel, series
from boundcalc._stored import Format, Json
from boundcalc._values import positive, several, whole
from boundcalc.sim import _bounds
from boundcalc.sim._threshold.crossing import CONFIDENCE, LARGEST_M, binomial_cdf, trials_for
from boundcalc.sim._threshold.experiments import Distributions, WorstDeviation
from boundcalc.sim._threshold.layers import BUDGET
from boundcalc.sim._threshold.network import ThresholdNetwork
from boundcalc.sim._threshold.values import generator, shown, upper_text


class DeviationRow(NamedTuple):
    m: int
    mean: float
    eps: float
    """The deviation that is exceeded with probability delta."""
    low: float
    high: float
    thm12: Fraction | None


@dataclass(frozen=True, repr=False)
class Deviations(Measurement):
    _format = Format("boundcalc-sim-deviations", 1)

    network: ThresholdNetwork
    n: int
    patterns: int
    delta: float
    trials: int
    seed: int
    rows: tuple[DeviationRow, ...]

    @property
    def consistent(self) -> bool:
        return all(row.thm12 is None or row.low <= row.thm12 for row in self.rows)

    def document(self) -> Document:
        cells = [
            [f"{m:,}", *(f"{x:.4g}" for x in sampled), shown(bound, up=True)]
            for m, *sampled, bound in self.rows
        ]
        titles = [prose(it, signs=False) for it in ("m", "mean", "eps", "from", "to", "Theorem 12")]
        notes = [
            f"The worst deviation exceeds eps with probability {self.delta:g}. Sampled, with seed "
            f"{self.seed}.",
            f"'from' and 'to' give a {CONFIDENCE:.0%} confidence interval for eps.",
            "" if all(row.thm12 for row in self.rows) else "A dash: no eps up to 1 is guaranteed.",
            "" if self.consistent else "Rejected: Theorem 12.",
        ]
        lines = [prose(note, signs=False) for note in notes]
        return Document(prose(self._title()), [Rows(cells, titles, "r")], lines)

    def _title(self) -> str:
        patterns = f"{self.patterns:,} patterns of the {self.network}"
        return f"Worst deviation over the {patterns}, n = {self.n}"

    def _fields(self) -> Json:
        fixed = {"n": self.n, "delta": self.delta, "trials": self.trials}
        return {
            "network": vars(self.network),
            "patterns": str(self.patterns),
            "seed": self.seed,
            "confidence": CONFIDENCE,
            "consistent": self.consistent,
            "rows": [fixed | row._asdict() | {"thm12": upper_text(row.thm12)} for row in self.rows],
        }

    def _figure(self) -> tuple[Layout, Text]:
        rows = [row._asdict() for row in sorted(self.rows)]
        drawn = [
            series("Theorem 12", "line", rows, "m", "thm12"),
            series(f"with chance {self.delta:g}", "measured", rows, "m", "eps", "low", "high"),
            series("mean", "measured", rows, "m", "mean"),
        ]
        log = "xy" if all(row.low > 0 for row in self.rows) else "x"
        return [[Panel("", EXAMPLES, "worst deviation", drawn, log)]], prose(self._title())


def worst_deviations(
    network: ThresholdNetwork,
    tasks: Distributions,
    m: int | Iterable[int],
    *,
    delta: float | Fraction = 0.05,
    trials: int | None = None,
    budget: int = BUDGET,
    seed: int = 0,
    progress: Progress = silent,
) -> Deviations:
    """How far true error can exceed training error at each m, over all the network's patterns."""
    sizes = [whole(size, "m", most=LARGEST_M) for size in several(m, "m", 1000)]
    risk = positive(delta, "delta", 1)
    worst = WorstDeviation(network, tasks, budget, progress)
    count = trials_for(trials, risk, worst.cells)
    # The draws above a quantile are binomial in number, which brackets it between two of them.
    tails = [(1 + CONFIDENCE) / 2, (1 - CONFIDENCE) / 2]
    most, fewest = np.searchsorted(binomial_cdf(count, float(risk)), tails)
    rows = []
    for done, size in enumerate(sizes):
        progress(done, len(sizes))
        draws = worst.draw(size, count, generator(seed, 5, size))
        falling = np.concatenate([[1.0], np.sort(draws)[::-1], [0.0]])
        eps, low, high = falling[[math.floor(risk * count) + 1, most + 1, fewest]].tolist()
        values = {"n": worst.n, "m": size, "delta": risk, **vars(network)}
        bound = _bounds.solved("thm12", "eps", values, "threshold")
        rows.append(DeviationRow(size, float(draws.mean()), eps, low, high, bound))
    return Deviations(network, worst.n, worst.patterns, float(risk), count, int(seed), tuple(rows))
