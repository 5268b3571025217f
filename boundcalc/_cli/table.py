import argparse
import sys
from typing import TYPE_CHECKING

from boundcalc._cli.common import Outcome, Parser, Status, progress_bar
from boundcalc._cli.output import add_page, echoed, page_options
from boundcalc._cli.targets import (
    add_integer,
    add_reading,
    add_target,
    add_unknowns,
    add_vary,
    project_of,
    target_options,
    targets_and_values,
)
from boundcalc.errors import InputError

if TYPE_CHECKING:
    from boundcalc._report.table import Table

# What a table of a project file has fixed already.
_QUESTION = (
    "values",
    "unknowns",
    "vary",
    "family",
    "repaired",
    "printed",
    "integer",
    "formulas",
    "long",
    "digits",
    "caption",
    "label",
    "heading",
    "let",
    "real",
    "where",
)


def configure(parser: Parser) -> None:
    parser.epilog = (
        "examples:\n"
        "  boundcalc table cor13 --for m --vary n=1,21 --vary eps=0.1,0.05 d_H=4+80/n delta=0.05\n"
        "  boundcalc table cor13 thm14 --for m --vary n=1..80:log=4 d_H=80/n eps=0.01 delta=0.01\n"
        "  boundcalc table thm1 --vary m=1e4..1e8:log=5 d=10 delta=0.05 -o bounds.tex\n"
        "  boundcalc table thm2 thm4 --formulas --standalone"
    )
    add_target(parser, "a result or a formula in quotes; give several to set them side by side")
    add = parser.add_argument
    add_unknowns(parser, "solve for this; if absent, evaluate")
    add_vary(parser, "n=1,5,21 or n=1..10, or a range with :step=SIZE, :lin=POINTS or :log=POINTS")
    add_integer(parser)
    add("--formulas", action="store_true", help="tabulate the statements themselves")
    add("--long", action="store_true", help="one row for each pair of varied values")
    add("--digits", type=int, help="significant digits, rounded to the safe side")
    parser.add_list("--heading", "TEXT", "once for each target")
    add("--format", help="text, latex, markdown, csv, json or bibtex; or as -o implies")
    add("--latex", dest="format", action="store_const", const="latex", help="as --format latex")
    parser.add_timeout(5, "for each cell")
    parser.add_file("-o", "--output", help="write the table to this file")
    add_reading(parser)
    add_page(parser)


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc._api.table import table
    from boundcalc._document.floats import Page
    from boundcalc._report.table import format_of

    format = format_of(args.format, args.output, args.standalone)
    if not (args.format or args.output) and (args.bare or args.two_column):
        format = "latex"
    targets, values = targets_and_values([args.target, *args.values])
    if "plan" in targets and args.project is None:
        raise InputError("a plan has no table. Name its routes, or use: boundcalc plot plan.")
    with progress_bar("cells") as progress:
        result = _project_table(args) or table(
            targets,
            args.unknowns,
            values,
            vary=args.vary,
            integers=args.integer,
            digits=args.digits,
            formulas=args.formulas,
            long=args.long,
            caption=args.caption.strip(),
            label=args.label or None,
            let=args.let,
            reals=args.real,
            where=args.where,
            headings=args.heading,
            timeout=args.timeout,
            progress=progress,
            **target_options(args),
        )
    status = Status.OK if result.has_figures else Status.NO
    status = status if result.is_decided else Status.UNDECIDED
    # The caption is in the table already, and a project's table keeps what is not asked anew.
    page = {k: v for k, v in page_options(args).items() if v != getattr(Page, k) and k != "caption"}
    if args.output is None:
        text = result.render(format, **page)
    else:
        result.save(args.output, format, force=args.force, **page)
        text = f"Wrote {args.output}."
    if format == "csv" and not args.json:
        # CSV has no place for them, and an erratum must not go unseen.
        print(result.caption, *result.notes, sep="\n", file=sys.stderr)
    outcome = Outcome(text, result.to_json() if args.json else None, status)
    is_in_notes = format == "csv" and not args.json
    return outcome if is_in_notes else echoed(args, outcome, targets)


def _project_table(args: argparse.Namespace) -> "Table | None":
    """The table of the project file that the target names, if it names one."""
    project = project_of(args)
    if project is None or args.target in project.catalog or args.target not in project._tables:
        return None
    if any(getattr(args, name) for name in _QUESTION):
        raise InputError(
            f"the table {args.target} is set out in {project.path}. Change it there; "
            "here, give only a format or a file."
        )
    return project.table(args.target)
