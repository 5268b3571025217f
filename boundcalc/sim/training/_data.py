"""A user's examples: read from arrays or a table, divided at random, and scaled for training."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from boundcalc._tabular import TARGET_TITLES, Table
from boundcalc._values import quoted, several
from boundcalc._words import clipped, listed
from boundcalc.errors import InputError, LimitError, RangeError, UnknownNameError
from boundcalc.sim._task_table import read_tasks
from boundcalc.sim.training._examples import Examples, Floats, common_dimension, read_pair

Pairs = Iterable[tuple[ArrayLike, ArrayLike]] | Mapping[str, tuple[ArrayLike, ArrayLike]]
Name = str | int | None
Indices = NDArray[np.intp]

ZERO_ONE = "zero-one"
MAX_CLASSES = 200
_MOST_LIKELY_CLASSES = 20
_MOST_LEVELS = 50
_ID_TITLE = re.compile(r"(.*[ _.-])?id", re.I)
_TOO_FEW = "it needs at least one input column and a target column."


@dataclass(frozen=True, eq=False)
class Data:
    """All tasks' rows in one array. A division of them is a list of row numbers for each task."""

    inputs: Floats
    targets: Floats
    tasks: dict[str, Indices]
    groups: Indices | None = None
    classes: tuple[float, ...] = ()
    """The labels, if the targets are scored by 0-1 error."""
    about: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @classmethod
    def of_pairs(cls, tasks: Pairs) -> "Data":
        read = {}
        for name, pair in tasks.items() if isinstance(tasks, Mapping) else enumerate(tasks, 1):
            try:
                read[str(name)] = examples = read_pair(pair)
                if examples.probabilities is not None or examples.targets.ndim > 1:
                    raise InputError("give a pair (inputs, targets), without probabilities.")
            except InputError as error:
                raise type(error)(f"task {clipped(str(name), 40)}: {error}") from None
        common_dimension([*read.values()])
        inputs, targets, _ = zip(*read.values(), strict=True)
        ends = np.cumsum([*map(len, targets)])
        rows = dict(zip(read, np.split(np.arange(ends[-1]), ends[:-1]), strict=True))
        return cls(np.concatenate(inputs), np.concatenate(targets), rows)

    @classmethod
    def of_table(
        cls,
        source: object,
        task: Name,
        target: Name,
        group: Name,
        inputs: object,
        loss: str | None,
        *,
        for_grid: bool = False,
    ) -> tuple["Data", str | None]:
        """Also gives the loss, where the target's column settles it.

        `for_grid`, the target's position leaves out the task column, and an id is an input too.
        """
        inputs = inputs.split(",") if isinstance(inputs, str) else inputs
        named = [] if inputs is None else [*map(str, several(inputs, "the input columns"))]
        expected = [str(name) for name in (target, group) if name is not None] + named
        read = read_tasks(source, task, [*expected, *TARGET_TITLES * (target is None)])
        table, taken = read.table, {read.task}
        free = [i for i in read.columns if for_grid or not _numbers_rows(table, i)]

        def take(column: int) -> int:
            if column in taken:
                raise table.error(f"{clipped(table.titles[column])} has another role already.")
            taken.add(column)
            if column in free:
                free.remove(column)
            return column

        related = None if group is None else take(table.find(group))
        chosen = [take(table.find(name)) for name in named]
        if len(free) < (target is None) + (not chosen):
            raise table.error(_TOO_FEW)
        if target is None:
            titled = table.only_titled(TARGET_TITLES, free, "target")
            wanted = take(free[-1] if titled is None else titled)
        else:
            wanted = take(table.find(target, read.columns if for_grid else None))
        if loss == "squared" or table.holds_numbers(wanted):
            targets = table.floats(wanted)
            is_named = wanted in table.titled(["label", "class"]) and len({*targets}) > 2
            loss = loss or (ZERO_ONE if is_named and not (targets % 1).any() else None)
        else:
            targets = _levels(table, wanted).astype(float)
            if loss is None and targets.max() >= max(len(targets) // 2, 3):
                raise table.error(
                    f"{clipped(table.titles[wanted])} holds text that seldom repeats. Write "
                    "amounts as plain numbers, or give --loss zero-one for classes."
                )
            loss = loss or ZERO_ONE
        titles, chosen = [clipped(title, 40) for title in table.titles], chosen or free
        if not chosen:
            raise table.error(_TOO_FEW)
        about = {"target": titles[wanted]} | ({} if related is None else {"group": titles[related]})
        shown = [titles[i] + " (as text)" * (not table.holds_numbers(i)) for i in chosen]
        reading = f"Inputs: {clipped(listed(shown), 200)}."
        reading += "" if read.task is None else f" Tasks: {titles[read.task]}."
        unnamed = [] if read.task is None else table.on_unnamed(table.labels(read.task), "task")
        data = cls(
            np.column_stack([_as_inputs(table, column) for column in chosen]),
            targets,
            read.tasks,
            None if related is None else table.labels(related, "group").codes,
            about=about,
            notes=(reading, *table.notes, *unnamed),
        )
        return data, loss

    def scored_by(self, loss: str | None, least_classes: int) -> "Data":
        """Without a `loss`, a few whole numbers that repeat are class labels."""
        if loss not in (None, ZERO_ONE, "squared"):
            raise UnknownNameError(f"loss must be zero-one or squared; got {quoted(loss)}.")
        labels, notes = np.unique(self.targets), self.notes
        if len(labels) == 1:
            same = "the same" if loss == ZERO_ONE else f"{labels[0]:g}"
            raise RangeError(f"every target is {same}, so there is nothing to learn.")
        most = min(_MOST_LIKELY_CLASSES, max(len(self.targets) // 2, 3))
        if loss is None and least_classes <= len(labels) <= most and not (labels % 1).any():
            loss = ZERO_ONE
            if len(labels) > 2:
                notes += (
                    "The targets were read as class labels. For amounts, use --loss squared.",
                )
        if loss == ZERO_ONE and len(labels) > MAX_CLASSES:
            raise LimitError(f"{len(labels):,} classes are past the limit of {MAX_CLASSES}.")
        return replace(self, classes=tuple(labels.tolist()) * (loss == ZERO_ONE), notes=notes)

    @property
    def target_range(self) -> tuple[float, float]:
        low, high = float(self.targets.min()), float(self.targets.max())
        return (0.0, 1.0) if self.classes or (low >= 0 and high <= 1) else (low, high)

    def describe(self, held_out: float) -> dict[str, Any]:
        return {
            "name": f"{len(self.tasks)} given task{'s' * (len(self.tasks) > 1)}",
            "error": "held-out",
            "held_out": held_out,
            "target_range": [*self.target_range],
            **({"classes": len(self.classes)} if self.classes else {}),
            **self.about,
            "notes": [*self.notes],
        }

    def divide(
        self, tasks: Sequence[Indices], share: float, rng: Generator
    ) -> tuple[list[Indices], list[Indices]]:
        """Each task's training rows, shuffled, and about that share of its rows to hold out.

        Every task keeps a training row, so one with a single row or group holds nothing out.
        """
        shuffled = [rows[rng.permutation(len(rows))] for rows in tasks]
        quotas = [min(max(round(share * len(rows)), 1), len(rows) - 1) for rows in tasks]
        if self.groups is None:
            tests = [np.arange(len(rows)) < it for rows, it in zip(tasks, quotas, strict=True)]
        else:
            is_held = _held_groups([self.groups[rows] for rows in tasks], quotas, rng)
            tests = [is_held[self.groups[rows]] for rows in shuffled]
        pairs = [*zip(shuffled, tests, strict=True)]
        return [rows[~test] for rows, test in pairs], [rows[test] for rows, test in pairs]

    def scaled(
        self, training: Sequence[Indices], *others: Sequence[Indices]
    ) -> list[list[Examples]]:
        """Inputs get mean 0 and variance 1/4 on the training rows, and targets lie in [0, 1]."""
        seen = self.inputs[np.concatenate(training)]
        centre = seen.mean(axis=0)
        # In units of a power of two, which is exact, so that no square underflows.
        spread = np.ptp(seen, axis=0)
        unit = np.ldexp(1.0, np.frexp(spread)[1])
        width = np.where(spread > 0, 2 * (seen / unit).std(axis=0) * unit, np.inf)
        low, high = self.target_range

        def examples(rows: Indices) -> Examples:
            targets = self.targets[rows]
            coded = np.equal.outer(targets, self.classes) if self.classes else targets - low
            return Examples((self.inputs[rows] - centre) / width, coded / (high - low))

        return [[*map(examples, part)] for part in (training, *others)]


def _held_groups(tasks: list[Indices], quotas: list[int], rng: Generator) -> NDArray[np.bool_]:
    """Takes groups in random order while that brings their tasks nearer to their quotas.

    A group is held out from all its tasks at once, and never takes a task's last rows.
    """
    members: dict[int, list[tuple[int, int]]] = {}
    for task, groups in enumerate(tasks):
        for group, rows in np.transpose(np.unique(groups, return_counts=True)).tolist():
            members.setdefault(group, []).append((task, rows))
    is_held, held = np.zeros(max(members) + 1, bool), [0] * len(tasks)
    for group in rng.permutation([*members]).tolist():
        parts = members[group]
        if any(held[task] + rows == len(tasks[task]) for task, rows in parts):
            continue
        lacking = sum(quotas[task] - held[task] - rows / 2 for task, rows in parts)
        if lacking > 0 or not all(held[task] for task, _ in parts):
            is_held[group] = True
            for task, rows in parts:
                held[task] += rows
    return is_held


def _numbers_rows(table: Table, column: int) -> bool:
    """Whether it is an id that never repeats, which in a sorted file gives the target away."""
    is_id = _ID_TITLE.fullmatch(table.titles[column])
    return bool(is_id) and len(table.text(column).values) == len(table)


def _levels(table: Table, column: int) -> Indices:
    """Each row's place among the column's labels, sorted."""
    codes, values = table.classes(column)
    return np.argsort(np.argsort(values))[codes]


def _as_inputs(table: Table, column: int) -> Floats:
    """Text becomes a 0 or a 1 for each of its values."""
    if table.holds_numbers(column):
        return table.floats(column)
    levels = _levels(table, column)
    if (count := int(levels.max()) + 1) > _MOST_LEVELS or 2 < count == len(levels):
        raise table.error(
            f"{clipped(table.titles[column])} holds {count:,} different texts, too many for an "
            "input. Name the input columns, or name it as the group column."
        )
    return np.eye(count)[levels, int(count == 2) :]
