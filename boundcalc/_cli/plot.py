import argparse

from boundcalc._cli.common import Outcome, Parser, progress_bar
from boundcalc._cli.output import echoed
from boundcalc._cli.plan import add_trade_offs
from boundcalc._cli.targets import (
    add_integer,
    add_reading,
    add_target,
    add_vary,
    target_options,
    targets_and_values,
)
from boundcalc.errors import InputError


def configure(parser: Parser) -> None:
    parser.epilog = (
        "examples:\n"
        "  boundcalc plot thm14 --for m --vary n=1..100 d_H=4+80/n eps=0.01 delta=0.01 -o m.pdf\n"
        "  boundcalc plot plan --family threshold d=10 l=6 k=3 eps=0.1 delta=0.05 \\\n"
        "      --vary n=1..1000 --points samples.json -o plan.svg\n"
        "  boundcalc plot 'm >= 25 + 56/n' --frontier -o frontier.png"
    )
    add_target(parser, "a result, a formula in quotes, or plan; give several to draw them together")
    add = parser.add_argument
    add("--for", dest="unknown", metavar="NAME", help="solve for this; if absent, evaluate")
    add_vary(
        parser, "the x axis, as n=1..1000 or a list; a second one gives a curve for each value"
    )
    add_integer(parser)
    add_reading(parser)
    parser.add_list("--points", "FILE", "measured points: JSON or CSV")
    add_trade_offs(parser)
    parser.add_list("--label", "TEXT", "for each target, then file")
    add("--title", default="", metavar="TEXT", help="with $...$ for mathematics")
    add("--linear", default="", metavar="AXES", help="x, y or xy; the default is log axes")
    add("--width", type=float, default=3.4, metavar="INCHES", help="3.4 is one column of two")
    parser.add_timeout(5, "for each point")
    add("-o", "--output", metavar="FILE", help="a .pdf, .svg or .png file")


def run(args: argparse.Namespace) -> Outcome:
    from boundcalc._api.plot import plot
    from boundcalc._report.figure import figure_format

    if args.output is not None:
        figure_format(args.output)
    elif not args.json:
        raise InputError("say where the plot goes, as in -o bounds.pdf, or ask for --json.")
    targets, values = targets_and_values([args.target, *args.values])
    with progress_bar("points") as progress:
        result = plot(
            targets,
            args.unknown,
            values,
            vary=args.vary,
            frontier=args.frontier,
            points=args.points,
            integers=args.integer,
            task_cost=args.task_cost,
            example_cost=args.example_cost,
            max_tasks=args.max_tasks,
            guarantee=args.guarantee,
            labels=args.label,
            title=args.title,
            let=args.let,
            reals=args.real,
            where=args.where,
            linear=args.linear,
            width=args.width,
            timeout=args.timeout,
            progress=progress,
            **target_options(args),
        )
    if args.output is not None:
        result.save(args.output)
    return echoed(args, Outcome(f"Wrote {args.output}: {result}", result.to_json()), targets)
