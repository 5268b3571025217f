"""What the results share: JSON with a format name, CSV, and a plot."""

import json
import textwrap
from abc import ABC, abstractmethod
from fractions import Fraction
from pathlib import Path
from typing import Any, ClassVar

from boundcalc._files import PathLike, write_file
from boundcalc._report.cells import records_as_csv
from boundcalc.errors import InputError
from boundcalc.sim._threshold.values import rounded

FORMAT_VERSION = 1
_LARGEST_IN_FULL = 10**4000

Record = dict[str, Any]


class Report(ABC):
    _kind: ClassVar[str]

    @abstractmethod
    def _rows(self) -> list[Record]:
        """Flat records, keyed by the variables' names."""

    @abstractmethod
    def _facts(self) -> Record:
        """All that the JSON holds beside the rows."""

    def to_json(self) -> Record:
        name = f"boundcalc-sim-{self._kind}"
        return {"format": name, "version": FORMAT_VERSION, **self._facts(), "rows": self._rows()}

    def _repr_markdown_(self) -> str:
        return f"```text\n{self}\n```"

    def save(self, path: PathLike) -> None:
        """Write everything to a .json file, or the rows to a .csv file."""
        if data_format(path) == "json":
            write_file(path, json.dumps(self.to_json(), indent=1) + "\n")
            return
        write_file(path, records_as_csv(self._rows()))

    def plot(self, path: PathLike) -> None:
        """Draw the result in a .pdf, .svg or .png file."""
        from boundcalc.sim._threshold import plots

        plots.save(self.to_json(), self._kind, path)


def data_format(path: PathLike) -> str:
    suffix = Path(path).suffix.lower().lstrip(".")
    if suffix not in ("json", "csv"):
        raise InputError(f"cannot tell a format from {path}. End it in .json or .csv.")
    return suffix


def upper_text(value: Fraction | int | None) -> str | None:
    """An upper bound for JSON: a whole number in full, any other rounded up to 17 digits."""
    if value is None:
        return None
    if value.denominator == 1 and value < _LARGEST_IN_FULL:
        return str(value)
    return str(rounded(value, 17, up=True)).lower()


def paragraphs(*texts: str) -> str:
    return "\n".join(textwrap.fill(text, 100) for text in texts if text)
