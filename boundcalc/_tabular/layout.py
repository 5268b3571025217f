"""Finds the table in a file's text: its delimiter, its header, and the rows that are data."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice, pairwise

import numpy as np

from boundcalc._tabular.cells import MISSING, is_number, numbers_in, title_key
from boundcalc._tabular.table import SAMPLED_ROWS, TASK_TITLE, Cells, Table
from boundcalc._words import clipped, listed
from boundcalc.errors import FileError, LimitError

MAX_CELLS = 50_000_000

# A tie goes to the earlier one, because "a;1,5" splits at the comma too.
_DELIMITERS = ("\t", ";", "|", ",", " ")
_TOTAL = re.compile(r"(grand )?(totals?|sum|mean|average|avg|overall|median|std|sd):?", re.I)
_NO_UNIT = re.compile(r"[-:]*|units?:?|[(\[].*[)\]]", re.I)
_SENTENCE = re.compile(r".*: .*|\S+( \S+){4,}|\S+( \S+){2,}\.")


def read_table(text: str, source: str, expected: Collection[str] = ()) -> Table:
    """The table in a file's text. Titles that are `expected` help to tell the header from data."""
    text = text.replace("\ufeff", "").replace("\u200b", "")
    text = re.sub(r"\A```\w*$|^```\s*\Z", "", text, flags=re.M) if text[:3] == "```" else text
    try:
        if re.match(r'\s*\[?\s*\{\s*"', text):
            raise FileError("this is JSON. Save it as CSV, or in Python pass a data frame.")
        if declared := re.match(r'"?sep=([^"\n])"?(?=\n)', text):
            text, delimiter = text[declared.end() :], declared[1]
        else:
            delimiter = _delimiter(text)
        return _table(source, _split(text, delimiter), delimiter, {*map(title_key, expected)})
    except (FileError, LimitError) as error:
        raise type(error)(f"{source}: {error}") from None


def _delimiter(text: str) -> str:
    """The one under which most rows look like data."""
    lines = [line[:100_000] for line in text[:1_000_000].split("\n")[:SAMPLED_ROWS]]

    def fit(delimiter: str) -> int:
        split = (next(csv.reader([it], delimiter=delimiter, skipinitialspace=True)) for it in lines)
        rows = [filled for row in split if len(filled := [*filter(None, map(str.strip, row))]) > 1]
        counts = [(numbers, len(row)) for row in rows if (numbers := numbers_in(row))]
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
    data = re.sub(rb'\n" *"(?=\n|\Z)', b"\nNA", b"\n" + text.encode(errors="replace"))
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
            dtype=object,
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
    head = {int(row): cells[row, : widths[row]].tolist() for row in rows[:SAMPLED_ROWS]}
    sample = _Sample(head, expected)
    above, header = sample.header(delimiter)
    width = len(header) or sample.width
    rows = rows[rows > above]
    if header:
        rows = rows[(cells[rows] != cells[above]).any(axis=1)]
    is_comment = _comments(cells, rows, width, sample.names_first(header))
    skipped, rows, notes = rows[is_comment], rows[~is_comment], []
    if len(skipped := skipped[skipped > (above or min(rows[:1], default=0))]):
        numbers = clipped(listed([*map(str, skipped[:20])]), 60)
        notes.append(f"Rows that start with # were read as comments: {numbers}.")

    def is_note(row: int) -> bool:
        own = cells[row, filled[row]].tolist()
        is_short = len(own) < max(width, 2) and not _is_lost(own[:1])
        return is_short and not numbers_in(own) and (cells[rows, 0] == own[0]).sum() <= 1

    while len(rows) and not header and is_note(rows[0]):
        rows = rows[1:]
    if header and len(rows) > 1 and rows[0] in head and sample.is_units(head[rows[0]]):
        notes.append(f"Row {rows[0]} was read as units.")
        rows = rows[1:]
    # Where examples start with a sentence, a sentence alone is one whose values are missing.
    is_prose = width == 1 or any(len(row[0].split()) > 2 for row in sample.data if row[1:])
    for row in islice(rows[::-1], SAMPLED_ROWS):
        is_sentence = not is_prose and _SENTENCE.fullmatch(" ".join(cells[row]).strip())
        if not ((is_sentence or not widths[row - 1]) and is_note(row)):
            break
        notes.append(f"Row {row} was read as a closing note.")
        rows = rows[:-1]
    if not len(rows):
        raise FileError("there are no rows of numbers. Expected a header, and then the data.")
    for cell in cells[rows[-1]]:
        if _TOTAL.fullmatch(cell) and len(rows) > 1 and cell not in cells[rows[:-1]].flat:
            raise FileError(f"row {rows[-1]} is a total, not an example. Delete it.")
    if width == 1:
        _refuse_gaps(widths, np.append(above, rows) if header else rows)
    if header and (widths[rows] <= width + 1).all() and sample.width == width + 1:
        names = {*cells[rows, 0]}
        # R's write.table leaves out the title of its row names, which never repeat.
        if len(names) == len(rows) and "0" not in names and not _has_halves(sample.data, delimiter):
            header, width = ["", *header], width + 1
    if len(long := rows[widths[rows] > width]):
        hint = " Quote numbers that have a decimal comma." if delimiter == "," else ""
        raise FileError(f"row {long[0]} has {widths[long[0]]} cells, not {width}.{hint}")
    if delimiter == " " and len(short := rows[widths[rows] < width]):
        raise FileError(f"row {short[0]} lacks a value, and spaces do not show which. Fill it in.")
    columns = [cells[rows, i] for i in range(width)]
    return Table(source, tuple(header), columns, rows, delimiter, tuple(notes))


def _has_halves(rows: list[list[str]], delimiter: str) -> bool:
    """Whether two columns after the first may be one, split at its decimal comma."""
    is_whole = [all(it.lstrip("-").isdigit() for it in part) for part in zip(*rows, strict=False)]
    return delimiter == "," and any(map(all, pairwise(is_whole[1:])))


def _refuse_gaps(widths: Cells, rows: Cells) -> None:
    """In a single column an empty row may be a missing value, unless all is double spaced."""
    gaps = rows[0] + np.flatnonzero(widths[rows[0] : rows[-1]] == 0)
    if len(gaps) and not (len(rows) > 3 and (np.diff(rows) == 2).all()):
        raise FileError(f"row {gaps[0]} is empty, so a value may be missing. Fill or delete it.")


class _Sample:
    """The first rows of a file, by their numbers, from which its layout is told."""

    def __init__(self, rows: dict[int, list[str]], expected: Collection[str]) -> None:
        self.rows, self.expected = rows, expected
        plain = [row for row in rows.values() if not row[0].startswith("#")]
        numeric = [row for row in rows.values() if numbers_in(row)]
        self.data = [row for row in plain if numbers_in(row)]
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
        if not (full and any(map(numbers_in, self.data))):
            return (full[0], rows[full[0]]) if full else (0, [])
        start = next((i for i in full if 2 * numbers_in(rows[i]) >= self.width - 1), full[0])
        above = [i for i in rows if i < start and self.rows[i][0][:1] != "#"]
        above = [i for i in above if self._is_text(rows[i]) and not _is_lost(rows[i])]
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
        is_dashes = not row[0] and {*row} <= {"", "-"}
        if not self._is_text(row) or (_is_lost(row) and not is_dashes):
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
        is_named = TASK_TITLE.fullmatch(title) or title_key(title) in self.expected
        return bool(is_named) and self.seen[title] <= 1 and not is_number(title)

    def _is_text(self, row: list[str]) -> bool:
        return not numbers_in(row) and not any(self.seen[cell] for cell in row)


def _comments(cells: Cells, rows: Cells, width: int, first_is_name: bool) -> Cells:
    """A row that starts with # is a comment, unless it reads as data of a task so named."""
    marked = np.array([cell[:1] == "#" for cell in cells[rows, 0]], dtype=bool)
    if not marked.any():
        return marked
    plain = rows[~marked]
    names = {*cells[plain, 0]}
    model = cells[plain[-1] if len(plain) else rows[-1], 1:width]
    numeric = [*map(is_number, model)]
    for place in marked.nonzero()[0]:
        first, *others = cells[rows[place]].tolist()
        name, rest = first.lstrip("# "), others[: width - 1]
        if MISSING.fullmatch(first):
            marked[place] = False
        elif name in names or (is_number(name) and not first_is_name and len(plain)):
            continue
        elif any(rest) and not any(others[width - 1 :]):
            given = [it for it in zip(rest, numeric, strict=True) if not MISSING.fullmatch(it[0])]
            is_full = all(rest) or any(wanted for _, wanted in given)
            marked[place] = not (is_full and all(is_number(it) == wanted for it, wanted in given))
            if not marked[place] and first[1:2] == " " and len(plain):
                raise FileError(
                    f"row {rows[place]} may be a comment, or belong to a task named "
                    f"'{clipped(first)}'. Delete the row, or the #."
                )
    return marked


def _is_lost(row: list[str]) -> bool:
    """Whether a row is data that went missing, and so no header."""
    return all(MISSING.fullmatch(cell) or cell.lower().strip("+-") == "inf" for cell in row)


def _lacks_name(cell: str) -> bool:
    return bool(_NO_UNIT.fullmatch(cell))
