"""Transfer: how good learnt features are, and how few examples a new task then needs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from boundcalc._document import BLANK, Block, Document, Rows, Text, prose
from boundcalc._files import PathLike
from boundcalc._progress import Progress, silent
from boundcalc._report.measurement import Measurement
from boundcalc._report.panels import TASKS, Layout, Panel, Series
from boundcalc._stored import Format, Json
from boundcalc.sim.training._environments import Environment, SymmetricBoolean
from boundcalc.sim.training._picture import PICTURED_CELLS, Picture, picture
from boundcalc.sim.training._recipe import MAX_EXAMPLES, Recipe
from boundcalc.sim.training._runs import TransferRun, measure_transfer
from boundcalc.sim.training._statistics import Estimate, mean
from boundcalc.sim.training._store import by_cell, carry_out, records_to_json
from boundcalc.sim.training._study import SCRATCH, Study, as_environment, axis

_TRAINING_EXAMPLES = (31, 131)
_NEW_EXAMPLES = (1, 6, 11, 21, 31, 51, 81, 131)
_HEADLINE_EXAMPLES = 21


class Features(NamedTuple):
    """The features learnt at one (n, m), over all seeds and over those that reached the goal."""

    n: int
    m: int
    error: Estimate
    reached: int
    error_when_reached: float | None
    unfitted: int


class CurvePoint(NamedTuple):
    """New tasks with `new_m` examples each, on the features from (n, m); n = 0 is from scratch.

    `learnt` is the share of them that reached the goal, and `learnt_unseen` that share among the
    tasks which the features were not trained on.
    """

    n: int
    m: int
    new_m: int
    error: Estimate
    learnt: Estimate
    learnt_unseen: float | None
    unfitted: int


@dataclass(frozen=True, repr=False)
class Transfer(Measurement):
    """The result of `transfer`. Every figure is sampled, not proved."""

    _format = Format("boundcalc.transfer", 1)
    _rows_key = "curves"

    _study: Study
    runs: tuple[TransferRun, ...]
    pictures: tuple[Picture, ...]

    @cached_property
    def representations(self) -> dict[tuple[int, int], Features]:
        """The representation error of each cell (n, m)."""
        cells = by_cell(self.runs).items()
        return {cell: _features(runs, self._study.goal) for cell, runs in cells if cell != SCRATCH}

    @cached_property
    def curves(self) -> dict[tuple[int, int], dict[int, CurvePoint]]:
        """A learning curve, by new_m, for each cell (n, m). The cell (0, 0) is from scratch."""
        return {
            cell: {m: _curve_point(runs, index, m) for index, m in enumerate(self._study.new_m)}
            for cell, runs in by_cell(self.runs).items()
        }

    def _fields(self) -> Json:
        return {
            "settings": self._study.to_json(),
            "evidence": "sampled",
            "representations": [
                {**row._asdict(), **row.error.to_json("error")}
                for row in self.representations.values()
            ],
            "curves": [
                {**it._asdict(), **it.error.to_json("error"), **it.learnt.to_json("learnt")}
                for curve in self.curves.values()
                for it in curve.values()
            ],
            "pictures": records_to_json(Picture, self.pictures),
            "runs": records_to_json(TransferRun, self.runs),
        }

    def document(self) -> Document:
        study = self._study
        features: list[list[Text]] = [
            [
                str(row.n),
                str(row.m),
                f"{row.error.value:.4f}",
                row.error.interval(4),
                f"{row.reached}/{study.seeds}",
                "-" if row.error_when_reached is None else f"{row.error_when_reached:.4f}",
                str(row.unfitted),
            ]
            for row in self.representations.values()
        ]
        curves = [
            [
                "none (scratch)" if (n, m) == SCRATCH else prose(f"n = {n}, m = {m}"),
                *(f"{100 * point.learnt.value:.0f}" for point in curve.values()),
                str(sum(point.unfitted for point in curve.values())),
            ]
            for (n, m), curve in self.curves.items()
        ]
        titles = ["n", "m", "error", "95% interval", "reached", "their error", "unfitted"]
        fits = sum(run.new_tasks for run in self.runs) * len(study.new_m)
        body: list[Block] = [
            study.summary(),
            BLANK,
            "Representation error: the mean over new tasks, each with its best output unit.",
            Rows(features, [*map(prose, titles)], "r"),
            BLANK,
            f"New tasks learnt to true error < {study.goal:g}, in percent, by examples.",
            Rows(curves, ["features", *map(str, study.new_m), "unfitted"], "lr"),
            BLANK,
        ]
        note = (
            f"{sum(not run.fitted for run in self.runs):,} of "
            f"{len(self.representations) * study.seeds:,} runs and "
            f"{sum(sum(run.new_unfitted) for run in self.runs):,} of {fits:,} new tasks failed "
            f"to fit (training error ≥ {study.recipe.fit_error:g}). All are counted."
        )
        return Document(prose(self._answer()), body, [note, *study.notes])

    def _figure(self) -> tuple[Layout, str]:
        study, rows = self._study, self.representations.values()
        errors = [
            Series(f"$m = {m}$", "curve", [(row.n, *row.error) for row in rows if row.m == m])
            for m in study.m
        ]
        missed = [(row.n, row.error.value) for row in rows if not row.reached]
        errors.append(Series("no seed reached the goal", "missed", missed))
        curves = [
            Series(
                "from scratch" if cell == SCRATCH else "features from ({}, {})".format(*cell),
                "curve",
                [(m, *point.error) for m, point in self.curves[cell].items()],
            )
            for cell in [SCRATCH, *shown_cells(study)]
        ]
        top = [
            Panel("Representation error", TASKS, "mean true error", errors, "", True),
            Panel("A new task", "examples of the new task", "mean true error", curves, "", True),
        ]
        pictures = [
            it.panel(self.representations[it.n, it.m].reached, study.seeds) for it in self.pictures
        ]
        return [top, pictures] if pictures else [top], f"{study.summary()} Bars are 95% intervals."

    def _answer(self) -> str:
        n, m = self._study.n[-1], self._study.m[0]
        new_m = min(self._study.new_m, key=lambda value: abs(value - _HEADLINE_EXAMPLES))
        given, scratch = (self.curves[cell][new_m].learnt.value for cell in ((n, m), SCRATCH))
        return (
            f"From {new_m} examples a new task is learnt {given:.0%} of the time on features from "
            f"n = {n}, m = {m}, and {scratch:.0%} from scratch."
        )


def _features(runs: Sequence[TransferRun], goal: float) -> Features:
    reached = [run.representation_error for run in runs if run.true_error < goal]
    return Features(
        runs[0].n,
        runs[0].m,
        mean([run.representation_error for run in runs], 0, 1),
        len(reached),
        fmean(reached) if reached else None,
        sum(not run.fitted for run in runs),
    )


def _curve_point(runs: Sequence[TransferRun], index: int, new_m: int) -> CurvePoint:
    unseen = sum(run.unseen for run in runs)
    return CurvePoint(
        runs[0].n,
        runs[0].m,
        new_m,
        mean([run.new_error[index] for run in runs], 0, 1),
        mean([run.learnt[index] / run.new_tasks for run in runs], 0, 1),
        sum(run.learnt_unseen[index] for run in runs) / unseen if unseen else None,
        sum(run.new_unfitted[index] for run in runs),
    )


def transfer(
    environment: Environment | None = None,
    *,
    n: int | Iterable[int] | None = None,
    m: int | Iterable[int] | None = None,
    new_m: int | Iterable[int] | None = None,
    seeds: int = 10,
    seed: int = 0,
    goal: float = 0.01,
    recipe: Recipe | None = None,
    checkpoint: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Transfer:
    """Learn features at every (n, m), freeze them, and fit new tasks from `new_m` examples.

    By default m is 31 and 131 and `new_m` runs from 1 to 131, cut to what the environment has.
    The other arguments are those of `surface`.
    """
    environment = as_environment(environment, SymmetricBoolean())
    tasks, examples = environment.grid(spare_tasks=1)
    if new_m is None:
        new_m = [min(value, max(examples)) for value in _NEW_EXAMPLES]
    study = Study.of(
        environment,
        recipe,
        n=tasks if n is None else n,
        m=[min(value, max(examples)) for value in _TRAINING_EXAMPLES] if m is None else m,
        new_m=axis("new_m", new_m, MAX_EXAMPLES),
        seeds=seeds,
        seed=seed,
        goal=goal,
    )
    runs = carry_out(
        TransferRun,
        measure_transfer,
        environment,
        study,
        checkpoint=checkpoint,
        jobs=jobs,
        scheduler=scheduler,
        progress=progress,
    )
    pictures = []
    if type(environment) is SymmetricBoolean:
        cells = by_cell(runs)
        pictures = [picture(study, cells[cell]) for cell in shown_cells(study)]
    return Transfer(study, runs, tuple(pictures))


def shown_cells(study: Study) -> list[tuple[int, int]]:
    """The paper's three cells if the grid has them; else its first, middle and last n."""
    if all(n in study.n and m in study.m for n, m in PICTURED_CELLS):
        return [*PICTURED_CELLS]
    return sorted({(study.n[index], study.m[0]) for index in (0, len(study.n) // 2, -1)})
