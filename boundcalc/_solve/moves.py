"""Evaluating again with one value changed, as a loop or a table does. The rest is not redone."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from boundcalc._formula.names import canonical_name
from boundcalc._model.binding import QUICK_READERS, Binding, Given
from boundcalc._numeric import Real, Rounding, holds, point
from boundcalc._numeric.certified import bits_for, written
from boundcalc._numeric.node import Env, node_in
from boundcalc._numeric.precision import Imprecise, precision
from boundcalc._numeric.real import clearly_rounded
from boundcalc.errors import BoundcalcError

_UNCHANGING = (int, float, Fraction, fmpq, str)
_MOST_KEPT = 1000


def _differs(old: object, new: object) -> bool:
    """A float and a fraction may be equal and still be read differently."""
    return old is not new and (type(old) is not type(new) or old != new)


class Move:
    """The right-hand sides of a binding's conditions, as functions of one given value."""

    def __init__(
        self, binding: Binding, given: Given, spelling: str, sides: Sequence[Rounding], digits: int
    ) -> None:
        name = canonical_name(spelling)
        self._spelling, self._name, self._digits = spelling, name, digits
        self._held = [pair for pair in given.items() if pair[0] != spelling]
        self._variable = binding.expansion.declared.get(name)
        self._checked = [c.typed for c in binding.parts.checked if name in c.typed.names]
        self._numbers = binding.numbers
        nodes = (node_in(c.typed.args[1], name) for c in binding.parts.conditions)
        self._bounds = list(zip(nodes, sides, strict=True))
        self._env: Env = dict(binding.numbers)
        self._bits = bits_for(digits)

    def numbers(self, given: Given) -> tuple[int | Real, ...] | None:
        """None unless only its value has moved, and nothing is amiss or in doubt."""
        if len(given) != len(self._held) + 1:
            return None
        for name, old in self._held:
            if (new := given.get(name)) is not old and _differs(old, new):
                return None
        value = given.get(self._spelling)
        read, variable, found = QUICK_READERS.get(type(value)), self._variable, []
        try:
            number = read and read(value)
            if type(number) is not fmpq or (variable and not variable.admits(number)):
                return None
            for condition in self._checked:
                if not holds(condition, self._numbers | {self._name: number}):
                    return None
            # The precision's lock guards the values too.
            with precision(self._bits):
                self._env[self._name] = number
                for node, side in self._bounds:
                    size = point.value(node, self._env)
                    if not isinstance(size, arb):
                        found.append(written(size, side, self._digits))
                    elif (figure := clearly_rounded(size, side, self._digits)) is not None:
                        found.append(figure)
                    else:
                        return None
                if len(self._env) > _MOST_KEPT:
                    self._env = dict(self._numbers)
        except (BoundcalcError, Imprecise):
            return None
        return tuple(found)


class Recent:
    """What was last asked of one statement."""

    def __init__(self) -> None:
        self.move: Move | None = None
        self._given: dict[str, Any] = {}

    def note(self, binding: Binding, given: Given, sides: Sequence[Rounding], digits: int) -> None:
        is_plain = all(type(value) in _UNCHANGING for value in given.values())
        before, self._given = self._given, dict(given) if is_plain else {}
        if is_plain and before.keys() == given.keys():
            moved = [name for name, value in given.items() if _differs(before[name], value)]
            if len(moved) == 1 and canonical_name(moved[0]) in binding.numbers:
                self.move = Move(binding, given, moved[0], sides, digits)
