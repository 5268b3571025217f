"""The figures of the two experiments."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from boundcalc._files import PathLike
from boundcalc._report.figure import PAGE_WIDTH, save_figure, styled_figure
from boundcalc.sim.training._picture import Picture
from boundcalc.sim.training._statistics import Estimate
from boundcalc.sim.training._study import SCRATCH, Study
from boundcalc.sim.training._surface import Surface
from boundcalc.sim.training._transfer import Transfer, shown_cells

_MARKERS = "os^D"
_MOST_TICKS = 8


def surface_figure(result: Surface, study: Study, path: PathLike | None) -> Figure:
    with styled_figure(PAGE_WIDTH, 5.4) as figure:
        if len(study.n) > 1 and len(study.m) > 1:
            _relief(figure.add_subplot(2, 2, 1, projection="3d"), result, study)
            _error_map(figure.add_subplot(2, 2, 2), result, study)
        else:
            _error_map(figure.add_subplot(2, 1, 1), result, study)
        _examples_needed(figure.add_subplot(2, 2, 3), result, study)
        _gain(figure.add_subplot(2, 2, 4), result, study)
        return _finished(figure, study, path)


def transfer_figure(result: Transfer, study: Study, path: PathLike | None) -> Figure:
    with styled_figure(PAGE_WIDTH, 5.2 if result.pictures else 2.8) as figure:
        grid = figure.add_gridspec(2 if result.pictures else 1, 1)
        top = grid[0].subgridspec(1, 2)
        _representation_error(figure.add_subplot(top[0]), result, study)
        _learning_curves(figure.add_subplot(top[1]), result, study)
        if result.pictures:
            row = grid[1].subgridspec(1, len(result.pictures))
            for index, picture in enumerate(result.pictures):
                _features(figure.add_subplot(row[index]), picture, result, study)
            handles, labels = figure.axes[-1].get_legend_handles_labels()
            figure.legend(handles, labels, loc="outside lower center", ncols=len(labels))
        return _finished(figure, study, path)


def _finished(figure: Figure, study: Study, path: PathLike | None) -> Figure:
    figure.suptitle(study.summary().replace("$", r"\$"), fontsize=7, wrap=True)
    if path is not None:
        save_figure(figure, path)
    return figure


def _error_grid(result: Surface, study: Study) -> np.ndarray:
    errors = result.errors
    return np.array([[errors[n, m] for m in study.m] for n in study.n])


def _relief(axes: Axes, result: Surface, study: Study) -> None:
    m, n = np.meshgrid(study.m, study.n)
    axes.plot_surface(  # type: ignore[attr-defined]
        m, n, _error_grid(result, study), color="white", edgecolor="black", lw=0.4, shade=False
    )
    axes.view_init(elev=22, azim=38)  # type: ignore[attr-defined]
    axes.set(xlabel="examples per task $m$", ylabel="tasks $n$", title="Mean true error")
    axes.set_yticks(_ticks(study.n))
    axes.tick_params(pad=0)
    axes.xaxis.labelpad = axes.yaxis.labelpad = 0


def _error_map(axes: Axes, result: Surface, study: Study) -> None:
    scale = LogNorm(study.goal / 30, min(study.goal * 30, 1), clip=True)
    errors = np.maximum(_error_grid(result, study), study.goal / 30)
    image = axes.imshow(errors, norm=scale, cmap="Greys", origin="lower", aspect="auto")
    bar = axes.figure.colorbar(image, ax=axes, extend="both")
    bar.ax.axhline(study.goal, color="#D55E00", linestyle="-")
    rows, columns = np.nonzero(errors < study.goal)
    axes.plot(columns, rows, ".", color="#D55E00", markersize=2.5)
    for set_ticks, values in ((axes.set_xticks, study.m), (axes.set_yticks, study.n)):
        set_ticks([values.index(value) for value in _ticks(values)], [*map(str, _ticks(values))])
    axes.set(xlabel="examples per task $m$", ylabel="tasks $n$")
    axes.set_title(f"Mean true error; dots: below {study.goal:g}")


def _examples_needed(axes: Axes, result: Surface, study: Study) -> None:
    reached = [row for row in result.rows if not row.unreached]
    _points(axes, [row.n for row in reached], [row.m_star for row in reached], "measured, 95%")
    if beyond := [row for row in result.rows if row.unreached]:
        least = [row.m_star.value for row in beyond]
        axes.plot([row.n for row in beyond], least, "k^", fillstyle="none", label="at least")
    if fit := result.fit:
        n = np.linspace(study.n[0], study.n[-1], 200)
        formula = f"${fit.a.value:.1f} {fit.b.value:+.1f}/n$"
        axes.plot(n, fit.a.value + fit.b.value / n, "--", color="#0072B2", label=formula)
    axes.set(ylabel="examples per task $m^*$", title=f"Examples for true error < {study.goal:g}")
    _against_tasks(axes, study)


def _gain(axes: Axes, result: Surface, study: Study) -> None:
    first = result.rows[0]
    known = [row for row in result.rows if not (row.unreached or first.unreached)]
    _points(axes, [row.n for row in known], [row.gain for row in known], "measured, 95%")
    if rows := [row for row in result.rows if bool(row.unreached) != bool(first.unreached)]:
        style, label = ("k^", "at least") if first.unreached else ("kv", "at most")
        gains = [row.gain.value for row in rows]
        axes.plot([row.n for row in rows], gains, style, fillstyle="none", label=label)
    predicted = [result.theory[n].gain for n in study.n]
    axes.plot(study.n, predicted, "s--", color="#0072B2", label="predicted for shared features")
    axes.set(ylabel=f"$m^*({first.n})\\,/\\,m^*(n)$", title="The $n$-task gain")
    _against_tasks(axes, study)


def _representation_error(axes: Axes, result: Transfer, study: Study) -> None:
    for m, marker in zip(study.m, cycle(_MARKERS)):
        errors = [result.representations[n, m].error for n in study.n]
        _curve(axes, study.n, errors, marker, f"$m = {m}$")
    axes.set(ylabel="error with the best output unit", title="Representation error")
    _against_tasks(axes, study)


def _learning_curves(axes: Axes, result: Transfer, study: Study) -> None:
    for cell, marker in zip([SCRATCH, *shown_cells(study)], _MARKERS, strict=False):
        label = "from scratch" if cell == SCRATCH else "features from ({}, {})".format(*cell)
        _curve(axes, study.new_m, [it.error for it in result.curves[cell].values()], marker, label)
    axes.set(xlabel="examples of the new task", ylabel="mean true error", title="A new task")
    axes.set_ylim(bottom=0)
    axes.legend()


def _features(axes: Axes, picture: Picture, result: Transfer, study: Study) -> None:
    across, up, ones = map(np.array, (picture.across, picture.up, picture.ones))
    for count, marker in zip(sorted({*picture.ones}), "os^x", strict=False):
        label = f"{count} one{'s' * (count > 1)}"
        points = across[ones == count], up[ones == count]
        # Each count is drawn larger than the last and beneath it, so that none hides another.
        depth: dict[str, Any] = {"markersize": 2.5 * count, "zorder": 10 - count}
        axes.plot(*points, marker, fillstyle="none", mew=0.5, label=label, **depth)
    reached = result.representations[picture.n, picture.m].reached
    axes.set_title(
        f"Features at ({picture.n}, {picture.m}), seed {picture.seed}\n"
        f"{reached} of {study.seeds} seeds reached the goal",
        fontsize=8,
    )
    axes.margins(0.1)
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_xlabel("first principal axis")
    if picture is result.pictures[0]:
        axes.set_ylabel("second principal axis")


def _points(axes: Axes, x: Sequence[int], values: Sequence[Estimate], label: str) -> None:
    if values:
        centre, low, high = _columns(values)
        bars = [centre - low, high - centre]
        axes.errorbar(x, centre, bars, fmt="ko", capsize=2, elinewidth=0.8, label=label)


def _curve(
    axes: Axes, x: Sequence[int], values: Sequence[Estimate], marker: str, label: str
) -> None:
    centre, low, high = _columns(values)
    (line,) = axes.plot(x, centre, marker=marker, label=label, clip_on=False)
    axes.fill_between(x, low, high, color=line.get_color(), alpha=0.15, linewidth=0)


def _columns(values: Sequence[Estimate]) -> np.ndarray:
    return np.array([[it.value if end is None else end for end in it] for it in values]).T


def _against_tasks(axes: Axes, study: Study) -> None:
    axes.set_xlabel("tasks $n$")
    if len(study.n) <= _MOST_TICKS:
        axes.set_xticks(study.n)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    axes.legend()


def _ticks(values: Sequence[int]) -> Sequence[int]:
    return values[:: -(-len(values) // _MOST_TICKS)]
