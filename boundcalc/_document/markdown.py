"""A document as Markdown. A notebook typesets the formulas; elsewhere they are code."""

import re
from collections.abc import Iterable, Iterator

from boundcalc._document.blocks import Block, Display, Document, Rows, Section, Verbatim, present
from boundcalc._document.phrases import Phrase, Span, Text, words

_MARKUP = re.compile(r"[\\`*_\[\]<>|$&~#]")
_LIST_OR_RULE = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))")


def as_markdown(document: Document, *, notebook: bool = False) -> str:
    headline = document.headline
    is_words = bool(headline) and not isinstance(headline, Display)
    lead, *_ = [*_paragraphs([headline], notebook), ""]
    rest = _paragraphs([*document.body, *document.notes], notebook)
    return "\n\n".join(filter(None, [f"**{lead}**" if is_words else lead, *rest]))


def phrase_markdown(text: Text, notebook: bool = False) -> str:
    return " ".join("".join(_span(span, notebook) for span in words(text).spans).split())


def _span(span: Span, notebook: bool) -> str:
    if span.latex is None or not span.is_formula:
        return _MARKUP.sub(r"\\\g<0>", span.plain)
    if notebook:
        # A bar would end a table's cell, and < could open a tag.
        latex = span.latex.replace(r"\|", r"\Vert ").replace("|", r"\vert ")
        return "$" + latex.replace("<", r"\lt ").strip() + "$"
    fence = _fence(span.plain, 1)
    return f"{fence} {span.plain} {fence}" if len(fence) > 1 else f"`{span.plain}`"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _paragraphs(blocks: Iterable[Block], notebook: bool) -> Iterator[str]:
    for block in present(blocks):
        match block:
            case Phrase():
                yield _LIST_OR_RULE.sub(r"\1\\", phrase_markdown(block, notebook))
            case Display(formula, caption, tag):
                shown = phrase_markdown(formula, notebook)
                if notebook and len(formula.spans) == 1 and formula.spans[0].is_formula:
                    shown = rf"$\displaystyle {shown[1:]}" if caption or tag else f"${shown}$"
                parts = [phrase_markdown(caption, notebook), shown, phrase_markdown(tag)]
                yield " ".join(filter(None, parts))
            case Rows():
                yield grid_markdown(block, notebook)
            case Section(title, body):
                if title:
                    yield f"**{phrase_markdown(title, notebook)}**"
                yield from _paragraphs(body, notebook)
            case Verbatim(text):
                yield f"{_fence(text, 3)}text\n{text}\n{_fence(text, 3)}"


def grid_markdown(rows: Rows, notebook: bool = False) -> str:
    grid = [
        [re.sub(r"(?<!\\)\|", r"\\|", phrase_markdown(cell, notebook)) for cell in row]
        for row in rows.grid()
    ]
    columns = range(len(grid[0]))
    header = grid.pop(0) if rows.header else ["" for _ in columns]
    rule = ["---:" if rows.side(column) == "r" else "---" for column in columns]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *grid])
