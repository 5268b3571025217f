"""Where a term is least under the hypotheses, equations among them, in floating point."""

import math
import random
import warnings
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from flint import arb

from boundcalc._kernel.balls import Point
from boundcalc._kernel.context import Context
from boundcalc._kernel.terms import Term, number, variable
from boundcalc._numeric.precision import precision
from boundcalc._prove.budget import unbilled
from boundcalc._prove.polynomial.normal import is_equation
from boundcalc._prove.sampling import Values

_FARTHEST = 1e6
_INSIDE = 1e-9
_DENOMINATORS = (12, 1000, 10**6, 10**12)


def dips(known: Context, term: Term, names: list[str], rng: random.Random) -> Iterator[Values]:
    """Fractions near one local minimum, if that is not positive, the simplest first."""
    with unbilled():
        from scipy.optimize import minimize

    def function(of: Term) -> Callable[[Sequence[float]], float]:
        def value(x: Sequence[float]) -> float:
            found = float(Point(dict(zip(names, map(arb, x), strict=True)))(of))
            return found if math.isfinite(found) else _FARTHEST

        return value

    bounds = [_ends(known, name) for name in names]
    start = [
        rng.uniform(max(low, min(high, 0) - 2), min(high, max(low, 0) + 2)) for low, high in bounds
    ]
    facts = [fact for fact in known.facts if fact.relation != "!=" and len(fact.term.atoms) > 1]
    equations = {fact.term.factors: fact for fact in facts if is_equation(known, fact)}
    limits = [("eq", fact) for fact in equations.values()]
    limits += [("ineq", fact) for fact in facts if fact.term.factors not in equations]
    with precision(80), warnings.catch_warnings(action="ignore"):
        result = minimize(
            function(term),
            start,
            method="SLSQP",
            bounds=bounds,
            constraints=[{"type": kind, "fun": function(fact.term)} for kind, fact in limits],
            options={"maxiter": 40, "ftol": 1e-14},
        )
    for most in _DENOMINATORS if result.fun < _INSIDE and all(map(math.isfinite, result.x)) else ():
        near = (number(Fraction(value).limit_denominator(most)) for value in result.x)
        yield {name: value.coefficient for name, value in zip(names, near, strict=True)}


def _ends(known: Context, name: str) -> tuple[float, float]:
    span = known.range(variable(name))
    low = -math.inf if span.low is None else float(arb(span.low)) + _INSIDE * span.low_open
    high = math.inf if span.high is None else float(arb(span.high)) - _INSIDE * span.high_open
    if not low <= high or math.inf in (low, -high):
        raise OverflowError
    return low, high
