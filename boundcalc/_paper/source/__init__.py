"""A paper's LaTeX source as tokens that know their file and line. TeX is never run."""

from typing import NamedTuple

from boundcalc._files import PathLike
from boundcalc._formula.source import Token
from boundcalc._paper.source.expander import expand
from boundcalc._paper.source.folder import Folder


class Manuscript(NamedTuple):
    """The expanded body of each document, and a note on whatever could not be read."""

    documents: list[list[Token]]
    notes: list[str]
    is_archive: bool


def read_manuscript(paper: PathLike) -> Manuscript:
    """`paper` is the main .tex file, a folder, or an archive."""
    folder = Folder(paper)
    documents, notes = [], []
    for main in folder.mains:
        if main not in folder.read_names:
            tokens, remarks = expand(folder, main)
            documents.append(tokens)
            notes += remarks
    return Manuscript(documents, list(dict.fromkeys(notes)), folder.is_archive)
