"""A link on its way to the prover."""

from dataclasses import dataclass, replace
from typing import TypeAlias

from boundcalc._formula.tree import Formula, Relation
from boundcalc._paper.results import Origin, Reduction

Facts: TypeAlias = tuple[tuple[int, Formula], ...]


@dataclass(frozen=True)
class Form:
    """A claim about things. Its facts keep their numbers among the question's."""

    claim: Relation
    facts: Facts
    reductions: tuple[Reduction, ...] = ()
    premises: tuple[tuple[Formula, Origin], ...] = ()
    """What a reduction brings, such as the range of an index."""
    needs: tuple[tuple[Formula, Origin], ...] = ()
    """The conditions under which the reductions are valid."""
    written_out: tuple[int, ...] = ()
    """The definitions that have been put into it."""
    is_linear: bool = False
    is_concrete: bool = False
    """Sums and integrals of scalars go to the prover as they are."""

    def after(self, claim: Relation, step: str, kind: str = "sufficient") -> "Form":
        reduction = Reduction(step, kind)  # type: ignore[arg-type]
        return replace(self, claim=claim, reductions=(*self.reductions, reduction))

    @property
    def kinds(self) -> set[str]:
        return {reduction.kind for reduction in self.reductions}
