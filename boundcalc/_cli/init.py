import argparse
import shlex

from boundcalc._cli.common import Outcome, Parser
from boundcalc._project.starter import DEFAULT_NAME, init_project


def configure(parser: Parser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        default=DEFAULT_NAME,
        metavar="FILE",
        help=f"or a folder ({DEFAULT_NAME})",
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="the same as FILE")


def run(args: argparse.Namespace) -> Outcome:
    file = str(init_project(args.output or args.file))
    command = "boundcalc build" + f" {shlex.quote(file)}" * (file != DEFAULT_NAME)
    return Outcome(f"Wrote {file}. Edit it, then run: {command}", {"file": file})
