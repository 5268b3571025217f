"""What a letter means where nothing declares it. The engine reads this table, and names none."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import count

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
    widths: str
    """The value that lists a network's layers, as in widths=6,6,3."""
    two_layers: tuple[str, str]

    def layers(self, depth: int) -> tuple[str, ...]:
        """The variables that stand for so many widths."""
        shallow = {1: (self.widths,), 2: self.two_layers}
        return shallow.get(depth) or tuple(f"w_{layer + 1}" for layer in range(depth))

    def layers_among(self, names: Collection[str]) -> tuple[str, ...]:
        depth = next(layer for layer in count() if f"w_{layer + 1}" not in names)
        return self.layers(depth if depth > 2 else 1 if self.widths in names else 2)

    def is_observed(self, name: str) -> bool:
        """Whether it is written as papers write what is measured on a sample."""
        return name.partition("_")[0] == "emp" or "hat" in name.split("_")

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
    widths="widths",
    two_layers=("l", "k"),
)
