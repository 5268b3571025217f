"""`solve`, `solve_symbolic`, `evaluate` and `sweep`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from boundcalc._api.keywords import with_options
from boundcalc._api.names import names_of, variables_of
from boundcalc._api.targets import Form, Target, family_of, form_of, joined, statement_of
from boundcalc._formula.names import canonical_name
from boundcalc._formula.reading import FormulaLike, Let, assumed
from boundcalc._model import Catalog, Family, Statement
from boundcalc._model.parts import Formulas
from boundcalc._model.views import each
from boundcalc._numeric.real import DIGITS
from boundcalc._solve import Evaluation, Solution, evaluate_statement, solve_statement
from boundcalc._solve.solver import DEFAULT_SECONDS
from boundcalc._values import seconds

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
    reals: str | Sequence[str] = (),
    where: Formulas = (),
    let: Let = (),
    timeout: float = DEFAULT_SECONDS,
    catalog: Catalog | None = None,
    **keywords: FormulaLike,
) -> Solution:
    """Solve a result or an inequality for one or two unknowns, such as "m" or "n,m".

    The other variables are given as keywords, or in `values`. The answer is the least value from
    which the conditions hold for good or, where only small values satisfy them, the greatest.
    An unknown is positive unless it is in `reals`. `where` holds hypotheses, and `let` definitions.
    Raises `InputError` for bad input, and `UndecidedError` if no answer can be certified.
    """
    sought, given = names_of(unknowns), joined(values, keywords, let)
    statement = _posed(target, form_of(repaired, printed), catalog, let, where, (*sought, *given))
    whole = [name for name in assumed(target)[1] if name in (*sought, *given)]
    return solve_statement(
        statement if statement.requires else statement.posed_for(variables_of(sought)),
        sought,
        given,
        family_of(family, catalog),
        names_of(integers) + whole,
        timeout,
        names_of(reals),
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
    let: Let = (),
    catalog: Catalog | None = None,
    **keywords: FormulaLike,
) -> Evaluation:
    """The certified value of a formula, or of the right-hand sides of a result's bounds."""
    given = joined(values, keywords, let)
    statement = _posed(target, form_of(repaired, printed), catalog, let, (), (*given,), bare=True)
    return evaluate_statement(statement, given, family_of(family, catalog), digits)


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
    reals: str | Sequence[str] = (),
    where: Formulas = (),
    let: Let = (),
    sufficient: bool = False,
    integers: str | Sequence[str] = (),
    timeout: float = 30.0,
    catalog: Catalog | None = None,
    **keywords: FormulaLike,
) -> "ClosedForm":
    """The condition on each unknown in closed form, in the variables that have no value.

    With `sufficient` it is an elementary formula that is proved to be enough, for whole values of
    the `integers`. Raises `UndecidedError` if none is found within `timeout` seconds.
    """
    from boundcalc._prove.budget import given_up_after
    from boundcalc._solve.closed_form import closed_form

    sought, given = names_of(unknowns), joined(values, keywords, let)
    statement = _posed(target, form_of(repaired, printed), catalog, let, where, (*sought, *given))
    signed = variables_of(reals)
    statement = statement.posed_for(variables_of(sought))
    question = statement, sought, given, family_of(family, catalog), signed
    with given_up_after(seconds(timeout), "a formula"):
        if sufficient:
            from boundcalc._derive.enough.form import sufficient_form

            form = sufficient_form(*question, variables_of(integers), seconds(timeout))
        else:
            form = closed_form(*question)
    sources = [target, *each(unknowns), *each(where), *given.values()]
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
    let: Let = (),
    catalog: Catalog | None = None,
    **keywords: "ArrayLike",
) -> "Sweep":
    """`evaluate` over NumPy arrays, in floating point. The values are not certified."""
    from boundcalc._solve.sweeping import sweep_statement

    given = joined(values, keywords)
    statement = _posed(target, form_of(repaired, printed), catalog, let, (), (*given,), bare=True)
    written = joined({k: v for k, v in given.items() if isinstance(v, str)}, {}, let)
    return sweep_statement(statement, {**given, **written}, family_of(family, catalog))


def _posed(
    target: Target,
    form: Form,
    catalog: Catalog | None,
    let: Let,
    where: Formulas,
    names: tuple[str, ...],
    bare: bool = False,
) -> Statement:
    """Text that is asked about again is not read again."""
    if isinstance(target, str) and let == where == () and catalog is None:
        return _read(target, form, names, bare)
    numbers = [*map(canonical_name, names)]
    hypotheses = each(where)
    return statement_of(
        target, form, catalog, bare=bare, let=let, where=hypotheses, numbers=numbers
    )


@lru_cache(maxsize=256)
def _read(text: str, form: Form, names: tuple[str, ...], bare: bool) -> Statement:
    return statement_of(text, form, bare=bare, numbers=[*map(canonical_name, names)])
