"""`simplify`."""

from collections.abc import Mapping, Sequence

from boundcalc._api.keywords import with_options
from boundcalc._api.names import names_of
from boundcalc._api.targets import Target, family_of, form_of, joined, statement_of
from boundcalc._derive.bound import Bound, Formulas, read_relations, single
from boundcalc._derive.simplification import Simplification
from boundcalc._derive.simplifying import simplify_statement
from boundcalc._formula.names import canonical_name
from boundcalc._formula.reading import FormulaLike, assumed
from boundcalc._model import Catalog, Family, Statement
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
    signs, whole = ([], []) if isinstance(target, Statement) else assumed(target)
    return simplify_statement(
        statement_of(target, form_of(repaired, printed), catalog, bare=True),
        joined(values, keywords),
        family_of(family, catalog),
        [*read_relations(Bound({}), where), *single(signs)],
        [*map(canonical_name, names_of(order))],
        [*map(canonical_name, names_of(integers)), *whole],
        seconds(timeout),
    )
