"""boundcalc audit"""

import argparse
import json
from pathlib import Path

from boundcalc._cli.common import Outcome, Parser, Status, given, progress_bar
from boundcalc._cli.output import add_latex_output
from boundcalc._cli.targets import add_project, project_of
from boundcalc._files import write_file

_FORMAT_BY_SUFFIX = {".tex": "latex", ".json": "json"}


def configure(parser: Parser) -> None:
    parser.epilog = (
        "examples:\n"
        "  boundcalc audit\n"
        "  boundcalc audit lem11 thm14\n"
        "  boundcalc audit --project boundcalc.toml\n"
        "  boundcalc audit -o audit.tex\n"
        "  boundcalc audit lem10 lem11 --models mine.json\n\n"
        "Exit status: 0 if every result has the status that the catalog records, 1 if not,\n"
        "and 3 if a check came to no answer."
    )
    add = parser.add_argument
    add("results", nargs="*", default=[], metavar="RESULT", help="audit only these, in detail")
    add("--details", action="store_true", help="say what was computed for each result")
    add("--format", choices=["text", "json", "latex"], help="default: by the file's name, or text")
    add_latex_output(parser, "the same as --format latex", standalone=False)
    parser.add_list("--models", "FILE", "test your finite family too")
    add("--samples", type=int, metavar="N", help="random models for each test (default 60)")
    add("--seed", type=int, help="for the random models (default 0)")
    add("--timeout", type=float, metavar="SECONDS", help="for each statement's proof (default 30)")
    add_project(parser)


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc._api.audit import audit

    project = project_of(args)
    options = given(args, "samples", "seed", "timeout")
    with progress_bar("results") as progress:
        audited = project.audit if project else audit
        found = audited(args.results, families=args.models, progress=progress, **options)
    implied = _FORMAT_BY_SUFFIX.get(Path(args.output or "").suffix.lower(), "text")
    format = args.format or ("latex" if args.latex else implied)
    if format == "text":
        report = found.to_text(args.details or bool(args.results or args.models or project)) + "\n"
    else:
        report = found.to_latex() if format == "latex" else json.dumps(found.to_json()) + "\n"
    if args.output:
        write_file(args.output, report, force=args.force)
        report = "\n".join([found.headline, *found.problems, f"Wrote {args.output}."])
    status = Status.NO if found.faults else Status.UNDECIDED if found.unsettled else Status.OK
    return Outcome(report, found.to_json(), status)
