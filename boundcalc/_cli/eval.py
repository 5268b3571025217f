import argparse

from boundcalc._cli.common import Outcome, Parser, assignments
from boundcalc._cli.output import add_output, delivered
from boundcalc._cli.targets import add_target, target_options


def configure(parser: Parser) -> None:
    parser.epilog = (
        "examples:\n"
        "  boundcalc eval 'log(binomial(10^6, 1000))'\n"
        "  boundcalc eval thm1 d=10 m=100000 delta=0.05"
    )
    add_target(parser)
    parser.add_argument("--digits", type=int, default=20, help="significant digits (20)")
    parser.add_let()
    add_output(parser)


def run(args: argparse.Namespace) -> Outcome:
    import boundcalc as bc

    result = bc.evaluate(
        args.target,
        assignments(args.values),
        digits=args.digits,
        let=args.let,
        **target_options(args),
    )
    return delivered(args, Outcome(str(result), result.to_json()), [args.target])
