"""Reads tables as people really save them. Pandas splits the cells; this module finds the header,
and says what a cell means. Where a file reads two ways it is refused, with the row and the cause.
"""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boundcalc._words import clipped, did_you_mean, listed
from boundcalc.errors import FileError, LimitError

MAX_CELLS = 50_000_000
TASK_TITLE = re.compile(r"tasks?([ _.-]?(id|no\.?|nr\.?|number|name|label|index|#))?", re.I)
MISSING = re.compile(r"|#?n/?a|<na>|nan|null|none|[-–—?.]", re.I)

# A tie goes to the earlier one, because "a;1,5" splits at the comma too.
_DELIMITERS = ("\t", ";", "|", ",", " ")
_SAMPLED_ROWS = 300
_INDEX_TITLE = re.compile(r"|Unnamed: 0[.\d]*|index|level_0|#", re.I)
_REMARKS_TITLE = re.compile(r"(remark|note|comment|description)s?", re.I)
_TOTAL = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.I)
_NO_UNIT = re.compile(r"[-:]*|units?:?|[(\[].*[)\]]", re.I)
_SENTENCE = re.compile(r".*:.*|\S+( \S+){2,}")

_LONGEST_NUMBER = 1000
_TRUTH = {"true": "1", "false": "0"}
_TYPESET = str.maketrans({"\u2212": "-", "\u2013": "-", "\xa0": " ", "\u202f": " "})
_TWO_WAYS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_DECIMAL = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,3})?", re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([., '’])\d{3}(\1\d{3})*((?!\1)[.,]\d*)?", re.ASCII)
_FRACTION = re.compile(r"[-+]?\d+/0*[1-9]\d*", re.ASCII)
_MONTH = re.compile(r"(0?[1-9]|1[0-2])/(19|20)\d\d|(19|20)\d\d/(0?[1-9]|1[0-2])|0\d/\d+|\d+/0\d")
_WHOLE_LABEL = re.compile(r"-?\d{1,15}([.,]0*|\.\d{1,30}[eE]\+?\d\d?)", re.ASCII)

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
    """The rows below the header that were not read as data, other than blanks and comments."""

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
        keys = {*map(_key, names)}
        return [i for i, title in enumerate(self.header) if _key(title) in keys]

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

    def data_columns(self) -> list[int]:
        """All but remarks, empty columns without a title, and the row names of pandas and R."""

        def is_padding(i: int, title: str) -> bool:
            if self.header and i < 2 and _INDEX_TITLE.fullmatch(title) and (title or not i):
                return not title or all(map(str.isdigit, self.text(i).values))
            return bool(_REMARKS_TITLE.fullmatch(title)) or not (title or any(self.cells[i]))

        titles = self.header or [""] * len(self.cells)
        return [i for i, title in enumerate(titles) if not is_padding(i, title)]

    def text(self, column: int) -> Column:
        import pandas

        codes, values = pandas.factorize(self.cells[column])
        texts = [str(value).strip() for value in values.tolist()]
        # Pandas gives a data frame's missing values the code -1.
        texts += [""] * bool((codes < 0).any())
        return Column(codes % len(texts), texts)

    def holds_numbers(self, column: int) -> bool:
        """Whether most of the first cells that are filled in are numbers."""
        cells = [str(cell) for cell in self.cells[column][:_SAMPLED_ROWS]]
        filled = [cell for cell in cells if not MISSING.fullmatch(cell)]
        return 2 * _numbers_in(filled) > len(filled) or not any(cells)

    def labels(self, column: int, noun: str = "task") -> Column:
        """Names, in order of first appearance. 1.0 is 1, as spreadsheets and NumPy write it."""
        text, names = self.text(column), dict[str, int]()
        merged = [names.setdefault(_label(cell), len(names)) for cell in text.values]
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
        last = labels.codes[-1]
        if _TOTAL.fullmatch(labels.values[last]) and labels.first_row(last) == len(self) - 1:
            raise self.error(f"row {self.rows[-1]} is a total, not an example. Delete it.")
        return labels

    def exact(self, column: int, *, missing: bool = False) -> list[Any]:
        """Each row's Fraction. With `missing`, None for an empty cell, NA and the like."""
        codes, values = self._numbers(column, missing)
        numbers = [Fraction(value) if value else None for value in values]
        return [numbers[code] for code in codes.tolist()]

    def floats(self, column: int) -> NDArray[np.float64]:
        """Each row's nearest float."""
        codes, values = self._numbers(column, missing=False)
        numbers = np.array([_nearest_float(value) for value in values])[codes]
        if not (finite := np.isfinite(numbers)).all():
            raise self.error("it holds a huge number.", int(finite.argmin()), column)
        return numbers

    def _numbers(self, column: int, missing: bool) -> Column:
        """The cells as Python spells numbers, and "" where one is missing."""
        text, mark = self.text(column), None
        values = [*map(_spelled, text.values)]
        for code, value in enumerate(values):
            if value and not (len(value) < 9 and _TWO_WAYS.fullmatch(value)):
                continue
            cell = text.values[code]
            if value and not _TWO_WAYS.fullmatch(cell.translate(_TYPESET)):
                continue
            if value and (mark := mark or self._decimal_mark(column)):
                values[code] = value if mark in cell else value.replace(".", "")
            elif value or not (missing and MISSING.fullmatch(cell)):
                raise self.error(_why_no_number(cell, value), text.first_row(code), column)
        return Column(text.codes, values)

    def _decimal_mark(self, column: int) -> str:
        """The mark that is decimal in a cell such as 1,234, if the file settles that."""
        present = set()
        for columns in ([column], filter(self.holds_numbers, self.data_columns())):
            shown = set()
            for cell in (cell for i in columns for cell in self.text(i).values):
                if _TWO_WAYS.fullmatch(cell.translate(_TYPESET)):
                    present.add(cell[-4])
                elif marks := _spelled(cell) and re.findall("[.,]", cell):
                    # A mark that stands twice separates thousands.
                    shown.add(marks[-1] if marks.count(marks[-1]) == 1 else _other(marks[-1]))
            if shown:
                return shown.pop() if len(shown) == 1 else ""
        usual = "," if self.delimiter == ";" else "."
        return usual if present == {usual} else ""


def read_table(text: str, source: str, expected: Collection[str] = ()) -> Table:
    """The table in a file's text. Titles that are `expected` help to tell the header from data."""
    text = text.replace("\ufeff", "").replace("\u200b", "")
    try:
        if declared := re.match(r'"?sep=([^"\n])"?(?=\n)', text):
            text, delimiter = text[declared.end() :], declared[1]
        else:
            delimiter = _delimiter(text)
        return _table(source, _split(text, delimiter), delimiter, {*map(_key, expected)})
    except (FileError, LimitError) as error:
        raise type(error)(f"{source}: {error}") from None


def frame_table(data: Any) -> Table:
    """A data frame, or what pandas makes one of. Messages name rows by its index."""
    import pandas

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
    return Table("the data", titles, cells, frame.index.to_numpy())


def _delimiter(text: str) -> str:
    """The one under which most rows look like data."""
    lines = [line[:100_000] for line in text[:1_000_000].split("\n")[:_SAMPLED_ROWS]]

    def fit(delimiter: str) -> int:
        split = (next(csv.reader([it], delimiter=delimiter, skipinitialspace=True)) for it in lines)
        rows = [filled for row in split if len(filled := [*filter(None, map(str.strip, row))]) > 1]
        counts = [(numbers, len(row)) for row in rows if (numbers := _numbers_in(row))]
        whole = sum(numbers + 1 >= cells for numbers, cells in counts)
        # Spaces occur in titles and labels, so they count only where whole rows read as data.
        score = 2 * whole if delimiter == " " else len(counts) + whole
        alike = max(Counter(map(len, rows)).values(), default=0)
        return score + alike

    best = max(_DELIMITERS, key=fit)
    # In a file of one column, only titles split.
    alone = sum(is_number(line.strip()) for line in lines if best not in line)
    return best if fit(best) > 3 * alone else ","


def _split(text: str, delimiter: str) -> Cells:
    """Every row's cells, stripped. Row 0 is empty, so that rows have a spreadsheet's numbers."""
    import pandas

    # Pandas writes a missing value in a file of one column as "", which is no blank row.
    data = b"\n" + text.replace('\n""\n', "\nNA\n").encode(errors="replace")
    lines, mark = data.split(b"\n"), delimiter.encode()
    width = 1 + max(len(it.split()) if delimiter == " " else it.count(mark) for it in lines)
    if width * len(lines) > MAX_CELLS or width > MAX_CELLS // 1000:
        raise LimitError(f"{len(lines):,} rows of {width:,} cells are past the limit.")
    del lines
    try:
        frame = pandas.read_csv(
            io.BytesIO(mark * (width - 1) + data if delimiter != " " else data),
            sep=delimiter,
            header=None,
            names=range(width),
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except ValueError as error:
        row = re.search(r"(?:row|line) (\d+)", str(error))
        place = f"row {row[1]}" if row else "a row"
        raise FileError(f"{place} cannot be split into cells. Is a quote left open?") from None
    stripped: Cells = np.frompyfunc(str.strip, 1, 1)(frame.to_numpy(object))
    return stripped


def _table(source: str, cells: Cells, delimiter: str, expected: Collection[str]) -> Table:
    """Drop titles, comments, units and closing notes. A row that may be data is never dropped."""
    filled = cells != ""
    widths = np.where(filled.any(axis=1), filled.shape[1] - filled[:, ::-1].argmax(axis=1), 0)
    (rows,) = widths.nonzero()
    head = {int(row): cells[row, : widths[row]].tolist() for row in rows[:_SAMPLED_ROWS]}
    sample = _Sample(head, expected)
    above, header = sample.header(delimiter)
    width = len(header) or sample.width
    rows = rows[rows > above]
    if header:
        rows = rows[(cells[rows] != cells[above]).any(axis=1)]
    rows = _uncommented(cells, rows, width, sample.names_first(header))
    notes = []

    def is_note(row: int) -> bool:
        own = cells[row, filled[row]].tolist()
        is_short = len(own) < max(width, 2) and not MISSING.fullmatch(own[0])
        return is_short and not _numbers_in(own) and (cells[rows, 0] == own[0]).sum() <= 1

    while len(rows) and not header and is_note(rows[0]):
        rows = rows[1:]
    if header and len(rows) > 1 and rows[0] in head and sample.is_units(head[rows[0]]):
        notes.append(f"Row {rows[0]} was read as units.")
        rows = rows[1:]
    for row in islice(rows[::-1], _SAMPLED_ROWS):
        is_apart = not widths[row - 1] or _SENTENCE.fullmatch(" ".join(cells[row]).strip())
        if not (is_apart and is_note(row)):
            break
        notes.append(f"Row {row} was read as a closing note.")
        rows = rows[:-1]
    if not len(rows):
        raise FileError("there are no rows of numbers. Expected a header, and then the data.")
    if header and (widths[rows] <= width + 1).all() and sample.width == width + 1:
        names = {*cells[rows, 0]}
        # R's write.table leaves out the title of its row names, which never repeat.
        if len(names) == len(rows) and "0" not in names:
            header, width = ["", *header], width + 1
    if len(long := rows[widths[rows] > width]):
        hint = " Quote numbers that have a decimal comma." if delimiter == "," else ""
        raise FileError(f"row {long[0]} has {widths[long[0]]} cells, not {width}.{hint}")
    columns = [cells[rows, i] for i in range(width)]
    return Table(source, tuple(header), columns, rows, delimiter, tuple(notes))


class _Sample:
    """The first rows of a file, by their numbers, from which its layout is told."""

    def __init__(self, rows: dict[int, list[str]], expected: Collection[str]) -> None:
        self.rows, self.expected = rows, expected
        plain = [row for row in rows.values() if not row[0].startswith("#")]
        numeric = [row for row in rows.values() if _numbers_in(row)]
        self.data = [row for row in plain if _numbers_in(row)]
        if 2 * len(self.data) < len(plain) > 20 or not self.data:
            self.data = numeric if len(numeric) > len(plain) else plain
        counts = Counter(map(len, self.data))
        self.width = max(counts, key=lambda width: (counts[width], width), default=0)
        distinct = {*map(tuple, self.data)}
        self.seen = Counter(cell for row in distinct for cell in row if not is_number(cell))
        self.seen[""] = 0

    def header(self, delimiter: str) -> tuple[int, list[str]]:
        """Its row and its titles, or (0, []) if there is none."""
        rows = {i: self._titles(row) for i, row in self.rows.items()}
        rows = {i: row for i, row in rows.items() if len(row) >= self.width - 1}
        known = {i: sum(map(self._is_known, row)) for i, row in rows.items()}
        if any(known.values()):
            chosen = max(rows, key=lambda i: (bool(known[i]), len(rows[i]) >= self.width, known[i]))
            for i, row in self.rows.items():
                is_data = self.seen[row[0]] > 1 or is_number(row[0])
                if i < chosen and len(row) == self.width and is_data:
                    raise FileError(f"row {i} looks like data, but the header is row {chosen}.")
            return chosen, rows[chosen]
        full = [i for i, row in self.rows.items() if len(row) >= self.width and row in self.data]
        if not (full and any(map(_numbers_in, self.data))):
            return (full[0], rows[full[0]]) if full else (0, [])
        start = next((i for i in full if 2 * _numbers_in(rows[i]) >= self.width - 1), full[0])
        above = [i for i in rows if i < start and self.rows[i][0][:1] != "#"]
        above = [i for i in above if self._is_text(rows[i])]
        if exact := [i for i in above if len(rows[i]) == self.width]:
            # Units stand below the header, and have gaps or brackets.
            chosen = min(exact[::-1], key=lambda i: sum(map(_lacks_name, rows[i])))
            return chosen, rows[chosen]
        if start - 1 in above and len(rows[start - 1]) > 1 and self.width > 1:
            names = [row[0] for row in self.data]
            # A title in words splits at spaces, so there only row names mark a short header.
            if delimiter != " " or len({*names}) == len(names):
                return start - 1, rows[start - 1]
        return 0, []

    def names_first(self, header: Sequence[str]) -> bool:
        """Whether the first column may hold names, as far as its title tells."""
        return not header or self._is_known(header[0])

    def is_units(self, row: list[str]) -> bool:
        last = self.data[-1]
        if not self._is_text(row) or all(map(MISSING.fullmatch, row)):
            return False
        fits = [
            _lacks_name(unit) or (is_number(cell) and not MISSING.fullmatch(unit))
            for unit, cell in zip(row, last, strict=False)
        ]
        return all(fits) and (len(row) > 1 or _lacks_name(row[0]))

    def _titles(self, row: list[str]) -> list[str]:
        """NumPy writes its header as a comment."""
        cells = row[1:] if row[0] == "#" and len(row) > self.width else row
        return [re.sub(r"^#\s*(?=\w)", "", cell) for cell in cells]

    def _is_known(self, title: str) -> bool:
        is_named = TASK_TITLE.fullmatch(title) or _key(title) in self.expected
        return bool(is_named) and self.seen[title] <= 1 and not is_number(title)

    def _is_text(self, row: list[str]) -> bool:
        return not _numbers_in(row) and not any(self.seen[cell] for cell in row)


def _uncommented(cells: Cells, rows: Cells, width: int, first_is_name: bool) -> Cells:
    """A row that starts with # is a comment, unless it reads as data of a task so named."""
    marked = np.array([cell[:1] == "#" for cell in cells[rows, 0]], dtype=bool)
    if not marked.any():
        return rows
    plain = rows[~marked]
    names = {*cells[plain, 0]}
    model = cells[plain[-1] if len(plain) else rows[-1], 1:width]
    numeric = [*map(is_number, model)]
    for place in marked.nonzero()[0]:
        first, *others = cells[rows[place]].tolist()
        name, rest = first.lstrip("# "), others[: width - 1]
        if MISSING.fullmatch(first):
            marked[place] = False
        elif not name or name in names or (is_number(name) and not first_is_name and len(plain)):
            continue
        elif rest and all(rest) and not any(others[width - 1 :]):
            marked[place] = [*map(is_number, rest)] != numeric
            if not marked[place] and first[1] == " " and len(plain):
                raise FileError(
                    f"row {rows[place]} may be a comment, or belong to a task named "
                    f"'{clipped(first)}'. Delete the row, or the #."
                )
    return np.compress(~marked, rows)


def _lacks_name(cell: str) -> bool:
    return bool(_NO_UNIT.fullmatch(cell))


def _key(title: str) -> str:
    return re.sub(r"[\s_.-]+", "_", unicodedata.normalize("NFKC", title).casefold().strip())


def _label(cell: str) -> str:
    label = " ".join(unicodedata.normalize("NFKC", cell).split())
    if _WHOLE_LABEL.fullmatch(label):
        value = Fraction(label.replace(",", "."))
        return str(value) if value.denominator == 1 else label
    return label


def _spelled(cell: str) -> str:
    """The number as Python spells it, or "" if the cell holds none. 1,234 comes out as 1.234."""
    if len(cell) > _LONGEST_NUMBER:
        return ""
    if _DECIMAL.fullmatch(cell):
        return cell.replace(",", ".")
    if (plain := cell.translate(_TYPESET)) != cell:
        return _spelled(plain)
    if grouped := _GROUPED.fullmatch(cell):
        return cell.replace(grouped[1], "").replace(",", ".")
    if cell[-1:] == "%" and _DECIMAL.fullmatch(share := cell[:-1].strip()):
        return str(Fraction(share.replace(",", ".")) / 100)
    if _FRACTION.fullmatch(cell) and not _MONTH.fullmatch(cell):
        return cell
    return _TRUTH.get(cell.lower(), "")


def is_number(cell: str) -> bool:
    return bool(_spelled(cell))


def _numbers_in(row: Iterable[str]) -> int:
    return sum(map(is_number, row))


def _nearest_float(value: str) -> float:
    try:
        return float(Fraction(value) if "/" in value else value)
    except OverflowError:
        return np.inf


def _other(mark: str) -> str:
    return "," if mark == "." else "."


def _why_no_number(cell: str, decimal: str) -> str:
    if decimal:
        return (
            f"'{cell}' may be a decimal or have a thousands separator. "
            f"Write {decimal}0 or {decimal.replace('.', '')}."
        )
    if _MONTH.fullmatch(cell):
        return f"'{cell}' may be a date or a fraction. Write it as a decimal number."
    cause = f"'{clipped(cell, 40)}' is not a number" if cell else "the value is missing"
    return f"{cause}. Write one such as 3, -0.25 or 1/3."
