"""boundcalc sim compare"""

import argparse
from dataclasses import replace

from boundcalc._cli import measured, sim_options, training_options
from boundcalc._cli.common import Outcome, Parser, given, progress_bar

_VALUES = """values, with their defaults:
  m=(all)          the most training rows of a task; a list gives learning curves
  l=6 k=4          hidden units and features
  decay=0.001,0.01,0.1,1
                   from which each model chooses, on its training rows
  spread=0.5 history=8 patience=50 tolerance=0.005 evaluations=1000 starts=1 fit_error=0.002
                   the training recipe"""


def configure(parser: Parser) -> None:
    training_options.add_options(parser, "random divisions into training and held-out rows")
    parser.usage = "%(prog)s FILE.csv [NAME=VALUE ...] [options]"
    parser.epilog = _VALUES


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc.sim.training import compare
    from boundcalc.sim.training._comparison import RECIPE

    args.csv = args.csv or measured.take_file(args, "your tasks")
    values = sim_options.read_values(args, ["m", *vars(RECIPE)])
    values |= {"recipe": replace(RECIPE, **training_options.take_recipe(values, keep="decay"))}
    values |= given(args, *training_options.ON_DATA) | training_options.workers(args)
    with progress_bar("divisions") as progress:
        result = compare(args.csv, progress=progress, **values)
    return measured.finish(args, result)
