import argparse

from boundcalc._cli.common import Outcome, Parser
from boundcalc._cli.targets import add_project, add_repaired, catalog_of


def configure(parser: Parser) -> None:
    parser.add_argument("result", metavar="RESULT", help="such as thm4 or 'Lemma 11'")
    parser.add_argument("--latex", action="store_true", help="write LaTeX (amsmath, amssymb)")
    add_repaired(parser)
    add_project(parser)


def run(args: argparse.Namespace) -> Outcome:
    import boundcalc as bc

    statement = bc.show(args.result, repaired=args.repaired, catalog=catalog_of(args))
    return Outcome(statement.to_latex() if args.latex else str(statement), statement.to_json())
