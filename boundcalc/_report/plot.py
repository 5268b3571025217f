"""A finished plot: its curves as certified numbers, and what the reader should know of them."""

import io
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from boundcalc._files import PathLike
from boundcalc._model import Variable
from boundcalc._numeric import Real
from boundcalc._report.table_cells import given
from boundcalc._solve.wording import plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Number: TypeAlias = int | Fraction | Real
Kind = Literal["upper", "lower", "staircase", "design", "sampled"]


class Maths(NamedTuple):
    """Mathematics in a label, with the text that stands in where Matplotlib cannot set it."""

    latex: str
    plain: str


Label: TypeAlias = tuple[str | Maths, ...]
"""A `str` is always shown as it stands."""


def label_text(label: Label) -> str:
    return "".join(part if isinstance(part, str) else part.plain for part in label)


@dataclass(frozen=True)
class Curve:
    """`y` is None where there is no figure. `intervals` are the error bars of sampled points."""

    _label: Label
    kind: Kind
    x: tuple[Number, ...]
    y: tuple[Number | None, ...]
    intervals: tuple[tuple[Number, Number], ...] = ()

    @property
    def label(self) -> str:
        return label_text(self._label)

    def to_json(self) -> dict[str, Any]:
        data = {
            "label": self.label,
            "kind": self.kind,
            "certified": self.kind != "sampled",
            "x": [*map(_text, self.x)],
            "y": [None if y is None else _text(y) for y in self.y],
        }
        bars = [[_text(low), _text(high)] for low, high in self.intervals]
        return data | ({"intervals": bars} if bars else {})


def _text(number: Number) -> str:
    return given(number).text if isinstance(number, Fraction) else plain(number)


class Look(NamedTuple):
    """`linear` names the axes, "x" or "y", that are not logarithmic. `width` is in inches."""

    title: str
    linear: str
    width: float


@dataclass(frozen=True, repr=False)
class Plot:
    """`save` writes it, and `figure` gives a Matplotlib figure to go on drawing in."""

    curves: tuple[Curve, ...]
    notes: tuple[str, ...]
    _x: Variable
    _y: Variable
    _look: Look

    def figure(self) -> "Figure":
        from boundcalc._report.plot_drawing import draw

        return draw(self.curves, self._x, self._y, self._look)

    def save(self, path: PathLike) -> None:
        """Write a .pdf, .svg or .png file, whole or not at all."""
        from boundcalc._report.figure import figure_format, save_figure
        from boundcalc._report.plot_labels import without_glyph_warnings

        figure_format(path)
        with without_glyph_warnings():
            save_figure(self.figure(), path)

    def to_json(self) -> dict[str, Any]:
        return {
            "x": self._x.name,
            "y": self._y.name,
            "curves": [curve.to_json() for curve in self.curves],
            "notes": list(self.notes),
        }

    def __str__(self) -> str:
        from boundcalc._report.plot_labels import axis_label

        lines = [" against ".join(label_text(axis_label(v, False)) for v in (self._y, self._x))]
        for curve in self.curves:
            count = sum(y is not None for y in curve.y)
            how = "sampled" if curve.kind == "sampled" else "certified"
            lines.append(f"  {curve.label}   ({count:,} {how} point{'s' * (count != 1)})")
        return "\n".join([*lines, *self.notes])

    __repr__ = __str__

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.figure().savefig(image, format="png", dpi=150)
        return image.getvalue()
