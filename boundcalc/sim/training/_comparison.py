"""Does sharing help? The shared model beside separate, pooled and constant ones."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import product
from statistics import fmean, median_low
from typing import NamedTuple

import numpy as np

from boundcalc._document import BLANK, Block, Document, Rows, Text, prose
from boundcalc._processes import check_workers, results
from boundcalc._progress import Progress, silent
from boundcalc._report.measurement import Measurement
from boundcalc._report.panels import EXAMPLES, Layout, Panel, Series
from boundcalc._stored import Format, Json
from boundcalc._values import positive, several, whole
from boundcalc._words import clipped, listed
from boundcalc.errors import InputError
from boundcalc.sim.training._baselines import MODELS, SHARED, Contest, Split
from boundcalc.sim.training._data import Data, Name
from boundcalc.sim.training._network import run_size
from boundcalc.sim.training._recipe import MAX_EXAMPLES, MAX_SEED, Recipe, as_recipe
from boundcalc.sim.training._statistics import Estimate, mean
from boundcalc.sim.training._study import MAX_SEEDS, axis, summary_of

DECAYS = (0.001, 0.01, 0.1, 1.0)
RECIPE = Recipe(starts=1)
_MOST_DECAYS = 20
_GAIN = "Gain: how much lower the shared model's error is. The tasks weigh the same."
_STANDINGS = {1: "beats", 0: "cannot be told from", -1: "loses to"}
_HEADLINES = {"helps": "Sharing helps", "hurts": "Sharing hurts", "unclear": "No clear gain"}


class Score(NamedTuple):
    """One model with at most m examples a task. `gain` is its error less the shared model's, and
    `tasks_won` counts the tasks on which the shared model's error is lower."""

    m: int
    model: str
    error: Estimate
    gain: Estimate | None
    tasks_won: int | None
    decay: float | None

    @property
    def standing(self) -> int:
        _, low, high = self.gain or (0, None, None)
        return 0 if low is None or high is None else (low > 0) - (high < 0)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Measurement):
    """The result of `compare`. Every figure is sampled, not proved."""

    _format = Format("boundcalc.comparison", 1)

    settings: Json
    _sizes: dict[str, int]
    _splits: tuple[Split, ...]

    @cached_property
    def rows(self) -> tuple[Score, ...]:
        return tuple(score for m in self.settings["m"] for score in self._scores(m))

    @property
    def scores(self) -> dict[str, Score]:
        """Each model's, at the largest m."""
        return {row.model: row for row in self.rows}

    @property
    def verdict(self) -> str:
        """At the largest m: "helps" if the shared model beats the separate and the constant ones,
        "hurts" if it loses to the separate ones, and otherwise "unclear"."""
        separate, constant = (self.scores[model].standing for model in ("separate", "constant"))
        return "helps" if separate == constant == 1 else "hurts" if separate < 0 else "unclear"

    @cached_property
    def tasks(self) -> dict[str, dict[str, float]]:
        """Each scored task's error under each model, at the largest m."""
        errors = self._task_errors(self.settings["m"][-1]).T.tolist()
        named = zip(self._sizes, errors, strict=True)
        return {name: dict(zip(MODELS, row, strict=True)) for name, row in named if None not in row}

    def _task_errors(self, m: int) -> np.ma.MaskedArray:
        errors = np.ma.masked_invalid([split.errors for split in self._splits if split.m == m])
        return np.ma.asarray(errors.mean(axis=0))

    def _scores(self, m: int) -> Iterator[Score]:
        splits, by_task = [split for split in self._splits if split.m == m], self._task_errors(m)
        means = np.array([np.nanmean(split.errors, axis=1) for split in splits]).T
        share = fmean(split.test_share for split in splits)
        overlap = share / (1 - share)
        for model, errors, on_tasks in zip(MODELS, means, by_task, strict=True):
            gain = mean((errors - means[0]).tolist(), -1, 1, overlap)
            rival = (None, None) if model == SHARED else (gain, int((by_task[0] < on_tasks).sum()))
            decays = [split.decays[model] for split in splits if model in split.decays]
            error = mean(errors.tolist(), 0, 1, overlap)
            decay = median_low(decays) if decays else None
            yield Score(m, model, error, rival[0], rival[1], decay)

    def _fields(self) -> Json:
        no_gain = dict.fromkeys(["gain", "gain_low", "gain_high"])
        return {
            "verdict": self.verdict,
            "evidence": "sampled",
            "settings": self.settings,
            "rows": [
                row._asdict()
                | row.error.to_json("error")
                | (row.gain.to_json("gain") if row.gain else no_gain)
                for row in self.rows
            ],
            "tasks": [
                {"task": name, "size": self._sizes[name], **errors}
                for name, errors in self.tasks.items()
            ],
        }

    def document(self) -> Document:
        scores, is_curve = self.scores, len(self.settings["m"]) > 1
        shared, separate = (scores[model].error.value for model in MODELS[:2])
        answer = f"{_HEADLINES[self.verdict]}: error {shared:.3g} shared, {separate:.3g} separate."
        standings = [
            f"{verb} the {listed(rivals)} model{'s' * (len(rivals) > 1)}"
            for sign, verb in _STANDINGS.items()
            if (rivals := [model for model in MODELS[1:] if scores[model].standing == sign])
        ]
        digits = 3 if shared >= 0.05 else 4
        cells: list[list[Text]] = [
            [
                *[f"{row.m:,}"] * is_curve,
                *(row.model, f"{row.error.value:.{digits}f}", row.error.interval(digits)),
                *([f"{row.gain.value:.{digits}f}", row.gain.interval(digits)] if row.gain else []),
                *([f"{row.tasks_won:,} of {len(self.tasks):,}"] if row.gain else []),
            ]
            for row in self.rows
        ]
        titles = ["model", "error", "95% interval", "gain", "95% interval", "tasks won"]
        table = Rows(cells, [*[prose("m")] * is_curve, *titles], "r" * is_curve + "lr")
        body: list[Block] = [
            f"The shared model {'; it '.join(standings)}.",
            self._summary(),
            BLANK,
            table,
            BLANK,
        ]
        return Document(answer, body, [*self._notes()])

    def _for_paper(self) -> Document:
        grid = [block for block in self.document().body if isinstance(block, Rows)]
        caption = "Held-out error of the shared model and of three baselines."
        return Document(caption, grid, [self._summary(), _GAIN])

    def _summary(self) -> str:
        given = self.settings
        shape = given["d"], given["l"], given["k"]
        return summary_of(given["environment"], shape, given["seeds"])

    def _notes(self) -> Iterator[str]:
        yield (
            "Separate: a network for each task. Pooled: one for all rows, blind to the task. "
            "Constant: each task's mean or commonest class."
        )
        yield _GAIN
        if unscored := [name for name in self._sizes if name not in self.tasks]:
            yield (
                f"Trained on, but too small to hold anything out: {len(unscored):,} of the tasks, "
                f"first {clipped(unscored[0], 40)}."
            )
        yield from self.settings["environment"]["notes"]

    def _figure(self) -> tuple[Layout, str]:
        loss = "0-1 error" if "classes" in self.settings["environment"] else "squared error"
        if len(self.settings["m"]) > 1:
            drawn = [
                Series(model, "curve", [(r.m, *r.error) for r in self.rows if r.model == model])
                for model in MODELS
            ]
            panel = Panel("", f"most {EXAMPLES}", loss, drawn, "x", from_zero=True)
        else:
            points = [(place, *row.error) for place, row in enumerate(self.rows)]
            panel = Panel("", "", loss, [Series("", "measured", points)], "", True, MODELS)
        return [[panel]], f"{self._summary()} Bars are 95% intervals."


def compare(
    data: object,
    *,
    task_column: Name = None,
    target_column: Name = None,
    group_column: Name = None,
    input_columns: str | Iterable[str | int] | None = None,
    loss: str | None = None,
    m: int | Iterable[int] | None = None,
    held_out: float = 0.25,
    seeds: int = 10,
    seed: int = 0,
    recipe: Recipe | None = None,
    decay: float | Iterable[float] = DECAYS,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Comparison:
    """Set shared features beside separate, pooled and constant models, on your own tasks.

    Args:
        data: A CSV file's path or a data frame, with columns as for `OwnTasks.from_csv`, except
            that every position counts the task column too.
        group_column: Rows that agree in it are held out together.
        loss: "zero-one" or "squared". Text, or up to 20 whole numbers that repeat, are classes.
        m: The most training rows of a task, or several such limits. By default all are used.
        held_out, seeds: Each seed holds out this share of every task's rows afresh.
        recipe: Layer sizes and optimiser settings; by default `Recipe(starts=1)`.
        decay: Values from which each model chooses on its training rows, in place of the recipe's.
    """
    check_workers(jobs, scheduler)
    share, recipe = float(positive(held_out, "held_out", 1)), as_recipe(recipe, RECIPE)
    first, count = whole(seed, "seed", 0, MAX_SEED), whole(seeds, "seeds", 2, MAX_SEEDS)
    given = several(decay, "decay", _MOST_DECAYS)
    decays = tuple(sorted(float(positive(value, "decay", 1e6, zero=True)) for value in given))
    read, loss = Data.of_table(data, task_column, target_column, group_column, input_columns, loss)
    read = read.scored_by(loss, least_classes=2)
    sizes = {name: len(rows) for name, rows in read.tasks.items()}
    if len(sizes) < 2:
        raise InputError("sharing needs at least two tasks. Name the task column.")
    training, testing = read.divide([*read.tasks.values()], share, np.random.default_rng(0))
    if not any(map(len, testing)):
        units = "rows" if read.groups is None else "groups"
        raise InputError(f"no task has two {units}, one to train on and one to hold out.")
    most = min(max(sizes.values()), MAX_EXAMPLES)
    limits = axis("m", most if m is None else m, MAX_EXAMPLES)
    d, rows = read.inputs.shape[1], sum(min(len(part), limits[-1]) for part in training)
    run_size(d, (recipe.l, recipe.k), len(sizes), rows, recipe)

    todo, splits = [*product(limits, range(first, first + count))], []
    progress(0, len(todo))
    with closing(results(Contest(read, share, recipe, decays), todo, jobs, scheduler)) as finished:
        for split in finished:
            splits.append(split)
            progress(len(splits), len(todo))
    settings = {"environment": read.describe(share), "d": d, **asdict(recipe), "decay": [*decays]}
    settings |= {"m": [*limits], "seeds": count, "seed": first}
    return Comparison(settings, sizes, tuple(sorted(splits, key=lambda split: split[:2])))
