"""What the `sim` commands share: lists of values, and the options on threshold networks."""

import argparse
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from boundcalc._cli.common import Parser
from boundcalc._cli.measured import add_outputs, named_values
from boundcalc._words import listed
from boundcalc.errors import InputError, MissingValueError

if TYPE_CHECKING:
    from boundcalc.sim import ThresholdNetwork

_WHOLE = ("n", "m", "new_m", "d_H")


def add_points(parser: Parser, points: str) -> None:
    """The options of the commands on threshold networks."""
    add = parser.add_argument
    add("--points", metavar="FILE", help=points)
    add("--task-column", metavar="NAME", help="its task column: a title, a position, or none")
    add("--budget", metavar="STEPS", help="the limit on exact counting (5e9)")
    add("--seed", type=int, default=0, help="the random seed (0)")
    add_outputs(parser)


def read_values(args: argparse.Namespace, known: Collection[str]) -> dict[str, Any]:
    """The NAME=VALUE words, each one number or a list."""
    from boundcalc._report.vary import read_vary

    if "points" in args and args.task_column is not None and args.points is None:
        raise InputError("--task-column needs --points FILE.")
    values, is_whole = named_values(args, known), _WHOLE.__contains__
    for name, text in values.items():
        found = [text] if name == "labels" else read_vary({name: text}, is_whole)[0].values
        values[name] = [*found] if len(found) > 1 else found[0]
    return values


def take_network(values: dict[str, Any], d: int | None = None) -> "ThresholdNetwork":
    from boundcalc.sim import ThresholdNetwork

    sizes: dict[str, Any] = {"d": d}
    sizes |= {name: values.pop(name) for name in "dlk" if name in values}
    if missing := [name for name in "dlk" if sizes.get(name) is None]:
        raise MissingValueError(
            f"the network needs {listed(missing)}, as in d=3 l=2 k=2 "
            "(inputs, hidden units, features)."
        )
    return ThresholdNetwork(**sizes)
