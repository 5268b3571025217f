"""What an author tells the referee, in a comment or in the project file."""

import re
from dataclasses import dataclass
from typing import Literal

from boundcalc._formula.letters import GREEK_NAMES, SPELLINGS
from boundcalc._formula.source import Source, Token
from boundcalc._formula.tex_lexer import Atom
from boundcalc._formula.tree import Position
from boundcalc._paper.reading.respelling import symbols_of
from boundcalc._paper.reading.roles import Role
from boundcalc._paper.reading.symbols import letter_of
from boundcalc._words import clipped, listed
from boundcalc.errors import InputError

PREFIX = "% boundcalc:"
_ROLES: dict[str, Role] = {
    **dict.fromkeys(["number", "scalar"], "number"),
    **dict.fromkeys(["vector", "matrix", "matrice"], "tensor"),
    **dict.fromkeys(["random", "random variable"], "random"),
    **dict.fromkeys(["whole", "whole number", "integer"], "count"),
    "function": "function",
    "constant": "constant",
    "real": "signed",
    "sequence": "index",
}
_ROLE = re.compile(r"(.+?)\s+(?:is|are)\s+(?:an?\s+)?([a-z ]+?)s?\.?", re.IGNORECASE)
_VERB = re.compile(r"(assume|accept)\b[\s:,-]*(.*)", re.IGNORECASE | re.DOTALL)
_WORDS = [*GREEK_NAMES, *(name for name in SPELLINGS if name.isascii()), "log", "ln", "exp"]
_PLAIN_WORD = re.compile(rf"(?<![\\A-Za-z])({'|'.join(_WORDS)})(?![A-Za-z])")
_PLAIN_CALL = re.compile(r"(?<![\\A-Za-z])(sqrt|abs)\(|\^\(")
_WRAPS = {"sqrt": (r"\sqrt{", "}"), "abs": (r"\lvert ", r"\rvert "), None: ("^{", "}")}


@dataclass(frozen=True)
class Answer:
    """`offset` is where a comment stands in the text. The project file's answers have none."""

    verb: Literal["assume", "accept", "role"]
    words: str
    position: Position
    offset: int | None = None
    role: Role = "number"

    def error(self, cause: str) -> InputError:
        file, line, _ = self.position
        place = f"{file}:{line}" if line else f"the answer '{clipped(self.words)}'"
        return InputError(f"{place}: {cause}")

    def maths(self) -> tuple[Source, list[Atom]]:
        source = Source([Token(_as_latex(self.words), *self.position[:2])])
        return source, symbols_of(source, 0, len(source.text))

    def letters(self) -> list[str]:
        atoms = [atom for atom in self.maths()[1] if atom.kind not in (",", "and")]
        if not atoms or any(atom.kind not in ("letter", "word") for atom in atoms):
            raise self.error("a role belongs to a letter, without its scripts: 'f is a function'.")
        return list(map(letter_of, atoms))


def answer_of(text: str, position: Position, offset: int | None = None) -> Answer:
    text = text.removeprefix(PREFIX).strip()
    if found := _VERB.fullmatch(text):
        verb: Literal["assume", "accept"] = "assume" if found[1].lower() == "assume" else "accept"
        answer = Answer(verb, found[2].strip(), position, offset)
        if not answer.words:
            raise answer.error(f"{verb} needs {'a fact' if verb == 'assume' else 'a reason'}.")
        return answer
    found = _ROLE.fullmatch(text)
    if found and found[2].lower() in _ROLES:
        return Answer("role", found[1], position, offset, _ROLES[found[2].lower()])
    roles = listed(["function", "number", "vector", "matrix", "constant", "random", "whole"], "or")
    raise Answer("role", text, position).error(
        f"'{clipped(text)}' is no answer. Write 'assume n >= 2', 'accept REASON', "
        f"or 'f is a ROLE', with {roles}."
    )


def _as_latex(text: str) -> str:
    """An answer may be in plain text, as the report's readings are."""
    text = _PLAIN_WORD.sub(r"\\\1 ", text.replace("$", "").rstrip(". "))
    text = re.sub(r"\\eps\b", r"\\epsilon", text)
    while found := _PLAIN_CALL.search(text):
        depth, end = 1, found.end()
        while depth and end < len(text):
            depth, end = depth + (text[end] == "(") - (text[end] == ")"), end + 1
        opener, closer = _WRAPS[found[1]]
        text = f"{text[: found.start()]}{opener}{text[found.end() : end - 1]}{closer}{text[end:]}"
    return text
