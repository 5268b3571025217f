"""Sums, products and powers of typeset atoms, by recursive descent."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from boundcalc._formula import language, tree
from boundcalc._formula.language import MAX_BRACKETS, Scope
from boundcalc._formula.tex_cursor import Cursor
from boundcalc._formula.tex_lexer import Atom, Gap
from boundcalc._formula.tex_vocabulary import PAIRS
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Number
from boundcalc._words import clipped
from boundcalc.errors import AmbiguousFormulaError


class Piece(NamedTuple):
    """A formula, and how it looks on the page."""

    formula: Formula
    shape: str = ""  # number, name, word, bars, fraction, call, binomial, sum or bracket
    is_raised: bool = False

    def __str__(self) -> str:
        return clipped(to_text(self.formula))


class Arithmetic(ABC):
    """A reader, but for what an atom is. What it cannot tell goes to `doubt` and `check_run`."""

    def __init__(self, cursor: Cursor, scope: Scope) -> None:
        self.cursor, self.scope = cursor, scope
        self.closer = ""
        self._depth = 0

    @abstractmethod
    def opens_factor(self, atom: Atom) -> bool: ...

    @abstractmethod
    def atom(self) -> Piece: ...

    @abstractmethod
    def argument(self, command: str) -> Piece:
        """What TeX gives to a command or a script: a group, or else one atom."""

    @abstractmethod
    def postfix(self, base: Piece) -> Piece: ...

    def doubt(self, what: str, one: Formula, other: Formula) -> Formula:
        """The reading to take, of two fair ones."""
        raise AmbiguousFormulaError(f"{what} is ambiguous: write {Piece(one)} or {Piece(other)}.")

    def product(self, pieces: Iterable[Piece]) -> Formula:
        return tree.mul(*(piece.formula for piece in pieces))

    def sum(self) -> Piece:
        first = self.term()
        terms = [first.formula]
        while self.cursor.at("+", "-"):
            is_negative = self.cursor.take().kind == "-"
            terms.append(-self.term().formula if is_negative else self.term().formula)
        return Piece(tree.add(*terms), "sum") if terms[1:] else first

    def term(self) -> Piece:
        is_negative = self.signs()
        factors = self.run()
        while self.cursor.at("*", "/"):
            operator = self.cursor.take().kind
            is_negative ^= self.signs()
            run = self.run()
            if operator == "*":
                factors += run
            elif run[1:]:
                top = self.product(factors)
                beside = top / run[0].formula * self.product(run[1:])
                factors = [Piece(self.doubt("a product after /", top / self.product(run), beside))]
            else:
                factors.append(Piece(tree.reciprocal(run[0].formula)))
        term = Piece(self.product(factors)) if factors[1:] else factors[0]
        return Piece(-term.formula) if is_negative else term

    def signs(self) -> bool:
        """Whether the signs in front make a minus."""
        is_negative = False
        while self.cursor.at("+", "-"):
            is_negative ^= self.cursor.take().kind == "-"
        return is_negative

    def run(self) -> list[Piece]:
        """The factors of an implied product."""
        run = [self.factor()]
        while self.at_factor():
            start = self.cursor.place
            run.append(self.factor())
            self.check_run(run[-2], start, run[-1])
        return run

    def check_run(self, left: Piece, start: int, right: Piece) -> None:
        """Refuse neighbours that may be no product. The right one begins at `start`."""
        cursor = self.cursor
        opener, second = cursor.atoms[start], cursor.peek(start + 1 - cursor.place)
        is_last = cursor.at("end", r"\\", ",", ".") or cursor.peek().gap is Gap.ROW
        is_tag = second.kind == "number" or opener.gap is Gap.PRINTED or second.font
        if opener.kind == "(" and opener.gap and cursor.place - start == 3 and is_last and is_tag:
            raise language.equation_number(f"({second.text})")
        if opener.kind == "{" and second.kind in ("+", "-"):
            self.doubt(
                "a sign in braces", left.formula + right.formula, self.product([left, right])
            )
        is_number = left.shape == "number" and not left.is_raised
        is_fraction = right.shape == "fraction" and isinstance(right.formula, Number)
        if is_number and is_fraction and str(left).isdigit():
            raise AmbiguousFormulaError(
                f"a number before a fraction is ambiguous: write {left} + {right} "
                f"or {left}*{right}."
            )
        # A script that was flattened in copying, unlike the power in n2^n.
        is_flat = not (left.is_raised or right.is_raised)
        if opener.kind == "number" and left.shape == "name" and is_flat:
            lowered = tree.Variable(f"{left}_{opener.text}")
            self.doubt("a number after a letter", left.formula**right.formula, lowered)
        is_prose = not cursor.is_latex and opener.gap and "word" in (left.shape, right.shape)
        if is_prose or (opener.kind == "number" and (is_number or not cursor.is_latex)):
            raise language.missing_operator(str(left if left.shape == "word" else right))

    def at_factor(self) -> bool:
        """A bar after a factor closes the bar that is open, if one is."""
        atom = self.cursor.peek()
        return self.opens_factor(atom) and atom.kind != self.closer

    def factor(self) -> Piece:
        return self.nested(lambda: self.postfix(self.atom()))

    def nested(self, read: Callable[[], Piece]) -> Piece:
        if self._depth > MAX_BRACKETS:
            raise language.too_deep()
        self._depth += 1
        try:
            return read()
        finally:
            self._depth -= 1

    def group(self) -> Piece:
        return self.enclosed(())[0]

    def enclosed(self, separators: tuple[str, ...] = (",",)) -> list[Piece]:
        """What stands in the brackets or bars that open here."""
        cursor = self.cursor
        opener = cursor.take()
        outer, self.closer = self.closer, PAIRS.get(opener.kind, opener.kind)
        try:
            pieces = [self.stacked()]
            while cursor.at(*separators):
                cursor.take()
                pieces.append(self.sum())
            cursor.expect(self.closer, opener)
        finally:
            self.closer = outer
        return pieces

    def within(self, atoms: Sequence[Atom]) -> Piece:
        """Read these atoms, and nothing else, as one expression."""
        outer = self.cursor, self.closer
        self.cursor, self.closer = type(outer[0])(atoms, outer[0].source, outer[0].is_latex), ""
        try:
            piece = self.stacked()
            if not self.cursor.at("end"):
                raise self.cursor.unexpected()
            return piece
        finally:
            self.cursor, self.closer = outer

    def stacked(self) -> Piece:
        r"""A sum, or two with \over or \choose between them."""
        top = self.sum()
        if self.cursor.skip(r"\over"):
            return Piece(top.formula / self.sum().formula, "fraction")
        if self.cursor.skip(r"\choose"):
            return Piece(tree.call("binomial", top.formula, self.sum().formula), "binomial")
        return top
