"""Draws curves so that they stay apart at column width and in greyscale."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple

import mpmath
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from boundcalc._model import Variable
from boundcalc._report.figure import COLUMN_WIDTH, in_style, styled_figure
from boundcalc._report.plot import Curve, Look, Number
from boundcalc._report.plot_labels import axis_label, fitted
from boundcalc.errors import LimitError

_DASH_PATTERNS = 6
_MARKERS = "osD^vP"
_LARGEST_EXPONENT = 150
_POINTS_PER_INCH = 72
# In points.
_TEXT_SIZE, _LEGEND_SIZE, _LEGEND_HANDLE, _MARGIN = 8, 7, 50, 60
# In inches.
_AXES_HEIGHT, _LEGEND_LINE = 2.35, 0.15
_MOST_MARKED_POINTS = 12


class Scale(NamedTuple):
    """ "exponent" is log10 on a linear axis, for numbers that a float cannot hold."""

    kind: Literal["log", "linear", "exponent"]
    is_whole: bool

    def positions(self, numbers: Iterable[Number | None]) -> list[float]:
        place = _log10 if self.kind == "exponent" else float
        return [math.nan if number is None else place(number) for number in numbers]


def _log10(number: Number) -> float:
    if isinstance(number, Fraction):
        return math.log10(abs(number.numerator)) - math.log10(number.denominator)
    return float(mpmath.log10(abs(mpmath.mpf(number))))


def scale_for(numbers: Sequence[Number], is_linear: bool) -> Scale:
    """Logarithmic unless asked otherwise, or unless a value is 0 or negative."""
    sizes = [_log10(number) for number in numbers if number != 0]
    is_positive = all(number > 0 for number in numbers)
    is_whole = all(isinstance(number, int) for number in numbers)
    is_extreme = any(abs(size) > _LARGEST_EXPONENT for size in sizes)
    if is_extreme and is_positive and all(map(math.isfinite, sizes)):
        return Scale("exponent", False)
    if any(size > _LARGEST_EXPONENT for size in sizes):
        raise LimitError("the values are too large for an axis. Plot their logarithm instead.")
    return Scale("log" if is_positive and not is_linear else "linear", is_whole)


@in_style()
def draw(curves: Sequence[Curve], x: Variable, y: Variable, look: Look) -> Figure:
    across = scale_for([value for curve in curves for value in curve.x], "x" in look.linear)
    up = scale_for([v for curve in curves for v in curve.y if v is not None], "y" in look.linear)
    room = look.width * _POINTS_PER_INCH
    entries = [fitted(curve._label, room - _LEGEND_HANDLE, _LEGEND_SIZE) for curve in curves]
    labels = [entry.text for entry in entries]
    title = fitted(look.title, room - _MARGIN, _TEXT_SIZE).text
    columns = max(1, min(3, int(room / (max(entry.width for entry in entries) + _LEGEND_HANDLE))))
    lines = sum(label.count("\n") + 1 for label in labels) / columns + len(title.splitlines())
    panel = _AXES_HEIGHT * math.sqrt(look.width / COLUMN_WIDTH)
    height = panel + _LEGEND_LINE * math.ceil(lines)

    def name(variable: Variable, scale: Scale, length: float) -> str:
        label = axis_label(variable, scale.kind == "exponent")
        return fitted(label, length - _MARGIN, _TEXT_SIZE).text

    with styled_figure(look.width, height) as figure:
        axes = figure.subplots()
        axes.set_xscale("log" if across.kind == "log" else "linear")
        axes.set_yscale("log" if up.kind == "log" else "linear")
        handles = []
        for index, curve in enumerate(curves):
            is_line = curve.kind not in ("sampled", "design")
            rank = sum((c.kind not in ("sampled", "design")) == is_line for c in curves[:index])
            handles.append((_line if is_line else _marks)(axes, curve, across, up, rank))
        _shade_below(axes, [curve for curve in curves if curve.kind == "lower"], across, up)
        axes.set_xlabel(name(x, across, room))
        axes.set_ylabel(name(y, up, (panel + 0.3) * _POINTS_PER_INCH))
        axes.set_title(title, loc="left", fontsize=_TEXT_SIZE)
        _set_ticks(axes.xaxis, across)
        _set_ticks(axes.yaxis, up)
        axes.grid(color="0.9", linewidth=0.4)
        axes.set_axisbelow(True)
        figure.legend(handles, labels, loc="outside lower center", ncols=columns, handlelength=3)
    return figure


def _line(axes: Axes, curve: Curve, across: Scale, up: Scale, rank: int) -> Any:
    ys = up.positions(curve.y)
    style: dict[str, Any] = {"drawstyle": "steps-post" if curve.kind == "staircase" else "default"}
    if rank >= _DASH_PATTERNS:
        # The dashes start over, so marks tell these from the first ones.
        every = max(1, len(ys) // _MOST_MARKED_POINTS)
        style |= {"marker": "x", "markevery": every}
    elif len(ys) <= _MOST_MARKED_POINTS or curve.kind == "staircase":
        style["marker"] = "."
    elif alone := [i for i in range(len(ys)) if _stands_alone(curve.y, i)]:
        style |= {"marker": ".", "markevery": alone}
    return axes.plot(across.positions(curve.x), ys, **style)[0]


def _stands_alone(values: Sequence[Number | None], index: int) -> bool:
    """A point between two gaps, which a line would not show."""
    nearby = values[max(index - 1, 0) : index + 2]
    return values[index] is not None and sum(value is not None for value in nearby) == 1


def _marks(axes: Axes, curve: Curve, across: Scale, up: Scale, rank: int) -> Any:
    ys, errors = up.positions(curve.y), None
    if curve.intervals and all(low > 0 or up.kind != "exponent" for low, _ in curve.intervals):
        lows, highs = (up.positions(ends) for ends in zip(*curve.intervals, strict=True))
        errors = [[abs(y - end) for y, end in zip(ys, ends, strict=True)] for ends in (lows, highs)]
    is_design = curve.kind == "design"
    return axes.errorbar(
        across.positions(curve.x),
        ys,
        errors,
        linestyle="none",
        color="black",
        marker=_MARKERS[rank % len(_MARKERS)],
        markersize=5 if is_design else 3.5,
        markerfacecolor="black" if is_design or rank >= len(_MARKERS) else "white",
        markeredgewidth=0.8,
        elinewidth=0.7,
        capsize=1.5,
        zorder=3,
    )


def _shade_below(axes: Axes, lower: Sequence[Curve], across: Scale, up: Scale) -> None:
    """What a lower bound rules out. With several, the shading would not say whose it is."""
    if len(lower) == 1:
        bottom, top = axes.get_ylim()
        xs, ys = across.positions(lower[0].x), up.positions(lower[0].y)
        axes.fill_between(xs, ys, bottom, color="0.88", linewidth=0, zorder=0)
        axes.set_ylim(bottom, top)


def _set_ticks(axis: Axis, scale: Scale) -> None:
    low, high = axis.get_view_interval()
    if scale.kind != "log":
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=scale.is_whole))
    elif high / low < 100:
        # Within two decades, powers of ten alone would leave one label or none.
        bins = 3 if isinstance(axis, XAxis) and not 0.01 < high < 1e4 else 4
        few = MaxNLocator(bins, steps=[1, 2, 5, 10], integer=scale.is_whole)
        subs = (1, 2, 5) if high / low < 20 else (1, 3)
        is_plain = low >= 1e-4 and high < 1e6
        axis.set_major_locator(few if high / low < 6 else LogLocator(subs=subs))
        axis.set_major_formatter("{x:,.12g}" if is_plain else FuncFormatter(_scientific))
        axis.set_minor_locator(NullLocator())


def _scientific(value: float, position: object) -> str:
    mantissa, exponent = f"{value:.11e}".split("e")
    return rf"${float(mantissa):.12g} \times 10^{{{int(exponent)}}}$".replace(r"$1 \times ", "$")
