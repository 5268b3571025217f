"""Steps that trade a bound's parts for others: by proof, or by a labelled argument."""

from collections.abc import Sequence
from dataclasses import replace

from boundcalc._derive.algebra import restates
from boundcalc._derive.bound import (
    Bound,
    Formulas,
    advance,
    chance_of,
    lines_of,
    read_relations,
    read_value,
    setting,
)
from boundcalc._derive.proving import Setting
from boundcalc._derive.record import Step
from boundcalc._derive.sentences import say, series, shown
from boundcalc._formula import tree
from boundcalc._formula.reading import FormulaLike
from boundcalc._model import Variable
from boundcalc._prove.tidy import needs
from boundcalc._words import clipped
from boundcalc.errors import InputError


def inequality(claim: Formulas, *, where: Formulas = (), declare: Sequence[Variable] = ()) -> Bound:
    """An inequality that the prover is to prove, for use in `bound_term`."""
    bound = _changed(Bound({v.name: v for v in declare}), where, None, claim, None)
    checks = tuple(setting(bound).prove(line, "the inequality") for line in bound.concluded)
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
    if requires is None and concludes is None and chance is None:
        raise InputError("there is nothing to weaken. Give requires, concludes or chance.")
    after = _changed(bound, None, requires, concludes, chance)
    known = setting(after)
    checks = [
        known.prove(line, "the requirement follows from the new one")
        for line in bound.required
        if line not in after.required
    ]
    checks += [
        known.given(*bound.concluded).prove(line, "follows from the conclusion above")
        for line in (() if concludes is None else after.concluded)
    ]
    if chance is not None:
        checks.append(known.prove(chance_of(bound) >= chance_of(after), "the probability"))
    title = title or ("Ask for more" if requires is not None else "Conclude less")
    return advance(bound, after, title, checks, tidying="none")


def discharge(bound: Bound, condition: Formulas) -> Bound:
    """Drop conditions that the others imply, or without which the conclusion is plain anyway."""
    after, checks = bound, []
    wanted = read_relations(bound, condition)
    for relation in wanted:
        held = [fact for fact in setting(after).facts if restates(relation, fact)]
        if not held:
            raise InputError(f"the bound has no condition {clipped(shown(relation))} to drop.")
        after = replace(
            after,
            assumed=tuple(line for line in after.assumed if line is not held[0]),
            required=tuple(line for line in after.required if line is not held[0]),
        )
        opposite = tree.opposite(held[0])
        otherwise = Setting(after.variables, [opposite])
        purpose = say("holds outright where {}", opposite)
        outright = [otherwise.glance(line, purpose) for line in after.concluded]
        # What holds outright has chance 1, which must not be less than the chance claimed.
        is_outright = outright and all(outright) and setting(after).glance(chance_of(after) <= 1)
        # Where the condition has no value, neither it nor its opposite holds.
        if is_outright and all(map(setting(after).has, needs(held[0]))):
            checks += outright
        else:
            checks.append(setting(after).prove(held[0], "follows from the other conditions"))
    return advance(bound, after, say("Drop the condition {}", series(wanted)), checks)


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
    after = _changed(after, assumes, requires, concludes, chance)
    if after.probability == tree.ONE:
        after = replace(after, probability=None)
    wanted = read_relations(after, provided)
    checks = [setting(after).prove(need, "the argument needs it") for need in wanted]
    return advance(bound, after, title, checks, because=because)


def _changed(
    bound: Bound,
    assumes: Formulas | None,
    requires: Formulas | None,
    concludes: Formulas | None,
    chance: FormulaLike | None,
) -> Bound:
    return replace(
        bound,
        assumed=bound.assumed if assumes is None else read_relations(bound, assumes),
        required=bound.required if requires is None else read_relations(bound, requires),
        concluded=bound.concluded if concludes is None else read_relations(bound, concludes),
        probability=bound.probability if chance is None else read_value(bound, chance),
    )
