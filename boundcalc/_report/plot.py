"""A finished plot: its curves as certified numbers, and what the reader should know of them."""

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from boundcalc._document import Document, Phrase, Result, Section, joined, words
from boundcalc._document.phrases import sentence
from boundcalc._files import PathLike
from boundcalc._model import Variable
from boundcalc._numeric import Real
from boundcalc._report import panels
from boundcalc._report.panels import Panel, Series
from boundcalc._report.table_cells import given
from boundcalc._report.table_words import symbol
from boundcalc._solve.wording import plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Number: TypeAlias = int | Fraction | Real
Kind = Literal["upper", "lower", "staircase", "design", "sampled"]
_DRAWN_AS: dict[Kind, panels.Kind] = {
    "upper": "line",
    "lower": "lower",
    "staircase": "staircase",
    "design": "solid",
    "sampled": "measured",
}


@dataclass(frozen=True)
class Curve:
    """`y` is None where there is no figure. `intervals` are the error bars of sampled points."""

    _label: Phrase
    kind: Kind
    x: tuple[Number, ...]
    y: tuple[Number | None, ...]
    intervals: tuple[tuple[Number, Number], ...] = ()
    _has_missed: bool = False

    @property
    def label(self) -> str:
        return self._label.plain

    def series(self, spans_left_out: int) -> Series:
        bars = self.intervals or [()] * len(self.x)
        points = [(x, y, *bar) for x, y, bar in zip(self.x, self.y, bars, strict=True)]
        label = Phrase(self._label.spans[spans_left_out:])
        return Series(label, "missed" if self._has_missed else _DRAWN_AS[self.kind], points)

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


def _axis_label(variable: Variable) -> Phrase:
    """Examples per task m."""
    noun = variable.counts or variable.meaning
    is_nameless = variable.name == "value"
    return words(noun or "value") if is_nameless else joined([noun, symbol(variable)], " ")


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
    _setting: Phrase

    def figure(self) -> "Figure":
        from boundcalc._report.drawing import draw

        # What every label starts with is said once, under the legend.
        first, *others = (curve._label.spans[:2] for curve in self.curves)
        is_shared = bool(others) and {first} == {*others} and first[-1].plain == ", "
        series = [curve.series(2 * is_shared) for curve in self.curves]
        setting = joined([sentence(Phrase(first[:is_shared])), self._setting], " ")
        log = "".join(
            axis
            for place, axis in enumerate("xy")
            if axis not in self._look.linear
            and all(p[place] > 0 for s in series for p in s.present)
        )
        panel = Panel(self._look.title, _axis_label(self._x), _axis_label(self._y), series, log)
        return draw([[panel]], setting, self._look.width)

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
        def counted(curve: Curve) -> Phrase:
            count = sum(y is not None for y in curve.y)
            how = "sampled" if curve.kind == "sampled" else "certified"
            return curve._label + f"   ({count:,} {how} point{'s' * (count != 1)})"

        axes = joined([_axis_label(self._y), _axis_label(self._x)], " against ")
        return Document(axes, [Section("", list(map(counted, self.curves)))], self.notes)

    def _repr_markdown_(self) -> None:  # type: ignore[override]
        """A notebook would prefer this to the picture."""

    def _repr_png_(self) -> bytes:
        from boundcalc._report.figure import image_of

        return image_of(self.figure(), "png")
