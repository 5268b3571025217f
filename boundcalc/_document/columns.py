"""A grid as booktabs tabulars. One too wide is cut into panels that repeat its first columns.

Widths are estimates in points at the 10 pt size, and err on the wide side.
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from boundcalc._document.floats import Lines, Tabular
from boundcalc._document.latex import phrase_latex, shrunk
from boundcalc._document.numbers import number_latex, number_parts
from boundcalc._document.phrases import Phrase, Text, words
from boundcalc.errors import LimitError

_GUTTER = 12
_WIDEST_BOX = 12_000  # TeX stops at 16,383
_DIGIT = 5.0
_WIDEST_TITLE = 62
_GROUPED = re.compile(r"-?\d{1,3}(,\d{3})+(\.\d+)?")


class Heading(NamedTuple):
    """`name` is the heading in one line. In print, `group` spans the columns that share it."""

    name: str
    title: Phrase
    group: Phrase = Phrase()
    side: str = "r"


class _Column(NamedTuple):
    heading: Heading
    title: str
    cells: list[Lines]
    width: float


def _row(cells: Sequence[str]) -> str:
    # After the \\ of the row before, a star would be taken for its option.
    return re.sub(r"^\*", "{*}", " & ".join(cells)) + r" \\"


def _width_of_maths(latex: str) -> float:
    if re.fullmatch(r"(?:[\d.]|\{,\})*", latex):
        commas, points = latex.count(","), latex.count(".")
        return _DIGIT * (len(latex) - 3 * commas - points) + 2.8 * (commas + points)
    signs = re.sub(r"\\(math[a-z]+|left|right|frac|operatorname)\b", "", latex)
    signs = re.sub(r"\\(log|exp|max|min)\b", r"\1", signs)
    signs = re.sub(r"\\(times|cdot|le|ge)\b", "=", signs)
    signs = re.sub(r"[{}^_ ]", "", re.sub(r"\\[a-zA-Z]+", "x", signs))
    return sum(14 if c in "=+-<>" else _width_of_letter(c) * 1.1 for c in signs)


def _width_of_letter(character: str) -> float:
    if character in " .,:;()'iljtf":
        return 3.9
    if character.isupper() or character in "mw%&#@":
        return 10.5 if character in "MW" else 8.4
    return 5.6 if character.isascii() else 9


@lru_cache(maxsize=1024)
def _width_of(phrase: Phrase) -> float:
    if phrase.formula:
        return _width_of_maths(phrase.formula)
    return sum(map(_width_of_letter, phrase.plain)) + 45 * phrase_latex(phrase).count("{[}U+")


def _title(phrase: Phrase, room: float, side: str, anchor: str = "b") -> str:
    """Words that are wider than the room are wrapped, and mathematics is scaled."""
    latex = phrase_latex(phrase)
    if _width_of(phrase) <= room and r"\resizebox" not in latex:
        return latex
    if phrase.formula:
        return shrunk(f"${phrase.formula}$", f"{room:.0f}pt")
    # The empty space lets TeX hyphenate the first word.
    return rf"\parbox[{anchor}]{{{room:.0f}pt}}{{\{side}\hspace{{0pt}}{latex}\strut}}"


def _room_for(title: Phrase) -> float:
    """Words may take a few lines, as long as no word is cut."""
    width = _width_of(title)
    if title.formula:
        return width
    longest = max((_width_of(words(word)) for word in title.plain.split()), default=0)
    return min(width, max(_WIDEST_TITLE, longest, width / 3))


def _column(heading: Heading, cells: Sequence[Text], sharing: int, widest: float) -> _Column:
    """Numbers are padded so that their points line up, and long words are wrapped."""
    plains = (cell if isinstance(cell, str) else cell.plain for cell in cells)
    texts = [text.replace(",", "") if _GROUPED.fullmatch(text) else text for text in plains]
    parts = list(map(number_parts, texts))
    places = max((len(part[1]) for part in parts if part), default=0)
    places = 0 if any(part and part[2] for part in parts) else places
    side = "raggedleft" if heading.side == "r" else "raggedright"
    shown, width = [], 0.0
    for cell, text, part in zip(cells, texts, parts, strict=True):
        height = 1.0
        if latex := number_latex(text) if part else words(cell).formula:
            padding = ("." + "0" * places)[len(part[1]) : places] if part else ""
            size = _width_of_maths(latex) + _DIGIT * len(padding)
            latex = rf"${latex}\phantom{{{padding}}}$" if padding else f"${latex}$"
            latex = shrunk(latex, f"{widest:.0f}pt") if size > widest else latex
        else:
            size = _width_of(words(cell))
            latex, height = _title(words(cell), widest, side, "t"), 1 + size // widest
        require_settable(size)
        shown.append(Lines(latex, height))
        width = max(width, min(size, widest))
    titles = _room_for(heading.title), _room_for(heading.group) / sharing
    width = max(width, min(max(titles), widest))
    return _Column(heading, _title(heading.title, width, side), shown, width)


def require_settable(width: float) -> None:
    if width > _WIDEST_BOX:
        raise LimitError(
            "a number or formula is too long for TeX to set on a line. Use CSV or JSON."
        )


def panels(
    headings: Sequence[Heading], rows: Sequence[Sequence[Text]], stubs: int, width: float
) -> Iterator[Tabular]:
    """The first `stubs` columns name the rows."""
    widest = min(width, 500) / min(max(stubs, 1) + 1, 4) - _GUTTER
    sharing = Counter(heading.group for heading in headings)
    cells = list(zip(headings, zip(*rows, strict=True), strict=True))
    columns = [_column(heading, under, sharing[heading.group], widest) for heading, under in cells]
    # Wrapped words take the room that the other columns leave.
    wrapped = [i for i, c in enumerate(columns) if c.heading.side == "l" and c.width == widest]
    spare = (width + _GUTTER - _span(columns) - 1) / max(len(wrapped), 1)
    for index in wrapped:
        columns[index] = _column(*cells[index], 1, max(widest + spare, _WIDEST_TITLE))
    first, others = columns[:stubs], columns[stubs:]
    room = width - _span(first) + _GUTTER
    # Groups stay whole where they can, and one that cannot is cut where the room ends.
    panel: list[_Column] = []
    for _, run in itertools.groupby(others, lambda column: column.heading.group):
        group = list(run)
        for piece in [group] if _span(group) <= room else [[column] for column in group]:
            is_new_group = piece[0] is group[0] and piece is not group
            if panel and (is_new_group or _span([*panel, *piece]) > room):
                yield _panel(first, panel)
                panel = []
            panel += piece
    yield _panel(first, panel)


def _span(columns: Sequence[_Column]) -> float:
    return sum(column.width + _GUTTER for column in columns)


def _panel(stubs: Sequence[_Column], others: Sequence[_Column]) -> Tabular:
    columns = [*stubs, *others]
    head, tall = [], 0.0
    if any(column.heading.group for column in others):
        titles, rules, start = [""] * len(stubs), [], len(stubs) + 1
        for group, run in itertools.groupby(others, lambda column: column.heading.group):
            under = list(run)
            room, end = _span(under) - _GUTTER, start + len(under) - 1
            is_last = end == len(columns)
            form = "@{}" * (start == 1) + "c" + "@{}" * is_last
            titles.append(
                rf"\multicolumn{{{len(under)}}}{{{form}}}{{{_title(group, room, 'centering')}}}"
            )
            rules.append(rf"\cmidrule({'l' if is_last else 'lr'}){{{start}-{end}}}")
            start, tall = end + 1, max(tall, 1.5 + _width_of(group) // room)
        head += [_row(titles), " ".join(rules)]
    head += [_row([column.title for column in columns]), r"\midrule"]
    tall += max(_width_of(column.heading.title) // (column.width + 1) for column in columns)
    body = [
        Lines(_row([cell.latex for cell in cells]), max(cell.height for cell in cells))
        for cells in zip(*(column.cells for column in columns), strict=True)
    ]
    sides = "".join(column.heading.side for column in columns)
    return Tabular(
        f"@{{}}{sides}@{{}}", Lines("\n".join(head), tall + 1), body, _span(columns) - _GUTTER
    )


def statements(rows: Sequence[Sequence[Phrase]]) -> Tabular:
    """Rows of a name, a part and its content. A name has its own line, to leave formulas room."""
    body = []
    for name, parts in itertools.groupby(rows, lambda row: row[0]):
        title = rf"\parbox{{\linewidth}}{{\raggedright\bfseries {phrase_latex(name)}}}"
        lines, height = [r"\midrule", rf"\multicolumn{{2}}{{@{{}}l@{{}}}}{{{title}}} \\"], 1.5
        for _, part, content in parts:
            require_settable(_width_of(content))
            display = shrunk(rf"$\displaystyle {content.formula}$", r"\hsize")
            text = rf"\raggedright {display if content.formula else phrase_latex(content)}"
            lines.append(rf"\addlinespace[3pt] {phrase_latex(part)} & {text} \tabularnewline")
            height += 2.6 if content.formula else 1.3 + len(content.plain) // 50
        body.append(Lines("\n".join(lines), height))
    return Tabular(r"@{}p{4.5em}@{}p{\dimexpr\linewidth-4.5em\relax}@{}", Lines("", 0), body, 0)
