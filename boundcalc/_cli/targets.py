"""The arguments of every command that works on a result or a formula."""

import argparse
import re
from typing import TYPE_CHECKING, Any

from boundcalc._cli.common import Parser, assignments
from boundcalc.errors import InputError

if TYPE_CHECKING:
    from boundcalc._model import Catalog
    from boundcalc._project.project import Project

# A stray number is a value that lost its name, and is reported as one.
_ASSIGNMENT = re.compile(r"[^<>=!]*=(?!=)|[\d.,]+$")
_LIST_OF_NAMES = re.compile(r"[A-Za-z][\w .'-]*(,\s*[A-Za-z][\w .'-]*)+")


def add_target(parser: Parser, help: str = "a result such as thm4, or a formula in quotes") -> None:
    parser.add_argument("target", metavar="TARGET", help=help)
    parser.add_values()
    add_family(parser)
    add_repaired(parser)
    add_project(parser)


def add_family(parser: Parser) -> None:
    parser.add_argument(
        "--family", metavar="NAME", help="threshold, relu, linear, finite, ..., or your own"
    )


def add_repaired(parser: Parser) -> None:
    parser.add_argument("--repaired", action="store_true", help="use the repaired statement")
    parser.add_argument("--printed", action="store_true", help="use the paper's, even if refuted")


def add_project(parser: Parser) -> None:
    parser.add_argument("--project", metavar="FILE", help="a TOML file with your own entries")


def project_of(args: argparse.Namespace) -> "Project | None":
    if args.project is None:
        return None
    from boundcalc._project.project import load_project

    return load_project(args.project)


def catalog_of(args: argparse.Namespace) -> "Catalog | None":
    """The catalog with the user's own entries, or None for the built-in one alone."""
    project = project_of(args)
    if project is None:
        return None
    name = vars(args).get("target") or vars(args).get("result")
    if name and name not in project.catalog and (advice := project._advice_on(name)):
        raise InputError(advice)
    return project.catalog


def target_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords that the library's calls take for the arguments of `add_target`."""
    return {
        "family": args.family,
        "repaired": args.repaired,
        "printed": args.printed,
        "catalog": catalog_of(args),
    }


def add_integer(parser: Parser) -> None:
    parser.add_list("--integer", "NAME[,NAME]", "whole variables")


def add_reading(parser: Parser) -> None:
    parser.add_list("--real", "NAME", "it ranges over all reals")
    parser.add_list("--where", "CONDITION", "a hypothesis")
    parser.add_let()


def add_unknowns(parser: Parser, help: str, required: bool = False) -> None:
    parser.add_argument(
        "--for",
        dest="unknowns",
        action="append",
        required=required,
        metavar="NAME[,NAME]",
        help=help,
    )


def add_vary(parser: Parser, help: str) -> None:
    parser.add_list("--vary", "NAME=VALUES", help)


def targets_and_values(words: list[str]) -> tuple[list[str], dict[str, str]]:
    """Sorts the words of a command that takes several targets. thm4,cor13 names two."""
    values = [word for word in words if _ASSIGNMENT.match(word)]
    lists = (w.split(",") if _LIST_OF_NAMES.fullmatch(w) else [w] for w in words if w not in values)
    return [target for targets in lists for target in targets], assignments(values)
