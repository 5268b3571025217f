"""What the commands share: the argument parser, the outcome, and the progress bar."""

import argparse
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from enum import IntEnum
from typing import Any, NamedTuple, NoReturn

from boundcalc._progress import Progress
from boundcalc._words import clipped, nearest
from boundcalc.errors import InputError

_SECONDS_BEFORE_BAR = 1.0
_SECONDS_BETWEEN_LINES = 5.0
_KIND_OF_RESULT = re.compile(r"(?i)theorem|thm\.?|lemma|corollary|equation|eq\.")
# An option of one command, and the one that does its job in another.
_COUNTERPARTS = {
    "--csv": "--points",
    "--points": "--csv",
    "--format": "--latex",
    "--seeds": "--trials",
    "--trials": "--seeds",
    "--output": "--certificate",
    "-o": "--certificate",
}
_NOT_VALUES = ("--digits", "--timeout", "--seed", "--seeds", "--jobs", "--trials", "-o")


class Status(IntEnum):
    OK = 0
    NO = 1
    BAD_INPUT = 2
    UNDECIDED = 3


class Outcome(NamedTuple):
    """What a command prints: `text`, or `data` as JSON under --json."""

    text: str
    data: object = None
    status: Status = Status.OK


class Parser(argparse.ArgumentParser):
    """Takes options and values in any order, and raises one-line errors."""

    def __init__(self, command: str, summary: str) -> None:
        super().__init__(
            prog=f"boundcalc {command}",
            description=summary[0].upper() + summary[1:] + ".",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        self.add_argument("--json", action="store_true", help="print JSON alone")
        self.files: list[str] = []

    def add_values(self, help: str = "a value, such as eps=0.1") -> None:
        """Accept NAME=VALUE words, which `assignments(args.values)` reads."""
        self.add_argument("values", nargs="*", default=[], metavar="NAME=VALUE", help=help)

    def add_list(self, flag: str, metavar: str, help: str) -> None:
        """An option that may be repeated."""
        self.add_argument(flag, action="append", default=[], metavar=metavar, help=help)

    def add_let(self) -> None:
        help = "your own function or abbreviation, such as 'h(u) = u*log(u)'"
        self.add_list("--let", "DEFINITION", help)

    def add_timeout(self, seconds: float, purpose: str) -> None:
        help = f"the time {purpose} ({seconds:g})"
        self.add_argument("--timeout", type=float, default=seconds, metavar="SECONDS", help=help)

    def add_file(self, *flags: str, **details: Any) -> None:
        """An option that names a file to write. It is guarded before the command starts."""
        self.files.append(self.add_argument(*flags, metavar="FILE", **details).dest)
        self.add_force()

    def add_force(self) -> None:
        if not self.has("--force"):
            help = "replace a .tex, .bib or .md file that boundcalc did not write"
            self.add_argument("--force", action="store_true", help=help)

    def has(self, flag: str) -> bool:
        return flag in self._option_string_actions

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        # Word processors and PDFs turn the two hyphens of an option into a dash.
        mended = (re.sub(r"^[\u2013\u2014]-?", "--", word) for word in words)
        for word, flag in zip(words, mended, strict=True):
            if flag != word and self.has(flag):
                raise InputError(f"{word} begins with a dash. Type two hyphens: {flag}.")
        self._check_options(words)
        joined: list[str] = []
        for word in words:
            if joined and _KIND_OF_RESULT.fullmatch(joined[-1]) and word.strip("()").isdigit():
                joined[-1] += f" {word}"
            elif re.match(r"-[^-]", word) and not self.has(word):
                # A leading space keeps argparse from taking the formula -log(x) for an option.
                joined.append(f" {word}")
            else:
                joined.append(word)
        return self.parse_intermixed_args(joined)

    def _check_options(self, words: Sequence[str]) -> None:
        single: set[argparse.Action] = set()
        for word, following in zip(words, [*words[1:], ""], strict=False):
            flag, _, value = word.partition("=")
            action = self._option_string_actions.get(flag)
            if action in single:
                raise InputError(f"{flag} is given twice. Keep one.")
            if isinstance(action, argparse._StoreAction):
                single.add(action)
            if action is None and re.fullmatch(r"--[a-zA-Z][\w-]*|-o", flag):
                hint = self._instead_of(flag, value or following)
                raise InputError(f"there is no option {clipped(flag)}. {hint}")

    def _instead_of(self, flag: str, value: str) -> str:
        name = flag.lstrip("-")
        if self.has(other := _COUNTERPARTS.get(flag, "")):
            return f"Did you mean {other}?"
        # Without their dashes, which would make any two short options look alike.
        names = (option[2:] for option in self._option_string_actions if option[:2] == "--")
        if near := nearest(name, names, cutoff=0.75):
            return f"Did you mean --{near}?"
        takes_values = any(action.dest == "values" for action in self._actions)
        if takes_values and _is_number(value) and flag not in _NOT_VALUES:
            return f"Give a variable's value as {clipped(name)}={clipped(value)}."
        return f"See {self.prog} --help."

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{clipped(message, 200)}. See {self.prog} --help.")


def _is_number(word: str) -> bool:
    return bool(re.match(r"\.?\d", word))


def assignments(words: Iterable[str]) -> dict[str, str]:
    """NAME=VALUE words as a dictionary, with the values still text."""
    values: dict[str, str] = {}
    for word in words:
        name, equals, value = (part.strip() for part in word.partition("="))
        if not (name and equals):
            raise InputError(
                f"expected NAME=VALUE, with no space around =; got '{clipped(word)}'. "
                "Put a formula in quotes, and join a list with commas."
            )
        if name in values:
            raise InputError(f"{clipped(name)} is given twice. Keep one value.")
        values[name] = value.removesuffix(",")
    return values


def given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those of these options that were given."""
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def undecided(error: Exception, **data: object) -> Outcome:
    reason = str(error)
    return Outcome(reason[0].upper() + reason[1:], {**data, "reason": reason}, Status.UNDECIDED)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Progress on standard error once a job proves long: a bar on a terminal, lines elsewhere."""
    due = time.monotonic() + _SECONDS_BEFORE_BAR
    bar: Progress | None = None

    def report(done: int, total: int) -> None:
        nonlocal due, bar
        if time.monotonic() < due:
            return
        if sys.stderr.isatty():
            bar = bar or stack.enter_context(_terminal_bar(label))
            bar(done, total)
        elif done < total:
            print(f"{label}: {done:,} of {total:,}", file=sys.stderr)
            due = time.monotonic() + _SECONDS_BETWEEN_LINES

    with ExitStack() as stack:
        yield report


@contextmanager
def _terminal_bar(label: str) -> Iterator[Progress]:
    import rich.console
    import rich.progress

    console = rich.console.Console(stderr=True)
    with rich.progress.Progress(
        console=console, transient=True, redirect_stdout=sys.stdout.isatty()
    ) as display:
        task = display.add_task(label)
        yield lambda done, total: display.update(task, completed=done, total=total)
