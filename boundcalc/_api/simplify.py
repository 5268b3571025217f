"""`simplify`."""

from collections.abc import Collection, Mapping, Sequence

from boundcalc._api.keywords import with_options
from boundcalc._api.names import variables_of
from boundcalc._api.targets import (
    Form,
    Target,
    family_of,
    form_of,
    joined,
    named_result,
    statement_of,
)
from boundcalc._derive.bound import Formulas, single
from boundcalc._derive.simplification import Simplification
from boundcalc._derive.simplifying import simplify_statement
from boundcalc._formula.reading import FormulaLike, Let, assumed
from boundcalc._formula.tree import Relation
from boundcalc._model import Catalog, Family, Statement
from boundcalc._model.views import each
from boundcalc._values import seconds

DEFAULT_SECONDS = 20.0


@with_options
def simplify(
    target: Target,
    values: Mapping[str, FormulaLike] | None = None,
    /,
    *,
    where: Formulas = (),
    order: str | Sequence[str] = (),
    integers: str | Sequence[str] = (),
    let: Let = (),
    family: str | Family | None = None,
    repaired: bool = False,
    printed: bool = False,
    timeout: float = DEFAULT_SECONDS,
    catalog: Catalog | None = None,
    **keywords: FormulaLike,
) -> Simplification:
    """Simplify the bounds of a result, or a formula, under some values and assumptions.

    It drops the entries of a max that are proved not to count, expands logarithms, and gives the
    form a + b/n, the limit in n, and the leading order in the variables that `order` names.
    What is not proved within `timeout` seconds is left as it stands.
    """
    given, chosen = joined(values, keywords, let), variables_of(order)
    form, numbers = form_of(repaired, printed), (*chosen, *given)
    statement, facts, whole = posed(target, form, catalog, let, where, integers, numbers)
    return simplify_statement(
        statement, given, family_of(family, catalog), facts, chosen, whole, seconds(timeout)
    )


def posed(
    target: Target,
    form: Form,
    catalog: Catalog | None,
    let: Let,
    where: Formulas,
    integers: str | Sequence[str],
    numbers: Collection[str],
) -> tuple[Statement, tuple[Relation, ...], list[str]]:
    """The statement, the hypotheses and the whole names, with what SymPy's symbols assume."""
    hypotheses = each(where)
    both = statement_of(
        target, form, catalog, bare=True, let=let, where=hypotheses, numbers=numbers
    )
    named = named_result(target, catalog)
    statement = named.taken(form) if named else both.changed(assumes=())
    facts = both.assumed[len(statement.assumed) :]
    sources = [source for source in (target, *hypotheses) if not isinstance(source, Statement)]
    whole = [name for source in sources for name in assumed(source)[1]]
    return statement, single(facts), [*variables_of(integers), *whole]
