"""The base of results that a paper shows as a table."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Unpack

from boundcalc._document.blocks import Block, Display, Document, Rows, Section, present
from boundcalc._document.columns import Heading, panels
from boundcalc._document.floats import Page, PageOptions, Tabular, Wording, table_latex
from boundcalc._document.phrases import Phrase, prose, sentence, words
from boundcalc._document.result import Result
from boundcalc._document.typed_maths import with_maths
from boundcalc._words import clipped, did_you_mean, listed
from boundcalc.errors import UnknownNameError


class Tabulated(Result):
    """The headline is the table's caption, the grids are its body, and the rest are its notes."""

    __slots__ = ()

    def to_latex(
        self, standalone: bool = False, width: float | None = None, **options: Unpack[PageOptions]
    ) -> str:
        """A table for booktabs. With `standalone`, a whole document.

        `width` is that of the text, in points. `bare` gives the tabular alone, `notes=False` leaves
        out the notes, `font_size` is a size such as "small", and `two_column` suits such a page.
        """
        known = PageOptions.__annotations__
        if strays := options.keys() - known:
            name = clipped(min(strays))
            advice = did_you_mean(name, known) or f" Its options are {listed(known)}."
            raise UnknownNameError(f"a table has no option {name}.{advice}")
        page = replace(self._page(), standalone=standalone, width=width, **options)
        own = self._wording()
        wording = own._replace(
            caption=with_maths(page.caption) or own.caption, label=page.label or own.label
        )
        if not self._has_grid():
            return super().to_latex(standalone=standalone)
        return table_latex(lambda room: list(self._tabulars(room)), wording, page)

    def _page(self) -> Page:
        return Page()

    def _for_paper(self) -> Document:
        return self.document()

    def _has_grid(self) -> bool:
        return any(isinstance(block, Rows) for block in _flat(self._for_paper().body))

    def _wording(self) -> Wording:
        document = self._for_paper()
        caption, *notes = _flat([document.headline, *document.body, *document.notes])
        assert isinstance(caption, Phrase)
        return Wording(
            sentence(caption), "", (), [sentence(n) for n in notes if isinstance(n, Phrase)]
        )

    def _tabulars(self, width: float) -> Iterator[Tabular]:
        for rows in _flat(self._for_paper().body):
            if isinstance(rows, Rows):
                grid = rows.grid()
                titles = grid.pop(0) if rows.header else [Phrase()] * len(grid[0])
                headings = [Heading("", title, side=rows.side(i)) for i, title in enumerate(titles)]
                telling = (
                    k for k in range(len(titles)) if len({(*r[:k],) for r in grid}) == len(grid)
                )
                yield from panels(headings, grid, max(1, min(next(telling, 1), 4)), width)


def _flat(blocks: Iterable[Block]) -> Iterator[Phrase | Rows]:
    for block in present(prose(each) if isinstance(each, str) else each for each in blocks):
        match block:
            case Phrase() | Rows():
                yield block
            case Display(formula, caption):
                yield words(caption) + " " + formula
            case Section(title, body):
                yield from _flat([title, *body])
