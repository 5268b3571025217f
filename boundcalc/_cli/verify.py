"""boundcalc verify: replay a saved proof."""

import argparse

from boundcalc._cli.check import add_explain, reported
from boundcalc._cli.common import Outcome, Parser


def configure(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE", help="a proof saved by check --certificate")
    add_explain(parser)
    parser.add_timeout(60, "for the replay")


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc._api.check import verify

    return reported(verify(args.file, args.timeout), args)
