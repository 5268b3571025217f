"""The result of `table`, in every format."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

from boundcalc._document import (
    BLANK,
    Document,
    Phrase,
    Rows,
    Tabulated,
    Text,
    as_markdown,
    prose,
    typeset,
    unicode_signs,
    words,
)
from boundcalc._document.columns import panels, statements
from boundcalc._document.floats import Page, PageOptions, Tabular, Wording
from boundcalc._document.numbers import grouped, number_parts
from boundcalc._files import PathLike, write_file
from boundcalc._report.bibtex import bibtex
from boundcalc._report.cells import as_csv
from boundcalc._report.table_cells import Cell, Gap, Label, Sheet
from boundcalc._stored import Format
from boundcalc._words import clipped, listed
from boundcalc.errors import InputError

FORMATS = {
    ".tex": "latex",
    ".md": "markdown",
    ".csv": "csv",
    ".json": "json",
    ".bib": "bibtex",
    ".txt": "text",
}


@dataclass(frozen=True, repr=False)
class Table(Tabulated):
    """`rows` holds the values under `columns`, with None where a cell has no number.

    Markdown, CSV and JSON give the same cells. LaTeX and `str` group digits, and show four figures
    of a real number, rounded to the safe side.
    """

    _sheet: Sheet
    _look: Page

    @property
    def columns(self) -> list[str]:
        return [heading.name for heading in self._sheet.headings]

    @property
    def rows(self) -> list[list[Any]]:
        return [[None if isinstance(c, Gap) else c.value for c in row] for row in self._sheet.rows]

    @property
    def caption(self) -> str:
        return self._sheet.caption.plain

    @property
    def notes(self) -> list[str]:
        """Why cells are empty, what each result guarantees, its errata, and the rounding."""
        marked = [self._marked(note) for note in self._sheet.marks]
        return marked + [note.plain for note in self._sheet.notes]

    @property
    def has_figures(self) -> bool:
        return any(cell is not None for row in self.rows for cell in row[self._sheet.stubs :])

    @property
    def is_decided(self) -> bool:
        """False if the time ran out on any cell."""
        return not any(isinstance(c, Gap) and c.text == "?" for r in self._sheet.rows for c in r)

    def to_markdown(self) -> str:
        wording = self._wording()
        notes = [*self._sheet.warnings, *(wording.notes if self._look.notes else ())]
        return as_markdown(self._document(self._text, "Table: ", notes)) + "\n"

    def to_csv(self) -> str:
        """A last column, `notes`, is added where a cell has no number."""
        if not self._sheet.marks:
            return as_csv(self.columns, ([cell.text for cell in row] for row in self._sheet.rows))
        rows = []
        for row in self._sheet.rows:
            notes = dict.fromkeys(self._marked(c.note) for c in row if isinstance(c, Gap))
            rows.append([*map(self._text, row), " ".join(notes)])
        return as_csv([*self.columns, "notes"], rows)

    def to_json(self) -> dict[str, Any]:
        rows = self._sheet.rows
        fields = {
            "caption": self.caption,
            **self._sheet.provenance,
            "columns": self.columns,
            "rows": [[None if isinstance(c, Gap) else c.text for c in row] for row in rows],
            "gaps": [
                {"row": i, "column": j, "mark": cell.text, "note": cell.note}
                for i, row in enumerate(rows)
                for j, cell in enumerate(row)
                if isinstance(cell, Gap)
            ],
            "notes": self.notes,
        }
        return Format("boundcalc-table", 1).stamped(fields)

    def to_bibtex(self) -> str:
        """Entries for the papers whose results the table uses."""
        return bibtex(self._sheet.papers)

    def render(
        self,
        format: str,
        standalone: bool = False,
        width: float | None = None,
        **options: Unpack[PageOptions],
    ) -> str:
        table = replace(self, _look=replace(self._look, **options))
        writers: dict[str, Callable[[], str]] = {
            "latex": lambda: table.to_latex(standalone, width),
            "markdown": table.to_markdown,
            "csv": self.to_csv,
            "json": lambda: json.dumps(self.to_json()) + "\n",
            "bibtex": self.to_bibtex,
            "text": lambda: f"{table}\n",
        }
        return writers[format_of(format, None, standalone)]()

    def save(
        self,
        path: PathLike,
        format: str | None = None,
        standalone: bool = False,
        width: float | None = None,
        *,
        force: bool = False,
        **options: Unpack[PageOptions],
    ) -> None:
        """Write the whole file or none of it. By default its name gives the format."""
        content = self.render(format_of(format, path, standalone), standalone, width, **options)
        write_file(path, content, force=force)

    def document(self) -> Document:
        sheet = self._sheet
        return self._document(self._brief, "", sheet.notes if self._look.notes else sheet.warnings)

    def _document(
        self, shown: Callable[[Cell], Text], lead: str, notes: Sequence[Text]
    ) -> Document:
        sheet = self._sheet
        cells = [list(map(shown, row)) for row in sheet.rows]
        grid = Rows(cells, self.columns, "l" if sheet.is_prose else "r")
        return Document(
            "", [grid, BLANK, lead + sheet.caption], [*map(self._marked, sheet.marks), *notes]
        )

    def _page(self) -> Page:
        return self._look

    def _has_grid(self) -> bool:
        return True

    def _wording(self) -> Wording:
        sheet = self._sheet
        reasons = [_raised(mark) + prose(note) for note, mark in sheet.marks.items()]
        return Wording(sheet.caption, sheet.label, [*reasons, *sheet.warnings], sheet.short_notes)

    def _tabulars(self, width: float) -> Iterator[Tabular]:
        sheet = self._sheet
        rows = [list(map(self._printed, row)) for row in sheet.rows]
        if sheet.is_prose:
            yield statements([list(map(words, row)) for row in rows])
        else:
            yield from panels(sheet.headings, rows, sheet.stubs, width)

    def _printed(self, cell: Cell) -> Text:
        if isinstance(cell, Gap):
            return cell.text + _raised(self._sheet.marks[cell.note])
        return cell.phrase if isinstance(cell, Label) else cell.brief

    def _marked(self, note: str) -> str:
        return f"({self._sheet.marks[note]}) {unicode_signs(note)}"

    def _text(self, cell: Cell) -> str:
        return (
            f"{cell.text} ({self._sheet.marks[cell.note]})" if isinstance(cell, Gap) else cell.text
        )

    def _brief(self, cell: Cell) -> Text:
        if isinstance(cell, Label) and not number_parts(cell.brief):
            return cell.phrase
        return self._text(cell) if isinstance(cell, Gap) else grouped(cell.brief)


def _raised(mark: str) -> Phrase:
    return typeset(mark, rf"^{{\mathrm{{{mark}}}}}")


def format_of(format: str | None, path: PathLike | None, standalone: bool = False) -> str:
    """The format asked for, or else the one that the file's name implies."""
    if format is None and path is not None:
        format = FORMATS.get(Path(path).suffix.lower(), "latex" if standalone else None)
        if format is None:
            raise InputError(
                f"cannot tell a format from {clipped(str(path))}. End it in "
                f"{listed(FORMATS, 'or')}, or name the format."
            )
    format = (format or ("latex" if standalone else "text")).lower()
    format = FORMATS.get(f".{format}", format)
    if format not in FORMATS.values():
        raise InputError(
            f"there is no format '{clipped(format)}'. Choose {listed(FORMATS.values(), 'or')}."
        )
    if standalone and format != "latex":
        raise InputError(f"standalone is for LaTeX, and the format is {format}. Leave one out.")
    return format
