"""TeX whose every piece knows where it was written, so that a whole document can be read."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import NamedTuple

from boundcalc._formula.tree import Position
from boundcalc._formula.unicode_math import as_latex

_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+\Z")


class Token(NamedTuple):
    """A piece of TeX from one line: a command, a character, or a run of them."""

    text: str
    file: str = ""
    line: int = 1


class Source:
    """Tokens in a row. Unicode mathematics is respelled as LaTeX."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self._tokens = list(tokens) or [Token("")]
        texts = [as_latex(token.text) for token in self._tokens]
        for at, (text, following) in enumerate(pairwise(texts)):
            if following[:1].isalpha() and _ENDS_IN_COMMAND.search(text):
                texts[at] += " "
        self._starts = [0, *accumulate(map(len, texts[:-1]))]
        self.text = "".join(texts)

    @classmethod
    def of(cls, text: str) -> "Source":
        return cls(Token(row, "", line) for line, row in enumerate(text.splitlines(True), start=1))

    def position(self, offset: int) -> Position:
        """The column counts from the start of the token."""
        at = bisect_right(self._starts, offset) - 1
        return Position(self._tokens[at].file, self._tokens[at].line, offset - self._starts[at] + 1)
