import argparse

from boundcalc._cli.common import Outcome, Parser
from boundcalc._cli.output import add_latex_output, delivered_result
from boundcalc._cli.targets import add_project, add_repaired, catalog_of


def configure(parser: Parser) -> None:
    parser.add_argument("result", metavar="RESULT", help="such as thm4 or 'Lemma 11'")
    add_repaired(parser)
    add_project(parser)
    add_latex_output(parser, "write LaTeX (amsmath, amssymb)", endings=[".md"])


def run(args: argparse.Namespace) -> Outcome:
    import boundcalc as bc

    statement = bc.show(
        args.result, repaired=args.repaired, printed=args.printed, catalog=catalog_of(args)
    )
    return delivered_result(args, statement, statement.to_json())
