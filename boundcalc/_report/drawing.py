"""Draws panels so that their curves stay apart at a column's width and in greyscale."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import matplotlib
import mpmath
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from boundcalc._document import Text, with_maths
from boundcalc._report.figure import COLUMN_WIDTH, PAGE_WIDTH, in_style
from boundcalc._report.panels import Layout, Map, Panel, Series
from boundcalc._report.plot_labels import fitted
from boundcalc.errors import LimitError

_MARKERS = "osD^vP"
_OWN_MARKERS = {"above": "^", "below": "v", "missed": "x"}
_LARGEST_EXPONENT = 150
_MOST_MARKED_POINTS = 12
_MOST_TICKS = 8
_POINTS_PER_INCH = 72
# In points.
_TEXT_SIZE, _SMALL_SIZE, _LEGEND_HANDLE, _MARGIN = 8, 7, 50, 60
# In inches.
_AXES_HEIGHT, _LINE_HEIGHT = 2.35, 0.15


@in_style()
def draw(layout: Layout, caption: Text, width: float | None = None) -> Figure:
    """`caption` states the fixed values. `width` is in inches."""
    most = max(map(len, layout))
    width = width or (PAGE_WIDTH if most > 1 else COLUMN_WIDTH)
    figure = Figure(layout="constrained")
    strips = figure.subfigures(len(layout), squeeze=False)[:, 0]
    plain = _AXES_HEIGHT * math.sqrt(width / most / COLUMN_WIDTH)
    heights = []
    for strip, row in zip(strips, layout, strict=True):
        places = zip(strip.subfigures(1, len(row), False)[0], row, strict=True)
        lines = max(_panel(place, panel, width / len(row), plain) for place, panel in places)
        heights.append(plain + _LINE_HEIGHT * lines)
    strips[0]._subplotspec.get_gridspec().set_height_ratios(heights)
    if note := fitted(caption, 0.95 * width * _POINTS_PER_INCH, _SMALL_SIZE).text:
        figure.supxlabel(note, fontsize=_SMALL_SIZE)
    figure.set_size_inches(width, sum(heights) + _LINE_HEIGHT * len(note.splitlines()))
    return figure


def _panel(place: SubFigure, panel: Panel | Map, width: float, height: float) -> int:
    """Returns the number of lines that its title and legend add to the height."""
    room = width * _POINTS_PER_INCH
    axes = place.add_subplot(projection="3d" if isinstance(panel, Map) and panel.relief else None)
    names = _map(axes, panel) if isinstance(panel, Map) else _curves(axes, panel)
    if isinstance(panel, Panel) and panel.names:
        axes.set_xticks(range(len(panel.names)), panel.names)
        axes.set_xlim(-0.5, len(panel.names) - 0.5)
    axes.set_xlabel(fitted(names.xlabel, room - _MARGIN, _TEXT_SIZE).text)
    axes.set_ylabel(fitted(names.ylabel, height * _POINTS_PER_INCH - 40, _TEXT_SIZE).text)
    title = fitted(panel.title, room - _MARGIN, _TEXT_SIZE).text
    axes.set_title(title, loc="left", fontsize=_TEXT_SIZE)
    lines = float(len(title.splitlines()))
    if names.legend:
        entries = [fitted(label, room - _LEGEND_HANDLE, _SMALL_SIZE) for _, label in names.legend]
        widest = max(entry.width for entry in entries) + _LEGEND_HANDLE
        columns = max(1, min(3, len(entries), int(room / widest)))
        handles, labels = [handle for handle, _ in names.legend], [entry.text for entry in entries]
        for handle, label in zip(handles, labels, strict=True):
            handle.set_label(label)
        place.legend(handles, labels, loc="outside lower center", ncols=columns, handlelength=3)
        lines += sum(label.count("\n") + 1 for label in labels) / columns
    return math.ceil(lines)


class _Names(NamedTuple):
    xlabel: Text
    ylabel: Text
    legend: list[tuple[Any, Text]]


class _Scale(NamedTuple):
    """An exponent scale is log10 on a linear axis, for numbers that a float cannot hold."""

    kind: Literal["log", "linear", "exponent"]
    is_whole: bool

    def positions(self, numbers: Iterable[Any]) -> list[float]:
        place = _log10 if self.kind == "exponent" else float
        return [math.nan if number is None else place(number) for number in numbers]

    def named(self, label: Text) -> Text:
        return (
            with_maths(r"$\log_{10}$ of ") + with_maths(label) if self.kind == "exponent" else label
        )


def _log10(number: Any) -> float:
    if isinstance(number, Fraction):
        return math.log10(abs(number.numerator)) - math.log10(number.denominator)
    return float(mpmath.log10(abs(mpmath.mpf(number))))


def _scale(numbers: Sequence[Any], is_log: bool) -> _Scale:
    sizes = [_log10(number) for number in numbers if number != 0]
    is_extreme = any(abs(size) > _LARGEST_EXPONENT for size in sizes)
    if is_extreme and all(number > 0 for number in numbers) and all(map(math.isfinite, sizes)):
        return _Scale("exponent", False)
    if any(_LARGEST_EXPONENT < size < math.inf for size in sizes):
        raise LimitError("the values are too large for an axis. Plot their logarithm instead.")
    return _Scale("log" if is_log else "linear", all(isinstance(n, int) for n in numbers))


def _curves(axes: Axes, panel: Panel) -> _Names:
    shown = [each for each in panel.series if each.present]
    xs = [point[0] for each in shown for point in each.points]
    across = _scale(xs, "x" in panel.log)
    if marked := [point[0] for each in shown if not each.is_line for point in each.points]:
        across = across._replace(is_whole=all(isinstance(x, int) for x in marked))
    up = _scale([point[1] for each in shown for point in each.present], "y" in panel.log)
    axes.set_xscale("log" if across.kind == "log" else "linear")
    axes.set_yscale("log" if up.kind == "log" else "linear")
    legend = []
    ranks: Counter[bool] = Counter()
    for each in shown:
        rank = ranks[each.is_line] if each.style is None else each.style
        ranks[each.is_line] += 1
        handle = (_line if each.is_line else _marks)(axes, each, across, up, rank)
        legend += [(handle, each.label)] if each.label else []
    if panel.from_zero:
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    _shade_below(axes, [each for each in shown if each.kind == "lower"], across, up)
    _set_ticks(axes.xaxis, across, sorted(set(across.positions(xs))))
    _set_ticks(axes.yaxis, up, [])
    axes.grid(color="0.9", linewidth=0.4)
    axes.set_axisbelow(True)
    return _Names(across.named(panel.xlabel), up.named(panel.ylabel), legend)


def _dashes(rank: int) -> dict[str, Any]:
    looks = [*matplotlib.rcParams["axes.prop_cycle"]]
    # The dashes start over after six lines, so marks tell the later ones apart.
    return {**looks[rank % len(looks)], "marker": "x" if rank >= len(looks) else ""}


def _line(axes: Axes, each: Series, across: _Scale, up: _Scale, rank: int) -> Any:
    xs, ys = ([point[i] for point in each.points] for i in (0, 1))
    look = _dashes(rank)
    look["drawstyle"] = "steps-post" if each.kind == "staircase" else "default"
    if look["marker"]:
        look["markevery"] = max(1, len(ys) // _MOST_MARKED_POINTS)
    elif len(ys) <= _MOST_MARKED_POINTS or each.kind == "staircase":
        look["marker"] = "."
    elif alone := [i for i in range(len(ys)) if _stands_alone(ys, i)]:
        look |= {"marker": ".", "markevery": alone}
    return axes.plot(across.positions(xs), up.positions(ys), **look)[0]


def _stands_alone(values: Sequence[Any], index: int) -> bool:
    """A point between two gaps, which a line would not show."""
    nearby = values[max(index - 1, 0) : index + 2]
    return values[index] is not None and sum(value is not None for value in nearby) == 1


def _marks(axes: Axes, each: Series, across: _Scale, up: _Scale, rank: int) -> Any:
    points = each.present
    ys = up.positions(point[1] for point in points)
    ends = [(p[1], p[1]) if None in (p[2:] or [None]) else p[2:] for p in points]
    bars = None
    if all(low > 0 or up.kind != "exponent" for low, _ in ends):
        bars = np.abs(np.array([up.positions(side) for side in zip(*ends, strict=True)]) - ys)
    look = _dashes(rank) if each.kind == "curve" else {"color": "black", "linestyle": "none"}
    is_filled = each.kind == "solid" or rank >= len(_MARKERS)
    look |= {
        "marker": _OWN_MARKERS.get(each.kind, _MARKERS[rank % len(_MARKERS)]),
        "markersize": 8 if each.kind == "missed" else 3.5,
        "markerfacecolor": "none" if each.kind == "hollow" else "black" if is_filled else "white",
    }
    xs, bars = across.positions(p[0] for p in points), bars if np.any(bars) else None
    return axes.errorbar(
        xs, ys, bars, markeredgewidth=0.8, elinewidth=0.7, capsize=1.5, zorder=3, **look
    )


def _shade_below(axes: Axes, lower: Sequence[Series], across: _Scale, up: _Scale) -> None:
    """What a lower bound rules out. With several, the shading would not say whose it is."""
    if len(lower) == 1:
        bottom, top = axes.get_ylim()
        xs, ys = zip(*lower[0].points, strict=True)
        axes.fill_between(
            across.positions(xs), up.positions(ys), bottom, color="0.88", lw=0, zorder=0
        )
        axes.set_ylim(bottom, top)


def _set_ticks(axis: Axis, scale: _Scale, used: Sequence[float]) -> None:
    """A few values that lie well apart on a log axis are its ticks."""
    low, high = axis.get_view_interval()
    if scale.kind != "log":
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=scale.is_whole))
        return
    is_plain = low >= 1e-4 and high < 1e6
    if is_plain and used and _are_ticks(used, high / low):
        axis.set_ticks(used)
    elif high / low < 100:
        # Within two decades, powers of ten alone would leave one label or none.
        bins = 3 if isinstance(axis, XAxis) and not 0.01 < high < 1e4 else 4
        few = MaxNLocator(bins, steps=[1, 2, 5, 10], integer=scale.is_whole)
        subs = (1, 2, 5) if high / low < 20 else (1, 3)
        axis.set_major_locator(few if high / low < 6 else LogLocator(subs=subs))
    else:
        return
    axis.set_major_formatter("{x:,.12g}" if is_plain else FuncFormatter(_scientific))
    axis.set_minor_locator(NullLocator())


def _are_ticks(values: Sequence[float], span: float) -> bool:
    room = span ** (0.03 * (1 + max(len(f"{value:,.12g}") for value in values)))
    return values[0] > 0 and all(high > room * low for low, high in pairwise(values))


def _scientific(value: float, position: object) -> str:
    mantissa, exponent = f"{value:.11e}".split("e")
    return rf"${float(mantissa):.12g} \times 10^{{{int(exponent)}}}$".replace(r"$1 \times ", "$")


def _map(axes: Any, grid: Map) -> _Names:
    values = np.array(grid.values)
    if grid.relief:
        look = {"color": "white", "edgecolor": "black", "linewidth": 0.4, "shade": False}
        axes.plot_surface(*np.meshgrid(grid.x, grid.y), values, **look)
        axes.view_init(elev=22, azim=38)
        axes.set_box_aspect(None, zoom=0.88)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(4, integer=True))
            axis.labelpad = -4
        axes.tick_params(pad=-2)
        return _Names(grid.xlabel, grid.ylabel, [])
    scale = LogNorm(grid.goal / 30, min(grid.goal * 30, 1), clip=True)
    shown = values.clip(grid.goal / 30)
    image = axes.imshow(shown, norm=scale, cmap="Greys", origin="lower", aspect="auto")
    axes.figure.colorbar(image, ax=axes, extend="both").ax.axhline(grid.goal, color="black")
    rows, columns = np.nonzero(values < grid.goal)
    (dots,) = axes.plot(columns, rows, "k.", markersize=2.5)
    for set_ticks, ticks in ((axes.set_xticks, grid.x), (axes.set_yticks, grid.y)):
        step = -(-len(ticks) // _MOST_TICKS)
        set_ticks(range(0, len(ticks), step), [*map(str, ticks[::step])])
    return _Names(grid.xlabel, grid.ylabel, [(dots, f"below {grid.goal:g}")])
