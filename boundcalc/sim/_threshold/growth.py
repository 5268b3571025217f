"""Pattern counts against m, beside the bounds on the growth function."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

from boundcalc._progress import Progress, silent
from boundcalc._report.cells import aligned
from boundcalc.errors import InputError, RangeError
from boundcalc.sim._threshold import bounds
from boundcalc.sim._threshold.layers import BUDGET, Layers
from boundcalc.sim._threshold.network import ThresholdNetwork
from boundcalc.sim._threshold.patterns import LONG_SAMPLE, best_patterns
from boundcalc.sim._threshold.points import (
    Points,
    PointsLike,
    as_points,
    points_json,
    random_points,
)
from boundcalc.sim._threshold.report import Record, Report, paragraphs, upper_text
from boundcalc.sim._threshold.separable import cover_count
from boundcalc.sim._threshold.values import generator, several, shown, whole
from boundcalc.sim._threshold.witness import shattering_witness

COLUMNS = {
    "all": "2^(nm)",
    "cover": "Cover",
    "sauer": "Sauer",
    "sauer_network": "Sauer, all",
    "lem11": "Lemma 11",
    "lem11_repaired": "repaired",
    "eq51": "(51)",
}
_TRUE_BOUNDS = ("all", "sauer_network", "eq51")
_DEFAULT_WIDTH = 8
_MOST_DEFAULT_ROWS = 16


@dataclass(frozen=True)
class GrowthRow:
    m: int
    count: int
    exact: bool
    """False for a sampled count, which is a lower bound even on these points."""
    bounds: dict[str, Fraction | None]
    """None where a statement's side conditions fail."""

    @property
    def exceeded(self) -> list[str]:
        """The upper bounds on the growth function that the count contradicts."""
        return [name for name in _TRUE_BOUNDS if self.count > (self.bounds[name] or self.count)]


@dataclass(frozen=True)
class GrowthTable(Report):
    _kind: ClassVar[str] = "growth"

    network: ThresholdNetwork
    points: Points
    d_H: int
    """The value at which Lemma 11 is shown."""
    seed: int
    rows: tuple[GrowthRow, ...]

    @property
    def consistent(self) -> bool:
        return not any(row.exceeded for row in self.rows)

    def __str__(self) -> str:
        cells = [
            [
                *(str(row.m), shown(row.count), "exact" if row.exact else "lower bound"),
                *(
                    "-" if (x := row.bounds[name]) is None else shown(x, up=True)
                    for name in COLUMNS
                ),
            ]
            for row in self.rows
        ]
        table = aligned(["m", "patterns", "", *COLUMNS.values()], cells)
        notes = paragraphs(
            *(
                f"The count at m = {row.m} exceeds the bound {COLUMNS[name]}."
                for row in self.rows
                for name in row.exceeded
            ),
            "A count on given points is only a lower bound on the growth function, the most over "
            "all points.",
            "Rows marked 'lower bound' were past the budget and were sampled: these points may "
            "give more."
            if not all(row.exact for row in self.rows)
            else "",
            "Cover and Sauer are for one hidden unit on nm points; 'Sauer, all' is the product "
            "over all units.",
            f"Lemma 11 is shown at d_H = {self.d_H}; it bounds the growth function only at the "
            "true d_H(n), which may be larger. As printed it is false for some families (E2).",
            "A dash: the formula's side conditions fail."
            if any(None in row.bounds.values() for row in self.rows)
            else "",
        )
        return f"Patterns of the {self.network}, n = {len(self.points)}\n{table}\n{notes}"

    def _facts(self) -> Record:
        return {
            "network": vars(self.network),
            "seed": self.seed,
            "consistent": self.consistent,
            "note": "Each count is a lower bound on the growth function.",
            "points": points_json(self.points),
        }

    def _rows(self) -> list[Record]:
        return [
            {
                "n": len(self.points),
                "m": row.m,
                "count": str(row.count),
                "exact": row.exact,
                "d_H": self.d_H,
                **{name: upper_text(row.bounds[name]) for name in COLUMNS},
            }
            for row in self.rows
        ]


def growth_table(
    network: ThresholdNetwork,
    points: PointsLike | None = None,
    *,
    n: int | None = None,
    m: int | Iterable[int] | None = None,
    d_H: int | None = None,
    budget: int = BUDGET,
    seed: int = 0,
    progress: Progress = silent,
) -> GrowthTable:
    """Count the patterns on the first m points of each task, for each m.

    Without `points`, n rows of random ones are drawn. A count past the budget is sampled. Lemma 11
    is evaluated at `d_H`, by default the widest matrix that is known to be shattered.
    """
    rng = generator(seed, 0)
    d_H = None if d_H is None else whole(d_H, "d_H")
    widths = [] if m is None else sorted(whole(width, "m") for width in several(m, "m"))
    if points is None:
        tasks = whole(1 if n is None else n, "n")
        matrix = random_points(tasks, max(widths, default=_DEFAULT_WIDTH), network.d, rng)
    else:
        matrix = as_points(points, network.d)
    tasks, widest = len(matrix), len(matrix[0])
    if n not in (None, tasks):
        raise InputError(f"n = {n}, but the points have {tasks} tasks. Leave n out.")
    if max(widths, default=0) > widest:
        raise RangeError(f"m = {max(widths)}, but each task has only {widest} points.")
    shown_rows = min(widest, _MOST_DEFAULT_ROWS)
    widths = widths or [widest * (i + 1) // shown_rows for i in range(shown_rows)]

    counts: list[tuple[int, int, bool]] = []
    for width in widths:

        def tick(done: int, total: int) -> None:
            progress(100 * len(counts) + 100 * done // total, 100 * len(widths))

        layers = Layers(network.l, network.k, tuple(row[:width] for row in matrix))
        patterns = best_patterns(layers, budget, seed, tick, LONG_SAMPLE)
        # More points never give fewer patterns, which lifts a poor sample.
        earlier = counts[-1][1] if counts and not patterns.exact else 0
        counts.append((width, max(patterns.count(), earlier), patterns.exact))
    if d_H is None:
        shattered = [width for width, count, _ in counts if count == 2 ** (tasks * width)]
        d_H = max([shattering_witness(network, tasks).m, *shattered])
    rows = [
        GrowthRow(width, count, exact, _bounds(network, tasks, width, d_H))
        for width, count, exact in counts
    ]
    return GrowthTable(network, matrix, d_H, int(seed), tuple(rows))


def _bounds(network: ThresholdNetwork, n: int, m: int, d_H: int) -> dict[str, Fraction | None]:
    return {
        "all": Fraction(2 ** (n * m)),
        "cover": Fraction(cover_count(n * m, network.d)),
        **bounds.growth_bounds(network, n, m, d_H),
    }
