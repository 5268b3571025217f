"""Tables in which one column names each row's task, as all the simulations take them."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boundcalc._tabular import TASK_TITLE, Table, as_table
from boundcalc._words import clipped, listed

NO_TASK_COLUMN = "none"

_TASK_LIKE = re.compile(r"group|row|set|subject|problem|aufgabe|tâche|tarea|.*\btask\b.*", re.I)


class TaskTable(NamedTuple):
    table: Table
    columns: list[int]
    """The columns of data, without the task's."""
    tasks: dict[str, NDArray[np.intp]]
    """Each task's rows, in order of first appearance."""
    task: int | None = None

    def exact(self) -> NDArray[np.object_]:
        """The columns as fractions, a row for each row of the table."""
        return np.array([self.table.exact(i) for i in self.columns], dtype=object).T


def read_tasks(
    source: object, task_column: str | int | None = None, expected: Collection[str] = ()
) -> TaskTable:
    """`task_column` is a title, a position from 1, or "none" for a file that is all one task.

    Without it the task column is the one so titled, else the one of text, else the first.
    It is none of the columns `expected`.
    """
    named = [] if task_column is None else [str(task_column)]
    table = as_table(source, [*named, *expected])
    columns = table.data_columns()
    if task_column is None:
        task = _likely_task(table, [i for i in columns if i not in table.titled(expected)])
    elif named[0].strip().lower() == NO_TASK_COLUMN and not table.titled(named):
        return TaskTable(table, columns, {"1": np.arange(len(table))})
    else:
        task = table.find(task_column)
    if not (columns := [i for i in columns if i != task]):
        raise table.error("there is no column of numbers beside the task column.")
    labels = table.labels(task)
    return TaskTable(table, columns, dict(zip(labels.values, labels.groups(), strict=True)), task)


def _likely_task(table: Table, columns: list[int]) -> int:
    titles = table.titles
    for pattern in (TASK_TITLE, _TASK_LIKE):
        matches = [i for i in columns if pattern.fullmatch(titles[i])]
        if len(matches) > 1:
            raise table.error(f"{len(matches)} columns are titled as tasks. Name one by position.")
        if matches:
            return matches[0]
    texts = [i for i in columns if not table.holds_numbers(i)]
    if len(texts) == 1:
        return texts[0]
    # An untitled first column of text is the task, if nothing else is.
    if not texts and table.header[:1] == ("",) and not table.holds_numbers(0):
        return 0
    if not (table.header or texts) and all(map(str.isdigit, table.labels(columns[0]).values)):
        return columns[0]
    raise table.error(
        f"cannot tell which of {clipped(listed(titles[i] for i in texts or columns))} holds the "
        f"task. Name the task column, or give '{NO_TASK_COLUMN}' for it if all rows are one task."
    )
