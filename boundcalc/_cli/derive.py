import argparse

from boundcalc._cli.common import Outcome, Parser, Status, assignments
from boundcalc._cli.targets import add_target, target_options

_STATUSES = {"fails": Status.NO, "unproved": Status.UNDECIDED}


def configure(parser: Parser) -> None:
    parser.epilog = (
        "examples:\n"
        "  boundcalc derive thm2 --all\n"
        "  boundcalc derive thm14 --repaired --latex --standalone -o thm14.tex\n"
        "  boundcalc derive mine --from thm4 --project paper.toml"
    )
    add_target(parser, help="a result such as thm2")
    parser.add_argument("--all", action="store_true", help="also print the premises' derivations")
    parser.add_argument(
        "--from", dest="start", metavar="RESULT", help="test whether it follows directly from this"
    )
    add_latex_output(parser)


def add_latex_output(parser: Parser) -> None:
    parser.add_argument("--latex", action="store_true", help="write LaTeX")
    parser.add_argument("--standalone", action="store_true", help="write a whole LaTeX document")
    parser.add_argument("-o", dest="output", metavar="FILE", help="write to a file")


def wants_latex(args: argparse.Namespace) -> bool:
    return bool(args.latex or args.standalone or (args.output or "").lower().endswith(".tex"))


def delivered(args: argparse.Namespace, outcome: Outcome) -> Outcome:
    """The outcome as it is, or a line that says where it was written."""
    if args.output is None:
        return outcome
    import json

    from boundcalc._files import write_file

    content = json.dumps(outcome.data) if args.json else outcome.text.rstrip("\n")
    write_file(args.output, content + "\n")
    return outcome._replace(text=f"Wrote {args.output}.")


def run(args: argparse.Namespace) -> Outcome:
    import boundcalc as bc

    found = bc.derive(
        args.target, assignments(args.values), start=args.start, **target_options(args)
    )
    if wants_latex(args):
        text = found.to_latex(full=args.all, standalone=args.standalone)
    else:
        text = found.to_text(full=args.all)
    return delivered(args, Outcome(text, found.to_json(), _STATUSES.get(found.verdict, Status.OK)))
