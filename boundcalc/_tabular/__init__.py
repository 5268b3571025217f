"""Reads tables as people really save them. Pandas splits the cells; this module finds the header,
and says what a cell means. Where a file reads two ways it is refused, with the row and the cause.
"""

import io
import os
from collections.abc import Collection

from boundcalc._files import decoded, read_text
from boundcalc._tabular.cells import MISSING, is_fractional, is_number
from boundcalc._tabular.layout import read_table
from boundcalc._tabular.table import TARGET_TITLES, TASK_TITLE, Cells, Column, Table, frame_table

__all__ = [
    "MISSING",
    "TARGET_TITLES",
    "TASK_TITLE",
    "Cells",
    "Column",
    "Table",
    "as_table",
    "is_fractional",
    "is_number",
    "read_table",
]


def as_table(data: object, expected: Collection[str] = ()) -> Table:
    """From a file, open or by its path, or from a data frame or its like."""
    if isinstance(data, str | os.PathLike):
        return read_table(read_text(data), str(data), expected)
    if isinstance(data, io.IOBase):
        content = data.read()
        text = decoded(content.encode() if isinstance(content, str) else content, "the file")
        return read_table(text, "the file", expected)
    return frame_table(data)
