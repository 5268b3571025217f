"""What `sim surface` and `sim transfer` share: their options, and how they are read."""

import argparse
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import fields
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from boundcalc._cli.common import Outcome, Parser, assignments, progress_bar
from boundcalc._words import clipped, did_you_mean, listed
from boundcalc.errors import FileError, InputError, UnknownNameError

if TYPE_CHECKING:
    from boundcalc.sim.training import Environment, Surface, Transfer

Reader = Callable[[str, str], object]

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
    add("--checkpoint", metavar="FILE", help="keep finished runs here, and go on from them")
    add("--jobs", type=int, default=1, help="processes to use; -1 for every core (default 1)")
    add("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")
    add("-o", "--output", metavar="FILE", help="write a .json or .csv file")
    add("--plot", metavar="FILE", help="draw the figures, as .pdf, .svg or .png")


def run(
    experiment: "Callable[..., Surface | Transfer]",
    args: argparse.Namespace,
    readers: Mapping[str, Reader],
    **options: object,
) -> Outcome:
    """`readers` reads the values that this experiment alone takes."""
    from boundcalc.sim.training import Recipe

    recipe_readers = {f.name: whole if f.type is int else number for f in fields(Recipe)}
    values = _read_values(args, {"n": grid, "m": grid, "goal": number, **readers, **recipe_readers})
    recipe = Recipe(**{name: values.pop(name) for name in recipe_readers if name in values})
    _check_files(args)
    with progress_bar("runs") as progress:
        result = experiment(
            _environment(args),
            recipe=recipe,
            seeds=args.seeds,
            seed=args.seed,
            checkpoint=args.checkpoint,
            jobs=args.jobs,
            scheduler=args.scheduler,
            progress=progress,
            **values,
            **options,
        )
    if args.output:
        result.save(args.output)
    if args.plot:
        result.plot(args.plot)
    return Outcome(str(result), result.to_json())


def _read_values(args: argparse.Namespace, readers: Mapping[str, Reader]) -> dict[str, Any]:
    from boundcalc._formula.names import canonical_name

    values = {}
    for written, text in assignments(args.values).items():
        name = written.replace("-", "_")
        name = name if name in readers else canonical_name(name)
        if name not in readers:
            hint = did_you_mean(name, readers) or f" The values are {listed(readers)}."
            if name in vars(args):
                hint = f" Write --{name.replace('_', '-')} {clipped(text)}."
            raise UnknownNameError(f"there is no value named {clipped(written)}.{hint}")
        if name in values:
            raise InputError(f"{name} is given twice. Keep one value.")
        values[name] = readers[name](name, text)
    return values


def whole(name: str, text: str) -> int:
    value = number(name, text)
    if not value.is_integer():
        raise InputError(f"{name} must be a whole number; got {clipped(text)}.")
    return int(value)


def number(name: str, text: str) -> float:
    try:
        return float(Fraction(text) if re.fullmatch(r"\d{1,30}/\d{1,30}", text) else text)
    except (ValueError, ZeroDivisionError):
        raise InputError(
            f"{name} must be a number, such as 5 or 0.01; got '{clipped(text)}'."
        ) from None


def grid(name: str, text: str) -> object:
    """A list or a range, as tables and plots take."""
    from boundcalc._report.vary import read_vary

    return read_vary({name: text}, lambda _: True)[0].values


def _environment(args: argparse.Namespace) -> "Environment | None":
    from boundcalc.sim.training import OwnTasks, Teacher

    if args.csv is not None:
        if args.teacher is not None:
            raise InputError("--csv and --teacher both say where tasks come from. Give one.")
        share = {} if args.held_out is None else {"held_out": number("--held-out", args.held_out)}
        return OwnTasks.from_csv(
            args.csv, task=args.task_column, target=args.target_column, seed=0, **share
        )
    for name in ("task_column", "target_column", "held_out"):
        if getattr(args, name) is not None:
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


def _check_files(args: argparse.Namespace) -> None:
    """Find before a long run what would spoil its output, or overwrite its input."""
    if args.output is not None and Path(args.output).suffix:
        from boundcalc.sim._threshold.report import data_format

        data_format(args.output)
    if args.plot is not None:
        from boundcalc._report.figure import figure_format

        figure_format(args.plot)
    uses: dict[Path, str] = {}
    given = {"--csv": args.csv, "--checkpoint": args.checkpoint, "-o": args.output}
    for option, name in {**given, "--plot": args.plot}.items():
        if name is None:
            continue
        path = Path(name).resolve()
        if uses.setdefault(path, option) != option:
            raise FileError(f"{uses[path]} and {option} both name {name}. Give each its own file.")
        if option == "--csv":
            continue
        if os.path.isdir(path):
            raise FileError(f"{option} needs a file, and '{name}' is a folder.")
        if not os.path.exists(name) and not os.access(path.parent, os.W_OK):
            raise FileError(f"cannot write {name}: its folder is missing or read-only.")
