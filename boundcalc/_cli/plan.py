import argparse
import re
from typing import TYPE_CHECKING, Any

from boundcalc._cli.common import Outcome, Parser, Status, given
from boundcalc._cli.output import (
    add_latex_output,
    add_page,
    delivered,
    delivered_result,
    wants_latex,
)
from boundcalc._cli.targets import add_family, add_project, catalog_of, targets_and_values
from boundcalc._words import clipped
from boundcalc.errors import InputError, NoSolutionError

if TYPE_CHECKING:
    from boundcalc._document import Result


def configure(parser: Parser) -> None:
    parser.epilog = (
        "examples:\n"
        "  boundcalc plan --family threshold d=10 l=6 k=3 n=21 eps=0.1 delta=0.05\n"
        "  boundcalc plan --family linear k=3 sizes=400,900,2500 delta=0.05\n"
        "  boundcalc plan --family sigmoid d=10 l=6 k=3 B=5 eps=0.1 delta=0.05 --task-cost 50\n"
        "  boundcalc plan --family finite spaces=100 size=1000 delta=0.05 --budget 1e11\n"
        "  boundcalc plan 'm >= 25 + 56/n' --frontier"
    )
    parser.add_values("a value, such as eps=0.1; for a trade-off, also one result or inequality")
    add_family(parser)
    parser.add_let()
    add_project(parser)
    add_trade_offs(parser)
    add = parser.add_argument
    add("--budget", metavar="AMOUNT", help="find the best eps that this buys")
    add("--corners", type=int, default=13, metavar="COUNT", help="how many of the frontier's (13)")
    add("--repaired", action="store_true", help="has no effect: a plan always takes the repairs")
    parser.add_timeout(20, "for proving a design best")
    add_latex_output(parser, "write a LaTeX table", endings=[".md", ".csv"])
    add_page(parser)


def add_trade_offs(parser: Parser) -> None:
    add = parser.add_argument
    add("--frontier", action="store_true", help="the least m for each number of tasks")
    add("--max-tasks", type=_count, metavar="N", help="where the frontier ends")
    add("--task-cost", metavar="AMOUNT", help="find the cheapest n and m at this cost a task (0)")
    add("--example-cost", metavar="AMOUNT", help="and at this cost an example (1)")
    add("--guarantee", metavar="KIND", help="new, training, relative or excess")


def _count(text: str) -> int:
    if found := re.fullmatch(r"(\d{1,100})(?:[eE](\d{1,3}))?", text.strip()):
        return int(found[1]) * int(10 ** int(found[2] or 0))
    raise argparse.ArgumentTypeError(f"expected a whole number such as 1e6; got {clipped(text)}")


def run(args: argparse.Namespace) -> Outcome:
    targets, values = targets_and_values(args.values)
    costs = given(args, "task_cost", "example_cost", "budget")
    if args.frontier and costs:
        raise InputError("a frontier takes no costs. To mark the cheapest design on it, use plot.")
    if args.max_tasks is not None and not args.frontier:
        raise InputError("--max-tasks says where a frontier ends. Add --frontier.")
    if not (args.values or args.family):
        raise InputError(
            "a plan needs a family or capacities, and their values. "
            "Try: boundcalc plan --family finite spaces=100 size=1000 n=10 eps=0.1 delta=0.05"
        )
    if len(targets) > bool(costs or args.frontier):
        raise _stray(args, targets[-1])
    if (args.output or "").lower().endswith(".csv") and not args.frontier:
        raise InputError("only a frontier has rows for a CSV file. Write .json, or add --frontier.")
    if args.guarantee and not (costs or args.frontier):
        raise InputError("a plan shows every guarantee. --guarantee is for a trade-off.")
    try:
        result, data = _answer(args, targets[0] if targets else None, values, costs)
    except NoSolutionError as error:
        data = {"upper": None, "lower": None, "reason": str(error)}
        outcome = Outcome(f"No solution: {error}", data, Status.NO)
        return (
            outcome
            if wants_latex(args)
            else delivered(args, outcome, targets, {".csv": lambda: _corners(data)})
        )
    status = Status.OK if getattr(result, "is_optimal", True) else Status.UNDECIDED
    return delivered_result(args, result, data, status, targets, {".csv": lambda: _corners(data)})


def _stray(args: argparse.Namespace, word: str) -> InputError:
    from boundcalc._api.targets import catalog_or_default

    catalog = catalog_or_default(catalog_of(args))
    if word.lower() in map(str.lower, catalog.families):
        return InputError(f"{word} is a family. Write --family {word}.")
    if word in catalog or re.search(r"[<>≤≥\\]", word):
        return InputError(
            f"a plan chooses its own routes. For '{clipped(word)}' alone use solve, or trade n "
            "against m in one result with --task-cost, --budget or --frontier."
        )
    return InputError(f"expected NAME=VALUE, with no space around =; got '{clipped(word)}'.")


def _corners(data: Any) -> str:
    from boundcalc._report.cells import as_csv

    return as_csv(["n", "m"], [[row["n"], row["m"]] for row in data.get("frontier", ())])


def _answer(
    args: argparse.Namespace, target: str | None, values: dict[str, str], costs: dict[str, Any]
) -> tuple["Result", dict[str, Any]]:
    from boundcalc._api import plan as library

    options: dict[str, Any] = {"family": args.family, "catalog": catalog_of(args), "let": args.let}
    if not (costs or args.frontier):
        plan = library.plan(values, **options)
        return plan, plan.to_json()
    options["guarantee"] = args.guarantee
    if args.frontier:
        limits = {"points": args.corners, "max_tasks": args.max_tasks}
        frontier = library.frontier(target, values, **limits, **options)
        data = frontier.to_json()
        return frontier, {"upper": data["frontier"][0], "lower": None, **data}
    search = library.best_within if "budget" in costs else library.cheapest
    design = search(target, values, timeout=args.timeout, **costs, **options)
    return design, {"upper": design.to_json(), "lower": None}
