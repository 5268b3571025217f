"""What a derivation may read: one catalog, as printed or as repaired."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from boundcalc._derive.bound import Bound
from boundcalc._derive.comparison import compare
from boundcalc._derive.derivation import Derivation
from boundcalc._derive.premises import as_bound, premise
from boundcalc._formula.tree import Formula
from boundcalc._model import Catalog, Statement
from boundcalc.errors import InputError

_Kind = TypeVar("_Kind", bound=Formula)


@dataclass(frozen=True)
class Shelf:
    catalog: Catalog
    id: str
    repaired: bool

    def statement(self, id: str) -> Statement:
        return self.catalog[id].taken("repaired" if self.repaired else "printed")

    @property
    def target(self) -> Statement:
        return self.statement(self.id)

    @property
    def printed(self) -> Bound:
        """The target as a bound, for steps that put it in an equivalent form."""
        return as_bound(self.target, with_guards=False)

    def cite(self, id: str, part: str | None = None) -> Bound:
        return premise(self.statement(id), part)

    def definition(self, id: str, name: str) -> Formula:
        found = [d.tree for d in self.statement(id).definitions if d.name == name]
        if not found:
            raise InputError(f"{id} does not define {name}.")
        return found[0]

    def reached(
        self, bound: Bound, *remarks: str, part: str | None = None, printed: Bound | None = None
    ) -> Derivation:
        return replace(compare(bound, self.target, part, printed), remarks=remarks)


Script = Callable[[Shelf], Derivation]


def only(formulas: Sequence[_Kind]) -> _Kind:
    if len(formulas) != 1:
        raise InputError(f"expected one relation, and found {len(formulas)}.")
    return formulas[0]
