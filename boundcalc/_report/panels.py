"""Figures of measurements, described as data and drawn in the style of all plots."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

TASKS, EXAMPLES = "tasks $n$", "examples per task $m$"

Kind = Literal["line", "measured", "curve", "above", "below", "missed", "solid", "hollow"]
"""A formula's line; sampled points, alone or joined; points whose value lies beyond the mark; a
cross on runs that never reached their goal; and plain points."""

_MARKERS = "osD^vP"
_OWN_MARKERS = {"above": "^", "below": "v", "missed": "x"}
_DASH_PATTERNS = 6
_MOST_TICKS = 8
_AXES_INCHES, _LEGEND_LINE_INCHES = 2.35, 0.15
_LETTERS_IN_HALF_A_COLUMN = 22


@dataclass(frozen=True)
class Series:
    label: str
    kind: Kind
    points: Sequence[Sequence[Any]]
    """Each is (x, y) or (x, y, low, high). One whose y is None is left out."""
    style: int | None = None
    """Which dashes or marker to take. By default the next in its panel."""


def series(
    label: str, kind: Kind, rows: Iterable[Mapping[str, Any]], *keys: str, style: int | None = None
) -> Series:
    return Series(label, kind, [[row.get(key) for key in keys] for row in rows], style)


@dataclass(frozen=True)
class Panel:
    """Labels may hold mathematics between dollar signs. `log` names the logarithmic axes."""

    title: str
    xlabel: str
    ylabel: str
    series: Sequence[Series]
    log: str = ""
    from_zero: bool = False

    def draw(self, axes: "Axes") -> None:
        from matplotlib.ticker import MaxNLocator, NullLocator

        across, lines, marks = set(), 0, 0
        for each in self.series:
            if points := [point for point in each.points if point[1] is not None]:
                rank = lines if each.kind == "line" else marks
                _draw_series(axes, each, points, rank if each.style is None else each.style)
                lines, marks = lines + (each.kind == "line"), marks + (each.kind != "line")
                across |= {point[0] for point in points if each.kind != "line" or len(points) < 99}
        for name in self.log:
            axes.set(**{f"{name}scale": "log"})
        if all(isinstance(x, int) for x in across) and "x" not in self.log:
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        elif "x" in self.log and len(across) <= _MOST_TICKS:
            axes.set_xticks(sorted(across), [f"{x:,.6g}" for x in sorted(across)])
            axes.xaxis.set_minor_locator(NullLocator())
        if self.from_zero:
            axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
        axes.grid(color="0.9", linewidth=0.4)
        axes.set_axisbelow(True)


def _draw_series(axes: "Axes", each: Series, points: list[Sequence[Any]], rank: int) -> None:
    x, y = ([float(point[i]) for point in points] for i in (0, 1))
    look: dict[str, Any] = {"label": each.label}
    if each.kind in ("line", "curve"):
        look |= _line_look(rank)
    if each.kind == "line":
        # The dashes start over after six lines, so marks tell the later ones apart.
        marker = "x" if rank >= _DASH_PATTERNS else "." if len(x) <= _MOST_TICKS else ""
        axes.plot(x, y, marker=marker, **look)
        return
    spans = [
        (0, 0) if None in (ends := point[2:] or [None]) else (at - ends[0], ends[1] - at)
        for at, point in zip(y, points, strict=True)
    ]
    look = {"color": "black", "linestyle": "none", "zorder": 3, "markeredgewidth": 0.8} | look
    look["marker"] = _OWN_MARKERS.get(each.kind, _MARKERS[rank % len(_MARKERS)])
    if each.kind == "missed":
        look["markersize"] = 8
    look["markerfacecolor"] = {"solid": "black", "hollow": "none"}.get(each.kind, "white")
    bars = [*zip(*spans, strict=True)] if any(map(any, spans)) else None
    axes.errorbar(x, y, bars, elinewidth=0.7, capsize=1.5, **look)


def _line_look(rank: int) -> dict[str, Any]:
    import matplotlib

    looks = [*matplotlib.rcParams["axes.prop_cycle"]]
    return dict(looks[rank % len(looks)])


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

    def draw(self, axes: Any) -> None:
        import numpy as np
        from matplotlib.colors import LogNorm

        values = np.array(self.values)
        if self.relief:
            look = {"color": "white", "edgecolor": "black", "linewidth": 0.4, "shade": False}
            axes.plot_surface(*np.meshgrid(self.x, self.y), values, **look)
            axes.view_init(elev=22, azim=38)
            axes.tick_params(pad=0)
            return
        scale = LogNorm(self.goal / 30, min(self.goal * 30, 1), clip=True)
        shown = values.clip(scale.vmin)
        image = axes.imshow(shown, norm=scale, cmap="Greys", origin="lower", aspect="auto")
        axes.figure.colorbar(image, ax=axes, extend="both").ax.axhline(self.goal, color="black")
        rows, columns = np.nonzero(values < self.goal)
        axes.plot(columns, rows, "k.", markersize=2.5, label=f"below {self.goal:g}")
        for set_ticks, ticks in ((axes.set_xticks, self.x), (axes.set_yticks, self.y)):
            step = -(-len(ticks) // _MOST_TICKS)
            set_ticks(range(0, len(ticks), step), [*map(str, ticks[::step])])


Layout = Sequence[Sequence[Panel | Map]]
"""Rows of panels. One panel fills a column of a paper, and more fill a page's width."""


def draw_panels(layout: Layout, caption: str) -> "Figure":
    """`caption` states the fixed values, and is shown as it stands."""
    from textwrap import fill

    from boundcalc._report.figure import COLUMN_WIDTH, PAGE_WIDTH, styled_figure

    is_wide = max(map(len, layout)) > 1
    caption = fill(caption, 125 if is_wide else 58)
    legends = [max(_legend_shape(panel, len(row))[1] for panel in row) for row in layout]
    heights = [_AXES_INCHES + _LEGEND_LINE_INCHES * lines for lines in legends]
    height = sum(heights) + _LEGEND_LINE_INCHES * (caption.count("\n") + 1)
    with styled_figure(PAGE_WIDTH if is_wide else COLUMN_WIDTH, height) as figure:
        figure.suptitle(caption, x=0.01, ha="left", fontsize=7, parse_math=False)
        strips = figure.subfigures(len(layout), height_ratios=heights, squeeze=False)[:, 0]
        for strip, row in zip(strips, layout, strict=True):
            for place, panel in zip(strip.subfigures(1, len(row), False)[0], row, strict=True):
                is_relief = isinstance(panel, Map) and panel.relief
                axes = place.add_subplot(projection="3d" if is_relief else None)
                panel.draw(axes)
                axes.set(xlabel=panel.xlabel, ylabel=panel.ylabel)
                axes.set_title(panel.title, loc="left", fontsize=8)
                if axes.get_legend_handles_labels()[0]:
                    columns, _ = _legend_shape(panel, len(row))
                    place.legend(loc="outside lower center", ncols=columns, handlelength=3)
    return figure


def _legend_shape(panel: Panel | Map, neighbours: int) -> tuple[int, int]:
    """Its columns and its lines."""
    if isinstance(panel, Map):
        return 1, 1
    shown = [each for each in panel.series if any(point[1] is not None for point in each.points)]
    lengths = [len(each.label) for each in shown if each.label]
    room = _LETTERS_IN_HALF_A_COLUMN * 2 // max(neighbours, 2)
    columns = 2 if max(lengths, default=0) <= room else 1
    return columns, -(-len(lengths) // columns)
