"""The base of results that come from data: rows of figures, with their files and their plot."""

from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar, Unpack

from boundcalc._document import Tabulated, Text
from boundcalc._document.floats import PageOptions
from boundcalc._files import PathLike, checked_ending, write_file
from boundcalc._report.cells import records_as_csv
from boundcalc._report.panels import Layout
from boundcalc._stored import Format, Json, write_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A name without an ending, such as /dev/stdout, gets JSON.
ENDINGS = ("", ".json", ".csv", ".tex", ".md")


class Measurement(Tabulated):
    _format: ClassVar[Format]
    _rows_key: ClassVar[str] = "rows"
    """Where the JSON holds the flat records that make a .csv file."""

    @abstractmethod
    def _fields(self) -> Json: ...

    @abstractmethod
    def _figure(self) -> tuple[Layout, Text]:
        """The panels, and a caption that states the fixed values."""

    def to_json(self) -> Json:
        return self._format.stamped(self._fields())

    def save(
        self,
        path: PathLike,
        standalone: bool = False,
        width: float | None = None,
        *,
        force: bool = False,
        **options: Unpack[PageOptions],
    ) -> None:
        """Write everything as .json, the rows as .csv, or the report as .tex or .md."""
        match checked_ending(path, ENDINGS):
            case ".csv":
                write_file(path, records_as_csv(self._fields()[self._rows_key]))
            case ".tex":
                write_file(path, self.to_latex(standalone, width, **options), force=force)
            case ".md":
                write_file(path, self.to_markdown(), force=force)
            case _:
                write_json(path, self.to_json(), force=force)

    def plot(self, path: PathLike | None = None) -> "Figure":
        """The result's figure, saved as .pdf, .svg or .png if a path is given."""
        from boundcalc._report.drawing import draw
        from boundcalc._report.figure import save_figure

        figure = draw(*self._figure())
        if path is not None:
            save_figure(figure, path)
        return figure
