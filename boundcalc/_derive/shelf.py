"""What a derivation may read: one catalog, as printed or as repaired."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from boundcalc._derive.bound import Bound
from boundcalc._derive.comparison import compare
from boundcalc._derive.derivation import Derivation
from boundcalc._derive.premises import as_bound, premise
from boundcalc._formula.tree import Formula
from boundcalc._model import Catalog, Statement
from boundcalc.errors import BoundcalcError, InputError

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


class DerivedCatalog(Catalog):
    """A catalog with entries that are derived when they are first asked for.

    `scripts` gives each derivation from a catalog. `compared` names, for a result that is
    stated in its own right, the derivation that is compared with it.
    """

    def __init__(
        self,
        stated: Catalog,
        scripts: Mapping[str, Callable[[Catalog], Derivation]],
        compared: Mapping[str, str],
    ) -> None:
        super().__init__(stated, stated.families.values())
        self._scripts, self._compared = scripts, compared
        self._derivations: dict[str, Derivation | None] = {}
        self._outcomes: dict[str, Statement] = {}

    def derivation(self, name: str) -> Derivation | None:
        """The one of that name, or the one that is compared with that result."""
        name = self._compared.get(name, name)
        if name not in self._scripts:
            return None
        if name not in self._derivations:
            self._derivations[name] = None
            try:
                self._derivations[name] = self._scripts[name](self)
            finally:
                if self._derivations[name] is None:
                    del self._derivations[name]
        if self._derivations[name] is None:
            raise InputError(f"the derivation {name} rests on itself.")
        return self._derivations[name]

    def __contains__(self, name: str) -> bool:
        return name in self._scripts or super().__contains__(name)

    def __getitem__(self, name: str) -> Statement:
        found = self.derivation(name) if name in self._scripts else None
        if found is None:
            return super().__getitem__(name)
        if name not in self._outcomes:
            title = "" if name in self._compared.values() else found.statement.title
            self._outcomes[name] = found.outcome.as_statement(name, title)
        return self._outcomes[name]

    def __iter__(self) -> Iterator[Statement]:
        """Without the derivations that establish nothing."""
        yield from super().__iter__()
        for name in self._scripts:
            with suppress(BoundcalcError):
                yield self[name]

    def __len__(self) -> int:
        return sum(1 for _ in self)
