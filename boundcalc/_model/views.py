"""Dataclass fields that hold trees, and that Python callers read as SymPy expressions."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any, ClassVar, Generic, Self, TypeVar

from boundcalc._formula.reading import to_sympy
from boundcalc._formula.tree import Formula

Given = TypeVar("Given")


class View(Generic[Given]):
    """What is set goes to the attribute `held_in`, whose trees are converted on demand."""

    def __init__(self, held_in: str, *, optional: bool = False) -> None:
        self.held_in, self.optional = held_in, optional

    def __get__(self, instance: object, owner: type) -> Any:
        if instance is None:
            # This is how a dataclass asks for the field's default.
            if self.optional:
                return ()
            raise AttributeError(self.held_in)
        held = getattr(instance, self.held_in)
        return tuple(map(_viewed, held)) if isinstance(held, tuple) else _viewed(held)

    def __set__(self, instance: object, value: Given) -> None:
        vars(instance)[self.held_in] = value


class Viewed:
    """A frozen dataclass with such fields."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def changed(self, **changes: Any) -> Self:
        """`dataclasses.replace`, without the way through SymPy."""
        return type(self)(**self._held() | changes)

    def _held(self) -> dict[str, Any]:
        owners = reversed(type(self).__mro__)
        declared = {name: member for owner in owners for name, member in vars(owner).items()}
        return {
            field.name: getattr(self, getattr(declared.get(field.name), "held_in", field.name))
            for field in fields(self)
        }

    def _hold(self, **attributes: object) -> None:
        vars(self).update(attributes)


class ViewedValue(Viewed):
    """One that is compared by what it holds."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._held() == other._held()

    def __hash__(self) -> int:
        return hash(tuple(self._held().values()))


def each(items: object) -> tuple[Any, ...]:
    """A lone item is a list of one, so that a string is never read letter by letter."""
    return tuple(items) if isinstance(items, Iterable) and not isinstance(items, str) else (items,)


def _viewed(held: object) -> Any:
    """Text stays text until a statement has read it."""
    return to_sympy(held) if isinstance(held, Formula) else held
