"""boundcalc sim growth"""

import argparse

from boundcalc._cli import measured, sim_options
from boundcalc._cli.common import Outcome, Parser, given, progress_bar


def configure(parser: Parser) -> None:
    parser.add_values(
        "d, l and k (inputs, hidden units, features); n tasks; m, a list such as 1..8 or 2,4,6; "
        "d_H for Lemma 11"
    )
    sim_options.add_points(parser, "a CSV file of points with a task column (default: random)")
    parser.epilog = "example: boundcalc sim growth d=2 l=2 k=2 n=2 m=1..8 --plot growth.png"


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc.sim import growth_table, read_points

    values = sim_options.read_values(args, ["d", "l", "k", "n", "m", "d_H"])
    points = None if args.points is None else read_points(args.points, args.task_column)
    network = sim_options.take_network(values, len(points[0][0]) if points else None)
    values |= given(args, "budget", "seed")
    with progress_bar("counting") as progress:
        table = growth_table(network, points, progress=progress, **values)
    return measured.finish(args, table, table.consistent)
