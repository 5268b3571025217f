"""What the `sim` commands that train share: their options, and how they are read."""

import argparse
import re
import signal
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from boundcalc._cli import measured, sim_options
from boundcalc._cli.common import Outcome, Parser, given, progress_bar
from boundcalc._words import clipped
from boundcalc.errors import InputError

if TYPE_CHECKING:
    from boundcalc._report.measurement import Measurement
    from boundcalc.sim.training import Environment

ON_DATA = {
    "task_column": "task",
    "target_column": "target",
    "group_column": "group",
    "input_columns": "inputs",
    "loss": "loss",
    "held_out": "held_out",
}
"""The options on a user's file, and their names in `OwnTasks.from_csv`."""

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
    add_options(parser, "runs in each cell")
    help = "take tasks from a random network, such as 10-4-2"
    parser.add_argument("--teacher", metavar="D-L-K", help=help)
    parser.add_file("--checkpoint", help="keep finished runs here, and go on from them")


def add_options(parser: Parser, seeds: str) -> None:
    parser.add_values("a value from the list below")
    add = parser.add_argument
    add("--csv", metavar="FILE", help="your own tasks, one example a row")
    add("--task-column", metavar="TITLE", help="the column that names the task")
    add("--target-column", metavar="TITLE", help="the column to predict")
    add("--group-column", metavar="TITLE", help="rows that agree in it are held out together")
    add("--input-columns", metavar="A,B", help="the inputs (default all the others)")
    add("--loss", metavar="zero-one|squared", help="whether targets are class labels or amounts")
    add("--held-out", metavar="SHARE", help="the share of rows that measures error (default 0.25)")
    add("--seeds", type=int, default=10, metavar="S", help=f"{seeds} (default 10)")
    add("--seed", type=int, default=0, help="the first seed (default 0)")
    add("--jobs", type=int, default=1, help="processes to use; -1 for every core (default 1)")
    add("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")
    measured.add_outputs(parser)


def take_recipe(values: dict[str, Any], keep: str = "") -> dict[str, Any]:
    from boundcalc.sim.training import Recipe

    return {name: values.pop(name) for name in vars(Recipe()) if name in values and name != keep}


def workers(args: argparse.Namespace) -> dict[str, Any]:
    if args.jobs != 1:
        # An orderly end lets joblib clear up, where it would warn of what was left behind.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    return given(args, "seeds", "seed", "jobs", "scheduler")


def run(
    experiment: "Callable[..., Measurement]",
    args: argparse.Namespace,
    names: Sequence[str],
    **options: object,
) -> Outcome:
    """`names` are the values that this experiment takes, beside the recipe's."""
    from boundcalc.sim.training import Recipe

    values = sim_options.read_values(args, [*names, *vars(Recipe())])
    recipe = Recipe(**take_recipe(values))
    options |= given(args, "checkpoint") | workers(args)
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
        chosen = given(args, *ON_DATA)
        return OwnTasks.from_csv(args.csv, **{ON_DATA[name]: it for name, it in chosen.items()})
    for name in given(args, *ON_DATA):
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
