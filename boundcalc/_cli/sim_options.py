"""The arguments that `sim growth`, `sim shatter` and `sim samples` share."""

import argparse
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from boundcalc._cli.common import Outcome, Parser, Status, assignments
from boundcalc._words import clipped, did_you_mean, listed
from boundcalc.errors import FileError, InputError, LimitError, MissingValueError, UnknownNameError

if TYPE_CHECKING:
    from boundcalc.sim import ThresholdNetwork
    from boundcalc.sim._threshold.report import Report

_REAL = ("eps", "delta", "beta")
_LONGEST_LIST = 1000


def add_options(parser: Parser, points: str) -> None:
    parser.add_argument("--points", metavar="FILE", help=points)
    parser.add_argument(
        "--task-column", metavar="NAME", help="its task column: a title, a position, or none"
    )
    parser.add_argument("--budget", metavar="STEPS", help="the limit on exact counting (5e9)")
    parser.add_argument("--seed", type=int, default=0, help="the random seed (0)")
    parser.add_argument("-o", "--output", metavar="FILE", help="write a .json or .csv file")
    parser.add_argument("--plot", metavar="FILE", help="draw a .pdf, .svg or .png file")


class Values:
    """The NAME=VALUE words of one command."""

    def __init__(self, words: Sequence[str], known: Sequence[str]) -> None:
        from boundcalc._formula.old import canonical_name

        pairs = assignments(words).items()
        self.text = assignments(f"{canonical_name(name)}={value}" for name, value in pairs)
        for name in self.text:
            if name not in known:
                hint = did_you_mean(name, known) or f" The names here are {listed(known)}."
                raise UnknownNameError(f"'{clipped(name)}' is not used here.{hint}")

    def lists(self, *names: str) -> dict[str, Any]:
        """Those of the names that were given, each with its list of numbers."""
        return {name: _numbers(name, self.text[name]) for name in names if name in self.text}

    def singles(self, *names: str) -> dict[str, Any]:
        return {name: number(name, self.text[name]) for name in names if name in self.text}

    def network(self, d: int | None = None) -> "ThresholdNetwork":
        from boundcalc.sim import ThresholdNetwork

        sizes = ({} if d is None else {"d": d}) | self.singles("d", "l", "k")
        if missing := [name for name in "dlk" if name not in sizes]:
            raise MissingValueError(
                f"the network needs {listed(missing)}, as in d=3 l=2 k=2 "
                "(inputs, hidden units, features)."
            )
        return ThresholdNetwork(**sizes)


def number(name: str, text: str) -> int | Fraction:
    first, *others = _numbers(name, text)
    if others:
        raise InputError(f"{name} must be one number here; got '{clipped(text)}'.")
    return first


def _numbers(name: str, text: str) -> list[int | Fraction]:
    """A list or a range, as tables and plots take."""
    from boundcalc._report.vary import read_vary

    values = read_vary({name: text}, lambda name: name not in _REAL)[0].values
    if len(values) > _LONGEST_LIST:
        raise LimitError(f"{name} has more than {_LONGEST_LIST:,} values. Give fewer.")
    if not all(isinstance(value, int | Fraction) for value in values):
        raise InputError(f"{name} takes numbers such as 3, 0.05 or 1/64; got '{clipped(text)}'.")
    return list(values)


def budget(args: argparse.Namespace) -> dict[str, Any]:
    return {} if args.budget is None else {"budget": number("budget", args.budget)}


def check_files(args: argparse.Namespace, *more_outputs: str | None) -> None:
    """Refuse before a long run what could not be written after it."""
    from boundcalc.sim._threshold.report import data_format

    if args.task_column is not None and args.points is None:
        raise InputError("--task-column needs --points FILE.")
    if args.output is not None:
        data_format(args.output)
    if args.plot is not None:
        from boundcalc._report.figure import figure_format

        figure_format(args.plot)
    taken = [Path(args.points).resolve()] if args.points else []
    for name in filter(None, (args.output, args.plot, *more_outputs)):
        path = Path(name).resolve()
        if path.is_dir() or not path.parent.is_dir():
            raise FileError(f"cannot write {name}: name a file in a folder that exists.")
        if path in taken:
            raise FileError(f"{name} is named twice, and would be overwritten. Use another name.")
        taken.append(path)


def finish(args: argparse.Namespace, result: "Report", succeeded: bool) -> Outcome:
    if args.output:
        result.save(args.output)
    if args.plot:
        result.plot(args.plot)
    return Outcome(str(result), result.to_json(), Status.OK if succeeded else Status.NO)
