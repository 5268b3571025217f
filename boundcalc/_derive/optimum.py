"""Choosing a free parameter. Floating point finds the value, and the prover judges it."""

import math
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from sympy import Rational, S

from boundcalc._derive import algebra
from boundcalc._derive.algebra import at_least, at_most, is_constant
from boundcalc._derive.bound import Bound, read_value, shown
from boundcalc._derive.proving import Setting
from boundcalc._derive.substitution import known_name, put
from boundcalc._derive.tidying import tidy
from boundcalc._formula import Formula, FormulaLike, tree
from boundcalc._model.variable import Range, rational
from boundcalc._numeric import evaluate
from boundcalc._words import clipped
from boundcalc.errors import BoundcalcError, InputError

_TOLERANCE = Rational(1, 10**6)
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

    By default the best value makes the first requirement on another variable easiest to meet.
    Other variables may enter the objective only through a positive factor or an added term. An
    optimum that is no simple fraction is rounded to `figures`, and is proved best to within one
    part in a million.
    """
    name = known_name(bound, name)
    known = Setting(bound.variables, [f for f in bound.assumes if name not in tree.variables(f)])
    variable = known.variable(name)
    if variable.whole or variable.parameters:
        raise InputError(f"{name} is not a real parameter. Fix it with specialise.")
    if not 1 <= figures <= 8:
        raise InputError(f"figures must be from 1 to 8; got {figures}.")
    objective, sign = _objective(bound, name, maximise, minimise)
    moving = tree.add(*(t for t in tree.terms_of(tidy(objective)) if name in tree.variables(t)))
    core, scale = algebra.split(moving, lambda b: tree.variables(b) == (name,))
    if name in tree.variables(scale) or is_constant(core):
        raise InputError(
            f"cannot separate {name} from the other variables in {clipped(shown(objective))}. "
            f"Give an objective in {name} alone, or substitute a formula for {name}."
        )
    core = tidy(core)
    checks = [known.prove(at_least(tidy(scale), S.Zero), "a factor that does not move the optimum")]
    found = _search(core, name, sign, variable._bounds)
    simple = Fraction(found).limit_denominator(_SIMPLE_DENOMINATOR)
    is_simple = math.isclose(simple, found, rel_tol=1e-7)
    value = Rational(simple if is_simple else Fraction(f"{found:.{figures - 1}e}"))
    best, purpose = tree.substitute(core, {name: value}), f"no {name} does better"
    if is_simple:
        best = tidy(best)
    else:
        margin = sign * _TOLERANCE * (1 if evaluate(best) > 0 else -1)
        best, purpose = tree.mul(S.One + margin, best), f"{purpose} by one part in a million"
    checks.append(known.prove((at_most if sign > 0 else at_least)(core, best), purpose))
    after = put(bound, {name: value}, "", tidied=is_simple)
    last = after.steps[-1]
    verb = "maximises" if sign > 0 else "minimises"
    title = f"Optimise: {name} = {shown(value)} {verb} {shown(core)}"
    step = replace(last, title=title, checks=(*checks, *last.checks))
    return replace(after, steps=(*after.steps[:-1], step))


def _objective(
    bound: Bound, name: str, maximise: FormulaLike | None, minimise: FormulaLike | None
) -> tuple[Formula, int]:
    if maximise is not None and minimise is not None:
        raise InputError("give maximise or minimise, not both.")
    if maximise is not None or minimise is not None:
        is_gain = minimise is None
        return read_value(bound, maximise if is_gain else minimise), 1 if is_gain else -1
    for line in bound.requires:
        is_on_another = line.lhs.is_Symbol and line.lhs.name != name
        if is_on_another and name in tree.variables(line) and not algebra.is_equation(line):
            return line.rhs, 1 if tree.ordered_sides(line)[1] is line.lhs else -1
    raise InputError(f"no requirement depends on {name}. Say what to maximise or minimise.")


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
        return height(Rational(Fraction(place(position))))

    peak = max(_GRID, key=at)
    if peak in (_GRID[0], _GRID[-1]):
        for end in bounds:
            if end and not end.is_open and height(rational(end.value)) >= at(peak):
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
