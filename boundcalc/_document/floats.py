"""Tabulars as a LaTeX table that suits one column or two. Sizes are estimates, at 10 pt.

A long table goes on in further floats, since `longtable` does not work in two columns.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypedDict

from boundcalc._document.latex import latex_page, packages_for, phrase_latex, shrunk
from boundcalc._document.phrases import Phrase
from boundcalc._words import clipped, listed
from boundcalc.errors import InputError, RangeError

ARTICLE_WIDTH, COLUMN_WIDTH = 345, 230
"""In points: the text of LaTeX's article class, and one of its two columns."""

FONT_SIZES = {"normalsize": 1.0, "small": 0.93, "footnotesize": 0.86, "scriptsize": 0.8}

_NARROWEST, _WIDEST = 200, 2000
_SQUEEZE = 1.3  # A table that is only a little too wide is scaled down, and not cut.
_LINES_ON_A_PAGE = 36
_LETTER, _SMALL_LETTER = 5.0, 4.0
_FLOATS_THAT_LATEX_HOLDS = 12


class PageOptions(TypedDict, total=False):
    """The keywords of `to_latex` and `save` that set the fields of `Page`."""

    bare: bool
    notes: bool
    font_size: str
    two_column: bool
    caption: str
    label: str


@dataclass(frozen=True)
class Page:
    """How a table is set. `width` is that of the text, or of one column, in points."""

    standalone: bool = False
    width: float | None = None
    bare: bool = False
    notes: bool = True
    font_size: str = "normalsize"
    two_column: bool = False
    caption: str = ""
    label: str = ""

    def __post_init__(self) -> None:
        if self.width is not None and not _NARROWEST <= self.width <= _WIDEST:
            raise RangeError(
                f"width is in points, from {_NARROWEST} to {_WIDEST}; got {self.width:g}. "
                f"One of two columns is about {COLUMN_WIDTH}."
            )
        if self.size not in FONT_SIZES:
            raise InputError(
                f"font_size is {listed(FONT_SIZES, 'or')}; got '{clipped(str(self.font_size))}'."
            )

    @property
    def size(self) -> str:
        return str(self.font_size).strip().lower().removeprefix("\\")


class Lines(NamedTuple):
    """Rows that stay together, and their height in lines."""

    latex: str
    height: float


class Tabular(NamedTuple):
    """`width` is 0 for one that takes the width of its line."""

    columns: str
    head: Lines
    body: Sequence[Lines]
    width: float


class Wording(NamedTuple):
    """`reasons` are the notes that are never left out, such as why a cell is empty."""

    caption: Phrase
    label: str
    reasons: Sequence[Phrase]
    notes: Sequence[Phrase]


def table_latex(within: Callable[[float], list[Tabular]], wording: Wording, page: Page) -> str:
    """`within` lays the cells out for a width, in several tabulars if they do not fit in one."""
    width = page.width or (COLUMN_WIDTH if page.two_column else ARTICLE_WIDTH)
    room, name = width / FONT_SIZES[page.size], "table"
    tabulars = within(room)
    if len(tabulars) > 1 or not 0 < tabulars[0].width <= room:
        if page.bare and not page.width:
            tabulars = within(_WIDEST)
        elif page.two_column and not page.bare:
            room, name = 2 * room + 10, "table*"
            tabulars = within(room)
    if len(tabulars) == 2 and not page.bare and len(whole := within(_SQUEEZE * room)) == 1:
        tabulars = whole
    size = [] if page.size == "normalsize" else [f"\\{page.size}"]
    lines = (
        _bare(tabulars, wording, size)
        if page.bare
        else _floats(tabulars, wording, page, room, name, size)
    )
    body = "\n".join(lines)
    if page.standalone:
        text = 2 * width + 10 if page.two_column else width
        geometry = f"paperwidth={text + 144}pt,textwidth={text}pt" if page.width else ""
        return latex_page(f"\\pagestyle{{empty}}\n{body}", geometry, page.two_column)
    return f"% Needs {packages_for(body)}\n{body}\n"


def latex_key(text: str) -> str:
    """A label or a citation key, with a hyphen for what LaTeX would not take as it stands."""
    return re.sub(r"[^A-Za-z0-9:._/+-]+", "-", text.strip())


def _bare(tabulars: Sequence[Tabular], wording: Wording, size: list[str]) -> Iterator[str]:
    """With no float to hold them, the reasons stand in a last row."""
    lines: list[str] = []
    for tabular in tabulars:
        foot = []
        if wording.reasons and tabular is tabulars[-1]:
            span = len(re.findall(r"[lr]|p\{", re.sub(r"\\[a-z]+", "", tabular.columns)))
            width = f"{max(0.85 * tabular.width, 100):.0f}pt" if tabular.width else r"\linewidth"
            text = " ".join(map(phrase_latex, wording.reasons))
            box = rf"\parbox[t]{{{width}}}{{\footnotesize\raggedright {text}\par}}"
            foot = [rf"\multicolumn{{{span}}}{{@{{}}l@{{}}}}{{{box}}}"]
        lines += [r"\par\medskip"] if lines else []
        lines.append(_tabular(tabular, tabular.body, foot))
    yield f"% {phrase_latex(wording.caption)}"
    opening = [*size, *_fallbacks("".join(lines))]
    yield from ["{" + "".join(opening) + "%", "\n".join(lines) + "}"] if opening else lines


def _tabular(tabular: Tabular, body: Sequence[Lines], foot: Sequence[str] = ()) -> str:
    rows = "\n".join(row.latex for row in body).removeprefix("\\midrule\n")
    head = [rf"\begin{{tabular}}{{{tabular.columns}}}", r"\toprule", tabular.head.latex]
    return "\n".join(filter(None, [*head, rows, r"\bottomrule", *foot, r"\end{tabular}"]))


def _fallbacks(latex: str) -> Iterator[str]:
    """So that a table of numbers compiles with booktabs alone."""
    if r"\mathbb" in latex:
        yield r"\providecommand{\mathbb}{\mathbf}"
    if r"\resizebox" in latex:
        yield r"\providecommand{\resizebox}[3]{\mbox{#3}}"


def _floats(
    tabulars: Sequence[Tabular],
    wording: Wording,
    page: Page,
    room: float,
    name: str,
    size: list[str],
) -> Iterator[str]:
    notes = [*wording.reasons, *(wording.notes if page.notes else ())]
    before = len(wording.caption.plain) * _LETTER / room + 2
    after = sum(len(note.plain) for note in notes) * _SMALL_LETTER / room
    most = _LINES_ON_A_PAGE / FONT_SIZES[page.size]
    pages = list(_pages(tabulars, before, after, most))
    for number, pieces in enumerate(pages):
        lines = [r"\tablename~\thetable, continued\par" if number else _caption(wording)]
        lines += [r"\smallskip", *size]
        for tabular, body in pieces:
            latex = _tabular(tabular, body)
            # A narrower column or a larger font than was planned for then costs only size.
            is_wide = tabular.width > _NARROWEST
            lines.append(
                (shrunk(f"%\n{latex}", r"\linewidth") if is_wide else latex) + r"\par\medskip"
            )
        if notes and pieces is pages[-1]:
            lines += [r"{\footnotesize\raggedright", *map(phrase_latex, notes), r"\par}"]
        if number and not number % _FLOATS_THAT_LATEX_HOLDS:
            yield r"\clearpage"
        yield rf"\begin{{{name}}}[{'tp' if '*' in name else 'htbp'}]"
        yield from [*_fallbacks("".join(lines)), r"\centering", *lines, rf"\end{{{name}}}"]


def _pages(
    tabulars: Sequence[Tabular], before: float, after: float, most: float
) -> Iterator[list[tuple[Tabular, list[Lines]]]]:
    """The rows of each float. `before` and `after` are the heights of the caption and the notes."""
    pieces: list[tuple[Tabular, list[Lines]]] = []
    used = before
    for tabular in tabulars:
        head = tabular.head.height + 2
        left = sum(row.height for row in tabular.body) + after * (tabular is tabulars[-1])
        for index, row in enumerate(tabular.body):
            # A tabular that a float could hold is not cut, and no last row or two stand alone.
            is_kept = left + head + 2 <= most if index == 0 else len(tabular.body) - index == 3
            needed = (left if is_kept or row is tabular.body[-1] else row.height) + head * (
                not index
            )
            if pieces and used + needed > most:
                yield pieces
                pieces, used = [], 2
            if not (index and pieces):
                pieces.append((tabular, []))
                used += head
            pieces[-1][1].append(row)
            used, left = used + row.height, left - row.height
    yield pieces


def _caption(wording: Wording) -> str:
    label = rf"\label{{{latex_key(wording.label)}}}" if wording.label else ""
    latex = phrase_latex(wording.caption)
    if not re.search(r"\\resizebox|\\allowbreak|\{\[\}U\+", latex):
        return rf"\caption{{{latex}}}{label}"
    # Large pieces that cannot be hyphenated need loose lines, and stay out of the list of tables.
    short = phrase_latex(clipped(wording.caption.plain, 24))
    return rf"\caption[{{{short}}}]{{\emergencystretch=30em\relax {latex}}}{label}"
