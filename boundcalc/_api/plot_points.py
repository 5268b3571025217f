"""Reads measured points for a plot: a simulation's result, its JSON, or a CSV file."""

import json
import math
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from flint import fmpq

from boundcalc._document import Phrase, with_maths
from boundcalc._files import PathLike, read_text
from boundcalc._formula.names import canonical_name
from boundcalc._model import Variable
from boundcalc._report.plot import Curve
from boundcalc._report.plot_curves import Drawn, Sweep
from boundcalc._stored import Format
from boundcalc._tabular import MISSING, read_table
from boundcalc._values import as_fraction, exact, quoted
from boundcalc._words import clipped, listed
from boundcalc.errors import FileError, LimitError, RangeError

MAX_ROWS = 10_000
_NEWEST_VERSION = 1

Row: TypeAlias = dict[str, Fraction | None]


class Simulation(Protocol):
    def to_json(self) -> Any: ...


Points: TypeAlias = PathLike | Simulation


def sampled_curves(
    source: Points,
    name: str | None,
    x: Variable,
    y: Variable,
    fixed: Mapping[str, Any],
    sweeps: Sequence[Sweep],
) -> Drawn:
    """Rows that were measured at other values than the plot's are left out, and counted."""
    if not (hasattr(source, "to_json") or isinstance(source, str | os.PathLike)):
        raise FileError("points are a simulation's result, or the path of a CSV or JSON file.")
    where = "the simulation" if hasattr(source, "to_json") else str(source)
    settings = [(sweep.setting, sweep.label) for sweep in sweeps] or [({}, Phrase())]
    bars = [(f"{y.name}_low", f"{y.name}_high"), ("low", "high")]
    wanted = {x.name, y.name, *fixed, *settings[0][0], *bars[0], *bars[1], "unreached"}
    rows, is_simulated = _read(source, where, x.name, y.name, wanted)
    complete = [row for row in rows if row.get(x.name) is not None and row.get(y.name) is not None]
    if not settings[0][0].keys() <= rows[0].keys():
        settings = [({}, Phrase())]
    title = name or ("simulated" if is_simulated else Path(where).stem)
    drawn, kept = Drawn([], []), 0
    for setting, label in settings:
        chosen = [row for row in complete if _matches(row, {**fixed, **setting})]
        kept += len(chosen)
        for is_low, remark in ((False, ""), (True, ", goal not always reached")):
            if part := [row for row in chosen if bool(row.get("unreached")) == is_low]:
                curve = _curve(with_maths(title) + label + remark, part, x.name, y.name, bars)
                drawn.curves.append(replace(curve, _has_missed=is_low))
    if not kept:
        others = listed(name for name in (*fixed, *settings[0][0]) if name in rows[0])
        cause = f"at the plot's {others}" if complete else f"with both {x.name} and {y.name}"
        raise FileError(f"{where} has no row {cause}. Plot the values that it was made with.")
    causes = {
        f"lack {x.name} or {y.name}, and are left out": len(rows) - len(complete),
        "were measured at other values, and are left out": len(complete) - kept,
        "hold runs that never reached the goal, so they read too low": sum(
            bool(row.get("unreached")) for row in complete
        ),
    }
    drawn.notes.append(
        f"The points of {where} are measured, not certified, and need not measure what the bounds "
        "guarantee."
    )
    drawn.notes.extend(f"{n} of its {len(rows)} rows {why}." for why, n in causes.items() if n)
    return drawn


def _matches(row: Row, values: Mapping[str, Any]) -> bool:
    for name, value in values.items():
        if (found := row.get(name)) is not None and isinstance(value, int | Fraction | fmpq):
            asked = as_fraction(value)
            if abs(found - asked) * 10**9 > abs(asked):
                return False
    return True


def _curve(
    label: Phrase, rows: Sequence[Mapping[str, Any]], x: str, y: str, bars: list[tuple[str, str]]
) -> Curve:
    rows = sorted(rows, key=lambda row: row[x])

    def column(name: str) -> tuple[Any, ...]:
        return tuple(int(row[name]) if row[name].denominator == 1 else row[name] for row in rows)

    # A plain low and high may belong to the quantity on the other axis.
    for low, high in bars:
        barred = [row for row in rows if None not in (row.get(low), row.get(high))]
        if barred and all(row[low] <= row[y] <= row[high] for row in barred):
            rows = [
                row
                if None not in (row.get(low), row.get(high))
                else {**row, low: row[y], high: row[y]}
                for row in rows
            ]
            intervals = tuple(zip(column(low), column(high), strict=True))
            return Curve(label, "sampled", column(x), column(y), intervals)
    return Curve(label, "sampled", column(x), column(y))


def _read(source: Points, where: str, x: str, y: str, wanted: set[str]) -> tuple[list[Row], bool]:
    text = json.dumps(source.to_json()) if hasattr(source, "to_json") else read_text(source)

    def chosen(titles: Collection[str]) -> dict[str, str]:
        return _columns(titles, x, y, wanted)

    table = None if re.match(r"\s*(\{|\[\s*\{)", text) else read_table(text, where, (x, y))
    try:
        if table is None:
            return _json_rows(text, chosen)
        places = {name: table.header.index(title) for name, title in chosen(table.header).items()}
    except FileError as error:
        raise FileError(f"{where}: {error}") from None
    _check_size(range(len(table)))
    columns = [table.exact(place, missing=True) for place in places.values()]
    return [dict(zip(places, row, strict=True)) for row in zip(*columns, strict=True)], False


def _columns(titles: Collection[str], x: str, y: str, wanted: set[str]) -> dict[str, str]:
    """The title of each wanted name. Case matters only where two titles differ by nothing else."""
    names = [
        (canonical_name(re.sub(r"[ -]+", "_", title[:100].strip())), title) for title in titles
    ]
    found = {}
    for name in wanted:
        exact = [title for read, title in names if read == name]
        near = [
            t for read, t in names if read not in wanted and canonical_name(read.lower()) == name
        ]
        if len(exact or near) > 1:
            raise FileError(f"two columns are titled {name}. Rename one.")
        if exact or (near and (name in (x, y) or len(name) > 1)):
            found[name] = (exact or near)[0]
    for name in (x, y):
        if name not in found:
            has = f"Its columns are {clipped(listed(titles))}." if titles else "It has no header."
            raise FileError(f"there is no column {name}. {has} Title the two to plot {x} and {y}.")
    return found


def _check_size(rows: Sequence[object]) -> None:
    if len(rows) > MAX_ROWS:
        raise LimitError(f"a plot takes up to {MAX_ROWS:,} measured points from one file.")


def _json_rows(
    text: str, chosen: Callable[[Collection[str]], dict[str, str]]
) -> tuple[list[Row], bool]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        raise FileError("it is not whole JSON. Write it again.") from None
    document = data if isinstance(data, dict) else {"rows": data}
    is_ours = str(document.get("format")).startswith("boundcalc")
    if is_ours:
        Format(document["format"], _NEWEST_VERSION).checked(document, "it")
    records = document.get("rows")
    if not (records and isinstance(records, list) and all(isinstance(r, dict) for r in records)):
        raise FileError('it has no list of objects under "rows", as sim samples and surface write.')
    _check_size(records)
    if isinstance(network := document.get("network"), dict):
        records = [network | record for record in records]
    columns = chosen(dict.fromkeys(key for record in records for key in record))
    rows = [
        {name: _json_number(record.get(key), number, key) for name, key in columns.items()}
        for number, record in enumerate(records, start=1)
    ]
    return rows, is_ours


def _json_number(value: object, row: int, key: str) -> Fraction | None:
    if value in (None, math.inf) or MISSING.fullmatch(str(value).strip()):
        return None
    try:
        return exact(str(value), key)
    except RangeError:
        raise FileError(f"row {row}, {clipped(key)}: {quoted(value)} is not a number.") from None
