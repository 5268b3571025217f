"""`optimise`, for a formula or for the bound of a statement."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from boundcalc._derive.algebra import on_sides
from boundcalc._derive.best.choosing import ROUNDED, Choice, choose, rounded
from boundcalc._derive.best.landscape import Landscape
from boundcalc._derive.premises import as_typed
from boundcalc._derive.sentences import notation, phrase, say, series, shown
from boundcalc._derive.simplification import with_value
from boundcalc._derive.situation import bound_to_values, numbers_of, setting_of
from boundcalc._document import Display, Document, Result, Section, maths
from boundcalc._formula import tree
from boundcalc._formula.reading import to_sympy
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Relation
from boundcalc._model import Family, Statement, Variable
from boundcalc._model.binding import Given
from boundcalc._solve.evaluation import BARE
from boundcalc._words import clipped, did_you_mean
from boundcalc.errors import InputError, UndecidedError, UnknownNameError

_FIGURES = 6


@dataclass(frozen=True, repr=False)
class Optimum(Result):
    """Where the `provisos` hold, `choice` is allowed, and gives `bound` or better.

    These are SymPy expressions. With `optimal`, it is proved that no choice does better.
    """

    _land: Landscape
    _choice: Choice

    @property
    def choice(self) -> Any:
        return to_sympy(self._choice.value)

    @property
    def bound(self) -> Any:
        return to_sympy(self._choice.bound)

    @property
    def provisos(self) -> tuple[Any, ...]:
        return tuple(map(to_sympy, self._choice.provisos))

    @property
    def optimal(self) -> bool:
        best = self._choice.best
        return best is not None and bool(best) and ROUNDED not in best.purpose

    @property
    def notes(self) -> list[str]:
        land, (_, bound, provisos, best) = self._land, self._choice
        # No condition says where a sum or an integral has a value.
        proved = "Proved" + ", wherever the formula has a value" * (
            tree.has_binder(land.objective) and bool(land.trials.at)
        )
        if best:
            return [say("{}: the choice is allowed, and {}.", proved, best.purpose)]
        gives = "the choice is allowed, and gives this bound"
        notes = [f"{proved}: {gives}. It is not proved the best."]
        kept = (
            land.trials.meet(*provisos) & (land.ratios(bound) > 0) & np.isfinite(land.ratios(bound))
        )
        if kept.any():
            is_whole = land.known.variable(land.name).whole
            of = "the best value found" + f" for real {land.name}" * is_whole
            notes.append(land.trials.only(kept).loss(land.ratios(bound)[kept], of))
        return notes

    def to_json(self) -> dict[str, Any]:
        value, bound, provisos, _ = self._choice
        return {
            "choice": to_text(value),
            "bound": to_text(bound),
            "optimal": self.optimal,
            "provisos": [*map(to_text, provisos)],
            "assumptions": self._land.known.assumptions,
            "notes": self.notes,
        }

    def document(self) -> Document:
        land, (value, bound, provisos, _) = self._land, self._choice
        names = notation(land.known.variables, functions=False)
        caption = ("maximum" if land.sign > 0 else "minimum") if self.optimal else "bound"
        rows = [
            Display(maths(tree.equal(land.x, value), names), "choice"),
            Display(with_value(bound, names), caption),
            *(Display(maths(proviso, names), "provided") for proviso in provisos),
        ]
        assumed = say("For {}, assuming {}.", land.objective, series(land.known.assumptions, "; "))
        return Document(
            "", [Section("", rows, 0)], [phrase(n, names) for n in (*self.notes, assumed)]
        )


def optimise_statement(
    statement: Statement,
    name: str,
    given: Given,
    family: Family | None,
    where: Sequence[Relation],
    integers: Sequence[str],
    maximise: bool,
    seconds: float,
) -> Optimum:
    deadline = time.monotonic() + seconds
    named = [name, *integers, *(each for fact in where for each in tree.variables(fact))]
    binding = bound_to_values(statement, given, family or statement.family, named)
    typed = (tree.substitute(as_typed(c), numbers_of(binding)) for c in binding.parts.conditions)
    lines = [link for formula in typed for link in tree.relations(formula)]
    moving = [line for line in lines if name in line.rhs.names]
    if not moving:
        others = [each for line in lines for each in line.rhs.names]
        hint = " It has a value." if name in binding.given else did_you_mean(name, others)
        raise UnknownNameError(f"the bound has no variable '{clipped(name)}'.{hint}")
    if len(moving) > 1 or name in moving[0].lhs.names:
        raise InputError(f"{name} must stand on the right side of one bound. Give that side alone.")
    if hidden := [f for f, ignored in binding.expansion.ignores.items() if name in ignored]:
        raise InputError(f"{hidden[0]} changes with {name}, and has no formula. Give one.")
    (line,) = moving
    known = setting_of(binding, [line.rhs], where, integers, deadline)
    own = known.variable(name)
    if own.whole and name not in (*integers, *binding.expansion.declared):
        known = replace(known, variables={**known.variables, name: Variable(name)})
    # An upper limit is best large in a requirement, and small in a conclusion.
    is_better_large = line.lhs != BARE and (line.op[0] == "<") == bool(statement.requires)
    sign = 1 if maximise or (is_better_large and statement.source) else -1
    land = Landscape(line.rhs, name, sign, known)
    return Optimum(land, best_choice(land))


@np.errstate(all="ignore")
def best_choice(land: Landscape) -> Choice:
    if land.name not in land.known.tidy(land.objective, widen=True).names:
        raise InputError(f"the formula does not change with {land.name}.")
    for part in tree.walk(land.objective) if land.trials.at else ():
        if isinstance(part, tree.Binder) and land.name in part.names:
            raise UndecidedError(
                f"the parameter stands in {clipped(shown(part))}. Put a closed form or a bound in "
                "its place, or give the other variables values."
            )
    choice = choose(land)
    is_numeric = not land.trials.at and not land.known.variable(land.name).whole
    if is_numeric and not (choice and choice.best) and land.has_peak:
        near = rounded(land, _FIGURES)
        placed = (
            on_sides(fact, lambda side: land.at(side, near.value)) for fact in land.constraints
        )
        choice = near if all(land.known.prove(fact, "") for fact in placed) else choice
    if choice is not None and (choice.best or land.has_peak):
        return choice
    if not land.has_peak:
        raise UndecidedError(
            f"no {land.name} seems to be best: the formula improves up to an end that is not "
            f"allowed. Bound {land.name} with --where, or see whether --maximise is meant."
        )
    raise UndecidedError(f"found no choice of {land.name}. Narrow the variables with --where.")
