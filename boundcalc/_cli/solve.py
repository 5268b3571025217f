import argparse

from boundcalc._cli.common import Outcome, Parser, Status, assignments
from boundcalc._cli.targets import add_target, target_options
from boundcalc.errors import UndecidedError


def configure(parser: Parser) -> None:
    parser.epilog = (
        "examples:\n"
        "  boundcalc solve thm8 --for n,m d=10 l=6 k=3 B=5 eps=0.1 delta=0.05\n"
        "  boundcalc solve 'm >= a*log(m)' --for m a=100\n"
        "  boundcalc solve eq49 --for m --symbolic"
    )
    add_target(parser)
    parser.add_argument(
        "--for", dest="unknowns", required=True, metavar="NAME[,NAME]", help="what to solve for"
    )
    parser.add_argument(
        "--integer", action="append", default=[], metavar="NAME", help="an unknown that is whole"
    )
    parser.add_argument("--symbolic", action="store_true", help="give a closed form")
    parser.add_argument("--latex", action="store_true", help="write the closed form as LaTeX")
    parser.add_argument("--timeout", type=float, default=5.0, metavar="SECONDS")


def run(args: argparse.Namespace) -> Outcome:
    import boundcalc as bc

    question = args.target, args.unknowns, assignments(args.values)
    try:
        if args.symbolic or args.latex:
            form = bc.solve_symbolic(*question, **target_options(args))
            return Outcome(form.latex if args.latex else str(form), form.to_json())
        solution = bc.solve(
            *question, integers=args.integer, timeout=args.timeout, **target_options(args)
        )
    except UndecidedError as error:
        reason = str(error)
        data = {"answer": None, "reason": reason, "undecided": True}
        return Outcome(reason[0].upper() + reason[1:], data, Status.UNDECIDED)
    status = Status.OK if solution.has_solutions else Status.NO
    return Outcome(str(solution), solution.to_json(), status)
