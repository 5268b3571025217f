"""boundcalc sim shatter"""

import argparse
import re
from typing import Any

from boundcalc._cli import measured, sim_options
from boundcalc._cli.common import Outcome, Parser, given, progress_bar
from boundcalc.errors import InputError

_EXAMPLES = """examples:
  boundcalc sim shatter d=10 l=6 k=3 n=1,5,21            the widest shattered matrix for each n
  boundcalc sim shatter l=2 k=1 --points p.csv           shattered, or a labelling that is missed
  boundcalc sim shatter l=2 k=1 --points p.csv labels=+-+,--+      weights for one labelling"""


def configure(parser: Parser) -> None:
    parser.add_values(
        "d, l and k (inputs, hidden units, features); n, a list such as 1..4; "
        "labels, a string of + and - for each task"
    )
    sim_options.add_points(parser, "a CSV file of points with a task column, to decide")
    parser.add_argument("--tries", type=int, help="point sets searched at each width (100)")
    parser.add_file("--save-points", help="write the points found as CSV")
    parser.epilog = _EXAMPLES


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc.sim import search_shattering

    values = sim_options.read_values(args, ["d", "l", "k", "n", "labels"])
    if args.points is not None or "labels" in values:
        return _decide(args, values)
    if args.save_points and isinstance(values.get("n"), list):
        raise InputError("--save-points takes one n at a time.")
    network = sim_options.take_network(values)
    values |= given(args, "budget", "seed", "tries")
    with progress_bar("searching") as progress:
        search = search_shattering(network, progress=progress, **values)
    if args.save_points:
        search.save_points(args.save_points, force=args.force)
    return measured.finish(args, search, search.consistent)


def _decide(args: argparse.Namespace, values: dict[str, Any]) -> Outcome:
    from boundcalc.sim import decide_shattering, read_points, shattering_witness

    if given(args, "tries", "save_points"):
        raise InputError("--tries and --save-points belong to a search, without points or labels.")
    labels = _labels(values["labels"]) if "labels" in values else None
    points = None if args.points is None else read_points(args.points, args.task_column)
    network = sim_options.take_network(values, len(points[0][0]) if points else None)
    points = points or shattering_witness(network, len(labels or [])).points
    if values.get("n", len(points)) != len(points):
        raise InputError(f"n must be {len(points)}, the number of tasks given. Leave n out.")
    options = given(args, "budget", "seed")
    with progress_bar("deciding") as progress:
        decision = decide_shattering(network, points, labels, progress=progress, **options)
    return measured.finish(args, decision, decision.missed is None)


def _labels(text: str) -> list[list[int]]:
    if not re.fullmatch(r"[-+]+(,[-+]+)*|[01]+(,[01]+)*", text):
        raise InputError("write labels as + and -, with a comma between tasks: labels=+-+,--+.")
    return [[1 if sign in "+1" else -1 for sign in row] for row in text.split(",")]
