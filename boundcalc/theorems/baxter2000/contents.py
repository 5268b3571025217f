"""The paper's statements, in reading order."""

import re

from boundcalc._model import Statement
from boundcalc.theorems.baxter2000 import (
    boolean,
    capacity,
    coin_guessing,
    composition,
    dimension_steps,
    feature_learning,
    permissibility,
    relative_deviation,
    symmetrisation,
    threshold_networks,
    uniform_convergence,
)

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
)
_DECLARED = [statement for module in _MODULES for statement in module.STATEMENTS]


def _numbered(kinds: str) -> list[Statement]:
    found = ((re.fullmatch(rf"(?:{kinds})(\d+)", s.id), s) for s in _DECLARED)
    return [s for _, s in sorted((int(number[1]), s) for number, s in found if number)]


RESULTS = _numbered("thm|lem|cor")
STEPS = [*_numbered("eq"), *(statement for statement in _DECLARED if "." in statement.id)]
