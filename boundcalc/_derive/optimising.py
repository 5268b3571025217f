"""Choosing a free parameter. A search proposes the value, and the prover judges it."""

from contextlib import suppress
from dataclasses import replace

from boundcalc._derive.algebra import is_constant, is_equation, links, split
from boundcalc._derive.best.choosing import ROUNDED, Choice, rounded
from boundcalc._derive.best.landscape import Landscape
from boundcalc._derive.best.optimum import best_choice
from boundcalc._derive.bound import Bound, Tidying, chance_of, noting, read_value
from boundcalc._derive.proving import Setting
from boundcalc._derive.sentences import say, shown
from boundcalc._derive.substitution import known_name, put
from boundcalc._formula import tree
from boundcalc._formula.reading import FormulaLike
from boundcalc._formula.tree import Formula, Relation
from boundcalc._prove.tidy import tidy
from boundcalc._values import whole
from boundcalc._words import clipped
from boundcalc.errors import InputError, UndecidedError


def optimise(
    bound: Bound,
    name: str,
    *,
    maximise: FormulaLike | None = None,
    minimise: FormulaLike | None = None,
    figures: int = 5,
) -> Bound:
    """Fix a free parameter at its best value, and prove that no value in its range does better.

    By default the best value makes a requirement easiest to meet or, where none depends on it, the
    probability largest or a conclusion strongest. An optimum that is a number but no simple
    fraction is rounded to `figures`, and is proved best to within one part in a million.
    What the value needs becomes an assumption. Where there is no closed optimum, the step takes a
    good simple value, and claims no more.
    """
    name, figures = known_name(bound, name), whole(figures, "figures", most=8)
    known = Setting(bound.variables, [f for f in bound.assumed if name not in f.names])
    if known.variable(name).whole or known.variable(name).parameters:
        raise InputError(f"{name} is not a real parameter. Fix it with specialise.")
    objective, sign = _objective(bound, name, maximise, minimise)
    objective = known.tidy(objective)
    moving = tree.add(*(term for term in tree.terms_of(objective) if name in term.names))
    core, scale = map(tidy, split(moving, lambda base: tree.variables(base) == (name,)))
    if is_constant(moving):
        raise InputError(f"{clipped(shown(objective))} does not depend on {name}.")
    if name not in scale.names and known.accepts(moving, core * scale):
        land = Landscape(core, name, sign, known)
        if not land.has_peak:
            raise InputError(f"{clipped(shown(core))} has no best {name} inside its range.")
        try:
            choice = rounded(land, figures)
        except UndecidedError as error:
            raise InputError(str(error)) from None
        checks = [known.prove(scale >= 0, "a factor that does not move it")]
    else:
        checks = []
        land, choice = _free_or_within(bound, objective, name, sign, known)
    is_rounded = choice.best is not None and ROUNDED in choice.best.purpose
    tidying: Tidying = "none" if is_rounded else "full"
    after = put(bound, {name: choice.value}, "", choice.provisos, tidying=tidying)
    if choice.best is None:
        title = say("Choose {} = {}", land.x, choice.value)
    else:
        verb = "maximises" if sign > 0 else "minimises"
        title = say("Optimise: {} = {} {} {}", land.x, choice.value, verb, land.objective)
        checks.append(choice.best)
    return noting(after, title=title, checks=(*checks, *after.steps[-1].checks))


def _free_or_within(
    bound: Bound, objective: Formula, name: str, sign: int, free: Setting
) -> tuple[Landscape, Choice]:
    """The best of all values or, where there is none, of those that the bound assumes."""
    for facts in dict.fromkeys([tuple(free.facts), bound.assumed]):
        land = Landscape(objective, name, sign, replace(free, facts=facts))
        with suppress(UndecidedError):
            return land, best_choice(land)
    raise InputError(f"found no best {name} for {clipped(shown(objective))}. Substitute one.")


def _objective(
    bound: Bound, name: str, maximise: FormulaLike | None, minimise: FormulaLike | None
) -> tuple[Formula, int]:
    if maximise is not None and minimise is not None:
        raise InputError("give maximise or minimise, not both.")
    for wanted, sign in ((maximise, 1), (minimise, -1)):
        if wanted is not None:
            return read_value(bound, wanted), sign
    required = [link for line in bound.required for link in links(line)]
    # An upper limit is best large in a requirement, and small in a conclusion.
    likely = Relation(tree.ONE, ">=", chance_of(bound))
    for lines, if_upper in ((required, 1), ([likely, *bound.concluded], -1)):
        for line in lines:
            if name in line.rhs.names - line.lhs.names and not is_equation(line):
                return line.rhs, if_upper if line.op[0] == "<" else -if_upper
    raise InputError(
        f"nothing on a right side depends on {name}. Say what to maximise or minimise."
    )
