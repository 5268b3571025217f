"""Reads a project's TOML, and hands out its entries with their keys and types checked."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from boundcalc._files import read_text
from boundcalc._stored import Format
from boundcalc._words import clipped, did_you_mean, listed
from boundcalc.errors import BoundcalcError, FileError, LimitError

FORMAT = Format(
    "boundcalc-project",
    1,
    'A project file starts with the lines format = "boundcalc-project" and version = 1. '
    "boundcalc init writes one.",
)
MAX_CHARACTERS = 1_000_000

_STRING_OR_COMMENT = re.compile(
    r"#[^\n]*|'''.*?'''|'[^'\n]*'|" r'"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n])*"', re.DOTALL
)
_ESCAPE = re.compile(r"\\(?:u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|([a-zA-Z]{2,})|.)", re.DOTALL)
_HINTS = (
    (r"[“”‘’]", "Use straight quotes, not curly ones."),
    (r"[\xa0\u200b\ufeff]", "Retype the line: it holds an invisible character."),
    (r'"[^"]*\\', "Put LaTeX between single quotes."),
    (r"=\s*\d+,\d", "Write numbers without commas, as in 0.05 or 1000."),
    (r"=\s*\.\d", "Write a zero before the point."),
    (r"=\s*(True|False)", "Write true and false in lower case."),
    (r"=\s*[^\s\"'\[{]", "Put text and formulas in quotes."),
)


class _Decimal(str):
    """A TOML float as it was typed, so that 0.1 stays 1/10."""


class Entry:
    """One TOML table. `place` is its heading, such as bounds.hoeffding."""

    def __init__(
        self, path: Path, place: str, fields: Mapping[str, Any], let: Sequence[str] = ()
    ) -> None:
        self.path, self.place, self.fields, self._let = path, place, fields, let

    def definitions(self) -> list[str]:
        """Those of the key `let`, at the top of the file and in this entry."""
        is_heading = isinstance(self.fields.get("let"), dict)
        return [*self._let, *(() if is_heading else self.texts("let"))]

    @contextmanager
    def blamed(self, key: str = "") -> Iterator[None]:
        """Errors raised inside the block name the file and this entry."""
        try:
            yield
        except BoundcalcError as error:
            raise type(error)(f"{self._where(key)}: {error}") from None

    def _where(self, key: str) -> str:
        heading = f"[{clipped(self.place)}]" if self.place else ""
        return ", ".join(filter(None, [str(self.path), f"{heading} {clipped(key)}".strip()]))

    def error(self, cause: str, key: str = "") -> FileError:
        return FileError(f"{self._where(key)}: {cause}")

    def allow(self, *keys: str, needs: Collection[str] = ()) -> None:
        for key in self.fields:
            if key not in keys:
                hint = did_you_mean(key, keys) or f" The keys are {listed(keys)}."
                raise self.error(f"there is no key '{clipped(key)}'.{hint}")
        for key in needs:
            if self.fields.get(key) in (None, "", []):
                raise self.error(f"'{key}' is missing. Add it.")

    def _get(self, key: str, kinds: Collection[type], wanted: str, default: Any) -> Any:
        if key in self.fields and type(self.fields[key]) not in kinds:
            raise self.error(f"expected {wanted}; got {_described(self.fields[key])}.", key)
        return self.fields.get(key, default)

    def text(self, key: str, default: str = "") -> str:
        return str(self._get(key, [str], "text in quotes", default))

    def flag(self, key: str, default: bool = False) -> bool:
        return bool(self._get(key, [bool], "true or false", default))

    def whole(self, key: str) -> int | None:
        number: int | None = self._get(key, [int], "a whole number", None)
        return number

    def real(self, key: str, default: float) -> float:
        """For settings such as a time limit, which need not be exact."""
        return float(str(self._get(key, [int, _Decimal], "a number", default)))

    def value(self, key: str) -> str:
        """A number or a formula, as text."""
        value = str(self._get(key, [int, _Decimal, str], "a number or a formula in quotes", ""))
        if type(self.fields.get(key)) is _Decimal and not value[-1].isdigit():
            raise self.error(f"a value must be a finite number; got {value}.", key)
        return value

    def choice(self, key: str, *options: str) -> Any:
        """The first option is the default."""
        chosen = self.text(key, options[0])
        if chosen not in options:
            raise self.error(f"expected {listed(options, 'or')}; got '{clipped(chosen)}'.", key)
        return chosen

    def items(self, key: str) -> list["Entry"]:
        """A list's items, each as an entry with this one key. A lone item is a list of one."""
        found = self.fields.get(key, [])
        items = found if isinstance(found, list) else [found]
        let = () if key == "let" else self.definitions()
        return [Entry(self.path, self.place, {key: item}, let) for item in items]

    def texts(self, key: str) -> list[str]:
        return [item.text(key) for item in self.items(key)]

    def part(self, key: str) -> "Entry":
        fields = self._get(key, [dict], "a table of names and values", {})
        return Entry(self.path, f"{self.place}.{key}".lstrip("."), fields, self.definitions())

    def values(self, key: str) -> dict[str, str]:
        part = self.part(key)
        return {name: part.value(name) for name in part.fields}

    def entries(self, key: str) -> dict[str, "Entry"]:
        """The entries under headings [key.NAME]."""
        self._get(key, [dict], f"entries headed [{key}.NAME]", {})
        section = self.part(key)
        for name, fields in section.fields.items():
            if not isinstance(fields, dict):
                raise section.error(f"each entry needs a heading of its own, [{key}.NAME].", name)
        return {name: section.part(name) for name in section.fields}


def _described(value: Any) -> str:
    kinds: dict[type, str] = {dict: "a table", list: "a list", str: "text"}
    return kinds.get(type(value)) or clipped(str(value).lower())


def read_document(path: Path) -> Entry:
    text = read_text(path).lstrip("\ufeff")
    if len(text) > MAX_CHARACTERS:
        raise LimitError(f"{path} is longer than the limit of {MAX_CHARACTERS:,} characters.")
    _refuse_eaten_backslashes(path, text)
    try:
        fields = tomllib.loads(text, parse_float=lambda typed: _Decimal(typed.replace("_", "")))
    except tomllib.TOMLDecodeError as error:
        raise FileError(_syntax_message(path, text, str(error))) from None
    except (ValueError, RecursionError):
        raise LimitError(f"{path} holds a number too long, or lists nested too deep.") from None
    return Entry(path, "", FORMAT.checked(fields, path))


def _refuse_eaten_backslashes(path: Path, text: str) -> None:
    r"""Between double quotes, TOML would silently read \nu as a new line and a u."""
    for found in _STRING_OR_COMMENT.finditer(text):
        if found[0].startswith('"') and (word := max(_ESCAPE.findall(found[0]), default="")):
            line = text.count("\n", 0, found.start()) + 1
            raise FileError(
                f"{path}, line {line}: between double quotes, TOML takes \\{clipped(word)} for an "
                "escape. Put the text between single quotes."
            )


def _syntax_message(path: Path, text: str, message: str) -> str:
    cause, _, position = message.rpartition(" (at ")
    lines = text.rstrip().split("\n")
    number = (
        min(int(found[0]), len(lines)) if (found := re.search(r"\d+", position)) else len(lines)
    )
    line = lines[number - 1]
    hint = next((hint for sign, hint in _HINTS if re.search(sign, line)), "")
    if re.search("overwrite|twice|Duplicate", cause):
        cause, hint = "this name is given twice", "Keep one."
    cause = clipped(cause[:1].lower() + cause[1:])
    return (
        f"{path}, line {number}: cannot read '{clipped(line, 60)}' as TOML: {cause}. {hint}".strip()
    )
