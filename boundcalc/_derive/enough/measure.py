"""How good a route's limits are at the samples: how close, how short, and how widely of use."""

import math
from typing import NamedTuple

import numpy as np

from boundcalc._derive.enough.growth import NoRoute
from boundcalc._derive.enough.route import Route
from boundcalc._derive.trials import Mask, Trials
from boundcalc._formula import tree
from boundcalc._formula.tree import Formula
from boundcalc._numeric.sweep import Floats
from boundcalc._prove.tidy import size

# A price is in units of the mean logarithm of the ratio to the exact answer.
_PRICE_OF_THE_WORST, _PRICE_OF_ANY_TOO_LOOSE = 0.7, 0.5
_PRICE_OF_NO_ANSWER, _PRICE_OF_A_NEEDLESS_END = 6, 2
_PRICE_OF_A_SYMBOL, _PRICE_OF_A_ROOT = 0.015, 0.25
_TOO_LOOSE, _FEW_DO_NOT_MATTER, _SHORT = 3.0, 2, 24


class Measure(NamedTuple):
    """The trials at which the limits are of use, and their ratios to the exact answer there."""

    trials: Trials
    ratios: Floats
    cost: float


def measured(route: Route, kept: Mask, far_end: Floats) -> Measure:
    """`kept` are the trials that meet the route's provisos. Raises `NoRoute` if none is of use."""
    way, is_whole = route.way, route.known.variable(route.name).whole
    near = [limit.rhs for limit in route.limits if route.is_near(limit)]
    far = [limit for limit in route.limits if not route.is_near(limit)]
    if not near:
        raise NoRoute
    given = np.fmax.reduce([route.trials(each) ** way for each in near]) ** way
    exact = route.trials(route.x)
    kept = kept & route.trials.meet(*far, more={route.name: given})
    kept = kept & (way * (given - exact) >= -exact / 1000 - is_whole)
    if not kept.any():
        raise NoRoute
    worth = np.where(is_whole & (exact <= _FEW_DO_NOT_MATTER), 0.1, 1)
    is_cut_short = ~np.isnan(far_end) & ~route.trials.meet(*far, more={route.name: far_end})
    trials, given, exact = route.trials.only(kept), given[kept], exact[kept]
    slack = _FEW_DO_NOT_MATTER * is_whole
    # A short limit that never counts is likely to be proved idle, and left out.
    shown = [f for f in near if size(f) > _SHORT or (trials(f) ** way >= given**way * 0.999).any()]
    shown += [route.names.meanings[name] for name in route.names.used(*shown)]
    cost = (
        _of_looseness(np.where(given > 0, ((given + slack) / (exact + slack)) ** way, np.inf))
        + _PRICE_OF_NO_ANSWER * (1 - np.average(kept, weights=worth))
        + _PRICE_OF_A_NEEDLESS_END * is_cut_short[kept].mean()
        + sum(map(_of_reading, shown))
    )
    if is_whole:
        rounded = (way * np.ceil(way * each - 1e-4) for each in (given, exact))
        given, exact = np.where(given >= 1, [*rounded], [given, exact])
    ratios = np.clip(given / exact, *((1, np.inf) if way > 0 else (0, 1)))
    return Measure(trials, ratios, float(cost))


def _of_looseness(ratios: Floats) -> float:
    losses = np.log(np.clip(ratios, 1, 1e9))
    is_loose = losses > math.log(_TOO_LOOSE)
    at_worst = _PRICE_OF_THE_WORST * losses.max() + _PRICE_OF_ANY_TOO_LOOSE * is_loose.any()
    return float(losses.mean() + is_loose.mean() + at_worst)


def _of_reading(formula: Formula) -> float:
    exponents = (part.args[1] for part in tree.walk(formula) if part.op == "pow")
    roots = sum(isinstance(each, tree.Number) and each.q > 1 for each in exponents)
    return _PRICE_OF_A_SYMBOL * size(formula) + _PRICE_OF_A_ROOT * roots
