"""Finds the command, runs it, and turns its outcome or error into output and an exit status.

A command is a module of this package with `configure(parser)` and `run(args) -> Outcome`. It
imports the library inside `run`, so that `--help` stays quick.
"""

import argparse
import gc
import importlib
import io
import json
import os
import sys
from collections.abc import Sequence

from boundcalc import __version__
from boundcalc._cli.common import Outcome, Parser, Status
from boundcalc._cli.output import guard_files
from boundcalc._project.starter import DEFAULT_NAME
from boundcalc._words import clipped, did_you_mean
from boundcalc.errors import BoundcalcError, InputError, UndecidedError, UnknownNameError

JOBS = {
    "Check a paper or an inequality": {
        "referee": "check every step of a paper, from its LaTeX source",
        "check": "prove or refute an inequality or a result",
        "tighten": "find the best constant in an inequality",
        "verify": "replay a saved proof",
    },
    "Size a study": {
        "solve": "find the tasks, examples or accuracy that a bound needs",
        "plan": "compare every sound route to a sample size",
        "certify": "bound the true loss from held-out losses or predictions",
        "eval": "evaluate a bound or a formula, certified",
    },
    "Derive a bound": {
        "simplify": "simplify a bound under given values and assumptions",
        "optimise": "choose a free parameter, and prove the bound that it gives",
        "derive": "replay a result's derivation, step by step",
    },
    "Make tables and plots for a paper": {
        "table": "tabulate a bound as LaTeX, Markdown, CSV or JSON",
        "plot": "plot bounds as PDF, SVG or PNG",
        "init": "write a starter file for a paper of your own",
        "build": "check a paper's claims and regenerate its tables and macros",
    },
    "Simulate": {
        "sim compare": "see whether sharing features helps on your data",
        "sim growth": "count the patterns of a threshold network",
        "sim shatter": "decide or search for shattered point sets",
        "sim samples": "measure true sample sizes against the bounds",
        "sim surface": "train shared features over a grid of tasks and examples",
        "sim transfer": "measure how learnt features help on new tasks",
    },
    "Look up a result": {
        "list": "list the results and families in the catalog",
        "show": "print a result with its conditions, source and errata",
        "audit": "check every result of Baxter 2000",
    },
}
COMMANDS = {name: summary for job in JOBS.values() for name, summary in job.items()}


def console() -> int:
    """The installed command. Importing SymPy makes much that lasts and little garbage, so rarer
    collections save a fifth of the start-up time, and freezing saves the last one at exit."""
    gc.set_threshold(100_000)
    try:
        return main()
    finally:
        gc.freeze()


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return _report(words)
    except KeyboardInterrupt:
        print("boundcalc: interrupted.", file=sys.stderr)
        return 130
    except BrokenPipeError:
        # Python flushes stdout again at exit, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _report(words: list[str]) -> int:
    wants_json = "--json" in words
    try:
        outcome = _dispatch(words)
    except BoundcalcError as error:
        if wants_json:
            print(json.dumps({"error": str(error)}))
        print(f"boundcalc: {error}", file=sys.stderr)
        return _status_of(error)
    if wants_json and outcome.data is not None:
        print(json.dumps(outcome.data))
    elif outcome.text:
        print(outcome.text.rstrip("\n"))
    sys.stdout.flush()
    return outcome.status


def _status_of(error: BoundcalcError) -> Status:
    if isinstance(error, InputError):
        return Status.BAD_INPUT
    return Status.UNDECIDED if isinstance(error, UndecidedError) else Status.NO


def _dispatch(words: list[str]) -> Outcome:
    if words[:1] == ["--json"]:
        words = [*words[1:], "--json"] if words[1:] else []
    if words[:1] == ["--version"]:
        return Outcome(f"boundcalc {__version__}", {"version": __version__})
    if words[:1] == ["help"]:
        words = [*words[1:], "--help"]
    group = words[:1] if words[:1] == ["sim"] else []
    word, *rest = words[len(group) :] or ["--help"]
    if word in ("-h", "--help", "help", "--json"):
        return Outcome(_overview("sim " if group else ""), {"commands": COMMANDS})
    name = " ".join([*group, word])
    if name not in COMMANDS:
        hint = did_you_mean(name, COMMANDS) or " Run boundcalc --help for the list."
        raise InputError(f"there is no command '{clipped(name)}'.{hint}")
    command = importlib.import_module(f"boundcalc._cli.{name.replace(' ', '_')}")
    parser = Parser(name, COMMANDS[name])
    command.configure(parser)
    args = parser.read(rest)
    guard_files(parser, args)
    try:
        outcome: Outcome = command.run(args)
    except UnknownNameError as error:
        raise _explained(error, parser, args) from None
    return outcome


def _explained(error: UnknownNameError, parser: Parser, args: argparse.Namespace) -> InputError:
    """An unknown name may be an option typed as a value, or an entry of the project file here."""
    message = str(error)
    for word in vars(args).get("values", ()):
        name, equals, value = word.partition("=")
        if equals and parser.has(f"--{name}") and f"'{name}'" in message:
            return InputError(f"{name} is an option, not a value. Write --{name} {clipped(value)}.")
    is_entry = message.startswith(("there is no result", "there is no family"))
    if is_entry and vars(args).get("project", "") is None and os.path.isfile(DEFAULT_NAME):
        return InputError(f"{message} For an entry of your own, add --project {DEFAULT_NAME}.")
    return error


def _overview(group: str) -> str:
    lines = []
    for job, commands in JOBS.items():
        if rows := [
            f"  {n:<13} {summary}" for n, summary in commands.items() if n.startswith(group)
        ]:
            lines += [job, *rows, ""]
    return "\n".join(
        [
            "usage: boundcalc COMMAND [ARGUMENTS] [--json]",
            "",
            *lines,
            "Run boundcalc COMMAND --help for its arguments.",
            "Exit status: 0 an answer or a proof, 1 refuted or no solution, 2 bad input, "
            "3 undecided.",
        ]
    )
