"""Choosing a free parameter. A search proposes the value, and the prover judges it."""

import math
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from boundcalc._derive.algebra import is_constant, is_equation, links, split
from boundcalc._derive.bound import Bound, chance_of, read_value
from boundcalc._derive.proving import Check, Setting
from boundcalc._derive.sentences import say, shown
from boundcalc._derive.substitution import known_name, put
from boundcalc._formula import tree
from boundcalc._formula.reading import FormulaLike
from boundcalc._formula.tree import Formula, Number, Relation
from boundcalc._model.variable import Range, as_tree
from boundcalc._numeric import evaluate
from boundcalc._prove.tidy import tidy
from boundcalc._values import whole
from boundcalc._words import clipped
from boundcalc.errors import BoundcalcError, InputError

_TOLERANCE = Fraction(1, 10**6)
_GRID = [step / 4 for step in range(-80, 81)]
_NARROWINGS = 60
_SIMPLE_DENOMINATOR = 100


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
    if name in scale.names or not known.accepts(moving, core * scale):
        core, is_exact = objective, True
        value, checks = _stationary_point(objective, name, sign, known)
    else:
        value, is_exact, best = _number(core, name, sign, known, figures)
        checks = [known.prove(scale >= 0, "a factor that does not move it"), best]
    after = put(bound, {name: value}, "", tidied=is_exact)
    verb = "maximises" if sign > 0 else "minimises"
    title = say("Optimise: {} = {} {} {}", tree.Variable(name), value, verb, core)
    step = replace(after.steps[-1], title=title, checks=(*checks, *after.steps[-1].checks))
    return replace(after, steps=(*after.steps[:-1], step))


def _no_better(objective: Formula, best: Formula, sign: int) -> Relation:
    return objective <= best if sign > 0 else objective >= best


def _number(
    core: Formula, name: str, sign: int, known: Setting, figures: int
) -> tuple[Formula, bool, Check]:
    """The best value of a formula in one variable, whether it is exact, and the proof."""
    found = _search(core, name, sign, known.variable(name).bounds)
    simple = Fraction(found).limit_denominator(_SIMPLE_DENOMINATOR)
    is_simple = math.isclose(simple, found, rel_tol=1e-7, abs_tol=1e-12)
    value = Number(simple if is_simple else Fraction(f"{found:.{figures - 1}e}"))
    best = tree.substitute(core, {name: value})
    purpose = say("no {} does better", tree.Variable(name))
    if is_simple:
        best = tidy(best)
    else:
        best = (1 + sign * _TOLERANCE * (1 if evaluate(best) > 0 else -1)) * best
        purpose = say("{} by one part in a million", purpose)
    return value, is_simple, known.prove(_no_better(core, best, sign), purpose)


def _stationary_point(
    objective: Formula, name: str, sign: int, known: Setting
) -> tuple[Formula, list[Check]]:
    """The root of the derivative that lies in range and that the prover cannot fault."""
    algebra = known.algebra(objective)
    slope = algebra.derivative(objective, name)
    for value in map(known.tidy, algebra.roots(slope, name) if slope else ()):
        if all(map(known.glance, known.membership(value, known.variable(name)))):
            best = known.tidy(tree.substitute(objective, {name: value}))
            purpose = say("no {} does better", tree.Variable(name))
            check = known.prove(_no_better(objective, best, sign), purpose)
            if check.status != "refuted":
                return value, [check]
    raise InputError(
        f"found no best {name} for {clipped(shown(objective))}. Substitute a formula for it."
    )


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


def _search(core: Formula, name: str, sign: int, bounds: Range) -> float:
    """A grid over the whole range, then a ternary search beside the best point."""
    place = _parametrisation(bounds)

    def height(point: Formula) -> Decimal:
        try:
            value = Decimal(str(evaluate(core, {name: point}, figures=30)))
        except (BoundcalcError, ArithmeticError, ValueError):
            return Decimal("-inf")
        return value if sign > 0 else value.copy_negate()

    def at(position: float) -> Decimal:
        return height(Number(Fraction(place(position))))

    peak = max(_GRID, key=at)
    if peak in (_GRID[0], _GRID[-1]):
        for end in bounds:
            if end and not end.is_open and height(as_tree(end.value)) >= at(peak):
                return float(end.value)
        raise InputError(f"{clipped(shown(core))} has no best {name} inside {bounds}.")
    low, high = peak - 0.25, peak + 0.25
    for _ in range(_NARROWINGS):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (left, high) if at(left) < at(right) else (low, right)
    return place((low + high) / 2)


def _parametrisation(bounds: Range) -> Callable[[float], float]:
    """A rising map from the real line onto the inside of the range."""
    low, high = (None if end is None else float(end.value) for end in bounds)
    if low is not None and high is not None:
        return lambda t: low + (high - low) / (1 + math.exp(-t))
    if low is not None:
        return lambda t: low + math.exp(t)
    return math.sinh if high is None else lambda t: high - math.exp(-t)
