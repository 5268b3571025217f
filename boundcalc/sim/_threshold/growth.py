"""Pattern counts against m, beside the bounds on the growth function."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from boundcalc._document import Document, Rows, Text, prose, typeset
from boundcalc._progress import Progress, part_of, silent
from boundcalc._report.measurement import Measurement
from boundcalc._report.panels import Kind, Layout, Panel, Series
from boundcalc._stored import Format, Json
from boundcalc._values import several, whole
from boundcalc.errors import InputError, RangeError
from boundcalc.sim import _bounds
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
from boundcalc.sim._threshold.separable import cover_count
from boundcalc.sim._threshold.values import MAX_COUNT, generator, shown, upper_text
from boundcalc.sim._threshold.witness import shattering_witness

_TITLES = {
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
    bounds: dict[str, Fraction | int | None]
    """None where a statement's side conditions fail."""

    @property
    def exceeded(self) -> list[str]:
        """The upper bounds on the growth function that the count contradicts."""
        return [name for name in _TRUE_BOUNDS if self.count > (self.bounds[name] or self.count)]


@dataclass(frozen=True, repr=False)
class GrowthTable(Measurement):
    _format = Format("boundcalc-sim-growth", 1)

    network: ThresholdNetwork
    points: Points
    d_H: int
    """The value at which Lemma 11 is shown."""
    seed: int
    rows: tuple[GrowthRow, ...]

    @property
    def consistent(self) -> bool:
        return not any(row.exceeded for row in self.rows)

    def document(self) -> Document:
        cells = [
            [str(row.m), shown(row.count), "exact" if row.exact else "lower bound"]
            + [shown(bound, up=True) for bound in row.bounds.values()]
            for row in self.rows
        ]
        titles = [*(_TITLES | {"all": typeset(_TITLES["all"], "2^{nm}")}).values()]
        notes = [
            f"The count at m = {row.m} exceeds the bound {_TITLES[name]}."
            for row in self.rows
            for name in row.exceeded
        ]
        notes += [
            "A count on given points is only a lower bound on the growth function, the most over "
            "all points.",
            "Cover and Sauer are for one hidden unit; 'Sauer, all' is the product over all units.",
            f"Lemma 11 is shown at d_H = {self.d_H}, and the true d_H(n) may be larger. As printed "
            "it is false (E2).",
        ]
        if not all(row.exact for row in self.rows):
            notes.append("'lower bound': past the budget, so sampled. These points may give more.")
        if any(None in row.bounds.values() for row in self.rows):
            notes.append("A dash: the formula's side conditions fail.")
        table = Rows(cells, [prose("m"), "patterns", "", *titles], "rrlr")
        return Document(prose(self._title()), [table], [*map(prose, notes)])

    def _title(self) -> str:
        return f"Patterns of the {self.network}, n = {len(self.points)}"

    def _fields(self) -> Json:
        rows = [
            {"n": len(self.points), "m": row.m, "count": str(row.count), "exact": row.exact}
            | {"d_H": self.d_H, **{name: upper_text(it) for name, it in row.bounds.items()}}
            for row in self.rows
        ]
        return {
            "network": vars(self.network),
            "seed": self.seed,
            "consistent": self.consistent,
            "note": "Each count is a lower bound on the growth function.",
            "points": points_json(self.points),
            "rows": rows,
        }

    def _figure(self) -> tuple[Layout, Text]:
        def bits(label: str, kind: Kind, counts: dict[int, Fraction | int | None]) -> Series:
            known = {m: count for m, count in counts.items() if count}
            logs = [math.log2(it.numerator) - math.log2(it.denominator) for it in known.values()]
            return Series(label, kind, [*zip(known, logs, strict=True)])

        labels = _TITLES | {"all": "$2^{nm}$", "lem11_repaired": "Lemma 11, repaired"}
        drawn = [
            *(bits(labels[b], "line", {r.m: r.bounds[b] for r in self.rows}) for b in labels),
            bits("counted exactly", "measured", {r.m: r.count for r in self.rows if r.exact}),
            bits("sampled: at least", "above", {r.m: r.count for r in self.rows if not r.exact}),
        ]
        panel = Panel("", "points per task $m$", r"$\log_2$ patterns", drawn)
        return [[panel]], prose(f"{self._title()}. Lemma 11 at d_H = {self.d_H}.")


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
    d_H = None if d_H is None else whole(d_H, "d_H", most=MAX_COUNT)
    widths = [] if m is None else sorted(whole(width, "m") for width in several(m, "m", 1000))
    if points is None:
        tasks = whole(1 if n is None else n, "n", most=MAX_COUNT)
        matrix = random_points(tasks, max(widths, default=_DEFAULT_WIDTH), network.d, rng)
    else:
        matrix = as_points(points, network.d)
    tasks, widest = len(matrix), len(matrix[0])
    if n not in (None, tasks):
        raise InputError(f"n must be {tasks}, the number of tasks given. Leave n out.")
    if max(widths, default=0) > widest:
        raise RangeError(f"m must be at most {widest}, the points of each task.")
    shown_rows = min(widest, _MOST_DEFAULT_ROWS)
    widths = widths or [widest * (i + 1) // shown_rows for i in range(shown_rows)]

    counts: list[tuple[int, int, bool]] = []
    for done, width in enumerate(widths):
        layers = Layers(network.l, network.k, tuple(row[:width] for row in matrix))
        tick = part_of(progress, done, len(widths))
        patterns = best_patterns(layers, budget, seed, tick, LONG_SAMPLE)
        # More points never give fewer patterns, which lifts a poor sample.
        earlier = counts[-1][1] if counts and not patterns.exact else 0
        counts.append((width, max(patterns.count(), earlier), patterns.exact))
    if d_H is None:
        shattered = [width for width, count, _ in counts if count == 2 ** (tasks * width)]
        d_H = max([shattering_witness(network, tasks).m, *shattered])
    rows = [GrowthRow(*row, _growth_bounds(network, tasks, row[0], d_H)) for row in counts]
    return GrowthTable(network, matrix, d_H, int(seed), tuple(rows))


def _growth_bounds(
    network: ThresholdNetwork, n: int, m: int, d_H: int
) -> dict[str, Fraction | int | None]:
    # A unit's VC dimension is its number of weights.
    hidden, feature = (_bounds.sauer(n * m, inputs + 1) for inputs in (network.d, network.l))
    output = _bounds.sauer(m, network.k + 1)
    return {
        "all": 2 ** (n * m),
        "cover": cover_count(n * m, network.d),
        "sauer": hidden,
        "sauer_network": hidden**network.l * feature**network.k * output**n,
        "lem11": _bounds.value("lem11", {"n": n, "m": m, "d_H": d_H}),
        "lem11_repaired": _bounds.value("lem11_repaired", {"n": n, "m": m, "d_H": d_H}),
        "eq51": _bounds.value("eq51", {"n": n, "m": m, **vars(network)}),
    }
