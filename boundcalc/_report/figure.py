"""The look that all plots share, and how they are saved."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
from cycler import cycler
from matplotlib.figure import Figure

from boundcalc._files import PathLike, write_file
from boundcalc.errors import InputError

COLUMN_WIDTH = 3.4
PAGE_WIDTH = 7.0

# No dates in the metadata: the same plot is then the same file.
_METADATA: dict[str, dict[str, None]] = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
    "png": {},
}
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "font.family": "serif",
    "mathtext.fontset": "dejavuserif",
    "legend.fontsize": 7,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "boundcalc",
    # Dashes differ with the colours, so that curves stay apart in greyscale.
    "axes.prop_cycle": cycler(
        color=["#000000", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#777777"]
    )
    + cycler(linestyle=["-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 3))]),
}


@contextmanager
def in_style() -> Iterator[None]:
    """On Matplotlib's own defaults: a user's matplotlibrc must not change or break a plot."""
    with matplotlib.style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        # A plot's notes name the missing characters, once.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def figure_format(path: PathLike) -> str:
    """The format that the file name asks for. Call it before a long run, to fail early."""
    suffix = Path(path).suffix.lower().lstrip(".")
    if suffix not in _METADATA:
        raise InputError(f"cannot tell a plot format from {path}. End it in .pdf, .svg or .png.")
    return suffix


def image_of(figure: Figure, kind: str) -> bytes:
    image = io.BytesIO()
    with in_style():
        figure.savefig(image, format=kind, dpi=200, metadata=_METADATA[kind])
    return image.getvalue()


def save_figure(figure: Figure, path: PathLike) -> None:
    write_file(path, image_of(figure, figure_format(path)))
