"""A document as text for a terminal."""

from collections.abc import Iterable, Iterator

from boundcalc._document.blocks import (
    Blank,
    Block,
    Display,
    Document,
    Rows,
    Section,
    Verbatim,
    present,
)
from boundcalc._document.phrases import Phrase, words


def as_text(document: Document) -> str:
    return "\n".join(_lines([document.headline, *document.body, *document.notes]))


def _lines(blocks: Iterable[Block]) -> Iterator[str]:
    shown = list(present(blocks))
    captions = max(
        (len(words(b.caption).plain) for b in shown if isinstance(b, Display)), default=0
    )
    for block in shown:
        match block:
            case Phrase():
                yield block.plain
            case Display(formula, caption, tag):
                lead = words(caption).plain.ljust(captions + 2) if captions else ""
                yield f"{lead}{formula.plain}    {tag}".rstrip()
            case Rows():
                yield from _grid(block)
            case Section(title, body, indent):
                yield from _lines([title])
                yield from ((" " * indent + line).rstrip() for line in _lines(body))
            case Verbatim(text):
                yield from text.splitlines()
            case Blank():
                yield ""


def _grid(rows: Rows) -> Iterator[str]:
    grid = [[cell.plain for cell in row] for row in rows.grid()]
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    pads = [str.rjust if rows.side(i) == "r" else str.ljust for i in range(len(widths))]
    for row in grid:
        cells = zip(pads, row, widths, strict=True)
        yield "  ".join(pad(cell, width) for pad, cell, width in cells).rstrip()
