"""Letters for long parts, so that the search and the prover see only a condition's outline."""

from collections import Counter
from collections.abc import Collection, Hashable

from boundcalc._formula import tree
from boundcalc._formula.tree import Binder, Formula, Number

WORTH_A_NAME = 10


class Names:
    """A meaning may hold the letters that came before it."""

    def __init__(self, taken: Collection[str]) -> None:
        self.meanings: dict[str, Formula] = {}
        self._letters: dict[Formula, tree.Variable] = {}
        self._taken = taken

    def letter(self, part: Formula) -> tree.Variable:
        if part not in self._letters:
            name = tree.fresh_name("Q", {*self._taken, *self.meanings})
            self.meanings[name], self._letters[part] = part, tree.Variable(name)
        return self._letters[part]

    def used(self, *formulas: Formula) -> list[str]:
        """The letters that they hold, if only through others, each after those that it needs."""
        found = {name for formula in formulas for name in formula.names}
        for name in reversed(self.meanings):
            found |= self.meanings[name].names if name in found else set()
        return [name for name in self.meanings if name in found]

    def spelled(self, formula: Formula) -> Formula:
        for name in reversed(self.used(formula)):
            formula = tree.substitute(formula, {name: self.meanings[name]})
        return formula

    def agree(self, one: Formula, other: Formula) -> bool:
        """Whether they are spelled alike but for order, so are equal, with the same domain."""
        return _shape(self.spelled(one)) == _shape(self.spelled(other))


def _shape(formula: Formula) -> Hashable:
    if formula.op in ("add", "mul"):
        return formula.op, frozenset(Counter(map(_shape, formula.args)).items())
    if isinstance(formula, Number | Binder) or tree.name_of(formula) or not formula.args:
        return formula
    return formula.op, *map(_shape, formula.args)
