"""A place in a list of atoms, and what can be seen from it."""

from collections.abc import Iterator, Sequence

from boundcalc._formula import tex_vocabulary as vocabulary
from boundcalc._formula.language import unmatched
from boundcalc._formula.source import Source
from boundcalc._formula.tex_lexer import Atom
from boundcalc._formula.tex_vocabulary import PAIRS
from boundcalc._formula.tree import Position
from boundcalc._words import clipped
from boundcalc.errors import AmbiguousFormulaError, FormulaError

_CLOSERS = frozenset(PAIRS.values())
_END = Atom("end", "")


def partners(atoms: Sequence[Atom]) -> dict[int, int]:
    """For the place of each opening bracket, that of the bracket which closes it."""
    closing, opened = {}, []
    for at, atom in enumerate(atoms):
        if atom.kind in PAIRS:
            opened.append(at)
        elif opened and atom.kind in _CLOSERS:
            closing[opened.pop()] = at
    return closing


def comma_in_number() -> FormulaError:
    return FormulaError("write numbers without commas, as in 1000000 or 0.05.")


class Cursor:
    """The atoms from `place` up to `end` are still to be read."""

    def __init__(self, atoms: Sequence[Atom], source: Source, is_latex: bool) -> None:
        self.atoms, self.source, self.is_latex = atoms, source, is_latex
        self.partners = partners(atoms)
        self.place, self.end = 0, len(atoms)

    def peek(self, ahead: int = 0) -> Atom:
        return self.atoms[self.place + ahead] if 0 <= self.place + ahead < self.end else _END

    def at(self, *kinds: str) -> bool:
        return self.peek().kind in kinds

    def sees(self, *kinds: str) -> bool:
        """Whether the next atoms are of these kinds, in this order."""
        return all(self.peek(ahead).kind == kind for ahead, kind in enumerate(kinds))

    def position(self) -> Position:
        return self.source.position(self.peek().start)

    def outermost(self, start: int, end: int) -> Iterator[int]:
        """The places of the atoms in a range, without what their brackets hold."""
        while start < end:
            yield start
            start = self.partners.get(start, start) + 1

    def bracket(self, ahead: int = 0) -> tuple[list[str], str]:
        """The kinds of atom directly inside the bracket that opens there, and the kind after."""
        start = self.place + ahead
        end = self.partners.get(start, self.end)
        inside = [self.atoms[at].kind for at in self.outermost(start + 1, end)]
        return inside, self.peek(end + 1 - self.place).kind

    def take(self) -> Atom:
        if self.at("end"):
            raise self.unexpected()
        self.place += 1
        return self.atoms[self.place - 1]

    def skip(self, *kinds: str) -> bool:
        """Pass over the next atoms if they are of these kinds, in this order."""
        if not self.sees(*kinds):
            return False
        self.place += len(kinds)
        return True

    def expect(self, kind: str, opener: Atom | None = None) -> Atom:
        if opener and self.at("end"):
            raise unmatched(self.source.text, opener.text, opener.start, kind)
        if not self.at(kind):
            raise self.unexpected(kind)
        return self.take()

    def take_digit(self, command: str) -> str:
        r"""An argument without braces is one digit in TeX, as in \frac12."""
        number = self.take().text.removesuffix(".")
        if self.is_latex and number[1:]:
            whole = clipped(number, 20)
            raise AmbiguousFormulaError(
                f"'{command}{whole}' is ambiguous, as TeX takes one digit: "
                f"write {command}{{{whole}}} or {command}{{{number[0]}}} \\cdot {whole[1:]}."
            )
        return number

    def unexpected(self, wanted: str = "") -> FormulaError:
        atom, source = self.peek(), clipped(self.source.text)
        found = clipped(atom.text, 30)
        if atom.kind == "end":
            missing = f"'{wanted}'" if wanted else "something"
            return FormulaError(f"'{source}' ends too early: {missing} is missing.")
        if atom.kind == "text":
            return not_a_name(f"\\{atom.font}{{{found}}}")
        if atom.kind == "environment":
            name = found.partition("{")[2].rstrip("*}")
            return FormulaError(f"the {name} environment is not supported: give one formula.")
        if atom.kind == "," and self.peek(1).kind == "}":
            return comma_in_number()
        if atom.kind in _CLOSERS and self.place not in self.partners.values():
            return unmatched(self.source.text, atom.text, atom.start)
        instead = f" where '{wanted}' should be" if wanted else ""
        return vocabulary.unsupported(atom.kind) or FormulaError(
            f"cannot read '{source}': unexpected '{found}'{instead}, at character {atom.start + 1}."
        )


def not_a_name(words: str) -> FormulaError:
    return FormulaError(
        f"cannot read {words}: it is not the name of a variable. "
        "Give the formula alone, and its conditions separately."
    )
