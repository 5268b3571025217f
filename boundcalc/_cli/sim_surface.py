"""boundcalc sim surface"""

import argparse

from boundcalc._cli import training_options
from boundcalc._cli.common import Outcome, Parser

_VALUES = """\
  m=1..171:step=10 numbers of examples per task
  eps=0.01 delta=0.05 B=(the largest trained weight)
                   for Theorem 4"""


def configure(parser: Parser) -> None:
    training_options.configure(parser, _VALUES)
    parser.add_argument(
        "--control",
        metavar="unrelated|unshared",
        help="give each task its own rotation of the inputs, or its own network",
    )


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc.sim.training import surface

    names = ["n", "m", "goal", "eps", "delta", "B"]
    return training_options.run(surface, args, names, control=args.control)
