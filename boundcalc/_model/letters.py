"""What a letter means where nothing declares it. The engine reads this table, and names none."""

from collections.abc import Mapping
from dataclasses import dataclass

from boundcalc._model.variable import Variable


@dataclass(frozen=True)
class Letters:
    whole: Mapping[str, int]
    """The unknowns that are counts, each with its least value. Any other is a positive real."""
    tasks: str
    examples: str
    accuracy: str
    failure: str
    """The chance of failure."""
    small: tuple[str, ...]
    """The quantities that tend to 0 in an order of growth."""

    def variable(self, name: str, whole: bool = False) -> Variable:
        if whole or name in self.whole:
            return Variable(name, range=f"[{self.whole.get(name, 1)}, inf)", whole=True)
        return Variable(name)


LETTERS = Letters(
    whole={"n": 1, "m": 1, "W": 1, "d": 1, "l": 1, "k": 1, "d_H": 0},
    tasks="n",
    examples="m",
    accuracy="eps",
    failure="delta",
    small=("eps", "delta"),
)
