"""boundcalc check: prove or refute an inequality, or a file of them."""

import argparse
import json
from collections import Counter
from typing import TYPE_CHECKING

from boundcalc._cli.common import Outcome, Parser, Status, assignments, progress_bar
from boundcalc._cli.targets import add_integer, add_project, add_repaired, project_of
from boundcalc.errors import InputError

if TYPE_CHECKING:
    from boundcalc._api.check import Verdict
    from boundcalc._audit.verdict import ResultVerdict

STATUS = {"proved": Status.OK, "refuted": Status.NO, "unknown": Status.UNDECIDED}


def add_domain(parser: Parser, seconds: float) -> None:
    parser.add_list("--where", "COND", "a hypothesis; may be repeated")
    parser.add_values("a value for one of the variables, such as c=1")
    parser.add_let()
    add_integer(parser)
    add_project(parser)
    parser.add_timeout(seconds, "for the search")


def add_explain(parser: Parser) -> None:
    parser.add_argument("--explain", action="store_true", help="print the argument step by step")
    parser.add_argument("--latex", action="store_true", help="print the argument alone, as LaTeX")


def hypotheses(args: argparse.Namespace) -> list[str]:
    values = assignments(args.values)
    return [*args.where, *(f"{name} = {value}" for name, value in values.items())]


def configure(parser: Parser) -> None:
    about = 'such as "log(1+x) <= x"; or the name of a result, or of a claim in --project'
    parser.add_argument("claim", nargs="?", metavar="CLAIM", help=about)
    add_domain(parser, seconds=5)
    parser.set_defaults(timeout=None)
    parser.add_argument(
        "--limit", help="it need only hold in the end, as in 'n -> oo' or 'x -> 0+'"
    )
    add_repaired(parser)
    add_explain(parser)
    parser.add_file("--certificate", help="save the proof, for boundcalc verify")
    parser.add_argument("--file", metavar="CLAIMS.jsonl", help="check one claim a line")


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc._api.check import Verdict

    if args.file is not None:
        return _run_file(args)
    if args.claim is None:
        raise InputError('give a claim, as in boundcalc check "exp(x) >= 1 + x", or --file.')
    verdict = _verdict(args)
    if not isinstance(verdict, Verdict):
        if args.explain or args.latex or args.certificate:
            raise InputError(
                "--explain, --latex and --certificate are for an inequality. "
                f"For a result, run boundcalc derive {verdict.id}."
            )
        return Outcome(str(verdict), verdict.to_json(), STATUS[verdict.verdict])
    outcome = reported(verdict, args)
    if args.certificate is not None:
        if verdict.verdict != "proved":
            return outcome._replace(text=f"{outcome.text}\nThere is no proof to save.")
        verdict.save_certificate(args.certificate, args.force)
    return outcome


def _verdict(args: argparse.Namespace) -> "Verdict | ResultVerdict":
    from boundcalc._api.check import check

    project = project_of(args)
    if project and args.claim in project.claims:
        if (
            hypotheses(args)
            or args.integer
            or args.limit
            or args.let
            or args.repaired
            or args.printed
        ):
            raise InputError(f"{args.claim} has its hypotheses in {project.path}. Edit them there.")
        return project.check(args.claim, args.timeout)
    question = args.claim, hypotheses(args), args.integer, args.timeout
    return check(
        *question,
        limit=args.limit,
        let=args.let,
        repaired=args.repaired,
        printed=args.printed,
        catalog=project.catalog if project else None,
    )


def reported(verdict: "Verdict", args: argparse.Namespace) -> Outcome:
    text, data = str(verdict), verdict.to_json()
    if verdict.verdict == "proved" and (args.explain or args.latex):
        data["explanation"] = verdict.explain("latex" if args.latex else "text")
        text = data["explanation"] if args.latex else f"{text}\n\n{data['explanation']}"
    return Outcome(text, data, STATUS[verdict.verdict])


def _run_file(args: argparse.Namespace) -> Outcome:
    from boundcalc._api.check import checked_lines
    from boundcalc._prove.decide import DEFAULT_SECONDS

    others = (
        "claim",
        "where",
        "integer",
        "limit",
        "let",
        "explain",
        "latex",
        "certificate",
        "repaired",
        "printed",
        "project",
    )
    if any(getattr(args, name) for name in others):
        raise InputError("--file takes only --timeout and --json. Put each claim in the file.")
    counts: Counter[str] = Counter()
    with progress_bar("claims") as progress:
        limit = DEFAULT_SECONDS if args.timeout is None else args.timeout
        for line in checked_lines(args.file, limit, progress):
            print(json.dumps(line.to_json()) if args.json else line, flush=True)
            counts[line.verdict or "with errors"] += 1
    statuses = {"with errors": Status.BAD_INPUT, "refuted": Status.NO, "unknown": Status.UNDECIDED}
    status = next((status for kind, status in statuses.items() if counts[kind]), Status.OK)
    summary = ", ".join(
        f"{counts[kind]} {kind}" for kind in [*STATUS, "with errors"] if counts[kind]
    )
    return Outcome("" if args.json else summary, None, status)
