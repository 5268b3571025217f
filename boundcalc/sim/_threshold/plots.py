"""Draws each result from its JSON."""

import math
from collections import defaultdict
from decimal import Decimal
from fractions import Fraction

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullFormatter, ScalarFormatter

from boundcalc._files import PathLike
from boundcalc._report.figure import PAGE_WIDTH, save_figure, styled_figure
from boundcalc.sim._threshold.report import Record
from boundcalc.sim._threshold.study import BOUND_TITLES

_GROWTH_LINES = {
    "all": "$2^{nm}$",
    "cover": "Cover, one unit",
    "sauer": "Sauer, one unit",
    "sauer_network": "Sauer, all units",
    "lem11": "Lemma 11",
    "lem11_repaired": "Lemma 11, repaired",
    "eq51": "(51)",
}
_SYMBOLS = {"n": "$n$", "d_H": "$d_H$", "eps": r"$\epsilon$", "delta": r"$\delta$"}
_MARKERS = "osD^v<>Ph*"


def save(document: Record, kind: str, path: PathLike) -> None:
    with styled_figure(0.8 * PAGE_WIDTH, 3.0) as figure:
        axes = figure.subplots()
        _DRAWERS[kind](axes, document)
        if network := document["network"]:
            axes.set_title("Threshold network {d}-{l}-{k}".format(**network), loc="left")
        figure.legend(loc="outside right upper")
        save_figure(figure, path)


def _growth(axes: Axes, document: Record) -> None:
    rows = document["rows"]

    def bits(name: str, chosen: list[Record]) -> tuple[list[int], list[float]]:
        known = [row for row in chosen if row[name] is not None]
        logs = [float(Decimal(row[name]).ln()) / math.log(2) for row in known]
        return [row["m"] for row in known], logs

    for name, label in _GROWTH_LINES.items():
        m, values = bits(name, rows)
        at = f" ($d_H$ = {rows[0]['d_H']})" if name.startswith("lem11") else ""
        # The shared style has six lines, so the seventh is told apart by its marks.
        mark = "x" if name == "eq51" else "_" if len(m) == 1 else ""
        if m:
            axes.plot(m, values, marker=mark, label=label + at)
    for exact, marker, label in ((True, "o", "counted exactly"), (False, "^", "sampled")):
        m, values = bits("count", [row for row in rows if row["exact"] == exact])
        if m:
            axes.scatter(m, values, color="black", marker=marker, zorder=3, label=label)
    axes.set(xlabel=f"points per task $m$  ($n$ = {rows[0]['n']})", ylabel=r"$\log_2$ patterns")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def _shatter(axes: Axes, document: Record) -> None:
    rows = sorted(document["rows"], key=lambda row: row["n"])
    for name, label in (("thm15", "Theorem 15 (upper)"), ("thm16", "Theorem 16 (lower)")):
        _bound_line(axes, rows, "n", name, label)
    n = [row["n"] for row in rows]
    axes.scatter(n, [row["m"] for row in rows], color="black", zorder=3, label="shattered")
    axes.scatter(n, [row["witness_m"] for row in rows], marker="x", s=50, label="explicit witness")
    _log_axes(axes, n, "tasks $n$", "points per task")


def _shattering(axes: Axes, document: Record) -> None:
    groups = defaultdict(list)
    for row in document["rows"]:
        groups[row["task"], row.get("label")].append(row)
    for (task, label), rows in sorted(groups.items()):
        x = [_plottable(row["x1"]) for row in rows]
        y = [_plottable(row.get("x2", task)) for row in rows]
        name = f"task {task}" + (f", label {label:+}" if label else "")
        marker, face = _MARKERS[(task - 1) % len(_MARKERS)], "none" if label == -1 else "black"
        shown = name if task <= len(_MARKERS) else None
        axes.scatter(x, y, 25, marker=marker, facecolors=face, edgecolors="black", label=shown)
    axes.set(xlabel="$x_1$", ylabel="$x_2$" if document["network"]["d"] > 1 else "task")
    verdict = "missed labelling" if document["missed"] else "labelling given"
    axes.set_title(verdict if document["labels"] else "shattered", loc="right")


def _plottable(coordinate: str | int) -> float:
    reach = Fraction(10**300)
    return float(max(min(Fraction(coordinate), reach), -reach))


def _samples(axes: Axes, document: Record) -> None:
    rows = document["rows"]
    names = [name for name in _SYMBOLS if name != "d_H" or not document["network"]]
    counts = {name: len({row[name] for row in rows}) for name in names}
    across = max(counts, key=counts.__getitem__)
    others = [name for name in names if name != across and counts[name] > 1]
    lines = defaultdict(list)
    for row in sorted(rows, key=lambda row: row[across]):
        lines[", ".join(f"{_SYMBOLS[name]} = {row[name]:g}" for name in others)].append(row)
    for i, (label, line) in enumerate(lines.items()):
        marker = _MARKERS[i % len(_MARKERS)]
        for j, (name, title) in enumerate(BOUND_TITLES.items()):
            style = {"color": f"C{j + 1}", "linestyle": "--" if j % 2 else ":", "marker": marker}
            title = "Theorem 14, repaired" if name == "thm14_repaired" else title
            _bound_line(axes, line, across, name, None if i else title, style)
        _measured(axes, line, across, "m", label or "measured", marker)
    xlabel = "tasks " * (across == "n") + _SYMBOLS[across]
    _log_axes(axes, [row[across] for row in rows], xlabel, "examples per task $m$")


def _deviations(axes: Axes, document: Record) -> None:
    rows = sorted(document["rows"], key=lambda row: row["m"])
    m = [row["m"] for row in rows]
    _bound_line(axes, rows, "m", "thm12", "Theorem 12", {"color": "C1", "linestyle": ":"})
    axes.plot(m, [row["mean"] for row in rows], "--", color="C2", marker="s", label="mean")
    _measured(axes, rows, "m", "eps", f"exceeded with chance {rows[0]['delta']:g}", "o")
    _log_axes(axes, m, "examples per task $m$", "worst deviation")
    if not all(row["low"] > 0 for row in rows):
        axes.set_yscale("linear")


def _bound_line(
    axes: Axes, rows: list[Record], x: str, y: str, label: str | None, style: Record | None = None
) -> None:
    known = [(row[x], float(row[y])) for row in rows if row.get(y) is not None]
    if known:
        axes.plot(*zip(*known, strict=True), label=label, **{"marker": ".", **(style or {})})


def _measured(axes: Axes, rows: list[Record], x: str, y: str, label: str, marker: str) -> None:
    errors = [[row[y] - row["low"] for row in rows], [row["high"] - row[y] for row in rows]]
    values = [row[x] for row in rows], [row[y] for row in rows]
    axes.errorbar(*values, errors, fmt=f"{marker}-", color="black", capsize=2, label=label)


def _log_axes(axes: Axes, x: list[float], xlabel: str, ylabel: str) -> None:
    axes.set(xscale="log", yscale="log", xlabel=xlabel, ylabel=ylabel)
    axes.xaxis.set_minor_formatter(NullFormatter())
    ticks = sorted(set(x))
    if len(ticks) <= 8:
        axes.set_xticks(ticks, [f"{tick:,.10g}" for tick in ticks])
    else:
        axes.xaxis.set_major_formatter(ScalarFormatter())


_DRAWERS = {
    "growth": _growth,
    "shatter": _shatter,
    "shattering": _shattering,
    "samples": _samples,
    "deviations": _deviations,
}
