"""Pieces of plain text that remember how they were typeset, and the ways to join them."""

from collections.abc import Sequence
from typing import NamedTuple

from boundcalc._formula.text import Strength
from boundcalc._words import clipped
from boundcalc.errors import AmbiguousFormulaError


class Piece(NamedTuple):
    text: str
    strength: Strength = Strength.ATOM
    # The look on the page: number, name, word, bars, fraction, call, sum or bracket.
    shape: str = ""

    def within(self, least: Strength) -> str:
        """The text, in brackets if it binds less tightly than `least`."""
        return self.text if self.strength >= least else f"({self.text})"


def product(factors: Sequence[Piece]) -> Piece:
    if len(factors) == 1:
        return factors[0]
    return Piece("*".join(f.within(Strength.PRODUCT) for f in factors), Strength.PRODUCT)


def quotient(top: Piece, bottom: Piece, shape: str = "") -> Piece:
    text = f"{top.within(Strength.PRODUCT)}/{bottom.within(Strength.POWER)}"
    return Piece(text, Strength.PRODUCT, shape)


def power(base: Piece, exponent: Piece) -> Piece:
    text = f"{base.within(Strength.ATOM)}^{exponent.within(Strength.ATOM)}"
    return Piece(text, Strength.POWER, base.shape)


def negative(piece: Piece) -> Piece:
    return Piece("-" + piece.within(Strength.PRODUCT), Strength.SUM)


def call(function: str, *arguments: Piece, shape: str = "call") -> Piece:
    return Piece(f"{function}({', '.join(a.text for a in arguments)})", shape=shape)


def root(radicand: Piece, index: Piece) -> Piece:
    if index.text == "2":
        return call("sqrt", radicand, shape="")
    return power(radicand, quotient(Piece("1"), index))._replace(shape="")


def ambiguous(what: str, one: Piece, other: Piece) -> AmbiguousFormulaError:
    return AmbiguousFormulaError(
        f"{what} is ambiguous: write {clipped(one.text)} or {clipped(other.text)}."
    )
