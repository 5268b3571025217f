"""What `certify` and the `sim` commands share: their values, their files, and how they end."""

import argparse
import os
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from boundcalc._cli.common import Outcome, Parser, Status, assignments
from boundcalc._cli.output import add_page, page_options, wants_latex
from boundcalc._files import checked_ending
from boundcalc._words import clipped, did_you_mean, listed
from boundcalc.errors import FileError, InputError, UnknownNameError

if TYPE_CHECKING:
    from boundcalc._report.measurement import Measurement

_FILES = ("file", "csv", "points", "output", "plot", "checkpoint", "save_points")


def add_outputs(parser: Parser) -> None:
    parser.add_file("-o", "--output", help="write a .json, .csv, .tex or .md file")
    parser.add_file("--plot", help="draw a .pdf, .svg or .png file")
    parser.add_argument("--latex", action="store_true", help="print a LaTeX table")
    add_page(parser)


def take_file(args: argparse.Namespace, holding: str) -> str:
    """The word among the values that names a file."""
    for word in args.values:
        if "=" not in word or os.path.isfile(word):
            args.values.remove(word)
            return str(word)
    raise InputError(f"name a CSV file of {holding}, one example a row.")


def named_values(args: argparse.Namespace, known: Collection[str]) -> dict[str, Any]:
    """The NAME=VALUE words as text, once the files are checked. The library checks ranges."""
    from boundcalc._formula.names import canonical_name

    _check_files(args)
    values = {}
    for written, text in assignments(args.values).items():
        name = written.replace("-", "_")
        name = name if name in known else canonical_name(name)
        if name not in known:
            hint = did_you_mean(name, known) or f" The values are {listed(known)}."
            raise UnknownNameError(f"there is no value named '{clipped(written)}'.{hint}")
        if name in values:
            raise InputError(f"{name} is given twice. Keep one value.")
        values[name] = text
    return values


def _check_files(args: argparse.Namespace) -> None:
    """Find before a long run what would spoil its output, or overwrite its input."""
    from boundcalc._report.measurement import ENDINGS

    names = {option: name for option in _FILES if (name := vars(args).get(option))}
    checked_ending(args.output or "", ENDINGS)
    if args.plot is not None:
        from boundcalc._report.figure import figure_format

        figure_format(args.plot)
    uses: dict[Path, str] = {}
    for option, name in names.items():
        if uses.setdefault(Path(name).resolve(), option) != option:
            raise FileError(f"{name} is named twice, and would be overwritten. Use another name.")


def finish(args: argparse.Namespace, result: "Measurement", succeeded: bool = True) -> Outcome:
    if args.output:
        result.save(args.output, force=args.force, **page_options(args))
    if args.plot:
        result.plot(args.plot)
    is_latex = wants_latex(args) and not args.output
    text = result.to_latex(**page_options(args)) if is_latex else str(result)
    return Outcome(text, result.to_json(), Status.OK if succeeded else Status.NO)
