"""A bound that holds by chance does so for parameters that are fixed before the sample is drawn."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from boundcalc._derive.bound import Bound, chance_of, names_in, setting
from boundcalc._derive.proving import Check
from boundcalc._derive.sentences import say
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Relation
from boundcalc._model import Variable
from boundcalc._model.letters import LETTERS


class Sample:
    """Which letters of a bound depend on it. `after` declares the letters that a step brings."""

    def __init__(self, bound: Bound, after: Bound, replaced: Iterable[str] = ()) -> None:
        self._bound, self._known = bound, setting(after)
        given = (chance_of(bound), *bound.required)
        fixed = {LETTERS.examples, LETTERS.tasks, *(n for f in given for n in tree.variables(f))}
        concluded = {name for line in bound.concluded for name in tree.variables(line)}
        self._possible = set() if bound.probability is None else concluded - fixed
        # Something in the conclusion is random, or it would not hold by chance.
        rest = self._possible - {*replaced} or self._possible
        self._certain = rest if len(rest) == 1 else set()

    def decides(self, name: str) -> bool:
        is_marked = self._known.variable(name).random or LETTERS.is_observed(name)
        return self._bound.probability is not None and (is_marked or name in self._certain)

    def taken_as_fixed(self, values: Iterable[Formula]) -> tuple[str, ...]:
        """The letters of these values that might depend on the sample, and are taken not to."""
        names = dict.fromkeys(name for value in values for name in tree.variables(value))
        return tuple(name for name in names if name in self._possible and not self.decides(name))

    def in_a_parameter(self, value: Formula) -> Iterator[Check]:
        for name in filter(self.decides, tree.variables(value)):
            reason = say("{} depends on the sample", tree.Variable(name))
            purpose = "a parameter is fixed before the sample is drawn"
            yield Check(value, purpose, "refuted", reason=reason)

    def in_an_equation(self, fact: Relation) -> Iterator[Check]:
        """One that ties a parameter to the sample is a substitution by another name."""
        if fact.op == "==" and not all(map(self.decides, tree.variables(fact))):
            yield from self.in_a_parameter(fact)

    def in_a_substitution(self, values: Mapping[str, Formula]) -> Iterator[Check]:
        for name, value in values.items():
            if self.renames(name, value):
                continue
            if self.decides(name):
                reason = say(
                    "{} depends on the sample. To give it a new meaning, say why with because",
                    tree.Variable(name),
                )
                yield Check(value, "what is random is only renamed", "refuted", reason=reason)
            else:
                yield from self.in_a_parameter(value)

    def renames(self, name: str, value: Formula) -> bool:
        """Whether a new letter takes the place of one that is random, or that may be."""
        if not isinstance(value, tree.Variable) or value.name in names_in(self._bound):
            return value == tree.Variable(name)
        is_open = name in self._possible and not any(map(self.decides, names_in(self._bound)))
        return self.decides(name) or is_open

    def renamed(self, values: Mapping[str, Formula]) -> dict[str, Variable]:
        """The new letters for those that are random."""
        return {
            new: replace(self._known.variable(new), random=True)
            for name, value in values.items()
            if self.decides(name) and self.renames(name, value)
            for new in value.names
        }
