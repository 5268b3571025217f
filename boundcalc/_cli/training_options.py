"""What `sim surface` and `sim transfer` share: their options, and how they are read."""

import argparse
import re
import signal
import sys
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING

from boundcalc._cli import measured, sim_options
from boundcalc._cli.common import Outcome, Parser, progress_bar
from boundcalc._words import clipped
from boundcalc.errors import InputError

if TYPE_CHECKING:
    from boundcalc._report.measurement import Measurement
    from boundcalc.sim.training import Environment

_VALUES = """\
  n=1..21:step=4   numbers of tasks, as a range or a list
{own}
  goal=0.01        the true error to get below
  l=6 k=4          hidden units and features
  decay=0.003 spread=0.5 history=8 patience=50 tolerance=0.005 evaluations=1000
  starts=5 fit_error=0.002
                   the training recipe"""


def configure(parser: Parser, own_values: str) -> None:
    parser.epilog = "values, with their defaults:\n" + _VALUES.format(own=own_values)
    parser.add_values("a value from the list below")
    add = parser.add_argument
    add("--seeds", type=int, default=10, metavar="S", help="runs in each cell (default 10)")
    add("--seed", type=int, default=0, help="the first seed (default 0)")
    add("--teacher", metavar="D-L-K", help="take tasks from a random network, such as 10-4-2")
    add("--csv", metavar="FILE", help="take your own tasks, one example a row")
    add("--task-column", metavar="TITLE", help="the column of --csv that names the task")
    add("--target-column", metavar="TITLE", help="the column of --csv to predict")
    add("--held-out", metavar="SHARE", help="the share of --csv that measures error (default 0.25)")
    parser.add_file("--checkpoint", help="keep finished runs here, and go on from them")
    add("--jobs", type=int, default=1, help="processes to use; -1 for every core (default 1)")
    add("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")
    measured.add_outputs(parser)


def run(
    experiment: "Callable[..., Measurement]",
    args: argparse.Namespace,
    names: Sequence[str],
    **options: object,
) -> Outcome:
    """`names` are the values that this experiment takes, beside the recipe's."""
    from boundcalc.sim.training import Recipe

    settings = [field.name for field in fields(Recipe)]
    values = sim_options.read_values(args, [*names, *settings])
    recipe = Recipe(**{name: values.pop(name) for name in settings if name in values})
    options |= measured.given(args, "seeds", "seed", "checkpoint", "jobs", "scheduler")
    if args.jobs != 1:
        # An orderly end lets joblib clear up, where it would warn of what was left behind.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with progress_bar("runs") as progress:
        result = experiment(
            _environment(args), recipe=recipe, progress=progress, **values, **options
        )
    return measured.finish(args, result)


def _environment(args: argparse.Namespace) -> "Environment | None":
    from boundcalc.sim.training import OwnTasks, Teacher

    if args.csv is not None:
        if args.teacher is not None:
            raise InputError("--csv and --teacher both say where tasks come from. Give one.")
        share = measured.given(args, "held_out")
        return OwnTasks.from_csv(
            args.csv, task=args.task_column, target=args.target_column, **share
        )
    for name in measured.given(args, "task_column", "target_column", "held_out"):
        raise InputError(f"--{name.replace('_', '-')} needs a file. Add --csv FILE.")
    if args.teacher is None:
        return None
    sizes = re.fullmatch(r"(\d{1,9})[-,](\d{1,9})[-,](\d{1,9})", args.teacher.strip())
    if not sizes:
        raise InputError(
            "--teacher takes inputs, hidden units and features, as in 10-4-2; "
            f"got '{clipped(args.teacher)}'."
        )
    return Teacher(d=int(sizes[1]), l=int(sizes[2]), k=int(sizes[3]))
