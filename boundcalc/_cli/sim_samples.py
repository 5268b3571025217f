"""boundcalc sim samples"""

import argparse
from typing import Any

from boundcalc._cli import measured, sim_options
from boundcalc._cli.common import Outcome, Parser, given, progress_bar
from boundcalc._words import clipped, did_you_mean, listed
from boundcalc.errors import InputError

_SHARED = ["d", "l", "k", "n", "eps", "delta"]
_NAMES = {
    "uniform": [*_SHARED, "d_H"],
    "majority": [*_SHARED, "d_H", "beta"],
    "network": [*_SHARED, "size", "m"],
}
_DEFAULT_SIZE = 6
_EXPERIMENTS = """experiments (the first word; uniform if there is none):
  uniform   uniform convergence on a shattered matrix, beside Theorem 12 and Corollary 13
            boundcalc sim samples uniform d=10 l=6 k=3 n=1,5,21 eps=0.1 delta=0.05
  majority  majority vote on the hard tasks of Theorem 14, at the worst label bias or at beta=
            boundcalc sim samples majority d_H=13 n=5 eps=0.01 delta=0.01
  network   a small network's own patterns, on size= random points a task or on --points;
            with m=, the worst deviation at those sample sizes
            boundcalc sim samples network d=2 l=2 k=2 n=2 size=6 eps=0.05,0.1,0.2"""


def configure(parser: Parser) -> None:
    parser.add_values("d_H, or a network's d, l and k; n, eps and delta. Lists test the scaling.")
    sim_options.add_points(parser, "a CSV file of points; columns weight and p are optional")
    parser.add_argument("--trials", type=int, help="samples at each m (100/delta, at least 2000)")
    parser.epilog = _EXPERIMENTS


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc import sim

    is_named = args.values and "=" not in args.values[0]
    experiment, *args.values = args.values if is_named else ["uniform", *args.values]
    if experiment not in _NAMES:
        hint = did_you_mean(experiment, _NAMES) or f" Choose {listed(_NAMES, 'or')}."
        raise InputError(f"there is no experiment '{clipped(experiment)}'.{hint}")
    values = sim_options.read_values(args, _NAMES[experiment])
    with progress_bar("sampling") as progress:
        values |= {"progress": progress, **given(args, "trials", "seed", "budget")}
        if experiment == "network":
            return _on_network(args, values)
        if given(args, "points", "budget"):
            raise InputError("--points and --budget belong to: boundcalc sim samples network.")
        network = sim_options.take_network(values) if values.keys() & {*"dlk"} else None
        measure = sim.uniform_samples if experiment == "uniform" else sim.majority_vote_samples
        study = measure(network, **values)
    return measured.finish(args, study, study.consistent)


def _on_network(args: argparse.Namespace, values: dict[str, Any]) -> Outcome:
    import numpy as np

    from boundcalc import sim

    if args.points is None:
        network = sim_options.take_network(values)
        n, size = values.pop("n", 1), values.pop("size", _DEFAULT_SIZE)
        tasks = sim.Distributions.random(n, size, network.d, seed=args.seed)
    elif "n" in values or "size" in values:
        raise InputError("n and size come from the file of points. Leave them out.")
    else:
        tasks = sim.Distributions.read(args.points, args.task_column)
        network = sim_options.take_network(values, np.shape(tasks.points)[2])
    if "m" in values and "eps" in values:
        raise InputError("give eps to measure m, or m to measure eps, but not both.")
    result = (sim.worst_deviations if "m" in values else sim.network_samples)(
        network, tasks, **values
    )
    return measured.finish(args, result, result.consistent)
