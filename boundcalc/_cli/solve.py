import argparse

from boundcalc._cli.common import Outcome, Parser, Status, assignments, given, undecided
from boundcalc._cli.output import add_latex_output, delivered, wants_latex
from boundcalc._cli.targets import (
    add_integer,
    add_reading,
    add_target,
    add_unknowns,
    target_options,
)
from boundcalc.errors import UndecidedError


def configure(parser: Parser) -> None:
    parser.epilog = (
        "examples:\n"
        "  boundcalc solve thm8 --for n,m d=10 l=6 k=3 B=5 eps=0.1 delta=0.05\n"
        "  boundcalc solve 'm >= a*log(m)' --for m a=100\n"
        "  boundcalc solve eq49 --for m --sufficient"
    )
    add_target(parser)
    add_unknowns(parser, "what to solve for", required=True)
    add_integer(parser)
    add = parser.add_argument
    add_reading(parser)
    parser.add_argument("--symbolic", action="store_true", help="give a closed form")
    add("--sufficient", action="store_true", help="give a readable formula, proved to be enough")
    add("--timeout", type=float, metavar="SECONDS", help="for the search (5; 30 for a formula)")
    add_latex_output(parser, "write the closed form as LaTeX", standalone=False)


def run(args: argparse.Namespace) -> Outcome:
    return delivered(args, _answer(args), [args.target])


def _answer(args: argparse.Namespace) -> Outcome:
    import boundcalc as bc

    question = args.target, args.unknowns, assignments(args.values)
    options = target_options(args) | {"reals": args.real, "where": args.where, "let": args.let}
    options |= given(args, "timeout") | {"integers": args.integer}
    try:
        if args.symbolic or args.sufficient or wants_latex(args):
            form = bc.solve_symbolic(*question, sufficient=args.sufficient, **options)
            return Outcome(form.latex if wants_latex(args) else str(form), form.to_json())
        solution = bc.solve(*question, **options)
    except UndecidedError as error:
        return undecided(error, answer=None, undecided=True)
    status = Status.OK if solution.has_solutions else Status.NO
    return Outcome(str(solution), solution.to_json(), status)
