"""Reads a typeset name: a letter or word with its subscript, accents, primes and stars."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from boundcalc._formula.language import MAX_BRACKETS, is_latex, too_deep
from boundcalc._formula.letters import respelled, variants_in
from boundcalc._formula.source import Source
from boundcalc._formula.tex_cursor import Cursor
from boundcalc._formula.tex_lexer import Gap, atoms_of
from boundcalc._formula.tex_vocabulary import ACCENTS, LETTER_FONTS
from boundcalc._formula.tree import Position
from boundcalc.errors import FormulaError, InputError

_PARTS = ("letter", "word", "number", "function", "text")
_JOINTS = {"+": "_plus_", "-": "_minus_", ":": "_to_"}
_NUMBER_FIRST = re.compile(r"\A(\d+)_plus_([A-Za-z]+)\Z")
_SIGNS = {"*": "star", r"\infty": "infty"}


@dataclass
class Name:
    stem: str
    font: str
    position: Position
    subscript: str = ""
    marks: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return respelled("_".join(filter(None, [self.stem, self.subscript, *self.marks])))

    @property
    def glyph(self) -> str:
        font = self.font if self.font in LETTER_FONTS else ""
        return font + variants_in(f"{self.stem}_{self.subscript}")


def lone_name(text: str) -> str | None:
    """The name as a formula would read it, so that the two cannot disagree."""
    with suppress(InputError):
        source = Source.of(text.strip("$"))
        cursor = Cursor(atoms_of(source.text, is_latex(text)), source, is_latex(text))
        name = read_name(cursor)
        read_marks(cursor, name)
        if cursor.at("end"):
            return str(name)
    return None


def at_name(cursor: Cursor) -> bool:
    r"""Whether a name is next, perhaps in braces that only hold it together, as in {\hat x}_1."""
    if not cursor.at("{"):
        return cursor.at("letter", "word", *ACCENTS)
    inside = cursor.peek(1).kind
    if inside in ACCENTS:
        shapes = [("letter", "}"), ("{", "letter", "}", "}")]
        return any(cursor.sees("{", inside, *shape) for shape in shapes)
    return inside in ("letter", "word") and cursor.peek(2).kind == "}"


def read_name(cursor: Cursor, depth: int = 0) -> Name:
    """A name up to the marks that follow it, which `read_marks` takes."""
    if depth > MAX_BRACKETS:
        raise too_deep()
    if cursor.at(*ACCENTS):
        accent = cursor.take().kind
        name = read_name(cursor, depth + 1)
        name.marks.append(accent[1:])
        return name
    if cursor.skip("{"):
        name = read_name(cursor, depth + 1)
        read_marks(cursor, name)
        if cursor.skip("}"):
            return name
    elif cursor.at("letter", "word"):
        position, atom = cursor.position(), cursor.take()
        return Name(atom.text, atom.font, position)
    raise FormulaError(r"an accent must stand on one name, as in \hat{x} or \bar{x}_1.")


def read_marks(cursor: Cursor, name: Name) -> None:
    while True:
        if cursor.skip("_"):
            name.subscript = "_".join(filter(None, [name.subscript, _subscript(cursor)]))
        elif cursor.skip("'") or cursor.skip("^", r"\prime"):
            name.marks.append("prime")
        elif cursor.skip("^", "*") or cursor.skip("^", "{", "*", "}"):
            name.marks.append("star")
        elif cursor.sees("^", "{", r"\prime"):
            cursor.skip("^", "{")
            while cursor.skip(r"\prime"):
                name.marks.append("prime")
            cursor.expect("}")
        else:
            return


def _subscript(cursor: Cursor) -> str:
    if not cursor.at("{"):
        if not cursor.is_latex and (cursor.peek().gap or not cursor.at(*_PARTS)):
            raise cursor.unexpected()
        text = cursor.take_digit("_") if cursor.at("number") else _part(cursor)
        while not cursor.is_latex and cursor.at(*_PARTS) and cursor.peek().gap is Gap.NONE:
            text += _part(cursor)
        return _checked(text)
    text, depth = "", 0
    while True:
        if cursor.at("{", "}"):
            depth += 1 if cursor.take().kind == "{" else -1
            if not depth:
                return _checked(_NUMBER_FIRST.sub(r"\2_plus_\1", text.lstrip("_")))
        elif cursor.skip(",") or cursor.skip("_"):
            text += "_"
        elif cursor.at(*_JOINTS) and cursor.peek(1).kind in _PARTS:
            text += _JOINTS[cursor.take().kind]
        else:
            text += _part(cursor)


def _part(cursor: Cursor) -> str:
    atom = cursor.take()
    if atom.kind == "letter" and not variants_in(atom.text):
        return respelled(atom.text)
    return atom.text if atom.kind in _PARTS else _SIGNS.get(atom.kind) or _checked("")


def _checked(subscript: str) -> str:
    if not (subscript.isascii() and subscript.replace("_", "").isalnum()):
        raise FormulaError(
            "a subscript is part of a name, and may hold only letters, digits, commas, + and -. "
            "Give the variable a simpler name."
        )
    return subscript
