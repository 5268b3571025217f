"""The base of every result."""

from abc import ABC, abstractmethod

from boundcalc._document.blocks import Document
from boundcalc._document.latex import as_latex, latex_page
from boundcalc._document.markdown import as_markdown
from boundcalc._document.text import as_text


class Result(ABC):
    """A result says what it holds in `document`, and is shown in every format from that."""

    __slots__ = ()

    @abstractmethod
    def document(self) -> Document: ...

    def to_markdown(self) -> str:
        return as_markdown(self.document()) + "\n"

    def to_latex(self, *, standalone: bool = False) -> str:
        """For amsmath, amssymb, booktabs and graphicx. With `standalone`, a whole document."""
        body = as_latex(self.document())
        return latex_page(body) if standalone else body

    def __str__(self) -> str:
        return as_text(self.document())

    def __repr__(self) -> str:
        return str(self)

    def _repr_markdown_(self) -> str:
        return as_markdown(self.document(), notebook=True)
