"""The parts of a document."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from boundcalc._document.phrases import Phrase, Text, words


@dataclass(frozen=True)
class Display:
    """A formula on a line of its own. As text: the caption, the formula, the tag."""

    formula: Phrase
    caption: Text = ""
    tag: str = ""


@dataclass(frozen=True)
class Rows:
    """A grid. `align` has an l or an r for each column, and its last letter serves the rest."""

    rows: Sequence[Sequence[Text]]
    header: Sequence[Text] = ()
    align: str = "l"

    def grid(self) -> list[list[Phrase]]:
        """The header, if there is one, and the rows, all of one length."""
        rows = [self.header, *self.rows] if self.header else self.rows
        length = max(map(len, rows), default=0)
        return [[*map(words, row), *[Phrase()] * (length - len(row))] for row in rows]

    def side(self, column: int) -> str:
        return self.align[min(column, len(self.align) - 1)]


class Aligned(Rows):
    """Rows of a word, a formula and its reason. LaTeX sets them as one display."""


@dataclass(frozen=True)
class Section:
    """A title and what belongs under it. As text, that is indented."""

    title: Text
    body: Sequence["Block"]
    indent: int = 2


@dataclass(frozen=True)
class Verbatim:
    """Lines in a fixed-width font, such as a command to copy."""

    text: str


class Blank:
    """An empty line."""


BLANK = Blank()

Block = Text | Display | Rows | Section | Verbatim | Blank | None
"""A phrase or a string is a line. None and empty lines are left out."""


@dataclass(frozen=True)
class Document:
    """The answer, then why it can be believed, then the small print."""

    headline: Text | Display
    body: Sequence[Block] = ()
    notes: Sequence[Text] = ()


def present(
    blocks: Iterable[Block],
) -> Iterator[Phrase | Display | Rows | Section | Verbatim | Blank]:
    for block in blocks:
        if block and not (isinstance(block, Rows) and not block.rows):
            yield words(block) if isinstance(block, str) else block
