"""boundcalc certify"""

import argparse

from boundcalc._cli import measured
from boundcalc._cli.common import Outcome, Parser, given

_COLUMNS = {
    "task": "names each row's task; without it all rows are one task",
    "loss": "holds losses in [0, 1]",
    "target": "holds the right answers",
    "prediction": "holds the predictions",
    "group": "marks related rows, which then count as one example",
}
_VALUES = """values, with their defaults:
  delta=0.05   the chance that a figure may fail
  target=      a bound to reach: says how many more examples or tasks it would take
  bits=0       for a new task: the code length of what was learnt from these same tasks"""


def configure(parser: Parser) -> None:
    parser.usage = "%(prog)s FILE.csv [NAME=VALUE ...] [options]"
    parser.add_values("the file, one held-out example a row, and values from the list below")
    for name, job in _COLUMNS.items():
        parser.add_argument(f"--{name}-column", metavar="TITLE", help=f"the column that {job}")
    help = "how to score predictions (zero-one for class labels)"
    parser.add_argument("--loss", metavar="zero-one|squared|absolute", help=help)
    measured.add_outputs(parser)
    parser.epilog = _VALUES


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc._api.certify import certify

    args.file = measured.take_file(args, "held-out losses or predictions")
    values = measured.named_values(args, ["delta", "target", "bits"])
    options = given(args, "loss", *(f"{name}_column" for name in _COLUMNS))
    return measured.finish(args, certify(args.file, **values, **options))
