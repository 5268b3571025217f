"""The prover's entry for callers in the same process."""

from collections.abc import Iterable

from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Variable, whole
from boundcalc._kernel.balls import BITS
from boundcalc._kernel.certificate import require_conditions
from boundcalc._kernel.logic import has_order
from boundcalc._kernel.statement import Statement, read_limit
from boundcalc._kernel.terms import Unworkable
from boundcalc._numeric.precision import precision
from boundcalc._prove.budget import Budget
from boundcalc._prove.inquiry import Inquiry
from boundcalc._prove.plans.inquiry import PlannedInquiry
from boundcalc._prove.plans.proposals import is_compound
from boundcalc._prove.verdict import Verdict
from boundcalc._words import clipped
from boundcalc.errors import FormulaError, UnknownNameError


def settle(
    claim: Formula,
    where: Iterable[Formula] = (),
    integers: Iterable[str] = (),
    work: float = 1.0,
    limit: str | None = None,
) -> Verdict:
    """Prove or refute a claim in about `work` seconds of processor time.

    Raises `UndefinedError` or `VacuousError` for a bad claim. No step is cut short, so a claim
    that may be huge belongs in `decide`.
    """
    try:
        with precision(BITS):
            inquiry = inquiry_into(statement_of(claim, where, integers, limit))
            return Verdict(**inquiry.settle(Budget(work)))
    except (Unworkable, RecursionError):
        return Verdict("unknown", to_text(claim), left_open=("the whole domain",))


def inquiry_into(statement: Statement) -> Inquiry:
    return (PlannedInquiry if is_compound(statement) else Inquiry)(statement)


def statement_of(
    claim: Formula, where: Iterable[Formula], integers: Iterable[str], limit: str | None = None
) -> Statement:
    """Whole names that it does not use are left out."""
    plain = Statement(claim, tuple(where))
    require_conditions(claim, *plain.where)
    for hypothesis in filter(has_order, plain.where):
        raise FormulaError(
            f"the hypothesis '{clipped(to_text(hypothesis))}' hides a constant. "
            "Write one out, as in x <= 3*y."
        )
    near = None if limit is None else read_limit(limit)
    if near and near.name not in plain.variables:
        raise UnknownNameError(
            f"the limit moves {near.name}, which is not a variable of the claim."
        )
    if is_compound(plain):  # a range of whole numbers must be seen to have whole ends
        integers = [*integers, *(n for n in plain.variables if whole(Variable(n)) in plain.where)]
    used = (name for name in dict.fromkeys(integers) if name in plain.variables)
    return Statement(claim, plain.where, tuple(used), near)
