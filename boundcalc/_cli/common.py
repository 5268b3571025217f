"""What the commands share: the argument parser, the outcome, and the progress bar."""

import argparse
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from enum import IntEnum
from typing import NamedTuple, NoReturn

from boundcalc._progress import Progress
from boundcalc._words import clipped, did_you_mean
from boundcalc.errors import InputError

_SECONDS_BEFORE_BAR = 1.0
_SECONDS_BETWEEN_LINES = 5.0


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

    def add_values(self, help: str = "a value, such as eps=0.1") -> None:
        """Accept NAME=VALUE words, which `assignments(args.values)` reads."""
        self.add_argument("values", nargs="*", default=[], metavar="NAME=VALUE", help=help)

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        options = self._option_string_actions
        for word in words:
            flag = word.partition("=")[0]
            if re.fullmatch(r"--[a-zA-Z][\w-]+", flag) and flag not in options:
                hint = did_you_mean(flag, options) or f" See {self.prog} --help."
                raise InputError(f"there is no option {clipped(flag)}.{hint}")
        # A leading space keeps argparse from taking the formula -log(x) for an option.
        return self.parse_intermixed_args(
            [
                " " + word if re.match(r"-[^-]", word) and word not in options else word
                for word in words
            ]
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{clipped(message, 200)}. See {self.prog} --help.")


def assignments(words: Iterable[str]) -> dict[str, str]:
    """NAME=VALUE words as a dictionary, with the values still text."""
    values: dict[str, str] = {}
    for word in words:
        name, equals, value = (part.strip() for part in word.partition("="))
        if not (name and equals):
            raise InputError(
                f"expected NAME=VALUE, with no space around =; got '{clipped(word)}'. "
                "Put a formula in quotes."
            )
        if name in values:
            raise InputError(f"{clipped(name)} is given twice. Keep one value.")
        values[name] = value
    return values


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
        else:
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
