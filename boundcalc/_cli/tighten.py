"""boundcalc tighten: the best constant in an inequality."""

import argparse

from boundcalc._cli.check import add_domain, hypotheses
from boundcalc._cli.common import Outcome, Parser, Status
from boundcalc._cli.targets import project_of


def configure(parser: Parser) -> None:
    parser.add_argument("claim", metavar="CLAIM", help='such as "log(x) <= c*x"')
    parser.add_argument("--for", dest="name", required=True, metavar="NAME", help="the constant")
    add_domain(parser, seconds=30)
    parser.add_argument("--tolerance", type=float, default=1e-7, help="the width; default 1e-7")


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc._api.check import tighten

    claim, where, integers = args.claim, hypotheses(args), args.integer
    project = project_of(args)
    if project and claim in project.claims:
        own = project.claims[claim]
        claim, where, integers = own.claim, [*own.where, *where], [*own.integers, *integers]
    best = tighten(claim, args.name, where, integers, args.timeout, args.tolerance, let=args.let)
    return Outcome(str(best), best.to_json(), Status.OK if best.is_tight else Status.UNDECIDED)
