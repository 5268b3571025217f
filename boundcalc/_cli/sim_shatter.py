"""boundcalc sim shatter"""

import argparse
import re

from boundcalc._cli import sim_options
from boundcalc._cli.common import Outcome, Parser, progress_bar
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
    sim_options.add_options(parser, "a CSV file of points with a task column, to decide")
    parser.add_argument("--tries", type=int, help="point sets searched at each width (100)")
    parser.add_argument("--save-points", metavar="FILE", help="write the points found as CSV")
    parser.epilog = _EXAMPLES


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc.sim import search_shattering

    values = sim_options.Values(args.values, ["d", "l", "k", "n", "labels"])
    sim_options.check_files(args, args.save_points)
    if args.points is not None or "labels" in values.text:
        return _decide(args, values)
    options = values.lists("n") | sim_options.budget(args)
    options |= {} if args.tries is None else {"tries": args.tries}
    if args.save_points and len(options.get("n", [])) > 1:
        raise InputError("--save-points takes one n at a time.")
    with progress_bar("searching") as progress:
        search = search_shattering(values.network(), seed=args.seed, progress=progress, **options)
    if args.save_points:
        search.save_points(args.save_points)
    return sim_options.finish(args, search, search.consistent)


def _decide(args: argparse.Namespace, values: sim_options.Values) -> Outcome:
    from boundcalc.sim import decide_shattering, read_points, shattering_witness

    if args.tries is not None or args.save_points:
        raise InputError("--tries and --save-points belong to a search, without points or labels.")
    labels = _labels(values.text["labels"]) if "labels" in values.text else None
    if args.points is None:
        network = values.network()
        points = shattering_witness(network, len(labels or [])).points
    else:
        points = read_points(args.points, args.task_column)
        network = values.network(len(points[0][0]))
    if values.singles("n").get("n", len(points)) != len(points):
        raise InputError(f"n must be {len(points)}, the number of tasks given. Leave n out.")
    with progress_bar("deciding") as progress:
        decision = decide_shattering(
            network, points, labels, seed=args.seed, progress=progress, **sim_options.budget(args)
        )
    return sim_options.finish(args, decision, decision.missed is None)


def _labels(text: str) -> list[list[int]]:
    if not re.fullmatch(r"[-+]+(,[-+]+)*|[01]+(,[01]+)*", text):
        raise InputError("write labels as + and -, with a comma between tasks: labels=+-+,--+.")
    return [[1 if sign in "+1" else -1 for sign in row] for row in text.split(",")]
