"""Kinds of hypothesis space, which fill in a statement's capacities and growth functions."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from flint import fmpq

from boundcalc._formula import tree
from boundcalc._model.parts import Definition, read_definitions
from boundcalc._model.variable import Variable, function_names
from boundcalc._model.views import Viewed

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Family(Viewed):
    """A kind of hypothesis space. `shape` names the values that are printed as in 10-6-3.

    Where its formulas depend on which values are given, as on the number of layers, `variant`
    makes them from the names.
    """

    name: str
    title: str = ""
    notation: Sequence[Variable] = ()
    definitions: Sequence[Definition] = ()
    shape: tuple[str, ...] = ()
    variant: "Callable[[Collection[str]], Family] | None" = None

    def __post_init__(self) -> None:
        definitions = read_definitions(self.definitions, function_names(self.notation))
        self._hold(notation=tuple(self.notation), definitions=definitions)

    def fitted(self, names: Collection[str]) -> "Family":
        """The form of the family that takes values of these names."""
        return self.variant(names) if self.variant else self

    def describe(self, values: Mapping[str, Value]) -> tuple[str, dict[str, Value]]:
        """ "threshold network 10-6-3", and the values that this leaves unsaid."""
        rest, title = dict(values), self.title or self.name
        shape = self.fitted(values).shape
        if shape and all(type(rest.get(name)) is fmpq for name in shape):
            title += " " + "-".join(str(rest.pop(name)) for name in shape)
        return title, rest

    @property
    def inputs(self) -> list[str]:
        """The values that it asks for, leaving out those that it works out from others."""
        defined = {definition.name: definition for definition in self.definitions}
        functions = {v.name: v.parameters for v in self.notation if v.parameters}
        arguments = {name for parameters in functions.values() for name in parameters}
        used = dict.fromkeys(name for d in self.definitions for name in tree.variables(d.tree))
        first_identity = next((d.name for d in self.definitions if d.identity), None)
        return [
            f"log{name}" if f"log{name}" in functions else name
            for name in used
            if name not in arguments
            and (name not in defined or (defined[name].identity and name != first_identity))
        ]
