"""Files that boundcalc writes to read again. Each names its format and the format's version."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from boundcalc._files import PathLike, read_text, write_file
from boundcalc.errors import BoundcalcError, FileError

Json = dict[str, Any]


@dataclass(frozen=True)
class Format:
    """`version` is the one written. Earlier ones open too, and their reader migrates them."""

    name: str
    version: int
    fix: str = ""
    """A sentence that says how to get such a file."""

    def stamped(self, fields: Mapping[str, Any]) -> Json:
        return {"format": self.name, "version": self.version, **fields}

    def checked(self, data: object, source: PathLike = "this") -> Json:
        """`data`, if it is of this format and its version can be read."""
        if not isinstance(data, dict) or data.get("format") != self.name:
            raise FileError(f"{source} is not a {self.name} file. {self.fix}".strip())
        version = data.get("version")
        if type(version) is not int or version < 1:
            raise FileError(f"{source} has no valid format version. {self.fix}".strip())
        if version > self.version:
            raise FileError(
                f"{source} has format version {version}, and this boundcalc reads up to "
                f"{self.version}. Upgrade boundcalc."
            )
        return data

    def load(self, path: PathLike) -> Json:
        return self.checked(read_json(path), path)


def read_json(path: PathLike, **options: Any) -> Any:
    """`options` are passed to `json.loads`."""
    text = read_text(path)
    try:
        return json.loads(text, **options)
    except json.JSONDecodeError as error:
        raise FileError(f"{path} is not whole JSON: {error.msg}, line {error.lineno}.") from None
    except (ValueError, RecursionError):
        raise FileError(f"{path} nests too deeply or holds too long a number.") from None


def write_json(path: PathLike, data: object, *, force: bool = False, **layout: Any) -> None:
    """`layout` is passed to `json.dumps`."""
    write_file(path, (json.dumps(data, **layout) + "\n").encode(), force=force)


@contextmanager
def damage_reported(source: PathLike, fix: str = "Restore it, or make it again.") -> Iterator[None]:
    """Around code that picks a stored value apart: a wrong shape is the file's fault."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        if isinstance(error, FileError):
            raise
        cause = f": {error}" if isinstance(error, BoundcalcError) else "."
        raise FileError(f"{source} is damaged{cause} {fix}") from error
