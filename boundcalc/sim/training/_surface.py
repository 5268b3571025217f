"""The learning surface: true error over a grid of tasks and examples, and what follows from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, linear_regression
from typing import TYPE_CHECKING, Any, NamedTuple

from boundcalc._files import PathLike
from boundcalc._progress import Progress, silent
from boundcalc._report.cells import aligned
from boundcalc.sim.training._bounds import Theory, check_accuracy, theory
from boundcalc.sim.training._environments import Environment, SymmetricBoolean
from boundcalc.sim.training._recipe import Recipe
from boundcalc.sim.training._runs import SurfaceRun, measure_surface
from boundcalc.sim.training._statistics import Estimate, mean, ratio
from boundcalc.sim.training._store import (
    SURFACE,
    by_cell,
    carry_out,
    header,
    records_to_json,
    write_result,
)
from boundcalc.sim.training._study import Study, as_environment

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Fit(NamedTuple):
    """m*(n) = a + b/n, by least squares."""

    a: Estimate
    b: Estimate
    largest_miss: float


class Row(NamedTuple):
    """What was found at one n.

    `unreached` counts the seeds that missed the goal at every m. They count as one step past the
    grid, which makes `m_star` a lower bound.
    """

    n: int
    m_star: Estimate
    unreached: int
    gain: Estimate
    unfitted: int


@dataclass(frozen=True, repr=False)
class Surface:
    """The result of `surface`. Everything but the bounds is sampled, not proved."""

    _study: Study
    runs: tuple[SurfaceRun, ...]
    eps: float
    delta: float
    B: float

    @property
    def m_star(self) -> dict[int, float]:
        """For each n, the examples per task that reach the goal, as a mean over seeds."""
        return {row.n: row.m_star.value for row in self.rows}

    @property
    def errors(self) -> dict[tuple[int, int], float]:
        """The mean true error of each cell (n, m)."""
        cells = by_cell(self.runs).items()
        return {cell: fmean(run.true_error for run in runs) for cell, runs in cells}

    @property
    def unfitted(self) -> int:
        """Runs that failed to fit their training examples. They count in every figure."""
        return sum(not run.fitted for run in self.runs)

    @cached_property
    def rows(self) -> tuple[Row, ...]:
        first, ms = self._needed[self._study.n[0]], self._study.m
        return tuple(
            Row(
                n,
                mean(needed, least=0),
                sum(m > ms[-1] for m in needed),
                ratio(first, needed),
                sum(run.n == n and not run.fitted for run in self.runs),
            )
            for n, needed in self._needed.items()
        )

    @cached_property
    def fit(self) -> Fit | None:
        """None with a single n, or if at some n no seed reached the goal."""
        if len(self.rows) < 2 or any(row.unreached == self._study.seeds for row in self.rows):
            return None
        # Least squares is linear, so the mean of the seeds' fits is the fit of their means.
        inverses = [1 / n for n in self._needed]
        lines = [linear_regression(inverses, ms) for ms in zip(*self._needed.values(), strict=True)]
        a, b = mean([line.intercept for line in lines]), mean([line.slope for line in lines])
        return Fit(a, b, max(abs(a.value + b.value / n - m) for n, m in self.m_star.items()))

    @cached_property
    def theory(self) -> dict[int, Theory]:
        """For each n, the predicted gain and Theorem 4's bound."""
        return {n: theory(self._study, n, self.eps, self.delta, self.B) for n in self._study.n}

    @cached_property
    def _needed(self) -> dict[int, list[int]]:
        """Each seed's m*: as many places along the grid as its row has cells that miss the goal.

        That is the first m to succeed when successes come in order, and one lucky or unlucky cell
        moves it by one place only.
        """
        study = self._study
        *_, before, last = (0, *study.m)
        places = [*study.m, 2 * last - before]
        misses = {n: [0] * study.seeds for n in study.n}
        for run in self.runs:
            misses[run.n][run.seed - study.seed] += run.true_error >= study.goal
        return {n: [places[count] for count in counts] for n, counts in misses.items()}

    def to_json(self) -> dict[str, Any]:
        fit, goal = self.fit, self._study.goal
        return {
            "m_star": {str(n): m for n, m in self.m_star.items()},
            **header(SURFACE, self._study),
            "evidence": "sampled",
            "rows": [
                {
                    "n": row.n,
                    **row.m_star.to_json("m"),
                    "unreached": row.unreached,
                    "unfitted": row.unfitted,
                    **row.gain.to_json("gain"),
                    **self.theory[row.n].to_json(),
                }
                for row in self.rows
            ],
            "fit": fit and {**fit.a.to_json("a"), **fit.b.to_json("b"), "miss": fit.largest_miss},
            "bound": {
                "result": "thm4",
                "family": "sigmoid",
                "eps": self.eps,
                "delta": self.delta,
                "B": self.B,
                "errata": [*self.theory[self.rows[0].n].errata],
            },
            "unfitted": self.unfitted,
            "cells": [
                {
                    "n": n,
                    "m": m,
                    "true_error": fmean(run.true_error for run in runs),
                    "reached": sum(run.true_error < goal for run in runs),
                    "unfitted": sum(not run.fitted for run in runs),
                }
                for (n, m), runs in by_cell(self.runs).items()
            ],
            "runs": records_to_json(SurfaceRun, self.runs),
        }

    def save(self, path: PathLike) -> None:
        """Write `to_json()` to a file that `load` opens, or its "rows" to a .csv file."""
        write_result(path, self.to_json(), "rows")

    def plot(self, path: PathLike | None = None) -> "Figure":
        """The surface, m*(n) and the gain, saved as .pdf, .svg or .png if a path is given."""
        from boundcalc.sim.training._plots import surface_figure

        return surface_figure(self, self._study, path)

    def __str__(self) -> str:
        return "\n".join([self._answer(), self._study.summary(), "", self._table(), *self._notes()])

    __repr__ = __str__

    def _answer(self) -> str:
        ends = {row.n: row for row in (self.rows[0], self.rows[-1])}
        needs = [
            f"{'at least ' * bool(row.unreached)}{row.m_star.value:.0f} at n = {n}"
            for n, row in ends.items()
        ]
        return f"Examples per task for true error < {self._study.goal:g}: {', '.join(needs)}."

    def _table(self) -> str:
        titles = ["n", "m*", "95% interval", "gain", "95% interval", "predicted", "Theorem 4"]
        lines = []
        for row in self.rows:
            gain, bounds = f"{row.gain.value:.2f}", self.theory[row.n]
            if row is self.rows[0]:
                gains = [gain, "-"]
            elif row.unreached and self.rows[0].unreached:
                gains = ["?", "-"]
            elif row.unreached or self.rows[0].unreached:
                gains = [("≤" if row.unreached else "≥") + gain, "-"]
            else:
                gains = [gain, row.gain.interval(2)]
            m_star = f"{row.m_star.value:.1f}"
            lines.append(
                [
                    str(row.n),
                    *(["≥" + m_star, "-"] if row.unreached else [m_star, row.m_star.interval(1)]),
                    *gains,
                    f"{bounds.gain:.2f}",
                    "-" if bounds.examples is None else f"{bounds.examples:,}",
                    str(row.unfitted),
                ]
            )
        return aligned([*titles, "unfitted"], lines)

    def _notes(self) -> Iterable[str]:
        study, fit = self._study, self.fit
        yield ""
        if fit:
            a, b = fit.a, fit.b
            # Two points always lie on such a curve.
            miss = f", off by at most {fit.largest_miss:.1f}" if len(study.n) > 2 else ""
            spans = "" if a.low is None else f" (a {a.interval(1)}, b {b.interval(1)})"
            yield (
                f"Fit: m* = {a.value:.1f} {'-' if b.value < 0 else '+'} {abs(b.value):.1f}/n"
                f"{spans}{miss}."
            )
        if unreached := sum(row.unreached for row in self.rows):
            yield (
                f"≥: in {unreached} of {len(study.n) * study.seeds} rows (an n and a seed) no m up "
                f"to {study.m[-1]} reached the goal, so "
                f"{'the fit is rough' if fit else 'm* is a lower bound'}. Raise m or goal."
            )
            (n, m), least = min(self.errors.items(), key=lambda cell: cell[1])
            yield f"The least mean true error is {least:.3g}, at n = {n}, m = {m}."
        yield (
            f"{self.unfitted:,} of {len(self.runs):,} runs failed to fit (training error ≥ "
            f"{study.recipe.fit_error:g}). Every run is counted."
        )
        yield f"Gain: m*({study.n[0]})/m*(n), beside Baxter 1996's prediction for shared features."
        if study.control != "unshared":
            yield (
                f"Theorem 4, as printed: examples per task at ε = {self.eps:g}, "
                f"δ = {self.delta:g}, weights up to B = {self.B:.15g}."
            )
            yield from self.theory[study.n[-1]].errata


def surface(
    environment: Environment | None = None,
    *,
    n: int | Iterable[int] | None = None,
    m: int | Iterable[int] | None = None,
    seeds: int = 10,
    seed: int = 0,
    goal: float = 0.01,
    control: str | None = None,
    recipe: Recipe | None = None,
    eps: float = 0.01,
    delta: float = 0.05,
    B: float | None = None,
    checkpoint: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Surface:
    """Train shared features at every (n, m), and find the examples per task that reach `goal`.

    Args:
        environment: Where tasks come from; by default the symmetric Boolean functions.
        n: Numbers of tasks; by default the environment's grid.
        m: Numbers of examples per task; by default the environment's grid.
        seeds: Runs in each cell. They take the seeds `seed`, `seed + 1`, ...
        goal: The true error to get below.
        control: "unrelated" gives each task its own rotation of the inputs, and "unshared" its own
            network.
        recipe: Layer sizes, decay and optimiser settings.
        eps, delta, B: For Theorem 4. B is by default the largest trained weight.
        checkpoint: A file that keeps finished runs, and from which a second call goes on.
        jobs: Local processes; -1 for every core.
        scheduler: The address of a Dask scheduler to run on.
        progress: Called with the runs done and the runs in all.
    """
    environment = as_environment(environment, SymmetricBoolean())
    tasks, examples = environment.grid()
    study = Study.of(
        environment,
        recipe,
        n=tasks if n is None else n,
        m=examples if m is None else m,
        seeds=seeds,
        seed=seed,
        goal=goal,
        control=control,
    )
    eps, delta, B = check_accuracy(eps, delta, B)
    runs = carry_out(
        SurfaceRun,
        measure_surface,
        environment,
        study,
        checkpoint=checkpoint,
        jobs=jobs,
        scheduler=scheduler,
        progress=progress,
    )
    return Surface(study, runs, eps, delta, B or max(run.largest_weight for run in runs))
