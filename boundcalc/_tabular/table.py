"""Rows of cells under titles, and their columns as numbers or labels."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boundcalc._tabular.cells import (
    MISSING,
    PLAIN,
    class_label,
    is_number,
    nearest_float,
    numbers_in,
    plain_label,
    reads_two_ways,
    spelled,
    title_key,
    why_no_number,
)
from boundcalc._words import clipped, did_you_mean, listed
from boundcalc.errors import FileError

SAMPLED_ROWS = 300
TARGET_TITLES = ("y", "target", "label", "output")
TASK_TITLE = re.compile(r"tasks?([ _.-]?(id|no\.?|nr\.?|number|name|label|index|#))?", re.I)

_LARGEST = 1e100  # Its square must stay a float.
_INDEX_TITLE = re.compile(r"|Unnamed: 0[.\d]*|index|rownames|level_0|#", re.I)
_REMARKS_TITLE = re.compile(r"(remark|note|comment|description)s?", re.I)

Cells = NDArray[Any]


class Column(NamedTuple):
    """Each row's cell is `values[codes[row]]`. Work is done once for each distinct cell."""

    codes: NDArray[np.intp]
    values: list[str]

    def first_row(self, code: int) -> int:
        return int(np.argmax(self.codes == code))

    def groups(self) -> list[NDArray[np.intp]]:
        """The rows that hold each value."""
        ends = np.bincount(self.codes).cumsum()
        return np.split(np.argsort(self.codes, kind="stable"), ends[:-1])


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of cells under titles. Columns are counted from 0, as they stand in the file."""

    source: str
    header: tuple[str, ...]
    """Empty if the file has none."""
    cells: Sequence[Cells]
    """One array a column."""
    rows: Cells
    """What each row is called in messages: its number in a spreadsheet."""
    delimiter: str = ","
    notes: tuple[str, ...] = ()
    """On the rows below the header that were not read as data, other than blanks."""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def titles(self) -> list[str]:
        given = self.header or [""] * len(self.cells)
        return [title or f"column {i + 1}" for i, title in enumerate(given)]

    def error(self, cause: str, row: int | None = None, column: int | None = None) -> FileError:
        place = "" if row is None else f"row {clipped(str(self.rows[row]))}"
        place += "" if column is None else f", {clipped(self.titles[column])}"
        return FileError(": ".join(filter(None, [self.source, place, cause])))

    def titled(self, names: Iterable[str]) -> list[int]:
        """The columns with one of these titles, in any case or spacing."""
        keys = {*map(title_key, names)}
        return [i for i, title in enumerate(self.header) if title_key(title) in keys]

    def find(self, name: str | int, among: Sequence[int] | None = None) -> int:
        """The column that a user names by its title, or by its position from 1 (`among` these)."""
        name, titles = str(name).strip(), self.titles
        among = range(len(titles)) if among is None else among
        found = [i for i, title in enumerate(titles) if title == name] or self.titled([name])
        if len(found) > 1:
            raise self.error(f"two columns are titled '{clipped(name)}'. Rename one.")
        if found:
            return found[0]
        if re.fullmatch(r"[0-9]{1,9}", name) and 1 <= int(name) <= len(among):
            return among[int(name) - 1]
        hint = did_you_mean(name, titles) or f" The columns are {clipped(listed(titles))}."
        raise self.error(f"there is no column '{clipped(name)}'.{hint}")

    def find_each(self, names: Mapping[str, str | int | None]) -> list[int | None]:
        """The column that is named for each role, if one is. No column has two roles."""
        found = {role: self.find(name) for role, name in names.items() if name is not None}
        for column in found.values():
            if len(roles := [role for role in found if found[role] == column]) > 1:
                title = clipped(self.titles[column])
                raise self.error(f"{title} is named as the {listed(roles)} column. Name another.")
        return [*map(found.get, names)]

    def only_titled(self, names: Iterable[str], among: Sequence[int], role: str) -> int | None:
        found = [i for i in self.titled(names) if i in among]
        if len(found) > 1:
            titles = clipped(listed([self.titles[i] for i in found], "or"))
            raise self.error(f"the {role} may be {titles}. Name the {role} column.")
        return found[0] if found else None

    def data_columns(self) -> list[int]:
        """All but remarks, empty columns without a title, and the row names of pandas and R."""

        def is_padding(i: int, title: str) -> bool:
            if self.header and i < 2 and _INDEX_TITLE.fullmatch(title) and (title or not i):
                return not title or all(map(str.isdigit, self.text(i).values))
            if _REMARKS_TITLE.fullmatch(title):
                return not all(map(is_number, self.text(i).values))
            return not (title or any(map(str, self.cells[i])))

        titles = self.header or [""] * len(self.cells)
        return [i for i, title in enumerate(titles) if not is_padding(i, title)]

    def text(self, column: int) -> Column:
        import pandas

        try:
            codes, values = pandas.factorize(self.cells[column])
        except TypeError:
            title = clipped(self.titles[column])
            raise self.error(f"{title} holds lists or the like. Give one value a cell.") from None
        texts = [str(value).strip() for value in values.tolist()]
        # Pandas gives a data frame's missing values the code -1.
        texts += [""] * bool((codes < 0).any())
        return Column(codes % len(texts), texts)

    def holds_numbers(self, column: int) -> bool:
        """Whether most of the first cells that are filled in are numbers."""
        cells = [str(cell) for cell in self.cells[column][:SAMPLED_ROWS]]
        filled = [cell for cell in cells if not MISSING.fullmatch(cell)]
        return 2 * numbers_in(filled) > len(filled) or not any(cells)

    def classes(self, column: int) -> Column:
        """Labels of which none may be missing."""
        labels = self.labels(column, "value", class_label)
        for code, label in enumerate(labels.values):
            if MISSING.fullmatch(label) and not (label == "-" and "+" in labels.values):
                cause = f"'{label}' marks a missing value. Fill it in, or rename the class."
                raise self.error(cause, labels.first_row(code), column)
        return labels

    def labels(
        self, column: int, noun: str = "task", spell: Callable[[str], str] = plain_label
    ) -> Column:
        """Names, in order of first appearance. 1.0 is 1, as spreadsheets and NumPy write it."""
        text, names = self.text(column), dict[str, int]()
        merged = [names.setdefault(spell(cell), len(names)) for cell in text.values]
        labels = Column(np.array(merged, np.intp)[text.codes], [*names])
        spellings: dict[str, int] = {}
        for code, name in enumerate(labels.values):
            twin = spellings.setdefault(name.casefold().rstrip("."), code)
            if name and twin == code:
                continue
            row, other = (self.rows[labels.first_row(it)] for it in (code, twin))
            if not name:
                title = clipped(self.titles[column])
                raise self.error(f"row {row} has no {noun} in {title}. Fill it in.")
            raise self.error(
                f"row {row} has {noun} '{clipped(name)}', and row {other} has "
                f"'{clipped(labels.values[twin])}'. Spell them alike, or rename one."
            )
        for code, cell in enumerate(text.values):
            if "\n" in cell and self.delimiter in cell:
                cause = "the cell holds several rows. Is a quote left open?"
                raise self.error(cause, text.first_row(code), column)
        return labels

    def on_unnamed(self, labels: Column, noun: str) -> list[str]:
        """Notes on the names that may stand for a missing one. NA may also be a place."""
        return [
            f"'{name}' in row {self.rows[labels.first_row(code)]} was read as a {noun}'s name."
            for code, name in enumerate(labels.values)
            if MISSING.fullmatch(name)
        ]

    def exact(self, column: int, *, missing: bool = False) -> list[Any]:
        """Each row's Fraction. With `missing`, None for an empty cell, NA and the like."""
        codes, values = self.numbers(column, missing)
        numbers = [Fraction(value) if value else None for value in values]
        return [numbers[code] for code in codes.tolist()]

    def floats(self, column: int) -> NDArray[np.float64]:
        """Each row's nearest float."""
        codes, values = self.numbers(column)
        numbers = np.array([nearest_float(value) for value in values])[codes]
        if not (finite := np.abs(numbers) < _LARGEST).all():
            raise self.error("it holds a huge number.", int(finite.argmin()), column)
        return numbers

    def numbers(self, column: int, missing: bool = False) -> Column:
        """The cells as Python spells numbers, and "" where one is missing."""
        text, mark = self.text(column), None
        values = [*text.values]
        for code in np.flatnonzero([not match for match in map(PLAIN.fullmatch, values)]).tolist():
            value = values[code] = spelled(cell := values[code])
            if value and not reads_two_ways(cell):
                continue
            if value and (mark := mark or self._decimal_mark(column)):
                values[code] = value if mark in cell else value.replace(".", "")
            elif value or not (missing and MISSING.fullmatch(cell)):
                raise self.error(why_no_number(cell, value), text.first_row(code), column)
        return Column(text.codes, values)

    def _decimal_mark(self, column: int) -> str:
        """The mark that is decimal in a cell such as 1,234, if the file settles that."""
        present = set()
        for columns in ([column], filter(self.holds_numbers, self.data_columns())):
            shown = set()
            for cell in (cell for i in columns for cell in self.text(i).values):
                if reads_two_ways(cell):
                    present.add(cell[-4])
                elif marks := spelled(cell) and re.findall("[.,]", cell):
                    # A mark that stands twice separates thousands.
                    shown.add(marks[-1] if marks.count(marks[-1]) == 1 else _other(marks[-1]))
            if shown:
                return shown.pop() if len(shown) == 1 else ""
        usual = "," if self.delimiter == ";" else "."
        return usual if present == {usual} else ""


def frame_table(data: Any) -> Table:
    """A data frame, or what pandas makes one of. Messages name rows by its index."""
    import pandas

    if isinstance(data, Set) or hasattr(data, "ngroups") or pandas.api.types.is_scalar(data):
        kind = type(data).__name__
        raise FileError(f"data must be a path, a data frame or a list of rows; got {kind}.")
    try:
        frame = pandas.DataFrame(data)
    except (TypeError, ValueError) as error:
        raise FileError(f"the data do not make a table: {clipped(str(error))}.") from None
    if frame.empty:
        raise FileError("the data have no rows.")
    columns = [(str(title), cells.to_numpy()) for title, cells in frame.items()]
    named = [name for name in frame.index.names if name is not None and name not in frame]
    columns += [(str(name), frame.index.get_level_values(name).to_numpy()) for name in named]
    titles, cells = zip(*columns, strict=True)
    # Pandas numbers an array's columns from 0, and as titles these would hide the positions.
    is_array = isinstance(frame.columns, pandas.RangeIndex) and not hasattr(data, "iloc")
    return Table("the data", () if is_array else titles, cells, frame.index.to_numpy())


def _other(mark: str) -> str:
    return "," if mark == "." else "."
