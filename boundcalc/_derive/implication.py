"""Steps that trade a bound's parts for others: by proof, or by a labelled argument."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import sympy

from boundcalc._derive import algebra
from boundcalc._derive.bound import (
    Bound,
    Formulas,
    Step,
    advance,
    chance_of,
    lines_of,
    read_relations,
    read_value,
    setting,
    shown,
)
from boundcalc._derive.proving import Setting
from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import FormulaLike
from boundcalc._model import Variable
from boundcalc._words import clipped, listed
from boundcalc.errors import InputError


def inequality(claim: Formulas, *, where: Formulas = (), declare: Sequence[Variable] = ()) -> Bound:
    """An inequality that the prover is to prove, for use in `bound_term`."""
    empty = Bound({variable.name: variable for variable in declare})
    bound = replace(
        empty, assumes=read_relations(empty, where), concludes=read_relations(empty, claim)
    )
    checks = tuple(setting(bound).prove(line, "the inequality") for line in bound.concludes)
    return replace(bound, steps=(Step("An inequality", "algebra", (*lines_of(bound),), checks),))


def weaken(
    bound: Bound,
    *,
    requires: Formulas | None = None,
    concludes: Formulas | None = None,
    chance: FormulaLike | None = None,
    title: str = "",
) -> Bound:
    """Ask for more, or conclude less. What is given replaces the bound's own, by proof."""
    changes = _changes(bound, None, requires, concludes, chance)
    if not changes:
        raise InputError("there is nothing to weaken. Give requires, concludes or chance.")
    after = replace(bound, **changes)
    known = setting(after)
    checks = [
        known.prove(line, "the requirement follows from the new one")
        for line in bound.requires
        if line not in after.requires
    ]
    checks += [
        known.given(*bound.concludes).prove(line, "follows from the conclusion above")
        for line in changes.get("concludes", ())
    ]
    if chance is not None:
        claim = algebra.at_least(chance_of(bound), chance_of(after))
        checks.append(known.prove(claim, "the probability"))
    title = title or ("Ask for more" if requires is not None else "Conclude less")
    return advance(bound, after, title, checks, tidied=False)


def discharge(bound: Bound, condition: Formulas) -> Bound:
    """Drop conditions that the others imply, or without which the conclusion is plain anyway."""
    after, checks = bound, []
    wanted = read_relations(bound, condition)
    for relation in wanted:
        held = [f for f in (*after.assumes, *after.requires) if algebra.restates(relation, f)]
        if not held:
            raise InputError(f"the bound has no condition {clipped(shown(relation))} to drop.")
        after = replace(
            after,
            assumes=tuple(line for line in after.assumes if line is not held[0]),
            requires=tuple(line for line in after.requires if line is not held[0]),
        )
        opposite = tree.opposite(held[0])
        otherwise = Setting(after.variables, [opposite])
        purpose = f"holds outright where {shown(opposite)}"
        outright = [otherwise.glance(line, purpose) for line in after.concludes]
        if outright and all(outright) and _is_a_probability(after):
            checks += outright
        else:
            checks.append(setting(after).prove(held[0], "follows from the other conditions"))
    return advance(bound, after, f"Drop the condition {listed(map(shown, wanted))}", checks)


def _is_a_probability(bound: Bound) -> bool:
    """What holds outright has chance 1, which must not be less than the chance claimed."""
    if bound.chance is None:
        return True
    return bool(setting(bound).glance(algebra.at_most(bound.chance, sympy.S.One)))


def argue(
    bound: Bound,
    because: str,
    *,
    assumes: Formulas | None = None,
    requires: Formulas | None = None,
    concludes: Formulas | None = None,
    chance: FormulaLike | None = None,
    provided: Formulas = (),
    declare: Sequence[Variable] = (),
    title: str = "By argument",
) -> Bound:
    """Replace parts of a bound on the strength of an argument that no machine checks.

    The step is labelled as such. `provided` is the algebra that the argument needs, which is
    proved. A `chance` of 1 says that the conclusion always holds.
    """
    if not because.strip():
        raise InputError("an argument needs its reason. Say why the step holds.")
    after = replace(bound, variables={**bound.variables, **{v.name: v for v in declare}})
    after = replace(after, **_changes(after, assumes, requires, concludes, chance))
    if after.chance == 1:
        after = replace(after, chance=None)
    needs = read_relations(after, provided)
    checks = [setting(after).prove(need, "the argument needs it") for need in needs]
    return advance(bound, after, title, checks, because=because)


def _changes(
    bound: Bound,
    assumes: Formulas | None,
    requires: Formulas | None,
    concludes: Formulas | None,
    chance: FormulaLike | None,
) -> dict[str, Any]:
    parts = {"assumes": assumes, "requires": requires, "concludes": concludes}
    changes = {role: read_relations(bound, p) for role, p in parts.items() if p is not None}
    return changes if chance is None else {**changes, "chance": read_value(bound, chance)}
