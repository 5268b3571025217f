import argparse

from boundcalc._cli.common import Outcome, Parser, Status, progress_bar
from boundcalc._project.starter import DEFAULT_NAME

_STATUS = {"passed": Status.OK, "failed": Status.NO, "undecided": Status.UNDECIDED}


def configure(parser: Parser) -> None:
    parser.epilog = (
        "exit status: 0 all is proved and current; 1 a claim is refuted, a figure has no solution\n"
        "or a file is stale; 2 the project file is at fault; 3 something is undecided."
    )
    parser.add_argument(
        "file",
        nargs="?",
        default=DEFAULT_NAME,
        metavar="FILE",
        help=f"the project ({DEFAULT_NAME})",
    )
    parser.add_argument("--project", metavar="FILE", help="the same as FILE")
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and fail if an output is out of date"
    )
    parser.add_force()


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc._project.project import load_project

    project = load_project(args.project or args.file)
    with progress_bar("entries") as progress:
        report = project.build(write=not args.check, progress=progress, force=args.force)
    return Outcome(str(report), report.to_json(), _STATUS[report.outcome])
