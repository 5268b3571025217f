"""A bound that holds by chance does so for parameters that are fixed before the sample is drawn."""

from collections.abc import Collection, Iterable

from boundcalc._derive.bound import Bound, chance_of, names_in, setting
from boundcalc._derive.proving import Check
from boundcalc._derive.sentences import say
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula
from boundcalc._model.letters import LETTERS


def _settings(bound: Bound) -> set[str]:
    """The letters on which the chance and the requirements depend, which cannot be random."""
    return {name for each in (chance_of(bound), *bound.required) for name in tree.variables(each)}


def renames(bound: Bound, name: str, value: Formula) -> bool:
    """Whether a new letter takes the place of one that may itself be random."""
    is_new = isinstance(value, tree.Variable) and value.name not in names_in(bound)
    return is_new and name not in _settings(bound)


def fixed_beforehand(
    bound: Bound, values: Iterable[Formula], replaced: Collection[str] = ()
) -> tuple[list[Check], tuple[str, ...]]:
    """A fault for each value that depends on the sample, and the letters that are taken not to."""
    if bound.probability is None:
        return [], ()
    known = setting(bound)
    concluded = {name for line in bound.concluded for name in tree.variables(line)}
    unknown = {name for name in concluded - _settings(bound) if not known.variable(name).whole}
    faults, fixed = [], []
    for value in values:
        for name in (name for name in tree.variables(value) if name not in replaced):
            # Something in the conclusion is random, or it would not hold by chance.
            is_the_only_one = unknown - {*replaced} == {name}
            if is_the_only_one or known.variable(name).random or LETTERS.is_observed(name):
                reason = say("{} depends on the sample", tree.Variable(name))
                purpose = "a parameter is fixed before the sample is drawn"
                faults.append(Check(value, purpose, "refuted", reason=reason))
            elif name in unknown:
                fixed.append(name)
    return faults, tuple(dict.fromkeys(fixed))
