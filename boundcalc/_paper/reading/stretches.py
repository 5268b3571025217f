"""Takes a side of a link apart into stretches of atoms, and keeps its doubts."""

from collections.abc import Collection, Hashable, Sequence
from contextlib import suppress
from functools import lru_cache

from boundcalc._formula import tree
from boundcalc._formula.decimals import decimal_number
from boundcalc._formula.language import Scope
from boundcalc._formula.source import Source
from boundcalc._formula.tex_arithmetic import Arithmetic, Piece
from boundcalc._formula.tex_cursor import Cursor
from boundcalc._formula.tex_lexer import Atom, Gap
from boundcalc._formula.tree import Formula
from boundcalc._paper.reading import things
from boundcalc._paper.reading.chains import units_of
from boundcalc._paper.reading.roles import Roles, Use
from boundcalc._paper.reading.verbatim import raw, split
from boundcalc._words import clipped
from boundcalc.errors import FormulaError

ACCENTS = {r"\hat", r"\bar", r"\tilde", r"\vec", r"\dot", r"\ddot", r"\check", r"\underline"}
ACCENTS |= {r"\breve", r"\mathring"}
LOOSE = {r"\cup", r"\cap", r"\setminus", r"\backslash", r"\pm", r"\mp", r"\mod", r"\bmod"}
LOOSE |= {r"\pmod", r"\oplus", r"\sqcup", r"\uplus", r"\mid", r"\perp", r"\triangle"}
_LAYOUT = {r"\\", "&", r"\quad", "remark"}

number_of = lru_cache(maxsize=1024)(decimal_number)


class _Cursor(Cursor):
    def unexpected(self, wanted: str = "") -> FormulaError:
        """The source is a whole paper, so the message quotes only the symbol."""
        if self.at("end"):
            return FormulaError("a side ends too early.")
        return FormulaError(f"cannot read '{clipped(self.peek().text, 30)}' where it stands.")


class StretchReader(Arithmetic):
    """Where two readings are fair it takes the likelier, or the other if the doubt is `flipped`."""

    def __init__(
        self, source: Source, roles: Roles, own: Collection[Use], flipped: Collection[str] = ()
    ) -> None:
        super().__init__(_Cursor([], source, True), Scope())
        self.roles, self.own, self.flipped = roles, own, flipped
        self.doubts: dict[str, None] = {}
        self.captions: list[tuple[Formula, Atom]] = []
        self._sides: dict[Hashable, tuple[Formula, dict[str, None]]] = {}
        self._terms: dict[tuple[int, int, str], tuple[Piece, int, Cursor]] = {}

    def side(self, atoms: Sequence[Atom]) -> Formula:
        """Raises `FormulaError` if it is no formula."""
        if len(atoms) == 1 and atoms[0].kind == "number" and not atoms[0].font:
            return number_of(atoms[0].text)
        kept = [atom for atom in atoms if atom.kind not in _LAYOUT]
        key = tuple((a.kind, a.text, a.font, a.gap > Gap.TYPED, a.note) for a in kept)
        if key not in self._sides:
            outer, self.doubts = self.doubts, {}
            try:
                is_loose = any(atom.kind in LOOSE for atom in kept)
                is_loose = is_loose and any(unit[0].kind in LOOSE for unit in units_of(kept))
                formula = raw(kept) if is_loose else self.within(kept).formula
                self._sides[key] = things.shared(formula), self.doubts
            finally:
                self.doubts = outer
        formula, doubts = self._sides[key]
        self.doubts |= doubts
        return formula

    def loosely(self, atoms: Sequence[Atom]) -> Formula:
        """An argument, which may be any text at all."""
        try:
            return self.side(atoms)
        except FormulaError:
            return raw(atoms)

    def event(self, atoms: Sequence[Atom]) -> Formula:
        sides, signs = split(atoms, ("<", "<=", ">", ">="))
        if len(signs) == 1:
            with suppress(FormulaError):
                return tree.Relation(self.side(sides[0]), signs[0].kind, self.side(sides[1]))
        return raw(atoms)

    def prefers(self, doubt: str, likelier: bool) -> bool:
        self.doubts[doubt] = None
        return likelier != (doubt in self.flipped)

    def held(self) -> Sequence[Atom]:
        """Take the bracket that opens here, or else one atom, and give what it holds."""
        cursor = self.cursor
        start, end = cursor.place, cursor.partners.get(cursor.place)
        cursor.take()
        if end is None:
            return cursor.atoms[start : start + 1]
        cursor.place = end + 1
        return cursor.atoms[start + 1 : end]

    def script(self) -> Sequence[Atom]:
        """What a command or a script takes, even a fraction without braces round it."""
        cursor = self.cursor
        start, kind = cursor.place, cursor.peek().kind
        if kind == "{":
            return self.held()
        cursor.take()
        for _ in range(2 if kind == r"\frac" else kind in (*ACCENTS, r"\sqrt")):
            self.script()
        return cursor.atoms[start : cursor.place]

    def scripts(self) -> dict[str, Sequence[Atom]]:
        found: dict[str, Sequence[Atom]] = {}
        while self.cursor.at("_", "^") and self.cursor.peek().kind not in found:
            mark = self.cursor.take().kind
            found[mark] = self.script()
        return found
