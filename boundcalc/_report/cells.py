"""Rows of text as CSV."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence

Row = Sequence[str]

_NUMBER = re.compile(r"[-+]?(\d[\d,]*\.?\d*|\.\d+)([eE][-+]?\d+)?")


def as_csv(header: Row, rows: Iterable[Row]) -> str:
    """CSV in which no cell is a formula to a spreadsheet."""
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerows([_defused(cell) for cell in row] for row in [header, *rows])
    return output.getvalue()


def records_as_csv(records: Sequence[Mapping[str, object]]) -> str:
    """One row for each record, under the first one's keys."""
    return as_csv(list(records[0]), [[*map(_cell, record.values())] for record in records])


def _cell(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def _defused(cell: str) -> str:
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell)
    return "'" + cell if is_formula else cell
