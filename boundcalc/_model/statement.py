"""A statement: its content, with the ways to show it."""

from typing import Any, Literal

from boundcalc._document import Document, Result, as_latex, as_markdown, latex_page
from boundcalc._model import display
from boundcalc._model.content import Content
from boundcalc._model.family import Family as Family

Form = Literal["sound", "printed", "repaired"]


class Statement(Content, Result):
    """A result: given `hypotheses` and `assumes`, if `requires` holds then so does `concludes`.

    hypotheses    what is assumed, in words
    assumes       printed side conditions
    guards        side conditions that print omits but the formula needs; `solve` enforces them
    requires      conditions on sample sizes and accuracy
    concludes     the inequalities that follow, in the `sense` that is given in words
    orders        bounds that the source gives only inside O(.)
    notation      the variables on offer; of two with one name, the later counts
    side          "upper" if it says what suffices, "lower" if it says what is needed
    status        whether the printed statement holds, fails, or is only cited
    repaired      the statement with its errata mended, where that differs

    Formulas are given as text or in SymPy, and held as trees: `assumed`, `guarded` and each
    `Condition.tree`. `assumes`, `guards` and `Condition.formula` show them in SymPy.
    `solve` and `evaluate` work on `requires`, or on `concludes` where nothing is required.
    """

    repaired: "Statement | None"

    def taken(self, form: Form) -> "Statement":
        """As printed, as repaired, or "sound": repaired only if print is false."""
        if self.repaired is None or form == "printed":
            return self
        # After `replace` has changed the formulas, the repair is that of another statement.
        is_mended = self.repaired._mends in (None, self.requires + self.concludes)
        is_wanted = form == "repaired" or (self.status == "fails" and is_mended)
        return self.repaired if is_wanted else self

    def document(self) -> Document:
        return display.in_sections(self)

    def to_latex(self, *, standalone: bool = False) -> str:
        """A paragraph for a document that loads amsmath and amssymb."""
        body = as_latex(display.in_prose(self))
        return latex_page(body) if standalone else body

    def to_json(self) -> dict[str, Any]:
        return display.as_json(self)

    def _repr_markdown_(self) -> str:
        return as_markdown(display.in_prose(self), notebook=True)

    def __repr__(self) -> str:
        return f"<Statement {self.id}{' (repaired)' if self.is_repair else ''}: {self.title}>"
