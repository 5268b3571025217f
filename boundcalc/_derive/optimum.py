"""Choosing a free parameter. Floating point finds the value, and the prover judges it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import sympy
from sympy import Rational, S

from boundcalc._derive import algebra
from boundcalc._derive.algebra import at_least, at_most, is_constant
from boundcalc._derive.bound import Bound, chance_of, read_value, shown
from boundcalc._derive.proving import Check, Setting, fresh_name, links
from boundcalc._derive.substitution import known_name, put
from boundcalc._derive.tidying import tidy
from boundcalc._formula import old_tree as tree
from boundcalc._formula.old import Formula, FormulaLike, as_formula
from boundcalc._model.variable import Range, rational
from boundcalc._numeric import evaluate
from boundcalc._words import clipped
from boundcalc.errors import BoundcalcError, InputError

_TOLERANCE = Rational(1, 10**6)
_GRID = [step / 4 for step in range(-80, 81)]
_PROBABILITY = sympy.Symbol("probability")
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
    name = known_name(bound, name)
    known = Setting(bound.variables, [f for f in bound.assumes if name not in tree.variables(f)])
    variable = known.variable(name)
    if variable.whole or variable.parameters:
        raise InputError(f"{name} is not a real parameter. Fix it with specialise.")
    if not 1 <= figures <= 8:
        raise InputError(f"figures must be from 1 to 8; got {figures}.")
    objective, sign = _objective(bound, name, maximise, minimise)
    objective = known.tidy(objective)
    moving = tree.add(*(t for t in tree.terms_of(objective) if name in tree.variables(t)))
    core, scale = map(tidy, algebra.split(moving, lambda base: tree.variables(base) == (name,)))
    if is_constant(moving):
        raise InputError(f"{clipped(shown(objective))} does not depend on {name}.")
    if name in tree.variables(scale):
        core, is_exact = objective, True
        value, checks = _stationary_point(objective, name, sign, known)
    else:
        value, is_exact, best = _number(core, name, sign, known, figures)
        checks = [known.prove(at_least(scale, S.Zero), "a factor that does not move it"), best]
    after = put(bound, {name: value}, "", tidied=is_exact)
    last = after.steps[-1]
    verb = "maximises" if sign > 0 else "minimises"
    title = f"Optimise: {name} = {shown(value)} {verb} {shown(core)}"
    step = replace(last, title=title, checks=(*checks, *last.checks))
    return replace(after, steps=(*after.steps[:-1], step))


def _no_better(objective: Formula, best: Formula, sign: int) -> Formula:
    return (at_most if sign > 0 else at_least)(objective, best)


def _number(
    core: Formula, name: str, sign: int, known: Setting, figures: int
) -> tuple[Formula, bool, Check]:
    """The best value of a formula in one variable, whether it is exact, and the proof."""
    found = _search(core, name, sign, known.variable(name)._bounds)
    simple = Fraction(found).limit_denominator(_SIMPLE_DENOMINATOR)
    is_simple = math.isclose(simple, found, rel_tol=1e-7, abs_tol=1e-12)
    value = Rational(simple if is_simple else Fraction(f"{found:.{figures - 1}e}"))
    best, purpose = tree.substitute(core, {name: value}), f"no {name} does better"
    if is_simple:
        best = tidy(best)
    else:
        margin = sign * _TOLERANCE * (1 if evaluate(best) > 0 else -1)
        best, purpose = tree.mul(S.One + margin, best), f"{purpose} by one part in a million"
    return value, is_simple, known.prove(_no_better(core, best, sign), purpose)


def _stationary_point(
    objective: Formula, name: str, sign: int, known: Setting
) -> tuple[Formula, list[Check]]:
    """The root of the derivative that lies in range and that the prover cannot fault."""
    for value in _roots_of_the_slope(objective, name):
        if all(map(known.glance, known.membership(value, known.variable(name)))):
            best = known.tidy(tree.substitute(objective, {name: value}))
            check = known.prove(_no_better(objective, best, sign), f"no {name} does better")
            if check.status != "refuted":
                return value, [check]
    raise InputError(
        f"found no best {name} for {clipped(shown(objective))}. Substitute a formula for it."
    )


def _roots_of_the_slope(objective: Formula, name: str) -> Iterator[Formula]:
    """Those of its linear and quadratic factors. SymPy only proposes them."""
    symbol, hidden = sympy.Symbol(name), dict[str, Formula]()

    def masked(part: Formula) -> Formula:
        """SymPy would evaluate the constants, however large."""
        if part.is_Rational or part == symbol:
            return part
        if name in tree.variables(part):
            return tree.rebuild(part, [*map(masked, tree.arguments_of(part))])
        mask = fresh_name("c", [name, *hidden])
        hidden[mask] = part
        return sympy.Symbol(mask)

    try:
        slope = tree.substitute(as_formula(masked(objective).diff(symbol)), hidden)
        ring = algebra.Ring(slope)
        factors = [ring.written(factor) for factor, _ in ring.read(slope).top.factor()[1]]
    except (BoundcalcError, ArithmeticError):
        return
    for factor in factors:
        low, c, high = (tree.substitute(factor, {name: Rational(at)}) for at in (-1, 0, 1))
        a = tidy(tree.sub(tree.mul(S.Half, tree.add(high, low)), c))
        b = tidy(tree.mul(S.Half, tree.sub(high, low)))
        if not algebra.same(factor, tree.add(tree.mul(a, symbol, symbol), tree.mul(b, symbol), c)):
            continue
        if a == 0:
            yield from [tidy(tree.div(tree.neg(c), b))] if b != 0 else []
            continue
        centre = tidy(tree.div(tree.neg(b), tree.mul(Rational(2), a)))
        root = tree.power(tidy(tree.sub(tree.mul(centre, centre), tree.div(c, a))), S.Half)
        yield from (tidy(tree.add(centre, side)) for side in (root, tree.neg(root)))


def _objective(
    bound: Bound, name: str, maximise: FormulaLike | None, minimise: FormulaLike | None
) -> tuple[Formula, int]:
    if maximise is not None and minimise is not None:
        raise InputError("give maximise or minimise, not both.")
    if maximise is not None or minimise is not None:
        is_gain = minimise is None
        return read_value(bound, maximise if is_gain else minimise), 1 if is_gain else -1
    requires = [link for line in bound.requires for link in links(line)]
    chance = at_least(_PROBABILITY, chance_of(bound))
    # An upper limit is best large in a requirement, and small in a conclusion.
    for lines, if_upper in ((requires, 1), ([chance, *bound.concludes], -1)):
        for line in (line for line in lines if not algebra.is_equation(line)):
            if name in tree.variables(line.rhs) and name not in tree.variables(line.lhs):
                return line.rhs, if_upper if line.rel_op[0] == "<" else -if_upper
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
