"""A statement: its content, with the ways to show it."""

from collections.abc import Collection
from typing import Any, Literal

from boundcalc._document import Document, Result, as_latex, as_markdown, latex_page
from boundcalc._formula import tree
from boundcalc._model import display
from boundcalc._model.content import Content
from boundcalc._model.family import Family as Family
from boundcalc._model.parts import Sense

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
    `solve` and `evaluate` work on `requires`, or on `concludes` where nothing is required (see
    `posed_for`).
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

    def posed_for(self, unknowns: Collection[str]) -> "Statement":
        """A guarantee that gap <= f(m) is solved for m as f(m) <= gap, the gap that is wanted.

        That is so for sizes and the chance of failure, in what is derived or holds by chance.
        """
        if self.requires or self.side != "upper":
            return self
        assert isinstance(self.sense, Sense)
        is_derived = self.follows_from and not (self.source and self.source.paper)
        is_guarantee = is_derived or self.sense.chance is not None or self.sense.is_unread
        usual = self.letters.examples, self.letters.tasks, self.letters.failure
        are_sizes = all(name in usual or self.variable(name).counts for name in unknowns)
        links = (link for condition in self.concludes for link in tree.relations(condition.tree))
        sides = [tree.ordered_sides(f) for f in links if f.names & {*unknowns} and f.op[0] in "<>"]
        if not (is_guarantee and are_sizes and sides):
            return self
        return self.changed(requires=[smaller >= larger for larger, smaller in sides])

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
