"""`-o FILE`, `--latex`, and the echo of how a typeset formula was read."""

import argparse
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from boundcalc._cli.common import Outcome, Parser, Status
from boundcalc._files import require_replaceable, write_file
from boundcalc._project.starter import DEFAULT_NAME
from boundcalc._words import clipped, listed
from boundcalc.errors import FileError, InputError

if TYPE_CHECKING:
    from boundcalc._document import Result

# Text under one of these endings would be a file that lies about what it holds.
_FORMAT_ENDING = re.compile(r"\.(bib|csv|docx?|html|jpe?g|md|pdf|png|svg|tex|toml|tsv|xlsx?)")


def add_output(parser: Parser, *endings: str) -> None:
    """Every command can write .txt and .json; `endings` are the others that this one can."""
    known = [".txt", ".json", *endings]

    def file(name: str) -> str:
        if _FORMAT_ENDING.fullmatch(_ending(name)) and _ending(name) not in known:
            raise argparse.ArgumentTypeError(f"end {clipped(name)} in {listed(known, 'or')}")
        return name

    help = f"write to a {listed(known, 'or')} file"
    parser.add_file("-o", "--output", type=file, help=help)


def add_latex_output(
    parser: Parser, help: str = "write LaTeX", standalone: bool = True, endings: Iterable[str] = ()
) -> None:
    parser.add_argument("--latex", action="store_true", help=help)
    if standalone:
        parser.add_argument("--standalone", action="store_true", help="a whole LaTeX document")
    add_output(parser, ".tex", *endings)


def add_page(parser: Parser) -> None:
    """How a table is set in LaTeX. `page_options` reads these."""
    add = parser.add_argument_group("a LaTeX table").add_argument
    if not parser.has("--standalone"):
        add("--standalone", action="store_true", help="a whole LaTeX document")
    add("--bare", action="store_true", help="the tabular alone, for \\input")
    add("--no-notes", dest="notes", action="store_false", help="keep only why a cell is empty")
    add("--font-size", default="normalsize", metavar="SIZE", help="small, footnotesize, scriptsize")
    add("--two-column", action="store_true", help="for a page of two columns")
    add("--width", type=float, metavar="POINTS", help="of the text (345), or of a column (230)")
    add("--caption", default="", metavar="TEXT", help="with $...$ for mathematics")
    add("--label", default="", metavar="KEY", help="for \\ref")


def page_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords of a table's `to_latex`."""
    names = ("standalone", "width", "bare", "notes", "font_size", "two_column", "caption", "label")
    return {name: getattr(args, name) for name in names if name in args}


def guard_files(parser: Parser, args: argparse.Namespace) -> None:
    """What is written by hand cannot be made again. An input is kept even under --force."""
    given = vars(args)
    inputs = filter(None, [given.get("project"), *given.get("models", ())])
    named = (given[name] for name in parser.files if given[name])
    outputs = [file for each in named for file in ([each] if isinstance(each, str) else each)]
    for source, output in product(inputs, outputs):
        read = os.path.join(source, DEFAULT_NAME) if os.path.isdir(source) else source
        if os.path.exists(output) and os.path.exists(read) and os.path.samefile(read, output):
            raise InputError(f"{clipped(output)} is an input, and would be lost. Use another name.")
    for output in outputs:
        if os.path.isdir(output):
            raise FileError(f"cannot write {output}: it is a folder.")
        if not os.path.exists(output) and not os.access(Path(output).resolve().parent, os.W_OK):
            raise FileError(f"cannot write {output}: its folder is missing or read-only.")
        if not args.force:
            require_replaceable(output)


def _ending(name: str | None) -> str:
    return Path(name or "").suffix.lower()


def wants_latex(args: argparse.Namespace) -> bool:
    return (
        any(map(vars(args).get, ("latex", "standalone", "bare", "two_column")))
        or _ending(args.output) == ".tex"
    )


def delivered(
    args: argparse.Namespace,
    outcome: Outcome,
    targets: Iterable[str] = (),
    others: Mapping[str, Callable[[], str]] | None = None,
) -> Outcome:
    """The outcome as it is, or a line that says where it was written.

    `others` gives the content for endings that neither the text nor the JSON serves.
    """
    if args.output is not None:
        ending = _ending(args.output)
        if others and ending in others:
            content = others[ending]()
        elif ending == ".json" or (args.json and ending not in (".tex", ".txt")):
            content = json.dumps(outcome.data)
        else:
            content = outcome.text
        write_file(args.output, content.rstrip("\n") + "\n", force=args.force)
        outcome = outcome._replace(text=f"Wrote {args.output}.")
    return echoed(args, outcome, targets)


def delivered_result(
    args: argparse.Namespace,
    result: "Result",
    data: object,
    status: Status = Status.OK,
    targets: Iterable[str] = (),
    others: Mapping[str, Callable[[], str]] | None = None,
) -> Outcome:
    """The result, or `data` as JSON, in the format that the options or the ending ask for."""
    text = result.to_latex(**page_options(args)) if wants_latex(args) else str(result)
    outcome = Outcome(text, data, status)
    return delivered(args, outcome, targets, {".md": result.to_markdown, **(others or {})})


def echoed(args: argparse.Namespace, outcome: Outcome, targets: Iterable[str]) -> Outcome:
    """Adds the reading of each LaTeX or Unicode formula that the output does not show already."""
    from boundcalc._document import unicode_signs
    from boundcalc._formula.language import is_typeset
    from boundcalc._formula.parser import as_read
    from boundcalc._formula.text import to_text

    typeset = [target for target in targets if is_typeset(target)]
    if not typeset:
        return outcome
    shown = json.dumps(outcome.data) if args.json else outcome.text
    lines = []
    for target in typeset:
        try:
            reading = to_text(as_read(target), decimals=True)
        except InputError:
            continue  # It names a result.
        if reading not in shown and unicode_signs(reading) not in shown:
            lines.append(f"Read as: {reading}")
    if args.output is not None and not args.json:
        return outcome._replace(text="\n".join([outcome.text, *lines]))
    # Standard output is LaTeX, CSV or JSON here, and must stay so.
    sys.stderr.writelines(f"{line}\n" for line in lines)
    return outcome
