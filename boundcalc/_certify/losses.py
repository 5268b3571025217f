"""From a table of losses, or of targets and predictions, to each task's mean loss."""

import math
import re
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import fmpq

from boundcalc._certify.bounds import Sample
from boundcalc._tabular import TARGET_TITLES, TASK_TITLE, Cells, Column, Table, is_fractional
from boundcalc._values import quoted
from boundcalc._words import clipped, listed
from boundcalc.errors import InputError, UnknownNameError

_LOSSES = ("zero-one", "squared", "absolute")
_LOSS_TITLES = ("loss", "losses", "error", "errors", "err", "test_loss", "wrong", "mistake")
_PREDICTION_TITLES = (
    *("prediction", "predictions", "predicted", "pred", "preds", "y_pred", "y_hat", "yhat"),
    *("predicted_label", "pred_label", "predicted_class"),
)
_TARGET_TITLES = (
    *TARGET_TITLES,
    *("labels", "targets", "y_true", "y_test", "truth", "ground_truth", "gold", "actual"),
    *("class", "true_label", "true_class"),
)

# Losses are added as whole numbers of this unit, rounded up. Decimals and thirds stay exact.
_UNIT = math.factorial(20) * 10**24
_UNITS_IN_PLACE = [_UNIT // 10**place for place in range(25)]
_GAIN = re.compile(
    r"correct|acc|score|reward|hit|success|right|pass|solved|match|prob|conf|precision|recall"
    r"|(\b|_)(ok|win|won|f1|auc|iou|dice)(\b|_)",
    re.I,
)
_COUNT_TITLES = ("count", "counts", "freq", "frequency", "n", "weight", "sample_weight")


class Columns(NamedTuple):
    """Each is a title or a position from 1, as the user gave it."""

    task: str | int | None = None
    loss: str | int | None = None
    target: str | int | None = None
    prediction: str | int | None = None
    group: str | int | None = None

    def expected(self) -> list[str]:
        named = [str(name) for name in self if name is not None]
        return [*named, *_LOSS_TITLES, *_TARGET_TITLES, *_PREDICTION_TITLES]


class Losses(NamedTuple):
    tasks: dict[str, Sample]
    meaning: str
    """How the losses were read, in words."""
    zero_one: bool
    is_grouped: bool
    notes: tuple[str, ...]


def read_losses(table: Table, columns: Columns, loss: str | None) -> Losses:
    task, group, *sources = _places(table, columns)
    notes = [*table.notes]
    if len(sources) == 2:
        if loss not in (None, *_LOSSES):
            raise UnknownNameError(f"loss must be {listed(_LOSSES, 'or')}; got {quoted(loss)}.")
        units, meaning = _compared(table, sources[0], sources[1], loss, notes)
    elif loss is not None:
        raise InputError(
            "loss says how to score predictions, and needs a target and a prediction column. "
            "A column of losses is named by --loss-column (in Python, loss_column)."
        )
    else:
        low, units = _units(table, sources[0])
        _require_range(table, low, units, sources[0], "a loss must lie in [0, 1]")
        title = clipped(table.titles[sources[0]], 40)
        meaning = f"column {title}" if table.header else "as given"
        if _GAIN.search(title):
            notes.append(f"If high values of {title} are good, certify 1 minus it instead.")
    tasks = Column(np.zeros(len(table), np.intp), ["all"]) if task is None else table.labels(task)
    if task is None:
        notes += [
            f"All rows count as one task. To tell tasks apart, name {title} as the task column."
            for title in table.header
            if TASK_TITLE.fullmatch(title)
        ]
    notes += table.on_unnamed(tasks, "task")
    if group is not None:
        tasks, units = _by_group(table, tasks, group, units)
        meaning += f", averaged over each {clipped(table.titles[group], 40)}"
    may_be_zero_one = group is None and loss in (None, "zero-one")
    zero_one = may_be_zero_one and bool(((units == 0) | (units == _UNIT)).all())
    totals, sizes = _totals(tasks, units)
    samples = (Sample(m, fmpq(x, m * _UNIT)) for x, m in zip(totals, sizes, strict=True))
    named = dict(zip(tasks.values, samples, strict=True))
    return Losses(named, meaning, zero_one, group is not None, tuple(notes))


def _places(table: Table, columns: Columns) -> tuple[int | None, int | None, *tuple[int, ...]]:
    """The task and group columns, and then the loss column or the target and prediction."""
    if columns.loss is not None and (columns.target, columns.prediction) != (None, None):
        raise InputError("give a loss column, or a target and a prediction column, but not both.")
    task, loss, target, prediction, group = table.find_each(columns._asdict())
    taken = (task, loss, target, prediction, group)
    free = [i for i in table.data_columns() if i not in taken]
    if (loss, target, prediction) == (None, None, None):
        loss = table.only_titled(_LOSS_TITLES, free, "loss")
        if loss is None and len(free) == 1 and _may_be_loss(table, free[0]):
            loss = free[0]
        for i in {*table.titled(_COUNT_TITLES)} & {*free}:
            raise table.error(
                f"{table.titles[i]} may say how often a row counts, but a row must be one example. "
                "If it is, name the loss column, or the target and prediction columns."
            )
    if loss is not None:
        return task, group, loss
    if target is None:
        target = table.only_titled(_TARGET_TITLES, free, "target")
    if prediction is None:
        prediction = table.only_titled(_PREDICTION_TITLES, free, "prediction")
    if target is None or prediction is None:
        raise table.error(
            f"cannot tell the losses among {clipped(listed(table.titles))}. Name --loss-column, "
            "or --target-column and --prediction-column. A loss is 0 where all went well."
        )
    return task, group, target, prediction


def _may_be_loss(table: Table, column: int) -> bool:
    others = table.titled([*_TARGET_TITLES, *_PREDICTION_TITLES, "id", "group"])
    title = table.titles[column]
    return not (column in others or _GAIN.search(title) or TASK_TITLE.fullmatch(title))


def _units(table: Table, column: int) -> tuple[Cells, Cells]:
    """Each row's number in units, rounded down and rounded up."""
    codes, values = table.numbers(column)
    low, is_rounded = np.empty(len(values), object), np.zeros(len(values), bool)
    for code, value in enumerate(values):
        digits, _, places = value.partition(".")
        try:
            low[code] = int(digits + places) * _UNITS_IN_PLACE[len(places)]
        except (ValueError, IndexError):
            low[code], rest = divmod(Fraction(value) * _UNIT, 1)
            is_rounded[code] = rest > 0
    high = low.copy()
    high[is_rounded] += 1
    return low[codes], high[codes]


def _require_range(table: Table, low: Cells, high: Cells, column: int, rule: str) -> None:
    if len(rows := np.flatnonzero((low < 0) | (high > _UNIT))):
        cell = clipped(str(table.cells[column][rows[0]]), 40)
        others = f", the first of {len(rows):,} outside" if len(rows) > 1 else ""
        cause = f"{rule}; got {cell}{others}. Rescale by a range that is known in advance."
        raise table.error(cause, rows[0], column)


def _compared(
    table: Table, target: int, prediction: int, kind: str | None, notes: list[str]
) -> tuple[Cells, str]:
    titles = [clipped(table.titles[i], 40) for i in (prediction, target)]
    meaning = "{} against {}".format(*titles)
    if kind in ("squared", "absolute"):
        (low, high), (least, most) = _units(table, target), _units(table, prediction)
        gaps = np.maximum(high - least, most - low)
        rule = f"the {kind} loss must lie in [0, 1], so this must be within 1 of {titles[1]}"
        _require_range(table, gaps, gaps, prediction, rule)
        return -(-gaps * gaps // _UNIT) if kind == "squared" else gaps, f"{kind}, {meaning}"
    guesses = table.text(prediction)
    score = next((i for i, cell in enumerate(guesses.values) if is_fractional(cell)), None)
    if score is not None and kind is None:
        raise table.error(
            f"'{clipped(guesses.values[score], 40)}' is no class label. Say how to score it: "
            "--loss squared, absolute, or zero-one to round it at 1/2.",
            guesses.first_row(score),
            prediction,
        )
    truth = table.classes(target)
    if score is None:
        guesses = table.classes(prediction)
    elif {*truth.values} <= {"0", "1"}:
        low, high = _units(table, prediction)
        _require_range(table, low, high, prediction, "a probability must lie in [0, 1]")
        guesses = Column((2 * low >= _UNIT).astype(np.intp), ["0", "1"])
        meaning += ", rounded at 1/2"
    else:
        raise table.error(f"to round {titles[0]} at 1/2, every {titles[1]} must be 0 or 1.")
    known = {label: code for code, label in enumerate(truth.values)}
    if strange := [label for label in guesses.values if label not in known and score is None]:
        notes.append(_on_strange_labels(table, strange, truth, guesses, prediction))
    recoded = np.array([known.get(label, -1) for label in guesses.values])[guesses.codes]
    return np.array([0, _UNIT], object)[(recoded != truth.codes) * 1], f"0-1, {meaning}"


def _on_strange_labels(
    table: Table, strange: list[str], truth: Column, guesses: Column, column: int
) -> str:
    """Predictions that are never the target: a note, or an error if the columns do not match."""
    folded = {label.casefold().lstrip("0") for label in truth.values}
    twins = [label for label in strange if label.casefold().lstrip("0") in folded]
    is_apart = len(strange) == len(guesses.values) and len(truth.values) > 1
    if twins or is_apart or _is_recoded({*truth.values}, {*guesses.values}):
        label = (twins or strange)[0]
        raise table.error(
            f"'{clipped(label, 40)}' is none of the targets, which are "
            f"{clipped(listed(truth.values[:20]), 60)}. Write both columns alike.",
            guesses.first_row(guesses.values.index(label)),
            column,
        )
    return f"Predicted but never the target, so always wrong: {clipped(listed(strange[:20]), 60)}."


def _is_recoded(*columns: set[str]) -> bool:
    """Whether classes are numbered from 0 in one, and from 1 or as -1 and 1 in the other."""
    size = len(columns[0])
    from_zero, from_one = ({*map(str, range(first, first + size))} for first in (0, 1))
    return size > 1 and from_zero in columns and (from_one in columns or {"-1", "1"} in columns)


def _by_group(table: Table, tasks: Column, column: int, units: Cells) -> tuple[Column, Cells]:
    """A row for each group, with its task and its mean loss."""
    groups = table.labels(column, "group")
    _, first = np.unique(groups.codes, return_index=True)
    owners = tasks.codes[first]
    if len(rows := np.flatnonzero(owners[groups.codes] != tasks.codes)):
        code = groups.codes[rows[0]]
        raise table.error(
            f"'{clipped(groups.values[code], 40)}' is in another task in row "
            f"{table.rows[first[code]]}, so the tasks are not independent. If the two only share "
            "a name, rename one.",
            rows[0],
            column,
        )
    means = [-(-total // size) for total, size in zip(*_totals(groups, units), strict=True)]
    return Column(owners, tasks.values), np.array(means, object)


def _totals(labels: Column, units: Cells) -> tuple[list[int], list[int]]:
    sizes = np.bincount(labels.codes)
    totals = np.add.reduceat(units[np.argsort(labels.codes)], sizes.cumsum() - sizes)
    return totals.tolist(), sizes.tolist()
