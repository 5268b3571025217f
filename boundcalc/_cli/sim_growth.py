"""boundcalc sim growth"""

import argparse

from boundcalc._cli import sim_options
from boundcalc._cli.common import Outcome, Parser, progress_bar


def configure(parser: Parser) -> None:
    parser.add_values(
        "d, l and k (inputs, hidden units, features); n tasks; m, a list such as 1..8 or 2,4,6; "
        "d_H for Lemma 11"
    )
    sim_options.add_options(parser, "a CSV file of points with a task column (default: random)")
    parser.epilog = "example: boundcalc sim growth d=2 l=2 k=2 n=2 m=1..8 --plot growth.png"


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc.sim import growth_table, read_points

    values = sim_options.Values(args.values, ["d", "l", "k", "n", "m", "d_H"])
    sim_options.check_files(args)
    points = None if args.points is None else read_points(args.points, args.task_column)
    network = values.network(len(points[0][0]) if points else None)
    options = values.singles("n", "d_H") | values.lists("m") | sim_options.budget(args)
    with progress_bar("counting") as progress:
        table = growth_table(network, points, seed=args.seed, progress=progress, **options)
    return sim_options.finish(args, table, table.consistent)
