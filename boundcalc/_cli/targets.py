"""The arguments of every command that works on a result or a formula."""

import argparse
from typing import Any

from boundcalc._cli.common import Parser


def add_target(parser: Parser, help: str = "a result such as thm4, or a formula in quotes") -> None:
    parser.add_argument("target", metavar="TARGET", help=help)
    parser.add_values()
    add_family(parser)
    add_repaired(parser)
    add_project(parser)


def add_family(parser: Parser) -> None:
    parser.add_argument("--family", metavar="NAME", help="finite, sigmoid, threshold or features")


def add_repaired(parser: Parser) -> None:
    parser.add_argument("--repaired", action="store_true", help="use the repaired statement")


def add_project(parser: Parser) -> None:
    parser.add_argument("--project", metavar="FILE", help="a TOML file with your own entries")


def catalog_of(args: argparse.Namespace) -> Any:
    """The catalog with the user's own entries, or None for the built-in one alone."""
    if args.project is None:
        return None
    from boundcalc._api.project import load_project

    return load_project(args.project).catalog


def target_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords that the library's calls take for the arguments of `add_target`."""
    return {"family": args.family, "repaired": args.repaired, "catalog": catalog_of(args)}
