import argparse

from boundcalc._cli.common import Outcome, Parser, Status, assignments
from boundcalc._cli.output import add_latex_output, delivered, wants_latex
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
    add_latex_output(parser, endings=[".md"])
    parser.add_argument("--bare", action="store_true", help="the steps alone, as an align block")
    parser.add_let()


def run(args: argparse.Namespace) -> Outcome:
    import boundcalc as bc

    found = bc.derive(
        args.target,
        assignments(args.values),
        start=args.start,
        let=args.let,
        **target_options(args),
    )
    if wants_latex(args):
        text = found.to_latex(full=args.all, standalone=args.standalone, bare=args.bare)
    else:
        text = found.to_text(full=args.all)
    outcome = Outcome(text, found.to_json(), _STATUSES.get(found.verdict, Status.OK))
    return delivered(args, outcome, others={".md": found.to_markdown})
