"""A finished plot: its curves as certified numbers, and what the reader should know of them."""

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from boundcalc._document import (
    Document,
    Phrase,
    Result,
    Section,
    joined,
)
from boundcalc._files import PathLike
from boundcalc._model import Variable
from boundcalc._numeric import Real
from boundcalc._report.table_cells import given
from boundcalc._solve.wording import plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Number: TypeAlias = int | Fraction | Real
Kind = Literal["upper", "lower", "staircase", "design", "sampled"]


@dataclass(frozen=True)
class Curve:
    """`y` is None where there is no figure. `intervals` are the error bars of sampled points."""

    _label: Phrase
    kind: Kind
    x: tuple[Number, ...]
    y: tuple[Number | None, ...]
    intervals: tuple[tuple[Number, Number], ...] = ()

    @property
    def label(self) -> str:
        return self._label.plain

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
class Plot(Result):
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

        figure_format(path)
        save_figure(self.figure(), path)

    def to_json(self) -> dict[str, Any]:
        return {
            "x": self._x.name,
            "y": self._y.name,
            "curves": [curve.to_json() for curve in self.curves],
            "notes": list(self.notes),
        }

    def document(self) -> Document:
        from boundcalc._report.plot_labels import axis_label

        def counted(curve: Curve) -> Phrase:
            count = sum(y is not None for y in curve.y)
            how = "sampled" if curve.kind == "sampled" else "certified"
            return curve._label + f"   ({count:,} {how} point{'s' * (count != 1)})"

        axes = joined([axis_label(self._y, False), axis_label(self._x, False)], " against ")
        return Document(axes, [Section("", list(map(counted, self.curves)))], self.notes)

    def _repr_markdown_(self) -> None:  # type: ignore[override]
        """A notebook would prefer this to the picture."""

    def _repr_png_(self) -> bytes:
        from boundcalc._report.figure import image_of

        return image_of(self.figure(), "png")
