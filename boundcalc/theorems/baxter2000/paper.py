"""What every statement of Baxter 2000 starts from."""

from collections.abc import Sequence
from typing import Any

from boundcalc._model import Definition, Erratum, Hypothesis, Paper, Statement, Variable
from boundcalc.theorems.notation import FROM_LOGARITHMS, NOTATION

BAXTER_2000 = Paper(
    key="baxter2000",
    authors=("Jonathan Baxter",),
    title="A Model of Inductive Bias Learning",
    year=2000,
    journal="Journal of Artificial Intelligence Research",
    volume="12",
    pages="149--198",
)

PERMISSIBLE = Hypothesis("the family is permissible", "permissible")
BOOLEAN = Hypothesis("the hypotheses are Boolean, with 0-1 loss", "boolean")
UNIT_LOSS = Hypothesis("the losses lie in [0, 1]")
INDEPENDENT = Hypothesis("the n tasks are independent")
REPAIRED_METRIC = Hypothesis(
    "capacities use the metric (17'), which takes the absolute value before averaging over tasks",
    "metric (17')",
)
TASK_METRIC = Erratum(
    "E1", "false under the printed metric (17), true with the same constants under (17')"
)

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


def false_by_the_metric(statement: Statement) -> Statement:
    """For the results that fail only through Definition 3, and keep their constants."""
    printed = statement.changed(status="fails", errata=[TASK_METRIC])
    return printed.with_repair(hypotheses=(*statement.hypotheses, REPAIRED_METRIC))
