"""Reads CSV files of numeric columns with a task column, as people really save them."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from boundcalc._files import PathLike, read_text
from boundcalc._words import clipped, did_you_mean, listed
from boundcalc.errors import FileError

NO_TASK_COLUMN = "none"

# A tie goes to the earlier one, because "a;1,5" splits at the comma too.
_DELIMITERS = ("\t", ";", "|", ",", " ")
_SAMPLED_CHARACTERS = 100_000
_LONGEST_NUMBER = 1000
_TASK_TITLE = re.compile(r"tasks?([ _.-]?(id|no\.?|nr\.?|number|name|label|index|#))?", re.I)
_GROUP_TITLE = re.compile(r"group|row|set|subject|problem|aufgabe|tâche|tarea|.*\btask\b.*", re.I)
_INDEX_TITLE = re.compile(r"|Unnamed: 0|index|#", re.I)
_REMARKS_TITLE = re.compile(r"(remark|note|comment|description)s?", re.I)
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.I)
_FRACTION = re.compile(r"[-+]?\d+/0*[1-9]\d*", re.ASCII)
_DECIMAL = {
    mark: re.compile(
        rf"[-+]?((\d+|[1-9]\d{{0,2}}([{group} '’]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"
        r"([eE][-+]?\d{1,3})?",
        re.ASCII,
    )
    for mark, group in (".,", ",.")
}
_PLAIN = str.maketrans(
    {"\u2212": "-", "\u2013": "-", "\xa0": " ", "\u202f": " ", "\ufeff": None, "\u200b": None}
)


@dataclass(frozen=True)
class TaskTable:
    """A file's rows, grouped by task in order of first appearance."""

    columns: tuple[str, ...]
    """The numeric columns' titles; 'column 2' and so on where the file has no header."""
    task_column: str | None
    """The title of the column that was read as the task, if any."""
    tasks: dict[str, list[tuple[Fraction, ...]]]
    row_numbers: dict[str, list[int]]
    """Where each row of `tasks` stands in the file, from 1, for messages."""


class _Row(NamedTuple):
    number: int
    cells: list[str]


def read_tasks(path: PathLike, task_column: str | int | None = None) -> TaskTable:
    """Read a table in which one column names the task and every other holds numbers.

    `task_column` is a title, a position from 1, or "none" for a file that is all one task. Without
    it the task column is the one so titled, else the one of text, else the first.
    """
    text = read_text(path)
    try:
        return _table(text, task_column)
    except FileError as error:
        raise FileError(f"{path}: {error}") from None


def _table(text: str, wanted: str | int | None) -> TaskTable:
    delimiter, rows = _split(text.translate(_PLAIN))
    header, body = _header_and_body(rows, wanted)
    width = len(header) if header else _usual_width(body)
    for row in body:
        if len(row.cells) > width:
            hint = " Quote numbers that have a decimal comma." if delimiter == "," else ""
            raise FileError(f"row {row.number} has {len(row.cells)} cells, not {width}.{hint}")
        row.cells.extend([""] * (width - len(row.cells)))
    titles = [title or f"column {i + 1}" for i, title in enumerate(header or [""] * width)]
    columns = [i for i in range(width) if not _is_padding(i, header, body)]
    task = _task_index(wanted, titles, columns, body, bool(header))
    columns = [i for i in columns if i != task]
    if not columns:
        raise FileError("there is no column of numbers beside the task column.")
    marks = _decimal_marks([row.cells[i] for row in body for i in columns], delimiter)
    table = TaskTable(
        tuple(titles[i] for i in columns), None if task is None else titles[task], {}, {}
    )
    for row in body:
        label = "1" if task is None else _label(row, task, titles[task])
        if row is body[-1] and _TOTAL.fullmatch(label) and label not in table.tasks:
            raise FileError(f"row {row.number} is a total, not an example. Delete it.")
        values = tuple(_value(row, i, titles[i], marks) for i in columns)
        table.tasks.setdefault(label, []).append(values)
        table.row_numbers.setdefault(label, []).append(row.number)
    _refuse_near_twins(table)
    return table


def _refuse_near_twins(table: TaskTable) -> None:
    spellings: dict[str, str] = {}
    for label, rows in table.row_numbers.items():
        other = spellings.setdefault(label.casefold().rstrip("."), label)
        if other != label:
            raise FileError(
                f"row {rows[0]} has task '{clipped(label)}', and row {table.row_numbers[other][0]} "
                f"has '{clipped(other)}'. Spell them alike, or rename one."
            )


def _split(text: str) -> tuple[str, list[_Row]]:
    """The delimiter under which most rows look like data, and the rows under it."""
    if declared := re.match(r'"?sep=(.)"?\n', text):
        return declared[1], _rows(text, declared[1])[1:]

    def fit(delimiter: str) -> tuple[int, int]:
        rows = _rows(text[:_SAMPLED_CHARACTERS], delimiter, strict=False)
        counts = [(_numbers_in(row), sum(map(bool, row.cells))) for row in rows]
        counts = [(numbers, cells) for numbers, cells in counts if numbers and cells > 1]
        return len(counts), sum(numbers + 1 >= cells for numbers, cells in counts)

    fits = {delimiter: fit(delimiter) for delimiter in _DELIMITERS}
    # Spaces occur in titles and labels, so they count only where whole rows read as data.
    fits[" "] = (fits[" "][1], fits[" "][1])
    best = max(fits, key=lambda delimiter: sum(fits[delimiter]))
    best = best if fits[best][0] else ","
    return best, _rows(text, best)


def _rows(text: str, delimiter: str, strict: bool = True) -> list[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows, number = [], 1
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append(_Row(number, cells))
            number = reader.line_num + 1
    except csv.Error:
        if strict:
            raise FileError(f"row {number} has an overlong cell. Is a quote left open?") from None
    return rows


def _header_and_body(rows: list[_Row], wanted: str | int | None) -> tuple[list[str], list[_Row]]:
    """Drop titles, comments and closing notes. A row that may be data is never dropped."""
    data = [row for row in rows if _numbers_in(row) and not _is_comment(row)]
    if not data:
        raise FileError("there are no rows of numbers. Expected a task and numbers on each row.")
    width = _usual_width(data)
    seen = Counter(cell for row in data for cell in row.cells if cell and not _is_number(cell))
    full = [row for row in data if len(row.cells) >= width]
    start = next((row for row in full if 2 * _numbers_in(row) >= width - 1), full[0])

    def titles(row: _Row) -> list[str]:
        cells = row.cells[1:] if row.cells[0] == "#" and len(row.cells) > width else row.cells
        return [re.sub(r"^#\s*(?=\w)", "", cell) for cell in cells]

    def names_task(row: _Row) -> bool:
        return len(row.cells) >= width and any(
            seen[title] <= 1
            and not _is_number(title)
            and (_TASK_TITLE.fullmatch(title) or title.lower() == str(wanted).lower())
            for title in titles(row)
        )

    def is_text(row: _Row) -> bool:
        return not _numbers_in(row) and not any(cell in seen for cell in row.cells)

    # A header may hold numbers, as in task,0,1; the title of the task column gives it away.
    above = [row for row in rows if row.number <= start.number]
    plain = [row for row in above if is_text(row) and len(row.cells) == width]
    plain = plain or [row for row in above[-2:] if is_text(row) and len(row.cells) > width > 1]
    plain = [row for row in plain if not _is_comment(row)]
    headers = [row for row in above if names_task(row)] or plain
    header = headers[-1] if headers else None
    body = [
        row
        for row in rows
        if not _is_comment(row)
        and not (header and (row.number <= header.number or row.cells == header.cells))
    ]

    def is_note(row: _Row) -> bool:
        filled = [cell for cell in row.cells if cell]
        return is_text(row) and len(filled) < max(width, 2) and "\n" not in "".join(filled)

    first = next((i for i, row in enumerate(body) if not is_note(row)), None)
    if first is None:
        raise FileError("there are no rows below the header.")
    while is_note(body[-1]):
        body.pop()
    return titles(header) if header else [], body[first:]


def _is_comment(row: _Row) -> bool:
    first = row.cells[0]
    return first == "#" or first.startswith("# ") or (first[:1] == "#" and not _numbers_in(row))


def _usual_width(rows: Sequence[_Row]) -> int:
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda width: (counts[width], width))


def _is_padding(index: int, header: list[str], body: list[_Row]) -> bool:
    """Remarks, an empty column without a title, or the row numbers of pandas and R."""
    title = header[index] if header else ""
    cells = [row.cells[index] for row in body]
    if header and index == 0 and _INDEX_TITLE.fullmatch(title):
        return not any(cells) or (all(map(str.isdigit, cells)) and len(set(cells)) == len(cells))
    return bool(_REMARKS_TITLE.fullmatch(title)) or not (title or any(cells))


def _task_index(
    wanted: str | int | None, titles: list[str], columns: list[int], body: list[_Row], titled: bool
) -> int | None:
    if wanted is not None:
        return _named_column(str(wanted).strip(), titles)
    for pattern in (_TASK_TITLE, _GROUP_TITLE):
        matches = [i for i in columns if pattern.fullmatch(titles[i])]
        if len(matches) > 1:
            raise FileError(f"{len(matches)} columns are titled as tasks. Name one by position.")
        if matches:
            return matches[0]
    for i in columns:
        if 2 * sum(_is_number(row.cells[i]) or not row.cells[i] for row in body) <= len(body):
            return i
    labels = [row.cells[columns[0]] for row in body]
    if not titled and not any(_is_number(c) and not re.fullmatch(r"\d+(\.0*)?", c) for c in labels):
        return columns[0]
    raise FileError(
        f"cannot tell which of {clipped(listed([titles[i] for i in columns]))} holds the task. "
        f"Name the task column, or give '{NO_TASK_COLUMN}' for it if all rows are one task."
    )


def _named_column(name: str, titles: list[str]) -> int | None:
    lowered = [title.lower() for title in titles]
    for known, key in ((titles, name), (lowered, name.lower())):
        if key in known:
            return known.index(key)
    if name.lower() == NO_TASK_COLUMN:
        return None
    if re.fullmatch(r"[0-9]{1,9}", name) and 1 <= int(name) <= len(titles):
        return int(name) - 1
    hint = did_you_mean(name, titles) or f" The columns are {clipped(listed(titles))}."
    raise FileError(f"there is no column '{clipped(name)}'.{hint}")


def _label(row: _Row, index: int, title: str) -> str:
    label = " ".join(unicodedata.normalize("NFKC", row.cells[index]).split())
    if not label:
        raise FileError(f"row {row.number} has no task in {clipped(title)}. Fill it in.")
    # Spreadsheets and numpy.savetxt write task 1 as 1.0 or 1.000e+00.
    if re.fullmatch(r"\d{1,15}([.,]0*|\.\d{1,30}[eE]\+?\d\d?)", label, re.ASCII):
        value = Fraction(label.replace(",", "."))
        return str(value) if value.denominator == 1 else label
    return label


def _readings(cell: str) -> str:
    """The decimal marks under which the cell is a number."""
    if len(cell) > _LONGEST_NUMBER:
        return ""
    if _FRACTION.fullmatch(cell):
        return ".,"
    return "".join(mark for mark, pattern in _DECIMAL.items() if pattern.fullmatch(cell))


def _is_number(cell: str) -> bool:
    return bool(_readings(cell))


def _numbers_in(row: _Row) -> int:
    return sum(map(_is_number, row.cells))


def _decimal_marks(cells: list[str], delimiter: str) -> str:
    """The marks that count as decimal in a cell that reads two ways, such as 1,234."""
    shown = {marks for cell in set(cells) if len(marks := _readings(cell)) == 1}
    if shown:
        return shown.pop() if len(shown) == 1 else ""
    present = {mark for cell in cells for mark in ".," if mark in cell}
    if len(present) == 2:
        return ""
    return "," if present == {","} and delimiter == ";" else "." if present != {","} else ""


def _value(row: _Row, index: int, title: str, decimal_mark: str) -> Fraction:
    cell = row.cells[index]
    marks = _readings(cell)
    if len(marks) == 2 and ("." in cell or "," in cell):
        marks = decimal_mark
        if not marks:
            decimal, whole = cell.replace(",", ".") + "0", re.sub("[.,]", "", cell)
            raise FileError(
                f"row {row.number}, {clipped(title)}: '{cell}' may be a decimal or have a "
                f"thousands separator. Write {decimal} or {whole}."
            )
    if not marks:
        cause = f"'{clipped(cell, 40)}' is not a number" if cell else "the value is missing"
        raise FileError(
            f"row {row.number}, {clipped(title)}: {cause}. Write one such as 3, -0.25 or 1/3."
        )
    return Fraction(re.sub(rf"[^-+\deE/{marks[0]}]", "", cell).replace(",", "."))
