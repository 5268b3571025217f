"""`table`."""

from collections.abc import Mapping, Sequence
from typing import Any

from boundcalc import _values
from boundcalc._api.keywords import with_options
from boundcalc._api.names import variables_of
from boundcalc._api.targets import (
    Families,
    Form,
    Target,
    form_of,
    joined,
    statement_of,
    with_families,
)
from boundcalc._document.floats import Page
from boundcalc._formula.reading import FormulaLike, Let
from boundcalc._model import Catalog, Statement
from boundcalc._model.binding import read_values
from boundcalc._model.parts import Formulas
from boundcalc._model.views import each
from boundcalc._progress import Progress, silent
from boundcalc._report.table import Table
from boundcalc._report.table_formulas import formula_sheet
from boundcalc._report.table_numbers import Look, number_sheet
from boundcalc._report.table_series import Question
from boundcalc._report.table_words import is_typed
from boundcalc._report.vary import Vary, names_varied, read_vary, whole_in
from boundcalc._solve.evaluation import MAX_DIGITS
from boundcalc._solve.solver import DEFAULT_SECONDS
from boundcalc.errors import InputError, LimitError

__all__ = ["Table", "table"]

MAX_CAPTION = 1000
MAX_HEADING = 120


@with_options
def table(
    target: Target | Sequence[Target],
    unknowns: str | Sequence[str] | None = None,
    values: Mapping[str, FormulaLike] | None = None,
    /,
    *,
    vary: Vary = (),
    family: Families = None,
    let: Let = (),
    repaired: bool = False,
    printed: bool = False,
    integers: str | Sequence[str] = (),
    reals: str | Sequence[str] = (),
    where: Formulas = (),
    digits: int | None = None,
    formulas: bool = False,
    long: bool = False,
    caption: str = "",
    label: str | None = None,
    headings: str | Sequence[str] = (),
    notes: bool = True,
    bare: bool = False,
    font_size: str = "normalsize",
    two_column: bool = False,
    timeout: float = DEFAULT_SECONDS,
    catalog: Catalog | None = None,
    progress: Progress = silent,
    **keywords: FormulaLike,
) -> Table:
    """Solve one target, or several side by side, for `unknowns` at each value in `vary`.

    Without `unknowns` the targets are evaluated, and with `formulas` they are shown themselves.
    Of two varied variables the first runs down and the second across, unless `long`. `digits`
    shortens every figure to the safe side. `headings` names the targets; `timeout` is per cell.
    `family` is one for all targets, or one for each. For `notes` to `two_column`, see `to_latex`.
    """
    sought = variables_of(unknowns)
    fixed = read_values(joined(values, keywords, let))
    named = [*sought, *fixed, *names_varied(vary)]
    statements = statements_of(
        target,
        form_of(repaired, printed),
        catalog,
        bare=not sought,
        let=let,
        where=each(where),
        numbers=named,
    )
    statements, own_family = with_families(statements, family, catalog)
    page = Page(notes=notes, bare=bare, font_size=font_size, two_column=two_column)
    titles = [*each(headings)]
    _check_words(caption, titles, len(statements))
    if label is None:
        label = "tab:" + "-".join(
            dict.fromkeys("formula" if is_typed(s) else s.id for s in statements[:4])
        )
    look = Look(caption, label, titles, long, names_families=bool(family) and not own_family)
    if formulas:
        if sought or vary:
            raise InputError(
                "a table of formulas neither solves nor varies. Leave out for and vary."
            )
        return Table(formula_sheet(statements, own_family, fixed, look), page)
    digits = None if digits is None else _values.whole(digits, "digits", most=MAX_DIGITS)
    whole = frozenset(variables_of(integers))
    varied = read_vary(vary, whole_in(statements, own_family, whole), let=let)
    question = Question(
        sought,
        fixed,
        own_family,
        whole,
        digits,
        _values.seconds(timeout),
        frozenset(variables_of(reals)),
    )
    return Table(number_sheet(statements, question, varied, look, progress), page)


def statements_of(
    target: Target | Sequence[Target],
    form: Form,
    catalog: Catalog | None,
    **reading: Any,
) -> list[Statement]:
    if not (targets := each(target)):
        raise InputError("a table needs a result or a formula. Name one, such as thm4.")
    return [statement_of(one, form, catalog, **reading) for one in targets]


def _check_words(caption: str, headings: Sequence[str], targets: int) -> None:
    if headings and len(headings) != targets:
        raise InputError(f"give one heading for each target; got {len(headings)} for {targets}.")
    if len(caption) > MAX_CAPTION or any(len(heading) > MAX_HEADING for heading in headings):
        raise LimitError(
            f"a caption may have {MAX_CAPTION:,} characters, and a heading {MAX_HEADING}."
        )
