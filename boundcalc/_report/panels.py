"""Figures described as data. Bounds and simulations are both drawn from these."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from boundcalc._document import Text

TASKS, EXAMPLES = "tasks $n$", "examples per task $m$"

Kind = Literal[
    "line", "lower", "staircase", "curve", "measured", "above", "below", "missed", "solid", "hollow"
]
"""A formula's line, one that rules out what lies below it, and one in steps; sampled points, joined
or alone; points whose value lies beyond the mark; a cross on runs that never reached their goal;
and plain points."""


@dataclass(frozen=True)
class Series:
    label: Text
    kind: Kind
    points: Sequence[Sequence[Any]]
    """Each is (x, y) or (x, y, low, high). One whose y is None leaves a gap."""
    style: int | None = None
    """Which dashes or marker to take. By default the next in its panel."""

    @property
    def is_line(self) -> bool:
        return self.kind in ("line", "lower", "staircase")

    @property
    def present(self) -> list[Sequence[Any]]:
        return [point for point in self.points if point[1] is not None]


def series(
    label: str, kind: Kind, rows: Iterable[Mapping[str, Any]], *keys: str, style: int | None = None
) -> Series:
    return Series(label, kind, [[row.get(key) for key in keys] for row in rows], style)


@dataclass(frozen=True)
class Panel:
    """Labels may hold mathematics between dollar signs. `log` names the logarithmic axes."""

    title: Text
    xlabel: Text
    ylabel: Text
    series: Sequence[Series]
    log: str = ""
    from_zero: bool = False
    names: Sequence[str] = ()
    """For the places x = 0, 1, 2, ..., where these stand for kinds and not numbers."""


@dataclass(frozen=True)
class Map:
    """Values over a grid, in greys about `goal`, or as a `relief`. A row for each y."""

    title: str
    xlabel: str
    ylabel: str
    x: Sequence[int]
    y: Sequence[int]
    values: Sequence[Sequence[float]]
    goal: float
    relief: bool = False


Layout = Sequence[Sequence[Panel | Map]]
"""Rows of panels. One panel fills a column of a paper, and more fill a page's width."""
