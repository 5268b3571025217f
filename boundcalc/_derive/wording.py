"""Steps and side conditions as parts of a document."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence

from boundcalc._derive.proving import Check
from boundcalc._derive.record import Line, Step
from boundcalc._derive.sentences import Notation, phrase, say, series
from boundcalc._document import (
    Aligned,
    Block,
    Document,
    Phrase,
    Result,
    Section,
    as_latex,
    as_markdown,
    latex_page,
    maths,
)
from boundcalc._formula import tree
from boundcalc._words import listed

Layout = Callable[[Sequence[Step], Notation], Iterator[Block]]

ROLES = {
    "assumes": "assuming",
    "requires": "if",
    "concludes": "then",
    "chance": "with probability at least",
}
_SHORT_ROLES = ROLES | {"chance": "chance ≥"}
LABELS = {"premise": "  [premise]", "argument": "  [argument, not machine-checked]", "algebra": ""}


def sentences(texts: Iterable[str], names: Notation) -> list[Block]:
    return [phrase(text, names) for text in texts]


def lines(shown: Iterable[Line], names: Notation, indent: int = 2) -> Block:
    return Section("", sentences((say("{} {}", ROLES[r], f) for r, f in shown), names), indent)


def checks(raised: Iterable[Check], names: Notation, indent: int = 0) -> Block:
    return Section("", sentences((check.sentence for check in raised), names), indent)


def steps(taken: Sequence[Step], names: Notation) -> Iterator[Block]:
    for number, step in enumerate(taken, start=1):
        title = say("{}. {}{}", f"{number:>2}", step.title, LABELS[step.kind])
        body = [phrase(step.note, names), lines(step.lines, names), checks(step.checks, names)]
        yield Section(phrase(title, names), body, indent=4)


def rows(taken: Sequence[Step], names: Notation) -> Aligned:
    """The steps as one display, with a reason on each row."""
    found: list[list[Phrase | str]] = []
    for number, step in enumerate(taken, start=1):
        reason = phrase(say("{}. {}{}", str(number), step.title, LABELS[step.kind]), names)
        for role, formula in step.lines:
            found.append([_SHORT_ROLES[role], maths(formula, names), reason])
            reason = phrase(f"by step {number}")
        found += [] if step.lines else [["", "", reason]]
    return Aligned(found)


def aligned(taken: Sequence[Step], names: Notation) -> Iterator[Block]:
    """The display, and then what each step rests on."""
    yield rows(taken, names)
    for number, step in enumerate(taken, start=1):
        if step.note or step.checks:
            yield Section(f"Step {number}", [phrase(step.note, names), checks(step.checks, names)])


def standing(raised: Sequence[Check], taken: Sequence[Step]) -> Iterator[str]:
    """What was proved, and what was taken on trust."""
    argued = [str(n) for n, step in enumerate(taken, start=1) if step.kind == "argument"]
    if not argued:
        rest = "Every step is algebra."
    elif len(argued) == 1:
        rest = f"Step {argued[0]} is an argument that no machine has checked."
    else:
        rest = f"Steps {listed(argued)} are arguments that no machine has checked."
    noun = "side condition" if len(raised) == 1 else "side conditions"
    yield f"{sum(map(bool, raised))} of {len(raised)} {noun} proved. {rest}"
    if fixed := dict.fromkeys(name for step in taken for name in step.fixed):
        letters = series(map(tree.Variable, fixed))
        yield say("It takes {} to be fixed before the sample is drawn.", letters)
    for premise in dict.fromkeys(step.premise for step in taken if step.premise):
        ids = listed(dict.fromkeys(erratum.id for erratum in premise.errata))
        if premise.status == "fails":
            where = f" (erratum {ids})" if ids else ""
            guarded = "; the range that print omits is assumed" if premise.guards else ""
            yield f"The premise {premise.name} is false as printed{where}{guarded}."
        elif premise.status == "cited":
            yield f"The premise {premise.name} is cited, and was not checked."


class InSteps(Result):
    """A result whose steps are a list as text, and one display wherever formulas are typeset."""

    @abstractmethod
    def laid_out(self, layout: Layout) -> Document: ...

    def document(self) -> Document:
        return self.laid_out(steps)

    def to_latex(self, *, standalone: bool = False) -> str:
        """For amsmath, amssymb and graphicx. With `standalone`, a whole document."""
        body = as_latex(self.laid_out(aligned))
        return latex_page(body) if standalone else body

    def _repr_markdown_(self) -> str:
        return as_markdown(self.laid_out(aligned), notebook=True)
