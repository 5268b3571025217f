"""A table as LaTeX with booktabs. One too wide is cut into panels, and one too long breaks pages.

Widths are estimates in points at the 10 pt size, and err on the wide side.
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from boundcalc._document import Phrase, prose, words
from boundcalc._document.latex import latex_page, packages_for, phrase_latex, shrunk
from boundcalc._report.bibtex import latex_key
from boundcalc._report.table_cells import (
    Cell,
    Gap,
    Heading,
    Label,
    Sheet,
    number_latex,
    number_parts,
)
from boundcalc._words import clipped
from boundcalc.errors import LimitError

ARTICLE_WIDTH = 345
"""The text width of LaTeX's article class."""

_GUTTER = 12
_WIDEST_BOX = 12_000  # TeX stops at 16,383
_DIGIT = 5.0
_LINES_ON_A_PAGE = 42
_LETTERS_IN_A_LINE = 70
_WIDEST_TITLE = 62


class _Column(NamedTuple):
    heading: Heading
    title: str
    cells: list[str]
    width: float


class _Panel(NamedTuple):
    columns: str
    head: list[str]
    body: list[str]
    lines: float


def sheet_to_latex(sheet: Sheet, standalone: bool, width: float) -> str:
    panels = [_prose_panel(sheet)] if sheet.is_prose else list(_number_panels(sheet, width))
    notes = [
        rf"\textsuperscript{{{mark}}}{phrase_latex(prose(note))}"
        for note, mark in sheet.marks.items()
    ]
    notes += map(phrase_latex, sheet.notes)
    letters = sum(map(len, [*sheet.marks, sheet.caption.plain, *(n.plain for n in sheet.notes)]))
    lines = letters / _LETTERS_IN_A_LINE * ARTICLE_WIDTH / width + len(notes) / 2 + 2
    fits = lines + sum(panel.lines for panel in panels) <= _LINES_ON_A_PAGE
    body = "\n".join((_floating if fits else _long)(sheet, panels, notes))
    scaled = re.findall(r"\{!\}\{\$([^$]*)\$", body)
    if any(_width_of_maths(maths) > _WIDEST_BOX for maths in scaled):
        raise LimitError(
            "a number or formula is too long for TeX to set on a line. Use CSV or JSON."
        )
    if not standalone:
        return f"% Needs {packages_for(body)}\n{body}\n"
    page = "" if width == ARTICLE_WIDTH else f"paperwidth={width + 144}pt,textwidth={width}pt"
    return latex_page("\\pagestyle{empty}\n" + body, page)


def _font_fallback(sheet: Sheet, panels: Sequence[_Panel], notes: Sequence[str]) -> Iterator[str]:
    """So that a table of numbers compiles with booktabs alone."""
    texts = itertools.chain(
        [phrase_latex(sheet.caption)], notes, *(p.head + p.body for p in panels)
    )
    if any(r"\mathbb" in text for text in texts):
        yield r"\providecommand{\mathbb}{\mathbf}"


def _caption(sheet: Sheet) -> str:
    label = rf"\label{{{latex_key(sheet.label)}}}" if sheet.label else ""
    latex = phrase_latex(sheet.caption)
    if not re.search(r"\\resizebox|\\allowbreak|\{\[\}U\+", latex):
        return rf"\caption{{{latex}}}{label}"
    # Large pieces that cannot be hyphenated need loose lines, and stay out of the list of tables.
    short = phrase_latex(clipped(sheet.caption.plain, 24))
    return rf"\caption[{{{short}}}]{{\emergencystretch=30em\relax {latex}}}{label}"


def _notes(notes: Sequence[str]) -> Iterator[str]:
    if notes:
        yield r"{\footnotesize\raggedright\setlength{\parskip}{2pt}"
        yield from (rf"{note}\par" for note in notes)
        yield "}"


def _floating(sheet: Sheet, panels: Sequence[_Panel], notes: Sequence[str]) -> Iterator[str]:
    yield from [r"\begin{table}[htbp]", *_font_fallback(sheet, panels, notes), r"\centering"]
    yield from [_caption(sheet), r"\smallskip"]
    for panel in panels:
        yield from [rf"\begin{{tabular}}{{{panel.columns}}}", *panel.head, *panel.body]
        yield from [r"\bottomrule", r"\end{tabular}\par\medskip"]
    yield from [*_notes(notes), r"\end{table}"]


def _long(sheet: Sheet, panels: Sequence[_Panel], notes: Sequence[str]) -> Iterator[str]:
    yield from [r"\begingroup", *_font_fallback(sheet, panels, notes)]
    yield r"\setlength{\LTcapwidth}{\linewidth}"
    for index, panel in enumerate(panels):
        if index:
            # Every longtable takes a number, and the panels are one table.
            yield r"\addtocounter{table}{-1}"
        yield rf"\begin{{longtable}}{{{panel.columns}}}"
        if not index:
            yield from [_caption(sheet) + r"\\", *panel.head, r"\endfirsthead"]
        yield from [*panel.head, r"\endhead", r"\bottomrule", r"\endfoot", *panel.body]
        yield r"\end{longtable}"
    yield from [*_notes(notes), r"\endgroup"]


def _row(cells: Sequence[str]) -> str:
    # After the \\ of the row before, a star would be taken for its option.
    return re.sub(r"^\*", "{*}", " & ".join(cells)) + r" \\"


def _width_of_maths(latex: str) -> float:
    if re.fullmatch(r"[\d.{},]*", latex):
        return sum(_DIGIT if c.isdigit() else 2.8 * (c in ".,") for c in latex)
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


def _width_of(phrase: Phrase) -> float:
    if phrase.formula:
        return _width_of_maths(phrase.formula)
    return sum(map(_width_of_letter, phrase.plain)) + 45 * phrase_latex(phrase).count("{[}U+")


def _title(phrase: Phrase, room: float, side: str) -> str:
    """Words that are wider than the room are wrapped, and mathematics is scaled."""
    latex = phrase_latex(phrase)
    if _width_of(phrase) <= room and r"\resizebox" not in latex:
        return latex
    if phrase.formula:
        return shrunk(f"${phrase.formula}$", f"{room:.0f}pt")
    # The empty space lets TeX hyphenate the first word.
    return rf"\parbox[b]{{{room:.0f}pt}}{{\{side}\hspace{{0pt}}{latex}\strut}}"


def _room_for(title: Phrase) -> float:
    """Words may take a few lines, as long as no word is cut."""
    width = _width_of(title)
    if title.formula:
        return width
    longest = max((_width_of(words(word)) for word in title.plain.split()), default=0)
    return min(width, max(_WIDEST_TITLE, longest, width / 3))


def _column(sheet: Sheet, index: int, sharing: int, widest: float) -> _Column:
    """Numbers are flush right, and padded so that their points line up."""
    heading, cells = sheet.headings[index], [row[index] for row in sheet.rows]
    briefs = [cell.brief for cell in cells]
    parts = [number_parts(brief) for brief in briefs]
    places = max((len(part[1]) for part in parts if part and not part[2]), default=0)
    if any(part and part[2] for part in parts):
        places = 0
    texts, width = [], 0.0
    for cell, brief, part in zip(cells, briefs, parts, strict=True):
        if isinstance(cell, Gap):
            texts.append(rf"{cell.text}\textsuperscript{{{sheet.marks[cell.note]}}}")
            width = max(width, 28)
            continue
        latex = cell.phrase.formula if isinstance(cell, Label) else number_latex(brief)
        padding = ("." + "0" * places)[len(part[1]) : places] if part else ""
        size = _width_of_maths(latex) + _DIGIT * len(padding)
        text = f"${latex}" + rf"\phantom{{{padding}}}" * bool(padding) + "$"
        texts.append(shrunk(text, f"{widest:.0f}pt") if size > widest else text)
        width = max(width, min(size, widest))
    titles = _room_for(heading.title), _room_for(heading.group) / sharing
    width = max(width, min(max(titles), widest))
    return _Column(heading, _title(heading.title, width, "raggedleft"), texts, width)


def _number_panels(sheet: Sheet, width: float) -> Iterator[_Panel]:
    widest = width / (max(sheet.stubs, 1) + 1) - _GUTTER
    sharing = Counter(heading.group for heading in sheet.headings)
    columns = [_column(sheet, i, sharing[h.group], widest) for i, h in enumerate(sheet.headings)]
    stubs, others = columns[: sheet.stubs], columns[sheet.stubs :]
    room = width - sum(stub.width + _GUTTER for stub in stubs) + _GUTTER
    # Groups stay whole where they can, and one that cannot is cut where the room ends.
    panel: list[_Column] = []
    for _, run in itertools.groupby(others, lambda column: column.heading.group):
        group = list(run)
        for piece in [group] if _span(group) <= room else [[column] for column in group]:
            is_new_group = piece[0] is group[0] and piece is not group
            if panel and (is_new_group or _span([*panel, *piece]) > room):
                yield _number_panel(stubs, panel)
                panel = []
            panel += piece
    yield _number_panel(stubs, panel)


def _span(columns: Sequence[_Column]) -> float:
    return sum(column.width + _GUTTER for column in columns)


def _number_panel(stubs: Sequence[_Column], others: Sequence[_Column]) -> _Panel:
    columns = [*stubs, *others]
    head, tall = [r"\toprule"], 0.0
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
    body = [_row(cells) for cells in zip(*(column.cells for column in columns), strict=True)]
    return _Panel(f"@{{}}{'r' * len(columns)}@{{}}", head, body, len(body) + tall + 3)


def _prose_panel(sheet: Sheet) -> _Panel:
    """Each result's name has a row to itself, so that its formulas get nearly the whole line."""
    body: list[str] = []
    lines = 3.0
    for name, rows in itertools.groupby(sheet.rows, lambda row: row[0]):
        title = rf"\parbox{{\linewidth}}{{\raggedright\bfseries {_prose_cell(name)}}}"
        body += [r"\midrule"] * bool(body) + [rf"\multicolumn{{2}}{{@{{}}l@{{}}}}{{{title}}} \\*"]
        lines += 1.5
        for _, part, content in rows:
            text = rf"\raggedright {_prose_cell(content)}"
            body.append(rf"\addlinespace[3pt] {part.text} & {text} \tabularnewline")
            is_words = isinstance(content, Label) and not content.phrase.formula
            lines += 1.3 + len(content.text) // 50 if is_words else 2.6
    columns = r"@{}p{4.5em}@{}p{\dimexpr\linewidth-4.5em\relax}@{}"
    return _Panel(columns, [r"\toprule"], body, lines)


def _prose_cell(cell: Cell) -> str:
    assert isinstance(cell, Label)
    formula = cell.phrase.formula
    return (
        shrunk(rf"$\displaystyle {formula}$", r"\hsize") if formula else phrase_latex(cell.phrase)
    )
