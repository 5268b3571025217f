"""Keeps a stretch of a formula as it is written, with its letters as parts."""

import re
from collections.abc import Collection, Sequence

from boundcalc._formula.tex_lexer import Atom
from boundcalc._formula.tree import Formula, Variable
from boundcalc._paper.reading.chains import units_of
from boundcalc._paper.reading.symbols import joined, letter_of, spelling
from boundcalc._paper.reading.things import Raw, variable

_LETTER = re.compile(r"\\(?:begin|end)\{\w*\}|\\[A-Za-z]+|[A-Za-z]")


def raw(atoms: Sequence[Atom]) -> Raw:
    """Braces round one symbol make no difference."""
    pieces: list[str] = []
    letters: list[Formula] = []
    for atom in atoms:
        if atom.kind == "letter":
            letters.append(variable(letter_of(atom)))
            pieces.append(f"#{len(letters)}")
        else:
            pieces.append(
                spelling(atom).replace(r"\star", "*").replace("#", r"\#").replace("\\\\#", r"\#")
            )
    text = re.sub(r"(?<!\\)\{(#\d+|[\d*])\}", r" \1 ", joined(pieces))
    text = re.sub(r" ?(#\d+) ?", r"{\1}", re.sub(r" *([_^]) *", r"\1", text)).strip()
    # Cases and words are not taken apart, but may depend on any letter that they hold.
    hidden = (a.text for a in atoms if a.kind == "raw" or (a.kind == "text" and "$" in a.text))
    return Raw(text, *letters, *(Variable(name) for t in hidden for name in _LETTER.findall(t)))


def split(atoms: Sequence[Atom], kinds: Collection[str]) -> tuple[list[list[Atom]], list[Atom]]:
    """The stretches between the outermost atoms of these kinds, and those atoms."""
    stretches: list[list[Atom]] = [[]]
    separators: list[Atom] = []
    for unit in units_of(atoms):
        if unit[0].kind in kinds:
            separators.append(unit[0])
            stretches.append([])
        else:
            stretches[-1] += unit
    return stretches, separators


def listed_in(opener: str, closer: str, items: Sequence[Formula], marks: Sequence[str]) -> Raw:
    text = "".join(f"#{at}{mark} " for at, mark in enumerate(marks[: len(items) - 1], start=1))
    return Raw(f"{opener}{text}#{len(items)}{closer}", *items)
