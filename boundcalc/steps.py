"""Steps for deriving one bound from others.

Each step takes a `Bound` and returns a new one. It raises its side conditions and hands them to
the prover; one that is not proved stays on the record, and shows in `Bound.status`.
"""

from boundcalc._api.targets import form_of, statement_of
from boundcalc._derive import comparison, premises
from boundcalc._derive.bound import Bound
from boundcalc._derive.combining import bound_term, either, union_bound, union_over
from boundcalc._derive.constants import Constant
from boundcalc._derive.derivation import Derivation
from boundcalc._derive.implication import argue, discharge, inequality, weaken
from boundcalc._derive.logarithms import expand_logs, take_logs
from boundcalc._derive.optimising import optimise
from boundcalc._derive.proving import Check
from boundcalc._derive.rearranging import linearise, sample_size
from boundcalc._derive.record import Step
from boundcalc._derive.substitution import specialise, substitute
from boundcalc._model import Catalog, Statement

__all__ = [
    "Bound",
    "Check",
    "Constant",
    "Derivation",
    "Step",
    "argue",
    "bound_term",
    "compare",
    "discharge",
    "either",
    "expand_logs",
    "inequality",
    "linearise",
    "optimise",
    "sample_size",
    "specialise",
    "start",
    "substitute",
    "take_logs",
    "union_bound",
    "union_over",
    "weaken",
]


def start(
    result: str | Statement,
    *,
    part: str | None = None,
    repaired: bool = False,
    printed: bool = False,
    catalog: Catalog | None = None,
) -> Bound:
    """Take a result as a premise. `part` is the label of the one conclusion to keep.

    An inequality in place of a result becomes the requirement of a bound that concludes nothing.
    """
    return premises.premise(statement_of(result, form_of(repaired, printed), catalog), part)


def compare(
    bound: Bound,
    result: str | Statement,
    *,
    part: str | None = None,
    repaired: bool = False,
    printed: bool = False,
    catalog: Catalog | None = None,
) -> Derivation:
    """Prove that a result follows from the bound, and pair the constants of the two."""
    return comparison.compare(
        bound, statement_of(result, form_of(repaired, printed), catalog), part
    )
