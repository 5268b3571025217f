"""boundcalc sim transfer"""

import argparse

from boundcalc._cli import training_options
from boundcalc._cli.common import Outcome, Parser

_VALUES = """\
  m=31,131         examples per task on which features are learnt
  new_m=1,6,11,21,31,51,81,131
                   examples of a new task"""


def configure(parser: Parser) -> None:
    training_options.configure(parser, _VALUES)


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc.sim.training import transfer

    return training_options.run(transfer, args, ["n", "m", "new_m", "goal"])
