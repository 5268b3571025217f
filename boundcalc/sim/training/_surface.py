"""The learning surface: true error over a grid of tasks and examples, and what follows from it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean, linear_regression
from typing import NamedTuple

import numpy as np

from boundcalc._document import BLANK, Document, Rows, Text, prose, typeset, words
from boundcalc._files import PathLike
from boundcalc._progress import Progress, silent
from boundcalc._report.measurement import Measurement
from boundcalc._report.panels import EXAMPLES, TASKS, Layout, Map, Panel, Series
from boundcalc._stored import Format, Json
from boundcalc._values import positive
from boundcalc.sim.training._environments import Environment, SymmetricBoolean
from boundcalc.sim.training._recipe import Recipe
from boundcalc.sim.training._runs import SurfaceRun, measure_surface
from boundcalc.sim.training._statistics import Estimate, mean, ratio
from boundcalc.sim.training._store import by_cell, carry_out, records_to_json
from boundcalc.sim.training._study import Study, as_environment

_M_STAR = typeset("m*", "m^*")


class Theory(NamedTuple):
    """At one n: the gain that Baxter 1996 predicts, and the least m that Theorem 4 accepts.

    Theorem 4 is about one shared network under squared loss, and gives others no `examples`.
    """

    gain: float
    examples: int | None
    errata: tuple[str, ...]


class Fit(NamedTuple):
    """m*(n) = a + b/n, by least squares."""

    a: Estimate
    b: Estimate
    largest_miss: float


class Row(NamedTuple):
    """What was found at one n.

    `unreached` counts the seeds that missed the goal at every m. In `m_star` they stand one step
    past the grid, which is a guess. What is known is that m* exceeds `m_above`, in which they
    stand at the grid's end.
    """

    n: int
    m_star: Estimate
    unreached: int
    gain: Estimate
    unfitted: int
    m_above: float | None


@dataclass(frozen=True, repr=False)
class Surface(Measurement):
    """The result of `surface`. Everything but the bounds is sampled, not proved."""

    _format = Format("boundcalc.surface", 1, "Give a file that was written by save or -o.")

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
                fmean(min(m, ms[-1]) for m in needed) if max(needed) > ms[-1] else None,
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
        # Imported here, so that a worker that only trains does not load the catalog.
        from boundcalc.sim import _bounds

        study, found = self._study, {}
        sizes = {"d": study.d, "l": study.recipe.l, "k": study.recipe.k}

        def gain(n: int) -> float:
            values: dict[str, int | str] = {**sizes, "n": n, "W_O": "k + 1", "W_R": "W"}
            return float(_bounds.value("baxter1996.gain", values, "nearest", "sigmoid") or 0)

        for n in study.n:
            # The measured gain is against the least n of the grid, which need not be 1.
            found[n] = Theory(gain(n) / gain(study.n[0]), None, ())
            if self._has_bound:
                values = {**sizes, "n": n, "eps": self.eps, "delta": self.delta, "B": self.B}
                errata = tuple(_bounds.errata("thm4", values, "sigmoid"))
                found[n] = Theory(
                    found[n].gain, _bounds.examples("thm4", values, "sigmoid"), errata
                )
        return found

    @property
    def _has_bound(self) -> bool:
        return self._study.control != "unshared" and "classes" not in self._study.environment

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

    def _fields(self) -> Json:
        fit, goal = self.fit, self._study.goal
        return {
            "m_star": {str(n): m for n, m in self.m_star.items()},
            "settings": self._study.to_json(),
            "evidence": "sampled",
            "rows": [
                {
                    "n": row.n,
                    **row.m_star.to_json("m"),
                    "unreached": row.unreached,
                    "unfitted": row.unfitted,
                    **row.gain.to_json("gain"),
                    "predicted_gain": theory.gain,
                    "thm4": theory.examples and str(theory.examples),
                    "m_above": row.m_above,
                }
                for row, theory in zip(self.rows, self.theory.values(), strict=True)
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

    def document(self) -> Document:
        needs = {
            f"{row.m_star.value:.0f} at n = {row.n}"
            if row.m_above is None
            else f"more than {int(row.m_above)} at n = {row.n}": None
            for row in (self.rows[0], self.rows[-1])
        }
        answer = f"Examples per task for true error < {self._study.goal:g}: {', '.join(needs)}."
        titles = ["95% interval", "gain", "95% interval", "predicted", "Theorem 4", "unfitted"]
        table = Rows([*map(self._cells, self.rows)], [prose("n"), _M_STAR, *titles], "r")
        notes: list[Text] = [*map(prose, self._notes()), *self._study.notes]
        return Document(prose(answer), [self._study.summary(), BLANK, table, BLANK], notes)

    def _for_paper(self) -> Document:
        study = self._study
        caption = prose(f"Examples per task for true error < {study.goal:g}, ") + _M_STAR + "."
        formula = f"m^*({study.n[0]})/m^*(n)"
        gain = "Gain: " + typeset(formula.replace("^", ""), formula) + ", predicted by Baxter 1996."
        notes = [gain, prose(self._accuracy()) if self._has_bound else ""]
        if any(row.unreached for row in self.rows):
            notes.append(prose(f"With >, some seed missed the goal at every m to {study.m[-1]}."))
        return Document(caption, self.document().body, notes)

    def _accuracy(self) -> str:
        return (
            f"Theorem 4: examples per task at eps = {self.eps:g}, delta = {self.delta:g}, "
            f"weights up to B = {self.B:.15g}."
        )

    def _gain_known(self, row: Row) -> tuple[str, float | None]:
        """The gain, after the sign of what is known of it if a seed never reached the goal."""
        first = self.rows[0]
        if row is first or not (row.m_above or first.m_above):
            return "", row.gain.value
        if row.m_above and first.m_above:
            return "?", None
        top, bottom = (it.m_above or it.m_star.value for it in (first, row))
        return "<" if row.m_above else ">", top / bottom

    def _cells(self, row: Row) -> list[Text]:
        (sign, gain), theory = self._gain_known(row), self.theory[row.n]
        needed: list[Text] = [f"{row.m_star.value:.1f}", row.m_star.interval(1)]
        return [
            str(row.n),
            *(needed if row.m_above is None else [f">{row.m_above:.1f}", "-"]),
            sign if gain is None else f"{sign}{gain:.2f}",
            "-" if sign else row.gain.interval(2),
            f"{theory.gain:.2f}",
            "-" if theory.examples is None else f"{theory.examples:,}",
            str(row.unfitted),
        ]

    def _notes(self) -> Iterator[str]:
        study, fit = self._study, self.fit
        if fit:
            a, b = fit.a, fit.b
            # Two points always lie on such a curve.
            miss = f", off by at most {fit.largest_miss:.1f}" if len(study.n) > 2 else ""
            ends = (words(constant.interval(1)).plain for constant in (a, b))
            spans = "" if a.low is None else " (a {}, b {})".format(*ends)
            sign = "-" if b.value < 0 else "+"
            yield f"Fit: m* = {a.value:.1f} {sign} {abs(b.value):.1f}/n{spans}{miss}."
        if unreached := sum(row.unreached for row in self.rows):
            yield (
                f"In {unreached} of {len(study.n) * study.seeds} rows (an n and a seed) no m up "
                f"to {study.m[-1]} reached the goal{', so the fit is rough' if fit else ''}. "
                "Raise m or goal."
            )
            (n, m), least = min(self.errors.items(), key=lambda cell: cell[1])
            yield f"The least mean true error is {least:.3g}, at n = {n}, m = {m}."
        if any(row.m_star.low is None and not row.unreached for row in self.rows):
            yield "Where no two seeds differ there is no interval. Use a finer grid or more seeds."
        yield (
            f"{self.unfitted:,} of {len(self.runs):,} runs failed to fit (training error >= "
            f"{study.recipe.fit_error:g}). Every run is counted."
        )
        yield f"Gain: m*({study.n[0]})/m*(n), beside Baxter 1996's prediction for shared features."
        if self._has_bound:
            yield self._accuracy()
            yield from self.theory[study.n[-1]].errata
        if "held_out" in study.environment:
            yield "For baselines on the same data, run sim compare."

    def _figure(self) -> tuple[Layout, str]:
        study, errors = self._study, self.errors
        grid = [[errors[n, m] for m in study.m] for n in study.n]
        flat = Map("Mean true error", EXAMPLES, TASKS, study.m, study.n, grid, study.goal)
        maps = [replace(flat, relief=True), flat] if min(np.shape(grid)) > 1 else [flat]
        needed = [
            Series("measured", "measured", [(r.n, *r.m_star) for r in self.rows if not r.m_above]),
            Series("more than", "above", [(row.n, row.m_above) for row in self.rows]),
        ]
        if fit := self.fit:
            a, b = fit.a.value, fit.b.value
            points = [(n, a + b / n) for n in np.linspace(study.n[0], study.n[-1], 200)]
            needed.append(Series(f"${a:.1f} {b:+.1f}/n$", "line", points, 1))
        known = [(row, *self._gain_known(row)) for row in self.rows]
        gains = [
            Series("measured", "measured", [(r.n, *r.gain) for r, sign, _ in known if not sign]),
            Series("more than", "above", [(r.n, gain) for r, sign, gain in known if sign == ">"]),
            Series("less than", "below", [(r.n, gain) for r, sign, gain in known if sign == "<"]),
            Series("predicted", "line", [(n, it.gain) for n, it in self.theory.items()], 1),
        ]
        title, gain = f"Examples for true error < {study.goal:g}", f"$m^*({study.n[0]})/m^*(n)$"
        panels = [
            Panel(title, TASKS, "examples per task $m^*$", needed, from_zero=True),
            Panel("The $n$-task gain", TASKS, gain, gains, from_zero=True),
        ]
        return [maps, panels], f"{study.summary()} Bars are 95% intervals."


def checked_accuracy(eps: object, delta: object, B: object) -> tuple[float, float, float | None]:
    most = None if B is None else float(positive(B, "B", 1e50))
    return float(positive(eps, "eps", 1)), float(positive(delta, "delta", 1)), most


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
    eps, delta, B = checked_accuracy(eps, delta, B)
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
