"""What every statement of Baxter 2000 starts from."""

from collections.abc import Sequence
from typing import Any

from boundcalc._model import Definition, Statement, Variable
from boundcalc.theorems.notation import FROM_LOGARITHMS, NOTATION
from boundcalc.theorems.papers import BAXTER_2000

PERMISSIBLE = "the family is permissible"
REPAIRED_METRIC = (
    "capacities use the metric (17'), which takes the absolute value before averaging over tasks"
)
WITH_CONFIDENCE = "with probability at least 1 - delta"

# Parsed once here, not once for each statement.
_COMMON = Statement("common", notation=NOTATION, definitions=FROM_LOGARITHMS)


def result(
    id: str,
    place: str,
    title: str,
    *,
    notation: Sequence[Variable] = (),
    definitions: Sequence[Definition] = (),
    **parts: Any,
) -> Statement:
    """A statement in the paper's notation, which `notation` extends or overrides."""
    return Statement(
        id,
        title,
        BAXTER_2000.at(place),
        notation=(*_COMMON.notation, *notation),
        definitions=(*_COMMON.definitions, *definitions),
        **parts,
    )


def with_repaired_metric(statement: Statement) -> Statement:
    """For the results that fail only through Definition 3, and keep their constants."""
    return statement.with_repair(hypotheses=(*statement.hypotheses, REPAIRED_METRIC))
