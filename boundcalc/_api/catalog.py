"""`results` and `show`."""

from boundcalc._api.targets import catalog_or_default, form_of
from boundcalc._model import Catalog, Statement


def results(*, catalog: Catalog | None = None) -> list[Statement]:
    """Every statement in the catalog, in reading order."""
    return list(catalog_or_default(catalog))


def show(
    name: str, *, repaired: bool = False, printed: bool = False, catalog: Catalog | None = None
) -> Statement:
    """The statement of that name. It prints in full, and displays as mathematics in Jupyter."""
    return catalog_or_default(catalog)[name].taken(form_of(repaired, printed or not repaired))
