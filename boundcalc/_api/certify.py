"""`certify`: what held-out losses prove."""

from fractions import Fraction

from boundcalc._api.keywords import with_options
from boundcalc._certify.losses import Columns, read_losses
from boundcalc._certify.result import Certification, certified
from boundcalc._tabular import as_table
from boundcalc._values import positive, whole
from boundcalc.errors import RangeError

__all__ = ["Certification", "certify"]

_MOST_BITS = 10**15


@with_options
def certify(
    data: object,
    *,
    task_column: str | int | None = None,
    loss_column: str | int | None = None,
    target_column: str | int | None = None,
    prediction_column: str | int | None = None,
    group_column: str | int | None = None,
    loss: str | None = None,
    delta: float | Fraction | str = 0.05,
    target: float | Fraction | str | None = None,
    bits: int | str = 0,
) -> Certification:
    """Bound the expected loss of each task, of their mean, and of a new task.

    Args:
        data: The path of a CSV file, a data frame, a dictionary of columns, or a list of losses.
            A row is one held-out example. A column is named by its title, or its position from 1.
        task_column: Without it, all rows are one task.
        loss_column: Losses in [0, 1]. Or give `target_column` and `prediction_column`.
        group_column: Rows that agree in it are related, and count as one example.
        loss: How a prediction is scored: "zero-one" (for class labels), "squared" or "absolute".
        delta: The chance that a figure may fail.
        target: A bound to reach. The result forecasts the examples or tasks that it would take.
        bits: For a new task: the length of a code for what was learnt from these same tasks.
    """
    risk, length = positive(delta, "delta", 1), whole(bits, "bits", 0, _MOST_BITS)
    try:
        goal = None if target is None else positive(target, "target", 1)
    except RangeError as error:
        hint = " It is the bound to reach; a column of targets is target_column."
        raise RangeError(f"{error}{hint if str(target)[:1].isalpha() else ''}") from None
    columns = Columns(task_column, loss_column, target_column, prediction_column, group_column)
    losses = read_losses(as_table(data, columns.expected()), columns, loss)
    return certified(losses, risk, length, goal)
