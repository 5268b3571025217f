"""BibTeX entries for the papers that results come from."""

import re
from collections.abc import Iterable

from boundcalc._document.floats import latex_key
from boundcalc._document.latex_words import latex_text
from boundcalc._model import Paper, Statement


def papers_of(statements: Iterable[Statement]) -> tuple[Paper, ...]:
    sources = (statement.source for statement in statements)
    return tuple({s.paper.key: s.paper for s in sources if s and s.paper}.values())


def bibtex(papers: Iterable[Paper]) -> str:
    return "\n".join(map(_entry, papers))


def _entry(paper: Paper) -> str:
    kind = "article" if paper.journal else "inproceedings" if paper.booktitle else "misc"
    fields = {
        "author": " and ".join(map(_field, paper.authors)),
        # The inner braces keep a style from lowering the capitals of PAC or Bayes.
        "title": f"{{{_field(paper.title)}}}",
        "journal": _field(paper.journal),
        "booktitle": _field(paper.booktitle),
        "volume": _field(paper.volume),
        "pages": _field(paper.pages),
        "year": str(paper.year),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind}{{{latex_key(paper.key)},\n{lines}}}\n"


def _field(text: str) -> str:
    """BibTeX counts braces even where they are escaped."""
    return re.sub(
        r"\\([{}])",
        lambda brace: r"\textbraceleft{}" if brace[1] == "{" else r"\textbraceright{}",
        latex_text(text),
    )
