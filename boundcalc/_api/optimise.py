"""`optimise`."""

from collections.abc import Mapping, Sequence

from boundcalc._api.keywords import with_options
from boundcalc._api.names import variables_of
from boundcalc._api.simplify import posed
from boundcalc._api.targets import Target, family_of, form_of, joined
from boundcalc._derive.best.optimum import Optimum, optimise_statement
from boundcalc._derive.bound import Formulas
from boundcalc._formula.reading import FormulaLike, Let
from boundcalc._model import Catalog, Family
from boundcalc._prove.budget import given_up_after
from boundcalc._values import seconds
from boundcalc.errors import InputError


@with_options
def optimise(
    target: Target,
    over: str,
    values: Mapping[str, FormulaLike] | None = None,
    *,
    where: Formulas = (),
    maximise: bool = False,
    integers: str | Sequence[str] = (),
    let: Let = (),
    family: str | Family | None = None,
    repaired: bool = False,
    printed: bool = False,
    timeout: float = 30.0,
    catalog: Catalog | None = None,
    **keywords: FormulaLike,
) -> Optimum:
    """The value of the variable `over` that makes a formula least, and what it then is, proved.

    Where there is no closed optimum, it is a good simple choice, and `optimal` is False.
    Raises `UndecidedError` if no choice is found.
    """
    names = variables_of(over)
    if len(names) != 1:
        raise InputError("name one variable to choose, as in --over eta. Take several in turn.")
    given = joined(values, keywords, let)
    form, numbers = form_of(repaired, printed), (*names, *given)
    statement, facts, whole = posed(target, form, catalog, let, where, integers, numbers)
    question = statement, names[0], given, family_of(family, catalog), facts, whole, maximise
    with given_up_after(seconds(timeout), f"a choice of {names[0]}"):
        return optimise_statement(*question, seconds(timeout))
