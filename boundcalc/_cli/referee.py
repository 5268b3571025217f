import argparse

from boundcalc._cli.common import Outcome, Parser, Status, given, progress_bar
from boundcalc._files import checked_ending


def configure(parser: Parser) -> None:
    parser.epilog = (
        "examples:\n"
        "  boundcalc referee paper.tex\n"
        "  boundcalc referee source.tar.gz -o report.html -o review.md\n\n"
        "exit status: 0 no suspect; 1 a suspect; 2 bad input."
    )
    add = parser.add_argument
    add("paper", metavar="PAPER", help="the main .tex file, a folder, a .zip or a .tar.gz")
    add("--project", metavar="FILE", help="a TOML file with the author's answers")
    parser.add_list("--answer", "TEXT", "as after '%% boundcalc:'")
    add("--all", action="store_true", help="print every link, not only the suspects")
    add("--jobs", type=int, default=-1, metavar="N", help="links checked at once (one a core)")
    add("--timeout", type=float, metavar="SECONDS", help="the time for each link")
    add("--cache", default=True, metavar="FOLDER", help="where findings are kept between runs")
    add("--no-cache", dest="cache", action="store_false", help="check every link afresh")
    help = "write a .html, .md, .json, .sarif or .txt report; may be repeated"
    parser.add_file("-o", "--output", action="append", default=[], help=help)


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc._paper.referee import referee
    from boundcalc._paper.reports.review import ENDINGS

    for path in args.output:
        checked_ending(path, ENDINGS)
    with progress_bar("links") as progress:
        review = referee(
            args.paper,
            project=args.project,
            answers=args.answer,
            jobs=args.jobs,
            cache=args.cache,
            progress=progress,
            **given(args, "timeout"),
        )
    lines = [review.to_text(args.all)]
    for path in args.output:
        with progress_bar("proofs") as progress:
            review.save(path, force=args.force, progress=progress)
        lines.append(f"Wrote {path}.")
    return Outcome("\n".join(lines), review.to_json(), Status.OK if review else Status.NO)
