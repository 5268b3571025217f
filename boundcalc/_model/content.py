"""Results as immutable data. Solving, printing, deriving and auditing all read these objects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula
from boundcalc._model.family import Family
from boundcalc._model.letters import LETTERS, Letters
from boundcalc._model.parts import (
    Condition,
    Definition,
    Erratum,
    Formulas,
    Hypothesis,
    Sense,
    read_conditions,
    read_definitions,
    read_relations,
)
from boundcalc._model.source import Source
from boundcalc._model.variable import Variable, function_names
from boundcalc._model.views import View, Viewed, each
from boundcalc._words import clipped
from boundcalc.errors import InputError


class _Conditions:
    """A field that takes formulas or conditions, and holds conditions."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: object, owner: type) -> tuple[Condition, ...]:
        return () if instance is None else vars(instance)[self.name]

    def __set__(self, instance: "Content", value: Formulas | Sequence[object]) -> None:
        vars(instance)[self.name] = read_conditions(value, function_names(instance.notation))


@dataclass(frozen=True, eq=False, repr=False)
class Content(Viewed):
    """The fields of a `Statement`, and what follows from them."""

    id: str
    title: str = ""
    source: Source | None = None
    notation: Sequence[Variable] = ()
    hypotheses: Sequence[str] = ()
    assumes: View[Formulas] = View("assumed", optional=True)
    guards: View[Formulas] = View("guarded", optional=True)
    requires: _Conditions = _Conditions()
    sense: str = ""
    concludes: _Conditions = _Conditions()
    orders: _Conditions = _Conditions()
    definitions: Sequence[Definition] = ()
    family: Family | None = None
    side: Literal["upper", "lower"] = "upper"
    follows_from: Sequence[str] = ()
    remarks: Sequence[str] = ()
    status: Literal["holds", "fails", "cited"] = "holds"
    errata: Sequence[Erratum] = ()
    repaired: "Content | None" = None
    is_repair: bool = False
    letters: Letters = LETTERS
    _mends: tuple[Condition, ...] | None = None

    if TYPE_CHECKING:

        @property
        def assumed(self) -> tuple[Formula, ...]: ...

        @property
        def guarded(self) -> tuple[Formula, ...]: ...

    def __post_init__(self) -> None:
        listed = ("notation", "hypotheses", "follows_from", "remarks", "errata")
        self._hold(**{name: each(getattr(self, name)) for name in listed})
        functions = function_names(self.notation)
        self._hold(
            assumed=read_relations(self.assumed, functions),
            guarded=read_relations(self.guarded, functions),
            definitions=read_definitions(self.definitions, functions),
        )
        if not isinstance(self.sense, Sense):
            self._hold(sense=Sense.read(self.sense, functions))

    @property
    def name(self) -> str:
        """As a reader would call it: "Theorem 4", or "Theorem 4 (repaired)"."""
        place = self.source.place if self.source else self.id
        return f"{place} (repaired)" if self.is_repair else place

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """The relations that `solve` and `evaluate` work on."""
        return self.requires or self.concludes

    @property
    def chance(self) -> Formula | None:
        """The least probability of the conclusion, or None if it always holds."""
        assert isinstance(self.sense, Sense)
        if self.sense.is_unread:
            raise InputError(
                f"cannot read the probability in '{clipped(self.sense)}'. "
                "Write it as 'with probability at least 1 - delta, ...'."
            )
        return self.sense.chance

    def supposes(self, hypothesis: str) -> bool:
        """Whether it has that hypothesis, however a `Hypothesis` with the same key is worded."""
        if not isinstance(hypothesis, Hypothesis):
            return hypothesis in self.hypotheses
        return any(getattr(own, "key", None) == hypothesis.key for own in self.hypotheses)

    @cached_property
    def declared(self) -> Mapping[str, Variable]:
        """Every variable on offer, those of its own family too."""
        inherited = self.family.notation if self.family else ()
        return {variable.name: variable for variable in (*inherited, *self.notation)}

    def variable(self, name: str) -> Variable:
        """As declared, or else as the letter suggests."""
        return self.declared.get(name) or self.letters.variable(name)

    @cached_property
    def variables(self) -> Mapping[str, Variable]:
        """The declared variables that occur in the statement, in order of appearance."""
        declared = {variable.name: variable for variable in self.notation}
        formulas = [c.tree for c in (*self.requires, *self.concludes, *self.orders)]
        names = [n for f in (*formulas, *self.assumed, *self.guarded) for n in tree.variables(f)]
        defined = {definition.name: definition.tree for definition in self.definitions}
        for name in names:
            if name in defined:
                names += tree.variables(defined.pop(name))
        return {name: declared[name] for name in names if name in declared}

    @property
    def defaults(self) -> list[Formula]:
        """Equations for the plain variables that the statement itself defines."""
        shown: dict[str, Formula] = {}
        for definition in self.definitions:
            variable = self.variables.get(definition.name)
            is_circular = definition.identity and shown.keys() & definition.tree.names
            if variable and not variable.parameters and not is_circular:
                shown[definition.name] = tree.equal(tree.Variable(variable.name), definition.tree)
        return list(shown.values())

    def with_repair(self, **changes: Any) -> Self:
        """This statement, with a repaired form beside it that differs by `changes`."""
        mended = {"status": "holds", "is_repair": True, "_mends": self.requires + self.concludes}
        return self.changed(repaired=self.changed(**mended | changes))
