import argparse

from boundcalc._cli.common import Outcome, Parser, assignments
from boundcalc._cli.output import add_latex_output, delivered_result
from boundcalc._cli.targets import add_integer, add_target, target_options


def configure(parser: Parser) -> None:
    parser.epilog = (
        "examples:\n"
        "  boundcalc simplify thm4 --family finite spaces=1000 size=50 eps=0.1 delta=0.05\n"
        "  boundcalc simplify thm8 --order eps,delta,n,k,W\n"
        "  boundcalc simplify 'max(x, log(x), 3)' --where 'x >= 3'"
    )
    add_target(parser)
    parser.add_list("--where", "COND", "an assumption, such as 'eps <= 0.1'")
    parser.add_list("--order", "NAME[,NAME]", "give the leading order in these variables")
    add_integer(parser)
    parser.add_let()
    parser.add_timeout(20, "for all the proofs")
    add_latex_output(parser, endings=[".md"])


def run(args: argparse.Namespace) -> Outcome:
    import boundcalc as bc

    result = bc.simplify(
        args.target,
        assignments(args.values),
        where=args.where,
        order=args.order,
        integers=args.integer,
        let=args.let,
        timeout=args.timeout,
        **target_options(args),
    )
    return delivered_result(args, result, result.to_json(), targets=[args.target])
