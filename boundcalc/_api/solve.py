"""`solve`, `solve_symbolic`, `evaluate` and `sweep`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from boundcalc._api.keywords import with_options
from boundcalc._api.names import names_of
from boundcalc._api.targets import Target, family_of, form_of, joined, statement_of
from boundcalc._formula.names import canonical_name
from boundcalc._formula.reading import FormulaLike, assumed
from boundcalc._model import Catalog, Family
from boundcalc._model.views import each
from boundcalc._numeric.real import DIGITS
from boundcalc._solve import Evaluation, Solution, evaluate_statement, solve_statement
from boundcalc._solve.solver import DEFAULT_SECONDS

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from boundcalc._solve.closed_form import ClosedForm
    from boundcalc._solve.sweeping import Sweep


@with_options
def solve(
    target: Target,
    unknowns: str | Sequence[str],
    values: Mapping[str, FormulaLike] | None = None,
    /,
    *,
    family: str | Family | None = None,
    repaired: bool = False,
    printed: bool = False,
    integers: str | Sequence[str] = (),
    timeout: float = DEFAULT_SECONDS,
    catalog: Catalog | None = None,
    **keywords: FormulaLike,
) -> Solution:
    """Solve a result or an inequality for one or two unknowns, such as "m" or "n,m".

    The other variables are given as keywords, or in `values`. The answer is the least value from
    which the conditions hold for good or, where only small values satisfy them, the greatest.
    Raises `InputError` for bad input, and `UndecidedError` if no answer can be certified.
    """
    return solve_statement(
        statement_of(target, form_of(repaired, printed), catalog),
        names_of(unknowns),
        joined(values, keywords),
        family_of(family, catalog),
        names_of(integers) + [name for name in assumed(target)[1] if name in names_of(unknowns)],
        timeout,
    )


@with_options
def evaluate(
    target: Target,
    values: Mapping[str, FormulaLike] | None = None,
    /,
    *,
    family: str | Family | None = None,
    repaired: bool = False,
    printed: bool = False,
    digits: int = DIGITS,
    catalog: Catalog | None = None,
    **keywords: FormulaLike,
) -> Evaluation:
    """The certified value of a formula, or of the right-hand sides of a result's bounds."""
    return evaluate_statement(
        statement_of(target, form_of(repaired, printed), catalog, bare=True),
        joined(values, keywords),
        family_of(family, catalog),
        digits,
    )


@with_options
def solve_symbolic(
    target: Target,
    unknowns: str | Sequence[str],
    values: Mapping[str, FormulaLike] | None = None,
    /,
    *,
    family: str | Family | None = None,
    repaired: bool = False,
    printed: bool = False,
    catalog: Catalog | None = None,
    **keywords: FormulaLike,
) -> "ClosedForm":
    """The condition on each unknown in closed form, in the variables that have no value.

    Raises `UndecidedError` if no closed form is found.
    """
    from boundcalc._solve.closed_form import closed_form

    given = joined(values, keywords)
    form = closed_form(
        statement_of(target, form_of(repaired, printed), catalog),
        names_of(unknowns),
        given,
        family_of(family, catalog),
    )
    sources = [target, *each(unknowns), *given.values()]
    symbols = (symbol for source in sources for symbol in getattr(source, "free_symbols", ()))
    return replace(form, _symbols={canonical_name(symbol.name): symbol for symbol in symbols})


@with_options
def sweep(
    target: Target,
    values: "Mapping[str, ArrayLike] | None" = None,
    /,
    *,
    family: str | Family | None = None,
    repaired: bool = False,
    printed: bool = False,
    catalog: Catalog | None = None,
    **keywords: "ArrayLike",
) -> "Sweep":
    """`evaluate` over NumPy arrays, in floating point. The values are not certified."""
    from boundcalc._solve.sweeping import sweep_statement

    return sweep_statement(
        statement_of(target, form_of(repaired, printed), catalog, bare=True),
        joined(values, keywords),
        family_of(family, catalog),
    )
