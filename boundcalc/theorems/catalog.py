"""Gathers the statements of every module into one catalog."""

import re

from boundcalc._model import Catalog, Statement
from boundcalc.theorems import (
    boolean,
    capacity,
    coin_guessing,
    composition,
    dimension_steps,
    feature_learning,
    later_bounds,
    model_bias,
    permissibility,
    relative_deviation,
    sharpenings,
    symmetrisation,
    threshold_networks,
    uniform_convergence,
)
from boundcalc.theorems.families import FAMILIES

_MODULES = (
    uniform_convergence,
    capacity,
    feature_learning,
    boolean,
    threshold_networks,
    relative_deviation,
    symmetrisation,
    composition,
    coin_guessing,
    dimension_steps,
    permissibility,
    model_bias,
    sharpenings,
    later_bounds,
)


def _reading_order(statement: Statement) -> tuple[int, int]:
    """Baxter 2000's results by number, then its equations, then the rest as declared."""
    numbered = re.fullmatch(r"(?:thm|lem|cor|(eq))(\d+)", statement.id)
    return (2, 0) if not numbered else (1 if numbered[1] else 0, int(numbered[2]))


CATALOG = Catalog(
    sorted((s for module in _MODULES for s in module.STATEMENTS), key=_reading_order), FAMILIES
)
