"""Searches for the widest shattered matrix, and sets it between Theorems 16 and 15."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from boundcalc._document import Document, Rows, Text, prose, typeset
from boundcalc._files import PathLike, write_file
from boundcalc._progress import Progress, part_of, silent
from boundcalc._report.cells import as_csv
from boundcalc._report.measurement import Measurement
from boundcalc._report.panels import TASKS, Layout, Panel, series
from boundcalc._stored import Format, Json
from boundcalc._values import several, whole
from boundcalc.errors import InputError
from boundcalc.sim import _bounds
from boundcalc.sim._threshold.layers import BUDGET, Layers
from boundcalc.sim._threshold.network import ThresholdNetwork
from boundcalc.sim._threshold.patterns import SAMPLING_STEPS, best_patterns, checked_budget
from boundcalc.sim._threshold.points import Points, as_points, points_json
from boundcalc.sim._threshold.values import MAX_COUNT, generator, shown, upper_text
from boundcalc.sim._threshold.witness import shattering_witness

TRIES = 100
_SPREAD = 1000
_MOST_BITS_TO_SAMPLE = 12
_LEAST_TRIES_AFFORDED = 4


@dataclass(frozen=True)
class ShatterRow:
    n: int
    m: int
    """The widest n x m matrix shown to be shattered: a lower bound on d_H(n)."""
    points: Points
    method: str
    witness_m: int
    labellings_run: int
    thm16: Fraction | None
    thm15: Fraction | None

    @property
    def consistent(self) -> bool:
        """Whether the witness reaches Theorem 16 and the search stays within Theorem 15."""
        return (self.thm16 or 0) <= self.witness_m and self.m <= (self.thm15 or self.m)


@dataclass(frozen=True, repr=False)
class ShatterSearch(Measurement):
    _format = Format("boundcalc-sim-shatter", 1)

    network: ThresholdNetwork
    seed: int
    rows: tuple[ShatterRow, ...]

    @property
    def consistent(self) -> bool:
        return all(row.consistent for row in self.rows)

    def save_points(self, path: PathLike, *, force: bool = False) -> None:
        """Write the shattered points as a CSV file that `read_points` reads."""
        if len(self.rows) > 1:
            raise InputError("points can be saved for one n at a time.")
        header = ["task", *(f"x{j + 1}" for j in range(self.network.d))]
        tasks = enumerate(self.rows[0].points, 1)
        text = as_csv(header, [[*map(str, (i, *x))] for i, row in tasks for x in row])
        write_file(path, text.encode(), force=force)

    def document(self) -> Document:
        titles = ["n", "shattered m", "by", "Theorem 16", "Theorem 15", "witness m", "run on"]
        cells: list[list[Text]] = [
            [
                *(shown(row.n), shown(row.m), row.method, shown(row.thm16)),
                *(shown(row.thm15, up=True), shown(row.witness_m)),
                f"{row.labellings_run:,} of " + typeset(f"2^{size}", f"2^{{{size}}}"),
            ]
            for row, size in ((row, row.n * row.witness_m) for row in self.rows)
        ]
        notes = [
            *(f"The theorems disagree at n = {row.n}." for row in self.rows if not row.consistent),
            "Each m is a lower bound on d_H(n): a wider shattered matrix may exist.",
            "Matrices from the search were counted exactly.",
            "The witness has weights for every labelling; 'run on' says how many were tried.",
        ]
        if any(row.thm16 is None for row in self.rows):
            notes.append("A dash: the network is outside Theorem 16's conditions.")
        table = Rows(cells, [*map(prose, titles)], "rrlrrrl")
        return Document(self._title(), [table], [*map(prose, notes)])

    def _title(self) -> str:
        return f"Points per task shattered by the {self.network}"

    def _fields(self) -> Json:
        return {
            "network": vars(self.network),
            "seed": self.seed,
            "consistent": self.consistent,
            "points": {str(row.n): points_json(row.points) for row in self.rows},
            "rows": [
                {key: it for key, it in vars(row).items() if key != "points"}
                | {"d_H": row.m, "thm16": upper_text(row.thm16), "thm15": upper_text(row.thm15)}
                for row in self.rows
            ],
        }

    def _figure(self) -> tuple[Layout, str]:
        rows = [vars(row) for row in sorted(self.rows, key=lambda row: row.n)]
        drawn = [
            series("Theorem 15 (upper)", "line", rows, "n", "thm15"),
            series("Theorem 16 (lower)", "line", rows, "n", "thm16"),
            series("explicit witness", "measured", rows, "n", "witness_m", style=1),
            series("shattered", "solid", rows, "n", "m", style=0),
        ]
        return [[Panel("", TASKS, "points per task", drawn, "xy")]], self._title()


def search_shattering(
    network: ThresholdNetwork,
    n: int | Iterable[int] = 1,
    *,
    tries: int = TRIES,
    budget: int = BUDGET,
    seed: int = 0,
    progress: Progress = silent,
) -> ShatterSearch:
    """For each n, verify the explicit witness and then look for wider shattered matrices.

    Each width gets `tries` point sets, and each n `budget` steps.
    """
    witnesses = [shattering_witness(network, tasks) for tasks in several(n, "n", 1000)]
    tries, budget = whole(tries, "tries", 0, MAX_COUNT), checked_budget(budget)
    rows = []
    for done, witness in enumerate(witnesses):
        tick = part_of(progress, done, len(witnesses))
        tick(0, 1)
        run = witness.verify(seed)
        climber = _Climber(network, witness.n, budget, generator(seed, 3, witness.n), tick)
        points, method = witness.points, witness.construction
        while wider := climber.shattered_points(len(points[0]) + 1, tries):
            points, method = wider, "search"
        values = {"n": witness.n, **vars(network)}
        lower, upper = _bounds.value("thm16", values, "down"), _bounds.value("thm15", values)
        rows.append(
            ShatterRow(witness.n, len(points[0]), points, method, witness.m, run, lower, upper)
        )
    return ShatterSearch(network, int(seed), tuple(rows))


@dataclass
class _Climber:
    """Redraws one point at a time, and keeps each move that loses no patterns."""

    network: ThresholdNetwork
    n: int
    budget: int
    rng: np.random.Generator
    progress: Progress
    spent: int = 0

    def shattered_points(self, m: int, tries: int) -> Points | None:
        network, n = self.network, self.n
        # No budget lists 2^40 keys, and this keeps large networks from paying for an estimate.
        if n * (m - 1) > 40:
            return None
        best, most = self.rng.normal(size=(n, m, network.d)), 0
        for attempt in range(tries):
            moved = best.copy()
            if attempt < tries // 8:
                moved = self.rng.normal(size=best.shape)
            else:
                moved[self.rng.integers(n), self.rng.integers(m)] = self.rng.normal(size=network.d)
            points = as_points(np.rint(_SPREAD * moved).astype(int), network.d)
            count = self._count(Layers(network.l, network.k, points))
            if count is None:
                break
            if count == 2 ** (n * m):
                return points
            if count >= most:
                best, most = moved, count
        return None

    def _count(self, layers: Layers) -> int | None:
        allowed = (self.budget - self.spent) // _LEAST_TRIES_AFFORDED
        cost = layers.cost(allowed)
        if cost > allowed:
            cost = SAMPLING_STEPS
            if layers.key_bits > _MOST_BITS_TO_SAMPLE or self.spent + cost > self.budget:
                return None
        self.spent += cost
        self.progress(self.spent, self.budget)
        seed = int(self.rng.integers(2**32))
        return best_patterns(layers, allowed, seed).count()
