import argparse

from boundcalc._cli.common import Outcome, Parser, assignments, undecided
from boundcalc._cli.output import add_latex_output, delivered, delivered_result
from boundcalc._cli.targets import add_integer, add_target, target_options
from boundcalc.errors import UndecidedError


def configure(parser: Parser) -> None:
    parser.epilog = (
        "examples:\n"
        "  boundcalc optimise 'log(N)/eta + eta*T/2' --over eta\n"
        "  boundcalc optimise 'a*rho + log(1/delta)/(a - 1)' --over a --where 'a > 1'"
    )
    add_target(parser, help="a formula in quotes, or a result")
    add = parser.add_argument
    add("--over", required=True, metavar="NAME", help="the parameter to choose")
    parser.add_list("--where", "COND", "an assumption, or a limit")
    add("--maximise", "--maximize", action="store_true", help="make it greatest, not least")
    add_integer(parser)
    parser.add_let()
    parser.add_timeout(30, "for all the proofs")
    add_latex_output(parser, endings=[".md"])


def run(args: argparse.Namespace) -> Outcome:
    import boundcalc as bc

    try:
        found = bc.optimise(
            args.target,
            args.over,
            assignments(args.values),
            where=args.where,
            maximise=args.maximise,
            integers=args.integer,
            let=args.let,
            timeout=args.timeout,
            **target_options(args),
        )
    except UndecidedError as error:
        return delivered(args, undecided(error, choice=None, bound=None, optimal=False))
    return delivered_result(args, found, found.to_json(), targets=[args.target])
